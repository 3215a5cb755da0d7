//! Tool calls. Each holds its own result, once it has one.

use super::words::without_hooks_words;
use super::{files, shell};
use crate::diff::Hunks;
use crate::extract::acts::{Act, Acts, Call, Reply, Verdict, hunks_of};
use crate::extract::command_line::{Key, key_of};
use crate::extract::jsonl::{Json, Reading, json};
use crate::extract::markup::between;
use crate::trace::{Outcome, RequestForm, Text};

const SHELL: &str = "run_shell_command";

/// The server and the tool. The call's own name does not say where one ends.
fn mcp_name(call: Json<'_>) -> Option<(&str, &str)> {
    let shown = call.text("displayName").strip_suffix(" MCP Server)");
    let shown = shown.and_then(|it| it.split_once(" (")).map(|(tool, server)| (server, tool));
    shown.or_else(|| call.text("name").strip_prefix("mcp_")?.split_once('_'))
}

pub(super) fn call(call: Json, reading: &mut Reading) -> Call {
    let (name, arguments) = (call.text("name"), call.get("args"));
    if let Some((server, tool)) = mcp_name(call) {
        return Call::mcp(server, tool, arguments, reading);
    }
    match (name, arguments.first_text(&["file_path", "absolute_path"])) {
        (SHELL, _) if !arguments.text("command").is_empty() => {
            let folder = arguments.first_text(&["dir_path", "directory"]).unwrap_or_default();
            Call::shell(arguments.text("command"), folder, false, reading)
        }
        ("read_background_output", _) => Call::Poll(key_of(arguments.get("pid").spelt_out())),
        ("read_file", Some(path)) => Call::Read(path.into()),
        ("write_file", Some(path)) => {
            Call::edit(path, RequestForm::WholeFile, reading.keep(|| arguments.text("content")))
        }
        ("replace", Some(path)) => {
            Call::edit(path, RequestForm::Replacements, reading.keep(|| requested(arguments)))
        }
        ("web_fetch" | "google_web_search" | "read_mcp_resource", _) => {
            Call::lookup(name, arguments, reading)
        }
        ("ask_user", _) => Call::Question(Text::Empty),
        ("exit_plan_mode", _) => Call::Plan(Text::Empty),
        _ => Call::Other(reading.keep(|| name)),
    }
}

fn requested(arguments: Json) -> Hunks {
    let new = arguments.first_text(&["new_string", "content"]).unwrap_or_default();
    Hunks::between(arguments.text("old_string"), new)
}

/// What the model was given. A call may hold the results of those that ran beside it, too.
fn response_to(call: Json<'_>) -> &str {
    let responses = || call.get("result").items().map(|part| part.get("functionResponse"));
    let own = responses().find(|it| it.text("id") == call.text("id"));
    let own = own.or_else(|| responses().find(|it| it.exists()));
    let text = own.and_then(|it| it.get("response").first_text(&["output", "error"]));
    without_hooks_words(text.unwrap_or_default())
}

/// `None` while the call has yet to end.
pub(super) fn result(id: Key, call: Json, reading: &mut Reading) -> Option<Acts> {
    let (response, display) = (response_to(call), call.get("resultDisplay"));
    let is_denied =
        response.contains("User denied execution") || response.contains("User did not allow");
    let mut acts = Acts::new();
    let (verdict, text) = match (call.text("status"), call.text("name")) {
        ("cancelled", _) if is_denied => (Verdict::Refused { by_user: true }, Text::Empty),
        ("cancelled", SHELL) if display.exists() => {
            (Verdict::STOPPED, reading.keep(|| shell::shown(display)))
        }
        ("cancelled", _) => (Verdict::STOPPED, Text::Empty),
        ("error", _) if response.starts_with("Tool execution ") => {
            (Verdict::Refused { by_user: false }, reading.keep(|| response))
        }
        ("error", _) => (Verdict::Error, reading.keep(|| response)),
        ("success", SHELL) => {
            let ((verdict, output), log) = (shell::verdict_of(response, display), reading.log_path);
            let whole =
                || shell::uncut(response, display, log).unwrap_or_else(|| output.to_owned());
            (verdict, reading.keep(whole))
        }
        ("success", "list_background_processes") => {
            acts.extend(shell::ended(response));
            (Verdict::DONE, Text::Empty)
        }
        ("success", "read_many_files") => {
            acts.extend(files_read(response, reading));
            (Verdict::DONE, Text::Empty)
        }
        ("success", _) => success(call, response, reading),
        _ => return None,
    };
    acts.push(Act::Reply(id, Reply { verdict, text }));
    Some(acts)
}

fn success(call: Json, response: &str, reading: &mut Reading) -> (Verdict, Text) {
    let (arguments, display, log) = (call.get("args"), call.get("resultDisplay"), reading.log_path);
    let starts = |start: &str| response.starts_with(start);
    let refused = Verdict::Refused { by_user: true };
    match call.text("name") {
        "write_file" | "replace" if starts("Successfully created") || starts("Created new") => {
            (Verdict::Created, Text::Empty)
        }
        // The client may have corrected the request, and the user may have changed it.
        "write_file" | "replace" if display.exists() => {
            let hunks = || match hunks_of(display.text("fileDiff")) {
                Some(hunks) => hunks.to_owned(),
                None => requested(arguments).into(),
            };
            (Verdict::Applied, reading.keep(hunks))
        }
        "read_background_output" => {
            let output = response.split_once(":\n").map_or("", |(_, output)| output);
            (Verdict::Ran(Outcome::Unknown), reading.keep(|| output))
        }
        "ask_user" if starts(r#"{"answers":{""#) => {
            (Verdict::DONE, reading.keep(|| answers(arguments, response).unwrap_or_default()))
        }
        "exit_plan_mode" if starts("Plan approved") => {
            let path = between(response, "is stored at: ", "\n").unwrap_or_default();
            let gone = || format!("[the plan's file is gone: {path}]");
            let plan = || files::recorded(log, path, "plans").unwrap_or_else(gone);
            (Verdict::DONE, reading.keep(plan))
        }
        "exit_plan_mode" if starts("Plan rejected") || starts("User cancelled") => {
            let reason = between(response, "User feedback: ", "\n\nThe plan is stored at: ");
            (refused, reason.map_or(Text::Empty, |reason| reading.keep(|| reason)))
        }
        "ask_user" => (refused, Text::Empty),
        "exit_plan_mode" => (Verdict::Error, Text::Empty),
        _ => (Verdict::DONE, reading.keep(|| shell::untagged(response))),
    }
}

fn answers(arguments: Json, response: &str) -> Option<String> {
    let pair = |(index, answer): (&str, Json)| {
        let question = arguments.get("questions").items().nth(index.parse().ok()?)?;
        Some(format!("Q: {}\nA: {}", question.text("question"), answer.spelt_out()))
    };
    json::parse_nested(response, |response| {
        Some(response.get("answers").members().filter_map(pair).collect::<Vec<_>>().join("\n"))
    })
}

/// Each file stands under a line `--- PATH ---`.
fn files_read(response: &str, reading: &mut Reading) -> Vec<Act> {
    let file = |section: &str| {
        let (path, contents) = section.split_once(" ---\n\n")?;
        let path = format!("/{path}").into();
        Some(Act::Attached { path, contents: reading.keep(|| contents) })
    };
    response.strip_prefix("--- /").unwrap_or_default().split("\n--- /").filter_map(file).collect()
}
