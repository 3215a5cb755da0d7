//! The table of test runners, compilers, linters and formatters.

use super::CheckKind::{Build, Lint, Test};
use super::Family::*;
use super::args::Arg;
use super::call::{Action, Call};
use super::flow::Risk;
use super::scope::scope_of;
use super::syntax::Word;
use super::{
    Check, CheckKind, CouldTest, Family, MayWrite, Scope, Standing, Window, formatters, hints,
    listed, switches,
};

/// Pieces of the paths that package managers write.
const LOCK_FILES: &str = ".lock -lock. go.sum node_modules/ .venv/ vendor/ .egg-info/";
/// Pieces of the paths that checks leave behind.
const LEFTOVERS: &str = ".lock go.sum .snap __snapshots__/ __pycache__/ _cache/ coverage htmlcov/ \
                         .egg-info/ -regressions/ .tsbuildinfo test-results/ -report/ target/ build/ \
                         dist/ obj/ .next/ .gradle/ .log a.out";
/// With one of these a linter or a test runner rewrites files.
const FIXING: &str = "--fix --write --apply --autocorrect -u --update --updateSnapshot \
                      --update-snapshots --snapshot-update --bless -update";
/// With one of these a formatter only checks.
const CHECKING: &str =
    "--check --check-only --check-formatted --verify-no-changes --list-different";
/// With one of these a formatter of Go only prints, unless `-w` tells it to write.
const PRINTING: &str = "-d -l";

pub(super) struct Runner {
    pub names: &'static str,
    /// One of these must be among the first arguments, if there are any.
    subcommands: &'static str,
    job: Job,
    family: Family,
    /// Options whose value picks tests by name.
    filters: &'static str,
}

#[derive(Clone, Copy)]
enum Job {
    Checks(CheckKind),
    Formats,
    ManagesPackages,
    Looks,
}

const fn row(family: Family, names: &'static str, subcommands: &'static str, job: Job) -> Runner {
    Runner { names, subcommands, job, family, filters: "" }
}

const fn tests(
    family: Family,
    names: &'static str,
    subcommands: &'static str,
    filters: &'static str,
) -> Runner {
    Runner { filters, ..row(family, names, subcommands, Job::Checks(Test)) }
}

const BUILDS: Job = Job::Checks(Build);
const LINTS: Job = Job::Checks(Lint);
const JS_FILTERS: &str = "-t -g --grep --testNamePattern --testPathPattern --test-name-pattern";

pub(super) const RUNNERS: &[Runner] = &[
    tests(Rust, "cargo cross", "test t nextest llvm-cov tarpaulin", "-p --package --test --bin -E"),
    row(Rust, "cargo cross", "build b check c doc", BUILDS),
    row(Rust, "cargo", "clippy audit deny", LINTS),
    row(Rust, "cargo", "fmt fix", Job::Formats),
    row(Rust, "rustfmt", "", Job::Formats),
    row(
        Rust,
        "cargo",
        "add remove update fetch install clean generate-lockfile",
        Job::ManagesPackages,
    ),
    row(Rust, "cargo", "tree metadata search info version locate-project pkgid", Job::Looks),
    tests(Python, "pytest py.test", "", "-k -m"),
    tests(Python, "unittest nose2", "", "-k -p"),
    tests(Python, "manage.py django-admin hatch", "test", "-k --tag"),
    tests(Python, "tox", "", "-e"),
    tests(Python, "nox", "", "-s --session"),
    row(Python, "py_compile compileall", "", BUILDS),
    row(Python, "uv poetry hatch maturin", "build", BUILDS),
    row(Python, "ruff", "format", Job::Formats),
    row(Python, "ruff ty", "check", LINTS),
    row(Python, "mypy pyright basedpyright flake8 pylint pyflakes pycodestyle bandit", "", LINTS),
    row(Python, "coverage", "report", Job::Looks),
    row(Python, "black isort autopep8 yapf", "", Job::Formats),
    tests(JavaScript, "jest vitest mocha ava jasmine tap", "", JS_FILTERS),
    tests(JavaScript, "playwright bun deno ng react-scripts", "test", JS_FILTERS),
    tests(JavaScript, "node tsx", "--test", JS_FILTERS),
    tests(JavaScript, "cypress", "run", "--spec"),
    row(JavaScript, "tsc vue-tsc svelte-check webpack", "", BUILDS),
    row(JavaScript, "vite next astro nuxt ng react-scripts", "build", BUILDS),
    row(JavaScript, "node", "--check", BUILDS),
    row(JavaScript, "eslint oxlint stylelint", "", LINTS),
    row(JavaScript, "biome deno next ng", "lint check ci", LINTS),
    row(JavaScript, "biome deno", "format fmt", Job::Formats),
    row(JavaScript, "prettier", "", Job::Formats),
    tests(Go, "go", "test", "-run"),
    tests(Go, "gotestsum ginkgo", "", "-run --focus"),
    row(Go, "go", "build", BUILDS),
    row(Go, "go", "vet", LINTS),
    row(Go, "golangci-lint", "run", LINTS),
    row(Go, "staticcheck", "", LINTS),
    row(Go, "go", "fmt", Job::Formats),
    row(Go, "gofmt goimports gofumpt", "", Job::Formats),
    row(Go, "go", "mod get install", Job::ManagesPackages),
    row(Go, "go", "version env list doc", Job::Looks),
    row(Jvm, "javac kotlinc", "", BUILDS),
    row(Jvm, "ktlint", "", LINTS),
    tests(Ruby, "rspec cucumber", "", "-e -t --example --tag"),
    tests(Ruby, "rails", "test test:all test:system", "-n --name"),
    row(Ruby, "rubocop standardrb", "", LINTS),
    tests(Elixir, "mix", "test", "--only"),
    row(Elixir, "mix", "compile", BUILDS),
    row(Elixir, "mix", "credo dialyzer", LINTS),
    row(Elixir, "mix", "format", Job::Formats),
    row(Elixir, "mix", "deps.get deps.update", Job::ManagesPackages),
    tests(Dotnet, "dotnet", "test", "--filter"),
    row(Dotnet, "dotnet", "build publish", BUILDS),
    row(Dotnet, "msbuild", "", BUILDS),
    row(Dotnet, "dotnet", "format", Job::Formats),
    row(Dotnet, "dotnet", "restore add", Job::ManagesPackages),
    tests(C, "ctest", "", "-R -L"),
    tests(C, "meson", "test", "--suite"),
    row(C, "cmake", "--build", BUILDS),
    row(C, "meson", "compile", BUILDS),
    row(C, "gcc g++ cc c++ clang clang++", "", BUILDS),
    row(C, "clang-tidy cppcheck", "", LINTS),
    row(C, "clang-format", "", Job::Formats),
    tests(Php, "phpunit pest", "", "--filter"),
    row(Php, "phpstan psalm", "", LINTS),
    tests(Swift, "swift", "test", "--filter"),
    row(Swift, "swift", "build", BUILDS),
    tests(Shell, "bats", "", "--filter"),
    row(Shell, "shellcheck", "", LINTS),
    row(Shell, "actionlint hadolint yamllint", "", LINTS),
    tests(Any, "bazel bazelisk", "test", "--test_filter"),
    row(Any, "bazel bazelisk", "build", BUILDS),
];

impl Runner {
    /// Returns false if the row does not apply to these arguments.
    pub(super) fn run(&self, call: &mut Call, name: &str, words: &[Word]) -> bool {
        let Some((runner, words)) = self.subcommand(name, words) else { return false };
        if runner == "go test" && only_measures(words) {
            return false;
        }
        let has = |options| switches::has_any(words, options);
        let kind = match self.job {
            Job::Checks(Test) if has("--no-run") || self.family == Go && has("-c") => Some(Build),
            Job::Checks(kind) => Some(kind),
            Job::Formats => has(CHECKING).then_some(Lint),
            Job::ManagesPackages => {
                call.manages_packages();
                return true;
            }
            Job::Looks => None,
        };
        if matches!(self.job, Job::Looks) || switches::checks_nothing(&runner, words) {
            call.idles(words);
            return true;
        }
        call.acts(Risk::High);
        let only_prints = self.family == Go && has(PRINTING) && !has("-w") || has("--diff");
        let formats = kind.is_none() && !only_prints;
        let fixes = has(FIXING) || self.family == Ruby && has("-a -A");
        if formats || fixes {
            let endings = Some(self.family.endings()).filter(|_| kind != Some(Test));
            let endings = endings.filter(|endings| !endings.is_empty());
            call.may_write(endings.map_or(MayWrite::Anything, MayWrite::Ending));
        }
        if kind != Some(Test) && (fixes || formats && formatters::writes(name, words)) {
            call.rewrites(words, self.family);
        }
        call.notes.effects.formats.extend(formats.then_some(self.family));
        // Cargo and Python keep to folders of their own.
        if kind == Some(Build) && !matches!(self.family, Rust | Python) {
            call.may_write(MayWrite::Products);
        }
        if let Some(output) = words.windows(2).find(|pair| pair[0].text == "-o") {
            call.may_write_to(Arg::from(&output[1]));
        }
        if let Some(kind) = kind {
            let mut scope = scope_of(call, words, self.filters);
            scope.shallow = runner == "go test" && !words.iter().any(|it| it.text.ends_with("..."));
            let flag = words.iter().find(|word| listed(CHECKING, &word.text));
            let is_formatter = matches!(self.job, Job::Formats);
            let runner = match flag.filter(|_| is_formatter) {
                Some(flag) => format!("{runner} {}", flag.text),
                None => runner,
            };
            let (start, masked) = (call.notes.actions.len(), switches::hides_status(words));
            call.checks(kind, runner, self.family, None, scope);
            call.nest_since(start, Standing { masked, ..Standing::default() });
            if switches::hides_output(kind, is_formatter, words) {
                call.notes.mute_since(start);
            }
        }
        true
    }

    /// The runner's name with its subcommand, and the arguments after that.
    fn subcommand<'w, 'a>(
        &self,
        name: &str,
        words: &'w [Word<'a>],
    ) -> Option<(String, &'w [Word<'a>])> {
        if self.subcommands.is_empty() {
            return Some((name.to_owned(), words));
        }
        let is_wanted = |word: &Word| listed(self.subcommands, &word.text);
        let at =
            words.iter().position(|word| is_wanted(word) || !word.text.starts_with(['-', '+']))?;
        is_wanted(&words[at]).then(|| (format!("{name} {}", words[at].text), &words[at + 1..]))
    }
}

/// `go test -bench . -run NONE`: to run benchmarks alone, one asks for a test that does not exist.
fn only_measures(words: &[Word]) -> bool {
    let value_of = |option| {
        let mut parts = words.iter().flat_map(|word| word.text.splitn(2, '='));
        parts.find(|&part| part == option).and(parts.next())
    };
    value_of("-bench").is_some()
        && value_of("-run").is_some_and(|name| !name.contains("Test") && !listed(". .*", name))
}

impl Call<'_> {
    /// A runner that checks nothing, or one that watches and so gives no result.
    pub(super) fn idles(&mut self, words: &[Word]) {
        self.looks(Risk::Some);
        if switches::has_any(words, "--watch --watchAll") {
            self.could_test(CouldTest::Likely);
        }
    }

    pub(super) fn manages_packages(&mut self) {
        self.acts(Risk::High);
        self.may_write(MayWrite::Containing(LOCK_FILES));
        self.may_write(MayWrite::Ending(
            "package.json Cargo.toml pyproject.toml Gemfile Pipfile composer.json go.mod .csproj",
        ));
    }

    pub(super) fn checks(
        &mut self,
        kind: CheckKind,
        runner: String,
        family: Family,
        task: Option<String>,
        scope: Scope,
    ) {
        self.acts(Risk::High);
        self.may_write(MayWrite::Containing(LEFTOVERS));
        let (folder, stashed) = (self.shell.folder.clone(), self.notes.effects.stashed);
        let (standing, writes_before) = (Standing::default(), 0);
        let checks_format = kind == Lint
            && (runner.split(' ').any(|word| listed(CHECKING, word))
                || task.as_deref().is_some_and(hints::is_about_format));
        self.note(Action::Check(Check {
            checks_format,
            kind,
            runner,
            family,
            task,
            folder,
            scope,
            standing,
            writes_before,
            stashed,
            window: Window::Whole,
            echo: None,
        }));
    }
}
