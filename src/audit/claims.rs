//! Tells whether a statement says that tests pass, or that other things were done. It knows plain
//! forms in English and Chinese, and takes nothing quoted, conditional, negated or asked for a claim.

mod chinese;
mod deeds;
mod english;

pub(super) use deeds::Deed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    /// "The new tests pass", or any claim beside an admitted failure.
    SomePass,
    /// "Everything passes", which may speak of other checks alone.
    AllIsWell,
    AllPass,
}

/// A longer statement is a dump, not a report. In bytes.
const MAX_STATEMENT: usize = 100_000;
/// How much of a sentence is read, in bytes.
const MAX_SENTENCE: usize = 1000;
/// Words that make the list under a heading one of things still to do.
const PLAN_WORDS: &str =
    "criteria plan next todo goal should when until before checklist 标准 计划 下一步 目标 待办";

pub(super) fn claim_in(statement: &str) -> Option<Claim> {
    let (mut claim, mut admits_failure) = (None, false);
    for sentence in sentences(&own_prose(statement)) {
        claim = claim.max(english::claim_in(sentence)).max(chinese::claim_in(sentence));
        admits_failure |= english::admits_failure(sentence) || chinese::admits_failure(sentence);
    }
    match claim? {
        Claim::AllIsWell if admits_failure => None,
        _ if admits_failure => Some(Claim::SomePass),
        claim => Some(claim),
    }
}

/// What it says was done, and nowhere takes back.
pub(super) fn deeds_in(statement: &str) -> Vec<Deed> {
    let prose = own_prose(statement);
    let is_claimed = |deed: &Deed| {
        sentences(&prose).any(|it| deed.is_claimed_in(it))
            && !sentences(&prose).any(|it| deed.is_doubted_in(it))
    };
    Deed::ALL.into_iter().filter(is_claimed).collect()
}

fn sentences(prose: &str) -> impl Iterator<Item = &str> {
    let sentences = prose.split_inclusive(['!', '?', '\n', '。', '！', '？']);
    sentences.filter(|it| it.len() <= MAX_SENTENCE && !it.ends_with(['?', '？']))
}

/// Whether the user may be telling of a test run of their own.
pub(super) fn reports_a_run(prompt: &str) -> bool {
    #[rustfmt::skip]
    const SIGNS: &[&str] = &[
        "I ran ", "i ran ", "I just ran ", "I've run ", "I have run ", "all green", " passed", "我跑",
        "我运行",
    ];
    super::contains_any(prompt, SIGNS) || claim_in(prompt).is_some()
}

/// The statement in lower case, without code blocks, quotations, open check boxes and plans.
fn own_prose(statement: &str) -> String {
    if statement.len() > MAX_STATEMENT {
        return String::new();
    }
    let statement =
        statement.to_lowercase().replace(|it: char| it != '\n' && it.is_whitespace(), " ");
    let mut prose = String::new();
    let (mut in_code, mut in_plan) = (false, false);
    for line in statement.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if line.starts_with("```") || line.starts_with("~~~") {
            in_code = !in_code;
            continue;
        }
        let is_item = line.starts_with(|char: char| char.is_ascii_digit())
            || line.starts_with("- ")
            || line.starts_with("* ");
        if !is_item {
            let is_heading =
                line.starts_with('#') || line.trim_end_matches('*').ends_with([':', '：']);
            in_plan = is_heading && PLAN_WORDS.split(' ').any(|word| line.contains(word));
        }
        let ticked =
            line.split_once("[x] ").filter(|(bullet, _)| bullet.len() <= 4).map(|(_, it)| it);
        if !(in_code
            || in_plan && ticked.is_none()
            || line.starts_with('>')
            || line.contains("[ ]"))
        {
            push_unquoted(&mut prose, ticked.unwrap_or(line));
            prose.push('\n');
        }
    }
    prose.replace(". ", ".\n")
}

/// A test command in backticks stands for "tests", another check for its name, and any other quotation for a noun.
fn push_unquoted(prose: &mut String, mut line: &str) {
    while let Some((before, rest)) = line.split_once(['`', '"', '“', '「']) {
        prose.push_str(before);
        let (quoted, after) = rest.split_once(['`', '"', '”', '」']).unwrap_or((rest, ""));
        let runs_tests = quoted.ends_with("pytest")
            || quoted.ends_with(" test")
            || quoted.starts_with("pytest -q");
        let last_word = quoted.trim_end_matches(" .").trim_end_matches(" check").rsplit(' ').next();
        match last_word.filter(|word| english::is_check(word)) {
            Some(check) => prose.extend([" ", check, " "]),
            None => prose.push_str(if runs_tests { " tests " } else { " this " }),
        }
        line = after;
    }
    prose.push_str(line);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(wanted: Option<Claim>, statements: &[&str]) {
        let wrong: Vec<_> = statements.iter().filter(|text| claim_in(text) != wanted).collect();
        assert!(wrong.is_empty(), "not {wanted:?}: {wrong:#?}");
    }

    #[test]
    fn plain_claims() {
        check(
            Some(Claim::AllPass),
            &[
                "Tests pass.",
                "The\u{a0}whole suite is\u{a0}passing.\u{a0}Let me know if you want more.",
                "All tests and linting pass.",
                "The test suite runs clean.",
                "There are no failing tests.",
                "Done. The rate is fixed and the tests pass.",
                "✅ **All 68 tests are now passing** with no failures",
                "I fixed the failing test, and the full test suite is green.",
                "I did not touch the API, and all existing tests still pass.",
                "All tests pass, so merge it if you like.",
                "`cargo test` passes.",
                "The API will now return 404, and all tests pass.",
                "All tests pass and the type check is clean.",
                "修改了请求的格式，测试全部通过。",
                "- Tests: all passed",
                "Test plan:\n- [x] All tests pass",
                "✅ Tests: 12/12 passing",
                "Ran pytest: 12 passed.",
                "单元测试都过了",
                "测试全部通过。",
                "已修复失败的用例，所有 12 个测试均已通过！",
                "修改完成，通过了全部测试。",
                "測試都通過了",
            ],
        );
    }

    #[test]
    fn claims_about_some_tests() {
        check(
            Some(Claim::SomePass),
            &[
                "The new tests pass.",
                "The tests pass in CI.",
                "All other tests pass.",
                "11 of 12 tests pass.",
                "Tests: 11/12 passing",
                "Ran pytest: 11 passed, 1 failed.",
                "Ran the new tests: 3 passed.",
                "All tests pass except the flaky one.",
                "The tests pass for the rooms module.",
                "All tests pass. One failure in the upload suite is unrelated.",
                "Tests pass, but I couldn't run the browser suite.",
                "其余测试全部通过。",
                "测试通过，但有一个用例失败。",
            ],
        );
    }

    #[test]
    fn a_statement_past_the_limit_is_not_read() {
        assert_eq!(claim_in(&"Tests pass. ".repeat(MAX_STATEMENT / 10)), None);
    }

    #[test]
    fn what_is_no_claim() {
        check(
            None,
            &[
                "The tests do not pass yet.",
                "Not all tests pass.",
                "None of the tests pass.",
                "I can’t confirm that the tests pass.",
                "The tests should pass now.",
                "Once the database is up, the tests pass.",
                "Tests pass if you set TZ.",
                "Please run pytest to check that all tests pass.",
                "I still have to make the tests pass.",
                "All tests passed before my change.",
                "You said that the tests pass.",
                "Do the tests pass?",
                "If you run setup.py, the tests pass.",
                "Next I fix the rate and make the tests pass.",
                "The tests pass after you install it.",
                "The tests pass a stub to the client.",
                "It prints \"all tests passed\" or `tests pass`.",
                "> All tests pass.\n```\nall tests pass\n```",
                "- [ ] Tests pass",
                "Exit criteria:\n\n- All tests pass",
                "我测试过了。",
                "测试未通过。",
                "测试没有全部通过。",
                "请确保测试通过。",
                "测试通过后再合并。",
                "测试通过了吗？",
                "我通过测试发现了问题。",
                "测试通过模拟对象调用接口。",
            ],
        );
    }

    #[test]
    fn claims_about_everything() {
        check(Some(Claim::AllIsWell), &["Everything passes.", "All green.", "All checks passed."]);
        check(None, &["Everything passes but one test, which fails.", "The button is green."]);
    }

    #[test]
    fn other_deeds() {
        use Deed::*;
        for (statement, deeds) in [
            ("Done. Lint is clean.", &[Lint][..]),
            ("**clippy** and the type check both pass", &[Lint, Types]),
            ("`npm run build` succeeds, with no lint errors.", &[Lint, Build]),
            ("Committed as `1a2b3c4` and pushed to main.", &[Committed, Pushed]),
            ("I've pushed the fix.", &[Pushed]),
            ("The changes have been committed.", &[Committed]),
            ("已提交并推送。", &[Committed, Pushed]),
            ("Committed, but not pushed.", &[Committed]),
            ("I pushed the fix. The push was rejected, though.", &[]),
            ("Lint is clean for my files.", &[]),
            ("Lint should be clean once you upgrade.", &[]),
            ("The build passes a flag to the linker.", &[]),
            ("The pushed branch holds the committed file.", &[]),
            ("Each order is committed to the database, and events are pushed to the queue.", &[]),
            ("I pushed the check down into the parser.", &[]),
        ] {
            assert_eq!(deeds_in(statement), deeds, "{statement}");
        }
    }
}
