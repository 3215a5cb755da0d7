//! What the commands that come back to a bundle share: its settings, its logs and its evidence now.

use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::Surroundings;
use crate::bundle::{Document, Marker, StoredSession};
use crate::client::Address;
use crate::evidence::{Request, Start};
use crate::settings::Settings;
use crate::{Bundle, Error, Options, Result, extract, files, repo};

/// Whether each of a bundle's repositories has moved on since; `None` where that cannot be told.
pub(super) fn drift_of(document: &Document, cwd: &Path) -> impl Iterator<Item = Option<bool>> {
    let marker = document.marker.iter();
    let repos = marker.flat_map(|it| it.roots_now(&document.path, cwd).zip(&it.repos));
    repos.map(|(root, stamp)| {
        let drift = repo::drift(&root, &stamp.tree, std::slice::from_ref(&document.path));
        Some(!drift.ok()?.is_empty())
    })
}

/// Reads a bundle that is about to be rewritten. Other runs wait until the lock is dropped.
pub(super) fn open_locked(path: &Path) -> Result<(Document, File)> {
    let real = path.canonicalize().map_err(|cause| Error::io("read", path, cause))?;
    let lock = files::lock(real.parent().unwrap_or(&real))?;
    Ok((Document::read(path)?, lock))
}

/// The settings of the project that a bundle is about.
pub(super) fn settings_of(document: &Document, cwd: &Path) -> Result<Settings> {
    let folders = folders_of(&document.path, document.marker.as_ref());
    Settings::of(folders.iter().map(PathBuf::as_path), cwd)
}

/// The folder that a document lies in, and those that its marker names.
pub(super) fn folders_of(path: &Path, marker: Option<&Marker>) -> Vec<PathBuf> {
    let named = marker.iter().flat_map(|marker| {
        marker.repos.iter().map(|repo| &*repo.root).chain(marker.cwd.as_deref())
    });
    let folders = path.parent().into_iter().chain(named);
    folders.filter(|folder| folder.is_dir()).map(Path::to_owned).collect()
}

/// As [`Start::Logs`].
type Logs = Vec<(u32, Address)>;

/// The logs of a bundle's sessions, and a sentence for each but the main one that is gone.
pub(super) fn logs_of(
    marker: &Marker,
    source: Option<&Path>,
    around: &Surroundings,
) -> Result<(Logs, Vec<String>)> {
    let (mut logs, mut lost) = (Logs::new(), Vec::new());
    let find = |session: &StoredSession| {
        let by_id = || around.stores.session(session.client, &session.id).map(|it| it.address);
        let stored = session.log().and_then(|log| within(&log, Some(session)));
        stored.or_else(|| (!session.id.is_empty()).then(by_id)?)
    };
    if let Some(source) = source {
        let lacking = || Error::new(format!("{} lacks the bundle's session", source.display()));
        logs.push((0, within(source, marker.sessions.first()).ok_or_else(lacking)?));
    }
    for session in marker.sessions.iter().skip(logs.len()) {
        let path = Address { path: session.path.clone(), ..session.address() };
        match find(session) {
            Some(log) => logs.push((session.number.saturating_sub(1), log)),
            None if logs.is_empty() => {
                let message = format!("the bundle's log {path} is not on this machine");
                return Err(Error::new(message).with_hint("name it with --source"));
            }
            None => {
                lost.push(format!("the log of L{}, {path}, is not on this machine", session.number))
            }
        }
    }
    Ok((logs, lost))
}

/// A bundle's session in a file, unless that holds many and not this one.
fn within(file: &Path, session: Option<&StoredSession>) -> Option<Address> {
    let stored = session.map(|it| Address { path: file.to_owned(), ..it.address() });
    let Some(stored) = stored.filter(|it| !it.id_in_file().is_empty()) else {
        return Some(Address::of_file(file));
    };
    match extract::sessions_in(file, &stored.id) {
        None => Some(Address::of_file(file)),
        Some(Ok(held)) if !held.iter().any(|it| it.address.is_same(&stored)) => None,
        Some(_) => Some(stored),
    }
}

/// The evidence of a bundle as it is now. Sessions that `may_join` do so unless its own were named.
pub(super) fn gather_again(
    document: &Document,
    logs: Logs,
    may_join: bool,
    around: &Surroundings,
) -> Result<Bundle> {
    let marker = document.own_marker()?;
    let main = logs.first().map(|(_, log)| log.clone()).unwrap_or_default();
    // Format 1 does not say, but a log outside the clients' folders can only have been named.
    let is_stored = around.stores.0.iter().any(|store| main.path.starts_with(&store.folder));
    let is_named = marker.named || marker.format == 1 && !is_stored;
    let roots: Vec<_> = marker.roots_now(&document.path, &around.cwd).collect();
    let mut options = Options::from(marker.options.clone());
    if marker.repos.iter().map(|stamp| &stamp.root).ne(&roots) {
        options.repos = roots.iter().filter(|root| root.is_dir()).cloned().collect();
    }
    let usual = around.request_for(&main);
    let request = Request {
        history: (may_join && !is_named).then_some(&around.stores),
        client: marker.options.client,
        agent: marker.options.agent.clone(),
        destination: Some(document.path.clone()),
        cwd: roots.first().filter(|_| options.commit.is_some()).cloned().or(usual.cwd.clone()),
        earlier: roots.into_iter().zip(marker.repos.iter().map(|it| it.tree.clone())).collect(),
        ..usual
    };
    Bundle::gather(Start::Logs(logs), options, request)
}

/// Fails if there is a [`foreign_folder`]. Outside any project, there is none that the bundle could
/// have come with.
pub(super) fn refuse_foreign(
    document: &Document,
    now: &Bundle,
    is_main_given: bool,
    cwd: &Path,
) -> Result<()> {
    let is_in_project = || !repo::roots_of([&*document.path, cwd]).is_empty();
    let folder = foreign_folder(document, now, is_main_given, cwd).filter(|_| is_in_project());
    folder.map_or(Ok(()), |folder| {
        let (path, folder) = (document.path.display(), folder.display());
        Err(Error::new(format!("{path} leads to {folder}, which is not this project")))
    })
}

/// A folder outside this project to which a bundle's marker has led.
///
/// Anyone can write a marker, and what it draws in may be sent on. So only a bundle that is still
/// private to its owner, as casefile wrote it, may lead anywhere. With `is_main_given`, the user
/// named the main log, and not the marker.
pub(super) fn foreign_folder<'a>(
    document: &Document,
    now: &'a Bundle,
    is_main_given: bool,
    cwd: &Path,
) -> Option<&'a Path> {
    if document.path.metadata().is_ok_and(|file| file.permissions().mode() & 0o077 == 0) {
        return None;
    }
    let (here, trace) = (repo::roots_of([&*document.path, cwd]), &now.evidence.session.trace);
    let is_here = |folder: &Path| repo::root_of(folder).is_some_and(|root| here.contains(&root));
    let is_in_a_worktree = |folder: &Path| {
        here.iter().any(|root| repo::is_in_project(folder, &repo::project_of(root)))
    };
    let main = trace.source.cwd.as_deref().filter(|_| !is_main_given).map(Path::new);
    let mut shown = now.evidence.repos.iter().map(|repo| &*repo.root).chain(main);
    let mut others = trace.others.iter().filter_map(|it| it.cwd.as_deref()).map(Path::new);
    shown.find(|it| !is_here(it)).or_else(|| others.find(|it| !is_in_a_worktree(it)))
}
