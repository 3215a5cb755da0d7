//! A bundle, on the timeline and as a page.

mod body;
mod colour;
mod diff;
mod files;
mod html;
mod items;
mod rows;

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::entry::{Badge, Card, Entry, Group, Mark, Source, Tone, clock};
use super::page::key;
use crate::Redactor;
use crate::audit::Verdict;
use crate::bundle::sections::{Block, Item, Section, Topic, items, sections};
use crate::bundle::{Answer, Document, Fact, REJECTED, RecordedVerdict};
use crate::trace::{Outcome, Series};
use crate::wording::counted;
pub(super) use body::body;
use html::plain;

const TITLE_LENGTH: usize = 100;

/// `saved` is the file's time; `None` for a bundle that is in no file.
pub(super) fn entry(
    document: Arc<Document>,
    saved: Option<SystemTime>,
    redactor: &Redactor,
) -> Entry {
    let text = redactor.redact(&document.text);
    let sections = sections(&text);
    let is_prompt = |item: &&Item| item.ids.is_some_and(|(id, _)| id.series == Series::Prompt);
    let goal = items(&sections, Topic::Goal).filter(is_prompt).find_map(|item| item.quote.as_ref());
    let goal = goal.and_then(|goal| goal.lines().find(|line| !line.trim().is_empty()));
    let marker = document.marker.as_ref();
    let options = marker.map(|marker| &marker.options);
    let commit = options.and_then(|it| it.commit.as_ref());
    let subject = commit.and_then(|_| only_commit(&sections));
    let name = match (saved, commit, options.and_then(|it| it.base.as_ref())) {
        (None, Some(range), _) => {
            range.split("..").map(|it| format!("{it:.10}")).collect::<Vec<_>>().join("..")
        }
        (None, _, Some(base)) => format!("since {base}"),
        _ => document.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
    };
    let client = marker.and_then(|marker| marker.sessions.first());
    let client = client.map(|main| format!("{} · ", main.client)).unwrap_or_default();
    let time = marker.and_then(|marker| marker.made.parse().ok());
    let time = time.or(saved.map(Into::into)).unwrap_or_default();
    let size = items(&sections, Topic::Glance).next().map(|item| plain(item.text));
    let findings = items(&sections, Topic::Glance).filter_map(Item::finding);
    let badges = badges(&document, findings.map(|(rules, _)| rules.len()).sum(), saved.is_some());
    let card = Card {
        key: if saved.is_some() { key_of(&document.path) } else { "change".into() },
        group: Group::Bundle,
        kind: if saved.is_some() { "review bundle" } else { "change" }.into(),
        title: redactor.redact(&shortened(subject.or(goal).unwrap_or("Review bundle"))),
        byline: redactor.redact(&format!("{client}{name}")),
        summary: redactor.redact(&size.unwrap_or_default()),
        badges: badges.map(|(text, tone)| Badge { text: redactor.redact(&text), tone }).collect(),
        strip: strip(items(&sections, Topic::Commands)),
        clock: saved.and(clock(time)),
    };
    Entry { card, time, source: Source::Bundle(document.clone()) }
}

/// The subject of a change that is one commit.
fn only_commit<'a>(sections: &'a [Section]) -> Option<&'a str> {
    let state = sections.iter().find(|section| section.title == "current state")?;
    let Block::Fence(commits) = state.blocks.last()? else { return None };
    commits
        .trim_end()
        .split_once(' ')
        .map(|(_hash, subject)| subject)
        .filter(|it| !it.contains('\n'))
}

pub(super) fn key_of(bundle: &Path) -> String {
    key(crate::files::real_path(bundle).as_os_str().as_encoded_bytes())
}

fn badges(
    document: &Document,
    findings: usize,
    has_author: bool,
) -> impl Iterator<Item = (String, Tone)> {
    let rejected = document.field(REJECTED).map(|field| document.answer(field));
    let is_edited = document.marker.is_some() && !document.evidence_is_intact();
    let accepted = document.findings().iter().filter(|it| it.accepted.is_some()).count();
    let verdict = RecordedVerdict::of(document).zip(document.marker.as_ref());
    let badges = [
        is_edited.then(|| ("evidence was edited".into(), Tone::Bad)),
        (findings > 0).then(|| (counted(findings, "finding"), Tone::Warn)),
        (accepted > 0).then(|| (format!("{accepted} accepted"), Tone::Plain)),
        verdict.map(|(it, marker)| match it.is_of(marker) {
            true => (format!("{}: {}", it.reviewer, it.verdict), Tone::Edit),
            false => ("outdated verdict".into(), Tone::Warn),
        }),
        has_author.then(|| match rejected {
            None | Some(Answer::Blank) => ("not declared".into(), Tone::Bad),
            Some(Answer::BareNone) => {
                (format!("{} says only \"none\"", REJECTED.heading), Tone::Warn)
            }
            Some(Answer::Given) => ("declared".into(), Tone::Good),
        }),
    ];
    badges.into_iter().flatten()
}

fn shortened(line: &str) -> String {
    let Some((end, _)) = line.char_indices().nth(TITLE_LENGTH) else { return line.to_owned() };
    let words = line[..end].rsplit_once(' ').filter(|(words, _)| words.len() > end / 2);
    format!("{}…", words.map_or(&line[..end], |(words, _)| words))
}

fn tone(fact: Fact) -> Tone {
    match fact {
        Fact::Ended(Outcome::Exited(0)) => Tone::Plain,
        Fact::Checked(_, Verdict::Passed) => Tone::Good,
        Fact::Ended(Outcome::Unknown) | Fact::Checked(_, Verdict::Unknown) => Tone::Warn,
        Fact::Ended(_) | Fact::Checked(_, Verdict::Failed) => Tone::Bad,
    }
}

/// Edits, runs of test, build and lint commands, and stretches that the budget left out.
fn strip<'a>(items: impl Iterator<Item = &'a Item<'a>>) -> Vec<Mark> {
    let mut previous = None;
    let marks = items.filter_map(|item| {
        let before = std::mem::replace(&mut previous, item.ids.map(|(first, _)| first));
        // A shell edit has no id of its own, and leads to its command if that is on the page.
        let id = previous.or(before.filter(|_| before == item.edited_by()));
        let (tone, label) = match item.facts[..] {
            [_, check] => (tone(check), check.to_string()),
            _ if item.is_edit() => (Tone::Edit, plain(item.text)),
            _ if item.left_out().is_some() && !item.is_routine() => (Tone::Plain, plain(item.text)),
            _ => return None,
        };
        Some(Mark { id: id.map(|id| id.to_string()), tone, label })
    });
    let mut marks: Vec<_> = marks.collect();
    marks.dedup_by(|a, b| a.id.is_none() && b.id.is_none() && a.tone == b.tone);
    marks
}
