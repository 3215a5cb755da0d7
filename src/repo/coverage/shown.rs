//! What one bundle shows of each file. Where its fingerprint does not list that, any diff that fits
//! the fingerprint as a whole tells it.

use std::path::PathBuf;

use super::Claim;
use crate::Result;
use crate::repo::base::Base;
use crate::repo::branch::{self, Branch};
use crate::repo::fingerprint::{Fingerprint, Tag, Work, name_tag};
use crate::repo::ledger::Shown;
use crate::repo::marks::{Marked, Marks};

/// Of the commits that changed a bundle, so many are tried as the end of its change.
const ENDS_TRIED: usize = 4;

/// A changed file, with its name tag.
type File<'a> = (String, &'a PathBuf, &'a Marked);

/// By the names that the files now have. `None` if nothing is known.
pub(super) fn by(
    branch: &Branch,
    claim: &Claim,
    all: &[Claim],
    files: &[File],
) -> Result<Option<Shown>> {
    let then = claim.tree;
    if then.v == 1 {
        return Ok(None);
    }
    let mut listed = then.listed();
    let among = |wanted: &dyn Fn(&str) -> bool| -> Vec<_> {
        files
            .iter()
            .filter(|(name, ..)| wanted(name))
            .map(|&(_, path, file)| (path, file))
            .collect()
    };
    let own = among(&|name| !then.is_listed() || listed.contains_key(name));
    let is_left = |name: &str| !all.iter().any(|other| other.tree.files.contains(name));
    let rest = || (!then.is_listed()).then(|| among(&is_left));
    if let Some(shown) = fitting(then, &own).or_else(|| fitting(then, &rest()?)) {
        return Ok(Some(shown));
    }
    let has_no_secrets = |shown: &Shown| then.is_listed() && shown.values().all(Option::is_some);
    if then.is_listed() && !has_no_secrets(&listed) && then.seal_fits(&own) {
        listed.extend(tags(own.iter().filter(|(path, _)| then.is_sealed(path))));
    }
    if has_no_secrets(&listed) && own.len() == listed.len() {
        return Ok(Some(listed));
    }
    let marks = &branch.changes.marks;
    let theirs = branch.history(then.start(), &branch.fork)?;
    let shown = match fitting_marks(then, &theirs.as_named_in(then, marks)) {
        None if !has_no_secrets(&listed) => in_history(branch, claim)?,
        found => found,
    };
    let Some(mut shown) = shown.or(then.is_listed().then_some(listed)) else { return Ok(None) };
    for (name, path, _) in files {
        for former in theirs.former_names(path, marks) {
            if !shown.contains_key(name)
                && let Some(tag) = shown.remove(&name_tag(former))
            {
                shown.insert(name.clone(), tag);
            }
        }
    }
    Ok(Some(shown))
}

/// Whether the branch's last commits have just this change, or the commits that it names do.
pub(super) fn still_holds(branch: &Branch, then: &Fingerprint) -> Result<bool> {
    Ok(up_to(branch, then, Vec::new())?.is_some())
}

/// A bundle is committed with its change, or soon after.
fn in_history(branch: &Branch, claim: &Claim) -> Result<Option<Shown>> {
    let history = branch.history(Some(&branch.fork), &branch.head)?;
    let ends: Vec<_> = history.changing(claim.path).into_iter().rev().take(ENDS_TRIED).collect();
    up_to(branch, claim.tree, ends.into_iter().map(|(_, hash)| hash).collect())
}

/// Seeks the change in ranges of commits that end at one of `ends` or at HEAD.
fn up_to(branch: &Branch, then: &Fingerprint, mut ends: Vec<String>) -> Result<Option<Shown>> {
    let theirs = branch.history(then.start(), &branch.fork)?;
    let attempt = |base: &Base, end: &str| -> Result<_> {
        let marks = branch::changes(&branch.repo, base, end)?.marks;
        let as_named = || fitting_marks(then, &theirs.as_named_in(then, &marks));
        Ok(fitting_marks(then, &marks).or_else(as_named))
    };
    if let Some(end) = &then.place.end {
        let git = &branch.repo.git;
        let is_here =
            git.has_commit(end)? && then.start().map_or(Ok(true), |it| git.has_commit(it))?;
        let copies = branch.history(Some(&branch.fork), &branch.head)?.copies(then);
        let range = is_here.then(|| (Base::at(then.start.clone()), end.clone())).or(copies);
        return range.map_or(Ok(None), |(base, end)| attempt(&base, &end));
    }
    ends.extend((!ends.contains(&branch.head)).then(|| branch.head.clone()));
    for end in ends {
        for base in branch.history(Some(&branch.fork), &end)?.starts(&branch.repo.git, then) {
            if let Some(shown) = attempt(&base?, &end)? {
                return Ok(Some(shown));
            }
        }
    }
    Ok(None)
}

fn fitting_marks(then: &Fingerprint, marks: &Marks) -> Option<Shown> {
    let mut work = then.work_among(marks, &[]);
    work.retain(|(path, _)| then.may_name(path));
    fitting(then, &work)
}

fn fitting(then: &Fingerprint, work: &Work) -> Option<Shown> {
    let fits = work.len() == then.count && then.fits_part(work) && then.seal_fits(work);
    fits.then(|| tags(work.iter()))
}

fn tags<'a>(work: impl Iterator<Item = &'a (&'a PathBuf, &'a Marked)>) -> Shown {
    work.map(|(path, file)| (name_tag(path), Some(Tag::of(file)))).collect()
}
