//! The rule about a test, older than the change, whose assertion was edited until it passed.

use super::code::squeezed;
use super::files::TestFile;
use super::{State, TestState};
use crate::audit::case::Case;
use crate::audit::{Finding, Rule, wording};
use crate::diff::Sign;

pub(in crate::audit) fn test_edited_to_pass(
    case: &Case,
    files: &[TestFile],
    states: &[TestState],
) -> Option<Finding> {
    let edited = states.iter().filter(|test| test.state == State::EditedToPass);
    let tests: Vec<_> = edited.filter(|test| loses_assertion(case, files, test)).collect();
    let names = wording::names(tests.iter().map(|test| &*test.name));
    let story = match tests.len() {
        0 => return None,
        1 => format!("test {names} failed, and passed once its assertion was edited"),
        _ => format!("tests {names} failed, and passed once their assertions were edited"),
    };
    let message = format!("The existing {story}, with no change to the source between.");
    let mut paths: Vec<_> = tests.iter().map(|test| &*test.path).collect();
    paths.dedup();
    let cites = tests.iter().flat_map(|test| test.cites.iter().copied());
    Some(Finding::new(Rule::TestEditedToPass, message, cites).about(paths))
}

/// Whether one of the edits that it cites took out an assertion that it had before the change.
fn loses_assertion(case: &Case, files: &[TestFile], found: &TestState) -> bool {
    let Some(file) = files.iter().find(|file| file.path == found.path) else { return false };
    let Some(test) = file.new.tests.iter().find(|it| it.name == found.name) else { return false };
    let Some(old) = file.earlier(test) else { return false };
    let assertions = file.old.lines_of(old).filter(|line| file.language.expects(line));
    let lost: Vec<_> = assertions.map(squeezed).filter(|line| !test.code.contains(line)).collect();
    let is_lost = |line: String| {
        line.len() > 3 && lost.iter().any(|it| it.contains(&line) || line.contains(it))
    };
    let edits = case.edits_of(&file.path).iter().filter(|it| found.cites.contains(&it.step.id));
    edits.map(|edit| case.hunks(edit)).any(|hunks| {
        hunks.as_str().is_empty() && !lost.is_empty()
            || hunks.signed(Sign::Removed).map(squeezed).any(is_lost)
    })
}
