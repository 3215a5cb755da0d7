//! Finds any of some words in a log, in whichever of two ways is faster for them.

mod probes;
mod vectors;

use probes::Probes;
use vectors::Vectors;

/// The shortest word that can be sought.
pub(crate) const SHORTEST: usize = 8;
/// Vectors win for up to so many words, if one is so short that probes must stand close together.
const FEW: usize = 32;
const SHORT: usize = 10;

pub(crate) struct Needles<'w>(Way<'w>);

enum Way<'w> {
    Probes(Probes<'w>),
    Vectors(Box<Vectors<'w>>),
}

impl<'w> Needles<'w> {
    /// Words shorter than [`SHORTEST`] are never found.
    pub(crate) fn new(words: impl IntoIterator<Item = &'w str>) -> Self {
        let mut words: Vec<_> = words.into_iter().map(str::as_bytes).zip(0..).collect();
        words.retain(|(word, _)| word.len() >= SHORTEST);
        if words.len() <= FEW
            && words.iter().any(|(word, _)| word.len() <= SHORT)
            && let Some(vectors) = Vectors::new(&words)
        {
            return Self(Way::Vectors(Box::new(vectors)));
        }
        Self(Way::Probes(Probes::new(words)))
    }

    /// Tells `found` the index and the offset of each word in `bytes`, until it answers false.
    pub(crate) fn find(&self, bytes: &[u8], found: impl FnMut(usize, usize) -> bool) {
        match &self.0 {
            Way::Probes(probes) => probes.find(bytes, found),
            Way::Vectors(vectors) => vectors.find(bytes, found),
        }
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn finds_what_a_plain_search_finds(
            text in "(a|b|ab|aa1B){0,120}",
            cuts in prop::collection::vec((0..200usize, prop_oneof![8..12usize, 8..50usize]), 1..60),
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
