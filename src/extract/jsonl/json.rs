//! Parses one record, and reads it without trusting its types.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

use elsa::FrozenMap;
use rustc_hash::FxBuildHasher;

use super::outline::{Node, Span, length_bit, outline};
use super::strings::{decoded, plain};
use super::tokens::Fault;

/// A value in a parsed record. A member that is missing or of another type reads as nothing.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a> {
    record: &'a Record<'a>,
    /// Its own, then those of all that it holds. Empty for nothing.
    nodes: &'a [Node],
}

struct Record<'a> {
    bytes: &'a [u8],
    decoded: &'a Decoded,
}

/// The strings that were asked for and could not be borrowed, by where they start.
type Decoded = FrozenMap<usize, String, FxBuildHasher>;

impl Record<'_> {
    fn string(&self, span: Span) -> &str {
        let Range { start, end } = span.range();
        plain(&self.bytes[start + 1..], end - start - 2).unwrap_or_else(|| self.other_string(span))
    }

    #[inline(never)]
    fn other_string(&self, span: Span) -> &str {
        let (start, spelt) = (span.range().start, self.spelling(span));
        if memchr::memchr(b'\\', spelt).is_none()
            && let Ok(text) = str::from_utf8(spelt)
        {
            return text;
        }
        self.decoded.get(&start).unwrap_or_else(|| self.decoded.insert(start, decoded(spelt)))
    }

    /// What stands between a string's quotes.
    #[inline(always)]
    fn spelling(&self, span: Span) -> &[u8] {
        let Range { start, end } = span.range();
        &self.bytes[start + 1..end - 1]
    }

    /// The nodes of the first member with this key, among those of an object.
    #[inline(always)]
    fn member<'n>(&self, nodes: &'n [Node], key: &str) -> &'n [Node] {
        let mut at = 1;
        while let Some(node) = nodes.get(at) {
            let next = at + node.size as usize;
            if node.key.length() == key.len() + 2
                && is_same(self.spelling(node.key), key.as_bytes())
            {
                return &nodes[at..next];
            }
            at = next;
        }
        &[]
    }
}

/// Keys are short, and calling `memcmp` would take longer than comparing their two ends.
#[inline(always)]
fn is_same(a: &[u8], b: &[u8]) -> bool {
    fn by_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            4..8 => by_ends::<4>(a, b),
            8..=16 => by_ends::<8>(a, b),
            _ => a == b,
        }
}

impl<'a> Json<'a> {
    /// The member with a name that needs no escape, and that no client spells with one.
    #[inline(always)]
    pub(crate) fn get(self, key: &'static str) -> Self {
        let may_have = |object: &Node| object.key_lengths & length_bit(key.len() + 2) != 0;
        let nodes = match self.nodes.first() {
            Some(object) if may_have(object) => self.record.member(self.nodes, key),
            _ => &[],
        };
        Self { nodes, ..self }
    }

    /// [`Self::get`] for several keys, in one pass.
    #[inline(always)]
    pub(crate) fn get_each<const N: usize>(self, keys: [&'static str; N]) -> [Self; N] {
        let mut found = [Self { nodes: &[], ..self }; N];
        for member in self.parts(b'{') {
            let spelt = self.record.spelling(member.nodes[0].key);
            for (key, found) in keys.iter().zip(&mut found) {
                if is_same(key.as_bytes(), spelt) && found.nodes.is_empty() {
                    *found = member;
                }
            }
        }
        found
    }

    /// The member whose key is any text.
    pub(crate) fn under(self, key: &str) -> Self {
        let found = self.members().find(|(name, _)| *name == key);
        found.map_or(Self { nodes: &[], ..self }, |(_, member)| member)
    }

    /// The string under `key`, or `""`.
    #[inline(always)]
    pub(crate) fn text(self, key: &'static str) -> &'a str {
        self.get(key).or_empty()
    }

    /// The first string under one of `keys` that is not empty.
    #[inline(always)]
    pub(crate) fn first_text(self, keys: &[&'static str]) -> Option<&'a str> {
        keys.iter().map(|key| self.text(key)).find(|text| !text.is_empty())
    }

    #[inline(always)]
    pub(crate) fn flag(self, key: &'static str) -> bool {
        self.get(key).is_true()
    }

    #[inline(always)]
    pub(crate) fn is_true(self) -> bool {
        self.first_byte() == Some(b't')
    }

    /// The string, or `""`.
    #[inline(always)]
    pub(crate) fn or_empty(self) -> &'a str {
        self.str().unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn str(self) -> Option<&'a str> {
        self.is_string().then(|| self.record.string(self.nodes[0].value))
    }

    /// A whole number, also one written as a string.
    pub(crate) fn number<N: TryFrom<i64>>(self) -> Option<N> {
        let digits = self.str().or_else(|| str::from_utf8(self.scalar()?).ok())?;
        digits.parse::<i64>().ok()?.try_into().ok()
    }

    /// Milliseconds since the Unix epoch, of an RFC 3339 string.
    pub(crate) fn time(self) -> Option<i64> {
        Some(chrono::DateTime::parse_from_rfc3339(self.str()?).ok()?.timestamp_millis())
    }

    /// Neither missing nor null.
    pub(crate) fn exists(self) -> bool {
        !matches!(self.first_byte(), None | Some(b'n'))
    }

    #[inline(always)]
    pub(crate) fn is_string(self) -> bool {
        self.first_byte() == Some(b'"')
    }

    #[inline]
    pub(crate) fn is_object(self) -> bool {
        self.first_byte() == Some(b'{')
    }

    #[inline]
    pub(crate) fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.parts(b'{').map(move |member| (self.record.string(member.nodes[0].key), member))
    }

    pub(crate) fn items(self) -> impl Iterator<Item = Self> {
        self.parts(b'[')
    }

    /// A string as it is, or the `text` of each block in a list.
    pub(crate) fn texts(self) -> impl Iterator<Item = &'a str> {
        self.text_values().filter_map(Self::str)
    }

    /// The values that [`Self::texts`] are read from.
    pub(crate) fn text_values(self) -> impl Iterator<Item = Self> {
        let blocks = self.items().map(|it| if it.is_object() { it.get("text") } else { it });
        std::iter::once(self).chain(blocks).filter(|value| value.is_string())
    }

    /// A string that surely starts with neither white space nor a tag. It is not decoded for that.
    pub(crate) fn starts_untagged(self) -> bool {
        let is_plain = |byte: &u8| byte.is_ascii_graphic() && !br#"<\""#.contains(byte);
        matches!(self.scalar(), Some([b'"', first, ..]) if is_plain(first))
    }

    /// [`Self::texts`], one after the other on lines of their own.
    pub(crate) fn joined_text(self) -> Cow<'a, str> {
        let mut texts = self.texts();
        let first = texts.next().unwrap_or_default().into();
        texts.fold(first, |all: Cow<str>, text| (all.into_owned() + "\n" + text).into())
    }

    /// The value as compact JSON, or as it is if it is a string.
    pub(crate) fn spelt_out(self) -> String {
        self.str().map_or_else(|| self.to_value().to_string(), str::to_owned)
    }

    fn to_value(self) -> serde_json::Value {
        match self.first_byte() {
            Some(b'{') => self.members().map(|(key, value)| (key, value.to_value())).collect(),
            Some(b'[') => self.items().map(Self::to_value).collect(),
            Some(b'"') => self.str().into(),
            _ => serde_json::from_slice(self.scalar().unwrap_or_default()).unwrap_or_default(),
        }
    }

    /// Where it lies in the record, with its key.
    pub(crate) fn range(self) -> Option<Range<usize>> {
        let Node { key, value, .. } = self.nodes.first()?;
        Some(if key.length() > 0 { key } else { value }.range().start..value.range().end)
    }

    /// It tells the type.
    #[inline(always)]
    fn first_byte(self) -> Option<u8> {
        Some(self.record.bytes[self.nodes.first()?.value.range().start])
    }

    /// The spelling of a value that holds no other.
    fn scalar(self) -> Option<&'a [u8]> {
        let [node] = self.nodes else { return None };
        Some(&self.record.bytes[node.value.range()])
    }

    /// What it holds, if it opens with this bracket.
    #[inline]
    fn parts(self, opener: u8) -> impl Iterator<Item = Self> {
        let mut rest = if self.first_byte() == Some(opener) { &self.nodes[1..] } else { &[] };
        std::iter::from_fn(move || {
            let nodes = rest.split_off(..rest.first()?.size as usize)?;
            Some(Self { nodes, ..self })
        })
    }
}

/// Parses the first value in `input`, and hands it to `read` with the offset of its end.
pub(crate) fn parse<T>(input: &[u8], read: impl FnOnce(Json, usize) -> T) -> Result<T, Fault> {
    /// Buffers that one huge record has blown up are not worth keeping.
    const MAX_KEPT: usize = 1 << 15;
    type Buffers = Box<(Vec<Node>, Decoded)>;
    thread_local! {
        // A stack, since a record may hold JSON inside a string.
        static IDLE: RefCell<Vec<Buffers>> = const { RefCell::new(Vec::new()) };
    }
    let mut buffers = IDLE.with_borrow_mut(Vec::pop).unwrap_or_default();
    let (nodes, decoded) = &mut *buffers;
    let result = outline(input, nodes)
        .map(|end| read(Json { record: &Record { bytes: input, decoded }, nodes }, end));
    if nodes.capacity() <= MAX_KEPT {
        decoded.as_mut().clear();
        IDLE.with_borrow_mut(|idle| idle.push(buffers));
    }
    result
}

/// Reads JSON that lies inside a string of a record.
pub(crate) fn parse_nested<T>(text: &str, read: impl FnOnce(Json) -> Option<T>) -> Option<T> {
    parse(text.as_bytes(), |json, _| read(json)).ok()?
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

    fn text_of(json: &[u8]) -> String {
        parse(json, |json, _| json.text("t").to_owned()).unwrap()
    }

    #[test]
    fn repairs_strings_and_keeps_what_is_sound() {
        assert_eq!(text_of(br#"{"t":"a\ud83d b \ud83d\ude00"}"#), "a� b 😀");
        assert_eq!(text_of(br#"{"t":"a\ude00\ud83d"}"#), "a��");
        assert_eq!(text_of(b"{\"t\":\"a\xff\tb\"}"), "a\u{fffd}\tb");
        assert_eq!(text_of(br#"{"t":"C:\dev \u12 \\ud83d"}"#), r"C:\dev \u12 \ud83d");
        assert_eq!(text_of(br#"{"t":"\b\f\r\t\/\u00E9\u0000"}"#), "\u{8}\u{c}\r\t/é\0");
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
    fn a_key_is_found_only_if_every_byte_is_the_same() {
        for length in 0..20 {
            let key = &"aaaaaaaaaaaaaaaaaaaa"[..length];
            let near = (0..length).map(|at| format!(r#""{}b{}":0,"#, &key[..at], &key[at + 1..]));
            let record = format!(r#"{{{}"{key}a":0,"{key}":1}}"#, near.collect::<String>());
            assert_eq!(parse_nested(&record, |json| json.get(key).number()), Some(1));
        }
    }

    fn any_value() -> impl Strategy<Value = Value> {
        const TEXT: &str = r#"(["\\\na{:é😀]|b{40}){0,6}"#;
        let scalar = prop_oneof![
            any::<Option<bool>>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            any::<i16>().prop_map(|it| Value::from(f64::from(it) / 4.0)),
            TEXT.prop_map(Value::from),
        ];
        scalar.prop_recursive(4, 40, 6, |inner| {
            prop_oneof![
                vec(inner.clone(), 0..6).prop_map(Value::from),
                vec((TEXT, inner), 0..6).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn reads_what_a_full_parser_reads(value in any_value(), is_indented: bool) {
            let text = if is_indented { format!("{value:#}") } else { value.to_string() };
            let read = parse(text.as_bytes(), |json, end| {
                for (key, member) in value.as_object().into_iter().flatten() {
                    assert_eq!(&json.under(key).to_value(), member);
                }
                (json.to_value(), end)
            });
            prop_assert_eq!(read, Ok((value, text.len())));
        }

        #[test]
        fn one_pass_finds_what_several_find(keys in vec("type|typo|cwd|message", 0..6)) {
            let members: Vec<_> = keys.iter().map(|key| format!(r#""{key}":{{"cwd":0}}"#)).collect();
            let sought = ["cwd", "type", "message"];
            let both = |json: Json, _| [json.get_each(sought), sought.map(|key| json.get(key))].map(|it| it.map(Json::range));
            let [in_one, in_several] = parse(format!("{{{}}}", members.join(",")).as_bytes(), both).unwrap();
            prop_assert_eq!(in_one, in_several);
        }

        #[test]
        fn a_tag_or_a_space_is_not_missed_for_its_spelling(spelt in r"(<|a| |\\u003c|\\n|\u{a0}){0,3}") {
            let is_untagged = parse_nested(&format!("\"{spelt}\""), |json| Some(json.starts_untagged()));
            prop_assert_eq!(is_untagged, Some(spelt.starts_with('a')));
        }
    }
}
