//! The `apply_patch` format, and what its output says became of a patch.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::extract::paths::resolve;
use crate::trace::{Change, Edit, Step, Text};

pub(super) const BEGIN: &str = "*** Begin Patch";
pub(super) const END: &str = "*** End Patch";
pub(super) const APPLIED: &str = "Success. Updated the following files:";

#[derive(Clone)]
pub(super) struct PatchedFile {
    pub path: Arc<str>,
    pub moved_to: Option<Arc<str>>,
    pub change: Change,
    pub hunks: Text,
}

/// The files that a patch names, in its order. `keep` is handed each one's hunks.
pub(super) fn files(patch: &str, mut keep: impl FnMut(&str) -> Text) -> Vec<PatchedFile> {
    let mut files: Vec<PatchedFile> = Vec::new();
    // It stands between the hunks of one file.
    const END_OF_FILE: &str = "\n*** End of File";
    let patch = if patch.contains(END_OF_FILE) { &patch.replace(END_OF_FILE, "") } else { patch };
    for section in patch.split("\n*** ").skip(1) {
        let (header, body) = section.split_once('\n').unwrap_or((section, ""));
        let Some((verb, path)) = header.split_once(": ") else { continue };
        let change = match (verb, files.last_mut()) {
            ("Add File", _) => Change::Created,
            ("Update File", _) => Change::Modified,
            ("Delete File", _) => Change::Deleted,
            ("Move to", Some(file)) => {
                (file.moved_to, file.hunks) = (Some(path.trim().into()), keep(body));
                continue;
            }
            _ => continue,
        };
        let (path, hunks) = (path.trim().into(), keep(body));
        files.push(PatchedFile { path, moved_to: None, change, hunks });
    }
    files
}

impl PatchedFile {
    pub(super) fn into_edits(self, step: Step, folder: &str) -> impl Iterator<Item = Edit> + use<> {
        let edit =
            |path: &str, change, hunks| Edit { step, path: resolve(folder, path), change, hunks };
        let left = self.moved_to.is_some().then(|| edit(&self.path, Change::Deleted, Text::Empty));
        left.into_iter().chain([match &self.moved_to {
            Some(target) => edit(target, Change::Created, self.hunks),
            None => edit(&self.path, self.change, self.hunks),
        }])
    }

    /// Whether `path`, absolute or not, is this file.
    pub(super) fn is_at(&self, path: &str) -> bool {
        let names = std::iter::once(&self.path).chain(&self.moved_to);
        let mut folders = names.filter_map(|name| path.strip_suffix(name.trim_start_matches("./")));
        folders.any(|folder| folder.is_empty() || folder.ends_with(['/', ' ']))
    }
}

/// An event has only the last change to a file that a patch changes twice. Takes the patch's own.
pub(super) fn with_repeats(reported: Vec<PatchedFile>, patch: &[PatchedFile]) -> Vec<PatchedFile> {
    let mut by_path = FxHashMap::<&str, Vec<&PatchedFile>>::default();
    patch.iter().for_each(|section| by_path.entry(&section.path).or_default().push(section));
    by_path.retain(|_, sections| sections.len() > 1);
    let mut files = Vec::new();
    for file in reported {
        let named = by_path.values().filter(|sections| sections[0].is_at(&file.path));
        if let Some([earlier @ .., _]) =
            named.max_by_key(|sections| sections[0].path.len()).map(Vec::as_slice)
        {
            files.extend(
                earlier.iter().map(|&it| PatchedFile { path: file.path.clone(), ..it.clone() }),
            );
        }
        files.push(file);
    }
    files
}

/// Whether the output of a command line reports this patch as applied.
pub(super) fn was_applied(files: &[PatchedFile], output: &str) -> bool {
    let mut listed = output.split(APPLIED).skip(1).flat_map(|list| {
        list.lines().skip(1).map_while(|line| line.strip_prefix(['A', 'M', 'D'])?.strip_prefix(' '))
    });
    files.first().is_some_and(|file| listed.any(|path| file.is_at(path)))
}

/// The files before the one that an error names. A patch that fails while writing has changed them.
pub(super) fn written_before<'a>(files: &'a [PatchedFile], error: &str) -> &'a [PatchedFile] {
    let culprit = error.lines().next().unwrap_or_default().trim_end_matches(':');
    let culprit = culprit.split_once(": ").map_or(culprit, |(before, _)| before);
    &files[..files.iter().position(|file| file.is_at(culprit)).unwrap_or(0)]
}
