//! What a line's output says of each of its checks, where the exit status does not tell.

use std::cell::OnceCell;

use super::{Verdict, by_status};
use crate::file_kind;
use crate::shell::output::{self, Sign};
use crate::shell::{Axis, Check, CheckKind, CouldTest, Effects, Family, Reach, Standing, Window};
use crate::trace::{Command, Outcome};

/// The signs in an output that the checks of one line share.
pub(super) struct SharedOutput<'c> {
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

    pub(super) fn new(Command { effects, outcome, .. }: &'c Command, output: &'c str) -> Self {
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
    pub(super) fn echoed(&self, check: &Check) -> Option<(Outcome, Standing)> {
        let (number, standing) = check.echo?;
        let outcome = Outcome::Exited(*self.statuses.as_ref()?.get(number)?);
        by_status(outcome, standing).map(|_| (outcome, standing))
    }

    pub(super) fn only_misfired(&self) -> bool {
        self.shows(Sign::Misfired) && !self.signs().iter().any(|it| matches!(it, Sign::Failed(_)))
    }

    /// Whether a task's script may have dropped its runner's status, as in `jest || true`.
    pub(super) fn is_forgiven(&self, check: &Check) -> bool {
        check.task.is_some()
            && self.has_one_builder()
            && output::last_test_result(self.output) == Some(false)
    }

    /// In `npm run check && npm test`, a linter's complaint and no word of tests.
    pub(super) fn stopped_at_lint(&self, check: &Check) -> bool {
        check.kind == CheckKind::Test
            && self.outcome.failed()
            && self.shows(Sign::Failed(CheckKind::Lint))
            && output::last_test_result(self.output).is_none()
    }

    /// Whether the output is all that the check printed.
    fn is_whole(&self, check: &Check) -> bool {
        self.has_end(check) && is_uncut(check.window, self.output)
    }

    fn has_end(&self, check: &Check) -> bool {
        self.lets_end_through(check) && self.outcome.succeeded()
    }

    fn lets_end_through(&self, check: &Check) -> bool {
        !check.window.is_filtered() && !self.is_cut && !self.effects.condensed
    }

    /// The last of several targets often has no tests, so the end alone says little of a full run.
    pub(super) fn ran_no_test(&self, check: &Check) -> bool {
        let picks = || check.scope.filters.iter().any(|filter| filter.by == Axis::Name);
        let is_last_target = || !is_uncut(check.window, self.output) && !picks();
        check.kind == CheckKind::Test && output::ran_no_test(self.output) && !is_last_target()
    }

    pub(super) fn verdict(&self, number: usize) -> Verdict {
        let by_turn = self.by_pytests_turn(number).or_else(|| self.by_cargos_turn(number));
        let verdict = match by_turn.unwrap_or_else(|| self.by_signs(number)) {
            Verdict::Unknown if self.has_last_word(number) => Verdict::Passed,
            verdict => verdict,
        };
        match verdict {
            Verdict::Passed if self.may_be_partial(&self.checks[number]) => Verdict::Unknown,
            Verdict::Failed if self.prints_logs => Verdict::Unknown,
            verdict => verdict,
        }
    }

    /// Whether a pass in the output may be that of a part of the check only.
    fn may_be_partial(&self, check: &Check) -> bool {
        let is_belied =
            || [Sign::TaskFailed, Sign::Failed(CheckKind::Build)].iter().any(|&it| self.shows(it));
        let is_partial_test = || {
            self.shows(Sign::Unfinished)
                || output::ends_within_target(self.output)
                || check.window == Window::Flattering && output::sums_up_in_parts(self.output)
                || matches!(check.window, Window::Flattering | Window::Tail(_))
                    && output::starts_below_count_of_files(self.output)
        };
        // Python's runners sum up once. Others may do so for each package or target.
        self.is_cut && check.family != Family::Python
            || self.has_one_builder() && is_belied()
            || check.kind == CheckKind::Test && is_partial_test()
    }

    /// Several runs of pytest print one summary each, in turn.
    fn by_pytests_turn(&self, number: usize) -> Option<Verdict> {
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

    /// In `cargo test && cargo clippy`, each says once that it has built, or why it could not.
    fn by_cargos_turn(&self, number: usize) -> Option<Verdict> {
        let (check, earlier) = (&self.checks[number], &self.checks[..number]);
        let is_whole = |it: &Check| it.window == Window::Whole;
        let is_link =
            |it: &Check| it.runner.starts_with("cargo ") && is_whole(it) && !it.standing.masked;
        let is_told_apart = (2..=Self::MAX_CHECKS).contains(&self.checks.len())
            && (compiles(check) && is_whole(check)
                || check.task.is_some() && earlier.iter().any(compiles))
            && earlier.iter().all(is_link)
            && (!check.standing.masked || number + 1 == self.checks.len())
            && self.effects.could_test == CouldTest::No
            && !self.effects.condensed;
        let parts = is_told_apart.then(|| output::around_cargos_builds(self.output))??;
        let turn = earlier.iter().filter(|it| compiles(it)).count();
        let Some(after_build) = parts.get(turn + 1).filter(|_| compiles(check)) else {
            let last = output::signs(parts.get(turn..)?.last()?);
            return last.contains(&Sign::Failed(CheckKind::Build)).then_some(Verdict::Failed);
        };
        if check.kind != CheckKind::Test {
            return Some(Verdict::Passed);
        }
        match output::signs(after_build) {
            signs if signs.contains(&Sign::Failed(CheckKind::Test)) => Some(Verdict::Failed),
            signs => signs.contains(&Sign::Passed(CheckKind::Test)).then_some(Verdict::Passed),
        }
    }

    /// Whether it is the line's last check, and the output closes with its pass.
    fn has_last_word(&self, number: usize) -> bool {
        let check = &self.checks[number];
        let last = self.output.trim_end().rsplit('\n').next().unwrap_or_default();
        let is_pass = |sign: &Sign| sign.may_be_pass_of(check.kind);
        // Only after mise's total does nothing more come, so it needs no exit status.
        let has_closed = || match is_timed_by_mise(check, last) {
            true => self.outcome == Outcome::Unknown || self.outcome.succeeded(),
            false => self.outcome.succeeded() && output::signs(last).iter().any(is_pass),
        };
        number + 1 == self.checks.len()
            && check.standing.reach != Reach::Maybe
            && self.lets_end_through(check)
            && has_closed()
            && !self.shows_failure()
    }

    fn shows_failure(&self) -> bool {
        self.signs().iter().any(|sign| matches!(sign, Sign::Failed(_) | Sign::TaskFailed))
    }

    /// Any cargo command may say that it has built, so only the first is taken at that word.
    fn has_built(&self, number: usize) -> bool {
        let check = &self.checks[number];
        check.kind != CheckKind::Test
            && self.shows(Sign::Built)
            && !self.shows(Sign::Failed(CheckKind::Build))
            && !self.checks[..number].iter().any(compiles)
    }

    fn by_signs(&self, number: usize) -> Verdict {
        if self.checks.len() > Self::MAX_CHECKS {
            return Verdict::Unknown;
        }
        let check = &self.checks[number];
        let of_kind = |kind| self.checks.iter().filter(move |other| other.kind == kind);
        let passed = self.shows(Sign::Passed(check.kind)) || self.has_built(number);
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
        let is_content = match check.kind {
            CheckKind::Test => {
                self.shows(Sign::NoTests) || output::ends_with_clean_dots(self.output)
            }
            _ => self.is_whole(check) && output::is_silent(self.output),
        };
        self.has_end(check)
            && !self.shows_failure()
            && (is_content || self.shows(Sign::TaskPassed) || is_timed_by_mise(check, self.output))
    }
}

fn is_timed_by_mise(check: &Check, text: &str) -> bool {
    check.runner.starts_with("mise ") && output::is_timed_by_mise(text)
}

fn compiles(check: &Check) -> bool {
    let job = check.runner.strip_prefix("cargo ");
    job.is_some_and(|job| !check.checks_format && !matches!(job, "audit" | "deny"))
}

/// Whether nothing is missing from the start of an output. A client may trim blank lines.
pub(in crate::audit) fn is_uncut(window: Window, output: &str) -> bool {
    match window {
        Window::Whole => true,
        Window::Tail(lines) => output.lines().take(lines).count() + 2 < lines,
        Window::Unknown | Window::Flattering => false,
    }
}
