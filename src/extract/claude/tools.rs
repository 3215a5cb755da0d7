//! Tool calls and their results. A result does not name its tool, so it is read without knowing it.

use std::fmt::Write;
use std::sync::Arc;

use super::files;
use crate::extract::hunks;
use crate::extract::json::Json;
use crate::extract::paths::resolve;
use crate::extract::reading::{
    CommandLine, Key, Reading, between, element, key_of, leading_number,
};
use crate::extract::sieve::Shape::{self, All};
use crate::extract::sieve::only;
use crate::trace::{Outcome, Text};

pub(super) const INPUT: Shape = only(&[
    ("command", All),
    ("file_path", All),
    ("notebook_path", All),
    ("path", All),
    ("task_id", All),
    ("shell_id", All),
    ("bash_id", All),
]);

pub(super) const DETAIL: Shape = only(&[
    ("type", All),
    ("interrupted", All),
    ("structuredPatch", only(&[])),
    ("backgroundTaskId", All),
    ("returnCodeInterpretation", All),
    ("agentId", All),
    ("answers", only(&[])),
    ("shellId", All),
    ("task", only(&[])),
]);

/// Without the copies of whole files that reads and edits bring.
pub(super) const WHOLE_DETAIL: Shape = only(&[
    ("type", All),
    ("interrupted", All),
    ("structuredPatch", All),
    ("backgroundTaskId", All),
    ("returnCodeInterpretation", All),
    ("agentId", All),
    ("answers", All),
    ("shellId", All),
    ("task", All),
    ("stdout", All),
    ("stderr", All),
    ("output", All),
    ("status", All),
    ("exitCode", All),
    ("persistedOutputPath", All),
]);

pub(super) enum Call {
    Shell(CommandLine),
    Edit {
        path: Arc<str>,
        hunks: Text,
    },
    Read {
        path: Arc<str>,
    },
    Lookup {
        tool: Arc<str>,
        request: Text,
    },
    /// Asks after a background task.
    Poll {
        task: Key,
    },
    Stop {
        task: Key,
    },
    Question,
    /// Of interest only if the user refuses it.
    Other {
        tool: Text,
    },
}

pub(super) fn call(block: Json, cwd: &str, reading: &mut Reading) -> Call {
    let (name, input) = (block.text("name"), block.get("input"));
    let path =
        input.first_text(&["file_path", "notebook_path", "path"]).map(|path| resolve(cwd, path));
    let task = || key_of(input.first_text(&["task_id", "shell_id", "bash_id"]).unwrap_or_default());
    match (name, path) {
        ("Bash" | "PowerShell", _) if !input.text("command").is_empty() => {
            Call::Shell(reading.command_line(input.text("command")))
        }
        ("Edit" | "MultiEdit" | "Write" | "NotebookEdit", Some(path)) => {
            Call::Edit { path, hunks: reading.keep(|| requested_change(input)) }
        }
        ("Read" | "NotebookRead" | "Grep", Some(path)) => Call::Read { path },
        ("BashOutput" | "TaskOutput", _) => Call::Poll { task: task() },
        ("KillShell" | "KillBash" | "TaskStop", _) => Call::Stop { task: task() },
        ("AskUserQuestion", _) => Call::Question,
        _ if matches!(name, "WebFetch" | "WebSearch" | "ReadMcpResourceTool")
            || name.starts_with("mcp__") =>
        {
            let plain = input.first_text(&["url", "query"]).filter(|_| name.starts_with("Web"));
            let request = reading.keep(|| plain.map_or_else(|| input.spelt_out(), str::to_owned));
            Call::Lookup { tool: name.into(), request }
        }
        _ => Call::Other { tool: reading.keep(|| name) },
    }
}

fn requested_change(input: Json) -> String {
    if let Some(contents) = input.first_text(&["content", "new_source"]) {
        return hunks::signed('+', contents);
    }
    let edits = std::iter::once(input)
        .chain(input.get("edits").items())
        .filter(|edit| edit.get("old_string").exists());
    edits.map(|edit| hunks::replacement(edit.text("old_string"), edit.text("new_string"))).collect()
}

pub(super) struct Reply {
    pub verdict: Verdict,
    /// The output, or for a refusal its reason.
    pub text: Text,
    pub extra: Extra,
}

#[derive(Clone, Copy)]
pub(super) enum Verdict {
    /// The tool ran. Only for the shell does more than success or failure count.
    Ran(Outcome),
    /// The client found fault with the call, and did not run it.
    Error,
    Refused {
        by_user: bool,
    },
}

pub(super) enum Extra {
    None,
    Backgrounded {
        task: Key,
    },
    /// The state of the background task that was asked after.
    Polled(Outcome),
    Edited {
        created: bool,
        hunks: Text,
    },
    Subagent(Box<str>),
}

/// `None` where the whole record is needed. A success with its details can do without the
/// output, which is most of a log.
pub(super) fn reply(block: Json, record: Json, reading: &mut Reading) -> Option<Reply> {
    let detail = record.get("toolUseResult");
    let failed = block.flag("is_error");
    let is_poll = detail.get("shellId").exists() || detail.get("task").exists();
    if !reading.whole && (failed || is_poll || !detail.is_object()) {
        return None;
    }
    let content = block.get("content");
    Some(if failed {
        failure(without_reminder(&content.joined_text()), record, reading)
    } else if is_poll {
        poll(detail, reading)
    } else {
        success(content, detail, reading)
    })
}

fn success(content: Json, detail: Json, reading: &mut Reading) -> Reply {
    let log = reading.log_path;
    let text = reading.keep(|| output(content, detail, log));
    // In a subagent's log a success has no details, and the text must tell.
    let told = content.texts().next().filter(|_| !detail.is_object()).unwrap_or_default();
    let mut outcome = Outcome::Exited(0);
    let extra = if let Some(task) =
        detail.get("backgroundTaskId").str().or_else(|| background_task(told))
    {
        outcome = Outcome::Unknown;
        Extra::Backgrounded { task: key_of(task) }
    } else if let Some(id) = detail.get("agentId").str() {
        Extra::Subagent(id.into())
    } else if detail.get("structuredPatch").items().next().is_some() {
        Extra::Edited {
            created: false,
            hunks: reading.keep(|| applied_change(detail.get("structuredPatch"))),
        }
    } else if detail.text("type") == "create" || told.starts_with("File created successfully") {
        Extra::Edited { created: true, hunks: Text::Empty }
    } else {
        Extra::None
    };
    if detail.flag("interrupted") {
        outcome = Outcome::Stopped(None);
    } else if detail.get("returnCodeInterpretation").exists() {
        // Not zero, though the client deems it harmless: `grep` found nothing, say.
        outcome = Outcome::Failed;
    }
    Reply { verdict: Verdict::Ran(outcome), text, extra }
}

fn background_task(text: &str) -> Option<&str> {
    let id = match text.strip_prefix("Command running in background with ID: ") {
        Some(id) => id,
        None => {
            text.lines()
                .next_back()?
                .strip_prefix("Command did not complete")?
                .split_once("(ID: ")?
                .1
        }
    };
    id.split(['.', ')', '\n']).next()
}

fn output(content: Json, detail: Json, log: &std::path::Path) -> String {
    if detail.get("answers").is_object() {
        let answers = detail.get("answers").members();
        let pairs =
            answers.map(|(question, answer)| format!("Q: {question}\nA: {}", answer.spelt_out()));
        return pairs.collect::<Vec<_>>().join("\n");
    }
    let told = content.joined_text();
    let preview = told.strip_prefix("<persisted-output>");
    let saved_at =
        detail.get("persistedOutputPath").str().or_else(|| between(preview?, "saved to: ", "\n"));
    if let Some(whole) = saved_at.and_then(|path| files::saved_output(log, path.trim())) {
        return whole;
    }
    let mut kept = match (detail.get("stdout").str(), preview) {
        (Some(stdout), _) => merged([stdout, detail.text("stderr")]),
        (None, Some(preview)) => {
            between(preview, "):\n", "</persisted-output>").unwrap_or(preview).to_owned()
        }
        _ if told == "(Bash completed with no output)" => String::new(),
        _ => without_reminder(&told).to_owned(),
    };
    if saved_at.is_some() {
        kept.push_str(
            "\n[the end is missing: the file that held the whole output is gone or too large]",
        );
    }
    kept
}

pub(super) fn merged(streams: [&str; 2]) -> String {
    streams.into_iter().filter(|stream| !stream.is_empty()).collect::<Vec<_>>().join("\n")
}

fn without_reminder(mut text: &str) -> &str {
    while text.trim_end().ends_with("</system-reminder>") {
        let Some((before, _)) = text.rsplit_once("<system-reminder>") else { break };
        text = before.trim_end();
    }
    text
}

fn applied_change(patch: Json) -> String {
    let mut text = String::new();
    for hunk in patch.items() {
        let [old_start, old_lines, new_start, new_lines] =
            ["oldStart", "oldLines", "newStart", "newLines"]
                .map(|key| hunk.get(key).number::<u64>().unwrap_or_default());
        let lines = hunk.get("lines").joined_text();
        let _ = writeln!(text, "@@ -{old_start},{old_lines} +{new_start},{new_lines} @@\n{lines}");
    }
    text
}

fn poll(detail: Json, reading: &mut Reading) -> Reply {
    let task = if detail.get("task").exists() { detail.get("task") } else { detail };
    let text = reading.keep(|| {
        merged([task.first_text(&["stdout", "output"]).unwrap_or_default(), task.text("stderr")])
    });
    let outcome = task_outcome(task.text("status"), task.get("exitCode").number());
    Reply { verdict: Verdict::Ran(Outcome::Exited(0)), text, extra: Extra::Polled(outcome) }
}

pub(super) fn task_outcome(status: &str, code: Option<i32>) -> Outcome {
    match (status, code) {
        ("killed" | "stopped", _) => Outcome::Stopped(code),
        (_, Some(code)) => Outcome::Exited(code),
        ("failed", None) => Outcome::Failed,
        _ => Outcome::Unknown,
    }
}

fn failure(message: &str, record: Json, reading: &mut Reading) -> Reply {
    let (verdict, text) = judge_failure(message, record);
    let text = if text.is_empty() { Text::Empty } else { reading.keep(|| text) };
    Reply { verdict, text, extra: Extra::None }
}

fn judge_failure<'a>(message: &'a str, record: Json<'a>) -> (Verdict, &'a str) {
    let was_stopped = |output: &str| {
        output.starts_with("Command timed out") || output.starts_with("[Request interrupted")
    };
    let (first_line, output) = message.split_once('\n').unwrap_or((message, ""));
    if let Some(code) = first_line.strip_prefix("Exit code ").and_then(leading_number) {
        let outcome =
            if was_stopped(output) { Outcome::Stopped(Some(code)) } else { Outcome::Exited(code) };
        return (Verdict::Ran(outcome), output);
    }
    if record.text("toolCallEnded") == "stopped_during_run" {
        return (Verdict::Ran(Outcome::Stopped(None)), "");
    }
    if was_stopped(message) {
        return (Verdict::Ran(Outcome::Stopped(None)), message);
    }
    if message.starts_with("The user doesn't want to")
        || record.text("toolDenialKind") == "user-rejected"
    {
        let quoted = message.split_once("the user said:").map(|(_, words)| words.trim());
        return (
            Verdict::Refused { by_user: true },
            record.get("userFeedback").str().or(quoted).unwrap_or_default(),
        );
    }
    if record.get("toolDenialKind").exists()
        || record.get("permissionDecision").text("decision") == "reject"
        || is_denial(first_line)
    {
        return (
            Verdict::Refused { by_user: false },
            element(message, "tool_use_error").unwrap_or(message),
        );
    }
    let version: Vec<u32> = record.text("version").split('.').map_while(leading_number).collect();
    let verdict = match version[..] {
        _ if message.starts_with("<tool_use_error>") => Verdict::Error,
        // These log a refusal's reason bare, just as they log a failure's output.
        [2, 0, ..37] if reads_like_speech(first_line) => Verdict::Refused { by_user: true },
        _ => Verdict::Ran(Outcome::Failed),
    };
    (verdict, element(message, "tool_use_error").unwrap_or(message))
}

fn is_denial(line: &str) -> bool {
    const STARTS: &[&str] = &[
        "Claude requested permissions",
        "PreToolUse:",
        "Command contains ",
        "This Bash command contains",
    ];
    const PHRASES: &[&str] =
        &["requires approval", "was blocked. For security", "operation blocked by hook"];
    STARTS.iter().any(|start| line.starts_with(start))
        || PHRASES.iter().any(|phrase| line.contains(phrase))
        || (line.starts_with("Permission to use ") || line.starts_with("Permission to edit "))
}

fn reads_like_speech(line: &str) -> bool {
    const SIGNS_OF_A_PROGRAM: &[&str] = &[
        ": ",
        "...",
        "error",
        "fail",
        "fatal",
        "traceback",
        "not found",
        "no such",
        "cannot",
        "could not",
        "unable",
        "invalid",
        "warn",
        "found ",
        "nothing to",
        "passed",
        "does not exist",
        "has not been",
        "on branch",
    ];
    let lower = line.to_lowercase();
    line.starts_with(char::is_alphabetic)
        && line.split_whitespace().count() >= 5
        && !SIGNS_OF_A_PROGRAM.iter().any(|sign| lower.contains(sign))
}
