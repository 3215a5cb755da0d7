//! What is extracted from the scripts of Codex's code mode.

use serde_json::json;

use crate::codex::ENDINGS;
use crate::rollout::{CWD, Rollout};
use crate::sandbox::{Sandbox, assert_has, rows};

fn printed(exit: i32, output: &str) -> String {
    json!({"chunk_id": "a1", "wall_time_seconds": 0.1, "exit_code": exit, "output": output})
        .to_string()
}

#[test]
fn code_mode_believes_events_over_the_script() {
    let script = r#"for (const f of fs) await tools.exec_command({cmd: `cat ${f}`});
        const r = await tools.exec_command({cmd: "pytest"}); if (!r.exit_code) await tools.exec_command({cmd: "deploy"});"#;
    let evidence = Rollout::paginated()
        .custom_call("s", "exec", script)
        .executed("cat a", "A", 0)
        .executed("cat b", "B", 0)
        .executed("pytest", "F", 1)
        .script_output("s", "completed", &[])
        .evidence();
    assert_eq!(
        rows(&evidence, "commands", ENDINGS),
        ["cat a | 0 | A", "cat b | 0 | B", "pytest | 1 | F"]
    );
}

#[test]
fn code_mode_does_not_lose_a_failure_that_has_no_event() {
    let script = r#"text(await tools.exec_command({cmd: "ls"})); text(await tools.exec_command({cmd: "pytest"}));"#;
    let evidence = Rollout::paginated()
        .custom_call("s", "exec", script)
        .executed("ls", "a", 0)
        .script_output("s", "completed", &[&printed(0, "a"), &printed(1, "permission denied")])
        .custom_call("t", "exec", "text(await tools.exec_command({cmd: 'make ' + target}));")
        .script_output("t", "completed", &[&printed(2, "denied")])
        .evidence();
    assert_eq!(
        rows(&evidence, "commands", ENDINGS),
        [
            "ls | 0 | a",
            "pytest | 1 | permission denied",
            "# a command that a script built at run time | 2 | denied"
        ]
    );
}

#[test]
fn code_mode_without_events_says_what_it_cannot_know() {
    let evidence = Rollout::legacy()
        .custom_call("s", "exec", r#"text((await tools.exec_command({cmd: "pytest"})).output); if (x) tools.exec_command({cmd: "rm a"})"#)
        .script_output("s", "completed", &["1 failed"])
        .custom_call("t", "exec", r#"text(await tools.exec_command({cmd: "slow"}))"#)
        .script_output("t", "running with cell ID 4", &[])
        .call("w", "wait", json!({"cell_id": "4"}))
        .script_output("w", "completed", &[&printed(0, "ok")])
        .evidence();
    assert_eq!(rows(&evidence, "commands", ENDINGS), ["pytest | null | 1 failed", "slow | 0 | ok"]);
    assert_has(&evidence["source"]["notes"].to_string(), "may have run commands");
}

#[test]
fn only_a_later_script_can_have_mended_a_failure_unseen() {
    let unseen = |log: Rollout| {
        let script = "for (const cmd of lines) await tools.exec_command({cmd})";
        log.custom_call("s", "exec", script).script_output("s", "completed", &[])
    };
    let (start, fail) =
        (|| Rollout::legacy().prompt("Go"), |log: Rollout| log.run("pytest", "", 1));
    assert_eq!(rows(&fail(unseen(start())).evidence(), "findings", &["rule"]), ["last-run-failed"]);
    assert_eq!(rows(&unseen(fail(start())).evidence(), "findings", &["rule"]), [""; 0]);
}

/// A log in which scripts start `line` and poll it, each printing these blocks.
fn polled(line: &str, prints: &[&[&str]]) -> Rollout {
    let start = format!("const r = await tools.exec_command({{cmd: '{line}'}});");
    let poll = r#"const r = await tools.write_stdin({session_id: 7, chars: "ls\n"});"#;
    prints.iter().enumerate().fold(Rollout::legacy(), |log, (number, blocks)| {
        let (id, script) = (number.to_string(), if number == 0 { &start } else { poll });
        log.custom_call(&id, "exec", script).script_output(&id, "completed", blocks)
    })
}

#[test]
fn a_long_command_is_followed_however_its_script_prints() {
    let running = r#"{"wall_time_seconds":1,"session_id":7}"#;
    let failed = r#"{"wall_time_seconds":1,"exit_code":2}"#;
    let cut = format!(
        "Warning: truncated output (original token count: 9)\nTotal output lines: 1\n\n{}",
        printed(2, "b\n")
    );
    let prints: [&[&[&str]]; 4] = [
        &[&["a\n", "SESSION_ID=7", "EXIT=undefined"], &["b\n", "EXIT=2"]],
        &[&["", "session: 7"], &["a\n", "session: 7"], &["b\n", "exit code 2", "session: null"]],
        &[&[running, "a\n"], &["b\n", failed]],
        &[&[running, "a\n"], &[&cut]],
    ];
    for prints in prints {
        let evidence = polled("pytest", prints).evidence();
        assert_eq!(rows(&evidence, "commands", &["exit"]), ["2"], "{prints:?}");
        assert_eq!(evidence["commands"][0]["output"].as_str().unwrap().trim_end(), "a\nb");
    }
}

#[test]
fn what_a_command_prints_is_no_label_of_its_scripts() {
    for output in ["exit=1\n", "session 7 has ended", "exit now"] {
        let evidence = polled("./check", &[&[output], &["later"]]).evidence();
        let wanted = format!("./check | null | {}", output.trim_end());
        assert_eq!(rows(&evidence, "commands", ENDINGS), [wanted]);
    }
}

#[test]
fn a_shell_that_is_known_by_a_label_moves_no_id() {
    let log = polled("bash", &[&["SESSION_ID=7"], &["a.py"]]).run("pytest", "", 0);
    assert_eq!(rows(&log.evidence(), "commands", &["id", "output"]), ["C1 | a.py", "C2 | "]);
}

#[test]
fn a_page_tells_once_of_notes_that_differ_only_in_their_line() {
    let script = r#"if (x) tools.exec_command({cmd: "rm a"})"#;
    let log = Rollout::legacy()
        .prompt("Tidy up")
        .custom_call("s", "exec", script)
        .script_output("s", "completed", &[])
        .custom_call("t", "exec", script)
        .script_output("t", "completed", &[]);
    let sandbox = Sandbox::new();
    assert_has(&sandbox.page(&log.save(&sandbox, "log.jsonl"), &[]), "(and 1 more like it)");
    assert_eq!(log.evidence()["source"]["notes"].as_array().unwrap().len(), 2);
}

#[test]
fn a_test_after_a_patch_in_the_same_script_is_not_stale() {
    let script = r#"await tools.apply_patch(p); text(await tools.exec_command({cmd: "pytest"}));"#;
    let changes = json!({format!("{CWD}/a.py"): {"type": "update", "unified_diff": "@@\n-x\n+y"}});
    let patched =
        json!({"type": "FileChange", "id": "exec-1", "status": "completed", "changes": changes});
    let start = Rollout::paginated().prompt("Go").custom_call("s", "exec", script).item(patched);
    for rollout in [start.clone().executed("pytest", "1 passed", 0), start] {
        let sandbox = Sandbox::new();
        let rollout = rollout.script_output("s", "completed", &[&printed(0, "1 passed")]);
        let page = sandbox.page(&rollout.save(&sandbox, "log.jsonl"), &[]);
        assert_has(&page, "- **E1** edited `a.py`\n- **C1** exit 0");
        assert_has(&page, "Findings: none.");
    }
}

#[test]
fn an_outside_call_and_its_event_are_one_with_the_events_answer() {
    let event = |tool: &str| {
        let call = json!({"server": "inn", "tool": tool, "arguments": {"room": 4}});
        json!({"type": "mcp_tool_call_end", "invocation": call, "result": {"Err": "full"}})
    };
    for (tool, next_id) in [("book-room", "X2"), ("book.room", "X3")] {
        let evidence = Rollout::legacy()
            .prompt("Book a room")
            .custom_call("s", "exec", "await tools.mcp__inn__book_room({room: 4})")
            .event(event(tool))
            .script_output("s", "completed", &[])
            .event(event("pay"))
            .evidence();
        assert_eq!(
            rows(&evidence, "external", &["id", "tool", "failed"]),
            [
                "X1 | mcp__inn__book_room | true".to_owned(),
                format!("{next_id} | mcp__inn__pay | true")
            ]
        );
    }
}
