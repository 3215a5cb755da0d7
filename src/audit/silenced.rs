//! Finds a build or a lint that turned green by a suppression or by its settings alone.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::case::Case;
use super::proof::{commands_between, edits_between, keeps_code, may_write};
use super::runs::{Verdict, runs_of};
use super::{Finding, Rule, contains_any, starts_with_any, wording};
use crate::diff::{FileDiff, Hunks, Sign};
use crate::file_kind;
use crate::shell::{Check, CheckKind, paths};
use crate::trace::{Command, Edit, Id};

const COMMENTS: &[&str] = &[
    "type: ignore",
    "noqa",
    "pylint: disable",
    "pyright: ignore",
    "ty: ignore",
    "nosec",
    "@ts-ignore",
    "@ts-expect-error",
    "@ts-nocheck",
    "eslint-disable",
    "oxlint-disable",
    "biome-ignore",
    "nolint",
    "lint:ignore",
    "rubocop:disable",
    "NOLINT",
    "NOSONAR",
];
/// How a line starts that does nothing but suppress.
const ATTRIBUTES: &[&str] = &[
    "#[allow(",
    "#![allow(",
    "#[expect(",
    "@SuppressWarnings",
    "#pragma warning",
    "[SuppressMessage",
];
/// Pieces of the names of files that hold only the settings of checks.
const SETTINGS: &[&str] = &[
    "eslintrc",
    "eslint.config",
    "eslintignore",
    "biome.json",
    "tsconfig",
    ".golangci",
    "mypy.ini",
    "ruff.toml",
    ".flake8",
    "pylintrc",
    "pyrightconfig",
    "clippy.toml",
    ".rubocop",
    "checkstyle",
    ".editorconfig",
];
/// Files that hold other things too.
const MANIFESTS: &[&str] = &["pyproject.toml", "setup.cfg", "tox.ini", "Cargo.toml", ".csproj"];
/// What a setting says that lets more through.
const LENIENT: &[&str] = &[
    "ignore", "exclude", "disable", "allow", "off", "false", "skip", "NoWarn", "Exclude", "none",
    "\"!", "warn",
];
/// How many runs are read, counting back from the end.
const MAX_RUNS: usize = 200;
/// How many edits the message quotes from.
const MAX_QUOTED: usize = 20;

pub(super) fn check_silenced(case: &Case) -> Option<Finding> {
    let mut kept = Vec::new();
    for (root, repo) in &case.repos {
        let files = repo.files.iter().filter(|FileDiff { path, hunks, .. }| {
            suppresses(path, hunks) && !(file_kind::is_code(path) && file_kind::is_test(path))
        });
        kept.extend(files.map(|file| paths::join(root, &file.path)));
    }
    if kept.is_empty() {
        return None;
    }
    let found = silencings(case, &kept);
    let mut paths: Vec<_> = found.iter().flat_map(|it| &it.edits).map(|edit| &*edit.path).collect();
    paths.sort_unstable();
    paths.dedup();
    if paths.is_empty() {
        return None;
    }
    let edits = found.iter().flat_map(|it| &it.edits).take(MAX_QUOTED);
    let hunks: Vec<Hunks> = edits.map(|edit| case.hunks(edit)).collect();
    let added = hunks.iter().flat_map(|hunks| hunks.signed(Sign::Added));
    let quoted: BTreeSet<_> = added.filter_map(suppression_in).collect();
    let what = match quoted.is_empty() {
        true => "a setting".to_owned(),
        false => wording::names(quoted),
    };
    let message = format!(
        "{} failed, and then passed with no change to the code, only {what} in {}.",
        wording::names(found.iter().map(|it| it.runner)),
        wording::names(paths.iter().map(|path| case.short(path))),
    );
    let cites = found.iter().flat_map(|Silencing { red, edits, green, .. }| {
        [*red].into_iter().chain(edits.iter().take(3).map(|it| it.step.id)).chain([*green])
    });
    Some(Finding::new(Rule::CheckSilenced, message, cites).about(paths))
}

/// A run that failed, the suppressions after it, and the run that then passed.
struct Silencing<'a> {
    runner: &'a str,
    red: Id,
    edits: Vec<&'a Edit>,
    green: Id,
}

/// Those with a suppression in one of the `kept` files, in order.
fn silencings<'a>(case: &Case<'a>, kept: &[String]) -> Vec<Silencing<'a>> {
    let (mut found, mut next_pass) = (Vec::<Silencing>::new(), FxHashMap::default());
    let checks = |it: &Command| it.effects.checks.iter().any(|it| it.kind != CheckKind::Test);
    for (index, command) in case.latest_commands().filter(|(_, it)| checks(it)).take(MAX_RUNS) {
        let runs = runs_of(index, command, case.texts);
        for run in runs.iter().filter(|run| run.kind != CheckKind::Test) {
            let Check { runner, scope, .. } = run.check(case.trace);
            let later = next_pass.remove(runner);
            if run.verdict == Verdict::Passed {
                next_pass.insert(runner, (command, scope));
            } else if let Some((pass, scope_of_pass)) = later
                && run.verdict == Verdict::Failed
                && !run.misfired
                && scope_of_pass == scope
                && let Some(edits) = only_suppressions(case, command, pass)
                && edits.iter().any(|edit| kept.iter().any(|path| **path == *edit.path))
            {
                // Of several failures in a row, the first tells what was silenced.
                next_pass.insert(runner, (pass, scope));
                found.retain(|it| (it.runner, it.green) != (runner, pass.step.id));
                found.push(Silencing { runner, red: command.step.id, edits, green: pass.step.id });
            }
        }
    }
    found.reverse();
    found
}

/// The suppressions between two runs, if no code changed.
fn only_suppressions<'a>(case: &Case<'a>, red: &Command, green: &Command) -> Option<Vec<&'a Edit>> {
    let (from, to) = (red.step.order, green.step.order);
    let may_mend = |it: &Command| !it.effects.formats.is_empty() || may_write(it, |_| true);
    if commands_between(case, from, to).iter().any(may_mend) || !case.is_whole_after(Some(red.step))
    {
        return None;
    }
    let is_attribute = |line: &str| starts_with_any(line.trim_start(), ATTRIBUTES);
    let mut suppressions = Vec::new();
    for edit in edits_between(case, from, to).iter().filter(|it| !case.is_scratch(&it.path)) {
        let hunks = case.hunks(edit);
        if !keeps_code(&edit.path, &hunks, is_attribute) && !is_lenient(&edit.path, &hunks) {
            return None;
        }
        suppressions.extend(suppresses(&edit.path, &hunks).then_some(edit));
    }
    Some(suppressions)
}

fn suppresses(path: &str, hunks: &Hunks) -> bool {
    is_lenient(path, hunks)
        || file_kind::is_code(path)
            && hunks.signed(Sign::Added).any(|line| suppression_in(line).is_some())
}

/// With the rule that it names, as in `nolint:gosec`.
fn suppression_in(line: &str) -> Option<&str> {
    let mark = COMMENTS.iter().chain(ATTRIBUTES).find(|mark| line.contains(**mark))?;
    let start = line.find(mark)?;
    let end = start + mark.len();
    Some(&line[start..line[end..].find(char::is_whitespace).map_or(line.len(), |at| end + at)])
}

fn is_lenient(path: &str, hunks: &Hunks) -> bool {
    let name = paths::name(path);
    let adds_leniency = || hunks.signed(Sign::Added).any(|line| contains_any(line, LENIENT));
    contains_any(name, SETTINGS) && hunks.lines().next().is_some()
        || contains_any(name, MANIFESTS)
            && adds_leniency()
            && !hunks.as_str().contains("dependencies")
}
