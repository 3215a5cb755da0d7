//! Fills the template with the sections, within the budget, and seals the page.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use minijinja::{Environment, UndefinedBehavior};

use super::budget::{GENEROUS, Plan};
use super::changes::Paths;
use super::fields::REJECTED;
use super::material::{Limits, Material};
use super::meta::{BLANK_DIGEST, Meta};
use super::{Document, Evidence, Options, Written, glance, sections, timeline};
use crate::{Error, Language, Result, files, redact};

pub(super) const BUILT_IN: [&str; 2] =
    [include_str!("../../templates/bundle.en.md"), include_str!("../../templates/bundle.zh.md")];
const BYTES_PER_TOKEN: usize = 4;
/// About the least that a page spends on an item worth showing.
const BYTES_PER_ITEM: usize = 200;
/// Bounds the work that a user's template may do.
const FUEL: u64 = 100_000;

pub(super) fn write(evidence: &Evidence, options: &Options) -> Result<Written> {
    let budget = if options.budget == 0 {
        usize::MAX
    } else {
        options.budget.saturating_mul(BYTES_PER_TOKEN)
    };
    let limits =
        Limits { items: (budget / BYTES_PER_ITEM).max(64), text: budget, output: GENEROUS };
    let material = Material::of(evidence, options, limits, Paths::relative(evidence));
    let source = template_source(options)?;
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_fuel(Some(FUEL));
    let template =
        environment.template_from_str(&source).map_err(|error| template_error(options, &error))?;
    let marker = Meta::of(evidence, options).to_line();

    let render = |room| {
        let plan = Plan::within(&material, options.language, room);
        let page = template
            .render(context(&material, &plan, options.language))
            .map_err(|error| template_error(options, &error))?;
        Ok(with_marker(&page, &marker))
    };
    let text = seal(fit(budget, render, |page| masked_again(page, options))?, options)?;
    Ok(Written { text, remarks: glance::remarks(&material) })
}

/// The fullest page within `budget`. A plan only estimates, so each page is measured.
fn fit(
    budget: usize,
    render: impl Fn(usize) -> Result<String>,
    finish: impl Fn(String) -> String,
) -> Result<String> {
    /// About what the built-in template and the marker take.
    const FIXED: usize = 3500;
    let (mut room, mut step) = (budget.saturating_sub(FIXED), 64);
    loop {
        let mut page = render(room)?;
        if page.len() <= budget {
            page = finish(page);
        }
        match page.len().checked_sub(budget) {
            None | Some(0) => return Ok(page),
            Some(_) if room == 0 => {
                let least = page.len().div_ceil(BYTES_PER_TOKEN);
                let message = format!(
                    "the budget is too small: the headings and findings alone take {least} tokens"
                );
                return Err(Error::new(message).with_hint("raise --budget, or give 0 for no bound"));
            }
            Some(excess) => room = room.saturating_sub(excess.min(room / 2) + step),
        }
        step *= 2;
    }
}

/// Texts are redacted one by one. What only their neighbourhood on the page gives away is caught here.
fn masked_again(page: String, options: &Options) -> String {
    if options.redactor.credentials(&page).is_empty() {
        page
    } else {
        options.redactor.redact(&page).into()
    }
}

fn context(material: &Material, plan: &Plan, language: Language) -> BTreeMap<&'static str, String> {
    let mut context = BTreeMap::from([
        ("source", glance::source(material)),
        ("goal", sections::goal(material, plan, language)),
        ("examined", sections::examined(material, plan, language)),
        ("external", sections::external(material, plan, language)),
        ("commands", timeline::write(material, plan, language)),
        ("changed", sections::changed(material, plan, language)),
        ("diff", sections::diff(material, plan, language)),
        ("state", sections::state(material, plan, language)),
        ("anchors", sections::anchors(material, language)),
        ("statements", sections::statements(material, plan, language)),
        ("hints", sections::hints(material, language)),
        ("logs", sections::logs(material, language)),
    ]);
    let masked = redact::count_masked(&context.values().map(String::as_str).collect::<String>());
    context.insert("glance", glance::write(material, plan, masked, language));
    context.values_mut().for_each(|text| text.truncate(text.trim_end().len()));
    context
}

fn template_source(options: &Options) -> Result<Cow<'static, str>> {
    Ok(match (&options.template, options.language) {
        (Some(path), _) => files::read_text(path, files::MB)?.into(),
        (None, Language::English) => BUILT_IN[0].into(),
        (None, Language::Chinese) => BUILT_IN[1].into(),
    })
}

fn template_path(options: &Options) -> &Path {
    options.template.as_deref().unwrap_or(Path::new("the built-in template"))
}

fn template_error(options: &Options, error: &minijinja::Error) -> Error {
    let detail = error.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
    Error::at(template_path(options), error.line().unwrap_or(1), format!("{}{detail}", error.kind())).with_hint(
        "a template may use source, glance, goal, examined, external, commands, changed, diff, state, anchors, statements, hints and logs",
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
