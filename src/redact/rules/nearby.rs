//! The last resort for a name whose syntax was not understood: a random word near it.

use super::names::{self, Sense};
use super::{Search, harmless};
use crate::redact::cursor::{Cursor, run_start};
use crate::redact::spelling::{has_digit, is_one_case, oddness};

/// How far past the name the word may start.
const REACH: usize = 48;
const LONGEST_WORD: usize = 128;

pub(super) fn read_after(search: &mut Search, sense: Sense, name_end: usize) -> Option<usize> {
    let shortest = match sense {
        Sense::Doubtful => return None,
        Sense::Possible | Sense::Secret => 16,
        Sense::Password => 10,
    };

    let mut line = Cursor::within(search.text, name_end, REACH + LONGEST_WORD);
    let mut previous = "";
    line.skip(is_in_word);
    loop {
        line.skip(|byte| !is_in_word(byte) && byte != b'\n' && byte != b'\\');
        line.eat("\\\"");
        let start = line.at;
        if start > name_end + REACH || matches!(line.peek(), None | Some(b'\n' | b'\\')) {
            return None;
        }
        let word = line.take(is_in_word).trim_end_matches('.');
        let is_whole = word.len() < LONGEST_WORD && !line.sees("(") && !line.sees(":");
        let is_stated_key = || sense >= Sense::Secret && is_stated_hex(search.text, start, word);
        if word.len() >= shortest
            && is_whole
            && (is_random_word(word) || is_stated_key())
            && previous != "h1"
            && !names::is_public(previous)
        {
            return Some(search.add(start..start + word.len(), sense.kind()));
        }
        previous = if word.is_empty() { previous } else { word };
    }
}

/// Hex digits of a key's length and not a commit's, behind `is` or a colon.
fn is_stated_hex(text: &str, start: usize, word: &str) -> bool {
    let before = text[..start].trim_end_matches(['`', '"', '\'']);
    matches!(word.len(), 32 | 48 | 64)
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && [" is ", ": "].iter().any(|link| before.ends_with(link))
        && !harmless::is_blanked(word)
}

/// The value in `use … as the password`.
pub(super) fn read_before(search: &mut Search, sense: Sense, name_start: usize) {
    const LINKS: [&str; 5] = [" as the ", " as my ", " as ", " is the ", " is my "];
    let before = &search.text[..name_start];
    let subject = before.strip_suffix("API ").unwrap_or(before);
    let Some(subject) = LINKS.iter().find_map(|link| subject.strip_suffix(link)) else { return };
    let subject = subject.trim_end_matches(['`', '"', '\'']);
    let end = subject.len();
    let word = run_start(search.text, end, LONGEST_WORD, is_in_word)..end;
    if sense > Sense::Doubtful && word.len() >= 10 && is_random_word(&search.text[word.clone()]) {
        search.add(word, sense.kind());
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_graphic()
        && !matches!(byte, b'"' | b'\'' | b'`' | b'\\' | b',' | b'|')
        && !matches!(byte, b'(' | b')' | b'[' | b']' | b'{' | b'}' | b':'..=b'>')
}

/// With no syntax to go by, only a word that is random from its start counts: ids have a prefix.
pub(super) fn is_random_word(word: &str) -> bool {
    let head = word.split(['_', '-', '.', '/']).next().unwrap_or(word);
    let has_prefix = head.len() < word.len()
        && (head.len() >= 4 && oddness(head) < 30 || !head.contains(char::is_uppercase));
    !is_one_case(word)
        && !has_prefix
        && oddness(word) >= if has_digit(word) { 50 } else { 65 }
        && !harmless::is_stand_in(word)
        && !harmless::is_locator(word)
        && !harmless::is_term(word)
}
