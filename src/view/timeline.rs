//! Gathers everything that there is to show, newest first.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Local};
use serde::Serialize;
use serde_json::{Value, json};

use super::entry::{Card, Entry, Group, Source, clock};
use super::page::key;
use super::secrets::Secrets;
use super::{Site, Subject, bundle, item, message};
use crate::bundle::find::{bundles_below, bundles_in_project};
use crate::handover::{self, Folder, Status};
use crate::relay::board::{self, Board, Item};
use crate::wording::counted;
use crate::{Error, Redacted, Result, repo};

/// How many bundles, board items and commits are shown, each.
const LIMIT: usize = 100;

pub(super) struct Timeline<'a> {
    site: &'a Site,
    pub secrets: Secrets,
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

impl<'a> Timeline<'a> {
    pub(super) fn gather(site: &'a Site) -> Self {
        let mut timeline = Self {
            site,
            secrets: Secrets::new(&site.redactor),
            entries: Vec::new(),
            turn: None,
            blocks: Vec::new(),
            notices: Vec::new(),
        };
        match &site.subject {
            Subject::Project { board, outbox, whole_board } => {
                timeline.add_project(board, outbox, *whole_board);
            }
            Subject::Bundles(paths) => timeline.add_named(paths),
            Subject::Change(it) => {
                timeline.entries.push(bundle::entry(it.clone(), None, &site.redactor))
            }
        }
        timeline.entries.sort_by_key(|entry| Reverse(entry.time));
        timeline
    }

    fn add_named(&mut self, paths: &[PathBuf]) {
        let mut bundles = Vec::new();
        for path in paths {
            if path.is_dir() {
                bundles.extend(self.read_bundles(bundles_below(path, usize::MAX)));
            } else {
                bundles.extend(self.read_bundles([path.clone()].into_iter()));
            }
        }
        self.add_bundles(bundles);
    }

    fn add_project(&mut self, board: &Path, outbox: &Path, whole_board: bool) {
        let folder =
            self.or_notice(handover::read_folder(&self.site.root.join(handover::FOLDER_NAME)));
        let listing = self.or_notice(Board::at(board).list());
        let unreadable = folder.unreadable.iter().chain(&listing.unreadable);
        unreadable.for_each(|error| self.notice(error));

        let project = repo::project_of(&self.site.root);
        let mut items = listing.items;
        if !whole_board {
            self.keep_own(&mut items, &project, board);
        }
        folder.messages.iter().for_each(|file| drop(self.secrets.learn(&file.text)));
        let events = items.iter().flat_map(|item| &item.events);
        events.flat_map(item::texts).for_each(|text| drop(self.secrets.learn(text)));

        let attached = items.iter().filter_map(|item| item.state.bundle.clone());
        let attached = attached.filter(|path| repo::is_bundle(path));
        let mut bundles = self.read_bundles(bundles_below(outbox, 1).chain(attached));
        bundles.retain(|bundle| bundle.is_bundle_of(&project));
        let (own, is_all) = bundles_in_project(&self.site.root);
        bundles.extend(self.read_bundles(own.into_iter()));
        if !is_all {
            let notice = "This folder is too large to be searched whole. If a bundle is missing, \
                name it or its folder: `casefile view PATH`.";
            self.notices.push(self.secrets.redact(notice));
        }

        self.add_messages(&folder);
        for Item { state, .. } in items.iter().filter(|it| item::is_with_owner(it)) {
            let question = self.secrets.redact(&state.title);
            self.blocks.push(Block { key: key(&state.item_id), question });
        }
        let items = items.into_iter().map(|it| item::entry(it, &self.secrets)).collect();
        self.add("board items", items);
        self.add_bundles(bundles);
        self.add_commits();
    }

    /// One board serves all projects. An item that cannot be placed may be another's.
    fn keep_own(&mut self, items: &mut Vec<Item>, project: &Path, board: &Path) {
        let is_here = |path: &Path| repo::is_in_project(path, project);
        let by_bundle = |path: &Path| match is_here(path) {
            true => Some(true),
            false if !repo::is_bundle(path) => None,
            false => Some(self.site.bundle(path).ok()?.is_bundle_of(project)),
        };
        let mut unplaced = 0;
        items.retain(|Item { state, .. }| {
            let is_own = state.project.as_deref().map(is_here);
            let is_own = is_own.or_else(|| by_bundle(state.bundle.as_deref()?));
            let is_own = is_own.or_else(|| is_here(board).then_some(true));
            unplaced += usize::from(is_own.is_none() && state.status == board::Status::Open);
            is_own == Some(true)
        });
        if unplaced > 0 {
            let items = counted(unplaced, "open board item");
            let notice = format!("Not shown: {items} of no known project. See --whole-board.");
            self.notices.push(self.secrets.redact(&notice));
        }
    }

    fn add_messages(&mut self, folder: &Folder) {
        let (status, secrets) = (Status::of(folder), &self.secrets);
        self.turn = status.turn.map(|name| secrets.redact(name));
        for block in status.blocks.iter().filter(|block| block.answered_in.is_none()) {
            self.blocks
                .push(Block { key: key(block.file), question: secrets.redact(block.question) });
        }
        self.entries.extend(message::entries(folder, &status, secrets).into_iter().rev());
    }

    fn add_bundles(&mut self, mut entries: Vec<Entry>) {
        entries.sort_by(|a, b| (b.time, &b.card.key).cmp(&(a.time, &a.card.key)));
        entries.dedup_by(|a, b| a.card.key == b.card.key);
        for Entry { card, .. } in entries.iter_mut().take(LIMIT) {
            card.title = self.secrets.redact(&card.title);
        }
        self.add("bundles", entries);
    }

    fn add_commits(&mut self) {
        if repo::root_of(&self.site.root).is_none() {
            return;
        }
        for commit in self.or_notice(repo::recent_commits(&self.site.root, LIMIT)) {
            let time = DateTime::from_timestamp_millis(commit.committed).unwrap_or_default();
            let time = time.with_timezone(&Local);
            let card = Card {
                key: format!("{:.7}", commit.hash),
                group: Group::Commit,
                title: self.secrets.redact(&commit.subject),
                byline: self.secrets.redact(&commit.author),
                clock: clock(time),
                ..Card::default()
            };
            self.entries.push(Entry { card, time, source: Source::None });
        }
    }

    fn add(&mut self, things: &str, newest_first: Vec<Entry>) {
        if newest_first.len() > LIMIT {
            let notice = format!("Showing the newest {LIMIT} of {} {things}.", newest_first.len());
            self.notices.push(self.secrets.redact(&notice));
        }
        self.entries.extend(newest_first.into_iter().take(LIMIT));
    }

    fn read_bundles(&mut self, paths: impl Iterator<Item = PathBuf>) -> Vec<Entry> {
        paths.filter_map(|path| self.or_notice(self.site.bundle(&path).map(Some))).collect()
    }

    fn or_notice<T: Default>(&mut self, result: Result<T>) -> T {
        result.inspect_err(|error| self.notice(error)).unwrap_or_default()
    }

    fn notice(&mut self, error: &Error) {
        let within = format!("{}/", self.site.root.display());
        let notice = self.secrets.redact(&format!("Not shown: {error}").replace(&within, ""));
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    pub(super) fn layout(&self) -> Value {
        let count =
            |group| (group, self.entries.iter().filter(|it| it.card.group == group).count());
        let days = self.entries.chunk_by(|a, b| a.time.date_naive() == b.time.date_naive());
        let day = |entries: &[Entry]| {
            let cards = Vec::from_iter(entries.iter().map(|entry| &entry.card));
            json!({"name": entries[0].day(), "cards": cards})
        };
        json!({
            "turn": self.turn,
            "blocks": self.blocks,
            "notices": self.notices,
            "counts": ([Group::Bundle, Group::Message, Group::Item, Group::Commit].map(count)),
            "days": Vec::from_iter(days.map(day)),
        })
    }
}
