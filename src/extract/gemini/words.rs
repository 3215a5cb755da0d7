//! Tells what a person typed from what the client put in the person's mouth.

use smallvec::smallvec;

use crate::extract::acts::{self, Act, Acts};
use crate::extract::jsonl::{Json, Reading};
use crate::extract::markup::{IMAGE, between, leading_element, leading_number, without_host_text};
use crate::trace::{Outcome, PromptKind, Text};

const INJECTED_STARTS: &[&str] = &[
    "<session_context>",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context",
    "[Function Response: ",
    "System: Please continue.",
    "System: Potential loop detected.",
    "[System: ",
];

const FILES: &str = "\n--- Content from referenced files ---";

pub(super) fn is_summary(content: Json) -> bool {
    let text = content.texts().next().unwrap_or_default().trim_start();
    text.starts_with("<state_snapshot>") || text.starts_with("<scratchpad>")
}

pub(super) fn is_typed(text: &str) -> bool {
    !text.is_empty() && !INJECTED_STARTS.iter().any(|start| text.starts_with(start))
}

/// The prompt comes first, if there is one.
pub(super) fn read(message: Json, reading: &mut Reading) -> Acts {
    let (content, shown) = (message.get("content"), message.get("displayContent"));
    let hint = content.texts().find_map(|text| {
        between(text.strip_prefix("User steering update:")?, "<user_input>", "</user_input>")
    });
    if let Some(hint) = hint {
        return smallvec![Act::Prompt(PromptKind::MidTurn, reading.keep(|| hint.trim()))];
    }
    if content.items().any(|part| part.get("functionResponse").exists()) {
        return Acts::new();
    }
    let parts = if shown.exists() { shown } else { content }.texts();
    let whole: String = parts.filter(|part| !part.starts_with("\n[System: ")).collect();
    let before_files = whole.split_once(FILES).map_or(&*whole, |(before, _)| before);
    let text = without_host_text(without_hooks_words(before_files));
    let prompt = match text {
        "" if content.items().any(|part| part.get("inlineData").exists()) => {
            Text::Inline(IMAGE.into())
        }
        // The client says just this when it finds that the model has stopped too soon.
        "Please continue." => return smallvec![Act::FalsePrompt(reading.keep(|| text))],
        _ if !is_typed(text) => return Acts::new(),
        _ => match users_command(text, reading) {
            Some(acts) => return acts,
            None => reading.keep(|| text),
        },
    };
    let mut acts: Acts = smallvec![Act::Prompt(PromptKind::Typed, prompt)];
    for (heading, contents) in content.texts().zip(content.texts().skip(1)) {
        if let Some(path) =
            heading.strip_prefix("\nContent from @").and_then(|it| it.strip_suffix(":\n"))
        {
            acts.push(Act::Attached { path: path.into(), contents: reading.keep(|| contents) });
        }
    }
    acts
}

/// Hooks put their words before or after a prompt or a result.
pub(super) fn without_hooks_words(mut text: &str) -> &str {
    while let Some(("hook_context", rest)) = leading_element(text) {
        text = rest;
    }
    while text.ends_with("</hook_context>") {
        let Some((before, _)) = text.rsplit_once("<hook_context>") else { break };
        text = before.strip_suffix("\n\n").unwrap_or(before);
    }
    text
}

/// The user's own `!` command. Only a failure has its status logged.
fn users_command(text: &str, reading: &mut Reading) -> Option<Acts> {
    let rest = text.strip_prefix("I ran the following shell command:\n```sh\n")?;
    let (line, output) = rest.split_once("\n```\n\nThis produced the following result:\n```\n")?;
    let unescaped = |text: &str| text.replace("\\`", "`").replace("\\\\", "\\");
    let code = output.strip_prefix("Command exited with code ").and_then(leading_number);
    let output = reading.keep(|| unescaped(output.strip_suffix("```").unwrap_or(output)));
    let outcome = code.map_or(Outcome::Unknown, Outcome::Exited);
    Some(acts::users_command(&unescaped(line), outcome, output, reading))
}
