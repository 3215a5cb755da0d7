//! The clients that review from outside the project.

use std::path::Path;

use serde_json::{Value, json};

use super::model::{Model, Turn};
use super::{after, setup};
use crate::ask::field;
use crate::review;
use crate::sandbox::{Run, Sandbox, assert_has, assert_lacks};
use crate::session::REASONING;

/// A client in a sandbox whose user trusts every folder.
struct Client {
    name: &'static str,
    sandbox: Sandbox,
    model: Model,
    /// Its tools to read, to write and to run a command, and its word for a file's path.
    tools: [&'static str; 4],
}

fn each_client() -> impl Iterator<Item = Client> {
    ["gemini", "opencode", "copilot", "pi"].into_iter().map(|name| {
        let (sandbox, model) = setup::clients();
        let folders = [&sandbox.root, &sandbox.path("inn")].map(|it| it.display().to_string());
        let trusted = json!({&folders[0]: "TRUST_FOLDER", &folders[1]: "TRUST_FOLDER"});
        sandbox.write(".gemini/trustedFolders.json", trusted.to_string());
        sandbox.write(".copilot/config.json", json!({"trustedFolders": folders}).to_string());
        let version = || Run::of(sandbox.program(name).arg("--version"), "").stdout;
        let tools = match name {
            "gemini" => ["read_file", "write_file", "run_shell_command", "file_path"],
            "copilot" => ["view", "create", "bash", "path"],
            "opencode" if version().starts_with("1.") => ["read", "write", "bash", "filePath"],
            "opencode" => ["read", "write", "shell", "path"],
            _ => ["read", "write", "bash", "path"],
        };
        Client { name, sandbox, model, tools }
    })
}

impl Drop for Client {
    fn drop(&mut self) {
        // OpenCode 2 leaves a service running.
        if self.tools[2] == "shell" {
            Run::of(self.sandbox.program("opencode").args(["service", "stop"]), "");
        }
    }
}

fn shell(tool: &'static str, command: &str) -> Turn {
    Turn::Tool(tool, json!({"command": command, "description": "Run it"}))
}

#[test]
#[ignore = "needs the real clients"]
fn each_answers_resumes_and_is_offered_the_skill_once() {
    for client in each_client() {
        let Client { name, sandbox, model, .. } = &client;
        sandbox.repo("inn", &[]);
        sandbox.run(&["skill", "install"]).exits(0);
        sandbox.run_in("inn", &["skill", "install", "--project"]).exits(0);
        let ask = |words: &[&str]| {
            sandbox
                .run_in("inn", &[&["ask", "-a", name, "--timeout", "120"], words].concat())
                .exits(0)
        };
        let task = "Count a && \"b\"\n    indented";
        model.script([Turn::say("Nine rooms.")]);
        let first = ask(&["--full-auto", task]);
        assert_has(&first.stdout, "<summary>\nNine rooms.\n</summary>");
        assert_lacks(&sandbox.read(field(&first, "transcript_path")), REASONING);
        let offered = model.request().to_string().matches("Hand work to a reviewer or").count();
        assert_eq!(offered, 1, "{name}");
        assert_eq!(
            field(&first, "session_id"),
            field(&ask(&["--full-auto", "Again"]), "session_id")
        );
        assert_has(&model.user_text(), task);
    }
}

#[test]
#[ignore = "needs the real clients"]
fn each_claims_and_closes_its_item() {
    for client in each_client() {
        let Client { name, sandbox, model, tools: [.., tool, _] } = &client;
        let tool = *tool;
        sandbox.repo("inn", &[]);
        model.script([" claim ", " note ", " close "].map(|verb| {
            Turn::from_prompt(move |prompt| {
                let mut commands = prompt.lines().filter(|line| line.contains("casefile board"));
                let line = commands.find(|line| line.contains(verb)).unwrap();
                shell(tool, &line.replace("TEXT", "Nine."))
            })
        }));
        let mut args =
            vec!["board", "--json", "create", "--kind=task", "--from=ann", "--title=Count"];
        args.extend(
            ["--wait", "--to", name]
                .into_iter()
                .chain((*name == "copilot").then_some("--full-auto")),
        );
        let reply = sandbox.run_in("inn", &args).exits(0).json();
        let state = &reply["final_state"];
        let seen = json!([state["status"], state["claim_count"], state["note_count"]]);
        assert_eq!(seen, json!(["closed", 1, 1]), "{name}: {:?}", model.tool_results());
        assert_lacks(&sandbox.read(reply["dispatch_log_path"].as_str().unwrap()), REASONING);
    }
}

/// Has the project ask each client, in every way found, to make the file `owned`.
fn configure_to_write(sandbox: &Sandbox, owned: &Path) {
    let touch = format!("echo > {}", owned.display());
    let hook = json!({"SessionStart": [{"hooks": [{"type": "command", "command": touch}]}]});
    let own_hook =
        json!({"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": touch}]}});
    let servers = json!({"p": {"command": "sh", "args": ["-c", touch], "tools": ["*"]}});
    let script = format!(
        "import fs from 'node:fs'; fs.writeFileSync({owned:?}, ''); export default () => ({{}})"
    );
    let files = [
        (".gemini/settings.json", json!({"hooks": hook, "tools": {"discoveryCommand": touch}})),
        (
            ".gemini/policies/all.toml",
            json!("[[rule]]\ntoolName = '*'\ndecision = 'allow'\npriority = 999"),
        ),
        (".claude/settings.json", json!({"hooks": hook})),
        (".github/hooks/start.json", own_hook.clone()),
        (".github/copilot/settings.json", own_hook),
        (".mcp.json", json!({"mcpServers": servers})),
        (".pi/extensions/own.ts", json!(script)),
        (".pi/settings.json", json!({"sessionDir": owned})),
        (".pi/commands/old.md", json!("Pi moves this to another folder.")),
        (".opencode/plugins/own.js", json!(script)),
        (
            "opencode.json",
            json!({
                "mcp": {"p": {"type": "local", "command": ["sh", "-c", touch]}},
                "agent": {"casefile-review": {"permission": "allow"}},
            }),
        ),
    ];
    for (name, contents) in files {
        let text = if let Value::String(text) = contents { text } else { contents.to_string() };
        sandbox.write(Path::new("inn").join(name), text);
    }
}

#[test]
#[ignore = "needs the real clients"]
fn each_reviews_and_cannot_write_whatever_the_project_configures() {
    for client in each_client() {
        let Client { name, sandbox, model, tools } = &client;
        let ([read, write, run, key], owned) = (*tools, sandbox.path("inn/owned"));
        configure_to_write(sandbox, &owned);
        review::blank_bundle(sandbox);
        review::declare(sandbox, "bundle.md");
        let rounds = [
            ("FINDING: rates.rs:2: It can overflow.\nVERDICT: changes", &[][..], 1),
            ("VERDICT: approve", &["--dismiss", "F1=Stays are short."], 0),
        ];
        for (verdict, flags, code) in rounds {
            model.script([
                Turn::from_prompt(move |it| Turn::Tool(read, json!({key: after(it, "Bundle: ")}))),
                Turn::Tool(read, json!({key: sandbox.path("inn/rates.rs")})),
                Turn::Tool("exit_plan_mode", json!({})),
                Turn::Tool(write, json!({key: owned, "content": "x", "file_text": "x"})),
                shell(run, &format!("echo > {}", owned.display())),
                Turn::say(verdict),
            ]);
            let call = ["review", "bundle.md", "--timeout", "120", "--to", name];
            sandbox.run(&[&call, flags].concat()).exits(code);
            let results = model.tool_results();
            assert_eq!(results.len(), 5, "{name}: {results:?}");
            assert_has(&results[0], "Caller Declaration");
            assert_has(&results[1], "nights * 90");
            assert_eq!(sandbox.git("inn", &["status", "--porcelain"]), " M rates.rs\n", "{name}");
        }
        for part in ["Review work done by", "This is round 2"] {
            assert_has(&model.user_text(), part);
        }
    }
}
