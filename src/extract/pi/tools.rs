//! Tool calls and their results.

use crate::diff::Hunks;
use crate::extract::acts::{self, Act, Acts, Call, Reply, Verdict, hunks_of};
use crate::extract::command_line::{key_of, key_of_both};
use crate::extract::jsonl::{Json, Reading, json};
use crate::extract::markup::{between, leading_number};
use crate::extract::paths::temporary_output;
use crate::trace::{Outcome, RequestForm, Text};

const SHELLS: [&str; 2] = ["bash", "powershell"];

pub(super) fn call(call: Json, reading: &mut Reading) -> Call {
    let (name, arguments) = (call.text("name"), call.get("arguments"));
    let path = arguments.first_text(&["path", "file_path"]);
    let line = arguments.text("command");
    match (name, path.map(|path| path.strip_prefix('@').unwrap_or(path))) {
        _ if SHELLS.contains(&name) && !line.is_empty() => Call::shell(line, "", false, reading),
        ("read" | "grep", Some(path)) => Call::Read(path.into()),
        ("write", Some(path)) => {
            Call::edit(path, RequestForm::WholeFile, reading.keep(|| arguments.text("content")))
        }
        ("edit", Some(path)) => {
            Call::edit(path, RequestForm::Replacements, reading.keep(|| replacements(arguments)))
        }
        // Whatever reaches outside comes from an extension, and only its name tells.
        _ if ["mcp", "web", "fetch"].iter().any(|start| name.starts_with(start)) => {
            Call::lookup(name, arguments, reading)
        }
        _ => Call::Other(reading.keep(|| name)),
    }
}

fn replacements(arguments: Json) -> String {
    let hunk = |edit: Json| {
        Some(String::from(Hunks::between(edit.get("oldText").str()?, edit.text("newText"))))
    };
    let all = |edits: Json| Some(edits.items().filter_map(hunk).collect::<String>());
    // Some models send the list as a string, which the client accepts.
    let edits = arguments.get("edits");
    let listed = edits.str().map_or_else(|| all(edits), |text| json::parse_nested(text, all));
    listed.into_iter().chain(hunk(arguments)).collect()
}

/// The reply, after the calls that a code-mode script made.
pub(super) fn result(message: Json, reading: &mut Reading) -> Acts {
    let (id, details) = (key_of(message.text("toolCallId")), message.get("details"));
    let response = || message.get("content").joined_text();
    let is_shell = SHELLS.contains(&message.text("toolName"));
    let output = |response: &str| {
        let note =
            response.rsplit('\n').next().filter(|it| is_shell && it.starts_with("[Showing "));
        let saved = note.and_then(|note| between(note, "Full output: ", "]"));
        let whole = saved.and_then(|path| temporary_output(path, "pi-bash-"));
        whole.unwrap_or_else(|| if response == "(no output)" { "" } else { response }.to_owned())
    };
    let reply = if message.flag("isError") {
        let response = response();
        match ending(&response).filter(|_| is_shell) {
            Some((outcome, printed)) => {
                Reply { verdict: Verdict::Ran(outcome), text: reading.keep(|| output(printed)) }
            }
            None => Reply { verdict: Verdict::Error, text: reading.keep(|| response) },
        }
    } else if message.text("toolName") == "edit"
        && (details.get("patch").exists() || details.get("diff").exists())
    {
        let hunks = || match hunks_of(details.text("patch")) {
            Some(hunks) => hunks.to_owned(),
            None => unnumbered(details.text("diff")),
        };
        Reply { verdict: Verdict::Applied, text: reading.keep(hunks) }
    } else {
        Reply { verdict: Verdict::DONE, text: reading.keep(|| output(&response())) }
    };
    let mut acts = Acts::new();
    let nested = message.get("nestedCalls");
    for (index, inner) in nested.get("calls").items().enumerate() {
        let id = key_of_both(id, index);
        acts.push(Act::Call(id, call(inner, reading)));
        acts.extend(nested_reply(inner, reading).map(|reply| Act::Reply(id, reply)));
    }
    let lacks_arguments = nested.get("calls").items().any(|it| !it.get("arguments").exists());
    if nested.exists() && (!nested.flag("complete") || lacks_arguments) {
        acts.push(Act::Gap("Pi did not log every call of a code-mode script"));
    }
    acts.push(Act::Reply(id, reply));
    acts
}

/// Hunks from the diff that the user is shown, where each line has its number after its sign: in
/// the new file if it was added, else in the old. A line without one stands for a gap.
fn unnumbered(diff: &str) -> String {
    let (mut hunks, mut growth, mut follows_gap) = (String::new(), 0_i64, true);
    for line in diff.split('\n') {
        let parts = line.split_at_checked(1).and_then(|(sign, rest)| {
            let rest = rest.trim_start_matches(' ');
            let (number, text) = rest.split_once(' ').unwrap_or((rest, ""));
            Some((sign, i64::from(number.parse::<u32>().ok()?), text))
        });
        if let Some((sign, number, text)) = parts {
            if follows_gap {
                let old = if sign == "+" { number - growth } else { number };
                hunks += &format!("@@ -{old} +{} @@\n", old + growth);
            }
            growth += i64::from(sign == "+") - i64::from(sign == "-");
            hunks.extend([sign, text, "\n"]);
        }
        follows_gap = parts.is_none();
    }
    hunks
}

/// Only an error is logged, and that is cut short.
fn nested_reply(call: Json, reading: &mut Reading) -> Option<Reply> {
    let error = call.text("error");
    let (verdict, text) = match call.text("status") {
        "ok" => return Some(Reply { verdict: Verdict::DONE, text: Text::Empty }),
        "error" if SHELLS.contains(&call.text("name")) => {
            let (outcome, printed) = ending(error).unwrap_or((Outcome::Failed, error));
            (Verdict::Ran(outcome), printed)
        }
        "error" => (Verdict::Error, error),
        _ => return None,
    };
    Some(Reply { verdict, text: reading.keep(|| text) })
}

/// How a failed command ended, and what it printed. Any other error means that it never ran.
fn ending(error: &str) -> Option<(Outcome, &str)> {
    let (printed, last) = error.rsplit_once('\n').unwrap_or(("", error));
    let last = last.strip_prefix("Command ")?;
    let outcome = match last.strip_prefix("exited with code ") {
        Some(code) => leading_number(code).map_or(Outcome::Failed, Outcome::Exited),
        None if last == "aborted" || last.starts_with("timed out after ") => Outcome::Stopped(None),
        None => return None,
    };
    Some((outcome, printed.strip_suffix('\n').unwrap_or(printed)))
}

pub(super) fn users_command(message: Json, reading: &mut Reading) -> Acts {
    let outcome = match message.get("exitCode").number() {
        code if message.flag("cancelled") => Outcome::Stopped(code),
        code => code.map_or(Outcome::Unknown, Outcome::Exited),
    };
    let output = reading.keep(|| message.text("output"));
    acts::users_command(message.text("command"), outcome, output, reading)
}
