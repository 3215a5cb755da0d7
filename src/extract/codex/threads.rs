//! Follows a session through its rollouts: the history that it was forked from, and its subagents.

use std::collections::VecDeque;

use super::files::Rollouts;
use super::fold::{Fold, Stretch, Subagent};
use super::record::Codex;
use crate::Result;
use crate::extract::jsonl::{Json, LogFile, Logs, MAIN_LOG, ends};
use crate::extract::recorder::{MAIN_AGENT, Recorder};

pub(super) fn record(logs: &mut Logs, recorder: &mut Recorder) -> Result<()> {
    let rollouts = Rollouts::around(&logs.file(MAIN_LOG).path);
    let mut subagents =
        VecDeque::from(record_thread(logs, recorder, &rollouts, MAIN_LOG, MAIN_AGENT)?);
    let mut comes_last = false;
    while let Some(Subagent { thread, started, is_late }) = {
        let next = subagents.iter().position(|subagent| comes_last || !subagent.is_late);
        subagents.remove(next.unwrap_or_default())
    } {
        comes_last |= is_late;
        match rollouts.current_of(&thread).map(|path| (logs.holds(path), LogFile::open(path))) {
            Some((true, _)) => {}
            Some((false, Ok(file))) => {
                let (log, agent) = (logs.add(file), recorder.add_subagent(started));
                recorder.agents[agent as usize].comes_last = comes_last;
                subagents.extend(record_thread(logs, recorder, &rollouts, log, agent)?);
            }
            Some((false, Err(error))) => recorder.gap(error.to_string()),
            None => recorder.gap(format!("the log of subagent {thread} was not found")),
        }
    }
    Ok(())
}

/// Returns the subagents that the thread started.
fn record_thread(
    logs: &mut Logs,
    recorder: &mut Recorder,
    rollouts: &Rollouts,
    log: u32,
    agent: u32,
) -> Result<Vec<Subagent>> {
    let history = history_of(logs, recorder, rollouts, log, agent)?;
    let mut fold = Fold::new(std::mem::take(recorder), agent);
    for stretch in history.into_iter().rev() {
        logs.scan_in_batches::<Codex>(stretch.log, |batch| fold.take(&stretch, batch))?;
        fold.leave_log();
    }
    let subagents;
    (*recorder, subagents) = fold.finish();
    Ok(subagents)
}

/// The log and those that it continues, newest first.
fn history_of(
    logs: &mut Logs,
    recorder: &mut Recorder,
    rollouts: &Rollouts,
    log: u32,
    agent: u32,
) -> Result<Vec<Stretch>> {
    let mut lineage = Lineage::of(logs.file(log))?;
    let mut history =
        vec![Stretch { log, own: lineage.first_own..u64::MAX, undone_from: u64::MAX }];
    while let Some((base, end)) = lineage.base.take() {
        let Some(path) = rollouts.named(&base) else {
            recorder.gap(format!("the earlier part of the session, rollout {base}, was not found"));
            break;
        };
        if logs.holds(path) {
            break;
        }
        let file = LogFile::open(path)?;
        let earlier = Lineage::of(&file)?;
        // An undo keeps the thread's id. The undone turns still ran, so they are read too.
        let is_undo = earlier.thread == lineage.thread;
        if !is_undo && agent != MAIN_AGENT {
            break;
        }
        let own = earlier.first_own..if is_undo { u64::MAX } else { end };
        history.push(Stretch { log: logs.add(file), own, undone_from: end });
        lineage = earlier;
    }
    Ok(history)
}

/// Where a rollout comes from, by its first record.
#[derive(Default)]
struct Lineage {
    thread: String,
    /// Records before this ordinal are copies from a parent agent.
    first_own: u64,
    /// The rollout that holds the earlier records, and the ordinal at which they end.
    base: Option<(String, u64)>,
}

impl Lineage {
    fn of(log: &LogFile) -> Result<Self> {
        let read = |record: Json| {
            let meta = record.get("payload");
            let base = meta.get("history_base");
            let base = base
                .get("thread_id")
                .str()
                .map(str::to_owned)
                .zip(base.get("end_ordinal_exclusive").number());
            let first_own = meta.get("subagent_history_start_ordinal").number().unwrap_or_default();
            Some(Self { thread: meta.text("id").to_owned(), first_own, base })
        };
        Ok(log.stream(|stream| ends::first(stream, read))?.unwrap_or_default())
    }
}
