//! Reads `git status --porcelain=v2`.

use std::path::{Path, PathBuf};

use super::Upstream;
use super::git::{self, Git};
use crate::Result;

#[derive(Default)]
pub(super) struct Status {
    pub branch: Option<String>,
    pub head: Option<String>,
    pub upstream: Option<Upstream>,
    pub entries: Vec<Entry>,
    /// The name of the upstream branch, until its counts follow.
    tracked: Option<String>,
}

pub(super) struct Entry {
    /// The two letters of the short format.
    code: String,
    pub path: PathBuf,
    renamed_from: Option<PathBuf>,
    pub conflicted: bool,
}

impl Entry {
    pub(super) fn is_untracked(&self) -> bool {
        self.code == "??"
    }

    pub(super) fn is_modified_on_disk(&self) -> bool {
        self.code.ends_with(['M', 'T'])
    }
}

impl Status {
    pub(super) fn read(git: &Git) -> Result<Self> {
        // To see whether a submodule is dirty, git would run there, under that one's settings.
        let output = git.run(&[
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--renames",
            "--untracked-files=all",
            "--ignore-submodules=dirty",
        ])?;
        Ok(Self::parse(&output))
    }

    fn parse(output: &[u8]) -> Self {
        let mut status = Self::default();
        let mut records = git::fields(output);
        while let Some(record) = records.next() {
            let (kind, words_before_path) = match record.first() {
                Some(b'?') => (b'?', 1),
                Some(b'1') => (b'1', 8),
                Some(b'2') => (b'2', 9),
                Some(b'u') => (b'u', 10),
                _ => {
                    status.read_header(&git::text(record));
                    continue;
                }
            };
            let path = record.splitn(words_before_path + 1, |&byte| byte == b' ').last();
            let code = record.get(2..4).filter(|_| kind != b'?').unwrap_or(b"??");
            status.entries.push(Entry {
                code: git::text(code).replace('.', " "),
                path: git::path(path.unwrap_or_default()),
                renamed_from: (kind == b'2').then(|| records.next()).flatten().map(git::path),
                conflicted: kind == b'u',
            });
        }
        status
    }

    fn read_header(&mut self, header: &str) {
        match header.strip_prefix("# branch.").and_then(|header| header.split_once(' ')) {
            Some(("oid", hash)) if hash != "(initial)" => self.head = Some(hash.into()),
            Some(("head", name)) if name != "(detached)" => self.branch = Some(name.into()),
            Some(("upstream", name)) => self.tracked = Some(name.into()),
            // This header is absent when the upstream branch is gone, and nothing can be counted.
            Some(("ab", counts)) => {
                let (ahead, behind) = counts.split_once(" -").unwrap_or_default();
                if let (Some(name), Ok(ahead), Ok(behind)) =
                    (self.tracked.take(), ahead.parse(), behind.parse())
                {
                    self.upstream = Some(Upstream { name, ahead, behind });
                }
            }
            _ => {}
        }
    }

    pub(super) fn short_lines(&self, wanted: impl Fn(&Path) -> bool) -> Vec<String> {
        let line = |entry: &Entry| match &entry.renamed_from {
            Some(from) => format!("{} {} -> {}", entry.code, one_line(from), one_line(&entry.path)),
            None => format!("{} {}", entry.code, one_line(&entry.path)),
        };
        self.entries.iter().filter(|entry| wanted(&entry.path)).map(line).collect()
    }
}

/// A name, in quotes if it holds a line break or the like.
pub(super) fn one_line(path: &Path) -> String {
    let name = path.to_string_lossy();
    if name.contains(char::is_control) { format!("{name:?}") } else { name.into_owned() }
}
