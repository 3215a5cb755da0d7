//! The scripts of `action.yml`, in a checkout as `actions/checkout` leaves it.

use std::fs;
use std::os::unix::fs::symlink;

use super::Inn;
use crate::sandbox::{Run, Sandbox, assert_has, assert_lacks, find_program};

const TOP: &str = env!("CARGO_MANIFEST_DIR");
const TOOLS: &str =
    "awk basename cp curl dirname find grep gzip mkdir mktemp rm sed shasum sort tar uname";

fn script(sandbox: &Sandbox, name: &str, args: &[&str], variables: &[(&str, &str)]) -> Run {
    for tool in TOOLS.split(' ').filter(|tool| !sandbox.path("bin").join(tool).exists()) {
        symlink(find_program(tool).expect(tool), sandbox.path("bin").join(tool)).unwrap();
    }
    let mut bash = sandbox.program("bash");
    for file in ["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"] {
        bash.env(file, sandbox.write(file, ""));
    }
    bash.arg(format!("{TOP}/.github/action/{name}"))
        .args(args)
        .current_dir(sandbox.path("checkout"));
    bash.env("GITHUB_ACTION_PATH", TOP).env("RUNNER_TEMP", &sandbox.root);
    Run::of(bash.envs(variables.iter().copied()), "")
}

/// One commit deep, detached, and without the base.
fn gate(inn: &Inn, checked_out: &str, variables: &[(&str, &str)]) -> Run {
    let sandbox = &inn.sandbox;
    inn.git("checkout -q --detach main").git("merge -q --no-ff --no-edit work");
    inn.git("update-ref refs/pull/1/merge HEAD").git("checkout -q work");
    fs::remove_dir_all(sandbox.path("checkout")).ok();
    sandbox.git(".", &["init", "-q", "checkout"]);
    sandbox.git(
        "checkout",
        &["remote", "add", "origin", &format!("file://{}/inn", sandbox.root.display())],
    );
    sandbox.git(
        "checkout",
        &["fetch", "-q", "--depth=1", "origin", &format!("{checked_out}:refs/remotes/pull/1")],
    );
    sandbox.git("checkout", &["checkout", "-q", "--detach", "refs/remotes/pull/1"]);
    let head = sandbox.git("inn", &["rev-parse", "work"]);
    let usual = [
        ("CASEFILE", env!("CARGO_BIN_EXE_casefile")),
        ("GITHUB_BASE_REF", "main"),
        ("PULL_HEAD", head.trim()),
    ];
    script(sandbox, "gate.sh", &[], &[&usual, variables].concat())
}

#[test]
fn the_action_passes_fails_annotates_and_sums_up() {
    const MERGE: &str = "refs/pull/1/merge";
    let inn = Inn::new(&[]);
    inn.edit("a.py", "a5 = 0", "a5 = 1").bundle("one", &[]);
    inn.on_main(|main| main.edit("a.py", "a30 = 0", "a30 = 3"));
    assert_has(&gate(&inn, MERGE, &[]).exits(0).stdout, "::warning file=reviews/one.md,");
    let summary = inn.sandbox.read("GITHUB_STEP_SUMMARY");
    for words in ["## casefile: passed", "reviews/one.md", "Raise the rates", "A table of rates"] {
        assert_has(&summary, words);
    }
    assert_lacks(&summary, "blank-field");
    gate(&inn, MERGE, &[("STRICT", "true")]).exits(1);
    assert_has(&gate(&inn, "main", &[]).exits(2).stdout, "lacks the pull request's commits");
    assert_has(&gate(&inn, MERGE, &[("GITHUB_BASE_REF", "")]).exits(2).stdout, "has no base");

    inn.edit("b.py", "b7 = 0", "b7 = 1").commit("Unseen");
    assert_has(
        &gate(&inn, "work", &[]).exits(1).stdout,
        "::error file=b.py,line=7,title=uncovered-change::",
    );
    let summary = inn.sandbox.read("GITHUB_STEP_SUMMARY");
    assert_has(&summary, "## casefile: failed\n");
    assert_has(&summary, "\n    b.py:7: error[uncovered-change]");
    assert_has(&summary, "A table of rates");
}

#[test]
fn a_released_binary_is_used_only_for_its_own_source() {
    let sandbox = Sandbox::new();
    sandbox.write("checkout/README.md", "");
    sandbox.install("released", "echo released");
    sandbox.install("cargo", "echo \"cargo $*\"");
    let server = format!("file://{}", sandbox.root.display());
    let release =
        sandbox.path(concat!("inn/casefile/releases/download/v", env!("CARGO_PKG_VERSION")));
    let install = |more: &[(&str, &str)]| {
        let usual = [("GITHUB_SERVER_URL", &*server), ("ACTION_REPOSITORY", "inn/casefile")];
        script(&sandbox, "install.sh", &[], &[&usual, more].concat())
    };
    assert_has(&install(&[]).exits(0).stdout, "cargo install --locked --path");
    script(&sandbox, "package.sh", &["../bin/released", release.to_str().unwrap()], &[]).exits(0);
    assert_lacks(&install(&[]).exits(0).stdout, "cargo");
    let binary = sandbox.read("GITHUB_OUTPUT").replace("binary=", "");
    assert_has(&sandbox.read(binary.trim()), "echo released");

    for file in ["Cargo.toml", "Cargo.lock", ".github/action/source-id.sh"] {
        sandbox.write(format!("later/{file}"), fs::read(format!("{TOP}/{file}")).unwrap());
    }
    for folder in ["plugin", "src", "templates"] {
        sandbox.write(format!("later/{folder}/new"), "");
    }
    let later = sandbox.path("later");
    assert_has(
        &install(&[("GITHUB_ACTION_PATH", later.to_str().unwrap())]).exits(0).stdout,
        "cargo install",
    );

    let archive = fs::read_dir(&release).unwrap().map(|it| it.unwrap().path()).min().unwrap();
    fs::write(archive, "cut short").unwrap();
    assert_has(&install(&[]).exits(2).stdout, "does not fit its checksum");
    install(&[("BINARY", "../bin/released")]).exits(0);
    assert_eq!(sandbox.read("GITHUB_PATH").trim(), sandbox.path("bin").to_str().unwrap());
}

#[test]
fn an_archive_has_the_notices_of_the_grammars_and_of_the_crates() {
    let sandbox = Sandbox::new();
    sandbox.write("checkout/README.md", "");
    sandbox.install("released", &format!("'{}' \"$@\"", env!("CARGO_BIN_EXE_casefile")));
    let vendor = r#"for to; do :; done; mkdir "$to/rates"; echo 'The terms' > "$to/rates/COPYING""#;
    sandbox.install("cargo", vendor);
    script(&sandbox, "package.sh", &["../bin/released", "."], &[]).exits(0);
    let unpack = ["-c", "tar -xzOf checkout/*.tar.gz NOTICES"];
    let notices = Run::of(sandbox.program("sh").args(unpack).current_dir(&sandbox.root), "");
    for words in ["# Syntaxes", "Permission is hereby granted", "# rates/COPYING\n\nThe terms"] {
        assert_has(&notices.stdout, words);
    }
}
