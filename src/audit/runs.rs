//! Decides how each run of a check ended.

use std::cell::OnceCell;

use rayon::prelude::*;

use crate::file_kind;
use crate::shell::output::{self, Sign};
use crate::shell::{Axis, Check, CheckKind, CouldTest, Effects, Family, Reach, Standing, Window};
use crate::trace::{Command, Outcome, Texts, Trace};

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
            Some(Verdict::Passed) if is_relayed && shared.verdict(number) == Verdict::Failed => {
                Verdict::Failed
            }
            told => told.unwrap_or_else(|| shared.verdict(number)),
        };
        if verdict == Verdict::Unknown && has_failed && check.standing.reach != Reach::Always {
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

/// The signs in an output that the checks of one line share.
struct SharedOutput<'c> {
    checks: &'c [Check],
    effects: &'c Effects,
    outcome: Outcome,
    signs: OnceCell<Vec<Sign>>,
    statuses: Option<Vec<i32>>,
    output: &'c str,
    /// The output may hold the log of an earlier run.
    prints_logs: bool,
    /// A `head` may have cut off the end.
    is_cut: bool,
}

impl<'c> SharedOutput<'c> {
    /// Among more checks than this, no sign can be told to be one's own.
    const MAX_CHECKS: usize = 8;

    fn new(Command { effects, outcome, .. }: &'c Command, output: &'c str) -> Self {
        let Effects { checks, reads, writes, head, echoes, .. } = &**effects;
        let is_fresh = |path: &str| writes.iter().take(64).any(|write| write.path == path);
        let prints_logs =
            reads.iter().any(|it| file_kind::may_be_log(&it.path) && !is_fresh(&it.path));
        // A client may trim blank lines off the ends.
        let is_cut = head.is_some_and(|lines| output.lines().take(lines).count() + 2 >= lines);
        let (signs, statuses) = (OnceCell::new(), output::echoed_statuses(output, echoes));
        Self { checks, effects, outcome: *outcome, signs, statuses, output, prints_logs, is_cut }
    }

    fn signs(&self) -> &[Sign] {
        self.signs.get_or_init(|| output::signs(self.output))
    }

    fn shows(&self, sign: Sign) -> bool {
        self.signs().contains(&sign)
    }

    /// The status that the line printed after a check, if that tells how it ended.
    fn echoed(&self, check: &Check) -> Option<(Outcome, Standing)> {
        let (number, standing) = check.echo?;
        let outcome = Outcome::Exited(*self.statuses.as_ref()?.get(number)?);
        by_status(outcome, standing).map(|_| (outcome, standing))
    }

    fn only_misfired(&self) -> bool {
        self.shows(Sign::Misfired) && !self.signs().iter().any(|it| matches!(it, Sign::Failed(_)))
    }

    /// Whether the output is all that the check printed.
    fn is_whole(&self, check: &Check) -> bool {
        self.has_end(check) && is_uncut(check.window, self.output)
    }

    fn has_end(&self, check: &Check) -> bool {
        check.window != Window::Unknown
            && !self.is_cut
            && !self.effects.condensed
            && self.outcome.succeeded()
    }

    /// The last of several targets often has no tests, so the end alone says little of a full run.
    fn ran_no_test(&self, check: &Check) -> bool {
        let picks = || check.scope.filters.iter().any(|filter| filter.by == Axis::Name);
        let is_last_target = || !is_uncut(check.window, self.output) && !picks();
        check.kind == CheckKind::Test && output::ran_no_test(self.output) && !is_last_target()
    }

    fn verdict(&self, number: usize) -> Verdict {
        // Python's runners sum up once. Others do so for each package or target.
        let may_be_partial = self.is_cut && self.checks[number].family != Family::Python;
        match self.by_turn(number).unwrap_or_else(|| self.by_signs(number)) {
            Verdict::Passed if may_be_partial => Verdict::Unknown,
            Verdict::Failed if self.prints_logs => Verdict::Unknown,
            verdict => verdict,
        }
    }

    /// Several runs of pytest print one summary each, in turn.
    fn by_turn(&self, number: usize) -> Option<Verdict> {
        let is_pytest = |check: &Check| check.runner == "pytest";
        if !(2..=Self::MAX_CHECKS).contains(&self.checks.len())
            || !self.checks.iter().all(is_pytest)
        {
            return None;
        }
        let results = output::pytest_results(self.output);
        let passed = *results.get(number).filter(|_| results.len() == self.checks.len())?;
        Some(if passed { Verdict::Passed } else { Verdict::Failed })
    }

    fn by_signs(&self, number: usize) -> Verdict {
        if self.checks.len() > Self::MAX_CHECKS {
            return Verdict::Unknown;
        }
        let check = &self.checks[number];
        let of_kind = |kind| self.checks.iter().filter(move |other| other.kind == kind);
        let passed = self.shows(Sign::Passed(check.kind));
        let failed = self.shows(Sign::Failed(check.kind));
        if of_kind(check.kind).count() > 1 {
            // Where one runner gave results of one sort only, the first run's is among them.
            let is_first =
                of_kind(check.kind).next().is_some_and(|first| std::ptr::eq(first, check));
            let is_alike = of_kind(check.kind).all(|other| other.runner == check.runner);
            return match (is_alike, passed, failed) {
                _ if self.is_alone_blamed(check) => Verdict::Failed,
                (true, false, true) if is_first => Verdict::Failed,
                (true, true, false) if is_first => Verdict::Passed,
                _ => Verdict::Unknown,
            };
        }
        let is_reached = match check.standing.reach {
            Reach::Always => true,
            reach => reach == Reach::OnSuccess && self.outcome.succeeded(),
        };
        let is_alone = self.checks.len() == 1 && is_reached;
        // Some tests print a compiler's errors as they pass.
        let is_diagnosed =
            is_alone && check.kind != CheckKind::Test && self.shows(Sign::Diagnostic);
        let is_only_builder = is_alone || self.has_one_builder();
        let did_not_build = !passed
            && (is_diagnosed || is_only_builder && self.shows(Sign::Failed(CheckKind::Build)));
        let did_not_start = !passed
            && self.has_end(check)
            && self.shows(Sign::Misfired)
            && !self.shows(Sign::NoTests);
        let task_failed = check.task.as_ref().is_some_and(|task| {
            self.shows(Sign::TaskFailed) && (is_alone || output::blames(self.output, task))
        });
        if failed || task_failed || did_not_build || is_alone && did_not_start {
            Verdict::Failed
        } else if passed || is_alone && self.ended_well(check) {
            Verdict::Passed
        } else {
            Verdict::Unknown
        }
    }

    /// In `cargo fmt && cargo test`, a compiler's error shows that the line came to its check.
    fn has_one_builder(&self) -> bool {
        let Effects { could_test, hooked, .. } = self.effects;
        self.checks.len() == 1 && *could_test == CouldTest::No && hooked.is_none()
    }

    /// Whether a task runner blames its task, and could mean no other check of the line.
    fn is_alone_blamed(&self, check: &Check) -> bool {
        let Some(task) = check.task.as_ref().filter(|_| self.shows(Sign::TaskFailed)) else {
            return false;
        };
        let tasks = self.checks.iter().filter_map(|it| it.task.as_ref());
        // `test` stands in the name of `test:e2e`.
        let blamed = tasks.filter(|it| it.len() >= task.len() && output::blames(self.output, it));
        blamed.eq([task])
    }

    /// For a check without a summary: its task runner says so, or it had no complaint.
    fn ended_well(&self, check: &Check) -> bool {
        let is_by_mise =
            || check.runner.starts_with("mise ") && output::is_timed_by_mise(self.output);
        let is_content = match check.kind {
            CheckKind::Test => {
                self.shows(Sign::NoTests) || output::ends_with_clean_dots(self.output)
            }
            _ => self.is_whole(check) && output::is_silent(self.output),
        };
        self.has_end(check)
            && !self.signs().iter().any(|sign| matches!(sign, Sign::Failed(_) | Sign::TaskFailed))
            && (is_content || self.shows(Sign::TaskPassed) || is_by_mise())
    }
}

/// Whether nothing is missing from the start of an output. A client may trim blank lines.
pub(super) fn is_uncut(window: Window, output: &str) -> bool {
    match window {
        Window::Whole => true,
        Window::Tail(lines) => output.lines().take(lines).count() + 2 < lines,
        Window::Unknown => false,
    }
}
