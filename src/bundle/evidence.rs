//! Brings a session, its repositories and their audit together. Nothing here is redacted yet.

use std::path::{Path, PathBuf};
use std::thread;

use super::{Options, scope};
use crate::audit::{self, Audit, Lanes};
use crate::extract::{Pace, Session};
use crate::repo::{self, Repo, RepoState};
use crate::{Error, Result, lanes};

pub(crate) struct Evidence {
    pub session: Session,
    pub repos: Vec<RepoState>,
    pub audit: Audit,
}

impl Evidence {
    pub(crate) fn gather(log: &Path, options: &Options) -> Result<Self> {
        Self::gather_at(log, options, Pace { progress: options.progress, ..Pace::default() })
    }

    pub(crate) fn gather_at(log: &Path, options: &Options, pace: Pace) -> Result<Self> {
        let named = named_roots(&options.repos)?;
        // Git starts on the named repositories while the log is parsed.
        let (session, opened) = thread::scope(|scope| {
            let opening = (!named.is_empty())
                .then(|| scope.spawn(|| named.iter().map(|root| Repo::open(root)).collect()));
            let session = Session::open_at(log, pace);
            let opened: Option<Result<Vec<_>>> = opening
                .map(|git| git.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            (session, opened)
        });
        let mut session = session?;
        let repos = match opened {
            Some(opened) => {
                let inspect = |(repo, root): (Repo, &PathBuf)| {
                    repo.inspect(&scope::request(&session, root, options))
                };
                opened?.into_iter().zip(&named).map(inspect).collect::<Result<_>>()?
            }
            None => touched_repos(&mut session, options)?,
        };
        let lanes = lanes_of(&mut session, &repos, options);
        let audit = audit::audit(&session.trace, &session, &repos, lanes.as_ref());
        Ok(Self { session, repos, audit })
    }
}

fn named_roots(folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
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

fn touched_repos(session: &mut Session, options: &Options) -> Result<Vec<RepoState>> {
    let roots = scope::touched_roots(&session.trace, options.home.as_deref());
    if let (Some(base), true) = (&options.base, roots.is_empty()) {
        let message =
            format!("cannot start from {base}: the work touched no repository on this machine");
        return Err(Error::new(message).with_hint("name one with --repo"));
    }
    let mut repos = Vec::new();
    for root in roots {
        // A repository that the user did not name should not keep the rest from being shown.
        match Repo::open(&root) {
            Ok(repo) => {
                let request = scope::request(session, &root, options);
                let state = repo.inspect(&request)?;
                if scope::is_related(&session.trace, &request, &state) {
                    repos.push(state);
                }
            }
            Err(error) => session
                .trace
                .source
                .remarks
                .push(format!("{} is not shown: {error}", root.display())),
        }
    }
    Ok(repos)
}

fn lanes_of(session: &mut Session, repos: &[RepoState], options: &Options) -> Option<Lanes> {
    let source = &mut session.trace.source;
    let cwd = source.cwd.as_deref().map(Path::new).filter(|cwd| cwd.is_dir());
    let file = cwd.into_iter().chain(repos.iter().map(|repo| &*repo.root)).find_map(lanes::find)?;
    let agent = options.agent.clone().unwrap_or_else(|| source.client.key().to_owned());
    match lanes::read(&file) {
        Ok(ownership) => Some(Lanes { root: file.parent()?.to_owned(), ownership, agent }),
        Err(error) => {
            source.remarks.push(format!("lanes were not checked: {error}"));
            None
        }
    }
}
