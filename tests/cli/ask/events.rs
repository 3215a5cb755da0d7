//! The clients whose entries say what to take from their events, and that start outside the project.

use serde_json::{Value, json};

use super::{ask, child, command_line, field};
use crate::sandbox::{Sandbox, assert_has, assert_lacks, fake_token};
use crate::session::REASONING;

fn will_print(sandbox: &Sandbox, client: &str, events: &[Value]) {
    sandbox.write("said", events.iter().map(|event| format!("{event}\n")).collect::<String>());
    child::install(sandbox, client, r#"pwd > "$HOME/cwd"; cat "$HOME/said""#);
}

/// Each client's way to give its id, to use a tool, to answer in two pieces and to fail.
fn streams(first: &str, second: &str) -> [(&'static str, Vec<Value>, Value); 3] {
    let (whole, other) = (format!("{first}{second}"), json!({"session_id": "another"}));
    let gemini =
        |text| json!({"type": "message", "role": "assistant", "content": text, "delta": true});
    let thought = json!({"type": "thinking", "thinking": REASONING});
    let said = json!({"role": "assistant", "content": [thought, {"type": "text", "text": whole}]});
    let failed = json!({"role": "assistant", "content": [], "stopReason": "error", "errorMessage": "No quota"});
    [
        (
            "gemini",
            vec![
                json!({"type": "init", "session_id": "s-1"}),
                json!({"type": "message", "role": "user", "content": "t"}),
                json!({"type": "tool_use", "parameters": other}),
                gemini(first),
                gemini(second),
            ],
            json!({"type": "result", "status": "error", "error": {"message": "No quota"}}),
        ),
        (
            "copilot",
            vec![
                json!({"type": "tool.execution_start", "data": {"arguments": other}}),
                json!({"type": "assistant.reasoning", "data": {"content": REASONING}}),
                json!({"type": "assistant.message_delta", "data": {"deltaContent": second}}),
                json!({"type": "assistant.message", "data": {"content": whole, "reasoningText": REASONING}}),
                json!({"type": "result", "sessionId": "s-1"}),
            ],
            json!({"type": "session.error", "data": {"message": "No quota"}}),
        ),
        (
            "pi",
            vec![
                json!({"type": "session", "id": "s-1"}),
                json!({"type": "message_end", "message": failed}),
                json!({"type": "message_update", "assistantMessageEvent": {"delta": REASONING}}),
                json!({"type": "tool_execution_start", "args": other}),
                json!({"type": "message_end", "message": said}),
                json!({"type": "agent_end", "messages": [said]}),
            ],
            json!({"type": "message_end", "message": failed}),
        ),
    ]
}

#[test]
fn the_answer_the_id_and_an_error_are_found_and_no_reasoning_or_half_secret_is_kept() {
    let token = fake_token();
    let (first, second) = (format!("Nine rooms. Use {}", &token[..9]), &token[9..]);
    for (client, mut events, failure) in streams(&first, second) {
        let sandbox = Sandbox::new();
        will_print(&sandbox, client, &events);
        let run = ask(&sandbox, &["t"]).exits(0);
        assert_has(&run.stdout, "<summary>\nNine rooms. Use «redacted:github-token-1»\n</summary>");
        assert_eq!(field(&run, "session_id"), "s-1");
        let transcript = sandbox.read(field(&run, "transcript_path"));
        assert_has(&transcript, "another");
        [REASONING, second].iter().for_each(|text| assert_lacks(&transcript, text));

        events.push(failure);
        will_print(&sandbox, client, &events);
        assert_has(&ask(&sandbox, &["t"]).exits(1).stderr, "reported an error: No quota");
        assert_has(&child::arguments(&sandbox).join(" "), "s-1");
    }
}

#[test]
fn a_read_only_agent_starts_outside_the_project_and_resumes_no_stranger() {
    for client in ["gemini", "opencode", "copilot", "pi"] {
        let sandbox = Sandbox::new();
        sandbox.repo("inn", &[]);
        will_print(&sandbox, client, &[]);
        let call = ["t", "-a", client, "-w", "inn", "--read-only"];
        let words = command_line(&sandbox, &call);
        assert!(sandbox.read("cwd").ends_with(&format!("/casefile/read-only/{client}\n")));
        assert_has(&sandbox.read("stdin"), &format!("is {}.", sandbox.path("inn").display()));
        assert_eq!(words.contains("--include-directories=~/inn"), client == "gemini");
        assert_lacks(&words, "--settings");

        let run = ask(&sandbox, &[&call[..], &["--session", "9"]].concat()).exits(1);
        assert_has(&run.stderr, "not be read-only");
        ask(&sandbox, &call[..5]).exits(0);
        assert!(sandbox.read("cwd").ends_with("/inn\n"));
        assert_eq!(sandbox.read("stdin"), "t");
    }
}
