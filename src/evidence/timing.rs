//! Where a session starts, and where `--commit` ends it.

use rustc_hash::FxHashMap;

use crate::extract::Sessions;
use crate::origin::{self, Origins};
use crate::repo::{RepoState, SECOND};
use crate::trace::Trace;

/// In milliseconds since the Unix epoch; `None` if its log has no times.
pub(super) fn start_of(trace: &Trace, session: u32) -> Option<i64> {
    let own = trace.steps().filter(|step| step.id.session == session);
    own.map(|step| step.time).filter(|&time| time != 0).min()
}

/// When the change's last commit had been written, if it ends at one.
pub(super) fn end_of(repos: &[RepoState]) -> Option<i64> {
    let ended = repos.iter().filter(|repo| repo.end.is_some()).flat_map(|repo| &repo.commits);
    ended.map(|commit| commit.committed + SECOND).max()
}

/// Drops what the sessions of these numbers did after that.
pub(super) fn cut_at_commit_time(sessions: &mut Sessions, numbers: &[u32], repos: &[RepoState]) {
    let Some(end) = end_of(repos) else { return };
    let mut last: FxHashMap<_, _> = numbers.iter().map(|&number| (number, 0)).collect();
    for step in sessions.trace.steps().filter(|step| step.time < end) {
        last.entry(step.id.session).and_modify(|order| *order = step.order.max(*order));
    }
    sessions.cut(&last);
}

/// A rebase renews a commit's time, so the command that made it ends a session more exactly.
pub(super) fn cut_after_commit_command(
    sessions: &mut Sessions,
    repos: &[RepoState],
    origins: &Origins,
) {
    if repos.iter().all(|repo| repo.end.is_none()) {
        return;
    }
    for session in sessions.trace.sources().map(|source| source.number).collect::<Vec<_>>() {
        if let Some(last) = origin::end_of_work(session, &sessions.trace, sessions, repos, origins)
        {
            sessions.cut(&FxHashMap::from_iter([(session, last)]));
        }
    }
}
