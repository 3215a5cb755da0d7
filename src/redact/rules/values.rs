//! Reads a value: a string literal or a bare word.

use std::ops::Range;

use crate::redact::cursor::Cursor;
use crate::redact::spelling::oddness;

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
    pub text: &'t str,
    start: usize,
    pub name: &'t str,
    pub is_quoted: bool,
    /// Whether its name and it have a line to themselves.
    pub fills_line: bool,
    /// What follows it.
    pub after: Cursor<'t>,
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
    #[rustfmt::skip]
    const WRAPPERS: &[&str] = &[
        "String::from(", "Some(", "SecretStr(", "[]byte(", "Secret::new(", "[", "b", "r", "f", "@",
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
    let is_alphanumeric = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    let ends_value = |&at: &usize| match bytes[at] {
        // Inside a word, these are part of a password.
        b'"' | b'\'' => !(at > 2 && is_alphanumeric(at - 1) && is_alphanumeric(at + 1)),
        b'\\' => bytes
            .get(at + 1)
            .is_none_or(|next| b"nrtux0e\\\"'".contains(next) || !next.is_ascii_graphic()),
        b'`' => true,
        b'%' => bytes[at..].starts_with(b"%22%2C") || bytes[at..].starts_with(b"%22%7D"),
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
