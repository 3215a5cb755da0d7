//! A folder of work items, each with one owner and a log that is only appended to.
//!
//! The files are those of consult-cli, which refuses an event type that it does not know: add keys
//! to a payload, never a type.

pub(crate) mod dispatch;
mod event;
mod item;

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use uuid::Uuid;

use crate::bundle::Document;
use crate::files::{self, MB};
use crate::{Error, Result, repo};
pub(crate) use event::{Action, Event, Kind};
pub(crate) use item::{Item, State, Status};

const EVENTS: &str = "events.jsonl";
const LOG_LIMIT: u64 = 64 * MB;
/// Items are stored unredacted, so only their owner may enter their folders.
const PRIVATE_FOLDER: u32 = 0o700;

pub(crate) struct Board {
    pub root: PathBuf,
}

/// Everything in a root. One bad item hides no other.
#[derive(Default)]
pub(crate) struct Listing {
    /// The last updated comes first; ties go by id.
    pub items: Vec<Item>,
    /// Each names the file at fault.
    pub unreadable: Vec<Error>,
}

/// An item to be made.
pub(crate) struct Draft {
    pub kind: Kind,
    pub from: String,
    pub to: String,
    pub title: String,
    pub body: Option<String>,
    pub bundle: Option<PathBuf>,
    /// Any folder of the project that the item is about.
    pub project: PathBuf,
    pub review: serde_json::Value,
}

/// Where an item made in `here` belongs: there, unless its bundle is about another repository.
pub(crate) fn project_for(here: &Path, bundle: Option<&Path>) -> PathBuf {
    let here = repo::project_of(here);
    let outside = bundle.filter(|bundle| repo::project_of(bundle) != here);
    let roots = outside.and_then(|bundle| {
        Some(Document::read(bundle).ok()?.marker?.roots_now(bundle, &here).collect::<Vec<_>>())
    });
    let roots = roots.iter().flatten().filter(|root| root.is_dir());
    let projects: Vec<_> = roots.map(|root| repo::project_of(root)).collect();
    projects.first().filter(|_| !projects.contains(&here)).cloned().unwrap_or(here)
}

impl Board {
    pub(crate) fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// Reads every item. A root that does not exist is an empty board.
    pub(crate) fn list(&self) -> Result<Listing> {
        let (mut listing, entries) =
            (Listing::default(), files::entries(&self.root.join("items"))?);
        for folder in entries.iter().map(fs::DirEntry::path).filter(|folder| folder.is_dir()) {
            let id = folder.file_name().unwrap_or_default().to_string_lossy();
            let stray = || Error::new(format!("{} is not an item", folder.display()));
            match if is_id(&id) { self.item(&id) } else { Err(stray()) } {
                Ok(item) => listing.items.push(item),
                Err(error) => listing.unreadable.push(error),
            }
        }
        listing.items.sort_by(|a, b| b.state.updated_at.cmp(&a.state.updated_at));
        Ok(listing)
    }

    pub(crate) fn item(&self, id: &str) -> Result<Item> {
        let (path, mut log) = self.open(id, false)?;
        Item::replay(id, &path, &read_log(&path, &mut log)?)
    }

    /// Makes an item. It appears with both of its first events or not at all.
    pub(crate) fn create(&self, draft: Draft) -> Result<Item> {
        let Draft { kind, from, to, title, body, bundle, project, review } = draft;
        let project = repo::project_of(&project).to_str().map(PathBuf::from);
        let summary = body.clone().filter(|body| !body.is_empty());
        let summary = summary.or_else(|| Some(format!("Initial handoff: {title}")));
        let id = Uuid::new_v4().to_string();
        let created = Action::Created { kind, title, body, bundle, project, review };
        let created = Event::new(&id, &from, created);
        let handoff = Event::new(&id, &from, Action::handoff(&from, to, summary));
        let log = created.to_line() + &handoff.to_line();
        check_size(&self.events_path(&id), log.len())?;
        files::destination(&self.folder(&id))?;
        let publish = || -> io::Result<()> {
            let items = self.root.join("items");
            fs::DirBuilder::new().recursive(true).mode(PRIVATE_FOLDER).create(&items)?;
            self.close_to_others();
            // Staged outside `items`, where a reader would take it for a broken item.
            let mut stage = tempfile::Builder::new();
            stage.prefix(".new-").permissions(Permissions::from_mode(PRIVATE_FOLDER));
            let stage = stage.tempdir_in(&self.root)?;
            let path = stage.path().join(EVENTS);
            let mut file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
            file.write_all(log.as_bytes())?;
            file.sync_all()?;
            sync_folder(stage.path())?;
            fs::rename(stage.path(), self.folder(&id))?;
            sync_folder(&items).and_then(|()| sync_folder(&self.root))
        };
        publish().map_err(|cause| unwritable(&self.root, cause))?;
        Item::replay(&id, &self.events_path(&id), log.as_bytes())
    }

    /// Appends an event if the item is open and `actor` may act on it. On return it is on disk.
    pub(crate) fn append(&self, id: &str, actor: &str, action: Action) -> Result<Event> {
        let (path, mut log) = self.open(id, true)?;
        let bytes = read_log(&path, &mut log)?;
        Item::replay(id, &path, &bytes)?.state.admit(actor)?;
        let event = Event::new(id, actor, action);
        let lead = if bytes.ends_with(b"\n") { "" } else { "\n" };
        let line = format!("{lead}{}", event.to_line());
        check_size(&path, bytes.len() + line.len())?;
        self.close_to_others();
        log.write_all(line.as_bytes()).and_then(|()| log.sync_data()).map_err(|cause| {
            // Half a line, as a full disk leaves it, would make the item unreadable for good.
            log.set_len(bytes.len() as u64).ok();
            Error::io("append to", &path, cause)
        })?;
        Ok(event)
    }

    pub(crate) fn folder(&self, id: &str) -> PathBuf {
        self.root.join("items").join(id)
    }

    pub(crate) fn events_path(&self, id: &str) -> PathBuf {
        self.folder(id).join(EVENTS)
    }

    /// Hides the items that another tool left readable. A sandboxed agent may be refused this.
    fn close_to_others(&self) {
        fs::set_permissions(self.root.join("items"), Permissions::from_mode(PRIVATE_FOLDER)).ok();
    }

    /// Opens an item's log under a lock that lasts as long as the file.
    fn open(&self, id: &str, to_append: bool) -> Result<(PathBuf, File)> {
        if !is_id(id) {
            let error = Error::new(format!("Item {id:?} does not exist: that is not an item id."));
            return Err(error.with_hint("give the whole id, as `casefile board inbox` prints it"));
        }
        if !self.folder(id).is_dir() {
            let root = self.root.display();
            return Err(Error::new(format!("Item {id:?} does not exist in {root}.")));
        }
        let path = self.events_path(id);
        let open = || {
            let log = File::options().read(true).append(to_append).open(&path)?;
            if to_append { log.lock() } else { log.lock_shared() }.map(|()| log)
        };
        let log = open().map_err(|cause| match to_append {
            true => unwritable(&path, cause),
            false => Error::io("open", &path, cause),
        })?;
        Ok((path, log))
    }
}

/// The advice is part of the message, since `--json` prints no hint.
fn unwritable(path: &Path, cause: io::Error) -> Error {
    use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
    let is_refused = matches!(cause.kind(), PermissionDenied | ReadOnlyFilesystem);
    let error = Error::io("write to", path, cause);
    if !is_refused {
        return error;
    }
    Error::new(format!(
        "{error}. In Codex's sandbox, all outside the workspace is read-only: \
         ask the user for leave to run this command outside the sandbox."
    ))
}

fn is_id(text: &str) -> bool {
    Uuid::try_parse(text).is_ok_and(|uuid| uuid.to_string() == text)
}

fn read_log(path: &Path, log: &mut File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = log.take(LOG_LIMIT + 1).read_to_end(&mut bytes);
    check_size(path, read.map_err(|cause| Error::io("read", path, cause))?)?;
    Ok(bytes)
}

fn check_size(path: &Path, size: usize) -> Result<()> {
    if size as u64 > LOG_LIMIT {
        let (path, limit) = (path.display(), LOG_LIMIT / MB);
        return Err(Error::new(format!("{path}: an item's log is limited to {limit} MB")));
    }
    Ok(())
}

/// Makes a folder's entries last through a power cut.
fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_write_names_the_sandbox_and_a_full_disk_does_not() {
        let names_it = |code| {
            let error = unwritable(Path::new("board"), io::Error::from_raw_os_error(code));
            error.to_string().contains("Codex's sandbox")
        };
        let codes = [libc::EROFS, libc::EPERM, libc::EACCES, libc::ENOSPC];
        assert_eq!(codes.map(names_it), [true, true, true, false]);
    }
}
