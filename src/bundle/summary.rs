//! A bundle in brief, for a pull request's description. It is made from the page alone, which
//! anyone may have written.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::regex;

use super::read::Document;
use super::read::fields::{Answer, FIELDS, REJECTED};
use super::read::sections::{Item, Topic, items, sections};
use super::verdict::RecordedVerdict;
use crate::trace::Series;
use crate::wording::{counted, shortened};
use crate::{Language, Redactor, Result};

/// In characters.
const LIMIT: usize = 3000;
/// How the lines of the glance start that are about the page, and not about the change.
const ABOUT_THE_PAGE: [&str; 6] =
    ["Left out:", "Redaction masked", "The author's own", "未列出：", "已脱敏", "作者"];
/// The most that are given of prompts, and of other lines of one kind.
const PROMPTS: usize = 4;
const LINES: usize = 8;

/// `name` is what the reader would call the bundle's file. `has_drifted` tells whether the checkout
/// has other code than the bundle.
pub(crate) fn summary(
    document: &Document,
    name: &str,
    redactor: &Redactor,
    has_drifted: impl FnOnce() -> bool,
) -> Result<String> {
    let marker = document.own_marker()?;
    let language = marker.options.language;
    let say = |english: &'static str, chinese: &'static str| language.pick([english, chinese]);
    let page = redactor.redact(&document.text[document.marker_line.end..document.evidence_end()]);
    let sections = sections(&page);
    let goal = items(&sections, Topic::Goal).filter_map(|item| {
        let (id, _) = item.ids?;
        let is_request = matches!(id.series, Series::Prompt | Series::Plan | Series::Statement);
        Some((id, item.quote.as_deref().filter(|_| is_request)?))
    });
    let goal: Vec<_> = goal.collect();
    let is_of_change = |item: &&Item| !ABOUT_THE_PAGE.iter().any(|it| item.text.starts_with(it));
    let (findings, facts): (Vec<_>, Vec<_>) = (items(&sections, Topic::Glance)
        .filter(is_of_change))
    .partition(|item| item.finding().is_some());
    let [mut findings, facts] =
        [findings, facts].map(|all| Vec::from_iter(all.iter().map(|it| it.text.to_owned())));
    // A template may have no glance.
    if findings.is_empty() {
        findings
            .extend(marker.findings.iter().map(|rule| format!("**{}**", redactor.redact(rule))));
    }
    let answers = FIELDS.iter().filter_map(|kind| {
        let field = document.field(kind).filter(|it| document.answer(it) != Answer::Blank)?;
        Some((kind, redactor.redact(&document.answer_text(field))))
    });
    let answers: Vec<_> = answers.collect();
    let accepted = document.findings().into_iter().filter_map(|found| {
        let (rule, word) = (found.rule, say("accepted", "已接受"));
        Some(redactor.redact(&format!("**{rule}, {word}:** {}", found.accepted?)))
    });
    let accepted: Vec<_> = accepted.take(LINES).collect();
    let verdict = RecordedVerdict::of(document)
        .map(|it| verdict_line(&it, it.is_of(marker) && !has_drifted(), language, redactor));

    let write = |room: usize| {
        let mut text =
            format!("### {} {}\n", say("Review bundle", "评审材料"), code(&shortened(name, 120)));
        if !document.evidence_is_intact() {
            text += say("\n**Its evidence was edited.**\n", "\n**其证据已被改动。**\n");
        }
        text += say("\n**Goal**\n", "\n**目标**\n");
        for (id, words) in goal.iter().take(PROMPTS) {
            let (whose, share) = match id.series {
                Series::Prompt => ("", room * 2),
                Series::Plan => (say(", the approved plan", "（批准的计划）"), room * 2),
                _ => (say(", the agent", "（代理）"), room),
            };
            text += &format!("\n> {id}{whose}: {}\n", escaped(&shortened(&one_line(words), share)));
        }
        text += &match goal.len().checked_sub(PROMPTS) {
            Some(more @ 1..) => format!("\n> … +{more}\n"),
            _ if goal.is_empty() => "\n—\n".to_owned(),
            _ => String::new(),
        };
        text += say("\n**Evidence**\n\n", "\n**证据**\n\n");
        for lines in [&facts, &findings] {
            let line = |line: &String| format!("- {}\n", inline(line, room));
            text.extend(lines.iter().take(LINES).map(line));
            text.extend(lines.get(LINES).map(|_| format!("- … +{}\n", lines.len() - LINES)));
        }
        text += say("\n**Declaration**\n\n", "\n**作者声明**\n\n");
        if answers.first().is_none_or(|(kind, _)| *kind != REJECTED) {
            text += &format!("- **{}:** {}\n", REJECTED.heading, say("not answered", "未填写"));
        }
        for (kind, answer) in &answers {
            let share = if *kind == REJECTED { room * 2 } else { room };
            text += &format!("- **{}:** {}\n", kind.heading, inline(answer, share));
        }
        text.extend(accepted.iter().map(|line| format!("- {}\n", inline(line, room))));
        text += say("\n**Verdict:** ", "\n**评审结论：** ");
        text += verdict.as_deref().unwrap_or(say("none recorded.", "未记录。"));
        text += "\n";
        // Entities and escapes are gone by now, and may have hidden something.
        without_references(&redactor.redact(&text))
    };
    let rooms = std::iter::successors(Some(500), |room| (*room > 1).then_some(room * 7 / 8));
    let fitting = rooms.map(write).find(|text| text.encode_utf16().count() <= LIMIT);
    Ok(fitting.unwrap_or_else(|| write(0)))
}

fn verdict_line(
    it: &RecordedVerdict,
    is_current: bool,
    language: Language,
    redactor: &Redactor,
) -> String {
    let by = code(&shortened(&redactor.redact(&it.reviewer), 40));
    let (verdict, round) = (escaped(&shortened(&one_line(&it.verdict), 12)), it.round);
    let (count, findings) = (it.findings, counted(it.findings, "finding"));
    match (is_current, language) {
        (true, Language::English) => {
            format!("{verdict}, by {by} in round {round}, with {findings}.")
        }
        (true, Language::Chinese) => {
            format!("{verdict}（{by}，第 {round} 轮，{count} 条意见）。")
        }
        (false, Language::English) => {
            format!("outdated. The code has changed since {by} reviewed it.")
        }
        (false, Language::Chinese) => format!("已过期。{by} 评审之后代码有改动。"),
    }
}

/// At most `room` characters of Markdown, on one line, with code spans and bold type alone.
fn inline(markdown: &str, mut room: usize) -> String {
    let (mut text, mut is_bold) = (String::new(), false);
    for event in Parser::new(markdown) {
        let (words, is_code) = match &event {
            Event::Code(words) => (&**words, true),
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => (&**words, false),
            Event::Start(Tag::Item) if !text.is_empty() => ("· ", false),
            Event::End(TagEnd::Link | TagEnd::Emphasis | TagEnd::Image) => continue,
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => {
                is_bold = !is_bold;
                text += "**";
                room = room.saturating_sub(1);
                if room > 0 { continue } else { break }
            }
            Event::SoftBreak | Event::HardBreak | Event::End(_) => (" ", false),
            _ => continue,
        };
        let words = words.replace('\n', " ");
        let shown = shortened(&words, room);
        let opens: &[char] = match text.chars().last() {
            _ if is_code => &[],
            None => &['#', '>', '+', '-'],
            Some(']') => &['(', ':'],
            Some(_) => &[],
        };
        text.extend(shown.starts_with(opens).then_some('\\'));
        text += &if is_code { code(&shown) } else { escaped(&shown) };
        let Some(left) = room.checked_sub(words.chars().count().max(1)) else { break };
        room = left;
    }
    text.trim_end().to_owned() + if is_bold { "**" } else { "" }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn code(text: &str) -> String {
    super::render::span(&text.replace('\n', " "))
}

/// A bracket is harmless as long as no `(` or `:` follows it.
fn escaped(text: &str) -> String {
    let marks = regex!(r"[\\`*<&~|$]|\b_|_\b|\][(:]");
    let escape = |found: &regex::Captures| {
        let (lead, mark) = found[0].split_at(found[0].len() - 1);
        format!("{lead}\\{mark}")
    };
    marks.replace_all(text, escape).into_owned()
}

/// A squash makes the description a commit's message, in which not even code is exempt. So a
/// zero-width space breaks each mention and each reference to an issue.
fn without_references(text: &str) -> String {
    let reference = regex!(r"(?i)((?-u:\B)@|_@)()|(#|gh-|/issues/|/pull/|/merge_requests/)([0-9])");
    reference.replace_all(text, "$1$3\u{200b}$4").into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(400))]

        #[test]
        fn any_markdown_becomes_one_line_of_text_code_and_bold(
            pieces in prop::collection::vec(prop::sample::select(vec![
                "[", "]", "(", ")", "!", "<b>", "<!--", "`", "``", "**", "_", "\n", "\n\n", "# ", "- ",
                "@", "&#64;", "#", "7", "a", " ", "\\", ":", "[a](b)", "<http://a.b>", "```\n",
            ]), 0..24),
            room in 0..40_usize,
        ) {
            let text = without_references(&format!("- x {}\n", inline(&pieces.concat(), room)));
            prop_assert_eq!(text.lines().count(), 1);
            let mut seen = String::new();
            for event in Parser::new(&text) {
                match event {
                    Event::Text(words) | Event::Code(words) => seen += &words,
                    Event::Start(Tag::List(_) | Tag::Item | Tag::Strong | Tag::Emphasis) => {}
                    Event::End(_) => {}
                    other => prop_assert!(false, "{other:?} in {text}"),
                }
            }
            prop_assert!(!seen.contains(" @a") && !seen.contains("#7"), "{}", text);
        }
    }
}
