//! What a caller can choose about a bundle.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Redactor;

/// How a bundle is made. Start from [`Options::default`] and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Show only the last so many user turns; 0 shows all. The audit still sees them.
    pub last_n: u32,
    /// Show subagents' commands and reads too. Their edits are always shown.
    pub include_subagents: bool,
    /// Folders in the repositories to show. If empty, those that the work touched.
    pub repos: Vec<PathBuf>,
    /// Start the diff from the merge base with this ref.
    pub base: Option<String>,
    /// Show this commit, or the range `A..B`, and not the working tree.
    pub commit: Option<String>,
    /// The most tokens that the page may take, at four bytes each; 0 for no bound.
    pub budget: usize,
    /// The language of the page's own words.
    pub language: Language,
    /// A MiniJinja template to use for the page.
    pub template: Option<PathBuf>,
    /// The rules by which everything is redacted.
    pub redactor: Redactor,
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
            commit: None,
            budget: Self::DEFAULT_BUDGET,
            language: Language::default(),
            template: None,
            redactor: Redactor::new(),
        }
    }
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

impl Language {
    pub(crate) fn pick<T>(self, [english, chinese]: [T; 2]) -> T {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }
}
