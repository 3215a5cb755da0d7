//! Finds credentials in text and masks them.
//!
//! A text is made inert, then searched by the table in [`rules`], which yields spans. A [`Masker`]
//! turns the spans of all the texts of one document into numbered placeholders.

mod candidates;
mod credential_command;
mod credential_file;
mod credential_lines;
mod cursor;
mod file_names;
mod inert;
mod listing;
mod masker;
mod placeholder;
mod rules;
mod spans;
mod spelling;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use regex::bytes::{Regex, RegexBuilder};

pub(crate) use candidates::candidate_words;
pub(crate) use file_names::is_credential_file;
pub(crate) use inert::{has_only_harmless_controls, last_states, mark_controls};
pub(crate) use masker::Masker;
pub(crate) use placeholder::{count_masked, cut_point};
pub(crate) use rules::printed::names_secret;
use spans::Span;

/// The rules by which credentials are found.
///
/// ```
/// let redacted = casefile::Redactor::new().redact("max_tokens = 4096");
/// assert_eq!(&*redacted, "max_tokens = 4096");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    projects: Vec<Arc<ProjectRules>>,
}

#[derive(Debug)]
struct ProjectRules {
    patterns: Vec<Pattern>,
    allowed: Vec<String>,
}

/// A project's own shape of secret. If it has a group named `secret`, only that is masked.
#[derive(Debug)]
pub(crate) struct Pattern(Regex);

/// Whether a text is searched for secrets, or holds nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextKind {
    Ordinary,
    /// The contents, a diff or a listing of a credential file: keys stay, all values go.
    CredentialFile,
    /// A command line that writes a credential file.
    CredentialCommand,
    /// The output of a command that prints a secret with no name beside it.
    PrintedSecret,
}

/// An inert text with the places of its secrets, ready for a [`Masker`].
#[derive(Clone, Default)]
pub(crate) struct Scanned {
    text: String,
    spans: Vec<Span>,
}

impl Scanned {
    pub(crate) fn has_secrets(&self) -> bool {
        !self.spans.is_empty()
    }

    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().map(|span| span.of(&self.text))
    }
}

/// A credential that stands unmasked in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Credential {
    /// A byte offset on the credential's first line; exact unless that line has control characters.
    pub offset: usize,
    pub kind: &'static str,
}

impl Redactor {
    /// A redactor with the built-in rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// The built-in rules, with a project's patterns and the values that it declares harmless.
    pub(crate) fn for_project(patterns: Vec<Pattern>, allowed: Vec<String>) -> Self {
        Self { projects: vec![Arc::new(ProjectRules { patterns, allowed })] }
    }

    /// Adds the rules of a further project. What one allows, the other's patterns still mask.
    pub(crate) fn join(&mut self, other: Self) {
        self.projects.extend(other.projects);
    }

    /// With the allowed values, but without the projects' patterns.
    pub(crate) fn without_patterns(&self) -> Self {
        let allowed = self.projects.iter().flat_map(|project| project.allowed.clone());
        Self::for_project(Vec::new(), allowed.collect())
    }

    /// Redacts a text that is a document of its own.
    pub fn redact(&self, text: &str) -> Redacted {
        let scanned = self.scan(text.to_owned(), TextKind::Ordinary);
        if !scanned.has_secrets() {
            return Redacted(scanned.text);
        }
        let mut masker = Masker::new(self);
        masker.learn(&scanned);
        masker.mask(&scanned)
    }

    /// Finds the secrets in one text of a larger document.
    pub(crate) fn scan(&self, mut text: String, kind: TextKind) -> Scanned {
        if let Cow::Owned(inert) = mark_controls(&text) {
            text = inert;
        }
        Scanned { spans: self.find(&text, kind), text }
    }

    /// The credentials in a finished page, in order. E-mail addresses do not count.
    pub(crate) fn credentials(&self, page: &str) -> Vec<Credential> {
        let inert = mark_controls(page);
        let mut offsets = inert::OffsetMap::new(page, &inert);
        // A page mixes cut excerpts with prose, so a file's name says nothing of the lines below it.
        let spans = self.find_besides(&inert, Vec::new()).into_iter();
        spans
            .filter(|span| span.kind != rules::EMAIL)
            .map(|span| Credential { offset: offsets.of(span.range.start), kind: span.kind })
            .collect()
    }

    fn find(&self, text: &str, kind: TextKind) -> Vec<Span> {
        let mut values = match kind {
            TextKind::CredentialFile => {
                credential_file::values(text, listing::lines(text, 0..text.len()))
            }
            TextKind::CredentialCommand => credential_command::values(text),
            _ => credential_file::values(text, credential_lines::find(text)),
        };
        if kind == TextKind::PrintedSecret {
            values.extend(rules::printed::values(text));
        }
        self.find_besides(text, values)
    }

    /// What the rules find, together with the values of credential files.
    fn find_besides(&self, text: &str, values: Vec<Span>) -> Vec<Span> {
        let mut found = rules::find(text);
        found.extend(values);
        let allows = |project: &ProjectRules, span: &Span| {
            project.allowed.iter().any(|value| value == span.of(text))
        };
        found.retain(|span| !self.projects.iter().any(|project| allows(project, span)));
        for project in &self.projects {
            let matches = project.patterns.iter().flat_map(|it| it.find(text, "project-secret"));
            found.extend(matches.filter(|span| !allows(project, span)));
        }
        spans::merge(found, text)
    }
}

impl Pattern {
    /// Compiles a regular expression in ASCII mode, or says in one line what is wrong with it.
    pub(crate) fn new(source: &str) -> Result<Self, String> {
        let regex = RegexBuilder::new(source).unicode(false).multi_line(true).build();
        let regex = regex.map_err(|error| {
            let message = error.to_string();
            message.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })?;
        if regex.is_match(b"") {
            return Err("it matches the empty text".to_owned());
        }
        Ok(Self(regex))
    }

    fn find(&self, text: &str, kind: &'static str) -> impl Iterator<Item = Span> {
        self.0.captures_iter(text.as_bytes()).map(move |groups| {
            let found = groups.name("secret").unwrap_or_else(|| groups.get_match());
            let whole =
                text.floor_char_boundary(found.start())..text.ceil_char_boundary(found.end());
            Span::new(whole, kind)
        })
    }
}

/// Text that has been through redaction, and holds no control character but `\n` and `\t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Redacted(String);

impl Redacted {
    pub(crate) fn without_trailing_space(mut self) -> Self {
        let length = self.trim_end().len();
        // Line ends alone hide no secret, so what is left need not be searched again.
        if self[length..].bytes().any(|byte| byte != b'\n') {
            return self.slice(0..length);
        }
        self.0.truncate(length);
        self
    }

    /// A part of the text. Both ends move back to a [`cut_point`].
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let end = cut_point(self, range.end);
        Self(masker::cut(self, cut_point(self, range.start).min(end)..end))
    }

    /// At most the first `length` bytes of a part, with `…` if it has more.
    pub(crate) fn start_of(&self, part: Range<usize>, length: usize) -> Self {
        let Self(shown) = self.slice(part.start..part.start + length.min(part.len()));
        Self(shown + if length < part.len() { "…" } else { "" })
    }

    /// The same for all of the text.
    pub(crate) fn shortened(&self, length: usize) -> Self {
        self.start_of(0..self.len(), length)
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Redacted {
    fn as_ref(&self) -> &str {
        self
    }
}

impl From<Redacted> for String {
    fn from(text: Redacted) -> Self {
        text.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
