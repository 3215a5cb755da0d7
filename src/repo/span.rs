//! Which commits make up the change, and so where its diff starts and ends.

use std::borrow::Cow;

use super::base::Base;
use super::git::{self, Git};
use super::history::{self, Graph, Hashes, SEARCH_DEPTH, short};
use super::place::Place;
use super::{Commit, Fingerprint, Repo, Request, own, some_of};
use crate::wording::counted;
use crate::{Error, Result};

/// How many of the commits before the change are told.
const BEFORE: usize = 100;
/// How many commits are listed before the log is read. Most work needs no more.
pub(super) const RECENT: usize = BEFORE + 28;

/// See [`super::RepoState`] for the fields.
#[derive(Clone, Default)]
pub(super) struct Span {
    pub base: Base,
    pub end: Option<String>,
    pub commits: Vec<Commit>,
    pub others: Vec<Commit>,
    pub before: Vec<Commit>,
    pub remarks: Vec<String>,
}

impl Span {
    pub(super) fn place(&self) -> Place {
        let tag = |hash: &str| {
            let mut all = self.commits.iter().chain(&self.others);
            all.find(|commit| commit.hash == hash).map(Commit::tag).unwrap_or_default()
        };
        Place {
            end: self.end.clone(),
            first: self.commits.iter().find(|commit| !commit.is_merge()).map(Commit::tag),
            last: self.end.as_deref().map(tag),
            steps: Place::steps_of(&self.base),
            others: Place::spell_steps(&self.base, tag),
        }
    }
}

pub(super) fn span(repo: &Repo, request: &Request) -> Result<Span> {
    let git = &repo.git;
    let mut span = match (&request.commit, &request.base, &repo.status.head) {
        (Some(commit), ..) => match &repo.named {
            Some((name, span)) if name == commit => span.clone(),
            _ => of_commits(git, commit)?,
        },
        (None, Some(base), Some(head)) => between(repo, Some(merge_base(git, base, head)?), head)?,
        (None, None, Some(head)) => of_work(repo, head, request)?,
        (None, Some(base), None) => {
            let root = git.root.display();
            return Err(Error::new(format!(
                "cannot start from `{base}`: {root} has no commits yet"
            ))
            .with_hint("leave out --base"));
        }
        (None, None, None) => Span::default(),
    };
    if let Some(start) = span.base.start.as_ref().filter(|_| span.before.is_empty()) {
        let earlier = Graph::of(&repo.recent).up_to(start);
        let listed = repo.recent.iter().filter(|commit| earlier.contains(&*commit.hash));
        span.before = listed.take(BEFORE).cloned().collect();
        if span.before.is_empty() {
            span.before = history::list(git, &[start, "--"], BEFORE)?;
        }
    }
    Ok(span)
}

pub(super) fn merge_base(git: &Git, base: &str, head: &str) -> Result<String> {
    if !base.starts_with('-')
        && let Some(found) = git.hash_from(&["merge-base", base, head])?
    {
        return Ok(found);
    }
    let root = git.root.display();
    Err(if git.has_commit(base)? {
        Error::new(format!("`{base}` and HEAD have no commit in common in {root}"))
            .with_hint("choose another --base, or in a shallow clone run `git fetch --unshallow`")
    } else {
        Error::new(format!("unknown ref `{base}` in {root}"))
            .with_hint("give --base a branch, tag or commit; `git branch --all` lists the branches")
    })
}

/// A merge is what it brought to its first parent.
pub(super) fn of_commits(git: &Git, range: &str) -> Result<Span> {
    let root = git.root.display();
    let resolve = |name: &str| {
        git.commit_named(name)?.ok_or_else(|| {
            Error::new(format!("unknown commit `{name}` in {root}")).with_hint(
                "give --commit a commit or a range A..B; `git log --oneline` lists them, \
                 and `git fetch` brings those of others",
            )
        })
    };
    let lacks_start = || {
        Error::new(format!("the commit before `{range}` is not in {root}")).with_hint(
            "in a shallow clone run `git fetch --unshallow`; else choose another --commit",
        )
    };
    let (start, end) = match range.split_once("..") {
        Some((from, to)) => {
            let [from, to] = [from, to].map(|it| resolve(if it.is_empty() { "HEAD" } else { it }));
            let (from, to) = (from?, to?);
            (Some(git.hash_from(&["merge-base", &from, &to])?.ok_or_else(lacks_start)?), to)
        }
        None => {
            let list = |name: &str| history::list(git, &[name, "--"], 1 + BEFORE);
            let mut commits = match git::as_commit(range).map(|name| list(&name)) {
                Some(Ok(commits)) => commits,
                _ => list(&resolve(range)?)?,
            };
            let end = commits.first().map_or_else(|| resolve(range), |it| Ok(it.hash.clone()))?;
            match commits.first().map_or(&[][..], |commit| &commit.parents) {
                // One listing tells all.
                [only] => {
                    let (base, before) = (Base::at(Some(only.clone())), commits.split_off(1));
                    return Ok(Span { base, end: Some(end), commits, before, ..Span::default() });
                }
                parents => (parents.first().cloned(), end),
            }
        }
    };
    if start.is_none() && git.is_shallow()? {
        return Err(lacks_start());
    }
    if start.as_ref() == Some(&end) {
        return Err(Error::new(format!("`{range}` holds no commit in {root}"))
            .with_hint("put the older commit first; A..B is what B has and A lacks"));
    }
    Ok(Span { end: Some(end.clone()), ..listed(git, start, &end)? })
}

fn between(repo: &Repo, start: Option<String>, head: &str) -> Result<Span> {
    if start.as_deref() == Some(head) {
        return Ok(Span { base: Base::at(start), ..Span::default() });
    }
    listed(&repo.git, start, head)
}

fn listed(git: &Git, start: Option<String>, end: &str) -> Result<Span> {
    let range = start.as_ref().map_or(end.to_owned(), |start| format!("{start}..{end}"));
    let mut commits = history::list(git, &[&range, "--"], SEARCH_DEPTH + 1)?;
    let mut remarks = Vec::new();
    if commits.len() > SEARCH_DEPTH {
        commits.truncate(SEARCH_DEPTH);
        remarks.push(format!("Only the newest {SEARCH_DEPTH} of the diff's commits are listed."));
    }
    commits.reverse();
    Ok(Span { base: Base::at(start), commits, remarks, ..Span::default() })
}

fn of_work(repo: &Repo, head: &str, request: &Request) -> Result<Span> {
    let history = far_enough(repo, head, request)?;
    let graph = Graph::of(&history);
    let (mut own, lost) = own::logged(&request.commits, &history);
    let later = after_earlier_start(repo, &graph, request)?;
    own.extend(own::by_their_diffs(repo, &graph, &own, &later, request)?);
    let mut remarks = Vec::new();
    let roots = history.iter().filter(|it| it.parents.is_empty() && own.contains(&*it.hash));
    for root in roots.collect::<Vec<_>>() {
        if repo.git.is_shallow()? {
            own.remove(&*root.hash);
            remarks.push(format!(
                "The diff lacks the agent's commit {}, whose parent is not in this shallow clone.",
                short(&root.hash)
            ));
        }
    }
    let base = Base::without(&repo.git, &graph, &own)?;
    let (commits, mut others): (Vec<_>, Vec<_>) =
        graph.commits.iter().map(|&it| it.clone()).partition(|it| own.contains(&*it.hash));
    let fork = commits.first().map_or(Some(head), |first| first.parents.first().map(|it| &**it));
    let older = fork.map(|fork| graph.up_to(fork)).unwrap_or_default();
    others.retain(|commit| {
        let is_new = own::is_since(commit, request.since) && !commit.parents.is_empty();
        is_new || !older.contains(&*commit.hash) || later.contains(&*commit.hash)
    });
    if !others.is_empty() {
        let names: Vec<_> = others.iter().map(|commit| short(&commit.hash).to_owned()).collect();
        remarks.push(format!(
            "The diff leaves out {} of other work: {}.",
            counted(names.len(), "commit"),
            some_of(&names)
        ));
    }
    if !lost.is_empty() {
        remarks.push(format!(
            "HEAD's history lacks {} that the log shows (amended, reset or on another branch): {}.",
            counted(lost.len(), "commit"),
            some_of(&Vec::from_iter(lost))
        ));
    }
    Ok(Span { base, commits, others, remarks, ..Span::default() })
}

/// HEAD's history, back to before the work.
fn far_enough<'a>(repo: &'a Repo, head: &str, request: &Request) -> Result<Cow<'a, [Commit]>> {
    let recent = &repo.recent;
    let has = |hash: &str| recent.iter().any(|commit| commit.hash.starts_with(hash));
    let precedes = |oldest: &Commit| {
        let is_listed = |it: &super::LoggedCommit| {
            it.hash.as_deref().is_some_and(has) || it.time != 0 && !own::is_since(oldest, it.time)
        };
        !own::is_since(oldest, request.since)
            && request.commits.iter().all(is_listed)
            && request.earlier.as_ref().is_none_or(|it| it.start().is_some_and(has))
    };
    if recent.first().is_some_and(|tip| tip.hash == head)
        && recent.get(RECENT - 1).is_none_or(precedes)
    {
        return Ok(recent.into());
    }
    Ok(history::list(&repo.git, &[head, "--"], SEARCH_DEPTH + request.commits.len())?.into())
}

/// The commits that came after the start of the bundle that is being renewed.
fn after_earlier_start<'a>(
    repo: &Repo,
    graph: &Graph<'a>,
    request: &Request,
) -> Result<Hashes<'a>> {
    let Some(start) = request.earlier.as_ref().map(Fingerprint::start) else {
        return Ok(Hashes::default());
    };
    let all = graph.commits.iter().map(|commit| &*commit.hash);
    match start {
        None => Ok(all.collect()),
        Some(start) if graph.get(start).is_some() => {
            let older = graph.up_to(start);
            Ok(all.filter(|hash| !older.contains(hash)).collect())
        }
        // The start was rebased too, and then its dates are all that is left of it.
        Some(start) => {
            let is_hash = start.bytes().all(|byte| byte.is_ascii_hexdigit());
            let old =
                is_hash.then(|| history::list(&repo.git, &["--ignore-missing", start, "--"], 1));
            let time = old.transpose()?.and_then(|old| Some(old.first()?.authored));
            let time = time.unwrap_or(request.since);
            let later = graph.commits.iter().filter(|it| time != 0 && it.authored > time);
            Ok(later.map(|commit| &*commit.hash).collect())
        }
    }
}
