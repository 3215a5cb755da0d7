//! Looks for tokens in long words. Most text has few, and they can be found by leaps.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use super::shapes::{AWS_KEY_ID, Alphabet, SHAPES, Shape};
use super::{SECRET, Search, harmless, private_keys};
use crate::redact::cursor::{Cursor, is_word_start, run_start};
use crate::redact::spelling::{is_base64, is_mixed, is_one_case, looks_random, oddness};

const SHORTEST_TOKEN: usize = 20;
/// A token is judged by this much of it.
const SAMPLE: usize = 96;

/// What the prefixes of ids, hashes and public keys are made of.
#[rustfmt::skip]
const PUBLIC_PREFIXES: &[&str] = &[
    "pk", "pub", "public", "publishable", "phc", "id", "cs", "req", "request", "msg", "toolu",
    "srvtoolu", "call", "resp", "chatcmpl", "cmpl", "run", "file", "user", "org", "evt", "event",
    "trace", "txn", "tx", "order", "client", "price", "sha1", "sha256", "sha384", "sha512", "hash",
    "nonce", "cache", "cursor", "build", "job", "ctc", "sha", "git", "rev", "ref", "blob", "img",
    "tmp", "temp", "test", "obj", "tree", "item", "doc", "conv", "cntr", "mcp", "task", "session",
];
const SECRET_PREFIXES: &[&str] =
    &["live", "sk", "pat", "secret", "apikey", "tok", "api", "prod", "key", "token"];

const IS_IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        let is_joiner = matches!(byte, b'-' | b'_' | b'.' | b'~' | b'+' | b'/' | b'=' | b':');
        table[byte as usize] = byte.is_ascii_alphanumeric() || is_joiner;
        byte += 1;
    }
    table
};

struct Index {
    /// Bit `b` of entry `a` is set if a mark starts with the bytes `a` and `b`.
    openings: [u128; 128],
    /// By their first two bytes, then longest first.
    marks: Vec<(&'static str, &'static Shape)>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let marks_of = |shape: &'static Shape| shape.marks.split(' ').map(move |mark| (mark, shape));
    let mut marks: Vec<_> = SHAPES.iter().flat_map(marks_of).collect();
    marks.sort_unstable_by_key(|(mark, _)| (opening(mark), Reverse(mark.len())));
    let mut openings = [0; 128];
    for (first, second) in marks.iter().map(|(mark, _)| opening(mark)) {
        openings[usize::from(first)] |= 1 << second;
    }
    Index { openings, marks }
});

fn opening(text: &str) -> (u8, u8) {
    (text.as_bytes()[0], text.as_bytes()[1])
}

pub(super) fn read_long_words(search: &mut Search) {
    let bytes = search.text.as_bytes();
    let is_in_word = |byte: &u8| IS_IN_WORD[usize::from(*byte)];
    let mut start = 0;
    while let Some(window) = bytes.get(start..start + SHORTEST_TOKEN) {
        if let Some(gap) = window.iter().rposition(|byte| !is_in_word(byte)) {
            start += gap + 1;
            continue;
        }
        let word = start..start + bytes[start..].iter().take_while(|byte| is_in_word(byte)).count();
        let is_telling = |byte: &&u8| byte.is_ascii_digit() || byte.is_ascii_uppercase();
        let may_be_random = bytes[word.clone()].iter().filter(is_telling).nth(2).is_some();
        start = if may_be_random && !is_digest(&search.text[word.clone()]) {
            read_word(search, word)
        } else {
            word.end
        };
    }
}

/// Lock files are full of Base64 digests, in which a short mark turns up by chance.
fn is_digest(word: &str) -> bool {
    word.len() <= 100
        && ["sha512-", "sha384-", "sha256-", "sha256=", "h1:"]
            .iter()
            .any(|label| word.starts_with(label))
}

/// Returns where to go on, which is past the word if a key continues on further lines.
fn read_word(search: &mut Search, word: Range<usize>) -> usize {
    let (text, index) = (search.text, &*INDEX);
    let (mut at, mut free_from) = (word.start, word.start);
    while at + 2 < word.end {
        let (first, second) = (text.as_bytes()[at], text.as_bytes()[at + 1]);
        let is_opening = index.openings[usize::from(first)] & (1 << second) != 0;
        let mut end = if is_opening { read_shape(search, free_from, at) } else { None };
        if end.is_none()
            && at + SHORTEST_TOKEN <= word.end
            && is_unlisted_start(text, word.start, at)
        {
            end = read_unlisted(search, at);
        }
        free_from = end.unwrap_or(free_from);
        at = end.unwrap_or(at + 1);
    }
    at.max(word.end)
}

fn is_unlisted_start(text: &str, word_start: usize, at: usize) -> bool {
    at == word_start
        || at == word_start + 1 && matches!(text.as_bytes()[word_start], b'+' | b'-')
        || matches!(text.as_bytes()[at - 1..], [b'=' | b':', ..] | [b'/', b'M'..=b'O', ..])
        || at - word_start <= 6
            && text.as_bytes()[at - 1].is_ascii_alphanumeric()
            && is_word_start(text, at)
}

fn read_shape(search: &mut Search, free_from: usize, at: usize) -> Option<usize> {
    let (text, marks) = (search.text, &INDEX.marks);
    let wanted = opening(&text[at..]);
    let (token, shape) = marks[marks.partition_point(|(mark, _)| opening(mark) < wanted)..]
        .iter()
        .take_while(|(mark, _)| opening(mark) == wanted)
        .filter(|(mark, _)| mark.bytes().eq(text[at..].bytes().take(mark.len())))
        .find_map(|(mark, shape)| {
            Some((fit(text, free_from, at..at + mark.len(), shape)?, shape))
        })?;
    let end = search.add(token, shape.kind);
    if shape.kind == AWS_KEY_ID {
        read_aws_secret(search, end);
    }
    Some(end)
}

/// The token of this shape around its mark, if there is one.
fn fit(text: &str, free_from: usize, mark: Range<usize>, shape: &Shape) -> Option<Range<usize>> {
    let in_alphabet = |byte| shape.alphabet.has(byte);
    let body = Cursor::within(text, mark.end, SAMPLE).take(in_alphabet);
    if body.len() < shape.after {
        return None;
    }
    let reach = if shape.before == 0 { 0 } else { (mark.start - free_from).min(SAMPLE) };
    let start = run_start(text, mark.start, reach, in_alphabet);
    let sample = if shape.before == 0 { body } else { &text[start..mark.end + body.len()] };
    // A mark that could be the end of a word, or chance in an encoded file, must start a word.
    let is_unmistakable = mark.len() >= 4 && text[mark.clone()].ends_with('_') || mark.len() >= 7;
    // The more the mark says, the less the rest has to.
    let least_oddness = match shape.alphabet {
        Alphabet::UpperCase => 10,
        _ if is_unmistakable || mark.len() >= 5 && !is_one_case(sample) => 20,
        _ => 42,
    };
    let is_in_encoded_data = || {
        let encoded_from =
            run_start(text, start, 40, |byte| is_base64(byte.into()) && byte != b'=');
        let before = &text[encoded_from..start];
        before.len() == 40 && looks_random(before) && before.contains(char::is_uppercase)
    };
    let fits = mark.start - start >= shape.before
        && (is_unmistakable || is_word_start(text, start) && !is_in_encoded_data())
        && oddness(sample) >= least_oddness
        && !harmless::is_blanked(sample);
    fits.then(|| {
        let body = Cursor::new(text, mark.end).take(in_alphabet).trim_end_matches('.');
        start..mark.end + body.len()
    })
}

/// An AWS secret has no mark of its own, but it follows its key id.
fn read_aws_secret(search: &mut Search, after_id: usize) {
    let mut near = Cursor::within(search.text, after_id, 160);
    let in_secret = |byte: u8| is_base64(byte.into()) && byte != b'=';
    while near.skip(|byte| !in_secret(byte)) {
        let word = near.take(in_secret);
        if word.len() == 40 && is_mixed(word) && !harmless::is_blanked(word) {
            search.add(near.at - word.len()..near.at, SECRET);
        }
    }
}

/// Tokens that have no fixed mark, and those of providers that the table does not list.
fn read_unlisted(search: &mut Search, at: usize) -> Option<usize> {
    let word = Cursor::within(search.text, at, SAMPLE);
    let kind = match word.peek()? {
        b'M' | b'N' | b'O' if is_discord_token(word) => "discord-token",
        b'M' | b'L' | b'b' if private_keys::starts_key(word.rest()) => {
            return Some(private_keys::read_unmarked(search, at));
        }
        _ if is_id_with_secret(word) => "api-key",
        b'a'..=b'z' if has_prefixed_shape(word) => "token",
        _ => return None,
    };
    let alphabet = if kind == "token" { Alphabet::UrlSafe } else { Alphabet::Dotted };
    let token = Cursor::new(search.text, at).take(|byte| alphabet.has(byte));
    Some(search.add(at..at + token.trim_end_matches('.').len(), kind))
}

fn is_discord_token(mut word: Cursor) -> bool {
    let sample = word.rest();
    [23..=28, 6..=6, 27..=SAMPLE].iter().all(|lengths| {
        let part = word.take(|byte| Alphabet::UrlSafe.has(byte));
        word.eat(".");
        lengths.contains(&part.len())
    }) && looks_random(sample)
}

/// Zhipu's keys: 32 hex digits, a dot and 16 random characters.
fn is_id_with_secret(mut word: Cursor) -> bool {
    let has_id = word.take(|byte| byte.is_ascii_hexdigit()).len() == 32 && word.eat(".");
    has_id && {
        let secret = word.take(|byte| Alphabet::UrlSafe.has(byte));
        secret.len() == 16 && looks_random(secret) && !is_one_case(secret)
    }
}

/// A short lower-case prefix and a long random body, as in `acme_live_…`.
fn has_prefixed_shape(mut word: Cursor) -> bool {
    let mut body = word.take(|byte| Alphabet::UrlSafe.has(byte));
    let is_file = word.sees(".") && word.rest()[1..].starts_with(char::is_alphabetic);
    if body.len() < 24 || is_file || word.eat_any(&["+", "/", "="]) {
        return false;
    }
    let start = body;
    let mut says_secret = false;
    while let Some((part, rest)) = body.split_once(['_', '-']) {
        let is_lower_case =
            part.starts_with(char::is_lowercase) && !part.contains(char::is_uppercase);
        if !is_lower_case || !(2..=12).contains(&part.len()) || start.len() - rest.len() > 24 {
            break;
        }
        if PUBLIC_PREFIXES.contains(&part) {
            return false;
        }
        let is_joined = body.as_bytes()[part.len()] == b'_';
        says_secret |= is_joined && SECRET_PREFIXES.contains(&part);
        body = rest;
    }
    let prefix = &start[..start.len() - body.len()];
    // Digests follow a hyphen or a whole word more often than three or four letters and `_`.
    let is_brand = (4..=5).contains(&prefix.len()) && prefix.ends_with('_');
    let is_plain = !body.contains(['_', '-']);
    let is_long_enough = match (is_mixed(body), says_secret) {
        (true, true) => true,
        (true, false) => body.len() >= if is_plain { 30 } else { 36 },
        (false, true) => body.len() >= 24 && (is_plain || body.len() > 40),
        (false, false) => is_brand && is_plain && body.len() >= 40,
    };
    !prefix.is_empty() && is_long_enough && looks_random(body) && !harmless::is_blanked(body)
}
