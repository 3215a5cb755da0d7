//! A short cut past the grammar for lines of plain and simply quoted words, which most are.

use super::listed;
use super::syntax::{Join, Script, Word};

const KEYWORDS: &str = "if then elif else fi for select while until do done case esac function in";
const MAX_TOKENS: usize = 5000;
/// Redirections that touch no file.
const SILENCERS: [&str; 3] = ["2>&1", "2>/dev/null", ">/dev/null"];

/// Returns `None` at the first thing that needs the grammar.
pub(super) fn parse(line: &str) -> Option<Script<'_>> {
    let mut script = Script::default();
    let mut rest = line.trim_ascii();
    for _ in 0..MAX_TOKENS {
        rest = token(rest, &mut script)?.trim_start_matches(' ');
        if rest.is_empty() {
            return script.stages.last()?.join.is_none().then_some(script);
        }
    }
    None
}

/// Adds the first token of `text` to the script and returns what follows it.
fn token<'a>(text: &'a str, script: &mut Script<'a>) -> Option<&'a str> {
    for operator in ["&&", "||", "|", ";"] {
        if let Some(rest) = text.strip_prefix(operator) {
            return script.join(Join::spelt(operator)?).then_some(rest);
        }
    }
    let words = &mut script.open_stage().words;
    if let Some(rest) = SILENCERS.iter().find_map(|silencer| text.strip_prefix(silencer)) {
        return (!words.is_empty() && ends_word(rest)).then_some(rest);
    }
    let (word, rest) = word(text)?;
    if words.is_empty() && listed(KEYWORDS, &word.text) {
        return None;
    }
    words.push(word);
    Some(rest)
}

fn word(mut text: &str) -> Option<(Word<'_>, &str)> {
    let mut word = Word::known("");
    loop {
        let (part, rest) = match text.as_bytes().first()? {
            b'\'' => text[1..].split_once('\'')?,
            b'"' => text[1..].split_once('"').filter(|(part, _)| !part.bytes().any(expands))?,
            &byte if is_plain(byte) => {
                text.split_at(text.bytes().position(|byte| !is_plain(byte)).unwrap_or(text.len()))
            }
            _ => return None,
        };
        word.append(Word::known(part));
        if ends_word(rest) {
            return Some((word, rest));
        }
        text = rest;
    }
}

fn ends_word(rest: &str) -> bool {
    matches!(rest.as_bytes().first(), None | Some(b' ' | b';' | b'|' | b'&'))
}

fn expands(byte: u8) -> bool {
    matches!(byte, b'$' | b'`' | b'\\')
}

pub(super) fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"-_./:,=+@%~*".contains(&byte)
}
