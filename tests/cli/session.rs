//! Writes Claude Code logs, one step at a time.

use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Stands in every thinking block, so that a test can look for a leak.
pub const REASONING: &str = "PRIVATE_REASONING";

#[derive(Clone)]
pub struct Session {
    cwd: String,
    pub records: Vec<Value>,
}

impl Session {
    /// A session in a folder that does not exist on this machine.
    pub fn new() -> Self {
        Self::within("/home/dev/inn")
    }

    pub fn within(cwd: impl AsRef<Path>) -> Self {
        Self { cwd: cwd.as_ref().display().to_string(), records: Vec::new() }
    }

    /// Appends a record, with `fields` laid over the usual envelope.
    pub fn record(mut self, fields: Value) -> Self {
        let n = self.records.len();
        let mut record = json!({
            "parentUuid": self.records.last().map(|last| &last["uuid"]),
            "isSidechain": false,
            "uuid": format!("7d1c0000-0000-4000-8000-{n:012}"),
            "timestamp": format!("2026-03-02T{:02}:{:02}:{:02}.000Z", 9 + n / 3600, n / 60 % 60, n % 60),
            "cwd": self.cwd,
            "sessionId": "5e551011-0000-4000-8000-000000000001",
            "version": "2.1.358",
        });
        record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.records.push(record);
        self
    }

    pub fn message(self, role: &str, content: Value) -> Self {
        self.record(json!({"type": role, "message": {"role": role, "content": content}}))
    }

    pub fn prompt(self, text: &str) -> Self {
        let thought = json!([{"type": "thinking", "thinking": REASONING, "signature": "c2ln"}]);
        self.message("user", json!(text)).message("assistant", thought)
    }

    pub fn say(self, text: &str) -> Self {
        self.message("assistant", json!([{"type": "text", "text": text}]))
    }

    /// A tool call and its result. A string for `detail` marks an error, as in real logs.
    pub fn tool(self, name: &str, input: Value, content: &str, detail: Value) -> Self {
        let id = format!("toolu_{:06}", self.records.len());
        let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        let result = json!({
            "type": "tool_result", "tool_use_id": id, "content": content, "is_error": detail.is_string(),
        });
        self.message("assistant", json!([call])).record(json!({
            "type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": detail,
        }))
    }

    pub fn run(self, command: &str, output: &str, exit: i32) -> Self {
        let input = json!({"command": command});
        if exit == 0 {
            let detail = json!({"stdout": output, "stderr": "", "interrupted": false});
            return self.tool("Bash", input, output, detail);
        }
        let content = format!("Exit code {exit}\n{output}");
        self.tool("Bash", input, &content, json!(format!("Error: {content}")))
    }

    pub fn edit(self, name: &str, old: &str, new: &str) -> Self {
        let path = Path::new(&self.cwd).join(name);
        let input = json!({"file_path": path, "old_string": old, "new_string": new});
        self.tool("Edit", input, "The file has been updated.", json!({"filePath": path}))
    }

    pub fn refuse(self, command: &str, reason: &str) -> Self {
        let content =
            format!("The user doesn't want to proceed. To go on, the user said:\n{reason}");
        self.tool("Bash", json!({"command": command}), &content, json!(format!("Error: {content}")))
    }

    pub fn text(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }

    /// Writes the log and returns its absolute path.
    pub fn save(&self, sandbox: &Sandbox, name: &str) -> String {
        sandbox.write(name, self.text()).display().to_string()
    }
}

impl Session {
    /// The JSON bundle of this session alone, with its subagents shown.
    pub fn evidence(&self) -> Value {
        let sandbox = Sandbox::new();
        sandbox.evidence(&self.save(&sandbox, "log.jsonl"), &["--include-subagents"])
    }

    /// The same records as a subagent writes them, `seconds` after the start.
    pub fn into_sidechain(mut self, tag: &str, seconds: usize) -> Self {
        for (n, record) in self.records.iter_mut().enumerate() {
            let renamed = record.to_string().replace("7d1c0000", tag).replace("toolu_", tag);
            *record = serde_json::from_str(&renamed).unwrap();
            record["isSidechain"] = json!(true);
            record["timestamp"] = json!(format!("2026-03-02T09:00:{seconds:02}.{:03}Z", n + 1));
        }
        self
    }
}
