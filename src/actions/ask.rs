//! Sends a task to an agent, saves what it says, and remembers the session.

mod outputs;
mod sessions;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use regex::regex;

use crate::Result;
use crate::files::{self, Access::Private};
use crate::relay::agent::{Access, Agent, Host, Reply, Request, Roster, Transcript};
use crate::relay::text::head;
use crate::wording::counted;
use sessions::{Saved, Sessions};

const SUMMARY_CHARACTERS: usize = 4000;

pub(crate) struct Question {
    pub task: String,
    /// Files to name in the prompt, as typed.
    pub files: Vec<String>,
    pub workspace: PathBuf,
    pub session: SessionChoice,
    pub access: Access,
    pub output: Option<PathBuf>,
}

/// Which session a call continues. All but `None` save the one that it ends in.
#[derive(PartialEq, Eq)]
pub(crate) enum SessionChoice {
    Saved,
    Given(String),
    Fresh,
    None,
}

pub(crate) struct Outcome {
    pub output: PathBuf,
    pub transcript: Option<PathBuf>,
    /// The session that an agent which succeeded ended in.
    pub session: Option<String>,
    pub summary: Result<String>,
}

/// An error means that no agent ran, or that what it said could not be saved.
pub(crate) fn ask(
    roster: &Roster,
    agent: &Agent,
    question: &Question,
    host: &Host,
) -> Result<Outcome> {
    let Question { task, workspace, session: choice, .. } = question;
    let (name, runtime) = (&agent.name, roster.runtime_dir());
    let access = agent.effective(&question.access);
    if let Some(output) = &question.output {
        outputs::admit(&runtime, output)?;
        outputs::admit(&runtime, &Transcript::path_beside(output))?;
    }
    let sessions = Sessions::of(&runtime, name, workspace);
    let saved = if *choice == SessionChoice::None { None } else { sessions.saved()? };
    let session = match choice {
        SessionChoice::Given(id) => Some(id.as_str()),
        SessionChoice::Saved if agent.can_resume() => {
            saved.as_ref().and_then(|saved| resumable(saved, access, host))
        }
        _ => None,
    };
    if let Some(retention) = roster.retention() {
        delete_old_answers(&runtime, retention);
    }
    let mut output = question.output.clone().unwrap_or_else(|| runtime.join(file_name(name)));
    let mut prompt = prompt(question);
    if matches!(access, Access::ReadOnly(_)) && agent.starts_outside_project() {
        prompt +=
            &format!("\n\nThe project is {}. Give your tools whole paths.", workspace.display());
    }
    let is_known =
        |id| saved.iter().any(|it| it.session_id == id && it.access == Some(access.to_string()));
    let old_access_may_differ = session.is_some_and(|id| !is_known(id));
    let request = Request {
        task,
        prompt: &prompt,
        workspace,
        session,
        access,
        old_access_may_differ,
        output: &output,
    };
    let reply = agent.call(&request, host)?;

    let warn = |error| (host.remark)(&format!("warning: {error}"));
    // The task may have been to write that very file.
    if !agent.is_told_output()
        && let Err(error) = outputs::admit(&runtime, &output)
    {
        warn(error);
        output = runtime.join(file_name(name));
    }
    let (session, summary) = if let Some(failure) = reply.failure() {
        files::write_atomically(&output, failure_text(name, &reply).as_bytes(), Private)?;
        let mut error = crate::Error::new(format!("{name} {failure}"));
        if let Some(id) =
            session.filter(|_| *choice == SessionChoice::Saved && reply.lost_session())
        {
            sessions.forget(id).unwrap_or_else(warn);
            error = error.with_hint(format!(
                "the next call starts afresh; --session {id} tries this one again"
            ));
        }
        (None, Err(error))
    } else {
        let silence = format!("(no response from {name})");
        let answer = if reply.answer().is_empty() { &silence } else { reply.answer() };
        files::write_atomically(&output, [answer, "\n"].concat().as_bytes(), Private)?;
        let session = reply.session.as_deref().or(session);
        if let Some(id) = session.filter(|_| *choice != SessionChoice::None) {
            sessions.save(id, &access.to_string()).unwrap_or_else(warn);
        }
        if reply.denials > 0 && matches!(access, Access::Usual) {
            let calls = counted(reply.denials, "tool call");
            (host.remark)(&format!("note: {name} was refused {calls}; see --full-auto"));
        }
        (session.map(str::to_owned), Ok(summary(answer, &reply)))
    };
    if question.output.is_some() {
        outputs::record(&runtime, [&output].into_iter().chain(&reply.transcript))
            .unwrap_or_else(warn);
    }
    Ok(Outcome { output, transcript: reply.transcript, session, summary })
}

/// A session goes on only with the access that it had, which the agent might restore.
fn resumable<'a>(saved: &'a Saved, access: &Access, host: &Host) -> Option<&'a str> {
    let id = &saved.session_id;
    match &saved.access {
        Some(old) if *old != access.to_string() => {
            (host.remark)(&format!("note: starting afresh, as session {id} had {old} access"));
            None
        }
        _ => Some(id),
    }
}

fn prompt(Question { task, files, workspace, .. }: &Question) -> String {
    let line_numbers = regex!("(:[0-9]+(-[0-9]+)?|#L[0-9]+(-L?[0-9]+)?)$");
    let names = files.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
    let lines = names.map(|name| {
        let path = files::normalise(&workspace.join(&*line_numbers.replace(name, "")));
        format!("\n- {} ({})", path.display(), if path.exists() { "exists" } else { "missing" })
    });
    match lines.collect::<String>() {
        list if list.is_empty() => task.clone(),
        list => format!("{task}\n\nRead these files first:{list}"),
    }
}

/// The answer if it is short. If not, the last message matters more than the work before it.
fn summary(answer: &str, reply: &Reply) -> String {
    if head(answer, SUMMARY_CHARACTERS).len() == answer.len() {
        return answer.to_owned();
    }
    let kept = if reply.last_message().is_empty() { answer } else { reply.last_message() };
    format!("{}\n...(truncated)", head(kept, SUMMARY_CHARACTERS))
}

/// What a failed agent printed.
fn failure_text(name: &str, reply: &Reply) -> String {
    let streams = [("STDOUT", reply.stdout.trim_end()), ("STDERR", reply.stderr.trim_end())];
    let printed = streams.iter().filter(|(_, text)| !text.is_empty());
    let parts: Vec<_> =
        printed.flat_map(|&(title, text)| ["\n", title, ":\n", text, "\n"]).collect();
    if parts.is_empty() { format!("(no output from {name})\n") } else { parts[1..].concat() }
}

fn file_name(agent: &str) -> String {
    let agent = agent.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_");
    let time = chrono::Utc::now().format("%Y%m%d-%H%M%S");
    format!("{time}-{agent}-{:08x}.md", uuid::Uuid::new_v4().as_fields().0)
}

/// Deletes old answers and transcripts, which it knows by their names.
fn delete_old_answers(runtime: &Path, retention: Duration) {
    let ours = regex!(r"^[0-9]{8}-[0-9]{6}-.+-[0-9a-f]{8}\.(md|jsonl|txt)$");
    for entry in fs::read_dir(runtime).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if ours.is_match(&entry.file_name().to_string_lossy()) && age() > Some(retention) {
            // This leaves folders alone; a file that stays is tried again by the next call.
            fs::remove_file(entry.path()).ok();
        }
    }
}
