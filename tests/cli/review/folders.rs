//! Where the reviewer starts, and who decides that.

use super::{declare, scene, will_say};
use crate::sample::{GEMINI, OPENCODE_1, Sample};
use crate::sandbox::{Sandbox, assert_has};
use crate::session::Session;

const OWN_LOG: &str = ".claude/projects/inn/0b6c1f0e-52d7-4a39-9c1b-7e2f4d8a6b35.jsonl";

/// Makes `other.md` from a session in `folder` whose log is at `log`.
fn bundle_of(sandbox: &Sandbox, folder: &str, log: &str) {
    let session = Session::within(sandbox.path(folder)).prompt("Look").run("ls", "", 0);
    let log = session.edit("rates.rs", "80", "90").save(sandbox, log);
    sandbox.run_in(folder, &[&log, "--force", "--out", "~/other.md"]).exits(0);
    declare(sandbox, "other.md");
    will_say(sandbox, "VERDICT: approve");
}

#[track_caller]
fn assert_starts(sandbox: &Sandbox, called_in: &str, starts_in: &str) {
    sandbox.run_in(called_in, &["review", "~/other.md"]).exits(0);
    assert_eq!(sandbox.path(sandbox.read("cwd").trim()), sandbox.path(starts_in));
}

#[test]
fn a_repository_elsewhere_is_given_only_for_the_users_own_log() {
    let sandbox = scene();
    sandbox.repo("shop", &[]);
    for guessable in ["far.jsonl", ".claude/history.jsonl"] {
        bundle_of(&sandbox, "inn", guessable);
        let run = sandbox.run_in("shop", &["review", "~/other.md"]).exits(2);
        assert_has(&run.stderr, "its log is not yours");
    }
    assert!(!sandbox.path("args").exists() && !sandbox.path(".consult-cli").exists());
    assert_starts(&sandbox, "inn", "inn");
    bundle_of(&sandbox, "inn", OWN_LOG);
    assert_starts(&sandbox, "shop", "inn");
}

#[test]
fn a_plain_folder_is_given_only_below_the_callers_and_for_the_users_own_log() {
    let sandbox = scene();
    sandbox.write("diary/rates.rs", "90");
    bundle_of(&sandbox, "diary", "far.jsonl");
    assert_starts(&sandbox, "inn", "inn");
    assert_starts(&sandbox, "", "");
    bundle_of(&sandbox, "diary", OWN_LOG);
    assert_starts(&sandbox, "inn", "inn");
    assert_starts(&sandbox, "", "diary");
}

#[test]
fn a_log_whose_name_lacks_its_id_is_the_users_own_if_it_holds_the_whole_id() {
    for sample in [GEMINI, OPENCODE_1] {
        let sandbox = scene();
        sandbox.repo("shop", &[]);
        let log = sample.keep(&sandbox).display().to_string();
        sandbox.run(&[&log, "--repo", "inn", "--out", "other.md"]).exits(0);
        declare(&sandbox, "other.md");
        will_say(&sandbox, "VERDICT: approve");
        let review = || sandbox.run_in("shop", &["review", "~/other.md", "--to", "codex"]);
        review().exits(0);
        assert_eq!(sandbox.path(sandbox.read("cwd").trim()), sandbox.path("inn"));

        // The path is easy to guess, and so is not enough.
        std::fs::remove_file(&log).unwrap();
        let text = sample.text.replace(sample.id, &format!("{}0", sample.id)).leak();
        Sample { text, ..sample }.keep(&sandbox);
        assert_has(&review().exits(2).stderr, "its log is not yours");
    }
}
