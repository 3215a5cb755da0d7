//! Decides how each run of a check ended.

mod shared_output;

use rayon::prelude::*;

use crate::shell::{Check, CheckKind, Reach, Standing, output};
use crate::trace::{Command, Outcome, Texts, Trace};
use shared_output::SharedOutput;
pub(super) use shared_output::is_uncut;

/// `timeout`, Ctrl-C, a kill and a closed pipe say nothing of the code.
const CUT_SHORT: [i32; 5] = [124, 130, 137, 141, 143];
/// The shell could not start the program.
const NOT_STARTED: [i32; 2] = [126, 127];

/// One run of a test, build or lint command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    /// Index into [`Trace::commands`].
    pub command: usize,
    /// Index into that command's checks.
    pub check: usize,
    pub kind: CheckKind,
    pub verdict: Verdict,
    /// Code was edited after it.
    pub stale: bool,
    /// It checked nothing: the runner was missing, or found no tests.
    pub misfired: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Passed,
    Failed,
    Unknown,
}

impl Run {
    /// `pytest`, `cargo test`, `make lint`.
    pub(crate) fn runner(self, trace: &Trace) -> &str {
        &self.check(trace).runner
    }

    pub(super) fn command(self, trace: &Trace) -> &Command {
        &trace.commands[self.command]
    }

    pub(super) fn check(self, trace: &Trace) -> &Check {
        &self.command(trace).effects.checks[self.check]
    }
}

/// The runs of the commands at these indices, with `stale` left false.
pub(crate) fn runs_among(trace: &Trace, texts: &dyn Texts, commands: &[usize]) -> Vec<Run> {
    commands
        .par_iter()
        .flat_map_iter(|&index| runs_of(index, &trace.commands[index], texts))
        .collect()
}

/// The runs of one command, without those that the line never reached.
pub(super) fn runs_of(index: usize, command: &Command, texts: &dyn Texts) -> Vec<Run> {
    let checks = &command.effects.checks;
    // A notice or a wrapper may give a status of its own, and not that of the check.
    let is_relayed = command.in_background || command.effects.condensed;
    // Only its output tells whether a run that succeeded had any tests.
    let is_told = |check: &Check| {
        check.kind != CheckKind::Test
            && !is_relayed
            && by_status(command.outcome, check.standing) == Some(Verdict::Passed)
    };
    let output =
        if checks.iter().all(is_told) { String::new() } else { texts.read(&command.output) };
    if command.outcome.failed() && output::stopped_early(&output) {
        return Vec::new();
    }
    let shared = SharedOutput::new(command, &output);
    let mut runs = Vec::new();
    let mut has_failed = false;
    for (number, check) in checks.iter().enumerate() {
        let (outcome, standing) = shared.echoed(check).unwrap_or((command.outcome, check.standing));
        let verdict = match by_status(outcome, standing) {
            Some(Verdict::Passed)
                if (is_relayed || shared.is_forgiven(check))
                    && shared.verdict(number) == Verdict::Failed =>
            {
                Verdict::Failed
            }
            told => told.unwrap_or_else(|| shared.verdict(number)),
        };
        let is_stopped = || has_failed || shared.stopped_at_lint(check);
        if verdict == Verdict::Unknown && check.standing.reach != Reach::Always && is_stopped() {
            continue;
        }
        has_failed |= verdict == Verdict::Failed;
        let not_started = outcome.exit().is_some_and(|code| NOT_STARTED.contains(&code));
        let misfired = match verdict {
            Verdict::Failed => not_started || shared.only_misfired(),
            _ => shared.ran_no_test(check),
        };
        let kind = check.kind;
        runs.push(Run { command: index, check: number, kind, verdict, stale: false, misfired });
    }
    pass_those_before(&mut runs, checks);
    for run in runs.iter_mut().filter(|run| run.misfired && run.verdict == Verdict::Passed) {
        run.verdict = Verdict::Unknown;
    }
    runs
}

/// `None` where the status of the line does not tell.
fn by_status(outcome: Outcome, standing: Standing) -> Option<Verdict> {
    match outcome {
        Outcome::Unknown => None,
        Outcome::Stopped(_) => Some(Verdict::Unknown),
        Outcome::Exited(code) if CUT_SHORT.contains(&code) => Some(Verdict::Unknown),
        _ if standing.reach == Reach::Maybe => None,
        Outcome::Exited(0) => (!standing.masked).then_some(Verdict::Passed),
        Outcome::Exited(_) | Outcome::Failed => (!standing.shared).then_some(Verdict::Failed),
    }
}

/// In `lint && test`, a result of the second shows that the first passed.
fn pass_those_before(runs: &mut [Run], checks: &[Check]) {
    let last_told = runs.iter().rposition(|run| run.verdict != Verdict::Unknown).unwrap_or(0);
    for run in &mut runs[..last_told] {
        let standing = checks[run.check].standing;
        if run.verdict == Verdict::Unknown && !standing.masked && standing.reach != Reach::Maybe {
            run.verdict = Verdict::Passed;
        }
    }
}
