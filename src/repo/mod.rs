//! Asks git about the work: roots, anchors, status, diff and fingerprint. Writes nothing.

mod base;
mod blame;
mod blend;
mod branch;
mod bundles;
mod changes;
mod clones;
mod commit;
mod comparison;
mod contents;
mod coverage;
mod drift;
mod filed;
mod fingerprint;
mod first_format;
mod git;
mod history;
mod identity;
mod index;
mod ledger;
mod lfs;
mod marks;
mod memo;
mod moved;
mod own;
mod paperwork;
mod patch;
mod place;
mod project;
mod recorded;
mod request;
mod roots;
mod span;
mod state;
mod status;
mod tally;
#[cfg(test)]
mod tests;
mod worktree;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::Result;
pub(crate) use blame::Version;
pub(crate) use branch::{Branch, Committed};
pub(crate) use bundles::is_bundle;
use changes::Changes;
pub(crate) use clones::is_clone;
pub(crate) use commit::{Commit, SECOND};
use comparison::{Comparison, EarlyDiff};
pub(crate) use contents::contents;
pub(crate) use coverage::{Claim, Uncovered};
pub(crate) use drift::{Checkouts, drift};
pub(crate) use fingerprint::Fingerprint;
use git::{Git, Settings};
pub(crate) use history::{commits_since, known_commits, recent_commits};
pub(crate) use identity::Identity;
pub(crate) use project::{is_in_project, other_worktrees, project_of};
pub(crate) use recorded::recorded;
pub(crate) use request::{LoggedCommit, Request};
pub(crate) use roots::{root_of, roots_of};
pub(crate) use state::{RepoState, Upstream};
use status::Status;

/// A repository of which all is known that needs no log.
pub(crate) struct Repo {
    git: Git,
    settings: Settings,
    status: Status,
    /// The files whose changes the index hides, and which are looked at all the same.
    hidden: BTreeSet<PathBuf>,
    /// HEAD's newest commits, unless others were named beforehand.
    recent: Vec<Commit>,
    /// Those, with the [`Request::commit`] that names them.
    named: Option<(String, span::Span)>,
    /// Their diff, until it is asked for.
    early_diff: Mutex<Option<EarlyDiff>>,
}

impl Repo {
    /// Reads the settings and the status of the repository whose top folder is `root`.
    pub(crate) fn open(root: &Path) -> Result<Self> {
        let git = Git::new(root);
        // The status waits for the settings, so nothing else should hold them up.
        let settings = git.settings()?;
        let (repo, recent) =
            side_by_side(|| Self::look(&git, settings), || history::recent(&git, span::RECENT));
        repo.and_then(|repo| Ok(Self { recent: recent?, ..repo }))
    }

    /// The same for a [`Request::commit`], which is looked up and compared meanwhile.
    pub(crate) fn open_at(root: &Path, commit: &str) -> Result<Self> {
        let git = Git::new(root);
        let named = || -> Result<_> {
            let span = span::of_commits(&git, commit)?;
            Ok((EarlyDiff::of(&git, &span.base, span.end.as_deref()), span))
        };
        let (repo, named) = side_by_side(|| Self::look(&git, git.settings()?), named);
        let (repo, (diff, span)) = (repo?, named?);
        Ok(Self { named: Some((commit.to_owned(), span)), early_diff: Mutex::new(diff), ..repo })
    }

    fn look(plain: &Git, settings: Settings) -> Result<Self> {
        let mut git = plain.clone();
        git.disarm_filters(&settings);
        let hidden = index::hidden_files(&git, &settings)?;
        if !hidden.is_empty() {
            index::reveal(&mut git, &hidden)?;
        }
        let status = Status::read(&git)?;
        let (recent, named, early_diff) = Default::default();
        Ok(Self { git, settings, status, hidden, recent, named, early_diff })
    }

    /// As [`remotes`].
    pub(crate) fn remotes(&self) -> Vec<String> {
        self.settings.remote_urls().collect()
    }

    pub(crate) fn inspect(&self, request: &Request) -> Result<RepoState> {
        let (git, status) = (&self.git, &self.status);
        let diff = || {
            let span = span::span(self, request)?;
            let comparison = Comparison::new(self, &span.base, span.end.as_deref())?;
            Changes::of(&comparison, request).map(|net| (span, net))
        };
        let (diff, ignored) = match self.unlisted(&request.touched) {
            paths if paths.is_empty() => (diff(), Vec::new()),
            paths => side_by_side(diff, || self.ignored(&paths)),
        };
        let (span, changes) = diff?;
        Ok(RepoState {
            root: git.root.clone(),
            branch: status.branch.clone(),
            head: status.head.clone(),
            upstream: status.upstream.clone(),
            remote: self.settings.remote_url(status.branch.as_deref()),
            place: span.place(),
            marks: changes.marks,
            start: span.base.start,
            end: span.end,
            others: span.others,
            before: span.before,
            commits: span.commits,
            status: status.short_lines(|path| !changes.left_out.contains(path)),
            files: changes.files,
            remarks: [span.remarks, changes.remarks].concat(),
            ignored,
            filtered: changes.filtered,
        })
    }

    /// Those of these files that lie here, and of which the status says nothing.
    fn unlisted(&self, files: &[PathBuf]) -> BTreeSet<PathBuf> {
        let mut unlisted: BTreeSet<PathBuf> = roots::within(&self.git.root, files).collect();
        for entry in &self.status.entries {
            unlisted.remove(&entry.path);
        }
        unlisted
    }

    fn ignored(&self, unlisted: &BTreeSet<PathBuf>) -> Vec<String> {
        // `./` keeps a leading colon from being read as pathspec magic.
        let paths = unlisted.iter().map(|path| Path::new(".").join(path));
        let answer = self.git.ask_about(&["check-ignore"], paths);
        git::fields(&answer)
            .map(|path| git::text(path.strip_prefix(b"./").unwrap_or(path)))
            .collect()
    }
}

/// [`Repo::open`] and [`Repo::inspect`] in one.
pub(crate) fn inspect(root: &Path, request: &Request) -> Result<RepoState> {
    Repo::open(root)?.inspect(request)
}

/// The URLs of a repository's remotes, as configured.
pub(crate) fn remotes(root: &Path) -> Vec<String> {
    Git::new(root).settings().map(|it| it.remote_urls().collect()).unwrap_or_default()
}

/// What the next commit would change, relative to the root; both sides of a rename.
pub(crate) fn staged_paths(root: &Path) -> Result<Vec<String>> {
    let mut git = Git::new(root).with_callers_index();
    let settings = git.settings()?;
    git.disarm_filters(&settings);
    let from = if git.has_commit("HEAD")? { "HEAD" } else { settings.empty_tree() };
    let options = ["--cached", "--ita-invisible-in-index", "--ignore-submodules=dirty"];
    let names =
        git.run(&[&["diff-index", "--name-only", "-z"], &options[..], &[from, "--"]].concat())?;
    Ok(git::fields(&names).map(git::text).collect())
}

/// Whether git takes names to be the same in any letter case, in the repository around `path`.
pub(crate) fn ignores_case(path: &Path) -> bool {
    let ask = |root: PathBuf| Git::new(&root).run(&["config", "--bool", "core.ignoreCase"]).ok();
    root_of(path).and_then(ask).is_some_and(|answer| answer.starts_with(b"true"))
}

/// Runs two jobs at once. `here` should mostly wait for git: a new thread
/// can wait long behind a busy one.
pub(crate) fn side_by_side<A, B: Send>(
    here: impl FnOnce() -> A,
    there: impl FnOnce() -> B + Send,
) -> (A, B) {
    std::thread::scope(|scope| {
        let there = scope.spawn(there);
        (here(), there.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// The first few names, and how many more there are.
fn some_of(names: &[String]) -> String {
    const NAMED: usize = 5;
    match names.split_at_checked(NAMED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
