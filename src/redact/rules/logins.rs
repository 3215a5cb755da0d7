//! Passwords that have no name, only a place: `login("ann", "…")`, `login: ann / …`, `Fernet("…")`.

use std::ops::Range;

use super::{PASSWORD, SECRET, Search, harmless, nearby, verdict};
use crate::redact::cursor::Cursor;
use crate::redact::spelling::looks_random;

pub(super) const TRIGGERS: &[&str] = &[
    "auth",
    "cred",
    "login",
    "log in",
    "signin",
    "sign in",
    "connect",
    "pdo(",
    "wifi.begin",
    "账号",
];
/// Functions that take a key or a password as one of their arguments.
pub(super) const KEYED_CALLS: &[&str] = &["hmac", "fernet", "crypt", "cipher", "btoa("];

pub(super) fn read(search: &mut Search, trigger: Range<usize>) -> usize {
    let mut cursor = Cursor::within(search.text, trigger.end, 160);
    cursor.skip(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    let name_end = cursor.at;
    let password = last_argument(cursor).or_else(|| second_of_pair(cursor));
    let is_secret = |range: &Range<usize>| {
        let text = &search.text[range.clone()];
        let is_plain = !text.contains([' ', '/', ':']) && !text.contains(".com");
        let is_strong = looks_random(text) || text.contains(char::is_uppercase);
        is_plain && is_strong && verdict::is_password_like(text) && !harmless::is_stand_in(text)
    };
    let is_random = |range: &Range<usize>| nearby::is_random_word(&search.text[range.clone()]);
    let among_others =
        || string_arguments(search.text, trigger.start).skip(1).filter(is_secret).find(is_random);
    let password = password.filter(is_secret).or_else(among_others);
    password.map_or(name_end, |password| search.add(password, PASSWORD))
}

pub(super) fn read_keyed_call(search: &mut Search, trigger: Range<usize>) -> usize {
    let text = search.text;
    let key = string_arguments(text, trigger.start).find_map(|argument| {
        let key = text[argument.clone()].rsplit(':').next()?;
        let is_key = key.len() >= 12 && nearby::is_random_word(key)
            || key.len() >= 32 && verdict::is_token(key, 32) && !harmless::is_stand_in(key);
        (is_key && !key.contains([' ', '$'])).then_some(argument.end - key.len()..argument.end)
    });
    key.map_or(trigger.end, |key| search.add(key, SECRET))
}

/// The strings among the arguments of a call, from any place in its name.
fn string_arguments(text: &str, name: usize) -> impl Iterator<Item = Range<usize>> {
    let mut call = Cursor::within(text, name, 200);
    call.skip(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    call.eat_any(&[".new", ".hashpw", ".hashSync", ".hash"]);
    let is_call = call.eat("(");
    std::iter::from_fn(move || {
        is_call.then_some(())?;
        call.skip(|byte| byte.is_ascii_alphanumeric() || b" ,$_.&".contains(&byte));
        call.string()
    })
}

/// The last of two or more strings that are all the arguments of a call or a tuple.
fn last_argument(mut cursor: Cursor) -> Option<Range<usize>> {
    cursor.eat_any(&["=", " = ", ": "]);
    cursor.eat_any(&["(", "["]).then_some(())?;
    cursor.string()?;
    let mut last = None;
    while cursor.eat(",") {
        last = Some(cursor.string()?);
    }
    cursor.skip_spaces();
    last.filter(|_| cursor.eat_any(&[")", "]"]))
}

/// What follows the slash or colon in `: ann / …` and `with ann:…`.
fn second_of_pair(mut cursor: Cursor) -> Option<Range<usize>> {
    cursor.eat_any(&[": ", "：", " with ", " as ", " are ", " is "]).then_some(())?;
    cursor.eat_quote();
    cursor.skip(|byte| byte.is_ascii_alphanumeric() || b"@._-".contains(&byte)).then_some(())?;
    cursor.eat("`");
    cursor.eat_any(&[" / ", "/", ":"]).then_some(())?;
    cursor.eat("`");
    let start = cursor.at;
    let word = cursor.take(|byte| byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte));
    let word = word.trim_end_matches(['.', ',', ')']);
    (!word.contains(['.', '(', '<'])).then_some(start..start + word.len())
}
