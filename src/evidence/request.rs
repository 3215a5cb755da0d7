//! What to gather.

use std::path::PathBuf;

use crate::Redactor;
use crate::client::{Address, Client};
use crate::extract::{Candidate, ScanOptions, Sessions, Stores};
use crate::repo::Fingerprint;

/// The sessions that are known beforehand.
pub(crate) enum Start {
    /// Each with its number; 0 is the main session's. With none, the search finds all.
    Logs(Vec<(u32, Address)>),
    /// The main session, which had to be read to be chosen.
    Read(Box<Sessions>),
}

impl From<Address> for Start {
    fn from(session: Address) -> Self {
        Self::Logs(vec![(0, session)])
    }
}

#[derive(Default)]
pub(crate) struct Request<'a> {
    /// Folders in the repositories. If empty, those that the work touched.
    pub repos: Vec<PathBuf>,
    /// The diff starts from the merge base with this ref.
    pub base: Option<String>,
    /// The change is this commit or range alone.
    pub commit: Option<String>,
    /// Where to look for further sessions that have a part in the change.
    pub history: Option<&'a Stores>,
    /// The sessions there, if they have been listed already.
    pub listed: Option<Vec<Candidate>>,
    /// Only this client's are looked at.
    pub client: Option<Client>,
    /// The agent's name in `AGENT_HANDOFF.md`, if it is not its client's.
    pub agent: Option<String>,
    /// Where the bundle will be written, which is no part of the work.
    pub destination: Option<PathBuf>,
    /// Each repository as the bundle that is being renewed has it.
    pub earlier: Vec<(PathBuf, Fingerprint)>,
    /// The caller's folder.
    pub cwd: Option<PathBuf>,
    /// A repository of dotfiles there is no project, and a page does not spell it out.
    pub home: Option<PathBuf>,
    /// Stands in for the rules of the repositories' settings.
    pub redactor: Option<Redactor>,
    /// What the client says that its agent said last. The log may not have it yet.
    pub last_words: Option<String>,
    pub scan: ScanOptions,
}
