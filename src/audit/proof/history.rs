//! From the edits and the runs of one test to its state.

use super::sightings::{Seen, Sighting};
use super::{State, interval::Between};
use crate::trace::{Id, Step};

pub(super) struct History<'a> {
    /// In order.
    pub edits: &'a [Step],
    /// Edits of its file that may have touched it.
    pub unplaced: &'a [Step],
    pub sightings: &'a [Sighting],
    /// Whether the source changed between two orders.
    pub source: &'a dyn Fn(u32, u32) -> Between,
    /// The order of the last thing that may have run tests unseen.
    pub last_unseen: Option<u32>,
}

impl History<'_> {
    /// With the items that show it.
    pub(super) fn state(&self) -> (State, Vec<Id>) {
        let Some(&edit) = self.edits.last() else { return (State::Unknown, Vec::new()) };
        let since =
            &self.sightings[self.sightings.partition_point(|it| it.step.order < edit.order)..];
        let unknown = (State::Unknown, vec![edit.id]);
        let Some(last) = since.iter().rfind(|it| it.seen != Seen::Unclear) else {
            let is_unrun = since.is_empty() && self.last_unseen < Some(edit.order);
            return if is_unrun { (State::NotRun, vec![edit.id]) } else { unknown };
        };
        let is_unchanged_since =
            |run: &Sighting| self.unplaced.iter().all(|it| it.order <= run.step.order);
        if !is_unchanged_since(last) {
            return unknown;
        }
        if last.seen == Seen::Failing {
            let is_last = since.last().is_some_and(|it| it.seen == Seen::Failing);
            let is_trial = last.is_trial || self.was_broken_on_purpose(since, last);
            let stands = is_last && !is_trial && self.last_unseen <= Some(last.step.order);
            return if stands { (State::Failed, vec![edit.id, last.step.id]) } else { unknown };
        }
        let Some(at) = self.sightings.iter().rposition(|it| it.seen == Seen::Failing) else {
            return (State::Passed, vec![edit.id, last.step.id]);
        };
        let red = &self.sightings[at];
        let green = self.sightings[at..].iter().find(|it| it.seen == Seen::Passing).unwrap_or(last);
        let source = (self.source)(red.step.order, green.step.order);
        let between = |it: &&Step| (red.step.order + 1..=green.step.order).contains(&it.order);
        let test_edits: Vec<_> = self.edits.iter().filter(between).map(|it| it.id).collect();
        let cites = |middle: &[Id]| [&[red.step.id], middle, &[green.step.id]].concat();
        let is_as_now = edit.order <= red.step.order && is_unchanged_since(red);
        match source {
            Between::Edit(fix) if is_as_now => (State::RedGreen, cites(&[fix])),
            Between::Perhaps if is_as_now => (State::RedGreen, cites(&[])),
            _ if is_as_now && red.is_trial => (State::RedGreen, cites(&[])),
            Between::Nothing if !test_edits.is_empty() && !red.is_trial => {
                (State::EditedToPass, cites(&test_edits[test_edits.len().saturating_sub(3)..]))
            }
            _ => (State::Unknown, cites(&test_edits[test_edits.len().saturating_sub(1)..])),
        }
    }

    /// It had passed, and the source changed both before the failure and after it.
    fn was_broken_on_purpose(&self, since: &[Sighting], red: &Sighting) -> bool {
        since.iter().any(|it| it.seen == Seen::Passing)
            && (self.source)(red.step.order, u32::MAX) != Between::Nothing
    }
}
