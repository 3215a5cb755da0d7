//! `handover`: write the next message, and say whose turn it is.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::Surroundings;
use super::author::Author;
use crate::handover::{self, Content, Draft, FOLDER_NAME, Folder, Kind, Marker, Status};
use crate::relay::json::each_string;
use crate::repo::{self, Commit};
use crate::settings::Settings;
use crate::{Error, Result, files, lanes};

const COMMITS_SHOWN: usize = 10;

pub(crate) struct Request {
    pub kind: Kind,
    pub content: Content,
    pub author: Author,
    /// Whose turn it is next, if not the peer's who wrote last.
    pub to: Option<String>,
    /// A question that stops the round until the owner answers.
    pub blocked: Option<String>,
    pub gates: Vec<String>,
    pub round: Option<u32>,
}

pub(crate) fn write(
    request: &Request,
    root: &Path,
    around: &Surroundings,
    notes: &mut Vec<String>,
) -> Result<PathBuf> {
    let Request { kind, content, author, gates, .. } = request;
    let handoff = lanes::find(root).map(|path| lanes::read(&path, repo::ignores_case(&path)));
    let ownership = &handoff.transpose()?.unwrap_or_default();
    let work = &author.observe(root, ownership, gates, around, notes)?;

    let _lock = files::lock(root)?;
    let folder = &read_folder(root, notes)?;
    let answered = folder.newest_from_peer_of(&work.agent);
    let is_given = |text: &&String| !text.trim().is_empty();
    if content.verified.as_ref().filter(is_given).is_some() && answered.is_none() {
        return Err(Error::new(format!("--verified: {FOLDER_NAME}/ holds no peer's message")));
    }
    let peer = || lanes::typed_name(answered?.message.sender.as_ref()?).ok();
    let marker = match &request.blocked {
        Some(question) => Some(question)
            .filter(is_given)
            .map(|question| Marker::Blocked(work.inline(question).to_string())),
        None => request.to.clone().or_else(peer).map(Marker::Ready),
    };
    let marker = marker.ok_or_else(|| {
        Error::new("cannot tell whose turn is next")
            .with_hint("name the peer with --to PEER, or ask the owner with --blocked QUESTION")
    })?;
    let unreported = unreported(root, folder, &mut Vec::new());
    let draft = Draft {
        root,
        folder,
        ownership,
        work,
        round: request.round.unwrap_or(folder.next_round()),
        now: chrono::Local::now(),
        kind: *kind,
        content,
        commits: unreported.as_ref().unwrap_or(&work.commits),
        marker,
    };
    let (path, text) = draft.file()?;
    for problem in handover::lint(&text).unwrap_or_default() {
        let word = if problem.is_error { "to do" } else { "warning" };
        notes.push(format!("{word}: line {}: {}", problem.line, problem.message));
    }
    Ok(path)
}

/// Redacted, as JSON or for people.
pub(crate) fn status(cwd: &Path, as_json: bool, notes: &mut Vec<String>) -> Result<String> {
    let root = files::project_root(cwd);
    let (redactor, folder) = (&Settings::around(cwd)?.redactor, read_folder(root, notes)?);
    let (status, unreported) =
        (Status::of(&folder), unreported(root, &folder, notes).unwrap_or_default());
    if !as_json {
        return Ok(redactor.redact(&describe(&status, &unreported)).into());
    }
    let mut answer = json!(status);
    answer["unreported_commits"] = unreported.iter().map(|commit| &*commit.hash).collect();
    each_string(&mut answer, &mut |text| *text = redactor.redact(text).into());
    Ok(format!("{answer:#}\n"))
}

fn read_folder(root: &Path, notes: &mut Vec<String>) -> Result<Folder> {
    let folder = handover::read_folder(&root.join(FOLDER_NAME))?;
    notes.extend(folder.unreadable.iter().map(|error| format!("warning: {error}")));
    Ok(folder)
}

/// The work committed since the newest message was written, if that pins a commit.
fn unreported(root: &Path, folder: &Folder, notes: &mut Vec<String>) -> Option<Vec<Commit>> {
    let pin = folder.newest()?.message.pinned_commit()?;
    let lost = || format!("warning: the pinned commit {pin} is not in this repository");
    repo::commits_since(root, pin, FOLDER_NAME).inspect_err(|_| notes.push(lost())).ok()
}

fn describe(status: &Status, unreported: &[Commit]) -> String {
    let mut lines = vec![match (status.turn, status.newest) {
        (Some(turn), Some(file)) => format!("turn: {turn} (since {file})"),
        (None, Some(file)) => format!("turn: unknown ({file} does not end with a marker)"),
        (_, None) => format!("turn: anyone's ({FOLDER_NAME}/ holds no handover or report)"),
    }];
    lines.extend(status.blocks.iter().map(|block| {
        let question = format!("{} ({}, in {})", block.question, block.sender, block.file);
        match block.answered_in {
            None => format!("waits for the owner: {question}"),
            Some(file) => format!("answered: {question}; {file} records it, which is no proof"),
        }
    }));
    let unmatched =
        |file| format!("answers no block: {file}; its `Gate:` should name a block's file");
    lines.extend(status.unmatched_decisions.iter().map(unmatched));
    let commits = unreported.iter().map(|commit| format!("{:.7} {}", commit.hash, commit.subject));
    let commits = handover::capped(commits, COMMITS_SHOWN);
    lines.extend(commits.iter().map(|commit| format!("in no report yet: {commit}")));
    lines.iter().map(|line| line.replace('\n', " ") + "\n").collect()
}
