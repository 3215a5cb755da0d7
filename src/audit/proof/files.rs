//! The changed files that hold tests, before and after the change.

use std::sync::OnceLock;

use super::code::squeezed;
use super::languages::Language;
use super::outline::{Outline, Test};
use crate::audit::Contents;
use crate::audit::case::Case;
use crate::diff::{ChangeKind, FileDiff, Sign};
use crate::file_kind;
use crate::origin::FileOrigins;
use crate::shell::paths;

pub(in crate::audit) struct TestFile<'a> {
    /// Absolute.
    pub path: String,
    pub diff: &'a FileDiff,
    pub origins: &'a FileOrigins,
    pub language: &'static Language,
    /// All of it, as the change leaves it.
    pub text: String,
    pub old: Outline,
    pub new: Outline,
    lowercase: OnceLock<String>,
}

pub(in crate::audit) fn test_files<'a>(case: &Case<'a>, contents: Contents) -> Vec<TestFile<'a>> {
    let mut found = Vec::new();
    for ((root, repo), origins) in case.repos.iter().zip(&case.origins.0) {
        let wanted = |(diff, origins): (&'a FileDiff, _)| {
            let is_wanted = file_kind::may_hold_tests(&diff.path)
                && diff.hunks.lines().next().is_some()
                && !file_kind::is_generated(&diff.path, &diff.hunks);
            Some((diff, origins, Language::of(&diff.path).filter(|_| is_wanted)?))
        };
        let files: Vec<_> = repo.files.iter().zip(origins).filter_map(wanted).collect();
        let names: Vec<_> = files.iter().map(|(diff, ..)| &*diff.path).collect();
        for ((diff, origins, language), text) in files.into_iter().zip(contents(repo, &names)) {
            let text = if diff.kind == ChangeKind::Deleted { Some(String::new()) } else { text };
            let Some(text) = text else { continue };
            let Some(old) = before(diff, &text) else { continue };
            let [old, new] = [&old, &text].map(|text| Outline::of(language, text));
            let path = paths::join(root, &diff.path);
            let lowercase = OnceLock::new();
            found.push(TestFile { path, diff, origins, language, text, old, new, lowercase });
        }
    }
    found
}

/// The text that the hunks turn into `text`; `None` if they do not fit it.
fn before(diff: &FileDiff, text: &str) -> Option<String> {
    let (new, mut old, mut done): (Vec<_>, Vec<&str>, _) = (text.lines().collect(), Vec::new(), 0);
    for line in diff.hunks.lines() {
        let at = (line.number as usize).saturating_sub(1).max(done);
        old.extend(new.get(done..at)?);
        done = at + usize::from(line.sign != Sign::Removed);
        if line.sign != Sign::Removed && new.get(at)?.trim() != line.text.trim() {
            return None;
        }
        old.extend((line.sign != Sign::Added).then_some(line.text));
    }
    old.extend(new.get(done..)?);
    Some(old.join("\n"))
}

impl TestFile<'_> {
    /// A test as it was before the change, if its name tells which it was.
    pub(in crate::audit) fn earlier(&self, test: &Test) -> Option<&Test> {
        let mut namesakes = self.old.tests.iter().filter(|old| old.name == test.name);
        namesakes.next().filter(|_| namesakes.next().is_none() && !self.has_namesake(test))
    }

    /// In any letter case.
    pub(super) fn mentions(&self, word: &str) -> bool {
        self.lowercase.get_or_init(|| self.text.to_lowercase()).contains(&word.to_lowercase())
    }

    pub(super) fn has_namesake(&self, test: &Test) -> bool {
        self.new.tests.iter().any(|it| it.name == test.name && it.head != test.head)
    }

    /// The assertions that a test loses, if it gains nothing.
    pub(in crate::audit) fn lost_assertions(&self, test: &Test) -> Vec<&str> {
        let Some(old) = self.earlier(test).filter(|old| old.code.len() > test.code.len()) else {
            return Vec::new();
        };
        let mut kept = self.new.lines_of(test).map(squeezed).peekable();
        let lost = self.old.lines_of(old).filter(|line| kept.next_if_eq(&squeezed(line)).is_none());
        let lost: Vec<_> = lost.filter(|line| self.language.asserts(line)).collect();
        if kept.next().is_none() { lost } else { Vec::new() }
    }

    /// Whether an old test's definition still stands in the file, in a comment or a string.
    pub(in crate::audit) fn is_switched_off(&self, old: &Test) -> bool {
        let head = self.old.lines[old.head].text.trim();
        head.contains(&old.name)
            && self.new.tests.iter().all(|test| test.name != old.name)
            && self.text.contains(head)
            && self.new.lines.iter().all(|line| line.is_quoted || line.text.trim() != head)
    }
}
