//! Pairs calls with their replies, in file order, and tells the recorder what happened.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::acts::{Act, Call, Context, Entry, Reply, Verdict};
use super::command_line::{Key, key_of_both};
use super::mcp::Deed;
use super::patch::PatchedFile;
use super::paths::resolve;
use super::recorder::{MAIN_AGENT, Moment, Place, Recorder};
use crate::trace::{Change, Outcome, PromptKind, Series, Step, Text};

#[derive(Default)]
pub(super) struct Pairing {
    pub recorder: Recorder,
    cwd: Arc<str>,
    seen: FxHashSet<Key>,
    subagents: FxHashMap<Key, u32>,
    /// By agent and call.
    pending: FxHashMap<(u32, Key), Pending>,
    /// The commands of this turn, which an interruption may stop.
    started: Vec<(u32, Key)>,
    /// The indices of commands in the background, by agent and name.
    tasks: FxHashMap<(u32, Key), usize>,
}

/// A call that has no reply yet.
enum Pending {
    Command(usize),
    Edit { step: Step, path: Arc<str>, hunks: Text },
    Patch { step: Step, files: Vec<PatchedFile> },
    Read { moment: Moment, path: Arc<str> },
    Lookup { step: Step, tool: Arc<str>, request: Text, deed: Option<Box<Deed>> },
    Poll(Key),
    Stop(Key),
    Question(Text),
    Plan(Text),
    Other(Text),
}

impl Pairing {
    pub(super) fn has_seen(&self, id: Key) -> bool {
        self.seen.contains(&id)
    }

    pub(super) fn take(&mut self, log: u32, line: u32, Entry { id, agent, time, acts }: Entry) {
        if id.is_some_and(|id| !self.seen.insert(id)) || acts.is_empty() {
            return;
        }
        let agent = agent.map_or(MAIN_AGENT, |name| {
            *self.subagents.entry(name).or_insert_with(|| self.recorder.add_subagent(time))
        });
        let identity = id.map_or(0, |id| key_of_both(id, time));
        let place = Place { agent, log, line, time, identity };
        acts.into_iter().for_each(|act| self.act(place, act));
    }

    pub(super) fn enter(&mut self, Context { id, cwd, version, git }: Context) {
        let source = &mut self.recorder.trace.source;
        if !cwd.is_empty() {
            self.cwd = cwd.into();
            source.cwd.get_or_insert_with(|| self.cwd.clone());
        }
        if source.id.is_empty() {
            source.id = id;
        }
        source.client_version = version.or(source.client_version.take());
        source.git.branch = git.branch.or(source.git.branch.take());
        source.git.remote = source.git.remote.take().or(git.remote);
        source.git.commit = source.git.commit.take().or(git.commit);
    }

    /// The client was started again, and gives out the same names anew.
    pub(super) fn forget_tasks(&mut self) {
        self.tasks = FxHashMap::default();
    }

    fn act(&mut self, place: Place, act: Act) {
        let recorder = &mut self.recorder;
        match act {
            Act::Context(context) if place.agent == MAIN_AGENT => self.enter(*context),
            Act::Context(_) => {}
            Act::Prompt(kind, text) => self.prompt(place, kind, text),
            Act::FalsePrompt(text) => {
                let moment = recorder.moment(place);
                recorder.false_prompt(moment, text);
            }
            Act::Statement(text) => {
                let moment = recorder.moment(place);
                recorder.statement(moment, text);
            }
            Act::Attached { path, contents } => {
                let moment = recorder.moment(place);
                recorder.read(moment, resolve(&self.cwd, &path), contents);
            }
            Act::Call(id, call) => self.call(place, id, call),
            Act::Reply(id, reply) => self.reply(place, id, reply),
            Act::TaskEnded(task, outcome) => self.update_task(place, task, outcome, Text::Empty),
            Act::Interrupted => {
                // The calls stay pending: one that had just ended still gets its reply.
                for id in self.started.drain(..) {
                    if let Some(&Pending::Command(index)) = self.pending.get(&id) {
                        recorder.end_command(index, Outcome::Stopped(None), place);
                    }
                }
            }
            Act::Gap(what) if recorder.trace.source.gaps.iter().any(|it| it.what == what) => {}
            Act::Gap(what) => recorder.gap(what.to_owned()),
            Act::Inner(entries) => {
                entries.into_iter().for_each(|entry| self.take(place.log, place.line, entry))
            }
        }
    }

    fn prompt(&mut self, place: Place, kind: PromptKind, text: Text) {
        if kind == PromptKind::Typed && place.agent == MAIN_AGENT {
            self.started.clear();
        }
        let moment = self.recorder.moment(place);
        self.recorder.prompt(moment, kind, text);
    }

    fn call(&mut self, place: Place, id: Key, call: Call) {
        let (recorder, cwd) = (&mut self.recorder, &self.cwd);
        let pending = match call {
            Call::Shell { line, folder, by_user } => {
                let folder = if folder.is_empty() { cwd.clone() } else { resolve(cwd, &folder) };
                let index = recorder.start_command(place, line, folder);
                recorder.command(index).by_user = by_user;
                self.started.push((place.agent, id));
                Pending::Command(index)
            }
            Call::Edit { path, hunks } => {
                let step = recorder.step(place, Series::Edit);
                Pending::Edit { step, path: resolve(cwd, &path), hunks }
            }
            Call::Patch(files) => {
                Pending::Patch { step: recorder.step(place, Series::Edit), files }
            }
            Call::Read(path) => {
                Pending::Read { moment: recorder.moment(place), path: resolve(cwd, &path) }
            }
            Call::Lookup { tool, request, deed } => {
                Pending::Lookup { step: recorder.step(place, Series::Lookup), tool, request, deed }
            }
            Call::Poll(task) => Pending::Poll(task),
            Call::Stop(task) => Pending::Stop(task),
            Call::Question(text) => Pending::Question(text),
            Call::Plan(text) => Pending::Plan(text),
            Call::Other(tool) => Pending::Other(tool),
        };
        self.pending.insert((place.agent, id), pending);
    }

    fn reply(&mut self, place: Place, id: Key, Reply { verdict, text }: Reply) {
        let Some(pending) = self.pending.remove(&(place.agent, id)) else { return };
        let failed = matches!(verdict, Verdict::Error | Verdict::Ran(Outcome::Stopped(_)));
        let recorder = &mut self.recorder;
        match (pending, verdict) {
            (pending, Verdict::Refused { by_user }) => self.refusal(place, pending, by_user, text),
            (Pending::Command(index), Verdict::Error) => {
                recorder.refuse_command(index, false, text)
            }
            (Pending::Command(index), verdict) => {
                // What a stopped command had printed may come in a second reply.
                if failed && matches!(text, Text::Empty) {
                    self.pending.insert((place.agent, id), Pending::Command(index));
                }
                recorder.append_output(index, text);
                match verdict {
                    Verdict::Ran(outcome) => recorder.end_command(index, outcome, place),
                    Verdict::Running(task) => {
                        recorder.command(index).in_background = true;
                        self.tasks.insert((place.agent, task), index);
                    }
                    _ => {}
                }
            }
            (Pending::Lookup { step, tool, request, deed }, _) => {
                if let Some(deed) = deed {
                    recorder.deed(place, *deed, &self.cwd, text.clone(), failed);
                }
                recorder.lookup(step, tool, request, text, failed);
            }
            _ if failed => {}
            (Pending::Edit { step, path, hunks }, verdict) => match verdict {
                Verdict::Applied => recorder.edit(step, path, Change::Modified, text),
                Verdict::Created => recorder.edit(step, path, Change::Created, hunks),
                _ => recorder.edit(step, path, Change::Modified, hunks),
            },
            (Pending::Patch { step, files }, _) => recorder.patch(step, files, &self.cwd),
            (Pending::Read { moment, path }, _) => recorder.read(moment, path, text),
            (Pending::Poll(task), Verdict::Ran(outcome)) => {
                self.update_task(place, task, outcome, text)
            }
            (Pending::Poll(task), _) => self.update_task(place, task, Outcome::Unknown, text),
            (Pending::Stop(task), _) => {
                self.update_task(place, task, Outcome::Stopped(None), Text::Empty)
            }
            (Pending::Question(question), _) => {
                let text = match (question, text) {
                    (Text::Logged(asked), Text::Logged(said)) => Text::Joined(vec![asked, said]),
                    (_, both) => both,
                };
                self.prompt(place, PromptKind::Answer, text);
            }
            (Pending::Plan(Text::Empty), _) => recorder.plan(place, text, false),
            (Pending::Plan(plan), _) => recorder.plan(place, plan, false),
            (Pending::Other(_), _) => {}
        }
    }

    fn update_task(&mut self, place: Place, task: Key, outcome: Outcome, output: Text) {
        let Some(&index) = self.tasks.get(&(place.agent, task)) else { return };
        self.recorder.append_output(index, output);
        if self.recorder.command(index).outcome == Outcome::Unknown {
            self.recorder.end_command(index, outcome, place);
        }
    }

    fn refusal(&mut self, place: Place, pending: Pending, by_user: bool, reason: Text) {
        let (step, call) = match pending {
            Pending::Command(index) => return self.recorder.refuse_command(index, by_user, reason),
            Pending::Edit { step, path, .. } => (Some(step), Text::Inline(path)),
            Pending::Patch { step, files } => {
                let paths: Vec<_> = files.iter().map(|it| resolve(&self.cwd, &it.path)).collect();
                (Some(step), Text::Inline(paths.join(", ").into()))
            }
            Pending::Lookup { step, tool, .. } => (Some(step), Text::Inline(tool)),
            Pending::Read { path, .. } => (None, Text::Inline(format!("Read {path}").into())),
            Pending::Question(_) => (None, Text::Inline("a question".into())),
            Pending::Plan(_) => (None, Text::Inline("a plan".into())),
            Pending::Other(tool) => (None, tool),
            Pending::Poll(_) | Pending::Stop(_) => return,
        };
        let step = step.unwrap_or_else(|| self.recorder.step(place, Series::Lookup));
        self.recorder.refuse(step, call, by_user, reason);
    }
}
