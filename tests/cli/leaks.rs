//! Every way by which a secret or a control character could leave.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, fake_token};
use crate::session::Session;

/// Nothing about its shape gives it away.
fn bare_secret() -> String {
    ["q8Vn3Tz", "Lw5Rk2Hd", "9Xb4"].concat()
}

/// All that casefile prints or writes about a log.
fn everything(sandbox: &Sandbox, log: &str, flags: &[&str], items: &[&str]) -> String {
    let made = sandbox.run(&[&[log, "--out", "b.md"], flags].concat()).exits(0);
    let shown = sandbox.run(&[&["show", "b.md"], items].concat()).exits(0);
    [made.stderr, sandbox.read("b.md"), sandbox.evidence(log, flags).to_string(), shown.stdout]
        .concat()
}

#[test]
fn a_token_leaves_by_no_channel_and_no_cut_leaves_half() {
    let (sandbox, token) = (Sandbox::new(), fake_token());
    let repo = sandbox.repo("inn", &[("a.py", "")]);
    sandbox
        .git("inn", &["remote", "add", "origin", &format!("https://{token}@example.com/inn.git")]);
    sandbox.git("inn", &["checkout", "-qb", &token]);
    sandbox.write(format!("inn/{token}.py"), &token);
    let session = Session::within(repo)
        .prompt(&token)
        .refuse(&token, &token)
        .edit(&token, "", &token)
        .say(&token);
    let session = session
        .tool("WebFetch", json!({"url": token}), &token, json!({}))
        .record(json!({"type": token}));
    let session = (0..41).fold(session, |session, shift| {
        session.run(
            &format!("dump {shift}"),
            &(".".repeat(shift) + &format!(" {token}").repeat(300)),
            1,
        )
    });
    let mut all = everything(
        &sandbox,
        &session.save(&sandbox, "log.jsonl"),
        &[],
        &["P1", "C1", "X1", "E1", "S1"],
    );
    for args in [
        &[&*token][..],
        &["--last-n", &token],
        &["log.jsonl", "--base", &format!("{token}~9")],
        &["--check", &token],
    ] {
        all += &sandbox.run(args).exits(2).stderr;
    }
    for start in 4..token.len() - 8 {
        assert_lacks(&all, &token[start..start + 8]);
    }
    assert_has(&all, "Redaction masked 1 value.");
}

#[test]
fn a_value_named_where_the_page_does_not_look_is_masked_where_it_does() {
    let secret = bare_secret();
    let named = [
        Session::new().prompt("Go").run(&format!("export API_TOKEN={secret}"), "", 0),
        Session::new().prompt("Go").tool(
            "Read",
            json!({"file_path": "/home/dev/inn/.env"}),
            &format!("1\tSHARD={secret}"),
            json!({}),
        ),
        Session::new().prompt(&format!("The password is {secret}")),
    ];
    for session in named {
        let sandbox = Sandbox::new();
        let log = session
            .prompt(&format!("Try {secret}"))
            .run("./login", &format!("sent {secret}"), 0)
            .save(&sandbox, "log.jsonl");
        assert_lacks(&everything(&sandbox, &log, &["--last-n", "1"], &["P2"]), &secret);
    }
}

#[test]
fn a_credential_file_keeps_its_name_and_keys_only() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("inn", &[]);
    sandbox.write("inn/.env", "REGION=north\n");
    let session = Session::within(repo)
        .run("cat .env", "ZONE=south", 0)
        .edit(".env", "", "TIER=gold")
        .run("cat > .env <<EOF\nHOST=attic\nEOF\nmake doors", "", 0);
    let all = everything(
        &sandbox,
        &session.save(&sandbox, "log.jsonl"),
        &[],
        &["C1", "C2", "E1", ".env"],
    );
    for (key, value) in
        [("REGION=", "north"), ("ZONE=", "south"), ("TIER=", "gold"), ("HOST=", "attic")]
    {
        assert_has(&all, key);
        assert_lacks(&all, value);
    }
    assert_has(&all, "EOF\nmake doors");
}

#[test]
fn the_patterns_of_the_logs_project_hold_from_any_folder() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("inn", &[(".casefile.toml", "[redact]\npatterns = ['room-\\d+']\n")]);
    let log = Session::within(repo).prompt("Open room-101").save(&sandbox, "log.jsonl");
    assert_lacks(&everything(&sandbox, &log, &[], &["P1"]), "room-101");
    sandbox.write(".claude/projects/p/s.jsonl", sandbox.read("log.jsonl"));
    assert_has(&sandbox.run(&["list"]).exits(0).stdout, "Open «redacted:");
}

#[test]
fn no_control_character_gets_out() {
    let sandbox = Sandbox::new();
    let text = "a\u{1b}[2Jb\u{1b}]0;title\u{7}c\u{202e}d\re\u{9b}f";
    let log = Session::new()
        .prompt(text)
        .run(text, text, 0)
        .edit(text, "", text)
        .say(text)
        .save(&sandbox, "log.jsonl");
    let all = everything(&sandbox, &log, &[], &["P1", "C1", "E1"])
        + &sandbox.run(&[text]).exits(2).stderr;
    assert!(!all.contains(['\u{1b}', '\u{7}', '\u{202e}', '\r', '\u{9b}']), "{all:?}");
}

#[test]
fn a_repository_of_dotfiles_is_no_part_of_the_work() {
    let sandbox = Sandbox::new();
    sandbox.git("", &["init", "-q"]);
    sandbox.write("diary.txt", "DEAR DIARY");
    sandbox.write("plain/a.py", "x = 2");
    let plan = sandbox.write(".claude/plan.md", "A plan");
    let session = Session::within(sandbox.path("plain")).edit("a.py", "x = 1", "x = 2").edit(
        plan.to_str().unwrap(),
        "",
        "A plan",
    );
    let page = sandbox.page(&session.save(&sandbox, "log.jsonl"), &[]);
    assert_has(&page, "+x = 2");
    assert_lacks(&page, "DEAR DIARY");
}

#[test]
fn a_credential_file_is_known_however_a_command_prints_it() {
    for command in ["git show HEAD:.env", "git diff .env", "cat .env* | head"] {
        let output =
            Session::new().run(command, "ZONE=south", 0).evidence()["commands"][0]["output"]
                .to_string();
        assert!(output.contains("ZONE=«redacted:"), "{command}: {output}");
    }
}

#[test]
fn a_secret_is_known_by_the_command_that_prints_it() {
    let secret = bare_secret();
    for (line, output) in [
        ("echo \"${INN_TOKEN:-unset}\"", secret.clone()),
        (
            "printenv HOME DB_PASSWORD; git log --oneline",
            format!("/home/ann\n{secret}\n3f9a1c7 Fix"),
        ),
        ("echo \"it is [$API_KEY]\"", format!("it is [{secret}]")),
        ("echo MODEL=$MODEL; echo $API_KEY", format!("MODEL=inn-5.3-turbo\n{secret}")),
        ("gcloud auth print-access-token", secret.clone()),
        (r"Get-Content .\config\.env.local", format!("BROKER={secret}")),
    ] {
        let sandbox = Sandbox::new();
        let session =
            Session::new().prompt("Look").run(line, &output, 0).say(&format!("Saw {secret}"));
        let all = everything(&sandbox, &session.save(&sandbox, "log.jsonl"), &[], &["C1", "S1"]);
        assert_lacks(&all, &secret);
        assert_has(&all, &output[..output.find(&secret).unwrap()]);
        assert_eq!(all.contains("3f9a1c7 Fix"), output.contains("3f9a1c7"));
    }
    let harmless = Session::new().prompt("Look").run("echo $BUILD_ID", &secret, 0);
    assert_eq!(harmless.evidence()["commands"][0]["output"], secret);
}
