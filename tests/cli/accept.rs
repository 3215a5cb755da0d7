//! `declare --accept`.

use crate::sandbox::{Run, Sandbox, assert_has, assert_lacks, fake_token};
use crate::session::Session;

const ACCEPT: &str = "last-run-failed=That test fails on main too.";

/// `b.md`, whose failed run the project does not let pass.
fn failing(sandbox: &Sandbox, flags: &[&str]) -> Session {
    sandbox.write(".casefile.toml", "[check]\nfail_on = ['last-run-failed']\n");
    let session =
        Session::new().prompt("Fix it").edit("a.py", "1", "2").run("pytest", "1 failed", 1);
    sandbox
        .run(&[&[&session.save(sandbox, "log.jsonl"), "--out", "b.md"], flags].concat())
        .exits(0);
    sandbox.run(&["declare", "b.md", "--rejected", "A cache."]).exits(0);
    gate(sandbox).exits(1);
    session
}

fn gate(sandbox: &Sandbox) -> Run {
    sandbox.run(&["check", "b.md", "--verify"])
}

fn accept(sandbox: &Sandbox, words: &str) -> Run {
    sandbox.run(&["declare", "b.md", "--accept", words])
}

#[test]
fn an_acceptance_outlasts_a_refresh_but_covers_no_other_failure() {
    for flags in [&[][..], &["--lang", "zh"]] {
        let sandbox = Sandbox::new();
        let session = failing(&sandbox, flags);
        accept(&sandbox, ACCEPT).exits(0);
        let said = gate(&sandbox).exits(0).stdout;
        assert_has(&said, "warning[last-run-failed]: The last run");
        assert_has(&said, "Accepted by the author: That test fails on main too.");
        assert_eq!(said.matches("blank-field").count(), 8, "it answers no field");

        let renewed = |session: &Session| {
            session.save(&sandbox, "log.jsonl");
            sandbox.run(&["refresh", "b.md"]).exits(0);
            gate(&sandbox)
        };
        renewed(&session.clone().run("ls", "a.py", 0)).exits(0);
        renewed(&session.clone().run("pytest", "9 failed", 1)).exits(1);
        renewed(&session.run("mypy .", "Found 3 errors in 1 file", 1)).exits(1);
        assert_has(
            &sandbox.read("b.md"),
            "- **last-run-failed**: That test fails on main too.\n  > The last run",
        );
    }
}

#[test]
fn a_reason_is_added_once_and_replaced_only_by_force() {
    let sandbox = Sandbox::new();
    failing(&sandbox, &[]);
    accept(&sandbox, ACCEPT).exits(0);
    let once = sandbox.read("b.md");
    sandbox.run_with_input(&["declare", "b.md"], format!(r#"{{"accept": ["{ACCEPT}"]}}"#)).exits(0);
    assert_eq!(sandbox.read("b.md"), once);
    accept(&sandbox, &format!("Last-Run-Failed = a=b <!--\n## Drill-down\n{}", fake_token()))
        .exits(0);
    assert_has(&gate(&sandbox).exits(0).stdout, "author: a=b");
    assert_has(&sandbox.read("b.md"), "on main too");
    assert_lacks(&sandbox.read("b.md"), &fake_token());
    sandbox.write(
        "b.md",
        sandbox.read("b.md").replace("**last-run-failed**: a=b", "**Last-Run-Failed**: a=b"),
    );
    sandbox.run(&["declare", "b.md", "--force", "--accept", ACCEPT]).exits(0);
    assert_eq!(sandbox.read("b.md"), once);
}

#[test]
fn only_a_finding_of_the_bundle_and_a_visible_reason_count() {
    let sandbox = Sandbox::new();
    failing(&sandbox, &[]);
    let before = sandbox.read("b.md");
    for (words, complaint) in [
        ("last-run-failed", "RULE=REASON"),
        ("last-run-failed=TODO", "no reason"),
        ("last-run-failed=none", "no reason"),
        ("credential=It is harmless.", "it has: last-run-failed"),
    ] {
        let run = sandbox.run(&["declare", "b.md", "--why", "Simple.", "--accept", words]);
        assert_has(&run.exits(2).stderr, complaint);
        assert_eq!(sandbox.read("b.md"), before);
    }
    accept(&sandbox, ACCEPT).exits(0);
    let page = sandbox.read("b.md");
    sandbox.write("b.md", page.replace('\n', "  \r\n"));
    gate(&sandbox).exits(0);
    let hidden = page.replace("### accepted findings\n", "### accepted findings\n<!--\n");
    for page in [
        hidden.replace("\n### rejected", "-->\n### rejected"),
        page.replace("That test fails on main too.", ""),
    ] {
        sandbox.write("b.md", page);
        assert_has(&gate(&sandbox).exits(1).stdout, "error[last-run-failed]");
    }
}
