//! `casefile show`: items of a bundle in full.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{Context, print, refresh};
use crate::Result;
use crate::bundle::{self, Document};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The bundle that cites the items
    bundle: PathBuf,
    /// Ids such as C12, E3, P1 or A1.C3, or paths of changed files
    #[arg(required = true, value_name = "ID|PATH")]
    items: Vec<String>,
    /// Read this log, if the bundle's has moved
    #[arg(long, value_name = "LOG")]
    source: Option<PathBuf>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let document = Document::read(&context.resolve(&args.bundle))?;
    let now = refresh::gather_again(&document, args.source.as_deref(), context)?;
    let (then, trees) = (&document.own_meta()?.repos, &now.evidence.repos);
    let has_drifted =
        !then.iter().map(|repo| &repo.tree).eq(trees.iter().map(|repo| &repo.fingerprint));
    if has_drifted && args.items.iter().any(|item| item.parse::<crate::trace::Id>().is_err()) {
        print::remark(
            "note: the files have changed since the bundle was made; this is their diff now",
        );
    }
    let ids = args.items.iter().filter_map(|item| item.parse().ok());
    for id in ids.filter(|&id| document.meta.as_ref().is_some_and(|meta| !meta.has_id(id))) {
        print::remark(format!("note: the log had no {id} when the bundle was made"));
    }
    print::out(bundle::show(&now, &args.items)?).map(|()| ExitCode::SUCCESS)
}
