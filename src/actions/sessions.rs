//! Chooses the main session.

use std::path::{Path, PathBuf};

use super::{Caller, Surroundings};
use crate::client::{Address, Client};
use crate::evidence::{self, Start};
use crate::extract::{self, Candidate, Project, Sessions, Store, Stores, Tie};
use crate::repo;
use crate::{Error, Result, files};

/// How many of a project's newest sessions are read to find one that changed something.
const SESSIONS_READ: usize = 40;

pub(crate) struct Main {
    pub address: Address,
    /// If it had to be read to be chosen.
    read: Option<Sessions>,
    /// All sessions, if they had to be listed for that.
    pub listed: Option<Vec<Candidate>>,
}

impl From<Candidate> for Main {
    fn from(candidate: Candidate) -> Self {
        Self { address: candidate.address, read: None, listed: None }
    }
}

impl From<Main> for Start {
    fn from(main: Main) -> Self {
        main.read.map_or_else(|| main.address.into(), |read| Self::Read(Box::new(read)))
    }
}

/// As [`find`], or outside any repository the newest anywhere.
pub(crate) fn choose(
    around: &Surroundings,
    folder: &Path,
    client: Option<Client>,
    notes: &mut Vec<String>,
) -> Result<Main> {
    if let Some(found) = find(around, folder, client, notes) {
        return Ok(found);
    }
    if let Some(root) = repo::root_of(folder) {
        return Err(Error::new(format!("found no session of {}", root.display()))
            .with_hint("`casefile list` shows other logs; name one with `casefile PATH`"));
    }
    let stores = &around.stores;
    let listed = stores.sessions(client).sessions;
    let Some(newest) = listed.first().cloned() else {
        let place = |store: &Store| match &store.pattern {
            Some(pattern) => pattern.to_string(),
            None => store.folder.display().to_string(),
        };
        let places = stores.0.iter().map(place).collect::<Vec<_>>().join(", ");
        return Err(Error::new(format!("found no session log in {places}")).with_hint(format!(
            "name the log: `casefile PATH`; or set one of {}",
            home_variables()
        )));
    };
    notes.push(format!(
        "note: no log belongs to this project; taking the newest, from {}",
        newest.cwd
    ));
    Ok(Main { listed: Some(listed), ..newest.into() })
}

/// The calling agent's own session. Else, of the project around `folder`, the newest that changed
/// something in this checkout, else in another worktree, else the newest. Never another project's.
pub(crate) fn find(
    around: &Surroundings,
    folder: &Path,
    client: Option<Client>,
    notes: &mut Vec<String>,
) -> Option<Main> {
    let callers =
        around.callers.iter().filter(|caller| client.is_none_or(|it| it == caller.client));
    // One client may have started the other. The inner one has written last.
    if let Some(own) = callers.filter_map(|it| own(it, around, notes)).max_by_key(|it| it.time) {
        return Some(own.into());
    }
    let listing = around.stores.sessions(client);
    notes.extend(listing.unreadable.iter().map(|it| format!("note: passed over a log: {it}")));
    let main = of_project(listing.sessions.clone(), folder, around)?;
    Some(Main { listed: Some(listing.sessions), ..main })
}

fn own(caller: &Caller, around: &Surroundings, notes: &mut Vec<String>) -> Option<Candidate> {
    let (Caller { client, session, log, .. }, stores) = (caller, &around.stores);
    let profile = client.profile();
    let found = (log.as_ref().and_then(|log| Stores::at(*client, log)))
        .or_else(|| stores.session(*client, session.as_ref()?))
        .or_else(|| profile.presence_variable.and_then(|_| stores.waiting(*client, &around.cwd)));
    if let (None, Some(variable), Some(session)) = (&found, profile.session_variable, session) {
        notes.push(format!("note: found no log for {variable}={session}"));
    }
    found
}

fn of_project(
    mut candidates: Vec<Candidate>,
    folder: &Path,
    around: &Surroundings,
) -> Option<Main> {
    candidates.retain(|candidate| !candidate.read_only);
    if let Some(project) = tie_to_project(around, folder, &mut candidates) {
        let mut tied = 0..SESSIONS_READ;
        let likely = candidates
            .iter()
            .take_while(|it| it.tie == Tie::Unknown || tied.next().is_some())
            .count();
        for root in [Some(&*project.roots[0]), None] {
            if let Some(read) =
                project.first_that_changed(&candidates[..likely], root, &around.scan())
            {
                let address = read.trace.source.address();
                return Some(Main { address, read: Some(read), listed: None });
            }
        }
    }
    candidates.retain(|candidate| candidate.tie != Tie::Unknown);
    let newest = candidates.iter().position(|it| holds_work(it, around)).unwrap_or_default();
    candidates.into_iter().nth(newest).map(Main::from)
}

/// The sessions that the caller named: by their files, and one by the start of its id. That one is
/// sought in the files that hold many, if any does.
pub(crate) fn named(
    files: &[PathBuf],
    prefix: Option<&str>,
    client: Option<Client>,
    around: &Surroundings,
) -> Result<Vec<Address>> {
    let Some(prefix) = prefix else { return files.iter().map(|it| in_file(it, around)).collect() };
    let (mut named, mut database) = (Vec::new(), None::<(usize, Vec<Candidate>)>);
    for file in files {
        match extract::sessions_in(file, prefix) {
            Some(held) => database.get_or_insert((named.len(), Vec::new())).1.extend(held?),
            None => named.push(Address::of_file(file)),
        }
    }
    let (place, mut found) =
        database.unwrap_or_else(|| (named.len(), around.stores.with_id(client, prefix)));
    found.retain(|it| it.is_session() && it.address.has_id_like(prefix));
    let message = match &found[..] {
        [only] => {
            named.insert(place, only.address.clone());
            return Ok(named);
        }
        [] => format!("found no session whose id starts with {prefix}"),
        many => format!("the ids of {} sessions start with {prefix}", many.len()),
    };
    Err(Error::new(message)
        .with_hint("`casefile list` shows the recent sessions, each with its id"))
}

/// The session that a named file stands for. Of many: the caller's, the project's, or the newest.
pub(crate) fn in_file(file: &Path, around: &Surroundings) -> Result<Address> {
    let Some(held) = extract::sessions_in(file, "") else { return Ok(Address::of_file(file)) };
    let held: Vec<_> = held?.into_iter().filter(Candidate::is_session).collect();
    let mut callers = around.callers.iter().filter_map(|it| own(it, around, &mut Vec::new()));
    let own = callers.find_map(|own| held.iter().find(|it| it.address.id == own.address.id));
    Ok((own.map(|it| it.address.clone()))
        .or_else(|| Some(of_project(held.clone(), &around.cwd, around)?.address))
        .or_else(|| Some(held.first()?.address.clone()))
        .unwrap_or_else(|| Address::of_file(file)))
}

/// The variables that say where the clients' logs lie.
pub(super) fn home_variables() -> String {
    Client::ALL.map(|client| client.home().variable).join(", ")
}

/// `/clear` and its like leave a small log with nothing in it.
fn holds_work(Candidate { address, .. }: &Candidate, around: &Surroundings) -> bool {
    const SMALL: u64 = 64 << 10;
    let is_small = address.path.metadata().is_ok_and(|file| file.len() < SMALL);
    !is_small || Sessions::of(address, &around.scan()).is_ok_and(|read| !read.trace.is_empty())
}

/// Ties each candidate to the project around `folder`, and gives that project if it is in git.
pub(crate) fn tie_to_project(
    around: &Surroundings,
    folder: &Path,
    candidates: &mut [Candidate],
) -> Option<Project> {
    if let Some(root) = repo::root_of(folder) {
        let project = evidence::project(&root, repo::remotes(&root), &[]);
        project.sort_out(candidates);
        return Some(project);
    }
    for candidate in candidates {
        let cwd = files::real_path(Path::new(&candidate.cwd));
        // The home folder and those above it hold every project.
        if cwd == folder
            || cwd.is_absolute() && folder.starts_with(&cwd) && !around.home.starts_with(&cwd)
        {
            candidate.tie = Tie::Checkout;
        }
    }
    None
}
