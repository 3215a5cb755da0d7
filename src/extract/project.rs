//! A project, and how a folder that a log names is known to be one of its own.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::resolve;
use super::reader::Tie;
use super::sessions::Sessions;
use crate::trace::Texts;

/// A repository, as far as finding its sessions goes.
pub(crate) struct Project {
    /// This checkout, then its other worktrees, with links resolved.
    pub roots: Vec<PathBuf>,
    pub remotes: Vec<String>,
    /// The root of the repository that a folder lies in.
    pub root_of: fn(&Path) -> Option<PathBuf>,
    pub known_commits: KnownCommits,
}

/// Which of these hashes, whole or short, are commits of the repository.
type KnownCommits = Box<dyn Fn(&[String]) -> Vec<String> + Sync>;

/// Where a folder that a log names lies today.
pub(super) enum Location {
    /// In the worktree of this index, at this path from its root.
    Inside {
        root: usize,
        path: PathBuf,
        is_gone: bool,
    },
    Elsewhere {
        is_gone: bool,
    },
}

impl Location {
    pub(super) fn tie(&self) -> Tie {
        match self {
            Self::Inside { path, is_gone: true, .. }
                if path.to_string_lossy().contains("worktree") =>
            {
                Tie::Worktree
            }
            Self::Inside { root: 0, .. } => Tie::Checkout,
            Self::Inside { .. } => Tie::Worktree,
            Self::Elsewhere { .. } => Tie::Unknown,
        }
    }

    pub(super) fn is_lost(&self) -> bool {
        matches!(self, Self::Elsewhere { is_gone: true })
    }
}

impl Project {
    pub(super) fn locate(&self, folder: &str) -> Location {
        let folder = Path::new(folder);
        let present = folder
            .ancestors()
            .filter(|it| it.is_absolute())
            .find_map(|it| Some((it, it.canonicalize().ok()?)));
        let is_gone =
            !folder.as_os_str().is_empty() && present.as_ref().is_none_or(|(it, _)| *it != folder);
        let inside = || {
            let (logged, real) =
                present.filter(|(_, real)| self.roots.iter().any(|it| real.starts_with(it)))?;
            let own_root = (self.root_of)(&real)?;
            let root = self.roots.iter().position(|root| *root == own_root)?;
            let path = real
                .strip_prefix(own_root)
                .ok()?
                .iter()
                .chain(folder.strip_prefix(logged).ok()?)
                .collect();
            Some(Location::Inside { root, path, is_gone })
        };
        inside().unwrap_or(Location::Elsewhere { is_gone })
    }

    /// Whether the main session started in the project, or in a checkout of it that is gone.
    pub(crate) fn has_started(&self, sessions: &Sessions) -> bool {
        sessions
            .trace
            .source
            .cwd
            .as_deref()
            .is_some_and(|cwd| self.locate(cwd).tie() != Tie::Unknown)
            || !self.lost_checkouts(sessions, 0).is_empty()
    }

    /// The folders outside the project, now gone, that a session shows to have been checkouts of it.
    pub(super) fn lost_checkouts(&self, sessions: &Sessions, session: u32) -> Vec<String> {
        const TELLING_LINES: usize = 5;
        let source = sessions.trace.source_of(session);
        let is_lost = |folder: &str| self.locate(folder).is_lost();
        // Each folder with a word that may be the project's remote, or one of its commits.
        let mut signs: Vec<(String, String)> = Vec::new();
        if let Some(start) = source.cwd.as_deref().filter(|start| is_lost(start)) {
            signs.extend(
                source
                    .git
                    .remote
                    .iter()
                    .chain(&source.git.commit)
                    .map(|it| (start.to_owned(), it.clone())),
            );
        }
        let mut folders = FxHashMap::default();
        for command in sessions.trace.commands.iter().filter(|it| it.step.id.session == session) {
            let last = command.effects.folders.last().map_or("", String::as_str);
            let folder = folders.entry((&*command.cwd, last)).or_insert_with(|| {
                Some(resolve(&command.cwd, last)).filter(|folder| is_lost(folder))
            });
            let Some(folder) = folder else { continue };
            let prints_commits = || {
                let line = sessions.read(&command.line);
                ["git log", "git push", "git show", "git rev-parse"]
                    .iter()
                    .any(|it| line.contains(it))
            };
            if !command.effects.commits.is_empty() || prints_commits() {
                let output = sessions.read(&command.output);
                let lines = output
                    .lines()
                    .take(TELLING_LINES)
                    .chain(output.lines().filter(|it| it.starts_with(['[', 'T'])));
                for line in lines {
                    let hashes =
                        line.split(|it: char| !it.is_alphanumeric()).filter(|it| is_hash(it));
                    signs.extend(
                        hashes
                            .chain(line.strip_prefix("To "))
                            .map(|it| (folder.to_string(), it.to_owned())),
                    );
                }
            }
        }
        let known = self.known(signs.iter().map(|(_, word)| word.as_str()));
        signs.retain(|(_, word)| known.contains(word) || self.has_remote(word));
        let mut folders: Vec<_> = signs.into_iter().map(|(folder, _)| folder).collect();
        folders.dedup();
        folders
    }

    pub(super) fn known<'w>(&self, words: impl Iterator<Item = &'w str>) -> FxHashSet<String> {
        let hashes: FxHashSet<_> = words.filter(|word| is_hash(word)).collect();
        let hashes: Vec<_> = hashes.into_iter().map(str::to_owned).collect();
        if hashes.is_empty() {
            FxHashSet::default()
        } else {
            (self.known_commits)(&hashes).into_iter().collect()
        }
    }

    pub(super) fn has_remote(&self, url: &str) -> bool {
        self.remotes.iter().any(|remote| host_and_path(remote) == host_and_path(url))
    }
}

fn is_hash(word: &str) -> bool {
    (7..=64).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The same for `git@host:a/b.git`, `ssh://git@host:22/a/b` and `https://host/a/b`.
fn host_and_path(url: &str) -> String {
    let url = url.trim().trim_end_matches('/').trim_end_matches(".git");
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once(':').unwrap_or(("", url)),
    };
    let host = host.rsplit('@').next().unwrap_or(host);
    let host = host.split(':').next().unwrap_or(host);
    format!("{host}/{}", path.trim_start_matches('/')).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_is_known_in_any_spelling() {
        for url in ["git@Host:a/b.git", "ssh://git@host:2222/a/b", "https://dev:x@host/a/b/"] {
            assert_eq!(host_and_path(url), "host/a/b", "{url}");
        }
        assert_eq!(host_and_path("file:///srv/b.git"), host_and_path("/srv/b"));
    }
}
