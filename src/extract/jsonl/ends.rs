//! Reads records near the start or the end of a log, without a scan.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::json::{self, Json};
use super::lines::MAX_LINE;
use super::log_file;
use super::scan::padding;

/// How far into a file a telling record is looked for.
const MAX_LINES: usize = 1000;
const MAX_BYTES: u64 = 4 * MAX_LINE;

/// A log of which only the start and the end are read.
pub(crate) struct Ends {
    file: File,
    /// Only logs that have long been idle are packed, so their start may stand for their end.
    is_packed: bool,
}

impl Ends {
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        Ok(Self {
            file: File::open(path)?,
            is_packed: path.extension().is_some_and(|it| it == "zst"),
        })
    }

    /// No more is unpacked than is read.
    pub(crate) fn first<T>(&mut self, ask: impl FnMut(Json) -> Option<T>) -> io::Result<Option<T>> {
        self.file.rewind()?;
        first(&mut log_file::unpacked(&self.file)?, ask)
    }

    /// The least of the first few `timestamp`s: a log may start with news of its own, and go on
    /// with a copy of an older one.
    pub(crate) fn first_time(&mut self) -> Option<i64> {
        const FEW: usize = 12;
        let mut times = Vec::new();
        let note = |record: Json| {
            times.extend(record.get("timestamp").time());
            (times.len() == FEW).then_some(())
        };
        self.first(note).ok()?;
        times.into_iter().min()
    }

    /// The last `timestamp`, or 0.
    pub(crate) fn last_time(&mut self) -> i64 {
        self.last(|record| record.get("timestamp").time()).unwrap_or_default()
    }

    /// The last answer that `ask` gives for a record near the end.
    pub(crate) fn last<T>(&mut self, mut ask: impl FnMut(Json) -> Option<T>) -> Option<T> {
        if self.is_packed {
            return self.first(ask).ok()?;
        }
        let length = self.file.seek(SeekFrom::End(0)).ok()?;
        for reach in [8 << 10, 256 << 10, 4 << 20, MAX_LINE] {
            let start = length.saturating_sub(reach);
            let mut tail = vec![0; (length - start) as usize];
            self.file.read_exact_at(&mut tail, start).ok()?;
            let mut lines = tail.rsplit(|&byte| byte == b'\n');
            let answer = lines.try_for_each(|line| ask_line(line, &mut ask)).break_value();
            if answer.is_some() || start == 0 {
                return answer;
            }
        }
        None
    }
}

/// The first answer that `ask` gives for a record near the start of a stream.
pub(crate) fn first<T>(
    stream: &mut dyn BufRead,
    mut ask: impl FnMut(Json) -> Option<T>,
) -> io::Result<Option<T>> {
    let mut stream = stream.take(MAX_BYTES);
    let mut line = Vec::new();
    for _ in 0..MAX_LINES {
        line.clear();
        if stream.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if let ControlFlow::Break(answer) = ask_line(&line, &mut ask) {
            return Ok(Some(answer));
        }
    }
    Ok(None)
}

fn ask_line<T>(line: &[u8], ask: &mut impl FnMut(Json) -> Option<T>) -> ControlFlow<T> {
    let line = &line[padding(line)..];
    let answer = line.starts_with(b"{").then(|| json::parse(line, |record, _| ask(record)).ok()?);
    answer.flatten().map_or(ControlFlow::Continue(()), ControlFlow::Break)
}
