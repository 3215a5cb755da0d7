//! `casefile ask`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args as _;

use super::context::read_input;
use super::{Context, agent_args, print};
use crate::actions::ask::{self, Outcome, Question, SessionChoice};
use crate::relay::agent::{Access, Grants};
use crate::settings::Settings;
use crate::{Error, Result, files};

const TASK_LIMIT: u64 = 16 * files::MB;
/// Spellings with one dash, beside those that are a long flag in PowerShell's style.
const SYNONYMS: [(&str, &str); 3] =
    [("pf", "prompt-file"), ("Fresh", "new-session"), ("Stateless", "no-session")];

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub(super) struct Args {
    /// What the agent is to do [default: --task, else --prompt-file, else standard input]
    #[arg(value_name = "TASK")]
    text: Option<String>,
    /// The task, as a flag's value
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
    /// Read the task from a UTF-8 file
    #[arg(long, alias = "pf", value_name = "FILE")]
    prompt_file: Option<PathBuf>,
    /// claude, codex, opencode, gemini, copilot, pi, cs, csc or one of your own [default: defaultAgent, else one that is installed]
    #[arg(short, long, value_name = "NAME")]
    agent: Option<String>,
    /// The folder to work in [default: the current one]
    #[arg(short, long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Ask the agent to read this file first; repeat the flag or use commas for more
    #[arg(short, long, value_name = "PATH", value_delimiter = ',')]
    file: Vec<String>,
    /// Save the answer here, and the transcript beside it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the paths only, without the answer
    #[arg(long)]
    no_summary: bool,
    /// Resume this session instead of the saved one
    #[arg(long, value_name = "ID", group = "memory")]
    session: Option<String>,
    /// Start a new session, and save it
    #[arg(long, group = "memory")]
    new_session: bool,
    /// Neither resume a session nor save one
    #[arg(long, group = "memory")]
    no_session: bool,
    /// Keep the agent from writing; refused for an agent that cannot be held to it
    #[arg(long)]
    read_only: bool,
    /// The agent's own sandbox mode, such as workspace-write for codex
    #[arg(long, value_name = "MODE")]
    sandbox: Option<String>,
    /// Let the agent use every tool without asking
    #[arg(long)]
    full_auto: bool,
    #[command(flatten)]
    agent_args: agent_args::AgentArgs,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    Ok(send(&args, context).map_or_else(|error| fail(&error), |()| ExitCode::SUCCESS))
}

fn send(args: &Args, context: &Context) -> Result<()> {
    let workspace = args.workspace(context)?;
    let redactor = Settings::of([&*workspace], &context.cwd)?.redactor;
    print::redact_with(redactor.clone());
    let (host, roster) =
        (args.agent_args.host(context, &redactor), args.agent_args.roster(context)?);
    let agent =
        roster.named_or_default(args.agent.as_deref(), &agent_args::search_path(context))?;
    let question = Question {
        workspace,
        task: args.task(context)?,
        files: args.file.clone(),
        session: args.session(),
        access: args.access(),
        output: args.output.as_deref().map(|path| context.resolve(path)),
    };
    let Outcome { output, transcript, session, summary } =
        ask::ask(&roster, &agent, &question, &host)?;
    let shown = summary.as_ref().ok().filter(|_| !args.no_summary);
    let lines = [
        session.map(|id| format!("session_id={id}\n")),
        Some(format!("output_path={}\n", output.display())),
        transcript.map(|path| format!("transcript_path={}\n", path.display())),
        shown.map(|summary| format!("<summary>\n{summary}\n</summary>\n")),
    ];
    print::out(String::from_iter(lines.into_iter().flatten())).and(summary.map(drop))
}

impl Args {
    fn task(&self, context: &Context) -> Result<String> {
        let trimmed = |text: &str| {
            Some(text.trim_start_matches('\u{feff}').trim().to_owned())
                .filter(|task| !task.is_empty())
        };
        let mut task = self.text.iter().chain(&self.task).find_map(|text| trimmed(text));
        if let (None, Some(path)) = (&task, &self.prompt_file) {
            task = trimmed(&files::read_exact_text(&context.resolve(path), TASK_LIMIT)?);
        }
        if task.is_none() && !io::stdin().is_terminal() {
            let text = String::from_utf8(read_input("the task", TASK_LIMIT)?);
            let garbled = |_| Error::new("the task on standard input is not UTF-8 text");
            task = trimmed(&text.map_err(garbled)?);
        }
        task.ok_or_else(|| {
            Error::new("the task is empty").with_hint("give it as an argument or on standard input")
        })
    }

    /// Sessions are saved by the path that the shell shows, symbolic links and all.
    fn workspace(&self, context: &Context) -> Result<PathBuf> {
        let is_here = |path: &PathBuf| path.canonicalize().is_ok_and(|real| real == context.cwd);
        let cwd = context.path_var("PWD").filter(is_here).unwrap_or_else(|| context.cwd.clone());
        let typed = self.workspace.as_deref().unwrap_or(Path::new("."));
        let workspace = Context { cwd, home: context.home.clone() }.resolve(typed);
        let message = format!("the workspace {} is not a folder", workspace.display());
        if workspace.is_dir() { Ok(workspace) } else { Err(Error::new(message)) }
    }

    fn session(&self) -> SessionChoice {
        match &self.session {
            Some(id) if !id.is_empty() => SessionChoice::Given(id.clone()),
            _ if self.new_session => SessionChoice::Fresh,
            _ if self.no_session => SessionChoice::None,
            _ => SessionChoice::Saved,
        }
    }

    fn access(&self) -> Access {
        match &self.sandbox {
            _ if self.read_only => Access::ReadOnly(Grants::default()),
            Some(mode) if !mode.is_empty() => Access::Sandbox(mode.clone()),
            _ if self.full_auto => Access::FullAuto,
            _ => Access::Usual,
        }
    }
}

/// Rewrites the spellings that clap cannot take, such as `-Task`. Values are left as they are.
pub(super) fn respell(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let mut command = Args::augment_args(clap::Command::new("ask"));
    command.build();
    let mut words = arguments.iter_mut().skip(2).take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        let Some(name) = word.to_str().and_then(|word| word.strip_prefix('-')) else { continue };
        let synonym = SYNONYMS.iter().find(|(synonym, _)| synonym.eq_ignore_ascii_case(name));
        let name = synonym.map_or(name, |(_, long)| long).replace('-', "");
        let flag = command.get_arguments().find(|flag| {
            flag.get_long().is_some_and(|long| long.replace('-', "").eq_ignore_ascii_case(&name))
                || flag.get_short().is_some_and(|short| name == short.to_string())
        });
        let Some((flag, long)) = flag.zip(flag.and_then(clap::Arg::get_long)) else { continue };
        if name.len() > 1 && !word.as_encoded_bytes().starts_with(b"--") {
            *word = format!("--{long}").into();
        }
        if flag.get_action().takes_values() {
            words.next();
        }
    }
    arguments
}

/// Reports a command line that clap refused.
pub(super) fn refuse_usage(error: clap::Error) -> ExitCode {
    fail(&Error::new(error.to_string().trim_start_matches("error: ").trim_end()))
}

fn fail(error: &Error) -> ExitCode {
    print::remark(format!("[ERROR] {error}"));
    if let Some(hint) = error.hint() {
        print::remark(format!("  hint: {hint}"));
    }
    ExitCode::FAILURE
}
