//! Remembers how lines were matched. A search traces a change again with each session that it adds
//! or weighs, and for most files the same edits take part as before.

use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::lines::{Matched, Writing, match_lines, unmatched};
use crate::diff::{Hunks, Sign};

/// By all that a match depends on.
#[derive(Default)]
pub(crate) struct Matches(Mutex<FxHashMap<u128, Vec<Answer>>>);

/// A line's [`Matched::writing`] and [`Matched::is_sure`].
type Answer = (Option<usize>, bool);

impl Matches {
    /// As [`match_lines`].
    pub(super) fn of<'a>(&self, diff: &'a Hunks, writings: &[Writing]) -> Vec<Matched<'a>> {
        let changed = unmatched(diff).filter(|it| it.line.sign != Sign::Kept);
        if writings.is_empty() {
            return changed.collect();
        }
        let mut hasher = Xxh3Default::new();
        (diff, writings).hash(&mut hasher);
        let key = hasher.digest128();
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answers) = known().get(&key) {
            let answered = |(mut line, &answer): (Matched<'a>, _)| {
                (line.writing, line.is_sure) = answer;
                line
            };
            return changed.zip(answers).map(answered).collect();
        }
        let lines = match_lines(diff, writings);
        known().insert(key, lines.iter().map(|it| (it.writing, it.is_sure)).collect());
        lines
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    const HUNKS: &str = "([-+ ](open_the_door\\(\\)|lock_the_door\\(\\)|\\}|)\n){1,5}";

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn a_remembered_match_equals_a_new_one(
            hunks in vec(HUNKS.prop_map(Hunks::from), 3),
            asked in vec((0..2usize, vec((0..3usize, any::<bool>()), 0..3)), 60),
        ) {
            let matches = Matches::default();
            for (diff, edits) in asked {
                let writing = |(index, is_early)| Writing { hunks: &hunks[index], is_early };
                let writings: Vec<_> = edits.into_iter().map(writing).collect();
                let [remembered, new] = [matches.of(&hunks[diff], &writings), match_lines(&hunks[diff], &writings)]
                    .map(|lines| Vec::from_iter(lines.iter().map(|it| (it.line, it.writing, it.is_sure))));
                prop_assert_eq!(remembered, new);
            }
        }
    }
}
