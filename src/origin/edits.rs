//! The logs' edits by the file that they reached, and their hunks.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use crate::diff::Hunks;
use crate::trace::{Edit, Texts, Trace};

/// Beyond so many bytes of hunks, an edit is read again each time that it is needed.
const MAX_HELD: usize = 4 << 20;

/// Gives the real path of a logged one, or `None` if nothing lies there now.
pub(crate) type Locate<'a> = dyn Fn(&str) -> Option<String> + Sync + 'a;

pub(super) struct Edits<'a> {
    texts: &'a dyn Texts,
    by_path: FxHashMap<String, Vec<LoggedEdit<'a>>>,
    /// The edited paths at which nothing lies now.
    pub vanished: Vec<&'a str>,
    bytes_read: AtomicUsize,
}

pub(super) struct LoggedEdit<'a> {
    pub edit: &'a Edit,
    hunks: OnceLock<Hunks>,
}

impl<'a> Edits<'a> {
    pub(super) fn of(trace: &'a Trace, texts: &'a dyn Texts, locate: &Locate) -> Self {
        let mut by_logged_path = FxHashMap::<&str, Vec<_>>::default();
        for edit in &trace.edits {
            by_logged_path
                .entry(&edit.path)
                .or_default()
                .push(LoggedEdit { edit, hunks: OnceLock::new() });
        }
        let (mut by_path, mut vanished) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (path, edits) in by_logged_path {
            let real = locate(path);
            vanished.extend(real.is_none().then_some(path));
            by_path.entry(real.unwrap_or_else(|| path.to_owned())).or_default().extend(edits);
        }
        vanished.sort_unstable();
        Self { texts, by_path, vanished, bytes_read: AtomicUsize::new(0) }
    }

    pub(super) fn of_path(&self, path: &str) -> &[LoggedEdit<'a>] {
        self.by_path.get(path).map_or(&[], Vec::as_slice)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.by_path.keys().map(String::as_str)
    }

    pub(super) fn hunks<'e>(&self, logged: &'e LoggedEdit) -> Cow<'e, Hunks> {
        if let Some(held) = logged.hunks.get() {
            return Cow::Borrowed(held);
        }
        let text = self.texts.read(&logged.edit.hunks);
        if self.bytes_read.fetch_add(text.capacity(), Ordering::Relaxed) > MAX_HELD {
            return Cow::Owned(text.into());
        }
        Cow::Borrowed(logged.hunks.get_or_init(|| text.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::{Change, Step, Text};

    struct Large;

    impl Texts for Large {
        fn read(&self, _: &Text) -> String {
            "+".repeat(MAX_HELD + 1)
        }
    }

    #[test]
    fn an_edit_that_is_not_held_is_read_all_the_same() {
        let id = "E1".parse().unwrap();
        let step = Step { id, order: 0, turn: 0, log: 0, line: 1, time: 0, rewound: false };
        let edit = || Edit { step, path: "a".into(), change: Change::Modified, hunks: Text::Empty };
        let trace = Trace { edits: vec![edit(), edit()], ..Trace::default() };
        let edits = Edits::of(&trace, &Large, &|_| None);
        let [first, second] = [0, 1].map(|at| edits.hunks(&edits.of_path("a")[at]));
        assert!(matches!((&first, &second), (Cow::Borrowed(_), Cow::Owned(_))) && first == second);
    }
}
