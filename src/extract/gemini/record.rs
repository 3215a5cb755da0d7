//! One line of a chat, reduced to acts.
//!
//! The lines with a `$` edit the model's context, and are not applied: they remove turns that ran.

use smallvec::smallvec;

use super::{tools, words};
use crate::extract::acts::{self, Act, Entry};
use crate::extract::command_line::{Key, key_of, key_of_both};
use crate::extract::jsonl::{Dialect, Json, Meaning, Reading};

const AFTER_SUMMARY: &str = "Got it. Thanks for the additional context!";
const INTERRUPTED: &str = "[The previous response was interrupted";

pub(in crate::extract) struct Gemini;

pub(in crate::extract) struct Message {
    /// A message is written again whenever one of its calls moves on, so each part has an id.
    pub(super) entries: Vec<Entry>,
    pub(super) subagents: Vec<String>,
    /// No copy does.
    pub(super) names_model: bool,
}

pub(in crate::extract) enum Record {
    Message(Message),
    /// What the model wrote to stand for the turns before.
    Summary,
    /// The client's stock answer to that. Copies of recent turns follow.
    Compressed,
    ContextReplaced,
    Rewind(Key),
}

impl Dialect for Gemini {
    type Event = Record;

    const OPENER: &'static [u8] = br#"{"id":""#;

    fn read(record: Json, reading: &mut Reading) -> Meaning<Record> {
        let (id, content) = (record.get("id").str().map(key_of), record.get("content"));
        let time = record.get("timestamp").time().unwrap_or_default();
        let (mut entries, mut subagents) = (Vec::new(), Vec::new());
        let names_model = record.get("model").exists();
        match record.text("type") {
            "user" if words::is_summary(content) => return Meaning::Event(Record::Summary),
            "user" => {
                entries.push(Entry { id, agent: None, time, acts: words::read(record, reading) })
            }
            "gemini" => {
                let calls = record.get("toolCalls");
                let aloud = content.items().filter(|part| !part.flag("thought"));
                let said: String =
                    content.str().into_iter().chain(aloud.map(|part| part.text("text"))).collect();
                if said == AFTER_SUMMARY && !names_model {
                    return Meaning::Event(Record::Compressed);
                }
                if let Some(act) =
                    acts::statement(&said, reading).filter(|_| !said.starts_with(INTERRUPTED))
                {
                    entries.push(Entry { id, agent: None, time, acts: smallvec![act] });
                }
                add_calls(calls, (id, time), &mut entries, reading);
                subagents.extend(
                    calls.items().filter_map(|it| it.first_text(&["agentId"])).map(str::to_owned),
                );
            }
            "info" | "warning" | "error" => return Meaning::Nothing,
            "" => return without_type(record),
            kind => return Meaning::Unknown(kind.to_owned()),
        }
        Meaning::Event(Record::Message(Message { entries, subagents, names_model }))
    }
}

fn without_type(record: Json) -> Meaning<Record> {
    match record.get("$rewindTo").str() {
        Some(id) => Meaning::Event(Record::Rewind(key_of(id))),
        None if record.get("$patch").exists() || record.get("$set").get("messages").exists() => {
            Meaning::Event(Record::ContextReplaced)
        }
        None => Meaning::Nothing,
    }
}

/// A call's time is that of its last change. It started with its message, or when those before
/// it had ended.
fn add_calls(
    calls: Json,
    (message, mut start): (Option<Key>, i64),
    entries: &mut Vec<Entry>,
    reading: &mut Reading,
) {
    let mut previous_end = start;
    for (index, call) in calls.items().enumerate() {
        let end = call.get("timestamp").time().unwrap_or(previous_end);
        if end > previous_end {
            (start, previous_end) = (previous_end, end);
        }
        // A scrubber may have put one word in the place of every id.
        let id = match call.text("id") {
            id if id.contains(|it: char| it.is_ascii_digit()) => key_of(id),
            _ => key_of_both(message.unwrap_or(start as Key), index),
        };
        let acts = smallvec![Act::Call(id, tools::call(call, reading))];
        entries.push(Entry { id: Some(id), agent: None, time: start, acts });
        if let Some(acts) = tools::result(id, call, reading) {
            // A cancelled command's output comes with its second report.
            let id = key_of_both(id, call.get("resultDisplay").exists());
            entries.push(Entry { id: Some(id), agent: None, time: end, acts });
        }
    }
}
