//! Where a session's logs hold given words, found without parsing them.
//!
//! A common word stands in too many records to read them all. Those of its first places are read,
//! and after them only those in which the passage around it passes the caller's test.

use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use rayon::prelude::*;

use super::jsonl::{BLOCK, LogFile};
use super::needles::Needles;
use super::passages::{self, Passages};
use crate::trace::{Quote, Text};

/// So many of a word's places are worth reading as its first, and as many again for their passages.
const ENOUGH: usize = 32;
/// A log is searched in eight stretches, or in as many as these bounds on their length make.
const STRETCH: [u64; 2] = [256 << 10, 2 << 20];
/// The other places are known only to within so many bytes.
const GRAIN: u64 = 8 << 10;

/// A session's slot, and the number of a log in it.
type LogKey = (u32, u32);

/// Places in the logs: each log with an offset, in order.
pub(crate) struct Mentions {
    worth_reading: Vec<(LogKey, u64)>,
    /// The start of each grain that holds a word.
    grains: Vec<(LogKey, u64)>,
}

impl Mentions {
    /// A log that can no longer be read has none.
    pub(super) fn of<'l>(
        words: &[&str],
        logs: impl Iterator<Item = (LogKey, &'l LogFile)>,
        test: &(dyn Fn(String) -> bool + Sync),
    ) -> Self {
        let stretches = |(log, file): (LogKey, &'l LogFile)| {
            let length =
                (file.length / 8).next_multiple_of(BLOCK as u64).clamp(STRETCH[0], STRETCH[1]);
            cut(0..file.length, length).map(move |stretch| (log, file, stretch))
        };
        let stretches: Vec<_> = logs.flat_map(stretches).collect();
        let search = Search { words, needles: Needles::new(words.iter().copied()) };
        let (passages, mut quota) = (Passages::new(test), Quota::new(words));
        let (mut worth_reading, mut grains) = (Vec::new(), Vec::new());
        // In waves, so that no more places are held than the quota has room for.
        for wave in stretches.chunks(16 * rayon::current_num_threads()) {
            let found = wave.par_iter().with_max_len(1).map(|(log, file, range)| {
                let (mut places, mut grains, mut quota) = (Vec::new(), Vec::new(), quota.clone());
                // What was found before a failure still counts.
                let _ = search.each_place(file, range.clone(), |word, offset, passage| {
                    let passes = passages.passes(passage);
                    places.extend(quota.admits(word, passes).then_some((word, passes, offset)));
                    let grain = (*log, offset - offset % GRAIN);
                    grains.extend((grains.last() != Some(&grain)).then_some(grain));
                });
                (*log, places, grains)
            });
            for (log, mut places, more) in found.collect::<Vec<_>>() {
                places.retain(|&(word, passes, _)| quota.admits(word, passes));
                worth_reading.extend(places.into_iter().map(|(.., offset)| (log, offset)));
                grains.extend(more);
            }
        }
        worth_reading.sort_unstable();
        grains.sort_unstable();
        Self { worth_reading, grains }
    }

    /// Whether a place that is worth reading is in the record of this text.
    pub(crate) fn point_to(&self, text: &Text) -> bool {
        are_near(&self.worth_reading, 0, text)
    }

    /// False only if the record of this text holds none of the words.
    pub(crate) fn may_be_in(&self, text: &Text) -> bool {
        are_near(&self.grains, GRAIN, text)
    }
}

fn cut(whole: Range<u64>, length: u64) -> impl Iterator<Item = Range<u64>> {
    let end = whole.end;
    whole.step_by(length as usize).map(move |start| start..end.min(start + length))
}

/// Whether one of the places is in the record of a text, or up to `slack` bytes before it.
fn are_near(places: &[(LogKey, u64)], slack: u64, text: &Text) -> bool {
    let holds = |quote: &Quote| {
        let (log, start) = ((quote.slot, quote.log), quote.offset.saturating_sub(slack));
        let next = places.partition_point(|&place| place < (log, start));
        places.get(next).is_some_and(|&it| it < (log, quote.offset + u64::from(quote.length)))
    };
    match text {
        Text::Logged(quote) => holds(quote),
        Text::Joined(quotes) => quotes.iter().any(holds),
        Text::Requested(request) => are_near(places, slack, &request.text),
        Text::Inline(_) => true,
        Text::Empty => false,
    }
}

/// For each word, how many places were met, and how many of them had a passage that passed.
#[derive(Clone)]
struct Quota(Vec<(usize, usize)>);

impl Quota {
    fn new(words: &[&str]) -> Self {
        Self(vec![(0, 0); words.len()])
    }

    fn admits(&mut self, word: usize, passes: bool) -> bool {
        let (met, passed) = &mut self.0[word];
        (*met, *passed) = (*met + 1, *passed + usize::from(passes));
        *met <= ENOUGH || passes && *passed <= ENOUGH
    }
}

struct Search<'w> {
    words: &'w [&'w str],
    needles: Needles<'w>,
}

impl Search<'_> {
    /// Tells `found` of each word that starts in a stretch: its index, offset and passage.
    fn each_place(
        &self,
        log: &LogFile,
        stretch: Range<u64>,
        mut found: impl FnMut(usize, u64, &[u8]),
    ) -> io::Result<()> {
        let longest = self.words.iter().map(|word| word.len()).max().unwrap_or_default();
        let (before, after) = (passages::BEFORE as u64, (longest + passages::AFTER) as u64);
        let mut buffer = Vec::new();
        log.with_file(|file| {
            for block in log.quotable(stretch).flat_map(|part| cut(part, BLOCK as u64)) {
                let from = block.start.saturating_sub(before);
                let length = (log.length.min(block.end + after) - from) as usize;
                buffer.resize(buffer.len().max(length), 0);
                let bytes = &mut buffer[..length];
                file.read_exact_at(bytes, from)?;
                self.needles.find(bytes, |word, at| {
                    // One that starts in a margin belongs to another block.
                    if block.contains(&(from + at as u64)) {
                        let passage = passages::around(bytes, at..at + self.words[word].len());
                        found(word, from + at as u64, passage);
                    }
                    true
                });
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORD: &str = "xK9qZ2mW7v";

    /// The offsets that are worth reading, if a passage passes where it has the word after `pw=`.
    fn worth_reading(bytes: &[u8]) -> Vec<usize> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let log = LogFile::open(file.path()).unwrap();
        let test = |passage: String| passage.contains(&format!("pw={WORD}"));
        let mentions = Mentions::of(&[WORD], [((0, 0), &log)].into_iter(), &test);
        mentions.worth_reading.iter().map(|&(_, offset)| offset as usize).collect()
    }

    #[test]
    fn a_word_at_the_seam_of_blocks_or_stretches_is_found_once_with_its_passage() {
        for before_seam in [0, 1, WORD.len() - 1, WORD.len()] {
            let starts = [1, 2, 3].map(|seam| seam * BLOCK - before_seam);
            let mut bytes = WORD.repeat(ENOUGH + 5).into_bytes();
            for start in starts {
                bytes.resize(start - "pw=".len(), b' ');
                bytes.extend(format!("pw={WORD}").bytes());
            }
            let first = (0..ENOUGH).map(|number| number * WORD.len());
            assert_eq!(worth_reading(&bytes), first.chain(starts).collect::<Vec<_>>());
        }
    }
}
