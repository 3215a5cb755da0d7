//! What a bundle may show, redacted. Renderers see this, and never the trace.

use chrono::{DateTime, Utc};
use rustc_hash::FxHashMap;

use super::excerpt::{Excerpts, Key};
use super::proof::Proof;
use crate::audit::{Rule, Run, Verdict};
use crate::client::Client;
use crate::origin::Span;
use crate::trace::{Change, Id, Outcome, PromptKind, Step};

pub(crate) struct Selection {
    pub texts: Excerpts,
    pub source: SourceRow,
    pub sessions: Vec<SessionRow>,
    pub prompts: Chosen<MessageRow<PromptKind>>,
    pub background: Vec<BackgroundRow>,
    /// What the agent said of the change itself, further from its edits.
    pub rationale: Vec<(Id, Key)>,
    /// The prompts that hold an approved plan.
    pub plan_prompts: Vec<Id>,
    /// The main session's prompts that do not bear on the change, though they may hold constraints.
    pub earlier_words: Chosen<MessageRow<()>>,
    pub refusals: Chosen<RefusalRow>,
    pub statements: Chosen<MessageRow<()>>,
    /// The main session's last word.
    pub closing: Option<Id>,
    pub commands: Vec<CommandRow>,
    /// Every command that the flags allow, chosen or not.
    pub all_commands: Vec<CommandMark>,
    pub examined: Chosen<Key>,
    pub lookups: Chosen<LookupRow>,
    pub changes: Changes,
    pub findings: Vec<FindingRow>,
    pub last_test: Option<LastTest>,
    pub proof: Proof,
    pub hints: Vec<Hint>,
}

/// The items of a list that may be shown, and how many there are in scope.
pub(crate) struct Chosen<T> {
    pub items: Vec<T>,
    pub total: usize,
}

pub(crate) struct SourceRow {
    pub client: Client,
    pub version: Option<Key>,
    pub cwd: Option<Key>,
    pub logs: Vec<LogRow>,
    pub unknown_records: Vec<(Key, usize)>,
    /// Gaps and remarks.
    pub notes: Vec<Key>,
    pub hidden_turns: u32,
    pub hidden_subagent_commands: usize,
}

pub(crate) struct SessionRow {
    pub label: String,
    pub client: Client,
    pub id: Key,
    pub path: Key,
    /// Of its last item, if the log has times.
    pub time: Option<DateTime<Utc>>,
    pub lines_written: usize,
}

/// Part of the request, though no prompt holds it.
pub(crate) struct BackgroundRow {
    pub step: Step,
    pub kind: Background,
    pub text: Key,
}

pub(crate) enum Background {
    Plan,
    EarlierPlan,
    /// What a short reply answers.
    Proposal,
    /// A comment that the agent fetched, with the file and line that it is about.
    Fetched {
        author: Option<Key>,
        place: Option<Key>,
    },
}

pub(crate) struct LogRow {
    pub path: Key,
    pub lines: u32,
    pub unreadable: Vec<(u32, &'static str)>,
}

pub(crate) struct MessageRow<Kind> {
    pub step: Step,
    pub kind: Kind,
    pub text: Key,
    pub bears: bool,
}

pub(crate) struct RefusalRow {
    pub step: Step,
    pub call: Key,
    pub by_user: bool,
    pub reason: Key,
}

pub(crate) struct CommandRow {
    pub step: Step,
    pub line: Key,
    pub output: Key,
    /// Where it ran, if not in the session's folder.
    pub folder: Option<Key>,
    pub outcome: Outcome,
    pub by_user: bool,
    /// It only looked around, or waited.
    pub is_routine: bool,
    pub bears: bool,
    pub run: Option<Run>,
}

impl CommandRow {
    pub(crate) fn passed(&self) -> bool {
        !self.went_wrong() && self.run.is_some_and(|run| run.verdict == Verdict::Passed)
    }

    pub(crate) fn went_wrong(&self) -> bool {
        self.outcome.failed() || self.run.is_some_and(|run| run.verdict == Verdict::Failed)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct CommandMark {
    pub order: u32,
    pub id: Id,
    pub failed: bool,
    /// The log does not say how it ended.
    pub is_open: bool,
    pub is_routine: bool,
    pub bears: bool,
}

pub(crate) struct LookupRow {
    pub step: Step,
    pub tool: Key,
    pub request: Key,
    pub failed: bool,
}

pub(crate) struct FindingRow {
    pub rule: Rule,
    pub message: Key,
    pub cites: Vec<Id>,
    pub paths: Vec<Key>,
}

pub(crate) struct LastTest {
    pub id: Id,
    pub line: Key,
    pub run: Run,
    /// `pytest`, or the `git commit` whose hook ran the tests.
    pub runner: Key,
    pub is_by_hook: bool,
}

pub(crate) struct Changes {
    pub repos: Vec<RepoRow>,
    /// Those of the diff first.
    pub files: Vec<File>,
    /// Every edit in scope, in order.
    pub edits: Vec<EditMark>,
    /// The prompt behind each surviving edit.
    pub prompt_of: FxHashMap<Id, Id>,
}

pub(crate) struct File {
    pub label: Key,
    /// Index into `repos`; `None` for a file that only the log knows.
    pub repo: Option<usize>,
    pub state: FileState,
    pub added: usize,
    pub removed: usize,
    /// Git's hunks, or those of each edit in the log. Empty if they were not chosen.
    pub hunks: Vec<Key>,
    /// The edits that the log shows.
    pub ids: Vec<Id>,
    pub rank: Rank,
    /// Of its added lines.
    pub spans: Vec<Span>,
    pub reasons: Vec<Reason>,
    /// Whether the logs say anything of it.
    pub is_mentioned: bool,
}

/// What a reviewer reads first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Source,
    Test,
    Generated,
}

/// Edits to one file that follow the same prompt and the same words of the agent's.
#[derive(Default)]
pub(crate) struct Reason {
    pub items: Vec<Id>,
    pub prompt: Option<Id>,
    pub said: Option<(Id, Key)>,
    pub spans: Vec<Span>,
    /// The log has no text for these lines, only a command that may have written them.
    pub is_guess: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileState {
    Added,
    Untracked,
    Modified,
    Deleted,
    Renamed {
        from: Key,
    },
    /// Edited by the log's account, and in a repository whose diff lacks it.
    NotInDiff,
    /// The old name of a file that the diff has under its new one.
    MovedAway,
}

impl FileState {
    pub(crate) fn is_in_diff(self) -> bool {
        !matches!(self, Self::NotInDiff | Self::MovedAway)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct EditMark {
    pub order: u32,
    pub id: Id,
    pub line: u32,
    /// Index into `files`.
    pub file: usize,
    pub change: Change,
    pub rewound: bool,
    pub bears: bool,
}

pub(crate) struct RepoRow {
    pub root: Key,
    pub branch: Option<Key>,
    pub head: Option<String>,
    pub start: Option<String>,
    /// The change's last commit, if the working tree is no part of it.
    pub end: Option<String>,
    pub upstream: Option<(Key, u32, u32)>,
    pub remote: Option<Key>,
    pub dirty: usize,
    pub status: Key,
    pub commit_count: usize,
    /// One a line, newest first.
    pub commits: Key,
    /// The hashes of those that came in between, and are no part of the change.
    pub others: Vec<String>,
    pub remarks: Vec<Key>,
}

pub(crate) struct Hint {
    pub id: Id,
    pub subject: Key,
    pub fate: Fate,
}

pub(crate) enum Fate {
    Refused {
        reason: Key,
    },
    /// By this edit, where the log shows one.
    Undone {
        by: Option<Id>,
    },
}
