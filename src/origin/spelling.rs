//! When two lines are the same, and when a line tells who wrote it.

/// A line without its white space.
pub(super) fn squeezed(line: &str) -> String {
    only(line, |c| !c.is_whitespace() && c != '\u{feff}')
}

/// Whether a line is long enough that two authors would seldom type it alike.
pub(crate) fn is_telling(line: &str) -> bool {
    let has =
        |count: usize, kind: fn(&u8) -> bool| line.bytes().filter(kind).nth(count - 1).is_some();
    has(12, |byte| !byte.is_ascii_whitespace()) && has(8, is_of_word)
}

/// Its letters and digits, which no formatter changes.
pub(super) fn letters(line: &str) -> String {
    only(line, |c| c.is_ascii_alphanumeric() || !c.is_ascii() && !c.is_whitespace())
}

fn only(line: &str, is_kept: impl Fn(char) -> bool) -> String {
    let mut kept = line.to_owned();
    kept.retain(is_kept);
    kept
}

pub(super) fn is_only_marks(line: &str) -> bool {
    !line.bytes().any(|byte| is_of_word(&byte))
}

fn is_of_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}
