//! From a diff and the logs' edits to each line's origin, and to what bears on the change. Pure.
//!
//! An invented origin costs more than a missing one, so in doubt a line is unexplained.

mod bearing;
mod commands;
mod edits;
mod lines;
mod matches;
mod renames;
mod respelt;
mod spelling;
#[cfg(test)]
mod tests;
mod traced;
mod tracer;

pub(crate) use bearing::{Bearing, end_of_work, printed_commit};
pub(crate) use matches::Matches;
pub(crate) use traced::{Counts, FileOrigins, How, Mention, Origins, Span};
pub(crate) use tracer::{Precedence, Tracer};
