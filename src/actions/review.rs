//! Gates a bundle, chooses its reviewer and holds a round.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use uuid::Uuid;

use super::check::policy;
use super::make::FILE_PREFIX;
use super::reopen;
use crate::bundle::{Document, FieldKind, Marker, RecordedVerdict, find};
use crate::check::{self, Diagnostic, Policy, Severity};
use crate::client::Address;
use crate::extract::{self, Stores};
use crate::relay::agent::{Agent, Host, Roster};
use crate::relay::board::Board;
use crate::relay::launch::SearchPath;
use crate::relay::review::{Answer, History, Report, Review, Subject};
use crate::{Error, Redactor, Result};

/// A bundle, and what the gate says of it.
pub(crate) struct Gated {
    document: Document,
    pub redactor: Redactor,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) struct Order {
    pub to: Option<String>,
    pub item: Option<String>,
    pub new: bool,
    pub answers: Vec<Answer>,
    pub board: Board,
    pub roster: Roster,
    pub search_path: SearchPath,
    /// The running casefile.
    pub executable: PathBuf,
}

impl Gated {
    pub(crate) fn open(path: &Path, cwd: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        let policy = Policy { verify: true, ..policy(reopen::settings_of(&document, cwd)?, cwd)? };
        let mut diagnostics = check::check_file(path, &policy)?;
        // Optional fields that stay blank would bury the verdict in every round.
        diagnostics.retain(|it| it.severity == Severity::Error || it.rule != "blank-field");
        Ok(Self { document, redactor: policy.redactor, diagnostics })
    }

    pub(crate) fn passes(&self) -> bool {
        self.diagnostics.iter().all(|it| it.severity != Severity::Error)
    }

    pub(crate) fn review(&self, order: &Order, cwd: &Path, host: &Host) -> Result<Report> {
        let main = self.document.own_marker()?.sessions.first();
        let is_own = main.is_some_and(|it| is_own_log(&it.address(), host));
        let subject = &Subject::of(&self.document, is_own, cwd, host)?;
        let (agent, earlier) = &order.reviewer(subject)?;
        if let Some(History { id, rounds, .. }) = earlier {
            (host.remark)(&format!("round {} of review {id}", rounds + 1));
        }
        let Order { board, executable, answers, .. } = order;
        let review = Review { board, subject, agent, host, executable };
        review.hold(earlier.as_ref().map(|history| &*history.id), answers.clone())
    }

    /// Writes a round's verdict into the bundle, which may have been changed meanwhile.
    pub(crate) fn record(&self, report: &Report) -> Result<()> {
        let Some(verdict) = report.verdict else { return Ok(()) };
        let reviewer = self.redactor.redact(&report.reviewer).into();
        let open = report.findings.iter().filter(|finding| !finding.dismissed).count();
        let marker = self.document.own_marker()?;
        let verdict =
            RecordedVerdict::new(marker, verdict.to_string(), reviewer, report.round, open);
        let (current, _lock) = reopen::open_locked(&self.document.path)?;
        current.save(&verdict.record(&current, &self.redactor.redact(&report.remarks())))
    }

    /// What the author meant to do if no review came.
    pub(crate) fn baseline(&self) -> Option<String> {
        let text = self.document.answer_text(self.document.field(FieldKind::named("baseline")?)?);
        (!text.is_empty()).then(|| self.redactor.redact(&text).into())
    }
}

impl Order {
    /// Who reviews, and the review that this round continues, if any.
    fn reviewer(&self, subject: &Subject) -> Result<(Agent, Option<History>)> {
        let Self { roster, board, .. } = self;
        let wanted = match &self.to {
            Some(name) => roster.reviewer(name)?,
            None => roster.default_reviewer(&subject.authors, &self.search_path)?,
        };
        let mut open = match &self.item {
            _ if self.new => Vec::new(),
            Some(id) => vec![History::read(board, id)?],
            None => History::open_reviews(board, subject)?,
        };
        // Without --to, a reviewer that has yet to give a verdict is not preferred to the default.
        let is_any_welcome = |history: &History| self.to.is_none() && history.rounds > 0;
        open.retain(|history| {
            self.item.is_some() || history.agent == wanted.name || is_any_welcome(history)
        });
        if open.iter().any(|history| history.agent != open[0].agent) {
            let reviews = open.iter().map(|history| format!("{} ({})", history.id, history.agent));
            let message =
                format!("several reviews are open: {}", Vec::from_iter(reviews).join(", "));
            return Err(Error::new(message).with_hint("choose one with --to or --item"));
        }
        match open.into_iter().next() {
            Some(history) => Ok((roster.reviewer(&history.agent)?, Some(history))),
            None if self.answers.is_empty() => Ok((wanted, None)),
            None => Err(Error::new("there is no open review of this bundle to answer")
                .with_hint("name one with --item; `casefile board inbox` lists yours")),
        }
    }
}

/// Whether a log lies where its client writes, and was named by an id that no stranger can guess.
fn is_own_log(Address { client, path, id }: &Address, host: &Host) -> bool {
    /// That of OpenCode's ids. The other clients' are UUIDs.
    const ID_LENGTH: usize = 30;
    let (Ok(log), Ok(home)) = (path.canonicalize(), host.client_homes[client].canonicalize())
    else {
        return false;
    };
    let Ok(name) = log.strip_prefix(home) else { return false };
    let mut parts = name.as_os_str().as_encoded_bytes().windows(36);
    let held = || match extract::sessions_in(&log, id) {
        Some(many) => many.unwrap_or_default(),
        None => Vec::from_iter(Stores::at(*client, &log)),
    };
    parts.any(|part| Uuid::try_parse_ascii(part).is_ok())
        || id.len() >= ID_LENGTH && held().iter().any(|it| it.address.id == *id)
}

/// The last written of the bundles in `folder` that are about this project.
pub(crate) fn newest_bundle(folder: &Path, project: &Path, cwd: &Path) -> Result<PathBuf> {
    let is_named = |name: &OsStr| name.to_string_lossy().starts_with(FILE_PREFIX);
    let mut paths: Vec<_> = find::bundles_below(folder, 1).collect();
    paths.retain(|path| path.file_name().is_some_and(is_named));
    paths.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|file| file.modified()).ok()));
    let is_ours = |path: &PathBuf| match Document::read(path).ok().and_then(|found| found.marker) {
        Some(Marker { repos, cwd: folder, .. }) if repos.is_empty() => {
            folder.is_some_and(|it| it == project || it == cwd)
        }
        marker => marker.is_some_and(|it| it.roots_now(path, project).any(|root| root == project)),
    };
    paths.into_iter().find(is_ours).ok_or_else(|| {
        Error::new(format!("found no bundle of {} in {}", project.display(), folder.display()))
            .with_hint("run `casefile` to make one, or name it")
    })
}
