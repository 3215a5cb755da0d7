//! Why a database could not be read, in words that say what to do.

use std::io;
use std::path::Path;

use rusqlite::ErrorCode;

use crate::Error;

const EXPORT: &str = "casefile also reads a session that OpenCode has exported";

pub(super) enum Fault {
    Sql(rusqlite::Error),
    Copy(io::Error),
    /// Completes "cannot read the database PATH: ".
    Other(String),
}

impl From<rusqlite::Error> for Fault {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Sql(cause)
    }
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        Self::Copy(cause)
    }
}

impl Fault {
    pub(super) fn code(&self) -> Option<ErrorCode> {
        if let Self::Sql(cause) = self { cause.sqlite_error_code() } else { None }
    }

    pub(super) fn explained(self, path: &Path, has_wal: bool) -> Error {
        let (what, hint) = match (self.code(), self) {
            (Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked), _) => {
                ("another program holds it locked".to_owned(), "run casefile again")
            }
            (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), Self::Sql(cause)) => {
                (format!("it is damaged ({cause})"), "copy a database together with its -wal file")
            }
            (Some(ErrorCode::CannotOpen), _) if has_wal => (
                "it or its -wal file is not readable, or their folder not writable".to_owned(),
                "copy both files elsewhere",
            ),
            (_, Self::Sql(cause)) => match cause.to_string().split_once("no such column: ") {
                Some((_, rest)) => {
                    let column = rest.split(' ').next().unwrap_or_default();
                    (newer(&format!("it lacks the column {column}")), EXPORT)
                }
                None => (cause.to_string(), EXPORT),
            },
            (_, Self::Copy(cause)) => (format!("a temporary file failed: {cause}"), "set TMPDIR"),
            (_, Self::Other(what)) => (what, EXPORT),
        };
        Error::new(format!("cannot read the database {}: {what}", path.display())).with_hint(hint)
    }
}

pub(super) fn newer(sign: &str) -> String {
    format!("it is from an OpenCode newer than casefile knows ({sign})")
}
