//! Values under a telling heading: CSV, Markdown, and the tables that databases and tools print.

use std::ops::Range;

use super::names::{self, Sense};
use super::{Search, harmless, verdict};
use crate::redact::cursor::{Cursor, run_start};
use crate::redact::listing::gutter_len;

pub(super) const TRIGGERS: &[&str] = &["passw", "secret", "token", "key"];

const SEPARATORS: [&str; 6] = ["|", "│", ",", ";", "\t", "  "];
/// How far a heading line may go on to either side of the trigger.
const REACH: usize = 160;

pub(super) fn read(search: &mut Search, trigger: Range<usize>) -> usize {
    let text = search.text;
    let mut line = Cursor::within(text, trigger.end, REACH);
    line.skip(is_in_headings);
    let mut rows = Cursor::new(text, line.at);
    if !rows.eat("\n") {
        return line.at;
    }
    let start = run_start(text, trigger.start, REACH, is_in_headings);
    let headings = &text[start..line.at];
    let headings = &headings[gutter_len(headings)..];
    let Some(separator) = separator_of(headings) else { return line.at };
    let senses: Vec<_> = cells(headings, separator).map(|(_, cell)| sense(cell)).collect();
    if senses.len() < 2 || senses.iter().all(Option::is_none) {
        return line.at;
    }
    loop {
        let row_start = rows.at;
        let row = rows.take(|byte| byte != b'\n');
        let is_rule = row.contains("--") || row.contains("──");
        if !is_rule && cells(row, separator).nth(senses.len() - 1).is_none() {
            return row_start;
        }
        for ((at, cell), sense) in cells(row, separator).zip(&senses) {
            if let Some(sense) = sense.filter(|&sense| is_secret(cell, sense)) {
                search.add(row_start + at..row_start + at + cell.len(), sense.kind());
            }
        }
        if !rows.eat("\n") {
            return rows.at;
        }
    }
}

fn is_in_headings(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b" \t_-|,;\"*".contains(&byte)
}

/// Code and prose put a space behind a comma, or end a line with one. CSV does neither.
fn separator_of(headings: &str) -> Option<&'static str> {
    let is_prose = headings.contains(", ") || headings.ends_with([',', ';']);
    SEPARATORS.into_iter().find(|separator| headings.contains(separator)).filter(|_| !is_prose)
}

/// The cells with their offsets, from the right, so that line numbers do not shift the columns.
fn cells<'t>(row: &'t str, separator: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
    let is_padding = |c: char| " \t\"'`".contains(c);
    let placed = row.rsplit(separator).scan(row.len(), move |end, cell| {
        let start = *end - cell.trim_start_matches(is_padding).len();
        *end = end.saturating_sub(cell.len() + separator.len());
        Some((start, cell.trim_matches(is_padding)))
    });
    placed.filter(move |(_, cell)| !cell.is_empty() || separator != "  ")
}

fn sense(heading: &str) -> Option<Sense> {
    let is_short = heading.split(' ').count() <= 3;
    names::sense(heading, "").filter(|&sense| is_short && sense > Sense::Doubtful)
}

fn is_secret(cell: &str, sense: Sense) -> bool {
    let is_password = sense == Sense::Password && verdict::is_password_like(cell);
    (is_password || verdict::is_token(cell, 16))
        && !cell.contains([' ', '('])
        && !harmless::is_stand_in(cell)
        && !harmless::is_locator(cell)
}
