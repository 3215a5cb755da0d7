//! Where the work starts: before the agent's first commit, at a merge base, or at HEAD.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::git::{self, Git};
use super::{Commit, Fingerprint, LoggedCommit, Request, some_of};
use crate::wording::counted;
use crate::{Error, Result};

/// How far back the agent's commits are sought, beyond their own number.
const SEARCH_DEPTH: usize = 1000;

/// A commit in HEAD's history. Times are milliseconds since the Unix epoch.
#[derive(Debug)]
pub(crate) struct PastCommit {
    pub hash: String,
    pub author: String,
    pub subject: String,
    pub committed: i64,
    /// Survives an amendment or a rebase.
    authored: i64,
    first_parent: Option<String>,
}

/// The newest commits, newest first; none before the first commit.
pub(crate) fn recent_commits(root: &Path, count: usize) -> Result<Vec<PastCommit>> {
    list(&Git::new(root), &["--ignore-missing", "HEAD", "--"], count)
}

/// The commits after `hash` that change anything outside a folder of the root, oldest first.
pub(crate) fn commits_since(root: &Path, hash: &str, except_folder: &str) -> Result<Vec<Commit>> {
    let git = Git::new(root);
    if !git.has_commit(hash)? {
        return Err(Error::new(format!("unknown commit `{hash}` in {}", git.root.display())));
    }
    let (range, except) = (format!("{hash}..HEAD"), format!(":(exclude,literal){except_folder}"));
    list(&git, &[&range, "--", ".", &except], SEARCH_DEPTH).map(oldest_first)
}

/// The commits that belong to the work.
#[derive(Default)]
pub(super) struct Span {
    /// `None` for the empty tree.
    pub start: Option<String>,
    /// Oldest first.
    pub commits: Vec<Commit>,
    pub remarks: Vec<String>,
}

pub(super) fn span(git: &Git, head: Option<&str>, request: &Request) -> Result<Span> {
    match (head, &request.base) {
        (Some(head), Some(base)) => between(git, Some(merge_base(git, base, head)?), head, 0),
        (Some(head), None) => of_logged_commits(git, head, request),
        (None, Some(base)) => {
            let root = git.root.display();
            Err(Error::new(format!("cannot start from `{base}`: {root} has no commits yet"))
                .with_hint("leave out --base"))
        }
        (None, None) => Ok(Span::default()),
    }
}

fn merge_base(git: &Git, base: &str, head: &str) -> Result<String> {
    if !base.starts_with('-') {
        let found = git.attempt(&["merge-base", base, head])?;
        if found.status.success() {
            return Ok(git::text(found.stdout.trim_ascii()));
        }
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

fn of_logged_commits(git: &Git, head: &str, request: &Request) -> Result<Span> {
    let logged = &request.commits;
    let earlier =
        request.earlier.as_ref().map(Fingerprint::start).filter(|&start| start != Some(head));
    if logged.is_empty() && earlier.is_none() {
        return Ok(Span { start: Some(head.to_owned()), ..Span::default() });
    }
    let history = list(git, &[head, "--"], SEARCH_DEPTH + logged.len())?;
    let (mut own, mut lost, mut was_rewritten) = (HashSet::new(), BTreeSet::new(), false);
    for commit in logged {
        let hash = commit.hash.as_deref();
        match find(commit, &history, logged.len()) {
            Some(found) => {
                was_rewritten |= hash.is_some_and(|hash| !found.hash.starts_with(hash));
                own.insert(found.hash.as_str());
            }
            None => lost.extend(hash.map(|hash| short(hash).to_owned())),
        }
    }
    // After a rebase, the earlier start would bring in all that the branch was moved over.
    let earlier = earlier.filter(|_| !was_rewritten);
    let first = history.iter().rfind(|commit| {
        own.contains(&*commit.hash) || Some(commit.first_parent.as_deref()) == earlier
    });
    let mut span = match first {
        Some(first) => from_before(git, first, head, &own)?,
        None => Span { start: Some(head.to_owned()), ..Span::default() },
    };
    if !lost.is_empty() {
        span.remarks.push(format!(
            "HEAD's history lacks {} that the log shows (amended, reset or on another branch): {}.",
            counted(lost.len(), "commit"),
            some_of(&Vec::from_iter(lost))
        ));
    }
    Ok(span)
}

fn from_before(git: &Git, first: &PastCommit, head: &str, own: &HashSet<&str>) -> Result<Span> {
    if first.first_parent.is_none() && git.is_shallow()? {
        let mut span = between(git, Some(first.hash.clone()), head, own.len())?;
        span.remarks.push(format!(
            "The diff lacks the agent's commit {}, whose parent is not in this shallow clone.",
            short(&first.hash)
        ));
        return Ok(span);
    }
    let mut span = between(git, first.first_parent.clone(), head, own.len())?;
    let foreign = span.commits.iter().filter(|commit| !own.contains(&*commit.hash));
    let foreign: Vec<_> = foreign.map(|commit| short(&commit.hash).to_owned()).collect();
    if !foreign.is_empty() {
        span.remarks.push(format!(
            "The diff includes {} that the log does not show being made: {}.",
            counted(foreign.len(), "commit"),
            some_of(&foreign)
        ));
    }
    Ok(span)
}

/// The commit that a logged one became: by hash, else by subject and time, else by time alone.
fn find<'a>(
    logged: &LoggedCommit,
    history: &'a [PastCommit],
    tip: usize,
) -> Option<&'a PastCommit> {
    const SECOND: i64 = 1000;
    let hash = logged.hash.as_deref().filter(|hash| hash.len() >= 4);
    let by_hash = hash.and_then(|hash| history.iter().find(|past| past.hash.starts_with(hash)));
    // Git counts whole seconds, so a commit can seem to precede its command.
    let delay = |time: i64| Some(time.saturating_sub(logged.time)).filter(|&ms| ms > -SECOND);
    by_hash.or_else(|| {
        let delays = history
            .iter()
            .rev()
            .filter_map(|past| Some((delay(past.authored).or(delay(past.committed))?, past)));
        let Some(subject) = logged.subject.as_deref().map(str::trim) else {
            let prompt = delays.filter(|(delay, _)| hash.is_none() && *delay < 60 * SECOND);
            return prompt.min_by_key(|(delay, _)| *delay).map(|(_, past)| past);
        };
        // Tests and hooks may run for long between the call and the commit.
        let timely =
            delays.filter(|(delay, past)| past.subject == subject && *delay < 3600 * SECOND);
        let closest = timely.min_by_key(|(delay, _)| *delay).map(|(_, past)| past);
        closest.or_else(|| {
            let mut newest = history.iter().take(tip);
            newest.find(|past| past.subject == subject && delay(past.committed).is_some())
        })
    })
}

fn between(git: &Git, start: Option<String>, head: &str, logged: usize) -> Result<Span> {
    let limit = SEARCH_DEPTH + logged;
    let mut newest_first = match &start {
        Some(start) if start == head => Vec::new(),
        Some(start) => list(git, &[&format!("{start}..{head}"), "--"], limit + 1)?,
        None => list(git, &[head, "--"], limit + 1)?,
    };
    let mut remarks = Vec::new();
    if newest_first.len() > limit {
        newest_first.truncate(limit);
        remarks.push(format!("Only the newest {limit} of the diff's commits are listed."));
    }
    Ok(Span { start, commits: oldest_first(newest_first), remarks })
}

fn oldest_first(newest_first: Vec<PastCommit>) -> Vec<Commit> {
    let commit = |PastCommit { hash, subject, .. }| Commit { hash, subject };
    newest_first.into_iter().rev().map(commit).collect()
}

/// Unlike `git log`, `rev-list` heeds no `log.*` setting, such as the one that would start gpg.
fn list(git: &Git, selection: &[&str], count: usize) -> Result<Vec<PastCommit>> {
    let format = "--format=%H%x00%P%x00%at%x00%ct%x00%an%x00%s";
    let options = ["rev-list", "--encoding=UTF-8", format, &format!("--max-count={count}")];
    let output = git.run(&[&options[..], selection].concat())?;
    Ok(git::text(&output).lines().filter_map(parse).collect())
}

fn parse(line: &str) -> Option<PastCommit> {
    let fields: Vec<_> = line.splitn(6, '\0').collect();
    let [hash, parents, authored, committed, author, subject] = fields[..] else { return None };
    let milliseconds = |seconds: &str| seconds.parse::<i64>().unwrap_or(0).saturating_mul(1000);
    Some(PastCommit {
        hash: hash.into(),
        author: author.into(),
        subject: subject.into(),
        committed: milliseconds(committed),
        authored: milliseconds(authored),
        first_parent: parents.split_whitespace().next().map(Into::into),
    })
}

pub(super) fn short(hash: &str) -> &str {
    hash.get(..7).unwrap_or(hash)
}
