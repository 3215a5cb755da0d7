//! Finds all the rules' triggers in one pass, in any letter case.
//!
//! The triggers are dealt into 64 groups. A table for each of a trigger's first bytes tells in which
//! groups that byte occurs there, so a place in a text costs four lookups. Unlike an automaton,
//! which every run would have to build, the tables take no time to fill.

use std::ops::Range;

/// How many bytes of a trigger the tables know.
const STEM: usize = 4;
const GROUPS: usize = u64::BITS as usize;

pub(super) struct Triggers {
    tables: [[u64; 256]; STEM],
    /// The indices of each group's triggers.
    groups: [Vec<usize>; GROUPS],
    /// Each in lower case, with the number of its rule.
    triggers: Vec<(&'static str, usize)>,
}

impl Triggers {
    pub(super) fn new(triggers: Vec<(&'static str, usize)>) -> Self {
        let (mut tables, mut groups) = ([[0; 256]; STEM], [const { Vec::new() }; GROUPS]);
        // A group of like triggers matches least by chance.
        let mut sorted: Vec<_> = triggers.iter().map(|(it, _)| it.as_bytes()).zip(0..).collect();
        sorted.sort_unstable_by_key(|&(trigger, _)| (trigger.len().min(STEM), trigger));
        // After a short trigger any byte will do, so each has a group to itself.
        let short = sorted.partition_point(|(trigger, _)| trigger.len() < STEM).min(GROUPS / 2);
        for (rank, &(trigger, index)) in sorted.iter().enumerate() {
            let shared = |rank| short + rank * (GROUPS - short) / (sorted.len() - short);
            let group = rank.checked_sub(short).map_or(rank, shared);
            groups[group].push(index);
            for (place, table) in tables.iter_mut().enumerate() {
                match trigger.get(place) {
                    Some(byte) => {
                        table[usize::from(*byte)] |= 1 << group;
                        table[usize::from(byte.to_ascii_uppercase())] |= 1 << group;
                    }
                    None => table.iter_mut().for_each(|groups| *groups |= 1 << group),
                }
            }
        }
        Self { tables, groups, triggers }
    }

    /// Reports each trigger with its rule, from the start of the text to its end.
    pub(super) fn find(&self, text: &str, mut report: impl FnMut(usize, Range<usize>)) {
        let (text, mut hits, mut start) = (text.as_bytes(), Vec::new(), 0);
        while start < text.len() {
            let mut stems = text[start..].array_windows();
            start += stems.position(|stem| self.groups_of(stem) != 0).unwrap_or_else(|| {
                // The last bytes are too few for a stem.
                (text.len() - start).saturating_sub(STEM - 1)
            });
            let rest = &text[start..];
            let mut groups = self.groups_of(&std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
            while groups != 0 {
                hits.extend(self.groups[groups.trailing_zeros() as usize].iter().filter(
                    |&&index| {
                        let trigger = self.triggers[index].0.as_bytes();
                        rest.get(..trigger.len()).is_some_and(|it| it.eq_ignore_ascii_case(trigger))
                    },
                ));
                groups &= groups - 1;
            }
            hits.sort_unstable();
            for (trigger, rule) in hits.drain(..).map(|&index: &usize| self.triggers[index]) {
                report(rule, start..start + trigger.len());
            }
            start += 1;
        }
    }

    #[inline(always)]
    fn groups_of(&self, [a, b, c, d]: &[u8; STEM]) -> u64 {
        let of = |place: usize, byte: &u8| self.tables[place][usize::from(*byte)];
        of(0, a) & of(1, b) & of(2, c) & of(3, d)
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
            words in prop::collection::vec("[ab@é]{1,6}", 1..150),
            text in "[abAB@é ]{0,60}",
        ) {
            let triggers: Vec<_> = words.into_iter().map(|it| &*it.leak()).zip(0..).collect();
            let mut found = Vec::new();
            Triggers::new(triggers.clone()).find(&text, |rule, range| found.push((rule, range)));
            let (lower, mut plain) = (text.to_ascii_lowercase(), Vec::new());
            for (at, _) in lower.char_indices() {
                let here = triggers.iter().filter(|(word, _)| lower[at..].starts_with(word));
                plain.extend(here.map(|(word, rule)| (*rule, at..at + word.len())));
            }
            prop_assert_eq!(found, plain);
        }
    }
}
