//! Where Gemini CLI puts chats, and the files that belong to one.
//!
//! A project has a folder in `tmp`, and that has `chats`, `tool-outputs` and `.project_root`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::header::Header;
use crate::extract::jsonl::{LogFile, MAX_LINE};
use crate::extract::markup::between;
use crate::extract::paths::{files_in, is_file_within, is_plain_name};
use crate::files;

pub(super) fn session_id(log: &Path) -> String {
    Header::at(log).map(|header| header.id).unwrap_or_default()
}

/// The chats of all projects. In macOS's sandbox they lie under `.cache`.
pub(super) fn chats_in(tmp: &Path) -> Vec<PathBuf> {
    let sandboxed = tmp.ancestors().nth(2).map(|home| home.join(".cache/.gemini/tmp"));
    let stores = [tmp].into_iter().chain(sandboxed.as_deref());
    let projects = stores.flat_map(std::fs::read_dir).flatten().flatten();
    projects.flat_map(|project| chats(&project.path().join("chats"), "")).collect()
}

/// Those whose names hold `part`, oldest first. A `.json` that was resumed is stale.
fn chats(folder: &Path, part: &str) -> Vec<PathBuf> {
    let is_chat = |name: &str| name.ends_with(".json") || name.ends_with(".jsonl");
    let mut paths = files_in(folder, 1, |name| is_chat(name) && name.contains(part));
    paths.retain(|it| {
        it.extension() != Some("json".as_ref()) || !it.with_extension("jsonl").exists()
    });
    paths
}

/// A log and the others beside it with its id, oldest first, and whether each is a subagent's.
/// Resuming or compressing may start a new one.
pub(super) fn of_session(log: &Path, header: &Header) -> Vec<(PathBuf, bool)> {
    let folder = folder_above(log, 1);
    let short = header.id.get(..8).filter(|_| folder.ends_with("chats") && !header.is_subagent);
    let others = short.into_iter().flat_map(|short| chats(&folder, short)).filter_map(|path| {
        let is_other = path.file_name() != log.file_name() && is_file_within(&path, &folder);
        let other = is_other.then(|| Header::at(&path))?.filter(|other| other.id == header.id)?;
        Some((path, other.is_subagent))
    });
    let mut logs: Vec<_> = others.chain([(log.to_owned(), false)]).collect();
    logs.sort_by(|(a, _), (b, _)| a.file_name().cmp(&b.file_name()));
    logs
}

/// The logs of a session's subagents, and of theirs. Each lies in a folder with its parent's id.
pub(super) fn subagents_of(log: &Path, id: &str) -> Vec<PathBuf> {
    let chats = folder_above(log, 1);
    let (mut paths, mut parents, mut seen) =
        (Vec::new(), vec![id.to_owned()], FxHashSet::default());
    while let Some(id) = parents.pop() {
        if is_plain_name(&id) && seen.insert(id.clone()) {
            let mut own = files_in(&chats.join(id), 1, |name| name.ends_with(".jsonl"));
            own.retain(|path| is_file_within(path, &chats));
            parents.extend(own.iter().filter_map(|it| Some(it.file_stem()?.to_str()?.to_owned())));
            paths.extend(own);
        }
    }
    paths
}

/// The folder that the client was started in. The log itself has only the hash of that path, so
/// without `.project_root` it is sought among the paths that the log's start names.
pub(super) fn project_folder(log: &LogFile, header: &Header) -> String {
    const READ: u64 = 256 << 10;
    const TRIED: usize = 2000;
    let recorded = beside(&log.path, &[".project_root"]);
    recorded.map(|path| path.trim().to_owned()).unwrap_or_else(|| {
        let start = log.read_up_to(0, READ).unwrap_or_default();
        let start = String::from_utf8_lossy(&start);
        let is_hashed = |path: &&str| {
            let digest = Sha256::digest(path);
            let digits = header.project_hash.as_bytes().chunks(2);
            let bytes = digits.map(|it| u8::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
            bytes.eq(digest.into_iter().map(Some))
        };
        let paths = start.split(['"', '\\']).filter(|text| text.len() < 4096).filter_map(|text| {
            Some(&text[if text.starts_with('/') { 0 } else { text.find(" /")? + 1 }..])
        });
        let folders = paths.flat_map(|path| {
            path.match_indices(['/', ' ']).map(|(end, _)| &path[..end]).chain([path])
        });
        let listed = || between(&start, "Workspace Directories:**\\n  - ", "\\n");
        folders.take(TRIED).find(is_hashed).or_else(listed).unwrap_or_default().to_owned()
    })
}

/// The files that hold outputs too long for their records.
pub(super) fn saved_outputs(log: &Path) -> Vec<PathBuf> {
    let project = project_of(log);
    let folder = project.join("tool-outputs").join(format!("session-{}", session_id(log)));
    let mut paths = files_in(&folder, 1, |_| true);
    paths.retain(|path| is_file_within(path, &project));
    paths
}

/// A file of the project's folder in `tmp`, if its recorded path leads through a folder of this
/// name. Only the path's end is used: the log may have moved, and must not name any other file.
pub(super) fn recorded(log: &Path, path: &str, folder: &str) -> Option<String> {
    let names: Vec<_> = path.trim().split(['/', '\\']).collect();
    let from = names.iter().rposition(|name| *name == folder)?;
    // A session's `plans` lie in a folder with its id.
    beside(log, &names[from..]).or_else(|| beside(log, &names[from.checked_sub(1)?..]))
}

fn beside(log: &Path, names: &[&str]) -> Option<String> {
    let project = project_of(log);
    let path: PathBuf = project.iter().chain(names.iter().map(AsRef::as_ref)).collect();
    let is_allowed = !project.as_os_str().is_empty() && is_file_within(&path, &project);
    let bytes = is_allowed.then(|| files::read_bytes(&path, MAX_LINE))?.ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The project's folder in `tmp`; empty for a log that lies elsewhere.
fn project_of(log: &Path) -> PathBuf {
    let is_chats = |&level: &usize| folder_above(log, level).ends_with("chats");
    (1..=2).find(is_chats).map(|level| folder_above(log, level + 1)).unwrap_or_default()
}

fn folder_above(log: &Path, levels: usize) -> PathBuf {
    let log = std::path::absolute(log).unwrap_or_default();
    log.ancestors().nth(levels).map(Path::to_owned).unwrap_or_default()
}
