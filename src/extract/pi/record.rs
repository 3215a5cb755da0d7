//! One entry of the log, reduced to acts.

use smallvec::smallvec;

use super::tools;
use crate::extract::acts::{self, Act, Acts, Context, Entry};
use crate::extract::command_line::{Key, key_of, key_of_both};
use crate::extract::jsonl::{Dialect, Json, Meaning, Reading};
use crate::extract::markup::{IMAGE, without_host_text};
use crate::shell::listed;
use crate::trace::{PromptKind, Text};

/// Entries that hold nothing of the work, or only the model's summary of it.
const BOOKKEEPING: &str = "branch_summary compaction context_edit custom custom_message label \
    model_change session_info thinking_level_change usage";

pub(in crate::extract) struct Pi;

pub(in crate::extract) struct Record {
    pub(super) entry: Entry,
    pub(super) link: Link,
    /// Whether the agent is in the middle of its turn after this, if that tells.
    pub(super) is_working: Option<bool>,
}

pub(super) enum Link {
    Parent(Key),
    Root,
    /// The header has none, nor has any entry of format 1.
    None,
    /// No entry, but an event of `--mode json`.
    Stream,
}

impl Dialect for Pi {
    type Event = Record;

    const OPENER: &'static [u8] = br#"{"type":"message","id":"#;

    fn read(record: Json, reading: &mut Reading) -> Meaning<Record> {
        let (id, message) = (record.get("id").str().map(key_of), record.get("message"));
        let time = record.get("timestamp").time().unwrap_or_default();
        let parent = record.members().find(|(key, _)| *key == "parentId");
        let mut link = parent.map_or(Link::None, |(_, parent)| {
            parent.str().map_or(Link::Root, |id| Link::Parent(key_of(id)))
        });
        let acts = match record.text("type") {
            "session" => {
                let [id, cwd] = ["id", "cwd"].map(|key| record.text(key).to_owned());
                smallvec![Act::Context(Box::new(Context { id, cwd, ..Context::default() }))]
            }
            "message" => {
                let mut acts = acts_of(message, reading);
                acts.extend(subagents(message, id.unwrap_or(time as Key), time, reading));
                acts
            }
            "agent_start" => {
                link = Link::Stream;
                Acts::new()
            }
            kind if listed(BOOKKEEPING, kind) => Acts::new(),
            kind => return Meaning::Unknown(kind.to_owned()),
        };
        let role = message.text("role");
        let is_working = matches!(role, "toolResult" | "assistant").then(|| role == "toolResult");
        Meaning::Event(Record { entry: Entry { id, agent: None, time, acts }, link, is_working })
    }
}

fn acts_of(message: Json, reading: &mut Reading) -> Acts {
    let content = message.get("content");
    match message.text("role") {
        "user" => words(content, reading),
        "assistant" => {
            let act = |block: Json| {
                reading.within([block], |reading| match block.text("type") {
                    "text" => acts::statement(block.text("text"), reading),
                    "toolCall" => {
                        Some(Act::Call(key_of(block.text("id")), tools::call(block, reading)))
                    }
                    _ => None,
                })
            };
            content.items().filter_map(act).collect()
        }
        "toolResult" => tools::result(message, reading),
        "bashExecution" => tools::users_command(message, reading),
        _ => Acts::new(),
    }
}

/// The `subagent` extension keeps each child's messages in its result.
fn subagents(message: Json, id: Key, time: i64, reading: &mut Reading) -> Option<Act> {
    let mut entries = Vec::new();
    for (index, child) in message.get("details").get("results").items().enumerate() {
        let agent = key_of_both(id, index);
        entries.extend(child.get("messages").items().enumerate().map(|(index, message)| Entry {
            id: Some(key_of_both(agent, index)),
            agent: Some(agent),
            time: message.get("timestamp").number().unwrap_or(time),
            acts: acts_of(message, reading),
        }));
    }
    (!entries.is_empty()).then_some(Act::Inner(entries))
}

/// The prompt, then the files that the client put before it.
fn words(content: Json, reading: &mut Reading) -> Acts {
    let whole = content.joined_text();
    let (mut text, mut acts, mut command) = (whole.trim(), Acts::new(), None);
    loop {
        if let Some([path, contents, rest]) = expansion(text, "file") {
            let contents = reading.keep(|| contents.strip_prefix('\n').unwrap_or(contents));
            acts.push(Act::Attached { path: path.into(), contents });
            (text, command) = (rest, Some(format!("@{path}")));
        } else if let Some([name, _, rest]) = expansion(text, "skill") {
            (text, command) = (rest, Some(format!("/skill:{name}")));
        } else {
            break;
        }
    }
    let prompt = match (without_host_text(text), command) {
        ("", Some(command)) => reading.keep(|| command),
        ("", None) if content.items().any(|block| block.text("type") == "image") => {
            Text::Inline(IMAGE.into())
        }
        ("", None) => return acts,
        (typed, _) => reading.keep(|| typed),
    };
    acts.insert(0, Act::Prompt(PromptKind::Typed, prompt));
    acts
}

/// The name and the body of a leading `<tag name="…">`, and what follows it.
fn expansion<'t>(text: &'t str, tag: &str) -> Option<[&'t str; 3]> {
    let named = text.strip_prefix('<')?.strip_prefix(tag)?.strip_prefix(" name=\"")?;
    let (name, rest) = named.split_once('"')?;
    let (_, rest) = rest.split_once('>')?;
    // An image has its note on the same line.
    let end = format!("{}</{tag}>", if rest.starts_with('\n') { "\n" } else { "" });
    let (body, rest) = rest.split_once(&end)?;
    Some([name, body, rest.trim_start()])
}
