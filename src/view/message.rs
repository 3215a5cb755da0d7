//! Handovers, reports and owner decisions, on the timeline and as pages.

use chrono::{DateTime, Local, NaiveTime};
use serde::Serialize;

use super::entry::{Badge, Card, Entry, Group, Source, Tone, clock};
use super::page::key;
use super::secrets::Secrets;
use crate::Redacted;
use crate::audit::Verdict;
use crate::handover::{Folder, Kind, Marker, Message, MessageFile, Status, verdict_in};

/// Oldest first. The folder's order holds, whatever the files' times say.
pub(super) fn entries(folder: &Folder, status: &Status, secrets: &Secrets) -> Vec<Entry> {
    let mut latest = DateTime::<Local>::default();
    let entry = |file: &MessageFile| {
        let (time, exact) = sent(file);
        latest = latest.max(time);
        let clock = clock(time).filter(|_| exact && time == latest);
        let card = Card { clock, ..card(file, status, secrets) };
        Entry { card, time: latest, source: Source::Message(file.text.clone()) }
    };
    folder.messages.iter().map(entry).collect()
}

/// When a message was sent, and whether more than the day is known.
fn sent(file: &MessageFile) -> (DateTime<Local>, bool) {
    if let Some(written) = file.written {
        return (written.into(), true);
    }
    let saved = file.path.metadata().and_then(|metadata| metadata.modified());
    let saved = saved.map(DateTime::<Local>::from).unwrap_or_default();
    // A checkout sets a file's time anew, so it is believed only on the day in the name.
    let other_day = file.date.filter(|&day| day != saved.date_naive());
    let morning =
        other_day.and_then(|day| day.and_time(NaiveTime::MIN).and_local_timezone(Local).earliest());
    (morning.unwrap_or(saved), false)
}

fn card(file: &MessageFile, status: &Status, secrets: &Secrets) -> Card {
    let message = &file.message;
    let badge = |text: &str, tone| Badge { text: secrets.redact(text), tone };
    let is_open = status.blocks.iter().any(|it| it.file == file.name && it.answered_in.is_none());
    let (marker, question) = match message.marker() {
        Some(Marker::Ready(peer)) => (Some(badge(&format!("ready for {peer}"), Tone::Edit)), None),
        Some(Marker::Blocked(question)) if is_open => {
            (Some(badge("waits for the owner", Tone::Bad)), Some(question.clone()))
        }
        Some(Marker::Blocked(question)) => {
            (Some(badge("answered by the owner", Tone::Plain)), Some(question.clone()))
        }
        None if message.kind == Kind::OwnerDecision => (None, None),
        None => (Some(badge("no marker", Tone::Warn)), None),
    };
    let gist = || ["Decision", "Assessment", "Repo"].iter().find_map(|label| message.field(label));
    let summary = question.or_else(|| gist().map(|field| field.value()));
    let round = message.round.map(|round| format!(", round {round}")).unwrap_or_default();
    Card {
        key: key(&file.name),
        group: Group::Message,
        kind: message.kind.to_string(),
        title: secrets.redact(&format!("From {}{round}", file.sender())),
        byline: secrets.redact(&file.name),
        summary: secrets.redact(&summary.unwrap_or_default()),
        badges: marker.into_iter().collect(),
        ..Card::default()
    }
}

/// A field, or the prose between two.
#[derive(Default, Serialize)]
pub(super) struct Row {
    label: Option<String>,
    lines: Vec<(Tone, String)>,
}

/// Every line of a message, laid out by field.
pub(super) fn rows(text: &Redacted) -> Vec<Row> {
    let fields = Message::parse(text).map(|message| message.fields).unwrap_or_default();
    let (mut fields, mut rows) = (fields.into_iter().peekable(), Vec::<Row>::new());
    let mut field_end = 0;
    for (line, number) in text.lines().zip(1..) {
        if let Some(field) = fields.next_if(|field| field.line == number) {
            field_end = field.lines.last().map_or(number, |(last, _)| *last);
            let is_gates = field.label.eq_ignore_ascii_case("Gates");
            let tone = |line: &str| if is_gates { gate_tone(line) } else { Tone::Plain };
            let lines = field.lines.into_iter().map(|(_, line)| (tone(&line), line)).collect();
            rows.push(Row { label: Some(field.label), lines });
        } else if number > field_end {
            let prose = (Tone::Plain, line.to_owned());
            match rows.last_mut().filter(|row| row.label.is_none()) {
                Some(row) => row.lines.push(prose),
                None if line.trim().is_empty() => {}
                None => rows.push(Row { label: None, lines: vec![prose] }),
            }
        }
    }
    rows
}

fn gate_tone(line: &str) -> Tone {
    match verdict_in(line) {
        Some(Verdict::Passed) => Tone::Good,
        Some(Verdict::Failed) => Tone::Bad,
        Some(Verdict::Unknown) => Tone::Warn,
        None if line.contains('→') || line.contains("->") => Tone::Warn,
        None => Tone::Plain,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gate_is_coloured_in_each_spelling_that_the_lint_takes() {
        for (line, tone) in [
            ("make → exit code 0", Tone::Good),
            ("make -> Exit 0 (2 -> 3 tests)", Tone::Good),
            ("`echo → exit 0` → exit code -9", Tone::Bad),
            ("make → unverifiable", Tone::Warn),
            ("make → fine", Tone::Warn),
            ("make", Tone::Plain),
        ] {
            assert_eq!(gate_tone(line), tone, "{line}");
        }
    }
}
