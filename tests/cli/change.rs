//! A bundle is about one change: its lines, the sessions that wrote them, and the turns that bear.

mod agent_trace;
mod model;
mod page;
mod why;

use serde_json::json;

use crate::inn::*;
use crate::sandbox::{assert_has, assert_lacks, rows};

fn fix_nights(inn: &Inn, number: u32) -> Agent<'_> {
    let mut agent = inn.agent(number);
    agent.prompt("Guests pay for a night too many").edit("stay.py", WRONG, RIGHT);
    agent
}

/// One session and three commits, of which `HEAD~` is the fix.
fn three_tasks() -> Inn {
    let inn = Inn::new();
    let mut agent = inn.agent(1);
    agent.prompt("Add key cards. No new dependencies.").run("git reset --hard", "", 0);
    agent
        .write("keys.py", KEYS)
        .run("./report", "OF_THE_FIRST_TASK", 0)
        .commit("Add keys")
        .say("Keys are in.");
    agent
        .prompt("Why are bills too high?")
        .say("Two ways:\n1. A discount.\n2. Leave out the day of departure.");
    agent.prompt("do 2").say("The range is inclusive, so the last day must go.");
    agent.edit("stay.py", WRONG, RIGHT).run("pytest", PASSED, 0).commit("Count nights");
    agent.write("tax.py", TAX).run("pytest", FAILED, 1).prompt("Commit the tax").commit("Add tax");
    inn
}

#[test]
fn work_that_was_committed_by_hand_is_in_the_change() {
    let inn = Inn::new();
    fix_nights(&inn, 1).run("pytest", PASSED, 0);
    inn.commit("Count nights");
    let got = inn.evidence(&[]);
    assert_eq!(origins(&got, "stay.py"), ["2 E1"]);
    assert_eq!(got["findings"], json!([]));
}

#[test]
fn a_branch_has_the_sessions_that_wrote_it_and_no_other() {
    let inn = Inn::new();
    let mut first = inn.agent(1);
    first
        .prompt("Add the city tax")
        .write("tax.py", TAX)
        .run("pytest", PASSED, 0)
        .commit("Add tax");
    inn.git(&["checkout", "-qb", "other"]);
    first.prompt("PRIVATE_TASK").write("keys.py", KEYS).commit("Add keys");
    inn.git(&["checkout", "-q", "work"]);
    inn.agent(2).prompt("PRIVATE_QUESTION").run("cat tax.py", TAX, 0);
    let last = fix_nights(&inn, 3);

    let got = inn.evidence(&["--base", "main"]);
    assert_eq!(rows(&got, "sessions", &["id", "lines_written"]), ["L1 | 1", "L2 | 2"]);
    assert_eq!(origins(&got, "tax.py"), ["1 L2.E1", "2 L2.E1"]);
    assert_eq!(rows(&got, "findings", &["rule"]), ["stale-verification"]);
    assert_lacks(&(got.to_string() + &inn.page(&["--base", "main"])), "PRIVATE_");

    let sessions = |flags: &[&str]| {
        rows(&inn.evidence(&[flags, &["--base", "main"]].concat()), "sessions", &["session"])
    };
    assert_eq!(sessions(&[&last.log()]), [last.id()]);
    assert_eq!(sessions(&[&first.log(), &last.log()]), [first.id(), last.id()]);
    assert_eq!(sessions(&["--session", "5e550001"]), [first.id()]);
    assert_has(&inn.run(&["--session", "5e55"]).exits(2).stderr, "3 sessions");
    assert_has(&inn.run(&["--client", "codex"]).exits(2).stderr, "found no session");
}

#[test]
fn show_keeps_back_another_sessions_edits_for_other_work() {
    let inn = Inn::new();
    let mut other = inn.agent(1);
    other.prompt("Add the tax").write("tax.py", TAX).commit("Add tax");
    inn.git(&["checkout", "-qb", "other"]);
    other.prompt("Add keys").write("keys.py", KEYS).commit("Add keys");
    inn.git(&["checkout", "-q", "work"]);
    fix_nights(&inn, 2);
    inn.run(&["--base", "main", "--out", "../b.md"]).exits(0);
    assert_has(&inn.read("../b.md"), "[L2.E1]");
    assert_has(
        &inn.run(&["show", "../b.md", "keys.py"]).exits(2).stderr,
        "no item or changed file",
    );
}

#[test]
fn a_commit_has_its_own_turns_and_nothing_later() {
    let got = three_tasks().evidence(&["--commit", "HEAD~"]);
    assert_eq!(rows(&got, "prompts", &["id", "bears"]), ["P1 | false", "P2 | true", "P3 | true"]);
    assert_eq!(rows(&got, "edits", &["id", "bears"]), ["E1 | false", "E2 | true"]);
    assert_eq!(got["findings"], json!([]));
}

#[test]
fn origins_survive_an_amendment_a_rebase_and_a_squash() {
    let inn = three_tasks();
    inn.git(&["commit", "--amend", "-m", "Tax"]);
    inn.git(&["checkout", "-q", "main"]);
    inn.write("README.md", "# A colleague's words on the inn\n");
    inn.commit("Say what it is");
    inn.git(&["rebase", "main", "work"]);
    assert_eq!(origins(&inn.evidence(&["--commit", "HEAD~"]), "stay.py"), ["2 E2"]);
    inn.git(&["reset", "--soft", "main"]);
    inn.commit("All of it");
    let got = inn.evidence(&["--commit", "HEAD"]);
    assert_eq!(
        got["repos"][0]["explained"],
        json!({"written": 5, "by_command": 0, "unexplained": 0})
    );
}

#[test]
fn a_persons_line_is_unexplained_even_after_a_formatter() {
    for typed in ["    return (departure - arrival).days + 2", "    return (departure - arrival)"] {
        let inn = Inn::new();
        inn.agent(1)
            .prompt("Fix it")
            .edit("stay.py", WRONG, "    return (departure - arrival) or 0")
            .run("black .", "", 0);
        inn.write("stay.py", &STAY.replace(WRONG, typed));
        assert_eq!(origins(&inn.evidence(&[]), "stay.py"), [""; 0], "{typed}");
    }
}

#[test]
fn a_command_may_have_written_a_lock_file_or_a_file_that_it_names() {
    let inn = Inn::new();
    inn.agent(1).prompt("Go").run("npm install dayjs", "", 0).run(
        "sed -i 's/ + 1//' stay.py",
        "",
        0,
    );
    inn.write("package-lock.json", "{}\n");
    inn.replace("stay.py", WRONG, RIGHT);
    let got = inn.evidence(&[]);
    assert_eq!(
        [origins(&got, "package-lock.json"), origins(&got, "stay.py")],
        [["1 ~C1"], ["2 ~C2"]]
    );
}

#[test]
fn a_program_that_only_names_a_file_did_not_write_it() {
    let inn = Inn::new();
    inn.agent(1).prompt("Go").run("peek stay.py logo.svg", "", 0);
    inn.write("logo.svg", "<svg></svg>\n");
    inn.replace("stay.py", WRONG, RIGHT);
    assert_eq!(inn.evidence(&[])["repos"][0]["explained"]["unexplained"], 2);
}

#[test]
fn a_session_that_only_deletes_has_a_part() {
    let inn = Inn::new();
    inn.agent(1).prompt("Drop the count").edit("stay.py", &format!("{WRONG}\n"), "");
    inn.commit("Drop it");
    inn.agent(2).prompt("LATER").write("tax.py", TAX);
    assert_eq!(
        rows(&inn.evidence(&["--commit", "HEAD"]), "prompts", &["text"]),
        ["Drop the count"]
    );
}

#[test]
fn an_old_session_that_once_wrote_the_same_line_has_no_part() {
    let inn = Inn::new();
    inn.agent(1).prompt("OLD").write("tax.py", &[TAX, KEYS].concat()).commit("Add tax");
    inn.write(
        "tax.py",
        &[TAX, KEYS, "def beach_tax(guests, nights):\n", TAX.lines().nth(1).unwrap()].concat(),
    );
    inn.commit("By hand");
    assert_has(&inn.run(&["--commit", "HEAD"]).exits(2).stderr, "no session that has a part");
    assert_eq!(inn.evidence(&["--commit", "HEAD", "--allow-empty"])["sessions"], json!([]));
}

#[test]
fn an_unreadable_log_is_named_once_and_an_unknown_commit_refused() {
    let inn = three_tasks();
    inn.sandbox.write(".codex/sessions/2026/03/02/rollout-a.jsonl.zst", b"\x28\xb5\x2f\xfd broken");
    inn.write("notes.py", "typed_by_hand = 'and so sought in all logs'\n");
    for args in [&["--commit", "HEAD", "--out", "-"][..], &["--out", "-"]] {
        assert_eq!(inn.run(args).exits(0).stderr.matches("rollout-a.jsonl.zst").count(), 1);
    }
    assert_has(&inn.run(&["--commit", "nowhere"]).exits(2).stderr, "hint:");
}
