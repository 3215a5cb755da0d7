//! Values that are no secrets, whatever their name says.

use super::names;
use crate::redact::cursor::Cursor;
use crate::redact::placeholder;
use crate::redact::spelling::{has_digit, is_one_case, looks_random, oddness};

/// Words of a text that only shows where a secret goes.
#[rustfmt::skip]
const BLANKS: &[&str] = &[
    "your", "example", "placeholder", "changeme", "change", "changeit", "replace", "replaceme",
    "redacted", "masked", "hidden", "filtered", "removed", "dummy", "fake", "sample", "here",
    "todo", "tbd", "xxx", "xxxx", "insert", "mock", "test", "invalid", "wrong", "foo", "bar",
];
/// Values that name a secret, and words that are values in a language or a schema.
#[rustfmt::skip]
const NOUNS: &[&str] = &[
    "password", "passwd", "passphrase", "pass", "pwd", "pw", "secret", "token", "key", "apikey",
    "credential", "credentials", "auth",
];
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "true", "false", "yes", "none", "null", "nil", "undefined", "string", "str", "text", "bool",
    "boolean", "number", "integer", "bytes", "object", "unknown", "required", "optional", "empty",
    "default", "prompt", "enabled", "disabled", "always", "never", "include", "omit", "inherit",
    "value", "varchar", "missing", "incorrect", "expired", "unset", "bcrypt", "encrypted", "hashed",
    "https", "ssh", "latest",
];
/// Names of algorithms and types, which have digits as passwords do.
const TERMS: &[&str] = &[
    "sha", "md", "base", "utf", "argon", "pbkdf", "aes", "rsa", "ed", "x", "hs", "rs", "es", "u",
    "int", "uint", "oauth", "pkcs", "scram", "ipv", "tls", "bytes", "v", "chacha", "blake", "cp",
];

/// Whether a value only stands for a secret: a reference, a template or a blank to fill in.
pub(super) fn is_stand_in(text: &str) -> bool {
    let is_keyword = KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text));

    let is_wordy = oddness(text) < 35;
    is_keyword
        || is_blanked(text)
        || is_reference(text)
        || is_wordy && has_word(text, BLANKS) && (!has_digit(text) || text.contains(['-', '_']))
        || is_wordy
            && has_word(text, NOUNS)
            && !has_digit(text)
            && text.len() < 32
            && !text.contains(['!', '@'])
}

fn has_word(text: &str, list: &[&str]) -> bool {
    let mut words = names::words(text).map(|word| &text[word]);
    words.any(|word| list.iter().any(|known| known.eq_ignore_ascii_case(word)))
}

/// An identifier that speaks of a secret, such as `PasswordInput2`.
pub(super) fn is_variable_name(text: &str) -> bool {
    let is_identifier = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_identifier && oddness(text) < 50 && has_word(text, NOUNS)
}

/// Whether a value has been masked or shortened already, or is a manual's example.
pub(super) fn is_blanked(text: &str) -> bool {
    ["***", "xxxxx", "XXXXX", "...", "…", "•", placeholder::OPEN, "EXAMPLE", "0000000000"]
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
    // ODBC puts a password in braces.
    let is_generated =
        oddness(text) >= 55 && !is_one_case(text) && !text.contains(['.', '(', '"', '\'']);
    let has_field = text.split_once('{').and_then(|(_, rest)| rest.split_once('}'));
    ["${", "$(", "{{", "%(", "<%", r"\("].iter().any(|opening| text.contains(opening))
        || is_wrapped(('{', '}')) && !is_generated
        || [('<', '>'), ('[', ']'), ('(', ')'), ('%', '%')].into_iter().any(is_wrapped)
        || has_field.is_some_and(|(field, _)| oddness(field) < 30 && !looks_random(text))
        || text.strip_prefix('$').is_some_and(is_name)
        || text.starts_with(['<', '%', ':', '@', '{']) && !looks_random(text)
}

/// A path, a URL, a version, a constant or a hash: it says where or which, not what.
pub(super) fn is_locator(text: &str) -> bool {
    const STARTS: &[&str] = &[
        "./", "../", "~/", "arn:", "vault:", "env:", "file:", "pass:", "ENC[", "sha256:",
        "sha512-", "SHA256:", "pbkdf2", "ssh-", "^", "pk_", "-----", "$2a$", "$2b$", "$2y$", "$5$",
        "$6$", "$argon2", "$pbkdf2", "MFkwEw", "MIIBIj", "MCowBQ",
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
        || is_number_literal(text)
        || matches!(text.as_bytes(), [b'v', b'0'..=b'9', b'.', b'0'..=b'9', ..])
}

/// `16384u32`, `0x6B_u32`.
fn is_number_literal(text: &str) -> bool {
    let digits = text.trim_start_matches('-');
    digits.starts_with("0x") && digits.len() <= 18
        || digits.starts_with(|c: char| c.is_ascii_digit())
            && digits
                .split_once(['u', 'i'])
                .is_some_and(|(_, bits)| matches!(bits, "8" | "16" | "32" | "64"))
}

/// `sha256`, `Argon2id`, `password2`.
pub(super) fn is_term(text: &str) -> bool {
    let head = Cursor::new(text, 0).take(|byte| byte.is_ascii_alphabetic()).to_ascii_lowercase();
    let tail = &text[head.len()..];
    let is_numbered = tail.trim_start_matches('-').starts_with(char::is_numeric);
    let is_simple = tail.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let suffix = tail.trim_start_matches(char::is_numeric);
    let has_short_suffix = suffix.len() <= 3 && !suffix.contains(char::is_numeric);
    TERMS.contains(&&*head)
        && is_numbered
        && is_simple
        && (has_short_suffix || is_one_case(text) && tail.contains('-') || oddness(text) < 35)
        || NOUNS.contains(&&*head) && tail.len() == 1
}

/// A caption or a message, in any language.
pub(super) fn is_label(text: &str) -> bool {
    const FILLERS: &[&str] =
        &["the", "a", "is", "not", "must", "be", "to", "of", "or", "for", "at"];

    let is_capitalised = text.starts_with(char::is_uppercase) && oddness(text) < 35;
    let is_phrase = text.contains(' ');
    is_phrase && text.split(' ').any(|word| FILLERS.contains(&word))
        || !has_digit(text) && (!text.is_ascii() || is_phrase && is_capitalised)
        || !text.is_ascii() && text.bytes().filter(u8::is_ascii).count() < 6
}

pub(super) fn is_constant(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_uppercase())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// The name of a resource, such as `shop-tls-2024`.
pub(super) fn is_slug(text: &str) -> bool {
    text.contains(['-', '_']) && is_one_case(text)
        || !text.contains(|c: char| c.is_ascii_punctuation()) && oddness(text) < 25
}
