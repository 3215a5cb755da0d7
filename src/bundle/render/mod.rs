//! Writes a selection as a page within the budget, as JSON, or item by item.

mod agent_trace;
mod bare_secrets;
mod budget;
mod depth;
mod glance;
mod json;
mod line_story;
mod markdown;
mod marker;
mod page;
mod plan;
mod sections;
mod show;
mod timeline;

use std::path::Path;

pub(crate) use depth::{Depth, WholeFile};
pub(crate) use line_story::{FiledBundle, LineStory, line_story};
pub(super) use markdown::{fenced, span};
pub(super) use show::pack;
pub(crate) use show::show;

use bare_secrets::without_bare_secrets;

use super::{Bundle, Form, Written};
use crate::Result;

pub(super) fn write(bundle: &Bundle, form: Form) -> Result<Written> {
    let evidence = &bundle.evidence;
    match form {
        Form::Markdown => without_bare_secrets(evidence, |unshown| page::write(bundle, unshown)),
        Form::Json => without_bare_secrets(evidence, |unshown| Ok(json::write(bundle, unshown))),
        Form::AgentTrace => agent_trace::write(evidence),
    }
}

/// Whether a file is one of casefile's that no author writes in.
pub(crate) fn is_json_form(path: &Path) -> bool {
    let start = crate::files::to_text(&crate::files::start_of(path, 64));
    json::starts_so(&start) || agent_trace::starts_so(&start)
}

/// Formats one of two wordings, by language. After `if CONDITION,` it may be empty instead.
macro_rules! say {
    (if $condition:expr, $($rest:tt)*) => {
        if $condition { say!($($rest)*) } else { String::new() }
    };
    ($language:expr, $english:literal, $chinese:literal) => {
        match $language {
            $crate::Language::English => format!($english),
            $crate::Language::Chinese => format!($chinese),
        }
    };
}
use say;
