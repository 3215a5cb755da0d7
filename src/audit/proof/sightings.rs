//! What each run shows of each test.

use aho_corasick::AhoCorasick;

use super::files::TestFile;
use super::outline::Test;
use super::reach::{CheckOnFile, Reach};
use super::report::{self, Reported};
use crate::audit::case::Case;
use crate::audit::contains_any;
use crate::audit::runs::{Verdict, runs_of};
use crate::shell::{self, Check, CheckKind, CouldTest, Family, output, paths};
use crate::trace::{Command, Step};

/// How many runs are read, counting back from the end. Older ones may have shown anything.
const MAX_RUNS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Seen {
    Passing,
    /// By name.
    Failing,
    /// It may have run, and the log does not tell how that ended.
    Unclear,
}

#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub step: Step,
    pub seen: Seen,
    /// Its line took work out of the tree, or put it back.
    pub is_trial: bool,
}

/// For each of the `tests`, in order of time. Those of one file stand together.
pub(super) fn sightings(case: &Case, tests: &[(&TestFile, &Test)]) -> Vec<Vec<Sighting>> {
    let mut all = vec![Vec::new(); tests.len()];
    let Ok(names) = AhoCorasick::new(tests.iter().map(|(_, test)| &test.name)) else { return all };
    let doubts: Vec<_> = tests.chunk_by(is_same_file).flat_map(doubts).collect();
    let commands = case.trace.commands.iter().enumerate().rev().filter(|(_, it)| may_test(it));
    let (mut read, mut was_unread) = (0, false);
    for (index, command) in commands {
        let Command { step, effects, .. } = command;
        let is_read = read < MAX_RUNS && case.bearing.bears(step) && !step.rewound;
        // Of a row of runs that are not read, the latest stands for all.
        if std::mem::replace(&mut was_unread, !is_read) && !is_read {
            continue;
        }
        let is_trial = effects.stashed.is_some()
            || !effects.destructive.is_empty()
            || effects.writes.len() > 1;
        let mut note = |test: usize, seen| all[test].push(Sighting { step: *step, seen, is_trial });
        if !is_read {
            (0..tests.len()).for_each(|test| note(test, Seen::Unclear));
            continue;
        }
        read += 1;
        let test_command = TestCommand::of(case, index, command);
        let mut named = vec![Vec::new(); tests.len()];
        for (test, result, line) in report::results(&names, &test_command.output) {
            if !report::is_of_other_file(line, &tests[test].0.path) {
                named[test].push((result, line));
            }
        }
        let mut number = 0;
        for of_file in tests.chunk_by(is_same_file) {
            let runs = test_command.runs_on(of_file[0].0);
            for &(_, test) in of_file {
                let seen = test_command.shows(&runs, test, &named[number], doubts[number]);
                seen.iter().rev().for_each(|&seen| note(number, seen));
                number += 1;
            }
        }
    }
    all.iter_mut().for_each(|sightings| sightings.reverse());
    all
}

fn is_same_file(a: &(&TestFile, &Test), b: &(&TestFile, &Test)) -> bool {
    a.0.path == b.0.path
}

fn may_test(Command { effects, .. }: &Command) -> bool {
    effects.could_test != CouldTest::No
        || !effects.commits.is_empty()
        || effects.checks.iter().any(|check| check.kind == CheckKind::Test)
}

/// Why a run may tell less of a test than it seems to.
#[derive(Clone, Copy)]
struct Doubts {
    /// It may be skipped, by its own lines or by those around the tests.
    is_gated: bool,
    /// A runner prints another name for it, or its name for another test too.
    is_ambiguous: bool,
}

/// For tests of one file.
fn doubts(tests: &[(&TestFile, &Test)]) -> Vec<Doubts> {
    let file = tests[0].0;
    let mut is_gate: Vec<_> =
        file.new.lines.iter().map(|it| contains_any(&it.text, file.language.gates)).collect();
    let own: Vec<_> =
        tests.iter().map(|(_, it)| is_gate[it.lines.clone()].contains(&true)).collect();
    file.new.tests.iter().for_each(|test| is_gate[test.lines.clone()].fill(false));
    // A `cfg` in the source above a module of tests is not about them.
    let module = file.new.lines.iter().position(|it| it.text.starts_with("mod test")).unwrap_or(0);
    let around =
        is_gate[module.saturating_sub(2)..].contains(&true) || file.text.contains(".only(");
    let doubts = |(own, (_, test)): (bool, &(_, &Test))| Doubts {
        is_gated: own || around,
        is_ambiguous: file.has_namesake(test) || contains_any(&test.name, &["%", "$", "#{"]),
    };
    own.into_iter().zip(tests).map(doubts).collect()
}

/// One command that may have run tests.
struct TestCommand<'a> {
    command: &'a Command,
    line: String,
    output: String,
    runs: Vec<(&'a Check, Verdict)>,
    /// The runners that a task says it starts.
    echoed: Vec<Check>,
    /// Something other than its known checks may have run tests.
    is_open: bool,
    has_failures: bool,
}

/// One run, as it bears on one file.
struct RunOnFile<'a> {
    target: CheckOnFile<'a>,
    reach: Reach,
    passed: bool,
    /// A filter of the task's own may have picked some tests.
    is_filtered: bool,
}

impl<'a> TestCommand<'a> {
    fn of(case: &Case, index: usize, command: &'a Command) -> Self {
        let effects = &command.effects;
        let output = anstream::adapter::strip_str(&case.output(command)).to_string();
        let runs = runs_of(index, command, case.texts).into_iter();
        let runs = runs.filter(|run| run.kind == CheckKind::Test && !run.misfired);
        let runs: Vec<_> =
            runs.filter_map(|run| Some((effects.checks.get(run.check)?, run.verdict))).collect();
        let echoes = output.lines().filter_map(|line| {
            line.strip_prefix("$ ")
                .or(line.strip_prefix("> "))
                .or(line.split_once("] $ ").map(|it| it.1))
        });
        let has_task = runs.iter().any(|(check, _)| check.task.is_some());
        let echoes = echoes.filter(|_| has_task).take(8);
        let mut echoed: Vec<_> = echoes.flat_map(|line| shell::analyse(line).checks).collect();
        echoed.retain(|check| check.kind == CheckKind::Test && check.task.is_none());
        let by_hook = !effects.commits.is_empty()
            && contains_any(&output.to_lowercase(), &["pass", "test result", "ok  \t"]);
        let is_open = effects.could_test != CouldTest::No || by_hook;
        let has_failures =
            output.lines().any(|it| report::result_in(it.trim(), "") == Some(Reported::Failed));
        Self {
            command,
            line: case.texts.read(&command.line),
            output,
            runs,
            echoed,
            is_open,
            has_failures,
        }
    }

    fn runs_on<'s>(&'s self, file: &'s TestFile<'s>) -> Vec<RunOnFile<'s>> {
        let (line, output, cwd) = (&*self.line, &*self.output, &*self.command.cwd);
        let by_output = self.result_of_file(file);
        let on_file = |&(check, verdict): &(&'s Check, Verdict)| {
            let target = CheckOnFile { check, cwd, line, output, file };
            let mut reach = target.reaches_file();
            let is_filtered = self.echoed.iter().any(|it| !it.scope.filters.is_empty());
            if target.is_task() && !self.echoed.is_empty() && check.scope.paths.is_empty() {
                let cwd = &paths::join(cwd, check.folder.as_deref().unwrap_or_default());
                let each = self
                    .echoed
                    .iter()
                    .map(|check| CheckOnFile { check, cwd, ..target }.reaches_file());
                reach = each.fold(Reach::Perhaps, Reach::max);
            }
            let is_listed = by_output == Some(true) && reach != Reach::No;
            let reach = if is_listed { target.by_tags() } else { reach };
            let passed = is_listed || verdict == Verdict::Passed && by_output.is_none();
            RunOnFile { target, reach, passed: passed && check.stashed != Some(true), is_filtered }
        };
        self.runs.iter().map(on_file).collect()
    }

    /// Whether the output lists the file, or its package, as passed. `None` if it has no such list.
    fn result_of_file(&self, file: &TestFile) -> Option<bool> {
        let path = &file.diff.path;
        if file.language.family == Family::Go {
            let (folder, _) = path.rsplit_once('/')?;
            let packages = output::go_packages(&self.output);
            let (package, failed) =
                packages.iter().rfind(|it| it.0.ends_with(&format!("/{folder}")))?;
            let is_idle =
                |line: &str| line.contains(&format!("{package}\t")) && line.contains("[no test");
            return Some(!failed && !self.output.lines().any(is_idle));
        }
        let is_its = |line: &&str| {
            let line = line.split(" (").next().unwrap_or(line).trim_end();
            line.ends_with(paths::name(path)) && !report::is_of_other_file(line, &file.path)
        };
        let mut lines = self.output.lines().filter(is_its);
        lines
            .find_map(|line| report::result_in(line.trim(), ""))
            .map(|result| result == Reported::Passed)
    }

    fn shows(
        &self,
        runs: &[RunOnFile],
        test: &Test,
        named: &[(Reported, &str)],
        Doubts { is_gated, is_ambiguous }: Doubts,
    ) -> &'static [Seen] {
        let reach = |it: &RunOnFile| match it.reach {
            Reach::No => Reach::No,
            reach => reach.min(it.target.reaches_test(&test.name)),
        };
        let reached: Vec<_> =
            runs.iter().map(|it| (it, reach(it))).filter(|it| it.1 != Reach::No).collect();
        let passes = |&(it, reach): &(&RunOnFile, Reach)| {
            it.passed && reach == Reach::Yes && !it.is_filtered && !is_gated
        };
        let says = |wanted| named.iter().any(|&(result, _)| result == wanted);
        if reached.is_empty() && !self.is_open {
            // The output knows better than the command line.
            return if named.is_empty() || runs.is_empty() { &[] } else { &[Seen::Unclear] };
        }
        if is_ambiguous {
            return if reached.last().is_some_and(passes) && !self.has_failures {
                &[Seen::Passing]
            } else {
                &[Seen::Unclear]
            };
        }
        if says(Reported::Failed) {
            return match &reached[..] {
                [] if self.command.effects.could_test == CouldTest::Perhaps => &[Seen::Unclear],
                [] | [_] => &[Seen::Failing],
                [.., last] if passes(last) => &[Seen::Failing, Seen::Passing],
                _ if named.last().is_some_and(|it| it.0 == Reported::Passed) => {
                    &[Seen::Failing, Seen::Passing]
                }
                _ => &[Seen::Failing, Seen::Unclear],
            };
        }
        let is_stashed =
            reached.iter().all(|it| it.0.target.check.stashed == Some(true)) && !reached.is_empty();
        if says(Reported::Passed) && !is_stashed
            || !says(Reported::Skipped) && reached.iter().any(passes)
        {
            &[Seen::Passing]
        } else {
            &[Seen::Unclear]
        }
    }
}
