//! Passwords that have no name, but follow a user's: `login("ann", "…")`, `login: ann / …`.

use std::ops::Range;

use super::{PASSWORD, Search, harmless, verdict};
use crate::redact::cursor::Cursor;
use crate::redact::spelling::looks_random;

pub(super) const TRIGGERS: &[&str] =
    &["auth", "cred", "login", "log in", "signin", "sign in", "connect", "账号"];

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
    password.filter(is_secret).map_or(name_end, |password| search.add(password, PASSWORD))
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
