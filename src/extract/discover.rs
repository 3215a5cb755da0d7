//! Finds the logs on this machine, and reads just enough of each to choose between them.

use std::fs::File;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::json::Json;
use super::log_file::{self, LogFile};
use super::sieve::{Shape, only};
use super::{claude, codex, head};
use crate::trace::Client;

/// Where the clients keep their logs.
pub(crate) struct Shelves {
    /// Claude Code's `projects` folder, or one project in it.
    pub claude: PathBuf,
    pub codex_home: PathBuf,
    /// Stands in for the folders under `codex_home`.
    pub codex_glob: Option<glob::Pattern>,
}

/// A session's log.
pub(crate) struct Candidate {
    pub path: PathBuf,
    pub client: Client,
    /// The folder in which the session started.
    pub cwd: String,
    /// Of its last record, in milliseconds. File times are not used: sync tools reset them.
    pub time: i64,
}

/// What a log says of itself near its start.
pub(super) struct Opening {
    pub cwd: String,
    pub is_subagent: bool,
}

impl Shelves {
    /// The sessions of one client or both whose starting folder is `wanted`, newest first.
    pub(crate) fn sessions(
        &self,
        client: Option<Client>,
        wanted: impl Fn(&str) -> bool + Sync,
    ) -> Vec<Candidate> {
        let clients = [Client::Claude, Client::Codex].into_iter();
        let clients = clients.filter(|&each| client.is_none_or(|client| client == each));
        let files: Vec<_> = clients
            .flat_map(|client| self.files(client).into_iter().map(move |path| (client, path)))
            .collect();
        let session = |(client, path): (Client, PathBuf)| {
            let opening = opening(client, &path)
                .filter(|opening| !opening.is_subagent && wanted(&opening.cwd))?;
            Some(Candidate { time: last_time(&path), path, client, cwd: opening.cwd })
        };
        let mut found: Vec<_> = files.into_par_iter().filter_map(session).collect();
        found.sort_by(|a, b| (b.time, &b.path).cmp(&(a.time, &a.path)));
        found
    }

    /// The current log of the session or thread with this id.
    pub(crate) fn session(&self, client: Client, id: &str) -> Option<Candidate> {
        let is_named = |path: &PathBuf| match client {
            Client::Claude => path.file_stem().is_some_and(|stem| stem == id),
            Client::Codex => codex::is_of_thread(path, id),
        };
        let candidate = |path: PathBuf| {
            let cwd = opening(client, &path).map(|opening| opening.cwd).unwrap_or_default();
            Candidate { time: last_time(&path), path, client, cwd }
        };
        self.files(client)
            .into_iter()
            .filter(is_named)
            .map(candidate)
            .max_by_key(|found| (found.time, found.path.clone()))
    }

    fn files(&self, client: Client) -> Vec<PathBuf> {
        match (client, &self.codex_glob) {
            (Client::Claude, _) => claude::sessions_in(&self.claude),
            (Client::Codex, None) => codex::rollouts_in_home(&self.codex_home),
            (Client::Codex, Some(pattern)) => glob::glob(pattern.as_str())
                .into_iter()
                .flatten()
                .flatten()
                .filter(|path| path.is_file())
                .collect(),
        }
    }
}

/// The folder in which a session started, from its first records. A pipe cannot be read twice.
pub(crate) fn starting_folder(log: &Path) -> Option<String> {
    let client = log.is_file().then(|| first_in(log, &Shape::All, head::client_of))??;
    opening(client, log).map(|opening| opening.cwd)
}

fn opening(client: Client, path: &Path) -> Option<Opening> {
    match client {
        Client::Claude => first_in(path, &claude::OPENING, claude::opening),
        Client::Codex => first_in(path, &codex::OPENING, codex::opening),
    }
}

fn last_time(path: &Path) -> i64 {
    const TIME: Shape = only(&[("timestamp", Shape::All)]);
    let time = |record: Json| record.get("timestamp").time();
    // Only logs that have long been idle are packed, so their first time ranks them well enough.
    let found = if path.extension().is_some_and(|extension| extension == "zst") {
        first_in(path, &TIME, time)
    } else {
        LogFile::open(path).ok().and_then(|log| head::last(&log, &TIME, time))
    };
    found.unwrap_or_default()
}

/// [`head::first`] of a file, of which no more is unpacked than is read.
fn first_in<T>(path: &Path, shape: &Shape, ask: impl FnMut(Json) -> Option<T>) -> Option<T> {
    head::first(&mut log_file::unpacked(File::open(path).ok()?).ok()?, shape, ask).ok()?
}

/// The files down to `depth` levels under `folder` whose names pass `wanted`, in name order.
pub(super) fn files_in(folder: &Path, depth: usize, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries =
        walkdir::WalkDir::new(folder).max_depth(depth).follow_links(true).into_iter().flatten();
    let files = entries.filter(|entry| {
        entry.file_type().is_file() && entry.file_name().to_str().is_some_and(&wanted)
    });
    let mut paths: Vec<_> = files.map(walkdir::DirEntry::into_path).collect();
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths
}
