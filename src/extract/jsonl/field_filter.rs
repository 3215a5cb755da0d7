//! Copies the wanted members of a JSON record, and steps over the rest.
//!
//! Most of a log is file contents, images and reasoning. The parser needs a private copy of each
//! record in any case, and leaving those out of the copy is what makes a scan fast. The filter
//! checks the grammar of all that it skips, so a shape never changes which records are readable.

use std::ops::Range;

use super::tokens::{Fault, Next, is_same, key, peek, scalar, string};

/// The deepest nesting of a record.
const MAX_DEPTH: u32 = 120;
/// The most values in one record; the parser needs some thirty bytes for each.
const MAX_VALUES: u32 = 2_000_000;

/// Which members of a value are wanted. An array passes its shape on to its elements.
pub(crate) enum Shape {
    All,
    /// Of a string that starts with a letter, only that letter.
    Initial,
    /// Only whether it is there and not null.
    Presence,
    /// Made by [`only`].
    Only {
        members: &'static [(&'static str, Shape)],
        slots: [u8; SLOTS],
    },
}

const SLOTS: usize = 64;

/// The shape with just these members. They are hashed at compile time.
pub(crate) const fn only(members: &'static [(&'static str, Shape)]) -> Shape {
    assert!(members.len() < SLOTS / 2);
    let (mut slots, mut index) = ([u8::MAX; SLOTS], 0);
    while index < members.len() {
        let mut slot = slot_of(members[index].0.as_bytes());
        while slots[slot] != u8::MAX {
            slot = (slot + 1) % SLOTS;
        }
        slots[slot] = index as u8;
        index += 1;
    }
    Shape::Only { members, slots }
}

impl Shape {
    /// The shape of a member. One that is not listed would read as missing in every log.
    #[cfg(debug_assertions)]
    pub(crate) fn of_member(&'static self, name: &str) -> &'static Self {
        let Self::Only { members, slots } = self else { return self };
        member(members, slots, name.as_bytes())
            .unwrap_or_else(|| panic!("`{name}` is read, but the shape does not list it"))
    }
}

#[inline(always)]
const fn slot_of(key: &[u8]) -> usize {
    match *key {
        [first, .., last] => (key.len() * 7 + first as usize * 3 + last as usize) % SLOTS,
        _ => 0,
    }
}

/// Appends the wanted parts of the first value in `input` to `out`, and returns where it ends.
pub(crate) fn filter(input: &[u8], shape: &Shape, out: &mut Vec<u8>) -> Result<usize, Fault> {
    let mut filter = Filter { values: 0, out, done: 0 };
    let end = filter.keep(input, 0, shape, 0)?;
    filter.cut(input, end..end);
    Ok(end)
}

/// Where the first value in `input` ends.
pub(super) fn end_of_value(input: &[u8]) -> Next {
    Filter { values: 0, out: &mut Vec::new(), done: 0 }.skip(input, 0, 0)
}

/// Each method takes an offset and returns the one after what it has read. Passed like that,
/// the offset stays in a register.
struct Filter<'a> {
    values: u32,
    out: &'a mut Vec<u8>,
    /// All that is kept of the input before this offset is in `out`.
    done: usize,
}

impl Filter<'_> {
    /// Leaves out a part of the input. What is kept between two cuts is copied in one piece.
    #[inline(always)]
    fn cut(&mut self, input: &[u8], part: Range<usize>) {
        if self.done < part.start {
            self.out.extend_from_slice(&input[self.done..part.start]);
        }
        self.done = part.end;
    }

    fn keep(&mut self, input: &[u8], at: usize, shape: &Shape, depth: u32) -> Next {
        let (opener, at) = peek(input, at)?;
        match (shape, opener) {
            (Shape::Only { members, slots }, b'{') => {
                let mut has_kept = false;
                self.sequence(input, at, b'}', depth, |filter, start| {
                    let key = key(input, start)?;
                    let name = &input[key.start + 1..key.end - 1];
                    // An escape could spell a wanted name.
                    let shape = if key.has_escape {
                        Some(&Shape::All)
                    } else {
                        member(members, slots, name)
                    };
                    let comma = start - usize::from(input[start - 1] == b',');
                    let Some(shape) = shape else {
                        let end = filter.skip(input, key.value, depth + 1)?;
                        filter.cut(input, comma..end);
                        return Ok(end);
                    };
                    if !std::mem::replace(&mut has_kept, true) && comma < start {
                        filter.cut(input, comma..start);
                    }
                    match shape {
                        Shape::All => filter.skip(input, key.value, depth + 1),
                        _ => filter.keep(input, key.value, shape, depth + 1),
                    }
                })
            }
            (Shape::Only { .. }, b'[') => self.sequence(input, at, b']', depth, |filter, at| {
                filter.keep(input, at, shape, depth + 1)
            }),
            (Shape::Initial, b'"') if input.get(at + 1).is_some_and(u8::is_ascii_alphabetic) => {
                string(input, at).inspect(|end| self.cut(input, at + 2..end - 1))
            }
            (Shape::Presence, _) if opener != b'n' => {
                let end = self.skip(input, at, depth)?;
                self.cut(input, at..end);
                self.out.push(b'0');
                Ok(end)
            }
            _ => self.skip(input, at, depth),
        }
    }

    #[inline(always)]
    fn skip(&mut self, input: &[u8], at: usize, depth: u32) -> Next {
        match peek(input, at)? {
            (b'"', at) => string(input, at),
            (b'{' | b'[', at) => self.skip_container(input, at, depth),
            (_, at) => scalar(input, at),
        }
    }

    fn skip_container(&mut self, input: &[u8], at: usize, depth: u32) -> Next {
        if input[at] == b'{' {
            self.sequence(input, at, b'}', depth, |filter, at| {
                filter.skip(input, key(input, at)?.value, depth + 1)
            })
        } else {
            self.sequence(input, at, b']', depth, |filter, at| filter.skip(input, at, depth + 1))
        }
    }

    /// Walks an object or array from its opener to its closer, calling `item` between commas.
    #[inline(always)]
    fn sequence(
        &mut self,
        input: &[u8],
        opener: usize,
        closer: u8,
        depth: u32,
        mut item: impl FnMut(&mut Self, usize) -> Next,
    ) -> Next {
        if depth >= MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        let (first, mut at) = peek(input, opener + 1)?;
        if first == closer {
            return Ok(at + 1);
        }
        while self.values < MAX_VALUES {
            self.values += 1;
            match peek(input, item(self, at)?)? {
                (b',', comma) => at = comma + 1,
                (byte, end) if byte == closer => return Ok(end + 1),
                _ => return Err(Fault::NotJson),
            }
        }
        Err(Fault::TooWide)
    }
}

#[inline(always)]
fn member(
    members: &'static [(&str, Shape)],
    slots: &[u8; SLOTS],
    name: &[u8],
) -> Option<&'static Shape> {
    let mut slot = slot_of(name);
    loop {
        let (wanted, shape) = members.get(usize::from(slots[slot]))?;
        if is_same(wanted.as_bytes(), name) {
            return Some(shape);
        }
        slot = (slot + 1) % SLOTS;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    fn filtered(input: &str, shape: &Shape) -> Result<String, Fault> {
        let mut out = Vec::new();
        let end = filter(input.as_bytes(), shape, &mut out)?;
        if !input[end..].trim().is_empty() {
            return Err(Fault::NotJson);
        }
        Ok(String::from_utf8(out).unwrap())
    }

    #[test]
    fn keeps_wanted_members_at_any_depth_and_through_arrays() {
        const SHAPE: Shape = only(&[("a", Shape::All), ("b", only(&[("c", Shape::All)]))]);
        let input =
            r#"{"x": "\\", "a": {"y": 1}, "b": [{"z": [], "c": "\""}, 2, {}], "\u0061": 0}"#;
        let kept = r#"{ "a": {"y": 1}, "b": [{ "c": "\""}, 2, {}], "\u0061": 0}"#;
        assert_eq!(filtered(input, &SHAPE).as_deref(), Ok(kept));
    }

    #[test]
    fn refuses_what_is_too_deep_or_too_wide() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(filtered(&nested(120), &Shape::All).is_ok());
        assert_eq!(filtered(&nested(121), &Shape::All), Err(Fault::TooDeep));
        let wide = format!("[{}0]", "0,".repeat(MAX_VALUES as usize));
        assert_eq!(filtered(&wide, &Shape::All), Err(Fault::TooWide));
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn finds_the_end_of_any_string(text in r#"(["\\a]|b{70}){0,90}"#) {
            let input = serde_json::to_string(&text).unwrap();
            let padded = format!("{input}, \"{}\"", "next".repeat(20));
            prop_assert_eq!(filter(padded.as_bytes(), &Shape::All, &mut Vec::new()), Ok(input.len()));
        }

        #[test]
        fn accepts_the_same_grammar_as_a_full_parser(
            text in r#"(\{"k":|\[|\]|\}|,|,"j":|"s"|0|12|-|\.|e|999|true|null| ){1,7}"#
        ) {
            let valid = serde_json::from_str::<serde_json::Value>(&text).is_ok();
            prop_assert_eq!(filtered(&text, &Shape::All).is_ok(), valid);
            prop_assert_eq!(filtered(&text, &only(&[])).is_ok(), valid);
        }

        #[test]
        fn cuts_leave_valid_json_of_just_the_wanted_members(
            names in prop::collection::btree_set("[a-f]", 0..6).prop_map(Vec::from_iter).prop_shuffle(),
            is_indented: bool,
        ) {
            const SHAPE: Shape = only(&[("a", Shape::All), ("b", Shape::Initial), ("c", Shape::Presence)]);
            let object = |value: &dyn Fn(&str) -> Option<serde_json::Value>| {
                serde_json::Value::from_iter(names.iter().filter_map(|name| Some((name, value(name)?))))
            };
            let whole = object(&|_| Some("text".into()));
            let input = if is_indented { format!("{whole:#}") } else { whole.to_string() };
            let wanted = object(&|name| match name {
                "a" => Some("text".into()),
                "b" => Some("t".into()),
                "c" => Some(0.into()),
                _ => None,
            });
            let kept: serde_json::Value = serde_json::from_str(&filtered(&input, &SHAPE).unwrap()).unwrap();
            prop_assert_eq!(kept, wanted);
        }
    }
}
