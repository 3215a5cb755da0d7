//! Reading and writing whole files without ever leaving half of one.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::{Error, Result};

pub(crate) const MB: u64 = 1 << 20;

/// Reads a document of at most `limit` bytes. Every command reads its documents through this.
pub(crate) fn read_document(path: &Path, limit: u64) -> Result<Vec<u8>> {
    read_bytes(path, limit).map(to_utf8)
}

/// Recodes UTF-16, which Windows' tools write. Other bytes stay, so that a rewrite loses none.
pub(crate) fn to_utf8(bytes: Vec<u8>) -> Vec<u8> {
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, encoding, _) if encoding != encoding_rs::UTF_8 => text.into_owned().into_bytes(),
        _ => bytes,
    }
}

/// The text of a document that is only read, such as one in a commit.
pub(crate) fn to_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&to_utf8(bytes.to_vec())).into_owned()
}

/// Reads a document that must be valid text, with any BOM and CRLF.
pub(crate) fn read_exact_text(path: &Path, limit: u64) -> Result<String> {
    String::from_utf8(read_document(path, limit)?).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + memchr::memchr_iter(b'\n', valid).count();
        Error::at(path, line, "not UTF-8 text").with_hint("save the file as UTF-8")
    })
}

/// Reads a document that must be valid text, without a BOM and with `\n` for line ends.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    read_exact_text(path, limit).map(|text| clean_text(&text))
}

/// The text without a BOM and with `\n` for line ends.
pub(crate) fn clean_text(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// Reads a file, or refuses it if it is longer than `limit` bytes.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::io("read", path, cause);
    let file = File::open(path).map_err(unreadable)?;
    let stated = file.metadata().map_err(unreadable)?.len();
    let mut bytes = Vec::new();
    if stated <= limit {
        bytes.reserve(stated as usize + 1);
        file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    if stated.max(bytes.len() as u64) > limit {
        return Err(too_large(path.display(), limit));
    }
    Ok(bytes)
}

pub(crate) fn too_large(what: impl std::fmt::Display, limit: u64) -> Error {
    Error::new(format!("{what} is larger than the limit of {} MB", limit / MB))
}

/// At most `length` bytes from the start of a regular file; none if it cannot be read.
pub(crate) fn start_of(path: &Path, length: u64) -> Vec<u8> {
    let mut start = Vec::new();
    // Opening a pipe would wait for its writer.
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(length).read_to_end(&mut start));
    }
    start
}

/// Who may read a file that is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// The owner alone (0600).
    Private,
    /// As before, or as the umask has it for a new file.
    Shared,
}

/// Replaces a file in one step, making its folder if need be. It goes to its [`destination`].
pub(crate) fn write_atomically(path: &Path, bytes: &[u8], access: Access) -> Result<()> {
    let target = destination(path)?;
    let write = || -> io::Result<()> {
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        if access == Access::Shared {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let mut draft = builder.prefix(".casefile-").tempfile_in(folder)?;
        if let (Access::Shared, Ok(old)) = (access, fs::metadata(&target)) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file_mut().write_all(bytes)?;
        // Only a replacement can lose something to a power cut, so only it waits for the disk.
        if target.exists() {
            draft.as_file().sync_data()?;
        }
        draft.persist(&target)?;
        Ok(())
    };
    write().map_err(|cause| Error::io("write", path, cause))
}

/// Where a write to `path` ends up, once symbolic links are followed. Every writer asks this.
///
/// A link that came with a clone could point at any file on this machine, or at git's hooks. So a
/// project's link must lead to the project's own files.
pub(crate) fn destination(path: &Path) -> Result<PathBuf> {
    let whole = std::path::absolute(path).map_err(|cause| Error::io("write", path, cause))?;
    let whole = normalise(&whole);
    let real = real_path(&whole);
    for link in whole.ancestors().filter(|part| part.is_symlink()) {
        let Some(project) = link.parent().and_then(project_around) else { continue };
        let is_own = |inner: &Path| !inner.iter().any(|part| part.eq_ignore_ascii_case(".git"));
        if !real.strip_prefix(project).is_ok_and(is_own) {
            let (link, real) = (link.display(), real.display());
            return Err(Error::new(format!("the link {link} leads out of the project, to {real}"))
                .with_hint("remove the link; or, to write there, name that place itself"));
        }
    }
    Ok(real)
}

/// The repository that holds `folder`, or else the current folder if that does.
fn project_around(folder: &Path) -> Option<PathBuf> {
    let folder = real_path(folder);
    let current = || std::env::current_dir().ok().filter(|current| folder.starts_with(current));
    let project = repository_around(&folder).map(Path::to_owned).or_else(current)?;
    // A home that is kept in git, or a folder of settings such as `~/.claude`, is the user's own.
    let is_hidden = project.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
    let is_own = |home: PathBuf| {
        let home = real_path(&home);
        home.starts_with(&project) || is_hidden && project.parent() == Some(&home)
    };
    (!std::env::home_dir().is_some_and(is_own)).then_some(project)
}

/// The top of the nearest repository or worktree at or above an absolute path.
pub(crate) fn repository_around(path: &Path) -> Option<&Path> {
    // A worktree or a submodule has a `.git` file. Sandboxes leave empty `.git` folders about.
    path.ancestors().find(|folder| {
        let git = folder.join(".git");
        folder.is_absolute()
            && git.metadata().is_ok_and(|it| it.is_file() || git.join("HEAD").exists())
    })
}

/// The repository around a folder, else that folder.
pub(crate) fn project_root(folder: &Path) -> &Path {
    repository_around(folder).unwrap_or(folder)
}

/// The nearest file of this name in `folder` or above it, within the same repository.
pub(crate) fn nearest(folder: &Path, name: &str) -> Option<PathBuf> {
    let top = repository_around(folder);
    let holder = folder.ancestors().find(|&it| Some(it) == top || it.join(name).exists())?;
    Some(holder.join(name)).filter(|file| file.exists())
}

/// A folder's entries, by name. A missing folder is an empty one.
pub(crate) fn entries(folder: &Path) -> Result<Vec<fs::DirEntry>> {
    let mut entries = match fs::read_dir(folder).and_then(Iterator::collect) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        entries => entries.map_err(|cause| Error::io("read", folder, cause))?,
    };
    entries.sort_by_key(fs::DirEntry::file_name);
    Ok(entries)
}

/// The path with symbolic links resolved, as far as it exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let resolve = |existing: &Path| {
        let real = existing.canonicalize().ok()?;
        Some(normalise(&real.join(path.strip_prefix(existing).ok()?)))
    };
    path.ancestors().find_map(resolve).unwrap_or_default()
}

/// Waits for an exclusive lock on a folder, held until the returned file is dropped. A lock on a
/// file would be lost when [`write_atomically`] replaces it.
pub(crate) fn lock(folder: &Path) -> Result<File> {
    let locked = File::open(folder).and_then(|file| file.lock().map(|()| file));
    locked.map_err(|cause| Error::io("lock", folder, cause))
}

/// Makes a folder at its [`destination`] if need be, and locks it.
pub(crate) fn make_and_lock(folder: &Path) -> Result<File> {
    let folder = &destination(folder)?;
    fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))?;
    lock(folder)
}

/// The path from the root, without `.` and `..`. Symbolic links are kept.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    normalise(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// The paths on disk that a glob matches. As in a shell, `*` stays within one name.
pub(crate) fn matching(glob: &str, with_hidden: bool) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::from(if glob.starts_with('/') { "/" } else { "." })];
    for part in glob.split('/').filter(|part| !part.is_empty()) {
        let wildcard = part.contains(['*', '?', '[']).then(|| globset::Glob::new(part));
        let Some(Ok(wildcard)) = wildcard else {
            found.iter_mut().for_each(|path| path.push(part));
            continue;
        };
        let wildcard = wildcard.compile_matcher();
        let (least, most) = if part == "**" { (0, usize::MAX) } else { (1, 1) };
        let is_seen = |entry: &DirEntry| with_hidden || part.starts_with('.') || !is_hidden(entry);
        let walk = |folder| WalkDir::new(folder).max_depth(most).into_iter().filter_entry(is_seen);
        let entries = found.into_iter().flat_map(walk).flatten();
        let hits = entries.filter(|it| it.depth() >= least && wildcard.is_match(it.file_name()));
        found = hits.map(DirEntry::into_path).collect();
    }
    found.retain(|path| path.symlink_metadata().is_ok());
    found.sort();
    found
}

/// Whether a walk has come to a name that starts with a dot.
pub(crate) fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Makes a typed path absolute, expanding a leading `~`. Symbolic links are kept.
pub(crate) fn resolve(path: &Path, cwd: &Path, home: &Path) -> PathBuf {
    normalise(&path.strip_prefix("~").map_or_else(|_| cwd.join(path), |rest| home.join(rest)))
}

/// Resolves `.` and `..` without asking the file system.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match (part, clean.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(clean.pop()),
            _ => clean.push(part),
        }
    }
    clean
}
