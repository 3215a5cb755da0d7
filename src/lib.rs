//! Turns a coding agent's log and git tree into a review bundle that can be checked.

mod audit;
mod cli;
mod error;
mod files;
mod handover;
mod lanes;
mod redact;
mod relay;
mod repo;
mod shell;
mod skill;
mod trace;
mod view;

pub use cli::run_command_line;
pub use error::{Error, Result};
pub use redact::{Redacted, Redactor};
