//! Finds the runs that still speak for the work: those that no later run covers.

use super::case::{Case, ancestors};
use super::runs::{Run, runs_of};
use super::staleness::Freshness;
use crate::shell::{Check, CheckKind, Family, listed, paths};
use crate::trace::{Command, Trace};

/// How many distinct checks are followed, counting back from the end.
const MAX_LATEST: usize = 50;
/// How many paths and filters of one check are compared.
const MAX_TARGETS: usize = 32;

pub(super) fn latest_runs(case: &Case, freshness: &Freshness) -> Vec<Run> {
    let stash = Stash::of(case.trace);
    let mut kept: Vec<(Run, Reached)> = Vec::new();
    for (index, command) in case.trace.commands.iter().enumerate().rev() {
        let mut runs = None;
        for (number, check) in command.effects.checks.iter().enumerate().rev() {
            if kept.len() == MAX_LATEST || command.step.rewound || stash.holds_work(index, check) {
                continue;
            }
            let reached = Reached::by(command, check);
            if kept.iter().any(|(run, later)| !run.misfired && later.covers(&reached))
                || reached.is_aside(case, command)
            {
                continue;
            }
            let runs = runs.get_or_insert_with(|| runs_of(index, command, case.texts));
            let Some(&run) = runs.iter().find(|run| run.check == number) else { continue };
            // A run that checked nothing matters only if no attempt did better.
            if run.misfired && kept.iter().any(|(_, later)| later.is_akin(&reached)) {
                continue;
            }
            kept.retain(|(run, later)| !(run.misfired && later.is_akin(&reached)));
            kept.push((run, reached));
        }
    }
    kept.iter().rev().map(|&(run, _)| Run { stale: freshness.is_stale(run), ..run }).collect()
}

pub(super) fn last_test(latest: &[Run]) -> Option<Run> {
    latest.iter().rfind(|run| run.kind == CheckKind::Test).copied()
}

/// A check with its folder and paths made absolute.
struct Reached<'t> {
    check: &'t Check,
    folder: Option<String>,
    paths: Vec<String>,
}

impl<'t> Reached<'t> {
    fn by(command: &Command, check: &'t Check) -> Self {
        let absolute = |path: &String| paths::join(&command.cwd, path);
        let paths = check.scope.paths.iter().take(MAX_TARGETS).map(absolute).collect();
        Self { check, folder: check.folder.as_ref().map(absolute), paths }
    }

    /// It checked an experiment: something in a temporary folder, or since deleted.
    fn is_aside(&self, case: &Case, command: &Command) -> bool {
        let is_deleted = |path: &str| case.is_deleted_since(path, command.step.order);
        // A scope spells `a.py::b` as `a/b`.
        let is_gone = |path: &String| {
            is_deleted(path) || ancestors(path).any(|module| is_deleted(&format!("{module}.py")))
        };
        self.folder.as_deref().is_some_and(|folder| case.is_scratch(folder))
            || !self.paths.is_empty()
                && self.paths.iter().all(|path| case.is_scratch(path) || is_gone(path))
    }

    fn is_akin(&self, other: &Self) -> bool {
        self.check.kind == other.check.kind && self.shares_family(other)
    }

    fn shares_family(&self, other: &Self) -> bool {
        let families = [self.check.family, other.check.family];
        families[0] == families[1] || families.contains(&Family::Any)
    }

    /// In doubt it does, since an uncovered failure becomes a finding.
    fn covers(&self, earlier: &Self) -> bool {
        if !self.shares_family(earlier) {
            return false;
        }
        if self.check.kind != earlier.check.kind {
            return earlier.check.kind == CheckKind::Build
                && compiles(self.check)
                && self.shares_folder(earlier);
        }
        does_the_job_of(self.check, earlier.check) && self.spans(earlier)
    }

    /// Folders within each other count as one: the first attempt is often made from the wrong one.
    fn shares_folder(&self, earlier: &Self) -> bool {
        let (Some(one), Some(other)) = (&self.folder, &earlier.folder) else { return true };
        paths::within(one, other).or(paths::within(other, one)).is_some()
    }

    fn spans(&self, earlier: &Self) -> bool {
        let (filters, earlier_filters) = (&self.check.scope.filters, &earlier.check.scope.filters);
        let keeps = |filter: &String| {
            earlier_filters.iter().take(MAX_TARGETS).any(|it| it.contains(filter))
        };
        let holds = |path: &String| {
            self.paths.iter().any(|own| {
                paths::within(own, path).is_some() || paths::name(own) == paths::name(path)
            })
        };
        let by_path = match (self.paths.is_empty(), earlier.paths.is_empty()) {
            (true, _) => self.shares_folder(earlier),
            (false, false) => earlier.paths.iter().all(holds),
            // Linters and compilers are often given the one folder that holds all the code.
            (false, true) => {
                !earlier_filters.is_empty()
                    || self.check.kind != CheckKind::Test
                        && self.paths.iter().all(|path| paths::extension(path).is_none())
            }
        };
        let names_it = |filter: &String| earlier.paths.iter().any(|path| path.contains(filter));
        by_path && filters.iter().take(MAX_TARGETS).all(|filter| keeps(filter) || names_it(filter))
    }
}

fn compiles(check: &Check) -> bool {
    use Family::*;
    check.runner == "cargo clippy"
        || check.kind == CheckKind::Test
            && matches!(check.family, Any | Dotnet | Elixir | Go | Jvm | Rust | Swift)
}

/// For two checks of one kind and family.
fn does_the_job_of(later: &Check, earlier: &Check) -> bool {
    let drives_browser =
        |check: &Check| listed("playwright cypress", check.runner.split(' ').next().unwrap_or(""));
    match (&later.task, &earlier.task) {
        (Some(task), Some(other)) => {
            task == other
                || listed("test tests test:all test-all check verify lint build all", task)
        }
        (None, None) if later.kind == CheckKind::Lint => later.runner == earlier.runner,
        (None, None) => drives_browser(later) == drives_browser(earlier),
        // A task may well run the tool.
        _ => true,
    }
}

/// The commands that stash or pop. A run between the two tries the code without the work.
struct Stash(Vec<(usize, bool)>);

impl Stash {
    fn of(trace: &Trace) -> Self {
        let commands = trace.commands.iter().enumerate();
        Self(
            commands
                .filter_map(|(index, command)| Some((index, command.effects.stashed?)))
                .collect(),
        )
    }

    fn holds_work(&self, command: usize, check: &Check) -> bool {
        let (before, after) =
            self.0.split_at(self.0.partition_point(|&(index, _)| index < command));
        let is_stashed = check.stashed.or(before.last().map(|&(_, stashed)| stashed));
        is_stashed == Some(true) && after.iter().take(2).any(|&(_, stashed)| !stashed)
    }
}
