//! `casefile board`.

use std::process::ExitCode;

use super::Context;
use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: &Context) -> Result<ExitCode> {
    Err(Error::new("`casefile board` is not built yet"))
}
