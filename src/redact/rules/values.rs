//! Reads the value of a name, and judges by its syntax whether it is a secret.

use std::ops::Range;

use super::harmless::{
    is_constant, is_label, is_locator, is_slug, is_stand_in, is_term, is_variable_name,
};
use super::names::Sense;
use crate::redact::cursor::Cursor;
use crate::redact::spelling::{is_one_case, looks_random, oddness};

/// A value is judged by this much of it.
const SAMPLE: usize = 160;

/// How a value is joined to its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    /// `NAME=value`
    Tight,
    /// `name = value`
    Spaced,
    /// `name: value`
    Colon,
    /// `--name value`
    Flag,
    /// `name == value`
    Compared,
    /// It merely stands where a value could.
    Mentioned,
}

pub(super) struct Value<'t> {
    text: &'t str,
    start: usize,
    name: &'t str,
    is_quoted: bool,
    /// Whether its name and it have a line to themselves.
    fills_line: bool,
    /// What follows it.
    after: Cursor<'t>,
}

const SCHEMES: &[&str] = &["Bearer ", "bearer ", "Basic ", "Token ", "token ", "Bot ", "ApiKey "];

impl<'t> Value<'t> {
    pub(super) fn read(text: &'t str, at: usize, name: &'t str, before: &str) -> Option<Self> {
        let mut cursor = Cursor::within(text, at, SAMPLE);
        let quote = opening_quote(&mut cursor);
        skip_scheme(&mut cursor, name);
        let (start, rest) = (cursor.at, cursor.rest());
        let quoted = quote.and_then(|quote| quoted_len(rest, quote));
        let length = quoted
            .or_else(|| grouped_len(rest))
            .unwrap_or_else(|| bare_len(rest, before.ends_with(['?', '&'])));
        let after = Cursor::within(text, start + length, 8);
        let starts_line = !before.contains(char::is_alphabetic) || before.ends_with('.');
        (length > 0).then(|| Self {
            text: &rest[..length],
            start,
            name,
            is_quoted: quoted.is_some(),
            fills_line: starts_line && after.is_at_line_end(),
            after,
        })
    }

    /// The value's place, with what goes on past the sample.
    pub(super) fn whole_range(&self, text: &str) -> Range<usize> {
        let end = self.start + self.text.len();
        let is_cut = self.text.len() + 32 >= SAMPLE;
        self.start..if is_cut { end + bare_len(&text[end..], true) } else { end }
    }
}

/// Steps into a string literal, also behind a prefix or a wrapper, and returns what closes it.
fn opening_quote<'t>(cursor: &mut Cursor<'t>) -> Option<&'t str> {
    const WRAPPERS: &[&str] = &[
        "String::from(",
        "Some(",
        "SecretStr(",
        "[]byte(",
        "Secret::new(",
        "[",
        "b",
        "r",
        "f",
        "@",
    ];
    let mut inner = *cursor;
    inner.eat_any(WRAPPERS);
    let typographic = [("“", "”"), ("‘", "’"), ("「", "」"), ("&quot;", "&quot;"), ("**", "**")];
    let closing = inner.eat_quote().or_else(|| {
        let opens = |(opening, _): &(&str, _)| !inner.sees("***") && inner.eat(opening);
        typographic.into_iter().find(opens).map(|(_, closing)| closing)
    })?;
    *cursor = inner;
    Some(closing)
}

fn skip_scheme(cursor: &mut Cursor, name: &str) {
    let mut after = *cursor;
    let word = after.take(|byte| byte.is_ascii_alphabetic() || byte == b'-');
    let is_header = name.to_ascii_lowercase().ends_with("authorization");
    if is_header && (2..20).contains(&word.len()) && after.eat(" ") {
        *cursor = after;
    } else {
        cursor.eat_any(SCHEMES);
    }
}

fn quoted_len(rest: &str, quote: &str) -> Option<usize> {
    let line = rest.split('\n').next()?;
    line.match_indices(quote).map(|(at, _)| at).find(|&at| !line[..at].ends_with('\\'))
}

/// Google hands out app passwords as four groups of four letters, and people paste them so.
fn grouped_len(rest: &str) -> Option<usize> {
    let groups = rest.get(..19)?;
    let is_group = |group: &str| group.len() == 4 && group.bytes().all(|b| b.is_ascii_lowercase());
    (groups.split(' ').all(is_group) && oddness(groups) >= 25).then_some(groups.len())
}

fn bare_len(rest: &str, is_in_query: bool) -> usize {
    let bytes = rest.as_bytes();
    let starts_next_pair = |at: usize| {
        let mut next = Cursor::within(rest, at + 1, 32);
        next.skip(|byte| byte.is_ascii_alphabetic() || b"_- ".contains(&byte)) && next.sees("=")
    };
    let ends_value = |&at: &usize| match bytes[at] {
        b'"' | b'\'' | b'`' | b'\\' => true,
        b'&' | b'#' if is_in_query => true,
        b'&' | b';' | b',' => starts_next_pair(at),
        b'<' => bytes.get(at + 1) == Some(&b'/'),
        byte => !byte.is_ascii_graphic(),
    };
    let length = (0..bytes.len()).find(ends_value).unwrap_or(bytes.len());
    let word = &rest[..length];
    let closers: &[char] =
        if word.contains(['(', '[', '{', '<']) { &[] } else { &[')', ']', '}', '>'] };
    let is_elided = word.ends_with("...");
    word.trim_end_matches(|c| !is_elided && ",;.".contains(c) || closers.contains(&c)).len()
}

pub(super) fn is_secret(value: &Value, sense: Sense, tie: Tie) -> bool {
    let text = value.text;
    if text.len() < 4 || is_stand_in(text) || is_locator(text) || repeats_name(value) {
        return false;
    }
    let is_code = if value.is_quoted { is_between_strings(text) } else { is_expression(value) };
    if is_code || tie == Tie::Compared && !value.is_quoted {
        return false;
    }
    let is_variable = !value.name.contains(char::is_lowercase) && value.name.is_ascii();
    let is_data = value.is_quoted || tie == Tie::Flag || is_variable && tie != Tie::Spaced;
    match (sense, tie) {
        (Sense::Doubtful, Tie::Mentioned | Tie::Compared) => false,
        (Sense::Doubtful, _) => is_token(text, 20) && is_clearly_key(value, tie),
        (Sense::Possible, _) if text.contains(['[', '(', '<', '{', '*']) => false,
        (Sense::Possible, Tie::Mentioned) => is_token(text, 20),
        (Sense::Possible | Sense::Secret, _)
            if tie != Tie::Mentioned && (is_data || tie == Tie::Tight) && is_solid(text) =>
        {
            true
        }
        (Sense::Possible, _) => is_token(text, if is_data { 12 } else { 16 }),
        (Sense::Secret, Tie::Mentioned) => is_token(text, 16),
        (Sense::Secret, _) if is_data || value.fills_line => {
            is_token(text, 8)
                || text.len() >= 8 && is_password_like(text) && (is_data || !is_slug(text))
                || is_variable && tie == Tie::Tight && text.len() >= 12 && !is_constant(text)
        }
        (Sense::Secret, _) => {
            is_token(text, if is_password_like(text) && !is_one_case(text) { 8 } else { 12 })
        }
        (Sense::Password, Tie::Mentioned) => {
            let is_pin = !value.name.is_ascii() && text.len() >= 6 && text.parse::<u64>().is_ok();
            is_pin || is_password_like(text) && !text.contains(' ')
        }
        (Sense::Password, _) => is_password(value, tie, is_data),
    }
}

fn is_password(value: &Value, tie: Tie, is_data: bool) -> bool {
    let text = value.text;
    if is_password_like(text) && !is_label(text) || is_token(text, 10) {
        return true;
    }
    let is_word = text.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_label(text) || is_constant(text) || is_term(text) {
        false
    } else if tie == Tie::Flag && !value.is_quoted {
        !is_word || text.len() >= 10
    } else if is_data {
        value.is_quoted || tie == Tie::Tight || value.fills_line
    } else {
        let is_identifier = text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        value.fills_line && text.len() >= 6 && (!is_identifier || is_word && tie != Tie::Spaced)
    }
}

/// In `"password=" + x + "&"`, what looks like a quoted value is the code between two strings.
fn is_between_strings(text: &str) -> bool {
    text.starts_with([' ', ')', ',', ';', '+', '.', ']', '}', '\\']) && !is_token(text, 12)
}

fn is_expression(value: &Value) -> bool {
    let text = value.text;
    let mut cursor = Cursor::new(text, 0);
    let has_sigil = cursor.skip(|byte| b"&*!-([{|<=:?".contains(&byte));
    let head = cursor.take(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_name = |word: &str| !looks_random(word) || is_constant(word) && word.contains('_');
    let is_plain_head = oddness(head) < 42 || !head.contains(char::is_uppercase) && head.len() < 12;
    let goes_on = cursor.eat_any(&["(", "[", "<", "{", "::", "->", "!(", "![", "?.", ".", ","]);
    let is_closed = text.ends_with([')', ']', '>', '(', '[', '{', '?', ':']);
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let is_key = text.ends_with(':') || value.after.sees("(");
    is_key
        || text.starts_with("<<")
        || text.starts_with(['}', ')', ']'])
        || value.after.clone().eat_any(&[",", ")", ";"]) && is_variable_name(text)
        || goes_on && is_name(head) && (is_closed || is_plain_head && words.all(is_name))
        || has_sigil && !looks_random(text)
        || text.contains('_')
            && text.split('_').all(|part| part.len() < 8 && is_one_case(part))
            && is_one_case(text)
            && !text.contains('-')
            && text.split('_').count() > 2
            && !text.ends_with(char::is_numeric)
}

/// As in `FieldJksPassword = "jks_password"`.
fn repeats_name(value: &Value) -> bool {
    let letters = |text: &str| text.replace(['_', '-'], "").to_ascii_lowercase();
    value.text.len() <= value.name.len() + 4
        && letters(value.name).contains(&letters(value.text))
        && (value.name.contains(char::is_lowercase)
            || letters(value.name).ends_with(&letters(value.text)))
}

/// A random string of some length, and not a name made of short parts such as `aes-256-gcm`.
fn is_token(text: &str, shortest: usize) -> bool {
    let mut parts = text.split(|c: char| !c.is_ascii_alphanumeric());
    let is_random_part =
        |part: &str| looks_random(part) || part.len() >= 12 && part.parse::<u128>().is_ok();
    text.len() >= shortest
        && text.bytes().all(|byte| byte.is_ascii_graphic())
        && looks_random(text)
        && (parts.any(is_random_part)
            || !is_one_case(text) && oddness(text) >= 55
            || is_serial(text))
}

/// One long piece that no words make up, though chance may have made it easy to pronounce.
fn is_solid(text: &str) -> bool {
    let least_oddness = if is_one_case(text) { 25 } else { 35 };
    text.len() >= 16
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && oddness(text) >= least_oddness
}

/// Groups of equal length, as in a licence key.
fn is_serial(text: &str) -> bool {
    let length = text.find('-').unwrap_or(0);
    length >= 4 && text.split('-').filter(|group| group.len() == length).count() >= 4
}

/// A bare `key` or `sig` holds a secret in a URL's query, or if it cannot be a hash or an id.
fn is_clearly_key(value: &Value, tie: Tie) -> bool {
    let text = value.text;
    let is_signature = value.name.to_ascii_lowercase().contains("sig");
    let is_in_query = tie == Tie::Tight && !value.is_quoted;
    let has_words =
        text.split(['-', '_', ':', '.']).any(|part| part.len() > 3 && oddness(part) == 0);
    let is_hex_key = tie != Tie::Colon && text.len() == 32;
    !has_words && (is_in_query || !is_signature && (is_hex_key || !is_one_case(text)))
}

/// Letters with digits, as people and generators make passwords.
pub(super) fn is_password_like(text: &str) -> bool {
    let is_identifier =
        text.contains('_') && is_one_case(text) && !text.ends_with(char::is_numeric);
    let is_measure = text.starts_with(char::is_numeric) && oddness(text) < 42;
    text.len() >= 6
        && text.contains(|c: char| c.is_ascii_digit())
        && text.contains(|c: char| c.is_ascii_alphabetic())
        && (is_token(text, 12) || !is_identifier && !is_measure && !is_term(text))
}
