//! Read-only pages: one to review a bundle in, and a timeline of a project's documents and commits.
//!
//! [`timeline`] gathers the entries, [`bundle`], [`message`] and [`item`] shape their own pages,
//! [`page`] fills the templates, and [`server`] hands them out.

mod bundle;
mod entry;
mod item;
mod message;
mod page;
mod secrets;
mod server;
mod timeline;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use minijinja::Value;
use minijinja::value::Serde;
use serde::Serialize;

use crate::bundle::{Depth, Document};
use crate::{Error, Redacted, Redactor, Result};
use entry::{Card, Entry, Source};
pub(crate) use page::is_page;
use secrets::Secrets;
pub(crate) use server::Server;
use timeline::Timeline;

/// What is shown.
pub(crate) enum Subject {
    /// All that belongs to the project, some of whose bundles may lie in `outbox`.
    Project { board: PathBuf, outbox: PathBuf, whole_board: bool },
    /// These bundles, and those in these folders.
    Bundles(Vec<PathBuf>),
    /// A bundle that was made to be looked at, and that no author has seen.
    Change(Arc<Document>),
}

/// Fetches what a bundle leaves out.
type Deepen = Box<dyn Fn(&Document) -> Depth + Sync>;

/// Of so many bundles a static page has the depth and the colours; the older ones are light.
const FULL_PAGES: usize = 10;

/// The pages about a subject. Each is made from the files as they are at that moment.
pub(crate) struct Site {
    root: PathBuf,
    subject: Subject,
    redactor: Redactor,
    deepen: Deepen,
    /// Those read so far, since a live page asks again every few seconds.
    bundles: Mutex<HashMap<PathBuf, (Version, Entry)>>,
    /// Their bodies by key, each with a hash of all that it was made from.
    bodies: Mutex<HashMap<String, (u64, Value)>>,
}

/// A file's time and length.
type Version = (SystemTime, u64);

#[derive(Serialize)]
struct Page<'a> {
    project: Redacted,
    live: bool,
    timeline: Option<serde_json::Value>,
    articles: Vec<Article<'a>>,
}

/// An entry's own page.
#[derive(Serialize)]
struct Article<'a> {
    card: &'a Card,
    day: String,
    /// The key of the bundle that a board item is about.
    bundle: Option<String>,
    body: Value,
}

impl Site {
    pub(crate) fn new(
        root: PathBuf,
        subject: Subject,
        redactor: Redactor,
        deepen: Deepen,
    ) -> Result<Self> {
        let root = root.canonicalize().unwrap_or(root);
        let (bundles, bodies) = Default::default();
        let site = Self { root, subject, redactor, deepen, bundles, bodies };
        // A wrong path is better told here than in the browser.
        if let Subject::Bundles(paths) = &site.subject {
            paths
                .iter()
                .filter(|path| !path.is_dir())
                .try_for_each(|path| site.bundle(path).map(drop))?;
        }
        Ok(site)
    }

    /// One page that holds the timeline and every document.
    pub(crate) fn static_page(&self) -> Result<String> {
        let timeline = Timeline::gather(self);
        let entries = timeline.entries.iter().filter(|entry| entry.has_page());
        self.render(&timeline, !self.is_one_bundle(&timeline), entries, false)
    }

    /// The page of the document with this key; the front page for the empty one.
    pub(crate) fn live_page(&self, key: &str) -> Result<Option<String>> {
        let timeline = Timeline::gather(self);
        if key.is_empty() && !self.is_one_bundle(&timeline) {
            return self.render(&timeline, true, [], true).map(Some);
        }
        let mut entries = timeline.entries.iter().filter(|entry| entry.has_page());
        let entry = entries.find(|entry| key.is_empty() || entry.card.key == key);
        entry.map(|entry| self.render(&timeline, false, [entry], true)).transpose()
    }

    fn bundle(&self, path: &Path) -> Result<Entry> {
        let version = path.metadata().and_then(|file| Ok((file.modified()?, file.len())));
        let version = version.map_err(|cause| Error::io("read", path, cause))?;
        let mut known = self.bundles.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, entry)) = known.get(path).filter(|(read, _)| *read == version) {
            return Ok(entry.clone());
        }
        let entry = bundle::entry(Arc::new(Document::read(path)?), Some(version.0), &self.redactor);
        known.insert(path.to_owned(), (version, entry.clone()));
        Ok(entry)
    }

    fn is_one_bundle(&self, timeline: &Timeline) -> bool {
        match &self.subject {
            Subject::Project { .. } => false,
            Subject::Bundles(paths) => {
                matches!(&paths[..], [one] if one.is_file()) && !timeline.entries.is_empty()
            }
            Subject::Change(_) => true,
        }
    }

    fn bundle_body(
        &self,
        document: &Document,
        key: &str,
        secrets: &Secrets,
        is_deep: bool,
    ) -> Value {
        let made_from = secrets.hash_with(&document.text);
        let mut bodies = self.bodies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, body)) = bodies.get(key).filter(|(known, _)| *known == made_from) {
            return body.clone();
        }
        let depth = is_deep.then(|| (self.deepen)(document));
        let body = Value::from(Serde(bundle::body(document, key, secrets, depth)));
        bodies.insert(key.to_owned(), (made_from, body.clone()));
        body
    }

    fn render<'a>(
        &self,
        timeline: &'a Timeline,
        with_timeline: bool,
        entries: impl IntoIterator<Item = &'a Entry>,
        live: bool,
    ) -> Result<String> {
        let (secrets, mut deep) = (&timeline.secrets, 0..FULL_PAGES);
        let article = |entry: &'a Entry| {
            let (card, mut bundle) = (&entry.card, None);
            let body = match &entry.source {
                Source::None => Value::default(),
                Source::Bundle(it) => {
                    self.bundle_body(it, &card.key, secrets, deep.next().is_some())
                }
                Source::Message(text) => Serde(message::rows(&secrets.redact(text))).into(),
                Source::Item(item) => {
                    let key = item.state.bundle.as_deref().map(bundle::key_of);
                    bundle =
                        key.filter(|key| timeline.entries.iter().any(|it| it.card.key == *key));
                    Serde(item::turns(item, secrets)).into()
                }
            };
            Article { card, day: entry.day(), bundle, body }
        };
        let name = self.root.file_name().unwrap_or_default().to_string_lossy();
        page::render(&Page {
            project: secrets.redact(&name),
            live,
            timeline: with_timeline.then(|| timeline.layout()),
            articles: entries.into_iter().map(article).collect(),
        })
    }
}
