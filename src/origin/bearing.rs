//! Which part of each session bears on the change.
//!
//! Commits cut a session into stretches of work. Those that ended in the change bear on it, and so
//! does any other turn of which an edit survives.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::traced::Origins;
use crate::repo::{Commit, RepoState, SECOND};
use crate::shell::paths;
use crate::trace::{Command, PromptKind, Step, Texts, Trace};

/// How long hooks may keep a commit waiting, where the log has no end for its command.
const LONGEST_COMMIT: i64 = 600 * SECOND;

/// By default all bears.
#[derive(Default)]
pub(crate) struct Bearing(Option<FxHashMap<u32, Part>>);

/// Of one session.
#[derive(Default)]
struct Part {
    /// Of orders; sorted and apart.
    stretches: Vec<Range<u32>>,
    /// A turn's prompt bears even if the first part of the turn was other work.
    turns: FxHashSet<u32>,
    /// The turns of which an edit survives, in order.
    working: Vec<u32>,
}

/// A commit, as a moment in a session.
#[derive(Clone, Copy)]
struct Landmark {
    /// Of the last item that belongs to its work.
    order: u32,
    is_of_change: bool,
}

impl Bearing {
    pub(crate) fn of(
        trace: &Trace,
        texts: &dyn Texts,
        repos: &[RepoState],
        origins: &Origins,
    ) -> Self {
        if origins.steps().next().is_none() {
            return Self::default();
        }
        let part = |session| (session, Story::of(session, trace, texts, repos, origins).part());
        Self(Some(trace.sources().map(|source| part(source.number)).collect()))
    }

    pub(crate) fn bears(&self, step: &Step) -> bool {
        self.holds(step.id.session, step.order)
    }

    pub(crate) fn holds(&self, session: u32, order: u32) -> bool {
        self.ask(session, |Part { stretches, .. }| {
            stretches
                .get(stretches.partition_point(|it| it.end <= order))
                .is_some_and(|it| it.start <= order)
        })
    }

    /// Whether any of a step's turn bears.
    pub(crate) fn turn_bears(&self, step: &Step) -> bool {
        self.ask(step.id.session, |part| part.turns.contains(&step.turn))
    }

    /// How many turns after this step's the next edit of the change was made, if one was.
    pub(crate) fn turns_until_work(&self, step: &Step) -> Option<u32> {
        let working = &self.0.as_ref()?.get(&step.id.session)?.working;
        Some(working.get(working.partition_point(|&turn| turn < step.turn))? - step.turn)
    }

    fn ask(&self, session: u32, question: impl Fn(&Part) -> bool) -> bool {
        self.0.as_ref().is_none_or(|parts| parts.get(&session).is_some_and(question))
    }
}

/// The order of the command by which a session made the change's last commit, if it did.
pub(crate) fn end_of_work(
    session: u32,
    trace: &Trace,
    texts: &dyn Texts,
    repos: &[RepoState],
    origins: &Origins,
) -> Option<u32> {
    let Story { landmarks, surviving, .. } = Story::of(session, trace, texts, repos, origins);
    let last = landmarks.iter().rfind(|landmark| landmark.is_of_change)?;
    surviving.last().is_none_or(|step| step.order <= last.order).then_some(last.order)
}

/// One session, as far as it tells what bears.
struct Story {
    session: u32,
    /// Those that start a turn, with whether they were typed while the agent worked.
    prompts: Vec<(Step, bool)>,
    /// The orders of all its edits.
    edits: Vec<u32>,
    surviving: Vec<Step>,
    landmarks: Vec<Landmark>,
}

impl Story {
    fn of(
        session: u32,
        trace: &Trace,
        texts: &dyn Texts,
        repos: &[RepoState],
        origins: &Origins,
    ) -> Self {
        let is_own = |step: &Step| step.id.session == session;
        let prompts =
            trace.prompts.iter().filter(|it| is_own(&it.step) && it.kind != PromptKind::Answer);
        let mut surviving: Vec<_> = origins.steps().copied().filter(is_own).collect();
        surviving.sort_by_key(|step| step.order);
        let is_in_repo = |path: &str| repos.iter().any(|repo| repo.holds(path));
        let edits = trace.edits.iter().filter(|edit| is_own(&edit.step) && is_in_repo(&edit.path));
        let edits: Vec<_> = edits.map(|edit| edit.step.order).collect();
        let commits_here = |it: &&Command| {
            is_own(&it.step)
                && it
                    .effects
                    .commits
                    .iter()
                    .any(|call| is_in_repo(&paths::join(&it.cwd, &call.folder)))
        };
        let commands: Vec<_> = trace.commands.iter().filter(commits_here).collect();
        let mut steps: Vec<_> = trace
            .steps()
            .filter(|step| is_own(step) && step.time != 0)
            .map(|it| (it.time, it.order))
            .collect();
        steps.sort_unstable();
        Self {
            session,
            prompts: prompts.map(|it| (it.step, it.kind == PromptKind::MidTurn)).collect(),
            landmarks: landmarks(&commands, &steps, &edits, texts, repos),
            edits,
            surviving,
        }
    }

    fn part(&self) -> Part {
        let mut stretches = Vec::new();
        let last_of_change = self.landmarks.iter().rposition(|landmark| landmark.is_of_change);
        let (mut start, mut follows_change) = (0, false);
        for index in 0..=self.landmarks.len() {
            let landmark = self.landmarks.get(index);
            let stretch = start..landmark.map_or(u32::MAX, |it| it.order.saturating_add(1));
            let surviving = within(&self.surviving, &stretch, |step| step.order);
            let bears = match landmark {
                // After a squash, no commit of the session's is one of the change's.
                Some(landmark) => {
                    landmark.is_of_change
                        || !surviving.is_empty() && last_of_change.is_none_or(|last| last < index)
                }
                None if !surviving.is_empty() => true,
                None if self.session == 0 => follows_change || self.surviving.is_empty(),
                None => follows_change && within(&self.edits, &stretch, |&order| order).is_empty(),
            };
            // What closes the turn of other work is that work's.
            let next_turn = self.turn_around(start.saturating_sub(1)).end;
            let goes_on = start == 0
                || follows_change
                || stretch.end <= next_turn && landmark.is_some()
                || surviving.first().is_some_and(|it| it.order < next_turn);
            if bears {
                stretches.push(if goes_on { stretch.clone() } else { next_turn..stretch.end });
            }
            for step in surviving.iter().filter(|_| !bears) {
                let turn = self.turn_around(step.order);
                stretches.push(turn.start.max(stretch.start)..turn.end.min(stretch.end));
            }
            (start, follows_change) = (stretch.end, bears);
        }
        stretches.retain(|stretch| !stretch.is_empty());
        stretches.dedup_by(|next, last| {
            let adjoins = next.start <= last.end;
            last.end = if adjoins { last.end.max(next.end) } else { last.end };
            adjoins
        });
        let turn_at = |order| {
            self.prompts[..self.prompts.partition_point(|(it, _)| it.order <= order)]
                .last()
                .map_or(0, |(it, _)| it.turn)
        };
        let turns = stretches
            .iter()
            .flat_map(|it| turn_at(self.turn_around(it.start).start)..=turn_at(it.end - 1));
        Part {
            turns: turns.collect(),
            stretches,
            working: self.surviving.iter().map(|step| step.turn).collect(),
        }
    }

    /// From the prompt before an order to the next. Words typed mid-turn start nothing new.
    fn turn_around(&self, order: u32) -> Range<u32> {
        let (before, after) =
            self.prompts.split_at(self.prompts.partition_point(|(it, _)| it.order <= order));
        let typed = |(step, is_mid_turn): &(Step, bool)| (!is_mid_turn).then_some(step.order);
        before.iter().rev().find_map(typed).unwrap_or(0)
            ..after.iter().find_map(typed).unwrap_or(u32::MAX)
    }
}

fn within<'i, T>(sorted: &'i [T], orders: &Range<u32>, order: impl Fn(&T) -> u32) -> &'i [T] {
    let [start, end] =
        [orders.start, orders.end].map(|edge| sorted.partition_point(|it| order(it) < edge));
    &sorted[start..end]
}

/// The commits that a session's `commands` made, and those that were made by hand beside it.
/// `steps` has the time and the order of each of its items.
fn landmarks(
    commands: &[&Command],
    steps: &[(i64, u32)],
    edits: &[u32],
    texts: &dyn Texts,
    repos: &[RepoState],
) -> Vec<Landmark> {
    let of_change = || repos.iter().flat_map(|repo| &repo.commits);
    let (mut made, mut placed) = (FxHashMap::<u32, bool>::default(), FxHashSet::default());
    for command in commands {
        for (hash, subject) in texts.read(&command.output).lines().filter_map(printed_commit) {
            let commit = of_change().find(|commit| commit.hash.starts_with(hash));
            let commit = commit.or_else(|| {
                of_change().find(|it| it.subject == subject && is_during(command, it.authored))
            });
            placed.extend(commit.map(|commit| &commit.hash));
            *made.entry(command.step.order).or_default() |= commit.is_some();
        }
    }
    let earlier = repos.iter().flat_map(|repo| &repo.before).map(|commit| (commit, false));
    let mut by_hand = Vec::new();
    for (commit, is_of_change) in of_change().map(|commit| (commit, true)).chain(earlier) {
        let Commit { authored, committed, .. } = *commit;
        let maker = |time: i64| {
            commands
                .iter()
                .rfind(|it| it.step.time < time + SECOND)
                .filter(|it| is_during(it, time))
        };
        let makers = [maker(authored), maker(committed)];
        for command in makers.iter().flatten().filter(|_| !placed.contains(&commit.hash)) {
            *made.entry(command.step.order).or_default() |= is_of_change;
        }
        let before = steps.partition_point(|&(time, _)| time < authored + SECOND);
        if makers.iter().all(Option::is_none)
            && !placed.contains(&commit.hash)
            && (1..steps.len()).contains(&before)
        {
            by_hand.push((Landmark { order: steps[before - 1].1, is_of_change }, true));
        }
    }
    let made =
        made.into_iter().map(|(order, is_of_change)| (Landmark { order, is_of_change }, false));
    let mut all: Vec<_> = made.chain(by_hand).collect();
    all.sort_by_key(|(landmark, _)| (landmark.order, !landmark.is_of_change));
    all.dedup_by_key(|(landmark, _)| landmark.order);
    // Someone's commit ends work of this session's only if there was any.
    let mut start = 0;
    all.retain(|&(Landmark { order, is_of_change }, is_by_hand)| {
        let counts =
            !is_by_hand || is_of_change || !within(edits, &(start..order + 1), |&it| it).is_empty();
        start = if counts { order + 1 } else { start };
        counts
    });
    all.into_iter().map(|(landmark, _)| landmark).collect()
}

fn is_during(command: &Command, time: i64) -> bool {
    let start = command.step.time;
    (start - SECOND..=command.ended.unwrap_or(start + LONGEST_COMMIT) + SECOND).contains(&time)
}

/// The hash and subject in git's `[main (root-commit) 1a2b3c4] Subject`.
pub(crate) fn printed_commit(line: &str) -> Option<(&str, &str)> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    (hash.len() >= 4 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then_some((hash, subject.trim_end()))
}
