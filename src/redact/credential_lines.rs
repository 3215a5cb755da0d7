//! Lines of a credential file in the output of `git diff`, `grep` or `head`, among those of others.

use std::ops::Range;

use super::cursor::Cursor;
use super::file_names::{is_credential_file, names_credential_file};
use super::{listing, spelling};

/// What an earlier line has said of those that follow it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Other,
    /// Behind `+++ b/.env`.
    Hunks,
    /// Behind `==> .env <==`.
    Contents,
}

/// The lines that belong to a credential file, without the name that `grep` puts before them.
pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut section, mut previous) = (Section::Other, "");
    listing::lines(text, 0..text.len()).filter_map(move |range| {
        let line = &text[range.clone()];
        section = section.at(line, previous);
        previous = line;
        let start = if section == Section::Other { after_grep_name(line)? } else { 0 };
        Some(range.start + start..range.end)
    })
}

impl Section {
    fn at(self, line: &str, previous: &str) -> Self {
        if let (Some(old), Some(new)) = (previous.strip_prefix("--- "), line.strip_prefix("+++ ")) {
            let is_secret = [old, new].into_iter().map(path_in_header).any(is_credential_file);
            return if is_secret { Self::Hunks } else { Self::Other };
        }
        if let Some(path) = line.strip_prefix("==> ").and_then(|rest| rest.strip_suffix(" <==")) {
            return if is_credential_file(path) { Self::Contents } else { Self::Other };
        }
        let goes_on = match self {
            Self::Hunks => line.is_empty() || line.starts_with([' ', '+', '-', '@', '\\']),
            Self::Contents => !line.starts_with("```"),
            Self::Other => false,
        };
        if goes_on { self } else { Self::Other }
    }
}

/// `diff` puts a date behind a tab, and git quotes an unusual name.
fn path_in_header(header: &str) -> &str {
    header.split('\t').next().unwrap_or(header).trim_matches('"')
}

/// The length of `.env:3:`, `.env-3-` or `.env:`. Settings and messages go on with a space instead.
fn after_grep_name(line: &str) -> Option<usize> {
    let mut cursor = Cursor::within(line, 0, 300);
    let run = cursor.take(|byte| byte.is_ascii_alphanumeric() || b"_-./~".contains(&byte));
    let mut ends = run.match_indices('-').map(|(at, _)| at).chain([run.len()]);
    ends.find_map(|end| {
        let mut rest = Cursor::within(line, end, 100);
        let is_match = rest.eat(":");
        let after_number = (is_match || rest.eat("-")).then(|| after_line_number(rest)).flatten();
        let (is_numbered, rest) = (after_number.is_some(), after_number.unwrap_or(rest));
        let start = rest.at;
        let is_line = if is_numbered {
            rest.peek().is_some_and(|byte| byte != b' ' && !byte.is_ascii_digit())
        } else {
            is_match && is_assignment(rest)
        };
        let is_bare_secret =
            || !rest.rest().contains([' ', ':']) && spelling::looks_random(rest.rest());
        ((is_line || (is_match || is_numbered) && is_bare_secret())
            && names_credential_file(&line[..end]))
        .then_some(start)
    })
}

fn after_line_number(mut line: Cursor) -> Option<Cursor> {
    (line.skip(|byte| byte.is_ascii_digit()) && line.eat_any(&[":", "-"])).then_some(line)
}

fn is_assignment(mut line: Cursor) -> bool {
    line.eat("export ");
    line.skip(|byte| byte.is_ascii_alphanumeric() || byte == b'_') && line.eat_any(&["=", " = "])
}
