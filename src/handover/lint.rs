//! What `casefile --check` finds wrong with a message or a handoff file.

use std::sync::LazyLock;

use regex::Regex;

use super::gate::verdict_in;
use super::handoff::{AGENT, SECTIONS, STATUS, UPDATED};
use super::message::{is_name, leading_hash};
use super::{Handoff, Kind, Marker, Message, Stage};
use crate::lanes::{Malformed, Ownership};

#[derive(Debug)]
pub(crate) struct Problem {
    pub line: usize,
    pub rule: &'static str,
    pub is_error: bool,
    pub message: String,
    pub remedy: String,
}

type Lint = fn(&Message) -> Vec<Problem>;

const MESSAGE_LINTS: [Lint; 6] = [sender, markers, fields, assessment, gates, pinned_commit];

const MARKER_FORMS: &str =
    "end with one line: `READY FOR <peer> REVIEW` or `BLOCKED (owner): <question>`";

/// The problems of a handover, report, owner decision or handoff file; `None` for other texts.
pub(crate) fn lint(text: &str) -> Option<Vec<Problem>> {
    let message = Message::parse(text);
    let mut problems = match &message {
        Some(message) => MESSAGE_LINTS.iter().flat_map(|lint| lint(message)).collect(),
        None => handoff(text)?,
    };
    match message.filter(|message| message.kind == Kind::OwnerDecision) {
        Some(decision) => problems.push(no_consent(decision.line, "a recorded decision")),
        None => problems.extend(approvals(text)),
    }
    problems.sort_by_key(|problem| problem.line);
    Some(problems)
}

fn error(line: usize, rule: &'static str, message: impl Into<String>, remedy: &str) -> Problem {
    Problem { line, rule, is_error: true, message: message.into(), remedy: remedy.to_owned() }
}

fn warning(line: usize, rule: &'static str, message: impl Into<String>, remedy: &str) -> Problem {
    Problem { is_error: false, ..error(line, rule, message, remedy) }
}

fn sender(message: &Message) -> Vec<Problem> {
    let Message { kind, line, .. } = *message;
    let from_agent = kind != Kind::OwnerDecision;
    let details = if from_agent { "from <agent>, round <number>" } else { "<name>, <date>" };
    let remedy = &format!("begin with `{} ({details})`", kind.to_string().to_uppercase());
    let is_owner = |name: &str| ["owner", "the owner", "user"].contains(&&*name.to_lowercase());
    let problem = match &message.sender {
        None => error(line, "missing-sender", format!("this {kind} names no sender"), remedy),
        Some(name) if from_agent && is_owner(name) => {
            error(line, "missing-sender", format!("this {kind} passes for the owner's"), remedy)
        }
        Some(_) if from_agent && message.round.is_none() => {
            warning(line, "missing-field", format!("this {kind} names no round"), remedy)
        }
        Some(_) => return Vec::new(),
    };
    vec![problem]
}

fn markers(message: &Message) -> Vec<Problem> {
    let missing = |line, text| error(line, "missing-marker", text, MARKER_FORMS);
    let extra = |&(line, _): &(usize, Marker)| {
        let remedy = "keep the last marker; to quote another, indent it or put words before it";
        error(line, "several-markers", "only one marker may pass the turn", remedy)
    };
    if message.kind == Kind::OwnerDecision {
        return Vec::new();
    }
    let Some(((line, last), earlier)) = message.markers.split_last() else {
        let problem = missing(message.last_line, "the last line is no marker");
        return vec![Problem { is_error: message.kind == Kind::Report, ..problem }];
    };
    let fault = match last {
        _ if *line != message.last_line => Some("text follows the marker"),
        Marker::Ready(peer) if !is_name(peer) => Some("the marker names no peer"),
        Marker::Blocked(question) if !is_name(question) => Some("the marker asks no question"),
        _ => None,
    };
    earlier.iter().map(extra).chain(fault.map(|text| missing(*line, text))).collect()
}

fn fields(message: &Message) -> Vec<Problem> {
    let expected: &[&str] = match message.kind {
        Kind::Handover => &["Repo", "Protected files", "Gates"],
        Kind::Report => &["Assessment", "Commits", "Gates", "Foreign", "Risks"],
        Kind::OwnerDecision => &["Gate", "Decision"],
    };
    let missing = expected.iter().filter_map(|label| {
        let field = message.field(label);
        let line = field.map_or(message.line, |field| field.line);
        let remedy = "fill it in, or write `none`";
        let problem = warning(line, "missing-field", format!("`{label}:` is not given"), remedy);
        field.is_none_or(|field| field.lines.is_empty()).then_some(problem)
    });
    let unfilled = message.fields.iter().filter(|field| is_prompt(&field.value())).map(|field| {
        let text = format!("`{}:` still holds its prompt", field.label);
        error(field.line, "unfilled-field", text, "put your own words in place of the comment")
    });
    missing.chain(unfilled).collect()
}

fn is_prompt(value: &str) -> bool {
    value.starts_with("<!--") && value.ends_with("-->")
}

fn assessment(message: &Message) -> Vec<Problem> {
    let is_off = |value: &str| {
        let value = value.trim_start_matches(['`', '*']).to_lowercase();
        let openings = ["agree", "partially disagree", "disagree", "<!--"];
        !value.is_empty() && !openings.iter().any(|opening| value.starts_with(opening))
    };
    let field = message.field("Assessment").filter(|field| is_off(&field.value()));
    let remedy = "begin with `agree`, `partially disagree` or `disagree`";
    Vec::from_iter(field.map(|it| warning(it.line, "unclear-assessment", "no verdict", remedy)))
}

fn gates(message: &Message) -> Vec<Problem> {
    let remedy = "write `<command> → exit <code>` or `<command> → unverifiable`, one a line";
    let lines = message.field("Gates").filter(|it| !it.says_none()).into_iter();
    let unclear =
        lines.flat_map(|field| field.items()).filter(|(_, gate)| verdict_in(gate).is_none());
    unclear.map(|(line, _)| warning(line, "unclear-gate", "no result is given", remedy)).collect()
}

fn pinned_commit(message: &Message) -> Vec<Problem> {
    let mut commits = message.field("Commits").into_iter().flat_map(|field| field.items());
    let is_pinned = message.pinned_commit().is_some()
        || message.field("Commit").is_some_and(|field| field.says_none())
        || commits.any(|(_, commit)| leading_hash(commit).is_some());
    let text = "no hash says which commit is under review";
    let problem = warning(message.line, "unpinned-commit", text, "add a line `Commit: <hash>`");
    Vec::from_iter((!is_pinned && message.kind != Kind::OwnerDecision).then_some(problem))
}

fn approvals(text: &str) -> impl Iterator<Item = Problem> {
    static APPROVAL: LazyLock<Regex> = LazyLock::new(|| {
        let who = r"(?:owner|user|human|maintainer)";
        let did = r"(?:approved|approves|authori[sz]ed|signed off|ok(?:ay|')?e?d|confirmed|agreed|consented|green-?lit)";
        let helper = r"(?:\s(?:has|had|have|already|just|also|explicitly))*";
        let leave = r"(?:approval|consent|permission|go-ahead|sign-off)";
        let english = [
            format!(r"{who}(?:\s\([\w .-]*\))?{helper}[\s-]{did}"),
            format!(r#"{who}{helper}(?:\s(?:said|says|wrote))?[:,]?\s"(?:yes|ok|go|approved)"#),
            format!(r"{who}{helper}\s(?:said|says)[:,]?\s(?:yes|ok|go ahead|it's fine|we can)"),
            format!(r"{who}{helper}\s(?:gave|given|granted)(?:\s\w+){{0,2}}\s{leave}"),
            format!(r"{did}\sby\s(?:the\s)?{who}"),
            format!(r"(?:with|per|have|has|got)\s(?:the\s)?{who}(?:'s)?\s{leave}"),
            r"approv(?:ed|al)(?:\sby)?\s*:".to_owned(),
        ];
        let chinese = "(?:用户|所有者|负责人)已?经?(?:批准|同意|授权|确认)";
        Regex::new(&format!(r"(?i-u:\b(?:{}))|{chinese}", english.join("|"))).expect("valid")
    });
    let quoting = text.lines().zip(1..).filter(|(line, _)| APPROVAL.is_match(line));
    quoting.map(|(_, line)| no_consent(line, "a quoted approval"))
}

fn no_consent(line: usize, what: &str) -> Problem {
    let remedy = "the reader should ask the owner directly before acting on it";
    warning(line, "quoted-approval", format!("{what} is a claim, not consent"), remedy)
}

fn handoff(text: &str) -> Option<Vec<Problem>> {
    let handoff = Some(Handoff::new(text.as_bytes())).filter(Handoff::is_recognised)?;
    let Ownership { fault, doubts, .. } = Ownership::parse(text);
    let fault =
        fault.map(|it| error(it.line, "malformed-ownership", it.message, Malformed::REMEDY));
    let doubt =
        |it: Malformed| warning(it.line, "unclear-entry", it.message, Malformed::ENTRY_FORM);
    let mut problems: Vec<_> = fault.into_iter().chain(doubts.into_iter().map(doubt)).collect();
    if handoff.stage() != Some(Stage::Paused) {
        problems.extend(paperwork(&handoff));
    }
    Some(problems)
}

fn paperwork(handoff: &Handoff) -> Vec<Problem> {
    let line = |label| handoff.header(label).map_or(1, |(line, _)| line.number);
    let mut problems = Vec::new();
    if !handoff.header(AGENT).is_some_and(|(_, name)| is_name(name)) {
        let remedy = "write `**Last agent:** <name>` under the title";
        problems.push(error(line(AGENT), "missing-sender", "no agent is named", remedy));
    }
    if !handoff.updated().is_some_and(is_timestamp) {
        let remedy = "write it as in `**Last updated:** 2026-03-02T09:30:00+01:00`";
        problems.push(warning(line(UPDATED), "missing-field", "no time with an offset", remedy));
    }
    if handoff.stage().is_none() {
        let remedy = "`**Status:**` is one of bootstrap, in-progress, done, blocked and paused";
        problems.push(warning(line(STATUS), "missing-field", "no known status", remedy));
    }
    let is_absent = |title: &&str| handoff.outline.section(title).is_none();
    for title in SECTIONS.into_iter().filter(|title| *title != Ownership::TITLE).filter(is_absent) {
        let text = format!("there is no `## {title}` section");
        problems.push(warning(1, "missing-field", text, "add it, even if it only says `none`"));
    }
    problems
}

fn is_timestamp(text: &str) -> bool {
    text.parse::<chrono::DateTime<chrono::FixedOffset>>().is_ok()
        || chrono::DateTime::parse_from_str(text, "%Y-%m-%dT%H:%M%#z").is_ok()
}

#[cfg(test)]
mod tests;
