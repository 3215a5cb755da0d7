//! The evidence sections of the page, each as Markdown.

use std::collections::BTreeMap;

use super::budget::Plan;
use super::changes::{Anchors, File, State};
use super::hints::Fate;
use super::markdown::{self, Block, INLINE, code, short};
use super::material::{Material, Refused, Said};
use super::{counted, say};
use crate::Language;
use crate::trace::{Id, PromptKind, Step};

/// Starts each line that names a log, so that `refresh` can find them among the author's own.
pub(super) const LOG_LINE: &str = "- log: ";
const LISTED_LOGS: usize = 4;

pub(super) fn none(language: Language) -> String {
    say!(language, "None.\n", "无。\n")
}

fn or_none(text: String, language: Language) -> String {
    if text.is_empty() { none(language) } else { text }
}

fn left_out(count: usize, first: Option<Id>, language: Language) -> String {
    match (count, first) {
        (0, _) => String::new(),
        (_, Some(id)) => say!(
            language,
            "- … {count} more left out; `casefile show BUNDLE {id}` prints one.\n",
            "- … 另有 {count} 项未列出；可用 `casefile show BUNDLE {id}` 查看。\n"
        ),
        (_, None) => say!(
            language,
            "- … {count} more left out; `--format json` lists all.\n",
            "- … 另有 {count} 项未列出；`--format json` 列出全部。\n"
        ),
    }
}

pub(super) fn rewound(step: &Step, language: Language) -> String {
    if step.rewound { say!(language, " · rewound", " · 已回退") } else { String::new() }
}

fn said<Kind>(material: &Material, plan: &Plan, said: &Said<Kind>, remark: String) -> String {
    let Said { step: Step { id, .. }, text, .. } = said;
    let block =
        Block::new("text").clip("", &material.texts[*text].ends(plan.room(*text)), id).finish();
    format!("- **{id}**{remark}\n{block}")
}

/// What the user said, with the calls that the user refused, in order.
pub(super) fn goal(material: &Material, plan: &Plan, language: Language) -> String {
    let (shown, hidden): (Vec<_>, Vec<_>) =
        material.prompts.items.iter().partition(|prompt| plan.shows(prompt.text));
    let prompt = |prompt: &&Said<PromptKind>| {
        let kind = match prompt.kind {
            PromptKind::Typed => String::new(),
            PromptKind::MidTurn => say!(language, " · typed mid-turn", " · 执行中输入"),
            PromptKind::Answer => say!(language, " · answer to a question", " · 对提问的回答"),
        };
        (prompt.step.order, said(material, plan, prompt, kind + &rewound(&prompt.step, language)))
    };
    let refusal = |Refused { step, call, reason, .. }: &Refused| {
        let (id, call) = (step.id, short(&material.texts[*call], plan.room(*call).min(INLINE)));
        let label = say!(
            language,
            "- **{id}** the user refused {call}\n",
            "- **{id}** 用户拒绝了 {call}\n"
        );
        let reason = (plan.shows(*reason) && material.texts[*reason].length > 0).then(|| {
            Block::new("text")
                .clip("", &material.texts[*reason].ends(plan.room(*reason)), id)
                .finish()
        });
        (step.order, label + &reason.unwrap_or_default())
    };
    let refusals = material
        .refusals
        .items
        .iter()
        .filter(|refusal| refusal.by_user && plan.shows(refusal.call));
    let mut entries: Vec<_> = shown.iter().map(prompt).chain(refusals.map(refusal)).collect();
    entries.sort_by_key(|(order, _)| *order);
    let rest = left_out(
        material.prompts.total - shown.len(),
        hidden.last().map(|prompt| prompt.step.id),
        language,
    );
    or_none(entries.into_iter().map(|(_, entry)| entry).chain([rest]).collect(), language)
}

pub(super) fn statements(material: &Material, plan: &Plan, language: Language) -> String {
    let all = &material.statements.items;
    let closing = all.last().filter(|_| material.has_closing).map(|last| last.step.id);
    let (shown, hidden): (Vec<_>, Vec<_>) =
        all.iter().partition(|statement| plan.shows(statement.text));
    let entry = |statement: &&Said<()>| {
        let remark = if closing == Some(statement.step.id) {
            say!(language, " · closing", " · 结语")
        } else {
            String::new()
        };
        said(material, plan, statement, remark + &rewound(&statement.step, language))
    };
    let rest = left_out(
        material.statements.total - shown.len(),
        hidden.last().map(|statement| statement.step.id),
        language,
    );
    or_none([rest].into_iter().chain(shown.iter().map(entry)).collect(), language)
}

pub(super) fn examined(material: &Material, plan: &Plan, language: Language) -> String {
    let shown: Vec<_> = material.examined.items.iter().filter(|&&path| plan.shows(path)).collect();
    let lines = shown.iter().map(|&&path| format!("- {}\n", short(&material.texts[path], INLINE)));
    or_none(
        lines.chain([left_out(material.examined.total - shown.len(), None, language)]).collect(),
        language,
    )
}

pub(super) fn external(material: &Material, plan: &Plan, language: Language) -> String {
    let (shown, hidden): (Vec<_>, Vec<_>) =
        material.lookups.items.iter().partition(|lookup| plan.shows(lookup.request));
    let lines = shown.iter().map(|lookup| {
        let [tool, request] =
            [lookup.tool, lookup.request].map(|key| short(&material.texts[key], INLINE));
        let failed =
            if lookup.failed { say!(language, " · failed", " · 失败") } else { String::new() };
        format!("- **{}** {tool} {request}{failed}\n", lookup.step.id)
    });
    let rest = left_out(
        material.lookups.total - shown.len(),
        hidden.last().map(|lookup| lookup.step.id),
        language,
    );
    or_none(lines.chain([rest]).collect(), language)
}

/// Every changed file: one a line if there is room, else by ever larger folders.
pub(super) fn changed(material: &Material, plan: &Plan, language: Language) -> String {
    let files = &material.changes.files;
    let names: usize =
        files.iter().map(|file| material.texts[file.label].length.min(INLINE) + 5).sum();
    if names <= plan.file_list {
        let detailed: String =
            files.iter().map(|file| file_line(material, file, language)).collect();
        let named = || {
            files
                .iter()
                .map(|file| format!("- {}\n", short(&material.texts[file.label], INLINE)))
                .collect()
        };
        return or_none(
            if detailed.len() <= plan.file_list { detailed } else { named() },
            language,
        );
    }
    let by_folder = (1..=6).rev().map(|depth| folder_lines(material, depth, language));
    by_folder
        .into_iter()
        .find(|lines| lines.len() <= plan.file_list)
        .unwrap_or_else(|| left_out(files.len(), None, language))
}

fn file_line(material: &Material, file: &File, language: Language) -> String {
    const CITED: usize = 6;
    let mut line = format!("- {} ", short(&material.texts[file.label], INLINE));
    line += &match file.state {
        State::Added => say!(language, "added", "新增"),
        State::Untracked => say!(language, "untracked", "未跟踪"),
        State::Modified => say!(language, "modified", "修改"),
        State::Deleted => say!(language, "deleted", "删除"),
        State::NotInDiff => say!(language, "edited, but not in the diff", "已编辑，但不在 diff 中"),
        State::Renamed { from } => {
            let from = short(&material.texts[from], INLINE);
            say!(language, "renamed from {from}", "改名自 {from}")
        }
    };
    if file.added + file.removed > 0 {
        line += &format!(" +{} −{}", file.added, file.removed);
    }
    if !file.ids.is_empty() {
        let skipped = file.ids.len().saturating_sub(CITED);
        let ids: Vec<_> = file.ids[skipped..].iter().map(Id::to_string).collect();
        line += &format!(" · {}{}", if skipped > 0 { "… " } else { "" }, ids.join(", "));
    }
    line + "\n"
}

fn folder_lines(material: &Material, depth: usize, language: Language) -> String {
    let mut folders = BTreeMap::<&str, Vec<&File>>::new();
    for file in &material.changes.files {
        let path = &*material.texts[file.label].head;
        let end = path
            .match_indices('/')
            .filter(|(at, _)| *at > 0)
            .take(depth)
            .last()
            .map_or(0, |(at, _)| at + 1);
        folders.entry(&path[..end]).or_default().push(file);
    }
    let line = |(folder, files): (&str, Vec<&File>)| {
        if let [only] = files[..] {
            return file_line(material, only, language);
        }
        let name = if folder.is_empty() {
            "`./`".to_owned()
        } else {
            code(&material.texts[files[0].label].head.slice(0..folder.len()))
        };
        let (added, removed) = files
            .iter()
            .fold((0, 0), |(added, removed), file| (added + file.added, removed + file.removed));
        let (count, size) = (
            files.len(),
            if added + removed > 0 { format!(" +{added} −{removed}") } else { String::new() },
        );
        say!(language, "- {name} {count} files{size}\n", "- {name} {count} 个文件{size}\n")
    };
    folders.into_iter().map(line).collect()
}

/// The files whose diff the page has no room for.
pub(super) fn files_without_diff<'m>(
    material: &'m Material,
    plan: &Plan,
) -> impl Iterator<Item = &'m File> {
    material.changes.files.iter().filter(|file| {
        let has_diff = if file.repo.is_some() {
            file.state != State::NotInDiff
        } else {
            !file.hunks.is_empty()
        };
        has_diff && !file.hunks.iter().any(|&key| plan.shows(key))
    })
}

pub(super) fn diff(material: &Material, plan: &Plan, language: Language) -> String {
    let blocks = |repo: Option<usize>| -> String {
        let files = material.changes.files.iter().filter(|file| file.repo == repo);
        files.filter_map(|file| file_diff(material, plan, file, language)).collect()
    };
    let mut parts = Vec::new();
    for (index, repo) in material.changes.repos.iter().enumerate() {
        let root = short(&material.texts[repo.root], INLINE);
        let start = repo.start.as_ref().map_or_else(
            || say!(language, "the empty tree", "空树"),
            |hash| format!("`{hash:.10}`"),
        );
        let is_unchanged = !material
            .changes
            .files
            .iter()
            .any(|file| file.repo == Some(index) && file.state != State::NotInDiff);
        let mut lead = match is_unchanged {
            true => say!(
                language,
                "In {root}, the working tree equals {start}.\n",
                "{root} 的工作区与 {start} 相同。\n"
            ),
            false => say!(
                language,
                "In {root}, from {start} to the working tree:\n",
                "{root}，从 {start} 到工作区：\n"
            ),
        };
        lead.extend(
            repo.remarks
                .iter()
                .map(|&remark| format!("- ({})\n", markdown::prose(&material.texts[remark].head))),
        );
        parts.push(lead + &blocks(Some(index)));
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
    let count = files_without_diff(material, plan).count();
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

fn file_diff(material: &Material, plan: &Plan, file: &File, language: Language) -> Option<String> {
    let shown: Vec<_> = file.hunks.iter().filter(|&&key| plan.shows(key)).collect();
    shown.first()?;
    let (label, nothing) = (&material.texts[file.label].head, &Default::default());
    let side = |sign: &str, tree: &str, name: &str| {
        format!("{sign} {}", if name.starts_with('/') { "" } else { tree })
    };
    let block = match file.state {
        State::Added | State::Untracked => Block::new("diff").line("--- /dev/null", nothing),
        State::Renamed { from } => Block::new("diff")
            .line(&side("---", "a/", &material.texts[from].head), &material.texts[from].head),
        _ => Block::new("diff").line(&side("---", "a/", label), label),
    };
    let mut block = match file.state {
        State::Deleted => block.line("+++ /dev/null", nothing),
        _ => block.line(&side("+++", "b/", label), label),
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
    Some(
        shown
            .into_iter()
            .fold(block, |block, &key| {
                block.clip("", &material.texts[key].start(plan.room(key)), &name)
            })
            .finish(),
    )
}

pub(super) fn state(material: &Material, plan: &Plan, language: Language) -> String {
    let listing = |key, total: usize| {
        let clip = material.texts[key].start(plan.room(key));
        let lines: Vec<_> = clip.head.split_inclusive('\n').collect();
        let block = Block::new("text").clip(
            "",
            &super::vault::Clip { missing: None, head: clip.head.clone(), tail: clip.tail },
            "",
        );
        let more = total.saturating_sub(lines.len());
        let rest = if more > 0 {
            say!(
                language,
                "… and {more} more; git lists them.\n",
                "… 另有 {more} 项，可用 git 查看。\n"
            )
        } else {
            String::new()
        };
        if lines.is_empty() { rest } else { block.finish() + &rest }
    };
    let one = |repo: &Anchors| {
        let root = short(&material.texts[repo.root], INLINE);
        let mut text = match repo.dirty {
            0 => say!(
                language,
                "In {root}, nothing is uncommitted.\n",
                "{root} 没有未提交的改动。\n"
            ),
            _ => {
                say!(language, "Uncommitted in {root}:\n", "{root} 中未提交的改动：\n")
                    + &listing(repo.status, repo.dirty)
            }
        };
        if repo.commit_count > 0 {
            text += &say!(
                language,
                "\nCommits in the diff, newest first:\n",
                "\ndiff 包含的提交（新的在前）：\n"
            );
            text += &listing(repo.commits, repo.commit_count);
        }
        text
    };
    per_repo(material, language, "\n", one)
}

pub(super) fn anchors(material: &Material, language: Language) -> String {
    let name = |key| short(&material.texts[key], INLINE);
    let one = |repo: &Anchors| {
        let mut facts = vec![
            repo.branch.map_or_else(
                || say!(language, "detached", "分离 HEAD"),
                |branch| format!("branch {}", name(branch)),
            ),
            repo.head.as_ref().map_or_else(
                || say!(language, "no commit yet", "尚无提交"),
                |hash| format!("HEAD `{hash:.12}`"),
            ),
            format!("{} dirty", repo.dirty),
        ];
        facts.extend(repo.upstream.map(|(upstream, ahead, behind)| {
            format!("{ahead} ahead of and {behind} behind {}", name(upstream))
        }));
        facts.extend(repo.remote.map(|url| format!("remote {}", name(url))));
        let git =
            |arguments| markdown::command("git -C ", &material.texts[repo.root].head, arguments);
        let commands =
            repo.head.iter().map(|_| git(" rev-parse HEAD")).chain([git(" status -sb -uall")]);
        let commands = commands.collect::<Vec<_>>().join(", ");
        format!("- {}: {}\n", name(repo.root), facts.join(" · "))
            + &say!(language, "  - verify: {commands}\n", "  - 核实：{commands}\n")
    };
    per_repo(material, language, "", one)
}

fn per_repo(
    material: &Material,
    language: Language,
    between: &str,
    one: impl Fn(&Anchors) -> String,
) -> String {
    match &material.changes.repos[..] {
        [] => say!(language, "No repository.\n", "没有仓库。\n"),
        repos => repos.iter().map(one).collect::<Vec<_>>().join(between),
    }
}

/// Lines for the inside of the `rejected alternatives` comment.
pub(super) fn hints(material: &Material, language: Language) -> String {
    let quote = |key| markdown::in_comment(&material.texts[key], 60);
    let line = |hint: &super::hints::Hint| {
        let (id, subject) = (hint.id, quote(hint.subject));
        match hint.fate {
            Fate::Refused { reason } if material.texts[reason].length > 0 => {
                let reason = quote(reason);
                say!(
                    language,
                    "\nHint: [{id}] {subject} was refused: {reason}",
                    "\n提示：[{id}] {subject} 被拒绝：{reason}"
                )
            }
            Fate::Refused { .. } => say!(
                language,
                "\nHint: [{id}] {subject} was refused",
                "\n提示：[{id}] {subject} 被拒绝"
            ),
            Fate::Undone { by: Some(by) } => say!(
                language,
                "\nHint: [{id}] in {subject} was undone by [{by}]",
                "\n提示：[{id}] 对 {subject} 的改动被 [{by}] 撤销"
            ),
            Fate::Undone { by: None } => say!(
                language,
                "\nHint: [{id}] in {subject} was not kept",
                "\n提示：[{id}] 对 {subject} 的改动未保留"
            ),
        }
    };
    material.hints.iter().map(line).collect()
}

pub(super) fn logs(material: &Material, language: Language) -> String {
    let logs = &material.source.logs;
    let lines = logs
        .iter()
        .take(LISTED_LOGS)
        .map(|log| format!("{LOG_LINE}{}\n", code(&material.texts[log.path].head)));
    let more = logs.len().saturating_sub(LISTED_LOGS);
    let rest = (more > 0).then(|| {
        say!(language, "{LOG_LINE}{more} more beside them\n", "{LOG_LINE}另有 {more} 个\n")
    });
    lines.chain(rest).collect()
}
