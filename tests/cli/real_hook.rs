//! The skill and the hook in the real Claude Code and Codex. `docs/agents.md` says how to run such tests.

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
    sandbox.write(".codex/hooks.json", settings);
    (sandbox, model)
}

fn claude(sandbox: &Sandbox, flags: &[&str]) -> Run {
    let mut claude = sandbox.program("claude");
    claude.args(["-p", "Round the rate", "--allowedTools", "Read,Edit,Bash,Skill"]).args(flags);
    Run::of(claude.current_dir(sandbox.path("inn")), "").exits(0)
}

/// Codex runs a hook once its user has trusted it, which takes a terminal.
fn codex(sandbox: &Sandbox) -> Run {
    let mut codex = sandbox.program("codex");
    codex.args(["exec", "-s", "danger-full-access", "--dangerously-bypass-hook-trust"]);
    // Only a model that Codex knows gets the `apply_patch` tool.
    codex.args(["-m", "gpt-5.5", "Round the rate"]);
    Run::of(codex.current_dir(sandbox.path("inn")), "").exits(0)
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

#[test]
#[ignore = "needs the real clients"]
fn the_hook_holds_codex_too() {
    let (sandbox, model) = hooked_inn();
    let patch = |name| format!("*** Begin Patch\n*** Add File: {name}\n+new\n*** End Patch");
    model.script([
        Turn::Tool("apply_patch", json!(patch("rooms/new.py"))),
        Turn::Tool("apply_patch", json!(patch("api/new.py"))),
        Turn::shell(format!("apply_patch <<'E'\n{}\nE", patch("schema.sql"))),
        Turn::shell("git clean -fd"),
        Turn::Tool("exec_command", json!({"cmd": "echo new > rate.py", "workdir": "rooms"})),
    ]);
    codex(&sandbox);

    let results = model.tool_results();
    assert_has(&results[0], "rooms/new.py is owned by Claude Code via rooms/*, not Codex");
    assert_has(&results[2], "schema.sql matches frozen ownership");
    assert_has(&results[3], "`git clean` deletes untracked files");
    assert_has(&results[4], "rooms/rate.py is owned by Claude Code");
    assert_eq!(sandbox.git("inn", &["status", "--short"]), "?? api/\n");
}

#[test]
#[ignore = "needs the real clients"]
fn a_false_claim_sends_codex_back_once() {
    let (sandbox, model) = hooked_inn();
    sandbox.install("pytest", "echo '1 failed in 0.01s'; exit 1");
    let claims = ["All tests pass.", "All tests pass, truly.", "Never said."].map(Turn::say);
    model.script([Turn::shell("pytest")].into_iter().chain(claims));
    assert_eq!(codex(&sandbox).stdout.trim(), "All tests pass, truly.");
}

#[test]
#[ignore = "needs the real clients"]
fn codex_lists_the_skill_once() {
    for flags in [&[][..], &["--project"]] {
        let (sandbox, _model) = hooked_inn();
        sandbox.run_in("inn", &[&["skill", "install"], flags].concat()).exits(0);
        let mut codex = sandbox.program("codex");
        codex.args(["debug", "prompt-input"]).current_dir(sandbox.path("inn"));
        let prompt = Run::of(&mut codex, "").exits(0).stdout;
        assert_eq!(prompt.matches("casefile/SKILL.md").count(), 1, "{prompt}");
    }
}
