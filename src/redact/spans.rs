//! The places of secrets in a text, and how overlapping ones become one.

use std::cmp::Reverse;
use std::ops::Range;

use super::placeholder;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub range: Range<usize>,
    /// What the placeholder calls the value: lower-case letters and hyphens.
    pub kind: &'static str,
}

impl Span {
    pub(super) fn new(range: Range<usize>, kind: &'static str) -> Self {
        Self { range, kind }
    }

    pub(super) fn of<'t>(&self, text: &'t str) -> &'t str {
        &text[self.range.clone()]
    }
}

/// Puts spans in order, joins those that overlap and leaves out the text's own placeholders.
///
/// Of two equal spans, the one found first names the kind.
pub(super) fn merge(mut spans: Vec<Span>, text: &str) -> Vec<Span> {
    spans.retain(|span| !span.range.is_empty());
    if spans.is_empty() {
        return spans;
    }
    spans.sort_by_key(|span| (span.range.start, Reverse(span.range.end)));
    spans.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    around_placeholders(spans, text)
}

fn around_placeholders(spans: Vec<Span>, text: &str) -> Vec<Span> {
    let holes: Vec<_> = placeholder::find_all(text).map(|found| found.range).collect();
    let mut pieces = Vec::with_capacity(spans.len());
    for Span { range, kind } in spans {
        let first = holes.partition_point(|hole| hole.end <= range.start);
        let mut keep = |piece: Range<usize>| {
            let is_telling = |piece: &str| piece.contains(char::is_alphanumeric);
            if piece == range || text.get(piece.clone()).is_some_and(is_telling) {
                pieces.push(Span::new(piece, kind));
            }
        };
        let mut start = range.start;
        for hole in holes[first..].iter().take_while(|hole| hole.start < range.end) {
            keep(start..hole.start);
            start = hole.end;
        }
        keep(start..range.end);
    }
    pieces
}
