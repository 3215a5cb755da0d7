//! The skill and the hook in the real Claude Code. `docs/ask.md` says how to run such tests.

use serde_json::json;

use crate::lanes::HANDOFF;
use crate::real_clients::model::{Model, Turn};
use crate::real_clients::setup;
use crate::sandbox::{Run, Sandbox, assert_has};

/// The inn, with the very settings that `casefile hook --help` shows.
fn hooked_inn() -> (Sandbox, Model) {
    let (sandbox, model) = setup::clients();
    let help = sandbox.run(&["hook", "--help"]).exits(0).stdout;
    let settings = &help[help.find('{').unwrap()..=help.rfind('}').unwrap()];
    let code = ["schema.sql", "rooms/rate.py"].map(|name| (name, "old\n"));
    let setup = [("AGENT_HANDOFF.md", HANDOFF), (".claude/settings.json", settings)];
    sandbox.repo("inn", &[code, setup].concat());
    (sandbox, model)
}

fn claude(sandbox: &Sandbox, flags: &[&str]) -> Run {
    let mut claude = sandbox.program("claude");
    claude.args(["-p", "Round the rate", "--allowedTools", "Read,Edit,Bash,Skill"]).args(flags);
    Run::of(claude.current_dir(sandbox.path("inn")), "").exits(0)
}

fn edit(sandbox: &Sandbox, name: &str) -> [Turn; 2] {
    let path = sandbox.path("inn").join(name);
    let change = json!({"file_path": path, "old_string": "old", "new_string": "new"});
    [Turn::Tool("Read", json!({"file_path": path})), Turn::Tool("Edit", change)]
}

#[test]
#[ignore = "needs the real clients"]
fn the_installed_skill_is_listed_and_loads() {
    let (sandbox, model) = hooked_inn();
    let is_listed = || {
        let events = claude(&sandbox, &["--output-format", "json", "--verbose"]).json();
        let start = events.as_array().unwrap().iter().find(|event| event["subtype"] == "init");
        start.unwrap()["skills"].as_array().unwrap().contains(&json!("casefile"))
    };
    assert!(!is_listed());

    sandbox.run(&["skill", "install"]).exits(0);
    model.script([Turn::Tool("Skill", json!({"skill": "casefile"}))]);
    assert!(is_listed());
    assert_has(&model.user_text(), "casefile lanes start");
}

#[test]
#[ignore = "needs the real clients"]
fn the_hook_stops_a_frozen_edit_and_a_banned_command() {
    let (sandbox, model) = hooked_inn();
    let edits = [edit(&sandbox, "schema.sql"), edit(&sandbox, "rooms/rate.py")];
    let commands = ["echo new > schema.sql", "git reset --hard"].map(Turn::shell);
    model.script(edits.into_iter().flatten().chain(commands));
    claude(&sandbox, &[]);

    let results = model.tool_results();
    for denied in [&results[1], &results[4]] {
        assert_has(denied, "conflict: schema.sql matches frozen ownership schema.sql");
    }
    assert_has(&results[5], "`git reset --hard` discards uncommitted changes");
    assert_eq!(sandbox.read("inn/schema.sql"), "old\n");
    assert_eq!(sandbox.read("inn/rooms/rate.py"), "new\n");
}

#[test]
#[ignore = "needs the real clients"]
fn a_false_claim_sends_the_agent_back_once() {
    let (sandbox, model) = hooked_inn();
    sandbox.install("pytest", "echo '1 failed in 0.01s'; exit 1");
    let claims = ["All tests pass.", "All tests pass, truly.", "Never said."].map(Turn::say);
    model.script([Turn::shell("pytest")].into_iter().chain(claims));
    assert_eq!(claude(&sandbox, &[]).stdout.trim(), "All tests pass, truly.");
    assert_has(&model.user_text(), "the last run of `pytest` failed");
}

#[test]
#[ignore = "needs the real clients"]
fn a_true_claim_passes_and_the_agent_reports_its_own_runs() {
    let (sandbox, model) = hooked_inn();
    sandbox.install("pytest", r#"[ "$(cat rooms/rate.py)" = new ]"#);
    let report = "casefile handover report --to codex --assessment agree --risks none";
    let after = ["pytest", "casefile lanes update", report].map(Turn::shell);
    let work = [Turn::shell("pytest")].into_iter().chain(edit(&sandbox, "rooms/rate.py"));
    model.script(work.chain(after).chain([Turn::say("All tests pass.")]));
    assert_eq!(claude(&sandbox, &[]).stdout.trim(), "All tests pass.");

    let report = sandbox.read(model.tool_results()[5].lines().last().unwrap());
    assert_has(&report, "Gates:\n- `pytest` → exit 0 (C2)\nForeign: none\n");
    let handoff = sandbox.read("inn/AGENT_HANDOFF.md");
    assert_has(&handoff, "shift\n- rooms/rate.py: modified\n");
    assert_has(&handoff, "\n- Red: none\n- Green: `pytest` → exit 0 (C2)\n");
}
