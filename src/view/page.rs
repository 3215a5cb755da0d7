//! Fills the HTML templates, which escape every value.

use std::path::Path;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::wording::hex;
use crate::{Error, Result, files};

const STYLE: &str = concat!(
    include_str!("../../templates/view/page.css"),
    include_str!("../../templates/view/timeline.css"),
    include_str!("../../templates/view/document.css"),
    include_str!("../../templates/view/diff.css"),
);
const SCRIPT: &str = concat!(
    include_str!("../../templates/view/page.js"),
    include_str!("../../templates/view/live.js"),
);
const TEMPLATES: [(&str, &str); 7] = [
    ("page.html", include_str!("../../templates/view/page.html")),
    ("parts.html", include_str!("../../templates/view/parts.html")),
    ("timeline.html", include_str!("../../templates/view/timeline.html")),
    ("bundle.html", include_str!("../../templates/view/bundle.html")),
    ("diff.html", include_str!("../../templates/view/diff.html")),
    ("message.html", include_str!("../../templates/view/message.html")),
    ("item.html", include_str!("../../templates/view/item.html")),
];

pub(super) fn render(page: &impl Serialize) -> Result<String> {
    let fill = || {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        let mut syntax = templates.syntax().to_builder();
        templates.set_syntax(syntax.trim_blocks(true).lstrip_blocks(true).build()?);
        for (name, source) in TEMPLATES {
            templates.add_template(name, source)?;
        }
        templates.add_global("style", Value::from_safe_string(STYLE.into()));
        templates.add_global("script", Value::from_safe_string(SCRIPT.into()));
        templates.add_global("policy", security_policy());
        templates.get_template("page.html")?.render(Serde(page))
    };
    fill().map_err(|cause| Error::new(format!("cannot lay out the page: {cause}")))
}

/// What stands at the address of a document that is no longer there, until it is again.
pub(super) fn gone(token: &str) -> String {
    let home = format!("/{token}/");
    let page = serde_json::json!({"project": "", "live": true, "timeline": null, "articles": [], "home": home});
    render(&page).unwrap_or_else(|error| error.to_string())
}

/// Whether a file starts as a page that [`render`] made.
pub(crate) fn is_page(file: &Path) -> bool {
    files::start_of(file, 64).starts_with(b"<!doctype html><!-- casefile view -->")
}

/// Allows the page's own style and script, by their hashes, and nothing from outside.
pub(super) fn security_policy() -> &'static str {
    static POLICY: LazyLock<String> = LazyLock::new(|| {
        let [style, script] =
            [STYLE, SCRIPT].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
        format!(
            "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; \
             img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'"
        )
    });
    &POLICY
}

/// A short name for a text that is safe in an address and in an `id`.
pub(super) fn key(text: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(text)[..6])
}
