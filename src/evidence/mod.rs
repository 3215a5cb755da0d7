//! The only gatherer: the change, its sessions, its origins and their audit. Nothing here is
//! redacted yet.

mod checkouts;
mod opening;
mod repos;
mod request;
mod search;
mod secrets;
mod timing;
mod withheld;

use std::path::{Path, PathBuf};

pub(crate) use opening::LOG_DELAY;
pub(crate) use request::{Request, Start};
pub(crate) use search::project;

use crate::audit::{self, Audit, Lanes};
use crate::extract::{Listing, Sessions, Stores};
use crate::origin::{Bearing, Matches, Origins};
use crate::repo::{self, RepoState};
use crate::settings::Settings;
use crate::{Redactor, Result, lanes};
use checkouts::Checkouts;
use search::Search;

#[derive(Default)]
pub(crate) struct Evidence {
    pub session: Sessions,
    pub repos: Vec<RepoState>,
    pub origins: Origins,
    pub bearing: Bearing,
    pub audit: Audit,
    /// What any text of it must pass through before it is shown.
    pub redactor: Redactor,
    /// As [`Request::home`].
    pub home: Option<PathBuf>,
    /// For the author alone.
    pub notes: Vec<String>,
}

impl Evidence {
    /// A change of which nothing is known but its diff.
    pub(crate) fn without_logs(mut repos: Vec<RepoState>, redactor: Redactor) -> Self {
        repos.iter_mut().for_each(withheld::withhold_logs);
        Self { repos, redactor, ..Self::default() }
    }

    pub(crate) fn gather(start: impl Into<Start>, request: &Request) -> Result<Self> {
        let (start, mut checkouts) = (start.into(), Checkouts::named(request)?);
        let likely = checkouts.is_left_to_sessions().then(|| repos::likely_root(&start, request));
        let ask_git = || checkouts.open_early(likely.flatten(), request.commit.as_deref());
        let list = |stores: &Stores| match request.listed.clone() {
            Some(sessions) => Listing { sessions, unreadable: Vec::new() },
            None => stores.sessions(request.client),
        };
        let ask_logs = || -> Result<_> {
            let session = opening::open(start, request)?;
            // Without a session the search is sure to come, so its list is made while git works.
            let is_needed = session.trace.sources().next().is_none();
            Ok((session, request.history.filter(|_| is_needed).map(list)))
        };
        let (mut session, listing) = rayon::join(ask_git, ask_logs).1?;
        let numbers: Vec<_> = session.trace.sources().map(|source| source.number).collect();
        let (mut repos, project) = checkouts.inspect(&mut session, request)?;
        timing::cut_at_commit_time(&mut session, &numbers, &repos);
        repos.iter_mut().for_each(withheld::withhold_logs);

        let (matches, mut notes) = (&Matches::default(), Vec::new());
        let mut origins = search::origins(&session, &repos, matches);
        if let (Some(stores), Some(project)) = (request.history, &project) {
            let search = Search {
                sessions: &mut session,
                repos: &repos,
                project,
                request,
                matches,
                notes: &mut notes,
                has_read: false,
            };
            origins = search.widen(|| listing.unwrap_or_else(|| list(stores)), origins);
        }
        timing::cut_after_commit_command(&mut session, &repos, &origins);
        withheld::withhold_older_work(
            &mut repos,
            &mut origins,
            &session.trace,
            !request.repos.is_empty(),
        );

        let bearing = Bearing::of(&session.trace, &session, &repos, &origins);
        let lanes = lanes_of(&mut session, &repos, request);
        let audit = audit::audit(
            &session.trace,
            &session,
            &repos,
            &origins,
            &bearing,
            lanes.as_ref(),
            repo::contents,
        );
        let redactor = match &request.redactor {
            Some(redactor) => redactor.clone(),
            None => {
                let cwd =
                    session.trace.source.cwd.as_deref().map(Path::new).filter(|cwd| cwd.is_dir());
                let folders = repos.iter().map(|repo| &*repo.root).chain(cwd);
                Settings::of(folders, request.cwd.as_deref().unwrap_or(Path::new("/")))?.redactor
            }
        };
        Ok(Self {
            session,
            repos,
            origins,
            bearing,
            audit,
            redactor,
            home: request.home.clone(),
            notes,
        })
    }
}

/// What is not committed in the repository around `folder`, for a job that may have no log.
pub(crate) fn working_tree(folder: &Path) -> Result<Option<RepoState>> {
    repo::root_of(folder).map(|root| repo::inspect(&root, &repo::Request::default())).transpose()
}

fn lanes_of(session: &mut Sessions, repos: &[RepoState], request: &Request) -> Option<Lanes> {
    let source = &mut session.trace.source;
    let cwd = source.cwd.as_deref().map(Path::new).filter(|cwd| cwd.is_dir());
    let file = cwd.into_iter().chain(repos.iter().map(|repo| &*repo.root)).find_map(lanes::find)?;
    let agent = request.agent.clone().unwrap_or_else(|| source.client.key().to_owned());
    match lanes::read(&file, repo::ignores_case(&file)) {
        Ok(ownership) => Some(Lanes { root: file.parent()?.to_owned(), ownership, agent }),
        Err(error) => {
            source.remarks.push(format!("lanes were not checked: {error}"));
            None
        }
    }
}
