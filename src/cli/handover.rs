//! `casefile handover`.

mod status;
mod write;

use std::path::Path;
use std::process::ExitCode;

use super::{Context, print};
use crate::Result;
use crate::handover::{self, FOLDER_NAME, Folder};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write a handover: claims for a peer to reproduce, with the commit and the gates
    New(write::Handover),
    /// Write a report: your verdict, with the commit and the gates
    Report(write::Report),
    /// Say whose turn it is, and list the blocks that wait for the owner
    Status(status::Args),
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    match args.action {
        Action::New(args) => args.run(context),
        Action::Report(args) => args.run(context),
        Action::Status(args) => status::run(args, context),
    }
}

fn read_folder(root: &Path) -> Result<Folder> {
    let folder = handover::read_folder(&root.join(FOLDER_NAME))?;
    for error in &folder.unreadable {
        print::remark(format!("warning: {error}"));
    }
    Ok(folder)
}
