//! Items as text. No value, however many lines it has, can pass for a label or another item.

use crate::redact::mark_controls;
use crate::relay::board::{Item, State};
use crate::wording::shortened;

const LISTED_CHARACTERS: usize = 200;

pub(super) fn inbox(agent: &str, states: &[State]) -> String {
    if states.is_empty() {
        return format!("No open items for {agent}.");
    }
    let heading = format!("Inbox for {}", one_line(agent));
    let mut lines = vec![heading.clone(), "=".repeat(heading.chars().count())];
    for state in states {
        let requester = one_line(&state.requester);
        let owner = one_line(or(&state.current_owner, agent));
        let updated = one_line(or(&state.updated_at, "unknown"));
        lines.extend([
            format!("{}  [{}] {}", state.item_id, state.kind, one_line(&state.title)),
            format!("  requester: {requester}  owner: {owner}  updated: {updated}"),
            format!("  latest: {}", one_line(or(&state.latest_summary, "(no summary)"))),
        ]);
    }
    lines.join("\n")
}

pub(super) fn item(Item { state, events }: &Item) -> String {
    let mut lines = vec![
        format!("Item: {}", state.item_id),
        format!("Title: {}", state.title),
        format!("Kind: {}", state.kind),
        format!("Requester: {}", state.requester),
        format!("Current owner: {}", or(&state.current_owner, "(unassigned)")),
        format!("Status: {}", state.status),
        format!("Notes: {}", state.note_count),
        format!("Latest summary: {}", or(&state.latest_summary, "(none)")),
        format!("Created: {}", or(&state.created_at, "unknown")),
        format!("Updated: {}", or(&state.updated_at, "unknown")),
    ];
    lines.extend(state.bundle.iter().map(|path| format!("Bundle: {}", path.display())));
    let body = state.body.iter().filter(|body| !body.is_empty());
    lines.extend(body.map(|body| format!("Body: {body}")));
    lines.extend(["", "Timeline", "--------"].map(str::to_owned));
    lines.extend(events.iter().map(|event| format!("{}  {event}", or(&event.timestamp, "?"))));
    hang(&lines)
}

/// Where an agent left an item.
pub(super) fn outcome(state: &State) -> String {
    hang(&[
        format!("Status: {}", state.status),
        format!("Current owner: {}", or(&state.current_owner, "(unassigned)")),
        format!("Latest summary: {}", or(&state.latest_summary, "(none)")),
    ])
}

/// Joins entries, indenting the further lines of each.
fn hang(entries: &[String]) -> String {
    let entries: Vec<_> =
        entries.iter().map(|entry| mark_controls(entry).replace('\n', "\n    ")).collect();
    entries.join("\n")
}

fn one_line(text: &str) -> String {
    shortened(&text.split_whitespace().collect::<Vec<_>>().join(" "), LISTED_CHARACTERS)
}

fn or<'a>(value: &'a Option<String>, absent: &'a str) -> &'a str {
    value.as_deref().unwrap_or(absent)
}
