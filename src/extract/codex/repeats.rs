//! Knows a record that was written twice from one that was said twice.

use rustc_hash::FxHashSet;

use super::record::{Event, Record};
use crate::extract::command_line::Key;

#[derive(Default)]
pub(super) struct Repeats {
    seen: FxHashSet<Key>,
    latest_time: i64,
    previous: (Key, u32),
    previous_was_repeat: bool,
}

impl Repeats {
    pub(super) fn is_repeat(&mut self, record: &Record, line: u32) -> bool {
        // Records without an id can be equal to the byte: "continue" twice, copied in one millisecond.
        let has_id = record.ordinal.is_some()
            || matches!(
                record.event,
                Event::Call(..) | Event::Output(..) | Event::Execution(_) | Event::FileChange(_)
            );
        let is_out_of_place = record.time < self.latest_time
            || self.previous_was_repeat
            || self.previous == (record.key, line - 1);
        let is_repeat =
            !record.is_context() && !self.seen.insert(record.key) && (has_id || is_out_of_place);
        self.latest_time = self.latest_time.max(record.time);
        self.previous = (record.key, line);
        self.previous_was_repeat = is_repeat;
        is_repeat
    }
}
