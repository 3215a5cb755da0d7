//! How a command ended and what it printed, from the text that the model was given.
//!
//! A failed command has the status `success` too. The facts are in the text's last lines.

use std::path::Path;

use super::files;
use crate::extract::acts::{Act, Verdict};
use crate::extract::command_line::key_of;
use crate::extract::jsonl::Json;
use crate::extract::markup::{between, leading_number};
use crate::trace::Outcome;

const CUT: &str = "Output too large. Showing first ";
const MASKED: &str = "<tool_output_masked>\n";

/// Whether [`verdict_of`] needs what the user was shown: a command may print such a line itself.
fn is_in_doubt(response: &str) -> bool {
    let mut last = unwrapped(response).lines().rev().take(3);
    !is_verbose(response)
        && last.any(|line| line.starts_with("Exit Code: ") || line.starts_with("Signal: "))
}

/// Older versions write each line of the trailer, whether or not it has anything to say.
fn is_verbose(response: &str) -> bool {
    response.starts_with("Command: ")
}

/// The verdict, and the output.
pub(super) fn verdict_of<'t>(response: &'t str, display: Json) -> (Verdict, &'t str) {
    let text = unwrapped(response);
    if let Some((outcome, output)) = trailer(text, is_in_doubt(response).then(|| shown(display))) {
        return (Verdict::Ran(outcome), output);
    }
    let starts = ["Command moved to background (PID: ", "Command is running in background. PID: "];
    let pid = starts.iter().find_map(|start| leading_number::<u32>(text.strip_prefix(start)?));
    let after = |words| text.split_once(words).map_or("", |(_, output)| output);
    match pid {
        Some(pid) => (Verdict::Running(key_of(pid.to_string())), after("Initial output:\n")),
        None if text.starts_with("Command was ") => (Verdict::STOPPED, after("cancelled:\n")),
        None => (Verdict::Ran(Outcome::Unknown), text),
    }
}

fn trailer(text: &str, shown: Option<String>) -> Option<(Outcome, &str)> {
    let (mut rest, last) = text.rsplit_once('\n')?;
    last.strip_prefix("Process Group PGID: ")?;
    let printed_last = shown.as_deref().and_then(|it| it.trim_end().lines().next_back());
    let mut take = |label: &str| {
        let (before, line) = rest.rsplit_once('\n')?;
        let is_printed = printed_last == Some(line) && !before.trim_end().ends_with(line);
        line.strip_prefix(label).filter(|_| !is_printed).inspect(|_| rest = before)
    };
    take("Background PIDs: ");
    let is_killed = take("Signal: ").is_some_and(|signal| !matches!(signal, "0" | "(none)"));
    let outcome = match take("Exit Code: ").map(leading_number) {
        Some(Some(code)) if code != 0 => Outcome::Exited(code),
        _ if is_killed => Outcome::Failed,
        Some(None) => Outcome::Unknown,
        _ => Outcome::Exited(0),
    };
    let output = match is_verbose(text) {
        true => rest.split_once("\nOutput: ")?.1.trim_end_matches("\nError: (none)"),
        false => rest.strip_prefix("Output: ").unwrap_or(rest),
    };
    Some((outcome, if output == "(empty)" { "" } else { output }))
}

/// Without the client's note on a cut, and its tags.
fn unwrapped(response: &str) -> &str {
    let text = match response.strip_prefix(MASKED) {
        Some(rest) => rest.rsplit_once("\n\nOutput too large.").map_or(rest, |(kept, _)| kept),
        None if response.starts_with(CUT) => {
            response.split_once('\n').map_or(response, |(_, kept)| kept)
        }
        None => response,
    };
    untagged(text)
}

/// The client puts tags around what comes from outside.
pub(super) fn untagged(response: &str) -> &str {
    let text = response.strip_prefix("<untrusted_context>\n").unwrap_or(response);
    text.strip_suffix("\n</untrusted_context>").unwrap_or(text)
}

/// The whole of an output that was cut for the model: from its file, else as the user saw it.
pub(super) fn uncut(response: &str, display: Json, log: &Path) -> Option<String> {
    let saved = || {
        let path = between(response.strip_prefix(CUT)?, "For full output see: ", "\n")?;
        Some(verdict_of(&files::recorded(log, path, "tool-outputs")?, display).1.to_owned())
    };
    let is_cut = response.starts_with(CUT) || response.starts_with(MASKED);
    is_cut.then(|| saved().or_else(|| Some(shown(display)).filter(|it| !it.is_empty())))?
}

/// What the user saw: a string, or a terminal's rows of cells.
pub(super) fn shown(display: Json) -> String {
    let rows = display.items().map(|row| row.texts().collect::<String>().trim_end().to_owned());
    display
        .str()
        .map_or_else(|| rows.collect::<Vec<_>>().join("\n").trim_end().to_owned(), str::to_owned)
}

/// The commands that a list of background processes shows to have ended.
pub(super) fn ended(list: &str) -> impl Iterator<Item = Act> {
    list.strip_prefix("- [PID ").unwrap_or_default().split("\n- [PID ").filter_map(|process| {
        let (pid, rest) = process.split_once("] EXITED: ")?;
        let (_, status) = rest.rsplit_once('`')?;
        let code = status.strip_prefix(" (Exit Code: ").and_then(leading_number);
        let outcome = match code {
            _ if status.contains("(Signal: ") => Outcome::Stopped(code.filter(|&it| it != 0)),
            _ => Outcome::Exited(code?),
        };
        Some(Act::TaskEnded(key_of(pid), outcome))
    })
}
