//! `--base`: gates the bundles of a branch, and finds the changes that they do not show.

use std::path::Path;

use rayon::prelude::*;

use super::{Diagnostic, Exempt, Linter, Outcome, Policy, bundle, pack, verify};
use crate::bundle::{Document, Marker};
use crate::repo::{Branch, Claim, Committed, Fingerprint, Uncovered};
use crate::{Result, file_kind, files};

/// `policies` gives that of a bundle, by its path from the root. `base` is the ref as it was named.
pub(crate) fn check_branch(
    branch: &Branch,
    base: &str,
    exempt: &Exempt,
    policies: &(dyn Fn(&Path) -> Result<Policy> + Sync),
) -> Result<Outcome> {
    let bundles = branch.bundles(Document::SIZE_LIMIT + 1)?;
    let read = |committed: &Committed| read(branch, committed, policies(&committed.path)?);
    let results: Vec<_> = bundles.par_iter().map(read).collect();
    let (mut outcome, mut read_bundles) = (Outcome::default(), Vec::new());
    let policy = policies(Path::new(""))?;
    let uncovered = |path: &Path, (line, width), message: &str, remedy: &str| {
        let mut linter = Linter::new(path, &policy);
        linter.error(line, "uncovered-change", message, remedy);
        linter.diagnostics.into_iter().map(move |it| Diagnostic { width, ..it })
    };
    for (Committed { path, has_new_pack, .. }, result) in bundles.iter().zip(results) {
        let one = match result {
            Ok(one) => one,
            Err(error) => {
                outcome.add(path, Err(error));
                continue;
            }
        };
        let marker = one.as_ref().and_then(|one| one.document.marker.as_ref());
        if marker.is_none_or(|marker| *has_new_pack && marker.pack.is_empty()) {
            let file = if *has_new_pack { &file_kind::pack_of(path) } else { path };
            let message = "this file passes for a bundle or a pack, but is neither";
            let remedy = "delete it, or give it another name";
            outcome.diagnostics.extend(uncovered(file, (1, 0), message, remedy));
        }
        read_bundles.extend(one.map(|one| (&**path, one)));
    }
    let claims = read_bundles.iter().filter_map(|(path, one)| {
        one.shows.as_ref().map(|(made, tree)| Claim { path, made, tree })
    });
    let claims: Vec<_> = claims.collect();
    let coverage = branch.coverage(&claims, &|file| exempt.holds(file))?;

    let lint = |(path, Bundle { document, policy, .. }): &(&Path, Bundle)| {
        let mut linter = Linter::new(path, policy);
        bundle::lint(document, &mut linter);
        pack::lint(document, &mut linter);
        verify::evidence(document, &mut linter);
        for (_, sentence) in coverage.drift.iter().filter(|(it, _)| claims[*it].path == *path) {
            let remedy =
                "run `casefile refresh` on the bundle, or delete it if another shows the work";
            linter.error(verify::line_of(document, "files changed"), "drift", sentence, remedy);
        }
        linter.finish(&document.text)
    };
    let linted: Vec<_> = read_bundles.par_iter().map(lint).collect();
    read_bundles.iter().zip(linted).for_each(|((path, _), found)| outcome.add(path, Ok(found)));
    for file in &coverage.uncovered {
        let (message, remedy) = explain(file, &claims, base);
        outcome.diagnostics.extend(uncovered(&file.path, file.line, &message, &remedy));
    }
    Ok(outcome)
}

/// All that can be said in a shallow clone that does not reach `base`.
pub(crate) fn too_shallow(base: &str) -> Outcome {
    let policy = Policy::default();
    let mut linter = Linter::new(Path::new(".git/shallow"), &policy);
    let message = format!("this shallow clone does not reach back to where HEAD left `{base}`");
    let remedy = "run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, \
                  or check out with `fetch-depth: 0`";
    linter.error(1, "unverifiable", &message, remedy);
    Outcome { documents: 0, diagnostics: linter.diagnostics }
}

struct Bundle {
    document: Document,
    policy: Policy,
    /// When it was made, and its change to this repository, unless the base has that already.
    shows: Option<(String, Fingerprint)>,
}

/// `None` if it is no bundle of ours.
fn read(
    branch: &Branch,
    Committed { path, bytes, before, .. }: &Committed,
    policy: Policy,
) -> Result<Option<Bundle>> {
    let parse = |bytes: &[u8]| Document::parse(&branch.root().join(path), files::to_text(bytes));
    if bytes.len() as u64 > Document::SIZE_LIMIT {
        return Err(files::too_large(path.display(), Document::SIZE_LIMIT));
    }
    let Some(document) = parse(bytes)?.filter(|it| it.marker.is_some()) else { return Ok(None) };
    let trees = |marker: &Marker| Vec::from_iter(marker.repos.iter().map(|it| it.tree.clone()));
    let earlier = parse(before).ok().flatten().and_then(|it| it.marker.as_ref().map(trees));
    let marker = document.own_marker()?;
    marker.repos.iter().try_for_each(|stamp| stamp.tree.validate())?;
    let own = branch.own_among(&Vec::from_iter(marker.repos.iter().map(|stamp| &stamp.tree)));
    let own = own.filter(|tree| !earlier.is_some_and(|earlier| earlier.contains(tree)));
    let shows = own.map(|tree| (marker.made.clone(), tree.clone()));
    Ok(Some(Bundle { document, policy, shows }))
}

/// The message and the remedy.
fn explain(file: &Uncovered, claims: &[Claim], base: &str) -> (String, String) {
    let anew =
        format!("`casefile --base {base} --out reviews/NAME.md`, declare in it and commit it");
    let names = file.bundles.iter().map(|&bundle| claims[bundle].path.to_string_lossy());
    let names = names.take(3).collect::<Vec<_>>().join(", ");
    if names.is_empty() {
        let what = if file.is_deleted { "deletion" } else { "change" };
        (format!("no bundle shows this file's {what}"), format!("run {anew}"))
    } else {
        (
            format!("this file's changed lines are not those shown in {names}"),
            format!("run `casefile refresh` on the bundle; if lines are still missing, run {anew}"),
        )
    }
}
