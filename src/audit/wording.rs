//! Short lists for messages.

use crate::wording::counted;

/// How many things a message names.
const NAMED: usize = 3;
/// A longer name is counted and not shown. Cutting it might leave half a secret.
const MAX_NAME: usize = 200;

/// "`a`, `b`, `c` and 12 more". Repeats of the names shown are dropped.
pub(super) fn names<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let (mut shown, mut more) = (Vec::new(), 0);
    for name in names {
        if shown.contains(&name) {
            continue;
        }
        if shown.len() < NAMED && name.len() <= MAX_NAME {
            shown.push(name);
        } else {
            more += 1;
        }
    }
    let mut items: Vec<_> = shown.iter().map(|name| format!("`{name}`")).collect();
    match more {
        0 => {}
        _ if items.is_empty() => items.push(counted(more, "long name")),
        _ => items.push(format!("{more} more")),
    }
    series(&items)
}

/// "a, b and c".
pub(super) fn series(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
