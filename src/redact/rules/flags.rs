//! Flags that many programs use for a password. As the program is unknown, the value must be random.

use std::ops::Range;

use super::{PASSWORD, Search, nearby};
use crate::redact::cursor::Cursor;

pub(super) const TRIGGERS: &[&str] =
    &[" -p", " -k", " -t", " -a", " -u", " --user", " /p", " /user", "<<<"];

pub(super) fn read(search: &mut Search, flag: Range<usize>) -> usize {
    let mut line = Cursor::within(search.text, flag.end, 160);
    if !line.eat_any(&[" ", "=", ":"]) {
        return flag.end;
    }
    line.eat_quote();
    let mut login = line;
    login.skip(|byte| byte.is_ascii_alphanumeric() || b"@._-".contains(&byte));
    if login.eat(":") || &search.text[flag.clone()] == " /user" && login.eat(" ") {
        line = login;
    }
    let word = line.take(|byte| byte.is_ascii_graphic() && !b"\"'`\\;".contains(&byte));
    let is_whole = word.len() < 128 && !word.contains(['/', '.', '(', '=', ':']);
    if word.len() >= 10 && is_whole && nearby::is_random_word(word) {
        search.add(line.at - word.len()..line.at, PASSWORD);
    }
    flag.end
}
