//! Who owns which file: the grammar of `AGENT_HANDOFF.md` and the matching.

mod name;
mod outline;
mod ownership;
mod pattern;
mod spelling;
mod typed;

use std::path::{Path, PathBuf};

pub(crate) use name::{client_of, same_agent};
pub(crate) use outline::{Line, Outline};
pub(crate) use ownership::{Class, Conflict, Entry, Malformed, Ownership};
pub(crate) use typed::{typed_name, typed_pattern};

use crate::{Result, files};

/// The file, in a project's root, that says who may edit what.
pub(crate) use crate::file_kind::HANDOFF_FILE as FILE_NAME;

const SIZE_LIMIT: u64 = 4 * files::MB;

/// Reads the ownership section of a handoff file, which must have no fault.
pub(crate) fn read(path: &Path, ignores_case: bool) -> Result<Ownership> {
    let mut ownership = read_despite_faults(path, ignores_case)?;
    ownership.fault.take().map_or(Ok(ownership), |fault| Err(fault.at(path)))
}

pub(crate) fn read_despite_faults(path: &Path, ignores_case: bool) -> Result<Ownership> {
    let mut ownership = Ownership::parse(&String::from_utf8_lossy(&read_bytes(path)?));
    if ignores_case {
        ownership.ignore_case();
    }
    Ok(ownership)
}

/// Reads a handoff file as it is: it need not be valid UTF-8.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    files::read_document(path, SIZE_LIMIT)
}

/// The nearest handoff file in `folder` or above it, within the same repository.
pub(crate) fn find(folder: &Path) -> Option<PathBuf> {
    files::nearest(folder, FILE_NAME)
}

/// An absolute path as ownership patterns see it: from `root`, with `/` and without dots.
pub(crate) fn relative(root: &Path, path: &Path) -> String {
    let (root, path) = (files::normalise(root), files::normalise(path));
    let shared = root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = root.components().skip(shared).map(|_| "..".into());
    let down = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// Like [`relative`], but it also finds a path that reaches `root` through a symbolic link.
pub(crate) fn locate(root: &Path, path: &Path) -> String {
    let path = files::normalise(path);
    let linked_root = || {
        let real = root.canonicalize().ok().filter(|_| !path.starts_with(root))?;
        path.ancestors().find(|folder| folder.canonicalize().is_ok_and(|folder| folder == real))
    };
    relative(linked_root().unwrap_or(root), &path)
}
