//! Follows a script stage by stage, keeping track of the folder.

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::call::{Action, Call, Notes, Shell};
use super::effects::*;
use super::flow::{self, Link, Risk};
use super::printing::printed_by;
use super::syntax::{Group, Join, MAX_DEPTH, Redirect, Script, Stage, Word};
use super::{grammar, plain};

/// The longest line that is parsed, in bytes.
pub(super) const MAX_LENGTH: usize = 1 << 20;

/// Tells what `line` does. A line past the limits counts as an unfamiliar script.
pub(crate) fn analyse(line: &str) -> Effects {
    let mut effects = effects_of(parse(line, 0).as_ref());
    super::disclosure::note(line.get(..MAX_LENGTH).unwrap_or(line), &mut effects);
    if !effects.checks.is_empty() && may_silence(line) {
        effects
            .checks
            .iter_mut()
            .for_each(|check| check.window = check.window.min(Window::Unknown));
    }
    effects
}

/// Whether the line may leave a failed check silent. The parser keeps no trace of some of this.
fn may_silence(line: &str) -> bool {
    let is_redirected = |at: usize| line[..at].trim_end_matches([' ', '"', '\'']).ends_with('>');
    line.match_indices("/dev/null").any(|(at, _)| is_redirected(at))
        || line.contains(">&-")
        || line.contains("timeout ")
}

fn parse(line: &str, depth: usize) -> Option<Script<'_>> {
    // No shell can be given a NUL, and the grammar takes one for the end of a quotation.
    if line.len() > MAX_LENGTH || depth > MAX_DEPTH || line.contains('\0') {
        return None;
    }
    plain::parse(line).or_else(|| grammar::parse(line, depth))
}

/// `None` stands for a line that could not be parsed.
pub(super) fn effects_of(script: Option<&Script>) -> Effects {
    let mut notes = Notes::default();
    let shell = Shell { folder: Some(String::new()), options: Default::default() };
    Call::new(&mut notes, shell, None, 0).run(script);
    notes.conclude()
}

impl<'c> Call<'c> {
    fn new(notes: &'c mut Notes, shell: Shell, input: Option<&'c str>, depth: usize) -> Self {
        Self { notes, shell, input, input_file: None, depth, risk: Risk::Slight, open_ended: false }
    }

    /// Runs the text given to `sh -c` or its like.
    pub(super) fn run_line(&mut self, line: &str) {
        self.depth += 1;
        self.run(parse(line, self.depth).as_ref());
    }

    fn run(&mut self, script: Option<&Script>) {
        let start = self.notes.actions.len();
        if let Some(script) = script {
            self.follow(&script.stages);
        }
        if script.is_none_or(|script| script.garbled) {
            self.is_unfamiliar(CouldTest::Likely);
            self.nest_since(start, Standing::DOUBTFUL);
        }
    }

    /// Returns how many actions were noted by the end of the first stage.
    fn follow(&mut self, stages: &[Stage]) -> usize {
        let mut links = Vec::with_capacity(stages.len());
        let mut spans = Vec::with_capacity(stages.len());
        let (mut piped, mut piped_file) = (self.input.map(Cow::from), None);
        for (index, stage) in stages.iter().enumerate() {
            let start = self.notes.actions.len();
            let input = stage.input().or(piped.as_deref());
            let risk = self.stage(stage, input, stage.input_file().or(piped_file));
            let join = match stage.join.unwrap_or(Join::Then) {
                // `a || exit 1` hides no failure, and what follows it needs `a`.
                Join::Or if stages.get(index + 1).is_some_and(gives_up) => Join::And,
                Join::Then if gives_up(stage) => Join::And,
                join => join,
            };
            piped = (join == Join::Pipe)
                .then(|| printed_by(stage, input))
                .flatten()
                .map(|it| it.into_owned().into());
            piped_file = stage.printed_file().filter(|_| join == Join::Pipe);
            links.push(Link { risk, join, options: self.shell.options });
            spans.push(start..self.notes.actions.len());
            self.risk = self.risk.max(risk);
        }
        if stages.iter().any(|stage| stage.join.is_some() || !stage.redirects.is_empty()) {
            self.notes.listen(stages, &links, &spans);
        }
        for (span, outer) in spans.iter().zip(flow::standings(&links)) {
            self.notes.actions[span.clone()].iter_mut().for_each(|(_, inner)| inner.nest_in(outer));
        }
        spans.first().map_or(self.notes.actions.len(), |span| span.end)
    }

    fn stage(&mut self, stage: &Stage, input: Option<&str>, input_file: Option<&Word>) -> Risk {
        let start = self.notes.actions.len();
        for script in &stage.substitutions {
            self.child(None).follow(&script.stages);
        }
        self.nest_since(start, Standing::UNTOLD);
        self.notes.mute_since(start);

        let mut call = self.child(input);
        call.input_file = input_file.and_then(|file| call.resolve(file.into()));
        let changes_shell = match &stage.group {
            Some((group, script)) => call.group(*group, script),
            None => call.command(&stage.words),
        };
        let Call { risk, shell, .. } = call;
        self.redirect(stage, input, risk);
        if changes_shell {
            self.shell = shell;
        }
        risk
    }

    /// Returns whether the group runs in the shell itself.
    fn group(&mut self, group: Group, script: &Script) -> bool {
        let start = self.notes.actions.len();
        let after_first = self.follow(&script.stages);
        match group {
            Group::Braces | Group::Subshell => {}
            Group::For => self.nest_since(start, Standing::UNTOLD),
            Group::Conditional => {
                self.nest_since(start, Standing::UNTOLD);
                self.nest_since(after_first, Standing::DOUBTFUL);
            }
            Group::Optional => self.nest_since(start, Standing::DOUBTFUL),
        }
        if !matches!(group, Group::Braces | Group::Subshell) {
            self.notes.mute_since(start);
        }
        group == Group::Braces
    }

    fn redirect(&mut self, stage: &Stage, input: Option<&str>, risk: Risk) {
        // A second file is one for errors.
        let mut is_first = true;
        for redirect in &stage.redirects {
            let mut call = self.child(None);
            let start = call.notes.actions.len();
            match redirect {
                Redirect::From(file) => call.reads(file.into()),
                Redirect::To { file, appends } => {
                    let takes_output = !file.text.starts_with("/dev/") && mem::take(&mut is_first);
                    let text =
                        takes_output.then(|| printed_by(stage, input)).flatten().map(Arc::from);
                    call.writes_text(file.into(), text.as_ref(), *appends);
                }
                Redirect::Input(_) => {}
            }
            // The shell opens the file before the program can fail.
            let outlived = risk == Risk::High;
            self.nest_since(start, Standing { outlived, ..Standing::default() });
        }
    }

    pub(super) fn child<'d>(&'d mut self, input: Option<&'d str>) -> Call<'d> {
        Call::new(self.notes, self.shell.clone(), input, self.depth + 1)
    }

    pub(super) fn nest_since(&mut self, start: usize, outer: Standing) {
        self.notes.actions[start..].iter_mut().for_each(|(_, inner)| inner.nest_in(outer));
    }
}

fn gives_up(stage: &Stage) -> bool {
    match &stage.words[..] {
        [exit, code @ ..] => exit.text == "exit" && code.iter().all(|code| code.text != "0"),
        [] => false,
    }
}

impl Notes {
    fn conclude(mut self) -> Effects {
        for (action, standing) in mem::take(&mut self.actions) {
            self.effects.add(action, standing);
        }
        let mut effects = self.effects;
        effects.only_casefile = self.runs_casefile && !self.does_more;
        effects.only_looks = !self.acts && !self.runs_casefile;
        drop_repeats(&mut effects.shows);
        drop_repeats(&mut effects.folders);
        drop_repeats(&mut effects.may_write);
        // A long log keeps tens of thousands of these.
        effects.checks.shrink_to_fit();
        effects.reads.shrink_to_fit();
        effects.writes.shrink_to_fit();
        effects
    }
}

impl Effects {
    fn add(&mut self, action: Action, standing: Standing) {
        let reach = standing.reach;
        let despite_failure = reach == Reach::Always && standing.outlived;
        match action {
            Action::Read(path) if reach == Reach::Maybe => self.shows.push(path),
            Action::Read(path) => self.reads.push(FileRead { path, despite_failure }),
            Action::Write { path, .. } if reach == Reach::Maybe => {
                self.aims.push(Aim::Path(path.clone()));
                self.may_write.push(MayWrite::Path(path));
            }
            Action::Write { path, deletes, text } => {
                self.writes.push(FileWrite { path, deletes, text, despite_failure });
            }
            Action::Check(check) => {
                self.checks.push(Check { standing, writes_before: self.writes.len(), ..check });
            }
            Action::Destroy(hazard) => self.destructive.push(Hazard { reach, ..hazard }),
            Action::StageAll(hazard) => self.blanket_staging.push(Hazard { reach, ..hazard }),
        }
    }
}

fn drop_repeats<T: Clone + Eq + std::hash::Hash>(items: &mut Vec<T>) {
    if items.len() > 1 {
        let mut seen = FxHashSet::default();
        items.retain(|item| seen.insert(item.clone()));
    }
}
