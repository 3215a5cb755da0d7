//! Judges a value by its syntax: a secret, or a reference, an expression, a label or a blank?

use std::ops::Range;

use super::names::{self, Sense};
use crate::redact::cursor::Cursor;
use crate::redact::spelling::{looks_random, oddness};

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

/// Words of a text that only shows where a secret goes.
const BLANKS: &[&str] = &[
    "your",
    "example",
    "placeholder",
    "changeme",
    "change",
    "changeit",
    "replace",
    "replaceme",
    "redacted",
    "masked",
    "hidden",
    "filtered",
    "removed",
    "dummy",
    "fake",
    "sample",
    "here",
    "todo",
    "tbd",
    "xxx",
    "xxxx",
    "insert",
    "mock",
    "test",
    "invalid",
    "wrong",
    "foo",
    "bar",
];
/// Values that name a secret, and words that are values in a language or a schema.
const NOUNS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "pass",
    "pwd",
    "pw",
    "secret",
    "token",
    "key",
    "apikey",
    "credential",
    "credentials",
    "auth",
];
const KEYWORDS: &[&str] = &[
    "true",
    "false",
    "yes",
    "none",
    "null",
    "nil",
    "undefined",
    "string",
    "str",
    "text",
    "bool",
    "boolean",
    "number",
    "integer",
    "bytes",
    "object",
    "unknown",
    "required",
    "optional",
    "empty",
    "default",
    "prompt",
    "enabled",
    "disabled",
    "always",
    "never",
    "include",
    "omit",
    "inherit",
    "value",
    "varchar",
    "missing",
    "incorrect",
    "expired",
    "unset",
    "bcrypt",
    "encrypted",
    "hashed",
];
/// Names of algorithms and types, which have digits as passwords do.
const TERMS: &[&str] = &[
    "sha", "md", "base", "utf", "argon", "pbkdf", "aes", "rsa", "ed", "x", "hs", "rs", "es", "u",
    "int", "uint", "oauth", "pkcs", "scram", "ipv", "tls", "bytes", "v", "chacha", "blake", "cp",
];
const SCHEMES: &[&str] = &["Bearer ", "bearer ", "Basic ", "Token ", "token ", "Bot ", "ApiKey "];

impl<'t> Value<'t> {
    pub(super) fn read(text: &'t str, at: usize, name: &'t str, before: &str) -> Option<Self> {
        let mut cursor = Cursor::within(text, at, SAMPLE);
        let quote = opening_quote(&mut cursor);
        skip_scheme(&mut cursor, name);
        let (start, rest) = (cursor.at, cursor.rest());
        let quoted = quote.and_then(|quote| quoted_len(rest, quote));
        let length = quoted.unwrap_or_else(|| bare_len(rest, before.ends_with(['?', '&'])));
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
    if text.len() < 4 || is_stand_in(text) || is_locator(text) {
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
        (Sense::Possible, Tie::Mentioned) => is_token(text, 20),
        (Sense::Possible, _) => is_token(text, if is_data { 12 } else { 16 }),
        (Sense::Secret, Tie::Mentioned) => is_token(text, 16),
        (Sense::Secret, _) if is_data || value.fills_line => {
            is_token(text, 8)
                || text.len() >= 8 && is_password_like(text) && (is_data || !is_slug(text))
                || is_variable && tie == Tie::Tight && text.len() >= 12 && !is_constant(text)
        }
        (Sense::Secret, _) => is_token(text, 12),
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

/// Whether a value only stands for a secret: a reference, a template or a blank to fill in.
pub(super) fn is_stand_in(text: &str) -> bool {
    let is_keyword = KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    let has_word = |list: &[&str]| {
        let mut words = names::words(text).map(|word| &text[word]);
        words.any(|word| list.iter().any(|known| known.eq_ignore_ascii_case(word)))
    };
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    let is_wordy = oddness(text) < 35;
    is_keyword
        || is_blanked(text)
        || is_reference(text)
        || is_wordy && has_word(BLANKS) && (!has_digit || text.contains(['-', '_']))
        || is_wordy
            && has_word(NOUNS)
            && !has_digit
            && text.len() < 32
            && !text.contains(['!', '@'])
}

/// Whether a value has been masked or shortened already, or is a manual's example.
pub(super) fn is_blanked(text: &str) -> bool {
    ["***", "xxxxx", "XXXXX", "...", "…", "•", "«redacted:", "EXAMPLE", "0000000000"]
        .iter()
        .any(|blank| text.contains(blank))
        || !text.contains(char::is_alphanumeric)
}

fn is_reference(text: &str) -> bool {
    let is_name = |name: &str| {
        let name = name.split(['/', ':', '.', '-', '[', '@']).next().unwrap_or(name);
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && (is_constant(name) || !looks_random(name) || !name.contains(char::is_uppercase))
    };
    let is_wrapped = |(open, close)| text.starts_with(open) && text.ends_with(close);
    let has_field = text.split_once('{').and_then(|(_, rest)| rest.split_once('}'));
    ["${", "$(", "{{", "%(", "<%", r"\("].iter().any(|opening| text.contains(opening))
        || [('<', '>'), ('{', '}'), ('[', ']'), ('(', ')'), ('%', '%')].into_iter().any(is_wrapped)
        || has_field.is_some_and(|(field, _)| oddness(field) < 30 && !looks_random(text))
        || text.strip_prefix('$').is_some_and(is_name)
        || text.starts_with(['<', '%', ':', '@', '{']) && !looks_random(text)
}

/// A path, a URL, a version or a hash: it says where or which, not what.
fn is_locator(text: &str) -> bool {
    const STARTS: &[&str] = &[
        "./", "../", "~/", "arn:", "vault:", "env:", "file:", "pass:", "ENC[", "sha256:",
        "sha512-", "SHA256:", "pbkdf2", "ssh-", "^", "pk_", "-----",
    ];
    const FILE_TYPES: &[&str] = &[".pem", ".key", ".json", ".txt", ".crt", ".pub", ".yaml", ".yml"];
    let is_folder = |part: &&str| part.len() >= 3 && oddness(part) < 15;
    let folders = || text.split('/').filter(is_folder);
    let is_wordy_path = text.contains('/')
        && !text.contains(['+', '='])
        && (folders().map(str::len).sum::<usize>() * 3 >= text.len()
            || text.starts_with('/') && folders().count() >= 2);
    let is_numeric = text.contains(['.', ':', '-'])
        && text.bytes().filter(u8::is_ascii_alphabetic).count() <= 2
        && text.starts_with(|c: char| c.is_ascii_digit());
    STARTS.iter().any(|start| text.starts_with(start))
        || FILE_TYPES.iter().any(|ending| text.ends_with(ending))
        || text.contains("://")
        || is_wordy_path
        || is_numeric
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
        || goes_on && is_name(head) && (is_closed || is_plain_head && words.all(is_name))
        || has_sigil && !looks_random(text)
        || text.contains('_')
            && text.split('_').all(|part| part.len() < 8 && is_one_case(part))
            && is_one_case(text)
            && !text.contains('-')
            && text.split('_').count() > 2
            && !text.ends_with(char::is_numeric)
}

fn is_one_case(text: &str) -> bool {
    !text.contains(char::is_lowercase) || !text.contains(char::is_uppercase)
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

/// `sha256`, `Argon2id`, `password2`.
fn is_term(text: &str) -> bool {
    let head = Cursor::new(text, 0).take(|byte| byte.is_ascii_alphabetic()).to_ascii_lowercase();
    let tail = &text[head.len()..];
    let is_numbered = tail.trim_start_matches('-').starts_with(char::is_numeric);
    let is_simple = tail.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    TERMS.contains(&&*head) && is_numbered && is_simple && (is_one_case(tail) || oddness(text) < 50)
        || NOUNS.contains(&&*head) && tail.len() == 1
}

/// A caption or a message, in any language.
fn is_label(text: &str) -> bool {
    const FILLERS: &[&str] =
        &["the", "a", "is", "not", "must", "be", "to", "of", "or", "for", "at"];
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    let is_capitalised = text.starts_with(char::is_uppercase) && oddness(text) < 35;
    let is_phrase = text.contains(' ');
    is_phrase && text.split(' ').any(|word| FILLERS.contains(&word))
        || !has_digit && (!text.is_ascii() || is_phrase && is_capitalised)
        || !text.is_ascii() && text.bytes().filter(u8::is_ascii).count() < 6
}

fn is_constant(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_uppercase())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// The name of a resource, such as `shop-tls-2024`.
fn is_slug(text: &str) -> bool {
    text.contains(['-', '_']) && is_one_case(text)
        || !text.contains(|c: char| c.is_ascii_punctuation()) && oddness(text) < 25
}
