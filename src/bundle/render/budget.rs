//! Shares out the page's bytes, in the order of what a reviewer needs most.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::markdown::INLINE;
use super::plan::Plan;
use super::sections;
use crate::Language;
use crate::bundle::select::{Background, CommandRow, File, Key, Rank, Selection};
use crate::trace::Id;

/// Sizes of a cut text, in bytes. A shorter one than the first tells nothing.
const LEAST: usize = 140;
const GLIMPSE: usize = 400;
const SAMPLE: usize = 1000;
pub(super) const GENEROUS: usize = 3000;
const WHOLE: usize = usize::MAX;
/// What an item's label, fences and cut note take, near enough. The page is measured afterwards.
const FRAME: usize = 50;

/// What a page spends beside its diff, however large its budget. It grows with the diff.
const STORY: usize = 9_500;
/// What a plan that is shown whole must leave of that.
const LEAST_STORY: usize = 4_000;
/// A lock file longer than this is named, and its lines take no reviewer's time.
const GENERATED: usize = 24_000;

/// `extra` is by how much the user has raised the budget.
pub(super) fn plan(selection: &Selection, language: Language, room: usize, extra: usize) -> Plan {
    let plan = Plan {
        allowed: vec![0; selection.texts.count()],
        file_list: room / 4,
        repos: (room / 4000).max(4),
        shows_reasons: room >= 4 * SAMPLE,
        edits_in_full: false,
        repeats: repeats(selection),
        is_cramped: false,
    };
    let mut shares = Shares { selection, plan, left: room };
    shares.essentials(room, language);
    let (essentials, before_diffs) = (room - shares.left, shares.left);
    let is = |rank| move |file: &File| file.repo.is_some() && file.rank == rank;
    // Thousands of installed files must not take the room of those that the agent wrote.
    shares.part(1, 2, |shares| shares.diffs(|file| is(Rank::Source)(file) && !file.ids.is_empty()));
    shares.part(3, 4, |shares| shares.diffs(is(Rank::Source)));
    shares.at_most(shares.left.saturating_sub(room / 6), |shares| shares.diffs(is(Rank::Test)));
    shares.part(1, 2, |shares| {
        shares.diffs(|file| file.repo.is_none() && file.rank != Rank::Generated)
    });

    let diffs = before_diffs - shares.left;
    let story =
        (STORY + diffs.saturating_sub(24_000) / 3).saturating_sub(essentials).max(LEAST_STORY);
    let story = story.saturating_add(extra);
    let is_short_of_room = shares.left < story;
    shares.at_most(story, Shares::story);
    shares.plan.is_cramped &= is_short_of_room;
    shares.diffs(|file| file.rank != Rank::Generated);
    shares.at_most(GENERATED.saturating_add(extra), |shares| {
        shares.diffs(|file| file.rank == Rank::Generated)
    });
    if extra == usize::MAX {
        shares.all_the_rest();
    }
    shares.plan
}

fn repeats(selection: &Selection) -> FxHashMap<Id, Id> {
    let (mut last, mut repeats) = (FxHashMap::default(), FxHashMap::default());
    for command in selection.commands.iter().rev() {
        let (line, output) = (&selection.texts[command.line], &selection.texts[command.output]);
        let latest = *last.entry((line, output, command.outcome.exit())).or_insert(command.step.id);
        if latest != command.step.id && output.length > LEAST {
            repeats.insert(command.step.id, latest);
        }
    }
    repeats
}

/// The plan in the making, and the bytes that it has left to grant.
struct Shares<'a> {
    selection: &'a Selection,
    plan: Plan,
    left: usize,
}

impl Shares<'_> {
    /// The request, what the findings cite, the last test run, the closing statement, and the
    /// names of the changed files.
    fn essentials(&mut self, room: usize, language: Language) {
        let selection = self.selection;
        let cap = |divisor: usize, most: usize| (room / divisor).clamp(LEAST, most);
        if let Some(goal) = selection.prompts.items.first() {
            self.grant(goal.text, cap(8, 2 * SAMPLE));
        }
        self.charge(sections::changed(selection, &self.plan, language).len());
        self.charge(sections::tests(selection, &self.plan, language).len());
        if let Some(closing) =
            selection.statements.items.iter().rfind(|it| Some(it.step.id) == selection.closing)
        {
            self.grant(closing.text, cap(12, SAMPLE));
        }
        self.part(1, 2, |shares| shares.cited_commands(cap(24, GLIMPSE), cap(10, SAMPLE)));
        self.at_most(cap(4, GENEROUS), |shares| shares.users_words(LEAST));
        self.part(1, 3, Self::plans);
        self.at_most(cap(8, 4 * SAMPLE), |shares| shares.background(4 * SAMPLE));
        self.listings(cap(40, GLIMPSE));
    }

    /// Why each file was edited, the user's words, and what was run; then more of each.
    fn story(&mut self) {
        let selection = self.selection;
        let is_quoted = |command: &CommandRow| {
            selection.background.iter().any(|row| row.step.id == command.step.id)
        };
        self.part(1, 3, |shares| shares.reasons(2 * LEAST));
        self.part(1, 4, |shares| {
            shares.grant_each(selection.rationale.iter().map(|&(_, key)| key), GLIMPSE + LEAST)
        });
        self.part(1, 3, |shares| shares.users_words(SAMPLE));
        self.part(1, 5, |shares| shares.earlier_words(INLINE));
        let edit_lines = FRAME * selection.changes.edits.len().min(selection.commands.len() + 1);
        self.plan.edits_in_full = edit_lines <= self.left / 4;
        self.charge(if self.plan.edits_in_full { edit_lines } else { 0 });
        self.part(2, 5, |shares| {
            shares.commands(|it| it.run.is_some() || it.went_wrong() && !it.is_routine, INLINE, 0)
        });
        self.part(1, 3, |shares| {
            shares.commands(|it| it.went_wrong() && !it.is_routine, GLIMPSE, GLIMPSE)
        });
        self.part(1, 3, |shares| shares.commands(|it| !it.is_routine, INLINE, 0));
        self.part(1, 3, |shares| shares.statements(GLIMPSE));
        self.part(1, 5, Self::outside_calls);
        self.part(1, 4, Self::examined);
        self.part(1, 3, |shares| shares.reasons(GLIMPSE + LEAST));
        self.part(1, 2, |shares| shares.users_words(GENEROUS));
        self.part(1, 2, |shares| shares.background(GENEROUS));
        self.part(1, 2, |shares| shares.statements(2 * SAMPLE));
        self.part(1, 2, Self::lone_routine_commands);
        self.part(1, 2, |shares| {
            shares.commands(|it| it.went_wrong() && !it.is_routine, SAMPLE, SAMPLE)
        });
        self.part(1, 2, |shares| {
            shares.commands(|it| !it.is_routine && !it.passed() && !is_quoted(it), GLIMPSE, LEAST)
        });
        self.users_words(WHOLE);
    }

    fn all_the_rest(&mut self) {
        self.commands(|_| true, SAMPLE, SAMPLE);
        self.background(WHOLE);
        self.statements(WHOLE);
        self.listings(WHOLE);
    }

    /// An approved plan is the request itself, so it is whole. Of several, that is the main
    /// session's last.
    fn plans(&mut self) {
        let Selection { background, prompts, plan_prompts, .. } = self.selection;
        let apart = background.iter().filter(|row| matches!(row.kind, Background::Plan));
        let pasted = prompts.items.iter().filter(|prompt| plan_prompts.contains(&prompt.step.id));
        let mut plans: Vec<_> =
            apart.map(|it| (it.step, it.text)).chain(pasted.map(|it| (it.step, it.text))).collect();
        plans.sort_by_key(|(step, _)| (step.id.session != 0, Reverse(step.order)));
        for (position, (_, text)) in plans.into_iter().enumerate() {
            self.grant_up_to(text, if position == 0 { WHOLE } else { 2 * SAMPLE });
        }
    }

    /// Newest first, and each a little before any gets more.
    fn background(&mut self, each: usize) {
        for each in [GLIMPSE + LEAST, each] {
            self.grant_each(self.selection.background.iter().rev().map(|row| row.text), each);
        }
    }

    /// The first, which most often sets the rules, and then the newest.
    fn earlier_words(&mut self, each: usize) {
        let words = &self.selection.earlier_words.items;
        self.grant_each(words.iter().take(1).chain(words.iter().rev()).map(|it| it.text), each);
    }

    /// Of sources before tests.
    fn reasons(&mut self, each: usize) {
        let files = self.selection.changes.files.iter();
        let mut files: Vec<_> =
            files.filter(|file| file.hunks.iter().any(|&key| self.plan.shows(key))).collect();
        files.sort_by_key(|file| (file.rank, Reverse(file.added + file.removed)));
        let said = files.iter().flat_map(|file| &file.reasons).filter_map(|reason| reason.said);
        self.grant_each(said.map(|(_, key)| key), each);
    }

    /// A lone routine command takes a line whether it is named or folded.
    fn lone_routine_commands(&mut self) {
        let stretches = self.selection.all_commands.chunk_by(|a, b| a.is_routine && b.is_routine);
        let lone = stretches.filter(|it| it.len() == 1 && it[0].is_routine);
        let lone: FxHashSet<_> = lone.map(|it| it[0].id).collect();
        self.commands(|it| lone.contains(&it.step.id), INLINE, 0);
    }

    /// The last test run, then each finding's first citation, then each one's second.
    fn cited_commands(&mut self, line: usize, output: usize) {
        let Selection { last_test, findings, commands, .. } = self.selection;
        let mut cited: Vec<_> =
            findings.iter().flat_map(|found| found.cites.iter().enumerate()).collect();
        cited.sort_by_key(|(rank, _)| *rank);
        let mut seen = FxHashSet::default();
        let ids = last_test.iter().map(|test| test.id).chain(cited.into_iter().map(|(_, id)| *id));
        for id in ids.filter(|&id| seen.insert(id)) {
            let Some(command) = commands.iter().find(|command| command.step.id == id) else {
                continue;
            };
            self.plan.repeats.remove(&id);
            let is_just_a_pass = command.passed();
            if self.grant(command.line, if is_just_a_pass { INLINE } else { line })
                && !is_just_a_pass
            {
                self.grant_up_to(command.output, output);
            }
        }
    }

    /// The user's prompts and refusals, newest first.
    fn users_words(&mut self, each: usize) {
        let Selection { prompts, refusals, .. } = self.selection;
        let prompts = prompts.items.iter().map(|prompt| (prompt.step.order, prompt.text, None));
        let refusals = refusals.items.iter().filter(|refusal| refusal.by_user);
        let refusals =
            refusals.map(|refusal| (refusal.step.order, refusal.reason, Some(refusal.call)));
        let mut said: Vec<_> = prompts.chain(refusals).collect();
        said.sort_by_key(|&(order, ..)| Reverse(order));
        for (_, text, call) in said {
            if call.is_none_or(|call| self.grant(call, INLINE / 2)) {
                self.grant(text, each);
            }
        }
    }

    /// Offers each file the same, so that small diffs are whole and large ones share what is left.
    fn diffs(&mut self, wanted: impl Fn(&File) -> bool) {
        let Selection { texts, changes, .. } = self.selection;
        let mut files: Vec<_> =
            changes.files.iter().filter(|file| wanted(file) && !file.hunks.is_empty()).collect();
        files.sort_by_key(|file| file.hunks.iter().map(|&key| texts[key].length).sum::<usize>());
        for (position, file) in files.iter().enumerate() {
            let is_shown = |plan: &Plan| file.hunks.iter().any(|&key| plan.shows(key));
            let heading = if is_shown(&self.plan) {
                0
            } else {
                (3 + file.reasons.len()) * (texts[file.label].length + 10)
            };
            let share = (self.left / (files.len() - position)).max(GLIMPSE);
            // A rebuilt diff keeps its newest edits.
            self.at_most(share.min(self.left.saturating_sub(heading)), |shares| {
                file.hunks.iter().rev().all(|&key| shares.grant_up_to(key, WHOLE));
            });
            self.charge(if is_shown(&self.plan) { heading } else { 0 });
        }
    }

    /// Newest first.
    fn commands(&mut self, wanted: impl Fn(&CommandRow) -> bool, line: usize, output: usize) {
        for command in self.selection.commands.iter().rev().filter(|command| wanted(command)) {
            let is_folded = output == 0 || self.plan.repeats.contains_key(&command.step.id);
            if self.grant(command.line, if is_folded { INLINE } else { line }) && !is_folded {
                self.grant(command.output, output);
            }
        }
    }

    fn statements(&mut self, each: usize) {
        self.grant_each(self.selection.statements.items.iter().rev().map(|said| said.text), each);
    }

    fn examined(&mut self) {
        self.grant_each(self.selection.examined.items.iter().copied(), INLINE);
    }

    fn outside_calls(&mut self) {
        let Selection { lookups, refusals, .. } = self.selection;
        let requests = lookups.items.iter().map(|lookup| lookup.request);
        self.grant_each(
            refusals.items.iter().map(|refusal| refusal.call).chain(requests).rev(),
            INLINE,
        );
    }

    /// Each repository's status and commits.
    fn listings(&mut self, each: usize) {
        let repos = self.selection.changes.repos.iter().take(self.plan.repos);
        self.grant_each(repos.flat_map(|repo| [repo.status, repo.commits]), each);
    }

    /// Lets `spend` use a fraction of what is left.
    fn part(&mut self, numerator: usize, denominator: usize, spend: impl FnOnce(&mut Self)) {
        self.at_most(self.left / denominator * numerator, spend);
    }

    fn at_most(&mut self, bytes: usize, spend: impl FnOnce(&mut Self)) {
        let held_back = self.left.saturating_sub(bytes);
        self.left -= held_back;
        spend(self);
        self.left += held_back;
    }

    fn charge(&mut self, bytes: usize) {
        self.left = self.left.saturating_sub(bytes);
    }

    /// Raises a text's share to `bytes` if there is room for all of that.
    fn grant(&mut self, key: Key, bytes: usize) -> bool {
        let (had, length) = (self.plan.room(key), self.selection.texts[key].length);
        // A cut that saves less than its note takes is not made.
        let is_whole = length <= bytes.saturating_add(FRAME) && bytes != INLINE;
        let wanted = if is_whole { length } else { bytes.min(length) }.max(1);
        let cost = wanted.saturating_sub(had) + if had == 0 { FRAME } else { 0 };
        let fits = cost <= self.left;
        if fits {
            self.left -= cost;
            self.plan.allowed[key.0] = had.max(wanted);
        }
        self.plan.is_cramped |= !fits;
        fits
    }

    /// Like `grant`, but takes what there is.
    fn grant_up_to(&mut self, key: Key, bytes: usize) -> bool {
        let most = self.plan.room(key).saturating_add(self.left.saturating_sub(2 * FRAME));
        self.grant(key, bytes) || (most >= LEAST && self.grant(key, most))
    }

    fn grant_each(&mut self, keys: impl Iterator<Item = Key>, bytes: usize) {
        for key in keys {
            self.grant(key, bytes);
        }
    }
}
