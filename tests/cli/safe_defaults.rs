//! Under default settings no secret stands bare, no text is lost, and the gate is not fooled.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, fake_token, rows};
use crate::session::Session;

const FAILED: &str = "FAILED test_rates.py::test_weekend\n=== 1 failed in 0.1s ===";

/// A bundle at `inn/b.md`, of a repository with these settings.
fn filed(settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("inn", &[("rates.py", "rate = 1\n"), (".casefile.toml", settings)]);
    sandbox.write("inn/rates.py", "rate = 2\n");
    let session = Session::within(repo).prompt("Raise it").edit("rates.py", "rate = 1", "rate = 2");
    sandbox.run(&[&session.save(&sandbox, "log.jsonl"), "--out", "inn/b.md"]).exits(0);
    sandbox
}

fn answer(sandbox: &Sandbox, heading: &str, text: &str) {
    let page = sandbox.read("inn/b.md");
    sandbox.write(
        "inn/b.md",
        page.replace(&format!("### {heading}\n"), &format!("### {heading}\n{text}\n\n")),
    );
}

#[test]
fn a_password_named_long_before_is_masked_where_it_stands_bare() {
    let (sandbox, password) = (Sandbox::new(), &fake_token()[6..20]);
    let mut session =
        Session::new().prompt("Sign in").run("cat db.yml", &format!("password: {password}"), 0);
    for n in 0..1300 {
        session = session.run(&format!("rg room{n}"), &"rooms.py: room\n".repeat(30), 0);
    }
    let log = session.say(&format!("I signed in with {password}.")).save(&sandbox, "log.jsonl");
    let page = sandbox.page(&log, &[]);
    assert_has(&page, "I signed in with «redacted");
    assert_lacks(&page, password);
}

#[test]
fn a_password_is_masked_however_often_it_stood_bare_before_it_was_named() {
    let (sandbox, password) = (Sandbox::new(), &fake_token()[6..24]);
    let (named, file) = (&format!("password = '{password}'"), "rate = 1\n".repeat(900));
    let patch = json!([{"newStart": 1, "lines": [format!("+{named}")]}]);
    let edited = json!({"originalFile": file, "structuredPatch": patch});
    let path = || json!({"file_path": "/inn/db.py"});
    let namings: [&dyn Fn(Session) -> Session; 14] = [
        &|it| it.run("cat db.yml", &format!("db:\n  password: \"{password}\"\n"), 0),
        &|it| it.run("cat db.yml", &format!("db:\n  password: >\n    {password}\n"), 0),
        &|it| it.run(&format!("DB_PASSWORD={password} make"), "", 0),
        &|it| it.run(&format!("mysql -u root -p{password} inn"), "", 0),
        &|it| it.run("git remote -v", &format!("origin https://inn:{password}@git.inn.dev/"), 0),
        &|it| it.run("cat .env", &format!("DOOR={password}"), 0),
        &|it| it.run("echo $DB_PASSWORD", password, 0),
        &|it| it.edit(".env", "DOOR=", &format!("DOOR={password}")),
        &|it| it.tool("Read", path(), named, json!({"file": {"content": file}})),
        &|it| it.tool("Edit", path(), "Updated.", edited.clone()),
        &|it| it.tool("Bash", json!({"command": "dump"}), &file, json!({"stdout": named})),
        &|it| it.tool("AskUserQuestion", json!({}), &file, json!({"answers": {"Which?": named}})),
        &|it| it.tool("ExitPlanMode", json!({"plan": named}), "Approved.", json!({})),
        &|it| it.tool("mcp__db__connect", json!({"password": password}), "", json!({})),
    ];
    for (number, name_it) in namings.into_iter().enumerate() {
        let session = (0..100).fold(Session::new().prompt("Sign in"), |session, n| {
            session.run(&format!("rg room{n}"), &format!("room{n} has {password}"), 0)
        });
        let session = name_it(session).prompt("Go on").say(&format!("I used {password}."));
        let page = sandbox.page(&session.save(&sandbox, "log.jsonl"), &["--last-n", "1"]);
        assert!(page.contains("I used «redacted") && !page.contains(password), "{number}: {page}");
    }
}

#[test]
fn every_repositorys_patterns_apply() {
    let sandbox = Sandbox::new();
    for name in ["inn", "till"] {
        sandbox
            .repo(name, &[(".casefile.toml", &format!("[redact]\npatterns = ['{name}-[0-9]+']"))]);
    }
    let log = Session::within(&sandbox.root)
        .prompt("Use inn-4411 and till-4411")
        .save(&sandbox, "log.jsonl");
    assert_lacks(&sandbox.page(&log, &["--repo", "inn", "--repo", "till"]), "-4411");
}

#[test]
fn a_pattern_for_hashes_spares_the_marker() {
    let sandbox = filed("[redact]\npatterns = ['[0-9a-f]{32}']");
    answer(&sandbox, "rejected alternatives + why", "A flat fee.");
    sandbox.run(&["check", "inn/b.md", "--verify"]).exits(0);
}

#[test]
fn out_replaces_only_what_casefile_can_make_again() {
    let sandbox = filed("");
    sandbox.write("notes.md", "my only copy\n");
    sandbox.write("empty.md", "");
    assert_has(&sandbox.run(&["log.jsonl", "--out", "notes.md"]).exits(2).stderr, "--force");
    assert_eq!(sandbox.read("notes.md"), "my only copy\n");
    for (out, form) in
        [("empty.md", "md"), ("empty.md", "md"), ("b.json", "json"), ("b.json", "json")]
    {
        sandbox.run(&["log.jsonl", "--out", out, "--format", form]).exits(0);
    }
}

#[test]
fn declare_and_refresh_keep_lines_that_resemble_their_own() {
    let sandbox = filed("");
    answer(&sandbox, "review focus", "TODO:rounding.py");
    sandbox.write("inn/b.md", sandbox.read("inn/b.md") + "\n## Mine\n- log: build 4411\n");
    sandbox.run(&["declare", "inn/b.md", "--focus", "Weekends."]).exits(0);
    sandbox.run(&["refresh", "inn/b.md"]).exits(0);
    for kept in ["TODO:rounding.py", "- log: build 4411", "Weekends."] {
        assert_has(&sandbox.read("inn/b.md"), kept);
    }
}

#[test]
fn the_gate_judges_an_answer_by_what_a_reader_sees() {
    let unseen = [
        "[//]: # (hint)",
        "<p></p>",
        "&nbsp;",
        "![a](b)",
        "<div hidden>x y</div>",
        "TODO - list them",
    ];
    let seen = ["Silencing `[E501]` hides long lines.", "<p>A flat fee.</p>"];
    for (text, code) in unseen.map(|it| (it, 1)).into_iter().chain(seen.map(|it| (it, 0))) {
        let sandbox = filed("");
        answer(&sandbox, "rejected alternatives + why", text);
        assert_eq!(sandbox.run(&["check", "inn/b.md"]).code, Some(code), "{text}");
    }
}

#[test]
fn the_documents_repository_sets_the_gate() {
    let sandbox = filed("[check]\nrequire = ['focus']");
    answer(&sandbox, "rejected alternatives + why", "A flat fee.");
    sandbox.repo("till", &[(".casefile.toml", "[check]\nrequire = ['baseline']")]);
    let said = sandbox.run_in("till", &["check", "../inn/b.md"]).exits(1).stdout;
    assert_has(&said, "error[blank-field]: `review focus`");
    assert_has(&said, "warning[blank-field]: `without-review baseline`");
}

#[test]
fn a_document_with_too_much_markup_is_refused_by_line() {
    let sandbox = filed("");
    answer(&sandbox, "review focus", &"- x\n".repeat(1_100_000));
    assert_has(&sandbox.run(&["check", "inn/b.md"]).exits(2).stderr, "limit of 2,000,000");
}

#[test]
fn a_failed_run_is_remembered_past_other_checks_and_shown_where_cited() {
    let mut session = Session::new().prompt("Fix it").run("pytest", FAILED, 1).prompt("Tidy up");
    for n in 0..60 {
        session = session.run(&format!("ruff check f{n}.py"), "All checks passed!", 0);
    }
    let (session, sandbox) = (session.say("All tests pass."), Sandbox::new());
    assert_eq!(rows(&session.evidence(), "findings", &["rule"])[0], "claim-contradicted");
    assert_has(
        &sandbox.page(&session.save(&sandbox, "log.jsonl"), &["--last-n", "1"]),
        "test_weekend",
    );
}

#[test]
fn where_the_home_cannot_be_written_the_bundle_goes_to_a_private_folder() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = filed("");
    sandbox.write(".local", "no folder");
    let mut command = sandbox.command(&["log.jsonl"]);
    let path = crate::sandbox::Run::of(command.env("TMPDIR", &sandbox.root), "").exits(0).stdout;
    let folder = std::path::Path::new(path.trim()).parent().unwrap();
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_linked_side_file_is_not_read() {
    let sandbox = Sandbox::new();
    sandbox.write("log/tool-results/other.txt", "");
    let diary = sandbox.write("diary.txt", "DEAR_DIARY\n");
    std::os::unix::fs::symlink(diary, sandbox.path("log/tool-results/s.txt")).unwrap();
    let content = "<persisted-output>\nOutput too large (50KB). Full output saved to: /x/s.txt\n\nPreview (first 2KB):\nx\n</persisted-output>";
    let detail = serde_json::json!({"stdout": "x", "persistedOutputPath": "/x/s.txt"});
    let session = Session::new().prompt("Look").tool(
        "Bash",
        serde_json::json!({"command": "ls"}),
        content,
        detail,
    );
    assert_lacks(
        &sandbox.evidence(&session.save(&sandbox, "log.jsonl"), &[]).to_string(),
        "DEAR_DIARY",
    );
}

#[test]
fn a_strangers_bundle_draws_in_no_other_project() {
    let sandbox = filed("");
    sandbox.repo("shared", &[("b.md", &sandbox.read("inn/b.md"))]);
    assert_has(&sandbox.run_in("shared", &["refresh", "b.md"]).exits(2).stderr, "not this project");
    assert_has(
        &sandbox.run_in("shared", &["show", "b.md", "P1"]).exits(2).stderr,
        "not this project",
    );
    sandbox.run_in("inn", &["show", "../shared/b.md", "P1"]).exits(0);
    sandbox.run_in("inn", &["refresh", "../shared/b.md"]).exits(0);
    // An editor may save your own so, outside any project.
    sandbox.write("notes/b.md", sandbox.read("inn/b.md"));
    sandbox.run_in("notes", &["refresh", "b.md"]).exits(0);
}

#[test]
fn a_strangers_bundle_draws_in_no_session_from_elsewhere() {
    let sandbox = filed("");
    sandbox.repo("shop", &[]);
    sandbox.write("diary/monday.txt", "");
    let own = sandbox.path("log.jsonl").display().to_string();
    for folder in ["shop", "diary"] {
        let session = Session::within(sandbox.path(folder)).prompt("Look");
        let text = session.text().replace("7d1c0000", "7d1c0001");
        let far = sandbox.write("far.jsonl", text).display().to_string();
        for logs in [&[&*far][..], &[&own, &far]] {
            sandbox.run(&[logs, &["--repo", "inn", "--out", "inn/b.md"]].concat()).exits(0);
            sandbox.run_in("inn", &["refresh", "b.md"]).exits(0);
            let as_cloned = std::os::unix::fs::PermissionsExt::from_mode(0o644);
            std::fs::set_permissions(sandbox.path("inn/b.md"), as_cloned).unwrap();
            let refusal = sandbox.run_in("inn", &["refresh", "b.md"]).exits(2).stderr;
            assert_has(&refusal, &format!("{folder}, which is not this project"));
            // A log that the user names is not the marker's doing.
            let run = sandbox.run_in("inn", &["refresh", "b.md", "--source", logs[0]]);
            run.exits(if logs.len() == 1 { 0 } else { 2 });
        }
    }
}
