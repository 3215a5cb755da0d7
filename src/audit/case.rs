//! The evidence, and the questions that several rules put to it.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::contains_any;
use crate::diff::{FileDiff, Hunks, Sign};
use crate::file_kind;
use crate::origin::{Bearing, Origins};
use crate::repo::RepoState;
use crate::shell::{Check, CouldTest, MayWrite, paths};
use crate::trace::{Change, Command, Edit, Lookup, Step, Texts, Trace};

/// How many edits of one file are compared to see whether they cancel out.
const MAX_COMPARED: usize = 16;

pub(super) struct Case<'a> {
    pub trace: &'a Trace,
    pub texts: &'a dyn Texts,
    /// Each repository with its root.
    pub repos: Vec<(String, &'a RepoState)>,
    pub origins: &'a Origins,
    pub bearing: &'a Bearing,
    /// When a wrapper script or an unseen hook last ran, which may have been any check.
    pub last_wrapper: Option<u32>,
    edits: OnceLock<FxHashMap<&'a str, Vec<&'a Edit>>>,
    changed: OnceLock<FxHashSet<String>>,
    ignored: OnceLock<FxHashSet<String>>,
    /// When git last may have put back each path; the empty path stands for all.
    restored: OnceLock<FxHashMap<String, u32>>,
}

impl<'a> Case<'a> {
    pub(super) fn new(
        trace: &'a Trace,
        texts: &'a dyn Texts,
        repos: &'a [RepoState],
        origins: &'a Origins,
        bearing: &'a Bearing,
    ) -> Self {
        let repos = repos.iter().map(|repo| (repo.root.to_string_lossy().into(), repo)).collect();
        let (edits, changed, ignored, restored) = Default::default();
        let first_hook =
            trace.commands.iter().find(|it| it.effects.checks.iter().any(Check::is_by_hook));
        // Hooks that ran once run again, though a line may hide what they print.
        let hides_hooks = |Command { effects, step, outcome, .. }: &Command| {
            first_hook
                .is_some_and(|it| it.effects.hooked == effects.hooked && it.step.order < step.order)
                && effects.checks.is_empty()
                && outcome.succeeded()
        };
        let is_wrapper = |command: &&Command| {
            (command.effects.could_test == CouldTest::Likely || hides_hooks(command))
                && bearing.bears(&command.step)
                && !command.outcome.failed()
        };
        let last_wrapper =
            trace.commands.iter().rfind(is_wrapper).map(|command| command.step.order);
        Self {
            trace,
            texts,
            repos,
            origins,
            bearing,
            last_wrapper,
            edits,
            changed,
            ignored,
            restored,
        }
    }

    pub(super) fn output(&self, command: &Command) -> String {
        self.texts.read(&command.output)
    }

    pub(super) fn hunks(&self, edit: &Edit) -> Hunks {
        self.texts.read(&edit.hunks).into()
    }

    /// Those of the bearing turns with their indices, latest first.
    pub(super) fn latest_commands(&self) -> impl Iterator<Item = (usize, &'a Command)> {
        self.trace.commands.iter().enumerate().rev().filter(|(_, it)| self.bearing.bears(&it.step))
    }

    /// Whether every record of the sessions was read, so that a rule may argue from absence.
    pub(super) fn is_whole(&self) -> bool {
        self.is_whole_after(None)
    }

    /// Like `is_whole`, for what follows `step`.
    pub(super) fn is_whole_after(&self, step: Option<Step>) -> bool {
        let has_ended = |session, step: Step| {
            self.trace.steps().all(|it| it.id.session != session || it.order < step.order)
        };
        self.trace.sources().all(|source| match step {
            _ if source.holes().next().is_none() => true,
            Some(step) if step.id.session == source.number => source
                .holes()
                .all(|end| end.is_some_and(|(log, line)| log == step.log && line < step.line)),
            _ => step.is_some_and(|step| has_ended(source.number, step)),
        })
    }

    /// The innermost repository that holds `path`, and the path within it.
    pub(super) fn repo_of<'p>(&self, path: &'p str) -> Option<(&'a RepoState, &'p str)> {
        let holders =
            self.repos.iter().filter_map(|(root, repo)| Some((*repo, paths::within(root, path)?)));
        holders.min_by_key(|(_, inner)| inner.len())
    }

    /// `path` within its repository or the session's folder, if it is in either.
    pub(super) fn in_project<'p>(&self, path: &'p str) -> Option<&'p str> {
        let in_repo = self.repo_of(path).map(|(_, inner)| inner);
        in_repo.or_else(|| paths::within(self.trace.source.cwd.as_deref()?, path))
    }

    /// `path` as a message shows it. Of several repositories it names the one.
    pub(super) fn short<'p>(&self, path: &'p str) -> &'p str {
        let inner = self.in_project(path).unwrap_or(path);
        match path[..path.len() - inner.len()].trim_end_matches('/').rfind('/') {
            Some(slash) if self.repos.len() > 1 => &path[slash + 1..],
            _ => inner,
        }
    }

    pub(super) fn is_scratch(&self, path: &str) -> bool {
        file_kind::is_temporary(path) && self.in_project(path).is_none()
    }

    pub(super) fn is_ignored(&self, path: &str) -> bool {
        let ignored = self.ignored.get_or_init(|| self.absolute(|repo| repo.ignored.iter()));
        paths::ancestors(path).any(|path| ignored.contains(path))
    }

    /// Whether a diff names `path`, or a folder around it such as a submodule.
    pub(super) fn is_in_diff(&self, path: &str) -> bool {
        let changed = self
            .changed
            .get_or_init(|| self.absolute(|repo| repo.files.iter().flat_map(FileDiff::names)));
        paths::ancestors(path).any(|path| changed.contains(path))
    }

    fn absolute<I: Iterator<Item = &'a String>>(
        &self,
        list: impl Fn(&'a RepoState) -> I,
    ) -> FxHashSet<String> {
        self.repos
            .iter()
            .flat_map(|(root, repo)| list(repo).map(|path| paths::join(root, path)))
            .collect()
    }

    /// Of the bearing turns.
    pub(super) fn edits_by_path(&self) -> &FxHashMap<&'a str, Vec<&'a Edit>> {
        self.edits.get_or_init(|| {
            let mut edits = FxHashMap::<_, Vec<_>>::default();
            for edit in self.trace.edits.iter().filter(|edit| self.bearing.bears(&edit.step)) {
                edits.entry(&*edit.path).or_default().push(edit);
            }
            edits
        })
    }

    pub(super) fn edits_of(&self, path: &str) -> &[&'a Edit] {
        self.edits_by_path().get(path).map_or(&[], Vec::as_slice)
    }

    /// Whether `path` or a folder around it was deleted or moved at `order` or later.
    pub(super) fn is_deleted_since(&self, path: &str, order: u32) -> bool {
        let mut last_edits = paths::ancestors(path).filter_map(|path| self.edits_of(path).last());
        last_edits.any(|edit| edit.change == Change::Deleted && edit.step.order >= order)
    }

    /// Whether git may have undone an edit made to `path` at `order`.
    pub(super) fn is_restored_since(&self, path: &str, order: u32) -> bool {
        let restored = self.restored.get_or_init(|| restorations(self.trace));
        paths::ancestors(path)
            .chain([""])
            .any(|path| restored.get(path).is_some_and(|&at| at >= order))
    }

    /// Whether these edits of one file take out each line that they put in, and the reverse.
    /// `None` if the log does not tell.
    pub(super) fn cancel_out(&self, edits: &[&Edit]) -> Option<bool> {
        if edits.len() < 2 {
            return Some(false);
        }
        if edits.len() > MAX_COMPARED {
            return None;
        }
        let hunks: Vec<Hunks> = edits.iter().map(|edit| self.hunks(edit)).collect();
        let mut balance = FxHashMap::<&str, i64>::default();
        for line in hunks.iter().flat_map(Hunks::lines).filter(|line| line.sign != Sign::Kept) {
            *balance.entry(line.text).or_default() += if line.sign == Sign::Added { 1 } else { -1 };
        }
        let is_told = hunks.iter().all(|hunks| !hunks.as_str().is_empty());
        is_told.then(|| balance.values().all(|&net| net == 0))
    }
}

fn restorations(trace: &Trace) -> FxHashMap<String, u32> {
    let mut restored = FxHashMap::default();
    for Command { effects, cwd, step, .. } in &trace.commands {
        if effects.replaces_tree {
            restored.insert(String::new(), step.order);
        } else if !effects.destructive.is_empty() {
            for files in &effects.may_write {
                let path = match files {
                    MayWrite::Path(path) if !paths::is_glob(path) => paths::join(cwd, path),
                    MayWrite::Path(_) | MayWrite::Anything => String::new(),
                    _ => continue,
                };
                restored.insert(path, step.order);
            }
        }
    }
    restored
}

/// An outside tool may run anything, unless its name says that it only looks things up.
pub(super) fn could_run_code(lookup: &Lookup) -> bool {
    !contains_any(&lookup.tool.to_ascii_lowercase(), &["search", "fetch", "docs"])
}
