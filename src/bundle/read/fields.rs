//! The fields of the declaration, and what counts as an answer.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::regex;

use crate::shell::listed;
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
    pub(crate) fn with_heading(heading: &str) -> Option<&'static Self> {
        FIELDS.iter().find(|field| heading.starts_with(field.stem))
    }
}

/// Lower case, with one space for each run of anything that is no letter or digit.
pub(crate) fn plain_words(text: &str) -> String {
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

const PLACEHOLDERS: &str =
    "todo tbd tba tbc fixme xxx wip placeholder 待填 待填写 待补 待补充 待定";
/// Words that say nothing beside a placeholder.
const PADDING: &str = "x fill in this me here later to do be done filled";
#[rustfmt::skip]
const NONES: &[&str] = &[
    "none", "n a", "na", "no", "nothing", "nil", "not applicable", "无", "没有", "暂无", "不适用",
];

impl Answer {
    pub(crate) fn of(body: &str) -> Self {
        let text = visible_text(body);
        let said = text.lines().filter(|line| !is_note_to_self(line)).map(plain_words);
        let said = said.map(|words| {
            words.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ').to_owned()
        });
        let says_nothing =
            |word: &str| word.is_empty() || listed(PLACEHOLDERS, word) || listed(PADDING, word);
        let mut said = said.filter(|words| !words.split(' ').all(says_nothing)).peekable();
        if said.peek().is_none() {
            Self::Blank
        } else if said.all(|words| NONES.contains(&&*words)) {
            Self::BareNone
        } else {
            Self::Given
        }
    }
}

/// A line such as `TODO` or `- tbd`, with nothing of the author's beside it.
pub(crate) fn is_placeholder(line: &str) -> bool {
    listed(PLACEHOLDERS, &plain_words(line)) || matches!(line.trim(), "-" | "*")
}

/// `TODO: list them`, `TBD - ask the user`.
fn is_note_to_self(line: &str) -> bool {
    let label = line.split([':', '：', '-', '–', '—', '(']).find(|part| !part.trim().is_empty());
    listed(PLACEHOLDERS, &plain_words(label.unwrap_or_default()))
}

/// The words that a reader of the rendered page sees, without its headings.
fn visible_text(body: &str) -> String {
    let unseen = regex!(
        r"(?is)<(script|style|template)\b.*|<\w+[^>]*\b(hidden|display:\s*none).*|<[^>]*>|&#?[[:alnum:]]+;"
    );
    let (mut text, mut html, mut hidden) = (String::new(), String::new(), false);
    let body = without_comments(body);
    for (event, range) in Parser::new(&body).into_offset_iter() {
        match event {
            // Words above a rule of dashes are a heading to Markdown, and an answer to their author.
            Event::Start(Tag::Heading { .. }) => hidden = body[range].starts_with('#'),
            Event::Start(Tag::Image { .. }) => hidden = true,
            Event::End(TagEnd::Heading(_) | TagEnd::Image) => hidden = false,
            Event::Text(words) | Event::Code(words) if !hidden => text += &words,
            Event::Html(line) => html += &line,
            Event::End(TagEnd::HtmlBlock) => {
                text += &unseen.replace_all(&std::mem::take(&mut html), " ")
            }
            Event::SoftBreak
            | Event::HardBreak
            | Event::Start(Tag::Item | Tag::Paragraph | Tag::CodeBlock(_)) => text.push('\n'),
            _ => {}
        }
    }
    text
}

/// The stretches of a text that are not HTML comments. One in a code span is no comment.
pub(crate) fn outside_comments(text: &str) -> Vec<Range<usize>> {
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

pub(crate) fn without_comments(text: &str) -> String {
    outside_comments(text).into_iter().map(|stretch| &text[stretch]).collect()
}

/// Each id in square brackets, as in `[C12]` or `[C1, A2.E3]`, with the offset of its bracket.
pub(crate) fn citations(body: &str) -> Vec<(usize, Id)> {
    let is_code =
        |(event, _): &(Event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code: Vec<_> =
        Parser::new(body).into_offset_iter().filter(is_code).map(|(_, range)| range).collect();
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
    // In code, `[E501]` is a linter's.
    found.retain(|(at, _)| {
        code.get(code.partition_point(|it| it.end <= *at)).is_none_or(|it| !it.contains(at))
    });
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
            "[//]: # (a hint)",
            "<p></p>",
            "<div hidden>\nwords\n</div>",
            "![](none.png)",
            "[](https://example.com/why)",
            "TODO - list them",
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
            "<p>A cache: too stale.</p>",
            "A cache was too stale.\n---",
        ] {
            assert_eq!(Answer::of(body), Answer::Given, "{body:?}");
        }
    }

    #[test]
    fn citations_are_ids_in_brackets_outside_comments() {
        let cited = citations(
            "See [C12], [e1, A2.C3] <!-- [C9] --> grid[C4] [C5](x) [C6 and so] `noqa [E501]` 见[P1]",
        );
        let ids: Vec<_> = cited.iter().map(|(_, id)| id.to_string()).collect();
        assert_eq!(ids, ["C12", "E1", "A2.C3", "P1"]);
    }
}
