//! The fields of the declaration, and what counts as an answer.

use std::ops::Range;

use crate::trace::Id;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct FieldKind {
    /// Its flag for `declare`, and its name in JSON and `.casefile.toml`.
    pub key: &'static str,
    pub heading: &'static str,
    /// The words by which a retyped heading is still known.
    stem: &'static str,
}

const fn field(key: &'static str, heading: &'static str, stem: &'static str) -> FieldKind {
    FieldKind { key, heading, stem }
}

pub(crate) const FIELDS: [FieldKind; 9] = [
    field("rejected", "rejected alternatives + why", "rejected alternatives"),
    field("why", "why this framing / why this approach", "why this framing"),
    field("unresolved", "unresolved questions", "unresolved questions"),
    field("focus", "review focus", "review focus"),
    field("do-not-repeat", "do-not-repeat unless new evidence", "do not repeat"),
    field("confidence", "confidence / evidence gap", "confidence evidence"),
    field("baseline", "without-review baseline", "without review"),
    field("falsifier", "falsifier / cheapest disproof", "falsifier"),
    field("exit-criteria", "exit criteria (machine-checkable)", "exit criteria"),
];

/// The one hard gate.
pub(crate) const REJECTED: &FieldKind = &FIELDS[0];

impl FieldKind {
    /// By its key or its heading, however spelt.
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        let name = plain_words(name);
        FIELDS
            .iter()
            .find(|field| plain_words(field.key) == name)
            .or_else(|| Self::with_heading(&name))
    }

    /// `heading` is in [`plain_words`].
    pub(super) fn with_heading(heading: &str) -> Option<&'static Self> {
        FIELDS.iter().find(|field| heading.starts_with(field.stem))
    }
}

/// Lower case, with one space for each run of anything that is no letter or digit.
pub(super) fn plain_words(text: &str) -> String {
    let words =
        text.split(|c: char| !c.is_alphanumeric() || is_filler(c)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Letters that show as nothing.
fn is_filler(c: char) -> bool {
    matches!(c, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}')
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    /// Nothing but comments, headings, marks and placeholders.
    Blank,
    /// "None", with no reason.
    BareNone,
    Given,
}

impl Answer {
    pub(crate) fn of(body: &str) -> Self {
        const PLACEHOLDERS: &[&str] = &[
            "todo",
            "tbd",
            "tba",
            "tbc",
            "fixme",
            "xxx",
            "wip",
            "placeholder",
            "待填",
            "待填写",
            "待补",
            "待补充",
            "待定",
        ];
        const PADDING: &[&str] = &[
            "x", "nbsp", "zwsp", "br", "fill", "in", "this", "me", "here", "later", "to", "do",
            "be", "done", "filled",
        ];
        const NONES: &[&str] = &[
            "none",
            "n a",
            "na",
            "no",
            "nothing",
            "nil",
            "not applicable",
            "无",
            "没有",
            "暂无",
            "不适用",
        ];
        let text = without_comments(body);
        let is_frame =
            |line: &str| is_heading(line) || line.starts_with("```") || line.starts_with("~~~");
        let is_note_to_self = |line: &str| {
            line.split_once([':', '：'])
                .is_some_and(|(label, _)| PLACEHOLDERS.contains(&&*plain_words(label)))
        };
        let mut said = Vec::new();
        for line in text.lines().map(str::trim).filter(|line| !is_frame(line)) {
            let words = plain_words(&without_entities(line));
            let words = words.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
            let is_prompt = line.trim_start_matches(['-', '*', ' ']).starts_with('<')
                && line.ends_with('>')
                && line.matches('<').count() == 1
                && !line.contains("://");
            let is_empty = words.split(' ').all(|word| {
                word.is_empty() || PLACEHOLDERS.contains(&word) || PADDING.contains(&word)
            });
            if !(is_empty || is_prompt || is_note_to_self(line)) {
                said.push(words.to_owned());
            }
        }
        match &said[..] {
            [] => Self::Blank,
            said if said.iter().all(|words| NONES.contains(&&**words)) => Self::BareNone,
            _ => Self::Given,
        }
    }
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#')
        && line.trim_start_matches('#').chars().next().is_none_or(char::is_whitespace)
}

/// `&#8203;` and its like spell nothing that could be an answer.
fn without_entities(line: &str) -> String {
    let mut parts = line.split('&');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let after = part
            .split_once(';')
            .filter(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '#'));
        text + " " + after.map_or(part, |(_, after)| after)
    })
}

/// The stretches of a text that are not HTML comments. One in a code span is no comment.
pub(super) fn outside_comments(text: &str) -> Vec<Range<usize>> {
    let (mut stretches, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(opener) = text[at..].find("<!--").map(|offset| at + offset) {
        at = opener + "<!--".len();
        if !text[..opener].ends_with('`') {
            stretches.push(start..opener);
            at = text[at..].find("-->").map_or(text.len(), |offset| at + offset + "-->".len());
            start = at;
        }
    }
    stretches.push(start..text.len());
    stretches
}

pub(super) fn without_comments(text: &str) -> String {
    outside_comments(text).into_iter().map(|stretch| &text[stretch]).collect()
}

/// Each id in square brackets, as in `[C12]` or `[C1, A2.E3]`, with the offset of its bracket.
pub(super) fn citations(body: &str) -> Vec<(usize, Id)> {
    let mut found = Vec::new();
    for stretch in outside_comments(body) {
        let text = &body[stretch.clone()];
        // `table[C1]` and `[C1](link)` are not citations.
        for (at, _) in text.match_indices('[').filter(|(at, _)| {
            !text[..*at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        }) {
            let inside = &text[at + 1..];
            let Some(end) = inside
                .find([']', '[', '\n'])
                .filter(|&end| inside[end..].starts_with(']') && !inside[end..].starts_with("]("))
            else {
                continue;
            };
            let names = inside[..end]
                .split([',', ' ', '-', '–', '，', '、'])
                .filter(|name| !name.is_empty());
            let ids: Option<Vec<Id>> = names.map(|name| name.parse().ok()).collect();
            found.extend(ids.into_iter().flatten().map(|id| (stretch.start + at, id)));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_no_answer() {
        for body in [
            "",
            "TODO",
            "- ",
            "1.",
            "\u{200b}",
            "\u{3164}",
            "&nbsp;&#8203;",
            "**tbd**…",
            "- [ ] ",
            "---",
            "待补充",
            "<your reasons>",
            "TODO: list them",
            "<!-- hint -->",
            "<!-- never closed\nreal words",
            "#### Caching\n",
            "```text\n```",
        ] {
            assert_eq!(Answer::of(body), Answer::Blank, "{body:?}");
        }
    }

    #[test]
    fn none_needs_a_reason() {
        assert_eq!(Answer::of("- None."), Answer::BareNone);
        assert_eq!(Answer::of("N/A"), Answer::BareNone);
        assert_eq!(Answer::of("无。"), Answer::BareNone);
        for body in [
            "None: one line was wrong.",
            "试过缓存，太慢",
            "todo list as a table: too slow",
            "A `<!--` marker",
        ] {
            assert_eq!(Answer::of(body), Answer::Given, "{body:?}");
        }
    }

    #[test]
    fn citations_are_ids_in_brackets_outside_comments() {
        let cited =
            citations("See [C12], [e1, A2.C3] <!-- [C9] --> grid[C4] [C5](x) [C6 and so] 见[P1]");
        let ids: Vec<_> = cited.iter().map(|(_, id)| id.to_string()).collect();
        assert_eq!(ids, ["C12", "E1", "A2.C3", "P1"]);
    }
}
