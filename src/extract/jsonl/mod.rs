//! What the readers of JSON Lines share: the parallel scan, and the reading of a record.

mod dialect;
mod document;
pub(crate) mod ends;
pub(crate) mod json;
mod lines;
mod log_file;
mod outline;
mod quotes;
mod scan;
mod strings;
mod tokens;
mod values;

pub(crate) use dialect::{Dialect, Meaning, Reading};
pub(crate) use ends::Ends;
pub(crate) use json::Json;
pub(crate) use lines::{BLOCK, MAX_LINE};
pub(crate) use log_file::{LogFile, unpacked};
pub(crate) use scan::{Batch, Logs, MAIN_LOG, ScanOptions, padding};
pub(crate) use strings::decoded;
pub(crate) use values::{any_value, any_value_in};
