//! Recent logs, to pick from.

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::{Surroundings, sessions};
use crate::client::Client;
use crate::extract::{Candidate, Sessions, Tie};
use crate::settings::Settings;
use crate::trace::Texts;

const PROMPT_WIDTH: usize = 100;

#[derive(Serialize)]
pub(crate) struct Row {
    pub agent: Client,
    /// What `--session` takes.
    pub session: String,
    pub path: String,
    pub cwd: String,
    pub time: Option<String>,
    pub first_prompt: String,
    /// Whether `casefile` would take this one.
    pub chosen: bool,
}

/// The one that would be taken, then this project's, then the rest; all if `limit` is 0.
pub(crate) fn list(
    client: Option<Client>,
    limit: usize,
    around: &Surroundings,
    notes: &mut Vec<String>,
) -> Vec<Row> {
    let found = sessions::find(around, &around.cwd, client, notes);
    let (chosen, listed) = found.map(|main| (main.address, main.listed)).unzip();
    let mut sessions = listed.flatten().unwrap_or_else(|| around.stores.sessions(client).sessions);
    sessions::tie_to_project(around, &around.cwd, &mut sessions);
    let is_chosen = |it: &Candidate| chosen.as_ref().is_some_and(|main| main.is_same(&it.address));
    sessions.sort_by_key(|it| (!is_chosen(it), it.tie == Tie::Unknown));
    if limit > 0 && sessions.len() > limit {
        notes.push(format!("note: {} more; --limit 0 lists all", sessions.len() - limit));
        sessions.truncate(limit);
    }
    if sessions.is_empty() {
        let variables = sessions::home_variables();
        notes.push(format!("note: found no session log; these say where to look: {variables}"));
    }
    let is_taken = |index, it| is_chosen(it) || chosen.is_none() && index == 0;
    sessions
        .par_iter()
        .enumerate()
        .map(|(index, it)| row(it, is_taken(index, it), around))
        .collect()
}

fn row(candidate: &Candidate, chosen: bool, around: &Surroundings) -> Row {
    // Where a project's rules cannot be read, its prompt is not shown.
    let rules =
        Settings::of([Path::new(&candidate.cwd)], &around.cwd).ok().map(|config| config.redactor);
    let redactor = rules.clone().unwrap_or_default();
    let first_prompt = || {
        rules.as_ref()?;
        let session = Sessions::of(&candidate.address, &Default::default()).ok()?;
        let prompt = redactor.redact(&session.read(&session.trace.prompts.first()?.text));
        Some(prompt.shortened(PROMPT_WIDTH).replace('\n', " "))
    };
    let one_line = |text: &str| redactor.redact(text).replace('\n', " ");
    let time =
        chrono::DateTime::from_timestamp_millis(candidate.time).filter(|_| candidate.time != 0);
    Row {
        agent: candidate.address.client,
        session: one_line(&candidate.address.id),
        path: one_line(&candidate.address.path.to_string_lossy()),
        cwd: one_line(&candidate.cwd),
        time: time.map(|time| time.to_rfc3339_opts(chrono::SecondsFormat::Secs, true)),
        first_prompt: first_prompt().unwrap_or_default(),
        chosen,
    }
}
