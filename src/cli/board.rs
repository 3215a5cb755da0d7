//! `casefile board`.

mod deliver;
mod page;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::{Value, json};

use super::{Context, print};
use crate::redact::mark_controls;
use crate::relay::board::{Action, Board, State};
use crate::relay::json::to_ascii;
use crate::{Error, Result, actions};

const ROOT_VARIABLE: &str = "CONSULT_ROOT";

#[derive(clap::Args)]
pub(super) struct Args {
    /// The board's folder [default: $CONSULT_ROOT, else ~/.consult-cli]
    #[arg(long, global = true, value_name = "PATH")]
    root: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make an item and start the agent that it is for
    Create(deliver::Create),
    /// Say that you have begun on an item
    Claim(Owned),
    /// Add a note to an item
    Note {
        #[command(flatten)]
        item: Owned,
        /// The note
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        body: String,
    },
    /// Pass an item on and start its new owner
    Handoff(deliver::Handoff),
    /// List the open items that an agent owns
    Inbox {
        /// Whose items to list
        #[arg(long, value_name = "NAME")]
        agent: String,
    },
    /// Print an item's state and history
    Show {
        /// The item's whole id
        id: String,
    },
    /// Close an item for good
    Close {
        #[command(flatten)]
        item: Owned,
        /// How it ended
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        summary: String,
    },
}

#[derive(clap::Args)]
struct Owned {
    /// The item's whole id
    id: String,
    /// Your name, which must be that of the item's owner
    #[arg(long, value_name = "NAME")]
    agent: String,
}

/// One result in both of its forms. It is a failure if the JSON has an `error`.
struct Reply {
    json: Value,
    text: String,
}

/// Where the board is if no flag says so.
pub(super) fn default_root(context: &Context) -> PathBuf {
    context.path_var(ROOT_VARIABLE).unwrap_or_else(|| context.home.join(".consult-cli"))
}

pub(super) fn open(root: Option<&Path>, context: &Context) -> Board {
    Board::at(root.map_or_else(|| default_root(context), |root| context.resolve(root)))
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let board = open(args.root.as_deref(), context);
    match perform(args.command, &board, context) {
        Ok(Reply { json, text }) => {
            let code = if json["error"].is_null() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
            print::out(if args.json { sorted(json) } else { mark_controls(&text).into() } + "\n")?;
            return Ok(code);
        }
        Err(error) if args.json => {
            print::remark(sorted(json!({"ok": false, "error": error.to_string()})));
        }
        Err(error) => print::error(&error),
    }
    Ok(ExitCode::FAILURE)
}

fn perform(command: Command, board: &Board, context: &Context) -> Result<Reply> {
    match command {
        Command::Create(args) => deliver::create(args, board, context),
        Command::Handoff(args) => deliver::hand_off(args, board, context),
        Command::Claim(item) => {
            let text = format!("{} claimed item {}.", item.agent.trim(), item.id);
            act(board, &item, Action::Claimed {}, text)
        }
        Command::Note { item, body } => {
            let note = Action::NoteAdded { body: filled("--body", &body)?, review: Value::Null };
            act(board, &item, note, format!("Added note to {}.", item.id))
        }
        Command::Close { item, summary } => {
            let close = Action::Closed { summary: Some(filled("--summary", &summary)?) };
            act(board, &item, close, format!("Closed item {}.", item.id))
        }
        Command::Inbox { agent } => inbox(board, &filled("--agent", &agent)?),
        Command::Show { id } => {
            let item = board.item(&id)?;
            let events: Vec<_> = item.events.iter().map(|event| &event.stored).collect();
            let json = json!({"events": events, "state": item.state});
            Ok(Reply { json, text: page::item(&item) })
        }
    }
}

fn act(board: &Board, item: &Owned, action: Action, text: String) -> Result<Reply> {
    let event = board.append(&item.id, &filled("--agent", &item.agent)?, action)?;
    let json = json!({
        "ok": true,
        "item_id": item.id,
        "event_id": event.id(),
        "agent": event.actor,
        "action": event.stored["event_type"],
    });
    Ok(Reply { json, text })
}

fn inbox(board: &Board, agent: &str) -> Result<Reply> {
    let (owned, unreadable) = actions::board::inbox(board, agent)?;
    unreadable.iter().for_each(|error| print::remark(format!("warning: {error}")));
    // A script goes on to act under the name that it asked by, so its list stays exact.
    let (exact, others): (Vec<&State>, Vec<_>) =
        owned.iter().partition(|state| state.current_owner.as_deref() == Some(agent));
    for State { item_id, current_owner, .. } in others {
        let owner = current_owner.as_deref().unwrap_or_default();
        print::remark(format!("note: item {item_id} is for {owner:?}; act on it under that name"));
    }
    Ok(Reply { json: json!({"agent": agent, "items": exact}), text: page::inbox(agent, &owned) })
}

/// A flag's value, trimmed.
fn filled(flag: &str, value: &str) -> Result<String> {
    match value.trim() {
        "" => Err(Error::new(format!("{flag} must not be blank."))),
        value => Ok(value.to_owned()),
    }
}

fn sorted(mut json: Value) -> String {
    json.sort_all_objects();
    to_ascii(&format!("{json:#}"))
}
