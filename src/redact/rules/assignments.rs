//! Finds the value that belongs to a telling name, in configuration, code and prose.

use std::ops::Range;

use super::names::{self, Sense};
use super::values::{Tie, Value};
use super::{Search, nearby, verdict};
use crate::redact::cursor::{Cursor, is_word_start, line_before, run_start};
use crate::redact::spelling::{is_base64, is_in_name, is_mixed, looks_random, oddness};
use crate::redact::{listing, placeholder};

const LONGEST_NAME: usize = 64;
/// How far past its name a value may start.
const REACH: usize = 160;

#[rustfmt::skip]
const CJK_VERBS: &[&str] = &[
    "：", "＝", "就是", "是", "为", "為", "は", "改成", "改为", "换成", "设为", "设成", "设置为", "设置成",
];

struct Name<'t> {
    text: &'t str,
    /// The line up to the name.
    before: &'t str,
}

pub(super) fn read_name(search: &mut Search, trigger: Range<usize>) -> usize {
    let text = search.text;
    // A trigger may end in the `=` that follows its name.
    let mut after = Cursor::within(text, trigger.end - 1, LONGEST_NAME);
    after.skip(is_in_name);
    let end = after.at;
    let is_in_expression = matches!(text.as_bytes()[end..], [b'/' | b'+' | b';', ..] | [b'.', b'a'..=b'z' | b'A'..=b'Z', ..]);
    // `jwt.sign(…)` takes its secret as an argument.
    if is_in_expression && !text[..end].ends_with("jwt") {
        return end;
    }
    let start = run_start(text, trigger.start, LONGEST_NAME, is_in_name);
    // A written-out escape ends in letters that are no part of the name.
    let is_escaped = text[..start].ends_with(['\\', '%', '[', ';']);
    let own_start = (start + 1..=trigger.start.min(start + 5)).find(|&at| {
        is_escaped && is_word_start(text, at) && text.as_bytes()[at - 1].is_ascii_alphanumeric()
    });
    let start = own_start.unwrap_or(start);
    let lead_end = start - usize::from(text[..start].ends_with([' ', '.']));
    let lead = &text[run_start(text, lead_end, 16, |byte| byte.is_ascii_alphabetic())..lead_end];
    let lead = if text[..start].ends_with('的') { "my" } else { lead };
    let Some(sense) = names::sense(&text[start..end], lead) else { return end };
    let name = Name { text: &text[start..end], before: line_before(text, start) };
    if name.before.ends_with(placeholder::OPEN) || is_part_of_data(text, start..end) {
        return end;
    }
    nearby::read_before(search, sense, start);
    read_value(search, &name, sense, end)
        .or_else(|| nearby::read_after(search, sense, end))
        .unwrap_or(end)
}

/// Base64 spells `pw` and `key` by chance, and ARNs and Helm's checksums have `secret` in them.
fn is_part_of_data(text: &str, name: Range<usize>) -> bool {
    let word = || &text[run_start(text, name.start, 80, |byte| byte.is_ascii_graphic())..name.end];
    let encoded = &text
        [run_start(text, name.end, 32, |byte| is_base64(byte.into()) && byte != b'=')..name.end];
    text[..name.start].ends_with(':') && word().contains("arn:")
        || text[..name.start].ends_with("checksum/")
        || is_mixed(encoded) && (name.len() < 5 || oddness(&text[name]) >= 42)
}

pub(super) fn read_foreign_password(search: &mut Search, name: Range<usize>) -> usize {
    read_foreign_name(search, name, Sense::Password)
}

pub(super) fn read_foreign_secret(search: &mut Search, name: Range<usize>) -> usize {
    read_foreign_name(search, name, Sense::Secret)
}

fn read_foreign_name(search: &mut Search, name: Range<usize>, sense: Sense) -> usize {
    let text = &search.text[name.clone()];
    let end = read_value(search, &Name { text, before: "" }, sense, name.end);
    end.or_else(|| nearby::read_after(search, sense, name.end)).unwrap_or(name.end)
}

fn read_value(search: &mut Search, name: &Name, sense: Sense, name_end: usize) -> Option<usize> {
    let text = search.text;
    let mut cursor = Cursor::within(text, name_end, REACH);
    cursor.skip_written_colours();
    let mut tie = tie(&mut cursor, name)?;
    let mut is_block = false;
    if tie != Tie::Mentioned {
        is_block = cursor.eat_any(&[">-", "|-", ">", "|", "'''\n", "\"\"\"\n"]);
        if step_to_next_line(&mut cursor) {
            step_to_next_line(&mut cursor);
            tie = if is_block { Tie::Spaced } else { Tie::Mentioned };
        }
    }
    // Code passes a name on far more often than it gives a value, and that is quickly seen.
    let mut passed_on = cursor;
    if passed_on.eat(name.text) && passed_on.eat_any(&[",", ")", "=", ": "]) {
        return Some(cursor.at);
    }
    let value = Value::read(text, cursor.at, name.text, name.before)?;
    if !verdict::is_secret(&value, sense, tie) {
        return None;
    }
    let mut range = value.whole_range(text);
    while let Some(end) = is_block.then(|| next_random_line(text, range.end)).flatten() {
        range.end = end;
    }
    Some(search.add(range, sense.kind()))
}

/// Steps from the end of a name to its value, and says how the two are joined.
fn tie(cursor: &mut Cursor, name: &Name) -> Option<Tie> {
    let is_quoted = cursor.eat_quote().is_some();
    cursor.eat_any(&["]", "**"]);
    skip_aside(cursor);
    cursor.skip_written_colours();
    let ways = [markup, neighbouring_field, operator, argument, sentence];
    let (tie, value_start) = ways.iter().find_map(|way| {
        let mut attempt = *cursor;
        Some((way(&mut attempt, name, is_quoted)?, attempt))
    })?;
    *cursor = value_start;
    Some(tie)
}

/// Skips an array's size or a remark, as in `key[32] =` and `password (staging):`.
fn skip_aside(cursor: &mut Cursor) {
    let mut aside = *cursor;
    let brackets = [("[", "]"), (" (", ")"), ("（", "）")];
    let Some((_, closing)) = brackets.into_iter().find(|(opening, _)| aside.eat(opening)) else {
        return;
    };
    if let Some(length) = aside.rest().find(closing).filter(|&length| length <= 24) {
        let is_remark = !aside.rest()[..length].contains(['"', '\'', '\n', '=', ':']);
        cursor.at = if is_remark { aside.at + length + closing.len() } else { cursor.at };
    }
}

/// `<password>…` and `<key>Password</key><string>…`.
fn markup(cursor: &mut Cursor, name: &Name, is_quoted: bool) -> Option<Tie> {
    if cursor.eat_any(&["</key>", "</name>"]) {
        step_to_next_line(cursor);
        return cursor.eat_any(&["<string>", "<value>"]).then_some(Tie::Spaced);
    }
    let opening = name.before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == ':');
    let is_element = (is_quoted || opening.ends_with('<')) && cursor.eat(">");
    cursor.eat("<![CDATA[");
    is_element.then_some(Tie::Spaced)
}

/// `name: DB_PASSWORD` and then `value: …`, in YAML, JSON, XML and HCL.
fn neighbouring_field(cursor: &mut Cursor, _: &Name, is_quoted: bool) -> Option<Tie> {
    cursor.eat(",");
    let is_block = is_quoted && cursor.eat(" {");
    if !step_to_next_line(cursor) && !is_quoted {
        return None;
    }
    if is_block && cursor.sees("type") {
        cursor.skip(|byte| byte != b'\n');
        step_to_next_line(cursor);
    }
    cursor.eat_quote();
    cursor.eat_any(&["value", "Value", "default", "ParameterValue"]).then_some(())?;
    cursor.eat_quote();
    cursor.skip_spaces();
    cursor.eat_any(&[":", "="]).then_some(())?;
    cursor.skip_spaces();
    Some(Tie::Spaced)
}

fn operator(cursor: &mut Cursor, name: &Name, _: bool) -> Option<Tie> {
    let is_spaced = cursor.skip_spaces();
    skip_type(cursor);
    let tie = if cursor.sees("::") {
        return None;
    } else if cursor.eat_any(&["===", "!==", "==", "!="]) {
        Tie::Compared
    } else if cursor.eat_any(&["=>", ":=", "?=", "<-", "||="]) {
        Tie::Spaced
    } else if cursor.eat_any(&["=", "%3D", r"\u003d", "%22%3A%22"])
        || name.before.ends_with("${") && cursor.eat(":-")
    {
        if is_spaced || cursor.sees(" ") { Tie::Spaced } else { Tie::Tight }
    } else if cursor.eat(":") {
        cursor.eat("**");
        if name.text.is_ascii() { Tie::Colon } else { Tie::Mentioned }
    } else {
        return None;
    };
    cursor.skip_written_colours();
    // In `PASSWORD= command`, the variable is empty.
    let is_empty = cursor.skip_spaces() && !is_spaced && tie == Tie::Spaced;
    cursor.skip_written_colours();
    Some(if is_empty { Tie::Mentioned } else { tie })
}

/// Skips a type that stands between a name and `=`, as in `KEY: &str =` and `key string =`.
fn skip_type(cursor: &mut Cursor) {
    let mut typed = *cursor;
    if typed.eat(": ") {
        typed.skip(|byte| byte.is_ascii_alphanumeric() || b"&'<>[]_?;|. ".contains(&byte));
    } else {
        typed.eat_any(&["string ", "String "]);
    }
    if typed.sees("= ") && !cursor.rest()[..typed.at - cursor.at].ends_with(|c| c != ' ') {
        *cursor = typed;
    }
}

/// A string that follows as an argument or a fallback: `("KEY", "…")`, `setKey("…")`, `KEY || "…"`.
fn argument(cursor: &mut Cursor, name: &Name, is_quoted: bool) -> Option<Tie> {
    let opening = || name.before.rfind(['"', '\'']).map(|quote| &name.before[..quote]);
    let is_first_argument = is_quoted
        && opening().is_some_and(|code| code.trim_end_matches([' ', '\\']).ends_with('('));
    // Browser tests name a field, and then type into it.
    let is_typed =
        is_quoted && cursor.eat_any(&[").fill(", ").type(", ").send_keys(", ").sendKeys("]);
    let is_argument =
        is_typed || is_first_argument && cursor.eat(",") || !is_quoted && cursor.eat("(");
    cursor.eat(")");
    cursor.skip_spaces();
    (is_argument || cursor.eat_any(&["||", "??", "or ", "?:"])).then_some(())?;
    cursor.skip_spaces();
    cursor.eat("default=");
    cursor.clone().eat_quote().map(|_| Tie::Mentioned)
}

/// `--password …`, `password …`, `| password | … |`, `the password for staging is …`, `密码是…`.
fn sentence(cursor: &mut Cursor, name: &Name, _: bool) -> Option<Tie> {
    let is_spaced = cursor.skip_spaces();
    if cursor.eat_any(CJK_VERBS) || cursor.eat_any(&["| ", "│ ", "-> "]) || !name.text.is_ascii()
    {
        cursor.eat_any(&["：", ":"]);
        cursor.skip_spaces();
        return Some(Tie::Mentioned);
    }
    if !is_spaced {
        return None;
    }
    if name.text.starts_with('-') {
        return Some(Tie::Flag);
    }
    let mut ahead = *cursor;
    let is_subject =
        ahead.clone().eat_any(&["is", "was ", "to ", "for ", "of ", "on ", "has ", "I "]);
    for _ in 0..if is_subject { 6 } else { 0 } {
        let word = ahead.take(|byte| is_in_name(byte) || matches!(byte, b'@' | b'.' | b'\''));
        let is_verb = ahead.eat(":") || matches!(word, "is" | "was" | "to" | "now");
        if !ahead.skip_spaces() || looks_random(word) && word.contains(char::is_numeric) {
            break;
        }
        if is_verb && !ahead.sees("now ") && !ahead.sees("set to ") {
            *cursor = ahead;
            break;
        }
    }
    Some(Tie::Mentioned)
}

/// Skips spaces and, at the end of a line, goes to the text of the next one.
fn step_to_next_line(cursor: &mut Cursor) -> bool {
    cursor.skip_spaces();
    let mut next = *cursor;
    let has_moved = next.eat_line_end() || next.eat_any(&["(\n", "\\\n"]);
    if has_moved {
        listing::skip_gutter(&mut next);
        *cursor = next;
    }
    has_moved
}

/// The end of the next line, if that holds one random word and so continues a block of them.
fn next_random_line(text: &str, end: usize) -> Option<usize> {
    let mut line = Cursor::new(text, end);
    step_to_next_line(&mut line).then_some(())?;
    let word = line.take(|byte| byte.is_ascii_graphic() && byte != b':');
    (looks_random(word) && line.is_at_line_end()).then_some(line.at)
}
