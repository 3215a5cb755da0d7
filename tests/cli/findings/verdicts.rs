//! How a run ended, where its line's exit status does not tell.

use serde_json::json;

use super::{GREEN, RED, assert_raise, fixed};
use crate::sandbox::{Sandbox, assert_has};

/// Each line exits 0.
#[track_caller]
fn assert_verdict(wanted: &str, runs: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    let session = runs.iter().fold(fixed(), |log, (line, output)| log.run(line, output, 0));
    let evidence = sandbox.evidence(&session.save(&sandbox, "log.jsonl"), &[]);
    for (number, run) in runs.iter().enumerate() {
        assert_eq!(evidence["commands"][number]["check"]["verdict"], wanted, "{run:?}");
    }
}

#[test]
fn a_task_runner_is_taken_at_its_word() {
    assert_verdict(
        "passed",
        &[
            ("mise run fmt && mise run e2e 2>&1 | tail -3", "done\nFinished in 3.1s"),
            ("bun run build | tail -1", "web build: Exited with code 0"),
            ("bun run typecheck 2>&1 | tail", "$ tsc --noEmit"),
            ("go vet ./... 2>&1 | head -20", ""),
        ],
    );
    assert_verdict(
        "failed",
        &[
            ("mise run e2e 2>&1 | tail", "Finished in 3.1s\n[e2e] ERROR task failed"),
            ("bun run lint | tail -1", "error: script \"lint\" exited with code 1"),
            ("rtk test bun run test", "error: script \"test\" exited with code 1"),
            ("rtk proxy npx vitest run | tail", "Tests  9 passed (9)\n     Errors  1 error"),
        ],
    );
    assert_verdict(
        "unknown",
        &[
            ("mise run e2e 2>&1 | grep Finished", "Finished in 3.1s"),
            ("go vet ./... 2>/dev/null | tail", ""),
            ("go vet ./... > vet.log; ls", ""),
            ("go vet ./... | tail -1", ""),
        ],
    );
}

#[test]
fn silence_is_no_pass_where_a_failure_would_be_silent_too() {
    let lines = [
        "go vet ./... &",
        "go vet ./... && echo fine & sleep 1",
        "go vet ./... 2>&- | tail",
        "go vet ./... 2>&1 | tail -n +5",
        "eslint -o report.txt . || true",
        "black -q --check . || true",
        "npm run lint --if-present",
    ];
    assert_verdict("unknown", &lines.map(|line| (line, "")));
    let lines =
        ["go build -o /dev/null 2>&1 | head", "ruff check -q | tail", "./inn & go vet | cat"];
    assert_verdict("passed", &lines.map(|line| (line, "")));
}

#[test]
fn of_several_tasks_the_one_that_is_blamed_has_failed() {
    let blame = "[test:e2e] ERROR task failed";
    assert_verdict(
        "failed",
        &[
            ("cargo test; mise run test:e2e | tail", blame),
            ("mise run test; mise run test:e2e | tail", blame),
        ],
    );
    assert_verdict("unknown", &[("mise run test:e2e a; mise run test:e2e b | tail", blame)]);
}

#[test]
fn a_compilers_error_is_the_checks_if_nothing_else_on_the_line_builds() {
    let sandbox = Sandbox::new();
    let lines =
        ["cargo fmt && cargo test", "./prepare && cargo test", "git commit -a && cargo test"];
    let error = "error: could not compile `inn` (lib test) due to 1 previous error";
    let session = lines.iter().fold(fixed(), |log, line| log.run(line, error, 101));
    let evidence = sandbox.evidence(&session.save(&sandbox, "log.jsonl"), &[]);
    let verdicts = [0, 1, 2].map(|number| &evidence["commands"][number]["check"]["verdict"]);
    assert_eq!(verdicts, ["failed", "unknown", "unknown"]);
}

/// The kind and the verdict of each line's last run.
#[track_caller]
fn assert_last_runs(runs: &[(&str, &str, i32, &str)]) {
    let sandbox = Sandbox::new();
    let session = runs.iter().fold(fixed(), |log, run| log.run(run.0, run.1, run.2));
    let evidence = sandbox.evidence(&session.save(&sandbox, "log.jsonl"), &[]);
    for (number, run) in runs.iter().enumerate() {
        let check = &evidence["commands"][number]["check"];
        let told = ["kind", "verdict"].map(|key| check[key].as_str().unwrap_or_default());
        assert_eq!(told.join(" ").trim(), run.3, "{run:?}");
    }
}

#[test]
fn no_cargo_command_passes_by_the_words_of_another() {
    let built = "    Finished `dev` profile [unoptimized] target(s) in 0.31s\n";
    let green = &format!("{built}test result: ok. 3 passed; 0 failed;\n");
    let red = &format!("{built}test result: FAILED. 2 passed; 1 failed;\n");
    let broken = &format!("{green}error: could not compile `inn` (lib) due to 1 previous error");
    let cut = &format!("{built}[… output truncated …]\nerror: could not compile `inn`");
    assert_last_runs(&[
        ("cargo test && cargo clippy", broken, 101, "lint failed"),
        ("cargo test && make lint", broken, 2, "lint failed"),
        ("cargo test && cargo check", red, 101, "test failed"),
        ("cargo test && cargo clippy && ls a", &format!("{green}{built}"), 2, "lint passed"),
        ("cargo test a && cargo test b", &format!("{green}{red}"), 101, "test failed"),
        ("cargo test a && cargo test b && ls a", &format!("{green}{green}"), 2, "test passed"),
        ("cargo test && ls a && cargo clippy", green, 2, "lint unknown"),
        ("./prepare && cargo test && cargo clippy", broken, 101, "lint unknown"),
        ("cargo test && cargo clippy", cut, 101, "lint unknown"),
    ]);
    let (sandbox, output) = (Sandbox::new(), format!("error: could not compile `bar`\n{green}"));
    let log = fixed().run("cargo check -p bar; cargo test", &output, 0).save(&sandbox, "log.jsonl");
    assert_has(&sandbox.run(&[&log, "--out", "-"]).stdout, "exit 0 · build failed");
}

#[test]
fn the_last_of_like_runs_has_passed_if_the_output_closes_with_its_pass() {
    let (both, ok) = ("go test | tail && go test -race | tail", "ok  \tinn\t0.1s\n");
    assert_last_runs(&[
        (both, &format!("{ok}{ok}"), 0, "test passed"),
        (both, &format!("{ok}go: -race requires cgo"), 0, "test unknown"),
        ("go test | tail && go test -race | grep DATA", ok, 0, "test unknown"),
        ("go test | tail && ls a && go test -race | tail", ok, 2, "test unknown"),
    ]);
}

#[test]
fn mises_total_closes_a_run_without_a_status() {
    let sandbox = Sandbox::new();
    let verdict = |output: &str| {
        let detail = json!({"stdout": output, "stderr": "", "backgroundTaskId": "b1"});
        let log = fixed().tool("Bash", json!({"command": "mise run e2e"}), output, detail);
        let mut evidence = sandbox.evidence(&log.save(&sandbox, "log.jsonl"), &[]);
        evidence["commands"][0]["check"]["verdict"].take()
    };
    let outputs =
        ["Finished in 3.1s", "[build] Finished in 3.1s", "Finished in 3.1s\n[e2e] $ ./e2e"];
    assert_eq!(outputs.map(verdict), ["passed", "unknown", "unknown"]);
}

#[test]
fn tests_behind_a_failed_lint_did_not_run() {
    let (line, complaint) = ("npm run check && npm test", "Found 2 errors.");
    assert_last_runs(&[(line, complaint, 1, ""), (line, "Killed", 1, "test unknown")]);
}

#[test]
fn a_task_that_exits_0_has_failed_if_its_last_summary_says_so() {
    assert_verdict("failed", &[("make test", RED)]);
    let retried = &format!("{RED}\n{GREEN}");
    assert_verdict("passed", &[("make test", retried), ("make test && ./mutate", RED)]);
}

#[test]
fn a_filter_that_could_drop_a_failure_shows_no_pass() {
    let (go, cargo) = ("ok  \tinn\t0.1s", "test result: ok. 3 passed; 0 failed");
    let jest = "Tests:       3 passed, 3 total";
    assert_verdict(
        "unknown",
        &[
            ("go test ./... | grep ok", go),
            ("go test ./... 2>/dev/null | grep -v FAIL | tail", go),
            ("make test | grep 'test result: ok'", cargo),
            ("cargo test | grep -m1 'test result'", cargo),
            ("cargo test | sed -n 1,8p", cargo),
            ("npx jest 2>&1 | grep Tests:", jest),
            ("npx jest 2>&1 | tail -2", &format!("{jest}\nTime: 1 s")),
        ],
    );
    assert_verdict(
        "passed",
        &[
            ("go test ./... | grep -E '^(ok|FAIL)'", go),
            ("go test ./... | grep -i -e ok -e fail", go),
            ("go test ./... | grep -v 'no test files'", go),
            ("cargo test | grep 'warning\\|test result'", cargo),
            ("pytest | grep ' in '", GREEN),
            ("npx jest 2>&1 | grep -E 'FAIL|Tests:'", jest),
            ("npx jest 2>&1 | tail -2", &format!("Test Suites: 1 passed, 1 total\n{jest}")),
        ],
    );
}

#[test]
fn a_pass_of_one_part_is_no_pass_of_a_run_that_broke_down() {
    assert_verdict(
        "failed",
        &[
            ("go test ./... | tail", "ok  \tinn\t0.1s\npanic: test timed out after 10m0s"),
            ("cargo test | tail", "test result: ok. 3 passed;\nerror: doctest failed, to rerun"),
            ("cargo nextest run | grep Summary", "Summary [ 1s] 5 tests run: 4 passed, 1 failed"),
            ("cargo nextest run | tail -1", "Summary [ 1s] 5 tests run: 4 passed, 1 timed out"),
            ("python -m unittest 2>&1 | tail", "FAILED (unexpected successes=1)"),
            ("mix test | tail", "4 tests, 0 failures, 2 invalid"),
            ("make test | tail", "3 passed in 0.1s\nmake: *** [Makefile:3: test] Killed"),
            ("next build | tail", "✓ Compiled successfully\n> Build error occurred"),
        ],
    );
    assert_verdict(
        "unknown",
        &[
            ("pytest | tail", "!!!!!! KeyboardInterrupt !!!!!!\n3 passed in 0.1s"),
            ("playwright test | tail", "  1 interrupted\n  3 passed (2s)"),
            ("bun test | tail", " 3 pass\n 0 fail\n 1 error"),
            ("timeout 9 cargo test | tail", "test result: ok. 3 passed;\n\nrunning 2 tests"),
            ("tox | tail", "3 passed in 0.1s\n  evaluation failed :( (2 seconds)"),
            (
                "mvn test | tail",
                "[INFO] Tests run: 4, Failures: 0, Errors: 0\n[INFO] BUILD FAILURE",
            ),
        ],
    );
}

#[test]
fn the_quietest_pytest_has_passed_if_nothing_follows_its_dots() {
    assert_verdict("passed", &[("pytest -qq | tail -2", "..s.... [ 80%]\n..x     [100%]\n")]);
    assert_verdict("failed", &[("pytest -qq | tail -2", "..  [100%]\nFAILED test_a.py::test_b")]);
    assert_verdict(
        "unknown",
        &[
            ("pytest -qq --tb=no -rN | tail -2", "..F.... [ 80%]\n...     [100%]"),
            ("pytest -qq | head -2", "....... [ 80%]\n...     [100%]"),
            ("pytest -qq | grep 100", "...     [100%]"),
            ("pytest -qq | tail", "sss     [100%]"),
            ("pytest -qq | tail", "....... [ 80%]"),
        ],
    );
}

#[test]
fn an_echoed_status_counts_for_what_it_follows() {
    assert_verdict(
        "failed",
        &[
            ("pytest > out.log 2>&1; echo \"EXIT=$?\"", "EXIT=1"),
            ("pytest >/dev/null; code=$?; ls; echo \"[$code]\"", "a\n[2]"),
            ("pytest >out || echo \"failed with $?\"", "failed with 1"),
            ("pytest | wc -l; echo ${PIPESTATUS[0]}", "7\n1"),
        ],
    );
    assert_verdict("passed", &[("cd api && pytest > out.log\nprintf 'rc %d\\n' $?", "rc 0")]);
    assert_verdict(
        "unknown",
        &[
            ("pytest | wc -l; echo rc=$?", "7\nrc=0"),
            ("cargo build && ./inn; echo rc=$?", "rc=1"),
            ("for n in 1 2; do pytest >out; echo rc=$?; done", "rc=1\nrc=0"),
        ],
    );
}

#[test]
fn a_run_of_no_test_is_no_pass_and_covers_nothing() {
    let none = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 9 filtered out";
    let go = "ok  \tinn\t0.1s [no tests to run]";
    assert_verdict("unknown", &[("cargo test late", none), ("go test -run Late | tail", go)]);
    assert_verdict("passed", &[("cargo test | tail -3", none)]);
    let red = fixed().run("cargo test late", "test result: FAILED. 0 passed; 1 failed", 101);
    assert_raise("last-run-failed", [red.run("cargo test late", none, 0)]);
    assert_verdict(
        "unknown",
        &[
            ("make test", "make: 'test' is up to date."),
            ("pnpm --filter nope test", "No projects matched the filters in \"/inn\""),
            ("turbo run test", "No tasks were executed as part of this run."),
            ("mvn test", "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS"),
        ],
    );
}

#[test]
fn a_mistyped_run_is_no_failure_of_the_work() {
    let mistakes = [
        ("rtk bun test", "error: unrecognized subcommand 'bun'"),
        ("yarn test:unit", "error Command \"test:unit\" not found."),
        ("npm test", "npm error enoent Could not read package.json: Error: ENOENT"),
        ("go test ./...", "go: cannot find main module, but found .git/config in /inn"),
        ("cargo test -p in", "error: package ID specification `in` did not match any packages"),
        ("cargo test -F db", "error: the package 'inn' does not contain this feature: db"),
    ];
    let after_pass = |(line, error)| fixed().run(line, "", 0).run(line, error, 1);
    assert_raise("", mistakes.map(after_pass));
    assert_raise("last-run-failed", mistakes.map(|(line, _)| after_pass((line, "It broke"))));
}

#[test]
fn a_hook_runs_checks_too() {
    let commit = "git commit -am 'Fix the fee'";
    let made = &format!("{GREEN}\n[main 1a2b3c4] Fix the fee");
    assert_verdict("passed", &[(commit, made), ("git push", "Unit tests.........Passed")]);
    let stale = || fixed().run("pytest", GREEN, 0).edit("tax.py", "1", "2");
    assert_raise(
        "",
        [
            stale().run(commit, made, 0),
            fixed().run("git push", RED, 1).edit("tax.py", "1", "2").run(commit, "", 0),
            fixed().run("npm run test:unit", RED, 1).run(commit, made, 0),
            fixed().run(commit, RED, 1).run(&format!("{commit} >/dev/null"), "", 0),
        ],
    );
    assert_raise("stale-verification", [stale().run(commit, "[main 1a2b3c4] 1 passed", 0)]);
    assert_raise("last-run-failed", [fixed().run(commit, RED, 1).run("git commit -m x", RED, 1)]);
}

#[test]
fn a_later_run_covers_by_what_it_shows() {
    let red = "--- FAIL: TestLate (0.1s)\nFAIL\nFAIL\tinn/e2e\t1.2s";
    let (unit, all) = ("ok  \tinn/bar\t0.1s", "ok  \tinn/bar\t0.1s\nok  \tinn/e2e\t1.1s");
    let tagged = || fixed().run("go test -tags=e2e ./e2e", red, 1);
    assert_raise(
        "",
        [
            fixed().run("make test-e2e", red, 2).run("make test-slow", all, 0),
            fixed().run("npm run e2e", "> jest e2e/\n", 1).run("npx jest e2e/", "", 0),
            fixed().run("pytest", RED, 1).run("pytest tests/test_rooms.py::test_late", GREEN, 0),
            fixed().run("bun run lint", "Found 2 errors.", 1).run("bun run lint:fix", "", 0),
            fixed().run("make e2e", red, 2).run("go test ./e2e -run Late | grep -c ok", "1", 0),
            tagged().run("make test-e2e", all, 0).run("make test", unit, 0),
        ],
    );
    assert_raise(
        "last-run-failed",
        [
            tagged().run("make test", unit, 0),
            fixed().run("pytest", RED, 1).run("pytest -k early", GREEN, 0),
        ],
    );
}

#[test]
fn a_run_without_a_status_is_judged_by_its_output() {
    let sandbox = Sandbox::new();
    let detail = json!({"stdout": RED, "stderr": "", "backgroundTaskId": "b1"});
    let log = fixed().tool("Bash", json!({"command": "pytest"}), RED, detail);
    let log = log.save(&sandbox, "log.jsonl");
    let command = &sandbox.evidence(&log, &[])["commands"][0];
    assert_eq!([&command["status"], &command["check"]["verdict"]], ["unknown", "failed"]);
    assert_has(&sandbox.run(&[&log, "--out", "-"]).stdout, "0 failed, 1 with an unknown status");
}

#[test]
fn a_background_run_is_judged_by_its_output_before_its_notice() {
    let detail = json!({"stdout": "", "backgroundTaskId": "b1"});
    let notice = "<task-notification><task-id>b1</task-id><status>completed</status>\
                  <summary>Completed (exit code 0)</summary></task-notification>";
    let ended = |output| {
        let started = fixed().tool("Bash", json!({"command": "npm test"}), "", detail.clone());
        started.prompt(notice).run("cat /tmp/tasks/b1.output", output, 0).say("All tests pass.")
    };
    assert_raise("claim-contradicted last-run-failed masked-exit", [ended(RED)]);
    assert_raise("", [ended(GREEN)]);
}
