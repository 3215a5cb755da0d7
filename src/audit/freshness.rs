//! Tells whether code changed after a run.

use std::cmp::Reverse;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::case::Case;
use super::proof::keeps_code;
use super::runs::{Run, runs_of};
use crate::file_kind;
use crate::shell::paths;
use crate::trace::{Change, Edit, Series, Texts, Trace};

/// How many of a file's last edits are read to see whether they touch only comments.
const MAX_COMMENTS: usize = 8;

/// Every run of a check, in order.
pub(crate) fn runs(trace: &Trace, texts: &dyn Texts) -> Vec<Run> {
    let commands = trace.commands.par_iter().enumerate().with_min_len(256);
    let checking = commands.filter(|(_, command)| !command.effects.checks.is_empty());
    let mut runs: Vec<_> =
        checking.flat_map_iter(|(index, command)| runs_of(index, command, texts)).collect();
    let (origins, bearing) = Default::default();
    let case = Case::new(trace, texts, &[], &origins, &bearing);
    let freshness = Freshness::of(&case);
    let last_change = freshness.last_change();
    for run in &mut runs {
        let order = Some(trace.commands[run.command].step.order);
        run.stale = order < last_change || order == last_change && freshness.is_stale(*run);
    }
    runs
}

pub(super) struct Freshness<'c, 'a> {
    case: &'c Case<'a>,
    /// The edits of each file, the latest file first, and whether they change code.
    files: Vec<(&'c [&'a Edit], OnceLock<bool>)>,
}

impl<'c, 'a> Freshness<'c, 'a> {
    pub(super) fn of(case: &'c Case<'a>) -> Self {
        let mut files: Vec<_> =
            case.edits_by_path().values().map(|edits| (&edits[..], OnceLock::new())).collect();
        files.sort_unstable_by_key(|(edits, _)| {
            Reverse(edits.last().map(|edit| (edit.step.order, &edit.path)))
        });
        Self { case, files }
    }

    /// When code was last edited.
    pub(super) fn last_change(&self) -> Option<u32> {
        let mut latest = None;
        for edits in self.code_since(0) {
            if edits.last().map(|edit| edit.step.order) <= latest {
                break;
            }
            latest = latest.max(self.before_comments(edits).last().map(|edit| edit.step.order));
        }
        latest
    }

    /// Without the last edits, as far as they touch only comments.
    fn before_comments(&self, edits: &'c [&'a Edit]) -> &'c [&'a Edit] {
        let is_comment = |edit: &&&Edit| keeps_code(&edit.path, &self.case.hunks(edit), |_| false);
        &edits[..edits.len() - edits.iter().rev().take(MAX_COMMENTS).take_while(is_comment).count()]
    }

    /// The edits of each file of code whose last edit is at `order` or later.
    fn code_since(&self, order: u32) -> impl Iterator<Item = &'c [&'a Edit]> {
        self.files
            .iter()
            .take_while(move |(edits, _)| edits.last().is_some_and(|last| last.step.order >= order))
            .filter(|(edits, is_code)| *is_code.get_or_init(|| changes_code(self.case, edits)))
            .map(|(edits, _)| *edits)
    }

    pub(super) fn is_stale(&self, run: Run) -> bool {
        self.edits_after(run).next().is_some()
    }

    /// The last edit of each file that differs from what `run` saw.
    pub(super) fn edits_after(&self, run: Run) -> impl Iterator<Item = &'a Edit> {
        let (command, check) = (run.command(self.case.trace), run.check(self.case.trace));
        let order = command.step.order;
        let later_writes = &command.effects.writes[check.writes_before..];
        let follows = move |edit: &Edit| {
            let is_later_write = || {
                later_writes.iter().any(|write| paths::name(&write.path) == paths::name(&edit.path))
            };
            edit.step.order > order || edit.step.order == order && is_later_write()
        };
        self.code_since(order).filter_map(move |edits| {
            let edits = self.before_comments(edits);
            let last = *edits.last().filter(|last| follows(last))?;
            let since = &edits[edits.partition_point(|edit| !follows(edit))..];
            // Edits that do not mirror each other may still leave the file as git has it.
            let is_as_before = since.len() > 1
                && since.len() == edits.len()
                && self.case.repo_of(&last.path).is_some()
                && !self.case.is_in_diff(&last.path);
            (!is_as_before && self.case.cancel_out(since) != Some(true)).then_some(last)
        })
    }
}

/// Whether these edits of one file leave a change in the project's code.
fn changes_code(case: &Case, edits: &[&Edit]) -> bool {
    let (Some(first), Some(last)) = (edits.first(), edits.last()) else { return false };
    let Some(inner) = case.in_project(&last.path) else { return false };
    let by_tool = |edit: &Edit| edit.step.id.series == Series::Edit;
    let is_code = file_kind::is_source(inner)
        || file_kind::is_configuration(inner)
            && (by_tool(first) || by_tool(last) || case.is_in_diff(&last.path));
    let stayed = match last.change {
        // What the session itself made and then cleared away was an experiment.
        Change::Deleted if case.repo_of(&last.path).is_some() => case.is_in_diff(&last.path),
        Change::Deleted => {
            first.change == Change::Deleted || first.change == Change::Modified && by_tool(first)
        }
        _ => !case.is_deleted_since(&last.path, last.step.order + 1),
    };
    is_code
        && stayed
        && !last.step.rewound
        && !case.is_ignored(&last.path)
        && !case.is_restored_since(&last.path, last.step.order + 1)
}
