//! A reviewer's verdict, recorded at the end of the bundle and tied to the code that it is about.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::marker::{Marker, comment};
use super::read::Document;
use super::render::{fenced, span};
use super::select::without_home_folder;
use super::words::RECORDED_REVIEW;
use crate::repo::Identity;

const FORMAT: u32 = 1;
const MARK: &str = "<!-- casefile review:";

/// A stored format: JSON in a comment. Fields may be added, with defaults.
#[derive(Serialize, Deserialize)]
pub(crate) struct RecordedVerdict {
    format: u32,
    pub verdict: String,
    pub reviewer: String,
    pub round: usize,
    /// How many findings stand.
    pub findings: usize,
    /// Of each repository.
    code: Vec<Identity>,
    /// With no repository, the start of the marker's digest.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    evidence: String,
}

impl RecordedVerdict {
    /// Of the code that `reviewed` records.
    pub(crate) fn new(
        reviewed: &Marker,
        verdict: String,
        reviewer: String,
        round: usize,
        findings: usize,
    ) -> Self {
        let code = reviewed.repos.iter().map(|stamp| stamp.tree.identity()).collect();
        let evidence = evidence(reviewed);
        Self { format: FORMAT, verdict, reviewer, round, findings, code, evidence }
    }

    pub(crate) fn of(document: &Document) -> Option<Self> {
        Self::find(document).map(|(verdict, _)| verdict)
    }

    /// With the place of its comment and of the line below that.
    fn find(document: &Document) -> Option<(Self, Range<usize>)> {
        let body = document.recorded_review()?;
        let start = body.end - document.text[body.clone()].trim_start().len();
        let (json, rest) = document.text[start..body.end].strip_prefix(MARK)?.split_once("-->")?;
        let verdict = serde_json::from_str::<Self>(json).ok().filter(|it| it.format == FORMAT)?;
        let below = rest.trim_start().split_once('\n').map_or(0, |(_, below)| below.len());
        Some((verdict, start..body.end - below))
    }

    /// Whether the bundle still records the code that was reviewed.
    pub(crate) fn is_of(&self, marker: &Marker) -> bool {
        let mut pairs = self.code.iter().zip(&marker.repos);
        (self.code.len(), &self.evidence) == (marker.repos.len(), &evidence(marker))
            && pairs.all(|(then, now)| then.is_same(&now.tree.identity()))
    }

    fn opening(&self, document: &Document) -> String {
        let [verdict, reviewer] =
            [&self.verdict, &self.reviewer].map(|it| span(&it.replace('\n', " ")));
        let is_current = document.marker.as_ref().is_some_and(|marker| self.is_of(marker));
        let lead =
            if is_current { "Verdict" } else { "**Outdated: the code has changed since.** It was" };
        comment(MARK, self)
            + &format!("{lead}: {verdict}, by {reviewer} in round {}.\n", self.round)
    }

    /// The bundle's text with this in place of an earlier verdict. `remarks` are redacted.
    pub(crate) fn record(&self, document: &Document, remarks: &str) -> String {
        let (text, remarks) = (&document.text, without_home_folder(remarks.trim()));
        let remarks = if remarks.is_empty() { remarks } else { fenced("text", &(remarks + "\n")) };
        let new = format!("{}{remarks}", self.opening(document));
        match Self::find(document) {
            // Only the fence that follows is the reviewer's. The author may have written below it.
            Some((_, old)) => [&text[..old.start], &new, after_fence(&text[old.end..])].concat(),
            None => format!("{}\n\n## {RECORDED_REVIEW}\n{new}", text.trim_end()),
        }
    }
}

fn evidence(marker: &Marker) -> String {
    if marker.repos.is_empty() { format!("{:.12}", marker.digest) } else { String::new() }
}

fn after_fence(text: &str) -> &str {
    let opening = text.trim_start().split_once("text\n");
    let opening =
        opening.filter(|(ticks, _)| ticks.len() > 2 && ticks.bytes().all(|it| it == b'`'));
    let closed = opening.and_then(|(ticks, rest)| rest.split_once(&format!("\n{ticks}\n")));
    closed.map_or(text, |(_, rest)| rest)
}

/// The bundle's text, in which a recorded verdict says whether it is of the code that is now shown.
pub(super) fn restated(document: Document) -> String {
    let Some((verdict, place)) = RecordedVerdict::find(&document) else { return document.text };
    let text = &document.text;
    [&text[..place.start], &verdict.opening(&document), &text[place.end..]].concat()
}
