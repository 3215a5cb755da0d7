//! One line: a session's heading, or a message of either generation with its parts.

use smallvec::smallvec;

use super::words::{self, Turn};
use super::{output, tools};
use crate::extract::acts::{self, Act, Acts, Call, Context, Entry, Reply, Verdict};
use crate::extract::command_line::{Key, key_of, key_of_both};
use crate::extract::jsonl::{Dialect, Json, Meaning, Reading};
use crate::shell::listed;

/// Messages and parts that hold nothing of the work, or only the model's summary of it.
const BOOKKEEPING: &str = "agent-switched compaction model-switched skill system";
const BOOKKEEPING_PARTS: &str =
    "agent compaction file patch reasoning retry snapshot step-finish step-start subtask text tool";

pub(in crate::extract) struct OpenCode;

pub(in crate::extract) enum Record {
    /// The messages up to the next one are its own.
    Session {
        context: Box<Context>,
        undone_from: Option<Key>,
    },
    Message(Message),
}

pub(in crate::extract) struct Message {
    pub(super) id: Key,
    pub(super) time: i64,
    pub(super) kind: Kind,
    pub(super) entries: Vec<Entry>,
    /// The sessions of the subagents that it started.
    pub(super) subagents: Vec<Box<str>>,
    pub(super) unknown_parts: Vec<Box<str>>,
}

pub(super) enum Kind {
    User(Turn),
    /// One call of the model. A prompt before this time interrupts its turn.
    Step {
        busy_until: i64,
    },
    Idle,
    Moved {
        from: String,
        to: String,
    },
    Other,
}

/// 2.x stores a prompt that was typed meanwhile once the step is over, within this many milliseconds.
const DELIVERY: i64 = 1000;

impl Dialect for OpenCode {
    type Event = Record;

    const OPENER: &'static [u8] = br#"{"id":"msg_"#;

    fn read(record: Json, reading: &mut Reading) -> Meaning<Record> {
        let info = if record.get("info").is_object() { record.get("info") } else { record };
        if record.get("messages").exists() {
            return Meaning::Event(heading(info));
        }
        let own_parts = record.get("parts");
        let parts =
            if own_parts.items().next().is_some() { own_parts } else { info.get("content") };
        let kinds = parts.items().map(|it| it.text("type"));
        let unknown = kinds.filter(|it| !listed(BOOKKEEPING_PARTS, it));
        let mut message = Message {
            id: key_of(record.first_text(&["id"]).unwrap_or(info.text("id"))),
            time: info.get("time").get("created").number().unwrap_or_default(),
            kind: Kind::Other,
            entries: Vec::new(),
            subagents: Vec::new(),
            unknown_parts: unknown.map(Box::from).collect(),
        };
        match record.first_text(&["type"]).unwrap_or(info.text("role")) {
            "user" => {
                let (turn, acts) = words::read(info, parts, reading);
                message.add(if let Turn::Prompt(words) = turn { words } else { 0 }, None, acts);
                message.kind = Kind::User(turn);
            }
            "assistant" if info.flag("summary") => {}
            "assistant" => message.step(info, parts, reading),
            "shell" => message.users_command(info, reading),
            "synthetic" => message.notice(info, reading),
            "idle" => message.kind = Kind::Idle,
            "location-switched" => {
                let [from, to] = [info.get("previous"), info].map(|it| folder(it).to_owned());
                message.kind = Kind::Moved { from, to };
            }
            kind if listed(BOOKKEEPING, kind) => {}
            kind => return Meaning::Unknown(kind.to_owned()),
        }
        Meaning::Event(Record::Message(message))
    }
}

fn heading(info: Json) -> Record {
    let context = Context {
        id: info.text("id").to_owned(),
        cwd: folder(info).to_owned(),
        version: info.first_text(&["version"]).map(str::to_owned),
        ..Context::default()
    };
    let undone_from = info.get("revert").first_text(&["messageID"]).map(key_of);
    Record::Session { context: Box::new(context), undone_from }
}

fn folder(info: Json<'_>) -> &str {
    info.first_text(&["directory"]).unwrap_or(info.get("location").text("directory"))
}

impl Message {
    /// A fork's copy has a new id, so an entry is known by its message's time and its `content`.
    fn add(&mut self, content: Key, time: Option<i64>, acts: Acts) {
        let id = (self.time != 0).then(|| key_of_both(content, (self.time, self.entries.len())));
        self.entries.push(Entry { id, agent: None, time: time.unwrap_or(self.time), acts });
    }

    fn step(&mut self, info: Json, parts: Json, reading: &mut Reading) {
        let goes_on = info.text("finish") == "tool-calls" && !info.get("error").exists();
        let completed = info.get("time").get("completed").number::<i64>().unwrap_or_default();
        let busy_until = completed.saturating_add(if goes_on { DELIVERY } else { 0 });
        self.kind = Kind::Step { busy_until };
        for part in parts.items() {
            let (state, own) = (part.get("state"), part.get("time"));
            let times = if own.exists() { own } else { state.get("time") };
            let time = |keys: &[&'static str]| keys.iter().find_map(|key| times.get(key).number());
            let start = time(&["start", "ran", "created"]);
            match part.text("type") {
                "text" if !part.flag("synthetic") && !part.flag("ignored") => {
                    let said = acts::statement(part.text("text"), reading);
                    self.add(key_of(part.text("text")), start, said.into_iter().collect());
                }
                "tool" => {
                    let key = key_of(part.first_text(&["callID", "id"]).unwrap_or_default());
                    let (call, reply) = tools::read(part, reading);
                    self.add(key, start, smallvec![Act::Call(key, call)]);
                    let acts = reply.map(|reply| Act::Reply(key, reply)).into_iter().collect();
                    self.add(key, time(&["end", "completed"]).or(start), acts);
                    self.subagents.extend(tools::subagent(part).map(Box::from));
                }
                _ => {}
            }
        }
    }

    fn users_command(&mut self, info: Json, reading: &mut Reading) {
        let key = key_of(info.text("shellID"));
        let call = Call::shell(info.text("command"), "", true, reading);
        self.add(key, None, smallvec![Act::Call(key, call)]);
        let (printed, log) = (info.get("output"), reading.log_path);
        let text = reading.keep(|| output::of_command(printed.text("output"), printed, log));
        let verdict = Verdict::Ran(tools::outcome(info, info.text("status")));
        let end = info.get("time").get("completed").number();
        self.add(key, end, smallvec![Act::Reply(key, Reply { verdict, text })]);
    }

    /// Of what the client puts in by itself, only the end of a command in the background counts.
    fn notice(&mut self, info: Json, reading: &mut Reading) {
        let (metadata, log) = (info.get("metadata"), reading.log_path);
        let Some(key) = metadata.first_text(&["shellID"]).map(key_of) else { return };
        let text = reading.keep(|| output::of_command(output::in_notice(info), metadata, log));
        let verdict = Verdict::Ran(tools::outcome(metadata, metadata.text("state")));
        let reply = Act::Reply(key, Reply { verdict, text });
        self.add(key, None, smallvec![Act::Call(key, Call::Poll(key)), reply]);
    }
}
