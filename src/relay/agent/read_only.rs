//! Closes the ways in which a user's own settings would let a read-only client write.

use std::path::Path;

use serde_json::{Map, Value, json};
use tempfile::TempPath;

use super::command::stash;
use super::{Grants, Host};
use crate::Result;
use crate::relay::text::read_json;

/// The keys of Claude Code's settings without which it might not reach its model.
const SIGN_IN: [&str; 6] =
    ["env", "model", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"];

/// What a built-in agent needs after its `readOnlyArgs`.
pub(super) fn further_args(
    agent: &str,
    grants: &Grants,
    workspace: &Path,
    host: &Host,
    scratch: &mut Vec<TempPath>,
) -> Result<Vec<String>> {
    if agent == "codex" {
        // An `allow` rule, or a request that is approved, runs a command outside the sandbox.
        let args = ["--ignore-rules", "-c", "approval_policy=\"never\""];
        return Ok(args.map(str::to_owned).into());
    }
    let settings = claude_settings(&host.claude_home, workspace)?;
    // Written with `=`, a flag that takes many values cannot take the prompt.
    let mut args = vec![format!("--settings={}", stash(&settings.to_string(), scratch)?)];
    args.extend(grants.folders.iter().map(|folder| format!("--add-dir={}", folder.display())));
    args.extend(grants.commands.iter().map(|words| format!("--allowedTools=Bash({words}:*)")));
    Ok(args)
}

/// An `allow` rule holds in every permission mode, so Claude Code is told to load no settings
/// file. This gives it back the user's sign-in, and every `deny` rule.
fn claude_settings(home: &Path, workspace: &Path) -> Result<Value> {
    let read = |path: &Path| if path.is_file() { read_json(path) } else { Ok(Value::Null) };
    let user = read(&home.join("settings.json"))?;
    let shared = read(&workspace.join(".claude/settings.json"))?;
    let local = read(&workspace.join(".claude/settings.local.json"))?;
    let denied = [&user, &shared, &local].map(|file| file["permissions"]["deny"].as_array());
    let denied: Vec<_> = denied.into_iter().flatten().flatten().collect();
    let sign_in = SIGN_IN.iter().filter_map(|&key| Some((key.to_owned(), user.get(key)?.clone())));
    let mut settings: Map<_, _> = sign_in.collect();
    settings.insert("permissions".to_owned(), json!({"deny": denied}));
    Ok(settings.into())
}
