//! The list of changed files, and their diffs.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{left_out, or_none, origins};
use crate::bundle::render::markdown::{self, Block, INLINE, code, short};
use crate::bundle::render::plan::Plan;
use crate::bundle::render::say;
use crate::bundle::select::{File, FileState, Selection};
use crate::trace::Id;
use crate::wording::counted;
use crate::{Language, Redacted};

/// Every changed file: one a line if there is room, else by ever larger folders.
pub(crate) fn changed(selection: &Selection, plan: &Plan, language: Language) -> String {
    let files: Vec<_> =
        selection.changes.files.iter().filter(|file| file.state != FileState::MovedAway).collect();
    let names: usize =
        files.iter().map(|file| selection.texts[file.label].length.min(INLINE) + 5).sum();
    if names <= plan.file_list {
        let detailed: String =
            files.iter().map(|file| file_line(selection, file, language)).collect();
        let named =
            || files.iter().map(|it| format!("- {}\n", selection.inline(it.label))).collect();
        let lines = if detailed.len() <= plan.file_list { detailed } else { named() };
        return or_none(lines, language);
    }
    let mut by_folder = (1..=6).rev().map(|depth| folder_lines(selection, &files, depth, language));
    by_folder
        .find(|lines| lines.len() <= plan.file_list)
        .unwrap_or_else(|| left_out(files.len(), None, language))
}

fn file_line(selection: &Selection, file: &File, language: Language) -> String {
    const CITED: usize = 6;
    let mut line = format!("- {} ", selection.inline(file.label));
    line += &match file.state {
        FileState::Added => say!(language, "added", "新增"),
        FileState::Untracked => say!(language, "untracked", "未跟踪"),
        FileState::Modified => say!(language, "modified", "修改"),
        FileState::Deleted => say!(language, "deleted", "删除"),
        FileState::MovedAway => say!(language, "renamed", "已改名"),
        FileState::NotInDiff => {
            say!(language, "edited, but not in the diff", "已编辑，但不在 diff 中")
        }
        FileState::Renamed { from } => {
            let from = selection.inline(from);
            say!(language, "renamed from {from}", "改名自 {from}")
        }
    };
    line += &size(file.added, file.removed);
    if !file.ids.is_empty() {
        let skipped = file.ids.len().saturating_sub(CITED);
        let ids: Vec<_> = file.ids[skipped..].iter().map(Id::to_string).collect();
        line += &format!(" · {}{}", if skipped > 0 { "… " } else { "" }, ids.join(", "));
    }
    line + "\n"
}

fn size(added: usize, removed: usize) -> String {
    if added + removed > 0 { format!(" +{added} −{removed}") } else { String::new() }
}

fn folder_lines(
    selection: &Selection,
    files: &[&File],
    depth: usize,
    language: Language,
) -> String {
    let mut folders = BTreeMap::<&str, Vec<&File>>::new();
    for file in files {
        let path = &*selection.texts[file.label].head;
        let slashes = path.match_indices('/').filter(|(at, _)| *at > 0);
        let end = slashes.take(depth).last().map_or(0, |(at, _)| at + 1);
        folders.entry(&path[..end]).or_default().push(file);
    }
    let line = |(folder, files): (&str, Vec<&File>)| {
        if let [only] = files[..] {
            return file_line(selection, only, language);
        }
        let name = if folder.is_empty() {
            "`./`".to_owned()
        } else {
            code(&selection.texts[files[0].label].head.slice(0..folder.len()))
        };
        let count = files.len();
        let size =
            size(files.iter().map(|it| it.added).sum(), files.iter().map(|it| it.removed).sum());
        say!(language, "- {name} {count} files{size}\n", "- {name} {count} 个文件{size}\n")
    };
    folders.into_iter().map(line).collect()
}

/// The files whose diff the page has no room for.
pub(crate) fn files_without_diff<'a>(
    selection: &'a Selection,
    plan: &Plan,
) -> impl Iterator<Item = &'a File> {
    selection.changes.files.iter().filter(|file| {
        let has_diff =
            if file.repo.is_some() { file.state.is_in_diff() } else { !file.hunks.is_empty() };
        has_diff && !file.hunks.iter().any(|&key| plan.shows(key))
    })
}

pub(crate) fn diff(selection: &Selection, plan: &Plan, language: Language) -> String {
    let mut quoted = FxHashSet::default();
    let mut blocks = |repo: Option<usize>| -> String {
        let mut files: Vec<_> =
            selection.changes.files.iter().filter(|file| file.repo == repo).collect();
        files.sort_by_key(|file| file.rank);
        let block = |file: &File| {
            let diff = file_diff(selection, plan, file, language)?;
            Some(origins::reasons(selection, plan, file, &mut quoted, language) + &diff)
        };
        files.into_iter().filter_map(block).collect()
    };
    let said = selection.rationale.iter().filter(|&&(_, key)| plan.shows(key));
    let said: String = said
        .map(|&(id, key)| format!("- [{id}] {}\n", short(&selection.texts[key], plan.room(key))))
        .collect();
    let lead = say!(language, "The agent said of this change:\n", "代理对这次改动的说法：\n");
    let mut parts = Vec::from_iter((!said.is_empty()).then(|| lead + &said));
    for index in 0..selection.changes.repos.len() {
        let (lead, blocks) = (repo_lead(selection, index, language), blocks(Some(index)));
        parts.extend((index < plan.repos || !blocks.is_empty()).then(|| lead + &blocks));
    }
    let rebuilt = blocks(None);
    if !rebuilt.is_empty() {
        let label = say!(
            language,
            "Rebuilt from the log's edits, with no repository to confirm it; shell edits are missing:\n",
            "以下由日志中的编辑重建（rebuilt），没有仓库可供核实；不含 shell 造成的改动：\n"
        );
        parts.push(label + &rebuilt);
    }
    let count = files_without_diff(selection, plan).count();
    if count > 0 {
        let files = counted(count, "file");
        parts.push(say!(
            language,
            "The hunks of {files} are left out; `casefile show BUNDLE PATH` prints them.\n",
            "{count} 个文件的 diff 未列出；可用 `casefile show BUNDLE PATH` 查看。\n"
        ));
    }
    or_none(parts.join("\n"), language)
}

/// What a repository's diff runs from and to, and the remarks on it.
fn repo_lead(selection: &Selection, index: usize, language: Language) -> String {
    let (repo, files) = (&selection.changes.repos[index], &selection.changes.files);
    let root = selection.inline(repo.root);
    let start = repo
        .start
        .as_ref()
        .map_or_else(|| say!(language, "the empty tree", "空树"), |hash| format!("`{hash:.10}`"));
    let is_unchanged =
        !files.iter().any(|file| file.repo == Some(index) && file.state.is_in_diff());
    let end = repo.end.as_ref().map_or_else(
        || say!(language, "the working tree", "工作区"),
        |hash| format!("`{hash:.10}`"),
    );
    let lead = match is_unchanged {
        true => say!(
            language,
            "In {root}, {end} equals {start}.\n",
            "{root} 的{end}与 {start} 相同。\n"
        ),
        false => {
            say!(language, "In {root}, from {start} to {end}:\n", "{root}，从 {start} 到{end}：\n")
        }
    };
    let remark = |&key| format!("- ({})\n", markdown::prose(&selection.texts[key].head));
    lead + &String::from_iter(repo.remarks.iter().map(remark))
}

fn file_diff(
    selection: &Selection,
    plan: &Plan,
    file: &File,
    language: Language,
) -> Option<String> {
    let shown: Vec<_> = file.hunks.iter().filter(|&&key| plan.shows(key)).collect();
    shown.first()?;
    let (label, nothing) = (&selection.texts[file.label].head, &Redacted::default());
    let header = |block: Block, sign: &str, tree: &str, path: &Redacted| {
        let tree = if path.starts_with('/') || path.starts_with("~/") { "" } else { tree };
        block.line(&format!("{sign} {tree}"), path)
    };
    let mut block = Block::new("diff");
    block = match file.state {
        FileState::Added | FileState::Untracked => block.line("--- /dev/null", nothing),
        FileState::Renamed { from } => header(block, "---", "a/", &selection.texts[from].head),
        _ => header(block, "---", "a/", label),
    };
    block = match file.state {
        FileState::Deleted => block.line("+++ /dev/null", nothing),
        _ => header(block, "+++", "b/", label),
    };
    let name = markdown::quoted(label);
    let unseen = if file.repo.is_none() { file.ids.len().saturating_sub(shown.len()) } else { 0 };
    if unseen > 0 {
        let edits = counted(unseen, "edit");
        let note = say!(
            language,
            "[… {edits} not shown: casefile show BUNDLE {name}]",
            "[… {unseen} 次编辑未列出：casefile show BUNDLE {name}]"
        );
        block = block.line(&note, nothing);
    }
    for &key in shown {
        block = block.clip("", &selection.texts[key].mostly_start(plan.room(key)), &name);
    }
    Some(block.finish())
}
