//! Tells from a file's first records whose log it is, or what else it is.

use std::io::{self, BufRead, Read};
use std::ops::ControlFlow;

use super::json::{self, Json};
use super::log_file::LogFile;
use super::scan::{MAX_LINE, padding};
use super::sieve::Shape;
use super::{claude, codex};
use crate::trace::Client;
use crate::{Error, Result};

/// How far into a file a telling record is looked for.
const MAX_LINES: usize = 1000;
const MAX_BYTES: u64 = 4 * MAX_LINE;

/// What one record says about the file that it stands in.
pub(super) enum Sign {
    Log(Client),
    /// Another of the client's files, described to complete "it is …".
    Other(&'static str),
}

pub(super) fn identify(log: &LogFile) -> Result<Client> {
    let sign = log.stream(|stream| first(stream, &Shape::All, sign_of))?;
    let start = log.read_at(0, log.length.min(4096) as usize).map_err(|cause| log.error(cause))?;
    let what = match sign {
        Some(Sign::Log(client)) => return Ok(client),
        Some(Sign::Other(what)) => what,
        None if padding(&start) as u64 == log.length => return Ok(Client::default()),
        None => describe(&start),
    };
    let message = format!("{} is not a session log: it is {what}", log.path.display());
    Err(Error::new(message).with_hint(
        "casefile reads UTF-8 JSON Lines from ~/.claude/projects or ~/.codex/sessions; `casefile list` shows them",
    ))
}

pub(super) fn is_log(log: &LogFile) -> bool {
    let starts_like_one = log
        .read_at(0, log.length.min(64) as usize)
        .is_ok_and(|start| start[padding(&start)..].starts_with(b"{\""));
    starts_like_one && identify(log).is_ok()
}

pub(super) fn client_of(record: Json) -> Option<Client> {
    if let Sign::Log(client) = sign_of(record)? { Some(client) } else { None }
}

fn sign_of(record: Json) -> Option<Sign> {
    codex::sign(record).or_else(|| claude::sign(record))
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
        (_, [b'{', ..]) => "JSON with no record of Claude Code or Codex",
        (_, [b'#', ..]) => "Markdown (to check a bundle, use `casefile --check`)",
        _ => "not JSON Lines",
    }
}

/// The first answer that `ask` gives for a record near the start of a stream.
pub(super) fn first<T>(
    stream: &mut dyn BufRead,
    shape: &Shape,
    mut ask: impl FnMut(Json) -> Option<T>,
) -> io::Result<Option<T>> {
    let mut stream = stream.take(MAX_BYTES);
    let mut line = Vec::new();
    for _ in 0..MAX_LINES {
        line.clear();
        if stream.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if let ControlFlow::Break(answer) = ask_line(&line, shape, &mut ask) {
            return Ok(Some(answer));
        }
    }
    Ok(None)
}

/// The last answer that `ask` gives for a record near the end of a log.
pub(super) fn last<T>(
    log: &LogFile,
    shape: &Shape,
    mut ask: impl FnMut(Json) -> Option<T>,
) -> Option<T> {
    for reach in [8 << 10, 256 << 10, 4 << 20, MAX_LINE] {
        let start = log.length.saturating_sub(reach);
        let tail = log.read_at(start, (log.length - start) as usize).ok()?;
        let mut lines = tail.rsplit(|&byte| byte == b'\n');
        let answer = lines.try_for_each(|line| ask_line(line, shape, &mut ask)).break_value();
        if answer.is_some() || start == 0 {
            return answer;
        }
    }
    None
}

fn ask_line<T>(
    line: &[u8],
    shape: &Shape,
    ask: &mut impl FnMut(Json) -> Option<T>,
) -> ControlFlow<T> {
    let line = &line[padding(line)..];
    let answer =
        line.starts_with(b"{").then(|| json::parse(line, shape, |record, _| ask(record)).ok()?);
    answer.flatten().map_or(ControlFlow::Continue(()), ControlFlow::Break)
}
