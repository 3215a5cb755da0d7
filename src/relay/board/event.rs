//! One line of an item's log.

use std::fmt;
use std::path::PathBuf;

use chrono::{SecondsFormat, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::relay::json::{json_fault, to_ascii};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Kind {
    Task,
    Consult,
    Review,
}

/// An event's type and payload.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event_type", content = "payload", rename_all = "snake_case")]
pub(crate) enum Action {
    #[serde(rename = "item_created")]
    Created {
        kind: Kind,
        title: String,
        body: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "if_path")]
        bundle: Option<PathBuf>,
        /// Absent from consult-cli's items, and from older ones.
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "if_path")]
        project: Option<PathBuf>,
        /// What `casefile review` recorded, in a form that it alone reads.
        #[serde(default, skip_serializing_if = "Value::is_null")]
        review: Value,
    },
    Handoff {
        /// Kept for other readers; the event's actor says the same.
        #[serde(skip_deserializing)]
        from: String,
        to: String,
        summary: Option<String>,
        /// Replaces the item's bundle.
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "if_path")]
        bundle: Option<PathBuf>,
    },
    Claimed {},
    NoteAdded {
        body: String,
        #[serde(default, skip_serializing_if = "Value::is_null")]
        review: Value,
    },
    Closed {
        summary: Option<String>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Event {
    /// RFC 3339, if the writer kept to the format.
    pub timestamp: Option<String>,
    pub actor: String,
    pub action: Action,
    /// The whole line, unknown keys included.
    pub stored: Value,
}

impl Action {
    pub(crate) fn handoff(from: &str, to: String, summary: Option<String>) -> Self {
        Self::Handoff { from: from.to_owned(), to, summary, bundle: None }
    }
}

impl Event {
    pub(super) fn new(item_id: &str, actor: &str, action: Action) -> Self {
        let timestamp = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, false);
        let tagged = json!(action);
        let stored = json!({
            "event_id": Uuid::new_v4().to_string(),
            "item_id": item_id,
            "event_type": tagged["event_type"],
            "timestamp": timestamp,
            "actor": actor,
            "payload": tagged["payload"],
        });
        Self { timestamp: Some(timestamp), actor: actor.to_owned(), action, stored }
    }

    /// Reads a line, or says what is wrong with it.
    pub(super) fn parse(line: &[u8]) -> Result<Self, String> {
        let stored: Value = serde_json::from_slice(line).map_err(|error| json_fault(&error))?;
        let demand = |holds: bool, fault: &str| holds.then_some(()).ok_or(fault.to_owned());
        demand(stored.is_object(), "an event must be a JSON object")?;
        demand(stored["event_type"].is_string(), "`event_type` must be a string")?;
        demand(stored["payload"].is_object(), "`payload` must be an object")?;
        let actor = stored["actor"].as_str().ok_or("`actor` must be a string")?.to_owned();
        let action = Action::deserialize(&stored).map_err(|error| json_fault(&error))?;
        let filled = |text: &str| !text.trim().is_empty();
        match &action {
            Action::Created { title, .. } => demand(filled(title), "`title` is blank")?,
            Action::Handoff { to, .. } => demand(filled(to), "`to` is blank")?,
            Action::NoteAdded { body, .. } => demand(filled(body), "`body` is blank")?,
            Action::Claimed {} | Action::Closed { .. } => {}
        }
        let timestamp = stored["timestamp"].as_str().map(str::to_owned);
        Ok(Self { timestamp, actor, action, stored })
    }

    pub(super) fn to_line(&self) -> String {
        to_ascii(&self.stored.to_string()) + "\n"
    }

    pub(crate) fn id(&self) -> &Value {
        &self.stored["event_id"]
    }
}

/// Who did what, as one entry of a timeline. It may span lines.
impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (deed, text) = match &self.action {
            Action::Created { kind, title, .. } => (format!("created {kind}"), Some(title)),
            Action::Handoff { to, summary, .. } => {
                (format!("handed off to {to}"), summary.as_ref())
            }
            Action::Claimed {} => ("claimed the item".to_owned(), None),
            Action::NoteAdded { body, .. } => ("noted".to_owned(), Some(body)),
            Action::Closed { summary } => ("closed".to_owned(), summary.as_ref()),
        };
        write!(f, "{} {deed}", self.actor)?;
        text.map_or(Ok(()), |text| write!(f, " — {text}"))
    }
}

/// Another tool may use the key for something else, which must not make the item unreadable.
fn if_path<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<PathBuf>, D::Error> {
    Ok(Value::deserialize(value)?.as_str().map(PathBuf::from))
}
