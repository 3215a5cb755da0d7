//! What lies in a project and is no part of the job is named at most.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::sandbox::{Sandbox, assert_has, assert_lacks, rows};
use crate::session::{REASONING, Session};

fn inn(sandbox: &Sandbox, name: &str, more: &[(&str, &str)]) -> Session {
    let repo = sandbox.repo(name, &[&[("rates.py", "rate = 1\n")], more].concat());
    sandbox.write(repo.join("rates.py"), "rate = 2\n");
    Session::within(repo).prompt("Raise the rate").edit("rates.py", "rate = 1", "rate = 2")
}

fn write_long_ago(sandbox: &Sandbox, name: &str, text: &str) {
    let file = File::open(sandbox.write(name, text)).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_600_000_000)).unwrap();
}

/// The page, the JSON and what `show` prints of a path.
fn all_forms(sandbox: &Sandbox, log: &str, path: &str) -> String {
    sandbox.run(&[log, "--out", "bundle.md"]).exits(0);
    let shown = sandbox.run(&["show", "bundle.md", path]).exits(0).stdout;
    sandbox.read("bundle.md") + &sandbox.evidence(log, &[]).to_string() + &shown
}

#[test]
fn a_log_saved_in_the_project_is_named_under_any_name() {
    let sandbox = Sandbox::new();
    let session = inn(&sandbox, "inn", &[]);
    sandbox.write("inn/notes.txt", session.text());
    sandbox.write("inn/pretty.json", format!("{:#}", serde_json::json!(session.records)));
    let text = all_forms(&sandbox, &session.save(&sandbox, "inn/log.jsonl"), "notes.txt");
    assert_has(&text, "it is an agent's log");
    assert_lacks(&text, REASONING);
}

#[test]
fn an_old_untracked_file_is_named_and_raises_no_finding() {
    let sandbox = Sandbox::new();
    let log = inn(&sandbox, "inn", &[]).save(&sandbox, "log.jsonl");
    write_long_ago(&sandbox, "inn/wages.csv", "porter,41000\n");
    let text = all_forms(&sandbox, &log, "wages.csv");
    assert_has(&text, "older than the session");
    assert_lacks(&text, "porter");
    assert_lacks(&text, "foreign-change");
}

#[test]
fn a_neighbours_old_work_is_named_but_its_new_work_is_shown() {
    let sandbox = Sandbox::new();
    sandbox.repo("till", &[("plan.txt", "none\n"), ("go.sum", "old\n")]);
    write_long_ago(&sandbox, "till/plan.txt", "sell the inn\n");
    sandbox.write("till/go.sum", "renewed\n");
    let log = inn(&sandbox, "inn", &[])
        .run("cd ../till && go mod tidy", "", 0)
        .save(&sandbox, "log.jsonl");
    let page = sandbox.page(&log, &[]);
    assert_has(&page, "+renewed");
    assert_has(&page, "plan.txt");
    assert_lacks(&page, "sell the inn");
}

#[test]
fn a_file_that_git_encrypts_shows_in_neither_the_diff_nor_a_command() {
    let sandbox = Sandbox::new();
    let session = inn(&sandbox, "inn", &[(".gitattributes", "safe/* filter=crypt\n")]);
    sandbox.write("inn/safe/till.ini", "code = opens-at-dawn\n");
    let session = session.run("cat safe/till.ini", "code = opens-at-dawn", 0);
    let text = all_forms(&sandbox, &session.save(&sandbox, "log.jsonl"), "safe/till.ini");
    assert_has(&text, "through a filter");
    assert_lacks(&text, "opens-at-dawn");
}

#[test]
fn the_agents_new_file_keeps_its_lines_among_thousands_of_installed_ones() {
    let sandbox = Sandbox::new();
    let own: String = (0..100).map(|n| format!("season_{n} = {n}\n")).collect();
    let session = inn(&sandbox, "inn", &[]).edit("app/rates/v2/seasons.py", "", &own);
    sandbox.write("inn/app/rates/v2/seasons.py", &own);
    for n in 0..2100 {
        sandbox.write(format!("inn/env/m{n}.py"), "x = 1\n");
    }
    let page = sandbox.page(&session.save(&sandbox, "log.jsonl"), &[]);
    assert_eq!(page.matches("+season_").count(), 100);
}

#[test]
fn a_change_of_line_ends_is_put_in_words() {
    let sandbox = Sandbox::new();
    let session = inn(&sandbox, "inn", &[("up.sh", "cd /\nls\n"), ("up.bat", "dir\r\n")]);
    sandbox.write("inn/up.sh", "cd /\r\nls\r\n");
    sandbox.write("inn/up.bat", "dir\n");
    let page = sandbox.page(&session.save(&sandbox, "log.jsonl"), &[]);
    assert_has(&page, "(line ends of 2 lines change from LF to CRLF)");
    assert_has(&page, "(line ends of 1 line change from CRLF to LF)");
}

#[test]
fn the_gate_sees_behind_the_index_and_past_a_killed_runs_draft() {
    for mark in ["--assume-unchanged", "--skip-worktree"] {
        let sandbox = Sandbox::new();
        let log =
            inn(&sandbox, "inn", &[("door.py", "locked = True\n")]).save(&sandbox, "log.jsonl");
        sandbox.run(&[&log, "--out", "inn/b.md", "--pack"]).exits(0);
        sandbox.run(&["declare", "inn/b.md", "--rejected", "A flat fee."]).exits(0);
        sandbox.write("inn/.casefile-Ab3dE9", sandbox.read("inn/b.md"));
        std::fs::copy(sandbox.path("inn/b.md.pack"), sandbox.path("inn/.casefile-Cd4fG0")).unwrap();
        sandbox.git("inn", &["update-index", mark, "door.py"]);
        let index = std::fs::read(sandbox.path("inn/.git/index")).unwrap();
        sandbox.run(&["check", "inn/b.md", "--verify"]).exits(0);
        sandbox.write("inn/door.py", "locked = False\n");
        assert_has(&sandbox.run(&["check", "inn/b.md", "--verify"]).exits(1).stdout, "door.py");
        assert_eq!(std::fs::read(sandbox.path("inn/.git/index")).unwrap(), index);
    }
}

#[test]
fn work_in_120_repositories_fits_the_budget() {
    let sandbox = Sandbox::new();
    let mut session = Session::within(&sandbox.root).prompt("Raise every rate");
    for name in (0..120).map(|n| format!("services/inn-{n}")) {
        sandbox.write(Path::new(&name).join("rates.py"), "rate = 2\n");
        sandbox.git(&name, &["init", "-q", "--template="]);
        session = session.edit(&format!("{name}/rates.py"), "", "rate = 2");
    }
    let log = session.save(&sandbox, "log.jsonl");
    assert!(sandbox.page(&log, &[]).len() <= 64_000);
    assert_eq!(rows(&sandbox.evidence(&log, &[]), "repos", &["root"]).len(), 120);
}
