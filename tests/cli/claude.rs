//! What is extracted from Claude Code's logs.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, rows};
use crate::session::{REASONING, Session};

const ENDINGS: &[&str] = &["command", "exit", "status"];

fn failing(session: Session, command: &str, message: &str) -> Session {
    session.tool("Bash", json!({"command": command}), message, json!(format!("Error: {message}")))
}

fn in_version(mut session: Session, version: &str) -> Session {
    session.records.iter_mut().for_each(|record| record["version"] = json!(version));
    session
}

#[test]
fn keeps_what_the_user_said_and_none_of_the_clients_text() {
    let user = |session: Session, text: &str| session.message("user", json!(text));
    let blocks = json!([{"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}, {"type": "text", "text": "Why <system-reminder> here?"}]);
    let mut session = Session::new().message("user", blocks);
    for text in [
        "<system-reminder>noise</system-reminder>\nAfter a reminder",
        "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>42</command-args>",
        "<command-name>/compact</command-name><command-args></command-args>",
        "<command-name>/novelty</command-name><command-args></command-args>",
        "<local-command-stdout>Done</local-command-stdout>",
        "[Request interrupted by user]",
        "<task-notification><task-id>x</task-id></task-notification>",
    ] {
        session = user(session, text);
    }
    let evidence = session
        .record(json!({"type": "user", "isMeta": true, "message": {"content": "skill body"}}))
        .record(json!({"type": "user", "isCompactSummary": true, "message": {"content": "summary"}}))
        .record(json!({"type": "attachment", "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": "Also this"}}))
        .tool("AskUserQuestion", json!({}), "answered", json!({"answers": {"Which db?": "SQLite"}}))
        .evidence();
    assert_eq!(
        rows(&evidence, "prompts", &["id", "kind", "text"]),
        [
            "P1 | typed | Why <system-reminder> here?",
            "P2 | typed | After a reminder",
            "P3 | typed | /fix 42",
            "P4 | mid-turn | Also this"
        ]
    );
    assert_eq!(rows(&evidence, "answers", &["text"]), ["Q: Which db?\nA: SQLite"]);
}

#[test]
fn an_exit_code_is_never_made_up() {
    let session = Session::new().prompt("Go").run("a", "Exit code 1", 0).run("b", "", 3);
    let session =
        failing(failing(session, "c", "boom"), "d", "Exit code 143\nCommand timed out after 1s");
    let evidence = session
        .tool(
            "Bash",
            json!({"command": "e"}),
            "",
            json!({"stdout": "", "returnCodeInterpretation": "No matches found"}),
        )
        .message(
            "assistant",
            json!([{"type": "tool_use", "id": "lost", "name": "Bash", "input": {"command": "f"}}]),
        )
        .evidence();
    assert_eq!(
        rows(&evidence, "commands", ENDINGS),
        [
            "a | 0 | ok",
            "b | 3 | failed",
            "c | null | failed",
            "d | 143 | failed",
            "e | null | failed",
            "f | null | unknown"
        ]
    );
}

#[test]
fn a_background_command_gets_the_status_that_arrives_later() {
    let start = |session: Session, command: &str| {
        session.tool(
            "Bash",
            json!({"command": command}),
            "",
            json!({"stdout": "", "backgroundTaskId": command}),
        )
    };
    let notice = "<task-notification><task-id>a</task-id><status>failed</status>\
        <summary>Background command \"exit code 0\" failed with exit code 2</summary></task-notification>";
    let evidence = ["a", "b", "c", "d"]
        .into_iter()
        .fold(Session::new(), start)
        .message("user", json!(notice))
        .tool(
            "BashOutput",
            json!({"bash_id": "b"}),
            "",
            json!({"shellId": "b", "status": "completed", "exitCode": 0, "stdout": "built"}),
        )
        .tool("TaskStop", json!({"task_id": "c"}), "", json!({"task_id": "c"}))
        .evidence();
    assert_eq!(
        rows(&evidence, "commands", ENDINGS),
        ["a | 2 | failed", "b | 0 | ok", "c | null | failed", "d | null | unknown"]
    );
    assert_eq!(evidence["commands"][1]["output"], "built");
}

#[test]
fn a_refused_call_keeps_its_number_and_is_listed_apart() {
    let session = Session::new().prompt("Go").refuse("rm -r x", "keep x");
    let evidence =
        failing(session, "sudo y", "This command requires approval").run("ls", "", 0).evidence();
    assert_eq!(rows(&evidence, "commands", &["id", "command"]), ["C3 | ls"]);
    assert_eq!(
        rows(&evidence, "refused", &["id", "by", "call", "reason"]),
        ["C1 | user | rm -r x | keep x", "C2 | client | sudo y | This command requires approval"]
    );
}

#[test]
fn early_2_0_logs_a_refusals_reason_bare() {
    let session =
        failing(Session::new().prompt("Go"), "git commit", "wait, please add the icons first");
    let evidence =
        in_version(failing(session, "git push", "fatal: the remote end hung up on us"), "2.0.5")
            .evidence();
    assert_eq!(rows(&evidence, "refused", &["reason"]), ["wait, please add the icons first"]);
    assert_eq!(rows(&evidence, "commands", ENDINGS), ["git push | null | failed"]);
}

#[test]
fn only_edits_that_reached_the_disk_are_changes() {
    let evidence = Session::new()
        .tool(
            "Edit",
            json!({"file_path": "/home/dev/inn/no.py"}),
            "<tool_use_error>String not found</tool_use_error>",
            json!("Error"),
        )
        .edit("yes.py", "a", "b")
        .run("cd src && sed -i s/a/b/ shell.py", "", 0)
        .run("touch denied.py", "Permission denied", 1)
        .run("cat ../notes.md", "", 0)
        .run("cat gone.md", "No such file", 1)
        .evidence();
    assert_eq!(
        rows(&evidence, "edits", &["id", "path"]),
        ["E2 | /home/dev/inn/yes.py", "C1 | /home/dev/inn/src/shell.py"]
    );
    assert_eq!(rows(&evidence, "examined", &["path"]), ["/home/dev/notes.md"]);
}

#[test]
fn leaves_out_casefiles_own_runs_but_not_the_word() {
    let evidence = Session::new()
        .run("casefile --check b.md | tail", "", 0)
        .run("ls ~/casefile", "", 0)
        .evidence();
    assert_eq!(rows(&evidence, "commands", &["id", "command"]), ["C2 | ls ~/casefile"]);
}

#[test]
fn parallel_results_pair_by_id_and_only_sibling_prompts_are_a_rewind() {
    let call =
        |id: &str| json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": id}});
    let result =
        |id: &str| json!({"type": "tool_result", "tool_use_id": id, "content": format!("of {id}")});
    let session =
        Session::new().prompt("First").message("assistant", json!([call("a"), call("b")]));
    let session = session
        .message(
            "user",
            json!([result("b"), result("a"), {"type": "text", "text": "Beside a result"}]),
        )
        .say("Done");
    let fork = session.records.last().unwrap()["uuid"].clone();
    let evidence = session
        .prompt("Regretted")
        .edit("x.py", "a", "b")
        .record(json!({"type": "user", "parentUuid": fork, "message": {"content": "Instead"}}))
        .evidence();
    assert_eq!(rows(&evidence, "commands", &["command", "output"]), ["a | of a", "b | of b"]);
    assert_eq!(
        rows(&evidence, "prompts", &["text", "rewound"]),
        ["First | false", "Beside a result | false", "Regretted | true", "Instead | false"]
    );
    assert_eq!(rows(&evidence, "edits", &["rewound"]), ["true"]);
}

#[test]
fn subagents_are_found_wherever_the_version_puts_them() {
    let parent = Session::new()
        .prompt("Go")
        .tool("Task", json!({}), "done", json!({"agentId": "a7"}))
        .run("after", "", 0);
    let child = Session::new()
        .prompt("A brief")
        .run("inside", "", 0)
        .edit("x.py", "a", "b")
        .say("Told")
        .into_sidechain("c0ffee00", 2);
    for place in ["log/subagents/agent-a7.jsonl", "agent-a7.jsonl", "inline"] {
        let sandbox = Sandbox::new();
        let mut parent = parent.clone();
        match place {
            "inline" => drop(parent.records.splice(3..3, child.records.clone())),
            file => drop(child.save(&sandbox, file)),
        }
        let log = parent.save(&sandbox, "log.jsonl");
        let (with, without) =
            (sandbox.evidence(&log, &["--include-subagents"]), sandbox.evidence(&log, &[]));
        assert_eq!(
            rows(&with, "commands", &["id", "command", "subagent"]),
            ["A1.C1 | inside | true", "C1 | after | false"],
            "{place}"
        );
        assert_eq!(rows(&with, "prompts", &["text"]), ["Go"]);
        assert_eq!(rows(&without, "commands", &["id"]), ["C1"]);
        assert_eq!(rows(&without, "changed", &["path", "subagent"]), ["/home/dev/inn/x.py | true"]);
    }
    assert_has(&parent.evidence()["source"]["notes"].to_string(), "subagent a7 was not found");
}

#[test]
fn a_command_that_fell_with_its_sibling_neither_ran_nor_was_refused() {
    let error = "<tool_use_error>Sibling tool call errored</tool_use_error>";
    let log =
        Session::new().prompt("Go").tool("Bash", json!({"command": "ls"}), error, json!("Error"));
    let log = log.run("pwd", "/", 0);
    assert_eq!(rows(&log.evidence(), "commands", &["id"]), ["C2"]);
    assert_eq!(rows(&log.evidence(), "refused", &["id"]), [""; 0]);
}

#[test]
fn a_page_counts_the_subagents_whose_logs_are_missing() {
    let delegate = |log: Session, id| log.tool("Task", json!({}), "done", json!({"agentId": id}));
    let log = ["a0f3b", "a77c1", "ae4d2", "a9b0c"]
        .into_iter()
        .fold(Session::new().prompt("Go"), delegate);
    let sandbox = Sandbox::new();
    assert_has(
        &sandbox.page(&log.save(&sandbox, "log.jsonl"), &[]),
        "Incomplete: the log of subagent a0f3b was not found (and 3 more like it).",
    );
}

#[test]
fn the_true_tail_comes_from_the_side_file_and_from_nowhere_else() {
    let sandbox = Sandbox::new();
    sandbox.write("log/tool-results/big.txt", "row\n".repeat(9000) + "THE END");
    let outside = sandbox.write("private.txt", "OUTSIDE");
    let elsewhere = Sandbox::new();
    std::os::unix::fs::symlink(
        elsewhere.write("private.txt", "OUTSIDE"),
        sandbox.path("log/tool-results/link.txt"),
    )
    .unwrap();
    let saved = |session: Session, path: &str| {
        session.tool(
            "Bash",
            json!({"command": "dump"}),
            "<persisted-output>",
            json!({"stdout": "row", "persistedOutputPath": path}),
        )
    };
    let session = ["/moved/big.txt", outside.to_str().unwrap(), "../../private.txt", "link.txt"]
        .into_iter()
        .fold(Session::new(), saved);
    let session = session.tool("Task", json!({}), "", json!({"agentId": "x/../../private"}));
    let page = sandbox.page(&session.save(&sandbox, "log.jsonl"), &[]);
    assert_has(&page, "row\nTHE END");
    assert_has(&page, "the end is missing");
    assert_lacks(&page, "OUTSIDE");
}

#[test]
fn reasoning_shows_nowhere() {
    let sandbox = Sandbox::new();
    let session = Session::new().prompt("Go");
    let own_log = session.text();
    let session = session
        .run("tail log.jsonl", &own_log, 0)
        .say(&format!("<thinking>{REASONING}</thinking>Aloud"))
        .say(&format!("<think>{REASONING}</think>"))
        .say(&format!("<think>{REASONING}</think>Last"));
    let log = session.save(&sandbox, "log.jsonl");
    sandbox.run(&[&log, "--out", "b.md"]).exits(0);
    let shown = sandbox.run(&["show", "b.md", "P1", "C1", "S1", "S2", "S3"]).exits(0).stdout;
    assert_eq!(
        rows(&sandbox.evidence(&log, &[]), "statements", &["id", "text"]),
        ["S1 | Aloud", "S3 | Last"]
    );
    for text in [sandbox.read("b.md"), sandbox.evidence(&log, &[]).to_string(), shown] {
        assert_has(&text, "Last");
        assert_lacks(&text, REASONING);
    }
}

#[test]
fn web_and_mcp_calls_and_the_users_own_commands_are_listed() {
    let evidence = Session::new()
        .tool(
            "WebFetch",
            json!({"url": "https://example.com/a", "prompt": "sum up"}),
            "page",
            json!({}),
        )
        .tool("mcp__db__query", json!({"sql": "select 1"}), "no such table", json!("Error"))
        .message("user", json!("<bash-input>git status</bash-input>"))
        .message("user", json!("<bash-stdout>clean</bash-stdout><bash-stderr></bash-stderr>"))
        .evidence();
    assert_eq!(
        rows(&evidence, "external", &["tool", "request", "failed"]),
        [
            "WebFetch | https://example.com/a | false",
            r#"mcp__db__query | {"sql":"select 1"} | true"#
        ]
    );
    assert_eq!(
        rows(&evidence, "commands", &["command", "output", "status", "by_user"]),
        ["git status | clean | unknown | true"]
    );
}

#[test]
fn words_that_only_resemble_the_clients_are_kept() {
    let resumed = "This session is being continued from a previous conversation, I think.";
    let session = Session::new()
        .prompt("<system-reminder> shows in my logs")
        .prompt("Fix it\n<system-reminder>noise</system-reminder>")
        .record(
            json!({"type": "user", "origin": {"kind": "human"}, "message": {"content": resumed}}),
        );
    let evidence =
        failing(session, "./release", "error: this requires approval from a maintainer").evidence();
    assert_eq!(
        rows(&evidence, "prompts", &["text"]),
        ["<system-reminder> shows in my logs", "Fix it", resumed]
    );
    assert_eq!(rows(&evidence, "commands", ENDINGS), ["./release | null | failed"]);
}
