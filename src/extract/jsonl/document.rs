//! Turns a log that is one JSON document into lines, so that it is scanned like any other.

use std::io::{self, Read, Write};

use memchr::{memchr_iter, memmem};

use super::lines::MAX_LINE;
use super::outline::end_of_value;
use super::tokens::{Fault, Next, expect, peek, without_open_scalar};

/// How much of the document is read at a time.
pub(super) const BLOCK: usize = 256 << 10;
/// A longer item, which the scan would refuse as a line, is passed on like a damaged one.
const MAX_ITEM: usize = MAX_LINE as usize;
/// How an item starts in a document that a client has indented.
const ITEM: &[u8] = b"\n    {";

/// Writes the members before `list` as one record, and each item of that list as another. An item
/// of an indented document keeps the number of its first line. Only one item is held in memory.
pub(super) fn write_as_lines(
    document: impl Read,
    block: usize,
    list: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut input = Input { document, block, bytes: Vec::new(), at: 0, lines: 0, has_ended: false };
    let Ok(header) = input.measure(|start| first_item(start, list))? else {
        return io::copy(&mut input.bytes.chain(input.document), out).map(drop);
    };
    input.copy(header, out)?;
    out.write_all(b"]}")?;
    loop {
        let first = input.next_item()?;
        if first == Some(b']') {
            return out.write_all(b"\n");
        }
        for _ in 0..std::mem::take(&mut input.lines).max(1) {
            out.write_all(b"\n")?;
        }
        if let Ok(length) = input.measure(end_of_value)? {
            input.copy(length, out)?;
        } else if !input.copy_damaged(out)? {
            // Where the list just ends, or runs into NULs, a torn record tells of that.
            return out.write_all(if first < Some(b'!') { b"{" } else { b"" });
        }
    }
}

/// The offset after the bracket that opens the list.
fn first_item(document: &[u8], list: &str) -> Next {
    let mut at = memchr::memchr(b'{', document).ok_or(Fault::CutShort)?;
    loop {
        let start = expect(document, at + 1, b'"')?;
        let end = start + end_of_value(&document[start..])?;
        let value = expect(document, end, b':')? + 1;
        if document[start + 1..end - 1] == *list.as_bytes() {
            return Ok(expect(document, value, b'[')? + 1);
        }
        at = peek(document, value + end_of_value(&document[value..])?)?.1;
    }
}

/// A document, of which a part is in memory.
struct Input<R> {
    document: R,
    block: usize,
    bytes: Vec<u8>,
    /// The bytes before this are done with.
    at: usize,
    /// The line ends since the last item's start.
    lines: usize,
    has_ended: bool,
}

impl<R: Read> Input<R> {
    fn rest(&self) -> &[u8] {
        &self.bytes[self.at..]
    }

    /// False at the document's end. What is carried over is parsed again, so the block grows with it.
    fn read_more(&mut self) -> io::Result<bool> {
        if self.has_ended {
            return Ok(false);
        }
        self.bytes.drain(..std::mem::take(&mut self.at));
        let wanted = self.block.max(self.bytes.len() / 2);
        self.bytes.reserve_exact(wanted);
        self.has_ended =
            self.document.by_ref().take(wanted as u64).read_to_end(&mut self.bytes)? < wanted;
        Ok(true)
    }

    /// The length of what comes next, once enough is read for `end_of` to tell.
    fn measure(&mut self, end_of: impl Fn(&[u8]) -> Next) -> io::Result<Next> {
        loop {
            let rest = self.rest();
            let length = end_of(if self.has_ended { rest } else { without_open_scalar(rest) });
            if length != Err(Fault::CutShort) || rest.len() > MAX_ITEM || !self.read_more()? {
                return Ok(length);
            }
        }
    }

    /// Skips what stands between items, and gives the byte that follows.
    fn next_item(&mut self) -> io::Result<Option<u8>> {
        loop {
            match self.rest().first() {
                Some(b'\n') => self.lines += 1,
                Some(b' ' | b'\t' | b'\r' | b',') => {}
                Some(&first) => return Ok(Some(first)),
                None if self.has_ended => return Ok(None),
                None => {
                    self.read_more()?;
                    continue;
                }
            }
            self.at += 1;
        }
    }

    /// No string holds a line end, so the white space around one means nothing.
    fn copy(&mut self, length: usize, out: &mut impl Write) -> io::Result<()> {
        let (json, mut start) = (&self.bytes[self.at..][..length], 0);
        let unindented = |start, end| {
            if start == 0 { &json[..end] } else { json[start..end].trim_ascii_start() }
        };
        for end in memchr_iter(b'\n', json) {
            out.write_all(unindented(start, end).trim_ascii_end())?;
            (start, self.lines) = (end + 1, self.lines + 1);
        }
        self.at += length;
        out.write_all(unindented(start, length))
    }

    /// A damaged item reaches to the next one, which only its indentation tells. False if there is none.
    fn copy_damaged(&mut self, out: &mut impl Write) -> io::Result<bool> {
        loop {
            if let Some(end) = memmem::find(self.rest(), ITEM) {
                return self.copy(end, out).map(|()| true);
            }
            let held_back = if self.has_ended { 0 } else { ITEM.len() };
            self.copy(self.rest().len().saturating_sub(held_back), out)?;
            if !self.read_more()? {
                return Ok(false);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    fn lines(document: &str) -> String {
        in_blocks_of(BLOCK, document)
    }

    fn in_blocks_of(block: usize, document: &str) -> String {
        let mut out = Vec::new();
        write_as_lines(document.as_bytes(), block, "all", &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    const START: &str = "{\n  \"id\": \"all\",\n  \"all\": [\n    {\n      \"a\": 1\n    }";
    const LINES: &str = "{\"id\": \"all\",\"all\": []}\n\n\n{\"a\": 1}\n\n\n";

    #[test]
    fn each_item_keeps_its_line() {
        let document =
            format!("{START},\n    {{\n      \"b\": \" x \"\n    }}\n  ],\n  \"c\": 2\n}}");
        assert_eq!(lines(&document), format!("{LINES}{{\"b\": \" x \"}}\n"));
        assert_eq!(lines(&document.replace('\n', "\r\n")), lines(&document));
        assert_eq!(lines(r#"{"all":[{"a":1},{}]}"#), "{\"all\":[]}\n{\"a\":1}\n{}\n");
    }

    #[test]
    fn damage_costs_one_item_and_shows() {
        let document = format!("{START},\n    {{\n      \"b\": ?\n    }},\n    {{}}\n  ]\n}}");
        assert_eq!(lines(&document), format!("{LINES}{{\"b\": ?}},\n\n\n{{}}\n"));
        assert_eq!(lines(&format!("{START},\n    {{\n  \"b")), format!("{LINES}{{\"b"));
        assert!(lines(START).ends_with("{\"a\": 1}\n\n{"));
    }

    #[test]
    fn it_does_not_matter_where_blocks_end() {
        let item = serde_json::json!({"a": [true, null, -1.5e30], "b": " x \" é\n    {", "c": {}});
        let document = serde_json::json!({"n": 12345, "all": [item, 77, item], "z": false});
        for sound in [format!("{document}"), format!("{document:#}"), "{\"none\": 1}".into()] {
            let damaged = [
                sound.replacen("null", "?", 1),
                sound.replacen("\"c\"", "\"c", 1),
                format!("{:.70}", sound),
            ];
            for block in 1..=sound.len() {
                assert_eq!(in_blocks_of(block, &sound), lines(&sound), "{block}");
                for damaged in &damaged {
                    let [got, wanted] = [in_blocks_of(block, damaged), lines(damaged)];
                    assert_eq!(got.replace(' ', ""), wanted.replace(' ', ""), "{block}");
                }
            }
        }
    }

    #[test]
    fn a_long_document_is_not_read_far_ahead_of_what_is_written() {
        /// Counts the bytes that were read and are not yet written.
        struct Held<'a>(&'a Cell<usize>, &'a [u8]);
        impl Read for Held<'_> {
            fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
                let count = self.1.read(into)?;
                self.0.update(|held| held + count);
                assert!(self.0.get() < 500);
                Ok(count)
            }
        }
        impl Write for Held<'_> {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                self.0.update(|held| held.saturating_sub(bytes.len()));
                Ok(bytes.len())
            }
            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        for first in ["{}", "{?}"] {
            let document = format!(r#"{{"all":[{first}{}]}}"#, r#",{"a":1}"#.repeat(1000));
            let held = Cell::new(0);
            write_as_lines(Held(&held, document.as_bytes()), 100, "all", &mut Held(&held, &[]))
                .unwrap();
        }
    }
}
