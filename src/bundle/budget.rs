//! Shares out the page's bytes, in the order of what a reviewer needs most.

use rustc_hash::{FxHashMap, FxHashSet};

use super::markdown::INLINE;
use super::material::{Material, Ran};
use super::sections;
use super::vault::Key;
use crate::Language;
use crate::trace::Id;

/// Bytes of an output: for a routine command, for others, and for what the findings cite.
const GLIMPSE: usize = 400;
const SAMPLE: usize = 1000;
pub(super) const GENEROUS: usize = 3000;
/// A cut shorter than this tells nothing.
const LEAST: usize = 120;
/// What an item's label, fences and cut note take, near enough. The page is measured afterwards.
const FRAME: usize = 60;

/// How many bytes of each text are shown. An item whose first text has none is left out.
pub(super) struct Plan {
    allowed: Vec<usize>,
    /// Bytes for the list of changed files.
    pub file_list: usize,
    /// Whether the timeline names the files of its edits.
    pub edits_in_full: bool,
    /// Commands whose line and output a later one repeats.
    pub repeats: FxHashMap<Id, Id>,
}

impl Plan {
    pub(super) fn room(&self, key: Key) -> usize {
        self.allowed[key.0]
    }

    pub(super) fn shows(&self, key: Key) -> bool {
        self.room(key) > 0
    }

    pub(super) fn within(material: &Material, language: Language, room: usize) -> Self {
        let plan = Self {
            allowed: vec![0; material.texts.count()],
            file_list: 0,
            edits_in_full: false,
            repeats: repeats(material),
        };
        let mut sharer = Sharer { material, plan, left: room, floor: 0 };
        sharer.essentials(room, language);
        sharer.portion(sharer.left / 8 * 7, |sharer| {
            sharer.diffs(|file| file.repo.is_some() && !file.is_generated)
        });
        sharer.portion(sharer.left / 2, |sharer| {
            sharer.diffs(|file| file.repo.is_none() && !file.is_generated)
        });
        sharer.context();
        sharer.the_rest();
        sharer.plan
    }
}

fn repeats(material: &Material) -> FxHashMap<Id, Id> {
    let (mut last, mut repeats) = (FxHashMap::default(), FxHashMap::default());
    for command in
        material.commands.iter().rev().filter(|command| material.texts[command.output].length > 0)
    {
        let likeness = (
            &material.texts[command.line],
            &material.texts[command.output],
            command.outcome.exit(),
        );
        let latest = *last.entry(likeness).or_insert(command.step.id);
        if latest != command.step.id {
            repeats.insert(command.step.id, latest);
        }
    }
    repeats
}

struct Sharer<'m> {
    material: &'m Material,
    plan: Plan,
    left: usize,
    /// What the current portion must leave.
    floor: usize,
}

impl Sharer<'_> {
    /// The goal and the user's corrections, what the findings cite, the last test run, the
    /// closing statement, and the names of the changed files.
    fn essentials(&mut self, room: usize, language: Language) {
        let material = self.material;
        let cap = |divisor: usize, most: usize| (room / divisor).clamp(LEAST, most);
        if let Some(goal) = material.prompts.items.first() {
            self.grant(goal.text, cap(8, GENEROUS));
        }
        self.plan.file_list = room / 4;
        self.left =
            self.left.saturating_sub(sections::changed(material, &self.plan, language).len());

        let last_test = material.last_test.iter().map(|test| test.id);
        let mut cited: Vec<Id> = last_test.collect();
        for rank in 0..8 {
            cited.extend(material.findings.iter().filter_map(|finding| finding.cites.get(rank)));
        }
        let closing = material.statements.items.last().filter(|_| material.has_closing);
        closing.inspect(|closing| drop(self.grant(closing.text, cap(12, GENEROUS))));
        self.portion(room / 4, |sharer| {
            let mut seen = FxHashSet::default();
            for command in cited
                .into_iter()
                .filter(|&id| seen.insert(id))
                .filter_map(|id| material.commands.iter().find(|command| command.step.id == id))
            {
                sharer.plan.repeats.remove(&command.step.id);
                let _ = sharer.grant(command.line, cap(24, SAMPLE))
                    && sharer.grant(command.output, cap(10, 2 * SAMPLE));
            }
        });
        self.portion(room / 4, |sharer| sharer.corrections(cap(40, GLIMPSE)));
        for repo in &material.changes.repos {
            self.grant(repo.status, cap(40, SAMPLE));
            self.grant(repo.commits, cap(40, SAMPLE));
        }
    }

    fn corrections(&mut self, each: usize) {
        let material = self.material;
        let prompts =
            material.prompts.items.iter().map(|prompt| (prompt.step.order, prompt.text, None));
        let refusals = material.refusals.items.iter().filter(|refusal| refusal.by_user);
        let mut said: Vec<_> = prompts
            .chain(refusals.map(|refusal| (refusal.step.order, refusal.reason, Some(refusal.call))))
            .collect();
        said.sort_by_key(|(order, ..)| std::cmp::Reverse(*order));
        for (_, text, call) in said {
            let _ = call.is_none_or(|call| self.grant(call, INLINE)) && self.grant(text, each);
        }
    }

    /// Gives each file the same, so that small diffs are whole and large ones share what is left.
    fn diffs(&mut self, wanted: impl Fn(&super::changes::File) -> bool) {
        let material = self.material;
        let size =
            |hunks: &[Key]| hunks.iter().map(|&key| material.texts[key].length).sum::<usize>();
        let mut files: Vec<_> = material
            .changes
            .files
            .iter()
            .filter(|file| wanted(file) && !file.hunks.is_empty())
            .collect();
        files.sort_by_key(|file| size(&file.hunks));
        for (position, file) in files.iter().enumerate() {
            let heading = if file.hunks.iter().any(|&key| self.plan.shows(key)) {
                0
            } else {
                3 * material.texts[file.label].length
            };
            let share = ((self.left - self.floor.min(self.left)) / (files.len() - position))
                .max(GLIMPSE + heading);
            self.portion(share, |sharer| {
                let before = sharer.left;
                sharer.left = before.saturating_sub(heading);
                // A rebuilt diff keeps its newest edits.
                if file
                    .hunks
                    .iter()
                    .rev()
                    .take_while(|&&key| sharer.grant_up_to(key, usize::MAX))
                    .count()
                    == 0
                    && heading > 0
                {
                    sharer.left = before;
                }
            });
        }
    }

    /// What was run and read, by name; then the outputs that are most likely to matter.
    fn context(&mut self) {
        let material = self.material;
        let edit_lines =
            material.changes.edits.len().min(material.commands.len() + 1).saturating_mul(FRAME);
        if edit_lines <= self.left / 4 {
            self.left -= edit_lines;
            self.plan.edits_in_full = true;
        }
        let is_routine = |command: &Ran| command.only_looks && !command.outcome.failed();
        self.portion(self.left / 3, |sharer| {
            sharer.commands(|command| !is_routine(command), INLINE, 0)
        });
        self.portion(self.left / 8, |sharer| {
            for &path in &material.examined.items {
                sharer.grant(path, INLINE);
            }
        });
        self.portion(self.left / 8, |sharer| {
            let denied = material.refusals.items.iter().map(|refusal| refusal.call);
            for key in
                denied.chain(material.lookups.items.iter().map(|lookup| lookup.request)).rev()
            {
                sharer.grant(key, INLINE);
            }
        });
        self.portion(self.left / 4, |sharer| sharer.corrections(GENEROUS));
        self.portion(self.left / 6, |sharer| sharer.commands(is_routine, INLINE, 0));
        self.portion(self.left / 2, |sharer| {
            sharer.commands(
                |command| command.run.is_some() || command.outcome.failed(),
                GLIMPSE,
                SAMPLE,
            )
        });
        self.portion(self.left / 3, |sharer| sharer.statements(SAMPLE));
        self.portion(self.left / 2, |sharer| {
            sharer.commands(|command| !is_routine(command), SAMPLE, SAMPLE)
        });
    }

    fn the_rest(&mut self) {
        self.diffs(|file| !file.is_generated);
        self.commands(|_| true, INLINE, 0);
        self.commands(|_| true, SAMPLE, GLIMPSE);
        self.corrections(usize::MAX);
        self.statements(usize::MAX);
        for repo in &self.material.changes.repos {
            self.grant(repo.status, usize::MAX);
            self.grant(repo.commits, usize::MAX);
        }
        self.diffs(|file| file.is_generated);
    }

    fn commands(&mut self, wanted: impl Fn(&Ran) -> bool, line: usize, output: usize) {
        for command in self.material.commands.iter().rev().filter(|command| wanted(command)) {
            if self.grant(command.line, line)
                && output > 0
                && !self.plan.repeats.contains_key(&command.step.id)
            {
                self.grant(command.output, output);
            }
        }
    }

    fn statements(&mut self, each: usize) {
        for statement in self.material.statements.items.iter().rev() {
            self.grant(statement.text, each);
        }
    }

    /// Lets `spend` use at most `most` bytes.
    fn portion(&mut self, most: usize, spend: impl FnOnce(&mut Self)) {
        let outer = self.floor;
        self.floor = outer.max(self.left.saturating_sub(most));
        spend(self);
        self.floor = outer;
    }

    /// Raises a text's share to `bytes`, or to its length, if there is room for all of that.
    fn grant(&mut self, key: Key, bytes: usize) -> bool {
        let (had, wanted) =
            (self.plan.room(key), bytes.min(self.material.texts[key].length).max(1));
        let cost = wanted.saturating_sub(had) + if had == 0 { FRAME } else { 0 };
        let fits = cost <= self.left.saturating_sub(self.floor);
        if fits {
            self.left -= cost;
            self.plan.allowed[key.0] = had.max(wanted);
        }
        fits
    }

    /// Like `grant`, but takes what there is.
    fn grant_up_to(&mut self, key: Key, bytes: usize) -> bool {
        let most = self
            .plan
            .room(key)
            .saturating_add(self.left.saturating_sub(self.floor).saturating_sub(FRAME));
        self.grant(key, bytes) || (most >= LEAST && self.grant(key, most))
    }
}
