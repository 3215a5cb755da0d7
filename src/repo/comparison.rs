//! The two sides of a change, and git's diff between them.

use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use super::base::Base;
use super::git::{self, Git};
use super::patch::{self, Patch};
use super::{Repo, worktree};
use crate::Result;
use crate::diff::ChangeKind;

pub(super) struct Comparison<'a> {
    pub repo: &'a Repo,
    /// `None` for the working tree.
    pub end: Option<&'a str>,
    /// It can read the base.
    pub git: Git,
    base: String,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(repo: &'a Repo, base: &Base, end: Option<&'a str>) -> Result<Self> {
        let (git, base) = base.tree(repo)?;
        Ok(Self { repo, end, git: if end.is_some() { git.without_index() } else { git }, base })
    }

    pub(super) fn tracked(&self) -> Result<Vec<Patch>> {
        let status = &self.repo.status;
        if let Some(end) = self.end {
            let mut early = self.repo.early_diff.lock().unwrap_or_else(PoisonError::into_inner);
            let early = early.take_if(|early| early.sides == [&*self.base, end]);
            return early.map_or_else(|| self.diff(&self.git, &[]), |early| Ok(early.patches));
        }
        if Some(&self.base) == status.head.as_ref()
            && status.entries.iter().all(|it| it.is_untracked())
        {
            return Ok(Vec::new());
        }
        // One tracked file that cannot be read, or that became a pipe, would end git's whole diff.
        let mut unreadable = Vec::new();
        for entry in status.entries.iter().filter(|entry| entry.is_modified_on_disk()) {
            let file = self.git.root.join(&entry.path);
            if let Some(cause) = worktree::open(&file).err().filter(|_| !file.is_dir()) {
                let mut patch = Patch::new(entry.path.clone(), ChangeKind::Modified);
                patch.change.describe(format_args!("unreadable: {cause}"));
                unreadable.push(patch);
            }
        }
        let excluded: Vec<_> = unreadable.iter().map(|patch| &*patch.path).collect();
        let mut patches = self.diff(&self.git.with_paths("exclude,literal", &excluded), &[])?;
        patches.append(&mut unreadable);
        Ok(patches)
    }

    /// The diff of some files, each under one name.
    pub(super) fn again(&self, paths: &[&Path], options: &[&str]) -> Result<Vec<Patch>> {
        const AT_ONCE: usize = 500;
        let (options, mut all) = ([options, &["--no-renames"]].concat(), Vec::new());
        for paths in paths.chunks(AT_ONCE) {
            let patches = self.diff(&self.git.with_paths("literal", paths), &options)?;
            all.extend(patches.into_iter().filter(|patch| paths.contains(&&*patch.path)));
        }
        Ok(all)
    }

    fn diff(&self, git: &Git, options: &[&str]) -> Result<Vec<Patch>> {
        diff(git, options, &self.base, self.end)
    }

    /// The file that holds a patch's new contents, unless only git does, as in a sparse checkout.
    pub(super) fn file_of(&self, patch: &Patch) -> Option<PathBuf> {
        let file = self.git.root.join(&patch.path);
        let is_new_side = self.end.is_none() && patch.change.kind != ChangeKind::Deleted;
        (is_new_side && file.symlink_metadata().is_ok()).then_some(file)
    }

    /// Git gives no hash for a file that was only moved.
    fn new_blob(&self, patch: &Patch) -> Option<String> {
        let is_moved = patch.renamed_from.is_some() && git::is_one_line(&patch.path);
        let by_name =
            self.end.filter(|_| is_moved).map(|end| format!("{end}:{}", patch.path.display()));
        patch.blobs[1].clone().or(by_name)
    }

    /// What `read` makes of each patch's new contents and their length, where it can be read.
    pub(super) fn read_new<T>(
        &self,
        patches: &[&Patch],
        read: impl Fn(&mut dyn std::io::Read, u64) -> std::io::Result<T>,
    ) -> Result<Vec<Option<T>>> {
        let files: Vec<_> = patches.iter().map(|patch| self.file_of(patch)).collect();
        let in_git = patches.iter().zip(&files).filter(|(_, file)| file.is_none());
        let ids: Vec<_> = in_git.filter_map(|(patch, _)| self.new_blob(patch)).collect();
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        let mut blobs =
            self.git.read_blobs(&ids, |mut blob, length| read(&mut blob, length))?.into_iter();
        let one = |(patch, file): (&&Patch, Option<PathBuf>)| match file {
            Some(file) => {
                worktree::open(&file).and_then(|(mut file, length)| read(&mut file, length)).ok()
            }
            None => self.new_blob(patch).and_then(|_| blobs.next()),
        };
        Ok(patches.iter().zip(files).map(one).collect())
    }
}

/// The diff of two commits. It needs no status, so it is made while git works on that.
pub(super) struct EarlyDiff {
    sides: [String; 2],
    patches: Vec<Patch>,
}

impl EarlyDiff {
    pub(super) fn of(git: &Git, base: &Base, end: Option<&str>) -> Option<Self> {
        let (start, end) = (base.start.clone()?, end?.to_owned());
        let patches = diff(&git.without_index(), &[], &start, Some(&end)).ok()?;
        Some(Self { sides: [start, end], patches })
    }
}

fn diff(git: &Git, options: &[&str], base: &str, end: Option<&str>) -> Result<Vec<Patch>> {
    let command = patch::command(if end.is_some() { "diff-tree" } else { "diff-index" });
    let args = [&command[..], options, &[base], end.as_slice(), &["--"]].concat();
    git.stream(&args, &[], patch::parse)
}
