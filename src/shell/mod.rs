//! What a command line does: reads, writes, runs tests, destroys work. Parses, never runs.

mod effects;

pub(crate) use effects::*;
