//! Starts the agent to whom an item has just been handed.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Action, Board, Item};
use crate::relay::json::{built_in_agents, read_json};
use crate::relay::launch::{Ending, Launch, SearchPath, Watch};
use crate::relay::text::{self, Placeholders, quote};
use crate::{Error, Result, template};

const PROMPT: &str = include_str!("../../../templates/relay/dispatch.md");
/// The prompt is one argument, which Linux limits to 128 KiB; `show` prints what is cut.
const TEXT_BYTES: usize = 24_000;

/// How agents are started for one board.
pub(crate) struct Dispatcher<'a> {
    pub board: &'a Board,
    /// Whether commands in the prompt need `--root` to find the board.
    pub names_root: bool,
    /// The running casefile.
    pub executable: PathBuf,
    pub cwd: &'a Path,
    pub search_path: SearchPath,
    pub full_auto: bool,
    /// With none, the agent is left running.
    pub wait: Option<Watch>,
}

/// The command for an agent, without its prompt.
pub(crate) struct Recipient {
    program: PathBuf,
    args: Vec<String>,
    /// Only a built-in agent's arguments have placeholders.
    is_built_in: bool,
    reads_input: bool,
}

/// What came of starting an agent.
#[derive(Default)]
pub(crate) struct Dispatch {
    pub log: Option<PathBuf>,
    pub pid: Option<u32>,
    /// After a wait.
    pub ending: Option<Ending>,
    /// Why it did not start.
    pub error: Option<Error>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with the key \"agents\"")]
struct AgentsFile {
    agents: Option<HashMap<String, Value>>,
}

/// What stands under `board` in the table of built-in agents.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BoardArgs {
    args: Vec<String>,
    /// With these, `--full-auto` only changes `{sandbox}`.
    sandbox_args: Vec<String>,
    /// The item's folder alone: the root holds `agents.json`, whose commands run unconfined.
    folder_args: Vec<String>,
    last_args: Vec<String>,
    /// Where to look for the program if it is not on the `PATH`.
    elsewhere: Vec<String>,
    /// It would add quotes to a prompt that is an argument.
    reads_input: bool,
}

impl Dispatcher<'_> {
    /// Finds the command for a name. Call it before writing events, as `agents.json` may be bad.
    pub(crate) fn recipient(&self, name: &str) -> Result<Option<Recipient>> {
        Ok(match self.configured(name)?.as_deref() {
            Some([program, args @ ..]) => {
                let (program, args) = (program.into(), args.to_vec());
                Some(Recipient { program, args, is_built_in: false, reads_input: false })
            }
            entry => self.built_in(name, entry.is_none()),
        })
    }

    /// The words of the agent's entry in `agents.json`; none if the entry has no command.
    fn configured(&self, name: &str) -> Result<Option<Vec<String>>> {
        let path = self.board.root.join("agents.json");
        if !path.exists() {
            return Ok(None);
        }
        let agents = read_json::<AgentsFile>(&path)?.agents.unwrap_or_default();
        let Some(entry) = agents.get(name) else { return Ok(None) };
        let words = match &entry["command"] {
            _ if !entry.is_object() => None,
            Value::Null => Some(Vec::new()),
            Value::String(program) if program.is_empty() => Some(Vec::new()),
            Value::String(program) => Some(vec![program.clone()]),
            list => Vec::deserialize(list).ok(),
        };
        words.map(Some).ok_or_else(|| {
            let shape = r#"{"command": ["program", "argument"]}"#;
            Error::new(format!("{}: the entry for {name:?} must be like {shape}", path.display()))
        })
    }

    fn built_in(&self, name: &str, with_access: bool) -> Option<Recipient> {
        let table: Value = built_in_agents();
        let mut entries = table["agents"].as_object()?.values();
        let entry = entries.find(|entry| entry["board"]["name"] == name.to_lowercase())?;
        let board = BoardArgs::deserialize(&entry["board"]).ok()?;
        let full_auto_args = Vec::deserialize(&entry["fullAutoArgs"]).ok()?;
        let lists = [
            (self.full_auto && board.sandbox_args.is_empty(), full_auto_args),
            (self.full_auto || with_access, board.sandbox_args),
            (with_access, board.folder_args),
        ];
        let access = lists.into_iter().filter(|(applies, _)| *applies).flat_map(|(_, args)| args);
        let mut places = [entry["command"].as_str()?.to_owned()].into_iter().chain(board.elsewhere);
        Some(Recipient {
            program: places.find_map(|place| self.search_path.find(place))?,
            args: board.args.into_iter().chain(access).chain(board.last_args).collect(),
            is_built_in: true,
            reads_input: board.reads_input,
        })
    }

    /// Starts the item's owner.
    pub(crate) fn start(&self, recipient: Recipient, item: &Item) -> Dispatch {
        let name = format!("dispatch-{}.log", Uuid::new_v4());
        let log = self.board.folder(&item.state.item_id).join(name);
        let attempt = || {
            let (launch, file) = (self.launch(recipient, item)?, create_private(&log)?);
            let Some(watch) = self.wait else { return Ok((launch.detach(file)?, None)) };
            launch.run_logged(file, watch).map(|ending| (ending.pid, Some(ending)))
        };
        match attempt() {
            Ok((pid, ending)) => Dispatch { log: Some(log), pid: Some(pid), ending, error: None },
            Err(error) => Dispatch { log: Some(log), error: Some(error), ..Dispatch::default() },
        }
    }

    fn launch(&self, recipient: Recipient, item: &Item) -> Result<Launch> {
        let Recipient { program, mut args, is_built_in, reads_input } = recipient;
        let id = &item.state.item_id;
        let mut board = format!("{} board", quote(&self.executable.to_string_lossy()));
        if self.names_root {
            board += &format!(" --root {}", quote(&self.board.root.to_string_lossy()));
        }
        if is_built_in {
            let sandbox = if self.full_auto { "danger-full-access" } else { "workspace-write" };
            let values = Placeholders(vec![
                ("{sandbox}", sandbox.into()),
                ("{workspace}", self.cwd.to_string_lossy().into()),
                ("{folder}", self.board.folder(id).to_string_lossy().into()),
                ("{board}", board.clone()),
                ("{item}", id.clone()),
            ]);
            args = values.fill_all(&args);
        }
        let mut input = Some(prompt(item, &board)?);
        args.extend(input.take_if(|_| !reads_input));
        Ok(Launch { program, args, folder: self.cwd.to_owned(), env: Vec::new(), input })
    }
}

fn prompt(item: &Item, board: &str) -> Result<String> {
    let state = &item.state;
    let latest_first = || item.events.iter().rev();
    let handoff = latest_first().find(|event| matches!(event.action, Action::Handoff { .. }));
    let sender = handoff.map_or(&state.requester, |event| &event.actor);
    let owner = state.current_owner.as_deref().unwrap_or_default();
    let notes = latest_first().filter(|event| matches!(event.action, Action::NoteAdded { .. }));
    let notes: Vec<_> = notes.map(|note| format!("- {note}")).collect();
    // The first handoff only repeats the body.
    let summary = state.latest_summary.as_deref().filter(|_| item.events.len() > 2);
    let fit = |text: &str| text::fit(text, TEXT_BYTES, "run `show`");
    let facts = json!({
        "id": state.item_id,
        "kind": state.kind,
        "title": fit(&state.title),
        "body": state.body.as_deref().map(fit),
        "bundle": state.bundle.as_deref().map(Path::to_string_lossy),
        "summary": summary.map(fit),
        "notes": fit(&notes.join("\n")),
        "owner": owner,
        "sender": sender,
        "board": board,
        "me": quote(owner),
        "back": quote(sender),
    });
    template::fill(PROMPT.trim_end(), &facts)
}

fn create_private(path: &Path) -> Result<File> {
    let file = File::options().mode(0o600).append(true).create_new(true).open(path);
    file.map_err(|cause| Error::io("create", path, cause))
}
