//! Sums up a bundle for a pull request.

use std::path::Path;

use super::reopen::settings_of;
use crate::bundle::{self, Document, Stamp};
use crate::repo::Checkouts;
use crate::{Result, files};

pub(crate) fn summary(path: &Path, cwd: &Path) -> Result<String> {
    let document = Document::read(path)?;
    // The rest of the path would name its author's folders.
    let inner = files::repository_around(path).and_then(|root| path.strip_prefix(root).ok());
    let name = inner.map(Path::as_os_str).or(path.file_name()).unwrap_or_default();
    let (marker, checkouts) = (document.own_marker()?, Checkouts::new(|_| true));
    let has_drifted = |stamp: &Stamp| {
        let root = marker.checkout_of(stamp, path, Some(cwd));
        let drift = root.and_then(|it| checkouts.drift(&it, &stamp.tree, &[path.to_owned()]).ok());
        drift.is_some_and(|drift| !drift.lacks_history && !drift.sentences.is_empty())
    };
    let redactor = settings_of(&document, cwd)?.redactor;
    bundle::summary(&document, &name.to_string_lossy(), &redactor, || {
        marker.repos.iter().any(has_drifted)
    })
}
