//! What a client's reader is given with each record, and what it may answer.

use std::path::Path;
use std::sync::Arc;

use super::json::Json;
use crate::extract::command_line::{Analyses, CommandLine};
use crate::trace::{Quote, Text};

/// One client's log format.
pub(crate) trait Dialect {
    /// What is left of a record: small, and free of the log's bytes.
    type Event: Send;
    /// How the client starts a record, by which one is found behind a torn one.
    const OPENER: &'static [u8];

    /// Reads one record by itself, on any thread.
    fn read(record: Json, reading: &mut Reading) -> Meaning<Self::Event>;
}

pub(crate) enum Meaning<E> {
    Event(E),
    /// Bookkeeping, a copy or reasoning.
    Nothing,
    /// A type that casefile does not know.
    Unknown(String),
}

impl<E> Meaning<E> {
    pub(crate) fn map<T>(self, wrap: impl FnOnce(E) -> T) -> Meaning<T> {
        match self {
            Self::Event(event) => Meaning::Event(wrap(event)),
            Self::Nothing => Meaning::Nothing,
            Self::Unknown(name) => Meaning::Unknown(name),
        }
    }
}

/// The reading of one record: either the scan, which only notes where texts are, or the
/// read-back of one of them. Both run the same code, so both count the texts alike.
pub(crate) struct Reading<'a> {
    /// The record as it stands in the log.
    pub raw: &'a [u8],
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
    /// A reference to the text that `make` builds. `make` runs only on read-back.
    pub(crate) fn keep<T: Into<String>>(&mut self, make: impl FnOnce() -> T) -> Text {
        let quote = self.next;
        self.next.index += 1;
        if self.wanted == Some(quote.index) {
            self.found = Some(make().into());
        }
        Text::Logged(quote)
    }

    /// Promises that the texts which `read` keeps are made of these values of the record alone.
    /// Only they are searched for secrets.
    pub(crate) fn within<'j, T>(
        &mut self,
        values: impl IntoIterator<Item = Json<'j>>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.next.margins;
        let parts = values.into_iter().filter_map(Json::range);
        let all = parts.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        self.next.narrow(all.unwrap_or_default());
        let result = read(self);
        self.next.margins = outer;
        result
    }

    pub(crate) fn command_line(&mut self, line: &str) -> CommandLine {
        let text = self.keep(|| line);
        self.analyses.of(line, text)
    }

    /// A shared copy of a working folder, which seldom changes from one record to the next.
    pub(crate) fn folder(&mut self, path: &str) -> Arc<str> {
        if **self.last_folder != *path {
            *self.last_folder = path.into();
        }
        self.last_folder.clone()
    }
}
