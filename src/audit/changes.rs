//! Rules that compare the logs' edits with git's diff.

use rustc_hash::FxHashSet;

use super::case::Case;
use super::{Finding, Rule, wording};
use crate::file_kind;
use crate::origin::Mention;
use crate::shell::paths;
use crate::trace::{Change, Command, Edit, Series};

pub(super) fn foreign_change(case: &Case) -> Option<Finding> {
    let mut foreign = Vec::new();
    for ((root, repo), origins) in case.repos.iter().zip(&case.origins.0) {
        let unknown = repo.files.iter().zip(origins).filter(|(file, origins)| {
            origins.mention == Mention::None && !file.is_older && !file_kind::is_paperwork(file)
        });
        if is_named_in_log(case, root) {
            foreign.extend(unknown.map(|(file, _)| paths::join(root, &file.path)));
        }
    }
    let names = wording::names(foreign.iter().map(|path| case.short(path)));
    let message = format!("The diff changes {names}, which the log does not explain.");
    (!foreign.is_empty() && case.is_whole())
        .then(|| Finding::new(Rule::ForeignChange, message, []).about(foreign))
}

pub(super) fn missing_change(case: &Case) -> Option<Finding> {
    let unseen = unseen_edits(case);
    if !case.is_whole_after(Some(unseen.first()?.step)) {
        return None;
    }
    let paths = unseen.iter().map(|edit| &*edit.path);
    let names = wording::names(paths.clone().map(|path| case.short(path)));
    let message = format!("The log shows an edit to {names} that the diff lacks.");
    let cites = unseen.iter().map(|edit| edit.step.id);
    Some(Finding::new(Rule::MissingChange, message, cites).about(paths))
}

/// The last edit of each file that should be in the diff and is not.
fn unseen_edits<'a>(case: &Case<'a>) -> Vec<&'a Edit> {
    // A commit may well leave an edit for the next one.
    if case.repos.iter().all(|(_, repo)| repo.end.is_some()) {
        return Vec::new();
    }
    // A commit outside the diff's range may hold any edit before it.
    let commits =
        |command: &&Command| !command.effects.commits.is_empty() && !command.outcome.failed();
    let last_commit = case.trace.commands.iter().rfind(commits).map(|command| command.step.order);
    // A link or a rename puts an edit in the diff under another name.
    let surviving: FxHashSet<_> = case.origins.steps().map(|step| step.id).collect();
    let unseen = |edits: &Vec<&'a Edit>| {
        let last = *edits.last().filter(|last| Some(last.step.order) > last_commit)?;
        let shares_id = |edits: &&Vec<&Edit>| edits.iter().any(|it| it.step.id == last.step.id);
        let is_alone = || case.edits_by_path().values().filter(shares_id).count() == 1;
        // Several edits may add up to nothing, unless the first one made the file.
        let must_differ = edits.len() == 1 || edits[0].change == Change::Created;
        let is_elsewhere =
            || edits.iter().any(|edit| surviving.contains(&edit.step.id)) && is_alone();
        (must_differ && last.step.id.session == 0 && should_show(case, last) && !is_elsewhere())
            .then_some(last)
    };
    let mut unseen: Vec<_> = case.edits_by_path().values().filter_map(unseen).collect();
    unseen.sort_by_key(|edit| (edit.step.order, &edit.path));
    unseen
}

/// A checkout that was moved, or is reached by a link, has other paths than the log.
fn is_named_in_log(case: &Case, root: &str) -> bool {
    let is_inside = |path: &str| paths::within(root, path).is_some();
    case.trace.source.cwd.as_deref().is_some_and(is_inside)
        || case.edits_by_path().keys().any(|path| is_inside(path))
}

/// Whether the last edit of a file is absent from the diff for no reason that the log gives.
fn should_show(case: &Case, edit: &Edit) -> bool {
    let (path, order) = (&*edit.path, edit.step.order);
    // A shell command such as `sed -i` may have matched nothing.
    edit.step.id.series == Series::Edit
        && edit.change != Change::Deleted
        && !edit.step.rewound
        && case.repo_of(path).is_some_and(|(_, inner)| !inner.starts_with(".git/"))
        && !case.is_in_diff(path)
        && !case.is_ignored(path)
        && !case.is_deleted_since(path, order)
        && !case.is_restored_since(path, order)
}
