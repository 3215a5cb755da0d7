//! Finishes a trace once all its logs are read: what commands did to files, and what came when.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::lists::{places, ranks, sort, steps};
use super::patch;
use super::paths::resolve;
use super::recorder::{Recorder, Tick};
use super::requests;
use crate::shell::Written;
use crate::trace::{Change, Command, Edit, PromptKind, Read, RequestForm, Text, Texts, Trace};

/// Also returns the tick of each order.
pub(super) fn finish(mut recorder: Recorder, texts: &dyn Texts) -> (Trace, Vec<Tick>) {
    drop_what_never_ran(&mut recorder);
    add_runs_of_hooks(&mut recorder.trace, texts);
    add_effects_of_commands(&mut recorder, texts);
    mark_rewound(&mut recorder);
    if recorder.agents.len() > 1 {
        interleave_agents(&mut recorder);
    }
    let Recorder { mut trace, clock, .. } = recorder;
    sort(&mut trace);
    requests::note_sightings(&mut trace);
    count_turns(&mut trace);
    (trace, clock)
}

fn drop_what_never_ran(Recorder { trace, never_ran, .. }: &mut Recorder) {
    never_ran.sort_unstable();
    let mut indices = 0..;
    trace.commands.retain(|command| {
        let ran = indices.next().is_some_and(|index| never_ran.binary_search(&index).is_err());
        ran && !command.effects.only_casefile
    });
}

fn add_runs_of_hooks(trace: &mut Trace, texts: &dyn Texts) {
    let hooked: Vec<_> =
        trace.commands.iter_mut().filter(|it| it.effects.may_show_hooks()).collect();
    hooked.into_par_iter().with_min_len(16).for_each(|command| {
        if let Some(effects) = command.effects.with_hooks(&texts.read(&command.output)) {
            command.effects = effects.into();
        }
    });
}

fn add_effects_of_commands(Recorder { trace, .. }: &mut Recorder, texts: &dyn Texts) {
    // The same few lines come again and again, and would each need their paths built anew.
    let mut resolved = FxHashMap::default();
    for command in &trace.commands {
        let Command { step, effects, .. } = command;
        let mut absolute = |path| {
            resolved
                .entry((&*command.cwd, path))
                .or_insert_with(|| resolve(&command.cwd, path))
                .clone()
        };
        let happened = |despite_failure| despite_failure || command.outcome.succeeded();
        for read in effects.reads.iter().filter(|read| happened(read.despite_failure)) {
            let (path, contents) = (absolute(&*read.path), command.output.clone());
            let (order, subagent) = (step.order, step.id.is_subagent());
            trace.reads.push(Read { path, contents, session: 0, order, turn: 0, subagent });
        }
        // In `cp a b && rm a && pytest`, the tests' own output shows that the line came that far.
        let is_in_doubt = !effects.checks.is_empty()
            && !effects.writes.iter().all(|write| happened(write.despite_failure));
        let reached =
            if is_in_doubt { effects.writes_reached(&texts.read(&command.output)) } else { 0 };
        for (_, write) in effects
            .writes
            .iter()
            .enumerate()
            .filter(|(n, write)| *n < reached || happened(write.despite_failure))
        {
            let change = if write.deletes { Change::Deleted } else { Change::Modified };
            trace.edits.push(Edit {
                step: *step,
                path: absolute(&*write.path),
                change,
                hunks: write.text.as_ref().map_or(Text::Empty, requested),
            });
        }
        if !effects.patches.is_empty() {
            trace.edits.extend(patched_by(command, &texts.read(&command.output)));
        }
    }
}

fn requested(Written { text, appends }: &Written) -> Text {
    let form = if *appends { RequestForm::Appended } else { RequestForm::WholeFile };
    Text::requested(form, Text::Inline(text.clone()))
}

/// The files of the patches inside a command line that its output reports as applied.
fn patched_by(command: &Command, output: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for call in &command.effects.patches {
        let files = patch::files(&call.body, |hunks| Text::Inline(hunks.into()));
        if patch::was_applied(&files, output) {
            let folder = resolve(&command.cwd, &call.folder);
            edits.extend(files.into_iter().flat_map(|file| file.into_edits(command.step, &folder)));
        }
    }
    edits
}

fn mark_rewound(Recorder { trace, rewound, clock, .. }: &mut Recorder) {
    if rewound.is_empty() {
        return;
    }
    // For each order, how far the stretches that start at or before it reach.
    let mut reach = vec![0; clock.len() + 1];
    for stretch in rewound {
        reach[stretch.start as usize] = stretch.end.max(reach[stretch.start as usize]);
    }
    for order in 1..reach.len() {
        reach[order] = reach[order].max(reach[order - 1]);
    }
    steps(trace).for_each(|step| step.rewound = step.order < reach[step.order as usize]);
}

/// Subagents' logs are read after their parent's. Puts their items among its own by time,
/// and numbers them by when they started, which later records cannot change.
fn interleave_agents(Recorder { trace, clock, agents, .. }: &mut Recorder) {
    let new_order = ranks(clock.iter().map(|tick| tick.time));
    clock.sort_by_key(|tick| tick.time);
    let new_agent = ranks(
        std::iter::once((false, i64::MIN))
            .chain(agents[1..].iter().map(|it| (it.comes_last, it.started))),
    );
    places(trace).for_each(|(_, order)| *order = new_order[*order as usize]);
    steps(trace).for_each(|step| step.id.agent = new_agent[step.id.agent as usize]);
}

fn count_turns(trace: &mut Trace) {
    let turns = trace.prompts.iter().filter(|prompt| prompt.kind != PromptKind::Answer);
    let starts: Vec<u32> = turns.map(|prompt| prompt.step.order).collect();
    let turn_at = |order| starts.partition_point(|&start| start <= order) as u32;
    steps(trace).for_each(|step| step.turn = turn_at(step.order));

    let mut last_turn = FxHashMap::default();
    trace.reads.retain_mut(|read| {
        read.turn = turn_at(read.order);
        last_turn.insert((read.path.clone(), read.subagent), read.turn) != Some(read.turn)
    });
}
