//! A tool's output, in whichever form it comes.

use super::printed::{self, ScriptOutput, ScriptState};
use super::status::{Status, ended, header_and_body, unwrap};
use crate::extract::command_line::{Key, key_of};
use crate::extract::jsonl::Reading;
use crate::extract::jsonl::json::{self, Json};
use crate::extract::patch;
use crate::trace::Text;

/// The result of a call, read without knowing the tool.
pub(super) struct Output {
    pub status: Status,
    /// The text inside the wrapper.
    pub text: Text,
    pub news: News,
}

pub(super) enum News {
    None,
    PatchApplied,
    /// The first line of an error that may have stopped a patch halfway.
    PatchBroke(Box<str>),
    Subagent(Box<str>),
    /// Each with the id of its question.
    Answers(Vec<(Key, Text)>),
    /// It reads like an MCP tool's error.
    Error,
    Script(Box<ScriptOutput>),
}

pub(super) fn read(output: Json, reading: &mut Reading) -> Output {
    // Some versions wrap the text as `{content, success}`.
    let output = if output.is_object() { output.get("content") } else { output };
    let first = output.texts().next().unwrap_or_default();
    if let Some(state) = ScriptState::of(first) {
        let script = printed::read(state, output, reading);
        let (status, text) = script.rest.clone();
        return Output { status, text, news: News::Script(Box::new(script)) };
    }
    let wrapped = first
        .starts_with('{')
        .then(|| json::parse_nested(first, |json| json_wrapped(json, reading)))
        .flatten();
    wrapped.unwrap_or_else(|| {
        let (status, body) = unwrap(first);
        let text = reading.keep(|| {
            std::iter::once(&*body).chain(output.texts().skip(1)).collect::<Vec<_>>().join("\n")
        });
        Output { status, text, news: news_in(&body) }
    })
}

fn json_wrapped(json: Json, reading: &mut Reading) -> Option<Output> {
    if let Some(thread) = json.get("agent_id").str() {
        return Some(Output {
            status: Status::Plain,
            text: Text::Empty,
            news: News::Subagent(thread.into()),
        });
    }
    if json.get("answers").is_object() {
        let answers = json.get("answers").members().map(|(question, answer)| {
            (key_of(question), reading.keep(|| answer.get("answers").joined_text()))
        });
        let news = News::Answers(answers.collect());
        return Some(Output {
            status: Status::Plain,
            text: reading.keep(|| json.spelt_out()),
            news,
        });
    }
    let code = json.get("metadata").get("exit_code").number()?;
    let body = json.text("output");
    Some(Output { status: ended(code, body), text: reading.keep(|| body), news: news_in(body) })
}

fn news_in(body: &str) -> News {
    // An intercepted patch brings a second header.
    let body = header_and_body(body).map_or(body, |(_, body)| body);
    if body.starts_with(patch::APPLIED) {
        News::PatchApplied
    } else if body.starts_with("Failed to ") {
        News::PatchBroke(body.lines().next().unwrap_or_default().into())
    } else if ["Error", "err:", "tool call error", r#"[{"type":"text","text":"Error"#]
        .iter()
        .any(|start| body.starts_with(start))
    {
        News::Error
    } else {
        News::None
    }
}
