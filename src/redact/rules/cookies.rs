//! Cookies: those that can carry a session are masked, preferences stay.

use std::ops::Range;

use super::{Search, harmless};
use crate::redact::cursor::Cursor;
use crate::redact::spelling::looks_random;

pub(super) fn read(search: &mut Search, word: Range<usize>) -> usize {
    let mut header = Cursor::within(search.text, word.end, 32);
    header.eat_quote();
    header.skip(|byte| b" :=,[".contains(&byte));
    header.eat_quote();
    if header.at == word.end { word.end } else { read_pairs(search, header.at) }
}

/// Reads `name=value; name=value`, and returns its end.
pub(super) fn read_pairs(search: &mut Search, start: usize) -> usize {
    let mut pairs = Cursor::new(search.text, start);
    loop {
        let name = pairs.take(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        if name.is_empty() || !pairs.eat("=") {
            return pairs.at;
        }
        let quote = pairs.eat_quote();
        let value = pairs.take(|byte| byte.is_ascii_graphic() && !b";,\"'`\\".contains(&byte));
        let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
        if value.len() >= 12 && letters >= 4 && looks_random(value) && !harmless::is_stand_in(value)
        {
            search.add(pairs.at - value.len()..pairs.at, "cookie");
        }
        if let Some(quote) = quote {
            pairs.eat(quote);
        }
        if !pairs.eat(";") {
            return pairs.at;
        }
        pairs.skip_spaces();
    }
}
