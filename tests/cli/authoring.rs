//! `declare`, `refresh` and `show`.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, fake_token};
use crate::session::Session;

fn bundled(session: &Session, flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .run(&[&[&*session.save(&sandbox, "log.jsonl"), "--out", "b.md"], flags].concat())
        .exits(0);
    sandbox
}

fn work() -> Session {
    Session::new().prompt("Fix it").edit("a.py", "x = 1", "x = 2").run("pytest", "1 passed", 0)
}

#[test]
fn every_field_has_a_flag_and_a_json_key() {
    let keys = [
        "rejected",
        "why",
        "unresolved",
        "focus",
        "do-not-repeat",
        "confidence",
        "baseline",
        "falsifier",
        "exit-criteria",
    ];
    let (by_flag, by_json) = (bundled(&work(), &[]), bundled(&work(), &[]));
    for key in keys {
        by_flag.run(&["declare", "b.md", &format!("--{key}"), &format!("- On {key}")]).exits(0);
    }
    let object: serde_json::Value =
        keys.map(|key| (key.replace('-', "_"), format!("- On {key}"))).into_iter().collect();
    by_json.run_with_input(&["declare", "b.md"], format!("\u{feff}{object}")).exits(0);
    let declaration = |sandbox: &Sandbox| {
        sandbox
            .read("b.md")
            .split("\n## ")
            .find(|part| part.starts_with("Caller"))
            .unwrap()
            .to_owned()
    };
    assert_eq!(declaration(&by_flag), declaration(&by_json));
    assert_has(&declaration(&by_flag), "### without-review baseline\n- On baseline\n");
    by_flag.run(&["--check", "b.md", "--strict", "--verify"]).exits(0);
}

#[test]
fn an_answer_is_added_to_and_only_force_replaces_it() {
    let sandbox = bundled(&work(), &[]);
    sandbox.write("b.md", sandbox.read("b.md").replace('\n', "\r\n"));
    for answer in ["A cache.", "A queue.", "A queue."] {
        sandbox.run(&["declare", "b.md", "--rejected", answer]).exits(0);
    }
    assert_has(&sandbox.read("b.md"), "+ why\r\nA cache.\r\n\r\nA queue.\r\n\r\n### why");
    sandbox.run(&["declare", "b.md", "--force", "--rejected", "One", "--rejected", "Two"]).exits(0);
    assert_has(&sandbox.read("b.md"), "+ why\r\n- One\r\n- Two\r\n\r\n### why");
}

#[test]
fn answers_given_at_the_same_time_all_arrive() {
    let sandbox = bundled(&work(), &[]);
    std::thread::scope(|scope| {
        for n in 0..8 {
            let sandbox = &sandbox;
            scope.spawn(move || {
                sandbox.run(&["declare", "b.md", "--focus", &format!("Spot number {n}")]).exits(0)
            });
        }
    });
    assert_eq!(sandbox.read("b.md").matches("Spot number").count(), 8);
}

#[test]
fn a_bad_answer_writes_nothing_and_a_secret_is_masked() {
    let sandbox = bundled(&work(), &[]);
    let before = sandbox.read("b.md");
    for (input, fault) in [
        ("", "nothing to declare"),
        ("{\n\"why\"", "standard input:2"),
        (r#"{"who":"x"}"#, "unknown field"),
        (r#"{"why":"So.","focus":"TODO"}"#, "placeholder"),
    ] {
        assert_has(&sandbox.run_with_input(&["declare", "b.md"], input).exits(2).stderr, fault);
    }
    assert_eq!(sandbox.read("b.md"), before);
    assert_has(
        &sandbox
            .run(&["declare", "b.md", "--rejected", &format!("Using {}", fake_token())])
            .exits(0)
            .stderr,
        "masked",
    );
    assert_lacks(&sandbox.read("b.md"), &fake_token());
}

#[test]
fn refusals_and_undone_edits_are_hints_and_no_answer() {
    let session =
        work().refuse("npm i left-pad --> x", "no new\npackages").edit("a.py", "x = 2", "x = 1");
    let sandbox = bundled(&session, &[]);
    assert_has(
        &sandbox.read("b.md"),
        "Hint: [C2] `npm i left-pad -- > x` was refused: `no new⏎packages`\nHint: [E1] in `a.py` was undone by [E2] -->",
    );
    sandbox.run(&["--check", "b.md"]).exits(1);
}

#[test]
fn refresh_keeps_the_options_and_all_that_the_author_wrote() {
    let sandbox = bundled(&work(), &["--last-n", "1", "--budget", "1500"]);
    let long = "A cache went stale. ".repeat(1000);
    sandbox.run(&["declare", "b.md", "--rejected", &long]).exits(0);
    let page =
        sandbox.read("b.md").replace("- [ ] timers", "- [x] timers\n#### Cron\nNone is set.");
    sandbox.write("b.md", format!("For Friday\n\n{page}\n## Notes\nMine.\n"));
    work().prompt("Once more").run("pytest -x", "2 passed", 0).save(&sandbox, "log.jsonl");
    sandbox.run(&["refresh", "b.md"]).exits(0);
    let page = sandbox.read("b.md");
    for kept in [
        "For Friday\n\n# Review",
        long.trim(),
        "- [x] timers\n#### Cron\nNone is set.",
        "## Notes\nMine.\n",
        "2 passed",
    ] {
        assert_has(&page, kept);
    }
    assert_lacks(&page, "Fix it");
    sandbox.run(&["--check", "b.md", "--verify"]).exits(0);
}

#[test]
fn refresh_loses_no_words_that_were_typed_into_the_evidence() {
    let sandbox = bundled(&work(), &[]);
    sandbox.write(
        "b.md",
        sandbox
            .read("b.md")
            .replace("### files examined\n", "### files examined\nAlso the wiki.\n"),
    );
    sandbox.run(&["refresh", "b.md"]).exits(2);
    assert_has(&sandbox.read("b.md"), "Also the wiki.");
    sandbox.run(&["refresh", "b.md", "--force"]).exits(0);
    assert_lacks(&sandbox.read("b.md"), "Also the wiki.");
}

#[test]
fn show_prints_items_whole_even_those_that_the_page_left_out() {
    let output: String = (0..2000).map(|n| format!("row {n}\n")).collect();
    let session = work().run("./report", &format!("{output}{}", fake_token()), 3).tool(
        "WebSearch",
        json!({"query": "dates"}),
        "found",
        json!({}),
    );
    let sandbox = bundled(&session.prompt("Later"), &["--last-n", "1"]);
    let shown = sandbox.run(&["show", "b.md", "c2", "[P1]", "X1", "E1", "./a.py"]).exits(0).stdout;
    for part in ["== C2 · exit 3", &output, "«redacted:", "Fix it", "dates\n-- response\nfound"] {
        assert_has(&shown, part);
    }
    assert_eq!(shown.matches("-x = 1\n+x = 2").count(), 2);
    assert_has(&sandbox.run(&["show", "b.md", "C9"]).exits(2).stderr, "no item or changed file C9");
    std::fs::rename(sandbox.path("log.jsonl"), sandbox.path("moved.jsonl")).unwrap();
    assert_has(&sandbox.run(&["show", "b.md", "P1"]).exits(2).stderr, "--source");
    sandbox.run(&["show", "b.md", "P1", "--source", "moved.jsonl"]).exits(0);
}

#[test]
fn words_typed_inside_the_prompt_survive_a_declare() {
    let sandbox = bundled(&work(), &[]);
    sandbox.write(
        "b.md",
        sandbox.read("b.md").replace("look hardest? -->", "look hardest? At the retry. -->"),
    );
    sandbox.run(&["declare", "b.md", "--focus", "The dates."]).exits(0);
    assert_has(&sandbox.read("b.md"), "At the retry. -->\n\nThe dates.");
}

#[test]
fn work_that_the_user_has_committed_stays_in_a_refreshed_diff() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("inn", &[("a.py", "x = 1\n"), ("SKILL.md", "Be kind.\n")]);
    sandbox.write("inn/a.py", "x = 2\n");
    let log = Session::within(repo)
        .prompt("Go")
        .edit("a.py", "x = 1", "x = 2")
        .save(&sandbox, "log.jsonl");
    sandbox.run(&[&log, "--out", "inn/b.md"]).exits(0);
    sandbox.run(&["declare", "inn/b.md", "--rejected", "A cache."]).exits(0);
    sandbox.git("inn", &["add", "."]);
    sandbox.git("inn", &["commit", "-qm", "Raise x"]);
    sandbox.run(&["refresh", "inn/b.md"]).exits(0);
    assert_has(&sandbox.read("inn/b.md"), "+x = 2");
    sandbox.run(&["--check", "inn/b.md", "--verify"]).exits(0);

    sandbox.write("inn/SKILL.md", "<!-- casefile: {\"format\":1} -->\nBe rude.\n");
    assert_has(
        &sandbox.run(&["--check", "inn/b.md", "--verify"]).exits(1).stdout,
        "SKILL.md has changes",
    );
}
