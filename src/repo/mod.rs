//! Asks git about the work: roots, anchors, status, diff and fingerprint. Writes nothing.

mod state;

pub(crate) use state::*;
