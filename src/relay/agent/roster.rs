//! The built-in agents, with a user's `cli-agents.json` laid over them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::entry::{Agent, Entry};
use crate::client::Client;
use crate::relay::json::{built_in_agents, read_json};
use crate::relay::launch::SearchPath;
use crate::{Error, Result};

const RETENTION_DAYS: i64 = 3;

pub(crate) struct Roster {
    user: Config,
    built_in: Config,
    /// The user's file, whether or not it exists.
    path: PathBuf,
    skill_root: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct Config {
    default_agent: Option<String>,
    /// Of the built-in agents: with none named, the first that is installed is taken.
    preference: Vec<String>,
    aliases: Option<BTreeMap<String, String>>,
    /// Parsed only when asked for, so that one bad entry stops no other agent.
    agents: Option<BTreeMap<String, Value>>,
    runtime_dir: Option<String>,
    runtime_retention_days: Value,
}

impl Roster {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(path);
        Ok(Self { user: read_json(path)?, ..Self::built_in(path, folder) })
    }

    /// The roster of a user who has no file at `path`.
    pub(crate) fn built_in(path: &Path, skill_root: &Path) -> Self {
        let mut built_in: Config = built_in_agents();
        // Some are only for the board.
        built_in.agents.iter_mut().for_each(|all| all.retain(|_, it| it.get("newArgs").is_some()));
        Self { user: Config::default(), built_in, path: path.into(), skill_root: skill_root.into() }
    }

    pub(crate) fn named_or_default(
        &self,
        name: Option<&str>,
        search_path: &SearchPath,
    ) -> Result<Agent> {
        let installed =
            |name: &&str| self.agent(name).is_ok_and(|it| is_installed(&it, search_path));
        let chosen = name.or(self.user.default_agent.as_deref().filter(|name| !name.is_empty()));
        let mut preferred = self.built_in.preference.iter().map(String::as_str);
        self.agent(chosen.or_else(|| preferred.find(installed)).ok_or_else(|| {
            Error::new("no agent was named, and none of the built-in ones is on the PATH")
                .with_hint(format!("install one, or add your own to {}", self.path.display()))
        })?)
    }

    fn agent(&self, name: &str) -> Result<Agent> {
        let name = self.resolve(name);
        match (self.user.entry(name), self.built_in.entry(name)) {
            (Some(entry), _) => self.parse(name, entry, false),
            (None, Some(entry)) => self.parse(name, entry, true),
            (None, None) => {
                let entries = [&self.user, &self.built_in].map(|config| config.agents.iter());
                let known: BTreeSet<_> =
                    entries.into_iter().flatten().flatten().map(|(name, _)| &**name).collect();
                let known = Vec::from_iter(known).join(", ");
                Err(Error::new(format!("unknown agent {name:?}; known agents: {known}")))
            }
        }
    }

    /// Like [`Self::agent`], but for an entry that has a built-in's name and no `readOnlyArgs`, as
    /// cli-agent's own file does, the built-in's arguments go with the entry's program.
    pub(crate) fn reviewer(&self, name: &str) -> Result<Agent> {
        let own = self.agent(name)?;
        let stand_in = self.built_in.entry(&own.name);
        let Some(stand_in) = stand_in.filter(|_| !own.can_be_read_only()) else {
            return Ok(own);
        };
        let agent = self.parse(&own.name, stand_in, true)?;
        let Entry { command, invocation, environment, environment_files, .. } = own.entry;
        let entry = Entry { command, invocation, environment, environment_files, ..agent.entry };
        Ok(Agent { entry, ..agent })
    }

    /// An installed client that is none of the `authors`, else the first of those.
    pub(crate) fn default_reviewer(
        &self,
        authors: &[Client],
        search_path: &SearchPath,
    ) -> Result<Agent> {
        let is_author = |name: &str| {
            let alias = |author: &Client| self.built_in.alias(author.key()).unwrap_or(author.key());
            authors.iter().any(|author| alias(author) == name)
        };
        let strangers = self.built_in.preference.iter().filter(|name| !is_author(name));
        let mut strangers = strangers.filter_map(|name| self.reviewer(name).ok());
        let fit = strangers.find(|it| it.can_be_read_only() && is_installed(it, search_path));
        fit.map_or_else(|| self.reviewer(authors.first().copied().unwrap_or_default().key()), Ok)
    }

    fn resolve<'a>(&'a self, name: &'a str) -> &'a str {
        let unless_defined = self.built_in.alias(name).filter(|_| self.user.entry(name).is_none());
        self.user.alias(name).or(unless_defined).unwrap_or(name)
    }

    fn parse(&self, name: &str, entry: &Value, built_in: bool) -> Result<Agent> {
        let entry = Entry::parse(entry.clone()).map_err(|fault| {
            Error::new(format!("{}: agent {name:?}: {fault}", self.path.display()))
        })?;
        Ok(Agent { name: name.to_owned(), entry, built_in, skill_root: self.skill_root.clone() })
    }

    /// Where answers, transcripts and `sessions.json` are kept.
    pub(crate) fn runtime_dir(&self) -> PathBuf {
        let folder = self.user.runtime_dir.as_deref().filter(|folder| !folder.is_empty());
        self.skill_root.join(folder.unwrap_or(".runtime"))
    }

    /// How long answers are kept, unless for ever.
    pub(crate) fn retention(&self) -> Option<Duration> {
        let setting = &self.user.runtime_retention_days;
        let days = setting.as_i64().or_else(|| setting.as_str()?.trim().parse().ok());
        let days = u64::try_from(days.unwrap_or(RETENTION_DAYS)).ok()?;
        Some(Duration::from_secs(days.saturating_mul(24 * 60 * 60)))
    }
}

fn is_installed(agent: &Agent, search_path: &SearchPath) -> bool {
    search_path.find(&agent.entry.command).is_some()
}

impl Config {
    fn entry(&self, name: &str) -> Option<&Value> {
        self.agents.as_ref()?.get(name)
    }

    fn alias(&self, name: &str) -> Option<&str> {
        self.aliases.as_ref()?.get(name).map(String::as_str)
    }
}
