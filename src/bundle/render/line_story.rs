//! Who wrote some lines of a change, at whose request, and why. Plain text for a terminal.

mod filed;

pub(crate) use filed::FiledBundle;

use super::bare_secrets::without_bare_secrets;
use crate::bundle::read::account::Account;
use crate::bundle::select::{self, Background, Key, RawTexts, Scope, UnshownTexts};
use crate::diff::{Line, Sign};
use crate::evidence::Evidence;
use crate::origin::How;
use crate::redact::TextKind::Ordinary;
use crate::trace::{Id, Prompt, PromptKind, Series, Step};
use crate::{Options, Result};

/// The most bytes that are quoted of one text.
const QUOTED: usize = 2000;

pub(crate) struct LineStory {
    pub text: String,
    pub is_explained: bool,
}

impl AsRef<str> for LineStory {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// Of `lines` of a file in the first repository's diff, which stand so now or once did. Where no log
/// explains one, the `filed` bundles may.
pub(crate) fn line_story(
    evidence: &Evidence,
    path: &str,
    lines: &[u32],
    is_current: bool,
    filed: &[FiledBundle],
) -> Result<LineStory> {
    without_bare_secrets(evidence, |unshown| {
        Ok(write(evidence, path, lines, is_current, filed, unshown))
    })
}

fn write<'a>(
    evidence: &'a Evidence,
    path: &str,
    lines: &[u32],
    is_current: bool,
    filed: &'a [FiledBundle],
    unshown: &UnshownTexts<'a>,
) -> LineStory {
    let mut story = Story {
        evidence,
        raw: RawTexts::default(),
        parts: Vec::new(),
        told: Vec::new(),
        retold: Vec::new(),
    };
    let repo = &evidence.repos[0];
    let file = repo.files.iter().zip(&evidence.origins.0[0]).find(|(file, _)| file.path == path);
    let origin =
        |line: u32| file?.1.spans.iter().find(|span| (span.from..=span.to).contains(&line))?.by;
    let commit = repo.commits.last().map_or("not committed".to_owned(), |commit| {
        let day = chrono::DateTime::from_timestamp_millis(commit.authored).unwrap_or_default();
        format!("{:.10} {} · {}", commit.hash, day.format("%F"), commit.subject)
    });
    let added = file
        .iter()
        .flat_map(|(file, _)| file.hunks.lines())
        .filter(|line| line.sign == Sign::Added);
    let added: Vec<_> =
        added.filter(|line| lines.contains(&line.number) && !line.text.trim().is_empty()).collect();
    // The first bundle that has the line, and the cause that it names.
    let in_bundle = |line: &Line| {
        let mut all = filed.iter().enumerate().filter(|_| origin(line.number).is_none());
        all.find_map(|(index, bundle)| Some((index, bundle.cause_of(line)?)))
    };
    let id = |line: &Line| (origin(line.number).map(|(_, step)| step.id), in_bundle(line));
    let lead = if is_current { "==" } else { "== earlier:" };
    let mut is_explained = lines.iter().any(|&line| origin(line).is_some());
    for run in added.chunk_by(|a, b| id(a) == id(b)) {
        let (first, last) = (run[0].number, run[run.len() - 1].number);
        let numbers = if first == last { first.to_string() } else { format!("{first}-{last}") };
        let code: String = run.iter().map(|line| format!("+{}\n", line.text)).collect();
        let code = story.raw.add(code, evidence.kind_of_file(path), QUOTED);
        story.say(format!("{lead} {path}:{numbers} · {commit}"), Some(code));
        match in_bundle(&run[0]) {
            Some((index, cause)) => is_explained |= story.retell(&filed[index].account, cause),
            None => story.origin(origin(first)),
        }
    }
    if added.is_empty() {
        story.say(format!("{lead} {path}:{} · {commit}", lines[0]), None);
        story.origin(None);
    }
    let Story { mut raw, parts, .. } = story;
    raw.learn_from(unshown);
    let texts = raw.redact(&evidence.session, &evidence.redactor);
    let mut text = String::new();
    for (labels, quotation) in parts {
        let labels: Vec<_> =
            labels.iter().map(|&label| super::markdown::one_line(&texts[label].head)).collect();
        text += &(labels.join(" · ") + "\n");
        let Some(clip) = quotation.map(|key| texts[key].start(QUOTED)) else { continue };
        let missing = clip.missing.map(|missing| format!("[… {missing} cut]"));
        text.extend(
            clip.head.lines().chain(missing.as_deref()).map(|line| format!("    {line}\n")),
        );
    }
    LineStory { text, is_explained }
}

struct Story<'a> {
    evidence: &'a Evidence,
    raw: RawTexts<'a>,
    /// The words of a line, and what is quoted below it.
    parts: Vec<(Vec<Key>, Option<Key>)>,
    /// The orders of the prompts and statements that have been quoted.
    told: Vec<u32>,
    /// What has been quoted of bundles.
    retold: Vec<&'a str>,
}

impl<'a> Story<'a> {
    fn say(&mut self, words: String, quotation: Option<Key>) {
        self.parts.push((vec![self.raw.name(words)], quotation));
    }

    /// False if it has been quoted before.
    fn is_new(&mut self, step: &Step) -> bool {
        let is_new = !self.told.contains(&step.order);
        self.told.push(step.order);
        is_new
    }

    /// Tells what a bundle says of some lines. Returns whether it names an edit.
    fn retell(&mut self, account: &'a Account, cause: Option<usize>) -> bool {
        let (name, cause) = (&account.name, cause.map(|index| &account.causes[index]));
        let mut quotes = Vec::new();
        match cause {
            Some(cause) if cause.edits.is_empty() => {
                self.say(format!("No log explained this, says {name}."), None);
                return false;
            }
            Some(cause) => {
                let verb = if cause.is_guess { "Perhaps written by" } else { "Written by" };
                let edits = Vec::from_iter(cause.edits.iter().map(Id::to_string)).join(" or ");
                self.say(format!("{verb} {edits}, says {name}"), None);
                let who = |id: &Id| match id.series {
                    Series::Statement => "the agent, to which the user replied",
                    Series::Plan => "the approved plan",
                    _ => "the user",
                };
                quotes.extend(
                    cause.request.iter().map(|(id, text)| (format!("{id}, {}", who(id)), text)),
                );
                let said = cause.said.iter();
                quotes.extend(
                    said.map(|(id, text)| (format!("{id}, the agent, before the edit"), text)),
                );
            }
            None => {
                self.say(
                    format!("Part of the change in {name}, which names no edit for it."),
                    None,
                );
                quotes.extend(
                    account.goal.iter().map(|(id, text)| (format!("{id}, its goal"), text)),
                );
            }
        }
        quotes.extend(account.rejected.iter().map(|text| ("Rejected alternatives".into(), text)));
        for (label, text) in quotes {
            let is_new = !self.retold.contains(&&**text);
            self.retold.extend(is_new.then_some(&**text));
            let text = is_new.then(|| self.raw.add(&**text, Ordinary, QUOTED));
            self.say(label + if is_new { ":" } else { ", as above" }, text);
        }
        cause.is_some()
    }

    fn origin(&mut self, origin: Option<(How, Step)>) {
        let Some((how, step)) = origin else {
            return self.say("No log explains this.".into(), None);
        };
        let trace = &self.evidence.session.trace;
        let source = trace.source_of(step.id.session);
        let verb = if how == How::Written { "Written by" } else { "Perhaps written by" };
        self.say(format!("{verb} {} of {} session {}", step.id, source.client, source.id), None);
        self.request(&step);
        if let Some(said) = trace.statement_before(&step).filter(|said| self.is_new(&said.step)) {
            let text = self.raw.add(&said.text, Ordinary, QUOTED);
            self.say(format!("{}, the agent, before the edit:", said.step.id), Some(text));
        }
    }

    /// The prompt that began an edit's turn, those typed since, and what they leave unsaid.
    fn request(&mut self, edit: &Step) {
        let evidence = self.evidence;
        let is_earlier = |it: &Step| it.id.session == edit.id.session && it.order <= edit.order;
        let prompts = evidence.session.trace.prompts.iter();
        let prompts = prompts.filter(|it| is_earlier(&it.step) && it.kind != PromptKind::Answer);
        let prompts = Vec::from_iter(prompts);
        let first = prompts.iter().rposition(|it| it.kind == PromptKind::Typed).unwrap_or(0);
        let scope = Scope::of(evidence, &Options::default(), true);
        let mut background = select::background(evidence, scope, QUOTED, &mut self.raw);
        background.retain(|row| is_earlier(&row.step));
        for Prompt { step, kind, text } in &prompts[first..] {
            let user = if *kind == PromptKind::MidTurn { "the user, mid-turn" } else { "the user" };
            if !self.is_new(step) {
                self.say(format!("{}, {user}, as above", step.id), None);
                continue;
            }
            let is_proposal = |row: &&select::BackgroundRow| {
                matches!(row.kind, Background::Proposal) && row.step.turn + 1 == step.turn
            };
            if let Some(row) = background.iter().find(is_proposal) {
                let label = format!("{}, the agent, to which the user replied:", row.step.id);
                self.say(label, Some(row.text));
            }
            let text = self.raw.add(text, Ordinary, QUOTED);
            self.say(format!("{}, {user}:", step.id), Some(text));
            for row in background.extract_if(.., |row| row.step.turn <= step.turn) {
                match row.kind {
                    Background::Plan | Background::EarlierPlan => {
                        self.say(format!("{}, the approved plan:", row.step.id), Some(row.text))
                    }
                    Background::Fetched { author, place } if row.step.turn == step.turn => {
                        let label = self.raw.name(format!("{}, a fetched comment", row.step.id));
                        let labels = [Some(label), author, place].into_iter().flatten();
                        self.parts.push((labels.collect(), Some(row.text)));
                    }
                    _ => {}
                }
            }
        }
    }
}
