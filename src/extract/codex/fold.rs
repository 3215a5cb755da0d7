//! Pairs one thread's calls, outputs and events, and tells the recorder what happened.
//!
//! A call may be told of by its output, by an event, or by both in either order. That is
//! decided per call, not per file: a migrated log mixes the two.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code_mode::{RunningScript, Scripts};
use super::commands::Commands;
use super::goals::Goals;
use super::output::{News, Output};
use super::record::{About, Event, Lookup, Record, UserShell};
use super::repeats::Repeats;
use super::status::Status;
use super::tools::{Call, Execution, FileChange, PatchResult};
use super::words::{Message, PlanStep, Voice};
use crate::extract::command_line::{Key, key_of, key_of_both};
use crate::extract::jsonl::{Batch, MAIN_LOG};
use crate::extract::mcp::Deed;
use crate::extract::patch::{self, PatchedFile};
use crate::extract::recorder::{MAIN_AGENT, Moment, Place, Recorder};
use crate::trace::{Aside, Outcome, Prompt, PromptKind, Series, Step, Text};

/// The part of one log that belongs to a thread.
pub(super) struct Stretch {
    pub log: u32,
    pub own: Range<u64>,
    /// The ordinal from which the user undid its turns.
    pub undone_from: u64,
}

impl Stretch {
    fn owns(&self, record: &Record) -> bool {
        record.ordinal.is_none_or(|it| self.own.contains(&it) || (it == 0 && record.is_context()))
    }
}

#[derive(Default)]
pub(super) struct Fold {
    commands: Commands,
    agent: u32,
    repeats: Repeats,
    pending: FxHashMap<Key, Pending>,
    /// Direct calls to outside tools, which an event may tell of again.
    lookups: FxHashSet<Key>,
    scripts: Scripts,
    /// The line of a user's command whose event has come and whose message has not.
    user_shell: Option<Key>,
    /// What was said, by the model's copies; `None` once an event has announced a prompt.
    unannounced: Option<Vec<(Moment, Voice, Text)>>,
    /// The orders of the prompts that have not been undone.
    turns: Vec<u32>,
    undone_since: Option<u32>,
    proposed_plan: Option<Text>,
    /// Of the thread that the history began in, and of all its records so far.
    history: Key,
    has_begun: bool,
    goals: Goals,
    subagents: Vec<Subagent>,
}

pub(super) struct Subagent {
    pub thread: Box<str>,
    pub started: i64,
    /// Only an event that the first release did not know names it.
    pub is_late: bool,
}

/// A call that has no output yet.
enum Pending {
    Command(usize),
    Poll(usize),
    Patch { step: Step, files: Vec<PatchedFile>, folder: Arc<str> },
    Script(Box<RunningScript>),
    Read { moment: Moment, path: Arc<str> },
    Lookup { step: Step, tool: Arc<str>, request: Text, deed: Option<Box<Deed>> },
    Questions(Vec<(Option<Key>, Text)>),
    Other,
}

impl Fold {
    pub(super) fn new(recorder: Recorder, agent: u32) -> Self {
        let mut fold = Self { agent, unannounced: Some(Vec::new()), ..Self::default() };
        fold.commands.recorder = recorder;
        fold
    }

    pub(super) fn take(&mut self, stretch: &Stretch, records: &mut Batch<Record>) {
        records.retain(|(line, it)| stretch.owns(it) && !self.repeats.is_repeat(it, *line));
        records.drain(..).for_each(|(line, record)| self.take_one(stretch, line, record));
    }

    fn take_one(&mut self, stretch: &Stretch, line: u32, record: Record) {
        if record.ordinal.is_some_and(|ordinal| ordinal >= stretch.undone_from) {
            self.undone_since.get_or_insert(self.commands.recorder.now());
        }
        if !record.is_context() {
            (self.history, self.has_begun) = (key_of_both(self.history, record.payload_key), true);
        }
        let place = Place {
            agent: self.agent,
            log: stretch.log,
            line,
            time: record.time,
            identity: self.history,
        };
        match record.event {
            Event::Context { cwd, about } => {
                about.into_iter().for_each(|about| self.about(place, *about));
                self.enter(cwd);
            }
            Event::Message(Message { voice, text, announced, plan }) => {
                self.said(place, voice, text.clone(), announced);
                plan.into_iter()
                    .filter(|_| announced)
                    .for_each(|plan| self.plan(place, plan, &text));
            }
            Event::Goal(goal) => self.goals.update(&mut self.commands.recorder, place, goal),
            Event::UserShell(shell) => self.user_shell(place, *shell),
            Event::Call(id, call) => {
                let pending = self.call(place, id, call);
                self.pending.insert(id, pending);
            }
            Event::Output(id, output) => self.output(place, id, output),
            Event::Execution(execution) => self.execution(place, *execution),
            Event::FileChange(change) => self.file_change(place, change),
            Event::Lookup(lookup) => self.lookup(place, *lookup),
            Event::Subagents(threads) => {
                threads.into_iter().for_each(|thread| self.subagent(place, thread, false))
            }
            Event::LateSubagent(thread) => self.subagent(place, thread, true),
            Event::RolledBack { turns } => {
                let first = self.turns.drain(self.turns.len().saturating_sub(turns)..).next();
                self.commands
                    .recorder
                    .rewound
                    .extend(first.map(|first| first..self.commands.recorder.now()));
            }
        }
    }

    pub(super) fn leave_log(&mut self) {
        let now = self.commands.recorder.now();
        self.commands.recorder.rewound.extend(self.undone_since.take().map(|since| since..now));
    }

    /// Returns the subagents that the thread started.
    pub(super) fn finish(mut self) -> (Recorder, Vec<Subagent>) {
        let recorder = &mut self.commands.recorder;
        let announced_replies = !recorder.trace.statements.is_empty();
        for (moment, voice, text) in self.unannounced.take().unwrap_or_default() {
            match voice {
                Voice::User(_) => recorder.prompt(moment, PromptKind::Typed, text),
                Voice::Client(_) => recorder.false_prompt(moment, text),
                Voice::Agent if !announced_replies => recorder.statement(moment, text),
                Voice::Agent | Voice::Attachments => {}
            }
        }
        recorder.trace.prompts.extend(self.goals.into_prompts());
        let unfinished = self.pending.drain().filter_map(|(_, call)| {
            if let Pending::Script(script) = call { Some(script) } else { None }
        });
        let unfinished: Vec<_> = unfinished.chain(self.scripts.take_waiting()).collect();
        unfinished.into_iter().for_each(|script| self.scripts.abandon(&mut self.commands, &script));
        let mut named = FxHashSet::default();
        self.subagents.sort_by_key(|subagent| subagent.is_late);
        self.subagents.retain(|subagent| named.insert(subagent.thread.clone()));
        (self.commands.recorder, self.subagents)
    }

    fn about(&mut self, place: Place, About { version, thread, git }: About) {
        // A legacy fork has its own header, then a copy of its parent's log.
        if !self.has_begun {
            self.history = key_of(&thread);
        }
        let source = &mut self.commands.recorder.trace.source;
        if self.agent == MAIN_AGENT {
            source.client_version = version.or(source.client_version.take());
        }
        if place.log == MAIN_LOG && source.id.is_empty() {
            (source.id, source.git) = (thread, git);
        } else if place.log == MAIN_LOG && source.id == thread {
            source.git.branch = git.branch.or(source.git.branch.take());
        }
    }

    fn enter(&mut self, cwd: Arc<str>) {
        if !cwd.is_empty() {
            self.commands.recorder.trace.source.cwd.get_or_insert_with(|| cwd.clone());
            self.commands.cwd = cwd;
        }
    }

    fn plan(&mut self, place: Place, step: PlanStep, message: &Text) {
        let recorder = &mut self.commands.recorder;
        match (step, self.proposed_plan.take()) {
            (PlanStep::Proposes, _) => self.proposed_plan = Some(message.clone()),
            (PlanStep::Approves, Some(plan)) => recorder.plan(place, plan, false),
            (PlanStep::Approves, None) => {}
            (PlanStep::Holds(plan), _) => recorder.plan(place, *plan, true),
        }
    }

    fn said(&mut self, place: Place, mut voice: Voice, text: Text, announced: bool) {
        let recorder = &mut self.commands.recorder;
        match &mut voice {
            Voice::User(key) => self.goals.note_prompt(*key),
            Voice::Client(goal) => {
                goal.take().into_iter().for_each(|goal| self.goals.update(recorder, place, *goal))
            }
            Voice::Agent | Voice::Attachments => {}
        }
        let moment = recorder.moment(place);
        match voice {
            _ if !announced => {
                return self.unannounced.as_mut().map_or((), |all| all.push((moment, voice, text)));
            }
            Voice::Agent => return recorder.statement(moment, text),
            Voice::Attachments => {
                if place.agent == MAIN_AGENT {
                    let step = recorder.insert(place, Series::Prompt);
                    recorder.trace.prompts.push(Prompt { step, kind: PromptKind::Typed, text });
                }
                return self.turns.push(moment.order);
            }
            Voice::User(_) => recorder.prompt(moment, PromptKind::Typed, text),
            Voice::Client(_) => recorder.false_prompt(moment, text),
        }
        self.unannounced = None;
        self.turns.push(moment.order);
    }

    /// Puts each answer after its own question: the client writes them in no fixed order.
    fn answered(&mut self, place: Place, asked: Vec<(Option<Key>, Text)>, news: News, all: Text) {
        let moment = self.commands.recorder.moment(place);
        let answers = match news {
            News::Answers(answers) if !answers.is_empty() => answers,
            _ => return self.commands.recorder.false_prompt(moment, all),
        };
        let pairs = asked.iter().enumerate().flat_map(|(index, (id, question))| {
            let answer = match id {
                Some(id) => answers.iter().find(|(question, _)| question == id),
                None => answers.get(index),
            };
            std::iter::once(question).chain(answer.map(|(_, answer)| answer))
        });
        let quotes =
            pairs.filter_map(|it| if let Text::Logged(it) = it { Some(*it) } else { None });
        self.commands.recorder.prompt(moment, PromptKind::Answer, Text::Joined(quotes.collect()));
    }

    fn lookup(&mut self, place: Place, lookup: Lookup) {
        let Lookup { id, tool, request, response, failed, deed } = lookup;
        let is_direct = id.is_some_and(|id| self.lookups.remove(&id));
        // An output that came first has told of the deed.
        let deed = match id.and_then(|id| self.pending.get_mut(&id)) {
            Some(Pending::Lookup { deed, .. }) => deed.take(),
            _ => deed.filter(|_| !is_direct),
        };
        let recorder = &mut self.commands.recorder;
        if is_direct {
            // Its call and its output tell of it.
        } else if let Some(index) = self.scripts.claim_lookup(&recorder.trace.lookups, &tool) {
            // Stored bundles have counted a call twice if its name has a dot.
            if tool.contains('.') {
                let step = recorder.step(place, Series::Lookup);
                recorder.trace.asides.push(Aside { step, text: response.clone() });
            }
            let told = &mut recorder.trace.lookups[index];
            (told.request, told.response, told.failed) = (request, response.clone(), failed);
        } else {
            let step = recorder.step(place, Series::Lookup);
            recorder.lookup(step, tool, request, response.clone(), failed);
        }
        self.deed(place, deed, response, failed);
    }

    fn deed(&mut self, place: Place, deed: Option<Box<Deed>>, answer: Text, failed: bool) {
        if let Some(deed) = deed {
            self.commands.recorder.deed(place, *deed, &self.commands.cwd, answer, failed);
        }
    }

    fn subagent(&mut self, place: Place, thread: Box<str>, is_late: bool) {
        self.subagents.push(Subagent { thread, started: place.time, is_late });
    }

    fn user_shell(&mut self, place: Place, UserShell { line, status, output }: UserShell) {
        if self.user_shell.take() != Some(line.key) && self.agent == MAIN_AGENT {
            let index =
                self.commands.recorder.start_command(place, line, self.commands.cwd.clone());
            self.commands.recorder.command(index).by_user = true;
            self.commands.update(place, index, status, output);
        }
    }

    fn call(&mut self, place: Place, id: Key, call: Call) -> Pending {
        match call {
            Call::Shell(shell) => {
                let index = self.commands.start(place, shell);
                self.commands.by_key.insert(id, index);
                Pending::Command(index)
            }
            Call::Patch { files, folder } => Pending::Patch {
                step: self.commands.recorder.step(place, Series::Edit),
                files,
                folder: self.commands.folder(&folder),
            },
            Call::Poll { session, typed } => {
                self.commands.poll(place, session, typed).map_or(Pending::Other, Pending::Poll)
            }
            Call::Script(script) => {
                self.goals.is_agents_turn |=
                    script.calls.iter().any(|it| matches!(it.call, Some(Call::SetsGoal)));
                Pending::Script(self.scripts.start(&mut self.commands, place, *script))
            }
            Call::WaitForScript { cell } => {
                self.scripts.resume(cell).map_or(Pending::Other, Pending::Script)
            }
            Call::Read { path } => Pending::Read {
                moment: self.commands.recorder.moment(place),
                path: self.commands.folder(&path),
            },
            Call::Lookup { tool, request, deed } => {
                self.lookups.insert(id);
                Pending::Lookup {
                    step: self.commands.recorder.step(place, Series::Lookup),
                    tool,
                    request,
                    deed,
                }
            }
            Call::Questions(asked) => Pending::Questions(asked),
            Call::SetsGoal => {
                self.goals.is_agents_turn = true;
                Pending::Other
            }
            Call::Other => Pending::Other,
        }
    }

    fn output(&mut self, place: Place, id: Key, Output { status, text, news }: Output) {
        let Some(pending) = self.pending.remove(&id) else { return };
        match (pending, news) {
            // A poll that went wrong says nothing of its command.
            (Pending::Poll(_), _) if matches!(status, Status::Plain | Status::Refused { .. }) => {}
            (Pending::Command(index) | Pending::Poll(index), _) => {
                self.commands.update(place, index, status, text)
            }
            (Pending::Patch { step, files, folder }, news) => {
                let result = match (news, status) {
                    (News::PatchApplied, _) => PatchResult::Applied,
                    (News::PatchBroke(error), _) => PatchResult::Broke(error),
                    (_, Status::Refused { by_user }) => {
                        return self.refuse_patch(step, &files, by_user, text);
                    }
                    _ => return,
                };
                self.apply_patch(step, files, None, &folder, result);
            }
            (Pending::Script(script), News::Script(output)) => {
                self.scripts.go_on(&mut self.commands, place, script, *output)
            }
            (Pending::Script(script), _) => self.scripts.abandon(&mut self.commands, &script),
            (Pending::Read { moment, path }, _) => self.commands.recorder.read(moment, path, text),
            (Pending::Lookup { step, tool, .. }, _)
                if status == (Status::Refused { by_user: true }) =>
            {
                self.commands.recorder.refuse(step, Text::Inline(tool), true, text);
            }
            (Pending::Lookup { step, tool, request, deed }, news) => {
                let refused = matches!(status, Status::Refused { .. });
                self.commands.recorder.lookup(step, tool, request, text.clone(), refused);
                self.deed(place, deed.filter(|_| !refused), text, matches!(news, News::Error));
            }
            (Pending::Questions(asked), news) => {
                if matches!(text, Text::Logged(_)) {
                    self.answered(place, asked, news, text);
                }
            }
            (_, News::Subagent(thread)) => self.subagent(place, thread, false),
            _ => {}
        }
    }

    fn execution(&mut self, place: Place, execution: Execution) {
        let Execution { id, session, line, cwd, status, output, by_user } = execution;
        self.user_shell = by_user.then_some(line.key);
        let by_session = session.and_then(|session| self.commands.by_key.remove(&session));
        let known = self
            .commands
            .by_key
            .remove(&id)
            .or(by_session)
            .filter(|index| !self.commands.reported.contains(index));
        let scripted = self.scripts.claim(line.key, known);
        // A script's commands were noted all at once; their events tell the true order.
        if let Some(index) = scripted.filter(|&index| index >= self.scripts.first_of_running) {
            self.commands.recorder.postpone(index, place);
        }
        let known = scripted.or(known);
        let index =
            known.unwrap_or_else(|| self.commands.recorder.start_command(place, line, cwd.clone()));
        let command = self.commands.recorder.command(index);
        // An output may already have told that it was refused, or how it was stopped.
        let status = if let Outcome::Stopped(_) = command.outcome { Status::Plain } else { status };
        (command.output, command.by_user) = (Text::Empty, by_user);
        if !cwd.is_empty() {
            command.cwd = cwd;
        }
        self.scripts.note_reported(status);
        self.commands.update(place, index, status, output);
        self.commands.reported.insert(index);
    }

    fn file_change(&mut self, place: Place, FileChange { id, files, result }: FileChange) {
        let (step, in_order) = match self.pending.remove(&id) {
            Some(Pending::Patch { step, files, .. }) => (step, files),
            other => {
                self.pending.extend(other.map(|pending| (id, pending)));
                (self.commands.recorder.step(place, Series::Edit), self.scripts.patch_of(&files))
            }
        };
        let files = patch::with_repeats(files, &in_order);
        self.apply_patch(step, files, Some(&in_order), &self.commands.cwd.clone(), result);
    }

    /// `in_order` has the files as the patch names them, if `files` does not.
    fn apply_patch(
        &mut self,
        step: Step,
        mut files: Vec<PatchedFile>,
        in_order: Option<&[PatchedFile]>,
        folder: &str,
        result: PatchResult,
    ) {
        match result {
            PatchResult::Applied => {}
            PatchResult::Declined => return self.refuse_patch(step, &files, true, Text::Empty),
            PatchResult::Broke(_) if in_order.is_some_and(<[_]>::is_empty) && files.len() > 1 => {
                return self.commands.recorder.gap(format!(
                    "the patch on line {} failed, and may have changed some of its files",
                    step.line
                ));
            }
            PatchResult::Broke(error) => {
                let written = patch::written_before(in_order.unwrap_or(&files), &error).to_vec();
                files.retain(|file| written.iter().any(|earlier| earlier.is_at(&file.path)));
            }
        }
        self.commands.recorder.patch(step, files, folder);
    }

    fn refuse_patch(&mut self, step: Step, files: &[PatchedFile], by_user: bool, reason: Text) {
        let paths: Vec<_> = files.iter().map(|file| &*file.path).collect();
        self.commands.recorder.refuse(step, Text::Inline(paths.join(", ").into()), by_user, reason);
    }
}
