//! Writes and reads handovers, reports and the end of a shift.

mod compose;
mod folder;
mod gate;
mod handoff;
mod inline;
mod lint;
mod message;
mod rewrite;
mod setup;
mod shift;
mod status;
mod work;

pub(crate) use compose::{Content, Draft};
pub(crate) use folder::{FOLDER_NAME, Folder, MessageFile, read_folder};
pub(crate) use gate::verdict_in;
pub(crate) use handoff::{Handoff, Stage};
pub(crate) use inline::{Inline, capped, listed};
pub(crate) use lint::lint;
pub(crate) use message::{Kind, Marker, Message};
pub(crate) use setup::{BRAINSTORMING, Setup};
pub(crate) use shift::{Account, Shift};
pub(crate) use status::Status;
pub(crate) use work::Work;
