//! The messages in `handovers/`, in the order in which they were sent.

use std::fs;
use std::path::{Path, PathBuf};

use chrono::{DateTime, FixedOffset, NaiveDate};

use super::{Kind, Marker, Message};
use crate::lanes::same_agent;
use crate::{Error, Result, files};

/// The folder, in a project's root, that holds the messages.
pub(crate) const FOLDER_NAME: &str = "handovers";

const SIZE_LIMIT: u64 = 4 * files::MB;

#[derive(Debug, Default)]
pub(crate) struct Folder {
    /// Oldest first.
    pub messages: Vec<MessageFile>,
    /// Files that should be messages and could not be read as such.
    pub unreadable: Vec<Error>,
}

/// A message and its file.
#[derive(Debug)]
pub(crate) struct MessageFile {
    pub path: PathBuf,
    pub name: String,
    /// From the file's name.
    pub date: Option<NaiveDate>,
    /// From the `Written:` field, which only casefile's own messages have.
    pub written: Option<DateTime<FixedOffset>>,
    /// Not redacted; without a BOM, and with `\n` for line ends.
    pub text: String,
    pub message: Message,
}

/// Reads `folder`, which is a project's [`FOLDER_NAME`]. A missing folder is an empty one.
pub(crate) fn read_folder(folder: &Path) -> Result<Folder> {
    let mut found = Folder::default();
    for entry in files::entries(folder)? {
        match read_message(&entry) {
            Ok(file) => found.messages.extend(file),
            Err(error) => found.unreadable.push(error),
        }
    }
    put_in_order(&mut found.messages);
    Ok(found)
}

fn read_message(entry: &fs::DirEntry) -> Result<Option<MessageFile>> {
    let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
    if name.starts_with('.') || !name.to_lowercase().ends_with(".md") {
        return Ok(None);
    }
    // A link that came with a clone could point at any file on this machine.
    if !entry.file_type().is_ok_and(|kind| kind.is_file()) {
        return Err(Error::new(format!("{} is not a regular file", path.display())));
    }
    let text = files::to_text(&files::read_bytes(&path, SIZE_LIMIT)?);
    let text = files::clean_text(&text).replace('\r', "\n");
    let date = name.get(..10).and_then(|date| date.parse().ok());
    match Message::parse(&text) {
        // A blank form.
        Some(message) if message.sender.is_none() && date.is_none() => Ok(None),
        Some(mut message) => {
            message.round = message.round.or_else(|| round_in(&name));
            let written = message.field("Written").and_then(|field| field.value().parse().ok());
            Ok(Some(MessageFile { path, name, date, written, text, message }))
        }
        None if date.is_none() => Ok(None),
        None => Err(Error::at(&path, 1, "not a handover, a report or an owner decision")),
    }
}

fn round_in(name: &str) -> Option<u32> {
    name.rsplit('-').nth(1)?.strip_prefix('r')?.parse().ok()
}

/// By day and round. File times are no help: a checkout sets them anew.
fn put_in_order(messages: &mut [MessageFile]) {
    let round = |file: &MessageFile| (file.date, file.message.round.unwrap_or(u32::MAX));
    messages.sort_by_key(|file| (round(file), file.message.kind, file.written));
    // Where a round has several messages without a time, the one whose turn it was came first.
    for next in 1..messages.len() {
        let (before, rest) = messages.split_at_mut(next);
        let Some(Marker::Ready(peer)) = before[next - 1].message.marker() else { continue };
        let is_rival =
            |file: &&MessageFile| round(file) == round(&rest[0]) && file.written.is_none();
        let called = rest.iter().take_while(is_rival).position(|it| same_agent(it.sender(), peer));
        if let Some(called) = called {
            rest[..=called].rotate_right(1);
        }
    }
}

impl Folder {
    /// The newest handover or report.
    pub(crate) fn newest(&self) -> Option<&MessageFile> {
        self.rounds().next_back()
    }

    /// The handover or report that `agent` would be answering.
    pub(crate) fn newest_from_peer_of(&self, agent: &str) -> Option<&MessageFile> {
        self.rounds().rfind(|file| !same_agent(file.sender(), agent))
    }

    pub(super) fn rounds(&self) -> impl DoubleEndedIterator<Item = &MessageFile> {
        self.messages.iter().filter(|file| file.message.kind != Kind::OwnerDecision)
    }

    pub(crate) fn next_round(&self) -> u32 {
        let rounds = self.messages.iter().filter_map(|file| file.message.round);
        rounds.max().unwrap_or(0).saturating_add(1)
    }
}

impl MessageFile {
    pub(crate) fn sender(&self) -> &str {
        self.message.sender.as_deref().unwrap_or("an unnamed sender")
    }
}
