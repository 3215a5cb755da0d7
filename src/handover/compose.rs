//! Writes the next round's handover or report.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Local, SecondsFormat};
use serde_json::{Value, json};

use super::gate::Gate;
use super::inline::capped;
use super::{FOLDER_NAME, Folder, Kind, Marker, Status, Work};
use crate::files::{self, Access};
use crate::lanes::{Class, Entry, Ownership};
use crate::repo::Commit;
use crate::{Error, Result, template};

const HANDOVER: &str = include_str!("../../templates/handover/handover.md");
const REPORT: &str = include_str!("../../templates/handover/report.md");
const LIST_LIMIT: usize = 50;

/// What the sender says. A part that is needed and left out becomes a prompt.
#[derive(Default)]
pub(crate) struct Content {
    pub about: Option<String>,
    pub claims: Vec<String>,
    pub protect: Vec<String>,
    pub open: Vec<String>,
    pub assessment: Option<String>,
    pub evidence: Option<String>,
    /// How the claims in the peer's newest message were reproduced.
    pub verified: Option<String>,
    pub risks: Option<String>,
}

pub(crate) struct Draft<'a> {
    pub root: &'a Path,
    pub folder: &'a Folder,
    pub ownership: &'a Ownership,
    pub work: &'a Work,
    pub round: u32,
    pub now: DateTime<Local>,
    pub kind: Kind,
    pub content: &'a Content,
    /// Those since the last message, or else those of the session.
    pub commits: &'a [Commit],
    pub marker: Marker,
}

impl Draft<'_> {
    /// Writes a new file, never over an old one, and returns its path and text.
    pub(crate) fn file(&self) -> Result<(PathBuf, String)> {
        let form = if self.kind == Kind::Handover { HANDOVER } else { REPORT };
        let path = self.root.join(FOLDER_NAME).join(self.file_name());
        if path.symlink_metadata().is_ok() {
            return Err(Error::new(format!("{} exists already", path.display()))
                .with_hint("leave out --round to write the next one"));
        }
        let text = template::fill(form, &self.form())?;
        files::write_atomically(&path, text.as_bytes(), Access::Shared)?;
        Ok((path, text))
    }

    fn file_name(&self) -> String {
        let today = self.now.date_naive();
        // An answer must not sort before a message from a time zone where it is tomorrow.
        let last = self.folder.newest().and_then(|file| file.date);
        let date = last.filter(|&last| today.succ_opt() == Some(last)).unwrap_or(today);
        let words = self.work.agent.split(|c: char| !c.is_alphanumeric());
        let sender = Vec::from_iter(words.filter(|it| !it.is_empty())).join("-").to_lowercase();
        format!("{date}-{sender}-r{}-{}.md", self.round, self.kind)
    }

    fn form(&self) -> Value {
        let Content { about, claims, protect, open, assessment, evidence, verified, risks } =
            self.content;
        let work = self.work;
        let typed = |text: &String| (!text.trim().is_empty()).then(|| work.inline(text));
        let answered = self.folder.newest_from_peer_of(&work.agent);
        let answered = answered.map(|file| work.inline(format!("{FOLDER_NAME}/{}", file.name)));
        let commits = self.commits.iter().map(|it| format!("{:.7} {}", it.hash, it.subject));
        let entries = || self.ownership.entries.iter();
        let is_protected = |entry: &&Entry| match &self.marker {
            Marker::Ready(peer) => entry.bars(peer),
            Marker::Blocked(_) => entry.class != Class::AgentOwned,
        };
        let zones = entries().filter(is_protected).map(|entry| work.inline(entry));
        let lanes = entries().filter(|entry| entry.class == Class::AgentOwned);
        let blocks =
            Status::of(self.folder).blocks.into_iter().filter(|it| it.answered_in.is_none());
        let blocks = blocks.map(|it| {
            work.inline(format!("waits for the owner since {}: {}", it.file, it.question))
        });
        json!({
            "sender": work.agent,
            "round": self.round,
            "written": self.now.to_rfc3339_opts(SecondsFormat::Secs, false),
            "repo": work.inline(self.root.file_name().unwrap_or_default().display()),
            "commit": self.commit(),
            "commits": capped(commits.map(|line| work.inline(line)), LIST_LIMIT),
            "lanes": capped(lanes.map(|entry| work.inline(entry)), LIST_LIMIT),
            "protected": capped(protect.iter().filter_map(typed).chain(zones), LIST_LIMIT),
            "gates": self.gates(),
            "no_gates": work.why_no_gates(),
            "foreign": capped(&work.foreign, LIST_LIMIT),
            "open_points": capped(open.iter().filter_map(typed).chain(blocks), LIST_LIMIT),
            "marker": self.marker.to_string(),
            "about": about.as_ref().and_then(typed),
            "claims": Vec::from_iter(claims.iter().filter_map(typed)),
            "assessment": assessment,
            "evidence": evidence.as_ref().and_then(typed),
            // A peer's file, and how its claims were reproduced.
            "verified": answered.zip(verified.as_ref().and_then(typed)),
            "risks": risks.as_ref().and_then(typed),
        })
    }

    fn commit(&self) -> String {
        match (&self.work.head, self.work.uncommitted) {
            (None, _) => "none (nothing is committed to git)".to_owned(),
            (Some(head), 0) => head.clone(),
            (Some(head), files) => format!("{head} (changed files of mine not in it: {files})"),
        }
    }

    /// A run from before the peer's last message says nothing of the peer's commits.
    fn gates(&self) -> Vec<String> {
        let answered = self.folder.newest_from_peer_of(&self.work.agent);
        let since = answered.and_then(|file| file.written).map(|time| time.timestamp_millis());
        let describe = |mut gate: Gate| {
            let is_old = gate.time.is_some() && gate.time < since;
            gate.notes.extend(is_old.then(|| "run before the peer's last message".to_owned()));
            gate.to_string()
        };
        self.work.gates.iter().cloned().map(describe).collect()
    }
}
