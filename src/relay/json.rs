//! JSON that describes agents, or passes between them.

use std::fmt::Write;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result, files};

const SETTINGS_LIMIT: u64 = 16 * files::MB;

/// The one table of the command lines with which `ask`, `review` and the board start an agent.
pub(super) fn built_in_agents<T: DeserializeOwned>() -> T {
    let table = include_str!("../../templates/relay/agents.json");
    serde_json::from_str(table).expect("the built-in agents are valid")
}

/// Reads a JSON file. A fault is reported with its line.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&files::read_text(path, SETTINGS_LIMIT)?)
        .map_err(|error| Error::at(path, error.line().max(1), json_fault(&error)))
}

/// What serde says is wrong, without the position that it appends.
pub(super) fn json_fault(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(fault, _)| fault).to_owned()
}

/// Calls `change` on every string in a JSON value. Keys are left alone.
pub(crate) fn each_string(value: &mut Value, change: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|it| each_string(it, change)),
        _ => {}
    }
}

/// The same JSON with everything beyond printable ASCII written as `\uXXXX`.
pub(crate) fn to_ascii(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => ascii.push(byte.into()),
            _ => write!(ascii, "\\u{unit:04x}").unwrap_or_default(),
        }
    }
    ascii
}
