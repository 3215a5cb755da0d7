//! Traces each changed file to the edits and commands behind it.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::{Writer, Writers};
use super::edits::{Edits, Locate, LoggedEdit};
use super::lines::{Matched, Writing};
use super::matches::Matches;
use super::renames::Vanished;
use super::spelling::is_telling;
use super::traced::{FileOrigins, How, Mention, Origins, Span};
use crate::diff::{ChangeKind, FileDiff, Hunks, Sign};
use crate::repo::{Commit, RepoState, SECOND};
use crate::shell::paths;
use crate::trace::{Change, Step, Text, Texts, Trace};

/// Under how many names a new file is sought.
const NAMES: usize = 5;

/// Whose edit wins where several added the same line. Of equals, the last one does.
#[derive(Clone, Copy)]
pub(crate) enum Precedence<'p> {
    MainSession,
    /// These sessions, the first before the second. None of them is known to have a part.
    Among(&'p [u32]),
}

pub(crate) struct Tracer<'a> {
    trace: &'a Trace,
    texts: &'a dyn Texts,
    edits: Edits<'a>,
    /// When the main session was last heard of.
    main_end: i64,
}

/// One repository's diff, and which edits may be its origins.
struct Frame<'f> {
    root: &'f str,
    precedence: Precedence<'f>,
    /// When the work before the change was committed: as the main session saw it, and in all.
    starts: [i64; 2],
    end: i64,
    vanished: OnceLock<Vanished<'f>>,
}

impl Frame<'_> {
    fn is_early(&self, step: &Step) -> bool {
        let is_main = matches!(self.precedence, Precedence::MainSession) && step.id.session == 0;
        step.time != 0 && step.time < self.starts[usize::from(!is_main)]
    }

    fn rank(&self, step: &Step) -> (usize, u32) {
        let session = step.id.session;
        let rank = match self.precedence {
            Precedence::MainSession => usize::from(session == 0),
            Precedence::Among(order) => {
                order.iter().position(|&it| it == session).map_or(0, |at| order.len() - at)
            }
        };
        (rank, step.order)
    }
}

impl<'a> Tracer<'a> {
    pub(crate) fn new(trace: &'a Trace, texts: &'a dyn Texts, locate: &Locate) -> Self {
        let main = trace.steps().filter(|step| step.id.session == 0);
        let main_end = main.map(|step| step.time).max().unwrap_or_default();
        Self { trace, texts, edits: Edits::of(trace, texts, locate), main_end }
    }

    pub(crate) fn origins(
        &self,
        repos: &[RepoState],
        precedence: Precedence,
        matches: &Matches,
    ) -> Origins {
        Origins(repos.iter().map(|repo| self.origins_in(repo, precedence, matches)).collect())
    }

    /// Whether a commit, with this diff, holds work of these logs.
    pub(crate) fn is_held_by(&self, root: &str, commit: &Commit, files: &[FileDiff]) -> bool {
        let (end, vanished) = (commit.committed + SECOND, OnceLock::new());
        let frame =
            Frame { root, precedence: Precedence::MainSession, starts: [0; 2], end, vanished };
        files.par_iter().any(|file| {
            let (edits, lines) = self.matched(&frame, file, &Matches::default());
            lines.iter().any(|it| it.is_sure || it.writing.is_some() && is_telling(it.line.text))
                || removal(&edits, file).is_some()
        })
    }

    fn origins_in(
        &self,
        repo: &RepoState,
        precedence: Precedence,
        matches: &Matches,
    ) -> Vec<FileOrigins> {
        let root = &repo.root.to_string_lossy();
        // A rebase puts commits before the change that were written after it.
        let first = repo.commits.iter().map(|commit| commit.authored).min().unwrap_or(i64::MAX);
        let earlier =
            || repo.before.iter().map(|commit| commit.authored).filter(|&time| time <= first);
        let starts = [earlier().filter(|&time| time <= self.main_end).max(), earlier().max()];
        let starts = starts.map(Option::unwrap_or_default);
        let frame = Frame { root, precedence, starts, end: i64::MAX, vanished: OnceLock::new() };
        let matched: Vec<_> =
            repo.files.par_iter().map(|file| self.matched(&frame, file, matches)).collect();

        // A command from before the last commit counts only beside an edit that is still here.
        let surviving = matched.iter().flat_map(|(edits, lines)| {
            lines.iter().filter_map(|it| Some(edits[it.writing?].edit.step))
        });
        let turns: FxHashSet<_> = surviving.map(|step| (step.id.session, step.turn)).collect();
        let is_timely =
            |step: &Step| !frame.is_early(step) || turns.contains(&(step.id.session, step.turn));
        let commands =
            self.trace.commands.iter().filter(|it| !repo.files.is_empty() && is_timely(&it.step));
        let writers = Writers::of(commands, &self.trace.lookups);
        // A diff names a nested repository by its folder alone.
        let folders: FxHashSet<_> =
            self.edits.paths().flat_map(|path| paths::ancestors(path).skip(1)).collect();

        let finish = |(file, (edits, lines)): (&FileDiff, (Vec<&LoggedEdit>, Vec<Matched>))| {
            let path = paths::join(root, &file.path);
            let has_text = |step: &Step| {
                edits
                    .iter()
                    .any(|it| it.edit.step.id == step.id && !matches!(it.edit.hunks, Text::Empty))
            };
            let is_open = lines.is_empty() || lines.iter().any(|line| line.writing.is_none());
            let writer =
                is_open.then(|| writers.likeliest(&path, file, self.texts, has_text)).flatten();
            let mut origins = summed_up(file, &edits, &lines, writer, is_timely, matches);
            let is_edited = |name: &String| {
                paths::ancestors(&paths::join(root, name))
                    .any(|it| !self.edits.of_path(it).is_empty())
            };
            origins.mention = if !edits.is_empty() || file.names().any(is_edited) {
                Mention::Edited
            } else if folders.contains(&*path) || writers.reach(&path, file) {
                Mention::Perhaps
            } else {
                Mention::None
            };
            origins
        };
        repo.files.par_iter().zip(matched).map(finish).collect()
    }

    /// The edits to a file under any of its names, in rising precedence, and its lines.
    fn matched<'s, 'd>(
        &'s self,
        frame: &Frame<'s>,
        file: &'d FileDiff,
        matches: &Matches,
    ) -> (Vec<&'s LoggedEdit<'a>>, Vec<Matched<'d>>) {
        let under = |names: &[String]| {
            let edits = names.iter().flat_map(|path| self.edits.of_path(path));
            let mut edits: Vec<_> = edits.filter(|it| it.edit.step.time <= frame.end).collect();
            edits.sort_by_cached_key(|it| frame.rank(&it.edit.step));
            let hunks: Vec<_> = edits.par_iter().map(|it| self.edits.hunks(it)).collect();
            let writings = edits
                .iter()
                .zip(&hunks)
                .map(|(it, hunks)| Writing { hunks, is_early: frame.is_early(&it.edit.step) });
            let lines = matches.of(&file.hunks, &writings.collect::<Vec<_>>());
            (edits, lines)
        };
        let mut names: Vec<_> = file.names().map(|name| paths::join(frame.root, name)).collect();
        loop {
            let (edits, lines) = under(&names);
            let open = lines.iter().filter(|it| it.writing.is_none()).map(|it| it.line.text);
            let open: Vec<_> = open.filter(|line| is_telling(line)).collect();
            let is_new = matches!(file.kind, ChangeKind::Added | ChangeKind::Untracked);
            if open.is_empty() || !is_new || names.len() == NAMES {
                return (edits, lines);
            }
            if frame.vanished.get().is_none() {
                // Not `get_or_init`: the thread that builds it may take up another file meanwhile.
                let _ = frame.vanished.set(Vanished::within(frame.root, &self.edits));
            }
            match frame.vanished.get().and_then(|it| it.former_name(&open, &file.hunks, &names)) {
                Some(former) => names.push(former.to_owned()),
                None => return (edits, lines),
            }
        }
    }
}

/// The edit that deleted or moved a file which the diff deletes or moves.
fn removal(edits: &[&LoggedEdit], file: &FileDiff) -> Option<Step> {
    let is_gone = matches!(file.kind, ChangeKind::Deleted | ChangeKind::Renamed { .. });
    edits.iter().rfind(|it| is_gone && it.edit.change == Change::Deleted).map(|it| it.edit.step)
}

fn summed_up(
    file: &FileDiff,
    edits: &[&LoggedEdit],
    lines: &[Matched],
    writer: Option<Writer>,
    is_timely: impl Fn(&Step) -> bool,
    matches: &Matches,
) -> FileOrigins {
    let mut origins = FileOrigins::default();
    let removal = removal(edits, file).filter(&is_timely);
    let is_formatted = matches!(writer, Some(Writer::Formatter(_)));
    let laid_out = if is_formatted { laid_out_anew(file, matches) } else { FxHashSet::default() };
    let mut steps: FxHashMap<_, _> = removal.iter().map(|step| (step.id, *step)).collect();
    origins.witnesses.extend(removal.map(|step| step.id.session));
    if let (true, Some(Writer::Author(step))) = (lines.is_empty(), &writer) {
        steps.insert(step.id, *step);
    }
    for Matched { line, writing, .. } in lines {
        let by = match (writing, &writer) {
            (Some(writing), _) => Some((How::Written, edits[*writing].edit.step)),
            (None, Some(Writer::Author(step))) => Some((How::ByCommand, *step)),
            (None, Some(Writer::Formatter(step))) if laid_out.contains(&line.number) => {
                Some((How::ByCommand, *step))
            }
            (None, _) => None,
        };
        let is_telling = is_telling(line.text);
        match by {
            Some((How::Written, step)) if is_telling => origins.witnesses.push(step.id.session),
            Some((How::Written, _)) => {}
            _ if is_telling && removal.is_none_or(|_| line.sign == Sign::Added) => {
                origins.open_lines.push(line.text.to_owned())
            }
            _ => {}
        }
        let is_own = |&(how, _): &(How, Step)| {
            how == How::Written || !is_formatted && (line.sign == Sign::Added || file.added == 0)
        };
        steps.extend(by.filter(is_own).map(|(_, step)| (step.id, step)));
        if line.sign == Sign::Added {
            let id = |by: Option<(How, Step)>| by.map(|(how, step)| (how, step.id));
            match origins.spans.last_mut() {
                Some(last) if last.to + 1 == line.number && id(last.by) == id(by) => last.to += 1,
                _ => origins.spans.push(Span { from: line.number, to: line.number, by }),
            }
        }
    }
    origins.steps = steps.into_values().collect();
    origins.steps.sort_by_key(|step| (step.order, step.id));
    origins
}

/// The numbers of the added lines that only say anew what removed ones said.
fn laid_out_anew(file: &FileDiff, matches: &Matches) -> FxHashSet<u32> {
    let old_side = file.hunks.lines().filter(|line| line.sign != Sign::Added);
    let as_written = old_side
        .flat_map(|line| [if line.sign == Sign::Kept { " " } else { "+" }, line.text, "\n"]);
    let hunks = &Hunks::from(as_written.collect::<String>());
    let lines = matches.of(&file.hunks, &[Writing { hunks, is_early: false }]);
    lines
        .iter()
        .filter(|it| it.line.sign == Sign::Added && it.writing.is_some())
        .map(|it| it.line.number)
        .collect()
}
