//! Writes answers into a bundle's declaration, and leaves every other byte as it was.

use super::Document;
use super::read::boilerplate::is_boilerplate;
use super::read::fields::{Answer, FieldKind, is_placeholder, outside_comments};
use super::read::findings::ACCEPTED;
use crate::{Error, Redacted, Result};

/// The bundle's text with these answers added, or with `replace` in place of the old ones.
pub(crate) fn declare(
    document: &Document,
    answers: &[(&'static FieldKind, Redacted)],
    replace: bool,
) -> Result<String> {
    let mut text = document.text.clone();
    for (kind, answer) in answers {
        let current = reread(document, text)?;
        let answer = answer.trim();
        // An answer that would open a field, a fence or a comment is set as a quotation.
        let quoted: String =
            answer.lines().map(|line| format!("> {}\n", line.replace("<!--", r"<\!--"))).collect();
        let plain = with_answer(&current, kind, answer, replace)?;
        let keeps_outline = reread(document, plain.clone())
            .is_ok_and(|after| has_same_outline(&current, &after, kind));
        text = if keeps_outline {
            plain
        } else {
            with_answer(&current, kind, quoted.trim_end(), replace)?
        };
    }
    Ok(text)
}

/// `text` with each finding accepted for its reason; with `replace`, in place of earlier reasons.
pub(crate) fn accept(
    document: &Document,
    mut text: String,
    reasons: &[(String, Redacted)],
    replace: bool,
) -> Result<String> {
    for (rule, reason) in reasons {
        let current = reread(document, text)?;
        let findings = current.findings();
        let Some(found) = findings.iter().find(|found| found.rule.eq_ignore_ascii_case(rule))
        else {
            let rules = Vec::from_iter(findings.iter().map(|found| found.rule)).join(", ");
            let hint =
                if rules.is_empty() { "it has none".into() } else { format!("it has: {rules}") };
            let message = format!("{} has no finding `{rule}`", document.path.display());
            return Err(Error::new(message).with_hint(hint));
        };
        let reason = Vec::from_iter(reason.split_whitespace()).join(" ").replace("<!--", r"<\!--");
        let entry = format!("- **{}**: {reason}\n  > {}\n", found.rule, found.message);
        text = current.text.clone();
        if let Some(body) = current.accepted_section() {
            let end = body.start + text[body.clone()].trim_end().len();
            if replace || found.accepted != Some(&reason) {
                let gap = if end == body.start { "" } else { "\n" };
                text.replace_range(end..body.end, &format!("{gap}{entry}\n"));
            }
            let earlier = current
                .acceptances()
                .into_iter()
                .filter(|it| replace && it.rule.eq_ignore_ascii_case(rule));
            earlier.rev().for_each(|it| text.replace_range(it.lines, ""));
        } else {
            // Below a field it would be part of that field's answer.
            let whole = current.declaration.as_ref().ok_or_else(|| no_declaration(document))?;
            let at = current.fields.first().map_or(whole.end, |field| field.start);
            text = format!("{}\n\n### {ACCEPTED}\n{entry}\n{}", text[..at].trim_end(), &text[at..]);
        }
    }
    Ok(text)
}

fn reread(document: &Document, text: String) -> Result<Document> {
    Document::parse(&document.path, text)?.ok_or_else(|| no_declaration(document))
}

fn no_declaration(document: &Document) -> Error {
    Error::new(format!("{} has no `## Caller Declaration`", document.path.display()))
        .with_hint("`casefile refresh` puts it back")
}

fn with_answer(
    document: &Document,
    kind: &FieldKind,
    answer: &str,
    replace: bool,
) -> Result<String> {
    let text = &document.text;
    let Some(field) = document.field(kind) else {
        let end = document.declaration.as_ref().ok_or_else(|| no_declaration(document))?.end;
        return Ok(format!(
            "{}\n\n### {}\n{answer}\n\n{}",
            text[..end].trim_end(),
            kind.heading,
            &text[end..]
        ));
    };
    let body = &text[field.body.clone()];
    let is_blank = document.answer(field) == Answer::Blank;
    if !is_blank
        && !replace
        && format!("\n{}\n", document.answer_text(field)).contains(&format!("\n{answer}\n"))
    {
        return Ok(text.clone());
    }
    // The prompt and a lone placeholder have done their job; whatever else the author typed stays.
    let is_spent = body.lines().all(|line| is_boilerplate(line) || is_placeholder(line));
    let kept = if replace || is_spent { "" } else { body.trim_start_matches('\n').trim_end() };
    let gap = if kept.is_empty() { "" } else { "\n\n" };
    Ok(format!(
        "{}\n{kept}{gap}{answer}\n\n{}",
        text[..field.body.start].trim_end(),
        &text[field.body.end..]
    ))
}

/// Whether all that lies outside the answered field reads as it did.
fn has_same_outline(before: &Document, after: &Document, answered: &FieldKind) -> bool {
    let outline = |document: &Document| {
        let others = document.fields.iter().filter(|field| field.kind != answered);
        let others: Vec<_> = others
            .map(|field| (field.kind.key, document.text[field.body.clone()].trim().to_owned()))
            .collect();
        (
            others,
            document.declaration.as_ref().map(|declaration| document.text.len() - declaration.end),
        )
    };
    let is_closed = after.field(answered).is_some_and(|field| {
        let body = &after.text[field.body.clone()];
        outside_comments(body).last().is_some_and(|last| !last.is_empty())
    });
    is_closed && outline(before) == outline(after)
}
