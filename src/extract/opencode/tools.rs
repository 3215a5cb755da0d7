//! A tool's part, which holds both the call and its result.

use super::{edits, output};
use crate::extract::acts::{Call, Reply, Verdict};
use crate::extract::command_line::key_of;
use crate::extract::jsonl::{Json, Reading};
use crate::shell::listed;
use crate::shell::paths::extension;
use crate::trace::{Outcome, Text};

/// The client's own tools that neither change a file nor reach outside.
const INTERNAL_TOOLS: &str = "artifact batch glob grep invalid list ls lsp plan_enter schedule skill \
                      subagent task todo todoread todowrite";
const WEB: &str = "codesearch webfetch websearch";

pub(super) fn read(part: Json, reading: &mut Reading) -> (Call, Option<Reply>) {
    let state = part.get("state");
    let (name, input, metadata) = (name(part), state.get("input"), state.get("metadata"));
    let path = input.first_text(&["filePath", "path"]).unwrap_or_default();
    let response =
        state.get("output").str().or(state.get("content").texts().next()).unwrap_or_default();
    let is_done = state.text("status") == "completed";
    let done = |text| is_done.then_some(Reply { verdict: Verdict::DONE, text });

    let (call, reply) = match name {
        "bash" | "shell" => {
            let line = input.text("command");
            let call = Call::shell(line, input.text("workdir"), false, reading);
            let reply = command_reply(state, response, reading);
            match failure(state) {
                // It was cut off while the model spelt it out, or has yet to start.
                _ if line.is_empty() => {
                    let text = reading.keep(|| error(state));
                    return (call, Some(Reply { verdict: Verdict::Error, text }));
                }
                Some((verdict @ Verdict::Ran(_), _)) => {
                    return (call, Some(Reply { verdict, ..reply }));
                }
                _ => (call, Some(reply)),
            }
        }
        "edit" | "multiedit" => edits::replacement(path, state, reading),
        "write" => edits::whole_file(path, state, response, reading),
        "apply_patch" | "patch" => match edits::patch(state, error(state), reading) {
            (call, Some(reply)) => return (call, Some(reply)),
            failed => failed,
        },
        // A search is mostly given a folder.
        "read" | "grep" if name == "read" && !path.is_empty() || extension(path).is_some() => {
            (Call::Read(path.into()), done(reading.keep(|| output::of_read(response))))
        }
        "question" => {
            let answers = reading.keep(|| answers(input, metadata).unwrap_or(response.to_owned()));
            (Call::Question(Text::Empty), done(answers))
        }
        "plan_exit" => (Call::Plan(Text::Empty), done(Text::Empty)),
        _ if listed(INTERNAL_TOOLS, name) || name == "read" => {
            (Call::Other(reading.keep(|| name)), None)
        }
        _ => {
            let log = reading.log_path;
            let call = lookup(name, input, metadata, reading);
            (call, done(reading.keep(|| output::of_tool(state, log))))
        }
    };
    let failed = failure(state).map(|(verdict, reason)| {
        let text = if reason.is_empty() { Text::Empty } else { reading.keep(|| reason) };
        Reply { verdict, text }
    });
    (call, failed.or(reply))
}

fn name(part: Json<'_>) -> &str {
    part.first_text(&["tool", "name"]).unwrap_or_default()
}

/// The session that the call started.
pub(super) fn subagent(part: Json<'_>) -> Option<&str> {
    let metadata = part.get("state").get("metadata");
    metadata
        .first_text(&["sessionId", "sessionID"])
        .filter(|_| matches!(name(part), "task" | "subagent"))
}

/// A failed command is `completed` too.
fn command_reply(state: Json, response: &str, reading: &mut Reading) -> Reply {
    let (metadata, log) = (state.get("metadata"), reading.log_path);
    if metadata.text("status") == "running" && state.text("status") == "completed" {
        let verdict = Verdict::Running(key_of(metadata.text("shellID")));
        return Reply { verdict, text: Text::Empty };
    }
    let printed = if response.is_empty() { metadata.text("output") } else { response };
    let outcome = match outcome(metadata, "") {
        Outcome::Unknown if output::without_remarks(response).len() < response.len() => {
            Outcome::Stopped(None)
        }
        outcome => outcome,
    };
    let text = reading.keep(|| output::of_command(printed, metadata, log));
    Reply { verdict: Verdict::Ran(outcome), text }
}

pub(super) fn outcome(metadata: Json, status: &str) -> Outcome {
    let code = metadata.get("exit").number();
    if metadata.flag("timeout") || matches!(status, "timeout" | "killed" | "cancelled") {
        Outcome::Stopped(code)
    } else if metadata.get("signal").exists() {
        code.filter(|&it| it != 0).map_or(Outcome::Failed, Outcome::Exited)
    } else {
        code.map_or(Outcome::Unknown, Outcome::Exited)
    }
}

fn error(state: Json<'_>) -> &str {
    state.get("error").str().unwrap_or(state.get("error").text("message"))
}

/// What became of a call with the status `error`, and why.
fn failure(state: Json<'_>) -> Option<(Verdict, &str)> {
    const BY_USER: &[&str] = &["The user rejected", "The user declined", "The user dismissed"];
    const BY_CLIENT: &[&str] = &[
        "Interaction cancelled",
        "Model tried to call unavailable tool",
        "No tool named",
        "Permission denied: ",
        "This non-interactive run",
    ];
    (state.text("status") == "error").then_some(())?;
    let (kind, whole) = (state.get("error").text("type"), error(state));
    let message = whole.strip_prefix("Error: ").unwrap_or(whole);
    let starts = |starts: &[&str]| starts.iter().any(|start| message.starts_with(start));
    let refused = |by_user| Verdict::Refused { by_user };
    Some(if starts(BY_USER) {
        (refused(true), message.split_once("following feedback: ").unwrap_or_default().1)
    } else if starts(&["The user has specified a rule"]) {
        // It goes on to list every rule.
        (refused(false), message.split_inclusive('.').next().unwrap_or_default())
    } else if starts(BY_CLIENT) {
        (refused(false), message)
    } else if kind == "permission.rejected" {
        (refused(true), message)
    } else if kind == "aborted" || message == "Tool execution aborted" {
        (Verdict::STOPPED, message)
    } else {
        (Verdict::Error, message)
    })
}

fn answers(input: Json, metadata: Json) -> Option<String> {
    let pairs = input.get("questions").items().zip(metadata.get("answers").items());
    let pairs = pairs.map(|(asked, said)| {
        format!("Q: {}\nA: {}", asked.text("question"), said.texts().collect::<Vec<_>>().join(", "))
    });
    Some(pairs.collect::<Vec<_>>().join("\n")).filter(|it| !it.is_empty())
}

/// An MCP tool is named `server_tool`. 2.x calls it from a script, as `server.tool`.
fn lookup(name: &str, input: Json, metadata: Json, reading: &mut Reading) -> Call {
    let calls: Vec<_> = metadata.get("toolCalls").items().collect();
    let (name, input, separator) = match calls[..] {
        [only] if name == "execute" => (only.text("tool"), only.get("input"), '.'),
        _ => (name, input, '_'),
    };
    match name.split_once(separator).filter(|_| !listed(WEB, name)) {
        Some((server, tool)) => Call::mcp(server, tool, input, reading),
        None => Call::lookup(name, input, reading),
    }
}
