//! Writes the next round's handover or report.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Local, SecondsFormat};
use serde::Serialize;

use super::gate::Gate;
use super::inline::capped;
use super::{FOLDER_NAME, Folder, Inline, Kind, Marker, Status, Work, template};
use crate::files::{self, Access};
use crate::lanes::{Class, Entry, Ownership};
use crate::{Error, Redactor, Result, repo};

const HANDOVER: &str = include_str!("../../templates/handover/handover.md");
const REPORT: &str = include_str!("../../templates/handover/report.md");
const LIST_LIMIT: usize = 50;

/// What the sender says. A part that is needed and left out becomes a prompt.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Words {
    Handover {
        about: Option<Inline>,
        claims: Vec<Inline>,
        #[serde(skip)]
        protect: Vec<Inline>,
        #[serde(skip)]
        open: Vec<Inline>,
    },
    Report {
        assessment: Option<&'static str>,
        evidence: Option<Inline>,
        /// A peer's file, and how its claims were reproduced.
        verified: Option<(Inline, Inline)>,
        risks: Option<Inline>,
    },
}

pub(crate) struct Draft<'a> {
    pub root: &'a Path,
    pub folder: &'a Folder,
    pub ownership: &'a Ownership,
    pub redactor: &'a Redactor,
    pub work: &'a Work,
    pub sender: &'a str,
    pub round: u32,
    pub now: DateTime<Local>,
    pub words: Words,
    pub marker: Marker,
}

#[derive(Serialize)]
struct Form<'a> {
    sender: &'a str,
    round: u32,
    written: String,
    repo: Inline,
    commit: String,
    commits: Vec<String>,
    lanes: Vec<String>,
    protected: Vec<String>,
    gates: Vec<String>,
    no_gates: &'static str,
    foreign: Vec<String>,
    open_points: Vec<String>,
    marker: String,
    #[serde(flatten)]
    words: &'a Words,
}

impl Draft<'_> {
    /// Writes a new file, never over an old one, and returns its path and text.
    pub(crate) fn file(&self) -> Result<(PathBuf, String)> {
        let (kind, form) = match self.words {
            Words::Handover { .. } => (Kind::Handover, HANDOVER),
            Words::Report { .. } => (Kind::Report, REPORT),
        };
        let path = self.root.join(FOLDER_NAME).join(self.file_name(kind));
        if path.symlink_metadata().is_ok() {
            return Err(Error::new(format!("{} exists already", path.display()))
                .with_hint("leave out --round to write the next one"));
        }
        let text = template::fill(form, &self.form())?;
        files::write_atomically(&path, text.as_bytes(), Access::Shared)?;
        Ok((path, text))
    }

    fn file_name(&self, kind: Kind) -> String {
        let today = self.now.date_naive();
        // An answer must not sort before a message from a time zone where it is tomorrow.
        let last = self.folder.newest().and_then(|filed| filed.date);
        let date = last.filter(|&last| today.succ_opt() == Some(last)).unwrap_or(today);
        let words = self.sender.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
        let sender = words.collect::<Vec<_>>().join("-").to_lowercase();
        format!("{date}-{sender}-r{}-{kind}.md", self.round)
    }

    fn form(&self) -> Form<'_> {
        let (protect, open) = match &self.words {
            Words::Handover { protect, open, .. } => (&protect[..], &open[..]),
            Words::Report { .. } => Default::default(),
        };
        let entries = || self.ownership.entries.iter();
        let is_protected = |entry: &&Entry| match &self.marker {
            Marker::Ready(peer) => entry.bars(peer),
            Marker::Blocked(_) => entry.class != Class::AgentOwned,
        };
        let zones = entries().filter(is_protected).map(|entry| self.inline(entry));
        let lanes = entries().filter(|entry| entry.class == Class::AgentOwned);
        Form {
            sender: self.sender,
            round: self.round,
            written: self.now.to_rfc3339_opts(SecondsFormat::Secs, false),
            repo: self.inline(self.root.file_name().unwrap_or_default().display()),
            commit: self.commit(),
            commits: capped(self.commits(), LIST_LIMIT),
            lanes: capped(lanes.map(|entry| self.inline(entry)), LIST_LIMIT),
            protected: capped(protect.iter().cloned().chain(zones), LIST_LIMIT),
            gates: self.gates(),
            no_gates: self.work.why_no_gates(),
            foreign: capped(&self.work.foreign, LIST_LIMIT),
            open_points: capped(open.iter().cloned().chain(self.open_blocks()), LIST_LIMIT),
            marker: self.marker.to_string(),
            words: &self.words,
        }
    }

    fn inline(&self, text: impl ToString) -> Inline {
        Inline::text(&text.to_string(), self.redactor)
    }

    fn commit(&self) -> String {
        match (&self.work.head, self.work.uncommitted) {
            (None, _) => "none (nothing is committed to git)".to_owned(),
            (Some(head), 0) => head.clone(),
            (Some(head), files) => format!("{head} (changed files of mine not in it: {files})"),
        }
    }

    /// Those since the last message, or else those of the session.
    fn commits(&self) -> Vec<Inline> {
        let pin = self.folder.newest().and_then(|filed| filed.message.pinned_commit());
        let since = pin.and_then(|pin| repo::commits_since(self.root, pin, FOLDER_NAME).ok());
        let commits = since.as_ref().unwrap_or(&self.work.commits).iter();
        commits.map(|it| self.inline(format!("{:.7} {}", it.hash, it.subject))).collect()
    }

    /// A run from before the peer's last message says nothing of the peer's commits.
    fn gates(&self) -> Vec<String> {
        let answered = self.folder.newest_from_peer_of(self.sender);
        let since = answered.and_then(|filed| filed.written).map(|time| time.timestamp_millis());
        let describe = |mut gate: Gate| {
            let is_old = gate.time.is_some() && gate.time < since;
            gate.notes.extend(is_old.then(|| "run before the peer's last message".to_owned()));
            gate.to_string()
        };
        self.work.gates.iter().cloned().map(describe).collect()
    }

    fn open_blocks(&self) -> impl Iterator<Item = Inline> {
        let open = Status::of(self.folder).blocks.into_iter().filter(|it| it.answered_in.is_none());
        open.map(|it| {
            self.inline(format!("waits for the owner since {}: {}", it.file, it.question))
        })
    }
}
