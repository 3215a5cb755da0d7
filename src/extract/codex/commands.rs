//! One thread's commands, which calls, polls, scripts and events all tell of.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::status::Status;
use super::tools::Shell;
use crate::extract::command_line::{CommandLine, Key};
use crate::extract::paths::resolve;
use crate::extract::recorder::{Place, Recorder};
use crate::trace::Text;

#[derive(Default)]
pub(super) struct Commands {
    pub recorder: Recorder,
    pub cwd: Arc<str>,
    /// Commands by the id of their call and of their session, until their event comes.
    pub by_key: FxHashMap<Key, usize>,
    /// Commands that an event has told of. It is fuller than any output.
    pub reported: FxHashSet<usize>,
    /// Commands that started a shell to type into.
    pub shells: FxHashSet<usize>,
}

impl Commands {
    pub(super) fn folder(&self, relative: &str) -> Arc<str> {
        if relative.is_empty() || *relative == *self.cwd {
            self.cwd.clone()
        } else {
            resolve(&self.cwd, relative)
        }
    }

    pub(super) fn start(&mut self, place: Place, shell: Shell) -> usize {
        let cwd = self.folder(&shell.folder);
        let index = self.recorder.start_command(place, shell.line, cwd);
        self.shells.extend(shell.is_interactive.then_some(index));
        index
    }

    /// The command that a poll asks after. A line typed into a shell is a command of its own,
    /// whose exit status the log does not have.
    pub(super) fn poll(
        &mut self,
        place: Place,
        session: Option<Key>,
        typed: Option<CommandLine>,
    ) -> Option<usize> {
        let index = *self.by_key.get(&session?)?;
        if let Some(line) = typed.filter(|_| self.shells.contains(&index)) {
            let cwd = self.recorder.command(index).cwd.clone();
            self.recorder.start_command(place, line, cwd);
        }
        Some(index)
    }

    pub(super) fn update(&mut self, place: Place, index: usize, status: Status, output: Text) {
        if self.reported.contains(&index) {
            return;
        }
        match status {
            Status::Ended(outcome) => self.recorder.end_command(index, outcome, place),
            Status::Running { session } => drop(self.by_key.insert(session, index)),
            Status::Refused { by_user } => {
                return self.recorder.refuse_command(index, by_user, output);
            }
            Status::Plain => {}
        }
        self.recorder.append_output(index, output);
    }
}
