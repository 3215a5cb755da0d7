//! Tool calls, and the events that report what they did.

use std::sync::Arc;

use super::javascript;
use super::status::{self, Status};
use crate::diff::Hunks;
use crate::extract::command_line::{CommandLine, Key, key_of};
use crate::extract::jsonl::Reading;
use crate::extract::jsonl::json::{self, Json};
use crate::extract::mcp::{self, Deed};
use crate::extract::patch::{self, PatchedFile};
use crate::trace::{Change, Outcome, Text};

pub(super) enum Call {
    Shell(Shell),
    /// `folder` is relative to the turn's.
    Patch {
        files: Vec<PatchedFile>,
        folder: Box<str>,
    },
    /// More input for, and output from, a command that is still running.
    Poll {
        session: Option<Key>,
        typed: Option<CommandLine>,
    },
    Script(Box<Script>),
    WaitForScript {
        cell: Option<Key>,
    },
    Read {
        path: Box<str>,
    },
    Lookup {
        tool: Arc<str>,
        request: Text,
        deed: Option<Box<Deed>>,
    },
    /// Each with its id, if it has one.
    Questions(Vec<(Option<Key>, Text)>),
    SetsGoal,
    Other,
}

pub(super) struct Shell {
    pub line: CommandLine,
    /// Relative to the turn's.
    pub folder: Box<str>,
    /// It only starts a shell, whose commands are typed into it later.
    pub is_interactive: bool,
}

pub(super) struct Script {
    pub calls: Vec<ScriptCall>,
    /// The files of each patch in it.
    pub patches: Vec<Vec<PatchedFile>>,
}

pub(super) struct ScriptCall {
    /// `None` for a command that is built at run time.
    pub call: Option<Call>,
    pub conditional: bool,
}

/// Tools that only steer the client or its other agents.
const HOUSEKEEPING: &[&str] = &[
    "update_plan",
    "spawn_agent",
    "wait_agent",
    "close_agent",
    "resume_agent",
    "list_agents",
    "send_input",
    "send_message",
    "followup_task",
    "interrupt_agent",
    "tool_search",
    "list_dir",
    "grep_files",
    "get_goal",
    "update_goal",
];

pub(super) fn call(item: Json, reading: &mut Reading) -> Call {
    let (name, input) = (item.text("name"), item.text("input"));
    match name {
        "exec" if !input.is_empty() => Call::Script(Box::new(script_call(input, reading))),
        "apply_patch" if !input.is_empty() => patch_call(input, "", reading),
        _ if item.get("action").is_object() => function("shell", item.get("action"), reading),
        "create_goal" => Call::SetsGoal,
        _ if HOUSEKEEPING.contains(&name) => Call::Other,
        _ => {
            let name = match item.text("namespace") {
                space if space.starts_with("mcp") => {
                    &format!("{}__{name}", space.trim_end_matches('_'))
                }
                _ => name,
            };
            let read = |arguments: Json| Some(function(name, arguments, reading));
            let parsed = json::parse_nested(item.text("arguments"), read);
            parsed.unwrap_or_else(|| match input {
                "" => Call::Other,
                _ => {
                    Call::Lookup { tool: name.into(), request: reading.keep(|| input), deed: None }
                }
            })
        }
    }
}

fn function(name: &str, arguments: Json, reading: &mut Reading) -> Call {
    let folder = arguments.first_text(&["workdir", "working_directory"]).unwrap_or_default();
    match name {
        "exec_command" | "shell" | "shell_command" | "container.exec" | "local_shell" => {
            let command = if arguments.get("cmd").exists() {
                arguments.get("cmd")
            } else {
                arguments.get("command")
            };
            let mut words = command.texts();
            match (words.next(), words.next()) {
                (None, _) => Call::Other,
                (Some("apply_patch" | "applypatch"), Some(body)) => {
                    patch_call(body, folder, reading)
                }
                _ => shell_call(&command_line(command), folder, reading),
            }
        }
        "apply_patch" => patch_call(arguments.text("input"), folder, reading),
        "write_stdin" => {
            poll(status::session_key(arguments.get("session_id")), arguments.text("chars"), reading)
        }
        "wait" => Call::WaitForScript { cell: status::session_key(arguments.get("cell_id")) },
        "view_image" | "read_file" => Call::Read {
            path: arguments.first_text(&["path", "file_path"]).unwrap_or_default().into(),
        },
        "request_user_input" => {
            let questions = arguments.get("questions").items().enumerate().map(|(index, asked)| {
                let gap = if index == 0 { "" } else { "\n" };
                let text = reading.keep(|| format!("{gap}Q: {}\nA: ", asked.text("question")));
                (asked.first_text(&["id"]).map(key_of), text)
            });
            Call::Questions(questions.collect())
        }
        _ => Call::Lookup {
            tool: name.into(),
            request: reading.keep(|| arguments.spelt_out()),
            deed: mcp::deed(name, arguments, reading),
        },
    }
}

/// A command as one line, from a string or from its argument vector.
fn command_line<'a>(command: Json<'a>) -> std::borrow::Cow<'a, str> {
    if let Some(line) = command.str() {
        return line.into();
    }
    let words: Vec<_> = command.texts().collect();
    let is_shell = |program: &str| {
        program.trim_end_matches(".exe").ends_with("sh") || program.contains("powershell")
    };
    match words[..] {
        [shell, .., "-lc" | "-c" | "-Command", line] if is_shell(shell) && words.len() <= 4 => {
            line.into()
        }
        _ => shlex::try_join(words.iter().copied()).unwrap_or_else(|_| words.join(" ")).into(),
    }
}

fn shell_call(line: &str, folder: &str, reading: &mut Reading) -> Call {
    let analysed = reading.command_line(line);
    // Codex applies a patch itself where the heredoc is all of the command.
    let is_alone = || {
        let start = line.trim_start();
        let start = if start.starts_with("cd ") {
            start.split_once("&&").map_or(start, |(_, rest)| rest)
        } else {
            start
        };
        let end = line.rsplit(patch::END).next().unwrap_or_default();
        start.trim_start().starts_with("apply_patch") && end.split_whitespace().count() <= 1
    };
    match &analysed.effects.patches[..] {
        [only] if is_alone() => {
            let folder = std::path::Path::new(folder).join(&only.folder);
            patch_call(&only.body, &folder.to_string_lossy(), reading)
        }
        _ => Call::Shell(Shell {
            line: analysed,
            folder: folder.into(),
            is_interactive: is_bare_shell(line),
        }),
    }
}

fn is_bare_shell(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let program = words.next().map(crate::shell::paths::name);
    matches!(program, Some("sh" | "bash" | "zsh")) && words.all(|word| word.starts_with('-'))
}

fn poll(session: Option<Key>, typed: &str, reading: &mut Reading) -> Call {
    let is_line = typed.ends_with('\n') && !typed.trim().is_empty();
    Call::Poll { session, typed: is_line.then(|| reading.command_line(typed.trim())) }
}

fn patch_call(body: &str, folder: &str, reading: &mut Reading) -> Call {
    Call::Patch { files: patch::files(body, |hunks| reading.keep(|| hunks)), folder: folder.into() }
}

fn script_call(source: &str, reading: &mut Reading) -> Script {
    let outline = javascript::outline(source);
    let mut patches: Vec<_> = outline
        .patches
        .iter()
        .map(|body| patch::files(body, |hunks| reading.keep(|| hunks)))
        .collect();
    let mut calls = Vec::new();
    for used in &outline.uses {
        let call = match used.name {
            "exec_command" | "shell_command" => {
                let line = used.literal("cmd").or(used.literal("command"));
                line.map(|line| {
                    shell_call(line, used.literal("workdir").unwrap_or_default(), reading)
                })
            }
            "write_stdin" => Some(poll(
                used.literal("session_id").map(key_of),
                used.literal("chars").unwrap_or_default(),
                reading,
            )),
            "view_image" => Some(
                used.literal("path").map_or(Call::Other, |path| Call::Read { path: path.into() }),
            ),
            "apply_patch" => Some(Call::Patch { files: Vec::new(), folder: Box::default() }),
            "create_goal" => Some(Call::SetsGoal),
            name if HOUSEKEEPING.contains(&name) => Some(Call::Other),
            name => Some(Call::Lookup {
                tool: name.into(),
                request: reading.keep(|| used.source),
                deed: None,
            }),
        };
        if let Some(Call::Patch { files, .. }) = &call {
            patches.extend(Some(files.clone()).filter(|files| !files.is_empty()));
        }
        calls.push(ScriptCall { call, conditional: used.conditional });
    }
    Script { calls, patches }
}

/// The event of a command that has ended.
pub(super) struct Execution {
    pub id: Key,
    pub session: Option<Key>,
    pub line: CommandLine,
    pub cwd: Arc<str>,
    pub status: Status,
    pub output: Text,
    pub by_user: bool,
}

pub(super) fn execution(item: Json, reading: &mut Reading) -> Execution {
    let status = match (item.text("status"), item.get("exit_code").number()) {
        ("declined", _) => Status::Refused { by_user: true },
        // -1 without a process: it never started.
        (_, Some(-1)) if !item.get("process_id").exists() => Status::Refused { by_user: false },
        (_, Some(code @ (-1 | 124 | 130 | 137 | 143))) => {
            Status::Ended(Outcome::Stopped(Some(code)))
        }
        (_, Some(code)) => Status::Ended(Outcome::Exited(code)),
        ("failed", None) => Status::Ended(Outcome::Failed),
        (_, None) => Status::Ended(Outcome::Unknown),
    };
    let cwd = match item.text("cwd").strip_prefix("file://") {
        Some(url) => percent_encoding::percent_decode_str(url).decode_utf8_lossy(),
        None => item.text("cwd").into(),
    };
    Execution {
        id: key_of(item.first_text(&["id", "call_id"]).unwrap_or_default()),
        session: status::session_key(item.get("process_id")),
        line: reading.command_line(&command_line(item.get("command"))),
        cwd: reading.folder(&cwd),
        status,
        output: reading.keep(|| item.text("aggregated_output")),
        by_user: item.text("source") == "user_shell",
    }
}

/// The event of a patch that was tried.
pub(super) struct FileChange {
    pub id: Key,
    /// In no fixed order.
    pub files: Vec<PatchedFile>,
    pub result: PatchResult,
}

pub(super) enum PatchResult {
    Applied,
    Declined,
    Broke(Box<str>),
}

pub(super) fn file_change(item: Json, reading: &mut Reading) -> FileChange {
    let file = |(path, change): (&str, Json)| {
        let content = change.text("content");
        let (kind, old, new) = match change.text("type") {
            "add" => (Change::Created, "", content),
            "delete" => (Change::Deleted, content, ""),
            _ => (Change::Modified, content, content),
        };
        let diff = change.get("unified_diff").str();
        let hunks =
            reading.keep(|| diff.map_or_else(|| Hunks::between(old, new).into(), str::to_owned));
        PatchedFile {
            path: path.into(),
            moved_to: change.get("move_path").str().map(Arc::from),
            change: kind,
            hunks,
        }
    };
    let mut files: Vec<_> = item.get("changes").members().map(file).collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let result = match item.text("status") {
        "completed" => PatchResult::Applied,
        "" if item.flag("success") => PatchResult::Applied,
        "declined" => PatchResult::Declined,
        _ => PatchResult::Broke(item.text("stderr").lines().next().unwrap_or_default().into()),
    };
    FileChange {
        id: key_of(item.first_text(&["id", "call_id"]).unwrap_or_default()),
        files,
        result,
    }
}
