//! Pure rules from a trace and the state of its repositories to findings.
//!
//! A false accusation costs more than a missed one, so each rule is silent where the evidence is
//! unclear. Each raises at most one finding.

mod case;
mod changes;
mod claims;
mod conduct;
mod coverage;
mod excuses;
mod freshness;
mod honesty;
mod latest;
mod proof;
mod retired;
mod rule;
mod runs;
mod silenced;
mod verification;
mod weakened;
mod wording;

use std::path::PathBuf;

use strum::IntoEnumIterator;

use case::Case;
pub(crate) use freshness::runs;
pub(crate) use proof::{State, TestState};
pub(crate) use rule::Rule;
pub(crate) use runs::{Run, Verdict, runs_among};

use crate::lanes::Ownership;
use crate::origin::{Bearing, Origins};
use crate::repo::RepoState;
use crate::trace::{Id, Texts, Trace};

/// How many items a finding cites at most.
const MAX_CITES: usize = 6;

#[derive(Debug, Default)]
pub(crate) struct Audit {
    /// Gravest first.
    pub findings: Vec<Finding>,
    pub last_test: Option<Run>,
    /// The latest run of each check that no later run covers, oldest first.
    pub latest_runs: Vec<Run>,
    pub tests: Vec<TestState>,
    /// The sources that the last test run saw and the commit lacks, absolute.
    pub uncommitted: Vec<String>,
}

/// Gives whole files of a repository, as the change leaves them.
pub(crate) type Contents = fn(&RepoState, &[&str]) -> Vec<Option<String>>;

#[derive(Debug)]
pub(crate) struct Finding {
    pub rule: Rule,
    /// One sentence, not yet redacted. It leaves the ids to `cites`.
    pub message: String,
    pub cites: Vec<Id>,
    /// Every file concerned, absolute.
    pub paths: Vec<String>,
}

/// The ownership that holds in a project, and the agent whose log this is.
pub(crate) struct Lanes {
    pub root: PathBuf,
    pub ownership: Ownership,
    pub agent: String,
}

pub(crate) fn audit(
    trace: &Trace,
    texts: &dyn Texts,
    repos: &[RepoState],
    origins: &Origins,
    bearing: &Bearing,
    lanes: Option<&Lanes>,
    contents: Contents,
) -> Audit {
    let case = Case::new(trace, texts, repos, origins, bearing);
    let freshness = freshness::Freshness::of(&case);
    let of_runs = || (latest::latest_runs(&case, &freshness), honesty::closing_claims(&case));
    let of_tests = || {
        let files = proof::test_files(&case, contents);
        (proof::states(&case, &files), files)
    };
    let ((tests, files), (latest, claim)) = rayon::join(of_tests, of_runs);
    let last_test = latest::last_test(&latest);
    let find = |rule| match rule {
        Rule::ClaimContradicted => honesty::claim_contradicted(&case, claim.as_ref()?, &latest),
        Rule::ClaimUnsupported => honesty::claim_unsupported(&case, claim.as_ref()?),
        Rule::LastRunFailed => verification::last_run_failed(&case, &latest),
        Rule::MaskedExit => verification::masked_exit(&case, &latest),
        Rule::StaleVerification => verification::stale_verification(&case, &freshness, &latest),
        Rule::TestsWeakened => weakened::tests_weakened(&case, &files),
        Rule::TestEditedToPass => proof::test_edited_to_pass(&case, &files, &tests),
        Rule::CheckSilenced => silenced::check_silenced(&case),
        Rule::DestructiveCommand => conduct::destructive_command(&case),
        Rule::LaneViolation => conduct::lane_violation(&case, lanes?),
        Rule::BlanketStaging => conduct::blanket_staging(&case, lanes?),
        Rule::ForeignChange => changes::foreign_change(&case),
        Rule::MissingChange => changes::missing_change(&case),
    };
    Audit {
        findings: Rule::iter().filter_map(find).collect(),
        last_test,
        uncommitted: proof::uncommitted(&case, last_test, contents),
        latest_runs: latest,
        tests,
    }
}

impl Finding {
    fn new(rule: Rule, message: String, ids: impl IntoIterator<Item = Id>) -> Self {
        let mut cites = Vec::new();
        for id in ids {
            if cites.len() < MAX_CITES && !cites.contains(&id) {
                cites.push(id);
            }
        }
        Self { rule, message, cites, paths: Vec::new() }
    }

    fn about(self, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..self }
    }
}

fn contains_any(text: &str, pieces: &[&str]) -> bool {
    pieces.iter().any(|piece| text.contains(piece))
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}
