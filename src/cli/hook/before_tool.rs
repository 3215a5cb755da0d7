//! Before a tool runs: deny an edit outside the lane, and ask before a banned git command.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::Answer;
use crate::cli::Context;
use crate::lanes::{self, Conflict, FILE_NAME};
use crate::shell::{self, Effects, FileWrite};
use crate::{Result, files, handover};

/// How many files on disk a folder or a glob in a command is taken to stand for.
const EXPANSION_LIMIT: usize = 20_000;
const CONFLICTS_SHOWN: usize = 10;

#[derive(Deserialize)]
pub(super) struct Call {
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
}

/// A path that a call is about to change.
#[derive(Clone)]
struct Target {
    path: PathBuf,
    is_removed: bool,
}

impl Call {
    pub(super) fn judge(&self, agent: &str, context: &Context) -> Answer {
        let input = |key: &str| self.tool_input[key].as_str();
        let written = |path| Target { path: context.resolve(Path::new(path)), is_removed: false };
        let file = |key| Vec::from_iter(input(key).map(written));
        let (targets, effects) = match self.tool_name.as_str() {
            "Edit" | "MultiEdit" | "Write" => (file("file_path"), Effects::default()),
            "NotebookEdit" => (file("notebook_path"), Effects::default()),
            "Bash" => {
                let effects = shell::analyse(input("command").unwrap_or_default());
                let targets = effects.writes.iter().flat_map(|write| targets_of(write, context));
                (targets.collect(), effects)
            }
            _ => return Answer::Silence,
        };
        let (mut conflicts, mut failure) = (Vec::new(), None);
        for (handoff, targets) in by_handoff(targets, context) {
            match conflicts_under(&handoff, &targets, agent) {
                Ok(found) => conflicts.extend(found),
                Err(error) => failure = Some(error),
            }
        }
        let question = || question(&effects, context).map(Answer::Ask);
        let answer = denial(conflicts).map(Answer::Deny).or_else(question);
        answer.or(failure.map(Answer::Warn)).unwrap_or(Answer::Silence)
    }
}

/// What a write names, by itself or by a glob.
fn targets_of(write: &FileWrite, context: &Context) -> Vec<Target> {
    let path = context.resolve(Path::new(&write.path));
    // Only the disk tells that `cp a b` writes into `b`, where any name meets a pattern like `b/*`.
    if !write.deletes && path.is_dir() {
        return [path.join("*"), path].map(|path| Target { path, is_removed: false }).into();
    }
    let is_glob = shell::paths::is_glob(&write.path) && !path.exists();
    // Brackets are more often part of a name, as in `app/[id]`, than a class.
    let pattern = path.to_string_lossy().replace('[', "[[]");
    let like_a_shell =
        glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let matches = is_glob.then(|| glob::glob_with(&pattern, like_a_shell).ok()).flatten();
    let paths = [path].into_iter().chain(matches.into_iter().flatten().flatten());
    paths.take(EXPANSION_LIMIT).map(|path| Target { path, is_removed: write.deletes }).collect()
}

impl Target {
    /// A write changes the file at the far end of a symbolic link. A removal takes only the link.
    fn behind_links(&self) -> Option<Self> {
        let resolve = |part: &Path| {
            let rest = self.path.strip_prefix(part).ok()?;
            Some(files::normalise(&part.canonicalize().ok()?.join(rest)))
        };
        let path = self.path.ancestors().skip(usize::from(self.is_removed)).find_map(resolve)?;
        (path != self.path).then_some(Self { path, ..*self })
    }

    /// The path, and all that goes with it if it is a folder that is removed.
    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let depth = if self.is_removed { usize::MAX } else { 0 };
        let walk = walkdir::WalkDir::new(&self.path).follow_root_links(false).max_depth(depth);
        let contents = walk.into_iter().flatten().skip(1).map(|entry| entry.path().to_owned());
        [self.path.clone()].into_iter().chain(contents.take(EXPANSION_LIMIT))
    }
}

/// A target answers to the session's handoff file and to the one nearest to itself.
fn by_handoff(targets: Vec<Target>, context: &Context) -> BTreeMap<PathBuf, Vec<Target>> {
    let started_in = context.path_var("CLAUDE_PROJECT_DIR");
    let session = started_in.iter().chain([&context.cwd]).filter_map(|folder| lanes::find(folder));
    let session: Vec<_> = session.collect();
    let mut governed = BTreeMap::<_, Vec<_>>::new();
    for target in targets.into_iter().flat_map(|it| [it.behind_links(), Some(it)]).flatten() {
        let handoffs = session.iter().cloned().chain(lanes::find(&target.path));
        for handoff in handoffs.collect::<BTreeSet<_>>() {
            governed.entry(handoff).or_default().push(target.clone());
        }
    }
    governed
}

fn conflicts_under(handoff: &Path, targets: &[Target], agent: &str) -> Result<Vec<Conflict>> {
    let root = handoff.parent().unwrap_or(handoff);
    let in_project = |target: &Target| {
        let path = root.join(lanes::locate(root, &target.path));
        Target { path: files::normalise(&path), ..*target }
    };
    // Every agent may edit the handoff file, also to mend it.
    let targets: Vec<_> = targets.iter().map(in_project).filter(|it| it.path != handoff).collect();
    if targets.is_empty() {
        return Ok(Vec::new());
    }
    let ownership = lanes::read(handoff)?;
    let paths = targets.iter().flat_map(Target::files).map(|path| lanes::relative(root, &path));
    Ok(paths.flat_map(|path| ownership.conflicts(&path, agent)).collect())
}

fn denial(conflicts: Vec<Conflict>) -> Option<String> {
    let mut lines: Vec<_> = conflicts.iter().map(|it| format!("conflict: {it}")).collect();
    lines.sort();
    lines.dedup();
    let lines = handover::capped(lines, CONFLICTS_SHOWN).join("\n");
    (!conflicts.is_empty()).then(|| {
        format!(
            "{FILE_NAME} forbids this edit.\n{lines}\nDo not work around it. \
            Tell the user the file, its owner and the risk, and wait for an answer."
        )
    })
}

fn question(effects: &Effects, context: &Context) -> Option<String> {
    let is_shared = || {
        lanes::find(&context.cwd).is_some()
            || context.project_root().join(handover::FOLDER_NAME).is_dir()
    };
    let staging = effects.blanket_staging.iter().filter(|_| is_shared());
    let hazards = effects.destructive.iter().chain(staging);
    let mut risks: Vec<_> = hazards.map(|it| format!("`{}` {}", it.form, it.description)).collect();
    if risks.is_empty() && effects.stashed.is_some() {
        risks.push("this `git stash` command may bring back another agent's changes".to_owned());
    }
    risks.dedup();
    (!risks.is_empty()).then(|| format!("{}. Allow it only if you want that.", risks.join("; ")))
}
