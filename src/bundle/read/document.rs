//! Reads a bundle back, ours or trio-handoff's, as its author may have saved it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::boilerplate::is_boilerplate;
use super::fields::{self, Answer, FieldKind, plain_words};
use super::outline::{Heading, headings};
use crate::bundle::marker::Marker;
use crate::bundle::words::RECORDED_REVIEW;
use crate::trace::Id;
use crate::wording::hex;
use crate::{Error, Result, file_kind, files};

const DECLARATION: &str = "caller declaration";
const SURFACES: &str = "runtime surfaces";
const DRILL_DOWN: &str = "drill down";

pub(crate) struct Document {
    pub path: PathBuf,
    /// Without a BOM, and with `\n` for line ends. All ranges point into it.
    pub text: String,
    /// `None` for a bundle of trio-handoff's.
    pub marker: Option<Marker>,
    pub fields: Vec<Field>,
    /// The marker's line; empty if there is none.
    pub marker_line: Range<usize>,
    /// From its heading to the drill-down section or the end.
    pub declaration: Option<Range<usize>>,
    headings: Vec<Heading>,
    had_crlf: bool,
}

pub(crate) struct Field {
    pub kind: &'static FieldKind,
    /// Where its heading starts.
    pub start: usize,
    pub body: Range<usize>,
}

impl Document {
    /// The largest bundle that is read back.
    pub(crate) const SIZE_LIMIT: u64 = 32 * files::MB;

    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::parse(path, files::read_exact_text(path, Self::SIZE_LIMIT)?)?.ok_or_else(|| {
            let message =
                format!("{} is not a bundle: it has no `## Caller Declaration`", path.display());
            Error::new(message).with_hint("run `casefile` to make one")
        })
    }

    /// `None` if the text is no bundle.
    pub(crate) fn parse(path: &Path, text: String) -> Result<Option<Self>> {
        let had_crlf = text.contains("\r\n");
        let text =
            if had_crlf || text.starts_with('\u{feff}') { files::clean_text(&text) } else { text };
        if let Some(line) = line_past_markup_limit(&text) {
            let message =
                "the text outside code fences has more than the limit of 2,000,000 marks and lines";
            return Err(Error::at(path, line, message));
        }
        let preamble = || lines(&text).take_while(|line| !text[line.clone()].starts_with("```"));
        let marker_line = preamble().find(|line| file_kind::is_marker_line(&text[line.clone()]));
        let is_trios =
            preamble().any(|line| text[line].to_lowercase().starts_with("# trio handoff"));
        let marker_line = marker_line.filter(|_| !is_trios);
        let marker = marker_line.clone().map(|line| {
            Marker::from_line(&text[line.clone()])
                .map_err(|fault| Error::at(path, line_at(&text, line.start), fault))
        });
        // What the author has put above the marker is no part of the outline.
        let start = marker_line.as_ref().map_or(0, |line| line.start);
        let headings = if is_trios { trios_headings(&text) } else { headings(&text, start) };
        let mut declarations = headings
            .iter()
            .enumerate()
            .filter(|(_, heading)| heading.level <= 2 && heading.name.starts_with(DECLARATION));
        // Our evidence cannot hold a heading, so the first is the real one. Theirs can.
        let first =
            if marker_line.is_some() { declarations.next() } else { declarations.next_back() };
        if marker_line.is_none() && first.is_none() {
            return Ok(None);
        }
        let (declaration, fields) =
            first.map(|(first, _)| declaration(&headings[first..], text.len())).unzip();
        let (marker, marker_line, fields) =
            (marker.transpose()?, marker_line.unwrap_or_default(), fields.unwrap_or_default());
        let path = path.to_owned();
        Ok(Some(Self { path, text, marker, fields, marker_line, declaration, headings, had_crlf }))
    }

    /// The marker, for a job that trio-handoff's bundles cannot serve.
    pub(crate) fn own_marker(&self) -> Result<&Marker> {
        self.marker.as_ref().ok_or_else(|| {
            let message = format!(
                "{} was not made by casefile, or has lost its marker line",
                self.path.display()
            );
            Error::new(message).with_hint("run `casefile` to make a new bundle")
        })
    }

    pub(crate) fn field(&self, kind: &FieldKind) -> Option<&Field> {
        self.fields.iter().find(|field| field.kind == kind)
    }

    pub(crate) fn answer(&self, field: &Field) -> Answer {
        Answer::of(&self.text[field.body.clone()])
    }

    /// What the author wrote in a field, without comments. Not redacted.
    pub(crate) fn answer_text(&self, field: &Field) -> String {
        fields::without_comments(&self.text[field.body.clone()])
            .trim()
            .trim_end_matches("\n---")
            .trim()
            .to_owned()
    }

    /// The ids that the author cites, each with its offset.
    pub(crate) fn citations(&self) -> impl Iterator<Item = (usize, Id)> {
        [self.surfaces(), self.declaration.clone()].into_iter().flatten().flat_map(|part| {
            fields::citations(&self.text[part.clone()])
                .into_iter()
                .map(move |(offset, id)| (part.start + offset, id))
        })
    }

    pub(crate) fn line_at(&self, offset: usize) -> usize {
        line_at(&self.text, offset)
    }

    /// The line of the heading above a section's body.
    pub(crate) fn heading_line(&self, body: &Range<usize>) -> usize {
        self.line_at(body.start.saturating_sub(1))
    }

    /// The body of the section whose heading starts with these plain words.
    pub(crate) fn section(&self, name: &str) -> Option<Range<usize>> {
        let index = self.headings.iter().position(|heading| heading.name.starts_with(name))?;
        Some(self.body_below(index))
    }

    fn body_below(&self, heading: usize) -> Range<usize> {
        let end = self.headings.get(heading + 1).map_or(self.text.len(), |next| next.line.start);
        self.headings[heading].line.end..end
    }

    /// The body of `runtime surfaces checked`, which is the author's and may have subheadings.
    pub(crate) fn surfaces(&self) -> Option<Range<usize>> {
        let evidence =
            self.headings.iter().take_while(|heading| heading.line.start < self.evidence_end());
        let mut rest = evidence.skip_while(|heading| !heading.name.starts_with(SURFACES));
        let start = rest.next()?.line.end;
        let next = rest
            .find(|heading| heading.level <= 2 || heading.name.starts_with("public statements"));
        Some(start..next.map_or(self.evidence_end(), |heading| heading.line.start))
    }

    /// The body of the last section that `review --record` may have written.
    pub(crate) fn recorded_review(&self) -> Option<Range<usize>> {
        let index = self.headings.iter().rposition(is_recorded_review)?;
        Some(self.body_below(index)).filter(|body| body.start >= self.evidence_end())
    }

    pub(crate) fn evidence_end(&self) -> usize {
        self.declaration
            .as_ref()
            .map_or(self.text.len(), |declaration| declaration.start)
            .max(self.marker_line.start)
    }

    /// Whether overwriting the file would lose something that its author wrote.
    pub(crate) fn has_declared(&self) -> bool {
        let is_built_in =
            self.marker.as_ref().is_some_and(|marker| marker.options.template.is_none());
        let is_authors = |line: &str| {
            if is_built_in { !is_boilerplate(line) } else { line.to_lowercase().contains("[x]") }
        };
        let free_parts = [
            0..self.marker_line.start,
            self.surfaces().unwrap_or_default(),
            self.evidence_end()..self.text.len(),
        ];
        self.fields.iter().any(|field| self.answer(field) != Answer::Blank)
            || free_parts.into_iter().flat_map(|part| self.text[part].lines()).any(is_authors)
            || (self.marker.is_some() && !self.evidence_is_intact())
    }

    pub(crate) fn evidence_is_intact(&self) -> bool {
        self.marker.as_ref().is_some_and(|marker| marker.digest == self.evidence_digest())
    }

    /// Of the marker and the evidence. Blind to what editors do unasked: line ends, blank lines,
    /// trailing spaces and the case of headings.
    pub(crate) fn evidence_digest(&self) -> String {
        let marker = &self.text[self.marker_line.clone()];
        let evidence = self.marker_line.end.min(self.evidence_end())..self.evidence_end();
        let authors = self.surfaces().unwrap_or_default();
        let mut headings = self
            .headings
            .iter()
            .skip_while(|heading| heading.line.start < evidence.start)
            .peekable();
        let mut hash = Sha256::new_with_prefix(
            marker.rsplit_once(r#""digest":"#).map_or(marker, |(before, _)| before),
        );
        for line in lines(&self.text)
            .skip_while(|line| line.start < evidence.start)
            .take_while(|line| line.start < evidence.end)
        {
            let heading = headings.next_if(|heading| heading.line.start <= line.start);
            let text = heading.map_or(self.text[line.clone()].trim_end(), |heading| &heading.name);
            if !text.is_empty() && !authors.contains(&line.start) {
                hash.update(text);
                hash.update("\n");
            }
        }
        hex(&hash.finalize()[..16])
    }

    /// Replaces the file with `text`, in the line ends that it had.
    pub(crate) fn save(&self, text: &str) -> Result<()> {
        let text = if self.had_crlf { &text.replace('\n', "\r\n") } else { text };
        files::write_atomically(&self.path, text.as_bytes(), files::Access::Private)
    }
}

fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(*end - line.len()..*end)
    })
}

/// The Markdown parser takes some hundred bytes for each mark, but none inside a fence.
fn line_past_markup_limit(text: &str) -> Option<usize> {
    const MARKS: usize = 2_000_000;
    let (mut marks, mut fence, mut after_html) = (0, 0, false);
    let passes_limit = |line: &str| {
        let ticks = line.len() - line.trim_start().trim_start_matches('`').len();
        let rest = line[ticks..].trim();
        if fence > 0 {
            fence = if line[..ticks].trim().len() >= fence && rest.is_empty() { 0 } else { fence };
            return false;
        }
        // Within HTML or other fences, backticks open nothing.
        after_html |= rest.starts_with("~~~") || rest.starts_with('<') && !rest.ends_with("-->");
        if line.starts_with("```") && !rest.contains('`') && !after_html {
            fence = ticks;
        }
        marks += 1 + line.bytes().filter(u8::is_ascii_punctuation).count();
        marks > MARKS
    };
    (text.len() > MARKS / 2).then(|| text.lines().position(passes_limit))?.map(|index| index + 1)
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
}

/// trio-handoff does not keep outputs inside their fences, so its evidence is read by lines.
fn trios_headings(text: &str) -> Vec<Heading> {
    let is_declaration = |line: &Range<usize>| {
        text[line.clone()].starts_with("## ")
            && plain_words(&text[line.clone()]).starts_with(DECLARATION)
    };
    let start = lines(text).filter(is_declaration).last().map_or(text.len(), |line| line.start);
    let heading = |line: Range<usize>| {
        let level =
            ["## ", "### "].iter().find(|marks| text[line.clone()].starts_with(*marks))?.len() - 1;
        Some(Heading { level, name: plain_words(&text[line.clone()]), line })
    };
    lines(&text[..start]).filter_map(heading).chain(headings(text, start)).collect()
}

fn is_recorded_review(heading: &Heading) -> bool {
    heading.level == 2 && heading.name.eq_ignore_ascii_case(RECORDED_REVIEW)
}

/// The extent and the fields of the declaration that `headings` starts with. A heading that
/// names no new field is the author's own, and belongs to the answer.
fn declaration(headings: &[Heading], length: usize) -> (Range<usize>, Vec<Field>) {
    let count = headings
        .iter()
        .rposition(|heading| heading.level <= 2 && heading.name.starts_with(DRILL_DOWN))
        .or_else(|| headings.iter().rposition(is_recorded_review));
    let end = count.map_or(length, |index| headings[index].line.start);
    let mut fields: Vec<Field> = Vec::new();
    for heading in
        headings[..count.unwrap_or(headings.len())].iter().filter(|heading| heading.level == 3)
    {
        let kind = FieldKind::with_heading(&heading.name)
            .filter(|&kind| fields.iter().all(|field| field.kind != kind));
        if let Some(kind) = kind {
            if let Some(previous) = fields.last_mut() {
                previous.body.end = heading.line.start;
            }
            fields.push(Field { kind, start: heading.line.start, body: heading.line.end..end });
        }
    }
    (headings[0].line.start..end, fields)
}
