//! Turns the spans of a document's texts into placeholders.

use std::cell::LazyCell;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::spans::{self, Span};
use super::{Redacted, Redactor, Scanned, TextKind, placeholder, rules, spelling};

/// The lengths of the values that are looked for in other places.
const LEARNED_LENGTHS: Range<usize> = 8..1024;
/// The most bytes of such values. Their automaton takes some forty times as much.
const LEARNED_BYTES: usize = 1 << 20;
/// A mask changes what stands beside it, which can bring another secret to light. A text that
/// still yields some after so many rounds is masked whole, which keeps the time linear.
const RESCANS: usize = 16;

/// Masks the texts of one document. Let it learn from all of them before it masks any.
#[derive(Default)]
pub(crate) struct Masker {
    redactor: Redactor,
    /// The kind of each value that is masked even where it stands bare.
    learned: FxHashMap<String, &'static str>,
    learned_bytes: usize,
    searcher: Option<AhoCorasick>,
    placeholders: FxHashMap<String, String>,
    /// The numbers of placeholders that came with the input.
    taken: FxHashSet<usize>,
    last_number: usize,
}

impl Masker {
    pub(crate) fn new(redactor: &Redactor) -> Self {
        Self { redactor: redactor.clone(), ..Self::default() }
    }

    /// Scans a text and learns from it, for a document whose texts come one by one.
    pub(crate) fn read(&mut self, text: String) -> Scanned {
        let scanned = self.redactor.scan(text, TextKind::Ordinary);
        self.learn(&scanned);
        scanned
    }

    pub(crate) fn learn(&mut self, Scanned { text, spans }: &Scanned) {
        self.taken.extend(placeholder::find_all(text).filter_map(|found| found.number));
        for span in spans.iter().filter(|span| span.kind != rules::EMAIL) {
            if span.kind == rules::PRIVATE_KEY {
                let lines = span.of(text).split(|c: char| !spelling::is_base64(c));
                lines.filter(|line| line.len() >= 40).for_each(|line| self.note(line, span.kind));
            } else if spelling::is_distinctive(span.of(text), span.kind != rules::VALUE) {
                self.note(span.of(text), span.kind);
            }
        }
    }

    fn note(&mut self, value: &str, kind: &'static str) {
        let fits = LEARNED_LENGTHS.contains(&value.len()) && self.learned_bytes < LEARNED_BYTES;
        if fits && !self.learned.contains_key(value) {
            self.learned.insert(value.to_owned(), kind);
            self.learned_bytes += value.len();
            self.searcher = None;
        }
    }

    /// Masks the text's own secrets and every learned value in it.
    pub(crate) fn mask(&mut self, Scanned { text, spans }: &Scanned) -> Redacted {
        let mut spans = spans.clone();
        spans.extend(self.find_learned(text));
        let redactor = self.redactor.clone();
        let find = |text: &str| redactor.find(text, TextKind::Ordinary);
        let mask = |value: &str, kind| self.placeholder(value, kind);
        Redacted(mask_until_clean(text, spans::merge(spans, text), find, mask))
    }

    fn find_learned(&mut self, text: &str) -> Vec<Span> {
        if self.searcher.is_none() && !self.learned.is_empty() {
            let mut builder = AhoCorasick::builder();
            builder.match_kind(MatchKind::LeftmostLongest);
            builder.kind(Some(AhoCorasickKind::ContiguousNFA));
            let searcher = builder.build(self.learned.keys());
            self.searcher = Some(searcher.expect("LEARNED_BYTES is far below the crate's limits"));
        }
        let matches = self.searcher.iter().flat_map(|searcher| searcher.find_iter(text));
        matches.map(|found| Span::new(found.range(), self.learned[&text[found.range()]])).collect()
    }

    fn placeholder(&mut self, value: &str, kind: &str) -> String {
        let entry = self.placeholders.entry(value.to_owned()).or_insert_with(|| {
            self.last_number += 1;
            while self.taken.contains(&self.last_number) {
                self.last_number += 1;
            }
            placeholder::numbered(kind, self.last_number)
        });
        entry.clone()
    }
}

fn mask_until_clean(
    text: &str,
    mut spans: Vec<Span>,
    find: impl Fn(&str) -> Vec<Span>,
    mut mask: impl FnMut(&str, &'static str) -> String,
) -> String {
    let mut text = text.to_owned();
    for _ in 0..=RESCANS {
        if spans.is_empty() {
            return text;
        }
        let mut masked = String::with_capacity(text.len());
        let mut copied = 0;
        for span in &spans {
            masked.push_str(&text[copied..span.range.start]);
            masked.push_str(&mask(span.of(&text), span.kind));
            copied = span.range.end;
        }
        text = masked + &text[copied..];
        spans = find(&text);
    }
    match spans.first() {
        Some(left) => mask(&text, left.kind),
        None => text,
    }
}

/// Cuts a part from a redacted text.
///
/// A cut can make harmless text read as a secret, as when `next_page_token=…` loses its first
/// words. That is masked, so that the gate finds nothing in what casefile wrote itself.
pub(super) fn cut(text: &str, range: Range<usize>) -> String {
    const CONTEXT: usize = 512;
    let start = text.floor_char_boundary(range.start.saturating_sub(CONTEXT));
    let uncut = &text[start..text.ceil_char_boundary(range.end + CONTEXT)];
    let find_all = |text: &str| spans::merge(rules::find(text), text);
    // What the rules also find without the cut is a value that the project allows.
    let allowed = LazyCell::new(|| -> FxHashSet<_> {
        find_all(uncut).iter().map(|span| span.of(uncut)).collect()
    });
    let find = |part: &str| -> Vec<_> {
        find_all(part).into_iter().filter(|span| !allowed.contains(span.of(part))).collect()
    };
    let part = &text[range];
    mask_until_clean(part, find(part), find, |_, kind| placeholder::unnumbered(kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_that_come_to_light_one_by_one_are_all_masked() {
        let first =
            |text: &str| Vec::from_iter(text.find('x').map(|at| Span::new(at..at + 1, "secret")));
        let masked = |text: &str| mask_until_clean(text, first(text), first, |_, _| "*".into());
        assert_eq!(masked("a xxxxxxxx b"), "a ******** b");
        assert_eq!(masked(&"x".repeat(40)), "*");
    }
}
