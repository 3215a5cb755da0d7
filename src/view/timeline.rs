//! Gathers everything that there is to show, newest first.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Local};
use serde::Serialize;

use super::entry::{Card, Entry, Group, Source, clock};
use super::page::key;
use super::shelf::{self, Shelved};
use super::{Site, Subject, item, message};
use crate::handover::{self, Status};
use crate::relay::board::Board;
use crate::{Error, Redacted, Result, repo};

/// How many bundles, board items and commits are shown, each.
const LIMIT: usize = 100;

#[derive(Default)]
pub(super) struct Timeline {
    pub entries: Vec<Entry>,
    turn: Option<Redacted>,
    blocks: Vec<Block>,
    /// What could not be read, or was left out. One bad file hides no other.
    notices: Vec<Redacted>,
}

/// A question that waits for the owner.
#[derive(Serialize)]
struct Block {
    key: String,
    question: Redacted,
}

#[derive(Serialize)]
pub(super) struct Layout<'a> {
    turn: &'a Option<Redacted>,
    blocks: &'a [Block],
    notices: &'a [Redacted],
    counts: Vec<(Group, usize)>,
    days: Vec<Day<'a>>,
}

#[derive(Serialize)]
struct Day<'a> {
    name: String,
    cards: Vec<&'a Card>,
}

impl Timeline {
    pub(super) fn gather(site: &Site) -> Result<Self> {
        let mut timeline = Self::default();
        match &site.subject {
            Subject::Project { board, outbox } => timeline.add_project(site, board, outbox),
            Subject::Bundles(paths) => timeline.add_named(site, paths)?,
        }
        timeline.entries.sort_by_key(|entry| Reverse(entry.time));
        Ok(timeline)
    }

    fn add_named(&mut self, site: &Site, paths: &[PathBuf]) -> Result<()> {
        let mut bundles = Vec::new();
        for path in paths {
            if path.is_dir() {
                bundles.extend(self.shelved(site, shelf::files_below(path, usize::MAX)));
            } else {
                bundles.push(site.shelf.named(path, &site.redactor)?);
            }
        }
        self.add_bundles(site, bundles);
        Ok(())
    }

    fn add_project(&mut self, site: &Site, board: &Path, outbox: &Path) {
        self.add_messages(site);
        let listing = self.or_notice(site, Board::at(board).list());
        listing.unreadable.iter().for_each(|error| self.notice(site, error));

        let attached = listing.items.iter().filter_map(|item| item.state.bundle.clone());
        let outside = shelf::files_below(outbox, 1).chain(attached);
        let outside = self.shelved(site, outside).into_iter();
        let (own, foreign): (Vec<_>, Vec<_>) = outside.partition(|it| it.belongs_to(&site.root));
        let inside = self.shelved(site, shelf::files_below(&site.root, 3));

        // One board serves all projects, and only its bundle tells which an item is from.
        let is_foreign = |path: &Path| {
            let key = shelf::key_of(path);
            foreign.iter().any(|bundle| bundle.entry.card.key == key)
        };
        let items = listing.items.into_iter();
        let items = items.filter(|item| !item.state.bundle.as_deref().is_some_and(is_foreign));
        self.add(site, "board items", items.map(|it| item::entry(it, &site.redactor)).collect());
        self.add_bundles(site, [own, inside].concat());
        self.add_commits(site);
    }

    fn add_messages(&mut self, site: &Site) {
        let folder =
            self.or_notice(site, handover::read_folder(&site.root.join(handover::FOLDER_NAME)));
        folder.unreadable.iter().for_each(|error| self.notice(site, error));
        let (status, redactor) = (Status::of(&folder), &site.redactor);
        self.turn = status.turn.map(|name| redactor.redact(name));
        for block in status.blocks.iter().filter(|block| block.answered_in.is_none()) {
            self.blocks
                .push(Block { key: key(block.file), question: redactor.redact(block.question) });
        }
        self.entries.extend(message::entries(&folder, &status, redactor).into_iter().rev());
    }

    fn add_bundles(&mut self, site: &Site, bundles: Vec<Shelved>) {
        let mut entries: Vec<_> = bundles.into_iter().map(|bundle| bundle.entry).collect();
        entries.sort_by(|a, b| (b.time, &b.card.key).cmp(&(a.time, &a.card.key)));
        entries.dedup_by(|a, b| a.card.key == b.card.key);
        self.add(site, "bundles", entries);
    }

    fn add_commits(&mut self, site: &Site) {
        if repo::root_of(&site.root).is_none() {
            return;
        }
        for commit in self.or_notice(site, repo::recent_commits(&site.root, LIMIT)) {
            let time = DateTime::from_timestamp_millis(commit.committed).unwrap_or_default();
            let time = time.with_timezone(&Local);
            let card = Card {
                key: format!("{:.7}", commit.hash),
                group: Group::Commit,
                title: site.redactor.redact(&commit.subject),
                byline: site.redactor.redact(&commit.author),
                clock: clock(time),
                ..Card::default()
            };
            self.entries.push(Entry { card, time, source: Source::None });
        }
    }

    fn add(&mut self, site: &Site, things: &str, newest_first: Vec<Entry>) {
        if newest_first.len() > LIMIT {
            let notice = format!("Showing the newest {LIMIT} of {} {things}.", newest_first.len());
            self.notices.push(site.redactor.redact(&notice));
        }
        self.entries.extend(newest_first.into_iter().take(LIMIT));
    }

    fn shelved(&mut self, site: &Site, paths: impl Iterator<Item = PathBuf>) -> Vec<Shelved> {
        paths
            .filter_map(|path| self.or_notice(site, site.shelf.found(&path, &site.redactor)))
            .collect()
    }

    fn or_notice<T: Default>(&mut self, site: &Site, result: Result<T>) -> T {
        result.inspect_err(|error| self.notice(site, error)).unwrap_or_default()
    }

    fn notice(&mut self, site: &Site, error: &Error) {
        let within = format!("{}/", site.root.display());
        let notice = site.redactor.redact(&format!("Not shown: {error}").replace(&within, ""));
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    pub(super) fn layout(&self) -> Layout<'_> {
        let count =
            |group| (group, self.entries.iter().filter(|it| it.card.group == group).count());
        let days = self.entries.chunk_by(|a, b| a.time.date_naive() == b.time.date_naive());
        let days = days.map(|entries| Day {
            name: entries[0].day(),
            cards: entries.iter().map(|entry| &entry.card).collect(),
        });
        Layout {
            turn: &self.turn,
            blocks: &self.blocks,
            notices: &self.notices,
            counts: [Group::Bundle, Group::Message, Group::Item, Group::Commit].map(count).into(),
            days: days.collect(),
        }
    }
}
