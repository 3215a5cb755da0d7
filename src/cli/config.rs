//! A project's `.casefile.toml`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::Context;
use crate::redact::Pattern;
use crate::{Error, Redactor, Result, files};

const FILE_NAME: &str = ".casefile.toml";

#[derive(Default)]
pub(super) struct Config {
    /// The file that was read; empty if the project has none.
    pub path: PathBuf,
    /// The built-in rules, with the project's patterns and allowed values.
    pub redactor: Redactor,
    /// The declaration fields that the gate insists on, if the project names them.
    pub require: Option<Vec<Setting>>,
    /// The findings that fail the gate.
    pub fail_on: Vec<Setting>,
}

/// One entry of a list, with its line for error messages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Setting {
    pub value: String,
    pub line: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    redact: RedactTable,
    check: CheckTable,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [redact] table")]
struct RedactTable {
    patterns: Vec<Spanned<String>>,
    allow: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [check] table")]
struct CheckTable {
    require: Option<Vec<Spanned<String>>>,
    fail_on: Vec<Spanned<String>>,
}

impl Config {
    /// The settings of the project around the current folder.
    pub(super) fn load(context: &Context) -> Result<Self> {
        Self::load_from(&context.cwd)
    }

    /// The nearest settings at or above `folder`, but not above the root of its repository.
    pub(super) fn load_from(folder: &Path) -> Result<Self> {
        for folder in folder.ancestors() {
            let path = folder.join(FILE_NAME);
            if path.is_file() {
                return Self::parse(&files::read_text(&path, files::MB)?, path);
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        Ok(Self::default())
    }

    fn parse(text: &str, path: PathBuf) -> Result<Self> {
        let line_ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line_of = |offset| 1 + line_ends.partition_point(|&end| end < offset);
        let settings = |list: Vec<Spanned<String>>| -> Vec<Setting> {
            let setting = |entry: Spanned<_>| Setting {
                line: line_of(entry.span().start),
                value: entry.into_inner(),
            };
            list.into_iter().map(setting).collect()
        };
        let File { redact, check } = toml::from_str(text).map_err(|error| {
            let line = line_of(error.span().map_or(0, |span| span.start));
            Error::at(&path, line, error.message())
        })?;
        let patterns = settings(redact.patterns).into_iter().map(|Setting { value, line }| {
            Pattern::new(&value).map_err(|cause| {
                Error::at(&path, line, format!("bad pattern: {cause}")).with_hint(
                    "write a regular expression in single quotes, such as 'acme_\\w{32}'",
                )
            })
        });
        Ok(Self {
            redactor: Redactor::for_project(patterns.collect::<Result<_>>()?, redact.allow),
            require: check.require.map(settings),
            fail_on: settings(check.fail_on),
            path,
        })
    }
}
