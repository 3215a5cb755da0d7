//! Gives a bundle's items whole: from its logs, else from its repository and its pack.

use std::path::{Path, PathBuf};

use super::Surroundings;
use super::reopen::{drift_of, gather_again, logs_of, refuse_foreign, settings_of};
use crate::bundle::{self, Document, Pack};
use crate::evidence::Evidence;
use crate::shell::paths::within;
use crate::trace::Id;
use crate::{Error, Result, repo};

const DRIFTED: &str =
    "note: the files have changed since the bundle was made; this is their diff now";

/// The redacted text of each of `names`, which are ids and paths. `source` stands in for the log of
/// the main session.
pub(crate) fn show(
    path: &Path,
    source: Option<&Path>,
    names: &[String],
    around: &Surroundings,
    notes: &mut Vec<String>,
) -> Result<Vec<String>> {
    let document = Document::read(path)?;
    let marker = document.own_marker()?;
    let id = |name: &String| name.trim_matches(['[', ']']).parse::<Id>().ok();
    let names: Vec<_> =
        names.iter().map(|name| id(name).map_or(name.clone(), |id| id.to_string())).collect();
    let has_paths = names.iter().any(|name| id(name).is_none());
    let (mut texts, mut no_log) = (vec![String::new(); names.len()], None);
    let logged = match logs_of(marker, source, around) {
        Ok((logs, lost)) => {
            notes.extend(lost.iter().map(|lost| format!("note: {lost}")));
            let now = gather_again(&document, logs, false, around)?;
            refuse_foreign(&document, &now, source.is_some(), &around.cwd).map(|()| now)
        }
        Err(error) => Err(error),
    };
    match logged {
        Ok(now) => {
            if has_paths && drift_of(&document, &around.cwd).any(|it| it == Some(true)) {
                notes.push(DRIFTED.into());
            }
            for id in names.iter().filter_map(id).filter(|&id| !marker.has_id(id)) {
                notes.push(format!("note: the log had no {id} when the bundle was made"));
            }
            texts = bundle::show(&now.evidence, &names)?;
        }
        Err(error) => {
            no_log = Some(error);
            if has_paths {
                texts = bundle::show(&recorded(&document, &around.cwd, notes)?, &names)?;
            }
        }
    }
    let mut has_pack = false;
    if texts.iter().any(String::is_empty)
        && let Some(pack) = Pack::beside(&document)?
    {
        let redactor = settings_of(&document, &around.cwd)?.redactor;
        for (text, name) in texts.iter_mut().zip(&names).filter(|(text, _)| text.is_empty()) {
            let is_meant = |path: &String| within(name.trim_start_matches("./"), path).is_some();
            let items =
                pack.items.iter().filter(|it| it.id == *name || it.paths.iter().any(is_meant));
            *text = redactor.redact(&items.map(|it| &*it.text).collect::<String>()).into();
        }
        has_pack = true;
    }
    let Some((_, name)) = texts.iter().zip(&names).find(|(text, _)| text.is_empty()) else {
        return Ok(texts);
    };
    Err(match no_log.filter(|_| id(name).is_none_or(|id| marker.has_id(id))) {
        Some(error) if id(name).is_none() => {
            Error::new(format!("{error}, and no checkout here has its change to {name}"))
                .with_hint("give a path under `files changed`, in a clone with the whole history")
        }
        Some(error) if has_pack => Error::new(format!("{error}, and its pack has no {name}"))
            .with_hint("a pack holds only what bears on the change; name the log with --source"),
        Some(error) => error
            .with_hint("name it with --source, or have its author run `casefile refresh --pack`"),
        None => Error::new(format!("the bundle has no item or changed file {name}"))
            .with_hint("give an id such as C12 or A1.E3, or a path under `files changed`"),
    })
}

/// A bundle's change, from the checkouts that hold the bundle or the caller. Anyone can write a
/// marker, so no other folder that it names is read.
fn recorded(document: &Document, cwd: &Path, notes: &mut Vec<String>) -> Result<Evidence> {
    let (marker, path) = (document.own_marker()?, &*document.path);
    let here = repo::roots_of([path, cwd]);
    let mut repos = Vec::new();
    for stamp in &marker.repos {
        let is_here = |root: &PathBuf| here.iter().any(|it| root.starts_with(it));
        if let Some(root) = marker.checkout_of(stamp, path, Some(cwd)).filter(is_here)
            && let Some((state, fits)) = repo::recorded(&root, &stamp.tree, path)?
        {
            notes.extend((!fits).then(|| DRIFTED.into()));
            repos.push(state);
        }
    }
    Ok(Evidence::without_logs(repos, settings_of(document, cwd)?.redactor))
}
