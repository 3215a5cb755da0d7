//! Tells whether a later run of a check stands in for an earlier one.

use std::cell::OnceCell;

use super::case::Case;
use super::runs::is_uncut;
use crate::shell::{self, Axis, Check, CheckKind, Family, Filter, listed, output, paths};
use crate::trace::Command;

/// How many paths and filters of one check are compared.
const MAX_TARGETS: usize = 32;

/// A check with its folder and paths made absolute.
pub(super) struct ResolvedCheck<'t> {
    command: &'t Command,
    check: &'t Check,
    folder: Option<String>,
    paths: Vec<String>,
    output: OnceCell<String>,
    lists_packages: OnceCell<bool>,
}

impl<'t> ResolvedCheck<'t> {
    pub(super) fn new(command: &'t Command, check: &'t Check) -> Self {
        let absolute = |path: &String| paths::join(&command.cwd, path);
        let paths = check.scope.paths.iter().take(MAX_TARGETS).map(absolute).collect();
        let (output, lists_packages) = Default::default();
        let folder = check.folder.as_ref().map(absolute);
        Self { command, check, folder, paths, output, lists_packages }
    }

    fn output(&self, case: &Case) -> &str {
        self.output.get_or_init(|| case.output(self.command))
    }

    /// It checked something in a temporary folder, or since deleted.
    pub(super) fn is_experiment(&self, case: &Case) -> bool {
        let is_deleted = |path: &str| case.is_deleted_since(path, self.command.step.order);
        // A scope spells `a.py::b` as `a/b`.
        let is_gone = |path: &String| {
            is_deleted(path)
                || paths::ancestors(path).any(|module| is_deleted(&format!("{module}.py")))
        };
        self.folder.as_deref().is_some_and(|folder| case.is_scratch(folder))
            || !self.paths.is_empty()
                && self.paths.iter().all(|path| case.is_scratch(path) || is_gone(path))
    }

    pub(super) fn is_same_kind(&self, other: &Self) -> bool {
        self.check.kind == other.check.kind && self.shares_family(other)
    }

    fn shares_family(&self, other: &Self) -> bool {
        share_family(self.check.family, other.check.family)
    }

    /// In doubt it does, since an uncovered failure becomes a finding.
    pub(super) fn covers(&self, earlier: &Self, case: &Case) -> bool {
        if !self.shares_family(earlier) {
            return false;
        }
        if self.check.kind != earlier.check.kind {
            return earlier.check.kind == CheckKind::Build
                && compiles(self.check)
                && self.shares_folder(earlier);
        }
        does_the_job_of(self.check, earlier.check)
            && self.spans(earlier)
            && [Axis::Name, Axis::Package, Axis::Target]
                .into_iter()
                .all(|it| self.admits(earlier, it))
            && !self.excludes(earlier)
            && !self.misses_package(earlier, case)
    }

    /// Folders within each other count as one: the first attempt is often made from the wrong one.
    fn shares_folder(&self, earlier: &Self) -> bool {
        let (Some(one), Some(other)) = (&self.folder, &earlier.folder) else { return true };
        paths::within(one, other).or(paths::within(other, one)).is_some()
    }

    fn spans(&self, earlier: &Self) -> bool {
        let holds = |path: &String| {
            self.paths.iter().any(|own| {
                paths::within(own, path).is_some() || paths::name(own) == paths::name(path)
            })
        };
        match (self.paths.is_empty(), earlier.paths.is_empty()) {
            (true, _) => self.shares_folder(earlier),
            (false, false) => earlier.paths.iter().all(holds),
            // Linters and compilers are often given the one folder that holds all the code.
            (false, true) => {
                earlier.filters().next().is_some()
                    || earlier.folder.as_ref().is_some_and(|folder| self.names_all_of(folder))
                    || self.check.kind != CheckKind::Test
                        && self.paths.iter().all(|path| paths::extension(path).is_none())
            }
        }
    }

    /// `pytest api/tests` does as much as `cd api && pytest`.
    fn names_all_of(&self, folder: &str) -> bool {
        self.paths.iter().any(|own| {
            paths::within(own, folder).is_some()
                || paths::within(folder, own).is_some_and(|rest| listed("test tests spec", rest))
        })
    }

    fn filters(&self) -> impl Iterator<Item = &'t Filter> {
        self.check.scope.filters.iter().take(MAX_TARGETS)
    }

    fn filters_by(&self, axis: Axis) -> impl Iterator<Item = &'t str> {
        self.filters().filter(move |filter| filter.by == axis).map(|filter| &*filter.text)
    }

    /// The paths, and the names of tests, that it picks.
    fn picks(&self) -> impl Iterator<Item = &str> {
        let names = self.filters().filter(|it| it.by == Axis::Name).map(|it| &*it.text);
        self.paths.iter().map(String::as_str).chain(names)
    }

    /// Whether its filters on one axis may let through what `earlier` ran.
    fn admits(&self, earlier: &Self, axis: Axis) -> bool {
        let is_named = |choice: &str| {
            earlier.filters_by(axis).any(|text| text.contains(choice))
                || earlier.paths.iter().any(|path| path.contains(choice))
                || earlier.folder.as_deref().is_some_and(|folder| paths::name(folder) == choice)
        };
        // Which package or target holds a test cannot be told from its name.
        let is_unclear = axis != Axis::Name
            && earlier.filters_by(axis).next().is_none()
            && earlier.picks().next().is_some();
        self.filters_by(axis).next().is_none()
            || is_unclear
            || self.filters_by(axis).flat_map(choices).any(is_named)
    }

    /// Whether it was told to leave out tests that `earlier` ran.
    fn excludes(&self, earlier: &Self) -> bool {
        let overlaps = |excluded: &String| {
            earlier.picks().next().is_none()
                || earlier.picks().any(|pick| {
                    pick.contains(excluded) || excluded.split('/').any(|it| it == paths::name(pick))
                })
        };
        let before = || earlier.check.scope.excluded.iter().take(MAX_TARGETS);
        let excluded = self.check.scope.excluded.iter().take(MAX_TARGETS);
        self.check.kind == CheckKind::Test
            && excluded.filter(|it| !before().any(|old| it.starts_with(old))).any(overlaps)
    }

    /// `go test` leaves out packages by folder and by build tag, whatever task starts it. The
    /// outputs tell.
    fn misses_package(&self, earlier: &Self, case: &Case) -> bool {
        let (now, before) = (self.check, earlier.check);
        let is_told_passed = earlier.command.outcome.succeeded() && !before.standing.masked;
        if now.kind != CheckKind::Test
            || !matches!(now.family, Family::Go | Family::Any)
            || is_told_passed
            || now.window.is_filtered() && !now.scope.shallow
            || self.command.effects.head.is_some()
            || now.runner == before.runner && now.scope == before.scope
            || !self
                .lists_packages
                .get_or_init(|| !output::go_packages(self.output(case)).is_empty())
        {
            return false;
        }
        let ran = output::go_packages(self.output(case));
        let is_whole = now.scope.shallow
            || is_uncut(now.window, self.output(case)) && output::is_read_whole(self.output(case));
        // Packages are listed in order, so the end of a list speaks for those after its first.
        let is_missed = |&(package, failed): &(&str, bool)| {
            failed
                && ran.iter().all(|&(other, _)| other != package)
                && (is_whole || ran.last().is_some_and(|&(first, _)| first < package))
        };
        output::go_packages(earlier.output(case)).iter().any(is_missed)
    }

    /// Whether this run took in all that failed in `earlier`, going by the outputs.
    pub(super) fn mends(&self, earlier: &Self, case: &Case) -> bool {
        self.is_same_kind(earlier)
            && (self.passes_packages_of(earlier, case)
                || self.passes_tests_of(earlier, case)
                || self.runs_commands_of(earlier, case))
    }

    fn passes_packages_of(&self, earlier: &Self, case: &Case) -> bool {
        let mut failed = output::go_packages(earlier.output(case));
        failed.retain(|&(_, failed)| failed);
        if failed.is_empty() || !self.admits(earlier, Axis::Name) || self.excludes(earlier) {
            return false;
        }
        let ran = output::go_packages(self.output(case));
        failed.iter().all(|&(package, _)| ran.contains(&(package, false)))
    }

    fn passes_tests_of(&self, earlier: &Self, case: &Case) -> bool {
        let failed = output::failed_tests(earlier.output(case));
        if failed.is_empty() || failed.len() < output::failure_count(earlier.output(case)) {
            return false;
        }
        let passed = output::passed_tests(self.output(case));
        let is_picked = |test: &str| {
            let path = test.replace(".py::", "/").replace("::", "/");
            let mut names = self.filters_by(Axis::Name).flat_map(choices);
            names.any(|name| !name.is_empty() && test.contains(name))
                || self.paths.iter().any(|own| own.ends_with(&path))
        };
        failed.iter().all(|test| passed.contains(test) || is_picked(test))
    }

    /// A task stands for the commands that it echoes.
    fn runs_commands_of(&self, earlier: &Self, case: &Case) -> bool {
        let lines =
            earlier.check.task.iter().flat_map(|_| output::echoed_commands(earlier.output(case)));
        let mut checks = Vec::from_iter(lines.flat_map(|line| shell::analyse(line).checks));
        checks.retain(|check| check.kind == earlier.check.kind && check.task.is_none());
        !checks.is_empty()
            && checks
                .iter()
                .all(|check| self.covers(&ResolvedCheck::new(earlier.command, check), case))
    }
}

/// The alternatives of `late or early` and `^(Late|Early)$`.
fn choices(filter: &str) -> impl Iterator<Item = &str> {
    let choices = filter.split(" or ").flat_map(|part| part.split(['|', ',']));
    choices.take(MAX_TARGETS).map(|choice| choice.trim_matches(['(', ')', '^', '$', '*', ' ']))
}

pub(super) fn share_family(one: Family, other: Family) -> bool {
    one == other || one == Family::Any || other == Family::Any
}

fn compiles(check: &Check) -> bool {
    use Family::*;
    matches!(&*check.runner, "cargo clippy" | "go vet")
        || check.kind == CheckKind::Test
            && matches!(check.family, Any | Dotnet | Elixir | Go | Jvm | Rust | Swift)
}

/// For two checks of one kind and family.
fn does_the_job_of(later: &Check, earlier: &Check) -> bool {
    let drives_browser =
        |check: &Check| listed("playwright cypress", check.runner.split(' ').next().unwrap_or(""));
    match (&later.task, &earlier.task) {
        _ if later.checks_format && earlier.checks_format => true,
        _ if later.is_by_hook() || earlier.is_by_hook() => true,
        (Some(task), Some(other)) => {
            job(task).eq(job(other))
                || listed("test tests test:all test-all check verify lint build all", task)
        }
        (None, None) if later.kind == CheckKind::Lint => later.runner == earlier.runner,
        (None, None) => drives_browser(later) == drives_browser(earlier),
        // A task may well run the tool.
        _ => true,
    }
}

/// `lint:fix` and `test:coverage` do the jobs of `lint` and `test`.
fn job(task: &str) -> impl Iterator<Item = &str> {
    task.split([':', '-', '_']).filter(|piece| !listed("fix ci coverage cov verbose run", piece))
}
