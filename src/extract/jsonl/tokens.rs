//! Finds where JSON's strings, numbers and keys end, without decoding them.

use wide::u8x16;

/// Why a record cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    NotJson,
    NotAnObject,
    CutShort,
    TooDeep,
    TooWide,
    TooLong,
}

impl Fault {
    pub(crate) fn phrase(self) -> &'static str {
        match self {
            Self::NotJson => "not valid JSON",
            Self::NotAnObject => "not a JSON object",
            Self::CutShort => "cut short",
            Self::TooDeep => "nested deeper than the limit of 120 levels",
            Self::TooWide => "holds more than the limit of 2,000,000 values",
            Self::TooLong => "longer than the limit of 64 MB",
        }
    }
}

/// The offset after what was read.
pub(crate) type Next = Result<usize, Fault>;

/// `"name":`
pub(crate) struct Key {
    pub start: usize,
    /// After the closing quote.
    pub end: usize,
    /// After the colon.
    pub value: usize,
    pub has_escape: bool,
}

#[inline(always)]
pub(crate) fn key(input: &[u8], at: usize) -> Result<Key, Fault> {
    let (b'"', start) = peek(input, at)? else { return Err(Fault::NotJson) };
    let (end, has_escape) = match short_string(input, start) {
        Some(end) => (end, false),
        None => long_string(input, start).map(|end| (end, input[start..end].contains(&b'\\')))?,
    };
    let (b':', colon) = peek(input, end)? else { return Err(Fault::NotJson) };
    Ok(Key { start, end, value: colon + 1, has_escape })
}

/// Keys are short, and calling `memcmp` would take longer than comparing their two ends.
#[inline(always)]
pub(crate) fn is_same(a: &[u8], b: &[u8]) -> bool {
    fn by_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            2..4 => by_ends::<2>(a, b),
            4..8 => by_ends::<4>(a, b),
            8..=16 => by_ends::<8>(a, b),
            _ => a == b,
        }
}

#[inline(always)]
pub(crate) fn string(input: &[u8], start: usize) -> Next {
    short_string(input, start).map_or_else(|| long_string(input, start), Ok)
}

/// Most strings are keys and ids, which end within three vectors and hold no escape.
#[inline(always)]
fn short_string(input: &[u8], start: usize) -> Option<usize> {
    let (blocks, _) = input.get(start + 1..start + 49)?.as_chunks::<16>();
    let stops = |block: &[u8; 16]| positions(block, b'"') | positions(block, b'\\');
    let stops = match stops(&blocks[0]) {
        0 => (u64::from(stops(&blocks[1])) << 16) | (u64::from(stops(&blocks[2])) << 32),
        first => u64::from(first),
    };
    let stop = start + 1 + stops.trailing_zeros() as usize;
    (stops != 0 && input.get(stop) == Some(&b'"')).then_some(stop + 1)
}

fn long_string(input: &[u8], start: usize) -> Next {
    closing_quote(input, start + 1).map(|quote| quote + 1).ok_or(Fault::CutShort)
}

#[inline(always)]
pub(crate) fn scalar(input: &[u8], at: usize) -> Next {
    Ok(at
        + match &input[at..] {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            rest => number_length(rest).ok_or(Fault::NotJson)?,
        })
}

/// A block can end within a number or a word, which would read as no JSON.
pub(super) fn without_open_scalar(block: &[u8]) -> &[u8] {
    let is_scalar = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    &block[..block.len() - block.iter().rev().take(64).take_while(is_scalar).count()]
}

/// The next byte that is not white space, and its offset.
#[inline(always)]
pub(crate) fn peek(input: &[u8], mut at: usize) -> Result<(u8, usize), Fault> {
    loop {
        match *input.get(at).ok_or(Fault::CutShort)? {
            byte @ b'!'.. => return Ok((byte, at)),
            b' ' | b'\t' | b'\r' | b'\n' => at += 1,
            _ => return Err(Fault::NotJson),
        }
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
    let mut at = body;
    while let Some(block) = input.get(at..)?.first_chunk::<64>() {
        let mut quotes = wide_positions(block, b'"');
        if quotes == 0 {
            // Images and prose go on like this, and memchr has wider vectors.
            at += 64 + memchr::memchr(b'"', &input[at + 64..])?;
            continue;
        }
        // Source code is full of `\"`. Ruling out a quote behind one lone backslash in bulk
        // leaves hardly any to be checked singly.
        let backslashes = wide_positions(block, b'\\');
        quotes &= !((backslashes << 1) & (!backslashes << 2));
        while quotes != 0 {
            let quote = at + quotes.trailing_zeros() as usize;
            if !is_escaped(quote) {
                return Some(quote);
            }
            quotes &= quotes - 1;
        }
        at += 64;
    }
    (at..input.len()).find(|&at| input[at] == b'"' && !is_escaped(at))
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
    use super::*;

    #[test]
    fn keys_are_the_same_only_if_every_byte_is() {
        for length in 0..20 {
            let key = vec![b'a'; length];
            assert!(is_same(&key, &key.clone()) && !is_same(&key, &vec![b'a'; length + 1]));
            for at in 0..length {
                let mut other = key.clone();
                other[at] = b'b';
                assert!(!is_same(&key, &other), "{at} of {length}");
            }
        }
    }
}
