//! Carries work to another agent: a call, the board and a review, which share one launcher.

pub(crate) mod agent;
pub(crate) mod board;
pub(crate) mod json;
pub(crate) mod launch;
pub(crate) mod review;
pub(crate) mod text;
