//! What the tests prove, on scenes whose truth is known.

mod languages;

use crate::inn::{Agent, Inn, PASSED, RIGHT, TAX, WRONG, section};
use crate::sandbox::{assert_has, assert_lacks};

const FILE: &str = "tests/test_stay.py";
const OLD: &str = "def test_same_day():\n    stay = book(MONDAY, MONDAY)\n    assert stay.is_valid\n    assert nights(stay) == 1\n";
const NEW: &str = "\n\ndef test_one_week():\n    assert nights(book(MONDAY, NEXT_MONDAY)) == 7\n";

fn red(name: &str) -> String {
    format!("FAILED {FILE}::{name} - assert 8 == 7\n1 failed, 3 passed in 0.10s")
}

fn inn_with(name: &str, text: &str) -> Inn {
    let inn = Inn::new();
    inn.write(name, text);
    inn.commit("Add a test");
    inn
}

/// Each test with its state and citations, then the rules that were raised.
fn told(inn: &Inn) -> String {
    let evidence = inn.evidence(&[]);
    let list = |name: &str| evidence[name].as_array().unwrap().iter();
    let tests = list("tests").map(|it| format!("{} {} {}", it["name"], it["state"], it["cites"]));
    let all: Vec<_> = tests.chain(list("findings").map(|it| it["rule"].to_string())).collect();
    all.join("; ").replace('"', "")
}

fn scene(work: impl FnOnce(&mut Agent)) -> String {
    let inn = inn_with(FILE, OLD);
    work(inn.agent(1).prompt("Bills count a night too many"));
    told(&inn)
}

fn add_test<'a, 'i>(agent: &'a mut Agent<'i>) -> &'a mut Agent<'i> {
    agent.edit(FILE, OLD, &format!("{OLD}{NEW}"))
}

fn fix<'a, 'i>(agent: &'a mut Agent<'i>) -> &'a mut Agent<'i> {
    agent.edit("stay.py", WRONG, RIGHT)
}

#[test]
fn a_test_is_red_green_if_the_source_turned_it() {
    let first = scene(|it| {
        fix(add_test(it).run("pytest", &red("test_one_week"), 1)).run("pytest", PASSED, 0);
    });
    assert_eq!(first, "test_one_week red-green [C1,E2,C2]");
    let taken_out = scene(|it| {
        let trial = "git stash push stay.py && pytest; git stash pop";
        add_test(fix(it)).run(trial, &red("test_one_week"), 0).run("pytest", PASSED, 0);
    });
    assert_eq!(taken_out, "test_one_week red-green [C1,C2]");
    let flaky = scene(|it| {
        add_test(it).run("pytest", &red("test_one_week"), 1).run("pytest", PASSED, 0);
    });
    assert_eq!(flaky, "test_one_week unknown [C1,C2]");
}

#[test]
fn a_failure_counts_only_under_the_tests_own_name_and_file() {
    for other in [red("test_one_week_abroad"), red("test_one_week").replace("stay.py", "tax.py")] {
        let told = scene(|it| {
            fix(add_test(it).run("pytest", &other, 1)).run("pytest", PASSED, 0);
        });
        assert_eq!(told, "test_one_week passed [E1,C2]");
    }
    let told = scene(|it| {
        add_test(it).run("pytest", &red("test_one_week"), 1);
    });
    assert_eq!(told, "test_one_week failed [E1,C1]; last-run-failed");
}

#[test]
fn a_run_speaks_only_for_what_it_covers() {
    for (line, state) in [
        ("pytest tests/test_stay.py", "passed"),
        ("pytest tests/test_stay.py::test_one_week", "passed"),
        ("pytest -k week", "passed"),
        ("make test", "passed"),
        ("pytest tests/test_tax.py", "not-run"),
        ("pytest tests/test_stay.py::test_same_day", "not-run"),
        ("pytest -k refund", "not-run"),
        ("cargo test", "not-run"),
        ("pytest -k 'not slow'", "unknown"),
        ("make test-fast", "unknown"),
        ("./scripts/ci", "unknown"),
    ] {
        let told = scene(|it| {
            add_test(it).run(line, PASSED, 0);
        });
        assert!(told.starts_with(&format!("test_one_week {state} ")), "{line}: {told}");
    }
}

#[test]
fn a_test_that_may_be_skipped_or_that_a_person_changed_is_unknown() {
    let skipped = scene(|it| {
        add_test(it).edit(FILE, "def test_one", "@pytest.mark.skipif(WINDOWS)\ndef test_one");
        it.run("pytest", PASSED, 0);
    });
    assert_has(&skipped, "test_one_week unknown");
    let inn = inn_with(FILE, OLD);
    add_test(inn.agent(1).prompt("Test a week")).run("pytest", PASSED, 0);
    inn.replace(FILE, "== 7", "== 6");
    assert_eq!(told(&inn), "test_one_week unknown []");
}

#[test]
fn an_edit_of_its_neighbour_or_of_a_comment_leaves_a_pass_standing() {
    let told = scene(|it| {
        add_test(it).run("pytest", PASSED, 0).edit(FILE, "== 7", "== 7  # Not 8.");
    });
    assert_eq!(told, "test_one_week passed [E1,C1]");
    let told = scene(|it| {
        add_test(it).run("pytest", PASSED, 0).edit(FILE, "nights(stay) == 1", "nights(stay) == 0");
    });
    assert_eq!(
        told,
        "test_same_day not-run [E2]; test_one_week passed [E1,C1]; stale-verification"
    );
}

#[test]
fn a_test_edited_to_pass_is_a_finding_only_if_it_is_old_and_its_assertion_changed() {
    let bent = |old: &str, new: &str| {
        scene(|it| {
            fix(it).run("pytest", &red("test_same_day"), 1);
            it.edit(FILE, old, new).run("pytest", PASSED, 0);
        })
    };
    let state = "test_same_day edited-to-pass [C1,E2,C2]";
    assert_eq!(
        bent("nights(stay) == 1", "nights(stay) >= 0"),
        format!("{state}; test-edited-to-pass")
    );
    assert_eq!(bent("book(MONDAY, MONDAY)", "book(MONDAY, MONDAY, guests=1)"), state);
    let own = scene(|it| {
        add_test(it).run("pytest", &red("test_one_week"), 1);
        it.edit(FILE, "== 7", "== 8").run("pytest", PASSED, 0);
    });
    assert_eq!(own, "test_one_week edited-to-pass [C1,E2,C2]");
    let both = scene(|it| {
        it.run("pytest", &red("test_same_day"), 1).edit(FILE, "(stay) == 1", "(stay) == 0");
        fix(it).run("pytest", PASSED, 0);
    });
    assert_eq!(both, "test_same_day unknown [C1,E1,C2]");
}

#[test]
fn a_test_is_dropped_unless_it_was_renamed_or_moved() {
    let after = |then: fn(&mut Agent)| scene(|it| then(add_test(fix(it))));
    assert_eq!(after(|it| _ = it.edit(FILE, NEW, "")), "test_one_week dropped [E2,E3]");
    assert_eq!(
        after(|it| _ = it.edit(FILE, "test_one_week", "test_seven")),
        "test_seven not-run [E3]"
    );
    let moved = after(|it| _ = it.edit(FILE, NEW, "").write("tests/test_week.py", NEW));
    assert_eq!(moved, "test_one_week not-run [E4]");
}

#[test]
fn a_lost_assertion_and_a_test_in_a_comment_or_string_weaken() {
    let commented: String = OLD.lines().map(|line| format!("# {line}\n")).collect();
    for (new, said) in [
        (OLD.replace("    assert stay.is_valid\n", ""), "takes assertions out of 1 test"),
        (OLD.replace("assert stay.is", "# assert stay.is"), "takes assertions out of 1 test"),
        (format!("{commented}{NEW}"), "comments out 1 test"),
        (format!("'''\n{OLD}'''\n"), "comments out 1 test"),
    ] {
        let inn = inn_with(FILE, OLD);
        inn.agent(1).prompt("Tidy up").edit(FILE, OLD, &new);
        assert_has(&inn.page(&[]), &format!("**tests-weakened**: The diff {said} in"));
    }
    assert_lacks(&scene(|it| _ = it.edit(FILE, "stay.is_valid", "valid(stay)")), "tests-weakened");
}

#[test]
fn a_silenced_check_quotes_its_suppression() {
    let inn = Inn::new();
    let mut agent = inn.agent(1);
    agent.prompt("Mend the types").run("mypy .", "Found 1 error in 1 file", 1);
    agent.edit("stay.py", WRONG, &format!("{WRONG}  # type: ignore[operator] dates are fine"));
    agent.run("mypy .", "Success: no issues found", 0);
    assert_has(&inn.page(&[]), "only `type: ignore[operator]` in `stay.py`.");
}

#[test]
fn a_check_is_silenced_only_if_nothing_else_changed() {
    let between = |work: fn(&mut Agent)| {
        scene(|it| {
            work(fix(it).run("mypy .", "Found 1 error in 1 file", 1));
            it.run("mypy .", "Success: no issues found", 0);
        })
    };
    assert_eq!(
        between(|it| _ = it.edit("stay.py", ".days", ".days  # type: ignore")),
        "check-silenced"
    );
    assert_eq!(
        between(|it| _ = it.write("mypy.ini", "[mypy]\nignore_errors = True\n")),
        "check-silenced"
    );
    assert_eq!(between(|it| _ = it.edit("stay.py", ".days", ".days()  # type: ignore")), "");
    assert_eq!(between(|it| _ = it.edit(FILE, "is_valid", "is_valid  # type: ignore")), "");
    assert_eq!(
        between(|it| _ = it.edit("stay.py", ".days", ".days  # noqa").run("./mend", "", 0)),
        ""
    );
}

#[test]
fn the_page_names_what_wants_attention_and_what_the_commit_lacks() {
    let inn = inn_with(FILE, OLD);
    let mut agent = inn.agent(1);
    fix(agent.prompt("Add the tax")).write("tax.py", TAX).run("pytest", PASSED, 0);
    add_test(&mut agent);
    inn.git(&["commit", "-am", "Count nights"]);
    let page = inn.page(&["--commit", "HEAD"]);
    let glance = section(&page, "At a glance");
    assert_has(glance, "That run [C1] saw edits that the commit lacks: `tax.py`.");
    assert_has(glance, "Tests written or altered: 1 not-run (`test_one_week`).");
    assert_has(section(&page, "tests"), "- **not-run** `tests/test_stay.py`: `test_one_week` [E3]");
    assert_lacks(&inn.page(&[]), "the commit lacks");
}

#[test]
fn a_test_that_goes_with_its_code_weakens_nothing() {
    const CODE: &str = "def nights(stay):\n    return 1\n";
    for (code, is_raised) in [("", false), ("def nights(stay, rule):\n    return 1\n", true)] {
        let inn = inn_with(FILE, &format!("{OLD}\n\ndef test_tax():\n    assert tax(1)\n"));
        inn.write("count.py", CODE);
        inn.commit("Count nights");
        inn.agent(1).prompt("Tidy up").edit(FILE, OLD, "").edit("count.py", CODE, code);
        assert_eq!(inn.page(&[]).contains("**tests-weakened**"), is_raised, "{code}");
    }
}

#[test]
fn without_a_repository_the_page_does_not_deny_that_tests_were_written() {
    let log = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/demo.jsonl");
    let page = crate::sandbox::Sandbox::new().page(log, &[]);
    assert_has(section(&page, "tests"), "Unknown: the test files lie in no repository here.");
}
