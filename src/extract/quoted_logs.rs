//! Knows a session's log where it is not one: in a file of a diff, or in a command's output.

use super::jsonl::{Json, json};
use super::reader::Reader;
use super::recognise::readers;

/// Whether these lines of a file are a part of some session's log, also one that was indented.
pub(crate) fn is_part_of_log<'l>(lines: impl Iterator<Item = &'l str> + Clone) -> bool {
    const TRIED: usize = 20;
    let is_record = |line: &str| {
        let is_record = |record: Json| Some(readers().any(|it| it.is_record(record)));
        line.starts_with("{\"") && json::parse_nested(line, is_record) == Some(true)
    };
    let is_marked = |line: &str| {
        let member = line.trim();
        readers().flat_map(Reader::indented_marks).any(|mark| member.starts_with(mark))
    };
    let is_json = lines.clone().take(TRIED).all(|line| {
        let line = line.trim_start_matches([' ', '\t', '\r', '\0', '\u{feff}']);
        line.is_empty() || line.starts_with(['{', '}', '[', ']', '"'])
    });
    is_json && (lines.clone().take(TRIED).any(is_record) || lines.into_iter().any(is_marked))
}

/// An agent that prints a log, its own included, puts reasoning into a command's output.
pub(super) fn without_reasoning(text: String) -> String {
    let holds_reasoning = |text: &str| readers().any(|it| it.quotes_reasoning(text));
    if !holds_reasoning(&text) {
        return text;
    }
    let (mut is_in_list, mut follows_type) = (false, false);
    let shown = |line| match line {
        // In an indented log, the reasoning follows its type or its key.
        _ if std::mem::take(&mut follows_type) => "",
        _ if is_in_list => {
            is_in_list = !str::trim_start(line).starts_with(']');
            ""
        }
        _ if holds_reasoning(line) => {
            is_in_list = line.trim_end().ends_with('[');
            follows_type = line.trim_end().ends_with("\",");
            "[a log record of reasoning, left out]\n"
        }
        _ => line,
    };
    text.split_inclusive('\n').map(shown).collect()
}
