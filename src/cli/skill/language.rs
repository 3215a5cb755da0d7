//! `casefile skill lang`: the reply language, kept in cli-collaboration's own file.

use std::path::Path;
use std::process::ExitCode;

use serde_json::{Map, Value};

use crate::cli::{Context, print};
use crate::files::{self, Access};
use crate::{Error, Result};

const KEY: &str = "language";
const NOT_SET: u8 = 3;

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Print the language, or exit with 3 if none is chosen
    Get,
    /// Choose a language unless one is chosen, and print the one in force
    Set {
        /// A code or a name, such as zh or Italiano
        #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
        language: String,
        /// Replace an earlier choice
        #[arg(long)]
        force: bool,
    },
}

pub(super) fn run(action: Action, context: &Context) -> Result<ExitCode> {
    let base = context.path_var("XDG_CONFIG_HOME").unwrap_or_else(|| context.home.join(".config"));
    let path = base.join("cli-collaboration/config.json");
    let mut settings = read(&path)?;
    let chosen = settings.get(KEY).and_then(Value::as_str).filter(|it| !it.is_empty());
    let language = match (action, chosen) {
        (Action::Get, None) => return Ok(ExitCode::from(NOT_SET)),
        (Action::Get | Action::Set { force: false, .. }, Some(chosen)) => chosen.to_owned(),
        (Action::Set { language, .. }, _) => {
            settings.insert(KEY.into(), language.clone().into());
            let text = format!("{:#}\n", Value::Object(settings));
            files::write_atomically(&path, text.as_bytes(), Access::Private)?;
            language
        }
    };
    print::out(format!("{language}\n")).map(|()| ExitCode::SUCCESS)
}

fn read(path: &Path) -> Result<Map<String, Value>> {
    if !path.exists() {
        return Ok(Map::new());
    }
    serde_json::from_str(&files::read_text(path, files::MB)?)
        .map_err(|cause| Error::at(path, cause.line(), "not a JSON object"))
}
