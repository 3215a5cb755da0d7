//! Where a session's logs hold given words, found without parsing them.

use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use rayon::prelude::*;

use super::jsonl::{BLOCK, LogFile};
use super::needles::Needles;
use crate::trace::{Quote, Text};

/// A word is not sought further once it has been met so often.
const ENOUGH: usize = 32;
/// A log is searched in eight stretches, or in as many as these bounds on their length make.
const STRETCH: [u64; 2] = [256 << 10, 2 << 20];
/// Blocks overlap by this much, so that no word is missed at a seam.
const OVERLAP: usize = 1024;

/// A session's slot, and the number of a log in it.
type LogKey = (u32, u32);

/// Places in the logs: each log with an offset, in order.
pub(crate) struct Mentions(Vec<(LogKey, u64)>);

impl Mentions {
    /// The first places of each word. A log that can no longer be read has none.
    pub(super) fn of<'l>(
        words: &[&str],
        logs: impl Iterator<Item = (LogKey, &'l LogFile)>,
    ) -> Self {
        let stretches = |(log, file): (LogKey, &'l LogFile)| {
            let length =
                (file.length / 8).next_multiple_of(BLOCK as u64).clamp(STRETCH[0], STRETCH[1]);
            let range = move |start| start..file.length.min(start + length);
            (0..file.length).step_by(length as usize).map(move |start| (log, file, range(start)))
        };
        let stretches: Vec<_> = logs.flat_map(stretches).collect();
        let mut sought: Vec<_> = words.iter().map(|&word| (word, 0)).collect();
        let (mut places, mut waves) =
            (Vec::new(), stretches.chunks(4 * rayon::current_num_threads()));
        while let Some(wave) = waves.next().filter(|_| !sought.is_empty()) {
            let needles = Needles::new(sought.iter().map(|&(word, _)| word));
            let search = |(log, file, range): &(LogKey, &LogFile, Range<u64>)| {
                let (mut found, mut counts) = (Vec::new(), vec![0; sought.len()]);
                // What was found before a failure still counts.
                let _ = each_place(file, range.clone(), &needles, |word, offset| {
                    counts[word] += 1;
                    found.extend((counts[word] <= ENOUGH).then_some((word, *log, offset)));
                });
                found
            };
            for (word, log, offset) in wave.par_iter().flat_map_iter(search).collect::<Vec<_>>() {
                sought[word].1 += 1;
                places.extend((sought[word].1 <= ENOUGH).then_some((log, offset)));
            }
            sought.retain(|&(_, count)| count < ENOUGH);
        }
        places.sort_unstable();
        Self(places)
    }

    /// Whether one of the places is in the record of this text.
    pub(crate) fn are_near(&self, text: &Text) -> bool {
        let holds = |quote: &Quote| {
            let log = (quote.slot, quote.log);
            let next = self.0.partition_point(|&place| place < (log, quote.offset));
            self.0.get(next).is_some_and(|&it| it < (log, quote.offset + u64::from(quote.length)))
        };
        match text {
            Text::Logged(quote) => holds(quote),
            Text::Joined(quotes) => quotes.iter().any(holds),
            Text::Requested(request) => self.are_near(&request.text),
            Text::Inline(_) => true,
            Text::Empty => false,
        }
    }
}

/// Tells `found` of each word that starts in a stretch of whole blocks, and where.
fn each_place(
    log: &LogFile,
    stretch: Range<u64>,
    needles: &Needles,
    mut found: impl FnMut(usize, u64),
) -> io::Result<()> {
    let length_from = |start: u64| (BLOCK + OVERLAP).min((log.length - start) as usize);
    let mut buffer = vec![0; length_from(stretch.start)];
    log.with_file(|file| {
        for start in stretch.step_by(BLOCK) {
            let bytes = &mut buffer[..length_from(start)];
            file.read_exact_at(bytes, start)?;
            needles.find(bytes, |word, at| {
                // One that starts in the overlap belongs to the next block.
                if at < BLOCK {
                    found(word, start + at as u64);
                }
                true
            });
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_at_the_seam_of_blocks_or_stretches_is_found_once() {
        let (word, file) = ("xK9qZ2mW7v", tempfile::NamedTempFile::new().unwrap());
        for before_seam in [0, 1, word.len() - 1, word.len()] {
            let starts = [1, 2, 3].map(|seam| seam * BLOCK - before_seam);
            let mut bytes = vec![b' '; starts[2] + word.len()];
            for start in starts {
                bytes[start..][..word.len()].copy_from_slice(word.as_bytes());
            }
            std::fs::write(&file, bytes).unwrap();
            let log = LogFile::open(file.path()).unwrap();
            let Mentions(places) = Mentions::of(&[word], [((0, 0), &log)].into_iter());
            assert_eq!(places, starts.map(|start| ((0, 0), start as u64)));
        }
    }
}
