//! Finds the runs that still speak for the work: those that no later run covers.

use super::case::Case;
use super::coverage::{ResolvedCheck, share_family};
use super::freshness::Freshness;
use super::runs::{Run, Verdict, runs_of};
use crate::shell::{Check, CheckKind};
use crate::trace::Trace;

/// How many distinct checks of each kind are followed, counting back from the end.
const MAX_LATEST: usize = 1000;
/// How many failures are held against the outputs of later runs, and against how many each.
const MAX_FAILURES: usize = 32;
const MAX_LATER: usize = 64;

pub(super) fn latest_runs(case: &Case, freshness: &Freshness) -> Vec<Run> {
    let stash = Stash::of(case.trace);
    let mut kept: Vec<(Run, ResolvedCheck)> = Vec::new();
    let (mut mended, mut failures) = (Vec::<ResolvedCheck>::new(), 0);
    let (mut formatted, mut counts) = (Vec::new(), [0; 3]);
    for (index, command) in case.latest_commands() {
        for family in &command.effects.formats {
            if !formatted.contains(family) {
                formatted.push(*family);
            }
        }
        let mut runs = None;
        for (number, check) in command.effects.checks.iter().enumerate().rev() {
            let count = &mut counts[check.kind as usize];
            if *count == MAX_LATEST || command.step.rewound || stash.holds_work(index, check) {
                continue;
            }
            // A formatter mends all that its own check reports.
            if check.checks_format && formatted.iter().any(|&it| share_family(it, check.family)) {
                continue;
            }
            let resolved = ResolvedCheck::new(command, check);
            if kept.iter().any(|(run, later)| !run.misfired && later.covers(&resolved, case))
                || mended.iter().any(|later| later.covers(&resolved, case))
                || resolved.is_experiment(case)
            {
                continue;
            }
            let runs = runs.get_or_insert_with(|| runs_of(index, command, case.texts));
            let Some(&run) = runs.iter().find(|run| run.check == number) else { continue };
            // A run that checked nothing matters only for tests, and if no attempt did better.
            let is_outdone = || kept.iter().any(|(_, later)| later.is_same_kind(&resolved));
            if run.misfired && (run.kind != CheckKind::Test || is_outdone()) {
                continue;
            }
            if run.verdict == Verdict::Failed && !run.misfired && failures < MAX_FAILURES {
                failures += 1;
                if is_mended(case, &stash, index, &resolved) {
                    mended.push(resolved);
                    continue;
                }
            }
            kept.retain(|(run, later)| !(run.misfired && later.is_same_kind(&resolved)));
            kept.push((run, resolved));
            *count += 1;
        }
    }
    kept.iter().rev().map(|&(run, _)| Run { stale: freshness.is_stale(run), ..run }).collect()
}

/// Whether a run after the command at `index` stands in for its failure. That run may itself be
/// covered, or have passed in a turn that does not bear on the change.
fn is_mended(case: &Case, stash: &Stash, index: usize, failed: &ResolvedCheck) -> bool {
    let later = case.trace.commands.iter().enumerate().skip(index + 1);
    let checking = later.filter(|(_, it)| !it.effects.checks.is_empty() && !it.step.rewound);
    checking.take(MAX_LATER).any(|(index, command)| {
        runs_of(index, command, case.texts).iter().any(|run| {
            let check = &command.effects.checks[run.check];
            let later = ResolvedCheck::new(command, check);
            !run.misfired
                && (run.verdict == Verdict::Passed || case.bearing.bears(&command.step))
                && !stash.holds_work(index, check)
                && !later.is_experiment(case)
                && (later.covers(failed, case) || later.mends(failed, case))
        })
    })
}

pub(super) fn last_test(latest: &[Run]) -> Option<Run> {
    latest.iter().rfind(|run| run.kind == CheckKind::Test).copied()
}

/// The indices of the commands that stash (true) or pop. A run between the two tries the code
/// without the work.
struct Stash(Vec<(usize, bool)>);

impl Stash {
    fn of(trace: &Trace) -> Self {
        let commands = trace.commands.iter().enumerate();
        Self(commands.filter_map(|(index, it)| Some((index, it.effects.stashed?))).collect())
    }

    fn holds_work(&self, command: usize, check: &Check) -> bool {
        let (before, after) =
            self.0.split_at(self.0.partition_point(|&(index, _)| index < command));
        let is_stashed = check.stashed.or(before.last().map(|&(_, stashed)| stashed));
        is_stashed == Some(true) && after.iter().take(2).any(|&(_, stashed)| !stashed)
    }
}
