//! `casefile lanes`.

mod check;
mod init;
pub(super) mod options;
mod start;

use std::process::ExitCode;

use super::Context;
use crate::Result;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say whether an agent may edit these files
    #[command(after_help = "Exit codes: 0 no conflict; 1 a conflict; \
        2 wrong usage, or the handoff file is missing or malformed.")]
    Check(check::Args),
    /// Write a project's first AGENT_HANDOFF.md
    Init(init::Args),
    /// Print the six lines to state before an edit; exits as `check` does
    Start(start::Args),
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    match args.action {
        Action::Check(args) => check::run(args, context),
        Action::Init(args) => init::run(args, context),
        Action::Start(args) => start::run(args, context),
    }
}

/// The local time, as the handoff file and the messages write it.
pub(super) fn timestamp() -> String {
    chrono::Local::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, false)
}
