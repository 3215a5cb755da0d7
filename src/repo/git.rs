//! Starts git in such a way that it writes nothing and starts nothing else.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use tempfile::TempDir;

use crate::{Error, Result};

/// Variables by which a caller, such as a hook, would point git elsewhere or change its answers.
const INHERITED: [&str; 17] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
];

const OVERRIDES: [&str; 6] = [
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "core.safecrlf=false",
    "diff.orderFile=/dev/null",
    "diff.suppressBlankEmpty=false",
];

/// A variable that is always empty, for `--config-env`.
const BLANK: &str = "CASEFILE_BLANK";

#[derive(Clone)]
pub(super) struct Git {
    /// Canonical.
    pub root: PathBuf,
    blanked_filters: Vec<OsString>,
    callers_index: bool,
    /// Variables that give git an index or objects from outside the repository.
    stand_ins: Vec<(&'static str, PathBuf)>,
    /// Where those lie.
    scratch: Vec<Arc<TempDir>>,
    /// These end each command line.
    pathspecs: Vec<OsString>,
}

impl Git {
    /// Until [`Self::disarm_filters`], ask nothing that looks at the working tree.
    pub(super) fn new(root: &Path) -> Self {
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let (blanked_filters, stand_ins, scratch, pathspecs) = Default::default();
        Self { root, blanked_filters, callers_index: false, stand_ins, scratch, pathspecs }
    }

    /// Keeps `GIT_INDEX_FILE`, by which `git commit -a` shows its hooks what it will commit.
    pub(super) fn with_callers_index(self) -> Self {
        Self { callers_index: true, ..self }
    }

    /// A folder that lasts as long as this and its copies.
    pub(super) fn scratch_folder(&mut self) -> Result<PathBuf> {
        let folder = tempfile::tempdir()
            .map_err(|cause| Error::io("make a folder in", &std::env::temp_dir(), cause))?;
        let path = folder.path().to_owned();
        self.scratch.push(Arc::new(folder));
        Ok(path)
    }

    pub(super) fn with(&self, variable: &'static str, path: impl Into<PathBuf>) -> Self {
        let mut git = self.clone();
        git.stand_ins.push((variable, path.into()));
        git
    }

    /// `magic` is that of a pathspec, such as `literal`.
    pub(super) fn with_paths(&self, magic: &str, paths: &[&Path]) -> Self {
        let pathspec =
            |path: &&Path| OsString::from_iter([format!(":({magic})").as_ref(), path.as_os_str()]);
        Self { pathspecs: paths.iter().map(pathspec).collect(), ..self.clone() }
    }

    /// The values of these attributes for each path that has any of them.
    pub(super) fn attributes<const N: usize>(
        &self,
        names: [&str; N],
        paths: impl Iterator<Item = impl AsRef<Path>>,
    ) -> BTreeMap<PathBuf, [Option<String>; N]> {
        let answer = self.ask_about(&[&["check-attr"], &names[..]].concat(), paths);
        let answer: Vec<_> = fields(&answer).collect();
        let mut all = BTreeMap::new();
        for file in answer.as_chunks::<3>().0.as_chunks::<N>().0 {
            let values = file.map(|[.., value]| (value != b"unspecified").then(|| text(value)));
            if values.iter().any(Option::is_some) {
                all.insert(path(file[0][0]), values);
            }
        }
        all
    }

    /// For comparing commits. Given an index, git reads a working file in place of its blob.
    pub(super) fn without_index(&self) -> Self {
        self.with("GIT_INDEX_FILE", "")
    }

    pub(super) fn settings(&self) -> Result<Settings> {
        self.run(&["config", "--list", "-z"]).map(Settings)
    }

    /// Git has no switch for filters, so each is blanked by name.
    pub(super) fn disarm_filters(&mut self, settings: &Settings) {
        for (key, _) in settings.pairs().filter(|(key, _)| key.starts_with(b"filter.")) {
            // `-c` would cut a name that holds `=` in the wrong place.
            let words = match key.contains(&b'=') {
                true => vec![[b"--config-env=", key, b"=", BLANK.as_bytes()].concat()],
                false => vec![b"-c".to_vec(), [key, b"="].concat()],
            };
            self.blanked_filters.extend(words.iter().map(|word| path(word).into()));
        }
    }

    pub(super) fn has_filters(&self) -> bool {
        !self.blanked_filters.is_empty()
    }

    pub(super) fn has_commit(&self, name: &str) -> Result<bool> {
        Ok(self.commit_named(name)?.is_some())
    }

    /// The full hash.
    pub(super) fn commit_named(&self, name: &str) -> Result<Option<String>> {
        let Some(commit) = as_commit(name) else { return Ok(None) };
        self.hash_from(&["rev-parse", "--quiet", "--verify", &commit])
    }

    /// The answer of a command that prints one hash, or fails.
    pub(super) fn hash_from(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.attempt(args)?;
        Ok(output.status.success().then(|| text(output.stdout.trim_ascii())))
    }

    pub(super) fn is_shallow(&self) -> Result<bool> {
        Ok(self.run(&["rev-parse", "--is-shallow-repository"])?.starts_with(b"true"))
    }

    /// The output of a command that must succeed.
    pub(super) fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        let output = self.attempt(args)?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.failure(&output.stderr)) }
    }

    pub(super) fn attempt(&self, args: &[&str]) -> Result<Output> {
        self.command(args).output().map_err(cannot_run)
    }

    /// The output of a command that reads `input` and must succeed.
    pub(super) fn feed(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut output = Vec::new();
        self.stream(args, input, |from| from.read_to_end(&mut output))?;
        Ok(output)
    }

    /// Hands the output to `read` as it comes, for it may be larger than is worth keeping.
    pub(super) fn stream<T>(
        &self,
        args: &[&str],
        input: &[u8],
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T> {
        let mut child = self.command(args).stdin(Stdio::piped()).spawn().map_err(cannot_run)?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all are piped");
        };
        let mut complaint = Vec::new();
        let value = std::thread::scope(|scope| {
            if !input.is_empty() {
                scope.spawn(move || stdin.write_all(input));
            } else {
                drop(stdin);
            }
            scope.spawn(|| stderr.read_to_end(&mut complaint));
            read(&mut BufReader::with_capacity(1 << 16, stdout))
        });
        if !child.wait().map_err(cannot_run)?.success() {
            return Err(self.failure(&complaint));
        }
        value.map_err(cannot_run)
    }

    /// Whatever a command that reads paths, such as `check-attr`, manages to say of these.
    pub(super) fn ask_about(
        &self,
        args: &[&str],
        paths: impl Iterator<Item = impl AsRef<Path>>,
    ) -> Vec<u8> {
        let (mut list, mut answer) = (Vec::new(), Vec::new());
        for path in paths {
            list.extend(path.as_ref().as_os_str().as_encoded_bytes());
            list.push(0);
        }
        let args = [args, &["-z", "--stdin"]].concat();
        self.stream(&args, &list, |from| from.read_to_end(&mut answer)).ok();
        answer
    }

    /// Hands each of these objects to `read`, with its length. One that is missing is empty.
    pub(super) fn read_blobs<T>(
        &self,
        ids: &[&str],
        mut read: impl FnMut(&mut dyn BufRead, u64) -> io::Result<T>,
    ) -> Result<Vec<T>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        self.stream(&["cat-file", "--batch"], lines(ids).as_bytes(), |from| {
            let one = |_| {
                let mut header = String::new();
                from.read_line(&mut header)?;
                let length = header.split_whitespace().last().and_then(|it| it.parse().ok());
                let mut blob = from.take(length.unwrap_or(0));
                let value = read(&mut blob, length.unwrap_or(0))?;
                io::copy(&mut blob, &mut io::sink())?;
                if length.is_some() {
                    from.skip_until(b'\n')?;
                }
                Ok(value)
            };
            ids.iter().map(one).collect()
        })
    }

    /// At most `limit` bytes from the start of each.
    pub(super) fn blobs(&self, ids: &[&str], limit: u64) -> Result<Vec<Vec<u8>>> {
        self.read_blobs(ids, |blob, _| at_most(blob, limit))
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.root).args(["--no-pager", "--no-optional-locks"]);
        git.args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]));
        git.args(&self.blanked_filters).args(args).args(&self.pathspecs);
        for name in INHERITED {
            git.env_remove(name);
        }
        if !self.callers_index {
            git.env_remove("GIT_INDEX_FILE");
        }
        git.envs(self.stand_ins.iter().cloned());
        // Neither `core.worktree` nor a damaged `.git` may lead to another tree.
        git.env("GIT_WORK_TREE", &self.root);
        git.env("GIT_CEILING_DIRECTORIES", self.root.parent().unwrap_or(&self.root));
        // A partial clone would fetch what it lacks; older versions know only the second switch.
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        git.env(BLANK, "").env("LC_ALL", "C");
        // Unit tests run in this process, and must not depend on who runs them.
        #[cfg(test)]
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        git
    }

    fn failure(&self, stderr: &[u8]) -> Error {
        let said = text(stderr);
        let fatal = said.lines().find_map(|line| line.strip_prefix("fatal: "));
        let cause = fatal.or(said.lines().next()).unwrap_or("it gave no reason");
        let hint = if ["promisor", "lazy fetch", "transport '"].iter().any(|it| said.contains(it)) {
            "casefile fetches nothing into a partial clone; run `git diff` over the same commits first"
        } else {
            "run `git status` there and mend what it reports"
        };
        Error::new(format!("git failed in {}: {cause}", self.root.display())).with_hint(hint)
    }
}

/// A user's name for a commit, spelt so that git takes it for nothing else.
pub(super) fn as_commit(name: &str) -> Option<String> {
    // `:/words` would take the suffix for more words.
    let commit = if name.starts_with(":/") { name.into() } else { format!("{name}^{{commit}}") };
    (!name.starts_with(['-', '^'])).then_some(commit)
}

fn cannot_run(cause: io::Error) -> Error {
    Error::new(format!("cannot run git: {cause}")).with_hint("install git and put it on the PATH")
}

/// The output of `git config --list -z`.
pub(super) struct Settings(Vec<u8>);

impl Settings {
    /// The URL of the branch's remote, else of `origin`, else of the first there is.
    pub(super) fn remote_url(&self, branch: Option<&str>) -> Option<String> {
        let url = |remote: &str| self.get(&format!("remote.{remote}.url"));
        branch
            .and_then(|branch| url(&self.get(&format!("branch.{branch}.remote"))?))
            .or_else(|| url("origin"))
            .or_else(|| self.remote_urls().next())
    }

    pub(super) fn remote_urls(&self) -> impl Iterator<Item = String> {
        let is_url = |key: &[u8]| key.starts_with(b"remote.") && key.ends_with(b".url");
        self.pairs().filter(move |(key, _)| is_url(key)).map(|(_, url)| text(url))
    }

    /// Git knows this tree without having stored it.
    pub(super) fn empty_tree(&self) -> &'static str {
        match self.get("extensions.objectformat").as_deref() {
            Some("sha256") => "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
            _ => "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        }
    }

    /// Whether it is set to anything but git's words for no.
    pub(super) fn is_on(&self, key: &str) -> Option<bool> {
        self.get(key)
            .map(|value| !matches!(&*value.to_lowercase(), "false" | "no" | "off" | "0" | ""))
    }

    pub(super) fn get(&self, wanted: &str) -> Option<String> {
        self.pairs()
            .filter(|(key, _)| *key == wanted.as_bytes())
            .last()
            .map(|(_, value)| text(value))
    }

    fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        fields(&self.0).map(|entry| match memchr::memchr(b'\n', entry) {
            Some(end) => (&entry[..end], &entry[end + 1..]),
            // A key that stands alone is switched on.
            None => (entry, &b"true"[..]),
        })
    }
}

/// The fields of output asked for with `-z`.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|&byte| byte == 0).map(|field| field.strip_suffix(&[0]).unwrap_or(field))
}

pub(super) fn at_most(from: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(limit).read_to_end(&mut bytes).map(|_| bytes)
}

/// The input of a command that reads one name a line.
pub(super) fn lines(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    names.into_iter().fold(String::new(), |all, name| all + name.as_ref() + "\n")
}

/// Whether a name can stand on such a line.
pub(super) fn is_one_line(path: &Path) -> bool {
    path.to_str().is_some_and(|name| !name.contains(['\n', '\r']))
}

pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A file name as git prints it, which need not be UTF-8.
pub(super) fn path(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_key_is_on_and_a_blank_one_is_off() {
        let settings = Settings(b"a.bare\0a.blank\n\0a.word\nOff\0a.input\ninput\0".to_vec());
        let states =
            ["a.bare", "a.blank", "a.word", "a.input", "a.none"].map(|it| settings.is_on(it));
        assert_eq!(states, [Some(true), Some(false), Some(false), Some(true), None]);
    }
}
