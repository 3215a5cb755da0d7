//! What a code-mode script printed of its commands. Each script has its own way.

use super::status::{BLOCKED, Status, ended, header_and_body, session_key, unwrap};
use crate::extract::command_line::{Key, key_of};
use crate::extract::jsonl::Reading;
use crate::extract::jsonl::json::{self, Json};
use crate::trace::{Outcome, Text};

pub(super) struct ScriptOutput {
    pub state: ScriptState,
    /// The results of commands that the script printed whole.
    pub results: Vec<(Status, Text)>,
    /// Why a hook blocked the command at which it ended.
    pub blocked: Option<Text>,
    /// What its other blocks say, taken to be about one command.
    pub rest: (Status, Text),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScriptState {
    Completed,
    Failed,
    Running { cell: Key },
}

impl ScriptState {
    pub(super) fn of(header: &str) -> Option<Self> {
        match header.strip_prefix("Script ")?.lines().next()? {
            "completed" => Some(Self::Completed),
            "failed" | "terminated" => Some(Self::Failed),
            line => {
                Some(Self::Running { cell: key_of(line.strip_prefix("running with cell ID ")?) })
            }
        }
    }
}

pub(super) fn read(state: ScriptState, output: Json, reading: &mut Reading) -> ScriptOutput {
    let mut blocks = output.texts();
    let after_header = blocks.next().and_then(header_and_body).map(|(_, body)| body);
    let (mut results, mut status, mut rest) = (Vec::new(), Status::Plain, Vec::new());
    for block in after_header.into_iter().chain(blocks).filter(|text| !text.is_empty()) {
        let found = results_in(block, reading);
        if !found.is_empty() {
            results.extend(found);
        } else if let Some(told) = labelled(block) {
            if status == Status::Plain || matches!(told, Status::Ended(_)) {
                status = told;
            }
        } else {
            rest.push(block);
        }
    }
    let error = rest.last().and_then(|text| text.strip_prefix("Script error:\n"));
    let blocked = error.filter(|error| error.starts_with(BLOCKED)).map(|why| reading.keep(|| why));
    let (status, text) =
        cut_result(&rest, reading).unwrap_or_else(|| (status, reading.keep(|| rest.join("\n"))));
    if let [(_, printed_apart @ Text::Empty)] = &mut results[..] {
        *printed_apart = text.clone();
    }
    ScriptOutput { state, results, blocked, rest: (status, text) }
}

fn results_in(block: &str, reading: &mut Reading) -> Vec<(Status, Text)> {
    let error = block.strip_prefix("Script error:\n");
    if let Some(error) = error.filter(|error| error.starts_with("exec_command failed")) {
        let (status, body) = unwrap(error);
        return vec![(status, reading.keep(|| body))];
    }
    let all = |json: Json| {
        let values = std::iter::once(json).chain(json.items());
        Some(values.filter_map(|json| result(json, reading)).collect())
    };
    block
        .starts_with(['{', '['])
        .then(|| json::parse_nested(block, all))
        .flatten()
        .unwrap_or_default()
}

/// The client takes the middle out of a long block, and says so above it.
fn cut_result(blocks: &[&str], reading: &mut Reading) -> Option<(Status, Text)> {
    let [block] = blocks else { return None };
    let (_, line) = block.strip_prefix("Warning: truncated output")?.split_once(": 1\n\n")?;
    json::parse_nested(line, |json| result(json, reading))
}

fn result(json: Json, reading: &mut Reading) -> Option<(Status, Text)> {
    // `Promise.allSettled` puts each result under `value`.
    let json = if json.get("value").is_object() { json.get("value") } else { json };
    json.get("wall_time_seconds").exists().then_some(())?;
    let body = json.get("output").str();
    let status = match json.get("exit_code").number() {
        Some(code) => ended(code, body.unwrap_or_default()),
        None => Status::Running { session: session_key(json.get("session_id"))? },
    };
    Some((status, body.map_or(Text::Empty, |body| reading.keep(|| body))))
}

/// A block such as `SESSION_ID=7` or `exit code: 1`. What a command echoes has a line end.
fn labelled(block: &str) -> Option<Status> {
    const LONGEST: usize = 40;
    let block = Some(block).filter(|it| it.len() <= LONGEST && !it.ends_with('\n'))?.to_lowercase();
    let words = block.split(|it: char| !it.is_alphanumeric() && it != '-');
    match words.filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        ["exit" | "session", .., "undefined" | "null"] => Some(Status::Plain),
        ["exit" | "exitcode", code] | ["exit", "code" | "status", code] => {
            Some(Status::Ended(Outcome::Exited(code.parse().ok()?)))
        }
        ["session" | "sessionid", id] | ["session", "id", id] => {
            id.parse::<u64>().ok().map(|_| Status::Running { session: key_of(id) })
        }
        _ => None,
    }
}
