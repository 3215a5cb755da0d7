//! Finds logs, parses them in parallel and folds their records into a trace.
//!
//! Each client has a folder with its [`reader::Reader`], and nothing outside it knows that client's
//! field names.

mod acts;
mod claude;
mod codex;
mod command_line;
mod copilot;
mod finding;
mod finish;
mod gemini;
mod jsonl;
mod lists;
mod markup;
mod mcp;
mod mentions;
mod moves;
mod needles;
mod opencode;
mod pairing;
mod passages;
mod patch;
mod paths;
mod pi;
mod project;
mod quoted_logs;
mod reader;
mod recognise;
mod recorder;
mod requests;
mod search;
mod session;
mod sessions;
mod stores;
#[cfg(test)]
mod tests;

pub(crate) use jsonl::ScanOptions;
pub(crate) use needles::Needles;
pub(crate) use paths::resolve;
pub(crate) use project::Project;
pub(crate) use quoted_logs::is_part_of_log;
pub(crate) use reader::{Candidate, Store, Tie};
pub(crate) use recognise::{has_caught_up, is_log, sessions_in, starting_folder};
pub(crate) use sessions::Sessions;
pub(crate) use stores::{Listing, Stores};
