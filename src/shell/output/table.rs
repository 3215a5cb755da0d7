//! The lines by which runners, compilers and linters tell how they ended.

use crate::shell::CheckKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Passed(CheckKind),
    Failed(CheckKind),
    /// Cargo has compiled, for a build, a lint or a test.
    Built,
    /// make or a package manager says that its task failed.
    TaskFailed,
    /// A compiler or linter names the place of an error.
    Diagnostic,
    /// The runner is missing, or found nothing to check.
    Misfired,
    /// A run was stopped or broke down, so what it counts as passed is not all.
    Unfinished,
    /// A runner, or one of its targets, selected no test and did not mind.
    NoTests,
    /// A task runner says that all it ran has ended well.
    TaskPassed,
}

impl Sign {
    pub(crate) fn may_be_pass_of(self, kind: CheckKind) -> bool {
        self == Self::Passed(kind) || self == Self::Built && kind != CheckKind::Test
    }
}

/// How lines start, once colours and leading punctuation are gone. `#` is a number other than 0,
/// `*` is any text, `_` after a space is any more spaces, and `$` is the end of the line.
#[rustfmt::skip]
pub(super) const SIGNS: &[(Sign, &[&str])] = &[
    (Sign::NoTests, &[
        "test result: ok. 0 passed", "ok  \t*[no tests to run]", "Ran 0 tests", "0 passing",
        "0 examples, 0 failures", "0 runs, 0 assertions", "0 tests, 0 failures", "0 pass$", "pass 0$",
        "No test* found, exiting with code 0", "No test matches the given", "No tests were found",
        "ok | 0 passed", "Summary [*] 0 tests run", "Executed 0 tests", "Tests: _0 total",
        "No tests executed", "[INFO] No tests to run", "[INFO] Tests run: 0,", "# skipped in ",
        "# skipped, # deselected", "Tests: _# skipped, # total", "Tests _# skipped (",
        "[INFO] Tests are skipped", "No test is available in", "make: Nothing to be done for",
        "make: * is up to date.$", "No tasks were executed", "No projects matched the filters",
        "None of the selected packages has",
    ]),
    (Sign::Misfired, &[
        "no tests ran", "# deselected in ", "ERROR: file or directory not found", "NO TESTS RAN",
        "No tests found", "No test files found", "npm * Missing script", "mise ERROR no task",
        "error: Script not found", "error: no library targets", "error: no tests to run",
        "make*No rule to make target", "error: could not find `Cargo.toml`",
        "error: no such command", "error: Failed to spawn", "error: unexpected argument",
        "error: unrecognized subcommand",
        "error: no test target", "pytest: error: ", "Cannot connect to the Docker daemon",
        "Error response from daemon", "service * is not running", "no such service",
        "No test* match", "sh: #: *: not found$", "npm * could not determine executable",
        "npm * Could not read package.json", "error Command * not found.$", "ERR_PNPM_NO_SCRIPT",
        "Error: no test specified$", "error: Justfile does not contain recipe",
        "make*No targets specified and no makefile", "go: go.mod file not found",
        "go: cannot find main module", "error: package ID specification * did not match",
        "error: * contain* this feature", "error: * contain* these features",
    ]),
    (Sign::Unfinished, &[
        "KeyboardInterrupt !", "pytest.outcomes.Exit", "INTERNALERROR>", "# interrupted$",
        "# error$",
    ]),
    (Sign::Failed(CheckKind::Test), &[
        // pytest, Playwright, unittest
        "# failed, ", "# failed in ", "# failed$", "# passed, *# error", "# error in #",
        "# error in 0", "# errors in #", "# errors in 0", "FAILED *::", "FAILED (failures=",
        "FAILED (errors=", "FAILED (*unexpected successes=", "Interrupted: # error",
        // cargo, nextest, Go
        "test result: FAILED", "error: test failed", "error: test run failed", "test * ... FAILED",
        "error: doctest failed", "error: # target* failed", "Summary [*] #* run: *# failed",
        "Summary [*] #* run: *# timed out",
        "FAIL$", "FAIL\t", "FAIL: Test", "FAIL: test", "panic: test timed out",
        // Jest, Vitest, Mocha, Node, Bun, Deno
        "Tests:*# failed", "Test Suites:*# failed", "Tests *# failed", "Test Files *# failed",
        "# failing$", "fail #$", "# fail$", "FAILED | ", "Type Errors *# failed",
        // Errors outside any test
        "Errors  *# error", "Vitest caught # unhandled", "Unhandled error between tests",
        "# error* not a part of any test", "# example*, # error* occurred outside", "cancelled #$",
        // Maven, Gradle, PHPUnit, RSpec, Minitest, ExUnit, .NET, CTest
        "[ERROR] Tests run:", "# test* completed, # failed", "FAILURES!", "# example*, # failure",
        "# run*, # failures", "# run*, # errors", "# *test*, # failure", "Failed! *Failed:",
        "Test summary: *failed: #", "The following tests FAILED", "#% tests passed, # tests failed",
        "ERRORS!$", "# *test*, 0 failures, *# invalid",
    ]),
    (Sign::Passed(CheckKind::Test), &[
        "# passed in ", "# passed, * in ", "# passed$", "# passed (", "OK$", "OK (",
        "test result: ok. #", "test result: ok.$", "Summary [*] # test* run: # passed", "ok  \t", "ok | # passed",
        "Tests:*# passed", "Tests *# passed", "# passing (", "fail 0$", "0 fail$",
        "[INFO] Tests run: #, Failures: 0, Errors: 0", "# example*, 0 failures",
        "# run*, 0 failures, 0 errors", "# *test*, 0 failures", "Passed! *Failed:",
        "#% tests passed, 0 tests failed", "BUILD SUCCESSFUL", "[INFO] BUILD SUCCESS",
    ]),
    (Sign::Failed(CheckKind::Build), &[
        "error: could not compile", "error[E#", "error[E0", "Failed to compile",
        "error during build", "BUILD FAILED", "[INFO] BUILD FAILURE", "Build FAILED",
        "Compilation error in file", "ninja: build stopped", "# error* generated.",
        "Build error occurred", "Export encountered", "error TS#",
    ]),
    (Sign::Passed(CheckKind::Build), &[
        "Compiled successfully", "built in #", "BUILD SUCCESSFUL", "[INFO] BUILD SUCCESS",
        "Build succeeded",
    ]),
    (Sign::Built, &["Finished *target(s) in"]),
    (Sign::Failed(CheckKind::Lint), &[
        "Found # error.", "Found # errors.", "Found # error* in # file* (checked",
        "Found # error* # remaining", "# problem* (# error", "# error*, * warning*, * information",
        "# file* would be reformatted", "Code style issues found", "[warn] Code style issues found",
        "# file* inspected, # offense", "# issues:$", "Some errors were emitted",
        "Some warnings were emitted", "Diff in *:#:$", "Diff in * at line #:$",
        "ESLint found too many warnings",
    ]),
    (Sign::Passed(CheckKind::Lint), &[
        "All checks passed!", "Success: no issues found", "0 errors, * warning", "0 issues.",
        "# file* inspected, no offenses", "No ESLint warnings or errors",
        "Checked # file* in *. No fixes", "Checked # file* in *. Fixed",
        "All matched files use Prettier", "# file* already formatted$",
    ]),
    (Sign::TaskFailed, &[
        "make*] Error #$", "npm ERR! Test failed", "npm error Lifecycle script", "ELIFECYCLE",
        "error Command failed with exit code", "error: Recipe * failed", "ERROR task failed",
        "error: script * exited with code #", "Exited with code #$", "task: Failed to run task",
        "ERROR  run failed", "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL", "rake aborted!",
        "NX *Running target* failed", "nox > Session * failed", "evaluation failed :(",
        "npm ERR! code ELIFECYCLE", "make*] Segmentation fault", "make*] Abort", "make*] Killed",
    ]),
    (Sign::TaskPassed, &[
        "Exited with code 0$", "Tasks: *# successful, # total", "NX *Successfully ran target",
        "congratulations :)",
    ]),
];

/// Signs that may stand anywhere in a line.
pub(super) const INNER_SIGNS: &[(Sign, &str)] = &[
    (Sign::Failed(CheckKind::Build), " error TS"),
    (Sign::Failed(CheckKind::Build), ": error CS"),
    (Sign::Misfired, ": command not found"),
    (Sign::Misfired, ": No module named pytest"),
    (Sign::Misfired, "E902 No such file"),
];
