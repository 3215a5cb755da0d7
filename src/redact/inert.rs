//! Takes from a text its power over a terminal and over the direction of reading.

use std::borrow::Cow;

const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;

/// Drops escape sequences, reads CRLF as LF, and puts a visible mark in the place of every other
/// control character but `\n` and `\t`, and of every bidirectional control.
pub(crate) fn mark_controls(text: &str) -> Cow<'_, str> {
    let mut inert = String::new();
    let mut rest = text;
    while let Some((at, control)) = next_control(rest) {
        inert.reserve(rest.len());
        inert.push_str(&rest[..at]);
        rest = &rest[at..];
        let dropped = dropped_len(rest.as_bytes());
        if dropped.is_none() {
            push_mark(&mut inert, control);
        }
        rest = &rest[dropped.unwrap_or(control.len_utf8())..];
    }
    if rest.len() == text.len() { Cow::Borrowed(text) } else { Cow::Owned(inert + rest) }
}

/// Leaves of each line that rewrites itself with carriage returns the last state that shows anything.
///
/// Only for a command's output: elsewhere, and in a diff that a command prints, a lone CR could hide code.
pub(crate) fn last_states(output: &str) -> Cow<'_, str> {
    let mut returns = memchr::memchr_iter(b'\r', output.as_bytes());
    if returns.all(|at| output[at..].starts_with("\r\n")) {
        return Cow::Borrowed(output);
    }
    let mut shown = String::new();
    let mut in_hunk = false;
    for line in output.split_inclusive('\n') {
        let inert = mark_controls(line);
        in_hunk =
            inert.starts_with("@@") || (in_hunk && inert.starts_with(['+', '-', ' ', '\\', '\n']));
        if in_hunk || !line.contains('\r') {
            shown.push_str(line);
            continue;
        }
        let mut states = line.trim_end_matches('\n').rsplit('\r');
        shown.extend(states.find(|state| !mark_controls(state).trim().is_empty()));
        shown.extend(line.ends_with('\n').then_some('\n'));
    }
    Cow::Owned(shown)
}

/// Whether a text has no controls but colours and CRLF, which a filter can safely pass on.
pub(crate) fn has_only_harmless_controls(mut text: &str) -> bool {
    while let Some((at, _)) = next_control(text) {
        let Some(length) = dropped_len(&text.as_bytes()[at..]) else { return false };
        let control = &text[at..at + length];
        let colours = control.strip_prefix("\x1b[").and_then(|rest| rest.strip_suffix('m'));
        let conceals = |codes: &str| codes.split(';').any(|code| code.parse() == Ok(8));
        if control != "\r" && control != "\x1b[K" && colours.is_none_or(conceals) {
            return false;
        }
        text = &text[at + length..];
    }
    true
}

fn next_control(text: &str) -> Option<(usize, char)> {
    const BLOCK: usize = 32;
    // Without branches, so that a block is tested in a few vector instructions.
    let may_start_one = |byte: u8| {
        ((byte < b' ') & (byte != b'\n') & (byte != b'\t'))
            | (byte == 0x7f)
            | (byte == 0xc2)
            | (byte == 0xd8)
            | (byte == 0xe2)
    };
    let bytes = text.as_bytes();
    let has_one = |block: &[u8]| block.iter().fold(false, |any, &byte| any | may_start_one(byte));
    (bytes.chunks(BLOCK).enumerate())
        .filter(|(_, block)| has_one(block))
        .flat_map(|(index, block)| index * BLOCK..index * BLOCK + block.len())
        .filter(|&at| may_start_one(bytes[at]))
        .filter_map(|at| Some((at, text[at..].chars().next()?)))
        .find(|&(_, character)| character.is_control() || is_bidirectional(character))
}

fn is_bidirectional(character: char) -> bool {
    matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The length of the complete escape sequence, or of the CR of a CRLF, that `bytes` starts with.
fn dropped_len(bytes: &[u8]) -> Option<usize> {
    let count = |from: usize, wanted: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| wanted(byte)).count()
    };
    match bytes {
        [b'\r', b'\n', ..] => Some(1),
        [ESCAPE, b'[', ..] => {
            let last = count(2, |byte| matches!(byte, b'0'..=b'?'));
            matches!(bytes.get(last)?, b'@'..=b'~').then_some(last + 1)
        }
        [ESCAPE, b']' | b'P' | b'_', ..] => {
            let end = count(2, |byte| !byte.is_ascii_control());
            match bytes[end..] {
                [BELL, ..] => Some(end + 1),
                [ESCAPE, b'\\', ..] => Some(end + 2),
                _ => None,
            }
        }
        [ESCAPE, b'(' | b')', b'0'..=b'~', ..] => Some(3),
        [ESCAPE, b'7' | b'8' | b'=' | b'>' | b'M' | b'c', ..] => Some(2),
        _ => None,
    }
}

fn push_mark(text: &mut String, control: char) {
    const CONTROL_PICTURES: u32 = 0x2400;
    match control {
        ..' ' => text.extend(char::from_u32(CONTROL_PICTURES + u32::from(control))),
        '\x7f' => text.push('␡'),
        _ => text.push_str(&format!("‹U+{:04X}›", u32::from(control))),
    }
}

/// Leads from rising offsets in an inert text back to the same lines of the original.
pub(super) struct OffsetMap<'t> {
    original: &'t str,
    inert: &'t str,
    /// The line last asked for, in the original and in the inert text.
    lines: [std::ops::Range<usize>; 2],
}

impl<'t> OffsetMap<'t> {
    pub(super) fn new(original: &'t str, inert: &'t str) -> Self {
        Self { original, inert, lines: [line_from(original, 0), line_from(inert, 0)] }
    }

    pub(super) fn of(&mut self, offset: usize) -> usize {
        let [original, inert] = &mut self.lines;
        while inert.end < offset {
            *original = line_from(self.original, original.end + 1);
            *inert = line_from(self.inert, inert.end + 1);
        }
        self.original.floor_char_boundary(original.end.min(original.start + offset - inert.start))
    }
}

fn line_from(text: &str, start: usize) -> std::ops::Range<usize> {
    start..text[start..].find('\n').map_or(text.len(), |length| start + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_are_dropped_and_other_controls_marked() {
        for (text, inert) in [
            ("\x1b[1;32mok\x1b(B\x1b[m\r\n", "ok\n"),
            ("\x1b]8;;https://a.test\x1b\\link\x1b]8;;\x07", "link"),
            ("\x1b]0;never closed\nnext", "␛]0;never closed\nnext"),
            ("10%\r99%\0\x7f\x1b", "10%␍99%␀␡␛"),
            ("a\u{202e}b\u{9b}c", "a‹U+202E›b‹U+009B›c"),
        ] {
            assert_eq!(mark_controls(text), inert);
        }
    }

    #[test]
    fn a_progress_line_shows_its_last_state() {
        for (output, shown) in [
            ("start\n10%\r55%\r100%\ndone", "start\n100%\ndone"),
            ("\r1/2\r2/2\r\nok\r\r\n", "2/2\nok\n"),
            ("1/2\r2/2\r   \r\x1b[K", "2/2"),
            ("@@ -1 +1 @@\n-a\n+run()\r# b\n1%\r9%\n", "@@ -1 +1 @@\n-a\n+run()\r# b\n9%\n"),
        ] {
            assert_eq!(last_states(output), shown);
        }
        assert!(matches!(last_states("a\r\nb\r\n"), Cow::Borrowed("a\r\nb\r\n")));
    }

    #[test]
    fn plain_text_is_not_copied() {
        assert!(matches!(mark_controls("a\tb → «c» مرحبا\n"), Cow::Borrowed(_)));
    }
}
