//! `--verify`: whether a bundle still describes the code, and its evidence is as it was written.

use super::Linter;
use crate::Result;
use crate::bundle::Document;
use crate::repo::Checkouts;

pub(super) fn verify(
    document: &Document,
    checkouts: &Checkouts,
    linter: &mut Linter,
) -> Result<()> {
    let Some(marker) = &document.marker else {
        let message = "the bundle has no casefile marker, so there is nothing to verify it by";
        linter.error(1, "unverifiable", message, "make it again with `casefile`");
        return Ok(());
    };
    evidence(document, linter);
    let path = std::path::absolute(&document.path).unwrap_or_else(|_| document.path.clone());
    for stamp in &marker.repos {
        let Some(root) = marker.checkout_of(stamp, &path, linter.policy.folder.as_deref()) else {
            let message = format!("the repository {} is not here", stamp.root.display());
            let remedy = "run the check inside a clone of it that has its submodules and the commit at which the diff starts";
            linter.error(line_of(document, "repo anchors"), "unverifiable", &message, remedy);
            continue;
        };
        let drift = checkouts.drift(&root, &stamp.tree, std::slice::from_ref(&path))?;
        let mut report = |rule, sentence: &str, remedy| {
            let message = format!("in {}, {sentence}", root.display());
            linter.error(line_of(document, "files changed"), rule, &message, remedy);
        };
        for sentence in &drift.sentences {
            if drift.lacks_history {
                report("unverifiable", sentence, "fetch the history, and check again");
            } else {
                report("drift", sentence, "run `casefile refresh` on the bundle");
            }
        }
        for name in &drift.impostors {
            report(
                "drift",
                &format!("{name} is kept out of the diff by a marker that does not fit its text"),
                "if it is a bundle, run `casefile refresh --force` on it; if not, take out the marker",
            );
        }
    }
    Ok(())
}

/// What can be told without a repository.
pub(super) fn evidence(document: &Document, linter: &mut Linter) {
    if !document.evidence_is_intact() {
        let message = "the evidence was edited after the bundle was made";
        let remedy = "write only in the declaration and the runtime surfaces; `casefile refresh --force` restores the evidence";
        linter.error(line_of(document, "objective evidence"), "evidence-edited", message, remedy);
    }
    if document.marker.as_ref().is_some_and(|marker| marker.repos.is_empty()) {
        let message = "the bundle has no repository, so only its evidence was verified";
        let remedy = "make it with --repo to have the files verified too";
        linter.warning(line_of(document, "repo anchors"), "no-repository", message, remedy);
    }
}

pub(super) fn line_of(document: &Document, section: &str) -> usize {
    document.section(section).map_or(1, |body| document.heading_line(&body))
}
