//! Code mode: which of the commands in a script ran, and how they ended.
//!
//! Events are believed first. But 0.144 has none, and later versions drop the event of a quick
//! failure that looks like a sandbox denial; then the script's text and what it printed must tell.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::commands::Commands;
use super::printed::{ScriptOutput, ScriptState};
use super::status::Status;
use super::tools::{Call, Script};
use crate::extract::command_line::{CommandLine, Key};
use crate::extract::patch::PatchedFile;
use crate::extract::recorder::Place;
use crate::trace::{Lookup, Outcome, Series, Text};

/// What is known across the scripts of a thread.
#[derive(Default)]
pub(super) struct Scripts {
    /// Commands written out in a script that no event has told of, by their line.
    unreported: FxHashMap<Key, VecDeque<usize>>,
    /// Scripts that go on after their first output, by cell.
    waiting: FxHashMap<Key, Box<RunningScript>>,
    /// The index of the first command of the script that is running; past all if none is.
    pub first_of_running: usize,
    /// Of the latest script: its patches that no event has told of, the indices of its outside
    /// calls, and the events since.
    patches: Vec<Vec<PatchedFile>>,
    lookups: Vec<usize>,
    reported: Vec<Status>,
}

pub(super) struct RunningScript {
    place: Place,
    /// The calls that can print a command's result, in the script's order.
    slots: Vec<Slot>,
    results: Vec<(Status, Text)>,
}

struct Slot {
    /// `None` where the command is built at run time, or a poll's session is unknown.
    command: Option<usize>,
    /// The key of the line, where this call starts the command.
    starts: Option<Key>,
    is_built: bool,
    /// It has run if the script came that far.
    certain: bool,
    is_first_call: bool,
    follows_patch: bool,
}

impl Scripts {
    /// The command that an event for this line tells of: `known`, else the oldest that waits.
    pub(super) fn claim(&mut self, line: Key, known: Option<usize>) -> Option<usize> {
        let waiting = self.unreported.get_mut(&line)?;
        let position =
            known.map_or(Some(0), |known| waiting.iter().rposition(|&index| index == known))?;
        let index = waiting.remove(position);
        if waiting.is_empty() {
            self.unreported.remove(&line);
        }
        index
    }

    pub(super) fn note_reported(&mut self, status: Status) {
        self.reported.push(status);
    }

    /// The index of the outside call that an event tells of, if the script's text has already done
    /// so. A script spells a tool's signs as `_`.
    pub(super) fn claim_lookup(&mut self, all: &[Lookup], tool: &str) -> Option<usize> {
        let spelt = |name: &str| name.replace(['-', '.'], "_");
        let wanted = spelt(tool);
        let position = self.lookups.iter().position(|&index| spelt(&all[index].tool) == wanted)?;
        Some(self.lookups.remove(position))
    }

    /// The patch that an event tells of: the first that waits and names its files, and no others.
    pub(super) fn patch_of(&mut self, files: &[PatchedFile]) -> Vec<PatchedFile> {
        let fits = |patch: &Vec<PatchedFile>| {
            patch.iter().all(|named| files.iter().any(|file| named.is_at(&file.path)))
                && files.iter().all(|file| patch.iter().any(|named| named.is_at(&file.path)))
        };
        self.patches
            .iter()
            .position(fits)
            .map(|index| self.patches.remove(index))
            .unwrap_or_default()
    }

    pub(super) fn resume(&mut self, cell: Option<Key>) -> Option<Box<RunningScript>> {
        self.waiting.remove(&cell?)
    }

    pub(super) fn take_waiting(&mut self) -> impl Iterator<Item = Box<RunningScript>> {
        self.waiting.drain().map(|(_, script)| script)
    }

    pub(super) fn start(
        &mut self,
        commands: &mut Commands,
        place: Place,
        script: Script,
    ) -> Box<RunningScript> {
        self.patches = script.patches;
        self.lookups.clear();
        self.reported.clear();
        self.first_of_running = commands.recorder.trace.commands.len();
        let (mut slots, mut follows_patch) = (Vec::new(), false);
        for (position, call) in script.calls.into_iter().enumerate() {
            let certain = !call.conditional;
            let slot = Slot {
                command: None,
                starts: None,
                is_built: false,
                certain,
                is_first_call: position == 0,
                follows_patch,
            };
            match call.call {
                None => slots.push(Slot { is_built: true, ..slot }),
                Some(Call::Shell(shell)) => {
                    let key = shell.line.key;
                    let index = commands.start(place, shell);
                    self.unreported.entry(key).or_default().push_back(index);
                    slots.push(Slot { command: Some(index), starts: Some(key), ..slot });
                }
                Some(Call::Poll { session, typed }) => slots.push(Slot {
                    command: commands.poll(place, session, typed.filter(|_| certain)),
                    ..slot
                }),
                Some(Call::Read { path }) if certain => {
                    let (moment, path) = (commands.recorder.moment(place), commands.folder(&path));
                    commands.recorder.read(moment, path, Text::Empty);
                }
                Some(Call::Lookup { tool, request, .. }) if certain => {
                    self.lookups.push(commands.recorder.trace.lookups.len());
                    let step = commands.recorder.step(place, Series::Lookup);
                    commands.recorder.lookup(step, tool, request, Text::Empty, false);
                }
                Some(Call::Patch { .. }) => follows_patch = true,
                Some(_) => {}
            }
        }
        Box::new(RunningScript { place, slots, results: Vec::new() })
    }

    pub(super) fn go_on(
        &mut self,
        commands: &mut Commands,
        place: Place,
        mut script: Box<RunningScript>,
        output: ScriptOutput,
    ) {
        script.results.extend(output.results);
        // A command that was built at run time and never ran takes no id.
        if !script.slots.iter().any(|slot| slot.is_built) {
            script
                .results
                .extend(output.blocked.map(|why| (Status::Refused { by_user: false }, why)));
        }
        match output.state {
            ScriptState::Running { cell } => drop(self.waiting.insert(cell, script)),
            state => {
                self.order_unreported(commands, place, &script.slots);
                self.first_of_running = usize::MAX;
                self.finish(commands, place, *script, state == ScriptState::Completed, output.rest);
            }
        }
    }

    /// Puts the commands that had no event after the events of the calls before them.
    fn order_unreported(&mut self, commands: &mut Commands, place: Place, slots: &[Slot]) {
        let mut follows_event = false;
        for slot in slots {
            match slot.command.filter(|index| !commands.reported.contains(index)) {
                Some(index) if slot.starts.is_some() && (follows_event || slot.follows_patch) => {
                    commands.recorder.postpone(index, place)
                }
                Some(_) => {}
                None => follows_event = true,
            }
        }
    }

    /// The log does not tell how the script ended. Its first command has at least started.
    pub(super) fn abandon(&mut self, commands: &mut Commands, script: &RunningScript) {
        for slot in &script.slots {
            if !(slot.certain && slot.is_first_call) {
                self.withdraw(commands, slot);
            }
        }
    }

    fn finish(
        &mut self,
        commands: &mut Commands,
        end: Place,
        RunningScript { place, slots, mut results }: RunningScript,
        completed: bool,
        (told, printed): (Status, Text),
    ) {
        let reported = std::mem::take(&mut self.reported);
        let is_open =
            |slot: &Slot| slot.command.is_none_or(|index| !commands.reported.contains(&index));
        let prints_only_results = !results.is_empty();
        // What an event has told of needs no printed result.
        for status in &reported {
            if let Some(position) =
                results.iter().position(|(printed, _)| same_end(*printed, *status))
            {
                results.remove(position);
            }
        }
        let built_were_reported =
            reported.len() > slots.iter().filter(|slot| !is_open(slot)).count();
        let mut open: Vec<_> = slots
            .iter()
            .filter(|slot| is_open(slot) && !(slot.is_built && built_were_reported))
            .collect();
        let mut unseen = false;
        if open.len() > results.len()
            && open.iter().filter(|slot| slot.certain).count() == results.len()
        {
            for slot in open.extract_if(.., |slot| !slot.certain) {
                unseen |= self.withdraw(commands, slot) || slot.is_built;
            }
        }
        // Results pair with calls if each call has one, or if the script broke off in a straight line.
        let broke_off = !completed
            && open.len() > results.len()
            && matches!(results.last(), Some((Status::Refused { .. }, _)));
        if open.len() == results.len() || (broke_off && open.iter().all(|slot| slot.certain)) {
            let mut results = results.into_iter();
            for slot in open {
                match results.next() {
                    Some(result) => self.assign(commands, end, place, Some(slot), result),
                    None => drop(self.withdraw(commands, slot)),
                }
            }
        } else {
            let ran = |slot: &Slot| slot.certain && (completed || slot.is_first_call);
            let is_alone = open.iter().filter(|slot| ran(slot)).count() == 1
                && reported.is_empty()
                && !prints_only_results;
            for slot in open {
                match slot.command {
                    Some(index) if ran(slot) && is_alone => {
                        if slot.starts.is_some() {
                            // Stored bundles have no ids for the lines that are typed into it.
                            commands.shells.remove(&index);
                        }
                        commands.update(end, index, told, printed.clone())
                    }
                    Some(_) if ran(slot) => {}
                    _ => unseen |= self.withdraw(commands, slot) || slot.is_built,
                }
            }
            // A failure must not vanish for want of a command to pin it on.
            for result in results
                .into_iter()
                .filter(|(status, _)| matches!(status, Status::Ended(outcome) if outcome.failed()))
            {
                self.assign(commands, end, place, None, result);
            }
        }
        if unseen && commands.reported.is_empty() {
            commands.recorder.gap_until(
                end,
                format!(
                    "the script on line {} may have run commands that the log does not show",
                    place.line
                ),
            );
        }
    }

    fn assign(
        &mut self,
        commands: &mut Commands,
        end: Place,
        place: Place,
        slot: Option<&Slot>,
        (status, output): (Status, Text),
    ) {
        let index = match slot {
            Some(Slot { starts: None, is_built: false, .. })
                if matches!(status, Status::Refused { .. }) =>
            {
                return;
            }
            Some(&Slot { command: Some(index), .. }) => index,
            Some(Slot { is_built: false, .. }) => return,
            // Its event will name it.
            _ if matches!(status, Status::Running { .. }) => return,
            _ => {
                let text = Text::Inline("# a command that a script built at run time".into());
                let line = CommandLine {
                    text,
                    key: 0,
                    effects: Arc::new(crate::shell::analyse("\"$command\"")),
                };
                commands.recorder.start_command(place, line, commands.cwd.clone())
            }
        };
        if let (Some(&Slot { starts: Some(line), .. }), Status::Ended(_) | Status::Refused { .. }) =
            (slot, status)
        {
            self.claim(line, Some(index));
        }
        commands.update(end, index, status, output);
    }

    /// Takes back a command for which nothing speaks but the script's text.
    fn withdraw(&mut self, commands: &mut Commands, slot: &Slot) -> bool {
        let index = slot.starts.and_then(|line| self.claim(line, slot.command));
        commands.recorder.never_ran.extend(index);
        index.is_some()
    }
}

fn same_end(printed: Status, reported: Status) -> bool {
    match (printed, reported) {
        (Status::Ended(printed), Status::Ended(reported)) => {
            Outcome::exit(printed) == Outcome::exit(reported)
        }
        (Status::Refused { .. }, Status::Refused { .. }) => true,
        _ => false,
    }
}
