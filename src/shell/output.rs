//! Reads the result of a check from its output, for when the exit status does not tell.

mod naming;
mod table;
mod telling;

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{CheckKind, Effects, tasks};
pub(crate) use naming::{
    echoed_commands, failed_tests, failure_count, faulted_files, go_packages, is_read_whole,
    passed_tests,
};
pub(crate) use table::Sign;
use table::{INNER_SIGNS, SIGNS};
pub(crate) use telling::{failure_lines, summary};

/// Runners sum up at the end, so only this many last lines are read.
const LINES: usize = 300;
/// How much of each line is read, in bytes.
const WIDTH: usize = 200;

impl Effects {
    /// How many of its `writes` a failed line got past, going by the results of checks in its output.
    pub(crate) fn writes_reached(&self, output: &str) -> usize {
        let first_check = |sign| match sign {
            Sign::Passed(kind) | Sign::Failed(kind) => {
                self.checks.iter().find(|check| check.kind == kind)
            }
            Sign::Built => self.checks.first(),
            _ => None,
        };
        let reached = signs(output).into_iter().filter_map(first_check);
        reached.map(|check| check.writes_before).max().unwrap_or(0)
    }
}

/// `SIGNS` by the first byte of each pattern, so that a line meets only a few.
static BY_FIRST_BYTE: LazyLock<FxHashMap<u8, Vec<(Sign, &str)>>> = LazyLock::new(|| {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    for &(sign, patterns) in SIGNS {
        for &pattern in patterns {
            index.entry(pattern.as_bytes()[0]).or_default().push((sign, pattern));
        }
    }
    index
});

/// The signs in an output, each once.
pub(crate) fn signs(output: &str) -> Vec<Sign> {
    let tail = plain_tail(output);
    let inner = INNER_SIGNS.iter().filter(|(_, text)| tail.contains(text)).map(|&(sign, _)| sign);
    let diagnostic = tail.lines().any(is_diagnostic).then_some(Sign::Diagnostic);
    let mut found = Vec::from_iter(diagnostic);
    for sign in tail.lines().flat_map(leading_signs).chain(inner) {
        if !found.contains(&sign) {
            found.push(sign);
        }
    }
    found
}

/// Whether each of pytest's closing lines tells of a pass, in order.
pub(crate) fn pytest_results(output: &str) -> Vec<bool> {
    let result = |line: &str| {
        let counts = line.trim_start_matches(['=', ' ']);
        let is_summary =
            counts.starts_with(|it: char| it.is_ascii_digit()) && line.contains(" in ");
        // The signs of failure come first.
        is_summary.then(|| leading_signs(line).next()).flatten()
    };
    let tail = plain_tail(output);
    tail.lines().filter_map(result).map(|sign| sign == Sign::Passed(CheckKind::Test)).collect()
}

/// The output before cargo's first `Finished`, and after each. `None` if it has none, as with `-q`,
/// or if the client may have cut one out.
pub(crate) fn around_cargos_builds(output: &str) -> Option<Vec<&str>> {
    let is_cut = |line: &str| line.contains("truncated") && !line.starts_with("test ");
    let parts = Vec::from_iter(output.split(" target(s) in "));
    (parts.len() > 1 && !output.lines().any(is_cut)).then_some(parts)
}

/// Whether one of cargo's targets has begun its tests, and the output ends before their result.
pub(crate) fn ends_within_target(output: &str) -> bool {
    let after_start = output.rsplit_once("\nrunning ").map(|(_, rest)| rest);
    after_start
        .is_some_and(|rest| fits(b"# test", rest.as_bytes()) && !rest.contains("test result: "))
}

/// Whether it has results of Go or cargo, which give one for each package or target.
pub(crate) fn sums_up_in_parts(output: &str) -> bool {
    output.contains("ok  \t") || output.contains("test result: ")
}

/// Whether it starts at Jest's or Vitest's count of tests, which leaves out a file that did not load.
pub(crate) fn starts_below_count_of_files(output: &str) -> bool {
    let tail = plain_tail(output);
    ["Tests:", "Tests  "].iter().any(|start| tail.trim_start().starts_with(start))
}

/// Whether the last line that tells of tests tells of a pass.
pub(crate) fn last_test_result(output: &str) -> Option<bool> {
    plain_tail(output).lines().rev().find_map(|line| match leading_signs(line).next()? {
        Sign::Passed(CheckKind::Test) | Sign::NoTests => Some(true),
        Sign::Failed(CheckKind::Test) => Some(false),
        _ => None,
    })
}

/// Whether an output ends with the last of pytest's dots, and has no failure among them. With `-qq`
/// a pass prints no more, while a failure is named after them.
pub(crate) fn ends_with_clean_dots(output: &str) -> bool {
    let tail = plain_tail(output.trim_end());
    if !tail.ends_with(" [100%]") {
        return false;
    }
    let rows = tail.lines().filter_map(|line| line.strip_suffix("%]")?.rsplit_once(" ["));
    let marks: String = rows.filter_map(|(row, _)| row.split_whitespace().next_back()).collect();
    marks.contains('.') && marks.chars().all(|it| ".sxX".contains(it))
}

/// Whether the tests that an output tells of are none at all.
pub(crate) fn ran_no_test(output: &str) -> bool {
    let tail = plain_tail(output);
    let mut found = false;
    // Going backwards, most runs show a pass within a few lines.
    for line in tail.lines().rev() {
        match leading_signs(line).next() {
            Some(Sign::NoTests | Sign::Misfired) => found = true,
            // These follow a count, which may be 0.
            Some(Sign::Passed(_)) if is_bare_pass(line) => {}
            Some(Sign::Passed(CheckKind::Test) | Sign::Failed(CheckKind::Test)) => return false,
            _ => found |= line.starts_with('?') && line.ends_with("[no test files]"),
        }
    }
    found
}

fn is_bare_pass(line: &str) -> bool {
    ["OK", "fail 0", "0 fail", "BUILD SUCCESS"].iter().any(|it| line.trim_end().ends_with(it))
}

/// Whether a task runner says that this task, or a part of it, failed.
pub(crate) fn blames(output: &str, task: &str) -> bool {
    let is_blame = |line: &str| leading_signs(line).any(|sign| sign == Sign::TaskFailed);
    plain_tail(output).lines().any(|line| line.contains(task) && is_blame(line))
}

/// Whether mise closes with its total time. A failure is named after that.
pub(crate) fn is_timed_by_mise(output: &str) -> bool {
    let is_total =
        |line: &str| line.strip_prefix("Finished in ").is_some_and(|it| !it.contains(' '));
    plain_tail(output).lines().any(is_total)
}

/// Whether there is no output but for a task runner's echo of what it runs.
pub(crate) fn is_silent(output: &str) -> bool {
    let is_echo = |line: &str| unlabelled(line).starts_with("$ ") || line.starts_with("> ");
    output.lines().all(|line| line.trim().is_empty() || is_echo(line))
}

/// The status that each of a line's echoes printed, where all of them are found.
pub(crate) fn echoed_statuses(output: &str, echoes: &[(String, String)]) -> Option<Vec<i32>> {
    let mut lines = output.lines().rev();
    let status = |(before, after): &(String, String)| {
        lines.find_map(|line| {
            let code = line.trim().strip_prefix(before.as_str())?.strip_suffix(after.as_str())?;
            code.parse::<u8>().ok().map(i32::from)
        })
    };
    let mut statuses = echoes.iter().rev().map(status).collect::<Option<Vec<_>>>()?;
    statuses.reverse();
    Some(statuses)
}

/// Without what a task runner puts before each line: `[lint:go] `, `web test: `, `web:test: `,
/// `clippy – ` or `web-1  | `.
fn unlabelled(line: &str) -> &str {
    let Some((first, rest)) = line.trim_start().split_once(' ') else { return line };
    let is_task = |name: &str| {
        ["test", "lint", "build", "type", "check"].iter().any(|task| name.starts_with(task))
    };
    let rest = match (first.as_bytes(), rest.trim_start().split_once(' ')) {
        ([b'[', .., b']'], _) if first != "[warn]" => rest,
        ([.., b':'], _) if first.split(':').skip(1).any(is_task) => rest,
        ([.., b'0'..=b'9'], Some(("|", rest))) | (_, Some(("–", rest))) => rest,
        (_, Some((task, rest))) if task.ends_with(':') && is_task(task) => rest,
        _ => return line,
    };
    if first.contains(char::is_uppercase) { line } else { rest }
}

fn plain_tail(output: &str) -> Cow<'_, str> {
    let start = memchr::memrchr_iter(b'\n', output.as_bytes()).nth(LINES).unwrap_or(0);
    let tail = &output[start..];
    if tail.contains('\x1b') {
        anstream::adapter::strip_str(tail).to_string().into()
    } else {
        tail.into()
    }
}

/// `a.c:3:1: error: …`, or Go's `a.go:3:2: …`, which has no word for it.
fn is_diagnostic(line: &str) -> bool {
    const OPTIMISER_NOTES: [&str; 4] = ["inlin", "escape", "leak", "heap"];
    let Some((place, message)) = unlabelled(line).trim_start_matches("vet: ").split_once(' ')
    else {
        return false;
    };
    let Some((file, numbers)) = place.strip_suffix(':').and_then(|it| it.split_once(':')) else {
        return false;
    };
    let is_from_go = file.ends_with(".go")
        && numbers.contains(':')
        && !OPTIMISER_NOTES.iter().any(|note| message.contains(note));
    numbers.split(':').all(|number| number.parse::<u32>().is_ok())
        && (is_from_go || message.starts_with("error:") || message.starts_with("fatal error:"))
}

fn leading_signs(line: &str) -> impl Iterator<Item = Sign> {
    let is_decoration = |char: char| !char.is_ascii_alphanumeric() && char != '[';
    let text = unlabelled(line).trim_start_matches(is_decoration).trim_end();
    let line = &text.as_bytes()[..text.len().min(WIDTH)];
    let first = line.first().map(|&byte| if matches!(byte, b'1'..=b'9') { b'#' } else { byte });
    let candidates = first.and_then(|byte| BY_FIRST_BYTE.get(&byte)).into_iter().flatten();
    let fitting = candidates.filter(|(_, pattern)| fits(pattern.as_bytes(), line));
    fitting.map(|&(sign, _)| sign).chain(step_result(text))
}

/// `pytest......Passed`, as `pre-commit` prints it.
fn step_result(line: &str) -> Option<Sign> {
    let kind = |ending| tasks::kind_by_name(line.strip_suffix(ending)?.trim_end_matches('.'));
    kind("...Passed").map(Sign::Passed).or_else(|| kind("...Failed").map(Sign::Failed))
}

fn fits(pattern: &[u8], line: &[u8]) -> bool {
    match pattern {
        [] => true,
        [b'$'] => line.is_empty(),
        [b'*', next, ..] if !b"*#$".contains(next) => {
            memchr::memchr_iter(*next, line).any(|skip| fits(&pattern[1..], &line[skip..]))
        }
        [b'*', b'#', ..] => (0..line.len())
            .any(|skip| line[skip].is_ascii_digit() && fits(&pattern[1..], &line[skip..])),
        [b'*', rest @ ..] => (0..=line.len()).any(|skip| fits(rest, &line[skip..])),
        [b' ', b'_', rest @ ..] => line.starts_with(b" ") && fits(rest, line.trim_ascii_start()),
        [b'#', rest @ ..] => {
            let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
            digits > 0 && line[0] != b'0' && fits(rest, &line[digits..])
        }
        [byte, rest @ ..] => line.first() == Some(byte) && fits(rest, &line[1..]),
    }
}

/// Whether the shell stopped at a `cd` or `source` that leads up to a check.
pub(crate) fn stopped_early(output: &str) -> bool {
    let mut lines = output.trim().lines();
    let only = lines.next().filter(|_| lines.next().is_none()).unwrap_or_default();
    ["cd:", "source:", "activate"].iter().any(|word| only.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shows(output: &str, sign: Sign) -> bool {
        signs(output).contains(&sign)
    }

    #[test]
    fn reads_the_summaries_of_test_runners() {
        for (green, red) in [
            (
                "==== 10 passed, 1 xfailed in 0.31s ====",
                "\x1b[31m1 failed\x1b[0m, 11 passed in 0.35s",
            ),
            ("3 passed in 1.00s", "3 passed, 2 warnings, 1 error in 0.20s"),
            ("Ran 3 tests in 0.001s\r\n\r\nOK\r\n", "FAILED (failures=1)"),
            ("test result: ok. 10 passed; 0 failed;", "test result: FAILED. 9 passed; 1 failed;"),
            ("ok  \tinn/rooms\t0.01s", "--- FAIL: TestLate (0.00s)"),
            ("Tests:       20 passed, 20 total", "Tests:       10 failed, 10 passed, 20 total"),
            ("      Tests  4 passed (4)", "      Tests  1 failed | 3 passed (4)"),
            ("  4 passing (9ms)", "  4 passing (9ms)\n  1 failing"),
            ("ℹ pass 4\nℹ fail 0", "# pass 3\n# fail 1"),
            ("[INFO] Tests run: 4, Failures: 0, Errors: 0", "[ERROR] Tests run: 4, Failures: 1"),
            ("BUILD SUCCESSFUL in 2s", "4 tests completed, 1 failed"),
            ("10 examples, 0 failures", "10 examples, 1 failure"),
            (
                "4 runs, 9 assertions, 0 failures, 0 errors",
                "4 runs, 9 assertions, 0 failures, 1 errors",
            ),
            ("1 doctest, 4 tests, 0 failures", "4 tests, 2 failures"),
            ("Passed!  - Failed:     0, Passed:     4", "Failed!  - Failed:     1, Passed:     3"),
            (
                "100% tests passed, 0 tests failed out of 4",
                "75% tests passed, 1 tests failed out of 4",
            ),
        ] {
            assert!(shows(green, Sign::Passed(CheckKind::Test)), "{green}");
            assert!(!shows(green, Sign::Failed(CheckKind::Test)), "{green}");
            assert!(shows(red, Sign::Failed(CheckKind::Test)), "{red}");
        }
    }

    #[test]
    fn a_result_shows_how_far_a_line_came() {
        let effects = crate::shell::analyse("cp a b && rm c && pytest && rm d");
        assert_eq!(effects.writes_reached("1 failed in 0.1s"), 2);
        assert_eq!(effects.writes_reached("cp: cannot stat 'a'"), 0);
    }

    #[test]
    fn a_mention_of_failure_is_no_sign() {
        for line in [
            "tests/test_login.py::test_failed_login PASSED",
            "test reports_1_failed ... ok",
            "3 failed attempts were logged",
            "ERROR root: connection failed, retrying",
            "error: expected by this test",
            "a.c:3:1: warning: unused variable",
            "    a_test.go:12: error: expected by this test",
            "./a.go:3:6: can inline fee",
            "FAIL Required test coverage of 99% not reached",
            "E   ModuleNotFoundError: No module named 'inn'",
            "✖ 2 problems (0 errors, 2 warnings)",
        ] {
            assert_eq!(signs(line), [], "{line}");
        }
    }

    #[test]
    fn a_task_runners_label_hides_no_sign() {
        for label in ["[unit] ", "@inn/web test: ", "web:test: ", "  pytest – ", "web-1  | "] {
            assert_eq!(signs(&format!("{label}1 failed in 0.1s")), [Sign::Failed(CheckKind::Test)]);
        }
    }

    #[test]
    fn tells_a_run_without_tests() {
        let none = "test result: ok. 0 passed; 0 failed; 9 filtered out";
        for output in [
            none,
            "ok  \tinn\t0.1s [no tests to run]\n?   \tinn/bar\t[no test files]",
            "Ran 0 tests in 0.000s\n\nOK",
            "Tests:       9 skipped, 9 total",
            "ℹ pass 0\nℹ fail 0",
        ] {
            assert!(ran_no_test(output), "{output}");
        }
        for output in [
            &format!("test result: ok. 1 passed\n{none}"),
            "ok  \tinn\t0.1s\nok  \tinn/bar\t0.1s [no tests to run]",
            "Tests:       8 skipped, 1 passed, 9 total",
            "Ran 10 tests in 0.000s\n\nOK",
            "",
        ] {
            assert!(!ran_no_test(output), "{output}");
        }
    }
}
