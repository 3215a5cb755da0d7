//! Matches the lines of one file's diff with those of the edits to that file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::respelt;
use super::spelling::{is_only_marks, is_telling, squeezed};
use crate::diff::{Hunks, Line, Sign};

/// An edit, as far as matching cares. A list of them rises in precedence.
#[derive(Hash)]
pub(super) struct Writing<'a> {
    pub hunks: &'a Hunks,
    /// It was made before the commit at which the change starts, so it may lie in that one.
    pub is_early: bool,
}

/// What became of one line of the diff that is not blank.
pub(super) struct Matched<'a> {
    pub line: Line<'a>,
    /// Index of the writing that added or removed it.
    pub writing: Option<usize>,
    /// Too much of that writing is here for chance.
    pub is_sure: bool,
    /// Index of its squeezed text among the diff's.
    text: usize,
}

/// How often the diff adds and removes one text.
#[derive(Default)]
struct Tally {
    added: usize,
    removed: usize,
    is_telling: bool,
}

/// The lines that the writings have to give, and have not given yet.
#[derive(Default)]
struct Supply {
    left: FxHashMap<(Sign, usize, usize), usize>,
    /// For each sign and text, its writings in rising precedence.
    writings: FxHashMap<(Sign, usize), Vec<usize>>,
}

/// The lines of a diff that are not blank, the kept ones too.
pub(super) fn unmatched(diff: &Hunks) -> impl Iterator<Item = Matched<'_>> {
    let lines = diff.lines().filter(|line| !line.text.trim().is_empty());
    lines.map(|line| Matched { line, writing: None, is_sure: false, text: 0 })
}

pub(super) fn match_lines<'a>(diff: &'a Hunks, writings: &[Writing]) -> Vec<Matched<'a>> {
    let (mut texts, mut tallies) = (FxHashMap::default(), Vec::<Tally>::new());
    let mut lines: Vec<_> = unmatched(diff).collect();
    for Matched { line, text, .. } in &mut lines {
        *text = *texts.entry(squeezed(line.text)).or_insert_with(|| {
            tallies.push(Tally { is_telling: is_telling(line.text), ..Tally::default() });
            tallies.len() - 1
        });
        tallies[*text].added += usize::from(line.sign == Sign::Added);
        tallies[*text].removed += usize::from(line.sign == Sign::Removed);
    }
    let telling = tallies.iter().filter(|it| it.is_telling && it.added != it.removed).count();
    let (mut supply, mut is_sure) = (Supply::default(), Vec::new());
    for (index, writing) in writings.iter().enumerate() {
        let (offered, is_substantial) = offer(writing, &texts, &tallies, telling);
        is_sure.push(is_substantial);
        for (sign, text) in offered.into_iter().filter(|_| is_substantial || !writing.is_early) {
            supply.add(sign, text, index);
        }
    }

    // A line that stands once tells its writing. Common ones go with their neighbours, if they can.
    for matched in &mut lines {
        let Tally { added, removed, is_telling } = tallies[matched.text];
        if is_telling && added.max(removed) == 1 {
            matched.writing = supply.take_best(matched);
        }
    }
    spread(&mut lines, &mut supply);
    for index in 0..lines.len() {
        let before = index.checked_sub(1).and_then(|before| lines[before].writing);
        let matched = &mut lines[index];
        if matched.writing.is_none() {
            let follows = before.filter(|&before| supply.take(matched, before));
            matched.writing = follows.or_else(|| supply.take_best(matched));
        }
    }
    match_fragments(&mut lines, writings, &mut is_sure);
    match_respelt(&mut lines, writings, &supply);
    // Git may pair a closing bracket otherwise than the edit did, and a formatter adds some.
    for at in 1..lines.len() {
        if lines[at].line.sign == lines[at - 1].line.sign && is_only_marks(lines[at].line.text) {
            lines[at].writing = lines[at].writing.or(lines[at - 1].writing);
        }
    }

    lines.retain(|matched| matched.line.sign != Sign::Kept);
    for matched in &mut lines {
        matched.is_sure = matched.writing.is_some_and(|writing| is_sure[writing]);
    }
    lines
}

/// The lines of the diff that a writing could account for, and whether they are much of it or
/// much of the diff.
fn offer(
    writing: &Writing,
    texts: &FxHashMap<String, usize>,
    tallies: &[Tally],
    telling_in_diff: usize,
) -> (Vec<(Sign, usize)>, bool) {
    let changed = writing.hunks.lines().filter(|line| line.sign != Sign::Kept);
    let changed: Vec<_> = changed.map(|line| (line.sign, squeezed(line.text))).collect();
    let mut balance = FxHashMap::<&str, i64>::default();
    for (sign, text) in &changed {
        *balance.entry(text).or_default() += if *sign == Sign::Added { 1 } else { -1 };
    }
    let (mut offered, mut telling) = (Vec::new(), FxHashSet::default());
    let (mut worded, mut here) = (0, 0);
    for (sign, squeezed) in &changed {
        let net = balance.entry(squeezed).or_default();
        let is_net = if *sign == Sign::Added { *net > 0 } else { *net < 0 };
        *net -= i64::from(is_net) * net.signum();
        let counts = usize::from(!is_only_marks(squeezed));
        worded += counts * usize::from(is_net);
        let Some(&text) = texts.get(squeezed) else { continue };
        let Tally { added, removed, is_telling } = tallies[text];
        let is_moved = added > 0 && removed > 0;
        // A line that an edit only moves or indents is its work if the diff, too, only moves it.
        // If an early edit wrote such a line, it was there before the change.
        let fits = match (is_net, is_moved) {
            (false, _) => is_moved,
            (true, true) => !writing.is_early || added != removed,
            (true, false) => (added > 0) == (*sign == Sign::Added) && added + removed > 0,
        };
        if fits {
            offered.push((*sign, text));
            (here, worded) = (here + counts, worded + counts * usize::from(!is_net));
            telling.extend((is_telling && is_net).then_some(text));
        }
    }
    let is_much_of_diff = telling.len() >= 3 && telling.len() * 2 >= telling_in_diff;
    // What an early edit replaced may have come back since, and be replaced again now.
    let adds = changed.iter().any(|(sign, text)| *sign == Sign::Added && is_telling(text));
    let only_removals_match = adds
        && offered.iter().all(|&(sign, text)| sign == Sign::Removed || !tallies[text].is_telling);
    let is_much = here > 0 && here * 2 >= worded || is_much_of_diff;
    (offered, is_much && !(writing.is_early && only_removals_match))
}

impl Supply {
    fn add(&mut self, sign: Sign, text: usize, writing: usize) {
        let left = self.left.entry((sign, text, writing)).or_default();
        *left += 1;
        if *left == 1 {
            self.writings.entry((sign, text)).or_default().push(writing);
        }
    }

    fn take(&mut self, matched: &Matched, writing: usize) -> bool {
        let left = self.left.get_mut(&(matched.line.sign, matched.text, writing));
        left.filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }

    fn take_best(&mut self, matched: &Matched) -> Option<usize> {
        let key = (matched.line.sign, matched.text);
        loop {
            let best = *self.writings.get(&key)?.last()?;
            if self.take(matched, best) {
                return Some(best);
            }
            self.writings.get_mut(&key)?.pop();
        }
    }
}

/// Offers each open line the writing of the line above it, and then of the one below.
fn spread(lines: &mut [Matched], supply: &mut Supply) {
    let (down, up) =
        ((1..lines.len()).map(|at| (at, at - 1)), (1..lines.len()).rev().map(|at| (at - 1, at)));
    for (open, beside) in down.chain(up) {
        if let (None, Some(writing)) = (lines[open].writing, lines[beside].writing)
            && lines[open].line.sign == lines[beside].line.sign
            && supply.take(&lines[open], writing)
        {
            lines[open].writing = Some(writing);
        }
    }
}

/// An edit may replace a part of a line, and its record hold no more than that part. It wrote an
/// open line if undoing it gives a line that the diff removes.
fn match_fragments(lines: &mut [Matched], writings: &[Writing], is_sure: &mut [bool]) {
    const TRIED: usize = 64;
    let mut fragments = Vec::new();
    for (index, Writing { hunks, .. }) in
        writings.iter().enumerate().rev().filter(|(_, it)| !it.hunks.is_placed()).take(TRIED)
    {
        let side =
            |other| hunks.lines().filter(move |line| line.sign != other).map(|line| line.text);
        let (old, new) = (side(Sign::Added), side(Sign::Removed));
        let edges = [old.clone().next().zip(new.clone().next()), old.last().zip(new.last())];
        fragments.extend(
            edges
                .into_iter()
                .flatten()
                .filter(|(old, new)| old != new && !new.trim().is_empty())
                .map(|it| (index, it)),
        );
    }
    let removed = lines
        .iter()
        .enumerate()
        .filter(|(_, it)| it.line.sign == Sign::Removed && !fragments.is_empty());
    let removed: FxHashMap<_, _> = removed.map(|(at, it)| (it.line.text, at)).collect();
    for at in 0..lines.len() {
        let Matched { line: Line { sign: Sign::Added, text, .. }, writing: None, .. } = lines[at]
        else {
            continue;
        };
        let undone = |&(index, (old, new)): &(usize, (&str, &str))| {
            let mut places = text
                .match_indices(new)
                .take(4)
                .map(|(place, _)| [&text[..place], old, &text[place + new.len()..]].concat());
            let before = places.find_map(|before| removed.get(&*before));
            Some((
                index,
                *before.or_else(|| {
                    removed.get(&*text.replace(new, old)).filter(|_| text.contains(new))
                })?,
            ))
        };
        if let Some((index, before)) = fragments.iter().find_map(undone) {
            (lines[at].writing, lines[before].writing, is_sure[index]) =
                (Some(index), Some(index), true);
        }
    }
}

/// Gives the open lines that a formatter has wrapped, joined or quoted anew to their writings.
fn match_respelt(lines: &mut [Matched], writings: &[Writing], supply: &Supply) {
    let is_open = |matched: &Matched| matched.line.sign == Sign::Added && matched.writing.is_none();
    if writings.is_empty() || !lines.iter().any(|it| is_open(it) && !is_only_marks(it.line.text)) {
        return;
    }
    let mut new_side: Vec<_> =
        lines.iter_mut().filter(|it| it.line.sign != Sign::Removed).collect();
    let texts: Vec<_> = new_side.iter().map(|it| squeezed(it.line.text)).collect();
    let numbers: FxHashMap<_, _> =
        texts.iter().zip(&new_side).map(|(text, it)| (&**text, it.text)).collect();
    // A line that stands in the diff as it was written cannot stand there again in another shape.
    let is_spent = |writing: usize, text: &str| {
        numbers
            .get(text)
            .is_some_and(|&text| supply.left.get(&(Sign::Added, text, writing)) == Some(&0))
    };
    let open: Vec<_> = new_side.iter().map(|it| is_open(it)).collect();
    let hunks: Vec<_> = writings.iter().map(|writing| writing.hunks).collect();
    for (run, writing) in respelt::runs(&texts, &open, &hunks, is_spent) {
        if is_telling(&texts[run.clone()].concat()) || !writings[writing].is_early {
            new_side[run]
                .iter_mut()
                .filter(|it| is_open(it))
                .for_each(|it| it.writing = Some(writing));
        }
    }
}
