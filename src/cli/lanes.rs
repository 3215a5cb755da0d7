//! `casefile lanes`.

pub(super) mod author;
mod check;
mod init;
pub(super) mod options;
mod start;
mod update;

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
    /// Write the end of a shift into AGENT_HANDOFF.md, with files and tests from the log
    Update(update::Args),
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    match args.action {
        Action::Check(args) => check::run(args, context),
        Action::Init(args) => init::run(args, context),
        Action::Start(args) => start::run(args, context),
        Action::Update(args) => update::run(args, context),
    }
}

/// The local time, as the handoff file writes it.
fn timestamp() -> String {
    chrono::Local::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, false)
}
