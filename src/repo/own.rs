//! Which commits in HEAD's history hold the work.

use std::collections::BTreeSet;

use super::git;
use super::history::{self, Graph, Hashes, short};
use super::{Commit, LoggedCommit, Repo, Request, SECOND, patch};
use crate::Result;

/// The most commits whose diffs are read.
const EXAMINED: usize = 200;

/// The commits that the log shows being made, and the hashes of those that are not in `history`.
pub(super) fn logged<'a>(
    logged: &[LoggedCommit],
    history: &'a [Commit],
) -> (Hashes<'a>, BTreeSet<String>) {
    let (mut found, mut lost) = (Hashes::default(), BTreeSet::new());
    for commit in logged {
        match find(commit, history, logged.len()) {
            Some(commit) => drop(found.insert(&commit.hash)),
            None => lost.extend(commit.hash.as_deref().map(|hash| short(hash).to_owned())),
        }
    }
    (found, lost)
}

/// Git counts whole seconds, so a commit can seem to precede the work that it holds.
pub(super) fn is_since(commit: &Commit, since: i64) -> bool {
    since != 0 && commit.committed > since - SECOND
}

/// The commits beyond the `known` ones whose diffs show the work, or that of an earlier bundle.
/// `later` are those that the earlier bundle's start lacks.
pub(super) fn by_their_diffs<'a>(
    repo: &Repo,
    graph: &Graph<'a>,
    known: &Hashes,
    later: &Hashes,
    request: &Request,
) -> Result<Hashes<'a>> {
    let holds_work = |commit| request.holds_work.filter(|_| is_since(commit, request.since));
    let others = request.earlier.as_ref().map(|it| it.place.others_in(graph)).unwrap_or_default();
    let earlier = |Commit { hash, .. }: &Commit| {
        request.earlier.as_ref().filter(|_| later.contains(&**hash) && !others.contains(&**hash))
    };
    let mut asked = graph.commits.clone();
    asked.retain(|it| !it.is_merge() && !known.contains(&*it.hash));
    asked.retain(|commit| holds_work(commit).is_some() || earlier(commit).is_some());
    asked.sort_by_key(|commit| commit.authored.abs_diff(request.since));
    asked.truncate(EXAMINED);
    let (mut found, mut likely) = (Hashes::default(), Vec::new());
    if asked.is_empty() {
        return Ok(found);
    }
    let args = [&patch::command("diff-tree")[..], &["--stdin", "--root"]].concat();
    let hashes = git::lines(asked.iter().map(|commit| &commit.hash));
    repo.git.without_index().stream(&args, hashes.as_bytes(), |diffs| {
        patch::parse_commits(diffs, |hash, patches| {
            let Some(commit) = graph.get(hash) else { return };
            if let Some(earlier) = earlier(commit) {
                if earlier.place.first == Some(commit.tag())
                    || patches.iter().any(|it| earlier.has_change(&it.path, it.whole_mark()))
                {
                    found.insert(&commit.hash);
                } else if patches.iter().any(|patch| earlier.may_name(&patch.path)) {
                    likely.push(commit);
                }
            }
            let files: Vec<_> = patches.into_iter().map(|patch| patch.change).collect();
            if holds_work(commit).is_some_and(|holds_work| holds_work(commit, &files)) {
                found.insert(&commit.hash);
            }
        })
    })?;
    // Others change the same files, but they do so under their own names or on other branches.
    let user = repo.settings.get("user.name");
    let own =
        graph.commits.iter().filter(|it| known.contains(&*it.hash) || found.contains(&*it.hash));
    let authors: Vec<_> = own.map(|commit| &commit.author).chain(&user).collect();
    likely.retain(|it| {
        !found.contains(&*it.hash) && (authors.is_empty() || authors.contains(&&it.author))
    });
    if !likely.is_empty() {
        // Once the work is committed, a branch that builds on it is no sign of others.
        let is_recorded = |path| request.earlier.as_ref().is_some_and(|it| it.may_name(path));
        let is_committed = !repo.status.entries.iter().any(|entry| is_recorded(&entry.path));
        let copy = format!("/{}", repo.status.branch.as_deref().unwrap_or_default());
        let lacking = is_committed.then_some("HEAD");
        let local =
            history::not_on_branches(&repo.git, "HEAD", lacking, |it| !it.ends_with(&copy))?;
        let likely = likely.iter().map(|commit| &*commit.hash);
        found.extend(likely.filter(|hash| local.lines().any(|line| line == *hash)));
    }
    Ok(found)
}

/// The commit that a logged one became: by hash, else by subject and time, else by time alone.
fn find<'a>(logged: &LoggedCommit, history: &'a [Commit], tip: usize) -> Option<&'a Commit> {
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
