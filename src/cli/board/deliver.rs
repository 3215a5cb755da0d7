//! `create` and `handoff`: the two commands that give an item to an agent and start it.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::{ROOT_VARIABLE, Reply, default_root, filled, page};
use crate::Result;
use crate::actions::board::{Delivery, Route};
use crate::cli::agent_args::{executable, search_path, seconds, watch};
use crate::cli::{Context, print};
use crate::relay::board::dispatch::Dispatcher;
use crate::relay::board::{Board, Kind};

const KINDS: [&str; 3] = ["task", "consult", "review"];

#[derive(clap::Args)]
pub(super) struct Create {
    /// What is wanted
    #[arg(long, value_parser = PossibleValuesParser::new(KINDS).try_map(|it| it.parse::<Kind>()))]
    kind: Kind,
    /// One line that names the item
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: String,
    /// The request in full
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    #[command(flatten)]
    route: RouteArgs,
}

#[derive(clap::Args)]
pub(super) struct Handoff {
    /// The item's whole id
    id: String,
    /// What was done, and what is wanted next
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    summary: String,
    #[command(flatten)]
    route: RouteArgs,
}

#[derive(clap::Args)]
struct RouteArgs {
    /// Your name
    #[arg(long, value_name = "NAME")]
    from: String,
    /// The new owner; it can be started if `casefile ask` knows the name
    #[arg(long, value_name = "NAME")]
    to: String,
    /// A bundle that goes with the item
    #[arg(long, value_name = "FILE")]
    bundle: Option<PathBuf>,
    /// Record only; start nobody
    #[arg(long)]
    no_dispatch: bool,
    /// Stay until the agent exits, and print the item as it is then
    #[arg(long)]
    wait: bool,
    /// End the agent if --wait takes longer than this
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "wait")]
    timeout: Option<Duration>,
    /// Let a built-in agent use every tool without asking
    #[arg(long)]
    full_auto: bool,
}

pub(super) fn create(args: Create, board: &Board, context: &Context) -> Result<Reply> {
    let Create { kind, title, body, route } = args;
    let (title, route) = (filled("--title", &title)?, route.resolve(board, context)?);
    let (delivery, to) = (route.create(kind, title, body)?, &route.to);
    let Delivery { id, events, .. } = &delivery;
    let json = json!({
        "item_id": id,
        "kind": kind,
        "requester": route.from,
        "current_owner": to,
        "root": board.root.to_string_lossy(),
        "events_path": board.events_path(id).to_string_lossy(),
        "created_event_id": events[0].id(),
        "handoff_event_id": events[1].id(),
    });
    let text = format!("Created {kind} item {id} for {to}.");
    Ok(with_dispatch(Reply { json, text }, delivery, to))
}

pub(super) fn hand_off(args: Handoff, board: &Board, context: &Context) -> Result<Reply> {
    let Handoff { id, summary, route } = args;
    let (summary, route) = (filled("--summary", &summary)?, route.resolve(board, context)?);
    let delivery = route.hand_off(id, summary)?;
    let (id, event, Route { from, to, .. }) = (&delivery.id, &delivery.events[0], &route);
    let json =
        json!({"item_id": id, "event_id": event.id(), "from": from, "to": to, "action": "handoff"});
    let text = format!("Handed off {id} from {from} to {to}.");
    Ok(with_dispatch(Reply { json, text }, delivery, to))
}

impl RouteArgs {
    fn resolve<'a>(self, board: &'a Board, context: &'a Context) -> Result<Route<'a>> {
        let (from, to) = (filled("--from", &self.from)?, filled("--to", &self.to)?);
        let dispatcher = Dispatcher {
            board,
            names_root: board.root != default_root(context) || context.var(ROOT_VARIABLE).is_some(),
            executable: executable()?,
            cwd: &context.cwd,
            search_path: search_path(context),
            full_auto: self.full_auto,
            wait: self.wait.then(|| watch(self.timeout)),
        };
        let bundle = self.bundle.map(|path| context.resolve(&path));
        Ok(Route { dispatcher, from, to, bundle, starts_owner: !self.no_dispatch })
    }
}

/// Adds what came of starting the new owner.
fn with_dispatch(Reply { mut json, mut text }: Reply, delivery: Delivery, to: &str) -> Reply {
    let Delivery { dispatch, left, failure, .. } = delivery;
    json["ok"] = json!(failure.is_none());
    json["dispatched"] = json!(dispatch.pid.is_some());
    json["dispatch_pid"] = json!(dispatch.pid);
    json["dispatch_log_path"] = json!(dispatch.log.as_ref().map(|log| log.to_string_lossy()));
    if dispatch.pid.is_some() {
        text += &format!(" Dispatched session to {to}.");
    }
    if let Some(error) = dispatch.error {
        print::remark(format!("warning: dispatch to {to} failed: {error}"));
    }
    if let Some(ending) = dispatch.ending {
        json["dispatch_exit_code"] = json!(ending.code);
    }
    if let Some(state) = left {
        text += &format!("\n{}", page::outcome(&state));
        json["final_state"] = json!(state);
    }
    if let Some(failure) = failure {
        text += &format!("\n{failure}");
        json["error"] = json!(failure);
    }
    Reply { json, text }
}
