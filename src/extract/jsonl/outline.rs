//! Checks the grammar of a JSON value, and notes where its parts lie.
//!
//! Most of a log is file contents, images and reasoning, which no reader asks for. So nothing is
//! copied or decoded here.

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
        let mut walk = Walk { nodes: std::mem::take(nodes), quotes: Quotes::new(simd), depth: 0 };
        let end = walk.value(input, Span::default(), 0);
        *nodes = walk.nodes;
        end
    })
}

/// Where the first value in `input` ends.
pub(super) fn end_of_value(input: &[u8]) -> Next {
    outline(input, &mut Vec::with_capacity(32))
}

/// Each method takes an offset and returns the one after what it has read. Passed like that,
/// the offset stays in a register.
struct Walk<S> {
    nodes: Vec<Node>,
    quotes: Quotes<S>,
    depth: u32,
}

impl<S: Simd> Walk<S> {
    #[inline(always)]
    fn value(&mut self, input: &[u8], key: Span, at: usize) -> Next {
        let (first, start) = peek(input, at)?;
        let end = match first {
            b'"' => self.quotes.end_of_string(input)?,
            b'{' => return self.descend::<b'}'>(input, key, start),
            b'[' => return self.descend::<b']'>(input, key, start),
            _ => scalar(input, start)?,
        };
        self.nodes.push(Node { key, value: Span::new(start, end), size: 1, key_lengths: 0 });
        Ok(end)
    }

    /// The walk's only real call. Wide vectors serve only what is inlined into it.
    #[inline(always)]
    fn descend<const CLOSER: u8>(&mut self, input: &[u8], key: Span, opener: usize) -> Next {
        self.quotes.simd.vectorize(
            #[inline(always)]
            move || self.container::<CLOSER>(input, key, opener),
        )
    }

    /// Walks an object or an array from its opener to its closer.
    #[inline(always)]
    fn container<const CLOSER: u8>(&mut self, input: &[u8], key: Span, opener: usize) -> Next {
        if self.depth >= MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        self.depth += 1;
        let index = self.nodes.len();
        self.nodes.push(Node { key, value: Span::new(opener, opener), size: 1, key_lengths: 0 });
        let (first, at) = peek(input, opener + 1)?;
        let (end, key_lengths) =
            if first == CLOSER { (at + 1, 0) } else { self.parts::<CLOSER>(input, at)? };
        let size = (self.nodes.len() - index) as u32;
        let node = &mut self.nodes[index];
        (node.value.end, node.size, node.key_lengths) = (end as u32, size, key_lengths);
        self.depth -= 1;
        Ok(end)
    }

    /// Walks one or more members or items and the closer, and gives [`Node::key_lengths`] too.
    #[inline(always)]
    fn parts<const CLOSER: u8>(
        &mut self,
        input: &[u8],
        mut at: usize,
    ) -> Result<(usize, u32), Fault> {
        let mut key_lengths = 0;
        while self.nodes.len() <= MAX_VALUES {
            let mut key = Span::default();
            if CLOSER == b'}' {
                let (start, end) = (expect(input, at, b'"')?, self.quotes.end_of_string(input)?);
                key = Span::new(start, end);
                key_lengths |= length_bit(end - start);
                at = expect(input, end, b':')? + 1;
            }
            at = match peek(input, self.value(input, key, at)?)? {
                (b',', comma) => comma + 1,
                (byte, closer) if byte == CLOSER => return Ok((closer + 1, key_lengths)),
                _ => return Err(Fault::NotJson),
            };
        }
        Err(Fault::TooWide)
    }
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
