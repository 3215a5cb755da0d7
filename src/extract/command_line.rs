//! Command lines, each analysed once.

use std::hash::BuildHasher;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::shell::{self, Effects};
use crate::trace::Text;

/// An id or a text, reduced to what is needed to recognise it again.
pub(crate) type Key = u64;

pub(crate) fn key_of(text: impl AsRef<[u8]>) -> Key {
    FxBuildHasher.hash_one(text.as_ref())
}

pub(crate) fn key_of_both(first: Key, second: impl std::hash::Hash) -> Key {
    FxBuildHasher.hash_one((first, second))
}

/// The analysis of each command line seen so far. Agents repeat themselves.
#[derive(Default)]
pub(crate) struct Analyses(RwLock<Known>);

#[derive(Default)]
struct Known {
    by_line: FxHashMap<Key, Arc<Effects>>,
    /// Many lines do the same, such as those that print parts of one file.
    distinct: FxHashSet<Arc<Effects>>,
}

/// A command line, analysed.
#[derive(Clone)]
pub(crate) struct CommandLine {
    pub text: Text,
    pub key: Key,
    pub effects: Arc<Effects>,
}

impl Analyses {
    /// `text` is where `line` can be read back.
    pub(crate) fn of(&self, line: &str, text: Text) -> CommandLine {
        let key = key_of(line);
        let known =
            self.0.read().unwrap_or_else(PoisonError::into_inner).by_line.get(&key).cloned();
        let effects = known.unwrap_or_else(|| {
            let effects = shell::analyse(line);
            let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
            let shared = known.distinct.get(&effects).cloned().unwrap_or_else(|| Arc::new(effects));
            known.distinct.insert(shared.clone());
            known.by_line.insert(key, shared.clone());
            shared
        });
        CommandLine { text, key, effects }
    }
}
