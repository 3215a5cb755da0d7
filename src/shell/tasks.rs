//! Programs that run what a project has defined: `make test`, `npm run lint`. Only the name of
//! the task says what it is.

use super::args::Args;
use super::call::Call;
use super::flow::Risk;
use super::scope::scope_of;
use super::syntax::Word;
use super::{CheckKind, CouldTest, Family, MayWrite, listed};

pub(super) struct TaskRunner {
    pub names: &'static str,
    family: Family,
    /// Options that take a value.
    valued: &'static str,
    /// Options that name the folder to run in.
    folder: &'static str,
    style: Style,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Each operand is a target.
    Targets,
    /// Like `Targets`, with a life cycle in which `check`, `verify` and `build` run the tests.
    Phases,
    /// The first operand is a task, and the rest are its arguments.
    Script,
    /// Like `Script`, among the commands of a package manager.
    Package,
}

const fn row(
    names: &'static str,
    family: Family,
    style: Style,
    valued: &'static str,
    folder: &'static str,
) -> TaskRunner {
    TaskRunner { names, family, valued, folder, style }
}

const NPM_OPTIONS: &str = "C F w prefix dir cwd filter workspace";

pub(super) const TASK_RUNNERS: &[TaskRunner] = &[
    row("make gmake ninja", Family::Any, Style::Targets, "C f directory file", "C directory"),
    row("just task mise", Family::Any, Style::Script, "f d C justfile dir cd", "d C dir cd"),
    row("npm pnpm yarn bun", Family::JavaScript, Style::Package, NPM_OPTIONS, "C prefix dir cwd"),
    row("turbo nx", Family::JavaScript, Style::Script, "filter", ""),
    row("mvn mvnw", Family::Jvm, Style::Phases, "D P f T", ""),
    row("gradle gradlew sbt ant", Family::Jvm, Style::Phases, "D P p x tests", "p"),
    row("rake", Family::Ruby, Style::Targets, "f", ""),
    row("composer", Family::Php, Style::Package, "d", "d"),
    row("poe invoke", Family::Python, Style::Script, "", ""),
];

const FILTERS: &str = "-t -k -g --grep --testNamePattern --testPathPattern --tests -Dtest -pl";
const PACKAGE_COMMANDS: &str =
    "install i ci add remove rm uninstall update up upgrade require link dedupe audit";
const LOOKING: &str = "ls list view info outdated why config tasks help";

impl TaskRunner {
    /// Returns false if the row does not apply to these arguments.
    pub(super) fn run(&self, call: &mut Call, name: &str, words: &[Word]) -> bool {
        let (leading, rest) = Args::leading(words, self.valued);
        let is_single = matches!(self.style, Style::Script | Style::Package);
        let args = if is_single { leading } else { Args::parse(words, self.valued) };
        args.values(self.folder).for_each(|folder| call.enter(folder));
        if args.has("h help dry-run list") || args.has("n l") && self.style != Style::Phases {
            call.looks(Risk::Some);
        } else if is_single {
            self.script(call, name, rest, &args);
        } else {
            self.targets(call, name, words, &args);
        }
        true
    }

    fn script(&self, call: &mut Call, name: &str, words: &[Word], args: &Args) {
        let says_run = words.first().is_some_and(|word| listed("run run-script r", &word.text));
        let (_, words) = Args::leading(&words[usize::from(says_run)..], self.valued);
        let Some((task, rest)) = words.split_first() else {
            return if name == "yarn" {
                call.manages_packages()
            } else {
                call.is_unfamiliar(CouldTest::Likely)
            };
        };
        let is_builtin = !says_run && (self.style == Style::Package || name == "mise");
        match &*task.text {
            task if is_builtin && listed(PACKAGE_COMMANDS, task) => call.manages_packages(),
            task if is_builtin && listed(LOOKING, task) => call.looks(Risk::Some),
            // These package managers run installed programs by name.
            task if name != "npm"
                && listed("jest vitest mocha playwright tsc eslint prettier", task) =>
            {
                call.command(words);
            }
            task => {
                let packages = args.values("F w filter workspace").map(|package| package.text);
                self.task(call, name, task, rest, packages);
            }
        }
    }

    fn targets(&self, call: &mut Call, name: &str, words: &[Word], args: &Args) {
        let is_target = |text: &&str| !text.contains(['=', '$']) && text.parse::<u32>().is_err();
        let targets: Vec<_> =
            args.operands.iter().map(|operand| operand.text).filter(is_target).collect();
        if targets.is_empty() {
            // The default target may well run the tests.
            call.is_unfamiliar(if name == "rake" { CouldTest::Likely } else { CouldTest::Perhaps });
            if name != "rake" {
                call.checks(
                    CheckKind::Build,
                    name.to_owned(),
                    self.family,
                    Some("all".into()),
                    Default::default(),
                );
            }
        }
        let filters = scope_of(call, words, FILTERS).filters;
        let filters: Vec<_> = filters
            .iter()
            .map(String::as_str)
            .filter(|filter| !is_among(&targets, filter))
            .take(16)
            .collect();
        let start = call.notes.deeds.len();
        for target in targets.iter().filter(|&&target| target != "clean") {
            self.task(call, name, target, &[], filters.iter().copied());
        }
        call.acts(Risk::High);
        let shared = call.notes.deeds.len() > start + 1;
        call.nest_since(start, super::Standing { shared, ..Default::default() });
    }

    fn task<'f>(
        &self,
        call: &mut Call,
        name: &str,
        task: &str,
        words: &[Word],
        filters: impl Iterator<Item = &'f str>,
    ) {
        let has = |list| task.split([':', '-', '_', '.']).any(|piece| listed(list, piece));
        let Some(kind) = self.kind_of(name, task) else {
            let is_chore = has("dev start serve fmt format clean install deploy generate migrate");
            return call.is_unfamiliar(if is_chore {
                CouldTest::Perhaps
            } else {
                CouldTest::Likely
            });
        };
        let rewrites = words.iter().any(|word| listed("-u --fix --write", &word.text));
        if kind == CheckKind::Build || rewrites || has("fix update") {
            call.may_write(MayWrite::Anything);
        }
        if kind == CheckKind::Build && self.style == Style::Phases && task != "compile" {
            call.could_test(CouldTest::Likely);
        }
        let mut scope = scope_of(call, words, FILTERS);
        scope.filters.extend(filters.map(str::to_owned));
        let run = if name == "npm" && task != "test" || name == "mise" { " run" } else { "" };
        call.checks(kind, format!("{name}{run} {task}"), self.family, Some(task.to_owned()), scope);
    }

    fn kind_of(&self, name: &str, task: &str) -> Option<CheckKind> {
        let has = |list| task.split([':', '-', '_', '.']).any(|piece| listed(list, piece));
        let is_name = task.len() <= 40
            && task.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":-_".contains(&byte));
        let phases = self.style == Style::Phases;
        if !is_name
            || has("watch clean setup install server serve db data deps ui")
                && !(phases && task == "install")
        {
            None
        } else if has("build compile typecheck tsc types assemble")
            || task == "type-check"
            || task == "all"
            || phases && has("package install")
        {
            Some(CheckKind::Build)
        } else if has("lint clippy vet mypy ruff eslint rubocop")
            || has("fmt format") && has("check")
        {
            Some(CheckKind::Lint)
        } else if has("test tests spec e2e pytest")
            || task.ends_with("Test")
            || task == "check" && (phases || name == "make")
            || phases && task == "verify"
        {
            Some(CheckKind::Test)
        } else {
            None
        }
    }
}

fn is_among(targets: &[&str], word: &str) -> bool {
    targets.iter().take(16).any(|&target| target == word)
}
