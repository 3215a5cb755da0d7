//! Pi's sessions, formats 1 to 3.

mod fold;
mod record;
mod tools;

pub(super) use record::Pi;

use std::io;
use std::path::Path;

use super::jsonl::{Ends, Json, Logs, MAIN_LOG};
use super::paths::files_in;
use super::reader::{Candidate, Reader, Role, Sign, Store, not_a_log};
use super::recorder::Recorder;
use crate::Result;
use crate::client::Address;
use crate::trace::Quote;

impl Reader for Pi {
    fn list(&self, store: &Store) -> Vec<Address> {
        store.addresses(|folder| files_in(folder, 2, |name| name.ends_with(".jsonl")), session_id)
    }

    fn look_at(&self, address: Address) -> io::Result<Candidate> {
        let (mut ends, mut cwd) = (Ends::of(&address.path)?, String::new());
        // The first message lists the tools that the agent was given.
        let read_only = ends.first(|record| {
            if record.text("type") == "session" {
                record.text("cwd").clone_into(&mut cwd);
            }
            let tools = record.get("message").get("toolsAdded");
            let looks = |tool: Json| matches!(tool.text("name"), "read" | "grep" | "find" | "ls");
            record.get("message").exists().then(|| tools.exists() && tools.items().all(looks))
        })?;
        Ok(Candidate {
            address,
            cwd,
            time: ends.last_time(),
            read_only: read_only == Some(true),
            role: if read_only.is_some() { Role::Session } else { Role::Empty },
            ..Candidate::default()
        })
    }

    fn sign(&self, record: Json) -> Option<Sign> {
        let is_header = record.text("type") == "session" && record.get("cwd").exists();
        (is_header || self.is_record(record)).then_some(Sign::Log)
    }

    fn is_record(&self, record: Json) -> bool {
        record.text("type") == "message"
            && record.get("message").get("role").exists()
            && record.members().any(|(key, _)| key == "parentId")
    }

    fn quotes_reasoning(&self, text: &str) -> bool {
        text.contains(r#""thinkingSignature":""#)
    }

    fn read(&self, logs: &mut Logs) -> Result<Recorder> {
        let mut fold = fold::Fold::default();
        logs.scan::<Self>(MAIN_LOG, |line, record| fold.take(line, record))?;
        // It starts just as a log does.
        if fold.is_stream {
            return Err(not_a_log(&logs.file(MAIN_LOG).path, "the output of `pi --mode json`"));
        }
        Ok(fold.finish())
    }

    fn read_back(&self, logs: &Logs, quote: &Quote) -> String {
        logs.read_back::<Self>(quote)
    }

    fn call_keys(&self) -> &'static [&'static str] {
        &[r#""arguments":"#, r#""patch":"#, r#""diff":"#]
    }
}

/// A log is named `TIME_ID.jsonl`.
fn session_id(log: &Path) -> &str {
    let stem = log.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    stem.split_once('_').map_or(stem, |(_, id)| id)
}
