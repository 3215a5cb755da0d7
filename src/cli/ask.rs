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

/// Reads the value of `--timeout`.
pub(super) fn seconds(text: &str) -> Result<std::time::Duration, &'static str> {
    let time = text.parse().ok().and_then(|n| std::time::Duration::try_from_secs_f64(n).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}

pub(super) fn search_path(context: &Context) -> crate::relay::launch::SearchPath {
    crate::relay::launch::SearchPath(context.var("PATH").unwrap_or_default())
}

/// The running casefile, for an agent to call back.
pub(super) fn executable() -> Result<std::path::PathBuf> {
    std::env::current_exe().map_err(|cause| Error::io("find", "casefile".as_ref(), cause))
}
