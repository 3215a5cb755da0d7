//! What a command line does: reads, writes, runs tests, destroys work. Parses, never runs.
//!
//! A line becomes a [`syntax::Script`], through `plain` if it is simple and through `grammar` if
//! not. `walk` follows the script, and asks `programs` what each call does.

mod args;
mod braces;
mod call;
mod containers;
mod disclosure;
mod effects;
mod files;
mod find;
mod flow;
mod formatters;
mod git;
mod grammar;
mod hearing;
mod heredoc;
mod hints;
mod hooks;
mod interpreters;
pub(crate) mod output;
pub(crate) mod patches;
pub(crate) mod paths;
mod plain;
mod printing;
mod programs;
mod rebase;
mod runners;
mod scope;
mod switches;
mod syntax;
mod tasks;
#[cfg(test)]
mod tests;
mod walk;
mod wrappers;

pub(crate) use args::listed;
pub(crate) use effects::*;
pub(crate) use heredoc::Lifted;
pub(crate) use walk::analyse;
