//! Renews a bundle's evidence, and keeps all that its author wrote.

use std::path::Path;

use super::reopen::{gather_again, logs_of, open_locked, refuse_foreign};
use super::{Surroundings, make};
use crate::bundle::{self, Document, Form};
use crate::{Error, Result, file_kind};

/// `source` stands in for the log of the bundle's main session. `pack` gives it a pack, or takes
/// that away.
pub(crate) fn refresh(
    path: &Path,
    source: Option<&Path>,
    pack: Option<bool>,
    force: bool,
    around: &Surroundings,
    notes: &mut Vec<String>,
) -> Result<()> {
    let (old, _lock) = open_locked(path)?;
    let had_pack = !old.own_marker()?.pack.is_empty();
    if !old.evidence_is_intact() && !force {
        let message = format!(
            "the evidence in {} was edited, and a refresh would lose that",
            old.path.display()
        );
        return Err(Error::new(message)
            .with_hint("move your words into the declaration, then refresh with --force"));
    }
    let (logs, lost) = logs_of(old.own_marker()?, source, around)?;
    if let Some(lost) = lost.first().filter(|_| !force) {
        return Err(Error::new(lost).with_hint("--force renews the bundle without that session"));
    }
    let mut now = gather_again(&old, logs, true, around)?;
    notes.extend_from_slice(&now.evidence.notes);
    if !force {
        refuse_foreign(&old, &now, source.is_some(), &around.cwd).map_err(|error| {
            error.with_hint("if the bundle is yours, refresh it there or with --force")
        })?;
    }
    let pack = pack.unwrap_or(had_pack).then(|| now.pack()).transpose()?;
    let written = now.write(Form::Markdown)?;
    notes.extend(written.remarks);
    // An editor takes no lock, so take the author's words as they are now.
    let current = Document::read(&old.path)?;
    let text = bundle::refresh(&current, written.text)?;
    let is_own = had_pack && !file_kind::pack_of(path).is_symlink();
    make::save_pack(path, pack.as_deref(), force || is_own)?;
    current.save(&text)
}
