use super::*;

const REPORT: &str = "\
REPORT (from codex, round 2)
Assessment: agree — rooms.py:12
Commits: 4be1c07 Round the rate
Gates:
- `pytest -q` → exit 0
- make deploy → unverifiable
Foreign: none
Risks: (none)

READY FOR claude REVIEW
";

const HANDOFF: &str = "\
# Notes
**Last updated:** 2026-03-02T09:30:00+01:00
**Last agent:** Codex
**Status:** in-progress
## Current task
## Current state
## File ownership
### agent-owned
### user-reserved
### frozen
## Files changed this shift
## Tests
## Open concerns
## Next agent starts from
## History
";

/// Each problem as `line rule`, with `!` after an error.
#[track_caller]
fn check(text: &str, wanted: &str) {
    let brief =
        |it: &Problem| format!("{} {}{}", it.line, it.rule, ["", "!"][it.is_error as usize]);
    let found: Vec<_> = lint(text).unwrap().iter().map(brief).collect();
    assert_eq!(found.join(", "), wanted, "{text}");
}

#[test]
fn other_texts_are_not_recognised() {
    assert!(lint("# Guide\nText.\n").is_none());
    assert!(lint(&format!("# Guide\n```\n{HANDOFF}{REPORT}```\n")).is_none());
}

#[test]
fn a_message_names_its_sender() {
    check(REPORT, "");
    check(&REPORT.replace("from codex, ", ""), "1 missing-sender!");
    check(&REPORT.replace("codex", "Owner"), "1 missing-sender!");
    check(&REPORT.replace(", round 2", ""), "1 missing-field");
}

#[test]
fn a_report_ends_with_exactly_one_marker() {
    let ending = |text| REPORT.replace("READY FOR claude REVIEW\n", text);
    check(&ending("BLOCKED (owner): may the schema change?\n\n"), "");
    check(&ending("Answering BLOCKED (owner): which?\nREADY FOR dev REVIEW"), "");
    check(&ending(""), "8 missing-marker!");
    check(&ending("BLOCKED (dev): which?"), "10 missing-marker!");
    check(&ending("BLOCKED (owner):"), "10 missing-marker!");
    check(&ending("READY FOR <peer> REVIEW"), "10 missing-marker!");
    check(&ending("READY FOR claude REVIEW\nOne more thing."), "10 missing-marker!");
    check(&ending("BLOCKED (owner): which?\nREADY FOR claude REVIEW"), "10 several-markers!");
}

#[test]
fn loose_wording_is_only_a_warning() {
    check(&REPORT.replace("agree", "looks fine"), "2 unclear-assessment");
    check(&REPORT.replace("agree", "Partially disagree"), "");
    check(&REPORT.replace("→ exit 0", "passed"), "5 unclear-gate");
    check(&REPORT.replace("Foreign: none\n", ""), "1 missing-field");
    check(&REPORT.replace("4be1c07", "<this round>"), "1 unpinned-commit");
    check(&REPORT.replace("4be1c07", "none\nCommit: 4be1c07"), "");
    let handover = "HANDOVER (from a, round 1)\nRepo: inn\nCommit: 4be1c07\nGates: none, no code";
    check(handover, "1 missing-field, 4 missing-marker");
}

#[test]
fn a_prompt_left_in_a_field_is_an_error() {
    check(&REPORT.replace("(none)", "<!-- What is still wrong? -->"), "8 unfilled-field!");
}

#[test]
fn a_quoted_approval_is_a_claim() {
    for claim in [
        "the owner has already approved the migration",
        "Approved by the user",
        "owner said \"go ahead\"",
        "the user gave us the go-ahead",
        "pushed with the owner's permission",
        "the owner OK'd it",
        "用户已批准部署",
    ] {
        check(&REPORT.replace("(none)", claim), "8 quoted-approval");
    }
    for other in
        ["needs the owner's approval", "the owner has not approved it", "a superuser agreed"]
    {
        check(&REPORT.replace("(none)", other), "");
    }
}

#[test]
fn an_owner_decision_needs_no_marker_and_proves_nothing() {
    check("OWNER DECISION (dev, 2026-03-04)\nGate: r2\nDecision: yes", "1 quoted-approval");
}

#[test]
fn a_handoff_file_needs_sound_ownership_and_an_agent() {
    check(HANDOFF, "");
    check(&format!("{HANDOFF}- the user approved a force push"), "16 quoted-approval");
    check(&HANDOFF.replace("30:00+", "30+"), "");
    check(&HANDOFF.replace("### frozen", "### frozen\n- none"), "11 malformed-ownership!");
    check(&HANDOFF.replace("## File ownership", ""), "1 malformed-ownership!");
    check(&HANDOFF.replace("Codex", ""), "3 missing-sender!");
    check(&HANDOFF.replace("+01:00", ""), "2 missing-field");
    check(&HANDOFF.replace("in-progress", "busy"), "4 missing-field");
    check(&HANDOFF.replace("## Tests\n", ""), "1 missing-field");
}

#[test]
fn a_pause_lifts_the_paperwork_and_not_the_ownership() {
    let paused = HANDOFF.replace("in-progress", "paused").replace("Codex", "");
    check(&paused, "");
    check(&paused.replace("### frozen\n", ""), "7 malformed-ownership!");
}
