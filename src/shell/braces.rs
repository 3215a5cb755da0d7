//! Brace expansion in a word without quotes or variables: `a{1,2}.py`, `part{1..3}`.

use super::plain::is_plain;

/// The longest word that is expanded, in bytes.
const MAX_LENGTH: usize = 256;
const MAX_WORDS: usize = 64;

/// `None` for a word without braces, with nested ones, or past the limits.
pub(super) fn expand(word: &str) -> Option<Vec<String>> {
    let is_literal = |byte| is_plain(byte) || matches!(byte, b'{' | b'}');
    if word.len() > MAX_LENGTH || !word.contains('{') || !word.bytes().all(is_literal) {
        return None;
    }
    let mut pieces = word.split('{');
    let mut words = vec![pieces.next()?.to_owned()];
    for piece in pieces {
        let (list, after) = piece.split_once('}')?;
        let choices = choices(list).filter(|choices| choices.len() * words.len() <= MAX_WORDS)?;
        let longer = |word| choices.iter().map(move |choice| format!("{word}{choice}{after}"));
        words = words.into_iter().flat_map(longer).collect();
    }
    words.retain(|word| !word.is_empty());
    Some(words)
}

fn choices(list: &str) -> Option<Vec<String>> {
    if list.contains(',') {
        return Some(list.split(',').map(str::to_owned).collect());
    }
    // Not every shell keeps leading zeros.
    let number = |text: &str| text.parse::<u8>().ok().filter(|number| number.to_string() == text);
    let (first, last) = list.split_once("..")?;
    let (first, last) = (number(first)?, number(last)?);
    (first <= last).then(|| (first..=last).map(|number| number.to_string()).collect())
}
