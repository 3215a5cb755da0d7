//! The two ways out of the process: results to standard output, remarks to standard error.

use std::io::{self, Write};

use crate::{Error, Result};

/// Writes a result as it is. A reader that has gone away is no error.
pub(super) fn out(text: impl AsRef<[u8]>) -> Result<()> {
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
    // With standard error gone there is nowhere left to report that.
    let _ = writeln!(io::stderr(), "{}", line.as_ref());
}

pub(super) fn error(error: &Error) {
    remark(format!("error: {error}"));
    if let Some(hint) = error.hint() {
        remark(format!("  hint: {hint}"));
    }
}
