//! Where Codex puts rollouts, and how one finds the others of its session.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use crate::extract::discover::files_in;

const SHELVES: [&str; 2] = ["sessions", "archived_sessions"];

pub(crate) fn rollouts_in_home(home: &Path) -> Vec<PathBuf> {
    SHELVES.iter().flat_map(|shelf| rollouts_in(&home.join(shelf), 4)).collect()
}

fn rollouts_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut paths =
        files_in(folder, depth, |name| name.ends_with(".jsonl") || name.ends_with(".jsonl.zst"));
    // Where both forms exist, the plain one is current.
    paths.dedup_by(|packed, plain| packed.with_extension("") == *plain);
    paths
}

/// `rollout-<time>-<thread id>`, followed after an undo by `_<rollout id>`.
fn stem(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.trim_end_matches(".zst").trim_end_matches(".jsonl")
}

fn ends_with_id(name: &str, id: &str) -> bool {
    !id.is_empty() && name.strip_suffix(id).is_some_and(|before| before.ends_with(['-', '_']))
}

pub(crate) fn is_of_thread(path: &Path, thread: &str) -> bool {
    stem(path).split('_').next().is_some_and(|name| ends_with_id(name, thread))
}

/// The rollouts in a log's own folder, or on all shelves of its Codex home. Ids from the log
/// are only compared with these names, never made into a path.
pub(super) struct Rollouts {
    folder: PathBuf,
    paths: OnceCell<Vec<PathBuf>>,
}

impl Rollouts {
    pub(super) fn around(log: &Path) -> Self {
        let log = std::path::absolute(log).unwrap_or_else(|_| log.to_owned());
        Self { folder: log.parent().unwrap_or(&log).to_owned(), paths: OnceCell::new() }
    }

    fn paths(&self) -> &[PathBuf] {
        self.paths.get_or_init(|| {
            let shelf = self
                .folder
                .ancestors()
                .take(4)
                .find(|folder| SHELVES.iter().any(|shelf| folder.ends_with(shelf)));
            shelf
                .and_then(Path::parent)
                .map_or_else(|| rollouts_in(&self.folder, 1), rollouts_in_home)
        })
    }

    /// The rollout whose name ends with this id.
    pub(super) fn named(&self, id: &str) -> Option<&Path> {
        self.paths().iter().map(PathBuf::as_path).find(|path| ends_with_id(stem(path), id))
    }

    /// The newest rollout of a thread.
    pub(super) fn current_of(&self, thread: &str) -> Option<&Path> {
        self.paths()
            .iter()
            .map(PathBuf::as_path)
            .filter(|path| is_of_thread(path, thread))
            .max_by_key(|path| stem(path))
    }
}
