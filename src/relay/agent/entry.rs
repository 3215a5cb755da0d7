//! One agent's entry in `cli-agents.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::bytes::{Regex, RegexBuilder};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::request::Access;
use crate::client::Client;

pub(crate) struct Agent {
    /// After aliasing.
    pub name: String,
    pub(super) entry: Entry,
    pub(super) built_in: bool,
    pub(super) skill_root: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub(super) struct Entry {
    pub command: String,
    pub invocation: Invocation,
    pub prompt_mode: PromptMode,
    pub output_mode: OutputMode,
    pub working_directory: Option<String>,
    pub progress_prefix: Option<String>,
    #[serde(deserialize_with = "regex")]
    pub session_id_regex: Option<Regex>,
    #[serde(deserialize_with = "truth")]
    pub default_full_auto: bool,
    pub permission_args_position: String,
    pub new_args: Words,
    pub resume_args: Words,
    pub prompt_args: Option<Words>,
    pub model_args: Words,
    pub reasoning_args: Words,
    pub read_only_args: Words,
    pub sandbox_args: Words,
    pub full_auto_args: Words,
    pub environment: BTreeMap<String, Word>,
    pub environment_files: BTreeMap<String, Word>,
    pub full_auto_environment: BTreeMap<String, Word>,
    pub read_only_environment: BTreeMap<String, Word>,
    /// Read-only, it starts in a folder of casefile's that holds these files.
    pub read_only_folder: Option<BTreeMap<String, Value>>,
    /// For each folder that it is to read from there.
    pub folder_args: Words,
    /// If there are any, the events that fit none are dropped.
    pub events: Vec<EventRule>,
}

/// What to take from a JSON event. Each place is a JSON Pointer.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct EventRule {
    #[serde(rename = "if")]
    condition: BTreeMap<String, Value>,
    pub session: Option<String>,
    pub message: Option<String>,
    /// A part of a message, which the next event may continue.
    pub piece: Option<String>,
    pub error: Option<String>,
}

impl EventRule {
    pub(super) fn fits(&self, event: &Value) -> bool {
        self.condition.iter().all(|(place, value)| event.pointer(place) == Some(value))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Invocation {
    #[default]
    Direct,
    Shell,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum PromptMode {
    #[default]
    Stdin,
    Argument,
    File,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum OutputMode {
    #[default]
    Text,
    #[serde(alias = "json")]
    GenericJson,
    CodexJson,
}

/// A string, or a number or truth value that stands for its spelling.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Word(pub String);

/// A list of arguments, or a string that is one.
#[derive(Default, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Words(pub Vec<String>);

impl Agent {
    pub(crate) fn can_resume(&self) -> bool {
        !self.entry.resume_args.0.is_empty()
    }

    pub(crate) fn can_be_read_only(&self) -> bool {
        !self.entry.read_only_args.0.is_empty()
    }

    /// Read-only, it starts outside the project, and is taken to have no shell.
    pub(crate) fn starts_outside_project(&self) -> bool {
        self.entry.read_only_folder.is_some()
    }

    /// Whether it is told the answer's path, and so may write there itself.
    pub(crate) fn is_told_output(&self) -> bool {
        self.entry.mentions("{output}")
    }

    /// The access that it has when it is asked to run with `access`.
    pub(crate) fn effective<'a>(&self, access: &'a Access) -> &'a Access {
        match access {
            Access::Usual if self.entry.default_full_auto => &Access::FullAuto,
            access => access,
        }
    }

    pub(super) fn is_claude(&self) -> bool {
        self.built_in && self.name == "claude-code"
    }

    /// An entry of the user's counts too, if it runs `codex exec --json`.
    pub(super) fn is_codex(&self) -> bool {
        let runs_codex = Path::new(&self.entry.command).ends_with(Client::Codex.key());
        self.entry.output_mode == OutputMode::CodexJson && (self.built_in || runs_codex)
    }
}

impl Entry {
    pub(super) fn parse(mut entry: Value) -> Result<Self, String> {
        if let Some(keys) = entry.as_object_mut() {
            keys.retain(|_, value| !value.is_null() && value != "");
        }
        let parsed = Self::deserialize(&entry).map_err(|error| {
            // serde does not say which key it was reading, so each is tried alone.
            let keys = entry.as_object().into_iter().flatten();
            let mut bad = keys.filter(|&(key, value)| {
                Self::deserialize(serde_json::json!({key: value})).is_err()
            });
            bad.next().map_or(error.to_string(), |(key, _)| format!("{key}: {error}"))
        })?;
        if parsed.command.trim().is_empty() {
            return Err("it has no command".to_owned());
        }
        Ok(parsed)
    }

    pub(super) fn mentions(&self, placeholder: &str) -> bool {
        let lists = [
            &self.new_args,
            &self.resume_args,
            &self.model_args,
            &self.reasoning_args,
            &self.read_only_args,
            &self.sandbox_args,
            &self.full_auto_args,
        ];
        let words = lists.into_iter().chain(&self.prompt_args).flat_map(|words| &words.0);
        let variables = self.environment.values().chain(self.environment_files.values());
        words.chain(variables.map(|Word(word)| word)).any(|word| word.contains(placeholder))
    }
}

impl TryFrom<Value> for Word {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(_) | Value::Bool(_) => Ok(Self(value.to_string())),
            _ => Err("expected a string".to_owned()),
        }
    }
}

impl TryFrom<Value> for Words {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let values = if let Value::Array(values) = value { values } else { vec![value] };
        values
            .into_iter()
            .map(|value| Ok(Word::try_from(value)?.0))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

fn truth<'de, D: Deserializer<'de>>(value: D) -> Result<bool, D::Error> {
    let word = Word::deserialize(value)?.0.to_ascii_lowercase();
    Ok(matches!(&*word, "true" | "1" | "yes" | "on"))
}

fn regex<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Regex>, D::Error> {
    let regex = RegexBuilder::new(&String::deserialize(value)?).multi_line(true).crlf(true).build();
    regex.map(Some).map_err(D::Error::custom)
}
