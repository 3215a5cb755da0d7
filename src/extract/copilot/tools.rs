//! Tool calls and their results. A result does not name its tool, so it is read without knowing it.

use crate::diff::Hunks;
use crate::extract::acts::{Call, Reply, Verdict, hunks_of};
use crate::extract::command_line::key_of;
use crate::extract::jsonl::{Json, Reading};
use crate::extract::markup::{between, leading_number};
use crate::extract::patch;
use crate::extract::paths::{LOST_END, temporary_output};
use crate::trace::{Outcome, RequestForm, Text};

/// No tool of the client's own has a dash in its name.
fn is_mcp(call: Json) -> bool {
    call.get("mcpToolName").exists() || call.text("toolName").contains('-')
}

pub(super) fn call(call: Json, reading: &mut Reading) -> Call {
    let (tool, arguments) = (call.text("toolName"), call.get("arguments"));
    let line = arguments.text("command");
    let task = || key_of(arguments.first_text(&["shellId", "sessionId"]).unwrap_or_default());
    // One tool once did the work of several.
    let name = if tool == "str_replace_editor" { line } else { tool };
    match (name, arguments.first_text(&["path"])) {
        ("bash" | "powershell", _) if !line.is_empty() => Call::shell(line, "", false, reading),
        ("read_bash" | "write_bash" | "read_powershell" | "write_powershell", _) => {
            Call::Poll(task())
        }
        ("stop_bash" | "stop_powershell", _) => Call::Stop(task()),
        ("view" | "grep" | "rg", Some(path)) => Call::Read(path.into()),
        ("create", Some(path)) => {
            Call::edit(path, RequestForm::WholeFile, reading.keep(|| arguments.text("file_text")))
        }
        ("edit" | "str_replace" | "insert", Some(path)) => {
            let hunks = || Hunks::between(arguments.text("old_str"), arguments.text("new_str"));
            Call::edit(path, RequestForm::Replacements, reading.keep(hunks))
        }
        ("apply_patch", _) => {
            let body = arguments.str().unwrap_or(arguments.text("input"));
            Call::Patch(patch::files(body, |hunks| reading.keep(|| hunks)))
        }
        ("ask_user", _) => {
            let question = || arguments.first_text(&["question", "message"]).unwrap_or_default();
            Call::Question(reading.keep(|| format!("Q: {}\nA: ", question())))
        }
        ("exit_plan_mode", _) => Call::Plan(reading.keep(|| arguments.text("summary"))),
        ("web_fetch" | "web_search", _) => Call::lookup(name, arguments, reading),
        _ if is_mcp(call) => {
            let named = call.first_text(&["mcpServerName"]).zip(call.first_text(&["mcpToolName"]));
            let (server, name) = named.or(tool.rsplit_once('-')).unwrap_or(("", tool));
            Call::mcp(server, name, arguments, reading)
        }
        _ => Call::Other(reading.keep(|| tool)),
    }
}

/// A file that was only viewed has a diff too, in which nothing changes.
fn may_have_diff(completion: Json) -> bool {
    let response = completion.get("result").text("content");
    response.starts_with("File ")
        && response.lines().next().is_some_and(|it| it.ends_with(" changes."))
}

pub(super) fn reply(completion: Json, reading: &mut Reading) -> Reply {
    let result = completion.get("result");
    let response = without_hooks_words(result.text("content"));
    let (printed, trailer) = split_trailer(response);
    let code = completion.get("shellExecution").get("exitCode").number();
    let code = code.or_else(|| leading_number(trailer.rsplit_once("exit code ")?.1));
    let diff = may_have_diff(completion).then(|| result.text("detailedContent"));
    let (verdict, text) = if let Some(code) = code {
        (Verdict::Ran(Outcome::Exited(code)), printed)
    } else if !completion.flag("success") {
        failure(completion.get("error"))
    } else if let Some((_, name)) = trailer.split_once("Id: ") {
        (Verdict::Running(key_of(name.split([' ', '>']).next().unwrap_or(name))), printed)
    } else if let Some(hunks) = diff.and_then(hunks_of) {
        (Verdict::Applied, hunks)
    } else if response.starts_with("Created file ") {
        (Verdict::Created, response)
    } else if let Some(rest) = response.strip_prefix("Plan not approved") {
        let reason = between(rest, "User feedback:", "\n\nPlease update the plan");
        (Verdict::Refused { by_user: true }, reason.unwrap_or_default().trim())
    } else if response.starts_with("The user is not available to respond") {
        (Verdict::Error, response)
    } else {
        let answer =
            ["User selected: ", "User responded: "].map(|start| response.strip_prefix(start));
        (Verdict::Ran(Outcome::Unknown), answer.into_iter().flatten().next().unwrap_or(printed))
    };
    let text = if text.is_empty() { Text::Empty } else { reading.keep(|| whole(text, result)) };
    Reply { verdict, text }
}

fn failure(error: Json<'_>) -> (Verdict, &str) {
    let message = error.text("message");
    if let Some(rest) = message.strip_prefix("The user rejected this tool call") {
        let reason = rest.split_once("User feedback:").map_or("", |(_, words)| words.trim());
        return (Verdict::Refused { by_user: true }, reason);
    }
    match error.text("code") {
        "denied" | "rejected" => (Verdict::Refused { by_user: false }, message),
        _ => (Verdict::Error, message),
    }
}

fn without_hooks_words(response: &str) -> &str {
    // A command's own trailer comes after anything that it prints.
    if !split_trailer(response).1.is_empty() {
        return response;
    }
    let hooks = memchr::memmem::rfind(response.as_bytes(), b"Additional guidance from postToolUse");
    hooks
        .and_then(|at| response[..at].rsplit_once("\n\nTool \""))
        .map_or(response, |(before, _)| before)
}

/// What a command printed, and the client's last line on how it stands.
fn split_trailer(response: &str) -> (&str, &str) {
    let (printed, last) = response.split_at(response.rfind('\n').map_or(0, |at| at + 1));
    let starts = ["<shellId: ", "<exited with ", "<command "];
    let is_trailer = last.ends_with('>') && starts.iter().any(|start| last.starts_with(start));
    if is_trailer { (printed, last) } else { (response, "") }
}

/// A long output from its file, while the client still runs; a viewed file without its numbers.
fn whole(text: &str, result: Json) -> String {
    if let Some(note) = text.strip_prefix("Output too large to read at once") {
        let saved = between(note, "Saved to: ", "\n");
        let preview = note.split_once(" chars):\n").map_or("", |(_, preview)| preview.trim_end());
        return saved
            .and_then(|path| temporary_output(path, "copilot-tool-output-"))
            .unwrap_or_else(|| format!("{preview}{LOST_END}"));
    }
    let is_view = result.text("detailedContent").starts_with("\ndiff --git ");
    let lines = text.split_inclusive('\n').map(|line| {
        let (number, rest) = line.split_once('.').filter(|_| is_view)?;
        number.parse::<u32>().ok().map(|_| rest.strip_prefix(' ').unwrap_or(rest))
    });
    lines.collect::<Option<String>>().unwrap_or_else(|| text.to_owned())
}
