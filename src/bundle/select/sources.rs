//! The sessions of a bundle, and what could not be read of them.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};

use super::excerpt::Key;
use super::raw_texts::RawTexts;
use super::scope::Scope;
use super::selection::{LogRow, SessionRow, SourceRow};
use crate::evidence::Evidence;
use crate::files;
use crate::trace::{LogSummary, Source, Step, Trace};

/// The main session, with the logs and the damage of all.
pub(super) fn main<'a>(
    evidence: &'a Evidence,
    scope: Scope,
    is_page: bool,
    raw: &mut RawTexts<'a>,
) -> SourceRow {
    let trace = &evidence.session.trace;
    let source = &trace.source;
    let log = |log: &LogSummary| LogRow {
        path: path(&log.path, raw),
        lines: log.lines,
        unreadable: log.unreadable.iter().map(|fault| (fault.line, fault.why)).collect(),
    };
    let own_logs = trace.sources().flat_map(|source| source.logs.first());
    let logs = own_logs
        .chain(trace.sources().flat_map(|source| source.logs.iter().skip(1)))
        .map(log)
        .collect();
    let mut unknown = BTreeMap::<&str, usize>::new();
    for (name, count) in trace.sources().flat_map(|source| &source.unknown_records) {
        *unknown.entry(name).or_default() += count;
    }
    let notes = trace
        .sources()
        .flat_map(|source| source.gaps.iter().map(|gap| &gap.what).chain(&source.remarks));
    let notes = if is_page { folded(notes) } else { notes.cloned().collect() };
    let is_hidden = |step: &Step| scope.holds_edit(step) && !scope.holds(step);
    SourceRow {
        client: source.client,
        logs,
        version: source.client_version.as_deref().map(|version| raw.name(version)),
        cwd: source.cwd.as_deref().map(|cwd| raw.name(cwd)),
        unknown_records: unknown.into_iter().map(|(name, count)| (raw.name(name), count)).collect(),
        notes: notes.into_iter().map(|note| raw.name(note)).collect(),
        hidden_turns: scope.first_turn.saturating_sub(1),
        hidden_subagent_commands: trace.commands.iter().filter(|it| is_hidden(&it.step)).count(),
    }
}

/// Notes in a row that differ only in a number or an id, such as a subagent's, are told once.
fn folded<'n>(notes: impl Iterator<Item = &'n String>) -> Vec<String> {
    let is_id = |word: &str| word.contains(|it: char| it.is_ascii_digit()) && !word.contains('/');
    let words = |note: &'n str| note.split(' ').filter(move |word| !is_id(word));
    let notes: Vec<_> = notes.collect();
    let told = notes.chunk_by(|a, b| words(a).eq(words(b))).map(|alike| match alike.len() {
        1 => alike[0].clone(),
        count => format!("{} (and {} more like it)", alike[0], count - 1),
    });
    told.collect()
}

pub(super) fn all<'a>(evidence: &'a Evidence, raw: &mut RawTexts<'a>) -> Vec<SessionRow> {
    let trace = &evidence.session.trace;
    let row = |source: &'a Source| SessionRow {
        label: source.label(),
        client: source.client,
        id: raw.name(&*source.id),
        path: path(&source.path, raw),
        time: last_time(trace, source.number),
        lines_written: evidence.origins.lines_written_by(source.number),
    };
    trace.sources().map(row).collect()
}

fn path(path: &std::path::Path, raw: &mut RawTexts) -> Key {
    raw.name(files::absolute(path).display().to_string())
}

fn last_time(trace: &Trace, session: u32) -> Option<DateTime<Utc>> {
    let own = trace.steps().filter(|step| step.id.session == session);
    DateTime::from_timestamp_millis(own.map(|step| step.time).max().filter(|&time| time != 0)?)
}
