//! Puts redacted text into Markdown so that it stays text: no heading, link, tag or comment.

use std::fmt::Display;

use crate::Redacted;
use crate::bundle::select::{Clip, Excerpt, Key, Selection};
use crate::trace::Id;

/// The longest that a path or a command may be within a line.
pub(super) const INLINE: usize = 160;

/// A fenced block in the making.
pub(super) struct Block {
    language: &'static str,
    body: String,
}

impl Block {
    pub(super) fn new(language: &'static str) -> Self {
        Self { language, body: String::new() }
    }

    /// Adds a clipped text behind `lead`. `name` is what `casefile show` takes to print it whole.
    pub(super) fn clip(mut self, lead: &'static str, clip: &Clip, name: impl Display) -> Self {
        let text = clip.noted(name);
        if !text.is_empty() {
            self.body.extend([lead, &text, "\n"]);
        }
        self
    }

    pub(super) fn lines(mut self, text: &Redacted) -> Self {
        self.body.extend([text, "\n"]);
        self
    }

    pub(super) fn line(mut self, lead: &str, text: &Redacted) -> Self {
        self.body.extend([lead, &one_line(text), "\n"]);
        self
    }

    pub(super) fn finish(self) -> String {
        fenced(self.language, &self.body)
    }
}

pub(in crate::bundle) fn fenced(language: &str, lines: &str) -> String {
    let fence = "`".repeat(longest_backticks(lines).max(2) + 1);
    format!("{fence}{language}\n{lines}{fence}\n")
}

fn longest_backticks(text: &str) -> usize {
    let from_first = &text[text.find('`').unwrap_or(text.len())..];
    from_first.as_bytes().split(|&byte| byte != b'`').map(<[u8]>::len).max().unwrap_or_default()
}

pub(super) fn one_line(text: &str) -> String {
    text.replace('\n', "⏎")
}

/// A code span on one line.
pub(super) fn code(text: &Redacted) -> String {
    span(&one_line(text))
}

/// A code span of the start of a text, with `…` if there is more.
pub(super) fn short(text: &Excerpt, room: usize) -> String {
    let clip = text.first_letters(room);
    span(&(one_line(&clip.head) + if clip.missing.is_some() { "…" } else { "" }))
}

/// The same for one line, without its indentation.
pub(super) fn short_line(line: &Redacted) -> String {
    code(&line.start_of(line.len() - line.trim_start().len()..line.len(), INLINE))
}

impl Selection {
    /// A path or a command as a code span, cut to fit within a line.
    pub(super) fn inline(&self, key: Key) -> String {
        short(&self.texts[key], INLINE)
    }
}

/// ` [C1] [E2]`
pub(super) fn citations(ids: &[Id]) -> String {
    ids.iter().map(|id| format!(" [{id}]")).collect()
}

/// A command to be copied, with `word` quoted for a shell between `before` and `after`.
pub(super) fn command(before: &str, word: &Redacted, after: &str) -> String {
    span(&one_line(&format!("{before}{}{after}", quoted(word))))
}

pub(super) fn quoted(word: &Redacted) -> String {
    // A shell expands no tilde in quotes.
    let (home, word) = word.strip_prefix("~/").map_or(("", &**word), |rest| ("~/", rest));
    let is_plain = word == "~" || word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    home.to_owned()
        + &if is_plain {
            word.to_owned()
        } else {
            one_line(&shlex::try_quote(word).unwrap_or_default())
        }
}

pub(in crate::bundle) fn span(text: &str) -> String {
    let fence = "`".repeat(longest_backticks(text) + 1);
    let padding =
        if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A sentence of casefile's own that quotes names from the log. Its code spans are kept.
pub(super) fn prose(sentence: &Redacted) -> String {
    let sentence = one_line(sentence);
    let has_spans = sentence.matches('`').count().is_multiple_of(2) && !sentence.contains("``");
    let (mut escaped, mut in_span) = (String::new(), false);
    let mut before = ' ';
    for c in sentence.chars() {
        if c == '`' && has_spans {
            in_span = !in_span;
        } else if !in_span && (r"\`*[]<&~|".contains(c) || (c == '_' && !before.is_alphanumeric()))
        {
            escaped.push('\\');
        }
        escaped.push(c);
        before = c;
    }
    escaped
}

/// Text for the inside of an HTML comment, which only `-->` can end.
pub(super) fn in_comment(text: &Excerpt, room: usize) -> String {
    short(text, room).replace("-->", "-- >").replace("--!>", "-- !>").replace("<!--", "<! --")
}

/// With `…` in the place of the rest.
pub(super) fn first_few(all: impl Iterator<Item = String>, most: usize, between: &str) -> String {
    let mut named: Vec<_> = all.take(most + 1).collect();
    if let Some(more) = named.get_mut(most) {
        *more = "…".to_owned();
    }
    named.join(between)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Redactor;

    #[test]
    fn a_line_that_is_cut_says_so() {
        let (fitting, shown) =
            ("x".repeat(INLINE), |it: &str| short_line(&Redactor::new().redact(it)));
        assert_eq!(shown(&format!("  {fitting}")), format!("`{fitting}`"));
        assert_eq!(shown(&format!("  {fitting}x")), format!("`{fitting}…`"));
    }
}
