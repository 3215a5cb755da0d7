//! The lines of a run that are worth showing: its summary, and what failed.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CheckKind, LINES, Sign, WIDTH, fits, is_diagnostic, leading_signs, unlabelled};

/// How many lines may tell of failures.
const MOST: usize = 12;

/// Summaries that say more than the sign beside them, or that settle no result.
#[rustfmt::skip]
const COUNTS: &[(Sign, &[&str])] = &[
    (Sign::Passed(CheckKind::Test), &["# pass$", "pass #$", "Ran # test* in ", "DONE # tests in "]),
    (Sign::Failed(CheckKind::Test), &["DONE # tests, *# failure"]),
];

/// How the lines start that name a failure, and how many of the next lines say where or why.
#[rustfmt::skip]
const FAILURES: &[(usize, &[&str])] = &[
    (0, &[
        "FAILED *::", "ERROR *::", "ERROR *.py", "E   ", "FAIL: test", "ERROR: test",
        "test * ... FAILED", "FAIL [*] ", "FAIL  ", "FAIL *.test.", "FAIL *.spec.", "fail) ",
        "not ok #", "AssertionError", "Expected: ", "Received: ", "Error:  *\t", "panic: ",
        "[ERROR] *:#", "[ERROR] *:[#", "rspec ./", "*: error TS#", "* - error TS#",
    ]),
    (1, &["error[E", "thread '* panicked at "]),
];

/// The line in which a runner sums up. Of several, a failure comes before a pass, tests before
/// lints and builds, a higher count before a lower, and a later line before an earlier.
pub(crate) fn summary(output: &str) -> Option<&str> {
    let lines = output.rsplit(['\n', '\r']).filter(|line| !line.is_empty()).take(LINES);
    let ranked = lines.filter_map(|line| Some((rank(&plain(line))?, line)));
    let (_, line) = ranked.min_by_key(|&(rank, _)| std::cmp::Reverse(rank))?;
    Some(line.trim_matches(['=', ' ', '\t']))
}

fn rank(line: &str) -> Option<(bool, u8, u64)> {
    let counts = COUNTS.iter().filter(|(_, patterns)| starts_as(line, patterns));
    let mut signs = counts.map(|&(sign, _)| sign).chain(leading_signs(line));
    let (failed, kind) = signs.find_map(|sign| match sign {
        Sign::Failed(kind) => Some((true, kind)),
        Sign::Passed(kind) => Some((false, kind)),
        Sign::Built => Some((false, CheckKind::Build)),
        Sign::NoTests => Some((false, CheckKind::Test)),
        _ => None,
    })?;
    if line.contains("--- FAIL") || explaining_lines(line).is_some() {
        return None;
    }
    let weight = if kind == CheckKind::Test { 2 } else { u8::from(kind == CheckKind::Lint) };
    let numbers = line.split([' ', ',']).filter_map(|word| word.parse::<u64>().ok());
    let count = match line.split_once('\t') {
        Some((_, package)) if package.contains("[no tests") => 0,
        // Go counts nothing, so the package that took longest stands for the run.
        Some((_, package)) => {
            let seconds = package.split('\t').find_map(|it| it.strip_suffix('s')?.parse().ok());
            seconds.map_or(1, |seconds: f64| (seconds * 1000.0 + 2.0) as u64)
        }
        None if line.contains("ok. 0 passed") => 0,
        None => numbers.take(2).fold(0, u64::saturating_add),
    };
    Some((failed, weight, count))
}

/// The indices, among `output.lines()`, of the first few that name what failed and why.
pub(crate) fn failure_lines(output: &str) -> Vec<usize> {
    let lines = Vec::from_iter(output.lines().map(plain));
    let mut picked = Vec::new();
    let mut seen = FxHashSet::default();
    // `go test -v` prints what a test says before its result, under the test's name.
    let mut said = FxHashMap::default();
    let mut running = "";
    for (index, line) in lines.iter().enumerate() {
        let line = line.trim();
        let next = |ahead: usize| lines.get(index + ahead).map_or("", |line| line.trim());
        let group = if let Some(rest) = line.strip_prefix("=== ") {
            running = rest.split_whitespace().nth(1).unwrap_or_default();
            continue;
        } else if let Some(rest) = line.strip_prefix("--- FAIL: ") {
            // A test logs as it goes, so its last message is the likeliest reason.
            let is_own = |line: &str| line.starts_with(' ') && !line.trim().starts_with("--- ");
            let own = lines[index + 1..].iter().take_while(|line| is_own(line)).count();
            let after = (1..=own).rfind(|&ahead| is_go_message(next(ahead)));
            let before = said.get(rest.split(' ').next().unwrap_or_default()).copied();
            [Some(index), after.map(|ahead| index + ahead).or(before)]
        } else if line.starts_with("error: ") && next(1).starts_with("--> ") {
            [Some(index), Some(index + 1)]
        } else if line.ends_with('━') && line.contains('.') && next(2).starts_with(['×', '✖'])
        {
            // Biome heads its warnings in the same way.
            [Some(index), Some(index + 2)]
        } else if let Some(more) = explaining_lines(line) {
            [Some(index), (more > 0 && !next(1).is_empty()).then_some(index + 1)]
        } else {
            if is_go_message(line) {
                said.insert(running, index);
            }
            continue;
        };
        if seen.insert(group.map(|index| Some(&lines[index?]))) {
            picked.extend(group.into_iter().flatten());
        }
        if picked.len() >= MOST {
            break;
        }
    }
    picked.sort_unstable();
    picked.dedup();
    picked
}

/// For a line that names a failure, how many more belong to it.
fn explaining_lines(line: &str) -> Option<usize> {
    let listed = FAILURES.iter().find(|(_, patterns)| starts_as(line, patterns));
    listed.map(|&(more, _)| more).or(is_diagnostic(line).then_some(0))
}

/// `cart_test.go:12: got 3`
fn is_go_message(line: &str) -> bool {
    line.split_once(' ').is_some_and(|(place, _)| place.contains(".go:") && place.ends_with(':'))
}

fn starts_as(line: &str, patterns: &[&str]) -> bool {
    let line = line.trim_start_matches(|it: char| !it.is_ascii_alphanumeric() && it != '[');
    let line = line.trim_end().as_bytes();
    patterns.iter().any(|pattern| fits(pattern.as_bytes(), &line[..line.len().min(WIDTH)]))
}

/// Without colours, and without a task runner's label.
fn plain(line: &str) -> Cow<'_, str> {
    if line.contains('\x1b') {
        unlabelled(&anstream::adapter::strip_str(line).to_string()).to_owned().into()
    } else {
        unlabelled(line).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines of a case that start with `»`, and the output without those marks.
    fn marked(case: &str) -> (Vec<usize>, String) {
        let lines = case.lines().enumerate().filter(|(_, line)| line.starts_with('»'));
        (lines.map(|(index, _)| index).collect(), case.replace('»', ""))
    }

    #[test]
    fn the_most_telling_summary_is_taken() {
        for case in [
            "»test result: ok. 12 passed; 0 failed\ntest result: ok. 0 passed; 0 failed; 90 filtered",
            "Finished `test` profile target(s) in 2s\n»[unit] test result: ok. 1 passed; 0 failed",
            "test result: ok. 9 passed;\n»test result: FAILED. 1 passed; 1 failed\nerror: test failed",
            "Test Suites: 1 passed, 1 total\n»Tests: 3 passed, 3 total\nTime: 1 s",
            "»ok  \tinn/rooms\t0.1s\nok  \tinn/bar\t0.2s [no tests to run]\nok  \tinn\t(cached)",
            "--- FAIL: TestLate (0.00s)\n»FAIL\tinn/rooms\t0.1s\nok  \tinn/bar\t0.1s\nFAIL",
            "»12 pass\n0 fail",
            "»\x1b[32m4 passed\x1b[0m in 0.10s\r\nAll checks passed!",
            "FAILED tests/test_a.py::test_b\nerror[E0308]: mismatched types",
            "3 files changed",
        ] {
            let (wanted, output) = marked(case);
            assert_eq!(summary(&output), wanted.first().and_then(|&it| output.lines().nth(it)));
        }
        assert_eq!(summary("==== 4 passed in 0.10s ====\n"), Some("4 passed in 0.10s"));
    }

    #[test]
    fn failures_come_with_their_reasons() {
        for case in [
            "»--- FAIL: TestLate (0.00s)\n    a_test.go:7: set up\n»    a_test.go:9: got 3\nFAIL",
            "=== RUN   TestA\n»    a_test.go:9: got 3\n=== RUN   TestB\n    a_test.go:20: a note\n\
             --- PASS: TestB (0.00s)\n»--- FAIL: TestA (0.00s)",
            "warning: unused\n --> a.rs:1:1\n»error[E0308]: mismatched types\n» --> a.rs:4:9\n  |",
            "»error: needless borrow\n» --> a.rs:2:1\n»error: needless borrow\n» --> a.rs:8:1",
            "»test fee ... FAILED\n»thread 'fee' panicked at a.rs:3:5:\n»no fee\nnote: run with",
            ">   assert fee() == 2\n»E   assert 3 == 2\n»FAILED test_a.py::test_fee\n1 failed in 1s",
            "»a.ts(3,1): error TS2304: no name\n»./a.go:3:2: undefined: fee\n./a.go:3:2: undefined: fee",
            "a.ts:1:1 lint/a ━━\n\n  ! Unused.\n»a.ts:4:1 lint/b ━━\n\n»  × No any.\ncheck ━━\n\n  × Errors.",
            "test failed_login ... ok\nerror: expected by this test\n4 passed in 0.1s",
        ] {
            let (wanted, output) = marked(case);
            assert_eq!(failure_lines(&output), wanted, "{output}");
        }
        let flood = String::from_iter((1..99).map(|it| format!("FAILED a.py::test_{it}\n")));
        assert_eq!(failure_lines(&flood), Vec::from_iter(0..MOST));
    }
}
