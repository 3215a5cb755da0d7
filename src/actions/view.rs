//! Sets up the pages about a subject, with what the logs add to a bundle, and saves them.

use std::path::Path;
use std::sync::Arc;

use super::Surroundings;
use super::make::{Made, Order, Out, make};
use super::reopen::{drift_of, foreign_folder, gather_again, logs_of};
use super::show::show;
use crate::bundle::entries::Changed;
use crate::bundle::sections::{Item, Topic, items, sections};
use crate::bundle::{Depth, Document, Form, Pack, WholeFile};
use crate::files::{self, Access};
use crate::settings::Settings;
use crate::view::{self, Site, Subject};
use crate::{Bundle, Error, Options, Result};

pub(crate) fn site(subject: Subject, around: Surroundings) -> Result<Site> {
    let root = files::project_root(&around.cwd).to_owned();
    let redactor = Settings::around(&around.cwd)?.redactor;
    let is_own = matches!(subject, Subject::Change(_));
    // The terminal belongs to the address that was printed last.
    let around = Surroundings { progress: None, ..around };
    Site::new(root, subject, redactor, Box::new(move |it| depth(it, is_own, &around)))
}

/// The bundle of a change, which no file holds.
pub(crate) fn change(
    options: Options,
    around: &Surroundings,
    notes: &mut Vec<String>,
) -> Result<Subject> {
    let order = Order {
        sources: Vec::new(),
        session: None,
        client: None,
        options,
        agent: None,
        form: Form::Markdown,
        out: Out::Caller,
        pack: false,
        allow_empty: true,
        force: false,
    };
    let Made::Text(text) = make(order, around, notes)? else { unreachable!("no file was named") };
    let nowhere = around.cwd.join(uuid::Uuid::new_v4().to_string());
    let document = Document::parse(&nowhere, text)?.expect("casefile reads what it writes");
    Ok(Subject::Change(Arc::new(document)))
}

/// From the logs, else from the pack and the repository. The page does without what cannot be had.
fn depth(document: &Document, is_own: bool, around: &Surroundings) -> Depth {
    let mut depth = Depth::default();
    if let Err(error) = deepen(&mut depth, document, is_own, around) {
        depth.notes.push(error.to_string());
    }
    depth
}

fn deepen(
    depth: &mut Depth,
    document: &Document,
    is_own: bool,
    around: &Surroundings,
) -> Result<()> {
    let Some(marker) = &document.marker else { return Ok(()) };
    let mut has_all_logs = false;
    if let Ok((logs, lost)) = logs_of(marker, None, around) {
        let now = gather_again(document, logs, false, around).ok();
        let stays_here = |now: &Bundle| foreign_folder(document, now, false, &around.cwd).is_none();
        if let Some(now) = now.filter(|now| is_own || stays_here(now)) {
            has_all_logs = lost.is_empty();
            depth.add_logged(&now, document.citations().map(|(_, id)| id))?;
            // The page is about the change as it was. A diff that has moved on is of no use to it.
            if drift_of(document, &around.cwd).all(|it| it == Some(false)) {
                depth.add_files(&now.evidence, has_all_logs)?;
            }
        }
    } else {
        depth.files = files_from_git(document, around).unwrap_or_default();
    }
    if !has_all_logs && let Some(pack) = Pack::beside(document)? {
        depth.add_packed(pack);
    }
    Ok(())
}

/// The whole diffs of a bundle that lacks some, if a checkout here has exactly its change.
fn files_from_git(document: &Document, around: &Surroundings) -> Option<Vec<WholeFile>> {
    let sections = sections(&document.text);
    sections.iter().find(|it| it.topic == Some(Topic::Diff) && it.text.contains("show BUNDLE"))?;
    let changed = items(&sections, Topic::Changed).filter_map(Item::changed);
    let names: Vec<_> = changed.filter(Changed::is_in_diff).map(|it| it.name).collect();
    let mut drift = Vec::new();
    let texts = show(&document.path, None, &names, around, &mut drift).ok()?;
    let whole = |(name, text): (String, String)| {
        // In the place of a diff, `show` may give a pack's edits.
        let (_, hunks) = text.split_once('\n').filter(|(title, _)| title.contains(" · +"))?;
        Some(WholeFile { name, size: None, hunks: hunks.to_owned(), origins: None })
    };
    drift.is_empty().then(|| names.into_iter().zip(texts).filter_map(whole).collect())
}

/// Writes the static page. It replaces only an earlier page or an empty file.
pub(crate) fn save(site: &Site, path: &Path) -> Result<()> {
    let is_empty = path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
    if path.exists() && !is_empty && !view::is_page(path) {
        let message = format!("{} exists, and is no page of `casefile view`", path.display());
        return Err(Error::new(message).with_hint("choose another --out, or remove that file"));
    }
    files::write_atomically(path, site.static_page()?.as_bytes(), Access::Private)
}
