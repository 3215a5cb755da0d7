//! Reads the lines that tell of a file or a test, in any language.

use std::ops::RangeInclusive;

use pulldown_cmark::{Event, Parser};
use regex::regex;

use super::sections::Item;
use crate::bundle::words::{
    ANSWER, BETWEEN, FETCHED, MID_TURN, OTHER_WORK, PERHAPS, PROMPTED, ROUTINE,
};
use crate::trace::{Id, Series};

/// Where some of a file's added lines came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// In the new file.
    pub lines: Vec<RangeInclusive<u32>>,
    /// None if no log explains the lines.
    pub items: Vec<Id>,
    /// The items are commands that may have written them.
    pub is_guess: bool,
    pub prompt: Option<Id>,
    /// What the agent said just before.
    pub said: Option<Id>,
}

/// A line of `files changed`.
pub(crate) struct Changed {
    pub name: String,
    /// The lines added and removed, where the line has room for them.
    pub size: Option<(usize, usize)>,
    /// Its last edits.
    pub ids: Vec<Id>,
}

impl Changed {
    /// Neither a folder, nor a file that was edited in vain.
    pub(crate) fn is_in_diff(&self) -> bool {
        self.size.is_some() && !self.name.ends_with('/')
    }
}

/// Each word that is spelt like an id, with its offset.
pub(crate) fn ids_in(text: &str) -> impl Iterator<Item = (usize, &str, Id)> {
    let words = regex!(r"(?-u)\b(?:L[0-9]+\.)?(?:A[0-9]+\.)?[PCEXSG][0-9]+(?:\+[0-9]+)?\b");
    words
        .find_iter(text)
        .filter_map(|it| Some((it.start(), it.as_str(), it.as_str().parse().ok()?)))
}

impl<'a> Item<'a> {
    /// The words outside its code spans, and what those hold.
    pub(crate) fn words_and_code(&self) -> (String, Vec<String>) {
        let (mut words, mut code) = (String::new(), Vec::new());
        for event in Parser::new(self.text) {
            match event {
                Event::Text(text) => words += &text,
                Event::Code(text) => code.push(text.into_string()),
                _ => {}
            }
        }
        (words, code)
    }

    /// The ids that it names after its head.
    pub(crate) fn cites(&self) -> Vec<Id> {
        ids_in(&self.words_and_code().0).map(|(.., id)| id).collect()
    }

    /// Of a line above a file's diff. Without `lines`, it is about the file as a whole.
    pub(crate) fn origin(&self) -> Option<Origin> {
        let (words, _) = self.text.starts_with('`').then(|| self.words_and_code())?;
        let (place, rest) = words.split_once([':', '：'])?;
        let stretch = |text: &str| {
            let (from, to) = text.split_once('–').unwrap_or((text, text));
            Some(from.trim().parse().ok()?..=to.trim().parse().ok()?)
        };
        let mut origin = Origin {
            lines: place.split(',').filter_map(stretch).collect(),
            is_guess: PERHAPS.iter().any(|word| rest.contains(word)),
            ..Origin::default()
        };
        for (.., id) in ids_in(rest) {
            match id.series {
                Series::Prompt => origin.prompt = Some(id),
                Series::Statement => origin.said = Some(id),
                _ => origin.items.push(id),
            }
        }
        Some(origin)
    }

    /// A statement that ends the line, with the start of its words.
    pub(crate) fn said(&self) -> Option<(Id, String)> {
        let id = self.cites().pop().filter(|id| id.series == Series::Statement)?;
        Some((id, self.last_code()?))
    }

    /// The text of the code span that ends the line.
    pub(super) fn last_code(&self) -> Option<String> {
        let code = self.words_and_code().1.pop().filter(|_| self.text.ends_with('`'))?;
        Some(code.replace('⏎', "\n"))
    }

    pub(crate) fn changed(&self) -> Option<Changed> {
        let (words, code) = self.text.starts_with('`').then(|| self.words_and_code())?;
        let size = regex!(r"\+([0-9]+) −([0-9]+)").captures(&words);
        let edits = words.split_once(BETWEEN).map_or("", |(_, edits)| edits);
        Some(Changed {
            name: code.into_iter().next()?,
            size: size.and_then(|size| Some((size[1].parse().ok()?, size[2].parse().ok()?))),
            ids: ids_in(edits).map(|(.., id)| id).collect(),
        })
    }

    /// Of a line of `tests`: the state, and the Markdown between that and the citations.
    pub(crate) fn tests(&self) -> Option<(&'a str, &'a str)> {
        let (state, rest) = self.text.strip_prefix("**")?.split_once("** ")?;
        let cites = regex!(r"(?: \[[A-Z0-9.+]+\])*$").find(rest)?;
        Some((state, &rest[..cites.start()]))
    }

    /// Of a line that marks where a prompt fell.
    pub(crate) fn prompted(&self) -> Option<Id> {
        self.text.starts_with(PROMPTED).then(|| self.cites().pop())?
    }

    /// Of a command on one line: the command, and the Markdown before and after it.
    pub(crate) fn command(&self) -> Option<(&'a str, String, &'a str)> {
        Parser::new(self.text).into_offset_iter().find_map(|(event, at)| {
            let Event::Code(line) = event else { return None };
            let (before, after) = (&self.text[..at.start], &self.text[at.end..]);
            let before = before.strip_suffix(BETWEEN).or(before.is_empty().then_some(""))?;
            Some((before, line.into_string(), after.trim_start_matches(BETWEEN)))
        })
    }

    /// Whether the user said this while a turn was under way.
    pub(super) fn is_within_turn(&self) -> bool {
        MID_TURN.iter().chain(&ANSWER).any(|words| self.text.starts_with(words))
    }

    pub(crate) fn is_fetched(&self) -> bool {
        FETCHED.iter().any(|words| self.text.starts_with(words))
    }

    /// Whether a gap stands for commands that only looked or waited.
    pub(crate) fn is_routine(&self) -> bool {
        ROUTINE.iter().any(|words| self.text.contains(words))
    }

    /// The first and the last of the change's commands that a gap stands for.
    pub(crate) fn left_out(&self) -> Option<(Id, Id)> {
        let is_own = self.is_gap() && !OTHER_WORK.iter().any(|words| self.text.contains(words));
        let ids = is_own.then(|| self.cites())?;
        Some((*ids.first()?, *ids.last()?))
    }
}
