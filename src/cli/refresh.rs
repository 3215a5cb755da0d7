//! `casefile refresh`: new evidence, same declaration.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{Context, print, source};
use crate::Result;
use crate::actions::refresh::refresh;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The bundle to renew, with the options that it was made with
    bundle: PathBuf,
    /// Read this log, if the bundle's has moved or the work went on in another
    #[arg(long, value_name = "LOG")]
    source: Option<PathBuf>,
    /// Give the bundle a pack; one that it has is renewed anyway
    #[arg(long)]
    pack: bool,
    /// Remove its pack
    #[arg(long, conflicts_with = "pack")]
    no_pack: bool,
    /// Go on even if the evidence was edited, which is then lost, or is from other projects
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let (bundle, source) =
        (context.resolve(&args.bundle), args.source.map(|it| context.resolve(&it)));
    let around = source::surroundings(context)?;
    let pack = (args.pack || args.no_pack).then_some(args.pack);
    print::with_notes(|notes| {
        refresh(&bundle, source.as_deref(), pack, args.force, &around, notes)
    })?;
    print::path(&bundle).map(|()| ExitCode::SUCCESS)
}
