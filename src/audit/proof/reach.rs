//! Tells from a run's command line whether it ran a test.

use super::files::TestFile;
use crate::audit::contains_any;
use crate::shell::{Axis, Check, Family, listed, paths};

/// Suites that a plain run often leaves out.
const APART: &[&str] = &["e2e", "integration", "IT.java", "acceptance", "smoke"];

/// Operands that a scope leaves out, since they mostly name all there is.
const USUAL_FOLDERS: &str = "tests tests/ test/ spec/ src src/ lib/";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    No,
    Perhaps,
    Yes,
}
use Reach::{No, Perhaps, Yes};

fn or_perhaps(is_sure: bool) -> Reach {
    if is_sure { Yes } else { Perhaps }
}

/// A check of tests, held against one file of tests.
pub(super) struct CheckOnFile<'a> {
    pub check: &'a Check,
    /// The folder that the check's paths start from.
    pub cwd: &'a str,
    pub line: &'a str,
    pub output: &'a str,
    pub file: &'a TestFile<'a>,
}

impl CheckOnFile<'_> {
    /// The project decides what it runs.
    pub(super) fn is_task(&self) -> bool {
        self.check.task.is_some() && self.check.family != Family::Jvm
            || listed("tox nox", &self.check.runner)
            || self.check.family == Family::Any
    }

    /// Leaving aside the names of tests.
    pub(super) fn reaches_file(&self) -> Reach {
        let Self { check, file, .. } = *self;
        if check.family != file.language.family && check.family != Family::Any {
            return if self.is_task() { Perhaps } else { No };
        }
        let Some(folder) = &check.folder else { return Perhaps };
        let folder = paths::join(self.cwd, folder);
        let by_place = if check.scope.paths.is_empty() {
            self.by_folder(&folder)
        } else {
            self.by_paths(&folder)
        };
        let by_filters =
            check.scope.filters.iter().map(|filter| match (filter.by, &*filter.text) {
                (Axis::Name, _) => Yes,
                (Axis::Target, "--doc") => No,
                (Axis::Target, "--lib" | "--bins") => or_perhaps(file.path.contains("/src/")),
                (_, name) => or_perhaps(file.path.split(['/', '.']).any(|part| part == name)),
            });
        let reach = by_filters.fold(by_place, Reach::min).min(self.by_tags());
        let reach = reach.min(or_perhaps(check.scope.excluded.is_empty()));
        if self.is_task() { reach.max(Perhaps) } else { reach }
    }

    fn by_folder(&self, folder: &str) -> Reach {
        let Self { check, file, line, output, .. } = *self;
        let Some(inner) = paths::within(folder, &file.path) else {
            // Another checkout may hold the same test, and Cargo looks upwards.
            let root = file.path.strip_suffix(&file.diff.path).unwrap_or_default();
            let is_beside = paths::within(root, folder).is_some() && check.family != Family::Rust;
            return if is_beside && !folder.contains("worktree") { No } else { Perhaps };
        };
        let is_picked = !check.scope.filters.is_empty();
        match file.language.family {
            Family::Go if check.scope.shallow && inner.contains('/') && !is_picked => No,
            Family::Go if check.scope.shallow => or_perhaps(!inner.contains('/')),
            _ if self.is_task() => {
                let is_plain =
                    check.task.as_deref().is_some_and(|it| listed("test tests spec test:all", it));
                let is_its = check.family == file.language.family
                    || contains_any(output, file.language.summaries);
                or_perhaps(is_plain && is_its && !contains_any(inner, APART))
            }
            Family::Go => Yes,
            Family::Rust => or_perhaps(
                inner.starts_with("src/")
                    || inner.starts_with("tests/")
                    || line.contains("--workspace")
                    || check.scope.filters.iter().any(|it| it.by == Axis::Package),
            ),
            _ => or_perhaps(
                (is_picked || !contains_any(inner, APART))
                    && self.is_in_usual_folder() != Some(false),
            ),
        }
    }

    fn by_paths(&self, folder: &str) -> Reach {
        let Self { check, file, .. } = *self;
        let module = file.path.strip_suffix(".py").unwrap_or(&file.path);
        let parent = file.path.rsplit_once('/').map_or("", |(parent, _)| parent);
        let reach = |path: &String| {
            let whole = paths::join(self.cwd, path);
            match file.language.family {
                Family::Go if check.scope.shallow && whole == parent => Yes,
                Family::Go if check.scope.shallow && whole != file.path => No,
                _ if paths::within(&whole, module).is_some() => {
                    or_perhaps(!self.line.contains('*'))
                }
                // Most of its runners take a piece of a path.
                Family::JavaScript
                    if file.path.contains(paths::within(folder, &whole).unwrap_or(path)) =>
                {
                    Yes
                }
                // It picks tests within the file, which `reaches_test` looks at.
                _ if paths::within(module, &whole).is_some() => Yes,
                _ if paths::name(&whole) == paths::name(module) => Perhaps,
                Family::Jvm | Family::Dotnet | Family::Rust => Perhaps,
                _ => No,
            }
        };
        let best = check.scope.paths.iter().map(reach).max().unwrap_or(No);
        // A scope leaves out `.`, and a path that a variable holds.
        let is_partial = parent == folder && self.line.contains(" . ")
            || self.line.contains('$')
            || self.is_in_usual_folder() == Some(true);
        best.max(if is_partial { Perhaps } else { No })
    }

    /// Whether the file lies in a usual folder that the line names, if it names any.
    fn is_in_usual_folder(&self) -> Option<bool> {
        let words = self.line.split_whitespace().map(|word| word.trim_start_matches("./"));
        let folders = words.filter(|word| listed(USUAL_FOLDERS, word));
        let parts = || self.file.diff.path.split('/');
        folders.map(|folder| parts().any(|part| part == folder.trim_end_matches('/'))).max()
    }

    /// Go builds a file with a constraint only on request.
    pub(super) fn by_tags(&self) -> Reach {
        let constraint =
            self.file.text.lines().take(30).find_map(|it| it.strip_prefix("//go:build "));
        let Some(tag) = constraint.map(str::trim) else { return Yes };
        let mut lines = self.line.lines().chain(self.output.lines());
        if lines.any(|line| line.contains("-tags") && line.contains(tag)) {
            Yes
        } else if APART.contains(&tag) && !self.line.contains("tags") && !self.is_task() {
            No
        } else {
            Perhaps
        }
    }

    /// Whether its choice of names lets this one through.
    pub(super) fn reaches_test(&self, name: &str) -> Reach {
        let Self { check, file, .. } = *self;
        let module = file.path.strip_suffix(".py").unwrap_or(&file.path);
        let paths: Vec<_> = check.scope.paths.iter().map(|it| paths::join(self.cwd, it)).collect();
        let picked = |path: &String| match paths::name(paths::within(module, path)?) {
            "" => Some(Yes),
            pick if pick == name => Some(Yes),
            pick if pick.starts_with("test") && !pick.contains('[') => Some(No),
            _ => Some(Perhaps),
        };
        let filters = check.scope.filters.iter().filter(|it| it.by == Axis::Name);
        let by_filters = filters.map(|it| self.by_filter(&it.text, name));
        let by_filters =
            if check.family == Family::JavaScript { by_filters.min() } else { by_filters.max() };
        let reach =
            paths.iter().filter_map(picked).max().unwrap_or(Yes).min(by_filters.unwrap_or(Yes));
        if self.is_task() { reach.max(Perhaps) } else { reach }
    }

    fn by_filter(&self, filter: &str, name: &str) -> Reach {
        let file = self.file;
        if contains_any(filter, &["not ", " and ", "$(", "${", "!"]) || filter.starts_with('$') {
            return Perhaps;
        }
        let choice = |choice: &str| {
            let choice = choice.rsplit(['~', '=', '#']).next().unwrap_or(choice);
            let text = choice.trim_matches(['(', ')', '^', '$', '*', ' ']);
            if file.language.family == Family::Rust {
                let modules =
                    file.path.trim_end_matches(".rs").trim_end_matches("/mod").replace('/', "::");
                let last = text.trim_end_matches(':').rsplit("::").next().unwrap_or(text);
                let is_module = || file.text.contains(&format!("mod {last}"));
                return match format!("{modules}::tests::{name}").rsplit("::src::").next() {
                    Some(whole) if whole.contains(text) && !self.line.contains("--exact") => Yes,
                    _ if name.contains(last) || is_module() || text.contains('(') => Perhaps,
                    _ => No,
                };
            }
            let fits = match choice.trim_end_matches(')').ends_with('$') {
                true => name.ends_with(text),
                false => name.contains(text),
            };
            let is_pattern = text.contains(['.', '*', '[', '(', '\\', '+', '?', '/']);
            match file.language.family {
                Family::Go if filter.trim_matches(['^', '(']).contains('(') => Perhaps,
                _ if fits => Yes,
                _ if is_pattern => Perhaps,
                Family::Go => No,
                _ if file.diff.path.contains(text) => or_perhaps(!self.line.contains(" -m ")),
                // It may be the name of a class or a group, or a marker.
                _ if file.new.tests.iter().any(|test| test.name == text) => No,
                _ if text.split(' ').all(|it| file.mentions(it)) => Perhaps,
                _ => No,
            }
        };
        let choices = filter.split(" or ").flat_map(|part| part.split(['|', ',']));
        choices.map(choice).max().unwrap_or(Yes)
    }
}
