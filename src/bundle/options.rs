//! What a caller can choose about a bundle.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Stamp;
use crate::Redactor;

/// How a bundle is made. Start from [`Options::default`] and set what differs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// Show only the last so many user turns; 0 shows all. The audit always sees all.
    #[serde(skip_serializing_if = "is_default")]
    pub last_n: u32,
    /// Show subagents' commands and reads too. Their edits are always shown.
    #[serde(skip_serializing_if = "is_default")]
    pub include_subagents: bool,
    /// Folders in the repositories to show. If empty, those that the work touched.
    #[serde(skip_serializing_if = "is_default")]
    pub repos: Vec<PathBuf>,
    /// Start the diff from the merge base with this ref.
    #[serde(skip_serializing_if = "is_default")]
    pub base: Option<String>,
    /// The most tokens that the page may take, at four bytes each; 0 for no bound.
    pub budget: usize,
    /// The language of the page's own words.
    #[serde(skip_serializing_if = "is_default")]
    pub language: Language,
    /// A MiniJinja template to use for the page.
    #[serde(skip_serializing_if = "is_default")]
    pub template: Option<PathBuf>,
    /// The rules by which everything is redacted.
    #[serde(skip)]
    pub redactor: Redactor,
    /// The agent's name in `AGENT_HANDOFF.md`, if it is not its client's.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) agent: Option<String>,
    /// Where the bundle will be written, which is no part of the work.
    #[serde(skip)]
    pub(crate) destination: Option<PathBuf>,
    /// The repositories as the bundle that is being renewed has them.
    #[serde(skip)]
    pub(crate) earlier: Vec<Stamp>,
    /// A repository of dotfiles there is no project.
    #[serde(skip)]
    pub(crate) home: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) progress: Option<fn(u64, u64)>,
}

impl Options {
    pub(crate) const DEFAULT_BUDGET: usize = 16_000;
}

impl Default for Options {
    fn default() -> Self {
        Self {
            last_n: 0,
            include_subagents: false,
            repos: Vec::new(),
            base: None,
            budget: Self::DEFAULT_BUDGET,
            language: Language::default(),
            template: None,
            redactor: Redactor::new(),
            agent: None,
            destination: None,
            earlier: Vec::new(),
            home: None,
            progress: None,
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The language of a page. Its headings are the same in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Language {
    /// English.
    #[default]
    #[serde(rename = "en")]
    English,
    /// Simplified Chinese.
    #[serde(rename = "zh")]
    Chinese,
}
