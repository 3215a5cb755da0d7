//! What is extracted from Codex's rollouts.

use serde_json::{Value, json};

use crate::rollout::{CWD, Rollout};
use crate::sandbox::{Sandbox, assert_lacks, rows};
use crate::session::REASONING;

pub const ENDINGS: &[&str] = &["command", "exit", "output"];
const APPLIED: &str = "Success. Updated the following files:\nM a.py\n";

fn patch(sections: &str) -> String {
    format!("*** Begin Patch\n{sections}\n*** End Patch")
}

fn edits(evidence: &Value) -> Vec<String> {
    rows(evidence, "edits", &["change", "path"])
        .iter()
        .map(|row| row.replace(&format!("| {CWD}/"), ""))
        .collect()
}

#[test]
fn prompts_come_from_events_and_may_repeat() {
    for start in [Rollout::legacy(), Rollout::paginated()] {
        let evidence = start
            .message("user", "<some_new_injection>noise")
            .prompt("# Context from my IDE setup:\n\n## My request for Codex:\nFix it")
            .prompt("continue")
            .record("response_item", json!({"type": "reasoning", "summary": [{"text": REASONING}]}))
            .record("compacted", json!({"message": "summary", "replacement_history": []}))
            .prompt("continue")
            .evidence();
        assert_eq!(rows(&evidence, "prompts", &["text"]), ["Fix it", "continue", "continue"]);
        assert_eq!(evidence["source"]["unknown_records"], 0);
        assert_lacks(&evidence.to_string(), REASONING);
    }
}

#[test]
fn the_oldest_logs_have_no_envelope() {
    let said = |role: &str, text: &str| json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]});
    let records = [
        json!({"id": "t", "timestamp": "2025-09-01T10:00:00.000Z", "instructions": null}),
        json!({"record_type": "state"}),
        said("user", "<environment_context>\n<cwd>/srv/app</cwd>\n</environment_context>"),
        said("user", "Look"),
        json!({"type": "function_call", "name": "shell", "call_id": "c", "arguments": r#"{"command":["cat","my notes.md"]}"#}),
        json!({"type": "function_call_output", "call_id": "c", "output": r#"{"output":"hi","metadata":{"exit_code":0}}"#}),
        said("assistant", "Seen"),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("old.jsonl", records.map(|record| format!("{record}\n")).concat());
    let evidence = sandbox.evidence("old.jsonl", &[]);
    assert_eq!(rows(&evidence, "prompts", &["text"]), ["Look"]);
    assert_eq!(rows(&evidence, "commands", ENDINGS), ["cat 'my notes.md' | 0 | hi"]);
    assert_eq!(rows(&evidence, "examined", &["path"]), ["/srv/app/my notes.md"]);
    assert_eq!(rows(&evidence, "statements", &["text"]), ["Seen"]);
}

#[test]
fn the_exit_code_is_read_from_every_wrapper_and_never_from_the_body() {
    let dump = r#"Denied { output: ExecToolCallOutput { exit_code: 1, aggregated_output: StreamOutput { text: "no\n\"way\"" }, timed_out: false } }"#;
    let outputs = [
        "Exit code: 2\nWall time: 0 seconds\nOutput:\nExit code: 0".to_owned(),
        format!("failed in sandbox LinuxSeccomp with execution error: {dump}"),
        format!("exec_command failed: CreateProcess {{ message: {dump:?} }}"),
        "exec_command failed: CreateProcess { message: \"No such directory\" }".to_owned(),
        "exec command rejected by user".to_owned(),
        "something new".to_owned(),
    ];
    let rollout = outputs.iter().enumerate().fold(Rollout::legacy(), |rollout, (n, output)| {
        rollout
            .call(&n.to_string(), "shell_command", json!({"command": format!("c{n}")}))
            .output(&n.to_string(), &**output)
    });
    let evidence = rollout.evidence();
    assert_eq!(
        rows(&evidence, "commands", ENDINGS),
        [
            "c0 | 2 | Exit code: 0",
            "c1 | 1 | no\n\"way\"",
            "c2 | 1 | no\n\"way\"",
            "c5 | null | something new"
        ]
    );
    assert_eq!(rows(&evidence, "refused", &["call", "by"]), ["c3 | client", "c4 | user"]);
}

#[test]
fn a_long_command_ends_in_a_later_poll_or_never() {
    let running = |session: u32, text: &str| {
        format!("Wall time: 1 seconds\nProcess running with session ID {session}\nOutput:\n{text}")
    };
    let evidence = Rollout::legacy()
        .call("a", "exec_command", json!({"cmd": "slow"}))
        .output("a", running(7, "one\n"))
        .call("b", "exec_command", json!({"cmd": "watch"}))
        .output("b", running(8, "on"))
        .call("c", "write_stdin", json!({"session_id": 7}))
        .output("c", "Wall time: 1 seconds\nProcess exited with code 4\nOutput:\ntwo")
        .evidence();
    assert_eq!(rows(&evidence, "commands", ENDINGS), ["slow | 4 | one\ntwo", "watch | null | on"]);
}

#[test]
fn a_direct_call_and_its_event_are_one_command() {
    let event = json!({"type": "CommandExecution", "id": "a", "command": ["bash", "-lc", "cat n.md"], "cwd": "file:///x/d%20%C3%A9", "aggregated_output": "whole", "exit_code": 0});
    let evidence = Rollout::paginated()
        .call("a", "exec_command", json!({"cmd": "cat n.md"}))
        .item(event)
        .output("a", "Exit code: 0\nOutput:\ncut")
        .evidence();
    assert_eq!(rows(&evidence, "commands", ENDINGS), ["cat n.md | 0 | whole"]);
    assert_eq!(rows(&evidence, "examined", &["path"]), ["/x/d é/n.md"]);
}

#[test]
fn a_patch_counts_as_far_as_it_was_written() {
    let heredoc = |body: &str, rest: &str| {
        format!("cd sub && apply_patch <<'EOF'\n{}\nEOF{rest}", patch(body))
    };
    let evidence = Rollout::legacy()
        .custom_call("1", "apply_patch", &patch("*** Update File: a.py\n*** Move to: b.py\n@@\n-x\n+y\n*** Delete File: c.py")).output("1", APPLIED)
        .custom_call("2", "apply_patch", &patch("*** Update File: refused.py\n@@\n-x\n+y")).output("2", "apply_patch verification failed: no")
        .custom_call("3", "apply_patch", &patch("*** Add File: early.py\n+x\n*** Add File: bad/x\n+x\n*** Add File: late.py\n+x"))
        .output("3", json!({"output": format!("Failed to write file {CWD}/bad/x\n"), "metadata": {"exit_code": 1}}).to_string())
        .run(&heredoc("*** Update File: a.py\n@@\n-x\n+y", ""), APPLIED, 0)
        .run(&heredoc("*** Add File: d.py\n+x", "\npytest"), "Success. Updated the following files:\nA d.py\n1 failed", 1)
        .evidence();
    assert_eq!(
        edits(&evidence),
        [
            "deleted a.py",
            "created b.py",
            "deleted c.py",
            "created early.py",
            "modified sub/a.py",
            "created sub/d.py"
        ]
    );
    assert_eq!(rows(&evidence, "commands", &["exit"]), ["1"]);
}

#[test]
fn a_fork_inherits_up_to_its_point_and_an_undo_keeps_what_ran() {
    let sandbox = Sandbox::new();
    let kept = Rollout::continuing(0, json!({"id": "t1"})).prompt("First");
    let base = json!({"thread_id": "t1", "end_ordinal_exclusive": kept.next_ordinal()});
    let packed =
        zstd::encode_all(kept.clone().prompt("Later").run("touch a", "", 0).text().as_bytes(), 0)
            .unwrap();
    sandbox.write("codex/archived_sessions/rollout-1-t1.jsonl.zst", packed);
    let prompts = |id: &str, name: &str| {
        let rollout =
            Rollout::continuing(kept.next_ordinal(), json!({"id": id, "history_base": base}))
                .prompt("Now");
        let log = rollout.save(&sandbox, &format!("codex/sessions/2026/03/02/{name}.jsonl"));
        rows(&sandbox.evidence(&log, &[]), "prompts", &["text", "rewound"])
    };
    assert_eq!(prompts("t2", "rollout-2-t2"), ["First | false", "Now | false"]);
    assert_eq!(prompts("t1", "rollout-3-t1_r1"), ["First | false", "Later | true", "Now | false"]);

    let rolled_back = Rollout::legacy()
        .prompt("A")
        .prompt("B")
        .event(json!({"type": "thread_rolled_back", "num_turns": 1}))
        .prompt("C");
    assert_eq!(rows(&rolled_back.evidence(), "prompts", &["rewound"]), ["false", "true", "false"]);
}

#[test]
fn a_subagent_adds_its_own_work_and_not_its_copy_of_the_parents() {
    let sandbox = Sandbox::new();
    let parent = Rollout::paginated()
        .prompt("Go")
        .run("parent", "", 0)
        .item(json!({"type": "SubAgentActivity", "agent_thread_id": "kid"}));
    let child = Rollout::continuing(0, json!({"id": "kid", "subagent_history_start_ordinal": 5}))
        .prompt("Go")
        .run("copied", "", 0);
    child.prompt("A task").run("child", "", 0).save(&sandbox, "rollout-2-kid.jsonl");
    let evidence =
        sandbox.evidence(&parent.save(&sandbox, "rollout-1-t-new.jsonl"), &["--include-subagents"]);
    assert_eq!(rows(&evidence, "commands", &["id", "command"]), ["C1 | parent", "A1.C1 | child"]);
    assert_eq!(rows(&evidence, "prompts", &["text"]), ["Go"]);
}

#[test]
fn outside_calls_answers_and_the_users_commands_count_once() {
    let typed = "<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 0\nOutput:\na\n</result>\n</user_shell_command>";
    let evidence = Rollout::paginated()
        .item(json!({"type": "WebSearch", "query": "rounding"}))
        .record("response_item", json!({"type": "web_search_call", "action": {"type": "search", "query": "rounding"}}))
        .call("m", "mcp__db__query", json!({"sql": "select 1"}))
        .item(json!({"type": "McpToolCall", "id": "m", "server": "db", "tool": "query"}))
        .output("m", "1")
        .call("q", "request_user_input", json!({"questions": [{"id": "db", "question": "Which db?"}]}))
        .output("q", r#"{"answers":{"db":{"answers":["SQLite"]}}}"#)
        .item(json!({"type": "CommandExecution", "id": "u", "source": "user_shell", "command": ["sh", "-c", "ls"], "exit_code": 0}))
        .message("user", typed)
        .evidence();
    assert_eq!(rows(&evidence, "external", &["tool"]), ["web_search", "mcp__db__query"]);
    assert_eq!(rows(&evidence, "answers", &["text"]), ["Q: Which db?\nA: SQLite"]);
    assert_eq!(rows(&evidence, "commands", &["command", "by_user"]), ["ls | true"]);
}

#[test]
fn a_log_written_twice_reads_as_once() {
    for start in [Rollout::legacy(), Rollout::paginated()] {
        let rollout = start.prompt("continue").run("ls", "", 0).prompt("continue");
        let sandbox = Sandbox::new();
        let doubled: String =
            rollout.text().lines().map(|line| format!("{line}\n{line}\n")).collect();
        for text in [rollout.text().repeat(2), doubled] {
            sandbox.write("twice.jsonl", text);
            let evidence = sandbox.evidence("twice.jsonl", &[]);
            assert_eq!(
                (rows(&evidence, "prompts", &["id"]), rows(&evidence, "commands", &["id"])),
                (vec!["P1".into(), "P2".into()], vec!["C1".into()])
            );
        }
    }
}

#[test]
fn a_setting_that_rejects_a_patch_is_not_the_user() {
    let body = patch("*** Delete File: a.py");
    let evidence = Rollout::legacy()
        .prompt("Go")
        .custom_call("1", "apply_patch", &body)
        .output("1", "patch rejected: outside the project; rejected by user approval settings")
        .custom_call("2", "apply_patch", &body)
        .output("2", "patch rejected by user")
        .evidence();
    assert_eq!(rows(&evidence, "refused", &["by"]), ["client", "user"]);
}

#[test]
fn a_poll_that_fails_takes_nothing_back_and_typing_into_a_shell_is_a_command() {
    let ended = |end: &str| format!("Wall time: 1 seconds\nProcess {end}\nOutput:\n");
    let evidence = Rollout::legacy()
        .call("a", "exec_command", json!({"cmd": "bash -i"}))
        .output("a", ended("running with session ID 5"))
        .call("b", "write_stdin", json!({"session_id": 5}))
        .output("b", "failed to parse function arguments: x")
        .call("c", "write_stdin", json!({"session_id": 5, "chars": "make\n"}))
        .output("c", ended("exited with code 1"))
        .evidence();
    assert_eq!(rows(&evidence, "commands", ENDINGS), ["bash -i | 1 | ", "make | null | "]);
}
