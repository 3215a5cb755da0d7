//! The one way from a log's or a diff's text into a bundle: read whole, redact, and only then cut.

use std::borrow::Cow;
use std::path::Path;

use rayon::prelude::*;

use super::excerpt::{Excerpt, Excerpts, Gist, Key};
use super::home::Home;
use crate::Redactor;
use crate::redact::{self, Masker, Scanned, TextKind};
use crate::trace::{Text, Texts};

/// Texts are scanned in batches of about this size, so memory does not follow their sum.
const BATCH_BYTES: usize = 4 << 20;
const BATCH_TEXTS: usize = 512;
/// Beyond this much, a scanned text is dropped and read again when it is masked.
const MAX_HELD: usize = 16 << 20;

/// Texts that a document does not show, but whose secrets stand bare in one that it does.
pub(crate) type UnshownTexts<'a> = [(&'a Text, TextKind)];

/// The texts of one document, not yet redacted.
#[derive(Default)]
pub(crate) struct RawTexts<'a> {
    entries: Vec<Entry<'a>>,
    home: Option<Home>,
}

struct Entry<'a> {
    raw: Raw<'a>,
    kind: TextKind,
    /// How many bytes to keep of either end; 0 for a text that is only learnt from.
    keep: usize,
    /// Of a command's output.
    gist: Option<Gist>,
}

pub(crate) enum Raw<'a> {
    Logged(&'a Text),
    Plain(Cow<'a, str>),
}

impl<'a> From<&'a Text> for Raw<'a> {
    fn from(text: &'a Text) -> Self {
        Self::Logged(text)
    }
}

impl<'a> From<&'a str> for Raw<'a> {
    fn from(text: &'a str) -> Self {
        Self::Plain(text.into())
    }
}

impl From<String> for Raw<'_> {
    fn from(text: String) -> Self {
        Self::Plain(text.into())
    }
}

impl<'a> RawTexts<'a> {
    /// In these texts the folder is written `~`.
    pub(crate) fn with_home(home: Option<&Path>) -> Self {
        Self { home: home.and_then(Home::at), ..Self::default() }
    }

    pub(super) fn output(
        &mut self,
        text: &'a Text,
        kind: TextKind,
        keep: usize,
        gist: Gist,
    ) -> Key {
        let key = self.add(text, kind, keep);
        self.entries[key.0].gist = Some(gist);
        key
    }

    pub(crate) fn add(&mut self, raw: impl Into<Raw<'a>>, kind: TextKind, keep: usize) -> Key {
        self.entries.push(Entry { raw: raw.into(), kind, keep, gist: None });
        Key(self.entries.len() - 1)
    }

    /// A path, a branch or another text that is short unless something is amiss.
    pub(crate) fn name(&mut self, raw: impl Into<Raw<'a>>) -> Key {
        self.add(raw, TextKind::Ordinary, 4096)
    }

    pub(crate) fn learn_from(&mut self, unshown: &UnshownTexts<'a>) {
        for &(text, kind) in unshown {
            self.add(text, kind, 0);
        }
    }

    pub(crate) fn redact(self, texts: &dyn Texts, redactor: &Redactor) -> Excerpts {
        let scan = |entry: &Entry| {
            let mut text = match &entry.raw {
                Raw::Logged(text) => texts.read(text),
                Raw::Plain(text) => text.to_string(),
            };
            if let Some(Cow::Owned(shorter)) = entry.gist.map(|_| redact::last_states(&text)) {
                text = shorter;
            }
            if let Some(home) = &self.home {
                text = home.hide(text);
            }
            (text.len(), redactor.scan(text, entry.kind))
        };
        let mut masker = Masker::new(redactor);
        let (mut held, mut held_bytes) =
            (Vec::<Option<Scanned>>::with_capacity(self.entries.len()), 0);
        for batch in self.batches() {
            for (entry, (length, scanned)) in
                batch.iter().zip(batch.par_iter().with_max_len(4).map(scan).collect::<Vec<_>>())
            {
                masker.learn(&scanned);
                let is_held = entry.keep > 0 && held_bytes + length <= MAX_HELD;
                held_bytes += if is_held { length } else { 0 };
                held.push(is_held.then_some(scanned));
            }
        }
        let mut held = held.into_iter();
        let mut excerpts = Vec::with_capacity(self.entries.len());
        for batch in self.batches() {
            let mut scanned: Vec<_> = held.by_ref().take(batch.len()).collect();
            let is_dropped =
                |(entry, scanned): &(&Entry, &mut Option<_>)| entry.keep > 0 && scanned.is_none();
            let dropped: Vec<_> = batch.iter().zip(&mut scanned).filter(is_dropped).collect();
            dropped.into_par_iter().for_each(|(entry, scanned)| *scanned = Some(scan(entry).1));
            // Placeholders are numbered in order, so only this step takes the texts one by one.
            let masked: Vec<_> = scanned.into_iter().map(|it| Some(masker.mask(&it?))).collect();
            excerpts.par_extend(batch.par_iter().zip(masked).map(|(entry, text)| {
                text.map_or_else(Excerpt::default, |text| Excerpt::of(text, entry.keep, entry.gist))
            }));
        }
        Excerpts(excerpts)
    }

    fn batches(&self) -> impl Iterator<Item = &[Entry<'a>]> {
        let mut rest = &self.entries[..];
        std::iter::from_fn(move || {
            let mut bytes = 0;
            let fits = |entry: &&Entry| {
                bytes += match &entry.raw {
                    Raw::Logged(text) => text.size_in_log(),
                    Raw::Plain(text) => text.len(),
                };
                bytes <= BATCH_BYTES
            };
            let count = rest.iter().take(BATCH_TEXTS).take_while(fits).count();
            rest.split_off(..count.max(1))
        })
    }
}
