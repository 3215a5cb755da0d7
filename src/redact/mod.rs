//! Finds credentials in text and masks them.

use std::fmt;

/// The rules by which credentials are found.
#[derive(Default)]
#[non_exhaustive]
pub struct Redactor {}

impl Redactor {
    /// A redactor with the built-in rules.
    pub fn new() -> Self {
        Self::default()
    }
}

/// Text that has been through redaction. Only this module makes one.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Redacted(String);

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
