//! What is known of each item: from the log or the pack if one is at hand, else from the bundle.

use std::collections::HashMap;

use crate::bundle::sections::{Item, Section, Topic, items};
use crate::bundle::{Depth, Excerpt};
use crate::trace::{Id, Series};
use crate::view::secrets::Secrets;

/// The most ids that one range stands for.
const RANGE_LIMIT: usize = 1000;
/// The most bytes that a page holds of one item, and about the most of all.
const ITEM_BYTES: usize = 100_000;
const ALL_BYTES: usize = 8_000_000;

pub(super) struct Items<'a> {
    /// As `casefile show` prints them.
    whole: HashMap<Id, String>,
    /// The words that the bundle quotes, or their start.
    quoted: HashMap<Id, String>,
    /// The files that an edit changed.
    files: HashMap<Id, Vec<String>>,
    goal: Vec<&'a Item<'a>>,
}

/// An item from the log or the pack.
#[derive(Clone, Copy)]
pub(super) struct Whole<'a> {
    id: Id,
    /// Such as `exit 1`, `the user` or `modified` and a path.
    pub what: &'a str,
    pub text: &'a str,
}

/// Whether an item is something that the user or the agent said.
pub(super) fn is_words(id: Id) -> bool {
    matches!(id.series, Series::Prompt | Series::Statement | Series::Plan)
}

/// The ids of a range. Of one that passes from one agent to another, only the ends are certain.
pub(super) fn between((first, last): (Id, Id)) -> Vec<Id> {
    let is_of_one = (first.session, first.agent) == (last.session, last.agent);
    let numbers =
        (first.number..=last.number).skip(1).take(if is_of_one { RANGE_LIMIT } else { 0 });
    let inner = numbers.map(|number| Id { number, ..first.numbered() });
    let mut ids = Vec::from_iter([first].into_iter().chain(inner).chain([last]));
    ids.dedup();
    ids
}

impl<'a> Items<'a> {
    pub(super) fn new(sections: &'a [Section], depth: &Depth, secrets: &Secrets) -> Self {
        let bytes: usize = depth.items.values().map(|text| text.len().min(ITEM_BYTES)).sum();
        let room = if bytes > ALL_BYTES { ALL_BYTES / depth.items.len() } else { ITEM_BYTES };
        let ends = |text| Excerpt::whole(secrets.redact(text)).ends(room);
        let whole = depth.items.iter().map(|(id, text)| (*id, ends(text).noted(id)));
        let mut quoted: HashMap<_, _> =
            items(sections, Topic::Diff).filter_map(Item::said).collect();
        for item in sections.iter().flat_map(Section::items) {
            let inline =
                || item.words_and_code().1.into_iter().next().map(|it| it.replace('⏎', "\n"));
            if let Some((id, _)) = item.ids.filter(|(id, _)| id.series != Series::Edit) {
                quoted.extend(item.quote.clone().or_else(inline).map(|words| (id, words)));
            }
        }
        let mut files = HashMap::<_, Vec<_>>::new();
        for changed in items(sections, Topic::Changed).filter_map(Item::changed) {
            changed
                .ids
                .iter()
                .for_each(|&id| files.entry(id).or_default().push(changed.name.clone()));
        }
        let goal = items(sections, Topic::Goal).collect();
        Self { whole: whole.collect(), quoted, files, goal }
    }

    pub(super) fn whole(&self, id: Id) -> Option<Whole<'_>> {
        Whole::parse(id, self.whole.get(&id)?)
    }

    /// The fullest text that there is.
    pub(super) fn text(&self, id: Id) -> Option<String> {
        self.whole(id).map(Whole::shown).or_else(|| self.quoted.get(&id).cloned())
    }

    /// The bundle names only a file's last edits; the log names all.
    pub(super) fn files(&self, id: Id) -> &[String] {
        self.files.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The agent's proposal, if the goal has it just before this prompt.
    pub(super) fn proposal(&self, prompt: Id) -> Option<Id> {
        let id = |item: &Item| item.ids.map(|(id, _)| id);
        let before = self.goal.windows(2).find(|pair| id(pair[1]) == Some(prompt))?[0];
        id(before).filter(|id| id.series == Series::Statement)
    }
}

impl<'a> Whole<'a> {
    fn parse(id: Id, shown: &'a str) -> Option<Self> {
        let (title, text) = shown.split_once('\n').unwrap_or((shown, ""));
        Some(Self { id, what: title.split(" · ").nth(1)?, text: text.trim_end() })
    }

    /// Of a patch to several files, the part that is about this one.
    pub(super) fn about(self, file: &str) -> Self {
        let mut others = self.text.split("\n== ");
        let first = Self { text: others.next().unwrap_or_default(), ..self };
        let mut parts = [first].into_iter().chain(others.filter_map(|it| Self::parse(self.id, it)));
        parts.find(|part| part.path().is_some_and(|path| is_file(path, file))).unwrap_or(self)
    }

    /// Of an edit.
    pub(super) fn path(self) -> Option<&'a str> {
        let (verb, path) = self.what.split_once(' ')?;
        ["created", "modified", "deleted"].contains(&verb).then_some(path)
    }

    /// A command as a terminal shows it.
    pub(super) fn shown(self) -> String {
        match self.text.split_once("\n-- output") {
            Some((line, output)) if self.id.series == Series::Command => {
                format!("$ {line}{output}")
            }
            _ => self.text.to_owned(),
        }
    }
}

/// Whether an absolute path may be the file that the bundle names so.
pub(super) fn is_file(path: &str, name: &str) -> bool {
    std::path::Path::new(path).ends_with(name.trim_start_matches("~/"))
}
