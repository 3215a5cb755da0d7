//! The two ways out of the process: results to standard output, remarks to standard error.

use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use super::progress;
use crate::{Error, Redactor, Result};

static REDACTOR: OnceLock<Redactor> = OnceLock::new();

/// The value of `--format` where a result is for people or for scripts.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

/// Has later remarks redacted by a project's rules as well.
pub(super) fn redact_with(redactor: Redactor) {
    REDACTOR.get_or_init(|| redactor);
}

/// Writes a result as it is. A reader that has gone away is no error.
pub(super) fn out(text: impl AsRef<[u8]>) -> Result<()> {
    progress::finish();
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes one line to standard error, redacted and with control characters marked.
pub(super) fn remark(line: impl AsRef<str>) {
    let line = REDACTOR.get().unwrap_or(&Redactor::new()).redact(line.as_ref());
    // With standard error gone there is nowhere left to report that.
    let _ = progress::around(|| io::stderr().write_all(format!("{line}\n").as_bytes()));
}

/// Runs an action and prints its notes, whether or not it succeeds.
pub(super) fn with_notes<T>(action: impl FnOnce(&mut Vec<String>) -> T) -> T {
    let mut notes = Vec::new();
    let result = action(&mut notes);
    notes.iter().for_each(remark);
    result
}

/// Writes the path of a file that was written, for a script to pick up.
pub(super) fn path(path: &Path) -> Result<()> {
    out(format!("{}\n", crate::redact::mark_controls(&path.to_string_lossy())))
}

pub(super) fn error(error: &Error) {
    remark(format!("error: {error}"));
    if let Some(hint) = error.hint() {
        remark(format!("  hint: {hint}"));
    }
}
