//! Which project a path belongs to. All worktrees of a repository are one project.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files;

/// The folder that stands for a path's project: its repository's main checkout, or else itself.
pub(crate) fn project_of(path: &Path) -> PathBuf {
    let real = files::real_path(path);
    let Some(root) = files::repository_around(&real) else { return real };
    main_checkout(root).unwrap_or_else(|| root.to_owned())
}

/// Whether a path, which need not exist, is in this project and not in a repository below it.
pub(crate) fn is_in_project(path: &Path, project: &Path) -> bool {
    let own = project_of(path);
    own == project || own.starts_with(project) && files::repository_around(&own).is_none()
}

/// The worktrees that share a repository with the one at `root` and still exist.
pub(crate) fn other_worktrees(root: &Path) -> Vec<PathBuf> {
    let store = common_folder(root).or_else(|| git_folder(root));
    let records = store.and_then(|store| store.join("worktrees").read_dir().ok());
    let linked = records.into_iter().flatten().filter_map(|record| {
        let record = record.ok()?.path();
        let link = record.join(fs::read_to_string(record.join("gitdir")).ok()?.trim());
        link.parent()?.canonicalize().ok()
    });
    let mut all: Vec<_> = main_checkout(root).into_iter().chain(linked).collect();
    all.retain(|other| other != root && other.join(".git").exists());
    all.sort();
    all
}

/// `None` unless `root` is a linked worktree. A bare repository stands for itself.
fn main_checkout(root: &Path) -> Option<PathBuf> {
    let common = common_folder(root)?;
    Some(if common.ends_with(".git") { common.parent()?.to_owned() } else { common })
}

/// What a linked worktree shares with the others.
fn common_folder(root: &Path) -> Option<PathBuf> {
    let own = git_folder(root)?;
    own.join(fs::read_to_string(own.join("commondir")).ok()?.trim()).canonicalize().ok()
}

pub(super) fn git_folder(root: &Path) -> Option<PathBuf> {
    let git = root.join(".git");
    match fs::read_to_string(&git) {
        Ok(link) => Some(root.join(link.strip_prefix("gitdir:")?.trim())),
        Err(_) => Some(git),
    }
}
