//! A project's `.casefile.toml`.

use super::Context;
use crate::{Redactor, Result};

pub(super) struct Config {
    /// The built-in rules, with the project's patterns and allowed values.
    pub redactor: Redactor,
}

impl Config {
    /// The settings of the project around the current folder.
    pub(super) fn load(_: &Context) -> Result<Self> {
        Ok(Self { redactor: Redactor::new() })
    }
}
