//! Parses one record, repairing its strings if need be, and reads it without trusting its types.

use std::cell::RefCell;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use simd_json::tape::{Node, Tape};
use simd_json::{Buffers, StaticNode};

use super::field_filter::{self, Shape};
use super::repair::repair;
use super::tokens::{Fault, is_same};

/// A value in a parsed record. A member that is missing or of another type reads as nothing.
///
/// A debug build keeps the shape too, and panics on asking for a member that was filtered out.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a>(&'a [Node<'a>], #[cfg(debug_assertions)] &'static Shape);

impl<'a> Json<'a> {
    #[inline]
    pub(crate) fn get(self, key: &str) -> Self {
        let member = self.members().find(|(name, _)| is_same(name.as_bytes(), key.as_bytes()));
        let nodes = member.map(|(_, value)| value.0);
        Self(
            nodes.unwrap_or_default(),
            #[cfg(debug_assertions)]
            self.1.of_member(key),
        )
    }

    /// The string under `key`, or `""`.
    #[inline]
    pub(crate) fn text(self, key: &str) -> &'a str {
        self.get(key).str().unwrap_or_default()
    }

    /// The first string under one of `keys` that is not empty.
    pub(crate) fn first_text(self, keys: &[&str]) -> Option<&'a str> {
        keys.iter().map(|key| self.text(key)).find(|text| !text.is_empty())
    }

    #[inline]
    pub(crate) fn flag(self, key: &str) -> bool {
        matches!(self.get(key).0, [Node::Static(StaticNode::Bool(true))])
    }

    #[inline]
    pub(crate) fn str(self) -> Option<&'a str> {
        if let [Node::String(text)] = self.0 { Some(text) } else { None }
    }

    /// A whole number, also one written as a string.
    pub(crate) fn number<N: TryFrom<i64>>(self) -> Option<N> {
        let number = match *self.0 {
            [Node::Static(StaticNode::I64(number))] => number,
            [Node::Static(StaticNode::U64(number))] => number.try_into().ok()?,
            [Node::String(text)] => text.parse().ok()?,
            _ => return None,
        };
        number.try_into().ok()
    }

    /// Milliseconds since the Unix epoch, of an RFC 3339 string.
    pub(crate) fn time(self) -> Option<i64> {
        Some(chrono::DateTime::parse_from_rfc3339(self.str()?).ok()?.timestamp_millis())
    }

    /// Neither missing nor null.
    pub(crate) fn exists(self) -> bool {
        !matches!(self.0, [] | [Node::Static(StaticNode::Null)])
    }

    #[inline]
    pub(crate) fn is_object(self) -> bool {
        matches!(self.0, [Node::Object { .. }, ..])
    }

    #[inline]
    pub(crate) fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        let mut rest = if self.is_object() { &self.0[1..] } else { &[] };
        std::iter::from_fn(move || {
            Some((self.split_off(&mut rest)?.str()?, self.split_off(&mut rest)?))
        })
    }

    pub(crate) fn items(self) -> impl Iterator<Item = Self> {
        let mut rest = if let [Node::Array { .. }, items @ ..] = self.0 { items } else { &[] };
        std::iter::from_fn(move || self.split_off(&mut rest))
    }

    /// A string as it is, or the `text` of each block in a list.
    pub(crate) fn texts(self) -> impl Iterator<Item = &'a str> {
        let blocks = self.items().filter_map(|block| block.str().or(block.get("text").str()));
        self.str().into_iter().chain(blocks)
    }

    /// [`Self::texts`], one after the other on lines of their own.
    pub(crate) fn joined_text(self) -> String {
        self.texts().collect::<Vec<_>>().join("\n")
    }

    /// The value as compact JSON, or as it is if it is a string.
    pub(crate) fn spelt_out(self) -> String {
        self.str().map_or_else(|| self.to_value().to_string(), str::to_owned)
    }

    fn to_value(self) -> serde_json::Value {
        match self.0.first() {
            Some(Node::Object { .. }) => {
                self.members().map(|(key, value)| (key, value.to_value())).collect()
            }
            Some(Node::Array { .. }) => self.items().map(Self::to_value).collect(),
            Some(Node::String(text)) => (*text).into(),
            Some(Node::Static(StaticNode::Bool(flag))) => (*flag).into(),
            Some(Node::Static(StaticNode::I64(number))) => (*number).into(),
            Some(Node::Static(StaticNode::U64(number))) => (*number).into(),
            Some(Node::Static(StaticNode::F64(number))) => (*number).into(),
            _ => serde_json::Value::Null,
        }
    }

    #[inline]
    fn split_off(self, nodes: &mut &'a [Node<'a>]) -> Option<Self> {
        let length = match nodes.first()? {
            Node::Object { count, .. } | Node::Array { count, .. } => count + 1,
            _ => 1,
        };
        nodes.split_off(..length).map(|value| {
            Self(
                value,
                #[cfg(debug_assertions)]
                self.1,
            )
        })
    }
}

/// Parses the first value in `input` and hands `read` its wanted parts and the offset of its end.
pub(crate) fn parse<T>(
    input: &[u8],
    shape: &'static Shape,
    read: impl FnOnce(Json, usize) -> T,
) -> Result<T, Fault> {
    /// Buffers that one huge record has blown up are not worth keeping.
    const MAX_KEPT: usize = 1 << 20;
    thread_local! {
        // A stack, since a record may hold JSON inside a string.
        #[allow(clippy::vec_box)]
        static IDLE: RefCell<Vec<Box<Scratch>>> = const { RefCell::new(Vec::new()) };
    }
    let mut scratch = IDLE.with_borrow_mut(Vec::pop).unwrap_or_default();
    let result = scratch.parse(input, shape, read);
    if scratch.copy.capacity() <= MAX_KEPT {
        IDLE.with_borrow_mut(|idle| idle.push(scratch));
    }
    result
}

/// Reads JSON that lies inside a string of a record.
pub(crate) fn parse_nested<T>(text: &str, read: impl FnOnce(Json) -> Option<T>) -> Option<T> {
    parse(text.as_bytes(), &Shape::All, |json, _| read(json)).ok()?
}

#[derive(Default)]
struct Scratch {
    copy: Vec<u8>,
    buffers: Buffers,
    tape: Option<Tape<'static>>,
}

impl Scratch {
    fn parse<T>(
        &mut self,
        input: &[u8],
        shape: &'static Shape,
        read: impl FnOnce(Json, usize) -> T,
    ) -> Result<T, Fault> {
        self.copy.clear();
        let end = field_filter::filter(input, shape, &mut self.copy)?;
        let mut tape = self.tape.take().unwrap_or_else(Tape::null).reset();
        let mut repaired;
        let suspect = has_surrogate(&self.copy);
        if suspect || simd_json::fill_tape(&mut self.copy, &mut self.buffers, &mut tape).is_err() {
            // The parser works in place, so the copy may be spoilt.
            repaired = Vec::new();
            field_filter::filter(input, shape, &mut repaired)?;
            repaired = repair(&repaired).ok_or(Fault::NotJson)?;
            simd_json::fill_tape(&mut repaired, &mut self.buffers, &mut tape)
                .map_err(|_| Fault::NotJson)?;
        }
        let result = read(
            Json(
                &tape.0,
                #[cfg(debug_assertions)]
                shape,
            ),
            end,
        );
        self.tape = Some(tape.reset());
        Ok(result)
    }
}

/// simd-json reads some lone surrogates as NUL instead of refusing them.
fn has_surrogate(json: &[u8]) -> bool {
    static ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(br"\u"));
    ESCAPE.find_iter(json).any(|at| {
        matches!(json[at..], [_, b'u', b'd' | b'D', b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F', ..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_of(json: &[u8]) -> String {
        parse(json, &Shape::All, |json, _| json.text("t").to_owned()).unwrap()
    }

    #[test]
    fn repairs_strings_and_keeps_what_is_sound() {
        assert_eq!(text_of(br#"{"t":"a\ud83d b \ud83d\ude00"}"#), "a��� b 😀");
        assert_eq!(text_of(br#"{"t":"a\ude00\ud83d"}"#), "a������");
        assert_eq!(text_of(b"{\"t\":\"a\xff\tb\"}"), "a\u{fffd}\tb");
        assert_eq!(text_of(br#"{"t":"C:\dev \u12 \\ud83d"}"#), r"C:\dev \u12 \\ud83d");
        assert_eq!(text_of(b"{\"t\":\"first\",\"t\":\"\xff\"}"), "first");
        assert_eq!(text_of(br#"{"n":999999999999999999999999999999,"t":"ok"}"#), "ok");
    }

    #[test]
    fn a_member_of_the_wrong_type_reads_as_nothing() {
        let read = |json: Json| {
            let inner = json.get("a");
            Some((inner.text("b").to_owned(), inner.flag("b"), json.get("n").number::<i32>()))
        };
        assert_eq!(
            parse_nested(r#"{"a":[1],"n":"7"}"#, read),
            Some((String::new(), false, Some(7)))
        );
    }

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic = "`b` is read, but"]
    fn reading_a_member_that_is_filtered_out_is_loud_though_the_record_lacks_it() {
        const SHAPE: Shape = field_filter::only(&[("a", field_filter::only(&[]))]);
        let _ = parse(b"{}", &SHAPE, |json, _| json.get("a").flag("b"));
    }
}
