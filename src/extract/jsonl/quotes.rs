//! Finds the quotes that open and close JSON's strings, 64 bytes at a time.

use wide::u8x16;

use super::tokens::{Fault, Next};

const WINDOW: usize = u64::BITS as usize;

/// The quotes of an input that are not escaped, in their order.
#[derive(Clone, Copy)]
pub(super) struct Quotes {
    /// Where the window starts that was last looked at.
    window: usize,
    /// A bit for each of its quotes that is yet to be taken.
    bits: u64,
}

impl Quotes {
    pub(super) const ALL: Self = Self { window: WINDOW.wrapping_neg(), bits: 0 };

    /// Takes the next two, and gives the offset after the second.
    #[inline(always)]
    pub(super) fn end_of_string(&mut self, input: &[u8]) -> Next {
        let mut bits = self.bits & self.bits.wrapping_sub(1);
        if bits == 0 {
            *self = self.until_string_ends(input);
            bits = self.bits;
            if bits == 0 {
                return Err(Fault::CutShort);
            }
        }
        self.bits = bits & (bits - 1);
        Ok(self.window + bits.trailing_zeros() as usize + 1)
    }

    /// Moves on to the window of the second quote. It has no bits if there is none.
    #[inline(never)]
    fn until_string_ends(self, input: &[u8]) -> Self {
        let (mut window, mut is_open) = (self.window, self.bits != 0);
        loop {
            window = window.wrapping_add(WINDOW);
            let Some((before, rest)) = input.split_at_checked(window) else {
                return Self { window, bits: 0 };
            };
            let mut bits = match rest.first_chunk() {
                Some(bytes) if positions(bytes, b'"') == 0 => {
                    window += inside_string(&rest[WINDOW - 2..]);
                    continue;
                }
                Some(bytes) => unescaped(bytes, before),
                None => unescaped_at_end(input, window),
            };
            if !is_open && bits != 0 {
                (bits, is_open) = (bits & (bits - 1), true);
            }
            if bits != 0 {
                return Self { window, bits };
            }
        }
    }
}

/// A bit for each quote in `bytes`, which come after `before`.
#[inline(always)]
fn unescaped(bytes: &[u8; WINDOW], before: &[u8]) -> u64 {
    let quotes = positions(bytes, b'"');
    if !is_any(|at| equal(&bytes[at..], b'\\')) && before.last() != Some(&b'\\') {
        return quotes;
    }
    let run = before.iter().rev().take_while(|&&byte| byte == b'\\').count();
    quotes & !escaped(positions(bytes, b'\\'), run as u64 % 2)
}

/// The same for a window that the input does not fill. Its last bytes serve without being copied.
#[inline(never)]
fn unescaped_at_end(input: &[u8], window: usize) -> u64 {
    let mut padded = [0; WINDOW];
    let (before, last) = input.split_last_chunk().unwrap_or_else(|| {
        padded[WINDOW - input.len()..].copy_from_slice(input);
        (&[], &padded)
    });
    unescaped(last, before).unbounded_shr((window + WINDOW - input.len()) as u32)
}

/// Crosses a long text, which starts after two bytes. Gives the length of the windows in which
/// each quote follows exactly one backslash.
#[inline(never)]
fn inside_string(text: &[u8]) -> usize {
    let mut length = 0;
    while let Some(bytes) = text[length..].first_chunk::<{ 2 + WINDOW }>() {
        let is_backslash = |at| equal(&bytes[at..], b'\\');
        if is_any(|at| equal(&bytes[at + 2..], b'"') & (!is_backslash(at + 1) | is_backslash(at))) {
            break;
        }
        length += WINDOW;
    }
    length
}

#[inline(always)]
fn positions(bytes: &[u8; WINDOW], byte: u8) -> u64 {
    let bits = |at: usize| u64::from(equal(&bytes[at..], byte).to_bitmask()) << at;
    bits(0) | bits(16) | bits(32) | bits(48)
}

/// Whether a test of sixteen bytes from an offset holds for any byte of a window.
#[inline(always)]
fn is_any(test: impl Fn(usize) -> u8x16) -> bool {
    (test(0) | test(16) | test(32) | test(48)).to_bitmask() != 0
}

/// Which of the first sixteen bytes are this one.
#[inline(always)]
fn equal(bytes: &[u8], byte: u8) -> u8x16 {
    u8x16::from_array(bytes.as_chunks().0[0]).simd_eq(u8x16::splat(byte))
}

/// The bytes that follow an odd number of backslashes. `first` is 1 if the first byte does.
#[inline(always)]
fn escaped(backslashes: u64, first: u64) -> u64 {
    const EVEN: u64 = 0x5555_5555_5555_5555;
    let runs = backslashes & !first;
    let starts = runs & !(runs << 1);
    // Adding its first bit to a run of bits leaves only the bit after it. A run has an odd length
    // if it starts at an even place and that bit is at an odd one, or the other way round.
    let after_even = runs.wrapping_add(starts & EVEN);
    let after_odd = runs.wrapping_add(starts & !EVEN);
    first | (after_even & !EVEN | after_odd & EVEN) & !runs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn finds_the_end_of_each_string(
            texts in prop::collection::vec(r#"(["\\a]|\\{31,34}|b{30}|c{60,140}|c{130}(\\{0,3}"d{0,70}){1,4}){0,12}"#, 1..6),
        ) {
            let input = serde_json::to_vec(&texts).unwrap();
            let (mut quotes, mut end) = (Quotes::ALL, 0);
            for text in &texts {
                end += 1 + serde_json::to_vec(text).unwrap().len();
                prop_assert_eq!(quotes.end_of_string(&input), Ok(end));
            }
            prop_assert_eq!(quotes.end_of_string(&input), Err(Fault::CutShort));
        }
    }
}
