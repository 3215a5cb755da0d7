//! What a page keeps when it cannot keep everything.

use crate::sandbox::{Sandbox, assert_has, assert_lacks};
use crate::session::Session;

fn numbered(word: &str, count: usize) -> String {
    (0..count).map(|n| format!("{word} {n} 漢字\n")).collect()
}

#[test]
fn the_page_keeps_what_matters_within_any_budget() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("inn", &[("stay.py", "x = 1\n"), ("Cargo.lock", "")]);
    sandbox.write("inn/stay.py", "x = 2\n");
    sandbox.write("inn/Cargo.lock", numbered("locked", 5000));
    let start = Session::within(repo)
        .prompt("THE GOAL")
        .edit("stay.py", "x = 1", "x = 2")
        .refuse("rm -r t", "THE CORRECTION");
    let start = start.run("pytest", &(numbered("noise", 500) + "FAILED THE_TEST"), 1);
    let session = (0..400).fold(start, |session, n| {
        session.run(&format!("ls d{n}"), &numbered("file", 40), 0).say("On it.")
    });
    let log = session.say("THE LAST WORD").save(&sandbox, "log.jsonl");
    for budget in [1500, 2000, 4000, 16_000] {
        let page = sandbox.page(&log, &["--budget", &budget.to_string()]);
        assert!(page.len() <= budget * 4, "{} bytes for {budget} tokens", page.len());
        for kept in [
            "THE GOAL",
            "THE CORRECTION",
            "FAILED THE_TEST",
            "THE LAST WORD",
            "+x = 2",
            "`Cargo.lock`",
            "400 commands that only looked",
        ] {
            assert_has(&page, kept);
        }
        assert_lacks(&page, "locked 2500 ");
    }
    let whole = sandbox.page(&log, &["--budget", "0"]);
    assert_has(&whole, "locked 4999");
    assert_has(&whole, "ls d0\n");
}

#[test]
fn every_changed_file_is_listed_by_folder_if_they_are_too_many() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("inn", &[]);
    for n in 0..300 {
        sandbox.write(format!("inn/{}/page{n}.md", ["docs", "web/pages"][n % 2]), "text\n");
    }
    let page = sandbox.page(
        &Session::within(repo).prompt("Go").save(&sandbox, "log.jsonl"),
        &["--budget", "2000"],
    );
    assert_has(&page, "- `docs/` 150 files +150 −0\n- `web/pages/` 150 files +150 −0");
    assert_has(&page, "files are left out; `casefile show BUNDLE PATH`");
}

#[test]
fn a_moved_file_counts_once_in_its_folder() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("inn", &[("docs/old.md", "a page that moves\n")]);
    sandbox.git(&repo, &["mv", "docs/old.md", "docs/new.md"]);
    for n in 0..299 {
        sandbox.write(format!("inn/docs/page{n}.md"), "text\n");
    }
    let session = Session::within(repo).prompt("Go").run("git mv docs/old.md docs/new.md", "", 0);
    let page = sandbox.page(&session.save(&sandbox, "log.jsonl"), &["--budget", "2000"]);
    assert_has(&page, "- `docs/` 300 files +299 −0\n");
}

#[test]
fn a_cut_says_what_is_missing_and_a_repeat_is_folded() {
    let sandbox = Sandbox::new();
    let output = numbered("row", 900);
    let log = Session::new()
        .run("./report", &output, 0)
        .run("./report", &output, 0)
        .save(&sandbox, "log.jsonl");
    let page = sandbox.page(&log, &[]);
    assert_has(&page, "- **C1** exit 0 · `./report` · same output as C2");
    let shown = page.lines().filter(|line| line.starts_with("row ")).count();
    assert_has(&page, &format!("[… {} lines cut: casefile show BUNDLE C2]", 900 - shown));
    assert_has(&page, "row 899 漢字\n```");
}
