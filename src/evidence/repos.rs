//! Which repositories the work touched, and what the log says was done in each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::request::Start;
use super::timing;
use crate::extract::{self, Sessions, resolve};
use crate::file_kind::pack_of;
use crate::origin::printed_commit;
use crate::repo::{self, LoggedCommit, RepoState, Request};
use crate::shell::CommitCall;
use crate::trace::{Command, Texts, Trace};
use crate::{Error, Result, client};

/// The repository that the main session started in, which most work stays in.
pub(super) fn likely_root(start: &Start, request: &super::Request) -> Option<PathBuf> {
    let cwd = match start {
        Start::Logs(logs) => extract::starting_folder(&logs.first()?.1)?,
        Start::Read(sessions) => sessions.trace.source.cwd.as_deref()?.to_owned(),
    };
    let root = repo::root_of(&Path::new(&cwd).canonicalize().ok()?);
    root.filter(|root| !request.home.as_ref().is_some_and(|home| home.starts_with(root)))
}

/// The repositories in which something was changed; if there is none, the session's own.
pub(super) fn touched_roots(trace: &Trace, home: Option<&Path>) -> Vec<PathBuf> {
    let cwd = trace.source.cwd.as_deref().map(Path::new);
    let (present, lost) =
        (cwd.and_then(|cwd| cwd.canonicalize().ok()), cwd.filter(|cwd| !cwd.is_dir()));
    let is_project = |root: &PathBuf| {
        // A folder that is gone, or on another machine, must not lead to a repository above it.
        let is_above_lost = lost.is_some_and(|lost| lost.starts_with(root));
        // The clients write plans and memories in their folders, and some people keep those in git.
        let holds_everything = home.is_some_and(|home| home.starts_with(root))
            || root.file_name().and_then(|it| it.to_str()).is_some_and(client::is_client_folder);
        !is_above_lost && (!holds_everything || present.as_ref() == Some(root))
    };
    let mut seen = FxHashSet::default();
    let edited = trace.edits.iter().map(|edit| edit.path.clone());
    let worked_in = trace.commands.iter().flat_map(folders_changed_by);
    let places: Vec<Arc<str>> =
        edited.chain(worked_in).filter(|place| seen.insert(place.clone())).collect();
    let places = places.iter().map(|place| Path::new(&**place));
    let mut roots =
        repo::roots_of(places.filter(|place| lost.is_none_or(|lost| !place.starts_with(lost))));
    roots.retain(is_project);
    if roots.is_empty() {
        roots.extend(present.as_deref().and_then(repo::root_of).filter(is_project));
    }
    roots
}

/// Where a command commits, or may write files that it does not name.
fn folders_changed_by(command: &Command) -> Vec<Arc<str>> {
    let effects = &command.effects;
    let mut folders: Vec<_> =
        effects.commits.iter().map(|commit| resolve(&command.cwd, &commit.folder)).collect();
    if !effects.may_write.is_empty() {
        folders.push(
            effects
                .folders
                .last()
                .map_or_else(|| command.cwd.clone(), |folder| resolve(&command.cwd, folder)),
        );
    }
    folders
}

/// False for a repository, such as one of dotfiles, in which the work only met ignored files.
pub(super) fn is_related(trace: &Trace, request: &Request, state: &RepoState) -> bool {
    let is_own = trace
        .source
        .cwd
        .as_deref()
        .and_then(|cwd| repo::root_of(Path::new(cwd)))
        .is_some_and(|root| root == state.root);
    let touched = request.touched.iter().filter(|path| path.starts_with(&state.root)).count();
    is_own || !request.commits.is_empty() || touched == 0 || touched > state.ignored.len()
}

pub(super) fn request(
    session: &Sessions,
    root: &Path,
    request: &super::Request,
) -> Request<'static> {
    let touched: FxHashSet<&str> = session.trace.edits.iter().map(|edit| &*edit.path).collect();
    let read: FxHashSet<&str> = session.trace.reads.iter().map(|read| &*read.path).collect();
    Request {
        base: request.base.clone(),
        commit: request.commit.clone(),
        since: timing::start_of(&session.trace, 0).unwrap_or_default(),
        holds_work: None,
        commits: if request.base.is_some() || request.commit.is_some() {
            Vec::new()
        } else {
            commits_in(session, root)
        },
        earlier: request
            .earlier
            .iter()
            .find(|(earlier, _)| earlier == root)
            .map(|(_, tree)| tree.clone()),
        touched: touched.into_iter().map(PathBuf::from).collect(),
        read: read.into_iter().map(PathBuf::from).collect(),
        leave_out: request.destination.iter().flat_map(|it| [it.clone(), pack_of(it)]).collect(),
    }
}

fn commits_in(session: &Sessions, root: &Path) -> Vec<LoggedCommit> {
    let mut roots = FxHashMap::default();
    let mut committing = Vec::new();
    for command in &session.trace.commands {
        // A folder that is in no repository here may be another machine's copy of this one.
        let mut is_here = |folder: &str| {
            let found = roots
                .entry(resolve(&command.cwd, folder))
                .or_insert_with_key(|folder| repo::root_of(Path::new(&**folder)));
            found.as_deref().is_none_or(|found| found == root)
        };
        let calls: Vec<_> =
            command.effects.commits.iter().filter(|call| is_here(&call.folder)).collect();
        committing.extend((!calls.is_empty()).then_some((command, calls)));
    }
    let commits = committing.into_par_iter().with_min_len(16);
    commits.flat_map_iter(|(command, calls)| made_by(command, &calls, session)).collect()
}

/// The commits that a command printed, or else those that it tried to make, unless it failed.
fn made_by(command: &Command, calls: &[&CommitCall], texts: &dyn Texts) -> Vec<LoggedCommit> {
    let commit = |hash: Option<&str>, subject: Option<&str>| LoggedCommit {
        hash: hash.map(Into::into),
        subject: subject.map(Into::into),
        time: command.step.time,
    };
    let output = texts.read(&command.output);
    let printed = output.lines().filter_map(printed_commit);
    let printed: Vec<_> =
        printed.map(|(hash, subject)| commit(Some(hash), Some(subject))).collect();
    if printed.is_empty() && !command.outcome.failed() {
        return calls.iter().map(|call| commit(None, call.subject.as_deref())).collect();
    }
    printed
}

pub(super) fn named_roots(folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut roots = Vec::new();
    for folder in folders {
        let real = folder
            .canonicalize()
            .map_err(|cause| Error::io("find the repository", folder, cause))?;
        let root = repo::root_of(&real).ok_or_else(|| {
            let message = format!("{} is not in a git repository", folder.display());
            Error::new(message).with_hint("leave out --repo to get a diff rebuilt from the log")
        })?;
        if !roots.contains(&root) {
            roots.push(root);
        }
    }
    Ok(roots)
}
