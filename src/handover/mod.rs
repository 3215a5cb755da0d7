//! Writes and reads handovers, reports and the end of a shift.

mod folder;
mod handoff;
mod inline;
mod lint;
mod message;
mod start;
mod status;
mod template;

pub(crate) use folder::{FOLDER_NAME, Filed, Folder, read_folder};
pub(crate) use handoff::{Handoff, Progress};
pub(crate) use inline::Inline;
pub(crate) use lint::{Problem, lint};
pub(crate) use message::{Kind, Marker, Message};
pub(crate) use start::{FirstHandoff, StartGate, git_status};
pub(crate) use status::Status;
