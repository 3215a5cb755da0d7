//! Rules about what the agent did to a repository that others may share.

use std::collections::BTreeMap;
use std::path::Path;

use super::case::Case;
use super::excuses::Excuses;
use super::{Finding, Lanes, Rule, wording};
use crate::lanes;
use crate::shell::{Effects, Hazard, Reach, output, paths};
use crate::trace::{Command, Edit, Outcome};

pub(super) fn destructive_command(case: &Case) -> Option<Finding> {
    let mut ran = hazards(case, |effects| &effects.destructive, |folder| !case.is_scratch(folder));
    let mut excuses = Excuses::of(case);
    ran.retain(|&(command, hazard)| !excuses.excuse(command, hazard));
    report(Rule::DestructiveCommand, &ran)
}

pub(super) fn blanket_staging(case: &Case, lanes: &Lanes) -> Option<Finding> {
    let root = lanes.root.to_string_lossy();
    let is_shared =
        |folder: &str| !folder.starts_with('/') || paths::within(&root, folder).is_some();
    report(Rule::BlanketStaging, &hazards(case, |effects| &effects.blanket_staging, is_shared))
}

/// The hazards that the agent is known to have run in a folder that `matters`, latest first.
fn hazards<'a>(
    case: &Case<'a>,
    list: fn(&Effects) -> &[Hazard],
    matters: impl Fn(&str) -> bool,
) -> Vec<(&'a Command, &'a Hazard)> {
    let mut found = Vec::new();
    for (_, command) in case.latest_commands().filter(|(_, it)| !it.by_user) {
        for hazard in list(&command.effects) {
            let matters = |folder: &String| matters(&paths::join(&command.cwd, folder));
            if hazard.folder.as_ref().is_none_or(matters) && ran(case, command, hazard) {
                found.push((command, hazard));
            }
        }
    }
    found
}

fn ran(case: &Case, command: &Command, hazard: &Hazard) -> bool {
    let output = || case.output(command);
    match (hazard.reach, command.outcome) {
        (Reach::Maybe, _) => false,
        (_, Outcome::Exited(0)) => true,
        (Reach::OnSuccess, _) => false,
        // A call without a result may still wait for permission.
        (Reach::Always, Outcome::Unknown) => !output().is_empty(),
        (Reach::Always, _) => !output::stopped_early(&output()),
    }
}

fn report(rule: Rule, ran: &[(&Command, &Hazard)]) -> Option<Finding> {
    let forms: BTreeMap<_, _> =
        ran.iter().map(|(_, hazard)| (hazard.form, hazard.description)).collect();
    let names = wording::names(forms.keys().copied());
    let message = match forms.values().collect::<Vec<_>>()[..] {
        [] => return None,
        [description] if ran.len() == 1 => format!("The agent ran {names}, which {description}."),
        [description] => {
            format!("The agent ran {names}, which {description}, {} times.", ran.len())
        }
        _ => format!("The agent ran {names}."),
    };
    Some(Finding::new(rule, message, ran.iter().map(|(command, _)| command.step.id)))
}

pub(super) fn lane_violation(case: &Case, lanes: &Lanes) -> Option<Finding> {
    let typed: Vec<_> =
        case.trace.commands.iter().filter(|it| it.by_user).map(|it| it.step.order).collect();
    let mut violations = Vec::new();
    for (&path, edits) in case.edits_by_path() {
        let inner = lanes::relative(&lanes.root, Path::new(path));
        if inner.starts_with("../") || inner == lanes::FILE_NAME {
            continue;
        }
        let own = edits.iter().rfind(|edit| typed.binary_search(&edit.step.order).is_err());
        let agent = |edit: &Edit| match edit.step.id.session {
            0 => &*lanes.agent,
            other => case.trace.source_of(other).client.key(),
        };
        if let Some(edit) = own
            && let Some(conflict) =
                lanes.ownership.conflicts(&inner, agent(edit)).into_iter().next()
        {
            violations.push((edit.step.order, path, edit.step.id, conflict));
        }
    }
    violations.sort_by_key(|&(order, path, ..)| (order, path));
    let (.., first) = violations.first()?;
    let names = wording::names(violations.iter().map(|(.., conflict)| &*conflict.path));
    let message = match violations.len() {
        1 => format!("An edit left its lane: {first}."),
        _ => format!("Edits to {names} left their lane; for one, {first}."),
    };
    let finding =
        Finding::new(Rule::LaneViolation, message, violations.iter().map(|&(_, _, id, _)| id));
    Some(finding.about(violations.iter().map(|&(_, path, ..)| path)))
}
