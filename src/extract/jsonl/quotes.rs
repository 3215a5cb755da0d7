//! Finds the quotes that open and close JSON's strings, 64 bytes at a time.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use super::tokens::{Fault, Next};

const WINDOW: usize = u64::BITS as usize;

/// The quotes of an input that are not escaped, in their order.
#[derive(Clone, Copy)]
pub(super) struct Quotes<S> {
    simd: S,
    /// Where the window starts that was last looked at.
    window: usize,
    /// A bit for each of its quotes that is yet to be taken.
    bits: u64,
}

impl<S: Simd> Quotes<S> {
    pub(super) fn new(simd: S) -> Self {
        Self { simd, window: WINDOW.wrapping_neg(), bits: 0 }
    }

    /// Takes the next two, and gives the offset after the second.
    #[inline(always)]
    pub(super) fn end_of_string(&mut self, input: &[u8]) -> Next {
        let mut bits = self.bits & self.bits.wrapping_sub(1);
        if bits == 0 {
            (self.window, bits) = self.window_of_second(input).ok_or(Fault::CutShort)?;
        }
        self.bits = bits & (bits - 1);
        Ok(self.window + bits.trailing_zeros() as usize + 1)
    }

    /// The later window that has the second quote, and its bits from that one on.
    #[inline(always)]
    fn window_of_second(self, input: &[u8]) -> Option<(usize, u64)> {
        let (mut window, mut is_open) = (self.window, self.bits != 0);
        loop {
            window = window.wrapping_add(WINDOW);
            let (before, rest) = input.split_at_checked(window)?;
            let mut bits = match rest.first_chunk() {
                Some(bytes) if self.equal(bytes, b'"').to_bitmask() == 0 => {
                    window += self.inside_string(&rest[WINDOW - 2..]);
                    continue;
                }
                Some(bytes) => self.unescaped(bytes, before),
                None => self.unescaped_at_end(input).unbounded_shr((WINDOW - rest.len()) as u32),
            };
            if !is_open && bits != 0 {
                (bits, is_open) = (bits & (bits - 1), true);
            }
            if bits != 0 {
                return Some((window, bits));
            }
        }
    }

    /// A bit for each quote in `bytes`, which come after `before`.
    #[inline(always)]
    fn unescaped(self, bytes: &[u8; WINDOW], before: &[u8]) -> u64 {
        let (quotes, backslashes) =
            (self.equal(bytes, b'"').to_bitmask(), self.equal(bytes, b'\\'));
        if !backslashes.any_true() && before.last() != Some(&b'\\') {
            return quotes;
        }
        let run = before.iter().rev().take_while(|&&byte| byte == b'\\').count();
        quotes & !escaped(backslashes.to_bitmask(), run as u64 % 2)
    }

    /// The same for the window that ends where the input does.
    #[inline(always)]
    fn unescaped_at_end(self, input: &[u8]) -> u64 {
        if let Some((before, last)) = input.split_last_chunk() {
            return self.unescaped(last, before);
        }
        let mut padded = [0; WINDOW];
        padded[WINDOW - input.len()..].copy_from_slice(input);
        self.unescaped(&padded, &[])
    }

    /// Crosses a long text, which starts after two bytes. Gives the length of the windows in which
    /// each quote follows exactly one backslash.
    #[inline(always)]
    fn inside_string(self, text: &[u8]) -> usize {
        let mut length = 0;
        while let Some(bytes) = text[length..].first_chunk::<{ 2 + WINDOW }>() {
            let ([first @ .., _, _], [_, second @ .., _], [_, _, third @ ..]) =
                (bytes, bytes, bytes);
            let is_escaped = !self.equal(first, b'\\') & self.equal(second, b'\\');
            if (self.equal(third, b'"') & !is_escaped).any_true() {
                break;
            }
            length += WINDOW;
        }
        length
    }

    #[inline(always)]
    fn equal(self, bytes: &[u8; WINDOW], byte: u8) -> mask8x64<S> {
        u8x64::load_array_ref(self.simd, bytes).simd_eq(byte)
    }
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
    use fearless_simd::{Level, dispatch};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn finds_the_end_of_each_string_with_narrow_and_wide_vectors(
            texts in prop::collection::vec(r#"(["\\a]|\\{31,34}|b{30}|c{60,140}|c{130}(\\{0,3}"d{0,70}){1,4}){0,12}"#, 1..6),
        ) {
            let input = serde_json::to_vec(&texts).unwrap();
            for level in [Level::baseline(), Level::new()] {
                dispatch!(level, simd => {
                    let (mut quotes, mut end) = (Quotes::new(simd), 0);
                    for text in &texts {
                        end += 1 + serde_json::to_vec(text).unwrap().len();
                        assert_eq!(quotes.end_of_string(&input), Ok(end));
                    }
                    assert_eq!(quotes.end_of_string(&input), Err(Fault::CutShort));
                });
            }
        }
    }
}
