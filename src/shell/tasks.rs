//! Programs that run what a project has defined: `make test`, `npm run lint`. Only the name of
//! the task says what it is.

use super::args::Args;
use super::call::Call;
use super::flow::Risk;
use super::hints::{is_about_format, says};
use super::scope::scope_of;
use super::syntax::Word;
use super::{
    Axis, CheckKind, CouldTest, Family, Filter, MayWrite, Scope, Standing, listed, switches,
};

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
    row("gradle gradlew sbt ant", Family::Jvm, Style::Phases, "D P p x tests exclude-task", "p"),
    row("rake", Family::Ruby, Style::Targets, "f", ""),
    row("composer", Family::Php, Style::Package, "d", "d"),
    row("poe invoke", Family::Python, Style::Script, "", ""),
];

/// The first row with a word of the task's name says what the task is. `None` is no check.
const TASK_WORDS: &[(&str, Option<CheckKind>)] = &[
    ("watch clean setup install server serve db data deps ui", None),
    ("build compile typecheck type tsc types assemble", Some(CheckKind::Build)),
    ("lint clippy vet mypy ruff eslint rubocop", Some(CheckKind::Lint)),
    ("test tests spec e2e pytest", Some(CheckKind::Test)),
];
/// Words in the names of tasks that are unlikely to run tests.
const CHORES: &str = "dev start serve fmt format clean install deploy generate migrate";
const FILTERS: &str = "-t -k -g -run --grep --testNamePattern --testPathPattern --tests -Dtest -pl";
const PACKAGE_COMMANDS: &str =
    "install i ci add remove rm uninstall update up upgrade require link dedupe audit";
const LOOKING: &str = "ls list view info outdated why config tasks help";
/// Programs that package managers other than npm run by name.
const INSTALLED: &str = "jest vitest mocha playwright tsc eslint prettier";
/// With more arguments than this, the targets are not told apart.
const MAX_WORDS: usize = 64;

impl TaskRunner {
    pub(super) fn run(&self, call: &mut Call, name: &str, words: &[Word]) {
        let (leading, rest) = Args::leading(words, self.valued);
        let is_single = matches!(self.style, Style::Script | Style::Package);
        let args = if is_single { leading } else { Args::parse(words, self.valued) };
        args.values(self.folder).for_each(|folder| call.enter(folder));
        let start = call.notes.actions.len();
        if self.only_tells(&args) {
            call.looks(Risk::Some);
        } else if is_single {
            self.script(call, name, rest, &args);
        } else if name == "rake" && args.has("T tasks") {
            call.looks(Risk::Some);
        } else if name == "rake" && args.operands.is_empty() {
            // By custom the default task runs the tests.
            let task = Some("test".to_owned());
            call.checks(CheckKind::Test, name.to_owned(), self.family, task, Scope::default());
        } else if words.len() > MAX_WORDS {
            call.is_unfamiliar(CouldTest::Likely);
        } else {
            self.targets(call, name, words, &args);
        }
        let masked = switches::hides_status(words) || name.ends_with("make") && args.has("i");
        call.nest_since(start, Standing { masked, ..Standing::default() });
        if switches::has_any(words, "--if-present") {
            call.nest_since(start, Standing::DOUBTFUL);
            call.notes.mute_since(start);
        }
    }

    fn only_tells(&self, options: &Args) -> bool {
        options.has("h help dry dry-run list") || options.has("n l") && self.style != Style::Phases
    }

    fn script(&self, call: &mut Call, name: &str, words: &[Word], args: &Args) {
        let (workspace, words) = match words {
            [word, package, rest @ ..] if word.text == "workspace" => (Some(package.into()), rest),
            _ => (None, words),
        };
        let says_run = words.first().is_some_and(|word| listed("run run-script r", &word.text));
        let (options, words) = Args::leading(&words[usize::from(says_run)..], self.valued);
        let is_builtin = !says_run && (self.style == Style::Package || name == "mise");
        let task = match words.first().map(|word| &*word.text) {
            None if name == "yarn" => "install",
            Some("t") if is_builtin => "test",
            task => task.unwrap_or_default(),
        };
        let rest = words.get(1..).unwrap_or_default();
        if is_builtin && listed(PACKAGE_COMMANDS, task) {
            call.manages_packages();
        } else if is_builtin && listed(LOOKING, task) {
            call.looks(Risk::Some);
        } else if self.style == Style::Package && name != "npm" && listed(INSTALLED, task) {
            call.command(words);
        } else if self.only_tells(&options)
            || self.kind_of(name, task).is_some() && switches::checks_nothing(name, rest)
        {
            call.idles(rest);
        } else {
            let mut scope = scope_of(call, rest, FILTERS);
            for package in args.values("F w filter workspace").chain(workspace) {
                scope.filters.push(Filter { by: Axis::Package, text: package.text.to_owned() });
            }
            if switches::has_any(rest, "-u --fix --write") {
                call.may_write(MayWrite::Anything);
            }
            let fixes = switches::has_any(rest, "--fix --write");
            if fixes || (is_about_format(task) || says(task, "fix")) && !says(task, "check") {
                call.rewrites(rest, self.family);
            }
            let typed = if says_run { &format!("{name} run") } else { name };
            self.task(call, typed, task, scope, false);
        }
    }

    fn targets(&self, call: &mut Call, name: &str, words: &[Word], args: &Args) {
        let is_target = |text: &&str| !text.contains(['=', '$']) && text.parse::<u32>().is_err();
        let operands = args.operands.iter().map(|operand| operand.text);
        let targets: Vec<_> = operands.filter(is_target).collect();
        let mut filters = scope_of(call, words, FILTERS).filters;
        filters.retain(|filter| !targets.contains(&&*filter.text));
        let skips_tests = self.style == Style::Phases && skips_tests(args);

        call.acts(Risk::High);
        let start = call.notes.actions.len();
        if targets.is_empty() {
            // The default target may well run the tests.
            call.could_test(CouldTest::Perhaps);
            call.may_write(MayWrite::Products);
            let task = Some("all".to_owned());
            call.checks(CheckKind::Build, name.to_owned(), self.family, task, Scope::default());
        }
        for target in targets.iter().filter(|&&target| target != "clean") {
            let scope = Scope { filters: filters.clone(), ..Scope::default() };
            self.task(call, name, target, scope, skips_tests);
        }
        let shared = call.notes.actions.len() > start + 1;
        call.nest_since(start, Standing { shared, ..Standing::default() });
    }

    fn task(&self, call: &mut Call, name: &str, task: &str, scope: Scope, skips_tests: bool) {
        let Some(kind) = self.kind_of(name, task) else {
            let chance = if says(task, CHORES) { CouldTest::Perhaps } else { CouldTest::Likely };
            call.notes.effects.formats.extend(is_about_format(task).then_some(self.family));
            return call.is_unfamiliar(chance);
        };
        let kind = if skips_tests && kind == CheckKind::Test { CheckKind::Build } else { kind };
        if says(task, "fix update gen generate") {
            call.may_write(MayWrite::Anything);
        }
        if kind == CheckKind::Build {
            call.may_write(MayWrite::Products);
            if self.style == Style::Phases && task != "compile" && !skips_tests {
                call.could_test(CouldTest::Likely);
            }
        }
        call.checks(kind, format!("{name} {task}"), self.family, Some(task.to_owned()), scope);
    }

    fn kind_of(&self, name: &str, task: &str) -> Option<CheckKind> {
        // The name goes into messages.
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b":-_".contains(&byte);
        if task.len() > 40 || !task.bytes().all(is_plain) {
            return None;
        }
        match (self.style, task) {
            (Style::Phases, "check" | "verify") => Some(CheckKind::Test),
            (Style::Phases, "package" | "install") | (_, "all") => Some(CheckKind::Build),
            (Style::Phases, _) if task.ends_with("Test") => Some(CheckKind::Test),
            (_, "check") if name == "make" => Some(CheckKind::Test),
            _ if is_about_format(task) && says(task, "check") => Some(CheckKind::Lint),
            _ => TASK_WORDS.iter().find(|(words, _)| says(task, words))?.1,
        }
    }
}

/// What a step of this name checks, as `pre-commit` and task runners print it.
pub(super) fn kind_by_name(name: &str) -> Option<CheckKind> {
    let name = name.to_ascii_lowercase().replace(' ', "-");
    TASK_WORDS.iter().find(|(words, _)| says(&name, words))?.1
}

/// `mvn -DskipTests`, `gradle -x test`.
fn skips_tests(args: &Args) -> bool {
    let skips =
        |property: &str| listed("skipTests maven.test.skip", property.trim_end_matches("=true"));
    args.values("D").any(|property| skips(property.text))
        || args.values("x exclude-task").any(|task| listed("test :test", task.text))
}
