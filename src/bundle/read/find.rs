//! Finds documents in a folder.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::repo;

/// Folders in which no document of the project's own is to be expected.
const SKIPPED: [&str; 3] = [".git", "node_modules", "target"];

/// casefile's own bundles, but not those of other repositories below the folder.
pub(crate) fn bundles_below(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let files = files_below(folder, depth, is_no_repository);
    files.flatten().filter(|file| repo::is_bundle(file))
}

/// Those at any depth, and whether that is all: among very many files, only those near the top.
pub(crate) fn bundles_in_project(root: &Path) -> (Vec<PathBuf>, bool) {
    const FILES: usize = 30_000;
    let mut files = files_below(root, usize::MAX, is_no_repository).flatten();
    let mut bundles: Vec<_> = files.by_ref().take(FILES).filter(|it| repo::is_bundle(it)).collect();
    let is_all = files.next().is_none();
    bundles.extend((!is_all).then(|| bundles_below(root, 3)).into_iter().flatten());
    (bundles, is_all)
}

/// Regular files, by name, in the folders that it `enters`. No link is followed.
pub(crate) fn files_below(
    folder: &Path,
    depth: usize,
    enters: fn(&Path) -> bool,
) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> + use<> {
    let is_wanted = move |entry: &DirEntry| {
        let is_skipped = SKIPPED.iter().any(|name| entry.file_name() == *name);
        entry.depth() == 0 || !entry.file_type().is_dir() || !is_skipped && enters(entry.path())
    };
    let entries = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter();
    let files = entries.filter_entry(is_wanted);
    let files = files.filter(|entry| entry.as_ref().map_or(true, |it| it.file_type().is_file()));
    files.map(|entry| entry.map(DirEntry::into_path))
}

fn is_no_repository(folder: &Path) -> bool {
    !folder.join(".git").exists()
}
