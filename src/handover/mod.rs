//! Writes and reads handovers, reports and the end of a shift.
