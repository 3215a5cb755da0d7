//! The checks that were run, each with the result that the log gives it.

use std::fmt;
use std::path::Path;

use regex::regex;

use super::Inline;
use super::inline::CODE_LIMIT;
use crate::audit::{self, Run, Verdict};
use crate::trace::{Command, Texts, Trace};
use crate::{Redactor, lanes};

#[derive(Clone)]
pub(crate) struct Gate {
    command: Inline,
    /// `None` where no exit code speaks for the check.
    exit: Option<i32>,
    pub verdict: Verdict,
    /// When it ran, in milliseconds since the Unix epoch.
    pub time: Option<i64>,
    pub notes: Vec<String>,
}

/// A log, for looking gates up in.
#[derive(Clone, Copy)]
pub(super) struct Log<'a> {
    /// The project, from which paths are told.
    pub root: &'a Path,
    pub trace: &'a Trace,
    pub texts: &'a dyn Texts,
}

/// The latest run of each check, then each `named` command that is not among them.
pub(super) fn gates(
    log: Option<Log>,
    latest: &[Run],
    named: &[String],
    by: &Redactor,
) -> Vec<Gate> {
    let unseen = |command: &String, why: &str| Gate {
        command: Inline::code(command, by),
        exit: None,
        verdict: Verdict::Unknown,
        time: None,
        notes: vec![why.to_owned()],
    };
    let Some(log) = log else {
        return named.iter().map(|command| unseen(command, "no log was read")).collect();
    };
    let lines = latest.chunk_by(|one, other| one.command == other.command);
    let mut gates: Vec<_> = lines.map(|runs| log.gate(runs[0].command, runs, by)).collect();
    let mut all_runs = None;
    for command in named {
        match log.last_run_of(command) {
            None => gates.push(unseen(command, "the log shows no such command")),
            Some(index) if latest.iter().any(|run| run.command == index) => {}
            Some(index) => {
                let all = all_runs.get_or_insert_with(|| audit::runs(log.trace, log.texts));
                let runs: Vec<_> = all.iter().filter(|run| run.command == index).copied().collect();
                gates.push(log.gate(index, &runs, by));
            }
        }
    }
    gates
}

impl Log<'_> {
    fn last_run_of(self, wanted: &str) -> Option<usize> {
        let is_wanted = |line: String| line.split_whitespace().eq(wanted.split_whitespace());
        let mut commands = self.trace.commands.iter();
        commands.rposition(|it| !it.step.rewound && is_wanted(self.texts.read(&it.line)))
    }

    /// `runs` is empty for a command that is no check known to casefile.
    fn gate(self, index: usize, runs: &[Run], redactor: &Redactor) -> Gate {
        let command = &self.trace.commands[index];
        let code = |text: &str| Inline::code(text, redactor);
        let line = self.texts.read(&command.line);
        let runners: Vec<_> = runs.iter().map(|run| run.runner(self.trace)).collect();
        let runners = code(&runners.join(", "));
        // In a script, the check may stand far behind the part that fits on a line.
        let is_script = !runs.is_empty() && (line.trim().contains('\n') || line.len() > CODE_LIMIT);
        let folder = lanes::locate(self.root, Path::new(&*command.cwd));
        let verdict = verdict(command, runs);
        let (exit, doubt) = result(verdict, command.outcome.exit(), &runners);
        let notes = [
            Some(format!("{}{}", if is_script { "within " } else { "" }, command.step.id)),
            (!folder.is_empty()).then(|| format!("in {}", code(&folder))),
            doubt,
            self.is_stale(command, runs).then(|| "files were edited after it".into()),
        ];
        Gate {
            command: if is_script { runners } else { code(&line) },
            exit,
            verdict,
            time: Some(command.step.time).filter(|&time| time != 0),
            notes: notes.into_iter().flatten().collect(),
        }
    }

    fn is_stale(self, command: &Command, runs: &[Run]) -> bool {
        match runs {
            [] => self.trace.edits.last().is_some_and(|it| it.step.order > command.step.order),
            runs => runs.iter().any(|run| run.stale),
        }
    }
}

/// The line's exit code where it speaks for the check, and what the reader must know besides.
fn result(verdict: Verdict, exit: Option<i32>, runners: &Inline) -> (Option<i32>, Option<String>) {
    match (verdict, exit) {
        (Verdict::Unknown, _) => (None, Some("the log does not show its result".into())),
        (Verdict::Failed, Some(0)) => (None, Some("the output shows a failure".into())),
        (Verdict::Failed, None) => (None, Some("it failed, with no code in the log".into())),
        (Verdict::Failed, _) | (Verdict::Passed, Some(0)) => (exit, None),
        (Verdict::Passed, _) => (exit, Some(format!("{runners} itself passed"))),
    }
}

fn verdict(command: &Command, runs: &[Run]) -> Verdict {
    let any = |verdict| runs.iter().any(|run| run.verdict == verdict);
    if any(Verdict::Failed) || runs.is_empty() && command.outcome.failed() {
        Verdict::Failed
    } else if any(Verdict::Unknown) || runs.is_empty() && !command.outcome.succeeded() {
        Verdict::Unknown
    } else {
        Verdict::Passed
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let result = self.exit.map_or("unverifiable".to_owned(), |code| format!("exit {code}"));
        write!(f, "{} → {result} ({})", self.command, self.notes.join(", "))
    }
}

/// Reads back the result of a gate's line, also one that was typed. `None` if it gives none.
pub(crate) fn verdict_in(line: &str) -> Option<Verdict> {
    let result = regex!(r"(?:→|->)(?i-u:\s*(?:exit (?:code )?(-?\d+)|unverifiable))");
    Some(match result.captures_iter(line).last()?.get(1) {
        Some(code) if code.as_str() == "0" => Verdict::Passed,
        Some(_) => Verdict::Failed,
        None => Verdict::Unknown,
    })
}
