//! Turns the spelling of a JSON string into its text.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};

const STEP: usize = 16;

/// A bit for each backslash, and one for each byte beyond ASCII.
#[inline(always)]
fn marks(step: &[u8; STEP]) -> (u64, u64) {
    dispatch!(Level::baseline(), simd => {
        let bytes = u8x16::load_array_ref(simd, step);
        (bytes.simd_eq(b'\\').to_bitmask(), bytes.simd_ge(0x80).to_bitmask())
    })
}

/// The first `length` bytes of `input`, if they are ASCII without an escape, as most names and
/// ids are. What follows them only fills up the last step.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn plain(input: &[u8], length: usize) -> Option<&str> {
    let (text, mut checked) = (input.get(..length)?, 0);
    while checked < length {
        checked = checked.min(input.len().checked_sub(STEP)?);
        let (escapes, beyond_ascii) = marks(input[checked..].first_chunk()?);
        let others = escapes | beyond_ascii;
        if others != 0 && checked + (others.trailing_zeros() as usize) < length {
            return None;
        }
        checked += STEP;
    }
    // SAFETY: none of these bytes has its high bit set, and ASCII is UTF-8.
    Some(unsafe { str::from_utf8_unchecked(text) })
}

/// The text between a string's quotes. A parser would refuse it all for what a crash or a cut
/// leaves: here bad UTF-8 and half an emoji are replaced, and an unknown escape stays as written.
pub(crate) fn decoded(spelt: &[u8]) -> String {
    let (mut text, mut rest) = (Vec::with_capacity(spelt.len()), spelt);
    while copy_up_to_escape(&mut rest, &mut text) {
        let (char, length) = match rest.get(1) {
            Some(b'n') => ('\n', 2),
            Some(&byte @ (b'"' | b'\\' | b'/')) => (byte.into(), 2),
            Some(b't') => ('\t', 2),
            Some(b'r') => ('\r', 2),
            Some(b'b') => ('\u{8}', 2),
            Some(b'f') => ('\u{c}', 2),
            _ => numbered(rest).unwrap_or(('\\', 1)),
        };
        match char {
            '\0'..='\x7f' => text.push(char as u8),
            _ => text.extend_from_slice(char.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        rest = &rest[length..];
    }
    String::from_utf8(text).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into())
}

/// False if there is none. Escapes stand too close together for `memchr` to get going.
#[inline(always)]
fn copy_up_to_escape(rest: &mut &[u8], text: &mut Vec<u8>) -> bool {
    while let Some(step) = rest.first_chunk() {
        let (escapes, _) = marks(step);
        text.extend_from_slice(step);
        if escapes != 0 {
            let length = escapes.trailing_zeros() as usize;
            text.truncate(text.len() - STEP + length);
            *rest = &rest[length..];
            return true;
        }
        *rest = &rest[STEP..];
    }
    while let [byte, after @ ..] = rest
        && *byte != b'\\'
    {
        text.push(*byte);
        *rest = after;
    }
    !rest.is_empty()
}

/// The character of a leading `\uXXXX`, or of two, and the length of its spelling.
fn numbered(spelt: &[u8]) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let digits = spelt.get(at..at + 6)?.strip_prefix(br"\u")?;
        digits.iter().try_fold(0, |unit, &it| Some(unit << 4 | char::from(it).to_digit(16)? as u16))
    };
    let char = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?;
    let char = char.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((char, 6 * char.len_utf16()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn only_ascii_without_escapes_is_plain(text in r"(a{1,20}|\\|é){0,4}", after in r"[a\\é]{0,20}") {
            let input = format!("{text}{after}");
            let is_plain = text.bytes().all(|byte| byte == b'a');
            match plain(input.as_bytes(), text.len()) {
                Some(read) => prop_assert!(is_plain && read == text),
                None => prop_assert!(!is_plain || input.len() < STEP),
            }
        }

        #[test]
        fn decodes_what_a_full_writer_spells(text in r#"(["\\a\n\x01é😀]|b{15,17}){0,12}"#) {
            let spelt = serde_json::to_vec(&text).unwrap();
            prop_assert_eq!(decoded(&spelt[1..spelt.len() - 1]), text);
        }
    }
}
