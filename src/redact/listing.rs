//! Lines of a file as tools show them: behind diff markers, line numbers and file names.

use std::ops::Range;

use super::cursor::Cursor;
use super::file_names::names_credential_file;

/// The lines of a part of a text, without their ends.
pub(super) fn lines(text: &str, part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr::memchr_iter(b'\n', &text.as_bytes()[part.clone()]).chain([part.len()]);
    ends.scan(part.start, move |start, end| {
        Some(std::mem::replace(start, part.start + end + 1)..part.start + end)
    })
}

/// Skips what a listing puts before a line, and the line's indentation.
pub(super) fn skip_gutter(line: &mut Cursor) {
    line.at += gutter_len(line.rest());
    line.skip_spaces();
}

/// The length of what `diff`, `cat -n`, `grep` or a quotation has put before a line.
pub(super) fn gutter_len(line: &str) -> usize {
    let mut start = Cursor::within(line, 0, 200);
    start.skip(|byte| matches!(byte, b' ' | b'\t' | b'>'));
    let named = after_file_name(start).unwrap_or(start);
    let mut line = after_number(named).unwrap_or(named);
    if !line.sees("-----") || line.sees("------") {
        line.eat_any(&["+", "-"]);
    }
    line.at
}

fn after_file_name(mut line: Cursor) -> Option<Cursor> {
    let path = line.take(|byte| byte.is_ascii_alphanumeric() || b"_-./~".contains(&byte));
    let is_named = line.eat(":") && !path.is_empty();
    let is_numbered = path.contains('.') && after_number(line).is_some();
    (is_named && (is_numbered || names_credential_file(path))).then_some(line)
}

fn after_number(mut line: Cursor) -> Option<Cursor> {
    let digits = line.take(|byte| byte.is_ascii_digit()).len();
    let is_closed = line.eat_any(&["\t", "→", ":", "-", " |", "|"]) || line.rest().is_empty();
    ((1..=6).contains(&digits) && is_closed).then_some(line)
}

/// The value that fills the rest of a line, without its quotation marks, comma or comment.
pub(super) fn scalar(mut line: Cursor) -> Range<usize> {
    line.skip_spaces();
    let rest = line.rest().trim_end();
    let quoted = ['"', '\''].into_iter().find_map(|quote| {
        let (inner, after) = rest.strip_prefix(quote)?.rsplit_once(quote)?;
        (matches!(after, "" | ",") || after.starts_with(" #")).then_some(inner.len())
    });
    match quoted {
        Some(length) => line.at + 1..line.at + 1 + length,
        None if matches!(rest, "{" | "[" | "|" | "|-" | ">" | ">-") => line.at..line.at,
        None if rest.starts_with(['"', '\'']) => line.at + 1..line.at + rest.len(),
        None => line.at..line.at + rest.split(" # ").next().unwrap_or(rest).trim_end().len(),
    }
}
