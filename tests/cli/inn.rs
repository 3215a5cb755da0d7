//! A project in which sessions and a person really edit and commit, by one clock.

use std::cell::Cell;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};
use crate::session::Session;

pub const STAY: &str =
    "def nights(arrival, departure):\n    return (departure - arrival).days + 1\n";
pub const WRONG: &str = "    return (departure - arrival).days + 1";
pub const RIGHT: &str = "    return (departure - arrival).days";
pub const TAX: &str = "def city_tax(guests, nights):\n    return guests * nights * TAX_PER_NIGHT\n";
pub const KEYS: &str =
    "def issue_key(room_number):\n    return KeyCard(room_number, valid_days=3)\n";
pub const PASSED: &str = "4 passed in 0.10s";
pub const FAILED: &str = "FAILED tests/test_stay.py::test_nights\n1 failed, 3 passed in 0.10s";

pub struct Inn {
    pub sandbox: Sandbox,
    pub root: PathBuf,
    /// In minutes.
    clock: Cell<u32>,
}

/// A session of Claude Code, whose log is saved after each step.
pub struct Agent<'a> {
    inn: &'a Inn,
    number: u32,
    session: Session,
}

impl Inn {
    /// On the branch `work`, off a `main` that has `stay.py`.
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        let inn = Self { root: sandbox.path("inn"), sandbox, clock: Cell::new(0) };
        inn.write("stay.py", STAY);
        inn.git(&["init", "-q", "-b", "main"]);
        inn.commit("Start");
        inn.git(&["checkout", "-qb", "work"]);
        inn
    }

    fn tick(&self) -> String {
        let minutes = self.clock.replace(self.clock.get() + 1);
        format!(
            "2026-03-{:02}T{:02}:{:02}:00Z",
            2 + minutes / 1440,
            minutes / 60 % 24,
            minutes % 60
        )
    }

    pub fn write(&self, name: &str, text: &str) {
        self.sandbox.write(self.root.join(name), text);
    }

    pub fn read(&self, name: &str) -> String {
        self.sandbox.read(self.root.join(name))
    }

    pub fn replace(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} lacks {old}");
        self.write(name, &self.read(name).replacen(old, new, 1));
    }

    pub fn git(&self, args: &[&str]) -> String {
        let (mut git, now) = (self.sandbox.git_command(&self.root, args), self.tick());
        git.env("GIT_AUTHOR_DATE", &now).env("GIT_COMMITTER_DATE", &now);
        Run::of(&mut git, "").exits(0).stdout
    }

    /// Commits everything, by hand, and gives what git prints.
    pub fn commit(&self, subject: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "--allow-empty", "-m", subject])
    }

    pub fn agent(&self, number: u32) -> Agent<'_> {
        Agent { inn: self, number, session: Session::within(&self.root) }
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.sandbox.run_in(&self.root, args)
    }

    #[track_caller]
    pub fn page(&self, flags: &[&str]) -> String {
        self.run(&[flags, &["--out", "-"]].concat()).exits(0).stdout
    }

    #[track_caller]
    pub fn evidence(&self, flags: &[&str]) -> Value {
        self.run(&[flags, &["--format", "json", "--out", "-"]].concat()).exits(0).json()
    }
}

impl Agent<'_> {
    pub fn id(&self) -> String {
        format!("5e55{:04}-0000-4000-8000-000000000001", self.number)
    }

    pub fn log(&self) -> String {
        self.inn
            .sandbox
            .path(format!(".claude/projects/inn/{}.jsonl", self.id()))
            .display()
            .to_string()
    }

    /// Records a step at the present time.
    fn step(&mut self, add: impl FnOnce(Session) -> Session) -> &mut Self {
        let (known, start) = (self.session.records.len(), self.inn.tick());
        self.session = add(self.session.clone());
        let (id, end, last) = (self.id(), self.inn.tick(), self.session.records.len() - 1);
        for (n, record) in self.session.records.iter_mut().enumerate().skip(known) {
            let own = record.to_string().replace("7d1c0000", &format!("7d1c{:04}", self.number));
            *record =
                serde_json::from_str(&own.replace("toolu_", &format!("toolu_{}_", self.number)))
                    .unwrap();
            record["timestamp"] = json!(if n == last && n > known { &end } else { &start });
            record["sessionId"] = json!(id);
        }
        self.inn.sandbox.write(self.log(), self.session.text());
        self
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.step(|session| session.prompt(text))
    }

    /// Types while the agent works.
    pub fn interject(&mut self, text: &str) -> &mut Self {
        let attachment = json!({"type": "queued_command", "prompt": text});
        self.step(|session| session.record(json!({"type": "attachment", "attachment": attachment})))
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        self.step(|session| session.say(text))
    }

    pub fn run(&mut self, command: &str, output: &str, exit: i32) -> &mut Self {
        self.step(|session| session.run(command, output, exit))
    }

    pub fn write(&mut self, name: &str, text: &str) -> &mut Self {
        self.inn.write(name, text);
        let path = self.inn.root.join(name);
        let input = json!({"file_path": path, "content": text});
        let detail =
            json!({"type": "create", "filePath": path, "content": text, "structuredPatch": []});
        self.step(|session| session.tool("Write", input, "File created successfully", detail))
    }

    pub fn edit(&mut self, name: &str, old: &str, new: &str) -> &mut Self {
        self.inn.replace(name, old, new);
        self.step(|session| session.edit(name, old, new))
    }

    pub fn commit(&mut self, subject: &str) -> &mut Self {
        let (inn, line) = (self.inn, format!("git add -A && git commit -m '{subject}'"));
        self.step(|session| session.run(&line, &inn.commit(subject), 0))
    }
}

/// The item behind each line of a file that has one, as `2 E1`, or `2 ~C1` for a command's.
pub fn origins(evidence: &Value, name: &str) -> Vec<String> {
    let files = evidence["repos"][0]["files"].as_array().unwrap();
    let file = files
        .iter()
        .filter(|file| file["path"].as_str().unwrap().ends_with(&format!("/inn/{name}")));
    let lines = |span: &Value| {
        let (item, mark) = (
            span["item"].as_str().unwrap().to_owned(),
            if span["how"] == "written" { "" } else { "~" },
        );
        (span["from"].as_u64().unwrap()..=span["to"].as_u64().unwrap())
            .map(move |n| format!("{n} {mark}{item}"))
    };
    file.flat_map(|file| file["origins"].as_array().unwrap()).flat_map(lines).collect()
}

/// The body of the section with this heading.
pub fn section<'p>(page: &'p str, heading: &str) -> &'p str {
    let body = page.split_once(&format!("# {heading}")).unwrap().1;
    body.split("\n##").next().unwrap()
}
