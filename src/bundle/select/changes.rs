//! The changed files, from git and from the log, as one list with their diffs and anchors.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::excerpt::Key;
use super::paths::{Paths, in_repo};
use super::raw_texts::RawTexts;
use super::reasons::Reasons;
use super::scope::{Limits, Scope};
use super::selection::{Changes, EditMark, File, FileState, Rank, RepoRow};
use crate::client;
use crate::diff::{ChangeKind, FileDiff, Hunks};
use crate::evidence::Evidence;
use crate::file_kind::{self, is_generated};
use crate::origin::{FileOrigins, Mention};
use crate::redact::TextKind::Ordinary;
use crate::repo::RepoState;
use crate::shell::paths::{self, within};
use crate::trace::{Change, Edit, Series, Step};

/// How much of the diffs is redacted, as a multiple of what one text may keep.
const DIFF_SLACK: usize = 16;

pub(crate) fn choose<'a>(
    evidence: &'a Evidence,
    scope: Scope,
    limits: Limits,
    paths: &Paths,
    raw: &mut RawTexts<'a>,
) -> Changes {
    let (mut files, mut by_path, mut diffs) = (Vec::new(), FxHashMap::default(), Vec::new());
    let mut reasons = Reasons::new(&evidence.session.trace);
    for (index, repo) in evidence.repos.iter().enumerate() {
        for (diff, origins) in repo.files.iter().zip(&evidence.origins.0[index]) {
            let mut file = diffed_file(evidence, index, diff, origins, paths, raw);
            if limits.is_page && files.len() < limits.items {
                file.reasons = reasons.of(origins, raw);
            }
            by_path.insert(in_repo(repo, &diff.path), files.len());
            diffs.push((files.len(), diff));
            files.push(file);
        }
    }

    let in_scope = edits_in_scope(evidence, scope, limits);
    let mut by_logged_path = FxHashMap::default();
    let mut edits = Vec::with_capacity(in_scope.len());
    for (position, &edit) in in_scope.iter().enumerate() {
        let Edit { step: step @ Step { order, id, line, rewound, .. }, change, .. } = *edit;
        let index = *by_logged_path.entry(&*edit.path).or_insert_with(|| {
            *by_path.entry(paths.real(&edit.path).into_owned()).or_insert_with_key(|real| {
                files.push(logged_file(evidence, edit, real, raw.name(paths.label(&edit.path))));
                files.len() - 1
            })
        });
        let file = &mut files[index];
        if file.ids.last() != Some(&id) {
            file.ids.push(id);
        }
        if file.repo.is_none() {
            file.state = match (file.state, change) {
                (_, Change::Deleted) => FileState::Deleted,
                (FileState::Deleted, _) => FileState::Modified,
                (state, _) => state,
            };
            if in_scope.len() - position <= limits.items / 2 && is_rebuilt(evidence, edit) {
                let kind = evidence.kind_of_file(&edit.path);
                file.hunks.push(raw.add(&edit.hunks, kind, limits.text));
            }
        }
        let bears = evidence.bearing.bears(&step);
        edits.push(EditMark { order, id, line, file: index, change, rewound, bears });
    }

    // Where not all diffs are kept, the small ones that the agent wrote come first.
    diffs.sort_by_key(|&(index, diff)| {
        let File { rank, ids, .. } = &files[index];
        (*rank == Rank::Generated, ids.is_empty(), diff.hunks.as_str().len())
    });
    let mut room = limits.text.saturating_mul(DIFF_SLACK).saturating_add(4 << 20);
    for (index, diff) in diffs.into_iter().take(limits.items.saturating_mul(2)) {
        let hunks = diff.hunks.as_str();
        files[index].hunks.push(raw.add(hunks, evidence.kind_of_file(&diff.path), limits.text));
        let Some(left) = room.checked_sub(hunks.len()) else { break };
        room = left;
    }

    let repos = evidence.repos.iter().map(|repo| repo_row(repo, limits, raw)).collect();
    let steps = evidence.origins.files().flat_map(|file| &file.spans).filter_map(|span| span.by);
    let prompt_of = |(_, step): (_, Step)| {
        Some((step.id, evidence.session.trace.prompt_before(&step)?.step.id))
    };
    Changes { repos, files, edits, prompt_of: steps.filter_map(prompt_of).collect() }
}

fn edits_in_scope<'a>(evidence: &'a Evidence, scope: Scope, limits: Limits) -> Vec<&'a Edit> {
    let is_cited = |id| evidence.audit.findings.iter().any(|it| it.cites.contains(&id));
    let mut asides = FxHashMap::default();
    let mut is_aside =
        |edit: &'a Edit| *asides.entry(&*edit.path).or_insert_with(|| is_aside(evidence, edit));
    let is_wanted = |edit: &&'a Edit| match limits.is_page {
        true => scope.holds_edit(&edit.step) && !is_aside(edit) || is_cited(edit.step.id),
        false => scope.holds_edit(&edit.step),
    };
    evidence.session.trace.edits.iter().filter(is_wanted).collect()
}

/// A file of the diff of the repository at this index.
fn diffed_file(
    evidence: &Evidence,
    repo: usize,
    diff: &FileDiff,
    origins: &FileOrigins,
    paths: &Paths,
    raw: &mut RawTexts,
) -> File {
    let mut name = |path| raw.name(paths.label(&in_repo(&evidence.repos[repo], path)));
    let state = match &diff.kind {
        ChangeKind::Added => FileState::Added,
        ChangeKind::Untracked => FileState::Untracked,
        ChangeKind::Modified => FileState::Modified,
        ChangeKind::Deleted => FileState::Deleted,
        ChangeKind::Renamed { from } => FileState::Renamed { from: name(from) },
    };
    let is_by_tool = origins.steps.iter().any(|step| step.id.series == Series::Edit);
    File {
        label: name(&diff.path),
        repo: Some(repo),
        state,
        added: diff.added,
        removed: diff.removed,
        hunks: Vec::new(),
        ids: Vec::new(),
        rank: rank(&diff.path, is_generated(&diff.path, &diff.hunks) && !is_by_tool),
        spans: origins.spans.clone(),
        reasons: Vec::new(),
        is_mentioned: origins.mention != Mention::None,
    }
}

/// A file that the log edits and no diff has.
fn logged_file(evidence: &Evidence, edit: &Edit, real: &str, label: Key) -> File {
    let repo = evidence.repos.iter().position(|repo| repo.holds(real));
    let state = match (repo, edit.change) {
        (Some(index), Change::Deleted) if was_renamed(&evidence.repos[index], real) => {
            FileState::MovedAway
        }
        (Some(_), _) => FileState::NotInDiff,
        (None, Change::Created) => FileState::Added,
        (None, _) => FileState::Modified,
    };
    File {
        label,
        repo,
        state,
        added: 0,
        removed: 0,
        hunks: Vec::new(),
        ids: Vec::new(),
        rank: rank(paths::name(real), is_generated(real, &Hunks::default())),
        spans: Vec::new(),
        reasons: Vec::new(),
        is_mentioned: true,
    }
}

fn rank(path: &str, is_generated: bool) -> Rank {
    match is_generated {
        true => Rank::Generated,
        false if file_kind::is_test(path) => Rank::Test,
        false => Rank::Source,
    }
}

/// The client's own plans and memories, and scratch files, are no part of a repository's change.
fn is_aside(evidence: &Evidence, edit: &Edit) -> bool {
    let cwd = evidence.session.trace.source.cwd.as_deref().unwrap_or("/");
    !evidence.repos.is_empty()
        && within(cwd, &edit.path).is_none()
        && !evidence.repos.iter().any(|repo| repo.holds(&edit.path))
        && (file_kind::is_temporary(&edit.path)
            || edit.path.split('/').any(client::is_client_folder))
}

fn was_renamed(repo: &RepoState, path: &str) -> bool {
    let inside = Path::new(path).strip_prefix(&repo.root);
    repo.files.iter().any(
        |file| matches!(&file.kind, ChangeKind::Renamed { from } if inside == Ok(Path::new(from))),
    )
}

/// Beside a real diff, scratch files outside the session's folder are listed and no more.
fn is_rebuilt(evidence: &Evidence, edit: &Edit) -> bool {
    let cwd = evidence.session.trace.source.cwd.as_deref().unwrap_or_default();
    edit.hunks.size_in_log() > 0 && (evidence.repos.is_empty() || within(cwd, &edit.path).is_some())
}

fn repo_row<'a>(repo: &'a RepoState, limits: Limits, raw: &mut RawTexts<'a>) -> RepoRow {
    let commits =
        repo.commits.iter().rev().map(|commit| format!("{:.10} {}\n", commit.hash, commit.subject));
    let mut lines = |text: String| raw.add(text, Ordinary, limits.text);
    let (status, commits) = (lines(repo.status.join("\n")), lines(commits.collect()));
    RepoRow {
        root: raw.name(repo.root.display().to_string()),
        branch: repo.branch.as_deref().map(|branch| raw.name(branch)),
        head: repo.head.clone(),
        start: repo.start.clone(),
        end: repo.end.clone(),
        upstream: repo
            .upstream
            .as_ref()
            .map(|upstream| (raw.name(&*upstream.name), upstream.ahead, upstream.behind)),
        remote: repo.remote.as_deref().map(|url| raw.name(url)),
        dirty: repo.status.len(),
        status,
        others: repo.others.iter().map(|commit| commit.hash.clone()).collect(),
        commit_count: repo.commits.len(),
        commits,
        remarks: repo.remarks.iter().map(|remark| raw.name(&**remark)).collect(),
    }
}
