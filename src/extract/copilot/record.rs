//! One event of the log, reduced to acts.

use smallvec::smallvec;

use super::tools;
use crate::extract::acts::{self, Act, Acts, Call, Context, Entry};
use crate::extract::command_line::{Key, key_of};
use crate::extract::jsonl::{Dialect, Json, Meaning, Reading};
use crate::extract::markup::{IMAGE, without_host_text};
use crate::shell::listed;
use crate::trace::{LoggedGit, Outcome, PromptKind, Text};

/// The client has over a hundred types. In these families, all that are not read are bookkeeping,
/// copies or reasoning.
const FAMILIES: &str = "assistant auto_mode_switch capabilities command commands elicitation \
    exit_plan_mode external_tool factory hook mcp mcp_app model pending_messages permission \
    sampling session session_limits_exhausted skill subagent system tool_search ui user_input";

const REWOUND: &str = "Copilot CLI deleted the turns that were rewound from its log";

pub(in crate::extract) struct Copilot;

pub(in crate::extract) struct Record {
    pub(super) entry: Entry,
    pub(super) note: Note,
}

/// What bears on the reading of later events.
pub(super) enum Note {
    None,
    /// A hook would not let the agent stop. Its reason follows, just like a prompt.
    Blocked(Key),
    Said(Key),
    Resumed,
}

impl Dialect for Copilot {
    type Event = Record;

    const OPENER: &'static [u8] = br#"{"type":""#;

    fn read(record: Json, reading: &mut Reading) -> Meaning<Record> {
        let (kind, data, mut note) = (record.text("type"), record.get("data"), Note::None);
        let call_id = || key_of(data.text("toolCallId"));
        let acts: Acts = match kind {
            "tool.execution_start" => smallvec![Act::Call(call_id(), tools::call(data, reading))],
            "tool.execution_complete" => {
                smallvec![Act::Reply(call_id(), tools::reply(data, reading))]
            }
            "tool.user_requested" => {
                let line = data.get("arguments").text("command");
                smallvec![Act::Call(call_id(), Call::shell(line, "", true, reading))]
            }
            "assistant.message" => {
                acts::statement(data.text("content"), reading).into_iter().collect()
            }
            "session.task_complete" => {
                acts::statement(data.text("summary"), reading).into_iter().collect()
            }
            "user.message" => {
                note = Note::Said(key_of(data.text("content").trim()));
                words(data, reading)
            }
            "hook.end" if data.get("output").text("decision") == "block" => {
                note = Note::Blocked(key_of(data.get("output").text("reason").trim()));
                Acts::new()
            }
            "system.notification" if data.get("kind").text("type") == "shell_completed" => {
                let code = data.get("kind").get("exitCode").number();
                let outcome = code.map_or(Outcome::Unknown, Outcome::Exited);
                smallvec![Act::TaskEnded(key_of(data.get("kind").text("shellId")), outcome)]
            }
            "abort" => smallvec![Act::Interrupted],
            "session.start" | "session.resume" => {
                note = Note::Resumed;
                let id = data.text("sessionId").to_owned();
                let version = data.first_text(&["copilotVersion"]).map(str::to_owned);
                let context = Context { id, version, ..context(data.get("context")) };
                smallvec![Act::Context(Box::new(context))]
            }
            "session.context_changed" => smallvec![Act::Context(Box::new(context(data)))],
            "session.info" if data.text("infoType") == "rewind" => smallvec![Act::Gap(REWOUND)],
            "session.snapshot_rewind" => smallvec![Act::Gap(REWOUND)],
            "tool.execution_progress" | "tool.execution_partial_result" => return Meaning::Nothing,
            _ if kind.split_once('.').is_some_and(|(family, _)| listed(FAMILIES, family)) => {
                return Meaning::Nothing;
            }
            _ => return Meaning::Unknown(kind.to_owned()),
        };
        // Older versions tell a subagent only by the call that started it.
        let agent = record.first_text(&["agentId"]).or(data.first_text(&["parentToolCallId"]));
        let entry = Entry {
            id: record.get("id").str().map(key_of),
            agent: agent.map(key_of),
            time: record.get("timestamp").time().unwrap_or_default(),
            acts,
        };
        Meaning::Event(Record { entry, note })
    }
}

pub(super) fn context(context: Json) -> Context {
    let text = |key| context.first_text(&[key]).map(str::to_owned);
    let host = context.first_text(&["repositoryHost"]).unwrap_or("github.com");
    let remote = text("repository").map(|name| format!("https://{host}/{name}"));
    Context {
        cwd: context.text("cwd").to_owned(),
        git: LoggedGit { branch: text("branch"), remote, commit: text("headCommit") },
        ..Context::default()
    }
}

/// The prompt, if the user gave it, and the files that came with it.
fn words(data: Json, reading: &mut Reading) -> Acts {
    let text = without_host_text(data.text("content"));
    let is_clients = !matches!(data.text("source"), "" | "user")
        || data.flag("isAutopilotContinuation")
        || text.starts_with("<skill-context ");
    let attachments = || data.get("attachments").items();
    let prompt = match text {
        _ if is_clients => return Acts::new(),
        "" if attachments().next().is_none() => return Acts::new(),
        "" => Text::Inline(IMAGE.into()),
        typed => reading.keep(|| typed),
    };
    let is_steering = data.text("delivery") == "steering";
    let kind = if is_steering { PromptKind::MidTurn } else { PromptKind::Typed };
    let files = attachments().filter(|it| it.text("type") == "file").filter_map(|file| {
        Some(Act::Attached { path: file.first_text(&["path"])?.into(), contents: Text::Empty })
    });
    std::iter::once(Act::Prompt(kind, prompt)).chain(files).collect()
}
