//! Tells bundles from the work that they describe.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::comparison::Comparison;
use super::patch::Patch;
use super::{git, worktree};
use crate::Result;
use crate::client::{self, PROFILES};
use crate::diff::ChangeKind;
use crate::file_kind::{self, BUNDLE_MARK};
use crate::files::MB;

/// The changed files that are bundles or packs on each side on which they exist. So no document leaves the
/// review by being given a marker, or by being renamed.
pub(super) fn among(comparison: &Comparison, patches: &[Patch]) -> Result<BTreeSet<PathBuf>> {
    let may_be = |patch: &&Patch| {
        [&patch.path].into_iter().chain(&patch.renamed_from).all(|it| may_be_bundle(it))
    };
    let candidates: Vec<_> = patches.iter().filter(may_be).collect();
    let are_now =
        comparison.read_new(&candidates, |text, _| Ok(is_ours(&git::at_most(text, MB)?)))?;
    let (mut bundles, mut not) = (Vec::new(), Vec::new());
    for (patch, is_now) in candidates.into_iter().zip(are_now) {
        let is_bundle = is_now.unwrap_or(patch.change.kind == ChangeKind::Deleted);
        if is_bundle { &mut bundles } else { &mut not }.push(patch);
    }
    let old: Vec<_> = bundles.iter().filter_map(|patch| patch.blobs[0].as_deref()).collect();
    let mut were = comparison
        .git
        .read_blobs(&old, |text, _| Ok(is_ours(&git::at_most(text, MB)?)))?
        .into_iter();
    not.extend(
        bundles.extract_if(.., |patch| patch.blobs[0].is_some() && were.next() != Some(true)),
    );
    let mut always: BTreeSet<_> = bundles.into_iter().map(|patch| patch.path.clone()).collect();
    // A file that left the index but not the disk comes twice.
    for patch in not {
        always.remove(&patch.path);
    }
    Ok(always)
}

/// Neither a source file nor what an agent takes its instructions from can hide behind a marker.
pub(super) fn may_be_bundle(path: &Path) -> bool {
    let path = &file_kind::bundle_of_pack(path).unwrap_or_else(|| path.to_owned());
    let is_named = |name| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name));
    let mut folders = path.iter().filter_map(|part| part.to_str());
    let instructs = PROFILES.iter().any(|it| is_named(it.instruction_file))
        || is_named("SKILL.md")
        || folders.any(client::is_client_folder)
            && path.iter().any(|it| it == "commands" || it == "agents" || it == "rules");
    file_kind::is_markdown(path) && !instructs
}

/// The gate asks whether it is genuine.
fn is_ours(start: &[u8]) -> bool {
    file_kind::opens_like_pack(start) || has_marker(start)
}

/// Whether a text has a whole marker, with what every format has in common.
fn has_marker(text: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Common {
        format: u32,
        digest: String,
    }
    let text = git::text(text);
    let mut opening = text.trim_start_matches('\u{feff}').lines().take(20);
    let json = opening.find(|line| file_kind::is_marker_line(line));
    let json = json.and_then(|line| line.trim_end().strip_prefix(BUNDLE_MARK)?.strip_suffix("-->"));
    let marker = json.and_then(|json| serde_json::from_str(json).ok());
    marker.is_some_and(|Common { format, digest }| format > 0 && !digest.is_empty())
}

/// Whether a file is worth reading as a bundle.
pub(crate) fn is_bundle(file: &Path) -> bool {
    file_kind::is_markdown(file) && start_of(file).is_some_and(|start| opens_like_bundle(&start))
}

/// What a run leaves beside a bundle if it is killed while it replaces that.
pub(super) fn is_draft(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".casefile-"))
        && file.extension().is_none()
        && start_of(file).is_some_and(|start| {
            start.is_empty() || file_kind::opens_like_pack(&start) || opens_like_bundle(&start)
        })
}

fn start_of(file: &Path) -> Option<Vec<u8>> {
    worktree::head(file, 8192).ok().map(|(start, _)| start)
}

fn opens_like_bundle(start: &[u8]) -> bool {
    file_kind::opens_like_bundle(git::text(start).trim_start_matches('\u{feff}').lines())
}
