//! What was asked: first in the turns that bear on the change, then before them.

use super::{left_out, or_none, quotation, rewound};
use crate::Language;
use crate::bundle::render::markdown::{Block, INLINE, short};
use crate::bundle::render::plan::Plan;
use crate::bundle::render::say;
use crate::bundle::select::{Background, BackgroundRow, MessageRow, RefusalRow, Selection};
use crate::bundle::words::{ANSWER, FETCHED, MID_TURN};
use crate::trace::PromptKind;

pub(crate) fn goal(selection: &Selection, plan: &Plan, language: Language) -> String {
    let goal = Goal { selection, plan, language };
    let (shown, hidden): (Vec<_>, Vec<_>) =
        selection.prompts.items.iter().partition(|prompt| plan.shows(prompt.text));
    let refusals = selection.refusals.items.iter().filter(|it| it.by_user && plan.shows(it.call));
    let background = selection.background.iter().filter(|row| plan.shows(row.text));
    let mut entries: Vec<_> = (shown.iter().map(|prompt| (prompt.step.order, goal.prompt(prompt))))
        .chain(refusals.map(|refusal| (refusal.step.order, goal.refusal(refusal))))
        .chain(background.map(|row| (row.step.order, goal.background(row))))
        .collect();
    entries.sort_by_key(|(order, _)| *order);
    let rest = left_out(
        selection.prompts.total - shown.len(),
        hidden.last().map(|it| it.step.id),
        language,
    );
    let fetched =
        selection.background.iter().filter(|it| matches!(it.kind, Background::Fetched { .. }));
    let unshown = fetched.filter(|it| !plan.shows(it.text));
    let comments = left_out(unshown.clone().count(), unshown.map(|it| it.step.id).next(), language);
    let entries = entries.into_iter().map(|(_, entry)| entry);
    or_none(entries.chain([rest, comments, goal.earlier()]).collect(), language)
}

struct Goal<'a> {
    selection: &'a Selection,
    plan: &'a Plan,
    language: Language,
}

impl Goal<'_> {
    fn prompt(&self, MessageRow { step, kind, text, .. }: &MessageRow<PromptKind>) -> String {
        let language = self.language;
        let kind = match kind {
            PromptKind::Typed => String::new(),
            PromptKind::MidTurn => format!(" · {}", language.pick(MID_TURN)),
            PromptKind::Answer => format!(" · {}", language.pick(ANSWER)),
        };
        quotation(
            self.selection,
            self.plan,
            step.id,
            *text,
            &(kind + &rewound(step.rewound, language)),
        )
    }

    fn refusal(&self, RefusalRow { step, call, reason, .. }: &RefusalRow) -> String {
        let (texts, plan) = (&self.selection.texts, self.plan);
        let (id, call) = (step.id, short(&texts[*call], plan.room(*call).min(INLINE)));
        let label = say!(
            self.language,
            "- **{id}** the user refused {call}\n",
            "- **{id}** 用户拒绝了 {call}\n"
        );
        let reason = (plan.shows(*reason) && texts[*reason].length > 0).then(|| {
            Block::new("text").clip("", &texts[*reason].ends(plan.room(*reason)), id).finish()
        });
        label + &reason.unwrap_or_default()
    }

    fn background(&self, BackgroundRow { step, kind, text }: &BackgroundRow) -> String {
        let language = self.language;
        let remark = match kind {
            Background::Plan => {
                say!(language, " · the plan that the user approved", " · 用户批准的计划")
            }
            Background::EarlierPlan => {
                say!(language, " · a plan approved in an earlier turn", " · 较早回合批准的计划")
            }
            Background::Proposal => say!(
                language,
                " · the agent's words, which the next prompt answers",
                " · 代理的话，下一条输入是对它的答复"
            ),
            Background::Fetched { author, place } => {
                let names = [author, place]
                    .into_iter()
                    .flatten()
                    .map(|&key| format!(" · {}", self.selection.inline(key)));
                format!(" · {}{}", language.pick(FETCHED), String::from_iter(names))
            }
        };
        quotation(self.selection, self.plan, step.id, *text, &remark)
    }

    fn earlier(&self) -> String {
        let (earlier, language) = (&self.selection.earlier_words, self.language);
        let (shown, hidden): (Vec<_>, Vec<_>) =
            earlier.items.iter().partition(|it| self.plan.shows(it.text));
        if earlier.total == 0 {
            return String::new();
        }
        let line = |&&MessageRow { step, text, .. }: &&MessageRow<()>| {
            format!(
                "- **{}** {}\n",
                step.id,
                short(&self.selection.texts[text], self.plan.room(text))
            )
        };
        let lead =
            say!(language, "\nSaid in the session's other turns:\n", "\n会话其他回合中的话：\n");
        let rest =
            left_out(earlier.total - shown.len(), hidden.last().map(|it| it.step.id), language);
        lead + &shown.iter().map(line).collect::<String>() + &rest
    }
}
