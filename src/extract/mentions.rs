//! Where a session's logs hold given words, found without parsing them.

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
                let mut buffer = vec![0; BLOCK + OVERLAP];
                for start in range.clone().step_by(BLOCK) {
                    let bytes =
                        &mut buffer[..(BLOCK + OVERLAP).min((file.length - start) as usize)];
                    if file.with_file(|file| file.read_exact_at(bytes, start)).is_err() {
                        break;
                    }
                    needles.find(bytes, |word, at| {
                        counts[word] += usize::from(at < BLOCK);
                        let place = (word, *log, start + at as u64);
                        found.extend((at < BLOCK && counts[word] <= ENOUGH).then_some(place));
                        true
                    });
                }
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
