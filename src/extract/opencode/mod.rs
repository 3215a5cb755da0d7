//! OpenCode's databases, 1.x and 2.x, and its exports.
//!
//! Either is first copied to the same lines: a session's heading, then one message a line.

mod database;
mod edits;
mod fault;
mod fold;
mod output;
mod record;
mod tools;
mod words;

pub(super) use record::OpenCode;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::jsonl::{Json, LogFile, Logs, MAIN_LOG, any_value_in};
use super::paths::files_in;
use super::reader::{Candidate, Reader, Sign, Store};
use super::recorder::Recorder;
use crate::client::Address;
use crate::trace::Quote;
use crate::{Error, Result};

/// So many bytes tell a database from an export.
const START: u64 = 256;

impl Reader for OpenCode {
    /// Preview builds have a database each, as `opencode-dev.db`.
    fn list(&self, store: &Store) -> Vec<Address> {
        let databases = |place: &Path| match place.is_file() {
            true => vec![place.to_owned()],
            false => files_in(place, 1, |it| it.starts_with("opencode") && it.ends_with(".db")),
        };
        store.addresses(databases, |_| "")
    }

    fn look_at(&self, address: Address) -> io::Result<Candidate> {
        let held = (!address.id.is_empty()).then(|| self.sessions_in(&address.path, &address.id));
        let held = held.flatten().transpose().map_err(io::Error::other)?.unwrap_or_default();
        Ok(held.into_iter().next().unwrap_or(Candidate { address, ..Candidate::default() }))
    }

    fn sessions_in(&self, file: &Path, prefix: &str) -> Option<Result<Vec<Candidate>>> {
        let mut start = Vec::new();
        // If it cannot be read, opening it as a database says why.
        let _ = File::open(file).and_then(|it| it.take(START).read_to_end(&mut start));
        (!is_export(&start) && !is_packed(file))
            .then(|| database::read(file, |it| it.sessions(prefix)))
    }

    fn take_out(&self, Address { path, id, .. }: &Address) -> Option<Result<LogFile>> {
        (!id.is_empty()).then(|| copy(path, id))
    }

    fn waiting_since(&self, Candidate { address, .. }: &Candidate) -> Option<i64> {
        database::read(&address.path, |it| it.waiting_since(&address.id)).ok()?
    }

    fn opens_document(&self, start: &[u8]) -> bool {
        start.starts_with(database::MAGIC) || is_export(start)
    }

    fn as_lines(&self, log: LogFile) -> Result<LogFile> {
        let start = log.read_up_to(0, START).map_err(|it| log.error(it))?;
        if !start.starts_with(database::MAGIC) {
            return log.into_lines("messages");
        }
        let path = log.path.clone();
        if !path.is_file() || is_packed(&path) {
            let message = format!("the database {} is piped or packed", path.display());
            return Err(Error::new(message).with_hint("name it as a plain file"));
        }
        // Closing it later would release the locks that SQLite holds on the same file.
        drop(log);
        let sessions = database::read(&path, |it| it.sessions(""))?;
        let none = || Error::new(format!("{} holds no session", path.display()));
        copy(&path, &sessions.iter().find(|it| it.is_session()).ok_or_else(none)?.address.id)
    }

    fn sign(&self, record: Json) -> Option<Sign> {
        let is_event = record.text("sessionID").starts_with("ses_") && record.get("type").exists();
        is_event.then_some(Sign::Other("the output of `opencode run`, which lacks the prompt"))
    }

    fn is_record(&self, record: Json) -> bool {
        record.get("info").text("id").starts_with("ses_") && record.get("messages").exists()
    }

    fn quotes_reasoning(&self, text: &str) -> bool {
        text.contains(r#""type":"reasoning","text":""#)
            || text.contains("\"type\": \"reasoning\",\n")
    }

    fn indented_marks(&self) -> &'static [&'static str] {
        &[r#""type": "reasoning""#]
    }

    fn read(&self, logs: &mut Logs) -> Result<Recorder> {
        let mut records = Vec::new();
        logs.scan::<Self>(MAIN_LOG, |line, record| records.push((line, record)))?;
        Ok(fold::fold(records))
    }

    fn read_back(&self, logs: &Logs, quote: &Quote) -> String {
        logs.read_back::<Self>(quote)
    }

    fn call_keys(&self) -> &'static [&'static str] {
        &[r#""input":"#, r#""diff":"#, r#""patch":"#]
    }

    fn any_call(&self, session: &Candidate, test: &(dyn Fn(&[u8]) -> bool + Sync)) -> Result<bool> {
        let holds = |row: &[u8]| any_value_in(row, self.call_keys(), test);
        database::read(&session.address.path, |it| it.any_row(&session.address.id, &holds))
    }

    fn side_files(&self, log: &LogFile) -> Vec<PathBuf> {
        output::side_files(log)
    }
}

fn copy(path: &Path, id: &str) -> Result<LogFile> {
    let failed = |cause| Error::io("make a temporary copy of a session in", path, cause);
    let mut copy = io::BufWriter::with_capacity(1 << 16, tempfile::tempfile().map_err(failed)?);
    database::read(path, |it| it.write_lines(id, &mut copy))?;
    LogFile::of_copy(path, copy).map_err(failed)
}

fn is_packed(file: &Path) -> bool {
    file.extension().is_some_and(|it| it == "zst")
}

/// `opencode export ID &> FILE` puts a remark before the document.
fn is_export(start: &[u8]) -> bool {
    let start = &start[..start.len().min(START as usize)];
    let plain: Vec<u8> = start.iter().copied().filter(u8::is_ascii_graphic).collect();
    let (remark, document) = plain.split_at(memchr::memchr(b'{', &plain).unwrap_or_default());
    (remark.is_empty() || remark.starts_with(b"Exportingsession"))
        && document.starts_with(br#"{"info":{"#)
        && [&br#""ses_"#[..], br#""projectID""#, br#""directory""#]
            .iter()
            .any(|mark| memchr::memmem::find(document, mark).is_some())
}
