//! A project's `.casefile.toml`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use crate::redact::Pattern;
use crate::{Error, Redactor, Result, files};

pub(crate) const FILE_NAME: &str = ".casefile.toml";

#[derive(Clone, Default)]
pub(crate) struct Settings {
    /// The built-in rules, with the project's patterns and allowed values.
    pub redactor: Redactor,
    /// The declaration fields that the gate insists on.
    pub require: Vec<Setting>,
    /// The findings that fail the gate.
    pub fail_on: Vec<Setting>,
    /// The patterns of files that need no bundle.
    pub exempt: Vec<Setting>,
}

/// One entry of a list, with its line for error messages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    pub value: String,
    pub path: PathBuf,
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
    require: Vec<Spanned<String>>,
    fail_on: Vec<Spanned<String>>,
    exempt: Vec<Spanned<String>>,
}

impl Settings {
    /// The settings of these folders together. If none is in a repository, those of `current` too.
    pub(crate) fn of<'a>(
        folders: impl IntoIterator<Item = &'a Path>,
        current: &'a Path,
    ) -> Result<Self> {
        let mut folders: Vec<_> = folders.into_iter().collect();
        if !folders.iter().any(|folder| files::repository_around(folder).is_some()) {
            folders.push(current);
        }
        let mut all = Self::default();
        let nearest = folders.into_iter().filter_map(|folder| files::nearest(folder, FILE_NAME));
        for path in BTreeSet::from_iter(nearest.filter(|path| path.is_file())) {
            all.join(Self::parse(&files::read_text(&path, files::MB)?, path)?);
        }
        Ok(all)
    }

    /// The settings of the project around a folder.
    pub(crate) fn around(folder: &Path) -> Result<Self> {
        Self::of([], folder)
    }

    pub(crate) fn join(&mut self, other: Self) {
        self.redactor.join(other.redactor);
        self.require.extend(other.require);
        self.fail_on.extend(other.fail_on);
        self.exempt.extend(other.exempt);
    }

    /// `path` is for error messages.
    pub(crate) fn parse(text: &str, path: PathBuf) -> Result<Self> {
        let line_ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line_of = |offset| 1 + line_ends.partition_point(|&end| end < offset);
        let settings = |list: Vec<Spanned<String>>| -> Vec<Setting> {
            let setting = |entry: Spanned<_>| Setting {
                path: path.clone(),
                line: line_of(entry.span().start),
                value: entry.into_inner(),
            };
            list.into_iter().map(setting).collect()
        };
        let File { redact, check } = toml::from_str(text).map_err(|error| {
            let line = line_of(error.span().map_or(0, |span| span.start));
            Error::at(&path, line, error.message())
        })?;
        let pattern = |Setting { value, line, .. }| {
            let hint = r"write a regular expression in single quotes, such as 'acme_\w{32}'";
            let bad = |cause| Error::at(&path, line, format!("bad pattern: {cause}"));
            Pattern::new(&value).map_err(|cause| bad(cause).with_hint(hint))
        };
        let patterns = settings(redact.patterns).into_iter().map(pattern);
        Ok(Self {
            redactor: Redactor::for_project(patterns.collect::<Result<_>>()?, redact.allow),
            require: settings(check.require),
            fail_on: settings(check.fail_on),
            exempt: settings(check.exempt),
        })
    }
}
