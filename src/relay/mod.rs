//! Carries work to another agent: `ask`, `board` and `review`, which share one launcher.

pub(crate) mod agent;
pub(crate) mod ask;
pub(crate) mod board;
pub(crate) mod launch;
pub(crate) mod review;
mod text;
