//! Finds the other sessions that have a part in a change.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::request::Request;
use super::timing;
use crate::client::Address;
use crate::extract::{Candidate, Listing, Project, Sessions};
use crate::file_kind::is_generated;
use crate::origin::{Matches, Origins, Precedence, Tracer};
use crate::repo::{self, RepoState};
use crate::shell::paths;

/// How many lines of each file are sought, and how many in all.
const LINES_OF_FILE: usize = 200;
const LINES: usize = 4000;
/// How many of the sessions that hold such lines are weighed one by one.
const WEIGHED: usize = 12;
const LEAST_OF_OLD: usize = 3;

/// The project whose checkout is `root`. Work in a worktree that is `apart` stays there.
pub(crate) fn project(root: &Path, remotes: Vec<String>, apart: &[PathBuf]) -> Project {
    let worktrees = repo::other_worktrees(root);
    let own = root.to_owned();
    Project {
        roots: [own.clone()]
            .into_iter()
            .chain(worktrees.into_iter().filter(|it| !apart.contains(it)))
            .collect(),
        remotes,
        root_of: repo::root_of,
        known_commits: Box::new(move |hashes| repo::known_commits(&own, hashes)),
    }
}

pub(super) fn tracer(sessions: &Sessions) -> Tracer<'_> {
    let locate = |path: &str| Some(Path::new(path).canonicalize().ok()?.to_str()?.to_owned());
    Tracer::new(&sessions.trace, sessions, &locate)
}

pub(super) fn origins(sessions: &Sessions, repos: &[RepoState], matches: &Matches) -> Origins {
    if repos.iter().all(|repo| repo.files.is_empty()) {
        return Origins(repos.iter().map(|_| Vec::new()).collect());
    }
    tracer(sessions).origins(repos, Precedence::MainSession, matches)
}

pub(super) struct Search<'s> {
    pub sessions: &'s mut Sessions,
    /// The first one's project is searched.
    pub repos: &'s [RepoState],
    pub project: &'s Project,
    pub request: &'s Request<'s>,
    pub matches: &'s Matches,
    /// Logs that were passed over, in plain words.
    pub notes: &'s mut Vec<String>,
    /// Reading a session renumbers the order of all steps, even if it is then dropped.
    pub has_read: bool,
}

impl Search<'_> {
    /// Adds the sessions that explain more than `origins` does, and gives the origins then.
    pub(super) fn widen(mut self, list: impl FnOnce() -> Listing, mut origins: Origins) -> Origins {
        let known = self.numbers();
        if !known.is_empty() && self.open_lines(&origins).is_empty() {
            return origins;
        }
        let mut listing = list();
        if let Some(end) = timing::end_of(self.repos) {
            listing.keep_before(end);
        }
        self.pass_over(listing.unreadable);
        let mut candidates = listing.sessions;
        let read: Vec<_> = self.sessions.trace.sources().map(|source| source.address()).collect();
        candidates.retain(|it| !read.iter().any(|read| read.is_same(&it.address)));
        self.project.sort_out(&mut candidates);
        // Most changes were made since the commit before them, so older logs need seldom be read.
        let start = self.start();
        let (recent, older) =
            candidates.split_at(candidates.partition_point(|it| it.time >= start));
        for candidates in [recent, older] {
            let lines = self.open_lines(&origins);
            if !lines.is_empty() && self.take_on(candidates, &lines, &[]) {
                origins = self.origins_among_all();
            }
        }
        if self.numbers().is_empty() {
            // A change of short lines, a rename or a `sed -i` leaves nothing else to seek.
            let names: Vec<_> = self.repos[0]
                .files
                .iter()
                .take(LINES_OF_FILE)
                .map(|file| paths::name(&file.path))
                .collect();
            self.take_on(recent, &[], &names);
        }
        if !self.has_read {
            return origins;
        }
        loop {
            self.number_newcomers(&known, &[]);
            let origins = self::origins(self.sessions, self.repos, self.matches);
            // The main session may turn out to have written all that another one did.
            let mut idle = self.numbers();
            idle.retain(|&number| {
                number != 0
                    && !known.contains(&number)
                    && origins.steps().all(|step| step.id.session != number)
            });
            if idle.is_empty() {
                return origins;
            }
            self.number_newcomers(&known, &idle);
        }
    }

    /// The origins, with no session taken for the main one.
    fn origins_among_all(&self) -> Origins {
        tracer(self.sessions).origins(self.repos, Precedence::Among(&self.numbers()), self.matches)
    }

    /// When the work before the change was committed.
    fn start(&self) -> i64 {
        let RepoState { before, commits, .. } = &self.repos[0];
        before.iter().take(1).chain(commits).map(|commit| commit.authored).min().unwrap_or(0)
    }

    fn numbers(&self) -> Vec<u32> {
        self.sessions.trace.sources().map(|source| source.number).collect()
    }

    /// A lock file's lines are sought only if the change has no others.
    fn open_lines<'o>(&self, origins: &'o Origins) -> Vec<&'o str> {
        let files = || self.repos[0].files.iter().zip(&origins.0[0]);
        let has_own = files().any(|(file, _)| !is_generated(&file.path, &file.hunks));
        let files = files().filter(|(file, _)| !has_own || !is_generated(&file.path, &file.hunks));
        let lines = files.flat_map(|(_, origins)| spaced(&origins.open_lines, LINES_OF_FILE));
        spaced(&lines.collect::<Vec<_>>(), LINES).map(|line| line.as_str()).collect()
    }

    /// Reads the candidates that hold any of these, and keeps those that have a part.
    fn take_on(&mut self, candidates: &[Candidate], lines: &[&str], names: &[&str]) -> bool {
        let found = self.project.search(candidates, lines, names);
        self.pass_over(found.unreadable);
        // Oldest first, since what forks share is told by the first.
        let addresses: Vec<Address> =
            found.matches.into_iter().rev().map(|it| it.address).collect();
        if addresses.is_empty() {
            return false;
        }
        let known = self.numbers();
        let unreadable = self.sessions.add(&addresses, &self.request.scan);
        self.pass_over(unreadable);
        self.has_read = true;
        let mut new = self.numbers();
        new.retain(|number| !known.contains(number));
        for &number in &new {
            self.project.bring_home(self.sessions, number);
        }
        timing::cut_at_commit_time(self.sessions, &new, self.repos);
        let parties = self.parties(&known, new, lines.is_empty());
        // Until the main session is chosen, the first to be kept stands in for it.
        let first_free = known.iter().max().map_or(0, |last| last + 1);
        let kept = known.iter().map(|&number| (number, number));
        self.sessions.arrange(kept.chain(parties.iter().copied().zip(first_free..)));
        !parties.is_empty()
    }

    /// Those of the `new` sessions that explain something which no weightier one does.
    fn parties(&self, known: &[u32], mut new: Vec<u32>, any_step_counts: bool) -> Vec<u32> {
        let tracer = tracer(self.sessions);
        let weights = |first: &[u32]| {
            let order = [known, first].concat();
            let origins = tracer.origins(self.repos, Precedence::Among(&order), self.matches);
            let steps = origins.steps().filter(|_| any_step_counts).map(|step| step.id.session);
            let mut weights = FxHashMap::<u32, usize>::default();
            for session in
                origins.files().flat_map(|file| file.witnesses.iter().copied()).chain(steps)
            {
                *weights.entry(session).or_default() += 1;
            }
            weights
        };
        let mut together = weights(&[]);
        if new.len() > 1 {
            new.sort_by_key(|number| Reverse((together.get(number).copied(), *number)));
            let weighed = new.len().min(WEIGHED);
            new[..weighed]
                .sort_by_cached_key(|number| Reverse(weights(&[*number]).get(number).copied()));
            together = weights(&new);
        }
        // Beside the main author, a line or two of a session that ended before the work is chance.
        let (trace, start) = (&self.sessions.trace, self.start());
        let least = |number: u32| {
            let is_main = known.is_empty() && new.first() == Some(&number);
            let is_old =
                || trace.steps().all(|step| step.id.session != number || step.time < start);
            if !is_main && is_old() { LEAST_OF_OLD } else { 1 }
        };
        new.iter()
            .copied()
            .filter(|&number| together.get(&number).is_some_and(|&weight| weight >= least(number)))
            .collect()
    }

    /// In the order of their starts. If none was known, the one that wrote most is the main one.
    fn number_newcomers(&mut self, known: &[u32], dropped: &[u32]) {
        let (trace, numbers) = (&self.sessions.trace, self.numbers());
        let mut new: Vec<_> = numbers
            .iter()
            .copied()
            .filter(|number| !known.contains(number) && !dropped.contains(number))
            .collect();
        new.sort_by_cached_key(|&number| timing::start_of(trace, number));
        if known.is_empty() && new.len() > 1 {
            let origins = self.origins_among_all();
            let main = (0..new.len()).min_by_key(|&at| Reverse(origins.lines_written_by(new[at])));
            new[..=main.unwrap_or_default()].rotate_right(1);
        }
        let first_free = known.iter().max().map_or(0, |last| last + 1);
        let kept = known.iter().map(|&number| (number, number));
        self.sessions.arrange(kept.chain(new.into_iter().zip(first_free..)));
    }

    fn pass_over(&mut self, errors: Vec<crate::Error>) {
        self.notes.extend(errors.iter().map(|error| format!("note: passed over a log: {error}")));
    }
}

/// At most `count` of the items, evenly spaced.
fn spaced<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(count).max(1))
}
