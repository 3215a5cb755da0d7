//! Finds where JSON's numbers, words and white space end.

/// Why a record cannot be read. It is as wide as an offset, so that a [`Next`] fits two registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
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

#[inline(always)]
pub(super) fn scalar(input: &[u8], at: usize) -> Next {
    Ok(at
        + match &input[at..] {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            rest if let Some(length) = short_whole_number(rest) => length,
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
pub(super) fn peek(input: &[u8], at: usize) -> Result<(u8, usize), Fault> {
    match input.get(at) {
        Some(&byte @ b'!'..) => Ok((byte, at)),
        _ => past_space(input, at).map(|at| (input[at], at)),
    }
}

/// Few logs have any.
#[cold]
fn past_space(input: &[u8], mut at: usize) -> Next {
    loop {
        match *input.get(at).ok_or(Fault::CutShort)? {
            b'!'.. => return Ok(at),
            b' ' | b'\t' | b'\r' | b'\n' => at += 1,
            _ => return Err(Fault::NotJson),
        }
    }
}

/// The offset of the next byte that is not white space, which must be `wanted`.
#[inline(always)]
pub(super) fn expect(input: &[u8], at: usize, wanted: u8) -> Next {
    if input.get(at) == Some(&wanted) {
        return Ok(at);
    }
    std::hint::cold_path();
    let (byte, at) = peek(input, at)?;
    if byte == wanted { Ok(at) } else { Err(Fault::NotJson) }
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

/// The length of a number of up to eight digits that ends a member, as most do.
#[inline(always)]
fn short_whole_number(text: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let values = u64::from_le_bytes(*text.first_chunk()?) ^ (ONES * u64::from(b'0'));
    // A value above 9 gets its high bit set. A carry spoils only the bytes after the first of them.
    let no_digits = (values | values.wrapping_add(ONES * 118)) & (ONES << 7);
    let length = no_digits.trailing_zeros() as usize / 8;
    let is_number = length == 1 || (length > 1 && text[0] != b'0');
    (is_number && matches!(text.get(length), Some(b',' | b'}'))).then_some(length)
}
