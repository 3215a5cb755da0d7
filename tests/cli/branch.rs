//! `check --base`: a branch, as CI meets it.

mod action;
mod model;
mod odd_files;
mod settings;

use std::fs;

use crate::sandbox::{Run, Sandbox, assert_has, rows};
use crate::session::Session;

const PASSES: [&str; 0] = [];

/// The repository `inn`, on the branch `work`. Its files `a.py` and `b.py` have 60 numbered lines.
pub struct Inn {
    pub sandbox: Sandbox,
}

fn numbered(name: &str) -> String {
    (1..=60).map(|n| format!("{name}{n} = 0\n")).collect()
}

impl Inn {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let (sandbox, a, b) = (Sandbox::new(), numbered("a"), numbered("b"));
        sandbox.repo("inn", &[&[("a.py", &*a), ("b.py", &*b)], files].concat());
        let inn = Self { sandbox };
        inn.git("checkout -qb work");
        inn
    }

    #[track_caller]
    pub fn git(&self, words: &str) -> &Self {
        self.sandbox.git("inn", &Vec::from_iter(words.split(' ')));
        self
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        self.sandbox.write(format!("inn/{name}"), contents);
        self
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.sandbox.read(format!("inn/{name}"));
        assert_has(&text, old);
        self.write(name, text.replacen(old, new, 1))
    }

    pub fn commit(&self, subject: &str) -> &Self {
        self.git("add -A").git(&format!("commit -q --allow-empty -m {subject}"))
    }

    /// Writes `reviews/NAME.md`, declares in it, and commits everything.
    pub fn bundle(&self, name: &str, flags: &[&str]) -> &Self {
        let session = Session::within(self.sandbox.path("inn")).prompt("Raise the rates");
        let (log, path) = (session.save(&self.sandbox, "log.jsonl"), format!("reviews/{name}.md"));
        self.run(&[&[&log, "--repo", ".", "--out", &path], flags].concat()).exits(0);
        self.run(&["declare", &path, "--rejected", "A table of rates: too much."]).exits(0);
        self.commit(name)
    }

    /// A colleague's commit.
    pub fn on_main(&self, change: impl FnOnce(&Self) -> &Self) -> &Self {
        change(self.git("checkout -q main")).commit("Theirs").git("checkout -q work")
    }

    fn squash(&self) -> &Self {
        let fork = self.sandbox.git("inn", &["merge-base", "main", "HEAD"]);
        self.git(&format!("reset -q --soft {}", fork.trim())).commit("Squashed")
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.sandbox.run_in("inn", args)
    }

    /// The rule and the path of each error, in a clone that has only what was pushed.
    #[track_caller]
    fn errors(&self) -> Vec<String> {
        fs::remove_dir_all(self.sandbox.path("clone")).ok();
        self.sandbox.git(".", &["clone", "-q", "--no-local", "inn", "clone"]);
        let run =
            self.sandbox.run_in("clone", &["check", "--base", "origin/main", "--format", "json"]);
        let all = rows(&run.json(), "diagnostics", &["severity", "rule", "path"]);
        let errors = all.iter().filter_map(|row| row.strip_prefix("error | "));
        let errors: Vec<_> = errors.map(|row| row.replace(" |", "")).collect();
        run.exits(i32::from(!errors.is_empty()));
        errors
    }
}

#[test]
fn each_file_that_no_bundle_shows_is_named_at_its_first_new_line() {
    let inn = Inn::new(&[("old.py", "x\n")]);
    assert_has(&inn.run(&["check", "--base", "main"]).exits(0).stderr, "passed: 0 changed files");
    inn.edit("b.py", "b7 = 0", "b7 = 1").git("rm -q old.py").commit("Unseen");
    inn.edit("a.py", "a5 = 0", "a5 = 1").bundle("rates", &[]);
    assert_eq!(inn.errors(), ["uncovered-change b.py", "uncovered-change old.py"]);
    let run = inn.sandbox.run_in("inn/reviews", &["--check", "--base", "main"]).exits(1);
    assert_has(&run.stdout, "b.py:7: error[uncovered-change]: no bundle shows this file's change");
    assert_has(&run.stdout, "`casefile --base main --out reviews/NAME.md`");
    assert_has(&run.stderr, "failed: 3 changed files, 1 bundle, 2 errors");
    assert_eq!(inn.bundle("all", &["--base", "main"]).errors(), PASSES);
}

#[test]
fn bundles_cover_a_file_together_but_not_a_line_between_them() {
    let inn = Inn::new(&[]);
    inn.edit("a.py", "a5 = 0", "a5 = 1").write("scratch.py", "x\n").bundle("one", &[]);
    inn.edit("a.py", "a5 = 1", "a5 = 2").git("rm -q scratch.py").bundle("two", &[]);
    assert_eq!(inn.errors(), PASSES);
    inn.edit("a.py", "a40 = 0", "a40 = 1").commit("Unseen");
    inn.edit("a.py", "a6 = 0", "a6 = 1").bundle("three", &[]);
    assert_eq!(inn.errors(), ["uncovered-change a.py"]);
    assert_eq!(inn.bundle("between", &["--commit", "HEAD~"]).errors(), PASSES);
    assert_eq!(inn.squash().errors(), PASSES);
}

#[test]
fn a_later_bundle_of_the_whole_branch_overtakes_earlier_ones() {
    let inn = Inn::new(&[]);
    inn.edit("a.py", "a5 = 0", "a5 = 1").edit("b.py", "b5 = 0", "b5 = 1").bundle("one", &[]);
    inn.edit("a.py", "a5 = 1", "a5 = 2").edit("b.py", "b5 = 1", "b5 = 0").commit("Unseen");
    assert_eq!(inn.errors(), ["drift reviews/one.md", "uncovered-change a.py"]);
    assert_eq!(inn.bundle("all", &["--base", "main"]).errors(), PASSES);
}

#[test]
fn a_bundle_whose_work_was_taken_back_has_drifted() {
    for (file, old, new) in [("a.py", "a9 = 0", "a9 = 1"), ("b.py", "b9 = 0", "b9 = 1")] {
        let inn = Inn::new(&[]);
        inn.edit("a.py", "a5 = 0", "a5 = 1").bundle("one", &[]);
        inn.edit(file, old, new).bundle("two", &[]).edit(file, new, old).commit("Undo");
        assert_eq!(inn.errors(), ["drift reviews/two.md"]);
        assert_has(&inn.run(&["check", "--base", "main"]).stdout, &format!("shows of {file}"));
    }
}

#[test]
fn the_same_lines_in_another_order_or_place_are_not_covered() {
    let inn = Inn::new(&[("c.py", "a\n\n\nb\n\n\nc\n")]);
    inn.write("c.py", "a\n\nx\n\ny\n\nb\n\n\nc\n").bundle("one", &[]);
    inn.write("c.py", "a\n\ny\n\nx\n\nb\n\n\nc\n").commit("Swap");
    assert_eq!(inn.errors(), ["uncovered-change c.py"]);
    inn.write("c.py", "a\n\n\nb\n\nx\n\ny\n\nc\n").commit("Move");
    assert_eq!(inn.errors(), ["drift reviews/one.md"]);
}

#[test]
fn lines_that_moved_are_seen_beside_another_bundle_unless_that_shows_the_move() {
    let inn = Inn::new(&[("c.py", "a\n\n\nb\n\n\nc\n")]);
    inn.write("c.py", "a\n\nx\n\nb\n\n\nc\n").bundle("one", &[]);
    inn.edit("a.py", "a5 = 0", "a5 = 1").bundle("two", &[]);
    inn.write("c.py", "a\n\n\nb\n\nx\n\nc\n").commit("Move");
    assert_eq!(inn.errors(), ["drift reviews/one.md"]);
    assert_eq!(inn.bundle("move", &["--commit", "HEAD"]).errors(), PASSES);
}

#[test]
fn blocks_that_are_swapped_after_a_files_last_bundle_are_not_covered() {
    let inn = Inn::new(&[("c.py", "a\n\nb\n\nc\n\nd\n")]);
    inn.edit("c.py", "a", "x").bundle("one", &[]).edit("c.py", "d", "y").bundle("two", &[]);
    let swap = |old, new| inn.edit("c.py", old, new).commit("Swap").errors();
    assert_eq!(swap("b\n\nc", "c\n\nb"), ["uncovered-change c.py"]);
    assert_eq!(swap("c\n\nb", "b\n\nc"), PASSES);
    // The bundle of the swap is committed first.
    inn.edit("c.py", "b\n\nc", "c\n\nb").bundle("three", &[]).git("reset -q --soft HEAD~");
    inn.git("commit -q -m Bundle reviews").commit("Swap");
    assert_eq!(inn.errors(), PASSES);
}

#[test]
fn the_bundles_are_gated_as_they_are_committed() {
    let inn = Inn::new(&[]);
    inn.edit("a.py", "a5 = 0", "a5 = 1").bundle("one", &[]).write("results.sarif", "{}");
    assert_eq!(inn.run(&["check", "--base", "main"]).exits(0).stderr.lines().count(), 1);
    inn.run(&["check", "--base", "main", "--strict"]).exits(1);
    fs::remove_file(inn.sandbox.path("inn/results.sarif")).unwrap();
    inn.edit("reviews/one.md", "A table of rates: too much.", "TODO");
    assert_has(&inn.run(&["check", "--base", "main"]).exits(0).stderr, "is not committed");
    inn.edit("reviews/one.md", "+a5 = 1", "+a5 = 0").commit("Tamper");
    assert_eq!(inn.errors(), ["evidence-edited reviews/one.md", "blank-field reviews/one.md"]);
}

#[test]
fn a_merged_bundle_may_be_mended_moved_deleted_or_replaced() {
    let inn = Inn::new(&[]);
    inn.edit("a.py", "a5 = 0", "a5 = 1").bundle("one", &[]);
    inn.edit("b.py", "b5 = 0", "b5 = 1").bundle("two", &[]).git("branch -f main");
    inn.edit("reviews/one.md", "too much", "far too much").git("mv reviews/two.md two.md");
    assert_eq!(inn.commit("Tidy").errors(), PASSES);
    inn.git("rm -q two.md").edit("a.py", "a9 = 0", "a9 = 1").bundle("one", &["--force"]);
    assert_eq!(inn.errors(), PASSES);
}

#[test]
fn a_file_that_main_renamed_is_the_same_file() {
    for how in ["rebase -q main", "merge -q --no-edit main"] {
        let inn = Inn::new(&[]);
        inn.edit("a.py", "a5 = 0", "a5 = 1").bundle("one", &[]);
        inn.on_main(|main| main.git("mv a.py rates.py"));
        inn.on_main(|main| main.git("mv rates.py fees.py").edit("fees.py", "a30 = 0", "a30 = 3"));
        assert_eq!(inn.git(how).errors(), PASSES);
        inn.run(&["check", "--verify", "reviews/one.md"]).exits(0);
        inn.git("mv fees.py mine.py").commit("Rename");
        assert!(inn.errors().contains(&"uncovered-change mine.py".into()));
        inn.run(&["check", "--verify", "reviews/one.md"]).exits(1);
    }
}

#[test]
fn a_file_that_the_branch_renamed_may_be_edited_on_main() {
    let inn = Inn::new(&[]);
    inn.git("mv a.py rates.py").bundle("one", &[]);
    inn.edit("rates.py", "a5 = 0", "a5 = 1").bundle("two", &[]);
    inn.on_main(|main| main.edit("a.py", "a30 = 0", "a30 = 3"));
    assert_eq!(inn.git("merge -q --no-edit main").errors(), PASSES);
    inn.edit("rates.py", "a40 = 0", "a40 = 1").commit("Unseen");
    assert!(inn.errors().contains(&"uncovered-change rates.py".into()));
}

#[test]
fn a_shallow_clone_is_told_a_command_that_mends_it() {
    let inn = Inn::new(&[]);
    inn.edit("a.py", "a5 = 0", "a5 = 1").bundle("one", &[]);
    let (sandbox, gate) = (&inn.sandbox, ["check", "--base", "origin/main"]);
    for (clone, branches) in [("one", "--single-branch"), ("all", "--no-single-branch")] {
        sandbox.git(".", &["clone", "-q", "--no-local", "--depth=1", branches, "inn", clone]);
        let said = sandbox.run_in(clone, &gate).exits(1).stdout;
        assert_has(&said, "error[unverifiable]: this shallow clone");
        let command = said.split("help: run `").nth(1).unwrap().split('`').next().unwrap();
        Run::of(sandbox.program("sh").args(["-c", command]).current_dir(sandbox.path(clone)), "")
            .exits(0);
        sandbox.run_in(clone, &gate).exits(0);
    }
}

#[test]
fn wrong_use_is_named() {
    let inn = Inn::new(&[]);
    assert_has(&inn.run(&["check", "--base", "trunk"]).exits(2).stderr, "unknown ref `trunk`");
    assert_has(&inn.sandbox.run(&["check", "--base", "main"]).exits(2).stderr, "no git repository");
    for call in ["check", "--check"] {
        inn.run(&[call, "a.py", "--base", "main"]).exits(2);
    }
}
