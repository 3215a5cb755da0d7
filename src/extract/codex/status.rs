//! How a command stands, by the wrapper around its output.

use crate::extract::command_line::{Key, key_of};
use crate::extract::jsonl::Json;
use crate::extract::markup::leading_number;
use crate::trace::Outcome;

pub(super) const BLOCKED: &str = "Command blocked by PreToolUse hook";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Ended(Outcome),
    Running {
        session: Key,
    },
    Refused {
        by_user: bool,
    },
    /// No wrapper that tells.
    Plain,
}

pub(super) fn ended(code: i32, body: &str) -> Status {
    let timed_out = code == 124 && body.starts_with("command timed out");
    Status::Ended(if timed_out { Outcome::Stopped(Some(code)) } else { Outcome::Exited(code) })
}

/// Splits at the first `Output:` line, since the body can imitate a header.
pub(super) fn header_and_body(text: &str) -> Option<(&str, &str)> {
    const FIRST_LINES: &[&str] =
        &["Chunk ID: ", "Exit code: ", "Wall time", "Command: ", "Script "];
    FIRST_LINES.iter().any(|start| text.starts_with(start)).then_some(())?;
    memchr::memchr_iter(b'\n', text.as_bytes()).find_map(|end| {
        let body = text[end..].strip_prefix("\nOutput:")?;
        Some((&text[..end], body.strip_prefix('\n').unwrap_or(body)))
    })
}

pub(super) fn unwrap(text: &str) -> (Status, std::borrow::Cow<'_, str>) {
    if let Some((header, body)) = header_and_body(text) {
        let status = |line: &str| match line.strip_prefix("Process running with session ID ") {
            Some(session) => Some(Status::Running { session: key_of(session.trim()) }),
            None => {
                let code = line
                    .strip_prefix("Exit code: ")
                    .or_else(|| line.strip_prefix("Process exited with code "))?;
                Some(ended(leading_number(code)?, body))
            }
        };
        return (header.lines().rev().find_map(status).unwrap_or(Status::Plain), body.into());
    }
    if let Some((status, body)) = debug_dump(text) {
        return (status, body.into());
    }
    const DENIALS: &[&str] = &[
        "exec_command failed",
        "execution error:",
        "failed to parse function arguments",
        "approval policy is",
        "patch rejected",
        "exec command rejected",
        "unsupported call",
        BLOCKED,
        "Tool call blocked by PreToolUse hook",
    ];
    let first_line = text.lines().next().unwrap_or_default();
    if first_line.trim_end_matches(['"', '\\', ')', ' ', '}']).ends_with("rejected by user") {
        (Status::Refused { by_user: true }, "".into())
    } else if DENIALS.iter().any(|start| text.starts_with(start))
        || first_line.contains("` rejected: ")
    {
        (Status::Refused { by_user: false }, text.into())
    } else if text == "aborted"
        || text.lines().take(2).any(|line| line.starts_with("aborted by user"))
    {
        (Status::Ended(Outcome::Stopped(None)), "".into())
    } else if text.starts_with("failed in sandbox") {
        (Status::Ended(Outcome::Failed), text.into())
    } else {
        (Status::Plain, text.into())
    }
}

/// A failure that the sandbox may have caused is logged as Rust's debug print of the result.
fn debug_dump(text: &str) -> Option<(Status, String)> {
    const STARTS: &[&str] = &["failed in sandbox", "exec_command failed", "execution error:"];
    STARTS.iter().any(|start| text.starts_with(start)).then_some(())?;
    let (before, dump) = text.split_once("ExecToolCallOutput { exit_code: ")?;
    // Inside a `message: "…"` it is escaped once more.
    let dump = if before.contains("message: \"") { unescape_debug(dump) } else { dump.to_owned() };
    let code = leading_number(&dump)?;
    let body = dump
        .split_once("aggregated_output: StreamOutput { text: \"")
        .map(|(_, body)| unescape_debug(body));
    let timed_out =
        dump.rsplit_once("timed_out: ").is_some_and(|(_, flag)| flag.starts_with("true"));
    Some((
        Status::Ended(if timed_out { Outcome::Stopped(Some(code)) } else { Outcome::Exited(code) }),
        body.unwrap_or_default(),
    ))
}

/// The contents of a debug-printed string, up to its closing quote.
fn unescape_debug(text: &str) -> String {
    super::javascript::string_contents(text, '"').0
}

/// A session's id is a number in one place and a string in another.
pub(super) fn session_key(id: Json) -> Option<Key> {
    id.exists().then(|| key_of(id.spelt_out()))
}
