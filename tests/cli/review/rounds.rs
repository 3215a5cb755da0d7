//! What one round of a review carries into the next.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{RATES, review, scene, shown, will_say};
use crate::ask::child::{self, arguments};
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const FIRST: &str =
    "FINDING: rates.rs:2: It can overflow.\nFINDING: rates.rs:1: Rename it.\nVERDICT: changes";

#[track_caller]
fn round(sandbox: &Sandbox, message: &str, flags: &[&str], code: i32) -> Value {
    will_say(sandbox, message);
    review(sandbox, &[flags, &["--format", "json"]].concat()).exits(code).json()
}

fn resumed(sandbox: &Sandbox) -> bool {
    arguments(sandbox).contains(&"t-1".to_owned())
}

#[test]
fn the_second_round_resumes_with_changes_findings_and_answers() {
    let sandbox = scene();
    let first = round(&sandbox, FIRST, &[], 1);
    let id = first["item_id"].as_str().unwrap();
    sandbox.write("inn/rates.rs", RATES.replace("nights * 90", "nights.saturating_mul(90)"));
    sandbox.run(&["refresh", "bundle.md"]).exits(0);
    sandbox
        .run(&["board", "note", id, "--agent", "claude", "--body", "Rates change in May."])
        .exits(0);

    let answers = ["--answer", "F1=It saturates now.", "--dismiss", "f2: The name is public."];
    let second = round(&sandbox, "VERDICT: approve", &answers, 0);
    assert_eq!((&second["item_id"], &second["round"]), (&first["item_id"], &json!(2)));
    assert!(resumed(&sandbox) && arguments(&sandbox)[1] == "read-only");
    let prompt = sandbox.read("stdin");
    let (open, dismissed) = prompt.split_once("has dismissed these").unwrap();
    assert_has(open, "- F1 rates.rs:2: It can overflow.\n  Author: It saturates now.\n");
    assert_has(dismissed, "- F2 rates.rs:1: Rename it.\n  Author: The name is public.\n");
    assert_has(dismissed, "    Rates change in May.\n");
    assert_has(dismissed, "\n    ++    nights.saturating_mul(90)\n");
    assert_lacks(dismissed, "<!-- casefile:");
    assert_eq!(shown(&sandbox, &second)["state"]["status"], "closed");

    assert_eq!(round(&sandbox, FIRST, &[], 1)["round"], 1);
    assert!(!resumed(&sandbox));
}

#[test]
fn a_dismissed_finding_stays_dismissed() {
    let sandbox = scene();
    round(&sandbox, FIRST, &[], 1);
    round(
        &sandbox,
        "FINDING F1: rates.rs:2: Still.\nVERDICT: changes",
        &["--dismiss", "F2=Public."],
        1,
    );
    assert_has(&sandbox.read("stdin"), "has not changed");

    will_say(
        &sandbox,
        "FINDING: ./rates.rs:3: rename it.\nFINDING F1: new.rs:1: Other.\nVERDICT: changes",
    );
    assert_eq!(
        review(&sandbox, &[]).exits(1).stdout,
        "Verdict: changes (codex, round 3)\n\nF3 new.rs:1: Other. [no such file]\n\n\
         Raised again, but dismissed:\nF2 rates.rs:3: rename it.\n"
    );
    assert_has(&sandbox.read("stdin"), "Author: Public.");

    let again = "FINDING F2: rates.rs:1: In other words.\nVERDICT: changes";
    assert_eq!(round(&sandbox, again, &[], 1)["findings"][0]["dismissed"], true);
    assert_lacks(&sandbox.read("stdin"), "Still.");
    assert_eq!(
        round(&sandbox, again, &["--answer", "F2=Agreed."], 1)["findings"][0]["dismissed"],
        false
    );
}

#[test]
fn an_answer_needs_a_finding() {
    let sandbox = scene();
    assert_has(&review(&sandbox, &["--answer", "F1=Done"]).exits(2).stderr, "no open review");
    let first = round(&sandbox, FIRST, &[], 1);
    let before = shown(&sandbox, &first);
    assert_has(
        &review(&sandbox, &["--answer", "F1=a", "--dismiss", "F9=b"]).exits(2).stderr,
        "it has F1, F2",
    );
    review(&sandbox, &["--dismiss", "F1= "]).exits(2);
    assert_eq!(shown(&sandbox, &first), before);
}

#[test]
fn a_review_is_found_by_its_log_or_its_id_and_kept_apart_by_reviewer() {
    let sandbox = scene();
    let first = round(&sandbox, FIRST, &[], 1);
    sandbox.write("renamed.md", sandbox.read("bundle.md"));
    let second = sandbox.run(&["review", "renamed.md", "--format", "json"]).exits(1).json();
    assert_eq!(second["item_id"], first["item_id"]);
    assert_ne!(round(&sandbox, FIRST, &["--new"], 1)["item_id"], first["item_id"]);
    assert_eq!(
        round(&sandbox, FIRST, &["--item", first["item_id"].as_str().unwrap()], 1)["round"],
        3
    );

    sandbox.write("said", json!({"result": FIRST}).to_string());
    assert_has(&review(&sandbox, &["--to", "claude"]).exits(1).stdout, "(claude, round 1)");
    assert_has(&review(&sandbox, &["--to", "claude"]).exits(1).stdout, "(claude, round 2)");
    assert_has(&review(&sandbox, &["--answer", "F1=Done"]).exits(2).stderr, "--item");
}

#[test]
fn a_lost_session_costs_one_call_and_no_history() {
    let sandbox = scene();
    round(&sandbox, FIRST, &[], 1);
    child::install(&sandbox, "codex", r#"case "$*" in *resume*) exit 1;; esac; cat "$HOME/said""#);
    round(&sandbox, "", &["--dismiss", "F2=The name is public."], 3);
    assert_eq!(round(&sandbox, "VERDICT: approve", &[], 0)["round"], 2);
    assert_has(&sandbox.read("stdin"), "Author: The name is public.");
}

#[test]
fn a_running_round_admits_no_other_and_a_killed_one_blocks_none() {
    let sandbox = scene();
    round(&sandbox, FIRST, &[], 1);
    child::install(&sandbox, "codex", r#"echo $$ > "$HOME/pid"; exec sleep 600"#);
    let mut running =
        sandbox.command(&["review", "bundle.md"]).stderr(Stdio::null()).spawn().unwrap();
    let reviewer = child::left_pid(&sandbox);
    let rival = review(&sandbox, &[]);
    running.kill().and_then(|()| running.wait()).unwrap();
    if !cfg!(target_os = "linux") {
        child::signal(reviewer, Signal::KILL);
    }
    child::assert_ends(reviewer);
    assert_has(&rival.exits(2).stderr, "still running");

    child::install(&sandbox, "codex", r#"cat "$HOME/said""#);
    assert_eq!(round(&sandbox, "VERDICT: approve", &[], 0)["round"], 2);
}
