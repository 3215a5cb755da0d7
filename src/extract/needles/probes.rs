//! Finds any of many long words, by looking at every few bytes only.
//!
//! Each word is known by all the overlapping pieces of its start, so that a sparse probe must meet
//! one of them.

use rustc_hash::FxHashMap;

/// Only so many bytes at a word's start are cut into pieces.
const LONGEST_START: usize = 32;
const FILTER_BITS: u32 = 17;
/// In one block, which at the longest stride spans less than 256 bytes.
const PROBES: usize = 8;

pub(super) struct Probes<'w> {
    /// Sorted, so that the many words with one piece need not be tried in turn.
    words: Vec<Word<'w>>,
    /// Hashes a piece. Its low bits are 0, so that the rest of the eight bytes loaded drop out.
    factor: u64,
    stride: usize,
    /// Says no to nearly every probe, from the processor's nearest caches.
    filter: Box<[bool; 1 << FILTER_BITS]>,
    /// For each piece, a bit for each offset at which some word has it.
    pieces: FxHashMap<u64, u32>,
}

struct Word<'w> {
    bytes: &'w [u8],
    index: usize,
    /// The nearest word before it that it starts with.
    shorter: Option<usize>,
}

impl<'w> Probes<'w> {
    pub(super) fn new(mut sorted: Vec<(&'w [u8], usize)>) -> Self {
        sorted.sort_unstable();
        let start = sorted.iter().map(|(word, _)| word.len()).fold(LONGEST_START, usize::min);
        let piece = (start / 2).min(8);
        let mut probes = Self {
            words: Vec::new(),
            factor: 0x9e37_79b9_7f4a_7c15 << (64 - 8 * piece),
            stride: start - piece + 1,
            filter: Box::new([false; 1 << FILTER_BITS]),
            pieces: FxHashMap::default(),
        };
        for (bytes, index) in sorted {
            for offset in 0..probes.stride {
                let piece = probes.piece(&bytes[offset..]);
                probes.filter[slot(piece)] = true;
                *probes.pieces.entry(piece).or_default() |= 1 << offset;
            }
            let shorter = probes.starts_of(bytes).next();
            probes.words.push(Word { bytes, index, shorter });
        }
        probes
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

    pub(super) fn find(&self, bytes: &[u8], mut found: impl FnMut(usize, usize) -> bool) {
        let mut at = 0;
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
        starts.map(|offset| at - offset).all(|start| {
            self.starts_of(&bytes[start..]).all(|word| found(self.words[word].index, start))
        })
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
