//! What tools print, without the client's wrapping, and the files that hold what was too long.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::extract::jsonl::{Json, LogFile, MAX_LINE};
use crate::extract::markup::between;
use crate::extract::paths::{is_file_within, is_plain_name};

/// Beside the database. The first is that of 1.x, and of 2.x for all but commands.
const SIDE_FOLDERS: [&str; 2] = ["tool-output/", "shell/"];

/// `metadata` says whether it was cut.
pub(super) fn of_command(response: &str, metadata: Json, log: &Path) -> String {
    match without_remarks(response) {
        "(no output)" => String::new(),
        response => saved(response, metadata, log).unwrap_or_else(|| response.to_owned()),
    }
}

pub(super) fn of_tool(state: Json, log: &Path) -> String {
    let response =
        state.get("output").str().map_or_else(|| state.get("content").joined_text(), Into::into);
    saved(&response, state.get("metadata"), log).unwrap_or(response.into())
}

/// 1.x adds remarks only to say that it stopped the command.
pub(super) fn without_remarks(response: &str) -> &str {
    let before =
        |name| response.strip_suffix(&format!("</{name}>"))?.rsplit_once(&format!("\n\n<{name}>"));
    ["shell_metadata", "bash_metadata"].into_iter().find_map(before).map_or(response, |(it, _)| it)
}

/// The notice opens with a tag that holds the command line as it is.
pub(super) fn in_notice(info: Json<'_>) -> &str {
    let text = info.text("text");
    let opened = text.split_once(&format!("{}\">\n", info.text("description")));
    let text = opened.map_or(text, |(_, rest)| rest);
    let text = text.strip_suffix("\n</shell>").unwrap_or(text);
    let code = info.get("metadata").get("exit").number::<i32>().unwrap_or_default();
    text.strip_suffix(&format!("\n\nExited with code {code}")).unwrap_or(text)
}

/// A file's lines, out of `12: text`, `00012| text` or grep's `Line 12: text`. The instructions that
/// the client appends to a read are left out.
pub(super) fn of_read(response: &str) -> String {
    let lines = response.lines().take_while(|line| !matches!(*line, "</content>" | "</file>"));
    let lines = lines.filter_map(|line| {
        let (number, text) = line.strip_prefix("  Line ").unwrap_or(line).split_once([':', '|'])?;
        number.parse::<u32>().ok().map(|_| text.strip_prefix(' ').unwrap_or(text))
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn saved(response: &str, metadata: Json, log: &Path) -> Option<String> {
    let in_last_line = || between(response.lines().next_back()?, "; full output saved to ", "]");
    let recorded = metadata.first_text(&["outputPath"]).or_else(in_last_line);
    let path = side_file(recorded.filter(|_| metadata.flag("truncated"))?, log)?;
    Some(String::from_utf8_lossy(&crate::files::read_bytes(&path, MAX_LINE).ok()?).into_owned())
}

/// Of the recorded path only the end is used: the database may have moved, and must not be able to
/// name any other file, such as the credentials beside it.
fn side_file(recorded: &str, log: &Path) -> Option<PathBuf> {
    let start = SIDE_FOLDERS.iter().filter_map(|it| recorded.rfind(it)).max()?;
    let (end, folder) = (&recorded[start..], log.parent()?);
    let path = folder.join(end);
    (end.split('/').all(is_plain_name) && is_file_within(&path, folder)).then_some(path)
}

/// Those that a session names. All sessions share the folders.
pub(super) fn side_files(log: &LogFile) -> Vec<PathBuf> {
    let named = |line: Vec<u8>| {
        let starts = SIDE_FOLDERS.iter().flat_map(|it| memmem::find_iter(&line, it));
        let is_end = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"/-_.".contains(byte);
        let ends = starts.filter_map(|at| str::from_utf8(line[at..].split(is_end).next()?).ok());
        ends.filter_map(|end| side_file(end, &log.path)).collect::<Vec<_>>()
    };
    if !SIDE_FOLDERS.iter().any(|it| log.path.with_file_name(it).is_dir()) {
        return Vec::new();
    }
    let found =
        log.stream(|it| Ok(it.split(b'\n').map_while(Result::ok).flat_map(named).collect()));
    let mut found: Vec<_> = found.unwrap_or_default();
    found.sort_unstable();
    found.dedup();
    found
}
