//! Hunks for an edit of which the log has only the request.
//!
//! That holds for a here-document, and for every edit of Claude Code's subagents. What the session
//! saw of the file before tells which lines were there already, and how a cut line went on.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::diff::{Hunk, Hunks, Sign};
use crate::trace::{Change, RequestForm, Requested, Sighting, Text, Trace};

/// Each must be read back with the edit, so only the last few count.
const SIGHTINGS: usize = 6;

/// Gives each request the last sightings of its file. The lists are in order.
pub(super) fn note_sightings(Trace { edits, reads, .. }: &mut Trace) {
    let requests = edits.iter().filter(|edit| matches!(edit.hunks, Text::Requested(_)));
    let mut seen: FxHashMap<_, _> =
        requests.map(|edit| (edit.path.clone(), VecDeque::new())).collect();
    let note = |list: &mut VecDeque<_>, sighting| {
        list.truncate(SIGHTINGS - 1);
        list.push_front(sighting);
    };
    let mut reads = reads.iter().peekable();
    for edit in edits {
        while let Some(read) = reads.next_if(|read| read.order < edit.step.order) {
            seen.get_mut(&read.path)
                .into_iter()
                .for_each(|list| note(list, Sighting::Read(read.contents.clone())));
        }
        let Some(list) = seen.get_mut(&edit.path) else { continue };
        let plain = edit.hunks.clone();
        if edit.change != Change::Modified {
            list.clear();
        }
        if let Text::Requested(request) = &mut edit.hunks
            && request.form != RequestForm::Appended
        {
            request.earlier = list.iter().cloned().collect();
            if request.form == RequestForm::WholeFile {
                list.clear();
            }
        }
        note(list, Sighting::Hunks(plain));
    }
}

pub(super) fn hunks(
    Requested { form, text, earlier }: &Requested,
    read: &dyn Fn(&Text) -> String,
) -> String {
    let as_lines = |sighting: &Sighting| match sighting {
        Sighting::Read(text) => lines_seen(&read(text)),
        Sighting::Hunks(text) => {
            Hunks::from(read(text)).iter().map(|hunk| side(hunk, Sign::Removed) + "\n").collect()
        }
    };
    let (text, earlier): (_, Vec<String>) = (read(text), earlier.iter().map(as_lines).collect());
    if *form == RequestForm::Replacements {
        return Hunks::from(text).iter().map(|hunk| in_whole_lines(hunk, &earlier)).collect();
    }
    // How often each line was there, at least. Claude Code logs tabs as spaces.
    let mut held = FxHashMap::<&str, usize>::default();
    for sighting in &earlier {
        let mut counts = FxHashMap::<&str, usize>::default();
        sighting.lines().for_each(|line| *counts.entry(line.trim()).or_default() += 1);
        for (line, count) in counts {
            let most = held.entry(line).or_default();
            *most = count.max(*most);
        }
    }
    let signed = |line: &str| {
        let left = held.get_mut(line.trim()).filter(|left| **left > 0);
        format!(
            "{}{line}\n",
            left.map_or('+', |left| {
                *left -= 1;
                ' '
            })
        )
    };
    std::iter::once("@@\n".to_owned()).chain(text.lines().map(signed)).collect()
}

/// The hunk at each place where the latest sighting that has its old text has it.
fn in_whole_lines(hunk: Hunk, earlier: &[String]) -> String {
    let (old, new) = (side(hunk, Sign::Added), side(hunk, Sign::Removed));
    let Some(seen) = earlier.iter().find(|seen| !old.trim().is_empty() && seen.contains(&old))
    else {
        return Hunks::between(&old, &new).into();
    };
    let (mut hunks, mut done) = (String::new(), 0);
    while let Some(at) = seen[done..].find(&old).map(|at| done + at) {
        let start = seen[..at].rfind('\n').map_or(0, |newline| newline + 1);
        done =
            seen[at + old.len()..].find('\n').map_or(seen.len(), |length| at + old.len() + length);
        hunks +=
            Hunks::between(&seen[start..done], &seen[start..done].replace(&old, &new)).as_str();
    }
    hunks
}

/// Without the last line end, since a replacement may end in the middle of a line.
fn side(hunk: Hunk, without: Sign) -> String {
    let mut text = hunk.text_without(without);
    text.pop();
    text
}

/// The file's lines in what a tool or a command printed. Of a diff, those are its new side.
fn lines_seen(printed: &str) -> String {
    let is_diff = printed.lines().any(|line| line.starts_with("@@ -"));
    let lines = printed.lines().filter_map(|line| match line.split_at_checked(1) {
        Some(("-", _)) if is_diff => None,
        Some(("+" | " ", rest)) if is_diff => Some(rest),
        _ => Some(without_number(line)),
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// Without what a tool for reading, `nl` or `grep -n` puts before a line.
fn without_number(line: &str) -> &str {
    let numbered = line.trim_start_matches(' ');
    let rest = numbered.trim_start_matches(|it: char| it.is_ascii_digit());
    rest.strip_prefix(['\t', '→', ':']).filter(|_| rest.len() < numbered.len()).unwrap_or(line)
}
