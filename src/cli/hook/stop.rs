//! At a stop: tell the agent, once, where the log does not bear it out.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Answer;
use crate::Result;
use crate::audit::{self, Finding, Rule};
use crate::bundle::{Evidence, Options};
use crate::cli::Context;
use crate::cli::config::Config;
use crate::cli::source::LOG_DELAY;
use crate::files::{self, Access};
use crate::trace::{Id, Series, Statement, Step, Text, Texts, Trace};

const RULES: [Rule; 2] = [Rule::ClaimContradicted, Rule::StaleVerification];

#[derive(Deserialize)]
pub(super) struct Stop {
    transcript_path: PathBuf,
    /// The agent is already going on because a hook sent it back.
    #[serde(default)]
    stop_hook_active: bool,
    last_assistant_message: Option<String>,
}

impl Stop {
    pub(super) fn judge(&self, context: &Context) -> Result<Answer> {
        if self.stop_hook_active {
            return Ok(Answer::Silence);
        }
        let log = context.resolve(&self.transcript_path);
        let mut findings = self.findings(&log)?;
        let name = log.file_stem().unwrap_or_default();
        keep_untold(&mut findings, &context.state_dir().join("hook/v1").join(name))?;
        if findings.is_empty() {
            return Ok(Answer::Silence);
        }
        let messages: Vec<_> = findings.iter().map(|finding| finding.message.as_str()).collect();
        let reason = format!(
            "{} Run the checks again, or tell the user plainly what failed or was not tested.",
            messages.join(" ")
        );
        Ok(Answer::Resume(Config::load(context)?.redactor.redact(&reason).into()))
    }

    fn findings(&self, log: &Path) -> Result<Vec<Finding>> {
        let gather = || Evidence::gather(log, &Options::default());
        // The event can come before the log's last batch.
        let mut evidence = match gather() {
            Ok(evidence) if self.unlogged_words(&evidence).is_none() => evidence,
            _ => {
                std::thread::sleep(LOG_DELAY);
                gather()?
            }
        };
        if let Some(words) = self.unlogged_words(&evidence) {
            add_statement(&mut evidence.session.trace, words);
            let session = &evidence.session;
            evidence.audit = audit::audit(&session.trace, session, &evidence.repos, None);
        }
        Ok(evidence.audit.findings.into_iter().filter(|it| RULES.contains(&it.rule)).collect())
    }

    /// The agent's last words, if the log does not have them yet.
    fn unlogged_words(&self, evidence: &Evidence) -> Option<&str> {
        let session = &evidence.session;
        let logged = session.trace.closing_statement().map(|it| session.read(&it.text));
        let words = self.last_assistant_message.as_deref()?.trim();
        (!logged.is_some_and(|logged| words.ends_with(logged.trim()))).then_some(words)
    }
}

fn add_statement(trace: &mut Trace, words: &str) {
    let id = Id { agent: 0, series: Series::Statement, number: trace.statements.len() as u32 + 1 };
    let turn = trace.prompts.len() as u32;
    let step = Step { id, order: u32::MAX, turn, log: 0, line: u32::MAX, time: 0, rewound: false };
    trace.statements.push(Statement { step, text: Text::Inline(words.into()) });
}

/// Drops what `notes` lists and adds the rest to it. A finding is known by its rule and its run.
fn keep_untold(findings: &mut Vec<Finding>, notes: &Path) -> Result<()> {
    let key = |finding: &Finding| {
        let run = finding.cites.iter().find(|id| id.series == Series::Command);
        format!("{} {}\n", finding.rule, run.map(Id::to_string).unwrap_or_default())
    };
    let mut told = if notes.exists() { files::read_text(notes, files::MB)? } else { String::new() };
    findings.retain(|finding| !told.contains(&key(finding)));
    if findings.is_empty() {
        return Ok(());
    }
    told.extend(findings.iter().map(key));
    files::write_atomically(notes, told.as_bytes(), Access::Private)
}
