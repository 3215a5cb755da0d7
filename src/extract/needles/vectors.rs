//! Finds any of a few words with aho-corasick's vector search.
//!
//! That goes by the first four bytes of a pattern and is slow where they are common. So each word
//! is sought from its oddest four on.

use aho_corasick::packed::Searcher;

pub(super) struct Vectors<'w> {
    /// Each with its index, and how many of its bytes come before its pattern.
    words: Vec<(&'w [u8], usize, usize)>,
    searcher: Searcher,
}

impl<'w> Vectors<'w> {
    /// `None` if the processor has no vectors for it.
    pub(super) fn new(words: &[(&'w [u8], usize)]) -> Option<Self> {
        let words: Vec<_> =
            words.iter().map(|&(word, index)| (word, index, oddest(word))).collect();
        let searcher = Searcher::new(words.iter().map(|&(word, _, lead)| &word[lead..]))?;
        Some(Self { words, searcher })
    }

    pub(super) fn find(&self, bytes: &[u8], mut found: impl FnMut(usize, usize) -> bool) {
        let mut from = 0;
        while let Some(hit) = self.searcher.find_in(bytes, (from..bytes.len()).into()) {
            for &(word, index, lead) in &self.words {
                if word[lead] == bytes[hit.start()]
                    && let Some(start) = hit.start().checked_sub(lead)
                    && bytes[start..].starts_with(word)
                    && !found(index, start)
                {
                    return;
                }
            }
            from = hit.start() + 1;
        }
    }
}

/// The offset of the four bytes that change most often between letters, digits and signs.
fn oddest(word: &[u8]) -> usize {
    let kind =
        |byte: u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let sameness = |four: &[u8]| four.windows(2).filter(|it| kind(it[0]) == kind(it[1])).count();
    word.windows(4).zip(0..).min_by_key(|(four, _)| sameness(four)).map_or(0, |(_, at)| at)
}
