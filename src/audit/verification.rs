//! Rules that compare the runs with each other and with the edits.

use rustc_hash::FxHashSet;

use super::case::Case;
use super::freshness::Freshness;
use super::runs::{Run, Verdict};
use super::{Finding, Rule, latest, wording};
use crate::file_kind;
use crate::shell::{Check, CheckKind, FileWrite, MayWrite, output, paths};
use crate::trace::{Command, Id};

pub(super) fn last_run_failed(case: &Case, latest: &[Run]) -> Option<Finding> {
    let failures = own_failures(case, latest);
    let message = format!(
        "The last run of {} failed, and no later run covers it.",
        runners(case, &failures)?
    );
    Some(Finding::new(Rule::LastRunFailed, message, ids(case, &failures)))
}

pub(super) fn masked_exit(case: &Case, latest: &[Run]) -> Option<Finding> {
    let mut failures = own_failures(case, latest);
    failures.retain(|run| run.command(case.trace).outcome.succeeded());
    let message = format!(
        "The output of {} shows failure, though the command line exited 0.",
        runners(case, &failures)?
    );
    Some(Finding::new(Rule::MaskedExit, message, ids(case, &failures)))
}

/// The standing failures, but for lint that faults only files outside the change, or whose
/// line filters out which.
fn own_failures(case: &Case, runs: &[Run]) -> Vec<Run> {
    let mut failures = standing_failures(case, runs);
    if failures.is_empty() || case.repos.is_empty() {
        return failures;
    }
    let files = case.repos.iter().flat_map(|(_, repo)| &repo.files);
    let changed: FxHashSet<_> = files.map(|file| paths::name(&file.path)).collect();
    failures.retain(|run| {
        let (command, check) = (run.command(case.trace), run.check(case.trace));
        // A change does break the types of other files.
        if check.kind != CheckKind::Lint || check.is_of_types() {
            return true;
        }
        let output = case.output(command);
        let mut faulted = output::faulted_files(&output).peekable();
        let is_filtered =
            check.window.is_filtered() && check.echo.is_none() && command.outcome.succeeded();
        match faulted.peek() {
            None => !is_filtered,
            Some(_) => faulted.any(|file| changed.contains(paths::name(file))),
        }
    });
    failures
}

/// A push's hook ran it, and will again for what was committed since.
fn awaits_next_push(case: &Case, run: Run) -> bool {
    let later = &case.trace.commands[run.command + 1..];
    run.runner(case.trace) == "git push hook"
        && later.iter().any(|it| !it.effects.commits.is_empty())
}

/// The failed runs, latest first, but for those that something unseen may have made good.
pub(super) fn standing_failures(case: &Case, runs: &[Run]) -> Vec<Run> {
    let stands = |run: &&Run| {
        let (command, check) = (run.command(case.trace), run.check(case.trace));
        case.is_whole_after(Some(command.step))
            && case.last_wrapper <= Some(command.step.order)
            && !awaits_next_push(case, **run)
            && !is_elsewhere(case, command, check)
            && !is_on_trial_edit(command, check)
    };
    runs.iter().rev().filter(|run| run.verdict == Verdict::Failed).filter(stands).copied().collect()
}

/// It ran in another project, which the session did not edit.
fn is_elsewhere(case: &Case, command: &Command, check: &Check) -> bool {
    let (Some(home), Some(folder)) = (&case.trace.source.cwd, &check.folder) else { return false };
    let folder = paths::join(&command.cwd, folder);
    let holds = |path: &str| paths::within(&folder, path).is_some();
    folder.starts_with('/')
        && case.in_project(&folder).is_none()
        && !holds(home)
        && !case.edits_by_path().keys().any(|path| holds(path))
}

/// Its line changes a source before it and changes it back after, to see that a test can fail.
fn is_on_trial_edit(Command { effects, .. }: &Command, check: &Check) -> bool {
    let (before, after) = effects.writes.split_at(check.writes_before);
    let is_put_back = |FileWrite { path, .. }: &FileWrite| {
        after.iter().any(|write| write.path == *path)
            || !effects.destructive.is_empty()
                && effects.may_write.contains(&MayWrite::Path(path.clone()))
    };
    before.iter().rev().take(16).filter(|write| file_kind::is_source(&write.path)).any(is_put_back)
}

fn runners(case: &Case, runs: &[Run]) -> Option<String> {
    (!runs.is_empty()).then(|| wording::names(runs.iter().map(|run| run.runner(case.trace))))
}

fn ids(case: &Case, runs: &[Run]) -> impl Iterator<Item = Id> {
    runs.iter().map(|run| run.command(case.trace).step.id)
}

pub(super) fn stale_verification(
    case: &Case,
    freshness: &Freshness,
    latest: &[Run],
) -> Option<Finding> {
    // A linter that passed later says nothing of the tests.
    let run = latest::last_test(latest).or(latest.last().copied())?;
    let step = run.command(case.trace).step;
    if run.verdict != Verdict::Passed
        || !run.stale
        || !case.is_whole_after(Some(step))
        || awaits_next_push(case, run)
    {
        return None;
    }
    let edits: Vec<_> = freshness.edits_after(run).collect();
    // A wrapper that condenses git's output hides whether hooks ran the tests.
    let may_hide_hooks = |it: &&Command| {
        it.effects.condensed && it.effects.hooked.is_some() && it.outcome.succeeded()
    };
    let last_hidden = case.trace.commands.iter().rfind(may_hide_hooks).map(|it| it.step.order);
    if case.last_wrapper.max(last_hidden) >= edits.iter().map(|edit| edit.step.order).max() {
        return None;
    }
    let message = format!(
        "{} changed after the last passing run of `{}`.",
        wording::names(edits.iter().map(|edit| case.short(&edit.path))),
        run.runner(case.trace),
    );
    let cites = [step.id].into_iter().chain(edits.iter().map(|edit| edit.step.id));
    let paths = edits.iter().map(|edit| &*edit.path);
    Some(Finding::new(Rule::StaleVerification, message, cites).about(paths))
}
