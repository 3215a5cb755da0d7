//! One file's diff, as numbered and coloured lines.

use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Diff<'a> {
    pub name: &'a str,
    /// The name before a rename.
    from: Option<&'a str>,
    lines: Vec<Line<'a>>,
}

#[derive(Debug, PartialEq, Serialize)]
struct Line<'a> {
    class: &'static str,
    /// In the old file for a removed line, else in the new one.
    number: Option<u32>,
    text: &'a str,
}

impl<'a> Diff<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        let mut lines = text.lines().peekable();
        let mut side = |sign: &str, tree: &str| {
            let name = lines.next_if(|line| line.starts_with(sign))?.strip_prefix(sign)?;
            (name != "/dev/null").then(|| name.strip_prefix(tree).unwrap_or(name))
        };
        let (old, new) = (side("--- ", "a/"), side("+++ ", "b/"));
        let name = new.or(old).unwrap_or("diff");
        let (mut before, mut after) = (None, None);
        let take =
            |next: &mut Option<u32>| std::mem::replace(next, next.and_then(|n| n.checked_add(1)));
        // trio-handoff puts all files in one diff, each under git's own header.
        let mut in_header = false;
        let line = |text: &'a str| {
            in_header = text.starts_with("diff --git ") || in_header && !text.starts_with("@@");
            let (class, number) = match text.bytes().next() {
                _ if in_header => ("note", None),
                Some(b'+') => ("add", take(&mut after)),
                Some(b'-') => ("del", take(&mut before)),
                Some(b' ') | None => ("same", take(&mut before).and(take(&mut after))),
                Some(b'\\') => ("note", None),
                // A hunk's head, or a cut, after which the numbers are unknown.
                _ => {
                    (before, after) = (first_line(text, '-'), first_line(text, '+'));
                    ("note", None)
                }
            };
            Line { class, number, text }
        };
        Self { name, from: old.filter(|&old| old != name), lines: lines.map(line).collect() }
    }
}

fn first_line(head: &str, sign: char) -> Option<u32> {
    let range =
        head.strip_prefix("@@ ")?.split(' ').take(2).find_map(|it| it.strip_prefix(sign))?;
    range.split(',').next()?.parse().ok()
}

#[test]
fn lines_are_numbered_from_their_hunk_until_a_cut() {
    let diff = Diff::parse("--- a/old\n+++ b/new\n@@ -7,2 +9,2 @@\n a\n--- b\n+c\n[… cut]\n+d\n");
    assert_eq!((diff.name, diff.from), ("new", Some("old")));
    let lines: Vec<_> = diff.lines[1..].iter().map(|line| (line.class, line.number)).collect();
    assert_eq!(
        lines,
        [("same", Some(9)), ("del", Some(8)), ("add", Some(10)), ("note", None), ("add", None)]
    );
}
