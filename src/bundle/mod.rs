//! The document: selects from the evidence, renders that, and reads a bundle back.

mod declare;
mod marker;
mod options;
mod pack;
mod read;
mod refresh;
mod render;
mod select;
mod summary;
mod verdict;
mod words;

use std::path::Path;

pub(crate) use declare::{accept, declare};
pub(crate) use marker::{Marker, Stamp, StoredSession};
pub use options::{Language, Options};
pub(crate) use pack::Pack;
pub(crate) use read::boilerplate::is_boilerplate;
pub(crate) use read::fields::{Answer, FIELDS, FieldKind, REJECTED, citations};
pub(crate) use read::{Document, entries, find, sections};
pub(crate) use refresh::refresh;
pub(crate) use render::{Depth, FiledBundle, LineStory, WholeFile, is_json_form, line_story, show};
pub(crate) use select::Excerpt;
pub(crate) use summary::summary;
pub(crate) use verdict::RecordedVerdict;
pub(crate) use words::Fact;

use crate::Result;
use crate::client::{Address, Client};
use crate::evidence::{Evidence, Request, Start};

/// The evidence of one change, ready to be written for a reviewer.
///
/// ```
/// # fn main() -> casefile::Result<()> {
/// use casefile::{Bundle, Options};
///
/// let mut options = Options::default();
/// options.budget = 4000;
/// let page = Bundle::from_log("testdata/claude.jsonl", options)?.to_markdown()?;
/// assert!(page.contains("## Caller Declaration") && page.len() <= 16_000);
/// # Ok(()) }
/// ```
pub struct Bundle {
    pub(crate) evidence: Evidence,
    pub(crate) options: Options,
    /// As [`Request::agent`].
    pub(crate) agent: Option<String>,
    /// As [`Request::client`].
    pub(crate) client: Option<Client>,
    /// Its sessions were named, so none may join.
    pub(crate) is_named: bool,
    /// As [`Marker::pack`].
    pub(crate) pack: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Markdown,
    Json,
    AgentTrace,
}

/// A bundle's text, and what its author should be told of it.
pub(crate) struct Written {
    pub text: String,
    pub remarks: Vec<String>,
}

impl Bundle {
    /// Reads a coding client's log, and asks git about the repositories that it touched. Of a
    /// database, it reads the newest session.
    pub fn from_log(log: impl AsRef<Path>, options: Options) -> Result<Self> {
        let request = Request { redactor: Some(options.redactor.clone()), ..Request::default() };
        Self::gather(Address::of_file(log.as_ref()).into(), options, request)
    }

    /// `request` has what no option says.
    pub(crate) fn gather(start: Start, options: Options, request: Request) -> Result<Self> {
        let Options { repos, base, commit, .. } = options.clone();
        let request = Request { repos, base, commit, ..request };
        let evidence = Evidence::gather(start, &request)?;
        Ok(Self {
            evidence,
            options,
            agent: request.agent,
            client: request.client,
            is_named: request.history.is_none(),
            pack: String::new(),
        })
    }

    /// Whether the log holds no prompt, command or edit.
    pub fn is_empty(&self) -> bool {
        self.evidence.session.trace.is_empty()
    }

    /// The page for a reviewer: redacted, within the budget, with a blank declaration.
    pub fn to_markdown(&self) -> Result<String> {
        Ok(self.write(Form::Markdown)?.text)
    }

    /// Every item as JSON: redacted, and not fitted to the budget.
    pub fn to_json(&self) -> String {
        self.write(Form::Json).expect("only a template or a budget can fail").text
    }

    /// The file of its pack, which a page that is written from now on vouches for.
    pub(crate) fn pack(&mut self) -> Result<Vec<u8>> {
        let bytes = render::pack(self)?.to_bytes()?;
        self.pack = pack::digest(&bytes);
        Ok(bytes)
    }

    pub(crate) fn write(&self, form: Form) -> Result<Written> {
        render::write(self, form)
    }
}

impl AsRef<str> for Written {
    fn as_ref(&self) -> &str {
        &self.text
    }
}
