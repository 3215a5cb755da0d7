//! A bundle's pack: that it is the one which the marker names, and holds no credential.

use std::path::Path;

use rayon::prelude::*;

use super::Linter;
use crate::bundle::{Document, Pack};
use crate::file_kind;

const REPORTED: usize = 20;

pub(super) fn lint(document: &Document, linter: &mut Linter) {
    let line = document.line_at(document.marker_line.start);
    let items = match Pack::beside(document) {
        Ok(pack) => pack.map(|it| it.items).unwrap_or_default(),
        Err(error) => {
            // A bundle that travels alone is still true.
            let (rule, fails) = match file_kind::pack_of(&document.path).symlink_metadata() {
                Ok(_) => ("bad-pack", true),
                Err(_) => ("missing-pack", linter.policy.strict),
            };
            let remedy = error.hint().unwrap_or("run `casefile refresh` where the logs are");
            return linter.add(line, rule, fails, &error.to_string(), remedy);
        }
    };
    let redactor = &linter.policy.redactor;
    let found = items.par_iter().filter_map(|item| {
        let mut texts = [&item.text, &item.id].into_iter().chain(&item.paths);
        Some((&item.id, texts.find_map(|text| redactor.credentials(text).pop())?.kind))
    });
    for (id, kind) in found.collect::<Vec<_>>().into_iter().take(REPORTED) {
        let message = format!("a credential ({kind}) stands in the pack, in {id}");
        let remedy = "revoke it and run `casefile refresh`; if it is harmless, list it under `allow` in .casefile.toml";
        linter.error(line, "credential", &message, remedy);
    }
}

/// Whether a file is a bundle as it was written, or the pack of one.
pub(super) fn is_genuine(file: &Path) -> bool {
    let bundle = file_kind::bundle_of_pack(file);
    Document::read(bundle.as_deref().unwrap_or(file)).is_ok_and(|document| {
        let is_its = || Pack::file_beside(&document).is_ok_and(|it| it.is_some());
        document.evidence_is_intact() && (bundle.is_none() || is_its())
    })
}
