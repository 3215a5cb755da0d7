//! A place in a text, and small steps from it.

use std::ops::Range;

/// Byte tests must treat all non-ASCII bytes alike, so that a cursor stays between characters.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    text: &'t str,
    pub at: usize,
}

impl<'t> Cursor<'t> {
    pub(super) fn new(text: &'t str, at: usize) -> Self {
        Self { text, at }
    }

    /// A cursor that sees no further than `reach` bytes.
    pub(super) fn within(text: &'t str, at: usize, reach: usize) -> Self {
        Self { text: &text[..text.floor_char_boundary(at + reach)], at }
    }

    pub(super) fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub(super) fn sees(&self, wanted: &str) -> bool {
        starts_with(&self.text.as_bytes()[self.at..], wanted)
    }

    pub(super) fn eat(&mut self, wanted: &str) -> bool {
        let is_there = self.sees(wanted);
        self.at += if is_there { wanted.len() } else { 0 };
        is_there
    }

    pub(super) fn eat_any(&mut self, choices: &[&str]) -> bool {
        choices.iter().any(|choice| self.eat(choice))
    }

    /// Steps over a quotation mark, escaped or not, and returns it with its backslashes.
    pub(super) fn eat_quote(&mut self) -> Option<&'t str> {
        let rest = self.rest();
        let slashes = rest.bytes().take(7).take_while(|&byte| byte == b'\\').count();
        matches!(rest.as_bytes().get(slashes)?, b'"' | b'\'' | b'`').then(|| {
            self.at += slashes + 1;
            &rest[..=slashes]
        })
    }

    /// Steps over spaces and a string literal, and returns the place of its contents.
    pub(super) fn string(&mut self) -> Option<Range<usize>> {
        self.skip_spaces();
        let quote = self.eat_quote()?;
        let inner = self.at..self.at + self.rest().find(quote)?;
        self.at = inner.end + quote.len();
        Some(inner)
    }

    pub(super) fn take(&mut self, wanted: impl Fn(u8) -> bool) -> &'t str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|&byte| wanted(byte)).count();
        self.at += length;
        &rest[..length]
    }

    /// Returns whether there was anything to skip.
    pub(super) fn skip(&mut self, wanted: impl Fn(u8) -> bool) -> bool {
        !self.take(wanted).is_empty()
    }

    pub(super) fn skip_spaces(&mut self) -> bool {
        self.skip(|byte| byte == b' ' || byte == b'\t')
    }

    /// Skips colour codes that were written out, as JSON and `repr` do.
    pub(super) fn skip_written_colours(&mut self) {
        while self.peek() == Some(b'\\') && self.eat_any(&[r"\u001b[", r"\x1b[", r"\033[", r"\e["])
        {
            self.skip(|byte| byte.is_ascii_digit() || byte == b';');
            self.eat("m");
        }
    }

    /// Steps over a line end, real or written out.
    pub(super) fn eat_line_end(&mut self) -> bool {
        self.eat_any(&["\n", r"\n", r"\r\n"])
    }

    pub(super) fn is_at_line_end(mut self) -> bool {
        self.skip_spaces();
        self.peek().is_none() || self.eat_line_end() || self.sees("# ")
    }
}

/// Most tests fail at the first byte, and that is settled without a call to `memcmp`.
#[inline]
fn starts_with(text: &[u8], start: &str) -> bool {
    text.first() == start.as_bytes().first() && text.starts_with(start.as_bytes())
}

/// As [`starts_with`].
#[inline]
pub(super) fn ends_with(text: &str, end: &str) -> bool {
    text.as_bytes().last() == end.as_bytes().last() && text.ends_with(end)
}

/// Where the run of wanted bytes that ends at `end` starts, at most `reach` bytes back.
pub(super) fn run_start(
    text: &str,
    end: usize,
    reach: usize,
    wanted: impl Fn(u8) -> bool,
) -> usize {
    let run = text.as_bytes()[..end].iter().rev().take(reach).take_while(|&&byte| wanted(byte));
    text.ceil_char_boundary(end - run.count())
}

/// What stands before `at` on its line, as far as context can matter.
pub(super) fn line_before(text: &str, at: usize) -> &str {
    &text[run_start(text, at, 120, |byte| byte != b'\n')..at]
}

/// Whether a word can start at `at`: after no letter or digit, or after `\n`, `%20` and the like.
pub(super) fn is_word_start(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'[' | b';', b'0'..=b'9', b'm'] | [.., b'[' | b';', _, b'0'..=b'9', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}
