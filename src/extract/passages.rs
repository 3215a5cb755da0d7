//! The line around a word in a log, judged without parsing its record.

use std::ops::Range;
use std::sync::{PoisonError, RwLock};

use memchr::{memchr2_iter, memmem};
use rustc_hash::FxHashMap;

use super::command_line::{Key, key_of};
use super::jsonl::decoded;

/// The most bytes of a passage before its word, and after it.
const BEFORE: usize = 200;
const AFTER: usize = 56;
/// How many verdicts are remembered at a time.
const MAX_JUDGED: usize = 100_000;

/// Its line, within its member of the record.
pub(super) fn around(bytes: &[u8], word: Range<usize>) -> &[u8] {
    let is_border = |&at: &usize| match (at.checked_sub(1).map(|it| bytes[it]), &bytes[at..]) {
        // Inside a string the quote would be escaped.
        (Some(b',' | b'{'), [b'"', ..]) => true,
        // A value may stand on the line below its name.
        (Some(b':' | b'=' | b'|' | b'>' | b'\\'), _) => false,
        (_, rest) => rest.starts_with(br"\n"),
    };
    let marks = |part: Range<usize>| {
        memchr2_iter(b'"', b'\\', &bytes[part.clone()]).map(move |at| part.start + at)
    };
    let (from, to) = (word.start.saturating_sub(BEFORE), bytes.len().min(word.end + AFTER));
    let start = marks(from..word.start).rfind(is_border).unwrap_or(from);
    &bytes[start..marks(word.end..to).find(is_border).unwrap_or(to)]
}

/// Puts passages to a test, and remembers the verdicts, since most lines come again.
pub(super) struct Passages<'t> {
    test: &'t (dyn Fn(String) -> bool + Sync),
    judged: RwLock<FxHashMap<Key, bool>>,
}

impl<'t> Passages<'t> {
    pub(super) fn new(test: &'t (dyn Fn(String) -> bool + Sync)) -> Self {
        Self { test, judged: RwLock::default() }
    }

    /// Whether it passes with its member's name, or from the start of the member's text.
    pub(super) fn passes(&self, passage: &[u8]) -> bool {
        let key = key_of(passage);
        let known = self.judged.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
        known.unwrap_or_else(|| {
            let value = memmem::find(passage, br#"":""#).map(|colon| &passage[colon + 3..]);
            // Twice, for JSON or a script inside a string.
            let test = |spelt: &[u8]| (self.test)(decoded(decoded(spelt).as_bytes()));
            let passes = test(passage) || value.is_some_and(test);
            let mut judged = self.judged.write().unwrap_or_else(PoisonError::into_inner);
            if judged.len() >= MAX_JUDGED {
                judged.clear();
            }
            judged.insert(key, passes);
            passes
        })
    }
}
