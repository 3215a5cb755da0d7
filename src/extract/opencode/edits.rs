//! The tools that change files.

use rustc_hash::FxHashMap;

use crate::diff::Hunks;
use crate::extract::acts::{Call, Reply, Verdict, hunks_of};
use crate::extract::jsonl::{Json, Reading};
use crate::extract::patch;
use crate::trace::{RequestForm, Text};

fn if_done(state: Json, verdict: Verdict, text: Text) -> Option<Reply> {
    (state.text("status") == "completed").then_some(Reply { verdict, text })
}

pub(super) fn replacement(path: &str, state: Json, reading: &mut Reading) -> (Call, Option<Reply>) {
    let (input, metadata) = (state.get("input"), state.get("metadata"));
    let pairs = || {
        let edits = std::iter::once(input).chain(input.get("edits").items());
        let edits = edits.filter(|edit| edit.get("newString").exists());
        edits.map(|edit| [edit.text("oldString"), edit.text("newString")])
    };
    let requested = reading.keep(|| {
        pairs().map(|[old, new]| String::from(Hunks::between(old, new))).collect::<String>()
    });
    let call = Call::edit(path, RequestForm::Replacements, requested);
    let whole = metadata.get("files").items().next().and_then(|file| hunks_of(file.text("patch")));
    let reply = match (whole, hunks_of(metadata.text("diff"))) {
        (Some(hunks), _) => if_done(state, Verdict::Applied, reading.keep(|| hunks)),
        (_, Some(hunks)) => {
            let applied = reading.keep(|| indented(hunks, pairs().flatten().flat_map(str::lines)));
            if_done(state, Verdict::Applied, applied)
        }
        _ => if_done(state, Verdict::DONE, Text::Empty),
    };
    (call, reply)
}

pub(super) fn whole_file(
    path: &str,
    state: Json,
    response: &str,
    reading: &mut Reading,
) -> (Call, Option<Reply>) {
    let metadata = state.get("metadata");
    let content = reading.keep(|| state.get("input").text("content"));
    let is_new = metadata.get("exists").exists() && !metadata.flag("exists")
        || response.starts_with("Created");
    let verdict = if is_new { Verdict::Created } else { Verdict::DONE };
    (Call::edit(path, RequestForm::WholeFile, content), if_done(state, verdict, Text::Empty))
}

/// There is a reply if any file was changed. A patch that fails half way names those in its `error`.
pub(super) fn patch(state: Json, error: &str, reading: &mut Reading) -> (Call, Option<Reply>) {
    let text = state.get("input").text("patchText");
    let mut files = patch::files(text, |hunks| reading.keep(|| hunks));
    let applied: Vec<_> = state.get("metadata").get("files").items().collect();
    if applied.len() == files.len() {
        for (file, applied) in files.iter_mut().zip(applied) {
            let Some(hunks) = applied.first_text(&["patch", "diff"]).and_then(hunks_of) else {
                continue;
            };
            let is_cut = applied.get("filePath").exists();
            let requested = text.lines().filter_map(|line| line.get(1..)).filter(|_| is_cut);
            file.hunks = reading.keep(|| indented(hunks, requested));
        }
    }
    let mut reply = if_done(state, Verdict::DONE, Text::Empty);
    if let Some((_, written)) = error.rsplit_once(". Completed before failure: ") {
        files.truncate(written.split(", ").count());
        reply = Some(Reply { verdict: Verdict::DONE, text: Text::Empty });
    }
    (Call::Patch(files), reply)
}

/// 1.x takes the indentation that all lines share out of a diff. Puts back the one that makes
/// most of its changed lines read as they were `requested`.
fn indented<'r>(hunks: &str, requested: impl Iterator<Item = &'r str>) -> String {
    let requested: FxHashMap<_, _> = requested.map(|line| (line.trim_start(), line)).collect();
    let mut votes = FxHashMap::<&str, usize>::default();
    for line in hunks.lines().filter_map(|line| line.strip_prefix(['+', '-'])) {
        let whole = requested.get(line.trim_start()).filter(|_| !line.trim().is_empty());
        if let Some(lost) = whole.and_then(|whole| whole.strip_suffix(line)) {
            *votes.entry(lost).or_default() += 1;
        }
    }
    let lost = votes.into_iter().max_by_key(|&(lost, count)| (count, lost)).unwrap_or_default().0;
    let pieces = hunks.split_inclusive('\n').flat_map(|line| match line.split_at_checked(1) {
        Some((sign @ ("+" | "-" | " "), rest)) if !rest.trim().is_empty() => [sign, lost, rest],
        _ => [line, "", ""],
    });
    pieces.collect()
}
