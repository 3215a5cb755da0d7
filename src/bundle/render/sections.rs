//! The evidence sections of the page, each as Markdown.

mod files;
mod goal;
mod origins;
mod proof;
mod repos;

pub(super) use files::{changed, diff, files_without_diff};
pub(super) use goal::goal;
pub(super) use origins::{explained, sessions};
pub(super) use proof::{tests, tests_at_a_glance, uncommitted};
pub(super) use repos::{anchors, state};

use super::markdown::{self, Block, code};
use super::plan::Plan;
use super::say;
use crate::Language;
use crate::bundle::read::boilerplate::LOG_LINE;
use crate::bundle::select::{Fate, Hint, Key, MessageRow, Selection};
use crate::trace::Id;

const LISTED_LOGS: usize = 4;

pub(super) fn or_none(text: String, language: Language) -> String {
    if text.is_empty() { say!(language, "None.\n", "无。\n") } else { text }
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

pub(super) fn rewound(is_rewound: bool, language: Language) -> String {
    say!(if is_rewound, language, " · rewound", " · 已回退")
}

/// An item whose text stands in a fence.
fn quotation(selection: &Selection, plan: &Plan, id: Id, text: Key, remark: &str) -> String {
    let block = Block::new("text")
        .clip("", &selection.texts[text].mostly_start(plan.room(text)), id)
        .finish();
    format!("- **{id}**{remark}\n{block}")
}

pub(super) fn statements(selection: &Selection, plan: &Plan, language: Language) -> String {
    // What a short reply answers stands with the goal.
    let proposals = selection.background.iter().filter(|row| plan.shows(row.text));
    let proposals: Vec<_> = proposals.map(|row| row.step.id).collect();
    let all = selection.statements.items.iter().filter(|it| !proposals.contains(&it.step.id));
    let (shown, hidden): (Vec<_>, Vec<_>) = all.partition(|statement| plan.shows(statement.text));
    let entry = |&MessageRow { step, text, .. }: &&MessageRow<()>| {
        let remark = say!(if selection.closing == Some(step.id), language, " · closing", " · 结语");
        quotation(selection, plan, step.id, *text, &(remark + &rewound(step.rewound, language)))
    };
    let unchosen = selection.statements.total - selection.statements.items.len();
    let rest = left_out(unchosen + hidden.len(), hidden.last().map(|it| it.step.id), language);
    or_none([rest].into_iter().chain(shown.iter().map(entry)).collect(), language)
}

pub(super) fn examined(selection: &Selection, plan: &Plan, language: Language) -> String {
    let shown: Vec<_> = selection.examined.items.iter().filter(|&&path| plan.shows(path)).collect();
    let lines = shown.iter().map(|&&path| format!("- {}\n", selection.inline(path)));
    or_none(
        lines.chain([left_out(selection.examined.total - shown.len(), None, language)]).collect(),
        language,
    )
}

pub(super) fn external(selection: &Selection, plan: &Plan, language: Language) -> String {
    let (shown, hidden): (Vec<_>, Vec<_>) =
        selection.lookups.items.iter().partition(|lookup| plan.shows(lookup.request));
    let lines = shown.iter().map(|lookup| {
        let [tool, request] = [lookup.tool, lookup.request].map(|key| selection.inline(key));
        let failed = say!(if lookup.failed, language, " · failed", " · 失败");
        format!("- **{}** {tool} {request}{failed}\n", lookup.step.id)
    });
    let rest = left_out(
        selection.lookups.total - shown.len(),
        hidden.last().map(|lookup| lookup.step.id),
        language,
    );
    or_none(lines.chain([rest]).collect(), language)
}

/// Lines for the inside of the `rejected alternatives` comment.
pub(super) fn hints(selection: &Selection, language: Language) -> String {
    let quote = |key| markdown::in_comment(&selection.texts[key], 60);
    let line = |hint: &Hint| {
        let (id, subject) = (hint.id, quote(hint.subject));
        match hint.fate {
            Fate::Refused { reason } if selection.texts[reason].length > 0 => {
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
    selection.hints.iter().map(line).collect()
}

pub(super) fn logs(selection: &Selection, language: Language) -> String {
    let mut logs: Vec<_> =
        selection.source.logs.iter().map(|log| &selection.texts[log.path].head).collect();
    // One database may hold several of the sessions.
    let mut named = rustc_hash::FxHashSet::default();
    logs.retain(|path| named.insert(path.to_string()));
    let lines = logs.iter().take(LISTED_LOGS).map(|path| format!("{LOG_LINE}{}\n", code(path)));
    let more = logs.len().saturating_sub(LISTED_LOGS);
    let rest = (more > 0).then(|| {
        say!(language, "{LOG_LINE}{more} more beside them\n", "{LOG_LINE}另有 {more} 个\n")
    });
    lines.chain(rest).collect()
}
