//! At a stop: tell the agent, once, of claims that its log contradicts and tests that it never ran.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{Answer, Place};
use crate::Result;
use crate::audit::{Finding, Rule, State, TestState};
use crate::client::Address;
use crate::evidence::{Evidence, Request};
use crate::files::{self, Access};
use crate::handover::capped;
use crate::trace::{Id, Series};

const RULES: [Rule; 2] = [Rule::ClaimContradicted, Rule::StaleVerification];
const TESTS_NAMED: usize = 5;

#[derive(Deserialize)]
pub(super) struct Stop {
    /// A session that keeps no log has none.
    transcript_path: Option<PathBuf>,
    /// The agent is already going on because a hook sent it back.
    #[serde(default)]
    stop_hook_active: bool,
    last_assistant_message: Option<String>,
}

impl Stop {
    pub(super) fn judge(&self, place: &Place) -> Result<Answer> {
        let Some(log) = self.transcript_path.as_ref().filter(|_| !self.stop_hook_active) else {
            return Ok(Answer::Silence);
        };
        let log = place.resolve(log);
        let request = Request {
            home: place.home.canonicalize().ok(),
            cwd: Some(place.cwd.clone()),
            last_words: self.last_assistant_message.clone(),
            ..Request::default()
        };
        let Evidence { audit, redactor, .. } = Evidence::gather(Address::of_file(&log), &request)?;
        let notes = &place.state_dir.join("hook/v1").join(log.file_stem().unwrap_or_default());
        let told = if notes.exists() { files::read_text(notes, files::MB)? } else { String::new() };
        let known: HashSet<_> = told.split_inclusive('\n').collect();
        let (mut findings, mut tests) = (audit.findings, audit.tests);
        findings.retain(|it| RULES.contains(&it.rule) && !known.contains(&*finding_key(it)));
        tests.retain(|it| it.state == State::NotRun && !known.contains(&*test_key(it)));
        if findings.is_empty() && tests.is_empty() {
            return Ok(Answer::Silence);
        }
        let news = findings.iter().map(finding_key).chain(tests.iter().map(test_key));
        files::write_atomically(
            notes,
            (told + &String::from_iter(news)).as_bytes(),
            Access::Private,
        )?;

        let mut sentences: Vec<_> = findings.into_iter().map(|finding| finding.message).collect();
        if !tests.is_empty() {
            let names = capped(tests.iter().map(|test| format!("`{}`", test.name)), TESTS_NAMED);
            sentences
                .push(format!("By the log, you have not run {} as now written.", names.join(", ")));
        }
        let reason = format!(
            "{} Run the checks, or tell the user plainly what failed or was not tested.",
            sentences.join(" ")
        );
        Ok(Answer::Resume(redactor.redact(&reason).into()))
    }
}

/// Its line in the notes. A finding is known by its rule and its run.
fn finding_key(finding: &Finding) -> String {
    let run = finding.cites.iter().find(|id| id.series == Series::Command);
    format!("{} {}\n", finding.rule, run.map(Id::to_string).unwrap_or_default())
}

fn test_key(TestState { path, name, state, .. }: &TestState) -> String {
    format!("{state} {:x}\n", xxh3_64(format!("{path}\0{name}").as_bytes()))
}
