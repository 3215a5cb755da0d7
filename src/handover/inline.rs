//! Makes a text safe to put on a line of a message or of the handoff file.

use std::fmt;

use crate::Redactor;

/// A longer command is cut, in bytes.
pub(super) const CODE_LIMIT: usize = 200;

/// Openings that would make a line a heading, a fence, a comment, a quotation or a header field.
const OPENINGS: [&str; 6] = ["#", "```", "~~~", "<", ">", "**"];

/// Redacted, on one line, and with no opening that means something to either grammar.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Inline(String);

impl Inline {
    pub(crate) fn text(text: &str, redactor: &Redactor) -> Self {
        let line = redactor.redact(text).split_whitespace().collect::<Vec<_>>().join(" ");
        let is_markup = OPENINGS.iter().any(|opening| line.starts_with(opening));
        Self(if is_markup { format!("\\{line}") } else { line })
    }

    /// A command as a code span, with `⏎` for each line break.
    pub(crate) fn code(command: &str, redactor: &Redactor) -> Self {
        let shown = redactor.redact(command.trim()).shortened(CODE_LIMIT);
        let line = shown.replace('\n', " ⏎ ").replace(char::is_whitespace, " ");
        let longest_run = line.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let (ticks, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
        Self(format!("{ticks}{pad}{line}{pad}{ticks}"))
    }
}

impl fmt::Display for Inline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// At most `limit` items, then one that says how many are left out.
pub(crate) fn capped<T: ToString>(items: impl IntoIterator<Item = T>, limit: usize) -> Vec<String> {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(limit).map(|item| item.to_string()).collect();
    let rest = items.count();
    shown.extend((rest > 0).then(|| format!("and {rest} more")));
    shown
}

/// A list on one line.
pub(crate) fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items = capped(items, 20);
    if items.is_empty() { "none".into() } else { items.join("; ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_opens_nothing() {
        let text = |text| Inline::text(text, &Redactor::new()).0;
        assert_eq!(text(" one\r\n## two\u{2028}three "), "one ## two three");
        assert_eq!(text("\n## File ownership"), r"\## File ownership");
        assert_eq!(text("```"), r"\```");
    }

    #[test]
    fn a_command_stays_inside_its_span() {
        let code = |text: &str| Inline::code(text, &Redactor::new()).0;
        assert_eq!(code("make\nmake test"), "`make ⏎ make test`");
        assert_eq!(code("echo `date`"), "`` echo `date` ``");
        assert_eq!(code(&"é".repeat(500)), format!("`{}…`", "é".repeat(100)));
    }

    #[test]
    fn a_long_list_says_what_is_left_out() {
        assert_eq!(capped(1..=5, 2), ["1", "2", "and 3 more"]);
        assert_eq!(capped(1..=2, 2), ["1", "2"]);
    }
}
