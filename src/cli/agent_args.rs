//! What the commands that start an agent take from the command line and the environment.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use super::{Context, print};
use crate::client::Client;
use crate::relay::agent::{Host, Roster};
use crate::relay::launch::{SearchPath, Watch};
use crate::{Error, Redactor, Result};

const EFFORTS: [&str; 6] = ["minimal", "low", "medium", "high", "xhigh", "max"];

#[derive(clap::Args)]
pub(super) struct AgentArgs {
    /// The file that defines agents [default: casefile/cli-agents.json in your config folder]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The model that the agent is to use
    #[arg(long)]
    model: Option<String>,
    /// How hard the model is to think [default: the agent's own setting]
    #[arg(long, value_name = "EFFORT", value_parser = EFFORTS, ignore_case = true)]
    reasoning: Option<String>,
    /// End the agent and its process group after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl AgentArgs {
    pub(super) fn roster(&self, context: &Context) -> Result<Roster> {
        let usual = context.config_dir().join("cli-agents.json");
        match &self.config {
            Some(path) => Roster::read(&context.resolve(path)),
            None if usual.exists() => Roster::read(&usual),
            None => Ok(Roster::built_in(&usual, &context.state_dir())),
        }
    }

    pub(super) fn host<'a>(&self, context: &Context, redactor: &'a Redactor) -> Host<'a> {
        let has_locale = ["LC_ALL", "LC_CTYPE", "LANG"].iter().any(|it| context.var(it).is_some());
        Host {
            model: self.model.clone().filter(|model| !model.is_empty()),
            reasoning: self.reasoning.as_deref().map(str::to_lowercase),
            watch: watch(self.timeout),
            env: Vec::from_iter((!has_locale).then(|| ("LANG".to_owned(), "C.UTF-8".to_owned()))),
            client_homes: Client::ALL.map(|it| (it, context.locate(it.home()))).into(),
            state_dir: context.state_dir(),
            redactor,
            remark: &|line| print::remark(line),
        }
    }
}

pub(super) fn watch(timeout: Option<Duration>) -> Watch {
    Watch { timeout, on_terminal: io::stderr().is_terminal() }
}

/// Reads the value of `--timeout`.
pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}

pub(super) fn search_path(context: &Context) -> SearchPath {
    SearchPath(context.var("PATH").unwrap_or_default())
}

/// The running casefile, for an agent to call back.
pub(super) fn executable() -> Result<PathBuf> {
    std::env::current_exe().map_err(|cause| Error::io("find", "casefile".as_ref(), cause))
}
