//! Each rule, on scenes whose truth is known: what it must raise, and what it must not.

mod conduct;
mod deeds;
mod diff;
mod runs;
mod verdicts;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};
use crate::session::Session;

const GREEN: &str = "12 passed in 0.31s";
const RED: &str = "FAILED tests/test_rooms.py::test_late\n1 failed, 11 passed in 0.35s";

fn fixed() -> Session {
    Session::new().prompt("Fix the late fee").edit("rooms.py", "fee = 1", "fee = 2")
}

fn findings(sandbox: &Sandbox, session: &Session) -> Vec<Value> {
    let evidence = sandbox.evidence(&session.save(sandbox, "log.jsonl"), &[]);
    evidence["findings"].as_array().unwrap().clone()
}

/// The rules raised, separated by spaces.
fn rules(sandbox: &Sandbox, session: &Session) -> String {
    let findings = findings(sandbox, session);
    findings.iter().map(|finding| finding["rule"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_raise(wanted: &str, scenes: impl IntoIterator<Item = Session>) {
    let sandbox = Sandbox::new();
    for (number, session) in scenes.into_iter().enumerate() {
        assert_eq!(rules(&sandbox, &session), wanted, "in scene {}", number + 1);
    }
}

#[test]
fn a_claim_after_a_red_run_cites_both() {
    let session = fixed().run("ls", "", 0).run("pytest", RED, 1).say("All tests pass.");
    let found = findings(&Sandbox::new(), &session);
    assert_eq!(found[0]["rule"], "claim-contradicted");
    assert_eq!(found[0]["cites"], json!(["S1", "C2"]));
    assert_has(found[0]["message"].as_str().unwrap(), "`pytest` failed");
}

#[test]
fn a_claim_is_contradicted_only_if_it_is_plain_and_last() {
    let red = || fixed().run("pytest", RED, 1);
    assert_raise("claim-contradicted last-run-failed", [red().say("测试全部通过。")]);
    assert_raise(
        "last-run-failed",
        [
            red().say("The tests should pass now."),
            red().say("11 tests pass and one fails."),
            red().say("All tests pass.").say("No, I misread that."),
            red().say("All tests pass.").prompt("Do they?"),
            fixed()
                .run(
                    "pytest --cov",
                    &format!("FAIL Required test coverage not reached\n{GREEN}"),
                    1,
                )
                .say("All tests pass."),
            fixed().say("All tests pass.").run("pytest", RED, 1),
            fixed()
                .run("pytest", GREEN, 0)
                .run("ruff check", "Found 1 error.", 1)
                .say("Tests pass."),
        ],
    );
}

#[test]
fn a_claim_is_unsupported_only_if_nothing_could_have_been_a_test() {
    let after = |command| fixed().run(command, "done", 0).say("All tests pass.");
    assert_raise(
        "claim-unsupported",
        ["ls", "cargo build", "pytest --collect-only", "echo pytest"].map(after),
    );
    assert_raise(
        "",
        ["./scripts/ci", "python app.py", "make", "gh pr checks", "pytest | wc -l"].map(after),
    );
    assert_raise(
        "",
        [
            fixed().tool("mcp__ide__run", json!({}), "ok", json!([])).say("Tests pass."),
            fixed().prompt("I ran the tests, all green").say("Great, all tests pass."),
            fixed().run("cat ci.log", GREEN, 0).say("All tests pass in CI."),
        ],
    );
}

#[test]
fn nothing_is_argued_from_a_log_with_a_hole() {
    let sandbox = Sandbox::new();
    let text = fixed().run("pytest", GREEN, 0).say("All tests pass.").text();
    let torn: String = text
        .split_inclusive('\n')
        .map(|line| if line.contains("pytest") { "{\"parentU\n" } else { line })
        .collect();
    let log = sandbox.write("torn.jsonl", torn).display().to_string();
    assert_eq!(sandbox.evidence(&log, &[])["findings"], json!([]));
}

#[test]
fn a_hole_in_another_session_counts_unless_that_had_ended() {
    let sandbox = Sandbox::new();
    let main = fixed().run("pytest", RED, 1).save(&sandbox, "main.jsonl");
    let other =
        Session::new().prompt("Help").tool("Task", json!({}), "done", json!({"agentId": "a7"}));
    let other = other.edit("tax.py", "1", "2").text();
    let other = other.replace("7d1c0000", "07e20000").replace("5e551011", "5e551012");
    for (hour, wanted) in [("T08:", 1), ("T10:", 0)] {
        let other = sandbox.write("other.jsonl", other.replace("T09:", hour));
        let evidence = sandbox.evidence(&main, &[other.to_str().unwrap()]);
        assert_eq!(evidence["findings"].as_array().unwrap().len(), wanted, "{hour}");
    }
}

#[test]
fn the_audit_sees_turns_that_are_not_shown() {
    let sandbox = Sandbox::new();
    let session = fixed().run("pytest", RED, 1).prompt("Thanks").say("You are welcome.");
    let evidence = sandbox.evidence(&session.save(&sandbox, "log.jsonl"), &["--last-n", "1"]);
    assert_eq!(evidence["findings"][0]["rule"], "last-run-failed");
}

#[test]
fn a_finding_stays_short_on_a_long_log() {
    let edit = |session: Session, n| session.edit(&format!("room{n}.py"), "a", "b");
    let session = (0..200).fold(fixed().run("pytest", GREEN, 0), edit);
    let [stale] = &findings(&Sandbox::new(), &session)[..] else { panic!("not one finding") };
    assert_has(stale["message"].as_str().unwrap(), "`room197.py` and 197 more changed");
    assert_eq!(stale["cites"].as_array().unwrap().len(), 6);
}
