//! Checks the grammar of a JSON value, and notes where its parts lie.
//!
//! Most of a log is file contents, images and reasoning, which no reader asks for. So nothing is
//! copied or decoded here.

use std::mem::replace;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::quotes::Quotes;
use super::tokens::{Fault, Next, expect, peek, scalar};

/// The deepest nesting of a record.
const MAX_DEPTH: u32 = 120;
/// The most values in one record; each takes a [`Node`].
const MAX_VALUES: usize = 2_000_000;

/// A value. The nodes of all that it holds follow it.
pub(super) struct Node {
    /// Empty unless the value is a member of an object.
    pub key: Span,
    pub value: Span,
    /// How many nodes it takes, its own included.
    pub size: u32,
    /// Of an object: the [`length_bit`] of each key. Most that are sought are missing.
    pub key_lengths: u32,
}

/// A part of the input. That of a string includes its quotes.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline(always)]
    fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline(always)]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline(always)]
    pub(super) fn length(self) -> usize {
        (self.end - self.start) as usize
    }
}

#[inline(always)]
pub(super) fn length_bit(length: usize) -> u32 {
    1 << (length % 32)
}

/// Fills `nodes` with the first value in `input`, and returns where it ends.
pub(super) fn outline(input: &[u8], nodes: &mut Vec<Node>) -> Next {
    let input = &input[..input.len().min(u32::MAX as usize)];
    nodes.clear();
    dispatch!(Level::new(), simd => {
        let (quotes, open) = (Quotes::new(simd), Open::default());
        Walk { nodes, quotes, open, depth: 0 }.through(input)
    })
}

/// Where the first value in `input` ends.
pub(super) fn end_of_value(input: &[u8]) -> Next {
    outline(input, &mut Vec::with_capacity(32))
}

/// All of it is inlined into one loop: only that has wide vectors, and a call for each object would
/// add a tenth to its time.
struct Walk<'n, S> {
    nodes: &'n mut Vec<Node>,
    quotes: Quotes<S>,
    open: Open,
    depth: u32,
}

/// The innermost object or array whose closer is yet to come.
#[derive(Clone, Copy, Default)]
struct Open {
    node: u32,
    closer: u32,
    key_lengths: u32,
}

impl<S: Simd> Walk<'_, S> {
    #[inline(always)]
    fn through(&mut self, input: &[u8]) -> Next {
        let mut at = 0;
        while self.nodes.len() <= MAX_VALUES {
            let mut key = Span::default();
            if self.open.closer == u32::from(b'}') {
                let (start, end) = (expect(input, at, b'"')?, self.quotes.end_of_string(input)?);
                key = Span::new(start, end);
                self.open.key_lengths |= length_bit(end - start);
                at = expect(input, end, b':')? + 1;
            }
            let (first, start) = peek(input, at)?;
            at = match first {
                b'"' => self.quotes.end_of_string(input)?,
                b'{' | b'[' if self.depth >= MAX_DEPTH => return Err(Fault::TooDeep),
                b'{' | b'[' => match peek(input, start + 1)? {
                    (next, closer) if next == closer_of(first) => closer + 1,
                    (_, inside) => {
                        self.enter(key, start, closer_of(first));
                        at = inside;
                        continue;
                    }
                },
                _ => scalar(input, start)?,
            };
            self.nodes.push(Node { key, value: Span::new(start, at), size: 1, key_lengths: 0 });
            loop {
                if self.depth == 0 {
                    return Ok(at);
                }
                let (next, place) = peek(input, at)?;
                at = place + 1;
                match next {
                    b',' => break,
                    _ if u32::from(next) == self.open.closer => self.leave(at),
                    _ => return Err(Fault::NotJson),
                }
            }
        }
        Err(Fault::TooWide)
    }

    /// Until it is left, its node stores the [`Open`] around it, which spares a stack.
    #[inline(always)]
    fn enter(&mut self, key: Span, start: usize, closer: u8) {
        let inner = Open { node: self.nodes.len() as u32, closer: closer.into(), key_lengths: 0 };
        let Open { node, closer, key_lengths } = replace(&mut self.open, inner);
        let value = Span { start: start as u32, end: closer };
        self.nodes.push(Node { key, value, size: node, key_lengths });
        self.depth += 1;
    }

    #[inline(always)]
    fn leave(&mut self, end: usize) {
        let size = self.nodes.len() as u32 - self.open.node;
        let node = &mut self.nodes[self.open.node as usize];
        self.open = Open {
            node: replace(&mut node.size, size),
            closer: replace(&mut node.value.end, end as u32),
            key_lengths: replace(&mut node.key_lengths, self.open.key_lengths),
        };
        self.depth -= 1;
    }
}

/// In ASCII, `]` stands two places after `[`, and `}` after `{`.
#[inline(always)]
fn closer_of(opener: u8) -> u8 {
    opener + 2
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn refuses_what_is_too_deep_or_too_wide() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert_eq!(end_of_value(nested(120).as_bytes()), Ok(240));
        assert_eq!(end_of_value(nested(121).as_bytes()), Err(Fault::TooDeep));
        let wide = |values: usize| format!("[{}0]", "0,".repeat(values - 1));
        assert!(end_of_value(wide(MAX_VALUES).as_bytes()).is_ok());
        assert_eq!(end_of_value(wide(MAX_VALUES + 1).as_bytes()), Err(Fault::TooWide));
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn accepts_the_same_grammar_as_a_full_parser(
            text in r#"(\{"k":|\[|\]|\}|,|,"j":|"s"|0|12|4567|-|\.|e|999|true|null| ){1,7}"#
        ) {
            let is_whole = end_of_value(text.as_bytes()).is_ok_and(|end| text[end..].trim().is_empty());
            prop_assert_eq!(is_whole, serde_json::from_str::<serde_json::Value>(&text).is_ok());
        }

        #[test]
        fn accepts_the_same_numbers_as_a_full_parser(number in "[0-9]{0,10}[-.e/:é]?[0-9]?") {
            let text = format!("[{number},12345678]");
            let is_json = serde_json::from_str::<serde_json::Value>(&text).is_ok();
            prop_assert_eq!(end_of_value(text.as_bytes()) == Ok(text.len()), is_json);
        }
    }
}
