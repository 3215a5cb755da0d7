//! Which texts of the logs hold given words, found without parsing their records.
//!
//! A common word stands in too many texts to read them all. Its first ones are worth reading, and
//! after them only those in which a passage around it passes the caller's test.

use std::collections::BTreeMap;
use std::os::unix::fs::FileExt;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::jsonl::{BLOCK, LogFile};
use super::needles::Needles;
use super::passages::{self, Passages};
use crate::trace::{Quote, Text};

/// So many of a word's texts are worth reading as its first, and as many again for a passage.
const ENOUGH: usize = 16;
/// Reading so many bytes between two texts takes no longer than reading each by itself.
const GAP: u64 = 8 << 10;

/// The sources that hold a word, and those of them that are worth reading.
pub(crate) struct Mentions {
    holding: FxHashSet<Source>,
    worth_reading: FxHashSet<Source>,
}

/// A quote's slot and log, and where its source starts and ends. Many quotes may share one.
type Source = (u32, u32, u64, u64);

fn source_of(quote: &Quote) -> Source {
    (quote.slot, quote.log, quote.source().start, quote.source().end)
}

/// A word in a quote.
struct Mention<'q> {
    quote: &'q Quote,
    word: u32,
    passes: bool,
}

impl Mentions {
    /// A log that can no longer be read has none.
    pub(super) fn of<'l>(
        words: &[&str],
        mut quotes: Vec<&Quote>,
        log_of: &(dyn Fn(&Quote) -> &'l LogFile + Sync),
        test: &(dyn Fn(String) -> bool + Sync),
    ) -> Self {
        quotes.par_sort_by_key(|quote| source_of(quote));
        quotes.dedup_by_key(|quote| source_of(quote));
        let needles = Needles::new(words.iter().copied());
        let search = Search { words, needles, passages: Passages::new(test) };
        let in_run = |buffer: &mut Vec<u8>, run: &[_]| search.in_run(run, log_of(run[0]), buffer);
        let runs = quotes.par_chunk_by(|a, b| are_read_together(a, b));
        let found: Vec<_> = runs.map_init(Vec::new, in_run).flatten_iter().collect();

        let mut counts = vec![(0, 0); words.len()];
        let is_worth_reading = |Mention { word, passes, .. }: &&Mention| {
            let (met, passed) = &mut counts[*word as usize];
            (*met, *passed) = (*met + 1, *passed + usize::from(*passes));
            *met <= ENOUGH || *passes && *passed <= ENOUGH
        };
        let source = |mention: &Mention| source_of(mention.quote);
        Self {
            worth_reading: found.iter().filter(is_worth_reading).map(source).collect(),
            holding: found.iter().map(source).collect(),
        }
    }

    /// False only if the text holds none of the words.
    pub(crate) fn may_be_in(&self, text: &Text) -> bool {
        is_among(&self.holding, text)
    }

    /// Whether the text is worth reading.
    pub(crate) fn point_to(&self, text: &Text) -> bool {
        is_among(&self.worth_reading, text)
    }
}

/// A text that is in no log is among all.
fn is_among(sources: &FxHashSet<Source>, text: &Text) -> bool {
    text.quotes().is_none_or(|quotes| quotes.iter().any(|it| sources.contains(&source_of(it))))
}

fn are_read_together(first: &Quote, next: &Quote) -> bool {
    let block = |quote: &Quote| (quote.slot, quote.log, quote.offset / BLOCK as u64);
    block(first) == block(next) && next.source().start <= first.source().end + GAP
}

struct Search<'s> {
    words: &'s [&'s str],
    needles: Needles<'s>,
    passages: Passages<'s>,
}

impl Search<'_> {
    /// Reads quotes that lie close together at once. Tells of each word once for each of them.
    fn in_run<'q>(
        &self,
        run: &[&'q Quote],
        log: &LogFile,
        buffer: &mut Vec<u8>,
    ) -> Vec<Mention<'q>> {
        let sources = run.iter().map(|quote| quote.source());
        let all = sources.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        let index = |offset: u64| (offset - all.start) as usize;
        buffer.resize(buffer.len().max(index(all.end)), 0);
        let (bytes, mut found) = (&mut buffer[..index(all.end)], Vec::new());
        if log.with_file(|file| file.read_exact_at(bytes, all.start)).is_err() {
            return found;
        }
        for &quote in run {
            let text = &bytes[index(quote.source().start)..index(quote.source().end)];
            let mut words = BTreeMap::new();
            self.needles.find(text, |word, at| {
                let passage = || passages::around(text, at..at + self.words[word].len());
                let passes = words.entry(word as u32).or_default();
                *passes = *passes || self.passages.passes(passage());
                true
            });
            found.extend(words.into_iter().map(|(word, passes)| Mention { quote, word, passes }));
        }
        found
    }
}
