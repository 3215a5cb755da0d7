//! Judges whether a named value is a secret. The less its name says, the more the value must.

use super::harmless::{
    is_constant, is_label, is_locator, is_slug, is_stand_in, is_term, is_variable_name,
};
use super::names::Sense;
use super::values::{Tie, Value};
use crate::redact::cursor::Cursor;
use crate::redact::spelling::{has_digit, is_one_case, looks_random, oddness};

pub(super) fn is_secret(value: &Value, sense: Sense, tie: Tie) -> bool {
    let text = value.text;
    let shortest = if tie == Tie::Mentioned { 6 } else { 4 };
    if text.len() < shortest || is_stand_in(text) || is_locator(text) || repeats_name(value) {
        return false;
    }
    let is_code = if value.is_quoted { is_between_strings(text) } else { is_expression(value) };
    if is_code || tie == Tie::Compared && !value.is_quoted {
        return false;
    }
    // Where a bare word could be a variable, it takes more to call it a secret.
    let is_data =
        value.is_quoted || tie == Tie::Flag || has_upper_case_name(value) && tie != Tie::Spaced;
    let is_solid_data = (is_data || tie == Tie::Tight) && is_solid(text);
    match (sense, tie) {
        (Sense::Doubtful, Tie::Mentioned | Tie::Compared) => false,
        (Sense::Doubtful, _) => is_token(text, 20) && is_clearly_key(value, tie),
        (Sense::Possible, _) if text.contains(['[', '(', '<', '{', '*']) => false,
        (Sense::Possible, Tie::Mentioned) => is_token(text, 20),
        (Sense::Possible, _) => is_solid_data || is_token(text, if is_data { 12 } else { 16 }),
        (Sense::Secret, Tie::Mentioned) => {
            is_token(text, 16) || !value.name.is_ascii() && is_one_case(text) && is_solid(text)
        }
        (Sense::Secret, _) => is_solid_data || is_key(value, tie, is_data),
        (Sense::Password, Tie::Mentioned) => {
            let is_pin = !value.name.is_ascii() && text.len() >= 6 && text.parse::<u64>().is_ok();
            is_pin || is_password_like(text) && (!text.contains(' ') || is_passphrase(text))
        }
        (Sense::Password, _) => is_password(value, tie, is_data),
    }
}

/// Several words and a number, as opposed to a message that has a number in it.
fn is_passphrase(text: &str) -> bool {
    let last = text.rsplit(' ').next().unwrap_or(text);
    is_password_like(last) && !is_label(text) && !text.contains(['=', ':', ','])
}

/// Whether the name is in capitals, as those of environment variables are.
fn has_upper_case_name(value: &Value) -> bool {
    value.name.is_ascii() && !value.name.contains(char::is_lowercase)
}

fn is_key(value: &Value, tie: Tie, is_data: bool) -> bool {
    let text = value.text;
    if !is_data && !value.fills_line {
        return is_token(text, if is_password_like(text) && !is_one_case(text) { 8 } else { 12 });
    }
    is_token(text, 8)
        || text.len() >= 8 && is_password_like(text) && (is_data || !is_slug(text))
        || text.len() >= 12 && has_upper_case_name(value) && tie == Tie::Tight && !is_constant(text)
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
    let (text, mut after) = (value.text, value.after);
    let is_syntax =
        text.starts_with(['}', ')', ']']) || text.starts_with("<<") || text.ends_with(':');
    is_syntax
        || after.sees("(")
        || after.eat_any(&[",", ")", ";"]) && is_variable_name(text)
        || is_access(text)
        || is_snake_case(text)
}

/// A call, an index, a path or a borrow.
fn is_access(text: &str) -> bool {
    let mut cursor = Cursor::new(text, 0);
    let has_sigil = cursor.skip(|byte| b"&*!-([{|<=:?".contains(&byte));
    let head = cursor.take(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let goes_on = cursor.eat_any(&["(", "[", "<", "{", "::", "->", "!(", "![", "?.", ".", ","]);
    let is_name = |word: &str| !looks_random(word) || is_constant(word) && word.contains('_');
    let is_plain_head = oddness(head) < 42 || !head.contains(char::is_uppercase) && head.len() < 12;
    let is_closed = text.ends_with([')', ']', '>', '(', '[', '{', '?']);
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    has_sigil && !looks_random(text)
        || goes_on && is_name(head) && (is_closed || is_plain_head && words.all(is_name))
}

/// Three or more short parts, as in `db_v2_pw`, whose abbreviations would pass for random.
fn is_snake_case(text: &str) -> bool {
    text.split('_').count() > 2
        && text.split('_').all(|part| part.len() < 8)
        && is_one_case(text)
        && !text.contains('-')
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
pub(super) fn is_token(text: &str, shortest: usize) -> bool {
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
        && has_digit(text)
        && text.contains(|c: char| c.is_ascii_alphabetic())
        && (is_token(text, 12) || !is_identifier && !is_measure && !is_term(text))
}
