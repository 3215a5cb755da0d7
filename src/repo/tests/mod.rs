//! Real repositories in scratch folders, set up by shell scripts.

mod diff;
mod drift;
mod history;
mod others;
mod rebase;

use std::path::PathBuf;
use std::process::Command;

use super::*;
use crate::diff::{ChangeKind, FileDiff};

pub(super) struct Scratch {
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Scratch {
    /// A repository on `main` in which `script` has run. `save SUBJECT` commits everything.
    pub(super) fn new(script: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("inn");
        std::fs::create_dir(&root).unwrap();
        let scratch = Self { root, _folder: folder };
        scratch.sh(&format!("git init -q -b main\n{script}"));
        scratch
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let save = "save() { git add -A; git commit -q --allow-empty -m \"$1\"; }";
        let mut shell = Command::new("sh");
        shell.arg("-ec").arg(format!("{save}\n{script}")).current_dir(&self.root).env_clear();
        shell.env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "dev");
            shell.env(format!("GIT_{role}_EMAIL"), "dev@example.com");
        }
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}\n{}", git::text(&output.stderr));
        git::text(output.stdout.trim_ascii_end())
    }

    fn fingerprint(&self) -> Fingerprint {
        fingerprint_of(&self.state())
    }

    fn state(&self) -> RepoState {
        inspect(&self.root, &Request::default()).unwrap()
    }
}

fn paths(state: &RepoState) -> Vec<&str> {
    state.files.iter().map(|file| file.path.as_str()).collect()
}

/// As a bundle stores it.
fn fingerprint_of(state: &RepoState) -> Fingerprint {
    let fingerprint = state.fingerprint(&[], |file| {
        file.path.ends_with(".env") || state.filtered.contains(&file.path)
    });
    serde_json::from_str(&serde_json::to_string(&fingerprint).unwrap()).unwrap()
}

fn named(commits: &[Commit]) -> Vec<&str> {
    commits.iter().map(|commit| commit.subject.as_str()).collect()
}

#[test]
fn worktrees_and_remotes_are_told_from_any_worktree() {
    let inn = Scratch::new(
        "save Start; for name in a b gone; do git worktree add -q ../$name; done; rm -r ../gone
        git remote add origin x:y; git remote add far ../far",
    );
    let [a, b] = ["a", "b"].map(|name| inn.root.with_file_name(name));
    assert_eq!(other_worktrees(&inn.root), [a.clone(), b.clone()]);
    let linked = Repo::open(&a).unwrap();
    assert_eq!(other_worktrees(&a), [b, inn.root.clone()]);
    assert_eq!(linked.remotes(), ["x:y", "../far"]);
    assert_eq!(remotes(&a), linked.remotes());
}

#[test]
fn a_path_belongs_to_the_nearest_repository() {
    let inn = Scratch::new(
        "save Start; git worktree add -q .trees/fix; mkdir -p empty/.git; ln -s inn ../link",
    );
    let at = |path: &str| inn.root.join(path);
    assert_eq!(root_of(&at("not/yet/there.rs")), Some(inn.root.clone()));
    assert_eq!(root_of(&at("empty/a.rs")), Some(inn.root.clone()));
    assert_eq!(root_of(&at("../link/.trees/fix/a.rs")), Some(at(".trees/fix")));
    let many = [".trees/fix", "a", "b/c", ".trees/fix/d"].map(at);
    assert_eq!(roots_of(many), [at(".trees/fix"), inn.root.clone()]);
}

#[test]
fn anchors_name_the_branch_its_upstream_and_its_remote() {
    let inn = Scratch::new(
        "save One; git clone -q . ../far; git remote add origin x:y; git remote add far ../far
        git -C ../far commit -q --allow-empty -m Theirs; git fetch -q far; git branch -qu far/main
        save Two; save Three",
    );
    let state = inn.state();
    assert_eq!(state.branch.as_deref(), Some("main"));
    assert_eq!(state.head, Some(inn.sh("git rev-parse HEAD")));
    assert_eq!(state.remote.as_deref(), Some("../far"));
    let upstream = state.upstream.unwrap();
    assert_eq!((&*upstream.name, upstream.ahead, upstream.behind), ("far/main", 2, 1));

    inn.sh("git update-ref -d refs/remotes/far/main");
    assert!(inn.state().upstream.is_none());
    inn.sh("git checkout -q --detach");
    assert_eq!((inn.state().branch, inn.state().remote.as_deref()), (None, Some("x:y")));
}

#[test]
fn ignored_paths_are_told_whether_or_not_they_exist() {
    let inn =
        Scratch::new("printf '*.log\\nout/\\n' >.gitignore; touch kept.log; git add -f .; save A");
    let touched = ["gone.log", ":odd.log", "out/a", "kept.log", "src/a.rs", "../far.log"];
    let request =
        Request { touched: touched.map(|p| inn.root.join(p)).into(), ..Request::default() };
    assert_eq!(inspect(&inn.root, &request).unwrap().ignored, [":odd.log", "gone.log", "out/a"]);
}

#[test]
fn staged_paths_have_both_sides_of_a_rename() {
    let inn = Scratch::new("echo a >a; echo b >b; git add a");
    assert_eq!(staged_paths(&inn.root).unwrap(), ["a"]);
    inn.sh("save Start; git mv a c; echo more >>b; echo d >d; git add -N d");
    assert_eq!(staged_paths(&inn.root).unwrap(), ["a", "c"]);
    assert_eq!(inn.state().status.join("\n"), inn.sh("git status --short"));
}

#[test]
fn a_damaged_repository_is_an_error_and_not_its_parent() {
    let inn = Scratch::new("save Start; mkdir -p inner/.git; echo junk >inner/.git/HEAD");
    let error = inspect(&inn.root.join("inner"), &Request::default()).unwrap_err();
    assert!(error.to_string().contains("not a git repository"), "{error}");
}
