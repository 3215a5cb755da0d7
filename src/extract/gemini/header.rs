//! What a chat says of itself before its messages.

use std::io;
use std::path::Path;

use crate::extract::jsonl::LogFile;

/// So many bytes of either end are read.
const READ: u64 = 4 << 10;

pub(super) struct Header {
    pub id: String,
    pub project_hash: String,
    pub updated: i64,
    pub is_subagent: bool,
    /// All messages are in one JSON value, which the client writes anew for each.
    pub is_document: bool,
}

impl From<&[u8]> for Header {
    fn from(start: &[u8]) -> Self {
        let start = String::from_utf8_lossy(start);
        let fields = start.split('}').next().unwrap_or_default();
        let updated = chrono::DateTime::parse_from_rfc3339(field(fields, "lastUpdated"));
        Self {
            id: field(fields, "sessionId").to_owned(),
            project_hash: field(fields, "projectHash").to_owned(),
            updated: updated.map_or(0, |time| time.timestamp_millis()),
            is_subagent: field(fields, "kind") == "subagent",
            is_document: fields.split('[').next().is_some_and(|it| {
                it.trim_end().ends_with("\"messages\":") && it.matches('{').count() == 1
            }),
        }
    }
}

impl Header {
    pub(super) fn of(log: &LogFile) -> io::Result<Self> {
        let mut header = Self::from(&*log.read_up_to(0, READ)?);
        if header.is_document {
            let end = log.read_up_to(log.length.saturating_sub(READ), READ)?;
            let end = String::from_utf8_lossy(&end);
            header.is_subagent |= end.contains("\n  \"kind\": \"subagent\"");
        }
        Ok(header)
    }

    pub(super) fn at(path: &Path) -> Option<Self> {
        Self::of(&LogFile::try_open(path).ok()?).ok()
    }
}

/// A string that needs no escapes.
fn field<'t>(json: &'t str, key: &str) -> &'t str {
    let value = json.split_once(&format!("\"{key}\":")).map_or("", |(_, rest)| rest);
    value.trim_start().strip_prefix('"').and_then(|it| it.split('"').next()).unwrap_or_default()
}
