//! Tells from an error's text whether the tool ran and failed, was stopped, or was refused.

use crate::extract::jsonl::Json;
use crate::extract::markup::{element, leading_number};
use crate::trace::Outcome;

#[derive(Clone, Copy)]
pub(super) enum Verdict {
    /// The tool ran. Only for the shell does more than success or failure count.
    Ran(Outcome),
    /// The client found fault with the call, and did not run it.
    Error,
    /// It did not run, since a call beside it had failed. Nobody objected to it.
    Cancelled,
    Refused {
        by_user: bool,
    },
}

/// The verdict, and the output or the reason.
pub(super) fn judge<'a>(message: &'a str, record: Json<'a>) -> (Verdict, &'a str) {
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
        _ if message.starts_with("<tool_use_error>Sibling tool call errored") => Verdict::Cancelled,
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
        "Permission to use ",
        "Permission to edit ",
        "Command contains ",
        "This Bash command contains",
    ];
    const PHRASES: &[&str] = &["was blocked. For security", "operation blocked by hook"];
    STARTS.iter().any(|start| line.starts_with(start))
        || PHRASES.iter().any(|phrase| line.contains(phrase))
        || line.trim_end_matches('.').ends_with("requires approval")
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
