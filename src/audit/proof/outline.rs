//! Finds the tests in a text, and the lines of each.

use std::ops::Range;

use super::code::{self, CodeLine, squeezed};
use super::languages::Language;
use crate::audit::{contains_any, starts_with_any};
use crate::shell::Family;

/// How far below the start of a definition its name may stand, as after a table of cases.
const HEAD_LINES: usize = 40;

pub(in crate::audit) struct Outline {
    pub lines: Vec<CodeLine>,
    pub tests: Vec<Test>,
}

pub(in crate::audit) struct Test {
    pub name: String,
    /// Indices of lines, its attributes included.
    pub lines: Range<usize>,
    /// The line that defines it.
    pub head: usize,
    /// Its code, squeezed.
    pub code: String,
}

impl Outline {
    pub(super) fn of(language: &Language, text: &str) -> Self {
        let lines = code::lines(language, text);
        let (mut tests, mut at, mut attributes) = (Vec::new(), 0, None);
        while let Some(line) = lines.get(at) {
            let text = line.text.trim_start();
            let is_attribute = text.starts_with(['@', '#'])
                || language.family == Family::Dotnet && text.starts_with('[');
            if text.is_empty() || line.is_quoted {
                at += 1;
                continue;
            }
            let start = attributes.unwrap_or(at);
            let is_marked = language.attributes.is_empty()
                || lines[start..=at].iter().any(|it| contains_any(&it.text, language.attributes));
            if is_marked && let Some(name) = name_at(language, &lines, at) {
                let end = end_of(&lines, at);
                let code = lines[start..end].iter().map(|line| squeezed(&line.text)).collect();
                tests.push(Test { name, lines: start..end, head: at, code });
                (at, attributes) = (end, None);
            } else if is_attribute && at - start < HEAD_LINES * 4 {
                at = if text.ends_with(['(', '[', '{', ',']) { end_of(&lines, at) } else { at + 1 };
                attributes = Some(start);
            } else {
                (at, attributes) = (at + 1, None);
            }
        }
        Self { lines, tests }
    }

    pub(in crate::audit) fn lines_of(&self, test: &Test) -> impl Iterator<Item = &str> + Clone {
        let lines = self.lines[test.lines.clone()].iter();
        lines.map(|line| line.text.trim()).filter(|text| !text.is_empty())
    }
}

/// The name of the test, or of the function, that starts on this line.
fn name_at(language: &Language, lines: &[CodeLine], at: usize) -> Option<String> {
    let text = lines[at].text.trim_start();
    if language.family != Family::JavaScript
        || !starts_with_any(text, &["it", "test", "xit", "xtest", "Deno"])
    {
        return language.name_at(text);
    }
    let head = &lines[at..end_of(&lines[..lines.len().min(at + HEAD_LINES)], at)];
    language.name_at(&String::from_iter(head.iter().flat_map(|it| [it.text.trim(), "\n"])))
}

/// The index after the last line of what starts at `head`. Indentation tells.
fn end_of(lines: &[CodeLine], head: usize) -> usize {
    let indent = |line: &CodeLine| line.text.len() - line.text.trim_start().len();
    let (depth, mut end) = (indent(&lines[head]), head + 1);
    for (index, line) in lines.iter().enumerate().skip(head + 1) {
        let text = line.text.trim_start();
        if text.is_empty() {
            continue;
        }
        if !line.is_quoted && indent(line) <= depth {
            if indent(line) < depth || !(text.starts_with([')', ']', '}', '{']) || text == "end") {
                break;
            }
            if !text.ends_with(['{', '(', '[', ':', ',']) {
                return index + 1;
            }
        }
        end = index + 1;
    }
    end
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn any_text_keeps_its_lines(text in r#"(["'`/*#@\\(){} \né]|r#|it\(|def test|fn a|#\[test\]|=begin){0,40}"#) {
            for path in ["a.py", "a.ts", "a.go", "a.rs", "a.java", "a.rb", "a.cs"] {
                let Outline { lines, tests } = Outline::of(Language::of(path).unwrap(), &text);
                prop_assert_eq!(lines.len(), text.split('\n').count());
                prop_assert!(tests.iter().all(|it| it.lines.contains(&it.head) && it.lines.end <= lines.len()));
            }
        }
    }
}
