//! Claude Code's session logs, from 1.0 on.

mod call;
mod failure;
mod files;
mod fold;
mod queue;
mod record;
mod reply;
mod tasks;
mod words;

pub(super) use record::Claude;

use std::io;
use std::path::{Path, PathBuf};

use super::jsonl::{Ends, Json, LogFile, Logs, MAIN_LOG};
use super::reader::{Candidate, Reader, Role, Sign, Store};
use super::recorder::Recorder;
use crate::Result;
use crate::client::Address;
use crate::trace::{LoggedGit, Quote};

impl Reader for Claude {
    fn list(&self, store: &Store) -> Vec<Address> {
        store.addresses(files::sessions_in, files::session_id)
    }

    fn look_at(&self, address: Address) -> io::Result<Candidate> {
        let is_agents = !files::subagent_id(&address.path).is_empty();
        let opening = |record: Json| {
            matches!(record.text("type"), "user" | "assistant").then(|| Candidate {
                cwd: record.text("cwd").to_owned(),
                git: LoggedGit {
                    branch: record.first_text(&["gitBranch"]).map(str::to_owned),
                    ..LoggedGit::default()
                },
                read_only: record.text("permissionMode") == "dontAsk"
                    && record.text("entrypoint") != "cli",
                role: if record.flag("isSidechain") || is_agents {
                    Role::Subagent(record.text("sessionId").to_owned())
                } else {
                    Role::Session
                },
                ..Candidate::default()
            })
        };
        let mut ends = Ends::of(&address.path)?;
        let opened = ends.first(opening)?.unwrap_or_default();
        let mut time = None;
        let last_cwd = ends.last(|record| {
            time = time.or(record.get("timestamp").time());
            time.and(record.get("cwd").str().or(opened.cwd.is_empty().then_some("")))
                .map(str::to_owned)
        });
        let (time, last_cwd) = (time.unwrap_or_default(), last_cwd.unwrap_or_default());
        Ok(Candidate { address, time, last_cwd, ..opened })
    }

    fn begun(&self, log: &Path) -> Option<i64> {
        Ends::of(log).ok()?.first_time()
    }

    fn sign(&self, record: Json) -> Option<Sign> {
        let has = |key| record.get(key).exists();
        let kind = record.text("type");
        if has("display") && has("timestamp") && kind.is_empty() {
            Some(Sign::Other("Claude Code's history.jsonl, which holds only prompts"))
        } else if has("session_id") && !has("sessionId") && matches!(kind, "system" | "result") {
            Some(Sign::Other("the output of `claude -p`, which lacks the prompt"))
        } else {
            let is_known =
                matches!(kind, "user" | "assistant") || record::BOOKKEEPING.contains(&kind);
            (is_known || has("sessionId")).then_some(Sign::Log)
        }
    }

    fn is_record(&self, record: Json) -> bool {
        record.get("type").exists()
            && (record.get("sessionId").exists() || record.get("session_id").exists())
            && record.get("uuid").exists()
    }

    fn quotes_reasoning(&self, text: &str) -> bool {
        text.contains(r#""type":"thinking","thinking":""#)
    }

    fn indented_marks(&self) -> &'static [&'static str] {
        &[r#""type": "thinking""#]
    }

    fn read(&self, logs: &mut Logs) -> Result<Recorder> {
        let mut fold = fold::Fold::default();
        logs.scan_in_batches::<Self>(MAIN_LOG, |batch| fold.take(MAIN_LOG, batch))?;

        let main = logs.file(MAIN_LOG).path.clone();
        let mut waiting = files::subagents_of(&main);
        loop {
            for path in waiting.drain(..) {
                match LogFile::open(&path) {
                    Ok(file) => {
                        let log = logs.add(file);
                        fold.enter_subagent_log(files::subagent_id(&path));
                        logs.scan_in_batches::<Self>(log, |batch| fold.take(log, batch))?;
                    }
                    Err(error) => fold.recorder.gap(error.to_string()),
                }
            }
            let Some(id) = fold.next_unread_subagent() else { return Ok(fold.finish()) };
            match files::subagent_beside(&main, &id) {
                Some(path) => waiting.push(path),
                None if fold.is_relayed(&id) => {}
                None => fold.recorder.gap(format!("the log of subagent {id} was not found")),
            }
        }
    }

    fn read_back(&self, logs: &Logs, quote: &Quote) -> String {
        logs.read_back::<Self>(quote)
    }

    fn call_keys(&self) -> &'static [&'static str] {
        &[r#""input":"#, r#""structuredPatch":"#]
    }

    fn inner_logs(&self, log: &Path) -> Vec<PathBuf> {
        files::subagents_of(log)
    }

    fn side_files(&self, log: &LogFile) -> Vec<PathBuf> {
        files::side_files(&log.path)
    }
}
