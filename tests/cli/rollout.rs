//! Writes Codex rollouts, one record at a time.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub const CWD: &str = "/home/dev/inn";

#[derive(Clone)]
pub struct Rollout {
    records: Vec<Value>,
    /// The ordinal of the first record, in a paginated log.
    first_ordinal: Option<usize>,
}

impl Rollout {
    /// Up to 0.144: no ordinals, and no events for commands.
    pub fn legacy() -> Self {
        Self { records: Vec::new(), first_ordinal: None }
            .record("session_meta", json!({"id": "t-old", "cwd": CWD, "cli_version": "0.130.0"}))
    }

    pub fn paginated() -> Self {
        Self::continuing(0, json!({"id": "t-new"}))
    }

    /// A paginated log with these fields in its first record.
    pub fn continuing(first_ordinal: usize, mut meta: Value) -> Self {
        (meta["cwd"], meta["cli_version"]) = (json!(CWD), json!("0.177.3"));
        Self { records: Vec::new(), first_ordinal: Some(first_ordinal) }
            .record("session_meta", meta)
    }

    pub fn next_ordinal(&self) -> usize {
        self.first_ordinal.unwrap_or_default() + self.records.len()
    }

    pub fn record(mut self, kind: &str, payload: Value) -> Self {
        let n = self.next_ordinal();
        let mut record =
            json!({"timestamp": format!("2026-03-02T09:{:02}:{:02}.000Z", n / 60, n % 60)});
        if self.first_ordinal.is_some() {
            record["ordinal"] = json!(n);
        }
        (record["type"], record["payload"]) = (json!(kind), payload);
        self.records.push(record);
        self
    }

    pub fn event(self, payload: Value) -> Self {
        self.record("event_msg", payload)
    }

    pub fn item(self, item: Value) -> Self {
        self.event(json!({"type": "item_completed", "item": item}))
    }

    pub fn message(self, role: &str, text: &str) -> Self {
        self.record("response_item", json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}))
    }

    pub fn prompt(self, text: &str) -> Self {
        match self.first_ordinal {
            Some(_) => self
                .message("user", text)
                .item(json!({"type": "UserMessage", "content": [{"type": "text", "text": text}]})),
            None => {
                self.message("user", text).event(json!({"type": "user_message", "message": text}))
            }
        }
    }

    pub fn call(self, id: &str, name: &str, arguments: Value) -> Self {
        self.record("response_item", json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()}))
    }

    pub fn custom_call(self, id: &str, name: &str, input: &str) -> Self {
        self.record(
            "response_item",
            json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": input}),
        )
    }

    pub fn output(self, id: &str, output: impl Into<Value>) -> Self {
        self.record(
            "response_item",
            json!({"type": "function_call_output", "call_id": id, "output": output.into()}),
        )
    }

    /// A direct call of `exec_command` that ends at once.
    pub fn run(self, line: &str, output: &str, exit: i32) -> Self {
        let id = format!("call_{}_{line}", self.next_ordinal());
        let wrapped = format!(
            "Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code {exit}\nOutput:\n{output}"
        );
        self.call(&id, "exec_command", json!({"cmd": line})).output(&id, wrapped)
    }

    pub fn executed(self, line: &str, output: &str, exit: i32) -> Self {
        let n = self.next_ordinal();
        self.item(json!({
            "type": "CommandExecution", "id": format!("exec-{n}"), "process_id": n.to_string(), "cwd": format!("file://{CWD}"),
            "command": ["/bin/bash", "-lc", line], "aggregated_output": output, "exit_code": exit,
        }))
    }

    pub fn script_output(self, id: &str, state: &str, printed: &[&str]) -> Self {
        let header = format!("Script {state}\nWall time 0.1 seconds\nOutput:\n");
        let blocks = std::iter::once(&*header).chain(printed.iter().copied());
        self.output(
            id,
            blocks.map(|text| json!({"type": "input_text", "text": text})).collect::<Value>(),
        )
    }

    pub fn text(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }

    pub fn save(&self, sandbox: &Sandbox, name: &str) -> String {
        sandbox.write(name, self.text()).display().to_string()
    }

    pub fn evidence(&self) -> Value {
        let sandbox = Sandbox::new();
        sandbox.evidence(&self.save(&sandbox, "rollout.jsonl"), &["--include-subagents"])
    }
}
