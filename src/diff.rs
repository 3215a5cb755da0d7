//! Files, hunks and lines: a change as git, a patch or an edit tells it.

use std::fmt::Display;
use std::time::Duration;

use similar::TextDiff;

/// What became of one file.
#[derive(Debug, Default)]
pub(crate) struct FileDiff {
    /// Relative to the repository's root, with `/`.
    pub path: String,
    pub kind: ChangeKind,
    /// These count the lines even where `hunks` lacks them.
    pub added: usize,
    pub removed: usize,
    pub hunks: Hunks,
    /// When it was last written, in milliseconds since the Unix epoch; `None` once committed.
    pub written: Option<i64>,
    /// Git would not commit it: it is untracked, or the index hides its changes.
    pub is_private: bool,
    /// It was there before the work began, and is no part of it.
    pub is_older: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    Added,
    Untracked,
    #[default]
    Modified,
    Deleted,
    Renamed {
        from: String,
    },
}

impl FileDiff {
    /// Its name, and its old one if it was renamed.
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        let old = if let ChangeKind::Renamed { from } = &self.kind { Some(from) } else { None };
        [&self.path].into_iter().chain(old)
    }

    /// Puts a few words in the place of the hunks.
    pub(crate) fn describe(&mut self, words: impl Display) {
        self.hunks = Hunks::default();
        self.hunks.note(words);
    }
}

/// A file's hunks. They are kept in the unified format, since a text is redacted whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Hunks(String);

/// One hunk, from its `@@` line on.
#[derive(Clone, Copy)]
pub(crate) struct Hunk<'a>(&'a str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Line<'a> {
    pub sign: Sign,
    /// Without its sign and its `\n`.
    pub text: &'a str,
    /// In the new file; a removed line has the number of the one that follows it. Counts from the
    /// hunk's start where that is not known.
    pub number: u32,
    /// The same in the old file.
    pub old_number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sign {
    Added,
    Removed,
    Kept,
}

impl From<String> for Hunks {
    fn from(unified: String) -> Self {
        Self(unified)
    }
}

impl From<Hunks> for String {
    fn from(hunks: Hunks) -> Self {
        hunks.0
    }
}

impl Hunks {
    /// One hunk that turns `old` into `new`. Where in the file it lies is not known.
    pub(crate) fn between(old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
        let mut config = TextDiff::configure();
        // Only some 100,000 lines in disorder take so long. The rest is then replaced whole.
        let diff = config.timeout(Duration::from_secs(1)).diff_slices(&old, &new);
        let lines =
            diff.iter_all_changes().map(|change| format!("{}{}\n", change.tag(), change.value()));
        Self(std::iter::once("@@\n".to_owned()).chain(lines).collect())
    }

    /// Adds a remark of casefile's own, such as `(empty file)`.
    pub(crate) fn note(&mut self, words: impl Display) {
        self.0 += &format!("({words})\n");
    }

    pub(crate) fn append(&mut self, more: &Self) {
        self.0 += &more.0;
    }

    /// False for an edit whose record does not say where in the file it lies.
    pub(crate) fn is_placed(&self) -> bool {
        !self.0.starts_with("@@\n")
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Hunk<'_>> + Clone {
        let mut rest = self.as_str();
        std::iter::from_fn(move || {
            let end =
                memchr::memmem::find(rest.as_bytes(), b"\n@@").map_or(rest.len(), |at| at + 1);
            let hunk;
            (hunk, rest) = rest.split_at(end);
            (!hunk.is_empty()).then_some(Hunk(hunk))
        })
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = Line<'_>> + Clone {
        self.iter().flat_map(Hunk::lines)
    }

    /// The removed line that an added one took the place of: the likest of those just above it.
    pub(crate) fn replaced_by(&self, number: u32) -> Option<Line<'_>> {
        const LINES: usize = 200;
        const BYTES: usize = 1000;
        fn start(line: Line<'_>) -> &str {
            let text = line.text.trim();
            &text[..text.floor_char_boundary(BYTES)]
        }
        let lines: Vec<_> = self.lines().collect();
        let is_it = |line: &&Line| line.sign == Sign::Added && line.number == number;
        let mut blocks = lines.chunk_by(|a, b| {
            a.sign != Sign::Kept && b.sign != Sign::Kept && b.number - a.number.min(b.number) <= 1
        });
        let (block, &new) = blocks.find_map(|block| Some((block, block.iter().find(is_it)?)))?;
        let likeness = |old| (TextDiff::from_chars(start(old), start(new)).ratio() * 100.0) as u32;
        let removed = block.iter().filter(|line| line.sign == Sign::Removed).take(LINES);
        removed
            .map(|&old| (likeness(old), old))
            .filter(|&(likeness, _)| likeness >= 60 || block.len() == 2)
            .max_by_key(|&(likeness, _)| likeness)
            .map(|(_, old)| old)
    }

    /// The text of each line with this sign.
    pub(crate) fn signed(&self, sign: Sign) -> impl Iterator<Item = &str> + Clone {
        self.lines().filter(move |line| line.sign == sign).map(|line| line.text)
    }
}

impl<'a> Hunk<'a> {
    /// Its old or its new text: all lines but those of one sign, each with its line end.
    pub(crate) fn text_without(self, without: Sign) -> String {
        self.lines()
            .filter(|line| line.sign != without)
            .flat_map(|line| [line.text, "\n"])
            .collect()
    }

    pub(crate) fn lines(self) -> impl Iterator<Item = Line<'a>> + Clone {
        let header = self.0.lines().next().and_then(|line| line.strip_prefix("@@ -"));
        let start = |range: Option<&str>| {
            range.and_then(|it| it.split([',', ' ']).next()?.parse().ok()).unwrap_or(1u32)
        };
        let (mut next_old, mut next) =
            (start(header), start(header.and_then(|it| Some(it.split_once(" +")?.1))));
        self.0.split('\n').filter_map(move |line| {
            let (sign, text) = match line.split_at_checked(1)? {
                ("+", text) => (Sign::Added, text),
                ("-", text) => (Sign::Removed, text),
                (" ", text) => (Sign::Kept, text),
                _ => return None,
            };
            let (number, old_number) = (next, next_old);
            next_old = next_old.saturating_add(u32::from(sign != Sign::Added));
            next = next.saturating_add(u32::from(sign != Sign::Removed));
            Some(Line { sign, text, number, old_number })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_have_their_numbers_in_the_new_file() {
        let text = "@@ -3,2 +4,2 @@ def stay\n a\n-b\n+@@ c\n\\ No newline at end of file\n@@ -9 +20 @@\n+d\r\n";
        let mut hunks = Hunks::from(text.to_owned());
        hunks.note("mode 100644 to 100755");
        let lines: Vec<_> = hunks.lines().map(|line| (line.sign, line.text, line.number)).collect();
        use Sign::*;
        assert_eq!(
            lines,
            [(Kept, "a", 4), (Removed, "b", 5), (Added, "@@ c", 5), (Added, "d\r", 20)]
        );
        assert_eq!(hunks.iter().count(), 2);
    }

    #[test]
    fn a_replacement_adds_only_what_the_old_text_lacks() {
        let hunks = Hunks::between("a\nb\n", "a\nc\nb");
        assert_eq!(hunks.signed(Sign::Added).collect::<Vec<_>>(), ["c"]);
        assert_eq!(hunks.signed(Sign::Removed).count(), 0);
    }

    #[test]
    fn a_line_replaces_the_likest_above_it_however_long_they_are() {
        let line = |word: &str| format!("let {word} = [{}];", format!("{word}, ").repeat(100_000));
        let [rate, other, rates] = ["rate", "xyz", "rates"].map(line);
        let hunks = Hunks::from(format!("@@ -7,2 +7 @@\n-{rate}\n-{other}\n+{rates}\n"));
        assert_eq!(hunks.replaced_by(7).map(|old| old.old_number), Some(7));
    }
}
