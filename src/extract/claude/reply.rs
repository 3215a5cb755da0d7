//! Tool results. A result does not name its tool, so it is read without knowing it.

use std::fmt::Write;

use super::failure::{self, Verdict};
use super::{files, tasks};
use crate::diff::Hunks;
use crate::extract::command_line::{Key, key_of};
use crate::extract::jsonl::{Json, Reading};
use crate::extract::markup::between;
use crate::extract::paths::LOST_END;
use crate::trace::{Outcome, Text};

pub(super) struct Reply {
    pub verdict: Verdict,
    /// The output, or for a refusal its reason.
    pub text: Text,
    pub extra: Extra,
}

pub(super) enum Extra {
    None,
    /// The text as whole lines without numbers, in case it is that of a task's file.
    Lines(Text),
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
    /// As approved: the user may have edited it.
    Plan(Text),
}

pub(super) fn read(block: Json, detail: Json, record: Json, reading: &mut Reading) -> Reply {
    let content = block.get("content");
    if block.flag("is_error") {
        reading.within([content, record.get("userFeedback")], |reading| {
            failure(without_reminder(&content.joined_text()), record, reading)
        })
    } else if detail.get("shellId").exists() || detail.get("task").exists() {
        poll(detail, reading)
    } else {
        success(content, detail, reading)
    }
}

fn success(content: Json, detail: Json, reading: &mut Reading) -> Reply {
    let log = reading.log_path;
    let text =
        reading.within(sources(content, detail), |it| it.keep(|| output(content, detail, log)));
    // In a subagent's log a success has no details, and the text must tell.
    let told = if detail.exists() { "" } else { content.texts().next().unwrap_or_default() };
    let mut outcome = Outcome::Exited(0);
    let extra = if let Some(task) =
        detail.first_text(&["backgroundTaskId", "taskId"]).or_else(|| background_task(told))
    {
        outcome = Outcome::Unknown;
        Extra::Backgrounded { task: key_of(task) }
    } else if let Some(id) = detail.get("agentId").str() {
        Extra::Subagent(id.into())
    } else if let patch = detail.get("structuredPatch")
        && patch.items().next().is_some()
    {
        let hunks = reading.within([patch], |it| it.keep(|| applied_change(patch)));
        Extra::Edited { created: false, hunks }
    } else if detail.text("type") == "create" || told.starts_with("File created successfully") {
        Extra::Edited { created: true, hunks: Text::Empty }
    } else if detail.get("notebook_path").exists() {
        let [old, new] = ["original_file", "updated_file"].map(|key| detail.text(key));
        let hunks = reading.keep(|| changed_lines(old, new));
        if new.is_empty() { Extra::None } else { Extra::Edited { created: false, hunks } }
    } else if !detail.text("plan").is_empty() {
        Extra::Plan(reading.keep(|| detail.text("plan")))
    } else if let Some(plan) = approved_plan(told) {
        Extra::Plan(reading.keep(|| plan))
    } else {
        Extra::Lines(reading.keep(|| unnumbered(&output(content, detail, log))))
    };
    if detail.flag("interrupted") {
        outcome = Outcome::Stopped(None);
    } else if detail.get("returnCodeInterpretation").exists() {
        // Not zero, though the client deems it harmless: `grep` found nothing, say.
        outcome = Outcome::Failed;
    }
    Reply { verdict: Verdict::Ran(outcome), text, extra }
}

fn approved_plan(text: &str) -> Option<&str> {
    let (_, plan) = text.strip_prefix("User has approved")?.split_once("\n## Approved Plan")?;
    Some(plan.split_once('\n')?.1)
}

fn unnumbered(text: &str) -> String {
    let is_number = |it: &str| it.trim_start_matches(' ').parse::<u32>().is_ok();
    let lines = text.lines().map(|line| {
        line.split_once(['\t', '→']).filter(|(it, _)| is_number(it)).map_or(line, |(_, rest)| rest)
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn background_task(text: &str) -> Option<&str> {
    let starts = ["Command running in background with ID: ", "Monitor started (task "];
    let id = match starts.iter().find_map(|start| text.strip_prefix(start)) {
        Some(id) => id,
        None => {
            text.lines()
                .next_back()?
                .strip_prefix("Command did not complete")?
                .split_once("(ID: ")?
                .1
        }
    };
    id.split(['.', ',', ')', '\n']).next()
}

/// What [`output`] is made of. The details may hold a whole file, and either may copy the other.
fn sources<'a>(content: Json<'a>, detail: Json<'a>) -> impl Iterator<Item = Json<'a>> {
    let is_copy = detail.get("stdout").is_string() && content.starts_untagged();
    let details = ["stdout", "stderr", "answers", "annotations", "persistedOutputPath"];
    content.text_values().filter(move |_| !is_copy).chain(details.map(|key| detail.get(key)))
}

fn output(content: Json, detail: Json, log: &std::path::Path) -> String {
    if detail.get("answers").is_object() {
        let answers = detail.get("answers").members();
        let pairs = answers.map(|(question, answer)| {
            let answer = answer.spelt_out();
            match detail.get("annotations").under(question).text("notes").trim() {
                note if answer.contains(note) => format!("Q: {question}\nA: {answer}"),
                note => format!("Q: {question}\nA: {answer}\nNote: {note}"),
            }
        });
        let noted = detail.get("annotations").members().filter_map(|(question, beside)| {
            let is_unanswered = !detail.get("answers").under(question).exists();
            let note = beside.first_text(&["notes"]).filter(|_| is_unanswered)?;
            Some(format!("Q: {question}\nNote: {note}"))
        });
        return pairs.chain(noted).collect::<Vec<_>>().join("\n");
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
        kept.push_str(LOST_END);
    }
    kept
}

pub(super) fn merged(streams: [&str; 2]) -> String {
    streams.into_iter().filter(|stream| !stream.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The client appends reminders on lines of their own.
pub(super) fn without_reminder(mut text: &str) -> &str {
    while text.trim_end().ends_with("</system-reminder>") {
        let Some((before, _)) = text.rsplit_once("<system-reminder>") else { break };
        if !before.is_empty() && !before.ends_with('\n') {
            break;
        }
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

/// A notebook's other lines may be whole images.
fn changed_lines(old: &str, new: &str) -> String {
    let hunks = Hunks::between(old, new);
    hunks.as_str().split_inclusive('\n').filter(|line| !line.starts_with(' ')).collect()
}

fn poll(detail: Json, reading: &mut Reading) -> Reply {
    let task = if detail.get("task").exists() { detail.get("task") } else { detail };
    let text = reading.keep(|| {
        merged([task.first_text(&["stdout", "output"]).unwrap_or_default(), task.text("stderr")])
    });
    let outcome = tasks::outcome(task.text("status"), task.get("exitCode").number());
    Reply { verdict: Verdict::Ran(Outcome::Exited(0)), text, extra: Extra::Polled(outcome) }
}

fn failure(message: &str, record: Json, reading: &mut Reading) -> Reply {
    let (verdict, text) = failure::judge(message, record);
    let text = if text.is_empty() { Text::Empty } else { reading.keep(|| text) };
    Reply { verdict, text, extra: Extra::None }
}
