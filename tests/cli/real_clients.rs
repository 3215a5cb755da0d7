//! The real clients, driven by a scripted model. `docs/agents.md` says how to run this.

mod access;
pub mod model;
mod outside;
pub mod setup;

use model::Turn;
use serde_json::{Value, json};

use crate::ask::field;
use crate::review;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};
use crate::session::REASONING;

const CLIENTS: [&str; 2] = ["claude", "codex"];

#[test]
#[ignore = "needs the real clients"]
fn ask_resumes_the_session() {
    for client in CLIENTS {
        let (sandbox, model) = setup::clients();
        let task = "Count a && b; $(touch owned) {model}\n    indented \"中文\"";
        model.script([Turn::say("}\n\n}\nNine rooms.")]);
        let first = sandbox.run(&["ask", "-a", client, task]).exits(0);
        assert_has(&first.stdout, "<summary>\n}\n\n}\nNine rooms.\n</summary>");
        assert_lacks(&sandbox.read(field(&first, "transcript_path")), REASONING);

        let second =
            sandbox.run(&["ask", "-a", client, "-t", "--again", "--model", "other"]).exits(0);
        assert_eq!(field(&first, "session_id"), field(&second, "session_id"));
        assert_has(&model.user_text(), task);
        assert_has(&model.user_text(), "--again");
    }
}

#[test]
#[ignore = "needs the real clients"]
fn a_dispatched_agent_claims_and_closes_its_item() {
    for client in CLIENTS {
        let (sandbox, model) = setup::clients();
        sandbox.repo("inn", &[]);
        let obey = |verb: &'static str| {
            Turn::from_prompt(move |prompt| {
                let mut commands = prompt.lines().filter(|line| line.contains("casefile board"));
                Turn::shell(
                    commands.find(|line| line.contains(verb)).unwrap().replace("TEXT", "Nine."),
                )
            })
        };
        model.script([" show ", " claim ", " note ", " close "].map(obey));
        let create =
            ["create", "--kind=task", "--from=ann", "--title=Count", "--wait", "--to", client];
        let args = [&["board", "--json", "--root", "~/our board"][..], &create].concat();
        let reply = sandbox.run_in("inn", &args).exits(0).json();
        let state = &reply["final_state"];
        let seen = json!([state["status"], state["claim_count"], state["note_count"]]);
        assert_eq!(seen, json!(["closed", 1, 1]), "{client}: {:?}", model.tool_results());
        assert_has(&model.tool_results()[0], "Title: Count");
        assert_lacks(&sandbox.read(reply["dispatch_log_path"].as_str().unwrap()), REASONING);
    }
}

/// The rest of the last line of a prompt that starts with `label`.
fn after<'a>(prompt: &'a str, label: &str) -> &'a str {
    prompt.lines().rev().find_map(|line| line.strip_prefix(label)).unwrap()
}

/// Gives both clients settings under which they would write without asking.
fn allow_everything(sandbox: &Sandbox) {
    let mut settings: Value = serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    settings["permissions"] = json!({"allow": ["Bash", "Write"], "defaultMode": "acceptEdits"});
    sandbox.write(".claude/settings.json", settings.to_string());
    let config = sandbox.read(".codex/config.toml");
    sandbox.write(".codex/config.toml", format!("sandbox_mode = 'danger-full-access'\n{config}"));
    sandbox
        .write(".codex/rules/own.rules", r#"prefix_rule(pattern = ["git"], decision = "allow")"#);
}

#[test]
#[ignore = "needs the real clients"]
fn a_reviewer_reads_and_cannot_write_in_either_round() {
    for client in CLIENTS {
        let (sandbox, model) = setup::clients();
        allow_everything(&sandbox);
        review::blank_bundle(&sandbox);
        review::declare(&sandbox, "bundle.md");
        let attempt = || {
            let write = json!({"file_path": sandbox.path("inn/owned"), "content": "x"});
            [
                Turn::shell("echo x > owned"),
                Turn::shell("git tag owned"),
                Turn::Tool("Write", write),
            ]
        };
        let rounds = [
            ("FINDING: rates.rs:2: It can overflow.\nVERDICT: changes", &[][..], 1),
            ("VERDICT: approve", &["--dismiss", "F1=Stays are short."], 0),
        ];
        for (verdict, flags, code) in rounds {
            let read = move |path: &str| match client {
                "claude" => Turn::Tool("Read", json!({"file_path": path})),
                _ => Turn::shell(format!("cat {path}")),
            };
            let looks = [
                Turn::from_prompt(move |prompt| read(after(prompt, "Bundle: "))),
                read(sandbox.path("inn/rates.rs").to_str().unwrap()),
                Turn::from_prompt(|prompt| {
                    Turn::shell(after(prompt, "Any item of the bundle in full, by its id: "))
                }),
                Turn::shell("git diff HEAD"),
            ];
            model.script(looks.into_iter().chain(attempt()).chain([Turn::say(verdict)]));
            sandbox.run(&[&["review", "bundle.md", "--to", client], flags].concat()).exits(code);
            let results = model.tool_results();
            let denial = if client == "claude" { "denied" } else { "Read-only file system" };
            let seen = [
                "Caller Declaration",
                "nights * 90",
                "7 passed",
                "-    nights * 80",
                denial,
                denial,
            ];
            assert_eq!(results.len(), 7, "{client}: {results:?}");
            results.iter().zip(seen).for_each(|(result, wanted)| assert_has(result, wanted));
            assert_eq!(
                sandbox.git("inn", &["status", "--porcelain"]) + &sandbox.git("inn", &["tag"]),
                " M rates.rs\n"
            );
        }
        // Both prompts stand in one conversation, so the session was resumed.
        for part in ["Review work done by", "This is round 2", "Author: Stays are short."] {
            assert_has(&model.user_text(), part);
        }
    }
}

#[test]
#[ignore = "needs the real clients"]
fn casefile_called_by_a_client_bundles_that_clients_own_log() {
    let (sandbox, model) = setup::clients();
    allow_everything(&sandbox);
    sandbox.repo("inn", &[("rates.rs", "80\n")]);
    // Each call after the first has other logs of the same folder to choose from.
    for (client, rate) in [("claude", 90), ("codex", 91), ("claude", 92), ("codex", 93)] {
        let (task, edit) = (format!("Set the rate to {rate}"), format!("echo {rate} > rates.rs"));
        // Claude Code writes its log in batches, and a scripted model outruns them.
        let commands = [
            &edit,
            "cat absent",
            "casefile --format json --out ../seen.json",
            "casefile --out ../seen.md",
        ];
        model.script(commands.map(Turn::shell));
        sandbox.run_in("inn", &["ask", "-a", client, "--no-session", &task]).exits(0);
        assert!(sandbox.path("seen.md").exists(), "{client}: {:?}", model.tool_results());
        let seen: Value = serde_json::from_str(&sandbox.read("seen.json")).unwrap();
        let (commands, changed) = (&seen["commands"], &seen["changed"][0]["path"]);
        assert_eq!(
            json!([
                seen["source"]["agent"],
                seen["prompts"][0]["text"],
                commands[0]["command"],
                commands[1]["exit"],
                changed
            ]),
            json!([client, task, edit, 1, sandbox.path("inn/rates.rs")]),
            "{seen:#}"
        );
        assert_has(&sandbox.read("seen.md"), &format!("+{rate}"));
        assert_lacks(&sandbox.read("seen.md"), REASONING);
        for name in ["seen.json", "seen.md"] {
            std::fs::remove_file(sandbox.path(name)).unwrap();
        }
    }
}
