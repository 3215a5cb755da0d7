//! What the logs show of each test that the change adds or alters. In doubt the state is unknown.

mod code;
mod dropped;
mod edited_to_pass;
mod edits;
mod files;
mod history;
mod interval;
mod languages;
mod outline;
mod reach;
mod report;
mod sightings;
mod uncommitted;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use code::keeps_code;
pub(super) use edited_to_pass::test_edited_to_pass;
use edits::FileEdits;
pub(super) use files::{TestFile, test_files};
pub(super) use interval::{commands_between, edits_between, may_write};

use history::History;
pub(super) use uncommitted::uncommitted;

use super::case::{Case, could_run_code};
use crate::trace::{Edit, Id};

/// Tests beyond so many are `unknown`.
const MAX_TESTS: usize = 2000;

/// In the order in which a reviewer wants them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum State {
    Failed,
    EditedToPass,
    NotRun,
    Dropped,
    RedGreen,
    Passed,
    Unknown,
}

#[derive(Debug)]
pub(crate) struct TestState {
    pub name: String,
    /// Absolute.
    pub path: String,
    pub state: State,
    pub cites: Vec<Id>,
}

pub(super) fn states(case: &Case, files: &[TestFile]) -> Vec<TestState> {
    // A test that only moved is as it was.
    let old: FxHashSet<_> =
        files.iter().flat_map(|file| &file.old.tests).map(|it| &it.code).collect();
    let mut changed = Vec::new();
    for file in files {
        let tests = file.new.tests.iter().enumerate().filter(|(_, it)| !old.contains(&it.code));
        changed.extend(tests.map(|(index, _)| (file, index)));
    }
    let mut states = if changed.is_empty() { Vec::new() } else { states_of(case, files, &changed) };
    states.extend(dropped::dropped(case, files));
    states
}

/// Each test is given by its file and its index there.
fn states_of(case: &Case, files: &[TestFile], tests: &[(&TestFile, usize)]) -> Vec<TestState> {
    let followed =
        tests.iter().take(MAX_TESTS).map(|&(file, index)| (file, &file.new.tests[index]));
    let sightings = sightings::sightings(case, &Vec::from_iter(followed));
    let edits: FxHashMap<_, _> =
        files.iter().map(|it| (&*it.path, FileEdits::of(case, it))).collect();
    let is_to_source = |edit: &Edit| match edits.get(&*edit.path) {
        Some(edits) if edits.of_source.contains(&edit.step.order) => Some(true),
        Some(edits) if edits.unplaced.iter().any(|it| it.id == edit.step.id) => None,
        Some(edits) => Some(edits.of_test.is_empty()),
        None => Some(true),
    };
    let source = &|from, to| interval::source_between(case, from, to, is_to_source);
    let last_unseen = last_unseen(case);
    let state = |(number, &(file, index)): (usize, &(&TestFile, usize))| {
        let FileEdits { of_test, is_unexplained, unplaced, .. } = &edits[&*file.path];
        let (state, mut cites) = match sightings.get(number).filter(|_| !is_unexplained[index]) {
            Some(sightings) => {
                History { edits: &of_test[index], unplaced, sightings, source, last_unseen }.state()
            }
            None => (State::Unknown, Vec::new()),
        };
        cites.dedup();
        TestState {
            name: file.new.tests[index].name.clone(),
            path: file.path.clone(),
            state,
            cites,
        }
    };
    tests.iter().enumerate().map(state).collect()
}

/// An outside tool or a quiet hook may run tests, and so may a part of the session that was not read.
fn last_unseen(case: &Case) -> Option<u32> {
    if !case.is_whole() {
        return Some(u32::MAX);
    }
    let lookup = case.trace.lookups.iter().rfind(|it| could_run_code(it));
    lookup.map(|it| it.step.order).max(case.last_wrapper)
}
