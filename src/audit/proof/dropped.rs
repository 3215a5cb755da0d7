//! Finds tests that were written and removed again, which no diff shows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::squeezed;
use super::files::TestFile;
use super::languages::Language;
use super::outline::Outline;
use super::{State, TestState};
use crate::audit::case::Case;
use crate::diff::Sign;
use crate::file_kind;
use crate::shell::paths;
use crate::trace::{Change, Edit, Step};

/// How many edits of tests are read, counting back from the end.
const MAX_READ: usize = 400;
/// A shorter line does not show that a test lives on.
const TELLING: usize = 12;

struct Written<'a> {
    path: &'a str,
    step: Step,
    /// Its telling lines, squeezed.
    body: Vec<String>,
    removed: Option<Step>,
}

pub(super) fn dropped(case: &Case, files: &[TestFile]) -> Vec<TestState> {
    let holds_tests = |path: &str| {
        case.in_project(path).is_some_and(file_kind::may_hold_tests) && !case.is_ignored(path)
    };
    let edits = case.edits_by_path().iter().filter(|(path, _)| holds_tests(path));
    let mut edits: Vec<&Edit> = edits.flat_map(|(_, edits)| edits.iter().copied()).collect();
    edits.sort_by_key(|edit| (edit.step.order, &edit.path));
    let (mut written, mut older) = (FxHashMap::default(), FxHashSet::default());
    for edit in edits[edits.len().saturating_sub(MAX_READ)..].iter().filter(|it| !it.step.rewound) {
        follow(case, edit, &mut written, &mut older);
    }
    let names = files.iter().flat_map(|file| file.old.tests.iter().chain(&file.new.tests));
    let names: FxHashSet<_> = names.map(|test| &test.name).collect();
    written.retain(|name, _| !names.contains(name));
    if written.is_empty() {
        return Vec::new();
    }
    let added = files.iter().flat_map(|file| file.diff.hunks.signed(Sign::Added));
    let added: FxHashSet<_> = added.map(squeezed).collect();
    let mut found = Vec::new();
    for (name, Written { path, step, body, removed }) in written {
        let deletions = paths::ancestors(path).filter_map(|path| case.edits_of(path).last());
        let mut deletions = deletions.filter(|it| it.change == Change::Deleted).map(|it| it.step);
        // What a command deletes in one place and writes in another, it moves.
        let is_move = |gone: &Step| {
            edits.iter().any(|it| {
                it.step.id == gone.id && it.change != Change::Deleted && *it.path != *path
            })
        };
        let gone = removed.or_else(|| deletions.find(|it| it.order >= step.order && !is_move(it)));
        let lives_on = !body.is_empty()
            && body.iter().filter(|it| added.contains(*it)).count() * 5 >= body.len() * 4;
        if let Some(gone) = gone.filter(|_| !lives_on) {
            let mut cites = vec![step.id, gone.id];
            cites.dedup();
            found.push(TestState { name, path: path.to_owned(), state: State::Dropped, cites });
        }
    }
    found.sort_by(|a, b| (&a.path, &a.name).cmp(&(&b.path, &b.name)));
    found
}

/// Notes the tests that an edit writes and removes. Those in `older` were first seen going.
fn follow<'a>(
    case: &Case,
    edit: &'a Edit,
    written: &mut FxHashMap<String, Written<'a>>,
    older: &mut FxHashSet<String>,
) {
    let Some(language) = Language::of(&edit.path) else { return };
    let hunks = case.hunks(edit);
    let (mut come, mut gone) = (Vec::new(), Vec::new());
    for hunk in hunks.iter() {
        let [old, new] = [Sign::Added, Sign::Removed].map(|without| {
            let outline = Outline::of(language, &hunk.text_without(without));
            let signs: Vec<_> =
                hunk.lines().map(|it| it.sign).filter(|&it| it != without).collect();
            let changed = outline.tests.iter().filter(|it| signs.get(it.head) != Some(&Sign::Kept));
            let body = |test| outline.lines_of(test).map(squeezed).filter(|it| it.len() >= TELLING);
            Vec::from_iter(changed.map(|test| (test.name.clone(), Vec::from_iter(body(test)))))
        });
        gone.extend(old);
        come.extend(new);
    }
    // A test that gives way to another may be renamed or rewritten.
    let is_replaced = come.iter().any(|(name, _)| gone.iter().all(|it| it.0 != *name));
    for (name, _) in gone {
        match written.get_mut(&name) {
            Some(_) if is_replaced => drop(written.remove(&name)),
            Some(test) => test.removed = Some(edit.step),
            None => drop(older.insert(name)),
        }
    }
    for (name, mut body) in come.into_iter().filter(|(name, _)| !older.contains(name)) {
        body.retain(|line| !line.contains(&squeezed(&name)));
        written.insert(name, Written { path: &edit.path, step: edit.step, body, removed: None });
    }
}
