//! Finds logs, parses their lines in parallel and folds the records into a [`Trace`].
//!
//! Each client has a submodule, and nothing outside it knows that client's field names.

mod claude;
mod codex;
mod discover;
mod head;
mod hunks;
mod json;
mod log_file;
mod mapping;
mod paths;
mod reading;
mod recorder;
mod repair;
mod scan;
mod settle;
mod sieve;

use std::path::Path;

pub(crate) use discover::{Candidate, Shelves, starting_folder};
pub(crate) use mapping::explain_shrunken_logs;
pub(crate) use paths::resolve;
pub(crate) use scan::Pace;

use crate::Result;
use crate::trace::{Client, Text, Texts, Trace};
use log_file::LogFile;
use recorder::Recorder;
use scan::Logs;

/// Whether a file is some session's log.
pub(crate) fn is_log(path: &Path) -> bool {
    LogFile::open(path).is_ok_and(|log| head::is_log(&log))
}

/// A trace, with the logs that its texts lie in.
pub(crate) struct Session {
    pub trace: Trace,
    logs: Logs,
}

impl Session {
    /// Reads the log at `path`, with its history and its subagents.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::open_at(path, Pace::default())
    }

    pub(crate) fn open_at(path: &Path, pace: Pace) -> Result<Self> {
        let log = LogFile::open(path)?;
        let client = head::identify(&log)?;
        let mut logs = Logs::new(client, log, pace);
        let mut recorder = Recorder::new(client);
        match client {
            Client::Claude => claude::record(&mut logs, &mut recorder)?,
            Client::Codex => codex::record(&mut logs, &mut recorder)?,
        }
        let mut trace = settle::settle(recorder, &logs);
        logs.describe(&mut trace.source);
        Ok(Self { trace, logs })
    }
}

impl Texts for Session {
    fn read(&self, text: &Text) -> String {
        self.logs.read(text)
    }
}

impl Texts for Logs {
    fn read(&self, text: &Text) -> String {
        let quoted = |quote| match self.client {
            Client::Claude => self.read_back::<claude::Claude>(quote),
            Client::Codex => self.read_back::<codex::Codex>(quote),
        };
        without_reasoning(match text {
            Text::Empty => String::new(),
            Text::Logged(quote) => quoted(quote),
            Text::Joined(quotes) => quotes.iter().map(quoted).collect(),
            Text::Inline(text) => text.to_string(),
        })
    }
}

/// An agent that prints a log, its own included, puts reasoning into a command's output.
fn without_reasoning(text: String) -> String {
    let holds_reasoning =
        |text: &str| claude::quotes_reasoning(text) || codex::quotes_reasoning(text);
    if !holds_reasoning(&text) {
        return text;
    }
    let shown =
        |line| if holds_reasoning(line) { "[a log record of reasoning, left out]\n" } else { line };
    text.split_inclusive('\n').map(shown).collect()
}
