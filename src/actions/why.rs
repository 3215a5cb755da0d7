//! Leads from a line to the prompt behind it, and on to the line's earlier versions.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::path::Path;

use super::Surroundings;
use crate::bundle::{self, Document, FiledBundle, LineStory, Stamp};
use crate::client::{Address, Client};
use crate::evidence::{Evidence, Request, Start};
use crate::origin::Span;
use crate::repo::{self, Repo, Version};
use crate::wording::counted;
use crate::{Error, Result, files};

/// How many commits are looked into. Each takes a search of the logs.
const COMMIT_LIMIT: usize = 12;

pub(crate) struct Answer {
    pub text: String,
    /// Whether a log or a bundle explains any of the lines as they now stand.
    pub is_explained: bool,
}

pub(crate) fn why(
    file: &Path,
    lines: RangeInclusive<u32>,
    client: Option<Client>,
    around: &Surroundings,
    notes: &mut Vec<String>,
) -> Result<Answer> {
    let hint = "give a file of a git repository and a line of it, as in src/cart.py:12";
    let bytes = files::read_bytes(file, 64 * files::MB).map_err(|error| error.with_hint(hint))?;
    let count = bytes.split_inclusive(|&byte| byte == b'\n').count();
    if *lines.end() as usize > count {
        return Err(Error::new(format!("{} has only {}", file.display(), counted(count, "line")))
            .with_hint(hint));
    }
    let real = files::real_path(file);
    let root = repo::root_of(&real).ok_or_else(|| {
        Error::new(format!("{} is in no git repository", file.display())).with_hint(hint)
    })?;
    let (repo, path) =
        (Repo::open(&root)?, real.strip_prefix(&root).unwrap_or(&real).to_string_lossy());

    let mut answer = Answer { text: String::new(), is_explained: false };
    let mut open: VecDeque<_> =
        repo.blame(None, &path, lines)?.into_iter().map(|it| (it, true)).collect();
    for _ in 0..COMMIT_LIMIT {
        let Some((Version { commit, path, .. }, is_current)) = open.front().cloned() else { break };
        let is_alike = |(it, now): &(Version, bool)| {
            (&it.commit, &it.path, *now) == (&commit, &path, is_current)
        };
        let lines: Vec<_> = open.iter().filter(|it| is_alike(it)).map(|(it, _)| it.line).collect();
        open.retain(|it| !is_alike(it));
        let request = Request {
            repos: vec![root.clone()],
            commit: commit.clone(),
            history: Some(&around.stores),
            client,
            ..around.request_for(&Address::default())
        };
        let evidence = Evidence::gather(Start::Logs(Vec::new()), &request)?;
        notes.retain(|note| !evidence.notes.contains(note));
        notes.extend_from_slice(&evidence.notes);
        let filed = filed_bundles(&repo, &evidence, &path, &lines)?;
        let LineStory { text, is_explained } =
            bundle::line_story(&evidence, &path, &lines, is_current, &filed)?;
        answer.text += &(if answer.text.is_empty() { text } else { format!("\n{text}") });
        answer.is_explained |= is_explained && is_current;

        let state = &evidence.repos[0];
        let (Some(file), Some(start)) =
            (state.files.iter().find(|it| it.path == path), &state.start)
        else {
            continue;
        };
        let old_name = file.names().last().unwrap_or(&path);
        let earlier: Vec<_> = lines
            .iter()
            .filter_map(|&line| Some(file.hunks.replaced_by(line)?.old_number))
            .collect();
        if let (Some(&first), Some(&last)) = (earlier.iter().min(), earlier.iter().max()) {
            let versions = (first..).zip(repo.blame(Some(start), old_name, first..=last)?);
            open.extend(
                versions.filter(|(line, _)| earlier.contains(line)).map(|(_, it)| (it, false)),
            );
        }
    }
    if !open.is_empty() {
        notes
            .push(format!("note: stopped after {COMMIT_LIMIT} commits; `git log -L` has the rest"));
    }
    Ok(answer)
}

/// The committed bundles that may be about `lines` of a commit, unless the logs explain them all.
fn filed_bundles(
    repo: &Repo,
    evidence: &Evidence,
    path: &str,
    lines: &[u32],
) -> Result<Vec<FiledBundle>> {
    let change = &evidence.repos[0];
    let is_open = |span: &Span| {
        span.by.is_none() && lines.iter().any(|it| (span.from..=span.to).contains(it))
    };
    let mut files = change.files.iter().zip(&evidence.origins.0[0]);
    let file = files.find(|(file, origins)| file.path == path && origins.spans.iter().any(is_open));
    let (Some((file, _)), Some(commit)) = (file, &change.end) else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for filed in repo.filed_bundles(change, path)? {
        let document = Document::parse(Path::new(&filed.name), filed.text).ok().flatten();
        let Some(document) = document.filter(Document::evidence_is_intact) else { continue };
        for Stamp { tree, .. } in &document.own_marker()?.repos {
            if repo.may_be_part(commit, path, tree, filed.came_with)? {
                found.push(FiledBundle::new(&document, tree, filed.came_with, change, file));
            }
        }
    }
    Ok(found)
}
