//! The marker line: what `refresh`, `show` and the gate need, as JSON in an HTML comment.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Evidence, Options};
use crate::Redactor;
use crate::repo::Fingerprint;
use crate::trace::{Client, Id, Trace};

/// The version of the bundle format, in the marker and in the JSON form.
pub(super) const FORMAT: u32 = 1;
const OPENER: &str = "<!-- casefile:";
/// The most bytes that the list of ids takes.
const MAX_IDS: usize = 400;

/// A stored format: fields may be added, with defaults, and none may change its meaning.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Meta {
    pub format: u32,
    /// When the evidence was gathered, in RFC 3339.
    pub made: String,
    pub client: Client,
    pub log: PathBuf,
    /// The folder in which the session started.
    pub cwd: Option<PathBuf>,
    pub options: Options,
    pub repos: Vec<Stamp>,
    /// The ids that exist, as ranges: `P1-3 C1-40 A1.C1-2`. `A*` stands for any subagent's.
    ids: String,
    /// The rules that were raised.
    pub findings: Vec<String>,
    /// Of the marker up to here and of the evidence. It must stay the last field.
    pub digest: String,
}

/// A repository, and the work in it as it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub root: PathBuf,
    pub tree: Fingerprint,
}

/// What stands in the marker until the page that it sums up is finished.
pub(super) const BLANK_DIGEST: &str = "00000000000000000000000000000000";

impl Meta {
    pub(super) fn of(evidence: &Evidence, options: &Options) -> Self {
        let trace = &evidence.session.trace;
        let stored = |path: &Path| stored_path(path, &options.redactor);
        let mut findings: Vec<_> =
            evidence.audit.findings.iter().map(|finding| finding.rule.name().to_owned()).collect();
        findings.dedup();
        Self {
            format: FORMAT,
            made: chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true),
            client: trace.source.client,
            log: trace.source.logs.first().map(|log| stored(&log.path)).unwrap_or_default(),
            cwd: trace
                .source
                .cwd
                .as_deref()
                .map(|cwd| options.redactor.redact(cwd).to_string().into()),
            options: Options {
                repos: options.repos.iter().map(|repo| stored(repo)).collect(),
                template: options.template.as_deref().map(stored),
                ..options.clone()
            },
            repos: evidence
                .repos
                .iter()
                .map(|repo| Stamp { root: stored(&repo.root), tree: repo.fingerprint.clone() })
                .collect(),
            ids: id_ranges(trace),
            findings,
            digest: BLANK_DIGEST.to_owned(),
        }
    }

    pub(super) fn to_line(&self) -> String {
        // Every path went through `stored_path`, so there is nothing that JSON could not hold.
        let json = serde_json::to_string(self).unwrap_or_default();
        format!("{OPENER} {} -->\n", json.replace('<', r"\u003c").replace('>', r"\u003e"))
    }

    /// Other comments may start with the same words.
    pub(super) fn is_marker(line: &str) -> bool {
        line.strip_prefix(OPENER).is_some_and(|rest| rest.trim_start().starts_with('{'))
    }

    /// Reads a marker line, or says what is wrong with it.
    pub(super) fn from_line(line: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let json = line.trim().trim_start_matches(OPENER).trim_end_matches("-->");
        let damaged = |error| format!("the casefile marker is damaged ({error})");
        match serde_json::from_str(json).map_err(damaged)? {
            Version { format: FORMAT } => serde_json::from_str(json).map_err(damaged),
            Version { format } => {
                Err(format!("the bundle has format {format}, which needs a newer casefile"))
            }
        }
    }

    pub(crate) fn has_id(&self, id: Id) -> bool {
        let holds = |range: &str| {
            let (first, last) = range.split_once('-').unwrap_or((range, ""));
            let Ok(first) = first.parse::<Id>() else { return range == "A*" && id.is_subagent() };
            (first..=Id { number: last.parse().unwrap_or(first.number), ..first }).contains(&id)
        };
        self.ids.split(' ').any(holds)
    }
}

pub(super) fn absolute(path: &Path) -> PathBuf {
    crate::files::normalise(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// Even a path is redacted, though `refresh` must then be told it again.
fn stored_path(path: &Path, redactor: &Redactor) -> PathBuf {
    redactor.redact(&absolute(path).to_string_lossy()).to_string().into()
}

/// Exact if that is short enough; else without the holes; else without the subagents' detail.
fn id_ranges(trace: &Trace) -> String {
    let mut ids: Vec<Id> = trace.steps().map(|step| step.id).collect();
    ids.sort();
    let spell = |ids: &[Id], widest_hole: u32| {
        let adjoins = |a: &Id, b: &Id| {
            (a.agent, a.series) == (b.agent, b.series) && b.number - a.number <= widest_hole
        };
        let range = |run: &[Id]| match run[run.len() - 1].number {
            last if last == run[0].number => run[0].to_string(),
            last => format!("{}-{last}", run[0]),
        };
        ids.chunk_by(adjoins).take(MAX_IDS).map(range).collect::<Vec<_>>().join(" ")
    };
    let fitting = [1, u32::MAX]
        .into_iter()
        .map(|hole| spell(&ids, hole))
        .find(|ranges| ranges.len() <= MAX_IDS);
    fitting.unwrap_or_else(|| {
        spell(&ids[..ids.partition_point(|id| !id.is_subagent())], u32::MAX) + " A*"
    })
}
