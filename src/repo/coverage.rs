//! Which of a branch's changes its bundles show.
//!
//! A file's sum survives a rebase, a merge and a squash, and the sums of successive changes add up.
//! So one diff and the fingerprints decide. The history is read only where they do not suffice.

mod shown;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::base::Base;
use super::branch::{self, Branch};
use super::fingerprint::{Fingerprint, Tag, name_tag};
use super::ledger::{self, Account, Shown};
use super::marks::Marked;
use super::status::one_line;
use super::{git, history, paperwork, some_of};
use crate::Result;
use crate::diff::{ChangeKind, FileDiff, Sign};
use crate::wording::counted;

/// What one bundle says that it shows.
pub(crate) struct Claim<'a> {
    /// The bundle's, from the root.
    pub path: &'a Path,
    /// When it was made, in a form that sorts.
    pub made: &'a str,
    pub tree: &'a Fingerprint,
}

/// Bundles are given by their place among the claims.
#[derive(Debug, Default)]
pub(crate) struct Coverage {
    pub uncovered: Vec<Uncovered>,
    /// The bundles that show what the branch does not have, each with a sentence.
    pub drift: Vec<(usize, String)>,
}

#[derive(Debug)]
pub(crate) struct Uncovered {
    pub path: PathBuf,
    /// The first line that is added, with its length in UTF-16; else the file's start.
    pub line: (usize, usize),
    pub is_deleted: bool,
    /// Those that show another change of it.
    pub bundles: Vec<usize>,
}

impl Branch {
    /// Of a bundle's repositories, the one that this is.
    pub(crate) fn own_among<'a>(&self, trees: &[&'a Fingerprint]) -> Option<&'a Fingerprint> {
        if trees.len() < 2 {
            return trees.first().copied();
        }
        let starts: Vec<_> = trees.iter().filter_map(|tree| tree.start.clone()).collect();
        let known = history::known_commits(self.root(), &starts);
        trees.iter().copied().max_by_key(|tree| {
            let named = self.changes.marks.keys().filter(|path| tree.may_name(path)).count();
            (tree.start.as_ref().is_some_and(|start| known.contains(start)), named.min(tree.count))
        })
    }

    /// The fingerprints must be valid.
    pub(crate) fn coverage(
        &self,
        claims: &[Claim],
        is_exempt: &dyn Fn(&Path) -> bool,
    ) -> Result<Coverage> {
        let by_others = |path: &Path| claims.iter().any(|it| it.tree.leaves_to_another(path));
        let marks = self.changes.marks.iter().filter(|(path, _)| !by_others(path));
        let files: Vec<_> = marks.map(|(path, file)| (name_tag(path), path, file)).collect();
        let found = claims.iter().map(|claim| shown::by(self, claim, claims, &files));
        let found: Vec<_> = found.collect::<Result<_>>()?;
        let shown: Vec<_> = found.iter().map(|it| it.clone().unwrap_or_default()).collect();
        let mut accounts = ledger::accounts(&shown);
        let renamed = self.renamed_and_balanced(&accounts);

        // For each file that is covered or unchanged: the bundles that show it, and those that count.
        let (mut coverage, mut settled) = (Coverage::default(), Vec::new());
        let (mut diffs, mut covers) = (None, vec![0; claims.len()]);
        for (name, path, file) in files.iter() {
            let account = accounts.remove(&**name).unwrap_or_default();
            let bundles = account.bundles();
            let mut used = if renamed.contains(&***path) {
                bundles.clone()
            } else {
                account.settle(Some(file))
            };
            if used.len() > 1 && self.was_rearranged_since(path, &bundles, claims, &shown)? {
                used.clear();
            }
            BTreeSet::from_iter(&used).into_iter().for_each(|&bundle| covers[bundle] += 1);
            if is_exempt(path) {
                continue;
            }
            if used.is_empty() {
                let diff = diffs.get_or_insert_with(|| self.diffs()).get(&*path.to_string_lossy());
                let (path, line) = (path.to_path_buf(), first_line(diff.copied()));
                coverage.uncovered.push(Uncovered {
                    path,
                    line,
                    is_deleted: file.is_deleted,
                    bundles,
                });
            } else {
                settled.push((Some(path.to_path_buf()), bundles, used));
            }
        }
        accounts.retain(|_, account| account.settle(None).len() < account.bundles().len());
        let mut paths = if accounts.is_empty() { HashMap::new() } else { self.paths()? };
        let is_whole =
            |&bundle: &usize| covers[bundle] == files.len() && shown[bundle].len() == files.len();
        for (name, account) in accounts {
            let path = paths.remove(name);
            let is_moot = path.as_deref().map_or(account.has_deletion(), |path| {
                is_exempt(path) || paperwork::is_handoff(path)
            });
            let used = account.settle(None).into_iter().chain((0..claims.len()).filter(is_whole));
            settled.extend((!is_moot).then(|| (path, account.bundles(), used.collect())));
        }

        coverage.drift = self.lacking(claims, settled)?;
        if !coverage.uncovered.is_empty() {
            let unplaced = (0..claims.len()).filter(|&bundle| found[bundle].is_none());
            coverage
                .drift
                .extend(unplaced.map(|bundle| (bundle, unplaced_because(&claims[bundle]))));
            return Ok(coverage);
        }
        for (bundle, claim) in claims.iter().enumerate() {
            let is_shared = |name| shown.iter().filter(|it| it.contains_key(name)).count() > 1;
            if claim.tree.has_moved_lines(&self.fork, &self.changes.marks)
                && !shown[bundle].keys().any(is_shared)
            {
                coverage.drift.push((bundle, "changed lines have moved within their file".into()));
            }
        }
        Ok(coverage)
    }

    /// Blocks with equal lines at their edges can be swapped without changing a file's sum. Where
    /// only sums add up, the commits that follow the file's last bundle are all that can tell.
    fn was_rearranged_since(
        &self,
        file: &Path,
        bundles: &[usize],
        claims: &[Claim],
        shown: &[Shown],
    ) -> Result<bool> {
        let history = self.history(Some(&self.fork), &self.head)?;
        let filed = bundles.iter().filter_map(|&it| history.changing(claims[it].path).pop()).max();
        let Some(((_, from), (_, to))) =
            filed.zip(history.changing(file).pop()).filter(|(filed, edited)| filed < edited)
        else {
            return Ok(false);
        };
        let marks = branch::changes(&self.repo, &Base::at(Some(from)), &to)?.marks;
        // A bundle may be committed ahead of its change.
        let is_shown = |since: &Marked| {
            shown.iter().any(|it| it.get(&name_tag(file)) == Some(&Some(Tag::of(since))))
        };
        Ok(marks.get(file).is_some_and(|since| since.mark.sum == 0 && !is_shown(since)))
    }

    /// What others change in a file before it is renamed leaves the sum of its two names the same.
    fn renamed_and_balanced(&self, accounts: &BTreeMap<&str, Account>) -> BTreeSet<&Path> {
        let balance = |path: &Path| {
            let file: &Marked = self.changes.marks.get(path)?;
            Some(accounts.get(&*name_tag(path))?.balance(file)).filter(|&it| it != 0)
        };
        let pairs = self.changes.files.iter().filter_map(|file| match &file.kind {
            ChangeKind::Renamed { from } => Some([Path::new(from), Path::new(&file.path)]),
            _ => None,
        });
        let cancels = |[old, new]: &[&Path; 2]| {
            balance(old).zip(balance(new)).is_some_and(|(old, new)| old.wrapping_add(new) == 0)
        };
        pairs.filter(cancels).flatten().collect()
    }

    /// A bundle that does not count for a file was overtaken by a later one, or its change is gone.
    fn lacking(
        &self,
        claims: &[Claim],
        settled: Vec<(Option<PathBuf>, Vec<usize>, Vec<usize>)>,
    ) -> Result<Vec<(usize, String)>> {
        let mut lacking = BTreeMap::<usize, Vec<Option<PathBuf>>>::new();
        for (path, bundles, used) in settled {
            for bundle in bundles.into_iter().filter(|bundle| !used.contains(bundle)) {
                let history = self.history(Some(&self.fork), &self.head)?;
                let age = |&bundle: &usize| {
                    (
                        claims[bundle].made,
                        history.changing(claims[bundle].path).last().map(|it| it.0),
                    )
                };
                if used.iter().map(age).max() < Some(age(&bundle)) {
                    lacking.entry(bundle).or_default().push(path.clone());
                }
            }
        }
        let mut sentences = Vec::new();
        for (bundle, paths) in lacking {
            if shown::still_holds(self, claims[bundle].tree)? {
                continue;
            }
            let mut names: Vec<_> = paths.iter().flatten().map(|path| one_line(path)).collect();
            let new = paths.len() - names.len();
            names.extend((new > 0).then(|| format!("{} that HEAD lacks", counted(new, "file"))));
            let names = some_of(&names);
            sentences.push((
                bundle,
                format!("the branch does not have the change that this bundle shows of {names}"),
            ));
        }
        Ok(sentences)
    }

    fn diffs(&self) -> HashMap<&str, &FileDiff> {
        self.changes.files.iter().map(|file| (&*file.path, file)).collect()
    }

    /// All of HEAD's files, by their name tags.
    fn paths(&self) -> Result<HashMap<String, PathBuf>> {
        let listed = self.repo.git.run(&["ls-tree", "-r", "-z", "--name-only", &self.head])?;
        Ok(git::fields(&listed).map(git::path).map(|path| (name_tag(&path), path)).collect())
    }
}

fn first_line(diff: Option<&FileDiff>) -> (usize, usize) {
    let added = diff.and_then(|diff| diff.hunks.lines().find(|line| line.sign == Sign::Added));
    added.map_or((1, 0), |line| (line.number as usize, line.text.encode_utf16().count()))
}

fn unplaced_because(claim: &Claim) -> String {
    match claim.tree.v {
        1 => "a bundle of format 1 does not record which lines changed".into(),
        _ => format!(
            "no commits of the branch have just the change to {} that this bundle shows",
            counted(claim.tree.count, "file")
        ),
    }
}
