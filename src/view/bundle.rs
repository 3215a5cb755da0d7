//! A bundle, on the timeline and as a page. It is made from the Markdown alone.

mod body;
mod diff;
mod html;
mod outline;

use super::entry::{Badge, Card, Group, Mark, Tone};
use crate::Redactor;
use crate::bundle::{Answer, Document, FIELDS};
use crate::trace::{Id, Series};
use crate::wording::counted;
pub(super) use body::body;
use html::plain;
use outline::{Item, Section, sections};

const GLANCE: &str = "at a glance";
const GOAL: &str = "goal";
const COMMANDS: &str = "commands";
const TITLE_LENGTH: usize = 100;

pub(super) fn card(document: &Document, redactor: &Redactor) -> Card {
    let text = redactor.redact(&document.text);
    let sections = sections(&text);
    let goal = items(&sections, GOAL).find_map(|item| item.quote.as_ref());
    let goal = goal.and_then(|goal| goal.text.lines().find(|line| !line.trim().is_empty()));
    let name = document.path.file_name().unwrap_or_default().to_string_lossy();
    let client =
        document.meta.as_ref().map(|meta| format!("{} · ", meta.client)).unwrap_or_default();
    let size = items(&sections, GLANCE).next().map(|item| plain(item.text));
    let badges = badges(document, items(&sections, GLANCE).filter_map(finding).count());
    Card {
        group: Group::Bundle,
        kind: "review bundle".into(),
        title: redactor.redact(&shortened(goal.unwrap_or("Review bundle"))),
        byline: redactor.redact(&format!("{client}{name}")),
        summary: redactor.redact(&size.unwrap_or_default()),
        badges: badges.map(|(text, tone)| Badge { text: redactor.redact(&text), tone }).collect(),
        strip: items(&sections, COMMANDS).filter_map(mark).collect(),
        ..Card::default()
    }
}

fn badges(document: &Document, findings: usize) -> impl Iterator<Item = (String, Tone)> {
    let rejected = document.field(&FIELDS[0]).map(|field| document.answer(field));
    let is_edited = document.meta.is_some() && !document.evidence_is_intact();
    let badges = [
        is_edited.then(|| ("evidence was edited".into(), Tone::Bad)),
        (findings > 0).then(|| (counted(findings, "finding"), Tone::Warn)),
        Some(match rejected {
            None | Some(Answer::Blank) => ("not declared".into(), Tone::Bad),
            Some(_) => ("declared".into(), Tone::Good),
        }),
    ];
    badges.into_iter().flatten()
}

fn shortened(line: &str) -> String {
    let Some((end, _)) = line.char_indices().nth(TITLE_LENGTH) else { return line.to_owned() };
    let words = line[..end].rsplit_once(' ').filter(|(words, _)| words.len() > end / 2);
    format!("{}…", words.map_or(&line[..end], |(words, _)| words))
}

fn items<'a>(sections: &'a [Section], name: &str) -> impl Iterator<Item = &'a Item<'a>> {
    sections.iter().find(|section| section.is(name)).into_iter().flat_map(Section::items)
}

/// The rule and the message of `**rule**: message`.
fn finding<'a>(item: &Item<'a>) -> Option<(&'a str, &'a str)> {
    item.text.strip_prefix("**")?.split_once("**: ")
}

/// The leading facts of a command's line, such as `exit 1` and `test failed`, and the rest.
fn outcome<'a>(item: &Item<'a>) -> (Vec<(Tone, &'a str)>, &'a str) {
    let (mut facts, mut rest) = (Vec::new(), item.text);
    loop {
        let (fact, after) = rest.split_once(" · ").unwrap_or((rest, ""));
        let tone = match fact.split_once(' ').filter(|_| item.ids.is_some()) {
            Some(("test" | "build" | "lint", "passed")) => Tone::Good,
            Some(("test" | "build" | "lint", "failed")) => Tone::Bad,
            Some(("test" | "build" | "lint" | "exit", "unknown")) => Tone::Warn,
            Some(("exit", "0")) => Tone::Plain,
            Some(("exit" | "failed," | "stopped,", _)) => Tone::Bad,
            _ if fact == "stopped" => Tone::Bad,
            _ => return (facts, rest),
        };
        facts.push((tone, fact));
        rest = after;
    }
}

/// An edit, a run of a test, build or lint command, or a stretch that the budget left out.
fn mark(item: &Item) -> Option<Mark> {
    let id = item.ids.map(|(first, _)| first);
    let (tone, words) = match (id, &outcome(item).0[..]) {
        (Some(Id { series: Series::Edit, .. }), _) if !is_denied(item) => {
            (Tone::Edit, plain(item.text))
        }
        (Some(_), [_, (tone, verdict)]) => (*tone, (*verdict).to_owned()),
        (None, _) if item.text.starts_with('↳') => (Tone::Edit, plain(item.text)),
        (None, _) if item.text.starts_with('…') => (Tone::Plain, plain(item.text)),
        _ => return None,
    };
    // A shell edit leads to its command.
    let id = id.or_else(|| item.text.strip_prefix("↳ ")?.split([' ', '–']).next()?.parse().ok());
    Some(Mark { id: id.map(|id| id.to_string()), tone, label: words })
}

fn is_denied(item: &Item) -> bool {
    item.text.starts_with("denied") || item.text.starts_with("被客户端拒绝")
}
