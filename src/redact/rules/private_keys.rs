//! Private keys, in whatever a log has wrapped their lines, and with either end cut off.

use std::ops::Range;

use super::{PRIVATE_KEY, Search};
use crate::redact::cursor::{Cursor, line_before};
use crate::redact::spelling::{is_base64, is_one_case, looks_random};

/// The most bytes between two lines of a key: quotes, line numbers, a log's time stamps.
const LONGEST_GAP: usize = 120;
/// The same before the first line, where PEM and PGP have headers.
const LONGEST_HEADERS: usize = 300;

pub(super) fn read_marker(search: &mut Search, trigger: Range<usize>) -> usize {
    let text = search.text;
    let before = line_before(text, trigger.start);
    let label = |word| before.rfind(word).filter(|at| before.len() - at <= 32);
    let (begin, end) = (label("BEGIN"), label("END"));
    let body = if end > begin {
        let marker = trigger.start - before.len() + end.unwrap_or(0);
        body_before(text, search.read_to.min(marker)..marker)
    } else if begin.is_some() || text[trigger.clone()].ends_with(':') {
        let mut marker = Cursor::within(text, trigger.end, 16);
        marker.skip(|byte| b"LOCK-".contains(&byte));
        body_after(text, marker.at)
    } else {
        None
    };
    body.map_or(trigger.end, |body| search.add(without_diff_marker(text, body), PRIVATE_KEY))
}

/// Whether this is how a private key starts in Base64: as DER, as OpenSSH's format, or as PEM.
pub(super) fn starts_key(text: &str) -> bool {
    const STARTS: [&str; 7] = [
        "MHcCAQEE",
        "MHQCAQEE",
        "MIGkAgEBBD",
        "MIGHAgEAM",
        "MIGTAgEAM",
        "MC4CAQAwBQYDK2V",
        "b3BlbnNzaC1rZXktdjE",
    ];
    /// `PRIVATE KEY`, at each of the three offsets that it can have.
    const LABELS: [&str; 3] = ["UFJJVkFURSBLRV", "BSSVZBVEUgS0VZ", "QUklWQVRFIEtFW"];
    let is_version_zero = |rest: &str| rest.starts_with("IBAAK") || rest.starts_with("IBADAN");
    STARTS.iter().any(|start| text.starts_with(start))
        || text.starts_with("MII") && text.get(6..).is_some_and(is_version_zero)
        || text.starts_with("LS0tLS1CRUdJTi") && LABELS.iter().any(|label| text.contains(label))
}

/// Reads a key that starts at `start` without a marker.
pub(super) fn read_unmarked(search: &mut Search, start: usize) -> usize {
    let first = runs(search.text, start).next().map_or(start + 1, |run| run.end);
    search.add(start..last_line_end(search.text, first), PRIVATE_KEY)
}

/// The runs of Base64 characters from `start` on, as long as they are near each other.
fn runs(text: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    let mut at = start;
    std::iter::from_fn(move || {
        let mut gap = Cursor::within(text, at, LONGEST_GAP);
        while gap.skip(|byte| !is_base64(byte.into()) && byte != b'\\' && byte != b'%')
            || gap.eat_any(&[r"\n", r"\r", r"\t", r"\", "%0A", "%20", "%"])
        {}
        let mut run = Cursor::new(text, gap.at);
        while run.skip(|byte| is_base64(byte.into())) || run.eat_any(&[r"\/", "%2B", "%2F", "%3D"])
        {
        }
        at = run.at;
        (gap.at < at).then_some(gap.at..at)
    })
}

fn is_key_line(run: &str) -> bool {
    run.len() >= 16 && (!is_one_case(run) || run.contains("AAAA")) && looks_random(run)
}

fn body_after(text: &str, marker_end: usize) -> Option<Range<usize>> {
    let first = runs(text, marker_end)
        .take_while(|run| run.start - marker_end <= LONGEST_HEADERS)
        .take_while(|run| !matches!(&text[run.clone()], "END" | "BEGIN"))
        .find(|run| is_key_line(&text[run.clone()]))?;
    Some(first.start..last_line_end(text, first.end))
}

/// Follows a key from the end of one of its lines.
fn last_line_end(text: &str, mut end: usize) -> usize {
    let mut short_end = end;
    for run in runs(text, end) {
        let (gap, word) = (&text[end..run.start], &text[run.clone()]);
        let line_ends = gap.matches('\n').count();
        if word == "END" && gap.trim_end().ends_with('-') {
            return short_end;
        }
        if gap.len() > LONGEST_GAP || line_ends > 3 || word == "BEGIN" {
            break;
        }
        let is_last_line = word.len() >= 4 && word.contains(|c: char| c.is_ascii_alphabetic());
        let is_sure = is_key_line(word) || looks_random(word) && is_alone(text, &run);
        if is_sure && line_ends <= 1 {
            end = run.end;
        }
        if is_last_line {
            short_end = run.end;
        }
    }
    end
}

fn is_alone(text: &str, run: &Range<usize>) -> bool {
    let before = line_before(text, run.start);
    !before.contains(char::is_alphabetic) && Cursor::within(text, run.end, 8).is_at_line_end()
}

/// The lines before an end marker whose beginning is missing.
fn body_before(text: &str, unread: Range<usize>) -> Option<Range<usize>> {
    const LONGEST_KEY: usize = 16 << 10;
    let text = &text[..unread.end + "END".len()];
    let mut at = text.ceil_char_boundary(unread.start.max(unread.end.saturating_sub(LONGEST_KEY)));
    let mut body = None;
    while at < unread.end {
        at = match runs(text, at).next() {
            Some(run) if is_key_line(&text[run.clone()]) => {
                body.insert(run.start..last_line_end(text, run.end)).end
            }
            Some(run) => run.end,
            None => text.ceil_char_boundary(at + LONGEST_GAP / 2),
        };
    }
    body.filter(|body| unread.end.saturating_sub(body.end) <= LONGEST_GAP)
}

/// Gives a leading `+` back to the diff, if the line after the key has one too.
fn without_diff_marker(text: &str, body: Range<usize>) -> Range<usize> {
    let is_added = text[body.start..].starts_with('+') && text[body.end..].starts_with("\n+");
    body.start + usize::from(is_added)..body.end
}
