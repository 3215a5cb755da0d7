//! What an agent writes before a project's first edit.

use std::path::Path;

use super::Inline;
use super::inline::capped;
use crate::repo::{RepoState, Upstream};
use crate::{Redactor, Result, evidence, template};

const FORM: &str = include_str!("../../templates/lanes/AGENT_HANDOFF.md");
pub(crate) const BRAINSTORMING: &str = "brainstorming.md";
const STATUS_LIMIT: usize = 50;

/// What a project's first handoff file says.
pub(crate) struct Setup {
    pub agent: Option<String>,
    pub task: String,
    pub next: String,
    pub owned: Vec<String>,
    pub reserved: Vec<String>,
    pub frozen: Vec<String>,
}

impl Setup {
    pub(crate) fn render(
        &self,
        root: &Path,
        agent: &str,
        time: &str,
        by: &Redactor,
    ) -> Result<String> {
        let values = serde_json::json!({
            "agent": agent,
            "time": time,
            "task": Inline::text(&self.task, by),
            "next": Inline::text(&self.next, by),
            "owned": self.owned,
            "reserved": self.reserved,
            "frozen": self.frozen,
            "has_brainstorming": root.join(BRAINSTORMING).exists(),
            "git_status": evidence::working_tree(root)?.map(|tree| git_status(tree, by)),
        });
        template::fill(FORM, &values)
    }
}

/// The lines of `git status --short --branch`.
fn git_status(state: RepoState, redactor: &Redactor) -> Vec<String> {
    let mut branch = format!("## {}", state.branch.as_deref().unwrap_or("HEAD (no branch)"));
    if let Some(Upstream { name, ahead, behind }) = state.upstream {
        branch += &format!("...{name} [ahead {ahead}, behind {behind}]");
    }
    let lines = [branch].into_iter().chain(capped(state.status, STATUS_LIMIT));
    lines.map(|line| redactor.redact(&line).into()).collect()
}
