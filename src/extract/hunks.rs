//! Diff hunks from the pieces of an edit that a log keeps.

use std::time::Duration;

/// The lines of `text`, each behind `sign`.
pub(super) fn signed(sign: char, text: &str) -> String {
    let lines = text.lines().map(|line| format!("{sign}{line}\n"));
    std::iter::once("@@\n".to_owned()).chain(lines).collect()
}

/// One hunk that turns `old` into `new`. Where in the file it lies is not known.
pub(super) fn replacement(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let mut config = similar::TextDiff::configure();
    let diff = config.timeout(Duration::from_secs(1)).diff_slices(&old, &new);
    let lines =
        diff.iter_all_changes().map(|change| format!("{}{}\n", change.tag(), change.value()));
    std::iter::once("@@\n".to_owned()).chain(lines).collect()
}
