//! One log as a plain file that can be read at any offset. Pipes and `.zst` are spooled first.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::document;
use crate::{Error, Result};

/// The most that a pipe may bring, or a `.zst` unpack to.
pub(super) const MAX_SPOOLED: u64 = 8 << 30;
/// Logs shrink about tenfold; a file that unpacks to this multiple of its size is no log.
const MAX_RATIO: u64 = 1000;
/// Up to this size the ratio is not held against a file.
const ALWAYS_UNPACKED: u64 = 256 << 20;
/// The largest log that is one JSON document. Its client cannot write a longer string.
const MAX_DOCUMENT: u64 = 512 << 20;
pub(super) const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

pub(crate) struct LogFile {
    pub path: PathBuf,
    /// The length at opening. What a client appends later belongs to the next run.
    pub length: u64,
    /// `None` once closed; the path is then opened again for each read.
    file: Option<File>,
    spooled: bool,
}

impl LogFile {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::try_open(path).map_err(|cause| {
            let error = Error::io("read the log", path, cause);
            error.with_hint("name a session's log; `casefile list` shows the recent ones")
        })
    }

    pub(crate) fn try_open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        let mut magic = [0; 4];
        let spooled = !metadata.is_file()
            || (file.read_exact_at(&mut magic, 0).is_ok() && magic == ZSTD_MAGIC);
        if spooled {
            let by_ratio = metadata.len().saturating_mul(MAX_RATIO).max(ALWAYS_UNPACKED);
            let limit = if metadata.is_file() { by_ratio.min(MAX_SPOOLED) } else { MAX_SPOOLED };
            file = spool(unpacked(file)?, limit)?;
        }
        Ok(Self {
            path: path.to_owned(),
            length: file.metadata()?.len(),
            file: Some(file),
            spooled,
        })
    }

    /// The lines that were written to `copy` stand for the log at `path`.
    pub(crate) fn of_copy(path: &Path, copy: io::BufWriter<File>) -> io::Result<Self> {
        let file = copy.into_inner()?;
        Ok(Self {
            path: path.to_owned(),
            length: file.metadata()?.len(),
            file: Some(file),
            spooled: true,
        })
    }

    /// Frees the descriptor: a session may have more subagents than a process may open files.
    pub(crate) fn close(&mut self) {
        if !self.spooled {
            self.file = None;
        }
    }

    pub(crate) fn with_file<T>(&self, work: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
        match &self.file {
            Some(file) => work(file),
            None => work(&File::open(&self.path)?),
        }
    }

    pub(crate) fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.with_file(|file| file.read_exact_at(&mut bytes, offset))?;
        Ok(bytes)
    }

    /// Fewer bytes where the log ends sooner, also if it has shrunk.
    pub(crate) fn read_up_to(&self, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length.min(self.length) as usize + 1);
        self.with_file(|mut file| {
            file.seek(io::SeekFrom::Start(offset))?;
            file.take(length).read_to_end(&mut bytes)
        })?;
        Ok(bytes)
    }

    /// A private copy of a JSON document, with each item of its `list` on a line. The original is
    /// read only once, since its client rewrites it in place.
    pub(crate) fn into_lines(self, list: &str) -> Result<Self> {
        let copy = || {
            if self.length > MAX_DOCUMENT {
                let message = format!("it is larger than the limit of {} MB", MAX_DOCUMENT >> 20);
                return Err(io::Error::other(message));
            }
            let mut copy = io::BufWriter::with_capacity(1 << 18, tempfile::tempfile()?);
            self.with_file(|mut file| {
                file.rewind()?;
                document::write_as_lines(file.take(MAX_DOCUMENT), document::BLOCK, list, &mut copy)
            })?;
            Self::of_copy(&self.path, copy)
        };
        copy().map_err(|cause| self.error(cause))
    }

    /// Hands `work` the log as a stream, from its start.
    pub(crate) fn stream<T>(
        &self,
        work: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T> {
        let read = |mut file: &File| {
            file.rewind()?;
            work(&mut BufReader::new(file))
        };
        self.with_file(read).map_err(|cause| self.error(cause))
    }

    pub(crate) fn error(&self, cause: io::Error) -> Error {
        if cause.kind() == io::ErrorKind::UnexpectedEof {
            let message = format!("{} shrank while it was being read", self.path.display());
            return Error::new(message).with_hint("run casefile again");
        }
        Error::io("read the log", &self.path, cause)
    }
}

/// The file's bytes, unpacked if they are zstd.
pub(crate) fn unpacked<'f>(file: impl Read + 'f) -> io::Result<Box<dyn BufRead + 'f>> {
    let mut reader = BufReader::new(file);
    Ok(if reader.fill_buf()?.starts_with(&ZSTD_MAGIC) {
        Box::new(BufReader::new(zstd::Decoder::with_buffer(reader)?))
    } else {
        Box::new(reader)
    })
}

/// Copies a stream to a file that has no name, so that nothing stays behind after a kill.
fn spool(stream: impl Read, limit: u64) -> io::Result<File> {
    let mut file = io::BufWriter::with_capacity(1 << 18, tempfile::tempfile()?);
    match io::copy(&mut stream.take(limit + 1), &mut file) {
        Ok(length) if length > limit => {
            let message = format!("it unpacks to more than the limit of {} MB", limit >> 20);
            return Err(io::Error::other(message));
        }
        // A packed log that was cut short ends like a plain one: in a torn line.
        Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => file.write_all(b"{")?,
        result => drop(result?),
    }
    Ok(file.into_inner()?)
}
