//! Whose turn it is, and which blocks wait for the owner.

use serde::Serialize;

use super::{Folder, Kind, Marker, MessageFile};

#[derive(Debug, Serialize)]
pub(crate) struct Status<'a> {
    /// `None` before the first message, and when the newest has no marker.
    pub turn: Option<&'a str>,
    /// The file of the newest handover or report.
    pub newest: Option<&'a str>,
    pub round: Option<u32>,
    /// Oldest first, answered or not.
    pub blocks: Vec<Block<'a>>,
    /// Owner decisions whose `Gate:` names no block.
    pub unmatched_decisions: Vec<&'a str>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Block<'a> {
    pub file: &'a str,
    pub sender: &'a str,
    pub question: &'a str,
    /// The file of the owner decision. No later report closes a block.
    pub answered_in: Option<&'a str>,
}

/// An owner decision, with its `Gate:` in lower case.
struct Decision<'a> {
    file: &'a MessageFile,
    gate: String,
}

impl<'a> Status<'a> {
    pub(crate) fn of(folder: &'a Folder) -> Self {
        let decisions = folder.messages.iter().filter(|it| it.message.kind == Kind::OwnerDecision);
        let decisions: Vec<_> = decisions.map(Decision::new).collect();
        let block = |(file, question): (&'a MessageFile, &'a str)| {
            let answer = decisions.iter().find(|decision| decision.answers(file, question));
            let answered_in = answer.map(|decision| decision.file.name.as_str());
            Block { file: &file.name, sender: file.sender(), question, answered_in }
        };
        let asked = || folder.rounds().flat_map(questions);
        let blocks: Vec<_> = asked().map(block).collect();
        let unmatched = decisions.iter().filter(|it| !asked().any(|(by, q)| it.answers(by, q)));
        let newest = folder.newest();
        let turn = newest.and_then(|file| match file.message.marker()? {
            Marker::Ready(peer) => Some(peer.as_str()),
            Marker::Blocked(_) if blocks.last()?.answered_in.is_some() => Some(file.sender()),
            Marker::Blocked(_) => Some("owner"),
        });
        Self {
            turn,
            newest: newest.map(|file| file.name.as_str()),
            round: newest.and_then(|file| file.message.round),
            unmatched_decisions: unmatched.map(|decision| decision.file.name.as_str()).collect(),
            blocks,
        }
    }
}

/// Also a block with text after it: a slip of the pen must not hide a question.
fn questions(file: &MessageFile) -> impl Iterator<Item = (&MessageFile, &str)> {
    file.message.markers.iter().filter_map(move |(_, marker)| match marker {
        Marker::Blocked(question) => Some((file, question.as_str())),
        Marker::Ready(_) => None,
    })
}

impl<'a> Decision<'a> {
    fn new(file: &'a MessageFile) -> Self {
        let gate = file.message.field("Gate").map(|field| field.value().to_lowercase());
        Self { file, gate: gate.unwrap_or_default() }
    }

    /// By naming the block's file or, where it names no file, by repeating the question.
    fn answers(&self, block: &MessageFile, question: &str) -> bool {
        let names_a_file = self.gate.contains("-report") || self.gate.contains("-handover");
        let repeats = !question.is_empty() && self.gate.contains(&question.to_lowercase());
        self.gate.contains(block.name.to_lowercase().trim_end_matches(".md"))
            || !names_a_file && repeats && self.file.date >= block.date
    }
}
