//! Collects what the clients' folds find, and gives each item its id.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::command_line::{CommandLine, Key};
use super::patch::PatchedFile;
use crate::trace::{
    Aside, Change, Command, Edit, Gap, Id, Lookup, Outcome, Plan, Prompt, PromptKind, Read,
    Refusal, Series, Statement, Step, Text, Trace,
};

/// The number of the agent that the user talks to.
pub(super) const MAIN_AGENT: u32 = 0;

/// Where a record stands, and whose it is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub agent: u32,
    pub log: u32,
    pub line: u32,
    pub time: i64,
    /// The same for a record and its copy in a fork; 0 if a copy could not be told.
    pub identity: Key,
}

/// What is kept of each order given out.
#[derive(Clone, Copy)]
pub(super) struct Tick {
    pub time: i64,
    pub identity: Key,
}

/// A place and its rank among all others, before it is given to an item.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub place: Place,
    pub order: u32,
}

/// A trace in the making. Turns, subagents' numbers and the effects of commands come last,
/// in [`super::finish`].
pub(super) struct Recorder {
    pub trace: Trace,
    /// Indices of commands that turned out not to have run.
    pub never_ran: Vec<usize>,
    /// Stretches of order that the user went back on.
    pub rewound: Vec<Range<u32>>,
    pub clock: Vec<Tick>,
    pub agents: Vec<Agent>,
    paths: FxHashSet<Arc<str>>,
}

#[derive(Default)]
pub(super) struct Agent {
    pub started: i64,
    /// It is numbered after those that earlier releases could read, whose ids must stay.
    pub comes_last: bool,
    /// Its latest time, so that a clock set back cannot reorder its items.
    latest: i64,
    counts: [u32; Series::ALL.len()],
    /// How many items were inserted after each id.
    insertions: FxHashMap<Id, u32>,
}

impl Default for Recorder {
    fn default() -> Self {
        let (trace, never_ran, rewound, clock, paths) = Default::default();
        Self { trace, never_ran, rewound, clock, paths, agents: vec![Agent::default()] }
    }
}

impl Recorder {
    pub(super) fn add_subagent(&mut self, started: i64) -> u32 {
        self.agents.push(Agent { started, latest: started, ..Agent::default() });
        self.agents.len() as u32 - 1
    }

    /// The order that the next moment will have.
    pub(super) fn now(&self) -> u32 {
        self.clock.len() as u32
    }

    pub(super) fn moment(&mut self, place: Place) -> Moment {
        let order = self.now();
        let agent = &mut self.agents[place.agent as usize];
        agent.latest = agent.latest.max(place.time);
        self.clock.push(Tick { time: agent.latest, identity: place.identity });
        Moment { place, order }
    }

    /// Takes the next id of a series. It is taken at the call, whatever becomes of that,
    /// so that no id changes when the log grows.
    pub(super) fn step(&mut self, place: Place, series: Series) -> Step {
        let moment = self.moment(place);
        self.step_at(moment, series)
    }

    pub(super) fn step_at(&mut self, moment: Moment, series: Series) -> Step {
        self.agents[moment.place.agent as usize].counts[series as usize] += 1;
        self.latest_step(moment, series)
    }

    /// Takes an id between two numbers. See [`Id::inserted`].
    pub(super) fn insert(&mut self, place: Place, series: Series) -> Step {
        let moment = self.moment(place);
        let mut step = self.latest_step(moment, series);
        let count = self.agents[place.agent as usize].insertions.entry(step.id).or_default();
        *count += 1;
        step.id.inserted = *count;
        step
    }

    fn latest_step(&self, Moment { place, order }: Moment, series: Series) -> Step {
        let Place { agent, log, line, time, .. } = place;
        let number = self.agents[agent as usize].counts[series as usize];
        let id = Id { session: 0, agent, series, number, inserted: 0 };
        Step { id, order, turn: 0, log, line, time, rewound: false }
    }

    /// A subagent's "user" is the agent that briefed it, so only the main agent has prompts.
    pub(super) fn prompt(&mut self, moment: Moment, kind: PromptKind, text: Text) {
        if moment.place.agent == MAIN_AGENT {
            let step = self.step_at(moment, Series::Prompt);
            self.trace.prompts.push(Prompt { step, kind, text });
        }
    }

    /// Words that a client or another agent put where the user's stand.
    pub(super) fn false_prompt(&mut self, moment: Moment, text: Text) {
        if moment.place.agent == MAIN_AGENT {
            let step = self.step_at(moment, Series::Prompt);
            self.trace.asides.push(Aside { step, text });
        }
    }

    pub(super) fn retract_last_prompt(&mut self) -> Option<Prompt> {
        let prompt = self.trace.prompts.pop()?;
        self.agents[MAIN_AGENT as usize].counts[Series::Prompt as usize] -= 1;
        Some(prompt)
    }

    pub(super) fn statement(&mut self, moment: Moment, text: Text) {
        if moment.place.agent == MAIN_AGENT {
            let step = self.step_at(moment, Series::Statement);
            match text {
                // It only keeps its id.
                Text::Empty => self.trace.asides.push(Aside { step, text }),
                _ => self.trace.statements.push(Statement { step, text }),
            }
        }
    }

    pub(super) fn plan(&mut self, place: Place, text: Text, is_prompt: bool) {
        if place.agent == MAIN_AGENT {
            let step = self.step(place, Series::Plan);
            self.trace.plans.push(Plan { step, text, is_prompt });
        }
    }

    /// Notes a command whose outcome is still unknown, and returns its index.
    pub(super) fn start_command(
        &mut self,
        place: Place,
        line: CommandLine,
        cwd: Arc<str>,
    ) -> usize {
        let step = self.step(place, Series::Command);
        self.start_command_at(step, line, cwd)
    }

    pub(super) fn start_command_at(
        &mut self,
        step: Step,
        line: CommandLine,
        cwd: Arc<str>,
    ) -> usize {
        let (outcome, output) = (Outcome::Unknown, Text::Empty);
        let CommandLine { text: line, key: line_hash, effects } = line;
        self.trace.commands.push(Command {
            step,
            line,
            line_hash,
            cwd,
            effects,
            outcome,
            output,
            ended: None,
            in_background: false,
            by_user: false,
        });
        self.trace.commands.len() - 1
    }

    pub(super) fn command(&mut self, index: usize) -> &mut Command {
        &mut self.trace.commands[index]
    }

    /// Notes the outcome that the record at `place` tells of.
    pub(super) fn end_command(&mut self, index: usize, outcome: Outcome, place: Place) {
        let command = self.command(index);
        command.outcome = outcome;
        command.ended = (outcome != Outcome::Unknown && place.time != 0).then_some(place.time);
    }

    /// Moves a command to after all that has been recorded. It keeps its id.
    pub(super) fn postpone(&mut self, index: usize, place: Place) {
        self.command(index).step.order = self.moment(place).order;
    }

    pub(super) fn append_output(&mut self, index: usize, more: Text) {
        let output = &mut self.command(index).output;
        match (&mut *output, more) {
            (Text::Logged(first), Text::Logged(next)) => *output = Text::Joined(vec![*first, next]),
            (Text::Joined(parts), Text::Logged(next)) => parts.push(next),
            (_, Text::Empty) => {}
            (_, more) => *output = more,
        }
    }

    pub(super) fn refuse_command(&mut self, index: usize, by_user: bool, reason: Text) {
        self.never_ran.push(index);
        let Command { step, line, .. } = &self.trace.commands[index];
        self.refuse(*step, line.clone(), by_user, reason);
    }

    /// It only keeps its id.
    pub(super) fn cancel_command(&mut self, index: usize) {
        self.never_ran.push(index);
        let Command { step, line, .. } = &self.trace.commands[index];
        self.trace.asides.push(Aside { step: *step, text: line.clone() });
    }

    pub(super) fn refuse(&mut self, step: Step, call: Text, by_user: bool, reason: Text) {
        self.trace.refusals.push(Refusal { step, call, by_user, reason });
    }

    pub(super) fn edit(&mut self, step: Step, path: Arc<str>, change: Change, hunks: Text) {
        let path = self.shared(path);
        self.trace.edits.push(Edit { step, path, change, hunks });
    }

    pub(super) fn patch(&mut self, step: Step, files: Vec<PatchedFile>, folder: &str) {
        for edit in files.into_iter().flat_map(|file| file.into_edits(step, folder)) {
            self.edit(step, edit.path, edit.change, edit.hunks);
        }
    }

    pub(super) fn read(&mut self, Moment { place, order }: Moment, path: Arc<str>, contents: Text) {
        let (path, subagent) = (self.shared(path), place.agent != MAIN_AGENT);
        self.trace.reads.push(Read { path, contents, session: 0, order, turn: 0, subagent });
    }

    /// One copy of each path, so that later passes over the trace find it in the cache.
    fn shared(&mut self, path: Arc<str>) -> Arc<str> {
        self.paths.get(&path).cloned().unwrap_or_else(|| {
            self.paths.insert(path.clone());
            path
        })
    }

    pub(super) fn lookup(
        &mut self,
        step: Step,
        tool: Arc<str>,
        request: Text,
        response: Text,
        failed: bool,
    ) {
        self.trace.lookups.push(Lookup { step, tool, request, response, failed });
    }

    pub(super) fn gap(&mut self, what: String) {
        self.trace.source.gaps.push(Gap { what, end: None });
    }

    pub(super) fn gap_until(&mut self, Place { log, line, .. }: Place, what: String) {
        self.trace.source.gaps.push(Gap { what, end: Some((log, line)) });
    }
}
