//! Finds any of many long words in a log, by looking at every few bytes only.
//!
//! Each word is known by all the overlapping pieces of its start, so that a sparse probe must meet
//! one of them. Aho-corasick's vector search is faster only for a few words of which one is short.

use aho_corasick::packed::Searcher;
use rustc_hash::FxHashMap;

/// The shortest word that can be sought.
pub(crate) const SHORTEST: usize = 8;
/// Only so many bytes at a word's start are cut into pieces.
const LONGEST_START: usize = 32;
const FILTER_BITS: u32 = 17;
/// In one block, which at the longest stride spans less than 256 bytes.
const PROBES: usize = 8;
/// The most words, and the longest stride, for which the vector search wins.
const FOR_VECTORS: (usize, usize) = (16, 6);

pub(crate) struct Needles<'w> {
    /// Sorted, so that the many words with one piece need not be tried in turn.
    words: Vec<Word<'w>>,
    /// Hashes a piece. Its low bits are 0, so that the rest of the eight bytes loaded drop out.
    factor: u64,
    stride: usize,
    /// Says no to nearly every probe, from the processor's nearest caches.
    filter: Box<[bool; 1 << FILTER_BITS]>,
    /// For each piece, a bit for each offset at which some word has it.
    pieces: FxHashMap<u64, u32>,
    vectors: Option<Searcher>,
}

struct Word<'w> {
    bytes: &'w [u8],
    index: usize,
    /// The nearest word before it that it starts with.
    shorter: Option<usize>,
}

impl<'w> Needles<'w> {
    /// Words shorter than [`SHORTEST`] are never found.
    pub(crate) fn new(words: impl IntoIterator<Item = &'w str>) -> Self {
        let mut sorted: Vec<_> = words.into_iter().map(str::as_bytes).zip(0..).collect();
        sorted.retain(|(word, _)| word.len() >= SHORTEST);
        sorted.sort_unstable();
        let start = sorted.iter().map(|(word, _)| word.len()).fold(LONGEST_START, usize::min);
        let piece = (start / 2).min(8);
        let mut needles = Self {
            words: Vec::new(),
            factor: 0x9e37_79b9_7f4a_7c15 << (64 - 8 * piece),
            stride: start - piece + 1,
            filter: Box::new([false; 1 << FILTER_BITS]),
            pieces: FxHashMap::default(),
            vectors: None,
        };
        if sorted.len() <= FOR_VECTORS.0 && needles.stride <= FOR_VECTORS.1 {
            needles.vectors = Searcher::new(sorted.iter().map(|(word, _)| word));
        }
        for (bytes, index) in sorted {
            for offset in 0..needles.stride {
                let piece = needles.piece(&bytes[offset..]);
                needles.filter[slot(piece)] = true;
                *needles.pieces.entry(piece).or_default() |= 1 << offset;
            }
            let shorter = needles.starts_of(bytes).next();
            needles.words.push(Word { bytes, index, shorter });
        }
        needles
    }

    /// Stands for the piece at the start of `bytes`: no two have the same.
    #[inline(always)]
    fn piece(&self, bytes: &[u8]) -> u64 {
        load(bytes).wrapping_mul(self.factor)
    }

    /// The positions in `words` of those that `text` starts with, longest first.
    fn starts_of(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        let nearest = self.words.partition_point(|word| word.bytes <= text).checked_sub(1);
        let chain = std::iter::successors(nearest, |&at| self.words[at].shorter);
        chain.filter(move |&at| text.starts_with(self.words[at].bytes))
    }

    /// Tells `found` the index and the offset of each word in `bytes`, until it answers false.
    pub(crate) fn find(&self, bytes: &[u8], mut found: impl FnMut(usize, usize) -> bool) {
        let mut at = 0;
        if let Some(vectors) = &self.vectors {
            while let Some(word) = vectors.find_in(bytes, (at..bytes.len()).into())
                && self.tell(bytes, word.start(), &mut found)
            {
                at = word.start() + 1;
            }
            return;
        }
        while at < bytes.len() {
            at = self.next_block_with_a_hit(bytes, at);
            for at in (at..bytes.len()).step_by(self.stride).take(PROBES) {
                let piece = self.piece(&bytes[at..]);
                if self.filter[slot(piece)] && !self.words_at(bytes, at, piece, &mut found) {
                    return;
                }
            }
            at += PROBES * self.stride;
        }
    }

    /// Probes a block at a time, with no branch or bounds check between its probes.
    #[inline(never)]
    fn next_block_with_a_hit(&self, bytes: &[u8], mut at: usize) -> usize {
        let offsets: [u8; PROBES] = std::array::from_fn(|probe| (probe * self.stride) as u8);
        while let Some(block) = bytes[at..].first_chunk::<{ 256 + 8 }>() {
            let hits = |offset: &u8| self.filter[slot(self.piece(&block[usize::from(*offset)..]))];
            if offsets.iter().fold(false, |any, offset| any | hits(offset)) {
                break;
            }
            at += PROBES * self.stride;
        }
        at
    }

    #[cold]
    fn words_at(
        &self,
        bytes: &[u8],
        at: usize,
        piece: u64,
        found: &mut impl FnMut(usize, usize) -> bool,
    ) -> bool {
        let Some(offsets) = self.pieces.get(&piece) else { return true };
        let starts = (0..self.stride.min(at + 1)).filter(|offset| offsets >> offset & 1 == 1);
        starts.map(|offset| at - offset).all(|start| self.tell(bytes, start, found))
    }

    fn tell(
        &self,
        bytes: &[u8],
        start: usize,
        found: &mut impl FnMut(usize, usize) -> bool,
    ) -> bool {
        self.starts_of(&bytes[start..]).all(|word| found(self.words[word].index, start))
    }

    pub(crate) fn is_in(&self, bytes: &[u8]) -> bool {
        let mut is_in = false;
        self.find(bytes, |_, _| {
            is_in = true;
            false
        });
        is_in
    }
}

#[inline(always)]
fn load(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(eight) => u64::from_le_bytes(*eight),
        None => bytes.iter().rfold(0, |piece, &byte| piece << 8 | u64::from(byte)),
    }
}

#[inline(always)]
fn slot(piece: u64) -> usize {
    (piece >> (64 - FILTER_BITS)) as usize
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn finds_what_a_plain_search_finds(
            text in "[ab]{0,200}",
            cuts in prop::collection::vec((0..200usize, prop_oneof![8..12usize, 8..50usize]), 1..30),
        ) {
            let words: Vec<_> = cuts.iter().filter_map(|&(at, n)| text.get(at..at + n)).collect();
            let mut found = Vec::new();
            Needles::new(words.iter().copied()).find(text.as_bytes(), |word, at| {
                found.push((word, at));
                true
            });
            found.sort_unstable();
            let places = (0..words.len()).flat_map(|word| (0..text.len()).map(move |at| (word, at)));
            let plain: Vec<_> = places.filter(|&(word, at)| text[at..].starts_with(words[word])).collect();
            prop_assert_eq!(found, plain);
        }
    }
}
