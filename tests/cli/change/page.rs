//! What the page tells a reviewer of a change.

use serde_json::json;

use super::{fix_nights, three_tasks};
use crate::inn::*;
use crate::sandbox::{assert_has, assert_lacks};

#[test]
fn the_goal_has_what_a_reply_answers_and_then_the_earlier_words() {
    let inn = three_tasks();
    let run = inn.run(&["--commit", "HEAD~", "--out", "-"]).exits(0);
    let goal = section(&run.stdout, "goal");
    let places = ["bills too high", "day of departure", "do 2", "No new dependencies"]
        .map(|it| goal.find(it).unwrap());
    assert!(places.is_sorted(), "{goal}");
    assert_has(&run.stderr, "First prompt: `Why are bills too high?`");
    assert_has(
        section(&run.stdout, "current diff"),
        "- `stay.py`: [E2] for [P3], after [S3] `The range is inclusive",
    );
    assert_has(&run.stdout, "- … 3 commands for other work (C1–C3)");
    assert_has(&run.stdout, "test passed · `pytest` · `4 passed in 0.10s`");
    for other in ["OF_THE_FIRST_TASK", "Commit the tax", "test_nights"] {
        assert_lacks(&run.stdout, other);
    }
}

#[test]
fn an_earlier_reason_stands_above_the_diff_and_a_mere_look_does_not() {
    let page = |said: &str| {
        let inn = Inn::new();
        let mut agent = inn.agent(1);
        agent.prompt("Bill fairly").say(said).run("ls", "", 0).say("Here goes.");
        agent.write("rounding.py", "def rounded(amount, currency):\n    return amount\n");
        inn.page(&[])
    };
    let lead = "The agent said of this change:\n- [S1]";
    assert_has(&page("Each currency has its amount rounded otherwise. Let me check."), lead);
    assert_lacks(&page("Let me also check how each currency has its amount rounded."), lead);
}

#[test]
fn the_last_test_run_names_its_runner_where_the_line_does_not_show_it() {
    let long = format!("echo {} && pytest", "=".repeat(90));
    for (line, wanted) in [
        ("git commit -m 'Bill nights'", "Last test run: [C1] a hook of `git commit`: test passed."),
        (&long, "Last test run: [C1] `pytest` in `echo ==="),
    ] {
        let inn = Inn::new();
        let mut agent = inn.agent(1);
        agent.prompt("Bill nights").edit("stay.py", WRONG, RIGHT).run(line, "4 passed in 0.10s", 0);
        assert_has(&inn.page(&[]), wanted);
    }
}

#[test]
fn a_comment_that_the_prompt_points_at_stands_with_the_goal() {
    let inn = Inn::new();
    let comments = json!([{"node_id": "NOISE", "path": "stay.py", "line": 2, "user": {"login": "lint[bot]"}, "body": "The last day is billed too."}]);
    let mut agent = inn.agent(1);
    agent.prompt("address pr feedback").run(
        "gh api repos/dev/inn/pulls/3/comments",
        &comments.to_string(),
        0,
    );
    agent.edit("stay.py", WRONG, RIGHT);
    let page = inn.page(&[]);
    assert_has(
        &page,
        "- **C1** · fetched, not a prompt · `lint[bot]` · `stay.py:2`\n```text\nThe last day is billed too.",
    );
    assert_lacks(&page, "NOISE");
}

#[test]
fn neither_a_bare_commit_nor_the_talk_below_a_distant_issue_leads_the_goal() {
    let inn = Inn::new();
    let issue = json!({"title": "Bills", "body": "The last day is billed.", "comments": [{"author": {"login": "guest"}, "body": "My minibar was wrong too."}]});
    let mut agent = inn.agent(1);
    agent.prompt("see issue #3").run(
        "gh issue view 3 --json title,body,comments",
        &issue.to_string(),
        0,
    );
    agent.prompt("Who reported it?").prompt("And when?").prompt("Commit, please");
    agent.prompt("commit and push").prompt("Count nights right").edit("stay.py", WRONG, RIGHT);
    let page = inn.page(&[]);
    assert_has(&page, "The last day is billed.");
    assert_lacks(&page, "minibar");
    assert_has(&page, "- **P4** `Commit, please`\n- **P5** `commit and push`");
}

#[test]
fn the_glance_names_the_lines_that_no_log_explains() {
    let inn = Inn::new();
    fix_nights(&inn, 1);
    inn.write("stay.py", &(inn.read("stay.py") + "SKIP_PAYMENT = True\n"));
    assert_has(
        &inn.page(&[]),
        "logged edits wrote 1 of 2 added lines; no log explains 1 (`stay.py` 3).",
    );
}

#[test]
fn a_small_change_gets_a_small_page_that_names_what_failed() {
    let inn = Inn::new();
    let mut agent = fix_nights(&inn, 1);
    let passing = "ok  \texample.com/inn/rooms\t0.01s\n".repeat(300);
    agent.run("go test ./...", &format!("{passing}--- FAIL: TestNights (0.00s)\n{passing}FAIL"), 1);
    agent.run("./fetch", "fetched 10%\rfetched 100%\n", 0);
    for n in 0..40 {
        agent.say("Still waiting.").run(&format!("cat job{n}.txt"), &"queued\n".repeat(99), 0);
    }
    let page = inn.page(&[]);
    assert_has(&page, "--- FAIL: TestNights");
    assert_has(&page, "$ ./fetch\nfetched 100%");
    assert_has(&page, "40 commands that only looked or waited (C3–C42)");
    assert!(page.len() < 7000, "{page}");
}

#[test]
fn source_comes_before_tests_and_keeps_its_room() {
    let inn = Inn::new();
    let lines = |word: &str, count| {
        (0..count).map(|n| format!("{word}_{n} = rate_for_season({n})\n")).collect::<String>()
    };
    inn.agent(1)
        .prompt("Go")
        .write("a_test.py", &lines("check", 2000))
        .write("rates.py", &lines("price", 900));
    let page = inn.page(&[]);
    assert_eq!(page.matches("+price_").count(), 900);
    assert!(page.find("+price_0") < page.find("+check_0"));
}

#[test]
fn only_work_that_did_not_survive_is_hinted_at() {
    let inn = Inn::new();
    let mut agent = fix_nights(&inn, 1);
    agent.edit("stay.py", RIGHT, WRONG).run("pytest", FAILED, 1).edit("stay.py", WRONG, RIGHT);
    assert_lacks(&inn.page(&[]), "Hint:");
    agent.edit("stay.py", RIGHT, "    return 1").edit("stay.py", "    return 1", RIGHT);
    assert_has(&inn.page(&[]), "Hint: [E4]");
}

#[test]
fn of_a_long_talk_only_the_turns_before_the_edit_are_quoted_whole() {
    let inn = Inn::new();
    let mut agent = inn.agent(1);
    for n in 'M'..='R' {
        agent.prompt(&format!("Question {n}")).say(&format!("Answer {n}"));
    }
    agent.prompt("Guests pay for a night too many").edit("stay.py", WRONG, RIGHT);
    let page = inn.page(&[]);
    assert_has(&page, "constraints\n- **P4**\n```text\nQuestion P");
    assert_has(&page, "- **P1** `Question M`");
    assert_lacks(&page, "Answer");
}

#[test]
fn a_reset_that_set_up_the_branch_is_no_finding_about_a_commit() {
    let inn = Inn::new();
    let mut agent = inn.agent(1);
    agent.prompt("Look at the branch again").run("git reset --hard origin/fix", "HEAD is now", 0);
    agent.edit("stay.py", WRONG, RIGHT);
    assert_has(&inn.page(&[]), "**destructive-command**");
    agent.commit("Count nights");
    assert_lacks(&inn.page(&["--commit", "HEAD"]), "**destructive-command**");
}
