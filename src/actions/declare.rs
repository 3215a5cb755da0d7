//! Writes an author's answers into a bundle, redacted.

use std::path::Path;

use super::reopen::{open_locked, settings_of};
use crate::bundle::{self, Answer, FieldKind};
use crate::{Error, Result, redact};

pub(crate) type Answers = Vec<(&'static FieldKind, Vec<String>)>;

/// `accepted` has a rule and a reason for each finding. With `force`, earlier words are replaced.
pub(crate) fn declare(
    path: &Path,
    answers: Answers,
    accepted: Vec<(String, String)>,
    force: bool,
    cwd: &Path,
    notes: &mut Vec<String>,
) -> Result<()> {
    let (document, _lock) = open_locked(path)?;
    let redactor = settings_of(&document, cwd)?.redactor;
    let mut redacted = Vec::new();
    for (kind, texts) in answers {
        let text = if let [only] = &texts[..] {
            only.clone()
        } else {
            texts.iter().map(|text| format!("- {}\n", text.trim())).collect()
        };
        if Answer::of(&text) == Answer::Blank {
            let message = format!("the answer for --{} is blank or a placeholder", kind.key);
            return Err(Error::new(message).with_hint("nothing was written"));
        }
        let answer = redactor.redact(&text);
        if redact::count_masked(&answer) > redact::count_masked(&text) {
            notes.push(format!("note: masked a value in the answer for --{}", kind.key));
        }
        redacted.push((kind, answer));
    }
    let mut reasons = Vec::new();
    for (rule, text) in accepted {
        if Answer::of(&text) != Answer::Given {
            let message = format!("--accept gives no reason for `{rule}`");
            return Err(Error::new(message).with_hint("say why it may stand; nothing was written"));
        }
        reasons.push((rule, redactor.redact(&text)));
    }
    let text = bundle::declare(&document, &redacted, force)?;
    document.save(&bundle::accept(&document, text, &reasons, force)?)
}
