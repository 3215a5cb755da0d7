//! What casefile asks of the reader of a client's logs.

use std::io;
use std::path::{Path, PathBuf};

use super::jsonl::{Json, LogFile, Logs, any_value};
use super::recorder::Recorder;
use crate::client::{Address, Client};
use crate::trace::{LoggedGit, Quote};
use crate::{Error, Result};

pub(super) trait Reader: Sync {
    /// The logs in a store, by their names alone. An id that the name does not tell stays empty.
    fn list(&self, store: &Store) -> Vec<Address>;

    /// Reads just enough of a session to choose between several.
    fn look_at(&self, address: Address) -> io::Result<Candidate>;

    /// The sessions in a file that holds many whose ids start with `prefix`, newest first. `None`
    /// for any other file.
    fn sessions_in(&self, _file: &Path, _prefix: &str) -> Option<Result<Vec<Candidate>>> {
        None
    }

    /// One session out of a file that holds many, as JSON Lines. `None` for any other file.
    fn take_out(&self, _address: &Address) -> Option<Result<LogFile>> {
        None
    }

    /// When one of its logs was begun, where that is cheap to tell.
    fn begun(&self, _log: &Path) -> Option<i64> {
        None
    }

    /// When the session started the command that it now waits for. It tells the calling agent's
    /// session where no variable does.
    fn waiting_since(&self, _session: &Candidate) -> Option<i64> {
        None
    }

    /// For a client whose log may lag by seconds: whether it shows the command that runs casefile.
    fn has_caught_up(&self, _log: &Path) -> bool {
        true
    }

    /// Whether a file that starts like this is one of its logs, though not in JSON Lines.
    fn opens_document(&self, _start: &[u8]) -> bool {
        false
    }

    /// The log in the form that [`Self::read`] scans.
    fn as_lines(&self, log: LogFile) -> Result<LogFile> {
        Ok(log)
    }

    /// What one record says about the file that it stands in.
    fn sign(&self, record: Json) -> Option<Sign>;

    /// Stricter than [`Self::sign`], for JSON that may be anything.
    fn is_record(&self, record: Json) -> bool;

    /// Whether a text holds reasoning as the log writes it.
    fn quotes_reasoning(&self, text: &str) -> bool;

    /// How those lines of an indented log start that give it away, such as those of reasoning.
    fn indented_marks(&self) -> &'static [&'static str] {
        &[]
    }

    /// Records a session, with its history and its subagents.
    fn read(&self, logs: &mut Logs) -> Result<Recorder>;

    fn read_back(&self, logs: &Logs, quote: &Quote) -> String;

    /// The keys under which a record has a tool's input or a change that was applied, each
    /// with its quotes and its colon.
    fn call_keys(&self) -> &'static [&'static str];

    /// Whether `test` holds for the input of any call of a session or of its subagents, as logged.
    /// A log that cannot be read is an error only if no other settles it.
    fn any_call(&self, session: &Candidate, test: &(dyn Fn(&[u8]) -> bool + Sync)) -> Result<bool> {
        let path = &session.address.path;
        let inner = self.inner_logs(path);
        let mut verdict = Ok(false);
        for log in std::iter::once(path).chain(&session.parts).chain(&inner) {
            match any_value(log, self.call_keys(), test) {
                Ok(true) => return Ok(true),
                // A packed log that was cut short is read as far as it goes.
                Err(cause) if cause.kind() != io::ErrorKind::UnexpectedEof => {
                    verdict = Err(Error::io("read the log", log, cause))
                }
                _ => {}
            }
        }
        verdict
    }

    /// The logs of a session's subagents that [`Self::list`] leaves out.
    fn inner_logs(&self, _log: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The files that hold outputs too long for their records.
    fn side_files(&self, _log: &LogFile) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// Where one client keeps its logs.
pub(crate) struct Store {
    pub client: Client,
    /// Or the one database that a variable names.
    pub folder: PathBuf,
    /// Stands in for the folder.
    pub pattern: Option<globset::Glob>,
}

impl Store {
    /// The files that match the pattern, else those that `usual` finds in the folder.
    pub(super) fn addresses(
        &self,
        usual: fn(&Path) -> Vec<PathBuf>,
        id_of: fn(&Path) -> &str,
    ) -> Vec<Address> {
        let matching = |pattern: &globset::Glob| {
            let paths = crate::files::matching(pattern.glob(), true).into_iter();
            paths.filter(|path| path.is_file()).collect()
        };
        let paths = self.pattern.as_ref().map_or_else(|| usual(&self.folder), matching);
        let address =
            |path: PathBuf| Address { client: self.client, id: id_of(&path).to_owned(), path };
        paths.into_iter().map(address).collect()
    }
}

/// A session that has not been read yet.
#[derive(Clone, Default)]
pub(crate) struct Candidate {
    pub address: Address,
    /// The folder in which it started.
    pub cwd: String,
    /// The one in which it ended, where that is cheap to tell.
    pub last_cwd: String,
    /// Of its last record, in milliseconds. File times are not used: sync tools reset them.
    pub time: i64,
    pub git: LoggedGit,
    /// It was started without a terminal and could not write, as by `review` and `ask`.
    pub read_only: bool,
    /// Set by [`super::Project::sort_out`].
    pub tie: Tie,
    pub(super) role: Role,
    /// Listed logs that are a part of it: its subagents', and its own from before an undo.
    pub(super) parts: Vec<PathBuf>,
}

impl Candidate {
    /// Neither a subagent's nor empty.
    pub(crate) fn is_session(&self) -> bool {
        self.role == Role::Session
    }
}

/// What a session has to do with a project.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tie {
    /// It started or ended in this checkout.
    Checkout,
    /// In another worktree, in a removed one, or in the project's folder before that was moved.
    Worktree,
    /// Only its whole log can tell.
    #[default]
    Unknown,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) enum Role {
    Session,
    /// With the id of the session or the subagent that started it.
    Subagent(String),
    /// Nothing but bookkeeping.
    #[default]
    Empty,
}

pub(super) enum Sign {
    Log,
    /// Another of the client's files, described to complete "it is …".
    Other(&'static str),
}

/// `what` is as in [`Sign::Other`].
pub(super) fn not_a_log(path: &Path, what: &str) -> Error {
    Error::new(format!("{} is not a session log: it is {what}", path.display())).with_hint(
        "casefile reads the logs that coding clients write by themselves; `casefile list` shows them",
    )
}
