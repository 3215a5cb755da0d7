//! Finds the sessions on this machine.

use std::path::Path;

use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reader::{Candidate, Role, Store};
use super::recognise::reader_of;
use crate::client::{Address, Client};
use crate::{Error, files};

/// How many of a client's newest sessions may be at work at once.
const ACTIVE: usize = 16;

/// Where the clients keep their logs.
pub(crate) struct Stores(pub Vec<Store>);

/// The sessions in the stores, newest first, and why some logs could not be looked at.
pub(crate) struct Listing {
    pub sessions: Vec<Candidate>,
    pub unreadable: Vec<Error>,
}

impl Listing {
    /// Drops the sessions that were begun at this time or later.
    pub(crate) fn keep_before(&mut self, end: i64) {
        let is_later = |session: &Candidate| {
            let reader = reader_of(session.address.client);
            let mut logs = std::iter::once(&session.address.path).chain(&session.parts);
            session.time >= end && logs.all(|log| reader.begun(log).is_some_and(|time| time >= end))
        };
        let all = std::mem::take(&mut self.sessions);
        self.sessions = all.into_par_iter().filter(|it| !is_later(it)).collect();
    }
}

impl Stores {
    /// Of one client or all.
    pub(crate) fn sessions(&self, client: Option<Client>) -> Listing {
        let Listing { sessions: logs, unreadable } = self.look_at(client, "", |_| true);
        let (all, others): (Vec<_>, Vec<_>) = logs.into_iter().partition(Candidate::is_session);
        // An undo starts a new log, which continues the earlier one under the same id.
        let (mut sessions, mut newest) = (Vec::<Candidate>::new(), FxHashMap::default());
        for log in all {
            let key = (log.address.client, log.address.id.clone(), log.cwd.clone());
            let index = *newest.entry(key).or_insert(sessions.len());
            match sessions.get_mut(index) {
                Some(current) => current.parts.push(log.address.path),
                None => sessions.push(log),
            }
        }
        let mut children: FxHashMap<&str, Vec<&Address>> = FxHashMap::default();
        for log in &others {
            if let Role::Subagent(parent) = &log.role {
                children.entry(parent).or_default().push(&log.address);
            }
        }
        for session in &mut sessions {
            let mut waiting = children.remove(&*session.address.id).unwrap_or_default();
            while let Some(child) = waiting.pop() {
                session.parts.push(child.path.clone());
                waiting.extend(children.remove(&*child.id).into_iter().flatten());
            }
        }
        Listing { sessions, unreadable }
    }

    /// The current log of the session or thread with this id.
    pub(crate) fn session(&self, client: Client, id: &str) -> Option<Candidate> {
        let is_named = |it: &Address| it.id == id || it.id.ends_with(&format!("-{id}"));
        self.look_at(Some(client), id, is_named).sessions.into_iter().next()
    }

    /// The session in this log, wherever it lies.
    pub(crate) fn at(client: Client, log: &Path) -> Option<Candidate> {
        reader_of(client).look_at(Address { client, ..Address::of_file(log) }).ok()
    }

    /// The session that waits for a command, and so is likely the one that runs casefile: one around
    /// `folder` before any other, then the one whose command started last.
    pub(crate) fn waiting(&self, client: Client, folder: &Path) -> Option<Candidate> {
        let newest = self.sessions(Some(client)).sessions.into_iter().take(ACTIVE);
        let waiting = newest.filter_map(|it| Some((reader_of(client).waiting_since(&it)?, it)));
        let is_around = |it: &Candidate| {
            !it.cwd.is_empty() && folder.starts_with(files::real_path(Path::new(&it.cwd)))
        };
        waiting.max_by_key(|(since, it)| (is_around(it), *since)).map(|(_, it)| it)
    }

    /// The current log of each session whose id starts like this, newest first.
    pub(crate) fn with_id(&self, client: Option<Client>, prefix: &str) -> Vec<Candidate> {
        let is_named = |it: &Address| it.has_id_like(prefix);
        let (mut found, mut ids) =
            (self.look_at(client, prefix, is_named).sessions, FxHashSet::default());
        found
            .retain(|it| it.is_session() && ids.insert((it.address.client, it.address.id.clone())));
        found
    }

    /// A database is asked only for the ids that start with `prefix`.
    fn look_at(
        &self,
        client: Option<Client>,
        prefix: &str,
        wanted: impl Fn(&Address) -> bool,
    ) -> Listing {
        let stores = self.0.iter().filter(|store| client.is_none_or(|it| it == store.client));
        let listed = stores.flat_map(|store| reader_of(store.client).list(store));
        let listed: Vec<_> = listed.filter(|it| it.id.is_empty() || wanted(it)).collect();
        let look = |address: &Address| {
            let reader = reader_of(address.client);
            let alone = || match reader.look_at(address.clone()) {
                Ok(only) => Ok(vec![only]),
                Err(cause) => Err(Error::io("read the log", &address.path, cause)),
            };
            reader
                .sessions_in(&address.path, prefix)
                .unwrap_or_else(alone)
                .map_or_else(Either::Right, Either::Left)
        };
        let (found, unreadable): (Vec<_>, _) = listed.par_iter().partition_map(look);
        let mut sessions: Vec<_> =
            found.into_iter().flatten().filter(|it| wanted(&it.address)).collect();
        sessions.sort_by(|a, b| (b.time, &b.address.path).cmp(&(a.time, &a.address.path)));
        Listing { sessions, unreadable }
    }
}
