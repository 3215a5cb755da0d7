//! What a page says of the lines that one file gained: who wrote them, and at whose request.

use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Document;
use super::entries::Origin;
use super::fields::{Answer, REJECTED};
use super::sections::{Block, Item, Section, Topic, items, sections};
use crate::diff::{Hunks, Sign};
use crate::trace::{Id, Series};

/// Nothing in it is redacted by today's rules.
pub(crate) struct Account {
    pub name: String,
    pub rejected: Option<String>,
    /// The first prompt.
    pub goal: Option<(Id, String)>,
    pub causes: Vec<Cause>,
    /// The numbers of the added lines with each text, as far as the page has them.
    pub added: FxHashMap<String, Vec<u32>>,
}

/// One of the lines above a file's diff.
pub(crate) struct Cause {
    lines: Vec<RangeInclusive<u32>>,
    /// None if no log explained the lines.
    pub edits: Vec<Id>,
    pub is_guess: bool,
    /// The request, with the proposal before it and the plan after it.
    pub request: Vec<(Id, String)>,
    pub said: Option<(Id, String)>,
}

impl Account {
    pub(crate) fn of(document: &Document, path: &str) -> Self {
        let sections = sections(&document.text[document.marker_line.end..]);
        let has_many = document.marker.as_ref().is_some_and(|it| it.repos.len() > 1);
        let is_its = |diff: &str| {
            let name = diff.lines().nth(1).and_then(|line| line.strip_prefix("+++ "));
            let start = name.and_then(|name| name.strip_suffix(path));
            start.is_some_and(|start| start == "b/" || has_many && start.ends_with('/'))
        };
        let blocks = sections.iter().find(|it| it.topic == Some(Topic::Diff));
        let files = blocks.map_or(&[][..], |it| &it.blocks);
        let file = files.split_inclusive(|it| matches!(it, Block::Diff(_))).find_map(|all| {
            let (Block::Diff(diff), above) = all.split_last()? else { return None };
            is_its(diff).then_some((above, &**diff))
        });
        let (above, diff) = file.unwrap_or_default();
        let causes = above.iter().filter_map(|block| match block {
            Block::Item(item) if item.text.starts_with('`') => cause(item, &sections),
            _ => None,
        });
        let field = document.field(REJECTED).filter(|it| document.answer(it) != Answer::Blank);
        Self {
            name: document.path.to_string_lossy().into(),
            rejected: field.map(|field| document.answer_text(field)),
            goal: quotations(&sections, Topic::Goal).find(|(id, _)| id.series == Series::Prompt),
            causes: causes.collect(),
            added: added(diff),
        }
    }

    /// The index of the cause of a line, by its number on the page if that is known.
    pub(crate) fn cause_of(&self, number: Option<u32>) -> Option<usize> {
        match &self.causes[..] {
            [only] if only.lines.is_empty() => Some(0),
            all => all.iter().position(|cause| {
                cause.lines.iter().any(|lines| number.is_some_and(|it| lines.contains(&it)))
            }),
        }
    }
}

/// After a cut, the numbers are not known until the next hunk.
fn added(diff: &str) -> FxHashMap<String, Vec<u32>> {
    let mut added = FxHashMap::<_, Vec<_>>::default();
    for hunks in diff.split("\n[… ").filter_map(|part| Some(&part[part.find("\n@@")? + 1..])) {
        for line in Hunks::from(hunks.to_owned()).lines().filter(|it| it.sign == Sign::Added) {
            added.entry(line.text.trim().to_owned()).or_default().push(line.number);
        }
    }
    added
}

/// Reads `` `stay.py` 2–4, 9: [E1] [E2] for [P1], after [S2] `words` ``.
fn cause(item: &Item, sections: &[Section]) -> Option<Cause> {
    let Origin { lines, items: edits, is_guess, prompt, said } = item.origin()?;
    let said = said.and_then(|id| {
        // A statement is quoted where it is first cited.
        let beside = items(sections, Topic::Diff).filter_map(Item::said);
        quotations(sections, Topic::Statements).chain(beside).find(|(it, _)| *it == id)
    });
    let request = prompt.map(|id| request(id, sections)).unwrap_or_default();
    Some(Cause { lines, edits, is_guess, request, said })
}

fn request(prompt: Id, sections: &[Section]) -> Vec<(Id, String)> {
    let all: Vec<_> = quotations(sections, Topic::Goal).collect();
    let Some(at) = all.iter().position(|(id, _)| *id == prompt) else { return Vec::new() };
    let within = items(sections, Topic::Goal).filter(|it| it.is_within_turn());
    let within: FxHashSet<_> = within.filter_map(|it| Some(it.ids?.0)).collect();
    // Back to the prompt that began the turn, as far as the page has left none out.
    let mut first = at;
    while let (id, _) = &all[first]
        && within.contains(id)
        && let Some(before) = all[..first].iter().rposition(|(it, _)| it.series == Series::Prompt)
        && all[before].0.session == id.session
        && all[before].0.number.abs_diff(id.number) <= 1
    {
        first = before;
    }
    let proposal = all[..first].last().filter(|(id, _)| id.series == Series::Statement);
    let later = all[at + 1..].iter().take_while(|(id, _)| id.series != Series::Prompt);
    let turn = all[first..=at].iter().chain(later);
    let asked = turn.filter(|(id, _)| matches!(id.series, Series::Prompt | Series::Plan));
    proposal.into_iter().chain(asked).cloned().collect()
}

fn quotations<'a>(all: &'a [Section], topic: Topic) -> impl Iterator<Item = (Id, String)> + 'a {
    items(all, topic)
        .filter_map(|it| Some((it.ids?.0, it.quote.clone().or_else(|| it.last_code())?)))
}
