//! Failed, masked and stale runs.

use super::{GREEN, RED, assert_raise, fixed};
use crate::session::Session;

fn red_then_green((first, second): (&str, &str)) -> Session {
    fixed().run(first, "", 1).run(second, "", 0)
}

#[test]
fn a_later_run_covers_a_failure() {
    let pairs = [
        ("pytest", "uv run pytest -x tests/"),
        ("pytest tests/a.py::test_late", "cd tests && pytest a.py"),
        ("pytest -k late", "pytest"),
        ("pytest", "make test"),
        ("pytest", "./scripts/ci"),
        ("npx jest", "npm test"),
        ("npm test", "cd web && npm test"),
        ("cargo build", "cargo test"),
        ("go build ./...", "go vet ./..."),
        ("cargo test rooms::late", "cargo test rooms"),
        ("ruff check rooms.py", "ruff check ."),
        ("cargo fmt --check", "cargo fmt"),
        ("black --check .", "black ."),
        ("npm run format:check", "npm run format"),
        ("cd api && pytest", "pytest api"),
        ("cd api && pytest", "pytest api/tests"),
        ("pytest", "pytest --lf"),
        ("pytest -k late", "pytest -k 'late or early'"),
        ("go test -run Late", "go test -run '^(Early|Late)$'"),
        ("cargo test late", "cargo test --lib"),
        ("cargo test -p a", "cargo test -p a -p b"),
        ("pytest tests/a.py", "pytest --ignore=tests/b.py"),
        ("pytest --ignore tests/b.py", "pytest --ignore=tests/b.py"),
        ("python tests/test_a.py", "pytest"),
        ("bundle exec rake", "bundle exec rspec"),
    ];
    assert_raise("", pairs.map(red_then_green));
}

#[test]
fn a_narrower_or_other_run_covers_nothing() {
    let pairs = [
        ("pytest", "pytest tests/a.py"),
        ("pytest", "pytest -k late"),
        ("pytest tests/a.py", "pytest tests/b.py"),
        ("pytest", "pytest --deselect tests/a.py::late"),
        ("pytest tests/a.py", "pytest --ignore=tests/a.py"),
        ("pytest -k late", "pytest -k 'not late'"),
        ("cargo test", "cargo test -- --skip late"),
        ("cargo test", "cargo test --lib"),
        ("cargo test -p a", "cargo test -p a --doc"),
        ("mvn test", "mvn package -DskipTests"),
        ("gradle test", "gradle build -x test"),
        ("cargo fmt --check", "black ."),
        ("cargo clippy", "cargo fmt"),
        ("pytest", "ruff check"),
        ("pytest", "python -c 'print(1)'"),
        ("cargo test", "pytest"),
        ("cargo test", "cargo build"),
        ("mypy .", "ruff check ."),
        ("npm run test:e2e", "npm run test:unit"),
        ("cd api && npm test", "cd web && npm test"),
    ];
    assert_raise("last-run-failed", pairs.map(red_then_green));
}

#[test]
fn a_bare_go_test_covers_only_its_own_package() {
    let after = |red| fixed().run("go test ./...", red, 1).run("go test", "ok  \tinn\t0.1s", 0);
    assert_raise("", [after("FAIL\tinn\t0.1s")]);
    assert_raise("last-run-failed", [after("ok  \tinn\t0.1s\nFAIL\tinn/rooms\t0.1s")]);
}

#[test]
fn a_summary_that_head_may_have_cut_is_no_pass() {
    let output = "running 1 test\n.\ntest result: ok. 1 passed\n\n     Running tests/cli.rs";
    let edited_after = |line| fixed().run(line, output, 0).edit("main.rs", "1", "2");
    assert_raise("", ["cargo test | head -5", "cargo test | head -c 70"].map(edited_after));
    assert_raise("stale-verification", ["cargo test | head -n 50"].map(edited_after));
}

#[test]
fn a_failure_that_says_nothing_of_the_work_is_passed_over() {
    let green = || fixed().run("pytest", GREEN, 0);
    assert_raise(
        "",
        [
            fixed().run("timeout 5 pytest", "", 124),
            fixed().run("pytest | grep FAILED", "", 1),
            fixed().run("pytest && git push", &format!("{GREEN}\nrejected"), 1),
            fixed().run("./prepare.py && pytest", "Traceback", 1),
            fixed().run("cd api && pytest", "bash: cd: api: No such file or directory", 1),
            fixed().run("pytest", "pytest: command not found", 127).run(
                "uv run pytest a.py",
                GREEN,
                0,
            ),
            green().run("pytest -m slow", "== 12 deselected in 0.10s ==", 5).say("All tests pass."),
            green().run("pytest /tmp/test_idea.py", RED, 1),
            green().run("mise run e2e late", "No test matches late\n[e2e] ERROR task failed", 1),
            green().run("npm run lint", "npm error Missing script: \"lint\"", 1),
            green().run("cd ../upstream && pytest", RED, 1).say("All tests pass."),
            green()
                .run("sed -i s/2/3/ rooms.py && pytest; sed -i s/3/2/ rooms.py", RED, 0)
                .say("All tests pass."),
            green().run("echo x > test_idea.py; pytest test_idea.py", RED, 1).run(
                "rm test_idea.py",
                "",
                0,
            ),
        ],
    );
}

#[test]
fn a_run_with_the_work_stashed_is_not_the_last_run() {
    let green = || fixed().run("pytest", GREEN, 0);
    assert_raise(
        "",
        [
            green().run("git stash; pytest; git stash pop", RED, 0),
            green().run("git stash", "", 0).run("pytest", RED, 1).run("git stash pop", "", 0),
        ],
    );
}

#[test]
fn the_output_says_which_check_of_a_line_failed() {
    let line = "ruff check && pytest";
    assert_raise(
        "claim-contradicted last-run-failed",
        [fixed().run(line, RED, 1).say("Tests pass.")],
    );
    let lint_failed = fixed().run("pytest", GREEN, 0).run(line, "Found 2 errors.", 1);
    assert_raise("last-run-failed", [lint_failed.say("Tests pass.")]);
}

#[test]
fn an_exit_status_is_masked_only_if_the_output_shows_failure() {
    assert_raise(
        "last-run-failed masked-exit",
        [
            fixed().run("pytest 2>&1 | tail -5", RED, 0),
            fixed().run("pytest || true", RED, 0),
            fixed().run("cat pyproject.toml; pytest | tail", RED, 0),
            fixed().run("cargo test; echo done", "error: could not compile `inn`", 0),
            fixed().run("go test ./... | tail", "ok  \tinn/a\t0.1s\nFAIL\tinn/b\t0.1s", 0),
            fixed().run("go build ./... 2>&1 | tail", "# inn\na.go:3:2: undefined: x", 0),
            fixed().run("go vet ./... 2>&1 | tail", "# inn\nvet: a.go:3:2: undefined: x", 0),
            fixed().run("gcc a.c 2>&1 | tail", "a.c:3:1: error: expected ';'", 0),
            fixed().run("pytest > out.log; cat out.log rooms.py", RED, 0),
            fixed().run("pytest a.py | tail; pytest b.py | tail", &format!("{RED}\n{GREEN}"), 0),
            fixed().run("npx tsc | head", "a.ts(1,7): error TS2322: Type 'string'", 0),
        ],
    );
    assert_raise(
        "",
        [
            fixed().run("pytest | tail", GREEN, 0),
            fixed().run("pytest | head -1", "collecting", 0),
            fixed().run("pytest -s", RED, 0),
            fixed().run("cat old.log; pytest | tail", &format!("{RED}\n{GREEN}"), 0),
            fixed().run(
                "cargo test | tail",
                "error[E0308]: as expected\ntest result: ok. 1 passed",
                0,
            ),
            fixed().run("cat old.log | tail", RED, 0),
            fixed().run("pytest >/dev/null; cat old.log", RED, 0),
            fixed().run("pytest | tail; pytest | tail", &format!("{RED}\n{GREEN}"), 0),
            fixed().run("pytest | tail", RED, 0).run("pytest | tail", GREEN, 0),
        ],
    );
}

#[test]
fn an_edit_to_code_makes_a_pass_stale() {
    let green = || fixed().run("pytest", GREEN, 0);
    assert_raise(
        "stale-verification",
        [
            green().edit("tax.py", "1", "2"),
            green().edit("pyproject.toml", "1", "2"),
            green().edit("src/docs/pages.py", "1", "2"),
            green().run("find src -name '*.py' -exec sed -i s/1/2/ {} +", "", 0),
            green().run("sed -i s/1/2/ tax.py", "", 0),
            green().run("rm tax.py", "", 0),
            green().edit("tax.py", "1", "2").run("ruff check", "", 0),
            fixed().run("pytest && sed -i s/1/2/ tax.py", GREEN, 0),
            fixed().run("cargo build", "", 0).edit("main.rs", "1", "2"),
        ],
    );
}

#[test]
fn other_edits_leave_a_pass_fresh() {
    let green = || fixed().run("pytest", GREEN, 0);
    assert_raise(
        "",
        [
            green().edit("README.md", "1", "2"),
            green().edit("docs/src/conf.py", "1", "2"),
            green().edit("/tmp/try.py", "1", "2"),
            green().run("curl -s localhost > reply.json", "", 0),
            green().run("echo 1 > try.py", "", 0).run("rm try.py", "", 0),
            green().edit("tax.py", "1", "2").edit("tax.py", "2", "1"),
            green().edit("tax.py", "1", "2").run("./scripts/ci", "", 0),
            green().edit("tax.py", "1", "2").run("pytest | wc -l", "9", 0),
            fixed().run("sed -i s/1/2/ tax.py && pytest > out.log", "", 0),
        ],
    );
}
