//! `casefile list`: recent logs, to pick from.

use std::process::ExitCode;

use super::print::Format;
use super::source::{self, ClientFilter};
use super::{Context, print};
use crate::Result;
use crate::actions::list::{Row, list};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    only: ClientFilter,
    /// How many logs to list; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// How to print them
    #[arg(long, default_value = "text")]
    format: Format,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let (client, around) = (args.only.client(), source::surroundings(context)?);
    let rows = print::with_notes(|notes| list(client, args.limit, &around, notes));
    print::out(match args.format {
        Format::Json => format!("{:#}\n", serde_json::json!({"logs": rows})),
        Format::Text => rows.iter().map(lines).collect(),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn lines(Row { agent, session, path, cwd, time, first_prompt, chosen }: &Row) -> String {
    let (mark, time) = (if *chosen { '*' } else { ' ' }, time.as_deref().unwrap_or("time unknown"));
    format!("{mark} {time}  {agent}  {session}  {cwd}\n    {first_prompt}\n    {path}\n")
}
