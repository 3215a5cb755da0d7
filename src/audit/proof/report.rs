//! Reads what a runner's output says of single tests, by name.

use aho_corasick::AhoCorasick;

use crate::audit::starts_with_any;
use crate::shell::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reported {
    Passed,
    Failed,
    Skipped,
}
use Reported::{Failed, Passed, Skipped};

/// How a line starts that names a test, or a file of tests, with its result.
const STARTS: &[(&str, Reported)] = &[
    // Go
    ("--- FAIL: ", Failed),
    ("--- PASS: ", Passed),
    ("--- SKIP: ", Skipped),
    ("=== FAIL: ", Failed),
    // pytest, unittest
    ("FAILED ", Failed),
    ("PASSED ", Passed),
    ("FAIL: ", Failed),
    ("ERROR: test", Failed),
    ("___", Failed),
    // Jest, Vitest, Mocha, Bun, Node, nextest
    ("FAIL ", Failed),
    ("PASS ", Passed),
    ("● ", Failed),
    ("× ", Failed),
    ("✕ ", Failed),
    ("✗ ", Failed),
    ("✖ ", Failed),
    ("✘ ", Failed),
    ("(fail) ", Failed),
    ("not ok ", Failed),
    ("✓ ", Passed),
    ("✔ ", Passed),
    ("(pass) ", Passed),
    ("(skip) ", Skipped),
    ("↓ ", Skipped),
    ("○ skipped ", Skipped),
    // RSpec, .NET, Maven
    ("rspec ./", Failed),
    ("Failed ", Failed),
    ("Passed ", Passed),
    ("Skipped ", Skipped),
];
/// What such a line holds further on: Cargo, unittest, pytest, Gradle, Maven, Minitest, xUnit.
const INNER: &[(&str, Reported)] = &[
    (" ... ok", Passed),
    (" ... FAIL", Failed),
    (" ... ERROR", Failed),
    (" ... ignored", Skipped),
    (" ... skipped", Skipped),
    (" stdout ----", Failed),
    (" FAILED", Failed),
    (" PASSED", Passed),
    (" SKIPPED", Skipped),
    (" XFAIL", Skipped),
    ("<<< FAILURE!", Failed),
    ("<<< ERROR!", Failed),
    (" [FAIL]", Failed),
];

/// What may follow a test's name on such a line, besides a number.
#[rustfmt::skip]
const AFTER_NAME: &[&str] = &[
    " (", " [", "(", "[", " ...", " stdout", " __", " - ", " --", "  ", " FAILED", " PASSED",
    " SKIPPED", " XFAIL",
];

/// The result that a line gives. Minitest and Maven put it on a line above.
pub(super) fn result_in(line: &str, above: &str) -> Option<Reported> {
    // A task runner puts its own label first.
    let unlabelled =
        [": ", "] "].into_iter().filter_map(|end| Some(line.split_once(end)?.1.trim_start()));
    let start = |line: &str| STARTS.iter().find(|(start, _)| line.starts_with(start));
    let found = std::iter::once(line).chain(unlabelled).find_map(start);
    let found = found.or_else(|| INNER.iter().find(|(piece, _)| line.contains(piece)));
    let is_listed =
        above.ends_with("Failure:") || above == "Error:" || line.starts_with("[ERROR]   ");
    found.map(|&(_, result)| result).or(is_listed.then_some(Failed))
}

/// Each result that `output` gives for one of the `names`: the name's index, the result, its line.
pub(super) fn results<'o>(names: &AhoCorasick, output: &'o str) -> Vec<(usize, Reported, &'o str)> {
    let (mut results, mut above) = (Vec::new(), "");
    for line in output.lines().map(str::trim) {
        if let Some(result) = result_in(line, above) {
            let found = names.find_overlapping_iter(line);
            let whole = found
                .filter(|it| is_whole(&line[..it.start()], &line[it.range()], &line[it.end()..]));
            results.extend(whole.map(|it| (it.pattern().as_usize(), result, line)));
        }
        above = line;
    }
    results
}

/// Whether `name` is all of the name that a line gives, and no part of a message.
fn is_whole(before: &str, name: &str, after: &str) -> bool {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let starts = !before.ends_with(is_word) && !before.ends_with(['/', '-', '\'', '"']);
    let is_counted = |rest: &str| rest.starts_with(|it: char| it.is_ascii_digit());
    let ends = after.is_empty()
        || starts_with_any(after, AFTER_NAME)
        || after.strip_prefix([' ', ':']).is_some_and(is_counted);
    // A title may be the end of a longer one, which only a separator rules out.
    let is_tail = name.contains(' ')
        && !before.starts_with("rspec ")
        && before.trim_end().ends_with(is_word)
        && !before.trim_end().ends_with("skipped");
    starts && ends && !is_tail && !(before.starts_with("FAILED ") && before.contains(" - "))
}

/// Whether a line of results names a file like `path`, and not that file.
pub(super) fn is_of_other_file(line: &str, path: &str) -> bool {
    let words = line.split([' ', ':', '[', ']', '(', ')']);
    let mut files = words.filter(|word| {
        paths::extension(word) == paths::extension(path) && crate::file_kind::is_test(word)
    });
    files.next().is_some_and(|file| !path.ends_with(file.trim_start_matches(['.', '/'])))
}
