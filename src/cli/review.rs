//! `casefile review`.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::print::Format;
use super::{Context, REFUSED, agent_args, board, make, print};
use crate::actions::review::{self, Gated, Order};
use crate::relay::review::{Answer, Report, Verdict};
use crate::{Error, Result, check};

/// Set for a reviewer, so that casefile can refuse to start a review from inside one.
const REVIEWER_VARIABLE: &str = "CASEFILE_REVIEWER";
/// The reviewer could not run, or gave no verdict.
const NO_VERDICT: u8 = 3;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The bundle, with its declaration filled in [default: this project's newest]
    bundle: Option<PathBuf>,
    /// The reviewer [default: that of the open review, else an installed client that wrote none of the change]
    #[arg(long, value_name = "AGENT")]
    to: Option<String>,
    /// Answer a finding of an earlier round, as in "F1=Fixed, with a test"
    #[arg(long, value_name = "ID=TEXT", value_parser = |text: &str| answer(text, false))]
    answer: Vec<Answer>,
    /// Reject a finding for good, and say why
    #[arg(long, value_name = "ID=REASON", value_parser = |text: &str| answer(text, true))]
    dismiss: Vec<Answer>,
    /// Start a new review even if one of this bundle or log is open
    #[arg(long, conflicts_with_all = ["answer", "dismiss", "item"])]
    new: bool,
    /// Continue the review that is this item on the board
    #[arg(long, value_name = "ID", conflicts_with = "to")]
    item: Option<String>,
    /// Write the verdict into the bundle, tied to the code that was reviewed
    #[arg(long)]
    record: bool,
    /// How to print the verdict
    #[arg(long, default_value = "text")]
    format: Format,
    /// The board's folder [default: $CONSULT_ROOT, else ~/.consult-cli]
    #[arg(long, value_name = "PATH")]
    root: Option<PathBuf>,
    #[command(flatten)]
    agent_args: agent_args::AgentArgs,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode> {
    if context.var(REVIEWER_VARIABLE).is_some() {
        let error = Error::new("a reviewer cannot start a review");
        return Err(error.with_hint("give your own verdict; `blocked` if you cannot judge"));
    }
    let path = match &args.bundle {
        Some(path) => context.resolve(path),
        None => {
            let folder = make::default_folder(context);
            let newest = review::newest_bundle(&folder, context.project_root(), &context.cwd)?;
            print::remark(format!("bundle: {}", newest.display()));
            newest
        }
    };
    let gated = Gated::open(&path, &context.cwd)?;
    print::redact_with(gated.redactor.clone());
    if !gated.passes() {
        let report =
            if args.format == Format::Json { check::report::json } else { check::report::text };
        print::out(report(&gated.diagnostics))?;
        print::remark("the bundle failed the gate, so no reviewer was started");
        return Ok(ExitCode::from(REFUSED));
    }
    check::report::text(&gated.diagnostics).lines().for_each(print::remark);

    let mut host = args.agent_args.host(context, &gated.redactor);
    host.env.push((REVIEWER_VARIABLE.to_owned(), "1".to_owned()));
    let order = Order {
        to: args.to,
        item: args.item,
        new: args.new,
        answers: [args.answer, args.dismiss].concat(),
        board: board::open(args.root.as_deref(), context),
        roster: args.agent_args.roster(context)?,
        search_path: agent_args::search_path(context),
        executable: agent_args::executable()?,
    };
    let report = gated.review(&order, &context.cwd, &host)?;
    // The author is told the verdict even if the bundle cannot be written.
    let recorded = if args.record { gated.record(&report) } else { Ok(()) };
    let code = announce(&report, gated.baseline(), args.format)?;
    recorded.map(|()| code)
}

fn answer(typed: &str, dismissed: bool) -> Result<Answer, &'static str> {
    let parts = typed.split_once(['=', ':']).map(|(id, text)| (id.trim(), text.trim()));
    let (id, text) =
        parts.filter(|(_, text)| !text.is_empty()).ok_or("expected an id, `=` and a text")?;
    Ok(Answer { finding: id.to_uppercase(), text: text.to_owned(), dismissed })
}

fn announce(report: &Report, baseline: Option<String>, format: Format) -> Result<ExitCode> {
    let mut text = report.to_text();
    let mut json = json!(report);
    (json["format"], json["baseline"]) = (json!(1), json!(null));
    if report.verdict.is_none() && !report.is_stale {
        let plan = baseline.as_deref().unwrap_or("(the author gave none)");
        text += &format!("\n\nWithout-review baseline:\n{plan}");
        json["baseline"] = json!(baseline);
    }
    print::out(if format == Format::Json { format!("{json:#}\n") } else { text + "\n" })?;
    print::remark(format!("recorded as board item {}", report.item_id));
    let next = match report.verdict {
        Some(Verdict::Approve) => return Ok(ExitCode::SUCCESS),
        Some(Verdict::Blocked) => {
            "get the evidence or the decision that is missing, then review again"
        }
        Some(Verdict::Changes) => {
            "mend, `casefile refresh`, then review again with --answer or --dismiss"
        }
        None if report.is_stale => "`casefile refresh`, then review again",
        None => return Ok(ExitCode::from(NO_VERDICT)),
    };
    print::remark(format!("next: {next}"));
    Ok(ExitCode::from(REFUSED))
}
