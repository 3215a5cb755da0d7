//! Who really asked for the change: the user's words, and what they answer or point at.

use rustc_hash::{FxHashMap, FxHashSet};

use super::raw_texts::RawTexts;
use super::scope::Scope;
use super::selection::{Background, BackgroundRow};
use crate::evidence::Evidence;
use crate::fetched::{self, Comment};
use crate::redact::TextKind::Ordinary;
use crate::shell::listed;
use crate::trace::{Prompt, PromptKind, Statement, Step, Text, Texts};

/// The longest prompt that is taken for a reply, in bytes.
const SHORT: usize = 140;
/// How many of the last prompts are given a background, and how many calls are read for each.
const PROMPTS: usize = 24;
const CALLS: usize = 200;
const COMMENTS: usize = 12;

/// What the prompts that led to the change leave unsaid, in order.
pub(crate) fn background<'a>(
    evidence: &'a Evidence,
    scope: Scope,
    keep: usize,
    raw: &mut RawTexts<'a>,
) -> Vec<BackgroundRow> {
    let trace = &evidence.session.trace;
    let mut rows = plans(evidence, scope, keep, raw);
    let bearing = trace
        .prompts
        .iter()
        .rev()
        .filter(|it| it.kind != PromptKind::Answer && scope.holds_turn(&it.step));
    let mut seen = FxHashSet::default();
    for prompt in bearing.take(PROMPTS) {
        let Some(last_edit) = last_edit_for(evidence, &prompt.step) else { continue };
        let text = evidence.session.read(&prompt.text);
        let proposal = proposal(evidence, prompt, &text);
        if let Some(proposal) = proposal.filter(|_| is_answered_by_work(evidence, &prompt.step)) {
            let text = raw.add(&proposal.text, Ordinary, keep);
            rows.push(BackgroundRow { step: proposal.step, kind: Background::Proposal, text });
        }
        if fetched::points_elsewhere(&text) {
            // Long before the work, the issue may be the request, but hardly all the talk below it.
            let most = if scope.is_distant(&prompt.step) { 1 } else { COMMENTS };
            for (step, Comment { author, place, body }) in
                comments(evidence, &prompt.step, last_edit).into_iter().take(most)
            {
                if seen.insert(body.clone()) {
                    let [author, place] =
                        [author, place].map(|name| name.map(|name| raw.name(name)));
                    let kind = Background::Fetched { author, place };
                    rows.push(BackgroundRow { step, kind, text: raw.add(body, Ordinary, keep) });
                }
            }
        }
    }
    rows.sort_by_key(|row| row.step.order);
    rows
}

/// Whether the work came in a prompt's turn or the next. Words typed mid-turn begin none.
fn is_answered_by_work(evidence: &Evidence, prompt: &Step) -> bool {
    let Some(turns) = evidence.bearing.turns_until_work(prompt) else { return true };
    let between = prompt.turn + 1..=prompt.turn + turns;
    let prompts = evidence.session.trace.prompts.iter().filter(|it| it.kind == PromptKind::Typed);
    let own = prompts.filter(|it| it.step.id.session == prompt.id.session);
    own.filter(|it| between.contains(&it.step.turn)).count() <= 1
}

/// Whether a prompt of a bearing turn takes a line only: it lies long before the next edit, or is a
/// bare "commit" that was meant for earlier work.
pub(super) fn is_aside(evidence: &Evidence, scope: Scope, prompt: &Prompt) -> bool {
    let is_chore = || {
        let text = evidence.session.read(&prompt.text).to_lowercase();
        let mut words = text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        words.all(|word| listed("commit push and the this it that all changes please now", word))
            && (text.contains("commit") || text.contains("push"))
    };
    scope.is_distant(&prompt.step) || scope.turns_ahead(&prompt.step) > 0 && is_chore()
}

/// The plans of the bearing turns. Failing those, the main session's last before them: one plan
/// often leads to several commits.
fn plans<'a>(
    evidence: &'a Evidence,
    scope: Scope,
    keep: usize,
    raw: &mut RawTexts<'a>,
) -> Vec<BackgroundRow> {
    let plans = &evidence.session.trace.plans;
    let mut row = |step: Step, text: &'a Text, kind| BackgroundRow {
        step,
        kind,
        text: raw.add(text, Ordinary, keep),
    };
    let own: Vec<_> = plans.iter().filter(|plan| scope.holds_turn(&plan.step)).collect();
    if !own.is_empty() {
        let apart = own.iter().rev().filter(|plan| !plan.is_prompt).take(PROMPTS);
        return apart.map(|plan| row(plan.step, &plan.text, Background::Plan)).collect();
    }
    let first =
        evidence.origins.steps().filter(|step| step.id.session == 0).map(|step| step.order).min();
    let earlier = plans.iter().rfind(|plan| {
        plan.step.id.session == 0 && Some(plan.step.order) < first && scope.flags_allow(&plan.step)
    });
    earlier.map(|plan| row(plan.step, &plan.text, Background::EarlierPlan)).into_iter().collect()
}

/// The order of the last edit that survives from a prompt on. Without a repository, all count.
fn last_edit_for(evidence: &Evidence, prompt: &Step) -> Option<u32> {
    let is_after = |step: &&Step| step.id.session == prompt.id.session && step.order > prompt.order;
    match &evidence.repos[..] {
        [] => Some(u32::MAX),
        _ => evidence.origins.steps().filter(is_after).map(|step| step.order).max(),
    }
}

/// What the agent had just said, if the prompt makes no sense without it.
fn proposal<'a>(evidence: &'a Evidence, prompt: &Prompt, text: &str) -> Option<&'a Statement> {
    const ASSENTS: &str = "y yes yep yeah yea yup ok okay k sure go do let lets proceed sounds agree \
                           agreed approve approved lgtm a b c d";
    const POINTERS: &str = "it that this those these them both all former latter above option suggested \
                            suggestion suggestions recommended recommendation finding findings";
    let (text, step) = (text.trim(), prompt.step);
    if text.len() > SHORT || prompt.kind != PromptKind::Typed || text.starts_with('/') {
        return None;
    }
    let statements = &evidence.session.trace.statements;
    let earlier = &statements[..statements.partition_point(|it| it.step.order < step.order)];
    let last = earlier
        .iter()
        .rfind(|it| it.step.id.session == step.id.session)
        .filter(|it| it.step.turn + 1 == step.turn)?;
    let lower = text.to_lowercase();
    let words =
        || lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let is_reply = words().find(|&word| word != "please").is_some_and(|word| listed(ASSENTS, word))
        || words().any(|word| listed(POINTERS, word) || word.parse::<u8>().is_ok_and(|n| n < 20))
        || ["好", "是", "对", "行", "可以", "就", "按", "第", "都"]
            .iter()
            .any(|word| text.starts_with(word))
        || text.split_whitespace().count() <= 4
            && evidence.session.read(&last.text).trim_end().ends_with(['?', '？']);
    is_reply.then_some(last)
}

/// What the agent fetched in a prompt's turn, before the edit at `until`. Those about a changed
/// file come first.
fn comments(evidence: &Evidence, prompt: &Step, until: u32) -> Vec<(Step, Comment)> {
    let (session, trace) = (&evidence.session, &evidence.session.trace);
    let is_timely = |step: &Step| {
        (step.id.session, step.turn) == (prompt.id.session, prompt.turn) && step.order < until
    };
    let commands = trace.commands.iter().rev().filter(|it| is_timely(&it.step)).take(CALLS);
    let commands = commands
        .filter(|it| fetched::may_fetch(&session.read(&it.line)))
        .map(|it| (it.step, &it.output));
    let lookups = trace
        .lookups
        .iter()
        .rev()
        .filter(|it| is_timely(&it.step) && fetched::may_fetch(&it.tool))
        .take(CALLS);
    let mut calls: Vec<_> = commands.chain(lookups.map(|it| (it.step, &it.response))).collect();
    calls.sort_by_key(|(step, _)| step.order);

    // What was fetched before an earlier commit of the same turn went into that one.
    if calls.iter().any(|(step, _)| evidence.bearing.bears(step)) {
        calls.retain(|(step, _)| evidence.bearing.bears(step));
    }
    let outputs: Vec<_> = calls.iter().map(|(_, output)| session.read(output)).collect();
    let open = fetched::comments_of_all(outputs.iter().map(String::as_str));
    // Each is cited by the first call that has its start, since the client cuts each output elsewhere.
    let start = |comment: &Comment| comment.body.chars().take(40).collect::<String>();
    let mut first_call = FxHashMap::default();
    for ((step, _), output) in calls.iter().zip(&outputs).rev() {
        first_call.extend(fetched::comments(output).iter().map(|comment| (start(comment), *step)));
    }
    let mut found: Vec<_> =
        open.into_iter().filter_map(|it| Some((*first_call.get(&start(&it))?, it))).collect();
    let is_about_change = |comment: &Comment| {
        let path = comment.place.as_deref().map(|place| place.split(':').next().unwrap_or(place));
        path.map(|path| {
            evidence.repos.iter().flat_map(|repo| &repo.files).any(|file| file.path == path)
        })
    };
    found.sort_by_cached_key(|(_, comment)| match is_about_change(comment) {
        Some(true) => 0,
        None => 1,
        Some(false) => 2,
    });
    found.truncate(COMMENTS);
    found
}
