//! `casefile declare`: fills declaration fields without opening the file.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::Value;

use super::context::read_input;
use super::{Context, print};
use crate::actions::declare::{Answers, declare};
use crate::bundle::{FIELDS, FieldKind};
use crate::{Error, Result, files};

const INPUT_LIMIT: u64 = 4 * files::MB;

#[derive(clap::Args)]
#[command(
    after_help = "With no field given, standard input is read as a JSON object: its keys are the flags' names, \
its values strings or lists of strings. An answer may cite evidence, as in [C12]."
)]
pub(super) struct Args {
    /// The bundle to write in
    bundle: PathBuf,
    /// Rejected alternatives, and why; the gate insists on this one
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    rejected: Vec<String>,
    /// Why this framing, and this approach
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    why: Vec<String>,
    /// Unresolved questions
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    unresolved: Vec<String>,
    /// Where the reviewer should look hardest
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    focus: Vec<String>,
    /// What not to suggest again without new evidence
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    do_not_repeat: Vec<String>,
    /// What was verified, and what only assumed
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    confidence: Vec<String>,
    /// What you will do if no review comes
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    baseline: Vec<String>,
    /// The cheapest check that would prove you wrong
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    falsifier: Vec<String>,
    /// Commands that must pass
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    exit_criteria: Vec<String>,
    /// Let a finding stand as it now is, and tell the reviewer why; may be repeated
    #[arg(long, value_name = "RULE=REASON")]
    accept: Vec<String>,
    /// Replace earlier answers instead of adding to them
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let given = [
        args.rejected,
        args.why,
        args.unresolved,
        args.focus,
        args.do_not_repeat,
        args.confidence,
        args.baseline,
        args.falsifier,
        args.exit_criteria,
    ];
    let mut answers: Answers =
        FIELDS.iter().zip(given).filter(|(_, texts)| !texts.is_empty()).collect();
    let mut accept = args.accept;
    if answers.is_empty() && accept.is_empty() {
        (answers, accept) = from_standard_input()?;
    }
    let accepted = accept.iter().map(|given| match given.split_once('=') {
        Some((rule, reason)) => Ok((rule.trim().to_owned(), reason.to_owned())),
        None => Err(Error::new("--accept takes RULE=REASON")
            .with_hint("as in --accept 'last-run-failed=That test fails on main too.'")),
    });
    let (bundle, accepted) = (context.resolve(&args.bundle), accepted.collect::<Result<_>>()?);
    print::with_notes(|notes| {
        declare(&bundle, answers, accepted, args.force, &context.cwd, notes)
    })?;
    print::path(&bundle).map(|()| ExitCode::SUCCESS)
}

/// The answers, and the values of `accept`.
fn from_standard_input() -> Result<(Answers, Vec<String>)> {
    let keys = || FIELDS.map(|field| field.key).join(", ") + ", accept";
    let nothing = || {
        Error::new("nothing to declare").with_hint(format!(
            "give a flag, or a JSON object on standard input, for any of: {}",
            keys()
        ))
    };
    let (name, mut text) = (Path::new("standard input"), String::new());
    if !io::stdin().is_terminal() {
        let bytes = read_input("standard input", INPUT_LIMIT)?;
        text = io::read_to_string(&*bytes).map_err(|cause| Error::io("read", name, cause))?;
    }
    if text.trim().is_empty() {
        return Err(nothing());
    }
    let object: serde_json::Map<String, Value> = serde_json::from_str(&files::clean_text(&text))
        .map_err(|error| Error::at(name, error.line(), &error))?;
    let (mut answers, mut accept) = (Answers::new(), Vec::new());
    for (key, value) in object.into_iter().filter(|(_, value)| !value.is_null()) {
        let kind = FieldKind::named(&key);
        if kind.is_none() && !key.eq_ignore_ascii_case("accept") {
            let unknown = Error::new(format!("unknown field `{key}`"));
            return Err(unknown.with_hint(format!("use: {}", keys())));
        }
        let list = if value.is_array() { value } else { Value::Array(vec![value]) };
        let texts = serde_json::from_value(list)
            .map_err(|_| Error::new(format!("`{key}` must be a string or a list of strings")))?;
        match kind {
            Some(kind) => answers.push((kind, texts)),
            None => accept.extend(texts),
        }
    }
    if answers.is_empty() && accept.is_empty() { Err(nothing()) } else { Ok((answers, accept)) }
}
