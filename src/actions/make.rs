//! Makes a bundle, and writes it where nothing is lost.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{Surroundings, sessions};
use crate::bundle::{self, Document, Form};
use crate::client::{Address, Client};
use crate::evidence::{Request, Start};
use crate::files::{self, Access};
use crate::trace::Source;
use crate::{Bundle, Error, Options, Result, extract, file_kind};

/// Starts the name of each bundle in the default folder.
pub(crate) const FILE_PREFIX: &str = "casefile-";

pub(crate) struct Order {
    /// Exactly these logs, if there are any; the first is the main one.
    pub sources: Vec<PathBuf>,
    /// And the session whose id starts so.
    pub session: Option<String>,
    pub client: Option<Client>,
    pub options: Options,
    /// As [`Request::agent`].
    pub agent: Option<String>,
    pub form: Form,
    pub out: Out,
    /// Write a pack beside the page.
    pub pack: bool,
    pub allow_empty: bool,
    pub force: bool,
}

pub(crate) enum Out {
    /// The text is returned.
    Caller,
    /// A file, or a folder for a new one.
    Path(PathBuf),
    /// A new file in this folder, which need not exist or be writable.
    Usual(PathBuf),
}

pub(crate) enum Made {
    Text(String),
    File(PathBuf),
}

pub(crate) fn make(order: Order, around: &Surroundings, notes: &mut Vec<String>) -> Result<Made> {
    let named = sessions::named(&order.sources, order.session.as_deref(), order.client, around)?;
    let mut listed = None;
    let (log, start) = match named.first() {
        Some(first) => (first.clone(), Start::Logs((0..).zip(named.clone()).collect())),
        None if order.options.commit.is_some() => (Address::default(), Start::Logs(Vec::new())),
        None => {
            let folder = order.options.repos.first().unwrap_or(&around.cwd);
            let mut main = sessions::choose(around, folder, order.client, notes)?;
            listed = main.listed.take();
            (main.address.clone(), main.into())
        }
    };
    let destination = destination(order.out, order.form)?;
    let is_page = |path: &PathBuf| order.form == Form::Markdown && file_kind::is_markdown(path);
    if order.pack && !destination.as_ref().is_some_and(is_page) {
        return Err(no_place_for_pack());
    }
    if let Some(path) = &destination {
        refuse_loss(path, &log.path, order.force)?;
    }
    let request = Request {
        history: named.is_empty().then_some(&around.stores),
        listed,
        client: order.client,
        agent: order.agent,
        destination: destination.clone(),
        ..around.request_for(&log)
    };
    let mut bundle = Bundle::gather(start, order.options, request)?;
    let pack = order.pack.then(|| bundle.pack()).transpose()?;
    let (trace, redactor) = (&bundle.evidence.session.trace, &bundle.evidence.redactor);
    notes.extend_from_slice(&bundle.evidence.notes);
    if let Some(main) =
        trace.sources().next().filter(|main| order.client.is_some_and(|it| it != main.client))
    {
        notes.push(format!(
            "note: the log is {}'s, whatever --direction or --client says",
            main.client
        ));
    }
    if bundle.is_empty() && !order.allow_empty {
        return Err(nothing_extracted(&bundle, &log));
    }
    let written = bundle.write(order.form)?;
    let named_log =
        |it: &Source| redactor.redact(&format!("{} log: {}", it.client, it.address())).into();
    notes.extend(trace.sources().map(named_log));
    notes.extend(written.remarks);
    // Freeing a large trace would only delay the exit.
    std::mem::forget(bundle);

    let Some(path) = destination else { return Ok(Made::Text(written.text)) };
    // The author may have typed in the old file while the log was read.
    refuse_loss(&path, &log.path, order.force)?;
    save_pack(&path, pack.as_deref(), order.force)?;
    save(&path, &written.text).map(|()| Made::File(path))
}

fn nothing_extracted(bundle: &Bundle, log: &Address) -> Error {
    if let Some(commit) = &bundle.options.commit
        && log.path.as_os_str().is_empty()
    {
        return Error::new(format!("found no session that has a part in {commit}")).with_hint(
            "name its log if it lies elsewhere; --allow-empty writes the bundle without one",
        );
    }
    let source = &bundle.evidence.session.trace.source;
    let unreadable: Vec<_> = source.logs.iter().flat_map(|log| &log.unreadable).collect();
    let damage = match (unreadable.first(), source.unknown_records.values().sum::<usize>()) {
        (Some(first), _) => format!(
            "; {} of its lines cannot be read, first line {} ({})",
            unreadable.len(),
            first.line,
            first.why
        ),
        (None, 0) => String::new(),
        (None, unknown) => format!("; {unknown} of its records are of an unknown type"),
    };
    Error::new(format!("found no prompt, command or edit in {log}{damage}"))
        .with_hint("`casefile list` shows other logs; --allow-empty writes the bundle anyway")
}

fn destination(out: Out, form: Form) -> Result<Option<PathBuf>> {
    let folder = match out {
        Out::Caller => return Ok(None),
        Out::Path(file) if !file.is_dir() => return Ok(Some(file)),
        Out::Path(folder) => folder,
        Out::Usual(folder) => writable(folder)?,
    };
    let (time, unique) =
        (chrono::Local::now().format("%Y%m%d-%H%M%S"), uuid::Uuid::new_v4().as_fields().0);
    let ending = if form == Form::Markdown { "md" } else { "json" };
    Ok(Some(folder.join(format!("{FILE_PREFIX}{time}-{unique:08x}.{ending}"))))
}

/// The usual folder or, where a client's sandbox forbids writing there, a private temporary one.
fn writable(usual: PathBuf) -> Result<PathBuf> {
    if std::fs::create_dir_all(&usual).and_then(|()| tempfile::tempfile_in(&usual)).is_ok() {
        return Ok(usual);
    }
    let mut builder = tempfile::Builder::new();
    let made = builder.prefix(FILE_PREFIX).permissions(Permissions::from_mode(0o700)).tempdir();
    Ok(made
        .map_err(|cause| Error::io("write in", &usual, cause).with_hint("name a file with --out"))?
        .keep())
}

/// Only what casefile can make again is overwritten: other files by force, and a log never.
fn refuse_loss(path: &Path, log: &Path, force: bool) -> Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    let is_source =
        path.canonicalize().is_ok_and(|path| log.canonicalize().is_ok_and(|log| log == path));
    if is_source || extract::is_log(path) {
        let message = format!("{} is a session log, and logs are never written to", path.display());
        return Err(Error::new(message).with_hint("give --out another path"));
    }
    if force || path.metadata().is_ok_and(|file| file.len() == 0) || bundle::is_json_form(path) {
        return Ok(());
    }
    let (what, hint) = match Document::read(path).ok().filter(|document| document.marker.is_some())
    {
        Some(document) if !document.has_declared() => return Ok(()),
        Some(_) => (
            "holds what its author wrote",
            "`casefile refresh` renews the evidence and keeps the declaration",
        ),
        None => ("exists, and is no bundle of casefile's", "give --out another path"),
    };
    Err(Error::new(format!("{} {what}", path.display()))
        .with_hint(format!("{hint}; --force overwrites it")))
}

fn save(path: &Path, text: &str) -> Result<()> {
    if path.exists() && !path.is_file() {
        // A device or a pipe cannot be replaced, only written to.
        files::destination(path)?;
        std::fs::write(path, text).map_err(|cause| Error::io("write", path, cause))
    } else {
        files::write_atomically(path, text.as_bytes(), Access::Private)
    }
}

/// Writes a bundle's pack, or removes the one that it no longer has.
pub(super) fn save_pack(bundle: &Path, pack: Option<&[u8]>, force: bool) -> Result<()> {
    let path = file_kind::pack_of(bundle);
    let is_pack = file_kind::opens_like_pack(&files::start_of(&path, 4));
    match pack {
        Some(_) if !file_kind::is_markdown(bundle) => Err(no_place_for_pack()),
        Some(_) if path.exists() && !is_pack && !force => {
            Err(Error::new(format!("{} exists, and is no pack of casefile's", path.display()))
                .with_hint("move it away; --force overwrites it"))
        }
        Some(bytes) => files::write_atomically(&path, bytes, Access::Private),
        None if is_pack => {
            std::fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause))
        }
        None => Ok(()),
    }
}

fn no_place_for_pack() -> Error {
    Error::new("a pack lies beside a bundle in Markdown")
        .with_hint("write the bundle to a file that ends in .md, with no --format")
}
