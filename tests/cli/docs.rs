//! The manual says what the program does.

mod commands;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, rows};
use crate::session::Session;

fn in_project(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn read(name: &str) -> String {
    fs::read_to_string(in_project(name)).unwrap()
}

fn entries(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(in_project(folder)).unwrap().map(|entry| entry.unwrap().path())
}

#[test]
fn the_map_names_every_module() {
    let map = read("docs/architecture.md");
    for name in entries("src").map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()) {
        let is_named = [format!("`src/{name}/`"), format!("`src/{name}.rs`")]
            .iter()
            .any(|place| map.contains(place));
        assert!(is_named || name == "lib" || name == "main", "{name}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .replace(['`', ',', '.', ':', '\''], "")
    };
    for page in entries("docs")
        .chain(["README.md", "CHANGELOG.md"].map(in_project))
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
    {
        let text = fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let found = fs::read(&target).unwrap_or_else(|_| panic!("{link} in {page:?}"));
            let has_heading = String::from_utf8_lossy(&found)
                .lines()
                .any(|line| line.starts_with('#') && anchor(line) == heading);
            assert!(heading.is_empty() || has_heading, "{link} in {page:?}");
        }
    }
}

#[test]
fn every_field_of_the_json_is_described() {
    fn keys(value: &Value) -> Vec<String> {
        match value {
            Value::Object(members) => members
                .iter()
                .flat_map(|(key, value)| [vec![key.clone()], keys(value)].concat())
                .collect(),
            Value::Array(items) => items.iter().flat_map(keys).collect(),
            _ => Vec::new(),
        }
    }
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("inn", &[]);
    sandbox.write("inn/a.py", "x\n");
    let session = Session::within(repo)
        .prompt("Go")
        .refuse("rm a", "no")
        .edit("a.py", "", "x")
        .run("cat a.py", "x", 0);
    let session = session
        .run("pytest", "", 1)
        .tool("WebSearch", json!({"query": "q"}), "", json!({}))
        .say("Done");
    sandbox.write("log.jsonl", session.text() + "{");
    let page = read("docs/bundle.md");
    for key in keys(&sandbox.evidence("log.jsonl", &[])) {
        assert_has(&page, &format!("`{key}`"));
    }
}

#[test]
fn a_run_covers_a_failure_where_the_table_says_so() {
    let page = read("docs/findings.md");
    let table = page.split_once("| This failed |").unwrap().1.split_once("\n\n").unwrap().0;
    for row in table.lines().skip(2) {
        let cells: Vec<_> = row.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect();
        let session = Session::new().prompt("Go").run(cells[1], "error", 1).run(cells[2], "", 0);
        let rules = rows(&session.evidence(), "findings", &["rule"]).join(" ");
        assert_eq!(rules, if cells[3] == "yes" { "" } else { "last-run-failed" }, "{row}");
    }
}
