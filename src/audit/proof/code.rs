//! Tells code from comments and strings, line by line.

use super::languages::{Language, Quotes};
use crate::audit::starts_with_any;
use crate::diff::{Hunk, Hunks, Sign};
use crate::shell::Family;

/// Comments that a compiler or the system acts on.
const DIRECTIVES: [&str; 2] = ["//go:", "#!"];

#[derive(Default)]
pub(in crate::audit) struct CodeLine {
    /// Without its comments and the white space at its end.
    pub text: String,
    /// It starts inside a string.
    pub is_quoted: bool,
}

/// One for each line of `text`.
pub(super) fn lines(language: &Language, text: &str) -> Vec<CodeLine> {
    let (mut lines, mut line, mut rest) = (Vec::new(), CodeLine::default(), text);
    while !rest.is_empty() {
        let (length, is_comment) = token(language, rest, &line.text);
        let (token, after) = rest.split_at(length);
        for (index, part) in token.split('\n').enumerate() {
            if index > 0 {
                line.text.truncate(line.text.trim_end().len());
                let next =
                    CodeLine { text: String::new(), is_quoted: !is_comment && token != "\n" };
                lines.push(std::mem::replace(&mut line, next));
            }
            line.text += if is_comment { "" } else { part };
        }
        rest = after;
    }
    line.text.truncate(line.text.trim_end().len());
    lines.push(line);
    lines
}

/// The length of what `rest` starts with, and whether that is a comment.
fn token(language: &Language, rest: &str, before: &str) -> (usize, bool) {
    let line_end = || rest.find('\n').unwrap_or(rest.len());
    let word =
        rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b' ').count();
    // The last letter may open a raw string.
    if word > 1 {
        return (word - 1, false);
    }
    if rest.starts_with(language.line_comment) {
        return (line_end(), !starts_with_any(rest, &DIRECTIVES));
    }
    if let Some((open, close)) = language.block_comment
        && let Some(inner) = rest.strip_prefix(open)
    {
        return (inner.find(close).map_or(rest.len(), |at| open.len() + at + close.len()), true);
    }
    let starts_pattern = rest.starts_with('/')
        && matches!(language.family, Family::JavaScript | Family::Ruby)
        && before.trim_end().bytes().last().is_none_or(|last| b"(,=:[!&|~".contains(&last));
    let pattern = Quotes { open: "/", close: "/", has_escapes: true, spans_lines: false };
    let mut quotes = language.strings.iter().chain(starts_pattern.then_some(&pattern));
    let string = quotes.find(|it| rest.starts_with(it.open)).map(|it| string_length(it, rest));
    (string.unwrap_or_else(|| rest.chars().next().map_or(0, char::len_utf8)), false)
}

fn string_length(quotes: &Quotes, text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), quotes.open.len());
    while let Some(&byte) = bytes.get(at) {
        if bytes[at..].starts_with(quotes.close.as_bytes()) {
            return at + quotes.close.len();
        }
        if byte == b'\n' && !quotes.spans_lines {
            return at;
        }
        at += if byte == b'\\' && quotes.has_escapes { 2 } else { 1 };
    }
    text.len()
}

/// What no formatter changes.
pub(super) fn squeezed(text: &str) -> String {
    let mut kept = text.to_owned();
    kept.retain(|it| !it.is_whitespace() && !matches!(it, '"' | '\'' | ',' | ';'));
    kept
}

/// Whether an edit of `path` leaves its code as it was, but for the lines that are `is_aside`.
pub(in crate::audit) fn keeps_code(path: &str, hunks: &Hunks, is_aside: fn(&str) -> bool) -> bool {
    let Some(language) = Language::of(path) else { return false };
    let code = |hunk: Hunk, without| {
        let text = hunk.text_without(without);
        // A hunk may start in the middle of a block comment.
        let is_starred = |line: &&str| {
            let line = line.trim();
            language.line_comment == "//" && (line == "*" || line.starts_with("* ") || line == "*/")
        };
        let start = text.split_inclusive('\n').take_while(is_starred).map(str::len).sum();
        let mut lines = lines(language, &text[start..]);
        lines.retain(|line| (line.is_quoted || !line.text.is_empty()) && !is_aside(&line.text));
        lines.into_iter().map(|line| line.text).collect::<Vec<_>>()
    };
    hunks.lines().any(|line| line.sign != Sign::Kept)
        && hunks.iter().all(|hunk| code(hunk, Sign::Added) == code(hunk, Sign::Removed))
}
