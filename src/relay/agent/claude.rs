//! Holds Claude Code to reading, and to what the user lets it read.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::request::Grants;
use crate::relay::json::read_json;
use crate::{Result, files, repo};

/// The user's settings that say which model is reached, and how. None of them grants anything.
const KEPT: [&str; 8] = [
    "env",
    "model",
    "modelSettings",
    "effortLevel",
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
];
const PROJECT_FILES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];
/// The tools whose rules hold a path. `Bash(/usr/bin/ssh *)` holds a command.
const FILE_TOOLS: [&str; 4] = ["Read", "Edit", "Grep", "Glob"];

/// What follows the entry's `readOnlyArgs`.
pub(super) fn read_only_args(settings_file: &str, grants: &Grants) -> Vec<String> {
    // Written with `=`, a flag that takes many values cannot take the prompt.
    let mut args = vec![format!("--settings={settings_file}")];
    args.extend(grants.folders.iter().map(|folder| format!("--add-dir={}", folder.display())));
    args.extend(grants.commands.iter().map(|words| format!("--allowedTools=Bash({words}:*)")));
    args
}

/// An `allow` rule holds in every permission mode, so Claude Code is told to load no settings
/// file. These give it back the user's sign-in, and all that it is not to do.
pub(super) fn read_only_settings(home: &Path, workspace: &Path) -> Result<String> {
    let read = |path: PathBuf| if path.is_file() { read_json(&path) } else { Ok(Value::Null) };
    let user = read(home.join("settings.json"))?;
    let mut denied = denials(&user, &[home]);
    let workspace = files::real_path(workspace);
    // Claude Code also takes rules from these, and anchors them where it starts.
    let root = files::repository_around(&workspace).map(Path::to_owned);
    let checkout = root.as_deref().map(repo::project_of);
    for folder in [&workspace].into_iter().chain(&root).chain(&checkout) {
        for file in PROJECT_FILES {
            denied.extend(denials(&read(folder.join(file))?, &[&workspace, folder]));
        }
    }
    denied.sort();
    denied.dedup();
    let kept = KEPT.iter().filter_map(|&key| Some((key.to_owned(), user.get(key)?.clone())));
    let mut settings: Map<_, _> = kept.collect();
    settings.insert("permissions".to_owned(), json!({"deny": denied}));
    Ok(Value::from(settings).to_string())
}

/// Nobody is there to be asked, so an `ask` rule denies too.
fn denials(settings: &Value, anchors: &[&Path]) -> Vec<String> {
    let lists = ["deny", "ask"].map(|list| settings["permissions"][list].as_array());
    let rules = lists.into_iter().flatten().flatten().filter_map(Value::as_str);
    rules.flat_map(|rule| anchors.iter().map(|folder| anchored(rule, folder))).collect()
}

/// `Read(/x)` starts at the place of its settings file. `Read(//x)` means the same in any file.
fn anchored(rule: &str, folder: &Path) -> String {
    match rule.split_once("(/") {
        Some((tool, path)) if FILE_TOOLS.contains(&tool) && !path.starts_with('/') => {
            // A backslash does not make these literal there, but `?` matches each of them.
            let folder = folder.to_string_lossy().replace(['[', ']', '*', '\\'], "?");
            format!("{tool}(/{}/{path}", folder.trim_end_matches('/'))
        }
        _ => rule.to_owned(),
    }
}
