//! Rules that compare the log's edits with git's diff.

use globset::{GlobBuilder, GlobSet};
use rustc_hash::FxHashSet;

use super::case::{Case, ancestors, names_of};
use super::{Finding, Rule, file_kind, wording};
use crate::shell::{MayWrite, paths};
use crate::trace::{Change, Command, Edit, Lookup, Series};

pub(super) fn foreign_change(case: &Case) -> Option<Finding> {
    let mut foreign = Vec::new();
    for (root, repo) in case.repos.iter().filter(|(root, _)| is_named_in_log(case, root)) {
        for file in repo.files.iter().filter(|file| !file_kind::is_paperwork(&file.path)) {
            let is_edited = |name: &String| {
                ancestors(&paths::join(root, name)).any(|path| !case.edits_of(path).is_empty())
            };
            if !names_of(file).any(is_edited) {
                foreign.push(paths::join(root, &file.path));
            }
        }
    }
    if foreign.is_empty() || !case.is_whole() {
        return None;
    }
    let possible = PossibleWrites::of(case)?;
    foreign.retain(|path| !possible.explain(path, case.in_project(path).unwrap_or(path)));
    if foreign.is_empty() {
        return None;
    }
    let names = wording::names(foreign.iter().map(|path| case.short(path)));
    let message = format!("The diff changes {names}, which the log does not explain.");
    Some(Finding::new(Rule::ForeignChange, message, []).about(foreign))
}

/// A checkout that was moved, or is reached by a link, has other paths than the log.
fn is_named_in_log(case: &Case, root: &str) -> bool {
    let is_inside = |path: &str| paths::within(root, path).is_some();
    case.trace.source.cwd.as_deref().is_some_and(is_inside)
        || case.edits_by_path().keys().any(|path| is_inside(path))
}

/// What the session may have written without the log showing it as an edit.
#[derive(Default)]
struct PossibleWrites {
    paths: FxHashSet<String>,
    /// The folders around edited files. A diff names a nested repository by its folder alone.
    folders: FxHashSet<String>,
    globs: GlobSet,
    pieces: FxHashSet<&'static str>,
    endings: FxHashSet<&'static str>,
}

impl PossibleWrites {
    /// Past this many globs, anything may have been written.
    const MAX_GLOBS: usize = 64;

    /// `None` if it may have written anything.
    fn of(case: &Case) -> Option<Self> {
        if case.trace.lookups.iter().any(may_write_files) {
            return None;
        }
        let mut possible = Self::default();
        for command in &case.trace.commands {
            possible.add(command)?;
        }
        for path in case.edits_by_path().keys() {
            possible.folders.extend(ancestors(path).skip(1).map(str::to_owned));
        }
        let globs: Vec<_> = possible.paths.iter().filter(|path| paths::is_glob(path)).collect();
        if globs.len() > Self::MAX_GLOBS {
            return None;
        }
        let compile = |glob: &&String| GlobBuilder::new(glob).build().ok();
        possible.globs =
            GlobSet::new(globs.iter().map(compile).collect::<Option<Vec<_>>>()?).ok()?;
        Some(possible)
    }

    fn add(&mut self, Command { effects, cwd, outcome, .. }: &Command) -> Option<()> {
        // A line that failed may have got as far as any of its writes.
        let mut named: Vec<_> = effects.writes.iter().map(|write| &write.path).collect();
        for files in &effects.may_write {
            match files {
                MayWrite::Path(path) if !path.starts_with('~') => named.push(path),
                MayWrite::Containing(pieces) => _ = self.pieces.insert(pieces),
                MayWrite::Ending(endings) => _ = self.endings.insert(endings),
                MayWrite::Path(_) | MayWrite::Anything => return None,
            }
        }
        self.paths.extend(named.into_iter().map(|path| paths::join(cwd, path)));
        (effects.patches.is_empty() || outcome.succeeded()).then_some(())
    }

    fn explain(&self, path: &str, inner: &str) -> bool {
        let words = |lists: &FxHashSet<&'static str>| {
            lists.iter().flat_map(|list| list.split(' ')).collect::<Vec<_>>()
        };
        self.folders.contains(path)
            || ancestors(path).any(|path| self.paths.contains(path) || self.globs.is_match(path))
            || words(&self.pieces).iter().any(|piece| inner.contains(piece))
            || words(&self.endings).iter().any(|ending| inner.ends_with(ending))
    }
}

fn may_write_files(lookup: &Lookup) -> bool {
    let tool = lookup.tool.to_ascii_lowercase();
    let verbs = "write edit replace insert patch rename move _file exec run shell command codex";
    verbs.split(' ').any(|verb| tool.contains(verb)) && !tool.contains("read")
}

pub(super) fn missing_change(case: &Case) -> Option<Finding> {
    if case.repos.is_empty() {
        return None;
    }
    let commits =
        |command: &&Command| !command.effects.commits.is_empty() && !command.outcome.failed();
    let last_commit = case.trace.commands.iter().rfind(commits).map(|command| command.step.order);
    let is_missing = |edits: &&Vec<&Edit>| {
        // A commit that is not in the diff's range may hold the edit.
        edits
            .last()
            .is_some_and(|last| Some(last.step.order) > last_commit && should_show(case, last))
            && case.cancel_out(edits) == Some(false)
    };
    let mut missing: Vec<_> =
        case.edits_by_path().values().filter(is_missing).filter_map(|edits| edits.last()).collect();
    missing.sort_by_key(|edit| (edit.step.order, &edit.path));
    case.is_whole_after(Some(missing.first()?.step)).then_some(())?;
    let names = wording::names(missing.iter().map(|edit| case.short(&edit.path)));
    let message = format!("The log shows an edit to {names} that the diff lacks.");
    let finding =
        Finding::new(Rule::MissingChange, message, missing.iter().map(|edit| edit.step.id));
    Some(finding.about(missing.iter().map(|edit| &*edit.path)))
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
