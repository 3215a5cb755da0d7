//! Text on its way to an agent or back: filled in, quoted and cut.

use regex::{Captures, regex};

use crate::redact::{cut_point, mark_controls};

/// The value of each `{placeholder}` in a command line.
pub(super) struct Placeholders(pub Vec<(&'static str, String)>);

impl Placeholders {
    /// One pass, so that a placeholder inside a value stays as it is.
    pub(super) fn fill(&self, template: &str) -> String {
        let value = |found: &Captures| {
            let known = self.0.iter().find(|(name, _)| *name == &found[0]);
            known.map_or(&found[0], |(_, value)| value).to_owned()
        };
        regex!(r"\{[a-z_]+\}").replace_all(template, value).into_owned()
    }

    pub(super) fn fill_all(&self, words: &[String]) -> Vec<String> {
        words.iter().map(|word| self.fill(word)).collect()
    }
}

/// A word as a POSIX shell must be given it.
pub(super) fn quote(word: &str) -> String {
    // A NUL is the one thing that can be refused, and the launcher refuses it in any argument.
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}

/// At most so many characters from the start of a redacted text.
pub(crate) fn head(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..cut_point(text, end)])
}

/// A text without control characters, cut to about `bytes`. `advice` says how to get the rest.
pub(super) fn fit(text: &str, bytes: usize, advice: &str) -> String {
    let text = mark_controls(text);
    if text.len() <= bytes {
        return text.into_owned();
    }
    let end = cut_point(&text, bytes);
    format!("{}\n[{} more bytes: {advice}]", &text[..end], text.len() - end)
}

/// The present, as transcripts and `sessions.json` write it.
pub(crate) fn timestamp() -> String {
    chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Micros, true)
}
