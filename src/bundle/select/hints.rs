//! Things in the log that look like rejected alternatives, to jog the author's memory.

use rustc_hash::FxHashMap;

use super::paths::Paths;
use super::raw_texts::RawTexts;
use super::selection::{Fate, Hint};
use crate::audit::Rule;
use crate::diff::{Hunks, Sign};
use crate::evidence::Evidence;
use crate::redact::TextKind::Ordinary;
use crate::trace::{Change, Edit, Id, Texts};

/// Of either kind.
const MAX_HINTS: usize = 3;
/// How many of the last edits are searched for one that takes back another.
const SEARCHED: usize = 100;

pub(crate) fn choose<'a>(
    evidence: &'a Evidence,
    paths: &Paths,
    raw: &mut RawTexts<'a>,
) -> Vec<Hint> {
    let refusals = evidence.session.trace.refusals.iter();
    let mut refusals: Vec<_> = refusals.filter(|it| evidence.bearing.bears(&it.step)).collect();
    refusals.sort_by_key(|refusal| refusal.by_user);
    let mut hints = Vec::new();
    for refusal in &refusals[refusals.len().saturating_sub(MAX_HINTS)..] {
        let [subject, reason] =
            [&refusal.call, &refusal.reason].map(|text| raw.add(text, Ordinary, 256));
        hints.push(Hint { id: refusal.step.id, subject, fate: Fate::Refused { reason } });
    }
    let undone = undone_edits(evidence);
    for &(edit, by) in &undone[undone.len().saturating_sub(MAX_HINTS)..] {
        hints.push(Hint {
            id: edit.step.id,
            subject: raw.name(paths.label(&edit.path)),
            fate: Fate::Undone { by },
        });
    }
    hints
}

fn undone_edits(evidence: &Evidence) -> Vec<(&Edit, Option<Id>)> {
    let is_of_project = |edit: &Edit| {
        evidence.repos.is_empty() || evidence.repos.iter().any(|repo| repo.holds(&edit.path))
    };
    let edits = evidence.session.trace.edits.iter().rev();
    let mut recent: Vec<_> = edits
        .filter(|edit| evidence.bearing.bears(&edit.step) && is_of_project(edit))
        .take(SEARCHED)
        .collect();
    recent.reverse();
    let missing =
        evidence.audit.findings.iter().filter(|finding| finding.rule == Rule::MissingChange);
    let missing: Vec<_> = missing.flat_map(|finding| &finding.cites).collect();
    let mut counts = FxHashMap::<&str, usize>::default();
    recent.iter().for_each(|edit| *counts.entry(&edit.path).or_default() += 1);

    let (mut undone, mut created, mut earlier) =
        (Vec::new(), FxHashMap::default(), FxHashMap::default());
    for edit in recent {
        let takes_back = match edit.change {
            Change::Created => created.insert(&edit.path, edit).and(None),
            Change::Deleted => created.remove(&edit.path),
            Change::Modified if counts[&*edit.path] > 1 => {
                let (removed, added) = changed_lines(evidence.session.read(&edit.hunks).into());
                let opposite = earlier
                    .remove(&(&edit.path, added.clone(), removed.clone()))
                    .filter(|_| added != removed);
                earlier.insert((&edit.path, removed, added), edit);
                opposite
            }
            Change::Modified => None,
        };
        match takes_back {
            Some(first) => {
                undone.retain(|(listed, _): &(&Edit, _)| listed.step.id != first.step.id);
                // What was taken out for a moment and put back was not rejected.
                match undone.iter().position(|&(_, by)| by == Some(first.step.id)) {
                    Some(restored) => _ = undone.remove(restored),
                    None => undone.push((first, Some(edit.step.id))),
                }
            }
            None if edit.step.rewound || missing.contains(&&edit.step.id) => {
                undone.push((edit, None))
            }
            None => {}
        }
    }
    undone.retain(|(edit, _)| evidence.origins.steps().all(|step| step.id != edit.step.id));
    undone
}

/// The lines that hunks remove, and those that they add.
fn changed_lines(hunks: Hunks) -> (String, String) {
    let signed = |sign| hunks.signed(sign).flat_map(|line| [line, "\n"]).collect();
    (signed(Sign::Removed), signed(Sign::Added))
}
