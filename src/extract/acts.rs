//! What a record tells, in words that fit any client which logs each call and its result.
//!
//! Such a reader only translates its records to these. [`super::pairing`] does the rest.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::command_line::{CommandLine, Key};
use super::jsonl::{Json, Reading};
use super::markup::said_aloud;
use super::mcp::{self, Deed};
use super::patch::PatchedFile;
use crate::trace::{LoggedGit, Outcome, PromptKind, RequestForm, Text};

/// One record, or a part of one.
pub(super) struct Entry {
    /// A second entry with the same id is a copy.
    pub id: Option<Key>,
    /// `None` for the main agent.
    pub agent: Option<Key>,
    pub time: i64,
    pub acts: Acts,
}

/// Nearly always one.
pub(super) type Acts = SmallVec<[Act; 1]>;

/// Paths are as the log gives them.
pub(super) enum Act {
    Context(Box<Context>),
    Prompt(PromptKind, Text),
    /// The client's words, which look like the user's.
    FalsePrompt(Text),
    Statement(Text),
    /// A file that came to the agent without a call of its own.
    Attached {
        path: Box<str>,
        contents: Text,
    },
    Call(Key, Call),
    Reply(Key, Reply),
    /// A command in the background has ended.
    TaskEnded(Key, Outcome),
    /// The user stopped the calls that were running.
    Interrupted,
    /// What the log shows to be missing from it.
    Gap(&'static str),
    /// A subagent's records, which this one holds.
    Inner(Vec<Entry>),
}

/// Where the session runs from here on. What is empty stays as it was.
#[derive(Default)]
pub(super) struct Context {
    pub id: String,
    pub cwd: String,
    pub version: Option<String>,
    pub git: LoggedGit,
}

pub(super) enum Call {
    Shell {
        line: CommandLine,
        /// Relative to the session's.
        folder: Box<str>,
        by_user: bool,
    },
    Edit {
        path: Box<str>,
        hunks: Text,
    },
    Patch(Vec<PatchedFile>),
    Read(Box<str>),
    Lookup {
        tool: Arc<str>,
        request: Text,
        deed: Option<Box<Deed>>,
    },
    /// Asks after a command in the background.
    Poll(Key),
    Stop(Key),
    /// With what goes before the answer.
    Question(Text),
    /// Asks the user to approve it. If it is empty, the reply has its text.
    Plan(Text),
    /// A tool that is of interest only if it is refused.
    Other(Text),
}

impl Call {
    pub(super) fn shell(line: &str, folder: &str, by_user: bool, reading: &mut Reading) -> Self {
        Self::Shell { line: reading.command_line(line), folder: folder.into(), by_user }
    }

    pub(super) fn edit(path: &str, form: RequestForm, text: Text) -> Self {
        Self::Edit { path: path.into(), hunks: Text::requested(form, text) }
    }

    pub(super) fn mcp(server: &str, tool: &str, arguments: Json, reading: &mut Reading) -> Self {
        Self::lookup(&format!("mcp__{server}__{tool}"), arguments, reading)
    }

    /// A web call, or an MCP call named `mcp__server__tool`.
    pub(super) fn lookup(tool: &str, arguments: Json, reading: &mut Reading) -> Self {
        let is_mcp = tool.starts_with("mcp__");
        let request = reading.keep(|| {
            let plain = arguments.first_text(&["url", "query", "prompt"]).filter(|_| !is_mcp);
            plain.map_or_else(|| arguments.spelt_out(), str::to_owned)
        });
        let deed = is_mcp.then(|| mcp::deed(tool, arguments, reading)).flatten();
        Self::Lookup { tool: tool.into(), request, deed }
    }
}

pub(super) struct Reply {
    pub verdict: Verdict,
    /// The output, or for a refusal its reason.
    pub text: Text,
}

pub(super) enum Verdict {
    /// The tool did its work. Only for a command does the outcome count.
    Ran(Outcome),
    /// The command goes on in the background, under this name.
    Running(Key),
    /// A file was changed, and the reply's text is the hunks.
    Applied,
    /// A file was made.
    Created,
    /// The call did nothing.
    Error,
    Refused {
        by_user: bool,
    },
}

impl Verdict {
    pub(super) const DONE: Self = Self::Ran(Outcome::Exited(0));
    pub(super) const STOPPED: Self = Self::Ran(Outcome::Stopped(None));
}

pub(super) fn statement(text: &str, reading: &mut Reading) -> Option<Act> {
    let is_plain_tag = |tag: &&str| text.trim_start().starts_with(tag);
    match said_aloud(text) {
        Some(aloud) => Some(Act::Statement(reading.keep(|| aloud))),
        None if text.trim().is_empty() || ["<think>", "<thinking>"].iter().any(is_plain_tag) => {
            None
        }
        // Stored bundles have counted a tag with attributes among the statements.
        None => Some(Act::Statement(Text::Empty)),
    }
}

/// A command that the user ran, of which one record has both the line and the output.
pub(super) fn users_command(
    line: &str,
    outcome: Outcome,
    output: Text,
    reading: &mut Reading,
) -> Acts {
    let reply = Reply { verdict: Verdict::Ran(outcome), text: output };
    smallvec![Act::Call(0, Call::shell(line, "", true, reading)), Act::Reply(0, reply)]
}

/// A unified diff of one file, without its heading.
pub(super) fn hunks_of(diff: &str) -> Option<&str> {
    diff.find("\n@@").map(|at| &diff[at + 1..])
}
