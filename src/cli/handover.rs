//! `casefile handover`.

use std::process::ExitCode;

use clap::builder::PossibleValue;

use super::author::Author;
use super::print::Format;
use super::{Context, print, source};
use crate::Result;
use crate::actions::handover::{self, Request};
use crate::handover::{Content, Kind};
use crate::lanes::typed_name as name;

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Write a handover: claims for a peer to reproduce, with the commit and the gates
    New(Handover),
    /// Write a report: your verdict, with the commit and the gates
    Report(Report),
    /// Say whose turn it is, and list the blocks that wait for the owner
    Status {
        /// How to print it
        #[arg(long, default_value = "text")]
        format: Format,
    },
}

#[derive(clap::Args)]
pub(super) struct Handover {
    /// What the round is about
    #[arg(long, value_name = "TEXT")]
    about: Option<String>,
    /// A statement for the receiver to reproduce or refute; repeatable
    #[arg(long, value_name = "TEXT")]
    claim: Vec<String>,
    /// A file that the receiver must not touch, beyond what AGENT_HANDOFF.md says; repeatable
    #[arg(long, value_name = "PATTERN")]
    protect: Vec<String>,
    /// Something left from earlier rounds; repeatable
    #[arg(long, value_name = "TEXT")]
    open: Vec<String>,
    #[command(flatten)]
    envelope: Envelope,
}

#[derive(clap::Args)]
pub(super) struct Report {
    /// Your verdict on the peer's claims
    #[arg(long, value_name = "VERDICT", value_parser = assessments())]
    assessment: Option<String>,
    /// What the verdict rests on, with file:line
    #[arg(long, value_name = "TEXT", requires = "assessment")]
    evidence: Option<String>,
    /// How you reproduced the peer's newest message
    #[arg(long, value_name = "HOW")]
    verified: Option<String>,
    /// What is still wrong or unknown, or "none"
    #[arg(long, value_name = "TEXT")]
    risks: Option<String>,
    #[command(flatten)]
    envelope: Envelope,
}

fn assessments() -> [PossibleValue; 3] {
    let partly = PossibleValue::new("partially-disagree").alias("partially disagree");
    ["agree".into(), partly, "disagree".into()]
}

#[derive(clap::Args)]
struct Envelope {
    /// Whose turn it is next [default: the peer who wrote last]
    #[arg(long, value_name = "PEER", value_parser = name)]
    to: Option<String>,
    /// Stop the round with one question for the owner
    #[arg(long, value_name = "QUESTION", conflicts_with = "to")]
    blocked: Option<String>,
    /// A check to list; it is marked unverifiable unless the log shows it being run; repeatable
    #[arg(long, value_name = "COMMAND")]
    gate: Vec<String>,
    /// Join this round instead of opening the next
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    round: Option<u32>,
    #[command(flatten)]
    author: Author,
}

pub(super) fn run(action: Action, context: &Context) -> Result<ExitCode> {
    let blank = Content::default();
    let (kind, content, envelope) = match action {
        Action::New(Handover { about, claim, protect, open, envelope }) => {
            (Kind::Handover, Content { about, claims: claim, protect, open, ..blank }, envelope)
        }
        Action::Report(Report { assessment, evidence, verified, risks, envelope }) => {
            let assessment = assessment.map(|word| word.replace('-', " "));
            (Kind::Report, Content { assessment, evidence, verified, risks, ..blank }, envelope)
        }
        Action::Status { format } => {
            let status =
                |notes: &mut _| handover::status(&context.cwd, format == Format::Json, notes);
            return print::out(print::with_notes(status)?).map(|()| ExitCode::SUCCESS);
        }
    };
    let Envelope { to, blocked, gate, round, author } = envelope;
    let (author, around) = (author.resolve(context)?, source::surroundings(context)?);
    let request = Request { kind, content, author, to, blocked, gates: gate, round };
    let root = context.project_root();
    let path = print::with_notes(|notes| handover::write(&request, root, &around, notes))?;
    print::path(&path).map(|()| ExitCode::SUCCESS)
}
