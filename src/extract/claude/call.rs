//! Tool calls.

use std::sync::Arc;

use crate::diff::Hunks;
use crate::extract::command_line::{CommandLine, Key, key_of};
use crate::extract::jsonl::{Json, Reading};
use crate::extract::mcp::{self, Deed};
use crate::extract::paths::resolve;
use crate::trace::{RequestForm, Text};

pub(super) enum Call {
    Shell(CommandLine),
    /// A command in the background, whose lines come as notices.
    Monitor(CommandLine),
    /// Words for the user.
    Message(Text),
    Edit {
        path: Arc<str>,
        form: RequestForm,
        text: Text,
    },
    Read {
        path: Arc<str>,
    },
    Lookup {
        tool: Arc<str>,
        request: Text,
        deed: Option<Box<Deed>>,
    },
    /// Asks after a background task.
    Poll {
        task: Key,
    },
    Stop {
        task: Key,
    },
    Question,
    /// Asks the user to approve it.
    Plan {
        text: Text,
        draft: Option<Arc<str>>,
    },
    /// Of interest only if the user refuses it.
    Other {
        tool: Text,
    },
}

pub(super) fn read(block: Json, cwd: &str, reading: &mut Reading) -> Call {
    let (name, input) = (block.text("name"), block.get("input"));
    let path =
        input.first_text(&["file_path", "notebook_path", "path"]).map(|path| resolve(cwd, path));
    let task = || key_of(input.first_text(&["task_id", "shell_id", "bash_id"]).unwrap_or_default());
    match (name, path) {
        ("Bash" | "PowerShell", _) if !input.text("command").is_empty() => {
            Call::Shell(reading.command_line(input.text("command")))
        }
        ("Monitor", _) if !input.text("command").is_empty() => {
            Call::Monitor(reading.command_line(input.text("command")))
        }
        ("SendUserMessage" | "Brief", _) => {
            Call::Message(reading.keep(|| input.text("message").trim()))
        }
        ("Write", Some(path)) => Call::Edit {
            path,
            form: RequestForm::WholeFile,
            text: reading.keep(|| input.text("content")),
        },
        ("Edit" | "MultiEdit" | "NotebookEdit", Some(path)) => Call::Edit {
            path,
            form: RequestForm::Replacements,
            text: reading.keep(|| requested_change(input)),
        },
        ("Read" | "NotebookRead" | "Grep", Some(path)) => Call::Read { path },
        ("BashOutput" | "TaskOutput", _) => Call::Poll { task: task() },
        ("KillShell" | "KillBash" | "TaskStop", _) => Call::Stop { task: task() },
        ("ExitPlanMode" | "exit_plan_mode", _) => {
            let draft = input.first_text(&["planFilePath"]).map(|path| resolve(cwd, path));
            Call::Plan { text: reading.keep(|| input.text("plan")), draft }
        }
        ("AskUserQuestion", _) => Call::Question,
        _ if matches!(name, "WebFetch" | "WebSearch" | "ReadMcpResourceTool")
            || name.starts_with("mcp__") =>
        {
            let request = reading.keep(|| {
                let plain = input.first_text(&["url", "query"]).filter(|_| name.starts_with("Web"));
                plain.map_or_else(|| input.spelt_out(), str::to_owned)
            });
            Call::Lookup { tool: name.into(), request, deed: mcp::deed(name, input, reading) }
        }
        _ => Call::Other { tool: reading.keep(|| name) },
    }
}

fn requested_change(input: Json) -> String {
    if let Some(cell) = input.first_text(&["new_source"]) {
        // As the client writes it into the notebook.
        return Hunks::between("", &format!(r#"   "source": {}"#, serde_json::json!(cell))).into();
    }
    let edits = std::iter::once(input)
        .chain(input.get("edits").items())
        .filter(|edit| edit.get("old_string").exists());
    edits
        .map(|edit| Hunks::between(edit.text("old_string"), edit.text("new_string")))
        .map(String::from)
        .collect()
}
