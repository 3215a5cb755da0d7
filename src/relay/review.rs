//! One round of review: the bundle goes to a read-only agent, and its verdict onto the board.

mod history;
mod location;
mod prompt;
mod subject;
mod verdict;

use std::fs::{File, TryLockError};
use std::path::Path;

use serde::Serialize;

use super::agent::{Access, Agent, Grants, Host, Reply, Request};
use super::board::{Action, Board, Draft, Kind};
use super::text::{fit, quote};
use crate::files::{self, Access::Private};
use crate::{Error, Result, file_kind};
use history::Record;
pub(crate) use history::{Answer, History};
pub(crate) use subject::Subject;
pub(crate) use verdict::{Finding, Verdict};

/// The most of a reviewer's free text that is printed and put on the board.
const COMMENT_BYTES: usize = 32_000;

pub(crate) struct Review<'a> {
    pub board: &'a Board,
    pub subject: &'a Subject,
    pub agent: &'a Agent,
    pub host: &'a Host<'a>,
    /// The running casefile.
    pub executable: &'a Path,
}

/// What came of a round.
#[derive(Default, Serialize)]
pub(crate) struct Report {
    pub item_id: String,
    pub round: usize,
    pub reviewer: String,
    pub verdict: Option<Verdict>,
    pub findings: Vec<Finding>,
    /// What else the reviewer said; without a verdict, all that it said.
    pub comments: String,
    /// Why there is no verdict.
    pub error: Option<String>,
    /// The reviewer approved code that is no longer the bundle's.
    #[serde(skip)]
    pub is_stale: bool,
}

impl Review<'_> {
    /// Holds the next round of the review on `item`, or the first of a new one.
    pub(crate) fn hold(&self, item: Option<&str>, answers: Vec<Answer>) -> Result<Report> {
        let id = &item.map_or_else(|| self.open(), |id| Ok(id.to_owned()))?;
        let _turn = self.take_turn(id)?;
        let history = self.hand_over(id, item.is_none(), answers)?;
        let mut report = Report {
            item_id: id.clone(),
            round: history.rounds + 1,
            reviewer: self.reviewer().to_owned(),
            ..Report::default()
        };
        let mut session = history.session.clone();
        let reply = self.call(&history);
        // A review that never started leaves nothing to continue.
        let never_started = item.is_none() && reply.is_err();
        match reply {
            Ok(reply) => {
                session = reply.session.clone().or(session).filter(|_| !reply.lost_session());
                self.read(&reply, &history, &mut report);
            }
            Err(error) => {
                let hint = error.hint().map(|hint| format!("; {hint}")).unwrap_or_default();
                report.error = Some(self.host.redactor.redact(&format!("{error}{hint}")).into());
            }
        }
        // The author is told the verdict even if the board has changed under the reviewer.
        if let Err(error) = self.record(&report, session, &history.author, never_started) {
            (self.host.remark)(&format!("warning: the round is not recorded: {error}"));
        }
        Ok(report)
    }

    /// The reviewer's name on the board.
    fn reviewer(&self) -> &str {
        if self.agent.name == "claude-code" { "claude" } else { &self.agent.name }
    }

    fn open(&self) -> Result<String> {
        let Subject { bundle, session, .. } = self.subject;
        let (log, log_id) =
            (Some(session.path.clone()).filter(|it| it.is_file()), session.id.clone());
        let item = self.board.create(Draft {
            kind: Kind::Review,
            from: session.client.key().to_owned(),
            to: self.reviewer().to_owned(),
            title: format!("Review {}", bundle.file_name().unwrap_or_default().display()),
            body: None,
            bundle: Some(bundle.clone()),
            project: self.subject.roots[0].clone(),
            review: Record::Opening { agent: self.agent.name.clone(), log, log_id }.stored(),
        })?;
        Ok(item.state.item_id)
    }

    /// Keeps two rounds of one review from running at once.
    fn take_turn(&self, id: &str) -> Result<File> {
        let folder = self.board.folder(id);
        let lock = File::open(&folder).map_err(|cause| Error::io("open", &folder, cause))?;
        match lock.try_lock() {
            Ok(()) => Ok(lock),
            Err(TryLockError::Error(cause)) => Err(Error::io("lock", &folder, cause)),
            Err(TryLockError::WouldBlock) => {
                Err(Error::new(format!("a round of review {id} is still running")))
            }
        }
    }

    /// Records the author's answers and makes the reviewer the owner.
    fn hand_over(&self, id: &str, is_new: bool, answers: Vec<Answer>) -> Result<History> {
        let history = History::read(self.board, id)?;
        answers.iter().try_for_each(|answer| history.admit(answer))?;
        if is_new {
            return Ok(history);
        }
        let (author, reviewer) = (&history.author, self.reviewer());
        if history.owner.as_deref() == Some(reviewer) && reviewer != author {
            let summary = Some("The last round was cut short.".to_owned());
            self.board.append(id, reviewer, Action::handoff(reviewer, author.clone(), summary))?;
        }
        for mut answer in answers {
            answer.text = self.host.redactor.redact(&answer.text).into();
            let note = Action::NoteAdded {
                body: answer.to_string(),
                review: Record::Answer(answer).stored(),
            };
            self.board.append(id, author, note)?;
        }
        let handoff = Action::Handoff {
            from: author.clone(),
            to: reviewer.to_owned(),
            summary: Some(format!("Round {}", history.rounds + 1)),
            bundle: Some(self.subject.bundle.clone()),
        };
        self.board.append(id, author, handoff)?;
        History::read(self.board, id)
    }

    fn call(&self, history: &History) -> Result<Reply> {
        let Subject { text, pack, roots, .. } = self.subject;
        let copy = history.copy_path(history.rounds + 1);
        files::write_atomically(&copy, text.as_bytes(), Private)?;
        if let Some(pack) = pack {
            files::write_atomically(&file_kind::pack_of(&copy), pack, Private)?;
        }
        let show = format!("{} show", quote(&self.executable.to_string_lossy()));
        let offered = (!self.agent.starts_outside_project()).then_some(&*show);
        let prompt = &prompt::write(self.subject, history, offered, self.host)?;
        let folders = roots.iter().skip(1).cloned().chain([history.folder.clone()]).collect();
        let commands = vec![show, "casefile show".to_owned()];
        let request = Request {
            task: prompt,
            prompt,
            workspace: &roots[0],
            session: history.session.as_deref().filter(|_| self.agent.can_resume()),
            access: &Access::ReadOnly(Grants { folders, commands }),
            old_access_may_differ: false,
            output: &copy.with_extension("reply.md"),
        };
        let reply = self.agent.call(&request, self.host)?;
        let answer = [reply.answer(), "\n"].concat();
        files::write_atomically(request.output, answer.as_bytes(), Private)?;
        Ok(reply)
    }

    fn read(&self, reply: &Reply, history: &History, report: &mut Report) {
        let opinion = reply.failure().map_or_else(|| verdict::read(reply.last_message()), Err);
        let opinion = opinion.and_then(|opinion| {
            let drift = (opinion.verdict == Verdict::Approve).then(|| self.drift(&history.id));
            let Some(drift) = drift.flatten() else { return Ok(opinion) };
            report.is_stale = true;
            Err(format!("approved, but the code changed meanwhile: {drift}"))
        });
        let comments = match opinion {
            Ok(mut opinion) => {
                location::check(&mut opinion.findings, &self.subject.roots);
                report.verdict = Some(opinion.verdict);
                report.findings = history.number(opinion.findings);
                opinion.comments
            }
            Err(why) => {
                report.error = Some(format!("{} {why}", self.reviewer()));
                let texts = [reply.last_message(), reply.answer(), reply.stderr.trim()];
                texts.into_iter().find(|text| !text.is_empty()).unwrap_or_default().to_owned()
            }
        };
        let reply_path = history.copy_path(report.round).with_extension("reply.md");
        report.comments = fit(&comments, COMMENT_BYTES, &format!("see {}", reply_path.display()));
    }

    /// How the code differs from the bundle's, if it does. A board in the repository is no code.
    fn drift(&self, id: &str) -> Option<String> {
        let files = self.board.folder(id).read_dir().into_iter().flatten().flatten();
        let drift = self.subject.drift(files.map(|file| file.path()).collect());
        let drift = drift.map_or_else(|error| error.to_string(), |sentences| sentences.join("; "));
        (!drift.is_empty()).then(|| self.host.redactor.redact(&drift).into())
    }

    /// Notes the round, then closes the item or hands it back.
    fn record(
        &self,
        report: &Report,
        session: Option<String>,
        author: &str,
        never_started: bool,
    ) -> Result<()> {
        let (id, reviewer) = (&report.item_id, self.reviewer());
        let round =
            Record::Round { verdict: report.verdict, findings: report.findings.clone(), session };
        let note = Action::NoteAdded { body: report.to_text(), review: round.stored() };
        self.board.append(id, reviewer, note)?;
        let summary = Some(report.headline());
        let last = match never_started || report.verdict == Some(Verdict::Approve) {
            true => Action::Closed { summary },
            false => Action::handoff(reviewer, author.to_owned(), summary),
        };
        self.board.append(id, reviewer, last).map(drop)
    }
}

impl Report {
    fn headline(&self) -> String {
        let Self { reviewer, round, .. } = self;
        match self.verdict {
            Some(verdict) => format!("Verdict: {verdict} ({reviewer}, round {round})"),
            None => format!("No verdict: {}", self.error.as_deref().unwrap_or_default()),
        }
    }

    pub(crate) fn to_text(&self) -> String {
        [self.headline(), self.remarks()].join("\n\n").trim_end().to_owned()
    }

    /// The findings and the comments.
    pub(crate) fn remarks(&self) -> String {
        let list = |dismissed: bool| -> String {
            let findings = self.findings.iter().filter(|finding| finding.dismissed == dismissed);
            findings.map(|finding| format!("\n{finding}")).collect()
        };
        let mut repeated = list(true);
        if !repeated.is_empty() {
            repeated.insert_str(0, "Raised again, but dismissed:");
        }
        let findings = list(false);
        let parts = [findings.trim_start(), &repeated, &self.comments];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}
