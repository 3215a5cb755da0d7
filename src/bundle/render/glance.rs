//! The few lines at the top that tell a reviewer where to look.

use super::markdown::{self, first_few, short};
use super::plan::Plan;
use super::{say, sections};
use crate::Language;
use crate::audit::Rule;
use crate::bundle::select::{FindingRow, LogRow, Selection};
use crate::bundle::words::Fact;
use crate::wording::counted;

/// The most that is named of unreadable lines, unknown types and notes.
const NAMED: usize = 3;

/// The client, the session's folder and the time of its last item.
pub(super) fn source(selection: &Selection) -> String {
    let Some(main) = selection.sessions.first() else { return "—".to_owned() };
    let source = &selection.source;
    let client = source.version.map_or(source.client.to_string(), |version| {
        format!("{} {}", source.client, short(&selection.texts[version], 24))
    });
    let parts = [
        Some(client),
        source.cwd.map(|cwd| selection.inline(cwd)),
        main.time.map(|time| time.format("%F %R UTC").to_string()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// `masked` is the number of distinct values that are masked on the page.
pub(super) fn write(
    selection: &Selection,
    plan: &Plan,
    masked: usize,
    language: Language,
) -> String {
    let damage = damage(selection, language);
    let mut lines = vec![size(selection, language)];
    lines.extend(sections::explained(selection, language));
    lines.extend(sections::sessions(selection, language));
    lines.push(last_test(selection, language));
    lines.extend(sections::uncommitted(selection, language));
    lines.extend(sections::tests_at_a_glance(selection, language));
    lines.extend(
        selection.findings.chunk_by(is_same_fact).map(|found| finding_line(selection, found)),
    );
    if selection.findings.is_empty() {
        lines.push(match damage.is_empty() {
            true => say!(language, "Findings: none.", "审计发现：无。"),
            false => say!(
                language,
                "Findings: none, but some rules need the whole session.",
                "审计发现：无，但部分规则需要完整的会话。"
            ),
        });
    }
    lines.extend(left_out(selection, plan, language));
    lines.extend(damage);
    let values = counted(masked, "value");
    lines.push(say!(
        language,
        "Redaction masked {values}. It is a net, not a guarantee.",
        "已脱敏 {masked} 个值。脱敏只是一道防线，不是保证。"
    ));
    lines.into_iter().map(|line| format!("- {line}\n")).collect()
}

/// For the author's terminal: enough to see a wrong pick, a damaged log and the findings.
pub(super) fn remarks(selection: &Selection) -> Vec<String> {
    let Selection { prompts, findings, texts, .. } = selection;
    let goal = prompts.items.iter().find(|prompt| prompt.bears);
    let goal = goal.map(|first| format!("First prompt: {}", short(&texts[first.text], 120)));
    let findings = findings.iter().map(|found| {
        format!("Finding {}: {}", found.rule, markdown::one_line(&texts[found.message].head))
    });
    goal.into_iter()
        .chain([size(selection, Language::English)])
        .chain(sections::explained(selection, Language::English))
        .chain(sections::sessions(selection, Language::English))
        .chain(damage(selection, Language::English))
        .chain(findings)
        .collect()
}

fn size(selection: &Selection, language: Language) -> String {
    let changed = selection.changes.files.iter().filter(|file| file.state.is_in_diff());
    let (count, added, removed) = changed.fold((0, 0, 0), |(count, added, removed), file| {
        (count + 1, added + file.added, removed + file.removed)
    });
    let bearing = || selection.all_commands.iter().filter(|command| command.bears);
    let (ran, failed) = (bearing().count(), bearing().filter(|command| command.failed).count());
    let (files, commands) = (counted(count, "file"), counted(ran, "command"));
    let lines = match selection.changes.repos.is_empty() {
        true => say!(language, "by the log alone", "仅据日志"),
        false => format!("+{added} −{removed}"),
    };
    let open = bearing().filter(|command| command.is_open).count();
    let open =
        say!(if open > 0, language, ", {open} with an unknown status", "，{open} 条状态未知");
    say!(
        language,
        "Change: {files} ({lines}); {commands}, {failed} failed{open}.",
        "改动：{count} 个文件（{lines}）；{ran} 条命令，{failed} 条失败{open}。"
    )
}

fn last_test(selection: &Selection, language: Language) -> String {
    let Some(test) = &selection.last_test else {
        return say!(
            language,
            "Last test run: none that casefile knows as one.",
            "最后一次测试：未识别到。"
        );
    };
    let (id, line) = (test.id, short(&selection.texts[test.line], 80));
    let runner = selection.inline(test.runner);
    let name = selection.texts[test.runner].head.rsplit(' ').next().unwrap_or_default();
    let line = match test.is_by_hook {
        true => say!(language, "a hook of {runner}", "{runner} 的钩子"),
        false if line.ends_with("…`") && !line.contains(name) => {
            say!(language, "{runner} in {line}", "{line} 中的 {runner}")
        }
        false => line,
    };
    let verdict = Fact::Checked(test.run.kind, test.run.verdict);
    let stale = say!(if test.run.stale, language, ", before the last edit", "，早于最后一次编辑");
    say!(
        language,
        "Last test run: [{id}] {line}: {verdict}{stale}.",
        "最后一次测试：[{id}] {line}：{verdict}{stale}。"
    )
}

/// A claim that a failed run belies, that run, and the exit status that hid it.
fn is_same_fact(a: &FindingRow, b: &FindingRow) -> bool {
    let is_about_a_run = |found: &FindingRow| {
        matches!(found.rule, Rule::ClaimContradicted | Rule::LastRunFailed | Rule::MaskedExit)
    };
    is_about_a_run(a) && is_about_a_run(b) && b.cites.iter().all(|id| a.cites.contains(id))
}

fn finding_line(selection: &Selection, findings: &[FindingRow]) -> String {
    let rules: Vec<_> = findings.iter().map(|found| format!("**{}**", found.rule)).collect();
    // The first message says that the run failed.
    let rest = findings[1..].iter().filter(|found| found.rule != Rule::LastRunFailed);
    let messages: Vec<_> = findings[..1]
        .iter()
        .chain(rest)
        .map(|found| markdown::prose(&selection.texts[found.message].head))
        .collect();
    let cites = markdown::citations(&findings[0].cites);
    format!("{}: {}{cites}", rules.join(", "), messages.join(" "))
}

fn left_out(selection: &Selection, plan: &Plan, language: Language) -> Option<String> {
    let Selection { source, prompts, refusals, .. } = selection;
    let shown_prompts = prompts.items.iter().filter(|it| plan.shows(it.text)).count();
    let shown_refusals = refusals.items.iter().filter(|it| plan.shows(it.call)).count();
    let counts = [
        (source.hidden_turns as usize, "earlier turn", "个较早回合"),
        (source.hidden_subagent_commands, "subagent command", "条子代理命令"),
        (prompts.total - shown_prompts, "prompt", "条用户输入"),
        (refusals.total - shown_refusals, "refused call", "次被拒调用"),
        (sections::files_without_diff(selection, plan).count(), "file diff", "个文件的 diff"),
    ];
    let parts =
        counts.into_iter().filter(|(count, ..)| *count > 0).map(|(count, english, chinese)| {
            let things = counted(count, english);
            say!(language, "{things}", "{count} {chinese}")
        });
    let list = parts.collect::<Vec<_>>().join(", ");
    (!list.is_empty()).then(|| say!(language, "Left out: {list}.", "未列出：{list}。"))
}

/// What could not be read.
fn damage(selection: &Selection, language: Language) -> Vec<String> {
    let Selection { source, texts, .. } = selection;
    let mut lines = Vec::new();

    let logs = source.logs.iter().enumerate();
    let faults =
        logs.flat_map(|(index, log)| log.unreadable.iter().map(move |it| (index, log, it)));
    let count = faults.clone().count();
    if count > 0 {
        let place = |(index, log, (line, why)): (usize, &LogRow, &(u32, &str))| {
            if index == 0 {
                return format!("line {line} ({why})");
            }
            let path = &texts[log.path].head;
            let name = path.slice(path.rfind('/').map_or(0, |slash| slash + 1)..path.len());
            format!("line {line} of {} ({why})", markdown::code(&name))
        };
        let total = counted(count, "unreadable line");
        let places = first_few(faults.map(place), NAMED, ", ");
        lines.push(say!(
            language,
            "The log has {total}: {places}.",
            "日志有 {count} 行无法读取：{places}。"
        ));
    }
    let count = source.unknown_records.iter().map(|(_, count)| count).sum();
    if count > 0 {
        let names = source.unknown_records.iter().map(|&(name, _)| short(&texts[name], 40));
        let (records, names) = (counted(count, "record"), first_few(names, NAMED, ", "));
        lines.push(say!(
            language,
            "Skipped {records} of an unknown type: {names}.",
            "跳过 {count} 条未知类型的记录：{names}。"
        ));
    }
    if !source.notes.is_empty() {
        let notes = source.notes.iter().map(|&note| markdown::prose(&texts[note].head));
        let notes = first_few(notes, NAMED, ", ");
        lines.push(say!(language, "Incomplete: {notes}.", "不完整：{notes}。"));
    }
    lines
}
