//! One record of a rollout, reduced to what the fold needs.

use std::sync::Arc;

use super::goals::Goal;
use super::output::{self, Output};
use super::status::{self, Status};
use super::tools::{self, Call, Execution, FileChange};
use super::words::{Message, PlanStep, is_injected, said};
use crate::extract::command_line::{CommandLine, Key, key_of, key_of_both};
use crate::extract::jsonl::{Dialect, Json, Meaning, Reading};
use crate::extract::markup::{IMAGE, element};
use crate::extract::mcp::{self, Deed};
use crate::trace::{LoggedGit, Text};

/// Record, payload and item types that hold reasoning, bookkeeping or copies.
const IGNORED: &[&str] = &[
    "token_count",
    "reasoning",
    "agent_reasoning",
    "Reasoning",
    "task_started",
    "task_complete",
    "turn_aborted",
    "turn_started",
    "turn_complete",
    "agent_reasoning_raw_content",
    "additional_tools",
    "compacted",
    "compaction",
    "context_compacted",
    "ContextCompaction",
    "ghost_snapshot",
    "inter_agent_communication_metadata",
    "thread_settings_applied",
    "thread_name_updated",
    "token_usage_record",
    "tool_search_call",
    "tool_search_output",
    "web_search_end",
    "WebSearch",
    "world_state",
    "entered_review_mode",
    "exited_review_mode",
    "error",
    "item_started",
    "view_image_tool_call",
    "ImageView",
    "HookPrompt",
    "undo_completed",
    "EnteredReviewMode",
    "ExitedReviewMode",
    "context_compaction",
    "compaction_trigger",
    "inter_agent_communication",
    "retained_context",
    "guardian_assessment",
    "Extension",
    "DynamicToolCall",
    "dynamic_tool_call_request",
    "dynamic_tool_call_response",
    "ImageGeneration",
    "image_generation_call",
    "image_generation_begin",
    "image_generation_end",
];

pub(crate) struct Codex;

pub(crate) struct Record {
    /// Of the record's bytes, to know it again. A context is never asked after.
    pub(super) key: Key,
    /// Without the time, which a fork's copy has anew.
    pub(super) payload_key: Key,
    pub(super) ordinal: Option<u64>,
    pub(super) time: i64,
    pub(super) event: Event,
}

impl Record {
    pub(super) fn is_context(&self) -> bool {
        matches!(self.event, Event::Context { .. })
    }
}

/// What a `session_meta` says of its thread.
pub(super) struct About {
    pub version: Option<String>,
    pub thread: String,
    pub git: LoggedGit,
}

pub(super) struct UserShell {
    pub line: CommandLine,
    pub status: Status,
    pub output: Text,
}

/// A call that is over as soon as it is logged.
pub(super) struct Lookup {
    pub id: Option<Key>,
    pub tool: Arc<str>,
    pub request: Text,
    pub response: Text,
    pub failed: bool,
    pub deed: Option<Box<Deed>>,
}

/// The rare ones are boxed, since each is as costly to move as the largest.
pub(super) enum Event {
    Context {
        cwd: Arc<str>,
        about: Option<Box<About>>,
    },
    Message(Message),
    Goal(Goal),
    UserShell(Box<UserShell>),
    Call(Key, Call),
    Output(Key, Output),
    Execution(Box<Execution>),
    FileChange(FileChange),
    Lookup(Box<Lookup>),
    Subagents(Vec<Box<str>>),
    /// One that the first release did not find.
    LateSubagent(Box<str>),
    RolledBack {
        turns: usize,
    },
}

impl Dialect for Codex {
    type Event = Record;

    const OPENER: &'static [u8] = br#"{"timestamp":"#;

    fn read(record: Json, reading: &mut Reading) -> Meaning<Record> {
        let [outer, payload, time] = record.get_each(["type", "payload", "timestamp"]);
        let meaning = match outer.or_empty() {
            "event_msg" if payload.text("type") == "item_completed" => {
                event(payload.get("item"), reading)
            }
            "event_msg" => event(payload, reading),
            "response_item" if record.get("metadata").flag("compaction_output") => Meaning::Nothing,
            "response_item" => response_item(payload, reading),
            "turn_context" => Meaning::Event(Event::Context {
                cwd: reading.folder(payload.text("cwd")),
                about: None,
            }),
            kind if IGNORED.contains(&kind) => Meaning::Nothing,
            "session_meta" => {
                let version = payload.get("cli_version").str().map(str::to_owned);
                let about =
                    About { version, thread: payload.text("id").to_owned(), git: git_of(payload) };
                Meaning::Event(Event::Context {
                    cwd: reading.folder(payload.text("cwd")),
                    about: Some(Box::new(about)),
                })
            }
            // 0.29 has a header, state lines and items with no envelope.
            "" if record.get("record_type").exists() || record.get("id").exists() => {
                Meaning::Nothing
            }
            _ => response_item(record, reading),
        };
        meaning.map(|event| {
            let (envelope, payload) = match event {
                Event::Context { .. } => Default::default(),
                _ => reading.raw.split_at(payload.range().unwrap_or_default().start),
            };
            let payload_key = key_of(payload);
            Record {
                key: key_of_both(payload_key, envelope),
                payload_key,
                ordinal: record.get("ordinal").number(),
                time: time.time().unwrap_or_default(),
                event,
            }
        })
    }
}

pub(super) fn git_of(meta: Json) -> LoggedGit {
    let [branch, remote, commit] = ["branch", "repository_url", "commit_hash"]
        .map(|key| meta.get("git").first_text(&[key]).map(str::to_owned));
    LoggedGit { branch, remote, commit }
}

/// What the model saw or wrote.
fn response_item(item: Json, reading: &mut Reading) -> Meaning<Event> {
    let call_id = || key_of(item.text("call_id"));
    Meaning::Event(match item.text("type") {
        "function_call" | "custom_tool_call" => Event::Call(call_id(), tools::call(item, reading)),
        "function_call_output" | "custom_tool_call_output" => {
            Event::Output(call_id(), output::read(item.get("output"), reading))
        }
        "message" => return message(item, reading).map_or(Meaning::Nothing, Meaning::Event),
        // Between agents, not to the user.
        "agent_message" => return Meaning::Nothing,
        kind if IGNORED.contains(&kind) => return Meaning::Nothing,
        "local_shell_call" => Event::Call(call_id(), tools::call(item, reading)),
        "web_search_call" => {
            let action = item.get("action");
            let request = reading.keep(|| {
                action
                    .first_text(&["query", "url"])
                    .map_or_else(|| action.spelt_out(), str::to_owned)
            });
            let failed = item.text("status") == "failed";
            Event::Lookup(Box::new(Lookup {
                id: None,
                tool: "web_search".into(),
                request,
                response: Text::Empty,
                failed,
                deed: None,
            }))
        }
        kind => return Meaning::Unknown(kind.to_owned()),
    })
}

/// What the interface showed: a legacy event, or the item of a paginated log.
fn event(item: Json, reading: &mut Reading) -> Meaning<Event> {
    let kind = item.text("type");
    let mut said = |by_user, text: &str| {
        said(by_user, text, true, reading)
            .map(Event::Message)
            .map_or(Meaning::Nothing, Meaning::Event)
    };
    Meaning::Event(match kind {
        "user_message" if item.text("message").trim().is_empty() => return said(true, IMAGE),
        "UserMessage" if item.get("content").texts().next().is_none() => {
            return said(true, IMAGE);
        }
        "user_message" => return said(true, item.text("message")),
        "agent_message" => return said(false, item.text("message")),
        "UserMessage" => return said(true, &item.get("content").joined_text()),
        "AgentMessage" => return said(false, &item.get("content").joined_text()),
        "Plan" => {
            let mut proposal = said(false, item.text("text"));
            if let Meaning::Event(Event::Message(Message { plan, .. })) = &mut proposal {
                *plan = Some(PlanStep::Proposes);
            }
            return proposal;
        }
        "CommandExecution" => Event::Execution(Box::new(tools::execution(item, reading))),
        "FileChange" => Event::FileChange(tools::file_change(item, reading)),
        _ if IGNORED.contains(&kind) => return Meaning::Nothing,
        "exec_command_end" => Event::Execution(Box::new(tools::execution(item, reading))),
        "patch_apply_end" => Event::FileChange(tools::file_change(item, reading)),
        "McpToolCall" | "mcp_tool_call_end" => mcp_call(item, reading),
        "thread_rolled_back" => {
            Event::RolledBack { turns: item.get("num_turns").number().unwrap_or(1) }
        }
        "thread_goal_updated" => match item.get("goal").first_text(&["objective"]) {
            Some(objective) => Event::Goal(Goal::of(objective, reading)),
            None => return Meaning::Nothing,
        },
        "sub_agent_activity" => match item.first_text(&["agent_thread_id"]) {
            Some(thread) if item.text("kind") == "started" => Event::LateSubagent(thread.into()),
            _ => return Meaning::Nothing,
        },
        "SubAgentActivity" => {
            Event::Subagents(item.get("agent_thread_id").texts().map(Box::from).collect())
        }
        "CollabAgentToolCall" if item.text("tool").starts_with("spawn") => {
            Event::Subagents(item.get("receiver_thread_ids").texts().map(Box::from).collect())
        }
        _ if kind == "CollabAgentToolCall" || kind.starts_with("collab_") => {
            return Meaning::Nothing;
        }
        _ => return Meaning::Unknown(kind.to_owned()),
    })
}

fn mcp_call(item: Json, reading: &mut Reading) -> Event {
    let call = if item.get("invocation").exists() { item.get("invocation") } else { item };
    let result = item.get("result");
    let answer = if result.get("Ok").exists() { result.get("Ok") } else { result };
    let tool = format!("mcp__{}__{}", call.text("server"), call.text("tool"));
    Event::Lookup(Box::new(Lookup {
        id: item.first_text(&["id", "call_id"]).map(key_of),
        deed: mcp::deed(&tool, call.get("arguments"), reading),
        tool: tool.into(),
        request: reading.keep(|| call.get("arguments").spelt_out()),
        response: reading.keep(|| answer.get("content").joined_text()),
        failed: item.text("status") == "failed"
            || result.get("Err").exists()
            || answer.flag("isError"),
    }))
}

fn message(item: Json, reading: &mut Reading) -> Option<Event> {
    let content = item.get("content");
    match item.text("role") {
        "assistant" => {
            return said(false, &content.joined_text(), false, reading).map(Event::Message);
        }
        "user" => {}
        _ => return None,
    }
    if let Some(text) = content.texts().find(|text| text.starts_with("<user_shell_command>")) {
        let line = reading.command_line(element(text, "command")?.trim());
        let (status, output) =
            status::unwrap(element(text, "result").unwrap_or_default().trim_start());
        let output = reading.keep(|| output);
        return Some(Event::UserShell(Box::new(UserShell { line, status, output })));
    }
    let typed: Vec<_> = content.texts().filter(|text| !is_injected(text)).collect();
    said(true, &typed.join("\n"), false, reading).map(Event::Message).or_else(|| {
        let cwd = folder_in(content)?;
        Some(Event::Context { cwd: reading.folder(cwd), about: None })
    })
}

/// The only place where 0.29 names the working folder.
pub(super) fn folder_in(content: Json<'_>) -> Option<&str> {
    let mut contexts =
        content.texts().filter_map(|text| text.strip_prefix("<environment_context>"));
    contexts.find_map(|context| element(context, "cwd"))
}
