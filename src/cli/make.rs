//! `casefile [SOURCE]`: writes a bundle.

use std::path::PathBuf;
use std::process::ExitCode;

use super::source::{self, ClientFilter};
use super::{Context, print};
use crate::actions::make::{Made, Order, Out, make};
use crate::bundle::Form;
use crate::{Language, Options, Result};

/// None of these goes with `--check`.
const MAKING: [&str; 14] = [
    "client",
    "direction",
    "session",
    "commit",
    "repo",
    "last_n",
    "include_subagents",
    "out",
    "pack",
    "budget",
    "lang",
    "template",
    "allow_empty",
    "force",
];

#[derive(clap::Args)]
#[group(id = "making", args = MAKING)]
#[command(next_help_heading = "Making a bundle")]
pub(super) struct Args {
    #[command(flatten)]
    only: ClientFilter,
    /// Take exactly the session whose id starts with ID
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Show this commit, or the range A..B, and not the working tree
    #[arg(long, value_name = "REV", conflicts_with = "base")]
    commit: Option<String>,
    /// Show only the last N user turns; 0 shows all
    #[arg(long, value_name = "N", default_value_t = 0)]
    last_n: u32,
    /// Show subagents' commands and reads too; their edits are always shown
    #[arg(long)]
    include_subagents: bool,
    /// Show this repository instead of those that the work touched; may be repeated
    #[arg(long, value_name = "DIR")]
    repo: Vec<PathBuf>,
    /// Start the diff from the merge base with REF; with --check, gate the commits since
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Where to write; `-` for standard output [default: a new file on the Desktop, else in the state folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write FILE.pack: the items whole and redacted, for a reviewer who lacks the logs
    #[arg(long)]
    pack: bool,
    /// Bound the page to so many tokens of four bytes; 0 for no bound
    #[arg(long, value_name = "TOKENS", default_value_t = Options::DEFAULT_BUDGET)]
    budget: usize,
    /// The language of the page's own words
    #[arg(long, default_value = "en", ignore_case = true)]
    lang: Lang,
    /// Lay out the page with this MiniJinja template
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// Write a bundle even if no log holds any work
    #[arg(long)]
    allow_empty: bool,
    /// Overwrite a declared bundle, or a file that casefile did not write
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Lang {
    En,
    Zh,
}

pub(super) fn run(
    args: Args,
    sources: &[PathBuf],
    form: Form,
    context: &Context,
) -> Result<ExitCode> {
    let options = Options {
        last_n: args.last_n,
        include_subagents: args.include_subagents,
        repos: args.repo.iter().map(|repo| context.resolve(repo)).collect(),
        base: args.base,
        commit: args.commit,
        budget: args.budget,
        language: match args.lang {
            Lang::En => Language::English,
            Lang::Zh => Language::Chinese,
        },
        template: args.template.map(|template| context.resolve(&template)),
        ..Options::default()
    };
    let order = Order {
        sources: sources.iter().map(|path| context.resolve(path)).collect(),
        session: args.session,
        client: args.only.client(),
        options,
        agent: context.text_var("CLI_COLLAB_AGENT"),
        form,
        out: match args.out.as_deref() {
            Some(out) if out == "-" || out == "/dev/stdout" => Out::Caller,
            Some(out) => Out::Path(context.resolve(out)),
            None => Out::Usual(default_folder(context)),
        },
        pack: args.pack,
        allow_empty: args.allow_empty,
        force: args.force,
    };
    let around = source::surroundings(context)?;
    // As one of the pool, this thread starts each short parallel step without waiting for another.
    let _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
    match print::with_notes(|notes| make(order, &around, notes))? {
        Made::Text(text) => print::out(text)?,
        Made::File(path) => {
            if form == Form::Markdown {
                print::remark(
                    "Next: `casefile declare BUNDLE --rejected \"…\"`, then `casefile --check BUNDLE`.",
                );
            }
            print::path(&path)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Where bundles go when no `--out` is given.
pub(super) fn default_folder(context: &Context) -> PathBuf {
    let desktops = [dirs::desktop_dir(), Some(context.home.join("Desktop"))];
    let desktop =
        desktops.into_iter().flatten().find(|folder| folder.is_dir() && *folder != context.home);
    desktop.unwrap_or_else(|| context.state_dir().join("bundles"))
}
