//! Every command in the README and the guide, run in order on the sample project.
//!
//! Three things stand in for the real ones. Cargo is a script, since a test cannot build, install
//! or start the tests again. So is Codex, which needs the network. And `casefile view` is ended
//! once it serves, as by Ctrl-C.

use std::os::unix::fs::symlink;

use regex::Regex;

use super::read;
use crate::sandbox::{Run, Sandbox, assert_has, find_program};

const CARGO: &str = r#"case "$*" in
  "run -- "*) shift 2; exec built "$@" ;;
  "install --locked --path .") test -f Cargo.toml && ln -s built "$HOME/bin/casefile" ;;
  test) test -f Cargo.toml ;;
  *) echo "no stand-in for: cargo $*"; exit 1 ;;
esac"#;

const CODEX: &str = r#"cat >/dev/null
echo '{"type": "item.completed", "item": {"type": "agent_message", "text": "VERDICT: approve"}}'"#;

const BUILT: &str = concat!(
    "program='",
    env!("CARGO_BIN_EXE_casefile"),
    r#"'
test "$1" = view || exec "$program" "$@"
: >"$HOME/address"
"$program" "$@" >"$HOME/address" &
until test -s "$HOME/address"; do kill -0 $! || exit 1; sleep 0.05; done
kill $! && cat "$HOME/address""#
);

/// A command, and what the page shows of its output.
struct Step {
    command: String,
    shown: String,
}

impl Step {
    fn of(command: &str) -> Self {
        Self { command: command.to_owned(), shown: String::new() }
    }
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Refuses a page that has a command where this would not find it.
fn steps(page: &str) -> Vec<Step> {
    let inline = regex::regex!(r"`((casefile|cargo|git|sh) [^`]+)`");
    for prose in page.split("```").step_by(2) {
        assert_eq!(inline.find(prose).map(|it| it.as_str()), None, "put it in a block");
    }
    let mut steps = Vec::new();
    for (language, block) in blocks(page) {
        for line in block.replace("\\\n", "").lines() {
            match (language, line.strip_prefix("$ ")) {
                ("sh", _) => steps.push(Step::of(line)),
                ("console", Some(command)) => steps.push(Step::of(command)),
                ("console", None) => steps.last_mut().unwrap().shown += &format!("{line}\n"),
                ("markdown", _) => {}
                _ => panic!("no test runs a block of {language:?}"),
            }
        }
    }
    steps
}

/// Runs the steps in one shell, in a clone. Each must succeed and print what is shown.
fn follow(steps: &[Step]) -> String {
    let sandbox = Sandbox::new();
    for tool in ["dirname", "ln", "mkdir", "rm", "sed"] {
        symlink(find_program(tool).unwrap(), sandbox.path("bin").join(tool)).unwrap();
    }
    for (name, script) in [("cargo", CARGO), ("codex", CODEX), ("built", BUILT)] {
        sandbox.install(name, script);
    }
    for name in ["Cargo.toml", "testdata/demo.sh", "testdata/demo.jsonl"] {
        sandbox.write(format!("clone/{name}"), read(name));
    }
    sandbox.write(".gitconfig", "[user]\nname = dev\nemail = dev@example.com\n");
    let line = |step: &Step| format!("{{ {}\n}} 2>&1 || exit\nprintf '\\0'\n", step.command);
    let script: String = steps.iter().map(line).collect();
    let mut shell = sandbox.program("sh");
    shell.current_dir(sandbox.path("clone")).args(["-c", &script]);
    // The reader commits after the sample's session, whatever this machine's clock says.
    shell.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|it| (it, "2026-03-02T12:00:00Z")));
    let printed = Run::of(&mut shell, "").exits(0).stdout;
    for (step, output) in steps.iter().zip(printed.split('\0')) {
        assert_shows(output, &step.shown);
    }
    printed
}

/// `…` stands for any text.
fn assert_shows(output: &str, shown: &str) {
    let pieces: Vec<_> = shown.replace("…\n", "…").split('…').map(regex::escape).collect();
    let pattern = Regex::new(&pieces.join("(?s:.*)")).unwrap();
    assert!(pattern.is_match(output), "the page shows:\n{shown}\nbut it printed:\n{output}");
}

#[test]
fn the_readme_can_be_followed_and_shows_a_real_bundle() {
    let page = read("README.md");
    let mut steps = steps(&page);
    let mut excerpts = blocks(&page).filter(|(language, _)| *language == "markdown");
    steps[0].shown = excerpts.next().unwrap().1.to_owned();
    // The reader now turns to a project of their own.
    let first_use = steps.iter().position(|step| step.command.starts_with("casefile")).unwrap();
    let enter = r#"export TRIO_CC_DIR="$PWD/target/demo/logs" && cd target/demo/inn"#;
    steps.insert(first_use, Step::of(enter));
    let printed = follow(&steps);
    for wanted in ["passed: 2 changed files", "http://127.0.0.1:", "Verdict: approve (codex"] {
        assert_has(&printed, wanted);
    }
}

#[test]
fn the_guide_can_be_followed_and_shows_real_output() {
    let mut steps = steps(&read("docs/guide.md"));
    steps.insert(0, Step::of("cargo install --locked --path ."));
    assert_has(&follow(&steps), "Verdict: approve (codex");
}
