//! One record of the log, reduced to what the fold needs.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::call::{self, Call};
use super::queue::{self, Operation};
use super::reply::{self, Reply};
use super::words::{self, Words};
use crate::extract::command_line::{Key, key_of};
use crate::extract::jsonl::{Dialect, Json, Meaning, Reading};
use crate::extract::markup::said_aloud;
use crate::extract::paths::resolve;
use crate::trace::Text;

/// Record types that hold nothing of the work, or only copies of it.
pub(super) const BOOKKEEPING: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "call-started",
    "content-replacement",
    "cost-state",
    "custom-title",
    "declined-call",
    "file-history-delta",
    "file-history-snapshot",
    "frame-link",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "progress",
    "queue-operation",
    "relocated",
    "summary",
    "system",
    "tag",
    "tools-used",
    "worktree-state",
];

pub(crate) struct Claude;

pub(crate) struct Record {
    pub(super) uuid: Option<Key>,
    /// The record before it in its chain; for a first record, its session. Only where the user
    /// speaks, or in a subagent's chain.
    pub(super) parent: Option<Key>,
    pub(super) sidechain: bool,
    pub(super) time: i64,
    pub(super) cwd: Arc<str>,
    /// Only where the user speaks, which is often enough.
    pub(super) about: Option<Box<About>>,
    /// The subagent whose message this record only passes on.
    pub(super) relayed_for: Option<Box<str>>,
    pub(super) parts: Parts,
}

/// What a record says of its session.
pub(super) struct About {
    pub version: Option<String>,
    pub session: Option<String>,
    pub branch: Option<String>,
}

/// Nearly always one.
type Parts = SmallVec<[Part; 1]>;

pub(super) enum Part {
    Words(Words),
    Queue(Operation),
    Statement(Text),
    Call(Key, Call),
    Reply(Key, Reply),
    /// A file that the user mentioned with `@`.
    Attached {
        path: Arc<str>,
        contents: Text,
    },
}

impl Dialect for Claude {
    type Event = Record;

    const OPENER: &'static [u8] = br#"{"parentUuid":"#;

    fn read(record: Json, reading: &mut Reading) -> Meaning<Record> {
        let keys = ["type", "isSidechain", "uuid", "timestamp", "cwd", "message", "toolUseResult"];
        let [kind, sidechain, uuid, time, cwd, message, detail] = record.get_each(keys);
        let (sidechain, cwd) = (sidechain.is_true(), cwd.or_empty());
        let parts = match kind.or_empty() {
            "user" => user_parts(record, message, detail, reading),
            "assistant" => assistant_parts(record, message, cwd, reading),
            "queue-operation" => {
                queue::read(record, reading).into_iter().map(Part::Queue).collect()
            }
            "progress" if record.get("data").text("type") == "agent_progress" => {
                return relayed(record, reading);
            }
            "attachment" => attachment_parts(record, reading),
            kind if BOOKKEEPING.contains(&kind) => Parts::new(),
            kind => return Meaning::Unknown(kind.to_owned()),
        };
        // In a subagent's chain even an empty record is a link.
        if parts.is_empty() && !sidechain {
            return Meaning::Nothing;
        }
        let user_speaks = parts.iter().any(|part| matches!(part, Part::Words(_)));
        let is_first = user_speaks
            && !sidechain
            && record.members().any(|(key, value)| key == "parentUuid" && !value.exists());
        let parent = || if is_first { record.get("sessionId") } else { record.get("parentUuid") };
        Meaning::Event(Record {
            uuid: match parts.first() {
                Some(Part::Queue(_)) => Some(key_of(reading.raw.trim_ascii())),
                _ => uuid.str().map(key_of),
            },
            parent: (user_speaks || sidechain).then(parent).and_then(Json::str).map(key_of),
            sidechain,
            time: time.time().unwrap_or_default(),
            cwd: reading.folder(cwd),
            about: user_speaks.then(|| {
                let [version, session, branch] = ["version", "sessionId", "gitBranch"]
                    .map(|key| record.first_text(&[key]).map(str::to_owned));
                Box::new(About { version, session, branch })
            }),
            relayed_for: None,
            parts,
        })
    }
}

/// Some versions copy each of a subagent's messages into the log of its parent.
fn relayed(record: Json, reading: &mut Reading) -> Meaning<Record> {
    let (data, cwd) = (record.get("data"), record.text("cwd"));
    let (Some(agent), inner) = (data.first_text(&["agentId"]), data.get("message")) else {
        return Meaning::Nothing;
    };
    let parts = match inner.text("type") {
        "assistant" => assistant_parts(inner, inner.get("message"), cwd, reading),
        _ => user_parts(inner, inner.get("message"), inner.get("toolUseResult"), reading),
    };
    Meaning::Event(Record {
        uuid: inner.get("uuid").str().map(key_of),
        parent: None,
        sidechain: true,
        time: inner.get("timestamp").time().or(record.get("timestamp").time()).unwrap_or_default(),
        cwd: reading.folder(cwd),
        about: None,
        relayed_for: Some(agent.into()),
        parts,
    })
}

fn user_parts(record: Json, message: Json, detail: Json, reading: &mut Reading) -> Parts {
    let content = message.get("content");
    let mut parts = Parts::new();
    for block in content.items().filter(|block| block.text("type") == "tool_result") {
        parts.push(Part::Reply(
            key_of(block.text("tool_use_id")),
            reply::read(block, detail, record, reading),
        ));
    }
    let has_only_results = parts.len() == content.items().count().max(1);
    if !has_only_results && !record.flag("isMeta") && !record.flag("isCompactSummary") {
        let read = |it: &mut Reading| words::read(content, record.get("origin"), false, it);
        let said = reading.within(content.text_values(), read);
        parts.extend(said.into_iter().map(Part::Words));
    }
    parts
}

fn assistant_parts(record: Json, message: Json, cwd: &str, reading: &mut Reading) -> Parts {
    if message.text("model") == "<synthetic>" || record.flag("isApiErrorMessage") {
        return Parts::new();
    }
    let content = message.get("content");
    let part = |block: Json| {
        reading.within([block], |reading| match block.text("type") {
            "tool_use" => {
                Some(Part::Call(key_of(block.text("id")), call::read(block, cwd, reading)))
            }
            "text" => statement(block.get("text"), reading),
            _ => None,
        })
    };
    if content.is_string() {
        return statement(content, reading).into_iter().collect();
    }
    content.items().filter_map(part).collect()
}

fn statement(message: Json, reading: &mut Reading) -> Option<Part> {
    let aloud = || said_aloud(message.or_empty());
    if message.starts_untagged() || aloud().is_some() {
        return Some(Part::Statement(reading.keep(|| aloud().unwrap_or_default())));
    }
    // Stored bundles have counted these among the statements.
    message.or_empty().trim_start().starts_with("<think>").then_some(Part::Statement(Text::Empty))
}

fn attachment_parts(record: Json, reading: &mut Reading) -> Parts {
    let attachment = record.get("attachment");
    match (attachment.text("type"), attachment.get("filename").str()) {
        ("queued_command", _) if !attachment.flag("isMeta") => {
            let said =
                words::read(attachment.get("prompt"), attachment.get("origin"), true, reading);
            let is_typed = matches!(attachment.text("commandMode"), "" | "prompt");
            let said =
                said.into_iter().filter(|words| is_typed || !matches!(words, Words::Prompt { .. }));
            said.map(Part::Words).collect()
        }
        ("file", Some(name)) => {
            let contents = reading.keep(|| attachment.get("content").get("file").text("content"));
            smallvec![Part::Attached { path: resolve(record.text("cwd"), name), contents }]
        }
        _ => Parts::new(),
    }
}
