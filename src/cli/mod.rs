//! Arguments, environment, printing and exit codes: the only place that reads a variable or prints.

mod agent_args;
mod ask;
mod author;
mod board;
mod check;
mod context;
mod declare;
mod handover;
mod hook;
mod lanes;
mod list;
mod make;
mod manual;
mod print;
mod progress;
mod redact;
mod refresh;
mod review;
mod show;
mod skill;
mod source;
mod summary;
mod view;
mod why;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::bundle::Form;
use crate::{Error, Result};
use context::Context;

/// A gate or a lane says no.
const REFUSED: u8 = 1;
/// Wrong usage, unreadable input or nothing extracted.
const UNUSABLE: u8 = 2;

const THE_MAIN_JOB: &str = "\
Turn a coding agent's log and git tree into a review bundle that can be checked.

  casefile                                  write a bundle of the current change; prints its path
  casefile declare BUNDLE --rejected \"…\"    say what you tried and dropped
  casefile --check BUNDLE --verify          gate it
  casefile review BUNDLE                    have another agent review it";

const EXIT_CODES: &str = "Exit codes: 0 fine; 1 a gate or a lane says no; 2 wrong usage, unreadable input or \
nothing extracted; 3 the reviewer could not run. `ask`, `board`, `skill` and `hook` have their own.";

#[derive(Parser)]
#[command(name = "casefile", version, about = THE_MAIN_JOB, after_help = EXIT_CODES)]
#[command(args_conflicts_with_subcommands = true, max_term_width = 100)]
#[command(
    override_usage = "casefile [SOURCE]... [OPTIONS]\n       casefile --check FILE... [OPTIONS]\n       casefile <COMMAND>"
)]
struct Cli {
    /// Exactly these logs, the main one first [default: the sessions that have a part in the change]
    #[arg(value_name = "SOURCE")]
    paths: Vec<PathBuf>,
    /// `md`, `json` or `agent-trace`; with --check, `text`, `json`, `sarif` or `github`
    #[arg(long, hide_possible_values = true)]
    format: Option<Format>,
    #[command(flatten)]
    make: make::Args,
    /// Gate the files and folders given, instead of making a bundle
    #[arg(long, value_name = "FILE", num_args = 0..=1, conflicts_with = "making", help_heading = "Checking one")]
    check: Option<Vec<PathBuf>>,
    #[command(flatten, next_help_heading = "Checking one")]
    rigour: check::Rigour,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Md,
    Json,
    AgentTrace,
    Text,
    Sarif,
    Github,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Gate bundles, handovers and reports, or a branch; the same as --check
    Check(check::Args),
    /// Fill in a bundle's declaration without opening the file
    Declare(declare::Args),
    /// Renew a bundle's evidence, and keep all that its author wrote
    Refresh(refresh::Args),
    /// Print items of a bundle whole and redacted
    Show(show::Args),
    /// Print a bundle in at most 3,000 characters of Markdown, for a pull request
    Summary(summary::Args),
    /// Trace a line to the prompt behind it, and so its earlier versions
    Why(why::Args),
    /// List recent logs: first the one that would be taken, marked `*`, then this project's
    List(list::Args),
    /// Mask credentials in standard input
    Redact(redact::Args),
    /// Send a bundle to a read-only reviewer and bring back the verdict
    Review(review::Args),
    /// Send a task to another agent and print its answer
    Ask(ask::Args),
    /// Pass work items between agents
    Board(board::Args),
    /// Keep agents out of each other's files
    #[command(subcommand)]
    Lanes(lanes::Action),
    /// Write handovers and reports, and see whose turn it is
    #[command(subcommand)]
    Handover(handover::Action),
    /// Review a bundle in the browser, or see the project as one timeline
    View(view::Args),
    /// Install the skill that teaches agents to use casefile
    #[command(subcommand)]
    Skill(skill::Action),
    /// Answer a hook event of Claude Code or Codex, on standard input
    Hook(hook::Args),
    /// Print shell completions
    Completions(manual::Args),
    /// Print the man page
    Man,
    /// Print the licence notices of the syntax grammars
    #[command(hide = true)]
    Notices,
}

/// Runs the `casefile` program on this process's arguments and environment.
pub fn run_command_line() -> ExitCode {
    // With a handler, a file size limit fails the write instead of ending the process midway.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let arguments: Vec<_> = std::env::args_os().collect();
    let [asks, hooks] =
        ["ask", "hook"].map(|name| arguments.get(1).is_some_and(|word| word == name));
    // Claude Code takes a hook's exit code 2 for a veto, which no failure of ours may be.
    let failure = ExitCode::from(if hooks { 1 } else { UNUSABLE });
    match Cli::try_parse_from(if asks { ask::respell(arguments) } else { arguments }) {
        Ok(cli) => dispatch(cli).inspect(|_| progress::finish()).unwrap_or_else(|error| {
            progress::finish();
            print::error(&error);
            failure
        }),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) if asks => ask::refuse_usage(error),
        Err(error) => {
            // It quotes the arguments, so it is redacted like any remark.
            print::remark(error.to_string().trim_end());
            failure
        }
    }
}

fn dispatch(mut cli: Cli) -> Result<ExitCode> {
    let context = &Context::from_process()?;
    if matches!(
        cli.command,
        None | Some(
            Command::Check(_)
                | Command::Refresh(_)
                | Command::Show(_)
                | Command::Why(_)
                | Command::List(_)
        )
    ) {
        progress::start();
    }
    match cli.command.take() {
        None => make_or_check(cli, context),
        Some(Command::Check(args)) => check::run(args, context),
        Some(Command::Declare(args)) => declare::run(args, context),
        Some(Command::Refresh(args)) => refresh::run(args, context),
        Some(Command::Show(args)) => show::run(args, context),
        Some(Command::Summary(args)) => summary::run(args, context),
        Some(Command::Why(args)) => why::run(args, context),
        Some(Command::List(args)) => list::run(args, context),
        Some(Command::Redact(args)) => redact::run(args, context),
        Some(Command::Review(args)) => review::run(args, context),
        Some(Command::Ask(args)) => ask::run(args, context),
        Some(Command::Board(args)) => board::run(args, context),
        Some(Command::Lanes(args)) => lanes::run(args, context),
        Some(Command::Handover(args)) => handover::run(args, context),
        Some(Command::View(args)) => view::run(args, context),
        Some(Command::Skill(args)) => skill::run(args, context),
        Some(Command::Hook(args)) => hook::run(args, context),
        Some(Command::Completions(args)) => manual::completions(args),
        Some(Command::Man) => manual::man_page(),
        Some(Command::Notices) => manual::notices(),
    }
}

/// The two jobs that need no command word, and share their positional arguments and `--format`.
fn make_or_check(
    Cli { paths, format, make, check, rigour, .. }: Cli,
    context: &Context,
) -> Result<ExitCode> {
    use check::Format as Report;
    let misuse = |message: &str| Err(Error::new(message).with_hint("see `casefile --help`"));
    if let Some(checked) = check {
        let paths = [checked, paths].concat();
        let format = match format {
            _ if paths.is_empty() == make.base.is_none() => {
                return misuse("--check needs a file or a folder, or else --base");
            }
            None | Some(Format::Text) => Report::Text,
            Some(Format::Json) => Report::Json,
            Some(Format::Sarif) => Report::Sarif,
            Some(Format::Github) => Report::Github,
            Some(Format::Md | Format::AgentTrace) => {
                return misuse("--check prints text, json, sarif or github");
            }
        };
        return check::run(check::Args { paths, base: make.base, format, rigour }, context);
    }
    let form = match format {
        _ if rigour.strict || rigour.verify => {
            return misuse("--strict and --verify go with --check");
        }
        None | Some(Format::Md) => Form::Markdown,
        Some(Format::Json) => Form::Json,
        Some(Format::AgentTrace) => Form::AgentTrace,
        Some(_) => return misuse("a bundle is written as md, json or agent-trace"),
    };
    make::run(make, &paths, form, context)
}
