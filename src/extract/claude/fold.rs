//! Pairs calls with their results, in file order, and tells the recorder what happened.
//!
//! Walking back along `parentUuid` would lose real results: parallel calls branch too.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::call::Call;
use super::failure::Verdict;
use super::queue::{Operation, Queue};
use super::record::{Part, Record};
use super::reply::{Extra, Reply};
use super::tasks::{self, Tasks};
use super::words::Words;
use crate::extract::command_line::{Key, key_of_both};
use crate::extract::jsonl::{Batch, MAIN_LOG};
use crate::extract::mcp::Deed;
use crate::extract::recorder::{MAIN_AGENT, Moment, Place, Recorder};
use crate::shell::paths;
use crate::trace::{Aside, Change, Outcome, Prompt, PromptKind, Series, Statement, Step, Text};

#[derive(Default)]
pub(super) struct Fold {
    pub recorder: Recorder,
    seen: FxHashSet<Key>,
    pending: FxHashMap<Key, Pending>,
    tasks: Tasks,
    queue: Queue,
    /// The files in which the client says that plans were drafted.
    plan_files: FxHashSet<Arc<str>>,
    /// The order of the latest prompt under each parent. A sibling means a rewind.
    prompts: FxHashMap<Key, u32>,
    /// What the user's last words may still be followed by.
    awaited: Option<Awaited>,
    /// The agent of each record in a subagent's chain within the main log (1.0).
    chains: FxHashMap<Key, u32>,
    /// The agent of the current subagent's log, once it has a record.
    subagent: Option<u32>,
    /// Whether the main log is itself a subagent's; known at its first record.
    is_subagents_own: Option<bool>,
    named_subagents: VecDeque<Box<str>>,
    sought_subagents: FxHashSet<Box<str>>,
    /// Those whose own log was read.
    logged_subagents: FxHashSet<Box<str>>,
    /// Subagents' records as their parents pass them on, each with its log and line.
    relayed: BTreeMap<Box<str>, Vec<(u32, u32, Record)>>,
}

/// A call that has no result yet.
enum Pending {
    Command(usize),
    Edit { step: Step, path: Arc<str>, hunks: Text },
    Read { moment: Moment, path: Arc<str> },
    Lookup { step: Step, tool: Arc<str>, request: Text, deed: Option<Box<Deed>> },
    Poll { task: Key },
    Stop { task: Key },
    Question,
    Plan { text: Text },
    Other { tool: Text },
}

enum Awaited {
    BuiltInOutput { sets_task: bool },
    ShellOutput(usize),
}

impl Fold {
    pub(super) fn enter_subagent_log(&mut self, id: &str) {
        self.subagent = None;
        self.sought_subagents.insert(id.into());
        self.logged_subagents.insert(id.into());
    }

    /// A subagent that a result has named, and whose records have not been seen.
    pub(super) fn next_unread_subagent(&mut self) -> Option<Box<str>> {
        let unread = std::iter::from_fn(|| self.named_subagents.pop_front())
            .find(|id| self.sought_subagents.insert(id.clone()));
        unread.filter(|_| self.chains.is_empty())
    }

    pub(super) fn is_relayed(&self, subagent: &str) -> bool {
        self.relayed.contains_key(subagent)
    }

    /// Takes the copies for each subagent that has no records of its own.
    pub(super) fn finish(mut self) -> Recorder {
        for (id, records) in std::mem::take(&mut self.relayed) {
            if !self.logged_subagents.contains(&id) && self.chains.is_empty() {
                let agent = self.recorder.add_subagent(records[0].2.time);
                self.recorder.agents[agent as usize].comes_last = true;
                for (log, line, record) in records {
                    if self.is_new(&record) {
                        self.take_for(Some(agent), log, line, record);
                    }
                }
            }
        }
        self.recorder.trace.prompts.extend(std::mem::take(&mut self.queue).into_prompts());
        self.set_plan_files_aside();
        self.recorder
    }

    /// A draft is no part of the change, unless the project keeps its plans.
    fn set_plan_files_aside(&mut self) {
        let trace = &mut self.recorder.trace;
        let project = trace.source.cwd.as_deref().unwrap_or_default();
        let is_plan = |path: &str| {
            self.plan_files.contains(path)
                && (paths::within(project, path).is_none() || path.contains("/.claude/plans/"))
        };
        let drafts = trace.edits.extract_if(.., |edit| is_plan(&edit.path));
        trace.asides.extend(drafts.map(|edit| Aside { step: edit.step, text: edit.hunks }));
    }

    pub(super) fn take(&mut self, log: u32, records: &mut Batch<Record>) {
        records.retain(|(_, record)| record.relayed_for.is_some() || self.is_new(record));
        for (line, mut record) in records.drain(..) {
            match record.relayed_for.take() {
                Some(id) => self.relayed.entry(id).or_default().push((log, line, record)),
                None => self.take_for(None, log, line, record),
            }
        }
    }

    fn is_new(&mut self, record: &Record) -> bool {
        record.uuid.is_none_or(|uuid| self.seen.insert(uuid))
    }

    fn take_for(&mut self, agent: Option<u32>, log: u32, line: u32, record: Record) {
        let identity = record.uuid.map_or(0, |uuid| key_of_both(uuid, record.time));
        let is_queue = matches!(record.parts.first(), Some(Part::Queue(_)));
        let agent = agent.or(is_queue.then_some(MAIN_AGENT));
        let place = Place {
            agent: agent.unwrap_or_else(|| self.agent_of(log, &record)),
            log,
            line,
            time: record.time,
            identity,
        };
        let source = &mut self.recorder.trace.source;
        if source.cwd.is_none() && !record.cwd.is_empty() {
            source.cwd = Some(record.cwd.clone());
        }
        if let (Some(about), MAIN_LOG) = (record.about, log) {
            source.client_version = about.version.or(source.client_version.take());
            source.git.branch = about.branch.or(source.git.branch.take());
            source.id = about.session.unwrap_or_else(|| std::mem::take(&mut source.id));
        }
        for part in record.parts {
            let awaited = self.awaited.take();
            match part {
                Part::Queue(operation) => {
                    self.awaited = awaited;
                    self.queue(place, operation);
                }
                Part::Words(words) => self.words(place, words, awaited, record.parent, &record.cwd),
                Part::Statement(text) => {
                    let moment = self.recorder.moment(place);
                    self.recorder.statement(moment, text);
                }
                Part::Call(id, call) => self.call(place, id, call, &record.cwd),
                Part::Reply(id, reply) => self.reply(place, id, reply, &record.cwd),
                Part::Attached { path, contents } => {
                    let moment = self.recorder.moment(place);
                    self.recorder.read(moment, path, contents);
                }
            }
        }
    }

    fn agent_of(&mut self, log: u32, record: &Record) -> u32 {
        if log != MAIN_LOG {
            return *self.subagent.get_or_insert_with(|| self.recorder.add_subagent(record.time));
        }
        if *self.is_subagents_own.get_or_insert(record.sidechain) || !record.sidechain {
            return MAIN_AGENT;
        }
        let known = record.parent.and_then(|parent| self.chains.get(&parent).copied());
        let agent = known.unwrap_or_else(|| self.recorder.add_subagent(record.time));
        self.chains.extend(record.uuid.map(|uuid| (uuid, agent)));
        agent
    }

    fn queue(&mut self, place: Place, operation: Operation) {
        match operation {
            Operation::Notice(notice) => self.tasks.notice(&mut self.recorder, place, *notice),
            _ if place.log != MAIN_LOG => {}
            Operation::Typed { key, text } => self.queue.add(key, place, text),
            Operation::Delivered(key) => self.queue.deliver(&mut self.recorder, key, place.time),
            Operation::Withdrawn(key) => drop(self.queue.take(key)),
        }
    }

    fn words(
        &mut self,
        place: Place,
        words: Words,
        awaited: Option<Awaited>,
        parent: Option<Key>,
        cwd: &Arc<str>,
    ) {
        match (words, awaited) {
            (Words::Notice(notice), _) => self.tasks.notice(&mut self.recorder, place, *notice),
            _ if place.agent != MAIN_AGENT => {}
            (Words::Prompt { text, is_users: false, .. }, _) => {
                let moment = self.recorder.moment(place);
                self.recorder.false_prompt(moment, text);
            }
            (Words::Prompt { text, key, mid_turn: true, .. }, _) => {
                self.queue.forget(key);
                self.prompt(place, PromptKind::MidTurn, text, None)
            }
            (Words::Prompt { text, key, .. }, _) => {
                self.queue.forget(key);
                self.queue.end_turn();
                self.prompt(place, PromptKind::Typed, text, parent)
            }
            (Words::Plan { text, is_prompt }, _) => self.recorder.plan(place, text, is_prompt),
            (Words::SlashCommand { text, may_be_built_in, sets_task }, _) => {
                self.prompt(place, PromptKind::Typed, text, parent);
                self.awaited = may_be_built_in.then_some(Awaited::BuiltInOutput { sets_task });
            }
            (Words::BuiltInOutput, Some(Awaited::BuiltInOutput { sets_task })) => {
                if let Some(prompt) = self.recorder.retract_last_prompt().filter(|_| sets_task) {
                    let typed_at = Place { line: prompt.step.line, ..place };
                    let step = self.recorder.insert(typed_at, Series::Prompt);
                    self.recorder.trace.prompts.push(Prompt { step, ..prompt });
                }
            }
            (Words::Shell(line), _) => {
                let index = self.recorder.start_command(place, line, cwd.clone());
                self.recorder.command(index).by_user = true;
                self.awaited = Some(Awaited::ShellOutput(index));
            }
            (Words::ShellOutput(text), Some(Awaited::ShellOutput(index))) => {
                self.recorder.append_output(index, text)
            }
            (Words::BuiltInOutput | Words::ShellOutput(_), _) => {}
        }
    }

    fn prompt(&mut self, place: Place, kind: PromptKind, text: Text, parent: Option<Key>) {
        let moment = self.recorder.moment(place);
        if let Some(sibling) = parent.and_then(|parent| self.prompts.insert(parent, moment.order)) {
            self.recorder.rewound.push(sibling..moment.order);
        }
        self.recorder.prompt(moment, kind, text);
    }

    fn call(&mut self, place: Place, id: Key, call: Call, cwd: &Arc<str>) {
        let recorder = &mut self.recorder;
        let pending = match call {
            Call::Shell(line) => Pending::Command(recorder.start_command(place, line, cwd.clone())),
            Call::Monitor(line) => {
                let step = recorder.insert(place, Series::Command);
                Pending::Command(recorder.start_command_at(step, line, cwd.clone()))
            }
            Call::Message(text) => {
                if place.agent == MAIN_AGENT {
                    let step = recorder.insert(place, Series::Statement);
                    recorder.trace.statements.push(Statement { step, text });
                }
                Pending::Other { tool: Text::Inline("SendUserMessage".into()) }
            }
            Call::Edit { path, form, text } => {
                let hunks = Text::requested(form, text);
                Pending::Edit { step: recorder.step(place, Series::Edit), path, hunks }
            }
            Call::Read { path } => Pending::Read { moment: recorder.moment(place), path },
            Call::Lookup { tool, request, deed } => {
                Pending::Lookup { step: recorder.step(place, Series::Lookup), tool, request, deed }
            }
            Call::Poll { task } => Pending::Poll { task },
            Call::Stop { task } => Pending::Stop { task },
            Call::Question => Pending::Question,
            Call::Plan { text, draft } => {
                self.plan_files.extend(draft);
                Pending::Plan { text }
            }
            Call::Other { tool } => Pending::Other { tool },
        };
        self.pending.insert(id, pending);
    }

    fn reply(&mut self, place: Place, id: Key, Reply { verdict, text, extra }: Reply, cwd: &str) {
        let Some(pending) = self.pending.remove(&id) else { return };
        match (pending, verdict) {
            (Pending::Command(index), Verdict::Ran(outcome)) => {
                self.command_result(place, (id, index), outcome, text, extra)
            }
            (Pending::Command(index), Verdict::Error) => {
                self.recorder.refuse_command(index, false, text)
            }
            (Pending::Command(index), Verdict::Cancelled) => self.recorder.cancel_command(index),
            (pending, Verdict::Refused { by_user }) => self.refusal(place, pending, by_user, text),
            (Pending::Lookup { step, tool, request, deed }, _) => {
                let failed = !matches!(verdict, Verdict::Ran(Outcome::Exited(0)));
                if let Some(deed) = deed.filter(|_| matches!(verdict, Verdict::Ran(_))) {
                    self.recorder.deed(place, *deed, cwd, text.clone(), failed);
                }
                self.recorder.lookup(step, tool, request, text, failed);
            }
            (pending, Verdict::Ran(Outcome::Exited(0))) => {
                self.success(place, pending, text, extra)
            }
            _ => {}
        }
    }

    fn command_result(
        &mut self,
        place: Place,
        (call, index): (Key, usize),
        outcome: Outcome,
        output: Text,
        extra: Extra,
    ) {
        self.recorder.end_command(index, outcome, place);
        let command = self.recorder.command(index);
        command.in_background = matches!(extra, Extra::Backgrounded { .. });
        match (extra, &command.effects.reads[..]) {
            (Extra::Backgrounded { task }, _) => {
                self.tasks.add(task, call, index);
                // A monitor's answer is all advice to the agent.
                if command.step.id.is_inserted() {
                    return;
                }
            }
            (Extra::Lines(lines), [only]) if command.effects.checks.is_empty() => {
                if let Some(task) = tasks::writer_of(&only.path) {
                    self.update_task(place, task, Outcome::Unknown, lines);
                }
            }
            _ => {}
        }
        self.recorder.append_output(index, output);
    }

    fn success(&mut self, place: Place, pending: Pending, text: Text, extra: Extra) {
        match (pending, extra) {
            (Pending::Edit { step, path, hunks }, Extra::Edited { created: true, .. }) => {
                self.recorder.edit(step, path, Change::Created, hunks);
            }
            (Pending::Edit { step, path, .. }, Extra::Edited { hunks, .. })
            | (Pending::Edit { step, path, hunks }, _) => {
                self.recorder.edit(step, path, Change::Modified, hunks);
            }
            (Pending::Read { moment, path }, extra) => {
                if let (Some(task), Extra::Lines(lines)) = (tasks::writer_of(&path), extra) {
                    self.update_task(place, task, Outcome::Unknown, lines);
                }
                self.recorder.read(moment, path, text)
            }
            (Pending::Poll { task }, Extra::Polled(outcome)) => {
                self.update_task(place, task, outcome, text)
            }
            // In a subagent's log a result has no details.
            (Pending::Poll { task }, Extra::Lines(lines)) => {
                self.update_task(place, task, Outcome::Unknown, lines)
            }
            (Pending::Stop { task }, _) => {
                self.update_task(place, task, Outcome::Stopped(None), Text::Empty)
            }
            (Pending::Question, _) => self.prompt(place, PromptKind::Answer, text, None),
            (Pending::Plan { .. }, Extra::Plan(text)) | (Pending::Plan { text }, _) => {
                self.recorder.plan(place, text, false)
            }
            (_, Extra::Subagent(id)) => self.named_subagents.push_back(id),
            _ => {}
        }
    }

    fn update_task(&mut self, place: Place, task: Key, outcome: Outcome, output: Text) {
        self.tasks.update(&mut self.recorder, place, task, (outcome, output));
    }

    fn refusal(&mut self, place: Place, pending: Pending, by_user: bool, reason: Text) {
        let (step, call) = match pending {
            // A refused monitor has always counted as an outside call.
            Pending::Command(index) if self.recorder.command(index).step.id.is_inserted() => {
                self.recorder.never_ran.push(index);
                (None, self.recorder.command(index).line.clone())
            }
            Pending::Command(index) => return self.recorder.refuse_command(index, by_user, reason),
            Pending::Edit { step, path, .. } => (Some(step), Text::Inline(path)),
            Pending::Lookup { step, tool, .. } => (Some(step), Text::Inline(tool)),
            Pending::Read { path, .. } => (None, Text::Inline(format!("Read {path}").into())),
            Pending::Other { tool } => (None, tool),
            Pending::Question => (None, Text::Inline("AskUserQuestion".into())),
            Pending::Plan { .. } => (None, Text::Inline("ExitPlanMode".into())),
            Pending::Poll { .. } | Pending::Stop { .. } => return,
        };
        let step = step.unwrap_or_else(|| self.recorder.step(place, Series::Lookup));
        self.recorder.refuse(step, call, by_user, reason);
    }
}
