//! Cuts a log into chunks at line ends, reads them in parallel and folds their events in order.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use memchr::memmem;
use rayon::prelude::*;

use super::dialect::{Dialect, Meaning, Reading};
use super::json;
use super::lines::each_line;
use super::log_file::LogFile;
use super::tokens::Fault;
use crate::Result;
use crate::extract::command_line::Analyses;
use crate::trace::{LogSummary, Quote, Source, Unreadable};

/// How many chunks for each thread may be read ahead of the fold.
const CHUNKS_AHEAD: usize = 8;
/// A short log has more chunks than one too. The sizes are no multiples of a page: AMD's Zen copies
/// five times slower from a page's start to just after one, where a large buffer begins.
const CHUNK_SIZES: Range<u64> = 130_000..2_000_000;

/// How a scan goes about its work. None of it changes the result.
#[derive(Clone, Copy)]
pub(crate) struct ScanOptions {
    /// At most.
    pub chunk_size: u64,
    /// Told the bytes read and the bytes in all, now and then.
    pub progress: Option<fn(u64, u64)>,
}

impl Default for ScanOptions {
    fn default() -> Self {
        Self { chunk_size: CHUNK_SIZES.end, progress: None }
    }
}

/// The files of one session. A file's place in the list is its number in quotes and steps.
pub(crate) struct Logs {
    slot: u32,
    files: Vec<(LogFile, LogSummary)>,
    unknown_records: BTreeMap<String, usize>,
    analyses: Analyses,
    options: ScanOptions,
}

/// The number of the session's own log.
pub(crate) const MAIN_LOG: u32 = 0;

impl Logs {
    pub(crate) fn new(main: LogFile, slot: u32, options: ScanOptions) -> Self {
        let (unknown_records, analyses) = Default::default();
        let mut logs = Self { slot, files: Vec::new(), unknown_records, analyses, options };
        logs.add(main);
        logs
    }

    pub(crate) fn add(&mut self, file: LogFile) -> u32 {
        let summary = LogSummary { path: file.path.clone(), lines: 0, unreadable: Vec::new() };
        self.files.push((file, summary));
        self.files.len() as u32 - 1
    }

    pub(crate) fn file(&self, log: u32) -> &LogFile {
        &self.files[log as usize].0
    }

    pub(crate) fn holds(&self, path: &Path) -> bool {
        self.files.iter().any(|(file, _)| file.path == path)
    }

    /// Hands `fold` each event of a log with its line, in the order of the file.
    pub(crate) fn scan<D: Dialect>(
        &mut self,
        log: u32,
        mut fold: impl FnMut(u32, D::Event) + Send,
    ) -> Result<()> {
        self.scan_in_batches::<D>(log, |batch| {
            batch.drain(..).for_each(|(line, event)| fold(line, event))
        })
    }

    /// The same, many at a time. A fold that looks their ids up in a loop of its own waits for
    /// memory once, not once for each.
    pub(crate) fn scan_in_batches<D: Dialect>(
        &mut self,
        log: u32,
        mut fold: impl FnMut(&mut Batch<D::Event>) + Send,
    ) -> Result<()> {
        let (file, summary) = &mut self.files[log as usize];
        let scanner =
            Scanner { slot: self.slot, log, file, analyses: &self.analyses, options: self.options };
        let mut merge = |mut chunk: Chunk<D::Event>| {
            let before = summary.lines;
            summary.lines = before.saturating_add(chunk.lines);
            chunk.events.iter_mut().for_each(|(line, _)| *line = before.saturating_add(*line));
            fold(&mut chunk.events);
            let shift =
                |(line, why): (u32, _)| Unreadable { line: before.saturating_add(line), why };
            summary.unreadable.extend(chunk.unreadable.into_iter().map(shift));
            for (name, count) in chunk.unknown {
                *self.unknown_records.entry(name).or_default() += count;
            }
            chunk.events
        };
        scanner.scan::<D>(&mut merge).map_err(|cause| file.error(cause))?;
        if (self.slot, log) != (0, MAIN_LOG) {
            file.close();
        }
        Ok(())
    }

    pub(crate) fn read_back<D: Dialect>(&self, quote: &Quote) -> String {
        let file = self.file(quote.log);
        let scanner = Scanner {
            slot: self.slot,
            log: quote.log,
            file,
            analyses: &self.analyses,
            options: self.options,
        };
        let found = file.read_at(quote.offset, quote.length as usize).ok().and_then(|raw| {
            let read = |record: json::Json, _| {
                let last_folder = &mut Arc::default();
                let mut reading = scanner.reading(&raw, quote.offset, last_folder);
                reading.wanted = Some(quote.index);
                D::read(record, &mut reading);
                reading.found
            };
            json::parse(&raw, read).ok()?
        });
        found.unwrap_or_else(|| "[the log changed while it was being read]".to_owned())
    }

    /// Moves what the scans have counted into the trace.
    pub(crate) fn describe(&mut self, source: &mut Source) {
        source.unknown_records.append(&mut self.unknown_records);
        source.logs = self.files.iter_mut().map(|(_, summary)| std::mem::take(summary)).collect();
    }
}

/// Events with their lines.
pub(crate) type Batch<E> = Vec<(u32, E)>;

/// What one chunk held. Its lines count from 1.
struct Chunk<E> {
    lines: u32,
    events: Batch<E>,
    unreadable: Vec<(u32, &'static str)>,
    unknown: BTreeMap<String, usize>,
    last_folder: Arc<str>,
}

struct Scanner<'a> {
    slot: u32,
    log: u32,
    file: &'a LogFile,
    analyses: &'a Analyses,
    options: ScanOptions,
}

impl<'a> Scanner<'a> {
    /// Whichever thread has read a chunk folds all that are due, while they are still in its cache.
    fn scan<D: Dialect>(
        &self,
        merge: &mut (impl FnMut(Chunk<D::Event>) -> Batch<D::Event> + Send),
    ) -> io::Result<()> {
        let (length, size) = (self.file.length, self.chunk_size());
        if length <= size {
            // Starting threads would take longer than the work.
            merge(self.chunk::<D>(0, Batch::new(), &mut Vec::new())?);
            return Ok(());
        }
        let (ready, spent, mut next) = (Mutex::new(BTreeMap::new()), Mutex::new(Vec::new()), 0);
        let take = |index| locked(&ready).remove(&index);
        let fold_due = Mutex::new(|| {
            while let Some(chunk) = take(next) {
                let batch = merge(chunk);
                locked(&spent).push(batch);
                next += 1;
                self.options.progress.inspect(|tell| tell(length.min(next * size), length));
            }
        });
        (0..length.div_ceil(size)).par_bridge().try_for_each_init(Vec::new, |buffer, index| {
            let batch = locked(&spent).pop().unwrap_or_default();
            let chunk = self.chunk::<D>(index, batch, buffer)?;
            locked(&ready).insert(index, chunk);
            let is_far_ahead = locked(&ready).len() > CHUNKS_AHEAD * rayon::current_num_threads();
            let turn = if is_far_ahead { fold_due.lock().ok() } else { fold_due.try_lock().ok() };
            turn.into_iter().for_each(|mut fold_due| fold_due());
            io::Result::Ok(())
        })?;
        locked(&fold_due)();
        Ok(())
    }

    fn chunk_size(&self) -> u64 {
        (self.file.length / 8).max(CHUNK_SIZES.start).min(self.options.chunk_size)
    }

    /// Reads the lines that start in the `index`-th stretch of the file.
    fn chunk<D: Dialect>(
        &self,
        index: u64,
        mut events: Batch<D::Event>,
        buffer: &mut Vec<u8>,
    ) -> io::Result<Chunk<D::Event>> {
        events.clear();
        let (lines, unreadable, unknown, last_folder) = Default::default();
        let mut chunk = Chunk { lines, events, unreadable, unknown, last_folder };
        let size = self.chunk_size();
        let take = |offset, line: Result<&[u8], Fault>| {
            chunk.lines += 1;
            if let Err(fault) = line.and_then(|line| self.line::<D>(line, offset, &mut chunk)) {
                chunk.unreadable.push((chunk.lines, fault.phrase()));
            }
        };
        let stretch = index * size..(index + 1) * size;
        self.file.with_file(|file| each_line(file, self.file.length, stretch, buffer, take))?;
        Ok(chunk)
    }

    /// Reads the records of a line. A crash can leave several on one, the first of them torn.
    fn line<D: Dialect>(
        &self,
        line: &[u8],
        offset: u64,
        chunk: &mut Chunk<D::Event>,
    ) -> Result<(), Fault> {
        let mut at = padding(line);
        while at < line.len() {
            match self.record::<D>(&line[at..], offset + at as u64, chunk) {
                Ok(length) => at += length + padding(&line[at + length..]),
                Err(fault) => {
                    if let Some(start) = memmem::rfind(line, D::OPENER).filter(|&start| start > at)
                    {
                        // The line is reported as damaged whether or not this succeeds.
                        let _ = self.record::<D>(&line[start..], offset + start as u64, chunk);
                    }
                    return Err(fault);
                }
            }
        }
        Ok(())
    }

    /// Reads the record at the start of `bytes`, and returns its length.
    fn record<D: Dialect>(
        &self,
        bytes: &[u8],
        offset: u64,
        chunk: &mut Chunk<D::Event>,
    ) -> Result<usize, Fault> {
        if bytes.first() != Some(&b'{') {
            return Err(Fault::NotAnObject);
        }
        json::parse(bytes, |record, length| {
            let mut reading = self.reading(&bytes[..length], offset, &mut chunk.last_folder);
            match D::read(record, &mut reading) {
                Meaning::Event(event) => chunk.events.push((chunk.lines, event)),
                Meaning::Unknown(name) => *chunk.unknown.entry(name).or_default() += 1,
                Meaning::Nothing => {}
            }
            length
        })
    }

    fn reading(&self, raw: &'a [u8], offset: u64, last_folder: &'a mut Arc<str>) -> Reading<'a> {
        let (slot, log, length) = (self.slot, self.log, raw.len() as u32);
        let next = Quote { slot, log, offset, length, index: 0, margins: [0, 0] };
        let (log_path, analyses) = (&self.file.path, self.analyses);
        Reading { raw, log_path, next, wanted: None, found: None, analyses, last_folder }
    }
}

/// A panic of another thread reaches the caller through rayon.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The length of the white space, NULs and byte order marks at the start of `bytes`.
pub(crate) fn padding(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while let [0 | b' ' | b'\t' | b'\r' | b'\n', tail @ ..] | [0xef, 0xbb, 0xbf, tail @ ..] = rest {
        rest = tail;
    }
    bytes.len() - rest.len()
}
