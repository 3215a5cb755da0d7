//! Fills the template with the sections, within the budget, and seals the page.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use minijinja::{Environment, UndefinedBehavior};

use super::budget::{self, GENEROUS};
use super::marker::marker;
use super::plan::Plan;
use super::{glance, sections, timeline};
use crate::bundle::marker::BLANK_DIGEST;
use crate::bundle::read::boilerplate::BUILT_IN;
use crate::bundle::select::{Limits, Paths, Selection, UnshownTexts};
use crate::bundle::{Bundle, Document, Options, REJECTED, Written};
use crate::{Error, Language, Result, files, redact};

/// Keeps `markdownlint --fix` from rewriting quoted commands and outputs.
const HANDS_OFF: &str = "<!-- markdownlint-disable -->\n";
const BYTES_PER_TOKEN: usize = 4;
/// About the least that a page spends on an item worth showing.
const BYTES_PER_ITEM: usize = 200;
/// Bounds the work that a user's template may do.
const FUEL: u64 = 100_000;

pub(super) fn write(bundle: &Bundle, unshown: &UnshownTexts) -> Result<Written> {
    let Bundle { evidence, options, .. } = bundle;
    let budget = if options.budget == 0 {
        usize::MAX
    } else {
        options.budget.saturating_mul(BYTES_PER_TOKEN)
    };
    let limits = Limits {
        items: (budget / BYTES_PER_ITEM).max(64),
        text: budget,
        output: GENEROUS,
        is_page: true,
    };
    let select = || Selection::of(evidence, options, limits, Paths::relative(evidence), unshown);
    let (selection, marker) = rayon::join(select, || marker(bundle).to_line() + HANDS_OFF);
    let source = template_source(options)?;
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_fuel(Some(FUEL));
    let template =
        environment.template_from_str(&source).map_err(|error| template_error(options, &error))?;

    let usual = Options::DEFAULT_BUDGET * BYTES_PER_TOKEN;
    let extra = if budget == usize::MAX { budget } else { budget.saturating_sub(usual) };
    let render = |room| {
        let plan = budget::plan(&selection, options.language, room, extra);
        let page = template.render(context(&selection, &plan, options.language));
        Ok((page.map_err(|error| template_error(options, &error))?, plan.is_cramped))
    };
    let mut page = fit(budget, marker.len(), render)?;
    // Texts are redacted one by one, but a neighbour on the page can make one read as a secret.
    let mut limit = budget;
    let seal = |page: &str| seal(with_marker(page, &marker), options);
    let text = loop {
        let (left, sealed) = rayon::join(|| evidence.redactor.credentials(&page), || seal(&page));
        if left.is_empty() {
            break sealed;
        }
        page = evidence.redactor.redact(&page).into();
        let Some(excess @ 1..) = (page.len() + marker.len() + 1).checked_sub(budget) else {
            break seal(&page);
        };
        limit = limit.saturating_sub(excess + limit / 32);
        page = fit(limit, marker.len(), render)?;
    };
    Ok(Written { text: text?, remarks: glance::remarks(&selection) })
}

/// A full page within `budget`, which leaves so many bytes for the `marker`. A plan only estimates,
/// so each page is measured. `render` also tells whether more room would show more.
fn fit(
    budget: usize,
    marker: usize,
    render: impl Fn(usize) -> Result<(String, bool)>,
) -> Result<String> {
    /// About what the built-in template takes.
    const FIXED: usize = 2600;
    const TRIES_TO_FILL: u32 = 3;
    let (mut room, mut fitting, mut tries) = (budget.saturating_sub(FIXED + marker), None, 0);
    loop {
        let (page, is_cramped) = render(room)?;
        tries += 1;
        // The last byte is the line end that a template may lack.
        let length = page.len() + marker + 1;
        match (budget.checked_sub(length), fitting) {
            (Some(slack), _) if !is_cramped || slack < budget / 16 || tries >= TRIES_TO_FILL => {
                return Ok(page);
            }
            (Some(slack), _) => (room, fitting) = (room.saturating_add(slack / 4 * 3), Some(page)),
            (None, Some(page)) => return Ok(page),
            (None, None) if room == 0 => {
                let least = length.div_ceil(BYTES_PER_TOKEN);
                let message = format!(
                    "the budget is too small: the headings and findings alone take {least} tokens"
                );
                return Err(Error::new(message).with_hint("raise --budget, or give 0 for no bound"));
            }
            (None, None) => {
                let excess = (length - budget).min(room / 2);
                (room, fitting) = (room.saturating_sub(excess + (32 << tries.min(24))), None);
            }
        }
    }
}

fn context(
    selection: &Selection,
    plan: &Plan,
    language: Language,
) -> BTreeMap<&'static str, String> {
    let mut context = BTreeMap::from([
        ("source", glance::source(selection)),
        ("goal", sections::goal(selection, plan, language)),
        ("tests", sections::tests(selection, plan, language)),
        ("examined", sections::examined(selection, plan, language)),
        ("external", sections::external(selection, plan, language)),
        ("commands", timeline::write(selection, plan, language)),
        ("changed", sections::changed(selection, plan, language)),
        ("diff", sections::diff(selection, plan, language)),
        ("state", sections::state(selection, plan, language)),
        ("anchors", sections::anchors(selection, plan, language)),
        ("statements", sections::statements(selection, plan, language)),
        ("hints", sections::hints(selection, language)),
        ("logs", sections::logs(selection, language)),
    ]);
    let masked = redact::count_masked(&context.values().map(String::as_str).collect::<String>());
    context.insert("glance", glance::write(selection, plan, masked, language));
    context.values_mut().for_each(|text| text.truncate(text.trim_end().len()));
    context
}

fn template_source(options: &Options) -> Result<Cow<'static, str>> {
    Ok(match &options.template {
        Some(path) => files::read_text(path, files::MB)?.into(),
        None => options.language.pick(BUILT_IN).into(),
    })
}

fn template_path(options: &Options) -> &Path {
    options.template.as_deref().unwrap_or(Path::new("the built-in template"))
}

fn template_error(options: &Options, error: &minijinja::Error) -> Error {
    let detail = error.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
    Error::at(template_path(options), error.line().unwrap_or(1), format!("{}{detail}", error.kind())).with_hint(
        "a template may use source, glance, goal, tests, examined, external, commands, changed, diff, state, anchors, statements, hints and logs",
    )
}

/// The marker goes below the title, if there is one.
fn with_marker(page: &str, marker: &str) -> String {
    let title = page
        .split_inclusive('\n')
        .next()
        .filter(|line| line.starts_with("# ") && line.ends_with('\n'))
        .unwrap_or_default();
    [title, marker, page[title.len()..].trim_end(), "\n"].concat()
}

fn seal(page: String, options: &Options) -> Result<String> {
    let document = Document::parse(template_path(options), page)?
        .filter(|document| document.field(REJECTED).is_some());
    let document = document.ok_or_else(|| {
        let message = format!(
            "{} makes a page that the gate could not read",
            template_path(options).display()
        );
        Error::new(message).with_hint(
            "it needs the headings `## Caller Declaration` and `### rejected alternatives + why`",
        )
    })?;
    let digest = |digest: &str| format!(r#""digest":"{digest}""#);
    Ok(document.text.replacen(&digest(BLANK_DIGEST), &digest(&document.evidence_digest()), 1))
}
