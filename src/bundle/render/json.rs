//! The bundle as JSON. Its fields are a promise: more may come, and none goes.

use serde_json::{Value, json};

use super::{glance, markdown};
use crate::bundle::select::*;
use crate::bundle::{Bundle, Written};
use crate::origin::{Counts, Span};
use crate::redact;
use crate::trace::{Outcome, PromptKind, Step};

/// The version of this form. The marker has its own.
const FORMAT: u32 = 1;

/// The most bytes of a prompt, statement or diff, and of a command or its output.
const TEXT: usize = 64_000;
const OUTPUT: usize = 8_000;

pub(super) fn write(Bundle { evidence, options, .. }: &Bundle, unshown: &UnshownTexts) -> Written {
    let limits = Limits { items: usize::MAX, text: TEXT, output: OUTPUT, is_page: false };
    let selection = Selection::of(evidence, options, limits, Paths::absolute(evidence), unshown);
    let writer = Writer(&selection);
    let (answers, prompts): (Vec<_>, Vec<_>) =
        selection.prompts.items.iter().partition(|it| it.kind == PromptKind::Answer);
    let changes = &selection.changes;
    let edited = changes.files.iter().filter(|file| !file.ids.is_empty());

    // Each item is written as soon as it is built, on a line of its own.
    let mut text = format!("{{\n  \"format\": {FORMAT},\n  \"source\": {}", writer.source());
    let mut list = |name: &str, items: &mut dyn Iterator<Item = Value>| {
        text += &format!(",\n  \"{name}\": [");
        for (index, item) in items.enumerate() {
            text += &format!("{}\n    {item}", if index > 0 { "," } else { "" });
        }
        text += if text.ends_with('[') { "]" } else { "\n  ]" };
    };
    list("sessions", &mut selection.sessions.iter().map(|session| writer.session(session)));
    list("findings", &mut selection.findings.iter().map(|found| writer.finding(found)));
    list("tests", &mut selection.proof.tests.iter().map(|test| writer.test(test)));
    list("prompts", &mut prompts.into_iter().map(|prompt| writer.prompt(prompt)));
    list("answers", &mut answers.into_iter().map(|answer| writer.message(answer)));
    list("refused", &mut selection.refusals.items.iter().map(|refusal| writer.refusal(refusal)));
    list("commands", &mut selection.commands.iter().map(|command| writer.command(command)));
    list("examined", &mut selection.examined.items.iter().map(|&path| writer.examined(path)));
    list("external", &mut selection.lookups.items.iter().map(|lookup| writer.lookup(lookup)));
    list("edits", &mut changes.edits.iter().map(|edit| writer.edit(edit)));
    list("changed", &mut edited.map(|file| writer.changed(file)));
    list("repos", &mut changes.repos.iter().enumerate().map(|(n, repo)| writer.repo(n, repo)));
    list(
        "statements",
        &mut selection.statements.items.iter().map(|message| writer.message(message)),
    );
    let masked = redact::count_masked(&text);
    text += &format!(",\n  \"masked_values\": {masked}\n}}\n");
    Written { text, remarks: glance::remarks(&selection) }
}

/// Whether a file starts as [`write`] starts it.
pub(super) fn starts_so(start: &str) -> bool {
    let after_version = start.strip_prefix("{\n  \"format\": ").and_then(|rest| rest.get(1..));
    after_version.is_some_and(|rest| rest.starts_with(",\n  \"source\": {\"agent\""))
}

fn step(step: &Step) -> Value {
    json!({"id": step.id, "line": step.line, "rewound": step.rewound})
}

fn with(mut object: Value, more: Value) -> Value {
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

struct Writer<'a>(&'a Selection);

impl Writer<'_> {
    fn name(&self, key: Key) -> &str {
        &self.0.texts[key].head
    }

    fn clipped(&self, key: Key, room: usize, name: impl std::fmt::Display) -> String {
        self.0.texts[key].ends(room).noted(name)
    }

    fn source(&self) -> Value {
        let source = &self.0.source;
        let faults = source.logs.iter().flat_map(|log| {
            log.unreadable
                .iter()
                .map(|(line, why)| json!({"path": self.name(log.path), "line": line, "why": why}))
        });
        json!({
            "agent": source.client,
            "path": source.logs.first().map(|log| self.name(log.path)),
            "client_version": source.version.map(|key| self.name(key)),
            "cwd": source.cwd.map(|key| self.name(key)),
            "lines": source.logs.first().map(|log| log.lines),
            "unreadable_lines": faults.clone().count(),
            "unknown_records": source.unknown_records.iter().map(|(_, count)| count).sum::<usize>(),
            "unreadable": faults.take(1000).collect::<Value>(),
            "logs": source.logs.iter().map(|log| self.name(log.path)).collect::<Value>(),
            "notes": source.notes.iter().map(|&note| self.name(note)).collect::<Value>(),
        })
    }

    fn session(&self, session: &SessionRow) -> Value {
        json!({
            "id": session.label,
            "agent": session.client,
            "session": self.name(session.id),
            "path": self.name(session.path),
            "lines_written": session.lines_written,
        })
    }

    fn message<Kind>(&self, message: &MessageRow<Kind>) -> Value {
        with(
            step(&message.step),
            json!({"text": self.clipped(message.text, TEXT, message.step.id), "bears": message.bears}),
        )
    }

    fn prompt(&self, prompt: &MessageRow<PromptKind>) -> Value {
        with(self.message(prompt), json!({"kind": prompt.kind}))
    }

    fn finding(&self, found: &FindingRow) -> Value {
        json!({
            "rule": found.rule,
            "message": self.name(found.message),
            "cites": found.cites,
            "paths": found.paths.iter().map(|&path| self.name(path)).collect::<Value>(),
        })
    }

    fn test(&self, test: &TestRow) -> Value {
        json!({
            "name": self.name(test.name),
            "path": self.name(test.path),
            "state": test.state.to_string(),
            "cites": test.cites,
        })
    }

    fn refusal(&self, refusal: &RefusalRow) -> Value {
        let fields = json!({
            "call": self.clipped(refusal.call, OUTPUT, refusal.step.id),
            "by": if refusal.by_user { "user" } else { "client" },
            "reason": self.clipped(refusal.reason, OUTPUT, refusal.step.id),
        });
        with(step(&refusal.step), fields)
    }

    fn command(&self, command: &CommandRow) -> Value {
        let id = command.step.id;
        let status = match command.outcome {
            Outcome::Exited(0) => "ok",
            Outcome::Unknown => "unknown",
            _ => "failed",
        };
        let fields = json!({
            "command": self.clipped(command.line, OUTPUT, id),
            "exit": command.outcome.exit(),
            "status": status,
            "output": self.clipped(command.output, OUTPUT, id),
            "subagent": id.is_subagent(),
            "by_user": command.by_user,
            "bears": command.bears,
            "cwd": command.folder.or(self.0.source.cwd).map(|key| self.name(key)),
            "check": command.run.map(|run| json!({"kind": run.kind, "verdict": run.verdict})),
        });
        with(step(&command.step), fields)
    }

    fn examined(&self, path: Key) -> Value {
        json!({"path": self.name(path)})
    }

    fn lookup(&self, lookup: &LookupRow) -> Value {
        let fields = json!({
            "tool": self.name(lookup.tool),
            "request": self.clipped(lookup.request, OUTPUT, lookup.step.id),
            "failed": lookup.failed,
        });
        with(step(&lookup.step), fields)
    }

    fn edit(&self, edit: &EditMark) -> Value {
        json!({
            "id": edit.id,
            "line": edit.line,
            "rewound": edit.rewound,
            "path": self.name(self.0.changes.files[edit.file].label),
            "change": edit.change,
            "bears": edit.bears,
        })
    }

    fn changed(&self, file: &File) -> Value {
        json!({
            "path": self.name(file.label),
            "subagent": file.ids.iter().all(|id| id.is_subagent()),
            "ids": file.ids,
            "rebuilt_diff": file.repo.is_none().then(|| self.hunks(file)),
        })
    }

    fn hunks(&self, file: &File) -> String {
        let name = markdown::quoted(&self.0.texts[file.label].head);
        file.hunks.iter().map(|&key| self.clipped(key, TEXT, &name) + "\n").collect()
    }

    fn in_diff(&self, file: &File) -> Option<Value> {
        let (change, from) = match file.state {
            FileState::Added => ("added", None),
            FileState::Untracked => ("untracked", None),
            FileState::Modified => ("modified", None),
            FileState::Deleted => ("deleted", None),
            FileState::Renamed { from } => ("renamed", Some(self.name(from))),
            FileState::NotInDiff | FileState::MovedAway => return None,
        };
        let origin = |span: &Span| {
            let (how, step) = span.by?;
            let prompt = self.0.changes.prompt_of.get(&step.id);
            Some(
                json!({"from": span.from, "to": span.to, "how": how, "item": step.id, "prompt": prompt}),
            )
        };
        Some(json!({
            "path": self.name(file.label),
            "change": change,
            "from": from,
            "added": file.added,
            "removed": file.removed,
            "diff": self.hunks(file),
            "origins": file.spans.iter().filter_map(origin).collect::<Value>(),
        }))
    }

    fn repo(&self, index: usize, repo: &RepoRow) -> Value {
        let files = self.0.changes.files.iter().filter(|file| file.repo == Some(index));
        let upstream = repo.upstream.map(|(name, ahead, behind)| {
            json!({"name": self.name(name), "ahead": ahead, "behind": behind})
        });
        json!({
            "root": self.name(repo.root),
            "branch": repo.branch.map(|key| self.name(key)),
            "head": repo.head,
            "start": repo.start,
            "end": repo.end,
            "dirty": repo.dirty,
            "upstream": upstream,
            "remote": repo.remote.map(|key| self.name(key)),
            "commits": self.name(repo.commits).lines().collect::<Value>(),
            "other_commits": repo.others,
            "notes": repo.remarks.iter().map(|&note| self.name(note)).collect::<Value>(),
            "explained": files.clone().flat_map(|file| &file.spans).sum::<Counts>(),
            "files": files.filter_map(|file| self.in_diff(file)).collect::<Value>(),
        })
    }
}
