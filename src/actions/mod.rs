//! What the commands do. An action prints nothing and reads no variable: it is given its
//! surroundings, and returns values. What the user should know on the way goes into `notes`.

pub(crate) mod ask;
pub(crate) mod author;
pub(crate) mod board;
pub(crate) mod check;
pub(crate) mod declare;
pub(crate) mod handover;
pub(crate) mod hook;
pub(crate) mod lanes;
pub(crate) mod list;
pub(crate) mod make;
pub(crate) mod refresh;
mod reopen;
pub(crate) mod review;
pub(crate) mod sessions;
pub(crate) mod show;
pub(crate) mod skill;
pub(crate) mod summary;
mod surroundings;
pub(crate) mod view;
pub(crate) mod why;

pub(crate) use surroundings::{Caller, Surroundings};
