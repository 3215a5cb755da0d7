//! Each client's reader, and which of them a file belongs to.

use std::fs::File;
use std::path::Path;

use super::jsonl::{Json, LogFile, ends, padding, unpacked};
use super::reader::{Candidate, Reader, Sign, not_a_log};
use super::{claude, codex, copilot, gemini, opencode, pi};
use crate::Result;
use crate::client::{Address, Client};

pub(super) fn reader_of(client: Client) -> &'static dyn Reader {
    match client {
        Client::Claude => &claude::Claude,
        Client::Codex => &codex::Codex,
        Client::Gemini => &gemini::Gemini,
        Client::OpenCode => &opencode::OpenCode,
        Client::Copilot => &copilot::Copilot,
        Client::Pi => &pi::Pi,
    }
}

pub(super) fn readers() -> impl Iterator<Item = &'static dyn Reader> {
    Client::ALL.into_iter().map(reader_of)
}

/// Claude Code's signs are the loosest, so it is asked last.
fn sign_of(record: Json) -> Option<(Client, Sign)> {
    Client::ALL.into_iter().rev().find_map(|client| Some((client, reader_of(client).sign(record)?)))
}

/// The client of a log that is not in JSON Lines.
fn writer_of_document(start: &[u8]) -> Option<Client> {
    Client::ALL.into_iter().find(|&it| reader_of(it).opens_document(&start[padding(start)..]))
}

fn start_of(log: &LogFile) -> Result<Vec<u8>> {
    log.read_at(0, log.length.min(4096) as usize).map_err(|cause| log.error(cause))
}

/// A session's client, and its log as JSON Lines.
pub(super) fn open(address: &Address) -> Result<(Client, LogFile)> {
    if let Some(copy) = reader_of(address.client).take_out(address) {
        return Ok((address.client, copy?));
    }
    let log = LogFile::open(&address.path)?;
    let client = identify(&log)?;
    Ok((client, reader_of(client).as_lines(log)?))
}

fn identify(log: &LogFile) -> Result<Client> {
    let start = start_of(log)?;
    if let Some(client) = writer_of_document(&start) {
        return Ok(client);
    }
    let sign = log.stream(|stream| ends::first(stream, sign_of))?;
    let what = match sign {
        Some((client, Sign::Log)) => return Ok(client),
        Some((_, Sign::Other(what))) => what,
        None if padding(&start) as u64 == log.length => return Ok(Client::default()),
        None => describe(&start),
    };
    Err(not_a_log(&log.path, what))
}

fn describe(start: &[u8]) -> &'static str {
    match (start, &start[padding(start)..]) {
        (
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, b'"', 0, ..] | [0, b'{', 0, b'"', ..],
            _,
        ) => "UTF-16 text, which must be saved as UTF-8",
        ([0x1f, 0x8b, ..], _) => "gzip data, which must be unpacked",
        (_, [b'[', ..]) => {
            "a JSON array, where one record a line is expected (`jq -c '.[]'` makes that)"
        }
        (_, [b'{', b'\r' | b'\n', ..]) => {
            "indented JSON, where one record a line is expected (`jq -c .` makes that)"
        }
        (_, [b'{', ..]) => "JSON with no record of a client that casefile reads",
        (_, [b'#', ..]) => "Markdown (to check a bundle, use `casefile --check`)",
        _ => "not JSON Lines",
    }
}

/// Whether a file is some session's log.
pub(crate) fn is_log(path: &Path) -> bool {
    LogFile::open(path).is_ok_and(|log| {
        let start = start_of(&log).unwrap_or_default();
        writer_of_document(&start).is_some()
            || start[padding(&start)..].starts_with(b"{\"") && identify(&log).is_ok()
    })
}

/// The client that wrote a file, from its start alone. A pipe cannot be read twice.
fn writer_of(file: &Path) -> Option<Client> {
    let mut stream = unpacked(file.is_file().then(|| File::open(file))?.ok()?).ok()?;
    writer_of_document(stream.fill_buf().ok()?).or_else(|| {
        let (client, sign) = ends::first(&mut stream, sign_of).ok()??;
        matches!(sign, Sign::Log).then_some(client)
    })
}

/// As [`Reader::sessions_in`], for a file of any client.
pub(crate) fn sessions_in(file: &Path, prefix: &str) -> Option<Result<Vec<Candidate>>> {
    reader_of(writer_of(file)?).sessions_in(file, prefix)
}

/// The folder in which a session started, from its first records.
pub(crate) fn starting_folder(session: &Address) -> Option<String> {
    let address = Address { client: writer_of(&session.path)?, ..session.clone() };
    Some(reader_of(address.client).look_at(address).ok()?.cwd).filter(|cwd| !cwd.is_empty())
}

/// As [`Reader::has_caught_up`].
pub(crate) fn has_caught_up(session: &Address) -> bool {
    reader_of(session.client).has_caught_up(&session.path)
}
