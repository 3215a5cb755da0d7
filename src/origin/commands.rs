//! Which command may have written a file, where no edit shows the text.

use std::sync::OnceLock;

use globset::{Glob, GlobMatcher};
use regex::regex;
use rustc_hash::FxHashMap;

use crate::diff::FileDiff;
use crate::file_kind;
use crate::shell::{MayWrite, paths};
use crate::trace::{Command, Lookup, Step, Texts};

/// Past this many globs, anything may have been written.
const MAX_GLOBS: usize = 64;
/// How many of the last scripts are searched for a file's name.
const MAX_SCRIPTS: usize = 200;

/// Each way to write files, with the last command that used it.
#[derive(Default)]
pub(super) struct Writers<'a> {
    /// Files and folders, and whether they are surely written.
    paths: FxHashMap<String, (&'a Command, bool)>,
    globs: Vec<(GlobMatcher, &'a Command)>,
    pieces: FxHashMap<&'static str, &'a Command>,
    endings: FxHashMap<&'static str, &'a Command>,
    build: Option<&'a Command>,
    /// Those that may write anything, with their lines once these are read.
    scripts: Vec<(&'a Command, OnceLock<String>)>,
    is_unbounded: bool,
}

/// How a command may have written a file.
pub(super) enum Writer {
    /// It may have written any line.
    Author(Step),
    /// It may have laid out anew what was there.
    Formatter(Step),
}

impl<'a> Writers<'a> {
    pub(super) fn of(commands: impl Iterator<Item = &'a Command>, lookups: &[Lookup]) -> Self {
        let mut writers = Self {
            is_unbounded: lookups.iter().any(|it| may_write_files(&it.tool)),
            ..Self::default()
        };
        commands.for_each(|command| writers.add(command));
        writers.scripts.drain(..writers.scripts.len().saturating_sub(MAX_SCRIPTS));
        for (path, &(command, _)) in writers.paths.iter().filter(|(path, _)| paths::is_glob(path)) {
            match Glob::new(path).ok().filter(|_| writers.globs.len() < MAX_GLOBS) {
                Some(glob) => writers.globs.push((glob.compile_matcher(), command)),
                None => writers.is_unbounded = true,
            }
        }
        writers
    }

    fn add(&mut self, command: &'a Command) {
        let Command { effects, cwd, outcome, .. } = command;
        let mut is_script = !effects.patches.is_empty() && !outcome.succeeded();
        for files in &effects.may_write {
            match files {
                MayWrite::Path(path) if !path.starts_with('~') => {
                    let last = self.paths.entry(paths::join(cwd, path)).or_insert((command, false));
                    if !last.1 {
                        last.0 = command;
                    }
                }
                MayWrite::Containing(pieces) => _ = self.pieces.insert(pieces, command),
                MayWrite::Ending(endings) => _ = self.endings.insert(endings, command),
                MayWrite::Products => self.build = Some(command),
                MayWrite::Path(_) | MayWrite::Anything => is_script = true,
            }
        }
        // A line that failed may have got as far as any of its writes.
        for write in &effects.writes {
            self.paths.insert(paths::join(cwd, &write.path), (command, true));
        }
        if is_script {
            self.scripts.push((command, OnceLock::new()));
        }
    }

    /// Whether anything ran that could have changed this file, however unlikely.
    pub(super) fn reach(&self, path: &str, file: &FileDiff) -> bool {
        self.is_unbounded
            || !self.scripts.is_empty()
            || self.build.is_some() && file_kind::may_be_built(file)
            || self.naming(path).chain(self.by_kind(file)).next().is_some()
    }

    /// The command that most likely did. `has_text` tells those whose text the log shows.
    pub(super) fn likeliest(
        &self,
        path: &str,
        file: &FileDiff,
        texts: &dyn Texts,
        has_text: impl Fn(&Step) -> bool,
    ) -> Option<Writer> {
        let last = |commands: &mut dyn Iterator<Item = &Command>| {
            commands
                .map(|command| command.step)
                .filter(|step| !has_text(step))
                .max_by_key(|step| step.order)
        };
        let name = paths::name(path);
        let says = |script: &Command, line: &OnceLock<String>, test: &dyn Fn(&str) -> bool| {
            test(line.get_or_init(|| texts.read(&script.line)))
        };
        let writes = regex!(
            r"(?-u)write|open\(|[ 1]>| -[io] |\b(sed|perl|python3?|node|ruby|patch|apply|out|output|gen\w*)\b"
        );
        let names_file = |(script, line): &&(&Command, OnceLock<String>)| {
            script.effects.formats.is_empty()
                && script.effects.checks.is_empty()
                && script.effects.commits.is_empty()
                && says(script, line, &|line| line.contains(name) && writes.is_match(line))
        };
        let script = self.scripts.iter().rfind(names_file).map(|(script, _)| *script);
        let surely = paths::ancestors(path)
            .filter_map(|path| self.paths.get(path))
            .filter(|(_, is_sure)| *is_sure);
        let globbed = self
            .globs
            .iter()
            .filter(|(glob, it)| it.effects.formats.is_empty() && glob.is_match(path));
        let named = surely.map(|(command, _)| *command).chain(globbed.map(|(_, command)| *command));
        if let Some(step) = last(&mut named.chain(script)) {
            return Some(Writer::Author(step));
        }
        let reaching = || self.naming(path).chain(self.by_kind(file));
        let last_script = self.scripts.last().map(|(script, _)| *script);
        if file_kind::is_generated(&file.path, &file.hunks) {
            let sounds_so = |line: &str| {
                regex!("gen|build|render|compile|install|update|snap|proto|lock|sync|tidy")
                    .is_match(line)
            };
            let generator = self
                .scripts
                .iter()
                .rfind(|(script, line)| says(script, line, &sounds_so))
                .map(|(script, _)| *script);
            // A build writes neither pictures nor lock files, unless its runner says so.
            let build = self.build.filter(|_| !name.contains("lock") && !name.ends_with(".svg"));
            return last(&mut reaching())
                .or_else(|| last(&mut build.into_iter().chain(generator)))
                .map(Writer::Author);
        }
        let installs = self
            .by_kind(file)
            .filter(|it| it.effects.formats.is_empty() && !file_kind::is_code(&file.path));
        last(&mut installs.into_iter())
            .map(Writer::Author)
            .or_else(|| last(&mut reaching().chain(last_script)).map(Writer::Formatter))
    }

    fn naming(&self, path: &str) -> impl Iterator<Item = &'a Command> {
        paths::ancestors(path).flat_map(|path| {
            let globs = self.globs.iter().filter(move |(glob, _)| glob.is_match(path));
            self.paths
                .get(path)
                .map(|(command, _)| *command)
                .into_iter()
                .chain(globs.map(|(_, command)| *command))
        })
    }

    fn by_kind(&self, file: &FileDiff) -> impl Iterator<Item = &'a Command> {
        let pieces = self
            .pieces
            .iter()
            .filter(|(list, _)| list.split(' ').any(|piece| file.path.contains(piece)));
        let endings = self
            .endings
            .iter()
            .filter(|(list, _)| list.split(' ').any(|ending| file.path.ends_with(ending)));
        pieces.chain(endings).map(|(_, command)| *command)
    }
}

fn may_write_files(tool: &str) -> bool {
    let lower = tool.to_ascii_lowercase();
    let verbs = "write edit replace insert patch rename move _file exec run shell command codex";
    // `spreadsheet` and `thread` are no reading.
    let starts_word =
        |at: usize| tool[at..].starts_with('R') || !lower[..at].ends_with(char::is_alphabetic);
    let reads = lower.match_indices("read").any(|(at, _)| starts_word(at));
    verbs.split(' ').any(|verb| lower.contains(verb)) && !reads
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_that_only_reads_is_no_writer() {
        for tool in ["mcp__fs__write_file", "mcp__x__write_spreadsheet", "mcp__x__edit_thread"] {
            assert!(may_write_files(tool), "{tool}");
        }
        for tool in ["mcp__fs__read_file", "mcp__x__runAndRead", "WebSearch"] {
            assert!(!may_write_files(tool), "{tool}");
        }
    }
}
