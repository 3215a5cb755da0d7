//! Diagnostics as SARIF 2.1.0, with all that GitHub's code scanning requires.

use std::collections::{BTreeMap, HashMap};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::Diagnostic;
use crate::audit::Rule;

/// The gate's own rules. The findings describe themselves.
const RULES: [(&str, &str); 23] = [
    ("bad-pack", "The pack is damaged, or is not the one that its bundle names"),
    ("bare-none", "An answer says only \"none\""),
    ("blank-field", "A field of the declaration has no answer"),
    ("credential", "A credential stands in the document"),
    ("drift", "The code is not as the bundle shows it"),
    ("evidence-edited", "The evidence was edited after the bundle was made"),
    ("malformed-ownership", "The ownership section cannot be read"),
    ("missing-field", "A field or section is absent"),
    ("missing-goal", "The bundle shows no prompt"),
    ("missing-marker", "The message does not say whose turn is next"),
    ("missing-pack", "The pack that the bundle names is not beside it"),
    ("missing-sender", "No agent is named as the sender"),
    ("no-repository", "The bundle has no repository to compare with"),
    ("quoted-approval", "The text claims the owner's approval"),
    ("several-markers", "More than one marker passes the turn"),
    ("unclear-assessment", "The assessment gives no verdict"),
    ("unclear-entry", "An ownership entry may hold less than was meant"),
    ("unclear-gate", "A gate has no result"),
    ("uncovered-change", "No bundle shows a change that the branch makes"),
    ("unfilled-field", "A field still holds its prompt"),
    ("unknown-citation", "The author cites an id that does not exist"),
    ("unpinned-commit", "No hash says what is under review"),
    ("unverifiable", "The bundle cannot be compared with the code"),
];

pub(crate) fn sarif(diagnostics: &[Diagnostic]) -> String {
    const IN_PATH: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let mut seen = HashMap::new();
    let result =
        |Diagnostic { path, line, rule, severity, message, remedy, width }: &Diagnostic| {
            let scheme = if path.starts_with('/') { "file://" } else { "" };
            let uri =
                format!("{scheme}{}", utf8_percent_encode(path.trim_start_matches("./"), IN_PATH));
            // An alert stays the same one when its line moves, or the clone lies elsewhere.
            let subject = message.split('`').nth(1).filter(|_| rule.ends_with("-field"));
            let hash =
                xxh3_64(format!("{rule}\0{uri}\0{}", subject.unwrap_or_default()).as_bytes());
            let count = seen.entry(hash).and_modify(|count| *count += 1).or_insert(1);
            json!({
                "ruleId": rule,
                "level": severity,
                "message": {"text": unlinked(&format!("{message}\n{remedy}"))},
                "locations": [{"physicalLocation": {
                    "artifactLocation": {"uri": uri},
                    "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": width + 1},
                }}],
                "partialFingerprints": {"primaryLocationLineHash": format!("{hash:016x}:{count}")},
            })
        };
    let rules: BTreeMap<_, _> = diagnostics.iter().rev().map(|it| (&it.rule, it)).collect();
    let rules: Vec<_> = rules.into_values().map(described).collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "casefile", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": diagnostics.iter().map(result).collect::<Vec<_>>(),
        }],
    });
    format!("{log:#}\n")
}

/// A rule, by the first of its diagnostics.
fn described(Diagnostic { rule, remedy, .. }: &Diagnostic) -> Value {
    let (what, kind) = match rule.parse::<Rule>() {
        Ok(finding) => (finding.description(), "a finding of casefile's audit of the agent's log"),
        Err(_) => {
            let known = RULES.iter().find(|(name, _)| name == rule).map(|(_, what)| *what);
            (known.unwrap_or("A file does not pass the gate"), "a rule of casefile's gate")
        }
    };
    let help =
        if rule.ends_with("-field") { "fill in the field that the alert names" } else { remedy };
    json!({
        "id": rule,
        "shortDescription": {"text": what},
        "fullDescription": {"text": format!("{what}. This is {kind}.")},
        "help": {"text": unlinked(help)},
    })
}

/// SARIF reads `[text](target)` in a message as a link.
fn unlinked(text: &str) -> String {
    text.replace("](", "] (")
}
