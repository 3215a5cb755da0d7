//! Finds all the rules' triggers in one pass, in any letter case.

use std::ops::Range;

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;

/// The automaton knows only this much of a trigger, because every run pays for building it.
const STEM: usize = 4;
/// Each step of the automaton waits for the one before, so several stretches are walked at once.
const LANES: usize = 4;
const BLOCK: usize = 4096;

pub(super) struct Triggers {
    automaton: DFA,
    /// Each trigger in lower case, with the number of its rule.
    triggers: Vec<(&'static str, usize)>,
}

impl Triggers {
    pub(super) fn new(triggers: Vec<(&'static str, usize)>) -> Self {
        let stems = triggers.iter().map(|(trigger, _)| stem(trigger));
        let automaton = DFA::builder().prefilter(false).build(stems);
        Self { automaton: automaton.expect("the triggers are few"), triggers }
    }

    /// Reports each trigger with its rule, from the start of the text to its end.
    pub(super) fn find(&self, text: &str, mut report: impl FnMut(usize, Range<usize>)) {
        let text = text.as_bytes();
        let (mut block, mut hits) = (Vec::new(), Vec::new());
        for offset in (0..text.len()).step_by(BLOCK) {
            let lane = (text.len() - offset).min(BLOCK).div_ceil(LANES);
            block.clear();
            block.extend(text[offset..].iter().take(BLOCK + STEM).map(u8::to_ascii_lowercase));
            block.resize(lane * LANES + STEM, 0);
            self.find_stems(&block, lane, &mut hits);
            hits.sort_unstable();
            for (start, index) in hits.drain(..) {
                let (trigger, rule) = self.triggers[index];
                let range = offset + start..offset + start + trigger.len();
                let found = text.get(range.clone());
                if found.is_some_and(|found| found.eq_ignore_ascii_case(trigger.as_bytes())) {
                    report(rule, range);
                }
            }
        }
    }

    /// A lane reads on into the next one, to finish the stems that start in its own stretch.
    fn find_stems(&self, block: &[u8], lane: usize, hits: &mut Vec<(usize, usize)>) {
        let automaton = &self.automaton;
        let start = automaton.start_state(Anchored::No).expect("built for unanchored searches");
        let mut states = [start; LANES];
        let lanes: [_; LANES] = std::array::from_fn(|index| &block[index * lane..][..lane + STEM]);
        for at in 0..lane + STEM {
            for (state, lane) in states.iter_mut().zip(&lanes) {
                *state = automaton.next_state(Anchored::No, *state, lane[at]);
            }
            if !states.iter().any(|&state| automaton.is_special(state)) {
                continue;
            }
            for (index, state) in states.into_iter().enumerate() {
                let count = if automaton.is_match(state) { automaton.match_len(state) } else { 0 };
                for stem in (0..count).map(|nth| automaton.match_pattern(state, nth)) {
                    let start = at + 1 - automaton.pattern_len(stem);
                    if start < lane {
                        hits.push((index * lane + start, stem.as_usize()));
                    }
                }
            }
        }
    }
}

fn stem(trigger: &str) -> &[u8] {
    &trigger.as_bytes()[..trigger.len().min(STEM)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trigger_is_found_once_wherever_lanes_and_blocks_divide_the_text() {
        let triggers = Triggers::new(vec![("sshpass", 0), ("pass", 1)]);
        for start in (0..40).chain(BLOCK / LANES - 9..BLOCK / LANES + 2).chain(BLOCK - 9..BLOCK + 2)
        {
            for tail in [0, 1, 30, BLOCK] {
                let text = format!("{}SSHpass{}", " ".repeat(start), " ".repeat(tail));
                let mut found = Vec::new();
                triggers.find(&text, |rule, range| found.push((rule, range)));
                assert_eq!(found, [(0, start..start + 7), (1, start + 3..start + 7)]);
            }
        }
    }
}
