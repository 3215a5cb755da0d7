//! Arguments, environment, printing and exit codes: the only place that reads a variable or prints.

mod ask;
mod board;
mod config;
mod context;
mod handover;
mod hook;
mod lanes;
mod print;
mod redact;
mod review;
mod skill;
mod view;

use std::process::ExitCode;

use clap::Parser;

use crate::Result;
use context::Context;

/// A gate or a lane says no.
const REFUSED: u8 = 1;
/// Wrong usage, unreadable input or nothing extracted.
const UNUSABLE: u8 = 2;

#[derive(Parser)]
#[command(name = "casefile", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Mask credentials in standard input
    Redact(redact::Args),
    /// Send a bundle to a read-only reviewer and bring back the verdict
    Review(review::Args),
    /// Send a task to another agent and print its answer
    Ask(ask::Args),
    /// Pass work items between agents
    Board(board::Args),
    /// Keep agents out of each other's files
    Lanes(lanes::Args),
    /// Write handovers and reports, and see whose turn it is
    Handover(handover::Args),
    /// Show handovers, bundles, board items and commits as one timeline
    View(view::Args),
    /// Install the skill that teaches agents to use casefile
    Skill(skill::Args),
    /// Answer a Claude Code hook event on standard input
    Hook(hook::Args),
}

/// Runs the `casefile` program on this process's arguments and environment.
pub fn run_command_line() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let asks = arguments.get(1).is_some_and(|word| word == "ask");
    let cli = match Cli::try_parse_from(if asks { ask::respell(arguments) } else { arguments }) {
        Ok(cli) => cli,
        Err(error) if asks && error.use_stderr() => return ask::refuse_usage(error),
        Err(error) => error.exit(),
    };
    dispatch(cli).unwrap_or_else(|error| {
        print::error(&error);
        ExitCode::from(UNUSABLE)
    })
}

fn dispatch(cli: Cli) -> Result<ExitCode> {
    let context = &Context::from_process()?;
    match cli.command {
        Command::Redact(args) => redact::run(args, context),
        Command::Review(args) => review::run(args, context),
        Command::Ask(args) => ask::run(args, context),
        Command::Board(args) => board::run(args, context),
        Command::Lanes(args) => lanes::run(args, context),
        Command::Handover(args) => handover::run(args, context),
        Command::View(args) => view::run(args, context),
        Command::Skill(args) => skill::run(args, context),
        Command::Hook(args) => hook::run(args, context),
    }
}
