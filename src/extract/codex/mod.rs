//! Codex's rollouts, from 0.29 on.

mod code_mode;
mod commands;
mod files;
mod fold;
mod goals;
mod javascript;
mod output;
mod printed;
mod record;
mod repeats;
mod status;
mod threads;
mod tools;
mod words;

pub(super) use record::Codex;

use std::io;
use std::path::Path;

use super::jsonl::{Ends, Json, Logs};
use super::reader::{Candidate, Reader, Role, Sign, Store};
use super::recorder::Recorder;
use crate::Result;
use crate::client::Address;
use crate::trace::Quote;

impl Reader for Codex {
    fn list(&self, store: &Store) -> Vec<Address> {
        store.addresses(files::rollouts_in_home, files::thread_id)
    }

    fn look_at(&self, address: Address) -> io::Result<Candidate> {
        let opening = |record: Json| {
            let meta = record.get("payload");
            let cwd = meta.get("cwd").str().or_else(|| record::folder_in(record.get("content")))?;
            let subagent = meta.get("source").get("subagent");
            let parent = subagent.get("thread_spawn").text("parent_thread_id").to_owned();
            let role = if subagent.exists() { Role::Subagent(parent) } else { Role::Session };
            let opened = Candidate {
                cwd: cwd.to_owned(),
                git: record::git_of(meta),
                role,
                ..Candidate::default()
            };
            Some((opened, meta.text("source") == "exec"))
        };
        let is_read_only = |record: Json| {
            Some(
                record.get("payload").get("sandbox_policy").first_text(&["type", "mode"])?
                    == "read-only",
            )
        };
        let mut ends = Ends::of(&address.path)?;
        let (opened, is_headless) = ends.first(opening)?.unwrap_or_default();
        let read_only = is_headless && ends.first(is_read_only)? == Some(true);
        Ok(Candidate { address, time: ends.last_time(), read_only, ..opened })
    }

    fn begun(&self, log: &Path) -> Option<i64> {
        Ends::of(log).ok()?.first_time()
    }

    fn sign(&self, record: Json) -> Option<Sign> {
        const STREAM_EVENTS: &[&str] = &["thread.", "turn.", "item.", "session."];
        let has = |key| record.members().any(|(name, _)| name == key);
        let kind = record.text("type");
        if STREAM_EVENTS.iter().any(|start| kind.starts_with(start)) {
            Some(Sign::Other("the output of `codex exec --json`, which lacks the prompt"))
        } else if has("session_id") && has("ts") && has("text") {
            Some(Sign::Other("Codex's history.jsonl, which holds only prompts"))
        } else {
            let is_bare = has("record_type") || (has("id") && has("instructions"));
            let is_enveloped = has("payload")
                && matches!(kind, "session_meta" | "turn_context" | "response_item" | "event_msg");
            (is_bare || is_enveloped).then_some(Sign::Log)
        }
    }

    fn is_record(&self, record: Json) -> bool {
        matches!(self.sign(record), Some(Sign::Log)) && record.get("timestamp").exists()
    }

    fn quotes_reasoning(&self, text: &str) -> bool {
        const OPENERS: &[&str] =
            &[r#"{"type":"reasoning","#, r#"{"type":"agent_reasoning"#, r#"{"type":"Reasoning","#];
        text.contains("easoning") && OPENERS.iter().any(|opener| text.contains(opener))
    }

    fn indented_marks(&self) -> &'static [&'static str] {
        &[r#""type": "reasoning""#, r#""type": "Reasoning""#, r#""type": "agent_reasoning"#]
    }

    fn read(&self, logs: &mut Logs) -> Result<Recorder> {
        let mut recorder = Recorder::default();
        threads::record(logs, &mut recorder).map(|()| recorder)
    }

    fn call_keys(&self) -> &'static [&'static str] {
        &[r#""input":"#, r#""arguments":"#, r#""changes":"#, r#""command":"#]
    }

    fn read_back(&self, logs: &Logs, quote: &Quote) -> String {
        logs.read_back::<Self>(quote)
    }
}
