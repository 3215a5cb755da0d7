//! The gate: lints a bundle, a handover, a report, `AGENT_HANDOFF.md` or a whole branch.

mod branch;
mod bundle;
mod exempt;
mod pack;
pub(crate) mod report;
mod sarif;
mod verify;

use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use crate::audit::Rule;
use crate::bundle::{Document, FieldKind, Marker, find};
use crate::repo::Checkouts;
use crate::{Error, Redactor, Result, files, handover};
pub(crate) use branch::{check_branch, too_shallow};
pub(crate) use exempt::Exempt;
pub(crate) use sarif::sarif;

/// The rule of the diagnostic for a file that could not be checked at all.
pub(crate) const UNREADABLE: &str = "unreadable";

/// What the gate insists on. Start from [`Policy::default`] and set what differs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Policy {
    /// Blank fields, a bare "none" and a missing goal are errors too.
    pub strict: bool,
    /// Compare the bundle with the working tree, and its evidence with its digest.
    pub verify: bool,
    /// The rules by which credentials are found.
    pub redactor: Redactor,
    /// Fields that must be answered besides `rejected alternatives`.
    pub(crate) require: Vec<&'static FieldKind>,
    /// Findings that are errors.
    pub(crate) fail_on: Vec<Rule>,
    /// The caller's folder, which may be in a clone of a bundle's repository.
    pub(crate) folder: Option<PathBuf>,
}

/// One thing that is wrong with a document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The document's path, redacted like the message.
    pub path: String,
    /// Counts from 1.
    pub line: usize,
    /// A stable name, such as `blank-field`.
    pub rule: String,
    /// Whether it fails the gate.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub remedy: String,
    /// The line's length in UTF-16.
    #[serde(skip)]
    pub(crate) width: usize,
}

/// Whether a [`Diagnostic`] fails the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// Collects the diagnostics of one document.
struct Linter<'a> {
    path: &'a Path,
    policy: &'a Policy,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Linter<'a> {
    fn new(path: &'a Path, policy: &'a Policy) -> Self {
        Self { path, policy, diagnostics: Vec::new() }
    }

    /// The diagnostics in the order of the lines of `text`.
    fn finish(mut self, text: &str) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.line);
        let (mut lines, mut passed) = (text.lines(), 0);
        for same in self.diagnostics.chunk_by_mut(|a, b| a.line == b.line) {
            let line = lines.nth(same[0].line.saturating_sub(passed + 1)).unwrap_or_default();
            let width = line.encode_utf16().count();
            passed = same[0].line;
            same.iter_mut().for_each(|diagnostic| diagnostic.width = width);
        }
        self.diagnostics
    }

    fn add(&mut self, line: usize, rule: &str, fails: bool, message: &str, remedy: &str) {
        let clean = |text: &str| self.policy.redactor.redact(text).replace('\n', " ");
        let [path, rule, message, remedy] =
            [&self.path.to_string_lossy(), rule, message, remedy].map(clean);
        let severity = if fails { Severity::Error } else { Severity::Warning };
        self.diagnostics.push(Diagnostic { path, line, rule, severity, message, remedy, width: 0 });
    }

    fn error(&mut self, line: usize, rule: &str, message: &str, remedy: &str) {
        self.add(line, rule, true, message, remedy);
    }

    fn warning(&mut self, line: usize, rule: &str, message: &str, remedy: &str) {
        self.add(line, rule, false, message, remedy);
    }

    /// A project's patterns do not apply in the `marker`, whose hashes may well fit them.
    fn credentials(&mut self, text: &str, marker: Range<usize>) {
        let redactor = &self.policy.redactor;
        let mut found = redactor.credentials(text);
        if found.iter().any(|credential| marker.contains(&credential.offset)) {
            let real = redactor.without_patterns().credentials(&text[marker.clone()]);
            found.retain(|credential| !marker.contains(&credential.offset) || !real.is_empty());
        }
        let (mut line, mut counted) = (1, 0);
        for credential in found {
            let passed = text.as_bytes().get(counted..credential.offset).unwrap_or_default();
            (line, counted) =
                (line + memchr::memchr_iter(b'\n', passed).count(), credential.offset);
            let message = format!("a credential ({}) stands here", credential.kind);
            let remedy = "remove it and revoke it; if it is harmless, list it under `allow` in .casefile.toml";
            self.error(line, "credential", &message, remedy);
        }
    }
}

/// Lints one document. It passes the gate if no diagnostic is an error.
///
/// # Errors
///
/// If the file cannot be read, or is no bundle, handover, report or `AGENT_HANDOFF.md`.
pub fn check_file(path: &Path, policy: &Policy) -> Result<Vec<Diagnostic>> {
    check_with(path, &Gate::new(&|_, _| Ok(policy.clone())))
}

/// Gives the policy for the document at a path, which may have a marker.
pub(crate) type Policies<'a> = dyn Fn(&Path, Option<&Marker>) -> Result<Policy> + Sync + 'a;

/// What the documents of one run share.
pub(crate) struct Gate<'a> {
    policies: &'a Policies<'a>,
    checkouts: Checkouts,
}

impl<'a> Gate<'a> {
    pub(crate) fn new(policies: &'a Policies<'a>) -> Self {
        Self { policies, checkouts: Checkouts::new(pack::is_genuine) }
    }
}

fn check_with(path: &Path, gate: &Gate) -> Result<Vec<Diagnostic>> {
    lint(path, gate)?.ok_or_else(|| {
        let message =
            format!("{} is not a bundle, handover, report or AGENT_HANDOFF.md", path.display());
        Error::new(message)
            .with_hint("a bundle has a `## Caller Declaration` section; `casefile` makes one")
    })
}

/// `None` for a file of another kind.
fn lint(path: &Path, gate: &Gate) -> Result<Option<Vec<Diagnostic>>> {
    lint_text(path, &files::to_text(&files::read_bytes(path, Document::SIZE_LIMIT)?), gate)
}

pub(crate) fn lint_text(path: &Path, text: &str, gate: &Gate) -> Result<Option<Vec<Diagnostic>>> {
    let document = Document::parse(path, text.to_owned())?;
    let policy = &(gate.policies)(path, document.as_ref().and_then(|it| it.marker.as_ref()))?;
    let mut linter = Linter::new(path, policy);
    if let Some(document) = document {
        bundle::lint(&document, &mut linter);
        pack::lint(&document, &mut linter);
        if policy.verify {
            verify::verify(&document, &gate.checkouts, &mut linter)?;
        }
        return Ok(Some(linter.finish(&document.text)));
    }
    let text = files::clean_text(text);
    let Some(problems) = handover::lint(&text) else { return Ok(None) };
    for problem in problems {
        let fails = problem.is_error || policy.strict;
        linter.add(problem.line, problem.rule, fails, &problem.message, &problem.remedy);
    }
    linter.credentials(&text, 0..0);
    Ok(Some(linter.finish(&text)))
}

/// What became of many documents.
#[derive(Default)]
pub(crate) struct Outcome {
    pub documents: usize,
    pub diagnostics: Vec<Diagnostic>,
}

impl Outcome {
    fn add(&mut self, path: &Path, result: Result<Vec<Diagnostic>>) {
        self.documents += usize::from(result.is_ok());
        self.diagnostics.extend(result.unwrap_or_else(|error| {
            let policy = Policy::default();
            let mut linter = Linter::new(path, &policy);
            let remedy = error.hint().unwrap_or("check the path");
            linter.error(1, UNREADABLE, &error.to_string(), remedy);
            linter.diagnostics
        }));
    }
}

/// Checks files, and the documents among the Markdown files under folders, in parallel.
pub(crate) fn check_all(paths: &[PathBuf], policies: &Policies) -> Outcome {
    let gate = &Gate::new(policies);
    let mut outcome = Outcome::default();
    let results: Vec<_> = paths.par_iter().map(|path| check_path(path, gate)).collect();
    results.into_iter().flatten().for_each(|(path, result)| outcome.add(&path, result));
    outcome
}

fn check_path(path: &Path, gate: &Gate) -> Vec<(PathBuf, Result<Vec<Diagnostic>>)> {
    if !path.is_dir() {
        return vec![(path.to_owned(), check_with(path, gate))];
    }
    let entries: Vec<_> = find::files_below(path, usize::MAX, |_| true).collect();
    let check = |entry: Result<PathBuf, walkdir::Error>| match entry {
        Ok(file) => {
            file.extension().filter(|extension| extension.eq_ignore_ascii_case("md"))?;
            lint(&file, gate).transpose().map(|result| (file, result))
        }
        Err(error) => {
            Some((error.path().unwrap_or(path).to_owned(), Err(Error::new(error.to_string()))))
        }
    };
    let mut results: Vec<_> = entries.into_par_iter().filter_map(check).collect();
    if results.is_empty() {
        let error = Error::new(format!("{} holds no bundle, handover or report", path.display()));
        let error = error.with_hint("only files that end in .md are looked at");
        results.push((path.to_owned(), Err(error)));
    }
    results
}
