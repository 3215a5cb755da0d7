//! Finds the name under which a new file was written, where git cannot know it.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::edits::Edits;
use super::spelling::{is_telling, squeezed};
use crate::diff::{Hunks, Sign};
use crate::shell::paths;

/// The telling lines that edits show in files of one repository that have since vanished.
pub(super) struct Vanished<'a> {
    /// Each path with the number of its lines.
    files: Vec<(&'a str, usize)>,
    holders: FxHashMap<String, Vec<usize>>,
}

impl<'a> Vanished<'a> {
    /// How many vanished files a line may stand in before it tells nothing.
    const COMMON: usize = 8;

    pub(super) fn within(root: &str, edits: &Edits<'a>) -> Self {
        let lines_of = |&path: &&'a str| {
            let hunks: Vec<_> = edits.of_path(path).iter().map(|it| edits.hunks(it)).collect();
            let seen = hunks.iter().flat_map(|hunks| hunks.lines());
            let left = seen.filter(|line| line.sign != Sign::Removed && is_telling(line.text));
            (path, left.map(|line| squeezed(line.text)).collect::<FxHashSet<_>>())
        };
        let inside = edits.vanished.par_iter().filter(|path| paths::within(root, path).is_some());
        let mut vanished = Self { files: Vec::new(), holders: FxHashMap::default() };
        for (path, lines) in inside.map(lines_of).collect::<Vec<_>>() {
            vanished.files.push((path, lines.len()));
            for line in lines {
                vanished.holders.entry(line).or_default().push(vanished.files.len() - 1);
            }
        }
        vanished
    }

    /// A file that had some of a new file's `open` lines, and so much else of it that it is the same.
    pub(super) fn former_name(
        &self,
        open: &[&str],
        file: &Hunks,
        known: &[String],
    ) -> Option<&'a str> {
        if self.files.is_empty() {
            return None;
        }
        let lines: Vec<_> = file.signed(Sign::Added).filter(|line| is_telling(line)).collect();
        let (of_open, of_all) = (self.shared(open), self.shared(&lines));
        let is_same = |file: usize| {
            let ((path, own), shared) = (self.files[file], of_all[&file]);
            let is_most_of_new = shared * 2 >= lines.len() && shared * 3 >= own;
            let is_most_of_old = shared >= 2 && shared * 2 >= own;
            (is_most_of_new || is_most_of_old) && !known.iter().any(|name| name == path)
        };
        let (_, file) = of_open
            .into_iter()
            .filter(|&(file, _)| is_same(file))
            .map(|(file, count)| (count, file))
            .max()?;
        Some(self.files[file].0)
    }

    /// How many of these lines each file had.
    fn shared(&self, lines: &[&str]) -> FxHashMap<usize, usize> {
        let lines: FxHashSet<_> = lines.iter().map(|line| squeezed(line)).collect();
        let holders = lines.iter().filter_map(|line| self.holders.get(line));
        let mut shared = FxHashMap::default();
        for &file in holders.filter(|files| files.len() <= Self::COMMON).flatten() {
            *shared.entry(file).or_default() += 1;
        }
        shared
    }
}
