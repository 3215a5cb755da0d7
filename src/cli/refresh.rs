//! `casefile refresh`: new evidence, same declaration.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::config::Config;
use super::{Context, make, print};
use crate::bundle::{self, Document, Form};
use crate::{Bundle, Error, Options, Result, files};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The bundle to renew, with the options that it was made with
    bundle: PathBuf,
    /// Read this log, if the bundle's has moved or the work went on in another
    #[arg(long, value_name = "LOG")]
    source: Option<PathBuf>,
    /// Go on even if the evidence was edited; those edits are lost
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let (old, _lock) = open_locked(&context.resolve(&args.bundle))?;
    old.own_meta()?;
    if !old.evidence_is_intact() && !args.force {
        let message = format!(
            "the evidence in {} was edited, and a refresh would lose that",
            old.path.display()
        );
        return Err(Error::new(message)
            .with_hint("move your words into the declaration, then refresh with --force"));
    }
    let written = gather_again(&old, args.source.as_deref(), context)?.write(Form::Markdown)?;
    written.remarks.iter().for_each(print::remark);
    // An editor takes no lock, so take the author's words as they are now.
    let current = Document::read(&old.path)?;
    current.save(&bundle::refresh(&current, written.text)?)?;
    print::path(&old.path).map(|()| ExitCode::SUCCESS)
}

/// Reads a bundle that is about to be rewritten. Other runs wait until the lock is dropped.
pub(super) fn open_locked(path: &Path) -> Result<(Document, File)> {
    let real = path.canonicalize().map_err(|cause| Error::io("read", path, cause))?;
    let lock = files::lock(real.parent().unwrap_or(&real))?;
    Ok((Document::read(path)?, lock))
}

/// The settings of the project that a bundle is about.
pub(super) fn settings_of(document: &Document, context: &Context) -> Result<Config> {
    let folders = document
        .meta
        .iter()
        .flat_map(|meta| meta.repos.iter().map(|repo| &*repo.root).chain(meta.cwd.as_deref()));
    make::settings_for(folders.filter(|folder| folder.is_dir()), context)
}

/// The evidence of a bundle as it is now.
pub(super) fn gather_again(
    document: &Document,
    source: Option<&Path>,
    context: &Context,
) -> Result<Bundle> {
    let meta = document.own_meta()?;
    let packed = meta.log.with_extension("jsonl.zst");
    let log = match source {
        Some(source) => context.resolve(source),
        None if meta.log.is_file() => meta.log.clone(),
        None if packed.is_file() => packed,
        None => {
            let message = format!("the bundle's log {} is not on this machine", meta.log.display());
            return Err(Error::new(message).with_hint("name it with --source"));
        }
    };
    make::gather(
        &log,
        Options {
            destination: Some(document.path.clone()),
            earlier: meta.repos.clone(),
            ..meta.options.clone()
        },
        context,
    )
}
