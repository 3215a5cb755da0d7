//! Looks behind `assume-unchanged` and `skip-worktree`, which make git overlook a changed file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::git::{self, Git, Settings};
use super::project::git_folder;
use crate::{Error, Result};

/// The marked files. One that a sparse checkout leaves out is not deleted, and is not among them.
pub(super) fn hidden_files(git: &Git, settings: &Settings) -> Result<BTreeSet<PathBuf>> {
    let index = git_folder(&git.root).and_then(|folder| std::fs::read(folder.join("index")).ok());
    if index.is_some_and(|index| has_no_marks(&index, settings.empty_tree().len() / 2)) {
        return Ok(BTreeSet::new());
    }
    let listed = git.run(&["ls-files", "-v", "-z"])?;
    let hidden = git::fields(&listed).filter_map(|entry| match entry {
        [b'h', b' ', name @ ..] => Some(git::path(name)),
        [b'S' | b's', b' ', name @ ..] => {
            Some(git::path(name)).filter(|path| git.root.join(path).symlink_metadata().is_ok())
        }
        _ => None,
    });
    Ok(hidden.collect())
}

/// Spares a call of git for the usual index; see `gitformat-index`. Its version 2 has no room for
/// `skip-worktree`, and a split one, which has a `link`, keeps some of its entries elsewhere.
fn has_no_marks(index: &[u8], hash_length: usize) -> bool {
    const ASSUME_UNCHANGED: u16 = 0x8000;
    /// Stands for any longer name too.
    const NAME_LENGTH: u16 = 0x0fff;
    let flags_at = 40 + hash_length;
    let after_entries = || {
        let (count, entries) = index.strip_prefix(b"DIRC\0\0\0\x02")?.split_first_chunk()?;
        (0..u32::from_be_bytes(*count)).try_fold(entries, |entry, _| {
            let flags = u16::from_be_bytes(*entry.get(flags_at..)?.first_chunk()?);
            (flags & ASSUME_UNCHANGED == 0 && flags & NAME_LENGTH != NAME_LENGTH).then_some(())?;
            entry.get((flags_at + 2 + usize::from(flags & NAME_LENGTH) + 1).next_multiple_of(8)..)
        })
    };
    after_entries().is_some_and(|extensions| memchr::memmem::find(extensions, b"link").is_none())
}

/// Has `git` work from a copy of the index in which these files bear no mark.
pub(super) fn reveal(git: &mut Git, hidden: &BTreeSet<PathBuf>) -> Result<()> {
    let index = git.run(&["rev-parse", "--git-path", "index"])?;
    let index = git.root.join(git::path(index.trim_ascii_end()));
    let copy = git.scratch_folder()?.join("index");
    let make_copy = || {
        std::fs::copy(&index, &copy)?;
        // By its time git knows which files may have changed while it was written.
        std::fs::File::open(&copy)?.set_modified(index.metadata()?.modified()?)
    };
    make_copy().map_err(|cause| Error::io("copy", &index, cause))?;
    *git = git.with("GIT_INDEX_FILE", copy);
    for unmark in ["--no-assume-unchanged", "--no-skip-worktree"] {
        git.ask_about(
            &["-c", "core.splitIndex=false", "-c", "core.ignoreStat=false", "update-index", unmark],
            hidden.iter(),
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::tests::Scratch;
    use super::*;

    #[test]
    fn the_index_is_trusted_to_have_no_marks_only_if_git_sees_none() {
        let files = "mkdir d; for name in a ab abc abcd abcde abcdef d/abcde d/abcdef; do echo 1 >$name; done; save start";
        for (format, length) in [("sha1", 20), ("sha256", 32)] {
            for (script, is_plain, hidden) in [
                ("", true, 0),
                ("git update-index --assume-unchanged d/abcdef", false, 1),
                ("git update-index --skip-worktree abc", false, 1),
                ("git update-index --assume-unchanged a; git update-index --split-index", false, 1),
                ("git update-index --index-version 4", false, 0),
            ] {
                let start = format!("rm -rf .git; git init -q --object-format={format}");
                let inn = Scratch::new(&format!("{start}\n{files}\n{script}"));
                let (git, index) =
                    (Git::new(&inn.root), std::fs::read(inn.root.join(".git/index")).unwrap());
                assert_eq!(has_no_marks(&index, length), is_plain, "{format} {script}");
                assert!(!has_no_marks(&index[..100], length));
                assert_eq!(
                    hidden_files(&git, &git.settings().unwrap()).unwrap().len(),
                    hidden,
                    "{script}"
                );
            }
        }
    }
}
