//! The origins of a change as an Agent Trace record: <https://github.com/cursor/agent-trace>.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::regex;
use serde_json::{Value, json};

use crate::bundle::Written;
use crate::diff::FileDiff;
use crate::evidence::Evidence;
use crate::origin::{FileOrigins, How, Span};
use crate::{Error, Result};

/// Of the specification.
const VERSION: &str = "0.1.0";

pub(super) fn write(evidence: &Evidence) -> Result<Written> {
    let ([repo], [origins]) = (&evidence.repos[..], &evidence.origins.0[..]) else {
        let count = evidence.repos.len();
        return Err(Error::new(format!(
            "an Agent Trace record is of one repository, not of {count}"
        ))
        .with_hint("name it with --repo"));
    };
    let file = |(file, origins): (&FileDiff, &FileOrigins)| {
        let conversations = conversations(evidence, &origins.spans);
        let path = evidence.redactor.redact(&file.path);
        (!conversations.is_empty()).then(|| json!({"path": path, "conversations": conversations}))
    };
    let mut record = json!({
        "version": VERSION,
        "tool": {"name": "casefile", "version": env!("CARGO_PKG_VERSION")},
        "id": uuid::Uuid::new_v4().to_string(),
        "timestamp": chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true),
    });
    // Ranges count lines at the revision, and uncommitted lines have none.
    let is_committed = repo.files.iter().all(|file| file.written.is_none() || file.is_older);
    let mut remarks = Vec::new();
    match repo.end.as_ref().or(repo.head.as_ref().filter(|_| is_committed)) {
        Some(revision) => record["vcs"] = json!({"type": "git", "revision": revision}),
        None => remarks
            .push("note: the change is not all committed, so the record names no revision".into()),
    }
    record["files"] = repo.files.iter().zip(origins).filter_map(file).collect();
    Ok(Written { text: format!("{record:#}\n"), remarks })
}

/// One for each session and kind of contributor.
fn conversations(evidence: &Evidence, spans: &[Span]) -> Vec<Value> {
    const IN_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    let trace = &evidence.session.trace;
    let is_typed = |order: u32| {
        let found = trace.commands.binary_search_by_key(&order, |it| it.step.order);
        found.is_ok_and(|index| trace.commands[index].by_user)
    };
    let mut ranges = BTreeMap::<_, Vec<(u32, u32)>>::new();
    for span in spans {
        let contributor = match span.by {
            Some((How::Written, step)) if is_typed(step.order) => "human",
            Some((How::Written, _)) => "ai",
            Some((How::ByCommand, _)) | None => "unknown",
        };
        let all =
            ranges.entry((contributor, span.by.map(|(_, step)| step.id.session))).or_default();
        match all.last_mut().filter(|(_, to)| to + 1 == span.from) {
            Some((_, to)) => *to = span.to,
            None => all.push((span.from, span.to)),
        }
    }
    let conversation = |((contributor, session), ranges): ((&str, Option<u32>), Vec<_>)| {
        let range = |(from, to): (u32, u32)| json!({"start_line": from, "end_line": to});
        let ranges: Value = ranges.into_iter().map(range).collect();
        let mut conversation = json!({"contributor": {"type": contributor}, "ranges": ranges});
        if let Some(source) = session.map(|session| trace.source_of(session)) {
            let id = evidence.redactor.without_patterns().redact(&source.id);
            let (client, id) = (source.client.key(), utf8_percent_encode(&id, IN_NAME));
            conversation["url"] = format!("urn:casefile:{client}:{id}").into();
        }
        conversation
    };
    ranges.into_iter().map(conversation).collect()
}

/// Whether a file starts as [`write`] starts it.
pub(super) fn starts_so(start: &str) -> bool {
    regex!(r#"^\{\s*"version": "[0-9.]+",\s*"tool": \{\s*"name": "casefile""#).is_match(start)
}
