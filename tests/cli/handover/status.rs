//! `casefile handover status`.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::{commit, handover, write};
use crate::lanes::inn;
use crate::sandbox::{Sandbox, assert_has, assert_lacks, fake_token};

/// Files a report by hand; `name` is like `03-02-codex-r1`.
fn report(sandbox: &Sandbox, name: &str, ending: &str) {
    let (sender, round) = name[6..].rsplit_once("-r").unwrap();
    let text = format!("REPORT (from {sender}, round {round})\nRisks: none\n\n{ending}\n");
    sandbox.write(format!("inn/handovers/2026-{name}-report.md"), text);
}

fn decide(sandbox: &Sandbox, topic: &str, gate: &str) {
    let text = format!("OWNER DECISION (dev, 2026-03-09)\nGate: {gate}\nDecision: yes\n");
    sandbox.write(format!("inn/handovers/2026-03-09-owner-decision-{topic}.md"), text);
}

fn status(sandbox: &Sandbox) -> String {
    handover(sandbox, &["status"]).exits(0).stdout
}

#[test]
fn the_newest_marker_gives_the_turn() {
    let sandbox = inn();
    assert_has(&status(&sandbox), "turn: anyone's");
    report(&sandbox, "03-02-codex-r9", "READY FOR build-bot REVIEW");
    report(&sandbox, "03-02-build-bot-r10", "READY FOR Grok CLI REVIEW");
    assert_eq!(status(&sandbox), "turn: Grok CLI (since 2026-03-02-build-bot-r10-report.md)\n");
    // Two in one round: the one who was called came first, whatever the alphabet says.
    report(&sandbox, "03-02-grok-r11", "READY FOR claude REVIEW");
    report(&sandbox, "03-02-claude-r11", "READY FOR dev REVIEW");
    assert_has(&status(&sandbox), "turn: dev ");
    report(&sandbox, "03-03-codex-r1", "To be continued");
    assert_has(&status(&sandbox), "turn: unknown (2026-03-03-codex-r1-report.md");
}

#[test]
fn a_block_stays_open_until_the_owner_answers_it() {
    let sandbox = inn();
    report(&sandbox, "03-02-codex-r1", "BLOCKED (owner): may the schema change?");
    let answering =
        "Answering BLOCKED (owner): may the schema change? Yes.\nREADY FOR codex REVIEW";
    report(&sandbox, "03-02-claude-r2", answering);
    report(&sandbox, "03-02-codex-r11", "BLOCKED (owner): may it ship?");
    let wanted = "turn: owner (since 2026-03-02-codex-r11-report.md)\n\
        waits for the owner: may the schema change? (codex, in 2026-03-02-codex-r1-report.md)\n\
        waits for the owner: may it ship? (codex, in 2026-03-02-codex-r11-report.md)\n";
    assert_eq!(status(&sandbox), wanted);

    decide(&sandbox, "ship", "the block in\n  handovers/2026-03-02-codex-r11-report.md");
    decide(&sandbox, "vague", "that other matter");
    let answer = handover(&sandbox, &["status", "--format", "json"]).exits(0).json();
    assert_eq!(answer["turn"], "codex");
    let answers = json!([answer["blocks"][0]["answered_in"], answer["blocks"][1]["answered_in"]]);
    assert_eq!(answers, json!([null, "2026-03-09-owner-decision-ship.md"]));
    assert_has(&status(&sandbox), "answers no block: 2026-03-09-owner-decision-vague.md");
    let (.., text) = write(&sandbox, &["new", "--agent", "Gemini"]);
    assert_has(&text, "- waits for the owner since 2026-03-02-codex-r1-report.md: may the schema");

    decide(&sandbox, "schema", "May the schema change?");
    assert_lacks(&status(&sandbox), "waits for");
}

#[test]
fn a_commit_after_the_marker_is_pointed_out() {
    let sandbox = inn();
    write(&sandbox, &["report", "--agent", "Gemini", "--to", "codex"]);
    sandbox.git("inn", &["add", "handovers"]);
    sandbox.git("inn", &["commit", "-q", "-m", "Report"]);
    assert_lacks(&status(&sandbox), "in no report");
    let hash = commit(&sandbox, "rooms/rate.py", "One more thing");
    assert_has(&status(&sandbox), &format!("in no report yet: {hash:.7} One more thing\n"));
}

#[test]
fn other_files_are_passed_over_and_broken_ones_named() {
    let sandbox = inn();
    report(
        &sandbox,
        "03-02-codex-r1",
        &format!("BLOCKED (owner): \x1b[2Jis {} live?", fake_token()),
    );
    sandbox.write("inn/handovers/README.md", "# Messages");
    sandbox.write("inn/handovers/FORM.md", "REPORT (from <sender>, round <N>)\nBLOCKED (owner): x");
    sandbox.write("inn/handovers/2026-03-03-grok-r2-report.md", b"\xff\xfe?");
    let outside = sandbox.write("private.md", "REPORT (from x, round 3)\nBLOCKED (owner): private");
    symlink(outside, sandbox.path("inn/handovers/2026-03-04-x-r3-report.md")).unwrap();
    for format in ["text", "json"] {
        let run = handover(&sandbox, &["status", "--format", format]).exits(0);
        assert_has(&run.stdout, "is «redacted:");
        for unwanted in [&fake_token(), "[2J", "private", "FORM"] {
            assert_lacks(&run.stdout, unwanted);
        }
        assert_has(&run.stderr, "grok-r2-report.md:1: not a handover");
        assert_eq!(run.stderr.lines().count(), 2);
    }
}
