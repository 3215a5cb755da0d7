//! Pairs one thread's calls, outputs and events, and tells the recorder what happened.
//!
//! A call may be told of by its output, by an event, or by both in either order. That is
//! decided per call, not per file: a migrated log mixes the two.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::output::{News, Output, Status};
use super::patch::{self, PatchedFile};
use super::record::{Event, Record};
use super::repeats::Repeats;
use super::scripts::{RunningScript, Scripts};
use super::tools::{Call, Execution, FileChange, PatchResult, Shell};
use crate::extract::paths::resolve;
use crate::extract::reading::{CommandLine, Key};
use crate::extract::recorder::{MAIN_AGENT, Moment, Place, Recorder};
use crate::trace::{Outcome, PromptKind, Series, Step, Text};

/// The part of one log that belongs to a thread.
pub(super) struct Stretch {
    pub log: u32,
    pub own: Range<u64>,
    /// The ordinal from which the user undid its turns.
    pub undone_from: u64,
}

pub(super) struct Fold<'r> {
    pub recorder: &'r mut Recorder,
    agent: u32,
    pub cwd: Arc<str>,
    repeats: Repeats,
    pending: FxHashMap<Key, Pending>,
    /// Commands by the id of their call and of their session, until their event comes.
    pub commands: FxHashMap<Key, usize>,
    /// Commands that an event has told of. It is fuller than any output.
    pub reported: FxHashSet<usize>,
    /// Commands that started a shell to type into.
    shells: FxHashSet<usize>,
    /// Direct calls to outside tools, which an event may tell of again.
    lookups: FxHashSet<Key>,
    pub scripts: Scripts,
    /// The line of a user's command whose event has come and whose message has not.
    user_shell: Option<Key>,
    /// What was said, by the model's copies; `None` once an event has announced a prompt.
    unannounced: Option<Vec<(Moment, bool, Text)>>,
    /// The orders of the prompts that have not been undone.
    turns: Vec<u32>,
    undone_since: Option<u32>,
    subagents: Vec<(Box<str>, i64)>,
}

/// A call that has no output yet.
pub(super) enum Pending {
    Command(usize),
    Poll(usize),
    Patch { step: Step, files: Vec<PatchedFile>, folder: Arc<str> },
    Script(Box<RunningScript>),
    Read { moment: Moment, path: Arc<str> },
    Lookup { step: Step, tool: Arc<str>, request: Text },
    Question { asked: Text },
    Other,
}

impl<'r> Fold<'r> {
    pub(super) fn new(recorder: &'r mut Recorder, agent: u32) -> Self {
        let (cwd, repeats, pending, commands, reported, shells, lookups, scripts, turns, subagents) =
            Default::default();
        let (user_shell, undone_since, unannounced) = (None, None, Some(Vec::new()));
        Self {
            recorder,
            agent,
            cwd,
            repeats,
            pending,
            commands,
            reported,
            shells,
            lookups,
            scripts,
            user_shell,
            unannounced,
            turns,
            undone_since,
            subagents,
        }
    }

    pub(super) fn take(&mut self, stretch: &Stretch, line: u32, record: Record) {
        let is_context = matches!(record.event, Event::Context { .. });
        let is_own = record
            .ordinal
            .is_none_or(|ordinal| stretch.own.contains(&ordinal) || (is_context && ordinal == 0));
        if !is_own || self.repeats.is_repeat(&record, line) {
            return;
        }
        if record.ordinal.is_some_and(|ordinal| ordinal >= stretch.undone_from) {
            self.undone_since.get_or_insert(self.recorder.now());
        }
        let place = Place { agent: self.agent, log: stretch.log, line, time: record.time };
        match record.event {
            Event::Context { cwd, version } => self.context(cwd, version),
            Event::Speech { by_user, text, announced } => {
                self.speech(place, by_user, text, announced)
            }
            Event::UserShell { line, status, output } => {
                self.user_shell(place, line, status, output)
            }
            Event::Call(id, call) => {
                let pending = self.call(place, id, call);
                self.pending.insert(id, pending);
            }
            Event::Output(id, output) => self.output(place, id, output),
            Event::Execution(execution) => self.execution(place, *execution),
            Event::FileChange(change) => self.file_change(place, change),
            Event::Lookup { id, tool, request, response, failed } => {
                if !id.is_some_and(|id| self.lookups.remove(&id))
                    && !self.scripts.reports_lookup(&tool)
                {
                    let step = self.recorder.step(place, Series::Lookup);
                    self.recorder.lookup(step, tool, request, response, failed);
                }
            }
            Event::Subagents(threads) => {
                self.subagents.extend(threads.into_iter().map(|thread| (thread, place.time)))
            }
            Event::RolledBack { turns } => {
                let first = self.turns.drain(self.turns.len().saturating_sub(turns)..).next();
                self.recorder.rewound.extend(first.map(|first| first..self.recorder.now()));
            }
        }
    }

    pub(super) fn leave_log(&mut self) {
        let now = self.recorder.now();
        self.recorder.rewound.extend(self.undone_since.take().map(|since| since..now));
    }

    /// Returns the subagents that the thread started, each with its time.
    pub(super) fn finish(mut self) -> Vec<(Box<str>, i64)> {
        let announced_replies = !self.recorder.trace.statements.is_empty();
        for (moment, by_user, text) in self.unannounced.take().unwrap_or_default() {
            if by_user {
                self.recorder.prompt(moment, PromptKind::Typed, text);
            } else if !announced_replies {
                self.recorder.statement(moment, text);
            }
        }
        let unfinished = self.pending.drain().filter_map(|(_, call)| {
            if let Pending::Script(script) = call { Some(script) } else { None }
        });
        let unfinished: Vec<_> = unfinished.chain(self.scripts.take_waiting()).collect();
        unfinished.into_iter().for_each(|script| self.abandon_script(&script));
        let mut named = FxHashSet::default();
        self.subagents.retain(|(thread, _)| named.insert(thread.clone()));
        self.subagents
    }

    fn context(&mut self, cwd: Arc<str>, version: Option<Box<str>>) {
        let source = &mut self.recorder.trace.source;
        if let (Some(version), MAIN_AGENT) = (version, self.agent) {
            source.client_version = Some(version.into());
        }
        if !cwd.is_empty() {
            source.cwd.get_or_insert_with(|| cwd.clone());
            self.cwd = cwd;
        }
    }

    fn speech(&mut self, place: Place, by_user: bool, text: Text, announced: bool) {
        let moment = self.recorder.moment(place);
        match (announced, by_user) {
            (false, _) => self
                .unannounced
                .iter_mut()
                .for_each(|said| said.push((moment, by_user, text.clone()))),
            (true, false) => self.recorder.statement(moment, text),
            (true, true) => {
                self.unannounced = None;
                self.turns.push(moment.order);
                self.recorder.prompt(moment, PromptKind::Typed, text);
            }
        }
    }

    fn user_shell(&mut self, place: Place, line: CommandLine, status: Status, output: Text) {
        if self.user_shell.take() != Some(line.key) && self.agent == MAIN_AGENT {
            let index = self.recorder.start_command(place, line, self.cwd.clone());
            self.recorder.command(index).by_user = true;
            self.update_command(index, status, output);
        }
    }

    pub(super) fn folder(&self, relative: &str) -> Arc<str> {
        if relative.is_empty() || *relative == *self.cwd {
            self.cwd.clone()
        } else {
            resolve(&self.cwd, relative)
        }
    }

    pub(super) fn start_command(&mut self, place: Place, shell: Shell) -> usize {
        let cwd = self.folder(&shell.folder);
        let index = self.recorder.start_command(place, shell.line, cwd);
        self.shells.extend(shell.is_interactive.then_some(index));
        index
    }

    fn call(&mut self, place: Place, id: Key, call: Call) -> Pending {
        match call {
            Call::Shell(shell) => {
                let index = self.start_command(place, shell);
                self.commands.insert(id, index);
                Pending::Command(index)
            }
            Call::Patch { files, folder } => Pending::Patch {
                step: self.recorder.step(place, Series::Edit),
                files,
                folder: self.folder(&folder),
            },
            Call::Poll { session, typed } => {
                self.poll(place, session, typed).map_or(Pending::Other, Pending::Poll)
            }
            Call::Script(script) => Pending::Script(self.start_script(place, *script)),
            Call::WaitForScript { cell } => {
                self.scripts.resume(cell).map_or(Pending::Other, Pending::Script)
            }
            Call::Read { path } => {
                Pending::Read { moment: self.recorder.moment(place), path: self.folder(&path) }
            }
            Call::Lookup { tool, request } => {
                self.lookups.insert(id);
                Pending::Lookup { step: self.recorder.step(place, Series::Lookup), tool, request }
            }
            Call::Question { asked } => Pending::Question { asked },
            Call::Other => Pending::Other,
        }
    }

    /// The command that a poll asks after. A line typed into a shell is a command of its own,
    /// whose exit status the log does not have.
    pub(super) fn poll(
        &mut self,
        place: Place,
        session: Option<Key>,
        typed: Option<CommandLine>,
    ) -> Option<usize> {
        let index = *self.commands.get(&session?)?;
        if let Some(line) = typed.filter(|_| self.shells.contains(&index)) {
            let cwd = self.recorder.command(index).cwd.clone();
            self.recorder.start_command(place, line, cwd);
        }
        Some(index)
    }

    fn output(&mut self, place: Place, id: Key, Output { status, text, news }: Output) {
        let Some(pending) = self.pending.remove(&id) else { return };
        match (pending, news) {
            // A poll that went wrong says nothing of its command.
            (Pending::Poll(_), _) if matches!(status, Status::Plain | Status::Refused { .. }) => {}
            (Pending::Command(index) | Pending::Poll(index), _) => {
                self.update_command(index, status, text)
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
                self.apply_patch(step, files.clone(), &files, &folder, result);
            }
            (Pending::Script(script), News::Script(output)) => {
                self.continue_script(place, script, *output, text)
            }
            (Pending::Script(script), _) => self.abandon_script(&script),
            (Pending::Read { moment, path }, _) => self.recorder.read(moment, path, text),
            (Pending::Lookup { step, tool, .. }, _)
                if status == (Status::Refused { by_user: true }) =>
            {
                self.recorder.refuse(step, Text::Inline(tool), true, text);
            }
            (Pending::Lookup { step, tool, request }, _) => {
                self.recorder.lookup(
                    step,
                    tool,
                    request,
                    text,
                    matches!(status, Status::Refused { .. }),
                );
            }
            (Pending::Question { asked: Text::Logged(asked) }, _) => {
                if let Text::Logged(answer) = text {
                    let moment = self.recorder.moment(place);
                    self.recorder.prompt(
                        moment,
                        PromptKind::Answer,
                        Text::Joined(vec![asked, answer]),
                    );
                }
            }
            (_, News::Subagent(thread)) => self.subagents.push((thread, place.time)),
            _ => {}
        }
    }

    pub(super) fn update_command(&mut self, index: usize, status: Status, output: Text) {
        if self.reported.contains(&index) {
            return;
        }
        match status {
            Status::Ended(outcome) => self.recorder.command(index).outcome = outcome,
            Status::Running { session } => drop(self.commands.insert(session, index)),
            Status::Refused { by_user } => {
                return self.recorder.refuse_command(index, by_user, output);
            }
            Status::Plain => {}
        }
        self.recorder.append_output(index, output);
    }

    fn execution(&mut self, place: Place, execution: Execution) {
        let Execution { id, session, line, cwd, status, output, by_user } = execution;
        self.user_shell = by_user.then_some(line.key);
        let by_session = session.and_then(|session| self.commands.remove(&session));
        let known =
            self.commands.remove(&id).or(by_session).filter(|index| !self.reported.contains(index));
        let scripted = self.scripts.claim(line.key, known);
        // A script's commands were noted all at once; their events tell the true order.
        if let Some(index) = scripted.filter(|&index| index >= self.scripts.first_of_running) {
            self.recorder.postpone(index, place);
        }
        let known = scripted.or(known);
        let index = known.unwrap_or_else(|| self.recorder.start_command(place, line, cwd.clone()));
        let command = self.recorder.command(index);
        // An output may already have told that it was refused, or how it was stopped.
        let status = if let Outcome::Stopped(_) = command.outcome { Status::Plain } else { status };
        (command.output, command.by_user) = (Text::Empty, by_user);
        if !cwd.is_empty() {
            command.cwd = cwd;
        }
        self.scripts.note_reported(status);
        self.update_command(index, status, output);
        self.reported.insert(index);
    }

    fn file_change(&mut self, place: Place, FileChange { id, files, result }: FileChange) {
        let (step, in_order) = match self.pending.remove(&id) {
            Some(Pending::Patch { step, files, .. }) => (step, files),
            other => {
                self.pending.extend(other.map(|pending| (id, pending)));
                (self.recorder.step(place, Series::Edit), self.scripts.patched_among(&files))
            }
        };
        self.apply_patch(step, files, &in_order, &self.cwd.clone(), result);
    }

    fn apply_patch(
        &mut self,
        step: Step,
        mut files: Vec<PatchedFile>,
        in_order: &[PatchedFile],
        folder: &str,
        result: PatchResult,
    ) {
        match result {
            PatchResult::Applied => {}
            PatchResult::Declined => return self.refuse_patch(step, &files, true, Text::Empty),
            PatchResult::Broke(_) if in_order.is_empty() && files.len() > 1 => {
                return self.recorder.gap(format!(
                    "the patch on line {} failed, and may have changed some of its files",
                    step.line
                ));
            }
            PatchResult::Broke(error) => {
                let written = patch::written_before(in_order, &error);
                files.retain(|file| written.iter().any(|earlier| earlier.is_at(&file.path)));
            }
        }
        self.recorder
            .trace
            .edits
            .extend(files.into_iter().flat_map(|file| file.into_edits(step, folder)));
    }

    fn refuse_patch(&mut self, step: Step, files: &[PatchedFile], by_user: bool, reason: Text) {
        let paths: Vec<_> = files.iter().map(|file| &*file.path).collect();
        self.recorder.refuse(step, Text::Inline(paths.join(", ").into()), by_user, reason);
    }
}
