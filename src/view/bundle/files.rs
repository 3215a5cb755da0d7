//! The changed files: each one's diff, in runs of lines that have one origin.

use std::collections::{BTreeMap, HashMap};

use minijinja::Value;
use minijinja::value::Serde;
use serde::Serialize;

use super::colour::Grammar;
use super::diff::{self, Diff, Kind, Line};
use super::html::{Links, quoted};
use super::items::{Items, is_words};
use super::rows::Text;
use crate::bundle::entries::{Changed, Origin};
use crate::bundle::sections::{Block, Item, Section, Topic, items};
use crate::bundle::{Depth, WholeFile};
use crate::file_kind::is_generated;
use crate::trace::Id;
use crate::view::secrets::Secrets;

/// The bytes of diff on one page that get syntax colours, which take longer than all else.
const COLOURED_BYTES: usize = 600_000;
/// What the card of an origin quotes of each item. A link leads to the rest.
const QUOTED_BYTES: usize = 1500;

/// A changed file as the bundle has it, or whole where the log is at hand.
#[derive(Default)]
pub(super) struct Source<'a> {
    pub name: String,
    from: Option<&'a str>,
    fate: Option<&'static str>,
    size: Option<(usize, usize)>,
    /// `None` if the bundle had no room for them.
    hunks: Option<String>,
    /// The lines above its diff.
    reasons: Vec<&'a Item<'a>>,
    origins: Vec<Origin>,
}

#[derive(Serialize)]
pub(super) struct File {
    anchor: String,
    folder: String,
    name: String,
    from: Option<String>,
    fate: Option<&'static str>,
    size: Option<(usize, usize)>,
    is_generated: bool,
    is_left_out: bool,
    pub unexplained: usize,
    reasons: Vec<Reason>,
    runs: Value,
    cards: Vec<Card>,
}

#[derive(Serialize)]
struct Reason {
    items: Vec<Value>,
    is_guess: bool,
    prompt: Option<Value>,
    said: Option<Quote>,
}

#[derive(Serialize)]
struct Run<'a> {
    /// Its index among the file's cards.
    card: Option<usize>,
    lines: &'a [Line<'a>],
}

/// What choosing a line shows.
#[derive(Serialize)]
struct Card {
    how: &'static str,
    label: String,
    proposal: Option<Quote>,
    prompt: Option<Quote>,
    said: Option<Quote>,
    items: Vec<Quote>,
}

#[derive(Serialize)]
struct Quote {
    cite: Value,
    /// Of a person or the agent.
    words: Option<Value>,
    text: Option<Text>,
}

/// The files in the order of the diff, and the blocks of that section which are about none.
pub(super) fn sources<'a>(
    sections: &'a [Section],
    depth: &Depth,
    secrets: &Secrets,
) -> (Vec<Source<'a>>, Vec<&'a Block<'a>>) {
    let (mut files, mut others, mut reasons) = (Vec::new(), Vec::new(), Vec::new());
    let diff = sections.iter().filter(|section| section.topic == Some(Topic::Diff));
    for block in diff.flat_map(|section| &section.blocks) {
        match block {
            Block::Item(item) if item.origin().is_some() => reasons.push(item),
            Block::Diff(text) => files.push(Source::quoted(text, std::mem::take(&mut reasons))),
            _ => others.push(block),
        }
    }
    let mut places: HashMap<_, _> = files.iter().map(|file| file.name.clone()).zip(0..).collect();
    let mut place = |files: &mut Vec<Source>, name: String| {
        *places.entry(name).or_insert_with_key(|name| {
            files.push(Source { name: name.clone(), ..Source::default() });
            files.len() - 1
        })
    };
    let listed = items(sections, Topic::Changed).filter_map(Item::changed);
    for changed in listed.filter(Changed::is_in_diff) {
        let at = place(&mut files, changed.name);
        files[at].size = changed.size;
    }
    for WholeFile { name, size, hunks, origins } in &depth.files {
        let at = place(&mut files, secrets.redact(name).into());
        let file = &mut files[at];
        (file.size, file.hunks) = (size.or(file.size), Some(secrets.redact(hunks).into()));
        if let Some(origins) = origins {
            file.origins.clone_from(origins);
        }
    }
    (files, others)
}

impl<'a> Source<'a> {
    fn quoted(text: &'a str, reasons: Vec<&'a Item<'a>>) -> Self {
        let Diff { name, from, fate, hunks } = Diff::parse(text);
        let mut origins: Vec<_> = reasons.iter().filter_map(|item| item.origin()).collect();
        if let [only] = &mut origins[..]
            && only.lines.is_empty()
        {
            only.lines.push(0..=u32::MAX);
        }
        let (name, hunks) = (name.to_owned(), Some(hunks.to_owned()));
        Self { name, from, fate, size: None, hunks, reasons, origins }
    }

    /// For each line, the index of its origin; one past the last where the bundle does not say.
    fn origin_of(&self, lines: &[Line]) -> Vec<Option<usize>> {
        let mut stretches = BTreeMap::new();
        for (index, origin) in self.origins.iter().enumerate() {
            stretches.extend(origin.lines.iter().map(|it| (*it.start(), (*it.end(), index))));
        }
        let mut previous = None;
        let origin = |line: &Line| {
            let number = line.new.unwrap_or(u32::MAX);
            let stretch = stretches.range(..=number).next_back().map(|(_, stretch)| *stretch);
            let index = stretch.filter(|(end, _)| number <= *end).map(|(_, index)| index);
            previous = match line.kind {
                Kind::Add if line.text.trim().is_empty() => previous,
                Kind::Add if !self.origins.is_empty() => index.or(Some(self.origins.len())),
                _ => None,
            };
            previous
        };
        lines.iter().map(origin).collect()
    }
}

pub(super) fn files(sources: &[Source], links: &Links, items: &Items, coloured: bool) -> Vec<File> {
    let mut room = if coloured { COLOURED_BYTES } else { 0 };
    let file = |(index, source): (usize, &Source)| {
        let hunks = source.hunks.as_deref().unwrap_or_default();
        let is_generated = is_generated(&source.name, &hunks.to_owned().into());
        let left = room.checked_sub(hunks.len()).filter(|_| !is_generated && !hunks.is_empty());
        room = left.unwrap_or(room);
        let lines = diff::lines(hunks, left.and_then(|_| Grammar::of(&source.name)));
        let file = Writer { source, links, items }.file(&lines, anchor(links.key, index));
        File { is_generated, ..file }
    };
    sources.iter().enumerate().map(file).collect()
}

pub(super) fn anchor(key: &str, index: usize) -> String {
    format!("{key}-f{index}")
}

struct Writer<'a> {
    source: &'a Source<'a>,
    links: &'a Links<'a>,
    items: &'a Items<'a>,
}

impl Writer<'_> {
    fn file(&self, mut lines: &[Line], anchor: String) -> File {
        let source = self.source;
        let (mut runs, mut cards, mut unexplained) = (Vec::new(), Vec::new(), 0);
        let mut card_of = HashMap::new();
        for alike in source.origin_of(lines).chunk_by(|a, b| a == b) {
            let run = lines.split_off(..alike.len()).unwrap_or_default();
            let origin = alike[0].and_then(|index| source.origins.get(index));
            if origin.is_some_and(|origin| origin.items.is_empty()) {
                unexplained += run.iter().filter(|line| !line.text.trim().is_empty()).count();
            }
            let card = alike[0].map(|index| {
                *card_of.entry(index).or_insert_with(|| {
                    cards.push(self.card(origin));
                    cards.len() - 1
                })
            });
            runs.push(Run { card, lines: run });
        }
        let (folder, name) = source.name.split_at(source.name.rfind('/').map_or(0, |at| at + 1));
        File {
            anchor,
            folder: folder.to_owned(),
            name: name.to_owned(),
            from: source.from.map(str::to_owned),
            fate: source.fate,
            size: source.size.filter(|&size| size != (0, 0)),
            is_generated: false,
            is_left_out: source.hunks.is_none(),
            unexplained,
            reasons: source.reasons.iter().filter_map(|item| self.reason(item)).collect(),
            runs: Serde(runs).into(),
            cards,
        }
    }

    fn reason(&self, item: &Item) -> Option<Reason> {
        let origin = item.origin().filter(|origin| !origin.items.is_empty())?;
        Some(Reason {
            items: origin.items.iter().map(|&id| self.links.cite(id)).collect(),
            is_guess: origin.is_guess,
            prompt: origin.prompt.map(|id| self.links.cite(id)),
            said: origin.said.map(|id| self.quote(id, QUOTED_BYTES / 5)),
        })
    }

    fn card(&self, origin: Option<&Origin>) -> Card {
        let unknown = Origin::default();
        let Origin { items, is_guess, prompt, said, .. } = origin.unwrap_or(&unknown);
        let (how, label) = match &items[..] {
            [] if origin.is_none() => ("unsaid", String::new()),
            [] => ("unexplained", "?".to_owned()),
            [first, more @ ..] => {
                let dots = if more.is_empty() { "" } else { "…" };
                (if *is_guess { "guessed" } else { "written" }, format!("{first}{dots}"))
            }
        };
        Card {
            how,
            label,
            proposal: prompt
                .and_then(|id| self.items.proposal(id))
                .map(|id| self.quote(id, QUOTED_BYTES)),
            prompt: prompt.map(|id| self.quote(id, QUOTED_BYTES)),
            said: said.map(|id| self.quote(id, QUOTED_BYTES)),
            items: items.iter().map(|&id| self.quote(id, QUOTED_BYTES)).collect(),
        }
    }

    fn quote(&self, id: Id, room: usize) -> Quote {
        let whole = self.items.whole(id).filter(|whole| whole.path().is_some());
        let part = whole.map(|whole| whole.about(&self.source.name).shown());
        let text = part.or_else(|| self.items.text(id)).map(|text| match text.len() > room {
            true => format!("{}…", &text[..text.floor_char_boundary(room)]),
            false => text,
        });
        let (words, text) = if is_words(id) { (text, None) } else { (None, text) };
        let words = words.map(|words| quoted(&words));
        Quote { cite: self.links.cite(id), words, text: text.map(|text| Text::of(id, text)) }
    }
}
