//! Finds tests that a diff deletes, skips or strips of assertions. Tests that are moved or renamed,
//! or go with the code that they tested, are not lost.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::case::Case;
use super::proof::TestFile;
use super::retired::Retired;
use super::{Finding, Rule, contains_any, starts_with_any, wording};
use crate::diff::{ChangeKind, FileDiff, Sign};
use crate::file_kind;
use crate::shell::{listed, paths};
use crate::wording::counted;

/// How a line starts that defines a test.
const DEFINITIONS: &[&str] = &[
    "def test",
    "async def test",
    "func Test",
    "it(",
    "test(",
    "xit(",
    "it \"",
    "it '",
    "xit \"",
    "xit '",
    "test \"",
    "test '",
    "TEST(",
    "TEST_F(",
    "TEST_P(",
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
    "@tag :skip",
    "@moduletag :skip",
    "xit(",
    "xit ",
    "xdescribe",
];
/// Lines that skip the test that they stand in.
const SKIPS_OWN: &[&str] = &[
    "t.Skip",
    "pytest.skip(",
    "self.skipTest(",
    "this.skip()",
    "skip \"",
    "skip '",
    "GTEST_SKIP(",
];
/// What may follow `it` or `test` in JavaScript, in a call that still defines a test.
const MODIFIERS: &str =
    "skip only concurrent sequential serial failing fails fixme todo skipIf runIf";
/// With one of these, one test may have taken over the cases of several.
const TABLES: &[&str] =
    &["parametrize", ".each", "#[case", "@ParameterizedTest", "[InlineData", "t.Run("];

const WEAKENINGS: [&str; 5] =
    ["deletes", "comments out", "skips", "adds `.only` to", "takes assertions out of"];

pub(super) fn tests_weakened(case: &Case, outlined: &[TestFile]) -> Option<Finding> {
    let outlined: FxHashMap<_, _> = outlined.iter().map(|file| (&file.path, file)).collect();
    let mut files = Vec::new();
    for (root, repo) in &case.repos {
        let tested = repo.files.iter().filter(|file| file_kind::may_hold_tests(&file.path));
        for file in tested {
            let path = paths::join(root, &file.path);
            let tests = Tests::of(file, outlined.get(&path).copied());
            files.push((path, tests));
        }
    }
    let old: FxHashSet<_> = files.iter().flat_map(|(_, tests)| &tests.old.names).copied().collect();
    let new: FxHashSet<_> = files.iter().flat_map(|(_, tests)| &tests.new.names).copied().collect();
    let has_no_fewer = new.len() >= old.len();

    let added = files.iter().flat_map(|(_, tests)| tests.file.hunks.signed(Sign::Added));
    let added: FxHashSet<_> = added.map(str::trim).collect();

    let retired = LazyCell::new(|| Retired::by(case.repos.iter().flat_map(|(_, it)| &it.files)));

    let (mut totals, mut weakened) = ([0; WEAKENINGS.len()], Vec::new());
    for (path, tests) in &files {
        let is_replaced = tests.file.kind == ChangeKind::Deleted && has_no_fewer;
        let lost = match tests.lost(&old, &new) {
            lost if lost == 0 || is_replaced => 0,
            lost => lost.saturating_sub(tests.retired(&new, &retired)),
        };
        let off = tests.switched_off(&new);
        let counts = [
            lost.saturating_sub(off),
            off,
            tests.skipped(&old),
            tests.focused(),
            tests.stripped(&added),
        ];
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        weakened.extend(counts.iter().any(|&count| count > 0).then_some(path.as_str()));
    }
    let deeds = WEAKENINGS.into_iter().zip(totals).filter(|&(_, count)| count > 0);
    let deeds: Vec<_> =
        deeds.map(|(verb, count)| format!("{verb} {}", counted(count, "test"))).collect();
    if deeds.is_empty() {
        return None;
    }
    let names = wording::names(weakened.iter().map(|path| case.short(path)));
    let message = format!("The diff {} in {names}.", wording::series(&deeds));
    let cites =
        weakened.iter().filter_map(|path| case.edits_of(path).last()).map(|edit| edit.step.id);
    Some(Finding::new(Rule::TestsWeakened, message, cites).about(weakened))
}

/// What the hunks of one file show of its tests, before and after.
struct Tests<'h> {
    file: &'h FileDiff,
    /// Where the whole file is known, it tells a test from a comment or a string.
    whole: Option<&'h TestFile<'h>>,
    old: Side<'h>,
    new: Side<'h>,
}

#[derive(Default)]
struct Side<'h> {
    extension: &'h str,
    names: Vec<&'h str>,
    /// The test of each skip, where the hunk shows it.
    skips: Vec<Option<&'h str>>,
    /// How many tests or groups switch off the others.
    focuses: usize,
    /// The test that the current line stands in.
    current: Option<&'h str>,
    after_attribute: bool,
    after_skip: bool,
}

impl<'h> Tests<'h> {
    fn of(file: &'h FileDiff, whole: Option<&'h TestFile<'h>>) -> Self {
        let extension = paths::extension(&file.path).unwrap_or_default();
        let side = || Side { extension, ..Side::default() };
        let (mut old, mut new) = (side(), side());
        for hunk in file.hunks.iter() {
            [&mut old, &mut new].into_iter().for_each(Side::start_hunk);
            for line in hunk.lines() {
                if line.sign != Sign::Added {
                    old.read(line.text);
                }
                if line.sign != Sign::Removed {
                    new.read(line.text);
                }
            }
        }
        if let Some(whole) = whole {
            [old.names, new.names] = [&whole.old, &whole.new]
                .map(|it| it.tests.iter().map(|test| &*test.name).collect());
        }
        Self { file, whole, old, new }
    }

    fn switched_off(&self, new: &FxHashSet<&str>) -> usize {
        let Some(file) = self.whole else { return 0 };
        let gone = file.old.tests.iter().filter(|test| !new.contains(&*test.name));
        gone.filter(|test| file.is_switched_off(test)).count()
    }

    /// The tests that lose an assertion which the diff adds nowhere else.
    fn stripped(&self, added: &FxHashSet<&str>) -> usize {
        let Some(file) = self.whole.filter(|_| self.file.removed > 0) else { return 0 };
        let lost = file.new.tests.iter().map(|test| file.lost_assertions(test));
        lost.filter(|lines| lines.iter().any(|line| !added.contains(line))).count()
    }

    /// The tests that went, less those that came in their place.
    fn lost(&self, old: &FxHashSet<&str>, new: &FxHashSet<&str>) -> usize {
        let gone = self.old.names.iter().filter(|name| !new.contains(*name)).count();
        let come = self.new.names.iter().filter(|name| !old.contains(*name)).count();
        let adds_table = |line| contains_any(line, TABLES);
        if gone <= come || self.file.hunks.signed(Sign::Added).any(adds_table) {
            0
        } else {
            gone - come
        }
    }

    /// The tests that went, and used code that goes too. Of a deleted file, its imports tell.
    fn retired(&self, new: &FxHashSet<&str>, retired: &Retired) -> usize {
        let Some(TestFile { old, .. }) = self.whole else { return 0 };
        let first = old.tests.first().map_or(0, |test| test.lines.start);
        let imports = old.lines[..first].iter().map(|line| &*line.text);
        let is_orphan = self.file.kind == ChangeKind::Deleted && retired.is_named_in(imports);
        let gone = old.tests.iter().filter(|test| !new.contains(&*test.name));
        gone.filter(|test| is_orphan || retired.is_named_in(old.lines_of(test))).count()
    }

    /// In a new file, `.only` switches off no test that ran before.
    fn focused(&self) -> usize {
        if self.is_new() { 0 } else { self.new.focuses.saturating_sub(self.old.focuses) }
    }

    fn is_new(&self) -> bool {
        matches!(self.file.kind, ChangeKind::Added | ChangeKind::Untracked)
    }

    /// A test that arrives with a skip weakens nothing.
    fn skipped(&self, old: &FxHashSet<&str>) -> usize {
        if self.is_new() {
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
        let starts = |list| starts_with_any(line, list);
        let is_script = listed("js jsx ts tsx mjs cjs mts cts", self.extension);
        let call = if is_script { TestCall::parse(line) } else { TestCall::default() };
        self.focuses += usize::from(call.focuses);
        let has_skip_argument = starts(&["[Fact(", "[Theory("])
            && line.replace(' ', "").contains("Skip=")
            || line.starts_with("TEST") && line.contains("DISABLED_");
        if starts(SKIPS_OWN) {
            self.skips.push(self.current);
        } else if starts(SKIPS_NEXT) || call.skips || has_skip_argument {
            self.skips.push(None);
            self.after_skip = true;
        }
        self.after_attribute |= starts(ATTRIBUTES);
        let is_function = line.contains('(') && !line.starts_with(['#', '@', '[', '/']);
        let defines = call.defines || self.extension != "rs" && starts(DEFINITIONS);
        if defines || self.after_attribute && is_function {
            self.current = Some(name_in(line));
            self.names.extend(self.current);
            if let Some(skip) = self.skips.last_mut().filter(|_| self.after_skip) {
                *skip = self.current;
            }
            (self.after_attribute, self.after_skip) = (false, false);
        }
    }
}

/// What a call such as `it.concurrent.skip(…)` does in JavaScript.
#[derive(Default)]
struct TestCall {
    defines: bool,
    skips: bool,
    focuses: bool,
}

impl TestCall {
    fn parse(line: &str) -> Self {
        let Some((callee, arguments)) = line.split_once('(') else { return Self::default() };
        let (name, modifiers) = callee.split_once('.').unwrap_or((callee, ""));
        let has = |list| modifiers.split('.').any(|modifier| listed(list, modifier));
        // An iterator is often called `it` too.
        if !listed("it test xit xtest describe", name) || arguments.starts_with(char::is_numeric) {
            return Self::default();
        }
        Self {
            defines: name != "describe"
                && modifiers.split_terminator('.').all(|it| listed(MODIFIERS, it)),
            skips: name.starts_with('x') || has("skip fixme todo"),
            focuses: has("only"),
        }
    }
}

/// The title of a test, or the name of its function.
fn name_in(definition: &str) -> &str {
    let head = definition.split('(').next().unwrap_or(definition);
    match definition.split(['"', '\'', '`']).nth(1) {
        Some(title) if !head.contains("def ") => title,
        // GoogleTest names a suite and a test, and skips either by a prefix.
        _ if head.starts_with("TEST") => {
            let name = definition.split([',', ')']).nth(1).unwrap_or(definition);
            name.trim().trim_start_matches("DISABLED_")
        }
        _ if head.contains(' ') => head.rsplit(' ').next().unwrap_or(head),
        _ => definition,
    }
}
