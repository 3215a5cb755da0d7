//! Tells what a person typed from what the client, an editor or an app put around it.

use super::goals::{self, Goal};
use crate::extract::command_line::Key;
use crate::extract::jsonl::Reading;
use crate::extract::markup::without_host_text;
use crate::trace::Text;

/// How the client's own text starts, in a message that has the role `user`.
const INJECTED: &[&str] = &[
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "<subagent_notification>",
    "<turn_aborted>",
    "<skill>",
    "<hook_prompt",
    "<user_action>",
    "<permissions instructions>",
    "<image",
    "</image>",
    "Warning: apply_patch was requested via",
    "Another language model started",
];

pub(super) struct Message {
    pub voice: Voice,
    pub text: Text,
    /// By an event; else it is the model's copy, which only old logs need.
    pub announced: bool,
    pub plan: Option<PlanStep>,
}

pub(super) enum Voice {
    Agent,
    /// With the key that its words would have as a goal.
    User(Key),
    /// The user attached files, and typed nothing.
    Attachments,
    /// The client or its host, which may remind the agent of its goal.
    Client(Option<Box<Goal>>),
}

/// What a message has to do with a plan.
pub(super) enum PlanStep {
    Proposes,
    /// The last one proposed.
    Approves,
    /// It quotes the plan that it approves.
    Holds(Box<Text>),
}

pub(super) fn is_injected(text: &str) -> bool {
    INJECTED.iter().any(|start| text.trim_start().starts_with(start))
}

pub(super) fn said(
    by_user: bool,
    text: &str,
    announced: bool,
    reading: &mut Reading,
) -> Option<Message> {
    let text = Some(text.trim()).filter(|text| !text.is_empty())?;
    let own = if by_user { request_in(text) } else { text };
    let (voice, text) = match own {
        _ if !by_user => (Voice::Agent, text),
        "" if text.starts_with('#') && text.ends_with(REQUEST) => {
            (Voice::Attachments, text.trim_end_matches(REQUEST).trim_end())
        }
        "" if text.starts_with('#') => (Voice::User(0), text),
        "" => (Voice::Client(Goal::recalled_by(text, reading).map(Box::new)), text),
        _ => (Voice::User(goals::key(own)), own),
    };
    let plan = match own.strip_prefix("PLEASE IMPLEMENT THIS PLAN:") {
        _ if !by_user => None,
        Some(plan) => Some(PlanStep::Holds(Box::new(reading.keep(|| plan.trim())))),
        None => (own == "Implement the plan.").then_some(PlanStep::Approves),
    };
    Some(Message { voice, text: reading.keep(|| text), announced, plan })
}

const REQUEST: &str = "## My request for Codex:";

/// Editors and apps put their context before the request.
fn request_in(text: &str) -> &str {
    let rest = without_host_text(text);
    let parts = || rest.split_once(REQUEST).or_else(|| rest.split_once("## My request:"));
    rest.starts_with('#').then(parts).flatten().map_or(rest, |(_, request)| request.trim())
}
