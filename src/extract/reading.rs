//! What a client's reader is given with each record, and what it may answer.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::json::Json;
use super::sieve::Shape;
use crate::shell::{self, Effects};
use crate::trace::{Quote, Text};

/// One client's log format.
pub(super) trait Dialect {
    /// What is left of a record: small, and free of the log's bytes.
    type Event: Send;
    /// The members that `read` looks at outside of [`Reading::keep`].
    const SHAPE: &'static Shape;
    /// The members that it ever looks at: what "the whole record" comes to.
    const WHOLE: &'static Shape = &Shape::All;

    /// Reads one record by itself, on any thread.
    fn read(record: Json, reading: &mut Reading) -> Meaning<Self::Event>;
}

pub(super) enum Meaning<E> {
    Event(E),
    /// Bookkeeping, a copy or reasoning.
    Nothing,
    /// A type that casefile does not know.
    Unknown(String),
    /// Read this record again, with all its members.
    NeedsWhole,
}

impl<E> Meaning<E> {
    pub(super) fn map<T>(self, wrap: impl FnOnce(E) -> T) -> Meaning<T> {
        match self {
            Self::Event(event) => Meaning::Event(wrap(event)),
            Self::Nothing => Meaning::Nothing,
            Self::Unknown(name) => Meaning::Unknown(name),
            Self::NeedsWhole => Meaning::NeedsWhole,
        }
    }
}

/// Stands for a prompt that has no words.
pub(super) const IMAGE: &str = "[an image]";

/// An id or a text, reduced to what is needed to recognise it again.
pub(super) type Key = u64;

pub(super) fn key_of(text: impl AsRef<[u8]>) -> Key {
    FxBuildHasher.hash_one(text.as_ref())
}

/// The analysis of each command line seen so far. Agents repeat themselves.
#[derive(Default)]
pub(super) struct Analyses(RwLock<FxHashMap<Key, Arc<Effects>>>);

/// A command line, analysed.
#[derive(Clone)]
pub(super) struct CommandLine {
    pub text: Text,
    pub key: Key,
    pub effects: Arc<Effects>,
}

/// The reading of one record: either the scan, which only notes where texts are, or the
/// read-back of one of them. Both run the same code, so both count the texts alike.
pub(super) struct Reading<'a> {
    /// The record as it stands in the log.
    pub raw: &'a [u8],
    /// No member was left out.
    pub whole: bool,
    pub log_path: &'a Path,
    /// Where the next text that is kept will be found.
    pub next: Quote,
    /// The index of the text to read back.
    pub wanted: Option<u32>,
    pub found: Option<String>,
    pub analyses: &'a Analyses,
    pub last_folder: &'a mut Arc<str>,
}

impl Reading<'_> {
    /// A reference to the text that `make` builds. `make` runs only on read-back, and then sees
    /// the whole record.
    pub(super) fn keep<T: Into<String>>(&mut self, make: impl FnOnce() -> T) -> Text {
        let quote = self.next;
        self.next.index += 1;
        if self.wanted == Some(quote.index) {
            self.found = Some(make().into());
        }
        Text::Logged(quote)
    }

    pub(super) fn command_line(&mut self, line: &str) -> CommandLine {
        let key = key_of(line);
        let seen = &self.analyses.0;
        let known = seen.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let effects = known.unwrap_or_else(|| {
            let effects = Arc::new(shell::analyse(line));
            seen.write()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(key)
                .or_insert(effects)
                .clone()
        });
        CommandLine { text: self.keep(|| line), key, effects }
    }

    /// A shared copy of a working folder, which seldom changes from one record to the next.
    pub(super) fn folder(&mut self, path: &str) -> Arc<str> {
        if **self.last_folder != *path {
            *self.last_folder = path.into();
        }
        self.last_folder.clone()
    }
}

/// The text between `<name>` and the next `</name>`.
pub(super) fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    between(text, &format!("<{name}>"), &format!("</{name}>"))
}

pub(super) fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}

/// The whole number that `text` starts with.
pub(super) fn leading_number<N: std::str::FromStr>(text: &str) -> Option<N> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(text.len());
    text[..end].parse().ok()
}
