//! What a call to an MCP tool did in the project, where its name and arguments tell.

use std::sync::Arc;

use super::command_line::CommandLine;
use super::jsonl::{Json, Reading};
use super::paths::resolve;
use super::recorder::{Place, Recorder};
use crate::diff::Hunks;
use crate::trace::{Change, RequestForm, Series, Text};

/// Paths are as the call gave them.
pub(super) enum Deed {
    /// A run of tests, a build or a linter.
    Check {
        line: CommandLine,
        folder: Box<str>,
    },
    Edit {
        path: Box<str>,
        hunks: Text,
    },
    Move {
        from: Box<str>,
        to: Box<str>,
    },
    Read {
        path: Box<str>,
    },
}

const FOLDER_KEYS: &[&str] = &["cwd", "workdir", "working_directory", "directory", "projectPath"];
const RUNNING: &[&str] = &["run", "exec", "execute", "start", "shell", "bash", "terminal"];

/// `tool` is the full name, as in `mcp__server__tool`.
pub(super) fn deed(tool: &str, arguments: Json, reading: &mut Reading) -> Option<Box<Deed>> {
    let (server, name) = tool.trim_start_matches("mcp__").rsplit_once("__")?;
    let path = |key| arguments.first_text(&[key]).map(Box::from);
    let deed = match name {
        "write_file" => {
            let (path, content) = (path("path")?, arguments.get("content").str()?);
            let form = match arguments.text("mode") {
                "append" => RequestForm::Appended,
                _ => RequestForm::WholeFile,
            };
            Deed::Edit { path, hunks: Text::requested(form, reading.keep(|| content)) }
        }
        "edit_file" if !arguments.flag("dryRun") => {
            let hunks = |edit: Json| Hunks::between(edit.text("oldText"), edit.text("newText"));
            let edits = arguments.get("edits").items().map(hunks).map(String::from);
            let text = reading.keep(|| edits.collect::<String>());
            Deed::Edit {
                path: path("path")?,
                hunks: Text::requested(RequestForm::Replacements, text),
            }
        }
        "move_file" => Deed::Move { from: path("source")?, to: path("destination")? },
        "read_file" | "read_text_file" => Deed::Read { path: path("path")? },
        _ => Deed::Check {
            line: check(tool, [server, name], arguments, reading)?,
            folder: arguments.first_text(FOLDER_KEYS).unwrap_or_default().into(),
        },
    };
    Some(Box::new(deed))
}

/// The check that a tool is given as a command line, or is named after: `run_pytest`, `cargo_test`,
/// or just `run` on the server `pytest`.
fn check(
    tool: &str,
    [server, name]: [&str; 2],
    arguments: Json,
    reading: &mut Reading,
) -> Option<CommandLine> {
    let (server, name) = (words_of(server), words_of(name));
    let mut words: Vec<_> = name.split_whitespace().collect();
    let runs = words.iter().any(|word| RUNNING.contains(word));
    if let Some(line) = arguments.first_text(&["command", "cmd"]).filter(|_| runs) {
        return Some(reading.command_line(line)).filter(|line| !line.effects.checks.is_empty());
    }
    words.retain(|word| !RUNNING.contains(word) && *word != "all");
    if words.is_empty() && runs {
        words.extend(server.split_whitespace().filter(|word| !matches!(*word, "mcp" | "runner")));
    }
    // As with a makefile's task, the name does not tell which runner it starts.
    let task = match words[..] {
        [.., "test" | "tests"] | ["test", "suite"] if runs => Some("test"),
        [task @ ("test" | "lint" | "build")] => Some(task),
        _ => None,
    };
    let operands = arguments.members().filter(|(key, _)| !FOLDER_KEYS.contains(key));
    let operands: Vec<_> = operands.flat_map(|(_, value)| value.texts()).collect();
    let operands = shlex::try_join(operands).ok()?;
    let text = reading.keep(|| format!("{tool} {}", arguments.spelt_out()));
    let as_line = |program: &str| {
        let line = reading.analyses.of(&format!("{program} {operands}"), text.clone());
        // `pytest_docs` is not pytest with an operand.
        let is_named = |runner: &str| runner.split(' ').count() >= program.split(' ').count();
        line.effects.checks.iter().any(|check| is_named(&check.runner)).then_some(line)
    };
    as_line(&words.join(" ")).filter(|_| !words.is_empty()).or_else(|| {
        let mut line = as_line(&format!("make {}", task?))?;
        let checks = &mut Arc::make_mut(&mut line.effects).checks;
        checks.truncate(1);
        checks[0].runner = tool.to_owned();
        Some(line)
    })
}

/// `run tests` for `run_tests`, `run-tests` and `runTests`.
fn words_of(name: &str) -> String {
    let spaced = name.chars().flat_map(|it| [it.is_uppercase().then_some(' '), Some(it)]).flatten();
    spaced.collect::<String>().to_lowercase().replace(['_', '-'], " ")
}

impl Recorder {
    /// Notes what an answered call did, beside the outside call that it also is.
    pub(super) fn deed(&mut self, place: Place, deed: Deed, cwd: &str, answer: Text, failed: bool) {
        match deed {
            // An error may be the server's own, so only the output tells how the check went.
            Deed::Check { line, folder } => {
                let step = self.insert(place, Series::Command);
                let index = self.start_command_at(step, line, resolve(cwd, &folder));
                self.append_output(index, answer);
            }
            _ if failed => {}
            Deed::Edit { path, hunks } => {
                let step = self.insert(place, Series::Edit);
                self.edit(step, resolve(cwd, &path), Change::Modified, hunks);
            }
            Deed::Move { from, to } => {
                let step = self.insert(place, Series::Edit);
                self.edit(step, resolve(cwd, &from), Change::Deleted, Text::Empty);
                self.edit(step, resolve(cwd, &to), Change::Created, Text::Empty);
            }
            Deed::Read { path } => {
                let moment = self.moment(place);
                self.read(moment, resolve(cwd, &path), answer);
            }
        }
    }
}
