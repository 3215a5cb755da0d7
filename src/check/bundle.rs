//! The lints of a bundle's declaration, goal, findings and credentials.

use super::Linter;
use crate::bundle::{Answer, Document, FIELDS, FieldKind, REJECTED};

/// Ends the message of `blank-field`.
pub(super) const NO_ANSWER: &str = " has no answer";

pub(super) fn lint(document: &Document, linter: &mut Linter) {
    for kind in &FIELDS {
        field(document, kind, linter);
    }
    goal(document, linter);
    citations(document, linter);
    findings(document, linter);
    linter.credentials(&document.text, document.marker_line.clone());
}

fn field(document: &Document, kind: &FieldKind, linter: &mut Linter) {
    let FieldKind { key, heading, .. } = kind;
    let policy = linter.policy;
    let is_required = kind == REJECTED || policy.require.contains(&kind);
    let fails = is_required || policy.strict;
    let Some(field) = document.field(kind) else {
        // A template may leave out what nobody requires.
        let has_own_template =
            document.marker.as_ref().is_some_and(|marker| marker.options.template.is_some());
        if is_required || !has_own_template {
            let start = document.declaration.as_ref().map(|all| all.start);
            let line = document.line_at(start.unwrap_or(document.text.trim_end().len()));
            let remedy = format!(
                "restore `### {heading}` under `## Caller Declaration`, outside any fence or comment"
            );
            linter.add(line, "missing-field", fails, &format!("`{heading}` is missing"), &remedy);
        }
        return;
    };
    let line = || document.line_at(field.start);
    match document.answer(field) {
        Answer::Blank => {
            let remedy =
                format!("answer below the heading, or run `casefile declare BUNDLE --{key} \"…\"`");
            linter.add(line(), "blank-field", fails, &format!("`{heading}`{NO_ANSWER}"), &remedy);
        }
        Answer::BareNone => {
            let message = format!("`{heading}` says only \"none\"");
            linter.add(line(), "bare-none", policy.strict, &message, "say why there is none");
        }
        Answer::Given => {}
    }
}

fn goal(document: &Document, linter: &mut Linter) {
    /// What casefile and trio-handoff write where they found no prompt.
    const NOTHING: [&str; 4] = ["", "None.", "无。", "_（未捕获）_"];
    let section = document.section("goal constraints");
    if NOTHING.contains(&section.clone().map_or("", |range| document.text[range].trim())) {
        let line = section.map_or(1, |body| document.heading_line(&body));
        let remedy = "make the bundle from the log that has the user's request";
        linter.add(line, "missing-goal", linter.policy.strict, "the bundle has no goal", remedy);
    }
}

fn citations(document: &Document, linter: &mut Linter) {
    const REPORTED: usize = 50;
    let Some(marker) = &document.marker else { return };
    for (offset, id) in document.citations().filter(|&(_, id)| !marker.has_id(id)).take(REPORTED) {
        let remedy = "cite an id from the evidence, or run `casefile refresh` if the log has grown";
        let message = format!("[{id}] does not exist");
        linter.error(document.line_at(offset), "unknown-citation", &message, remedy);
    }
}

fn findings(document: &Document, linter: &mut Linter) {
    for found in document.findings() {
        let (rule, line, message) = (found.rule, document.line_at(found.offset), found.message);
        if let Some(reason) = found.accepted {
            let message = format!("{message} Accepted by the author: {reason}");
            linter.warning(line, rule, &message, "judge whether the reason holds");
        } else {
            let is_fatal = linter.policy.fail_on.iter().any(|fatal| fatal.name() == rule);
            let remedy = format!(
                "mend it and run `casefile refresh`, or run `casefile declare BUNDLE --accept \"{rule}=REASON\"`"
            );
            linter.add(line, rule, is_fatal, &message, &remedy);
        }
    }
}
