//! Where the values stand in a file that holds nothing but credentials.

use std::ops::Range;

use super::cursor::Cursor;
use super::rules::{SECRET, VALUE};
use super::spans::Span;
use super::{listing, spelling};

/// How the lines start that git and other tools put around a file's own.
#[rustfmt::skip]
const TOOL_LINES: &[&str] = &[
    "diff --git ", "index ", "--- ", "+++ ", "new file mode ", "deleted file mode ", "old mode ",
    "new mode ", "similarity index ", "rename ", "Binary files ", "\\ No newline", "==> ", "cat: ",
    "grep: ", "head: ", "tail: ", "sed: ",
];
const NETRC_KEYS: [&str; 4] = ["machine", "login", "password", "account"];

/// A span for every value on these lines. A line that is not understood counts as one value.
pub(super) fn values(text: &str, lines: impl Iterator<Item = Range<usize>>) -> Vec<Span> {
    let mut found = Vec::new();
    for line in lines {
        let mut line = Cursor::new(&text[..line.end], line.start);
        if TOOL_LINES.iter().any(|frame| line.sees(frame)) {
            continue;
        }
        // After a hunk's numbers, git repeats a line of the file.
        if line.eat("@@ ") {
            line.skip(|byte| byte != b'@');
            line.eat("@@");
        }
        listing::skip_gutter(&mut line);
        // A word that has its line to itself is the secret, and no setting beside one.
        let is_lone_word =
            |value: &str| value == line.rest().trim_end() && !value.contains([' ', '/']);
        let kind =
            |value: &Range<usize>| if is_lone_word(&text[value.clone()]) { SECRET } else { VALUE };
        found.extend(
            values_of_line(line).into_iter().map(|value| Span { kind: kind(&value), range: value }),
        );
    }
    found
}

fn values_of_line(mut line: Cursor) -> Vec<Range<usize>> {
    let content = line.rest().trim_end();
    let is_heading = content.starts_with('[') && content.ends_with(']')
        || content.ends_with("-----") && (content.contains("BEGIN ") || content.contains("END "));
    if is_heading || !content.contains(char::is_alphanumeric) {
        return Vec::new();
    }
    let mut words = content.split_whitespace();
    if words.next().is_some_and(|word| NETRC_KEYS.contains(&word))
        && words.next().is_some_and(|word| !word.starts_with(['=', ':']))
    {
        return netrc_values(line);
    }
    // A password may start with `#`.
    let is_word = !content.contains([' ', '=']) && spelling::has_digit(content);
    let is_comment = !is_word && line.eat_any(&["#", "; "]);
    line.skip_spaces();
    let value = after_key(line).or((!is_comment).then_some(line));
    value.map(listing::scalar).into_iter().collect()
}

pub(super) fn after_key(mut line: Cursor) -> Option<Cursor> {
    line.eat("export ");
    line.eat("\"");
    let key = line.take(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    line.eat("\"");
    line.skip_spaces();
    let is_assigned = line.eat_any(&["=", ": "]) || line.rest() == ":" && line.eat(":");
    // Base64 that ends in `=` is no key, nor is the start of a password with one in it.
    let is_padding = matches!(line.rest().trim_end(), "" | "=" | "\"" | "=\"");
    let is_jumble = !spelling::is_one_case(key) && spelling::oddness(key) >= 50;
    let is_secret = !key.contains('_') && (is_jumble || is_padding && spelling::looks_random(key));
    (is_assigned && !key.is_empty() && !is_secret).then_some(line)
}

fn netrc_values(mut line: Cursor) -> Vec<Range<usize>> {
    let mut values = Vec::new();
    let mut previous = "";
    while !line.rest().is_empty() {
        let start = line.at;
        let word = line.take(|byte| byte != b' ' && byte != b'\t');
        let is_key = NETRC_KEYS.contains(&word) && !NETRC_KEYS.contains(&previous);
        if !is_key && previous != "machine" {
            values.push(start..line.at);
        }
        previous = if is_key { word } else { "" };
        line.skip_spaces();
    }
    values
}
