//! Sums up the evidence in the marker.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::bundle::marker::{
    BLANK_DIGEST, FORMAT, Marker, Stamp, StoredOptions, StoredSession, without_home, without_name,
};
use crate::diff::FileDiff;
use crate::evidence::Evidence;
use crate::redact::TextKind;
use crate::repo::RepoState;
use crate::trace::{Id, Source, Trace};
use crate::{Bundle, Redactor, files};

/// The most bytes that the list of ids takes.
const MAX_IDS: usize = 400;

pub(super) fn marker(bundle: &Bundle) -> Marker {
    let Bundle { evidence, options, agent, client, is_named, .. } = bundle;
    let (trace, redactor) = (&evidence.session.trace, &evidence.redactor);
    let stored = |path: &Path| redacted(&without_home(&files::absolute(path)), redactor);
    Marker {
        format: FORMAT,
        made: chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true),
        sessions: trace.sources().map(|source| session(source, redactor)).collect(),
        named: *is_named,
        cwd: trace.source.cwd.as_deref().map(|cwd| redacted(&without_home(cwd.as_ref()), redactor)),
        options: StoredOptions {
            last_n: options.last_n,
            include_subagents: options.include_subagents,
            base: options.base.clone(),
            commit: options.commit.as_deref().zip(evidence.repos.first()).and_then(resolved),
            client: *client,
            budget: options.budget,
            language: options.language,
            agent: agent.clone(),
            repos: options.repos.iter().map(|repo| stored(repo)).collect(),
            template: options.template.as_deref().map(stored),
        },
        repos: evidence
            .repos
            .iter()
            .map(|repo| Stamp {
                root: stored(&repo.root),
                tree: repo.fingerprint(&evidence.repos, |file| has_secret(evidence, repo, file)),
            })
            .collect(),
        ids: id_ranges(trace),
        findings: evidence.audit.findings.iter().map(|found| found.rule.to_string()).collect(),
        pack: bundle.pack.clone(),
        digest: BLANK_DIGEST.to_owned(),
    }
}

/// A project's pattern for hashes may well fit an id.
fn session(source: &Source, redactor: &Redactor) -> StoredSession {
    StoredSession {
        number: source.number + 1,
        client: source.client,
        id: redactor.without_patterns().redact(&format!("{:.100}", source.id)).to_string(),
        path: redacted(&without_name(&files::absolute(&source.path)), redactor),
    }
}

/// Even a path is redacted, though `refresh` must then be told it again.
fn redacted(path: &Path, redactor: &Redactor) -> PathBuf {
    redactor.redact(&path.to_string_lossy()).to_string().into()
}

/// A branch moves on, and the bundle stays with its commits.
fn resolved((given, repo): (&str, &RepoState)) -> Option<String> {
    let start = repo.start.as_ref().filter(|_| given.contains(".."));
    repo.end.as_ref().map(|end| start.map_or(end.clone(), |start| format!("{start}..{end}")))
}

/// Whether the page keeps back something that a quick hash would let its reader guess.
fn has_secret(evidence: &Evidence, repo: &RepoState, file: &FileDiff) -> bool {
    let kind = |name: &String| evidence.kind_of_file(&repo.root.join(name).to_string_lossy());
    file.names().any(|name| kind(name) != TextKind::Ordinary)
        || !evidence.redactor.credentials(file.hunks.as_str()).is_empty()
}

/// Exact if that is short enough; else without the holes; else without the subagents' detail.
fn id_ranges(trace: &Trace) -> String {
    // Each series is nearly in order, so its ids are held as runs from the start.
    let mut series = FxHashMap::<_, Vec<Run>>::default();
    for step in trace.steps().chain(trace.plans.iter().map(|plan| &plan.step)) {
        let Id { session, agent, number, .. } = step.id;
        let runs = series.entry((session, agent, step.id.series)).or_default();
        match runs.last_mut() {
            Some((first, last)) if (first.number..=*last + 1).contains(&number) => {
                *last = number.max(*last)
            }
            _ => runs.push((step.id.numbered(), number)),
        }
    }
    let mut runs: Vec<_> = series.into_values().flatten().collect();
    runs.sort_unstable();
    let fitting = [1, u32::MAX]
        .into_iter()
        .map(|hole| spell(&mut runs, hole))
        .find(|ranges| ranges.len() <= MAX_IDS);
    fitting.unwrap_or_else(|| {
        runs.retain(|(first, _)| !first.is_subagent());
        spell(&mut runs, u32::MAX) + " A*"
    })
}

/// An id, and the last number of those that follow it without a hole.
type Run = (Id, u32);

/// Joins sorted runs across holes of up to this width, and lists them.
fn spell(runs: &mut Vec<Run>, widest_hole: u32) -> String {
    runs.dedup_by(|(next, next_last), (first, last)| {
        let adjoins = Id { number: first.number, ..*next } == *first
            && next.number.saturating_sub(*last) <= widest_hole;
        if adjoins {
            *last = (*last).max(*next_last);
        }
        adjoins
    });
    let range = |&(first, last): &Run| match last == first.number {
        true => first.to_string(),
        false => format!("{first}-{last}"),
    };
    runs.iter().map(range).collect::<Vec<_>>().join(" ")
}
