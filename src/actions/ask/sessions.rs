//! `sessions.json`: the last session of each agent in each workspace.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::files::{self, Access};
use crate::relay::json::read_json;
use crate::relay::text::timestamp;
use crate::wording::hex;
use crate::{Error, Result};

/// The place of one agent and workspace in the file.
pub(super) struct Sessions {
    path: PathBuf,
    agent: String,
    workspace: String,
}

#[derive(Deserialize)]
pub(super) struct Saved {
    pub session_id: String,
    /// What it last ran with. cli-agent does not record this.
    pub access: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    version: u64,
    sessions: Map<String, Value>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

impl Default for Stored {
    fn default() -> Self {
        Self { version: 1, sessions: Map::new(), other: Map::new() }
    }
}

impl Sessions {
    pub(super) fn of(runtime: &Path, agent: &str, workspace: &Path) -> Self {
        let workspace = workspace.to_string_lossy().into_owned();
        Self { path: runtime.join("sessions.json"), agent: agent.to_owned(), workspace }
    }

    pub(super) fn saved(&self) -> Result<Option<Saved>> {
        let sessions = self.read()?.sessions;
        let saved = sessions.get(&self.key(&sessions)).map(Saved::deserialize);
        Ok(saved.and_then(Result::ok).filter(|saved| !saved.session_id.is_empty()))
    }

    pub(super) fn save(&self, id: &str, access: &str) -> Result<()> {
        self.change(|sessions, key| {
            let Self { agent, workspace, .. } = self;
            let entry = json!({
                "agent": agent, "workspace": workspace, "session_id": id, "access": access,
                "updated_utc": timestamp(),
            });
            sessions.insert(key, entry);
        })
    }

    /// Removes the session, unless another call has saved a new one meanwhile.
    pub(super) fn forget(&self, id: &str) -> Result<()> {
        self.change(|sessions, key| {
            sessions.retain(|other, entry| *other != key || entry["session_id"] != id);
        })
    }

    fn change(&self, edit: impl FnOnce(&mut Map<String, Value>, String)) -> Result<()> {
        let _lock = files::make_and_lock(self.path.parent().unwrap_or(&self.path))?;
        let mut stored = self.read()?;
        let key = self.key(&stored.sessions);
        edit(&mut stored.sessions, key);
        let text = format!("{:#}\n", json!(stored));
        files::write_atomically(&self.path, text.as_bytes(), Access::Private)
    }

    fn read(&self) -> Result<Stored> {
        if !self.path.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(Stored::default());
        }
        let advice = "mend or delete the file, or pass --no-session";
        let stored: Stored = read_json(&self.path).map_err(|error| error.with_hint(advice))?;
        if stored.version != 1 {
            let (path, version) = (self.path.display(), stored.version);
            return Err(Error::new(format!("{path}: unknown version {version}")).with_hint(advice));
        }
        Ok(stored)
    }

    /// cli-agent's key ignores letter case. A workspace that finds it taken gets a longer one.
    fn key(&self, sessions: &Map<String, Value>) -> String {
        let identity = format!("{}|{}", self.agent, self.workspace);
        let shared = format!("{}-{}", self.agent, digest(&identity.to_ascii_lowercase()));
        let own = format!("{shared}-{}", digest(&identity));
        let holder = sessions.get(&shared).and_then(|entry| entry["workspace"].as_str());
        let taken = holder.is_some_and(|workspace| workspace != self.workspace);
        if taken || sessions.contains_key(&own) { own } else { shared }
    }
}

fn digest(text: &str) -> String {
    hex(&Sha256::digest(text)[..8])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_is_that_of_cli_agent() {
        for workspace in ["/srv/app", "/srv/App"] {
            let sessions = Sessions::of(Path::new("/run"), "codex", Path::new(workspace));
            assert_eq!(sessions.key(&Map::new()), "codex-e30c521d97fd32f0");
        }
    }
}
