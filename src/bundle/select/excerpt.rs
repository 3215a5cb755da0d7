//! Redacted texts, and the ways to cut them.

use std::ops::Index;

use crate::Redacted;
use crate::shell::output;
use crate::wording::counted;

/// A cut may split a longer one.
const LONGEST_WORD: usize = 80;

/// Names a text of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(pub usize);

/// All the texts of a document, redacted.
pub(crate) struct Excerpts(pub(super) Vec<Excerpt>);

impl Excerpts {
    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }
}

impl Index<Key> for Excerpts {
    type Output = Excerpt;

    fn index(&self, key: Key) -> &Excerpt {
        &self.0[key.0]
    }
}

/// A redacted text, or its two ends.
#[derive(Default, PartialEq, Eq, Hash)]
pub(crate) struct Excerpt {
    /// All of the text, unless there is a tail.
    pub head: Redacted,
    tail: Option<Redacted>,
    pub length: usize,
    pub lines: usize,
    /// The lines that its [`Gist`] asks for. One that is cut ends with `…`.
    pub gist: Vec<Redacted>,
}

/// Which lines of an output say most.
#[derive(Clone, Copy)]
pub(crate) enum Gist {
    None,
    /// The runner's own summary.
    Summary,
    /// Those that name what failed.
    Failure,
}

impl Gist {
    const LINE: usize = 240;

    fn of(self, text: &Redacted) -> Vec<Redacted> {
        let cut = |line: &str| {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            let kept = line.as_bytes().get(..=Self::LINE).map_or(line.len(), |too_long| {
                too_long.len() - given_up(too_long.iter().rev(), Self::LINE, LONGEST_WORD).max(1)
            });
            text.start_of(start..start + line.len(), kept)
        };
        match self {
            Self::None => Vec::new(),
            Self::Summary => output::summary(text).map(cut).into_iter().collect(),
            Self::Failure => {
                let wanted = output::failure_lines(text);
                let lines = text.lines().enumerate().filter(|(index, _)| wanted.contains(index));
                lines.map(|(_, line)| cut(line)).collect()
            }
        }
    }
}

/// What is shown of a text.
pub(crate) struct Clip {
    pub head: Redacted,
    pub tail: Redacted,
    /// `3 lines` or `120 bytes`; `None` if nothing is missing.
    pub missing: Option<String>,
}

impl Excerpt {
    pub(crate) fn whole(text: Redacted) -> Self {
        Self::of(text, usize::MAX, None)
    }

    pub(super) fn of(text: Redacted, keep: usize, gist: Option<Gist>) -> Self {
        let gist = gist.map(|gist| gist.of(&text)).unwrap_or_default();
        let length = text.trim_end().len();
        let lines = line_count(&text[..length]);
        if length <= keep.saturating_mul(2) {
            return Self { head: text.without_trailing_space(), tail: None, length, lines, gist };
        }
        Self {
            head: text.slice(0..keep),
            tail: Some(text.slice(length - keep..length)),
            length,
            lines,
            gist,
        }
    }

    /// The start and the true end, within `room` bytes. The end gets more: that is where a run sums up.
    pub(crate) fn ends(&self, room: usize) -> Clip {
        let first_line = self.head.find('\n').map(|at| at + 1).filter(|&end| end <= room * 2 / 3);
        let start = first_line.unwrap_or_default().max(room * 2 / 5);
        self.clip(start, room - start, LONGEST_WORD)
    }

    /// For prose, and for a diff, whose additions may all come after its removals.
    pub(crate) fn mostly_start(&self, room: usize) -> Clip {
        self.clip(room - room / 3, room / 3, LONGEST_WORD)
    }

    pub(crate) fn end(&self, room: usize) -> Clip {
        self.clip(0, room, LONGEST_WORD)
    }

    pub(crate) fn start(&self, room: usize) -> Clip {
        self.clip(room, 0, LONGEST_WORD)
    }

    /// It may end within a word, for an `…` to follow.
    pub(crate) fn first_letters(&self, room: usize) -> Clip {
        self.clip(room, 0, 0)
    }

    fn clip(&self, head_room: usize, tail_room: usize, longest_word: usize) -> Clip {
        if self.tail.is_none() && self.length <= head_room.saturating_add(tail_room) {
            return Clip { head: self.head.clone(), tail: Redacted::default(), missing: None };
        }
        let head = &self.head.as_bytes()[..head_room.min(self.head.len())];
        let lost = given_up(head.iter().rev(), head.len() / 2, longest_word);
        let head = self.head.slice(0..head.len() - lost);
        let end = self.tail.as_ref().unwrap_or(&self.head);
        let start = end.len().saturating_sub(tail_room);
        let lost = given_up(end.as_bytes()[start..].iter(), tail_room * 3 / 4, longest_word);
        let tail = end.slice(start + lost..end.len());
        let lines = self.lines.saturating_sub(line_count(&head) + line_count(&tail));
        let missing = match lines {
            0 | 1 => counted(self.length.saturating_sub(head.len() + tail.len()), "byte"),
            _ => counted(lines, "line"),
        };
        Clip { head, tail, missing: Some(missing) }
    }
}

impl Clip {
    /// The shown text, with a note in place of the rest. `name` is what `casefile show` takes.
    pub(crate) fn noted(&self, name: impl std::fmt::Display) -> String {
        let Some(missing) = &self.missing else { return self.head.to_string() };
        let note = format!("[… {missing} cut: casefile show BUNDLE {name}]");
        [&*self.head, &note, &*self.tail]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// How many of the bytes beside a cut go too, so that it falls between lines or else between words:
/// `12 failed` must not become `2 failed`. 0 if that would take more than `most` of them.
fn given_up<'t>(
    bytes: impl Iterator<Item = &'t u8> + Clone,
    most: usize,
    longest_word: usize,
) -> usize {
    let line = bytes.clone().take(most + 1).position(|&byte| byte == b'\n');
    let word = || bytes.take(most.min(longest_word) + 1).position(u8::is_ascii_whitespace);
    line.or_else(word).map_or(0, |gap| gap + 1)
}

fn line_count(text: &str) -> usize {
    usize::from(!text.is_empty()) + memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Redactor;

    fn clip(text: &str, head_room: usize, tail_room: usize) -> [String; 2] {
        let excerpt = Excerpt::whole(Redactor::new().redact(text));
        let Clip { head, tail, .. } = excerpt.clip(head_room, tail_room, LONGEST_WORD);
        [head.into(), tail.into()]
    }

    #[test]
    fn a_cut_falls_between_lines_or_else_between_words() {
        let line = "the run ended with code 137 after a while, and of its tests 12 failed at last";
        assert_eq!(clip(line, 25, 16), ["the run ended with code", "failed at last"]);
        let lines = "first line\nsecond line\nthird line\nfourth line";
        assert_eq!(clip(lines, 19, 18), ["first line", "fourth line"]);
    }

    #[test]
    fn a_long_line_of_a_failure_ends_with_a_whole_word_and_says_that_it_is_cut() {
        let start = format!("AssertionError: {} is not", "x".repeat(Gist::LINE - 26));
        let gist = |end| Gist::Failure.of(&Redactor::new().redact(&format!("{start} {end}\n")));
        assert_eq!(*gist("12345")[0], format!("{start}…"));
        assert_eq!(*gist("12")[0], format!("{start} 12"));
    }

    #[test]
    fn the_first_letters_show_what_they_can_of_a_word() {
        let line = Excerpt::whole(Redactor::new().redact("go test -run TestRates"));
        assert_eq!(&*line.first_letters(20).head, "go test -run TestRat");
    }

    #[test]
    fn a_text_without_gaps_keeps_its_room() {
        assert_eq!(clip(&format!("a {} a", "é".repeat(50)), 10, 10), ["a éééé", "éééé a"]);
    }
}
