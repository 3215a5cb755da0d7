//! Starts a read-only agent outside the project.
//!
//! Whatever their flags, most clients run or write something on behalf of the project in which
//! they start. From a folder of casefile's, the project is only files to read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use super::entry::Agent;
use super::request::{Host, Request};
use crate::files::{self, Access::Private};
use crate::{Error, Result};

/// The folder, made ready with `contents`. It stays the same, as a client finds a session by it.
pub(super) fn folder(
    agent: &Agent,
    contents: &BTreeMap<String, Value>,
    request: &Request,
    host: &Host,
) -> Result<PathBuf> {
    let name = &agent.name;
    if request.old_access_may_differ {
        let message =
            format!("{name} would go back to that session's folder, and not be read-only");
        return Err(Error::new(message).with_hint("pass --new-session"));
    }
    let plain = name.replace(|c: char| !c.is_alphanumeric(), "-");
    let folder = files::real_path(&host.state_dir.join("read-only").join(plain));
    let workspace = files::real_path(request.workspace);
    let project = files::project_root(&workspace);
    let is_users_own =
        std::env::home_dir().is_some_and(|it| files::real_path(&it).starts_with(project));
    if folder.starts_with(project) && !is_users_own {
        let message =
            format!("{name} is not read-only in {}, which is in the project", folder.display());
        return Err(Error::new(message).with_hint("set XDG_STATE_HOME to a folder outside it"));
    }
    std::fs::create_dir_all(&folder).map_err(|cause| Error::io("make", &folder, cause))?;
    for (file, contents) in contents {
        let text = contents.as_str().map_or_else(|| contents.to_string(), str::to_owned);
        files::write_atomically(&folder.join(file), text.as_bytes(), Private)?;
    }
    Ok(folder)
}
