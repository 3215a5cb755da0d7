//! What is made of an agent's output: the answer, the summary and the transcript.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use regex::Regex;
use serde_json::{Value, json};

use super::{ask, field, with_agent};
use crate::sandbox::{Run, Sandbox, assert_has, assert_lacks, fake_token};
use crate::session::REASONING;

/// Asks an agent that prints `output`.
fn hear(mode: &str, output: &str) -> (Sandbox, Run) {
    let sandbox =
        with_agent(json!({"outputMode": mode, "sessionIdRegex": "^id: (.+)$"}), "cat said");
    sandbox.write("said", output);
    let run = ask(&sandbox, &["t"]).exits(0);
    (sandbox, run)
}

fn answer(mode: &str, output: &str) -> String {
    let (sandbox, run) = hear(mode, output);
    sandbox.read(field(&run, "output_path"))
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

fn completed(item: Value) -> Value {
    json!({"type": "item.completed", "item": item})
}

fn transcript(sandbox: &Sandbox, run: &Run) -> Vec<Value> {
    let text = sandbox.read(field(run, "transcript_path"));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// All that a run printed and saved.
fn everything(sandbox: &Sandbox, run: &Run) -> String {
    let saved = ["output_path", "transcript_path"].map(|name| sandbox.read(field(run, name)));
    [run.stdout.clone(), run.stderr.clone(), saved.concat()].concat()
}

#[test]
fn standard_output_has_these_lines_and_no_others() {
    let (sandbox, run) = hear("text", "\nid: s-1\r\n\n    indented\n}\n}\n\n");
    let (output, said) = (field(&run, "output_path"), "id: s-1\n\n    indented\n}\n}\n");
    let transcript = output.replace(".md", ".jsonl");
    assert_eq!(
        run.stdout,
        format!(
            "session_id=s-1\noutput_path={output}\ntranscript_path={transcript}\n<summary>\n{said}</summary>\n"
        )
    );
    assert!(Regex::new(r"/run/\d{8}-\d{6}-mock-[0-9a-f]{8}\.md$").unwrap().is_match(output));
    assert_eq!(sandbox.read(output), said);
    assert_has(&run.stderr, "[mock]     indented\n");
    for path in [output, &transcript, "run/sessions.json"] {
        assert_eq!(fs::metadata(sandbox.path(path)).unwrap().permissions().mode() & 0o777, 0o600);
    }

    let run = ask(&sandbox, &["t", "--no-summary", "--no-session", "-o", "new/a.jsonl"]).exits(0);
    let new = sandbox.path("new").display().to_string();
    assert_eq!(
        run.stdout,
        format!(
            "session_id=s-1\noutput_path={new}/a.jsonl\ntranscript_path={new}/a.transcript.jsonl\n"
        )
    );
    assert_eq!(sandbox.read("new/a.jsonl"), said);
}

#[test]
fn silence_leaves_no_transcript() {
    let (sandbox, run) = hear("json", "");
    assert_eq!(sandbox.read(field(&run, "output_path")), "(no response from mock)\n");
    assert_lacks(&run.stdout, "transcript_path");
    assert_eq!(fs::read_dir(sandbox.path("run")).unwrap().count(), 1);
}

#[test]
fn generic_json_gives_its_strings_parents_first_and_once() {
    let event = json!({
        "inner": [{"text": "third", "thread_id": "t"}, {"text": "}\n\n}", "sessionID": "s"}],
        "message": "second", "output": "", "result": "}\n\n}", "other": "no",
        "permission_denials": [{"tool_input": {"content": "never written"}}],
    });
    for output in
        [format!("{event}"), format!("{event:#}"), format!("[INFO] up\n[\n{event:#}]\nbye\n")]
    {
        let (sandbox, run) = hear("generic-json", &output);
        assert_eq!(sandbox.read(field(&run, "output_path")), "}\n\n}\nsecond\nthird\n");
        assert_eq!(field(&run, "session_id"), "s");
        assert_eq!(transcript(&sandbox, &run).len(), output.lines().count());
        assert_has(&run.stderr, "refused 1 tool call");
    }
    let (_, run) = hear("json", &format!("id: by-pattern\n{}\n{{\"n\": 1}}\n", "x".repeat(200)));
    assert_eq!(field(&run, "session_id"), "by-pattern");
    assert_eq!(run.stderr, format!("[mock] id: by-pattern\n[mock] {}\n", "x".repeat(120)));
    assert_has(&run.stdout, "{\"n\": 1}\n</summary>");
    assert_lacks(
        &hear("json", r#"{"session_id": "--flag", "sessionId": "a\nb"}"#).1.stdout,
        "session_id=",
    );
}

#[test]
fn codex_json_gives_messages_and_commands() {
    let command = json!({"type": "command_execution", "command": "/bin/zsh -lc ls", "aggregated_output": "a\n"});
    let long = json!({"command": format!("/bin/bash -c {}", "c".repeat(300))}).to_string();
    let (sandbox, run) = hear(
        "codex-json",
        &lines(&[
            json!({"type": "thread.started", "thread_id": "t-1", "session_id": "no"}),
            json!({"type": "item.started", "item": command}),
            completed(command.clone()),
            completed(command),
            completed(
                json!({"type": "tool_call", "name": "shell", "arguments": long, "output": "é".repeat(600)}),
            ),
            completed(json!({"type": "agent_message", "text": "Done."})),
        ]),
    );
    assert_eq!(
        sandbox.read(field(&run, "output_path")),
        format!(
            "### Shell: `ls`\na\n### Shell: `{}`\n{}\nDone.\n",
            "c".repeat(200),
            "é".repeat(500)
        )
    );
    assert_eq!((field(&run, "session_id"), &*run.stderr), ("t-1", "[mock] $ ls\n[mock] Done.\n"));
    assert_eq!(transcript(&sandbox, &run)[1]["type"], "item.started");
}

#[test]
fn a_long_summary_is_cut_and_keeps_the_last_message() {
    assert_lacks(&hear("text", &"é".repeat(4000)).1.stdout, "truncated");
    let (sandbox, run) = hear("text", &"é".repeat(4001));
    assert_has(
        &run.stdout,
        &format!("<summary>\n{}\n...(truncated)\n</summary>", "é".repeat(4000)),
    );
    assert_eq!(sandbox.read(field(&run, "output_path")).chars().count(), 4002);

    let shell = |n| json!({"type": "command_execution", "command": format!("ls {n}"), "aggregated_output": "o".repeat(500)});
    let mut events: Vec<_> = (0..10).map(shell).map(completed).collect();
    events.push(completed(json!({"type": "agent_message", "text": "The point."})));
    assert_has(
        &hear("codex-json", &lines(&events)).1.stdout,
        "The point.\n...(truncated)\n</summary>",
    );
}

#[test]
fn the_transcript_has_lines_in_order_each_with_its_time() {
    let sandbox = with_agent(
        json!({}),
        r"echo first >&2; until [ -e go ]; do sleep 0.05; done; printf 'second\r\n\377'",
    );
    let mut command = sandbox.command(&["ask", "t", "-o", "a.md"]);
    let mut casefile = command
        .stdout(std::process::Stdio::null())
        .stderr(fs::File::create(sandbox.path("err")).unwrap())
        .spawn()
        .unwrap();
    super::child::eventually(|| sandbox.read("err") == "first\n");
    sandbox.write("go", "");
    assert!(casefile.wait().unwrap().success());
    let text = sandbox.read("a.jsonl");
    let time = Regex::new(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z").unwrap();
    let entry = |kind, text| format!("{{\"ts\":\"\",\"type\":\"{kind}\",\"text\":\"{text}\"}}\n");
    let expected =
        [entry("stderr", "first"), entry("stdout", "second"), entry("stdout", "\u{fffd}")];
    assert_eq!(time.replace_all(&text, ""), expected.concat());
    let times: Vec<_> = time.find_iter(&text).map(|time| time.as_str()).collect();
    assert!(times[0] < times[1]);
}

#[test]
fn reasoning_is_neither_shown_nor_saved() {
    let blocks =
        json!([{"type": "thinking", "thinking": REASONING}, {"type": "text", "text": "Said."}]);
    let message = json!({"message": {"content": blocks, "reasoning_content": REASONING}});
    let said = completed(json!({"type": "agent_message", "text": "Said."}));
    let thought = completed(json!({"type": "reasoning", "text": REASONING}));
    let part = json!({"type": "reasoning", "part": {"type": "reasoning", "text": REASONING}});
    for (mode, output) in [
        ("json", lines(&[part, message.clone()])),
        ("json", format!("{message:#}")),
        ("codex-json", lines(&[thought.clone(), said.clone()])),
        ("codex-json", format!("{said}\n{}", thought.to_string().trim_end_matches('}'))),
        ("json", format!("{said}\n{}", format!("{thought:#}").trim_end_matches('}'))),
    ] {
        let (sandbox, run) = hear(mode, &output);
        assert_has(&run.stdout, "<summary>\nSaid.\n</summary>");
        assert_lacks(&everything(&sandbox, &run), REASONING);
    }
}

#[test]
fn secrets_are_masked_before_any_cut() {
    let token = fake_token();
    let output = format!("{} {token}", "x".repeat(470));
    let shell = completed(
        json!({"type": "command_execution", "command": "env", "aggregated_output": output}),
    );
    for (mode, output) in [
        ("text", format!("{} {token}\x1b[2J", "x".repeat(90))),
        ("json", json!({"result": format!("key:\n{token}\x1b[2J")}).to_string()),
        ("codex-json", shell.to_string()),
    ] {
        let (sandbox, run) = hear(mode, &output);
        assert_lacks(&everything(&sandbox, &run), &token[4..16]);
        assert_lacks(&everything(&sandbox, &run), "\x1b");
    }
    assert_has(&answer("text", &format!("Use {token} here")), " here\n");
}

#[test]
fn a_private_key_that_comes_line_by_line_is_masked() {
    let (label, body) =
        (["PRIVATE", "KEY"].join(" "), "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC".repeat(2));
    let script = format!(
        "for line in '-----BEGIN {label}-----' {body} {body} '-----END {label}-----'; do echo \"$line\"; sleep 0.1; done"
    );
    let sandbox = with_agent(json!({}), &script);
    assert_lacks(&everything(&sandbox, &ask(&sandbox, &["t"]).exits(0)), &body[..20]);
}
