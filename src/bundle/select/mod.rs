//! Selects what a bundle may show, and redacts it.

mod changes;
mod excerpt;
mod goal;
mod hints;
mod home;
mod packed;
mod paths;
mod proof;
mod raw_texts;
mod reasons;
mod scope;
mod selection;
mod selector;
mod sources;

pub(crate) use excerpt::Excerpt;
pub(super) use excerpt::{Clip, Key};
pub(super) use goal::background;
pub(super) use home::without_home_folder;
pub(super) use packed::packed_ids;
pub(super) use paths::{Paths, in_repo};
pub(super) use proof::TestRow;
pub(super) use raw_texts::{Raw, RawTexts, UnshownTexts};
pub(super) use scope::{Limits, Scope};
pub(super) use selection::*;
