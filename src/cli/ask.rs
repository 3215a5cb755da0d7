//! `casefile ask`.

use std::process::ExitCode;

use super::Context;
use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: &Context) -> Result<ExitCode> {
    Err(Error::new("`casefile ask` is not built yet"))
}

/// Rewrites the spellings that clap cannot take, such as `-Task`.
pub(super) fn respell(arguments: Vec<std::ffi::OsString>) -> Vec<std::ffi::OsString> {
    arguments
}

/// Reports a command line that clap refused.
pub(super) fn refuse_usage(error: clap::Error) -> ExitCode {
    error.exit()
}
