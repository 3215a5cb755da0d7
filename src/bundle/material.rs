//! What a bundle may show, redacted. Renderers see this, and never the trace.

use super::changes::Changes;
use super::hints::Hint;
use super::vault::{Excerpts, Key};
use crate::audit::{Rule, Run, Verdict};
use crate::trace::{Client, Id, Outcome, PromptKind, Step};

/// Bounds on the material, so that no work is spent on what cannot fit.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// Of each list.
    pub items: usize,
    /// Bytes from either end of a prompt, a statement or a diff.
    pub text: usize,
    /// Bytes from either end of a command or its output.
    pub output: usize,
}

pub(super) struct Material {
    pub texts: Excerpts,
    pub source: Source,
    pub prompts: Chosen<Said<PromptKind>>,
    pub refusals: Chosen<Refused>,
    pub statements: Chosen<Said<()>>,
    /// Whether the last statement is the session's last word.
    pub has_closing: bool,
    pub commands: Vec<Ran>,
    /// Every command in scope, chosen or not.
    pub all_commands: Vec<Mark>,
    pub examined: Chosen<Key>,
    pub lookups: Chosen<Looked>,
    pub changes: Changes,
    pub findings: Vec<Found>,
    pub last_test: Option<LastTest>,
    pub hints: Vec<Hint>,
}

/// The items of a list that may be shown, and how many there are in scope.
pub(super) struct Chosen<T> {
    pub items: Vec<T>,
    pub total: usize,
}

pub(super) struct Source {
    pub client: Client,
    pub version: Option<Key>,
    pub cwd: Option<Key>,
    pub logs: Vec<Log>,
    pub unknown_records: Vec<(Key, usize)>,
    /// Gaps and remarks.
    pub notes: Vec<Key>,
    /// Of the last item, in milliseconds; 0 if the log has no times.
    pub time: i64,
    pub hidden_turns: u32,
    pub hidden_subagent_commands: usize,
}

pub(super) struct Log {
    pub path: Key,
    pub lines: u32,
    pub unreadable: Vec<(u32, &'static str)>,
}

pub(super) struct Said<Kind> {
    pub step: Step,
    pub kind: Kind,
    pub text: Key,
}

pub(super) struct Refused {
    pub step: Step,
    pub call: Key,
    pub by_user: bool,
    pub reason: Key,
}

pub(super) struct Ran {
    pub step: Step,
    pub line: Key,
    pub output: Key,
    /// Where it ran, if not in the session's folder.
    pub folder: Option<Key>,
    pub outcome: Outcome,
    pub by_user: bool,
    /// It only looked around, and succeeded.
    pub is_routine: bool,
    pub run: Option<Run>,
}

impl Ran {
    pub(super) fn went_wrong(&self) -> bool {
        self.outcome.failed() || self.run.is_some_and(|run| run.verdict == Verdict::Failed)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub order: u32,
    pub id: Id,
    pub failed: bool,
}

pub(super) struct Looked {
    pub step: Step,
    pub tool: Key,
    pub request: Key,
    pub failed: bool,
}

pub(super) struct Found {
    pub rule: Rule,
    pub message: Key,
    pub cites: Vec<Id>,
    pub paths: Vec<Key>,
}

pub(super) struct LastTest {
    pub id: Id,
    pub line: Key,
    pub run: Run,
}
