//! Copies the wanted members of a JSON record, and steps over the rest.
//!
//! Most of a log is file contents, images and reasoning. The parser needs a private copy of each
//! record in any case, and leaving those out of the copy is what makes a scan fast. The sieve
//! checks the grammar of all that it skips, so a shape never changes which records are readable.

use wide::u8x16;

/// The deepest nesting of a record.
const MAX_DEPTH: u32 = 120;
/// The most values in one record; the parser needs some thirty bytes for each.
const MAX_VALUES: u32 = 2_000_000;

/// Which members of a value are wanted. An array passes its shape on to its elements.
pub(super) enum Shape {
    All,
    Only(&'static [(&'static str, Shape)]),
}

/// Why a record cannot be read, as a phrase for the user.
pub(super) type Fault = &'static str;

pub(super) const NOT_JSON: Fault = "not valid JSON";
const CUT_SHORT: Fault = "cut short";

/// Appends the wanted parts of the first value in `input` to `out`, and returns where it ends.
pub(super) fn sift(input: &[u8], shape: &Shape, out: &mut Vec<u8>) -> Result<usize, Fault> {
    let mut sieve = Sieve { input, at: 0, values: 0 };
    sieve.copy(shape, 0, out)?;
    Ok(sieve.at)
}

struct Sieve<'a> {
    input: &'a [u8],
    at: usize,
    values: u32,
}

impl<'a> Sieve<'a> {
    fn copy(&mut self, shape: &Shape, depth: u32, out: &mut Vec<u8>) -> Result<(), Fault> {
        let (opener, start) = (self.peek()?, self.at);
        let (Shape::Only(wanted), b'{' | b'[') = (shape, opener) else {
            self.skip(depth)?;
            out.extend_from_slice(&self.input[start..self.at]);
            return Ok(());
        };
        out.push(opener);
        let closer = if opener == b'{' { b'}' } else { b']' };
        self.sequence(closer, depth, |sieve| {
            let mut shape = shape;
            if opener == b'{' {
                let key = sieve.key()?;
                let Some(member) = shape_of(key, wanted) else { return sieve.skip(depth + 1) };
                shape = member;
                out.extend_from_slice(key);
                out.push(b':');
            }
            sieve.copy(shape, depth + 1, out)?;
            out.push(b',');
            Ok(())
        })?;
        out.pop_if(|last| *last == b',');
        out.push(closer);
        Ok(())
    }

    #[inline(always)]
    fn skip(&mut self, depth: u32) -> Result<(), Fault> {
        match self.peek()? {
            b'"' => self.string(),
            b'{' | b'[' => self.skip_container(depth),
            _ => self.scalar(),
        }
    }

    fn skip_container(&mut self, depth: u32) -> Result<(), Fault> {
        if self.peek()? == b'{' {
            self.sequence(b'}', depth, |sieve| sieve.key().and_then(|_| sieve.skip(depth + 1)))
        } else {
            self.sequence(b']', depth, |sieve| sieve.skip(depth + 1))
        }
    }

    /// Walks an object or array from its opener to its closer, calling `item` between commas.
    #[inline(always)]
    fn sequence(
        &mut self,
        closer: u8,
        depth: u32,
        mut item: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if depth >= MAX_DEPTH {
            return Err("nested deeper than the limit of 120 levels");
        }
        self.at += 1;
        if self.peek()? == closer {
            self.at += 1;
            return Ok(());
        }
        while self.values < MAX_VALUES {
            self.values += 1;
            item(self)?;
            match self.take()? {
                b',' => {}
                byte if byte == closer => return Ok(()),
                _ => return Err(NOT_JSON),
            }
        }
        Err("holds more than the limit of 2,000,000 values")
    }

    /// Reads `"name":` and returns the name in its quotes.
    #[inline(always)]
    fn key(&mut self) -> Result<&'a [u8], Fault> {
        if self.peek()? != b'"' {
            return Err(NOT_JSON);
        }
        let start = self.at;
        self.string()?;
        let key = &self.input[start..self.at];
        if self.take()? == b':' { Ok(key) } else { Err(NOT_JSON) }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<(), Fault> {
        let body = self.at + 1;
        // Most strings are keys, which end within one vector and hold no escape.
        if let Some(block) = self.input.get(body..body + 16) {
            let quotes = positions(block, b'"');
            let length = quotes.trailing_zeros() as usize;
            if quotes != 0 && self.input[body + length - 1] != b'\\' {
                self.at = body + length + 1;
                return Ok(());
            }
        }
        self.at = closing_quote(self.input, body).ok_or(CUT_SHORT)? + 1;
        Ok(())
    }

    fn scalar(&mut self) -> Result<(), Fault> {
        let rest = &self.input[self.at..];
        self.at += match rest {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            _ => number_length(rest).ok_or(NOT_JSON)?,
        };
        Ok(())
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Result<u8, Fault> {
        loop {
            match *self.input.get(self.at).ok_or(CUT_SHORT)? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return Ok(byte),
            }
        }
    }

    #[inline(always)]
    fn take(&mut self) -> Result<u8, Fault> {
        self.peek().inspect(|_| self.at += 1)
    }
}

#[inline(always)]
fn shape_of(quoted_key: &[u8], wanted: &'static [(&str, Shape)]) -> Option<&'static Shape> {
    let key = &quoted_key[1..quoted_key.len() - 1];
    let is_key =
        |name: &[u8]| name.len() == key.len() && name.first() == key.first() && name == key;
    match wanted.iter().find(|(name, _)| is_key(name.as_bytes())) {
        Some((_, shape)) => Some(shape),
        // An escape could spell a wanted name.
        None => key.iter().fold(false, |seen, &byte| seen | (byte == b'\\')).then_some(&Shape::All),
    }
}

/// One bit for each of sixteen bytes, set where it equals `byte`.
#[inline(always)]
fn positions(block: &[u8], byte: u8) -> u32 {
    let block: [u8; 16] = block.try_into().unwrap_or_default();
    u8x16::from_array(block).simd_eq(u8x16::splat(byte)).to_bitmask()
}

/// Finds the quote that ends the string whose contents start at `body`.
fn closing_quote(input: &[u8], body: usize) -> Option<usize> {
    let is_escaped = |quote: usize| {
        input[body..quote].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
    };
    let wide_positions = |block: &[u8; 64], byte| {
        let quarter =
            |n: usize| u64::from(positions(&block[n * 16..n * 16 + 16], byte)) << (n * 16);
        quarter(0) | quarter(1) | quarter(2) | quarter(3)
    };
    let (blocks, rest) = input.get(body..)?.as_chunks::<64>();
    for (index, block) in blocks.iter().enumerate() {
        let mut quotes = wide_positions(block, b'"');
        if quotes == 0 {
            continue;
        }
        // Source code is full of `\"`. Ruling out a quote behind one lone backslash in bulk
        // leaves hardly any to be checked singly.
        let backslashes = wide_positions(block, b'\\');
        quotes &= !((backslashes << 1) & (!backslashes << 2));
        while quotes != 0 {
            let quote = body + index * 64 + quotes.trailing_zeros() as usize;
            if !is_escaped(quote) {
                return Some(quote);
            }
            quotes &= quotes - 1;
        }
    }
    (input.len() - rest.len()..input.len()).find(|&at| input[at] == b'"' && !is_escaped(at))
}

/// The length of the number at the start of `text`, if it is one that a float can hold.
fn number_length(text: &[u8]) -> Option<usize> {
    let digits_from = |at: usize| {
        let count = text.get(at..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(at + count)
    };
    let start = usize::from(text.first() == Some(&b'-'));
    let whole = if text.get(start) == Some(&b'0') { start + 1 } else { digits_from(start)? };
    let mut end = whole;
    if text.get(end) == Some(&b'.') {
        end = digits_from(end + 1)?;
    }
    if matches!(text.get(end), Some(b'e' | b'E')) {
        end = digits_from(end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-'))))?;
    } else if whole < 300 {
        return Some(end);
    }
    str::from_utf8(&text[..end]).ok()?.parse::<f64>().ok()?.is_finite().then_some(end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    fn sifted(input: &str, shape: &Shape) -> Result<String, Fault> {
        let mut out = Vec::new();
        let end = sift(input.as_bytes(), shape, &mut out)?;
        if !input[end..].trim().is_empty() {
            return Err(NOT_JSON);
        }
        Ok(String::from_utf8(out).unwrap())
    }

    #[test]
    fn keeps_wanted_members_at_any_depth_and_through_arrays() {
        const SHAPE: Shape =
            Shape::Only(&[("a", Shape::All), ("b", Shape::Only(&[("c", Shape::All)]))]);
        let input =
            r#"{"x": "\\", "a": {"y": 1}, "b": [{"z": [], "c": "\""}, 2, {}], "\u0061": 0}"#;
        let kept = r#"{"a":{"y": 1},"b":[{"c":"\""},2,{}],"\u0061":0}"#;
        assert_eq!(sifted(input, &SHAPE).as_deref(), Ok(kept));
    }

    #[test]
    fn refuses_what_is_too_deep_or_too_wide() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(sifted(&nested(120), &Shape::All).is_ok());
        assert!(sifted(&nested(121), &Shape::All).unwrap_err().contains("120 levels"));
        let wide = format!("[{}0]", "0,".repeat(MAX_VALUES as usize));
        assert!(sifted(&wide, &Shape::All).unwrap_err().contains("2,000,000 values"));
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn finds_the_end_of_any_string(text in r#"["\\a]{0,200}"#) {
            let input = serde_json::to_string(&text).unwrap();
            let padded = format!("{input}, \"{}\"", "next".repeat(20));
            prop_assert_eq!(sift(padded.as_bytes(), &Shape::All, &mut Vec::new()), Ok(input.len()));
        }

        #[test]
        fn accepts_the_same_grammar_as_a_full_parser(
            text in r#"(\{"k":|\[|\]|\}|,|,"j":|"s"|0|12|-|\.|e|999|true|null| ){1,7}"#
        ) {
            let valid = serde_json::from_str::<serde_json::Value>(&text).is_ok();
            prop_assert_eq!(sifted(&text, &Shape::All).is_ok(), valid);
            prop_assert_eq!(sifted(&text, &Shape::Only(&[])).is_ok(), valid);
        }
    }
}
