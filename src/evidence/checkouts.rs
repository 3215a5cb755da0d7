//! Opens the repositories of a change, and asks each for its diff.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::request::Request;
use super::{repos, search};
use crate::diff::FileDiff;
use crate::extract::{Project, Sessions};
use crate::repo::{self, Commit, Repo, RepoState};
use crate::trace::Trace;
use crate::{Error, Result};

pub(super) struct Checkouts {
    /// Empty where the sessions decide.
    named: Vec<PathBuf>,
    opened: HashMap<PathBuf, Result<Repo>>,
}

impl Checkouts {
    pub(super) fn named(request: &Request) -> Result<Self> {
        let mut named = repos::named_roots(&request.repos)?;
        if request.commit.is_some() && named.is_empty() {
            named.extend(request.cwd.as_deref().and_then(repo::root_of));
        }
        Ok(Self { named, opened: HashMap::new() })
    }

    pub(super) fn is_left_to_sessions(&self) -> bool {
        self.named.is_empty()
    }

    pub(super) fn open_early(&mut self, likely: Option<PathBuf>, commit: Option<&str>) {
        for root in &self.named {
            let repo = commit.map_or_else(|| Repo::open(root), |it| Repo::open_at(root, it));
            self.opened.insert(root.clone(), repo);
        }
        self.opened.extend(likely.map(|root| (root.clone(), Repo::open(&root))));
    }

    /// The repositories, and the project of the first. The sessions' paths are moved into that.
    pub(super) fn inspect(
        mut self,
        sessions: &mut Sessions,
        request: &Request,
    ) -> Result<(Vec<RepoState>, Option<Project>)> {
        let is_named = !self.named.is_empty();
        let roots = if is_named { self.named.clone() } else { self.touched(sessions, request)? };
        let (mut states, mut project) = (Vec::new(), None);
        for root in &roots {
            let repo = match self.opened.remove(root).unwrap_or_else(|| Repo::open(root)) {
                Ok(repo) => repo,
                Err(error) if is_named => return Err(error),
                // A repository that the user did not name should not keep the rest from being shown.
                Err(error) => {
                    sessions
                        .trace
                        .source
                        .remarks
                        .push(format!("{} is not shown: {error}", root.display()));
                    continue;
                }
            };
            let own = states.is_empty().then(|| search::project(root, repo.remotes(), &roots));
            if let Some(own) = own.as_ref().filter(|_| !is_from_elsewhere(&sessions.trace, root)) {
                bring_home(own, sessions);
            }
            let (tracer, name) =
                (LazyLock::new(|| search::tracer(sessions)), root.to_string_lossy());
            let holds_work =
                |commit: &Commit, files: &[FileDiff]| tracer.is_held_by(&name, commit, files);
            let has_edits = sessions.trace.edits.iter().any(|edit| edit.path.starts_with(&*name));
            let asked = repo::Request {
                holds_work: has_edits.then_some(&holds_work),
                ..repos::request(sessions, root, request)
            };
            let state = repo.inspect(&asked)?;
            if is_named || repos::is_related(&sessions.trace, &asked, &state) {
                states.push(state);
                project = project.or(own);
            }
        }
        Ok((states, project))
    }

    fn touched(&self, sessions: &mut Sessions, request: &Request) -> Result<Vec<PathBuf>> {
        let is_gone =
            sessions.trace.source.cwd.as_deref().is_some_and(|cwd| !Path::new(cwd).is_dir());
        if let Some(root) = request.cwd.as_deref().filter(|_| is_gone).and_then(repo::root_of) {
            // The session's folder may have been moved here, or have been a worktree of this one.
            let project = search::project(&root, repo::remotes(&root), &[]);
            if project.has_started(sessions) {
                bring_home(&project, sessions);
            }
        }
        let roots = repos::touched_roots(&sessions.trace, request.home.as_deref());
        match request.base.as_ref().or(request.commit.as_ref()) {
            Some(name) if roots.is_empty() => {
                let message =
                    format!("cannot find {name}: the work touched no repository on this machine");
                Err(Error::new(message).with_hint("name one with --repo"))
            }
            _ => Ok(roots
                .into_iter()
                .take(if request.commit.is_some() { 1 } else { usize::MAX })
                .collect()),
        }
    }
}

fn bring_home(project: &Project, sessions: &mut Sessions) {
    for number in sessions.trace.sources().map(|source| source.number).collect::<Vec<_>>() {
        project.bring_home(sessions, number);
    }
}

/// The main session's folder is not on this machine, and `root` has none of the files that it edited.
fn is_from_elsewhere(trace: &Trace, root: &Path) -> bool {
    const TRIED: usize = 20;
    let Some(cwd) = trace.source.cwd.as_deref().map(Path::new) else { return false };
    if cwd.exists() || cwd.starts_with(root) {
        return false;
    }
    let is_here = |path: &Path| {
        let mut inside = cwd.ancestors().filter_map(|top| path.strip_prefix(top).ok());
        inside.any(|inner| root.join(inner).exists())
    };
    let last: HashSet<_> = trace.edits.iter().rev().take(TRIED).map(|it| &*it.path).collect();
    !last.into_iter().map(Path::new).any(is_here)
}
