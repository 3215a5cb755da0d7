//! The words and signs that the page's writer puts down and its reader looks for.
//!
//! Bundles are kept, so the reader must go on knowing a spelling that the writer drops.

use std::fmt;

use crate::audit::Verdict;
use crate::shell::CheckKind;
use crate::trace::Outcome;

/// Stands between the facts of a line.
pub(super) const BETWEEN: &str = " · ";
/// Starts a line that stands for items which are left out.
pub(super) const GAP: &str = "…";
/// Starts a line that marks where a prompt fell.
pub(super) const PROMPTED: &str = "▸";
/// Starts a line of edits that a command made.
pub(super) const BY_SHELL: &str = "↳";
/// The heading above a verdict.
pub(super) const RECORDED_REVIEW: &str = "Recorded review";

// In English and in Chinese.
pub(super) const DENIED: [&str; 2] = ["denied by the client, never ran", "被客户端拒绝，未运行"];
pub(super) const PERHAPS: [&str; 2] = ["perhaps by", "可能出自"];
pub(super) const ROUTINE: [&str; 2] = ["only looked or waited", "只查看或等待"];
pub(super) const OTHER_WORK: [&str; 2] = ["for other work", "属于其他工作"];
pub(super) const MID_TURN: [&str; 2] = ["typed mid-turn", "执行中输入"];
pub(super) const ANSWER: [&str; 2] = ["answer to a question", "对提问的回答"];
pub(super) const FETCHED: [&str; 2] = ["fetched, not a prompt", "获取的评论，并非用户输入"];

/// What a command's line starts with. The same in every language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    Ended(Outcome),
    Checked(CheckKind, Verdict),
}

impl Fact {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        use Outcome::{Exited, Failed, Stopped, Unknown};
        let code = text.rsplit(' ').next()?.parse().unwrap_or(0);
        let endings = [Exited(code), Failed, Stopped(Some(code)), Stopped(None), Unknown];
        let verdicts = [Verdict::Passed, Verdict::Failed, Verdict::Unknown];
        let checks = [CheckKind::Test, CheckKind::Build, CheckKind::Lint]
            .map(|kind| verdicts.map(|verdict| Self::Checked(kind, verdict)));
        let mut all = endings.map(Self::Ended).into_iter().chain(checks.into_iter().flatten());
        all.find(|fact| fact.to_string() == text)
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ended(Outcome::Exited(code)) => write!(f, "exit {code}"),
            Self::Ended(Outcome::Failed) => write!(f, "failed, no exit code logged"),
            Self::Ended(Outcome::Stopped(Some(code))) => write!(f, "stopped, exit {code}"),
            Self::Ended(Outcome::Stopped(None)) => write!(f, "stopped"),
            Self::Ended(Outcome::Unknown) => write!(f, "exit unknown"),
            Self::Checked(kind, Verdict::Passed) => write!(f, "{} passed", kind.name()),
            Self::Checked(kind, Verdict::Failed) => write!(f, "{} failed", kind.name()),
            Self::Checked(kind, Verdict::Unknown) => write!(f, "{} unknown", kind.name()),
        }
    }
}
