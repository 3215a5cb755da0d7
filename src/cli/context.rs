//! The process's surroundings, resolved once and passed down.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::client::Home;
use crate::{Error, Result, files};

pub(super) struct Context {
    pub cwd: PathBuf,
    pub home: PathBuf,
}

impl Context {
    pub(super) fn from_process() -> Result<Self> {
        let cwd = std::env::current_dir()
            .map_err(|cause| Error::io("find", Path::new("the current folder"), cause))?;
        let home = dirs::home_dir()
            .ok_or_else(|| Error::new("cannot find the home folder").with_hint("set HOME"))?;
        Ok(Self { cwd, home })
    }

    /// An environment variable, unless it is unset or empty.
    pub(super) fn var(&self, name: &str) -> Option<OsString> {
        std::env::var_os(name).filter(|value| !value.is_empty())
    }

    pub(super) fn text_var(&self, name: &str) -> Option<String> {
        self.var(name).map(|value| value.to_string_lossy().into_owned())
    }

    /// The path that a variable names, made absolute.
    pub(super) fn path_var(&self, name: &str) -> Option<PathBuf> {
        self.var(name).map(|value| self.resolve(Path::new(&value)))
    }

    pub(super) fn resolve(&self, path: &Path) -> PathBuf {
        files::resolve(path, &self.cwd, &self.home)
    }

    pub(super) fn locate(&self, home: Home) -> PathBuf {
        home.resolve(&self.home, |variable| self.path_var(variable))
    }

    /// Where casefile keeps bundles, sessions and backups.
    pub(super) fn state_dir(&self) -> PathBuf {
        let base = dirs::state_dir().or_else(dirs::data_local_dir);
        base.unwrap_or_else(|| self.home.join(".local/state")).join("casefile")
    }

    pub(super) fn config_dir(&self) -> PathBuf {
        dirs::config_dir().unwrap_or_else(|| self.home.join(".config")).join("casefile")
    }

    /// The repository around the current folder, else that folder.
    pub(super) fn project_root(&self) -> &Path {
        files::project_root(&self.cwd)
    }
}

/// All of standard input. `what` names it in the refusal of more than `limit` bytes.
pub(super) fn read_input(what: &str, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = io::stdin().take(limit + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::io("read", Path::new("standard input"), cause))? as u64 > limit {
        return Err(files::too_large(what, limit));
    }
    Ok(files::to_utf8(bytes))
}
