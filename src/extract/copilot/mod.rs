//! GitHub Copilot CLI's event logs.

mod record;
mod tools;

pub(super) use record::Copilot;

use std::io;
use std::path::Path;

use super::acts::{Act, Context};
use super::jsonl::{Ends, Json, Logs, MAIN_LOG};
use super::pairing::Pairing;
use super::paths::files_in;
use super::reader::{Candidate, Reader, Role, Sign, Store};
use super::recorder::Recorder;
use crate::Result;
use crate::client::Address;
use crate::trace::Quote;
use record::{Note, Record};

impl Reader for Copilot {
    fn list(&self, store: &Store) -> Vec<Address> {
        store.addresses(|folder| files_in(folder, 2, |name| name.ends_with(".jsonl")), session_id)
    }

    fn look_at(&self, address: Address) -> io::Result<Candidate> {
        let (mut ends, mut start) = (Ends::of(&address.path)?, Context::default());
        let role = ends.first(|record| {
            if record.text("type") == "session.start" {
                start = record::context(record.get("data").get("context"));
            }
            (record.text("type") == "user.message").then_some(Role::Session)
        })?;
        Ok(Candidate {
            address,
            cwd: start.cwd,
            git: start.git,
            time: ends.last_time(),
            role: role.unwrap_or_default(),
            ..Candidate::default()
        })
    }

    /// The log may not have the running command yet, so the newest session stands in.
    fn waiting_since(&self, session: &Candidate) -> Option<i64> {
        Some(session.time)
    }

    fn sign(&self, record: Json) -> Option<Sign> {
        self.is_record(record).then(|| match record.flag("ephemeral") {
            true => Sign::Other("the output of `copilot --output-format json`"),
            false => Sign::Log,
        })
    }

    fn is_record(&self, record: Json) -> bool {
        record.text("type").contains('.')
            && record.get("data").is_object()
            && record.members().any(|(key, _)| key == "parentId")
    }

    fn quotes_reasoning(&self, text: &str) -> bool {
        const SIGNS: &[&str] = &[r#""reasoningText":""#, r#""type":"assistant.reasoning"#];
        text.contains("reasoning") && SIGNS.iter().any(|sign| text.contains(sign))
    }

    fn read(&self, logs: &mut Logs) -> Result<Recorder> {
        let (mut pairing, mut hooks_reason) = (Pairing::default(), None);
        logs.scan::<Self>(MAIN_LOG, |line, Record { mut entry, note }| {
            match note {
                _ if entry.id.is_some_and(|id| pairing.has_seen(id)) => {}
                Note::Blocked(reason) => hooks_reason = Some(reason),
                Note::Said(words) if hooks_reason == Some(words) => {
                    hooks_reason = None;
                    entry.acts.retain(|act| !matches!(act, Act::Prompt(..)));
                }
                Note::Resumed => pairing.forget_tasks(),
                Note::Said(_) | Note::None => {}
            }
            pairing.take(MAIN_LOG, line, entry);
        })?;
        Ok(pairing.recorder)
    }

    fn read_back(&self, logs: &Logs, quote: &Quote) -> String {
        logs.read_back::<Self>(quote)
    }

    /// Only the words before it tell an edit's diff from that of a file which was viewed.
    fn call_keys(&self) -> &'static [&'static str] {
        &[r#""arguments":"#, r#" changes.","detailedContent":"#]
    }

    /// The last call in the log is then the one that runs casefile.
    fn has_caught_up(&self, log: &Path) -> bool {
        let runs_casefile = |record: Json| {
            let line = record.get("data").get("arguments").text("command");
            record.text("type").starts_with("tool.").then(|| line.contains("casefile"))
        };
        Ends::of(log).is_ok_and(|mut ends| ends.last(runs_casefile) == Some(true))
    }
}

/// A log is `ID/events.jsonl`, and was once `ID.jsonl`.
fn session_id(log: &Path) -> &str {
    let name = log.file_stem().filter(|stem| *stem != "events");
    name.or_else(|| log.parent()?.file_name()).and_then(|name| name.to_str()).unwrap_or_default()
}
