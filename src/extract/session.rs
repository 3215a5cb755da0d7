//! One session that has been read, and the logs that its texts lie in.

use super::finish::finish;
use super::jsonl::{Logs, MAIN_LOG, MAX_LINE, ScanOptions};
use super::quoted_logs::without_reasoning;
use super::reader::Reader;
use super::recognise::{open, reader_of};
use super::recorder::Tick;
use super::requests;
use crate::client::Address;
use crate::trace::{Quote, Text, Texts, Trace};
use crate::{Result, files};

/// Lets a test count work, where time would tell nothing for sure.
#[cfg(test)]
pub(super) static PARSED: std::sync::Mutex<Vec<std::path::PathBuf>> =
    std::sync::Mutex::new(Vec::new());

pub(super) struct Session {
    reader: &'static dyn Reader,
    pub logs: Logs,
    /// One for each of its own orders.
    pub ticks: Vec<Tick>,
}

impl Session {
    /// Reads a session with its history and its subagents. The address's id replaces the log's own.
    pub(super) fn read(
        address: &Address,
        slot: u32,
        options: ScanOptions,
    ) -> Result<(Self, Trace)> {
        let Address { path, id, .. } = address;
        #[cfg(test)]
        PARSED.lock().unwrap().push(path.to_owned());
        let (client, log) = open(address)?;
        let (reader, logs) = (reader_of(client), Logs::new(log, slot, options));
        let mut session = Self { reader, logs, ticks: Vec::new() };
        let recorder = reader.read(&mut session.logs)?;
        let mut trace;
        (trace, session.ticks) = finish(recorder, &session);
        let source = &mut trace.source;
        (source.client, source.path) = (client, path.to_owned());
        if !id.is_empty() {
            id.clone_into(&mut source.id);
        }
        session.logs.describe(source);
        Ok((session, trace))
    }

    pub(super) fn quoted(&self, quote: &Quote) -> String {
        self.reader.read_back(&self.logs, quote)
    }

    /// The names of the side files whose contents pass a test.
    pub(super) fn side_files_with(&self, test: impl Fn(&[u8]) -> bool) -> Vec<String> {
        let mut paths = self.reader.side_files(self.logs.file(MAIN_LOG));
        paths.retain(|path| files::read_bytes(path, MAX_LINE).is_ok_and(|it| test(&it)));
        paths.iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect()
    }
}

impl Texts for Session {
    fn read(&self, text: &Text) -> String {
        spell_out(text, &|quote| self.quoted(quote))
    }
}

pub(super) fn spell_out(text: &Text, quoted: &dyn Fn(&Quote) -> String) -> String {
    without_reasoning(match text {
        Text::Empty => String::new(),
        Text::Logged(quote) => quoted(quote),
        Text::Joined(quotes) => quotes.iter().map(quoted).collect(),
        Text::Inline(text) => text.to_string(),
        Text::Requested(request) => requests::hunks(request, &|text| spell_out(text, quoted)),
    })
}
