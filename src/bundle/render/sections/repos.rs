//! Each repository's state, and the anchors by which a reviewer verifies it.

use crate::Language;
use crate::bundle::render::markdown::{self, Block};
use crate::bundle::render::plan::Plan;
use crate::bundle::render::say;
use crate::bundle::select::{RepoRow, Selection};

pub(crate) fn state(selection: &Selection, plan: &Plan, language: Language) -> String {
    let listing = |key, total: usize| {
        let shown = selection.texts[key].start(plan.room(key)).head;
        let block = if shown.is_empty() {
            String::new()
        } else {
            Block::new("text").lines(&shown).finish()
        };
        let more = total.saturating_sub(shown.lines().count());
        let rest = say!(if more > 0, language, "… and {more} more; git lists them.\n", "… 另有 {more} 项，可用 git 查看。\n");
        block + &rest
    };
    let one = |repo: &RepoRow| {
        let root = selection.inline(repo.root);
        let mut text = match repo.dirty {
            _ if repo.end.is_some() => say!(
                language,
                "The working tree of {root} is no part of this change.\n",
                "{root} 的工作区不属于本次改动。\n"
            ),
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
    per_repo(selection, plan, language, "\n", one)
}

pub(crate) fn anchors(selection: &Selection, plan: &Plan, language: Language) -> String {
    let name = |key| selection.inline(key);
    let one = |repo: &RepoRow| {
        let git = |arguments: &str| {
            markdown::command("git -C ", &selection.texts[repo.root].head, arguments)
        };
        let remote = repo.remote.map(|url| format!("remote {}", name(url)));
        if let Some(end) = &repo.end {
            let range = repo.start.as_ref().map_or(format!(" show --stat {end:.12}"), |start| {
                format!(" diff --stat {start:.12} {end:.12}")
            });
            let (command, remote) =
                (git(&range), remote.map(|it| format!(" · {it}")).unwrap_or_default());
            return format!("- {}: commit `{end:.12}`{remote}\n", name(repo.root))
                + &say!(language, "  - verify: {command}\n", "  - 核实：{command}\n");
        }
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
        facts.extend(remote);
        let commands =
            repo.head.iter().map(|_| git(" rev-parse HEAD")).chain([git(" status -sb -uall")]);
        let commands = commands.collect::<Vec<_>>().join(", ");
        format!("- {}: {}\n", name(repo.root), facts.join(" · "))
            + &say!(language, "  - verify: {commands}\n", "  - 核实：{commands}\n")
    };
    per_repo(selection, plan, language, "", one)
}

fn per_repo(
    selection: &Selection,
    plan: &Plan,
    language: Language,
    between: &str,
    one: impl Fn(&RepoRow) -> String,
) -> String {
    let repos = &selection.changes.repos;
    if repos.is_empty() {
        return say!(language, "No repository.\n", "没有仓库。\n");
    }
    let more = repos.len().saturating_sub(plan.repos);
    let rest = (more > 0).then(|| super::left_out(more, None, language));
    Vec::from_iter(repos.iter().take(plan.repos).map(one).chain(rest)).join(between)
}
