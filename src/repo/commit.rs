//! One commit. Plain data.

use super::worktree::digest;
use crate::wording::hex;

/// In milliseconds, as all times are. Git counts whole seconds.
pub(crate) const SECOND: i64 = 1000;

/// Times are milliseconds since the Unix epoch.
#[derive(Clone, Debug)]
pub(crate) struct Commit {
    pub hash: String,
    pub subject: String,
    pub author: String,
    /// Survives an amendment or a rebase.
    pub authored: i64,
    pub committed: i64,
    pub(super) parents: Vec<String>,
}

impl Commit {
    pub(super) fn tag(&self) -> String {
        hex(&digest(format!("{} {}", self.authored, self.subject).as_bytes())[..4])
    }
}
