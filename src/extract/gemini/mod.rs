//! Gemini CLI's chats: one JSON document up to 0.38, JSON Lines since.

mod files;
mod fold;
mod header;
mod record;
mod shell;
mod tools;
mod words;

pub(super) use record::Gemini;

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::acts::Context;
use super::jsonl::{Ends, Json, LogFile, Logs, MAIN_LOG};
use super::reader::{Candidate, Reader, Role, Sign, Store};
use super::recorder::Recorder;
use crate::Result;
use crate::client::Address;
use crate::trace::Quote;
use header::Header;

impl Reader for Gemini {
    /// A file's name has only the start of its id.
    fn list(&self, store: &Store) -> Vec<Address> {
        store.addresses(files::chats_in, |_| "")
    }

    fn look_at(&self, address: Address) -> io::Result<Candidate> {
        const SHORT: u64 = 4 << 10;
        let log = LogFile::try_open(&address.path)?;
        let header = Header::of(&log)?;
        let mut time = header.updated;
        let has_words;
        if header.is_document {
            // One that holds only the client's notices is short.
            has_words = log.length > SHORT
                || String::from_utf8_lossy(&log.read_up_to(0, SHORT)?).contains("\"user\"");
        } else {
            let mut ends = Ends::of(&address.path)?;
            let is_said = |record: Json| match record.text("type") {
                "user" => words::is_typed(&record.get("content").joined_text()),
                kind => kind == "gemini",
            };
            has_words = ends.first(|record| is_said(record).then_some(()))?.is_some();
            time = time.max(ends.last_time());
        }
        let role = match header.is_subagent {
            true => Role::Subagent(header.id.clone()),
            false if has_words => Role::Session,
            false => Role::Empty,
        };
        let cwd = files::project_folder(&log, &header);
        let address = Address { id: header.id, ..address };
        Ok(Candidate { address, cwd, time, role, ..Candidate::default() })
    }

    /// The log may not have the running command yet, so the newest session stands in.
    fn waiting_since(&self, session: &Candidate) -> Option<i64> {
        Some(session.time)
    }

    fn sign(&self, record: Json) -> Option<Sign> {
        if record.text("type") == "init" && record.get("session_id").exists() {
            return Some(Sign::Other("the output of `gemini -o stream-json`"));
        }
        let is_said = record.text("type") == "user"
            && record.get("id").exists()
            && record.get("content").exists()
            && !record.get("sessionId").exists();
        (is_said || self.is_record(record) || record.get("$set").exists()).then_some(Sign::Log)
    }

    fn is_record(&self, record: Json) -> bool {
        record.get("sessionId").exists() && record.get("projectHash").exists()
            || record.text("type") == "gemini" && record.get("timestamp").exists()
    }

    fn opens_document(&self, start: &[u8]) -> bool {
        let header = Header::from(start);
        header.is_document && !header.project_hash.is_empty()
    }

    fn as_lines(&self, log: LogFile) -> Result<LogFile> {
        let header = Header::of(&log).map_err(|cause| log.error(cause))?;
        if header.is_document { log.into_lines("messages") } else { Ok(log) }
    }

    fn indented_marks(&self) -> &'static [&'static str] {
        &[r#""projectHash": ""#, r#""type": "gemini","#]
    }

    fn quotes_reasoning(&self, text: &str) -> bool {
        const SIGNS: &[&str] =
            &[r#""thoughts":[{"subject":"#, r#"      "thoughts": ["#, r#"","thought":true"#];
        text.contains("\"thought") && SIGNS.iter().any(|sign| text.contains(sign))
    }

    fn read(&self, logs: &mut Logs) -> Result<Recorder> {
        let main = logs.file(MAIN_LOG);
        let header = Header::of(main).map_err(|cause| main.error(cause))?;
        let (path, cwd) = (main.path.clone(), files::project_folder(main, &header));
        let mut fold = fold::Fold::default();
        fold.pairing.enter(Context { id: header.id.clone(), cwd, ..Context::default() });

        let own = files::of_session(&path, &header).into_iter();
        let inner = files::subagents_of(&path, &header.id);
        for (part, is_subagents) in own.chain(inner.iter().map(|it| (it.clone(), true))) {
            let open = || LogFile::open(&part).and_then(|file| self.as_lines(file));
            match if part == path { Ok(MAIN_LOG) } else { open().map(|file| logs.add(file)) } {
                Ok(log) => {
                    let agent = is_subagents.then_some(log.into());
                    logs.scan::<Self>(log, |line, record| fold.take(log, line, agent, record))?;
                }
                Err(error) => fold.pairing.recorder.gap(error.to_string()),
            }
        }
        let found: FxHashSet<_> = inner.iter().filter_map(|it| it.file_stem()?.to_str()).collect();
        for id in fold.subagents.iter().filter(|id| !found.contains(id.as_str())) {
            fold.pairing.recorder.gap(format!("the log of subagent {id} was not found"));
        }
        Ok(fold.pairing.recorder)
    }

    fn read_back(&self, logs: &Logs, quote: &Quote) -> String {
        logs.read_back::<Self>(quote)
    }

    fn call_keys(&self) -> &'static [&'static str] {
        &[r#""args":"#, r#""fileDiff":"#]
    }

    fn inner_logs(&self, log: &Path) -> Vec<PathBuf> {
        files::subagents_of(log, &files::session_id(log))
    }

    fn side_files(&self, log: &LogFile) -> Vec<PathBuf> {
        files::saved_outputs(&log.path)
    }
}
