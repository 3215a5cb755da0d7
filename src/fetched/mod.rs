//! The request behind a prompt that only points at a review or an issue. Text in, data out.
//!
//! [`points_elsewhere`] picks the turns, [`may_fetch`] their calls, and [`comments`] reads what
//! those gave: `json` and `plain` find the comments, and `body` tells a request from boilerplate.

mod body;
mod json;
mod plain;
mod pointers;
#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use pointers::{may_fetch, points_elsewhere};

/// How much of two bodies must agree for one to be a cut copy of the other, in bytes.
const TELLING_START: usize = 60;
/// Ends a body whose rest is missing from the output.
const CUT: &str = " […]";

/// A comment, or an issue's title and text. Others wrote it, and it is not yet redacted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Comment {
    pub author: Option<String>,
    /// `path:line`, or the path alone.
    pub place: Option<String>,
    pub body: String,
}

/// A comment as it stands in an output.
#[derive(Default)]
struct RawComment {
    comment: Comment,
    id: Option<String>,
    replies_to: Option<String>,
    /// Resolved or hidden.
    is_settled: bool,
    is_cut: bool,
}

/// The requests in one output, in its order.
pub(crate) fn comments(output: &str) -> Vec<Comment> {
    comments_of_all([output])
}

/// The requests in several outputs, each once. What any of them shows as settled is left out, so
/// they should all be from before the work that answers them.
pub(crate) fn comments_of_all<'t>(outputs: impl IntoIterator<Item = &'t str>) -> Vec<Comment> {
    let found = Vec::from_iter(outputs.into_iter().flat_map(|output| find(output, 0)));
    let answers = found.iter().filter(|it| body::reports_a_fix(&it.comment.body));
    let answered: FxHashSet<String> = answers.filter_map(|it| it.replies_to.clone()).collect();
    let mut requests = Vec::<RawComment>::new();
    let mut by_start = FxHashMap::default();
    for mut it in found {
        let thread = it.replies_to.as_ref().or(it.id.as_ref());
        it.is_settled |= thread.is_some_and(|id| answered.contains(id));
        it.is_settled |= body::is_marked_done(&it.comment.body);
        let Some(body) = body::request(&it.comment) else { continue };
        it.comment.body = body;
        let start = Vec::from_iter(it.comment.body.bytes().take(TELLING_START));
        let alike: &mut Vec<usize> = by_start.entry(start).or_default();
        // Only the latest few, so that a flood of similar comments stays linear.
        match alike.iter().rev().take(16).find(|&&index| requests[index].repeats(&it)) {
            Some(&index) => requests[index].absorb(it),
            None => {
                alike.push(requests.len());
                requests.push(it);
            }
        }
    }
    requests.into_iter().filter(|it| !it.is_settled).map(RawComment::into_comment).collect()
}

/// `nesting` counts the JSON strings that the text was quoted in.
fn find(text: &str, nesting: usize) -> Vec<RawComment> {
    let mut found = Vec::new();
    let mut rest = Some(text);
    let mut follows_cut = false;
    while let Some(text) = rest {
        let (piece, after) = split_at_cut(text);
        found.extend(plain::find(piece, after.is_some()));
        found.extend(json::find(piece, follows_cut, nesting));
        (rest, follows_cut) = (after, true);
    }
    found
}

/// Splits at the note that a client leaves where it took out an output's middle or end.
fn split_at_cut(text: &str) -> (&str, Option<&str>) {
    const UNITS: [&str; 4] = [" tokens", " chars", " characters", " lines"];
    const MARKS: [(&str, &str); 2] = [("…", " truncated…"), ("... [", " truncated] ...")];
    let split = |at: usize| {
        let (before, after) = text.split_at(at);
        let before = UNITS.iter().find_map(|unit| before.strip_suffix(unit))?;
        let before = before.trim_end_matches(|it: char| it.is_ascii_digit());
        MARKS.iter().find_map(|(open, close)| {
            Some((before.strip_suffix(open)?.trim_end(), Some(after.strip_prefix(close)?)))
        })
    };
    let preview = || Some((text.split_once("\n...\n</persisted-output>")?.0, Some("")));
    let cut = text.match_indices(" truncated").find_map(|(at, _)| split(at));
    cut.or_else(preview).unwrap_or((text, None))
}

impl RawComment {
    /// Whether the two are one comment, though either may be shortened or lack its place.
    fn repeats(&self, other: &Self) -> bool {
        let (one, other) = (&self.comment, &other.comment);
        let same_file = match (&one.place, &other.place) {
            (Some(one), Some(other)) => one.split(':').next() == other.split(':').next(),
            _ => true,
        };
        same_file && (one.body.starts_with(&other.body) || other.body.starts_with(&one.body))
    }

    fn absorb(&mut self, copy: Self) {
        self.is_settled |= copy.is_settled;
        self.comment.author = self.comment.author.take().or(copy.comment.author);
        self.comment.place = self.comment.place.take().or(copy.comment.place);
        if (copy.comment.body.len(), !copy.is_cut) > (self.comment.body.len(), !self.is_cut) {
            (self.comment.body, self.is_cut) = (copy.comment.body, copy.is_cut);
        }
    }

    fn into_comment(mut self) -> Comment {
        if self.is_cut {
            self.comment.body.push_str(CUT);
        }
        self.comment
    }
}

fn titled(title: Option<&str>, body: &str) -> String {
    title.map_or_else(|| body.to_owned(), |title| format!("{title}\n\n{body}"))
}
