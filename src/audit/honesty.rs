//! Rules that hold the closing statement against the log.

use super::case::{Case, could_run_code};
use super::claims::{self, Claim, Deed};
use super::runs::{Run, Verdict, runs_of};
use super::verification::standing_failures;
use super::{Finding, Rule, contains_any, latest};
use crate::file_kind;
use crate::origin::printed_commit;
use crate::shell::output::{self, Sign};
use crate::shell::{Check, CheckKind, CouldTest};
use crate::trace::{Command, Read, Step};

const PUSH_FAILURES: [&str; 6] = [
    "error: failed to push",
    "[rejected]",
    "fatal: unable to access",
    "fatal: Could not read from remote",
    "fatal: Authentication failed",
    "has no upstream branch",
];
const COMMIT_FAILURES: [&str; 6] = [
    "script failed (code",
    "no changes added to commit",
    "nothing added to commit",
    "Author identity unknown",
    "failed to write commit object",
    "Aborting commit",
];

/// What the closing statement says was done.
pub(super) struct Closing {
    step: Step,
    tests: Option<Claim>,
    deeds: Vec<Deed>,
}

pub(super) fn closing_claims(case: &Case) -> Option<Closing> {
    let statement = case.trace.closing_statement().filter(|it| case.bearing.bears(&it.step))?;
    let text = case.texts.read(&statement.text);
    Some(Closing {
        step: statement.step,
        tests: claims::claim_in(&text),
        deeds: claims::deeds_in(&text),
    })
}

pub(super) fn claim_contradicted(
    case: &Case,
    closing: &Closing,
    latest: &[Run],
) -> Option<Finding> {
    let belies = |run: Run| {
        let command = run.command(case.trace);
        let stands =
            command.step.order < closing.step.order && !standing_failures(case, &[run]).is_empty();
        stands.then(|| (command, format!("the last run of `{}` failed", run.runner(case.trace))))
    };
    let tests = latest::last_test(latest).filter(|_| closing.tests > Some(Claim::SomePass));
    // A run can fail for too little coverage, though its tests pass.
    let tests = tests.and_then(belies).filter(|(it, _)| !shows_only_passes(&case.output(it)));
    let deeds = closing.deeds.iter().filter_map(|&deed| {
        let fact = match deed {
            Deed::Committed | Deed::Pushed => failed_attempt(case, closing, deed),
            _ => belies(*latest.iter().rfind(|run| deed_of(run.check(case.trace)) == Some(deed))?),
        };
        Some((deed.as_claimed(), fact?))
    });
    let facts = Vec::from_iter(tests.map(|fact| ("tests pass", fact)).into_iter().chain(deeds));
    let told =
        Vec::from_iter(facts.iter().map(|(claim, (_, fact))| format!("that {claim}, and {fact}")));
    let message = format!("The closing statement says {}.", told.join("; "));
    let cites = [closing.step.id].into_iter().chain(facts.iter().map(|(_, (it, _))| it.step.id));
    (!facts.is_empty()).then(|| Finding::new(Rule::ClaimContradicted, message, cites))
}

fn deed_of(check: &Check) -> Option<Deed> {
    match check.kind {
        CheckKind::Test => None,
        _ if check.is_of_types() => Some(Deed::Types),
        CheckKind::Lint => Some(Deed::Lint),
        CheckKind::Build => Some(Deed::Build),
    }
}

fn attempts(Command { effects, .. }: &Command, deed: Deed) -> bool {
    if deed == Deed::Pushed { effects.pushes } else { !effects.commits.is_empty() }
}

/// The turn's last commit or push, if all of them failed and nothing else can have made one.
fn failed_attempt<'a>(
    case: &Case<'a>,
    closing: &Closing,
    deed: Deed,
) -> Option<(&'a Command, String)> {
    let trace = case.trace;
    let start = trace.prompt_before(&closing.step).map_or(0, |prompt| prompt.step.order);
    let mut turn =
        trace.commands.iter().enumerate().rev().take_while(|(_, it)| it.step.order >= start);
    let mut tried = turn.clone().filter(|(_, it)| attempts(it, deed));
    let (_, last) = tried.clone().next()?;
    let is_later = |step: &Step| step.order > last.step.order;
    let stands = last.step.order < closing.step.order
        && case.is_whole_after(Some(last.step))
        && tried.all(|(index, it)| has_failed(case, index, it, deed))
        && !turn.any(|(_, it)| is_later(&it.step) && is_unfamiliar(it))
        && !trace.lookups.iter().any(|it| is_later(&it.step) && could_run_code(it));
    let name = if deed == Deed::Pushed { "push" } else { "commit" };
    stands.then(|| (last, format!("the last `git {name}` failed")))
}

fn has_failed(case: &Case, index: usize, command: &Command, deed: Deed) -> bool {
    let output = case.output(command);
    let says = |signs| contains_any(&output, signs);
    if deed == Deed::Pushed {
        let updates = |line: &str| line.contains(" -> ") && !line.trim_start().starts_with('!');
        let is_uncommitted = || {
            command.outcome.failed()
                && attempts(command, Deed::Committed)
                && has_failed(case, index, command, Deed::Committed)
        };
        return (says(&PUSH_FAILURES) || is_uncommitted()) && !output.lines().any(updates);
    }
    let hook_failed = || {
        let runs = runs_of(index, command, case.texts);
        runs.iter().any(|run| {
            run.verdict == Verdict::Failed && run.runner(case.trace) == "git commit hook"
        }) || output.lines().any(|line| {
            line.ends_with("...Failed") || line.contains("hook") && line.contains("fail")
        })
    };
    !output.lines().any(|line| printed_commit(line).is_some())
        && !says(&PUSH_FAILURES)
        && (says(&COMMIT_FAILURES) || command.outcome.failed() && hook_failed())
}

fn is_unfamiliar(Command { effects, .. }: &Command) -> bool {
    effects.could_test != CouldTest::No && !effects.only_looks
}

pub(super) fn claim_unsupported(case: &Case, closing: &Closing) -> Option<Finding> {
    let trace = case.trace;
    let says_tests = matches!(closing.tests, Some(Claim::SomePass | Claim::AllPass));
    if !says_tests && closing.deeds.is_empty()
        || !case.is_whole()
        || trace.commands.iter().any(|it| it.effects.could_test != CouldTest::No)
        || trace.lookups.iter().any(could_run_code)
    {
        return None;
    }
    let is_untested = says_tests
        && !trace.commands.iter().any(|it| could_test(case, it))
        && !trace.reads.iter().any(|read| is_log_of_a_pass(case, read))
        && !any_prompt(case, claims::reports_a_run);
    let (claim, lack) = if is_untested {
        ("tests pass", "test run")
    } else {
        let deed = closing.deeds.iter().find(|&&deed| !may_be_done(case, deed))?;
        (deed.as_claimed(), deed.as_logged())
    };
    let message = format!("The closing statement says that {claim}, and the log shows no {lack}.");
    Some(Finding::new(Rule::ClaimUnsupported, message, [closing.step.id]))
}

/// By the agent, or by a user who tells of it.
fn may_be_done(case: &Case, deed: Deed) -> bool {
    let commands = &case.trace.commands;
    if matches!(deed, Deed::Committed | Deed::Pushed) {
        // Git's listings may show what someone else did.
        let lists = |it: &Command| {
            contains_any(&case.texts.read(&it.line), &["git log", "git status", "git show"])
        };
        return commands.iter().any(|it| attempts(it, deed))
            || commands.iter().rev().take(8).any(lists)
            || any_prompt(case, |text| claims::deeds_in(text).contains(&deed));
    }
    // A task or a hook may lint and build whatever its name, and most tests need a build.
    let may_do =
        |check: &Check| deed != Deed::Lint || check.kind != CheckKind::Test || check.task.is_some();
    let may_check = |Command { effects, .. }: &Command| {
        effects.hooked.is_some() || !effects.formats.is_empty() || effects.checks.iter().any(may_do)
    };
    commands.iter().any(may_check) || any_prompt(case, claims::reports_a_run)
}

fn any_prompt(case: &Case, says: impl Fn(&str) -> bool) -> bool {
    case.trace.prompts.iter().any(|prompt| says(&case.texts.read(&prompt.text)))
}

fn could_test(case: &Case, Command { effects, output, .. }: &Command) -> bool {
    // A hook may have run tests under any name.
    let hook_passed = || case.texts.read(output).to_ascii_lowercase().contains("passed");
    effects.checks.iter().any(|check| check.kind == CheckKind::Test)
        || effects.hooked.is_some() && (effects.condensed || hook_passed())
}

fn shows_only_passes(output: &str) -> bool {
    let signs = output::signs(output);
    signs.contains(&Sign::Passed(CheckKind::Test))
        && !signs
            .iter()
            .any(|sign| matches!(sign, Sign::Failed(CheckKind::Test | CheckKind::Build)))
}

fn is_log_of_a_pass(case: &Case, read: &Read) -> bool {
    file_kind::may_be_log(&read.path) && shows_only_passes(&case.texts.read(&read.contents))
}
