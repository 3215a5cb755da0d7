//! What the flags, the change and the budget leave to choose from.

use crate::Options;
use crate::evidence::Evidence;
use crate::origin::Bearing;
use crate::trace::Step;

/// Bounds on a selection, so that no work is spent on what cannot fit.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// Of each list.
    pub items: usize,
    /// Bytes from either end of a prompt, a statement or a diff.
    pub text: usize,
    /// Bytes from either end of a command or its output.
    pub output: usize,
    /// A page tells of the change alone. JSON lists all of the main session.
    pub is_page: bool,
}

impl Limits {
    pub(super) fn has_budget(self) -> bool {
        self.is_page && self.text != usize::MAX
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    /// Of the main session.
    pub first_turn: u32,
    pub subagents: bool,
    bearing: &'a Bearing,
    all_of_main: bool,
    /// No budget bounds the page.
    is_whole: bool,
}

impl<'a> Scope<'a> {
    pub(crate) fn of(evidence: &'a Evidence, options: &Options, is_page: bool) -> Self {
        let last =
            evidence.session.trace.prompts.iter().rfind(|prompt| prompt.step.id.session == 0);
        let turns = last.map_or(0, |prompt| prompt.step.turn);
        let is_cut = options.last_n != 0 && options.last_n < turns;
        Self {
            first_turn: if is_cut { turns - options.last_n + 1 } else { 0 },
            subagents: options.include_subagents,
            bearing: &evidence.bearing,
            all_of_main: !is_page,
            is_whole: !is_page || options.budget == 0,
        }
    }

    pub(super) fn holds(self, step: &Step) -> bool {
        self.holds_edit(step) && (self.subagents || !step.id.is_subagent())
    }

    /// Subagents' edits are always shown.
    pub(super) fn holds_edit(self, step: &Step) -> bool {
        self.holds_moment(step.id.session, step.turn, step.order)
    }

    pub(super) fn holds_moment(self, session: u32, turn: u32, order: u32) -> bool {
        match session {
            0 => turn >= self.first_turn && (self.all_of_main || self.bearing.holds(0, order)),
            _ => self.bearing.holds(session, order),
        }
    }

    /// For what the user said, which stands for its whole turn.
    pub(super) fn holds_turn(self, step: &Step) -> bool {
        self.flags_allow(step)
            && (self.all_of_main && step.id.session == 0 || self.bearing.turn_bears(step))
    }

    /// A long talk may come before a small change. Only its last turns are quoted whole.
    pub(super) fn is_distant(self, step: &Step) -> bool {
        const NEAR: u32 = 3;
        self.turns_ahead(step) > NEAR
    }

    /// How many turns lie between a step and the next edit of the change.
    pub(super) fn turns_ahead(self, step: &Step) -> u32 {
        self.bearing.turns_until_work(step).filter(|_| !self.is_whole).unwrap_or_default()
    }

    pub(super) fn flags_allow(self, step: &Step) -> bool {
        step.id.session != 0 || step.turn >= self.first_turn
    }
}
