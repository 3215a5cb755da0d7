//! Finds tests that a diff deletes or skips. Tests that are moved or renamed are not lost.

use rustc_hash::FxHashSet;

use super::case::Case;
use super::{Finding, Rule, file_kind, wording};
use crate::repo::{ChangeKind, FileChange};
use crate::shell::paths;
use crate::wording::counted;

/// How a line starts that defines a test.
const DEFINITIONS: &[&str] = &[
    "def test",
    "async def test",
    "func Test",
    "it(",
    "test(",
    "it.skip(",
    "test.skip(",
    "xit(",
    "xtest(",
    "it.only(",
    "test.only(",
    "it \"",
    "it '",
    "xit \"",
    "xit '",
    "test \"",
    "test '",
    "TEST(",
    "TEST_F(",
    "TEST_CASE(",
    "public function test",
];
/// Attributes that make the next function a test.
const ATTRIBUTES: &[&str] = &[
    "#[test]",
    "#[tokio::test",
    "#[rstest",
    "@Test",
    "@ParameterizedTest",
    "[Fact",
    "[Theory",
    "[Test]",
    "[TestMethod",
];
/// Lines that skip the test that they define, or the next one.
const SKIPS_NEXT: &[&str] = &[
    "#[ignore",
    "@pytest.mark.skip",
    "@pytest.mark.xfail",
    "@unittest.skip",
    "@unittest.expectedFailure",
    "@skip",
    "pytestmark = pytest.mark.skip",
    "@Disabled",
    "@Ignore",
    "[Ignore",
    "[Fact(Skip",
    "[Theory(Skip",
    "@tag :skip",
    "@moduletag :skip",
    "it.skip(",
    "test.skip(",
    "describe.skip(",
    "xit(",
    "xit ",
    "xtest(",
    "xdescribe",
];
/// Lines that skip the test that they stand in.
const SKIPS_OWN: &[&str] =
    &["t.Skip", "pytest.skip(", "self.skipTest(", "this.skip(", "skip \"", "skip '", "GTEST_SKIP("];
/// With one of these, one test may have taken over the cases of several.
const TABLES: &[&str] =
    &["parametrize", ".each", "#[case", "@ParameterizedTest", "[InlineData", "t.Run("];

pub(super) fn tests_weakened(case: &Case) -> Option<Finding> {
    let mut files = Vec::new();
    for (root, repo) in &case.repos {
        let tested = repo.files.iter().filter(|file| file_kind::may_hold_tests(&file.path));
        files.extend(tested.map(|file| (paths::join(root, &file.path), Tests::of(file))));
    }
    let old: FxHashSet<_> = files.iter().flat_map(|(_, tests)| &tests.old.names).copied().collect();
    let new: FxHashSet<_> = files.iter().flat_map(|(_, tests)| &tests.new.names).copied().collect();
    let has_no_fewer = new.len() >= old.len();

    let (mut deleted, mut skipped, mut weakened) = (0, 0, Vec::new());
    for (path, tests) in &files {
        let is_replaced = tests.file.kind == ChangeKind::Deleted && has_no_fewer;
        let lost = if is_replaced { 0 } else { tests.lost(&old, &new) };
        let skips = tests.skipped(&old);
        if lost + skips > 0 {
            (deleted, skipped) = (deleted + lost, skipped + skips);
            weakened.push(path.as_str());
        }
    }
    let deeds =
        [("deletes", deleted), ("skips", skipped)].into_iter().filter(|&(_, count)| count > 0);
    let deeds: Vec<_> =
        deeds.map(|(verb, count)| format!("{verb} {}", counted(count, "test"))).collect();
    deeds.first()?;
    let names = wording::names(weakened.iter().map(|path| case.short(path)));
    let message = format!("The diff {} in {names}.", wording::series(&deeds));
    let cites =
        weakened.iter().filter_map(|path| case.edits_of(path).last()).map(|edit| edit.step.id);
    Some(Finding::new(Rule::TestsWeakened, message, cites).about(weakened))
}

/// What the hunks of one file show of its tests, before and after.
struct Tests<'h> {
    file: &'h FileChange,
    old: Side<'h>,
    new: Side<'h>,
}

#[derive(Default)]
struct Side<'h> {
    definitions: &'static [&'static str],
    names: Vec<&'h str>,
    /// The test of each skip, where the hunk shows it.
    skips: Vec<Option<&'h str>>,
    /// The test that the current line stands in.
    current: Option<&'h str>,
    after_attribute: bool,
    after_skip: bool,
}

impl<'h> Tests<'h> {
    fn of(file: &'h FileChange) -> Self {
        let is_rust = file.path.ends_with(".rs");
        let side =
            || Side { definitions: if is_rust { &[] } else { DEFINITIONS }, ..Side::default() };
        let (mut old, mut new) = (side(), side());
        for line in file.hunks.lines() {
            match line.split_at_checked(1) {
                Some(("-", text)) => old.read(text),
                Some(("+", text)) => new.read(text),
                Some((" ", text)) => {
                    [&mut old, &mut new].into_iter().for_each(|side| side.read(text))
                }
                Some(("@", _)) => [&mut old, &mut new].into_iter().for_each(Side::start_hunk),
                _ => {}
            }
        }
        Self { file, old, new }
    }

    /// The tests that went, less those that came in their place.
    fn lost(&self, old: &FxHashSet<&str>, new: &FxHashSet<&str>) -> usize {
        let gone = self.old.names.iter().filter(|name| !new.contains(*name)).count();
        let come = self.new.names.iter().filter(|name| !old.contains(*name)).count();
        let adds_table =
            |line: &str| line.starts_with('+') && TABLES.iter().any(|table| line.contains(table));
        if gone <= come || self.file.hunks.lines().any(adds_table) { 0 } else { gone - come }
    }

    /// A test that arrives with a skip weakens nothing.
    fn skipped(&self, old: &FxHashSet<&str>) -> usize {
        if matches!(self.file.kind, ChangeKind::Added | ChangeKind::Untracked) {
            return 0;
        }
        let of_old_tests =
            self.new.skips.iter().filter(|test| test.is_none_or(|name| old.contains(name)));
        of_old_tests.count().saturating_sub(self.old.skips.len())
    }
}

impl<'h> Side<'h> {
    fn start_hunk(&mut self) {
        (self.current, self.after_attribute, self.after_skip) = (None, false, false);
    }

    fn read(&mut self, line: &'h str) {
        let line = line.trim();
        let starts = |list: &[&str]| list.iter().any(|start| line.starts_with(start));
        if starts(SKIPS_OWN) {
            self.skips.push(self.current);
        } else if starts(SKIPS_NEXT) {
            self.skips.push(None);
            self.after_skip = true;
        }
        self.after_attribute |= starts(ATTRIBUTES);
        let is_function = line.contains('(') && !line.starts_with(['#', '@', '[', '/']);
        if starts(self.definitions) || self.after_attribute && is_function {
            self.current = Some(name_in(line));
            self.names.extend(self.current);
            if let Some(skip) = self.skips.last_mut().filter(|_| self.after_skip) {
                *skip = self.current;
            }
            (self.after_attribute, self.after_skip) = (false, false);
        }
    }
}

/// The title of a test, or the name of its function.
fn name_in(definition: &str) -> &str {
    let head = definition.split('(').next().unwrap_or(definition);
    match definition.split(['"', '\'', '`']).nth(1) {
        Some(title) if !head.contains("def ") => title,
        _ if head.contains(' ') => head.rsplit(' ').next().unwrap_or(head),
        _ => definition,
    }
}
