//! Finds the sources that the last test run saw, and that the commit lacks.

use super::code::squeezed;
use crate::audit::case::Case;
use crate::audit::{Contents, Run, Verdict};
use crate::diff::Sign;
use crate::file_kind;
use crate::shell::paths;
use crate::trace::{Change, Edit};

/// How many files are compared with the commit.
const MAX_FILES: usize = 200;
/// A shorter line may stand in the committed file by chance.
const TELLING: usize = 12;

/// Absolute paths.
pub(in crate::audit) fn uncommitted(
    case: &Case,
    last_test: Option<Run>,
    contents: Contents,
) -> Vec<String> {
    let Some(run) = last_test.filter(|run| run.verdict == Verdict::Passed) else {
        return Vec::new();
    };
    let order = run.command(case.trace).step.order;
    let mut lacking = Vec::new();
    for (root, repo) in case.repos.iter().filter(|(_, repo)| repo.end.is_some()) {
        let is_left_out = |(inner, edit): &(&str, &Edit)| {
            file_kind::is_source(inner)
                && edit.step.order < order
                && edit.change != Change::Deleted
                && !edit.step.rewound
                && !case.is_in_diff(&edit.path)
                && !case.is_ignored(&edit.path)
                && !case.is_deleted_since(&edit.path, edit.step.order)
                && !case.is_restored_since(&edit.path, edit.step.order)
        };
        let last_edits = case
            .edits_by_path()
            .iter()
            .filter_map(|(path, edits)| Some((paths::within(root, path)?, *edits.last()?)));
        let mut files: Vec<_> = last_edits.filter(is_left_out).collect();
        files.sort_by_key(|(inner, _)| *inner);
        files.truncate(MAX_FILES);
        let names: Vec<_> = files.iter().map(|(inner, _)| *inner).collect();
        for ((_, edit), committed) in files.iter().zip(contents(repo, &names)) {
            let Some(committed) = committed.as_deref().map(squeezed) else { continue };
            let hunks = case.hunks(edit);
            let added = hunks.signed(Sign::Added).map(squeezed).filter(|it| it.len() >= TELLING);
            let (absent, present): (Vec<_>, Vec<_>) =
                added.take(20).partition(|it| !committed.contains(it));
            let is_new = committed.is_empty()
                && case.edits_of(&edit.path).iter().any(|it| it.change == Change::Created);
            if is_new || absent.len() > present.len() {
                lacking.push(edit.path.to_string());
            }
        }
    }
    lacking
}
