//! The rows of a bundle's sections. Every id that the page cites gets one that bears its anchor.

use std::collections::HashSet;

use minijinja::Value;
use minijinja::value::Serde;
use serde::Serialize;

use super::html::{Links, plain, quoted};
use super::items::{Items, Whole, between, is_file, is_words};
use super::{diff, tone};
use crate::bundle::Depth;
use crate::bundle::Fact;

use crate::bundle::sections::{Block, Item, Section, Topic};
use crate::trace::{Id, Series};
use crate::view::entry::Tone;

/// A quotation of more lines or bytes is shown in part until it is opened.
const LONG: (usize, usize) = (9, 900);

#[derive(Default, Serialize)]
pub(super) struct Row {
    anchor: Option<String>,
    label: Option<String>,
    facts: Vec<(Tone, String)>,
    /// A command's first line.
    command: Option<String>,
    html: Value,
    /// Someone's words, and whether they are long.
    words: Option<(Value, bool)>,
    /// The start of words that stand elsewhere, or in the fold.
    lead: Option<String>,
    /// What opens below the row.
    fold: Option<Text>,
    rows: Vec<Row>,
    /// It is no item, but a paragraph.
    is_prose: bool,
}

/// Preformatted: an output, or the lines of an edit.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Text {
    Plain(String),
    Lines(Value),
}

impl Text {
    pub(super) fn of(id: Id, text: String) -> Self {
        match id.series {
            Series::Edit => Self::Lines(Serde(diff::lines(&text, None)).into()),
            _ => Self::Plain(text),
        }
    }
}

pub(super) struct Rows<'a> {
    links: &'a Links<'a>,
    items: &'a Items<'a>,
    /// The ids that head an item by themselves, and so are no part of a range around them.
    single: HashSet<Id>,
    anchored: HashSet<Id>,
}

impl<'a> Rows<'a> {
    pub(super) fn new(sections: &[Section], links: &'a Links, items: &'a Items) -> Self {
        let heads = sections.iter().flat_map(Section::items).filter_map(|item| item.ids);
        let single = heads.filter(|(first, last)| first == last).map(|(id, _)| id).collect();
        Self { links, items, single, anchored: HashSet::new() }
    }

    pub(super) fn of(&mut self, section: &Section) -> Vec<Row> {
        let is_list = matches!(section.topic, Some(Topic::Commands));
        if !is_list && section.items().all(|item| item.ids.is_none()) {
            return vec![Row::prose(self.links.render(section.text))];
        }
        let row = |block: &Block| match block {
            Block::Item(item) => self.item(item, is_list),
            Block::Diff(text) | Block::Fence(text) => Row { words: words(text), ..Row::default() },
            Block::Other(markdown) => Row::prose(self.links.render(markdown)),
        };
        section.blocks.iter().map(row).collect()
    }

    /// A block of the diff's section. The note on left-out hunks goes if the log supplied them.
    pub(super) fn remark(&mut self, block: &Block, depth: &Depth) -> Option<Row> {
        Some(match block {
            Block::Item(item) if let Some((id, start)) = item.said() => {
                Row { words: words(&self.items.text(id).unwrap_or(start)), ..self.headed(id) }
            }
            Block::Other(text) if !depth.files.is_empty() && text.contains("show BUNDLE") => {
                return None;
            }
            Block::Item(Item { text, .. }) | Block::Other(text) => {
                Row::prose(self.links.render(text))
            }
            Block::Diff(text) | Block::Fence(text) => Row { words: words(text), ..Row::default() },
        })
    }

    /// For what is cited and has no row yet.
    pub(super) fn remaining(&mut self) -> Vec<Row> {
        let mut ids = self.links.cited.take();
        ids.retain(|id| !self.anchored.contains(id));
        ids.into_iter().map(|id| self.unlisted(id)).collect()
    }

    fn item(&mut self, item: &Item, is_timeline: bool) -> Row {
        match item.ids {
            Some((first, last)) if first == last => self.single(first, item, is_timeline),
            Some((first, last)) => Row {
                label: Some(format!("{first}–{last}")),
                html: self.links.render(item.text),
                rows: {
                    // An edit that failed took an id too.
                    let items = self.items;
                    let is_known = |id| items.whole(id).is_some() || !items.files(id).is_empty();
                    self.within((first, last), |id| id == first || id == last || is_known(id))
                },
                ..Row::default()
            },
            _ if item.is_gap() => Row {
                html: Value::from(plain(item.text)),
                rows: item.left_out().map_or_else(Vec::new, |range| {
                    let items = self.items;
                    self.within(range, |id| items.whole(id).is_some())
                }),
                ..Row::default()
            },
            _ if let Some(id) = item.prompted() => Row {
                html: self.links.cite(id),
                lead: self.items.text(id).as_deref().map(first_line),
                ..Row::default()
            },
            _ => Row { html: self.links.render(item.text), ..Row::default() },
        }
    }

    fn within(&mut self, range: (Id, Id), is_wanted: impl Fn(Id) -> bool) -> Vec<Row> {
        let mut ids = between(range);
        ids.retain(|&id| is_wanted(id) && !self.anchored.contains(&id));
        ids.retain(|id| id.series == Series::Command || !self.single.contains(id));
        ids.into_iter().map(|id| self.unlisted(id)).collect()
    }

    fn single(&mut self, id: Id, item: &Item, is_timeline: bool) -> Row {
        let mut row = Row {
            facts: item.facts.iter().map(|&fact| (tone(fact), fact.to_string())).collect(),
            html: self.links.render(item.text),
            ..self.headed(id)
        };
        let whole = self.items.whole(id).map(Whole::shown);
        match &item.quote {
            Some(quote) if item.is_console => {
                row.command = Some(first_line(quote.trim_start_matches("$ ")));
                row.fold = Some(Text::Plain(whole.unwrap_or_else(|| quote.clone())));
            }
            Some(quote) => {
                // A fetched comment, or the reason for a refusal, is only a part of its item.
                let text = whole.filter(|_| is_words(id) || quote.contains("[… "));
                let text = text.unwrap_or_else(|| quote.clone());
                if item.is_fetched() {
                    (row.lead, row.fold) =
                        (Some(plain(&first_line(quote))), Some(Text::Plain(text)));
                } else {
                    row.words = words(&text);
                }
            }
            None if is_words(id) => {
                (row.html, row.words) =
                    (Value::default(), self.items.text(id).and_then(|it| words(&it)));
            }
            None => {
                if let Some((before, line, after)) = item.command().filter(|_| is_timeline) {
                    // The note on cut lines goes if the log supplied them.
                    let after = if whole.is_none() || after.starts_with('`') { after } else { "" };
                    let remarks =
                        Vec::from_iter([before, after].into_iter().filter(|it| !it.is_empty()));
                    (row.command, row.html) = (Some(line), self.links.render(&remarks.join(" · ")));
                }
                let is_denied = id.series == Series::Edit && !item.is_edit();
                row.fold =
                    whole.map(|it| if is_denied { Text::Plain(it) } else { Text::of(id, it) });
            }
        }
        row
    }

    /// An item that the bundle only names.
    fn unlisted(&mut self, id: Id) -> Row {
        let mut row = self.headed(id);
        let (whole, text) = (self.items.whole(id), self.items.text(id));
        let mut files = Vec::from_iter(self.items.files(id).iter().map(String::as_str));
        if let Some(path) = whole.and_then(Whole::path).filter(|_| files.is_empty()) {
            let names = self.links.files.keys().filter(|name| is_file(path, name));
            files.push(names.max_by_key(|name| name.len()).map_or(path, String::as_str));
        }
        if !files.is_empty() {
            let names = Vec::from_iter(files.iter().map(|name| self.links.code(name)));
            row.html = Value::from_safe_string(format!("edited {}", names.join(", ")));
        }
        match (id.series, text) {
            (_, Some(text)) if is_words(id) => row.words = words(&text),
            (series, Some(text)) => {
                if series != Series::Edit {
                    row.command = Some(first_line(text.trim_start_matches("$ ")));
                    let tone = |what| Fact::parse(what).map_or(Tone::Plain, tone);
                    row.facts.extend(whole.map(|it| (tone(it.what), it.what.to_owned())));
                }
                row.fold = Some(Text::of(id, text));
            }
            (_, None) if !files.is_empty() => {}
            (_, None) if self.links.marker.is_some_and(|marker| marker.has_id(id)) => {
                let hint =
                    format!("Left out of the bundle. `casefile show BUNDLE {id}` prints it.");
                row.html = self.links.render(&hint);
            }
            (_, None) => row.facts.push((Tone::Bad, "does not exist".to_owned())),
        }
        row
    }

    fn headed(&mut self, id: Id) -> Row {
        let anchor = self.anchored.insert(id).then(|| self.links.anchor(id));
        Row { anchor, label: Some(id.to_string()), ..Row::default() }
    }
}

impl Row {
    pub(super) fn prose(html: Value) -> Self {
        Self { html, is_prose: true, ..Self::default() }
    }
}

fn first_line(text: &str) -> String {
    text.trim_start().lines().next().unwrap_or_default().chars().take(200).collect()
}

fn words(text: &str) -> Option<(Value, bool)> {
    let lines = text.lines().filter(|line| !line.is_empty()).count();
    Some((quoted(text), lines > LONG.0 || text.len() > LONG.1))
}
