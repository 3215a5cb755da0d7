//! Selects what a bundle may show from the evidence, and has it redacted.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::excerpt::{Gist, Key};
use super::paths::Paths;
use super::raw_texts::{RawTexts, UnshownTexts};
use super::scope::{Limits, Scope};
use super::selection::*;
use super::{changes, goal, hints, proof, reasons, sources};
use crate::Options;
use crate::audit::{self, Verdict};
use crate::evidence::Evidence;
use crate::redact::TextKind::Ordinary;
use crate::shell::CheckKind;
use crate::trace::{
    Command, Id, Outcome, Prompt, PromptKind, Refusal, Statement, Step, Text, Trace,
};

/// Of a line that ran again and again, a page has room for only so many runs.
const REPEATS: usize = 5;
/// How many routine commands a page names.
const LOOKS: usize = 24;

impl Selection {
    pub(crate) fn of(
        evidence: &Evidence,
        options: &Options,
        limits: Limits,
        paths: Paths,
        unshown: &UnshownTexts,
    ) -> Self {
        let trace = &evidence.session.trace;
        let scope = Scope::of(evidence, options, limits.is_page);
        let raw = RawTexts::with_home(evidence.home.as_deref().filter(|_| limits.is_page));
        let findings = evidence.audit.findings.iter().filter(|_| limits.is_page);
        let cited = findings.flat_map(|finding| finding.cites.iter().copied()).collect();
        let mut selector = Selector { evidence, trace, scope, limits, cited, raw };
        let (prompts, refusals) = (selector.prompts(), selector.refusals());
        let (examined, lookups, commands) =
            (selector.examined(&paths), selector.lookups(), selector.commands(&paths));
        let changes = changes::choose(evidence, scope, limits, &paths, &mut selector.raw);
        let (statements, findings, last_test) =
            (selector.statements(), selector.findings(), selector.last_test());
        let proof = proof::choose(&evidence.audit, &paths, &mut selector.raw);
        let hints = hints::choose(evidence, &paths, &mut selector.raw);
        let source = sources::main(evidence, scope, limits.is_page, &mut selector.raw);
        let sessions = sources::all(evidence, &mut selector.raw);
        let (earlier_words, all_commands) = (selector.earlier_words(), selector.marks());
        let mut raw = selector.raw;
        let (mut background, mut rationale) = (Vec::new(), Vec::new());
        if limits.is_page {
            background = goal::background(evidence, scope, limits.text, &mut raw);
            rationale = reasons::rationale(evidence, scope, &changes.files, &background, &mut raw);
        }
        raw.learn_from(unshown);
        let pasted = trace.plans.iter().filter(|plan| plan.is_prompt);
        Self {
            texts: raw.redact(&evidence.session, &evidence.redactor),
            source,
            sessions,
            prompts,
            background,
            rationale,
            plan_prompts: pasted
                .filter_map(|plan| Some(trace.prompt_before(&plan.step)?.step.id))
                .collect(),
            earlier_words,
            refusals,
            statements,
            closing: trace.closing_statement().map(|statement| statement.step.id),
            commands,
            all_commands,
            examined,
            lookups,
            changes,
            findings,
            last_test,
            proof,
            hints,
        }
    }
}

struct Selector<'a> {
    evidence: &'a Evidence,
    trace: &'a Trace,
    scope: Scope<'a>,
    limits: Limits,
    /// By findings. These are shown whatever the scope.
    cited: FxHashSet<Id>,
    raw: RawTexts<'a>,
}

impl<'a> Selector<'a> {
    /// The first of the items and the last `limit` ones.
    fn choose<I, T>(
        &mut self,
        items: impl Iterator<Item = &'a I>,
        limit: usize,
        mut take: impl FnMut(&mut RawTexts<'a>, &'a I) -> T,
    ) -> Chosen<T>
    where
        I: 'a,
    {
        let mut items: Vec<_> = items.collect();
        let total = items.len();
        if total > limit.saturating_add(1) {
            items.drain(1..total - limit);
        }
        Chosen { items: items.into_iter().map(|item| take(&mut self.raw, item)).collect(), total }
    }

    fn prompts(&mut self) -> Chosen<MessageRow<PromptKind>> {
        let (keep, scope, evidence) = (self.limits.text, self.scope, self.evidence);
        let prompts = self.trace.prompts.iter().filter(|it| scope.holds_turn(&it.step));
        let prompts = prompts.filter(|it| !goal::is_aside(evidence, scope, it));
        self.choose(prompts, self.limits.items / 2, |raw, Prompt { step, kind, text }| {
            let text = raw.add(text, Ordinary, keep);
            MessageRow { step: *step, kind: *kind, text, bears: evidence.bearing.turn_bears(step) }
        })
    }

    fn earlier_words(&mut self) -> Chosen<MessageRow<()>> {
        let (keep, scope, evidence) = (self.limits.output, self.scope, self.evidence);
        let prompts = self.trace.prompts.iter().filter(|it| match scope.holds_turn(&it.step) {
            true => goal::is_aside(evidence, scope, it),
            false => it.step.id.session == 0 && scope.flags_allow(&it.step),
        });
        self.choose(prompts, self.limits.items / 8, |raw, Prompt { step, text, .. }| MessageRow {
            step: *step,
            kind: (),
            text: raw.add(text, Ordinary, keep),
            bears: false,
        })
    }

    /// A page within a budget has only the last of each turn.
    fn statements(&mut self) -> Chosen<MessageRow<()>> {
        let (Limits { text: keep, items, is_page, .. }, bearing) =
            (self.limits, &self.evidence.bearing);
        let mut turns = FxHashSet::default();
        // What an edit follows closes nothing.
        let edits = self.trace.edits.iter().filter(|_| is_page);
        let last_edit: FxHashMap<_, _> =
            edits.map(|it| ((it.step.id.session, it.step.turn), it.step.order)).collect();
        let mut is_wanted = |step: &Step| {
            let is_last = self.scope.holds(step)
                && bearing.turns_until_work(step).is_none_or(|turns| turns == 0)
                && turns.insert((step.id.session, step.turn))
                && last_edit
                    .get(&(step.id.session, step.turn))
                    .is_none_or(|&edit| edit < step.order);
            is_last
                || self.cited.contains(&step.id)
                || !self.limits.has_budget() && self.scope.holds(step)
        };
        let wanted: Vec<_> =
            self.trace.statements.iter().rev().filter(|it| is_wanted(&it.step)).collect();
        self.choose(wanted.into_iter().rev(), items / 4, |raw, Statement { step, text }| {
            MessageRow {
                step: *step,
                kind: (),
                text: raw.add(text, Ordinary, keep),
                bears: bearing.bears(step),
            }
        })
    }

    fn refusals(&mut self) -> Chosen<RefusalRow> {
        let (keep, scope) = (self.limits.output, self.scope);
        let refusals = self.trace.refusals.iter().filter(|it| scope.holds(&it.step));
        self.choose(
            refusals,
            self.limits.items / 4,
            |raw, Refusal { step, call, by_user, reason }| {
                let [call, reason] = [call, reason].map(|text| raw.add(text, Ordinary, keep));
                RefusalRow { step: *step, call, by_user: *by_user, reason }
            },
        )
    }

    fn lookups(&mut self) -> Chosen<LookupRow> {
        let (keep, scope) = (self.limits.output, self.scope);
        let lookups = self.trace.lookups.iter().filter(|it| scope.holds(&it.step));
        self.choose(lookups, self.limits.items / 4, |raw, lookup| {
            let (request, tool) =
                (raw.add(&lookup.request, Ordinary, keep), raw.name(&*lookup.tool));
            LookupRow { step: lookup.step, tool, request, failed: lookup.failed }
        })
    }

    fn examined(&mut self, paths: &Paths) -> Chosen<Key> {
        let mut seen = FxHashSet::default();
        let in_scope = self.trace.reads.iter().filter(|read| {
            self.scope.holds_moment(read.session, read.turn, read.order)
                && (self.scope.subagents || !read.subagent)
        });
        let distinct: Vec<_> = in_scope.filter(|read| seen.insert(&read.path)).collect();
        let first = distinct.iter().take(self.limits.items);
        let items = first.map(|read| self.raw.name(paths.label(&read.path))).collect();
        Chosen { items, total: distinct.len() }
    }

    /// The indices of the commands that matter most, in their order.
    fn chosen_commands(&self) -> Vec<usize> {
        let (audit, cited) = (&self.evidence.audit, &self.cited);
        let mut repeats = FxHashMap::<_, usize>::default();
        let mut ranked = Vec::new();
        let commands = self.trace.commands.iter().enumerate().rev();
        let is_wanted = |step: &Step| self.scope.holds(step) || cited.contains(&step.id);
        for (index, command) in commands.filter(|(_, it)| is_wanted(&it.step)) {
            let is_essential = cited.contains(&command.step.id)
                || audit.last_test.as_ref().is_some_and(|run| run.command == index);
            let later = repeats.entry((command.step.id.session, command.line_hash)).or_default();
            *later += 1;
            ranked.push((!is_essential, *later > REPEATS, is_routine(command), Reverse(index)));
        }
        let is_folded = self.limits.has_budget();
        // The diff comes first, so the commands never have more than a part of a page.
        let most = if is_folded { (self.limits.items / 3).max(64) } else { self.limits.items };
        if ranked.len() > most {
            ranked.select_nth_unstable(most);
            ranked.truncate(most);
        }
        // A page names few of those that only looked around, and shows none of their output.
        let mut looks = 0..if is_folded { LOOKS } else { usize::MAX };
        ranked.sort_unstable();
        ranked.retain(|&(is_spare, _, is_routine, _)| {
            !(is_spare && is_routine) || looks.next().is_some()
        });
        let mut indices: Vec<_> = ranked.into_iter().map(|(.., Reverse(index))| index).collect();
        indices.sort_unstable();
        indices
    }

    fn commands(&mut self, paths: &Paths) -> Vec<CommandRow> {
        let (Evidence { session, bearing, .. }, cited) = (self.evidence, &self.cited);
        let (indices, is_folded) = (self.chosen_commands(), self.limits.has_budget());
        let mut runs = audit::runs_among(self.trace, session, &indices);
        if self.limits.is_page {
            // Of a line's several checks, its row tells of a failure, else of the tests.
            runs.sort_by_key(|run| (run.verdict == Verdict::Failed, run.kind == CheckKind::Test));
        }
        let runs: FxHashMap<_, _> = runs.into_iter().map(|run| (run.command, run)).collect();
        let row = |index: usize| {
            let command = &self.trace.commands[index];
            let (line_kind, output_kind) = self.evidence.kinds_of(command);
            let run = runs.get(&index).copied();
            let gist = match run.map(|run| run.verdict) {
                _ if !self.limits.is_page => Gist::None,
                Some(Verdict::Failed) => Gist::Failure,
                _ if command.outcome.failed() => Gist::Failure,
                Some(_) => Gist::Summary,
                None => Gist::None,
            };
            let is_unshown = is_folded && is_routine(command) && !cited.contains(&command.step.id);
            let output = if is_unshown { &Text::Empty } else { &command.output };
            let is_elsewhere =
                self.trace.source.cwd.as_ref() != Some(&command.cwd) && !command.cwd.is_empty();
            CommandRow {
                step: command.step,
                line: self.raw.add(&command.line, line_kind, self.limits.output),
                output: self.raw.output(output, output_kind, self.limits.output, gist),
                folder: is_elsewhere.then(|| self.raw.name(paths.label(&command.cwd))),
                outcome: command.outcome,
                by_user: command.by_user,
                is_routine: is_routine(command),
                bears: bearing.bears(&command.step),
                run,
            }
        };
        indices.into_iter().map(row).collect()
    }

    fn findings(&mut self) -> Vec<FindingRow> {
        let found = |finding: &'a audit::Finding| FindingRow {
            rule: finding.rule,
            message: self.raw.name(&*finding.message),
            cites: finding.cites.clone(),
            paths: finding
                .paths
                .iter()
                .take(self.limits.items)
                .map(|path| self.raw.name(&**path))
                .collect(),
        };
        self.evidence.audit.findings.iter().map(found).collect()
    }

    fn last_test(&mut self) -> Option<LastTest> {
        let run = self.evidence.audit.last_test?;
        let command = &self.trace.commands[run.command];
        let check = &command.effects.checks[run.check];
        Some(LastTest {
            id: command.step.id,
            line: self.raw.add(&command.line, self.evidence.kinds_of(command).0, 4096),
            run,
            runner: self.raw.name(check.runner.trim_end_matches(" hook")),
            is_by_hook: check.is_by_hook(),
        })
    }

    fn marks(&self) -> Vec<CommandMark> {
        let Self { evidence, scope, cited, .. } = self;
        let is_allowed = |step: &Step| {
            step.id.session == 0
                && scope.flags_allow(step)
                && (scope.subagents || !step.id.is_subagent())
        };
        let mark = |command: &Command| CommandMark {
            order: command.step.order,
            id: command.step.id,
            failed: command.outcome.failed() && !is_routine(command),
            is_open: command.outcome == Outcome::Unknown && !is_routine(command),
            is_routine: is_routine(command),
            bears: evidence.bearing.bears(&command.step),
        };
        let commands = self.trace.commands.iter();
        commands
            .filter(|it| {
                is_allowed(&it.step) || scope.holds(&it.step) || cited.contains(&it.step.id)
            })
            .map(mark)
            .collect()
    }
}

fn is_routine(command: &Command) -> bool {
    command.effects.only_looks
}
