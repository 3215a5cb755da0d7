//! The page to review a change in: origins, tests, and what the bundle cut.

use serde_json::json;

use super::{assert_in_order, assert_links_lead_somewhere, page, project};
use crate::inn::{Inn, KEYS, PASSED, RIGHT, STAY, TAX, WRONG};
use crate::sandbox::{Sandbox, assert_has, assert_lacks, fake_token};
use crate::session::Session;

const TESTS: &str = "def test_nights():\n    assert nights(FRIDAY, SUNDAY) == 2\n";
const RED: &str = "FAILED test_stay.py::test_nights - assert 3 == 2\n1 failed in 0.1s";
/// An id of every form, with some words of its item.
pub const ITEMS: [(&str, &str); 15] = [
    ("P1", "Guests pay for a night too many"),
    ("G1", "Test first, then mend"),
    ("X1", "A night ends at noon"),
    ("E1", "def test_nights"),
    ("C1", "assert 3 == 2"),
    ("E2", "Leave the rates alone"),
    ("S1", "The range is inclusive"),
    ("E3", "(departure - arrival).days"),
    ("E4", "def city_tax"),
    ("C3", "row 70 of the report"),
    ("A1.E1", "def issue_key"),
    ("A1.C1", "KeyError: 'suite'"),
    ("S1+1", "All tests pass"),
    ("L2.P1", "Name the rooms"),
    ("L2.A1.E1", "Seagull"),
];

/// The project `inn` and its bundle `review.md`, of two sessions with a subagent each. A person has
/// typed a line in `stay.py` and one in `tax.py`.
pub fn busy_project(flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("inn", &[("stay.py", STAY), ("rates.py", "RATE = 80\n")]);
    let rooms = "ROOM_NAMES = ['Seagull', 'Lighthouse']\n";
    sandbox.write("inn/stay.py", STAY.replace(WRONG, RIGHT) + "\n\nCHECKOUT_HOUR = 11\n");
    sandbox.write("inn/tax.py", format!("{TAX}TAX_PER_NIGHT = 2.5\n"));
    for (name, text) in [("test_stay.py", TESTS), ("keys.py", KEYS), ("rooms.py", rooms)] {
        sandbox.write(format!("inn/{name}"), text);
    }
    let write = |session: Session, name: &str, text: &str| {
        let input = json!({"file_path": root.join(name), "content": text});
        session.tool("Write", input, "File created.", json!({"type": "create"}))
    };
    let delegate = |session: Session, log: &str, tag: &str, work: Session| {
        let file = format!("{log}/subagents/agent-{tag}.jsonl");
        work.into_sidechain(tag, session.records.len()).save(&sandbox, &file);
        session.tool("Task", json!({"prompt": "Help"}), "done", json!({"agentId": tag}))
    };
    let helper = |name, text| write(Session::within(&root).prompt("Help"), name, text);

    let plan = json!({"plan": "Test first, then mend."});
    let refusal =
        "The user doesn't want to proceed. To go on, the user said:\nLeave the rates alone.";
    let rates = json!({"file_path": root.join("rates.py"), "old_string": "80", "new_string": "70"});
    let report: String = (1..=400).map(|n| format!("row {n} of the report\n")).collect();
    let main = Session::within(&root)
        .prompt("Guests pay for a night too many.")
        .tool("ExitPlanMode", plan.clone(), "ok", plan)
        .tool(
            "WebFetch",
            json!({"url": "https://example.org"}),
            "A night ends at noon.",
            json!({}),
        );
    let main = write(main, "test_stay.py", TESTS)
        .run("pytest", RED, 1)
        .tool("Edit", rates, refusal, json!(format!("Error: {refusal}")))
        .say("The range is inclusive, so the last day must go.")
        .edit("stay.py", WRONG, RIGHT)
        .run("pytest", PASSED, 0)
        .run("./report", &format!("{report}GH_TOKEN={}\n{report}", fake_token()), 1);
    let failure = "KeyError: 'suite'\n1 error in 0.1s";
    let keys = helper("keys.py", KEYS).run("pytest test_keys.py", failure, 1);
    delegate(write(main, "tax.py", TAX), "main", "c0ffee00", keys)
        .tool("SendUserMessage", json!({"message": "All tests pass."}), "sent", json!({}))
        .save(&sandbox, "main.jsonl");
    let other = Session::within(&root).prompt("Name the rooms.");
    let other = delegate(other, "other", "decaf000", helper("rooms.py", rooms)).text();
    let other = other.replace("7d1c0000", "7d1c0002").replace("5e551011", "5e552022");
    sandbox.write("other.jsonl", other.replace("toolu_", "toolu_2"));

    sandbox
        .run(&[&["main.jsonl", "other.jsonl", "--out", "inn/review.md"], flags].concat())
        .exits(0);
    let cites = ITEMS.map(|(id, _)| format!("[{id}]")).join(" ");
    sandbox.run(&["declare", "inn/review.md", "--rejected", &format!("See {cites}")]).exits(0);
    sandbox
}

pub fn lose_logs(sandbox: &Sandbox) {
    for log in ["main.jsonl", "other.jsonl"] {
        std::fs::remove_file(sandbox.path(log)).unwrap();
    }
}

/// What stands from the element whose `id` ends so up to the next one that has an `id`.
#[track_caller]
fn element<'a>(page: &'a str, name: &str) -> &'a str {
    let start = regex::Regex::new(&format!(r#" id="\w+-{}""#, regex::escape(name))).unwrap();
    let rest = &page[start.find(page).unwrap_or_else(|| panic!("no {name} in {page}")).end()..];
    rest.split(" id=\"").next().unwrap()
}

/// Each run of added lines in the gutter, as its kind and its first line.
fn gutter(page: &str) -> Vec<String> {
    let runs =
        regex::regex!(r#"(?s)class="run (\w+)">.*?<span[^>]*>([^<]*)</span>.*?<code>(.*?)</code>"#);
    let run = |found: regex::Captures| {
        let code = regex::regex!("<[^>]*>").replace_all(&found[3], "");
        format!("{} {} {}", &found[1], &found[2], code.split_whitespace().next().unwrap())
    };
    let mut runs: Vec<_> = runs.captures_iter(page).map(run).collect();
    runs.sort();
    runs
}

#[test]
fn every_line_has_its_origin_from_the_logs_or_from_the_bundle_alone_in_both_languages() {
    for language in ["en", "zh"] {
        let sandbox = busy_project(&["--lang", language]);
        let with_logs = page(&sandbox, &["review.md"]);
        std::fs::rename(sandbox.path("other.jsonl"), sandbox.path("away")).unwrap();
        let with_one_log = page(&sandbox, &["review.md"]);
        std::fs::remove_file(sandbox.path("main.jsonl")).unwrap();
        for page in [with_logs, with_one_log, page(&sandbox, &["review.md"])] {
            assert_eq!(
                gutter(&page),
                [
                    "unexplained ? CHECKOUT_HOUR",
                    "unexplained ? TAX_PER_NIGHT",
                    "written A1.E1 def",
                    "written E1 def",
                    "written E3 return",
                    "written E4 def",
                    "written L2.A1.E1 ROOM_NAMES",
                ]
            );
            assert_has(&page, "? 2<span class=\"wide\"> unexplained lines");
            assert_links_lead_somewhere(&page);
        }
    }
}

#[test]
fn the_page_leads_with_the_glance_the_goal_and_the_tests_which_lead_to_their_runs() {
    let page = page(&busy_project(&[]), &["review.md"]);
    let parts = ["findings", "glance", "goal", "tests", "diff", "declaration", "commands"];
    let parts = parts.map(|name| format!("-{name}\""));
    let article = page.split_once("</nav>").unwrap().1;
    assert_in_order(article, &parts.each_ref().map(String::as_str));
    assert_in_order(
        element(&page, "tests"),
        &["red-green", "red run", "-C1\"", "green run", "-C2\""],
    );
    assert_has(&page, "<span class=k>return</span>");
}

#[test]
fn what_the_bundle_cut_opens_from_the_log_or_the_pack_and_is_redacted() {
    for (flags, is_packed) in [(&["--pack"][..], true), (&[], false)] {
        let sandbox = busy_project(flags);
        assert_lacks(&sandbox.read("inn/review.md"), "row 70 of");
        let with_logs = page(&sandbox, &["review.md"]);
        assert_in_order(
            element(&with_logs, "C3"),
            &["row 70 of", "GH_TOKEN=«redacted", "row 70 of"],
        );
        assert_lacks(&with_logs, &fake_token());
        assert_lacks(&with_logs, sandbox.root.file_name().unwrap().to_str().unwrap());
        lose_logs(&sandbox);
        let page = page(&sandbox, &["review.md"]);
        assert_eq!(element(&page, "C3").contains("row 70 of"), is_packed);
        assert_eq!(page.contains("No log or pack was at hand"), !is_packed);
    }
}

#[test]
fn a_very_long_item_is_cut_between_its_lines() {
    let sandbox = Sandbox::new();
    let rows: String = (10_000..30_000).map(|n| format!("row {n} failed\n")).collect();
    let log = Session::new().prompt("Go").run("./report", &rows, 1).save(&sandbox, "log.jsonl");
    sandbox.run(&[&log, "--out", "inn/review.md"]).exits(0);
    let page = page(&sandbox, &["review.md"]);
    let cut = regex::regex!(r"row (\d+) failed\n\[… (\d+) lines cut: .*\]\nrow (\d+) failed\n");
    let numbers = cut.captures(element(&page, "C1")).unwrap().extract().1;
    let [before, missing, after] = numbers.map(|it| it.parse::<u32>().unwrap());
    assert_eq!(before + missing + 1, after);
    assert!(before > 12_000 && after < 28_000);
}

#[test]
fn a_pack_that_is_not_the_bundles_is_named_and_not_shown() {
    let sandbox = busy_project(&["--pack"]);
    lose_logs(&sandbox);
    sandbox.write("inn/review.md.pack", "other");
    assert_has(&page(&sandbox, &["review.md"]), "is not this bundle");
}

#[test]
fn without_logs_an_edit_leads_to_its_files_diff_and_a_subagents_failure_to_its_output() {
    let sandbox = busy_project(&[]);
    lose_logs(&sandbox);
    sandbox.run(&["declare", "inn/review.md", "--focus", "[C99]"]).exits(0);
    let page = page(&sandbox, &["review.md"]);
    for (id, file) in [("E1", "test_stay"), ("E3", "stay"), ("E4", "tax"), ("A1.E1", "keys")] {
        assert_has(element(&page, id), &format!("\"><code>{file}.py</code></a>"));
    }
    assert_has(element(&page, "A1.C1"), "KeyError");
    assert!(regex::regex!(r##"<a class="bad" href="#\w+-A1.C1""##).is_match(&page));
    assert_has(element(&page, "C99"), "does not exist");
}

#[test]
fn a_run_of_edits_has_a_row_for_each_that_was_made() {
    let sandbox = Sandbox::new();
    let refusal = "The user doesn't want to proceed.";
    let edit = |session: Session, name| session.edit(name, "1", "2");
    let first = Session::new().prompt("Go").edit("test_a.py", "def test_a(): pass", "");
    let first = first.tool("Edit", json!({"file_path": "/b.py"}), refusal, json!("Error"));
    let first =
        first.tool("Edit", json!({"file_path": "/b.py"}), "String not found", json!("Error"));
    let log =
        ["c.py", "d.py", "e.py", "f.py"].into_iter().fold(first, edit).save(&sandbox, "log.jsonl");
    sandbox.run(&[&log, "--out", "inn/review.md"]).exits(0);
    std::fs::remove_file(log).unwrap();
    let page = page(&sandbox, &["review.md"]);
    for (id, words) in
        [("E1", "test_a.py"), ("E2", "the user refused"), ("E4", "c.py"), ("E5", "d.py")]
    {
        assert_has(element(&page, id), words);
    }
    assert_lacks(&page, "-E3\"");
}

#[test]
fn a_diff_that_the_budget_cut_is_whole_until_the_files_move_on() {
    let inn = Inn::new();
    let rates: String = (0..900).map(|n| format!("RATE_OF_DAY_{n} = {n}\n")).collect();
    inn.agent(1).prompt("List the rates").write("rates.py", &rates);
    inn.run(&["--budget", "2000", "--out", "review.md"]).exits(0);
    assert_lacks(&inn.read("review.md"), "DAY_450");
    let diff =
        || page(&inn.sandbox, &["review.md"]).split("Declaration <").next().unwrap().to_owned();
    let with_and_without_log = |check: &dyn Fn(&str)| {
        check(&diff());
        std::fs::rename(inn.sandbox.path(".claude"), inn.sandbox.path("away")).unwrap();
        check(&diff());
        std::fs::rename(inn.sandbox.path("away"), inn.sandbox.path(".claude")).unwrap();
    };
    with_and_without_log(&|diff| assert_has(diff, "DAY_450"));
    inn.write("rates.py", &format!("{rates}LATER = 1\n"));
    with_and_without_log(&|diff| assert!(diff.contains("lines cut") && !diff.contains("LATER")));
}

#[test]
fn a_commit_or_a_branch_is_shown_without_a_file_and_without_other_work() {
    let inn = Inn::new();
    let mut agent = inn.agent(1);
    agent
        .prompt("Add keys")
        .run("./plan", "OF_OTHER_WORK", 0)
        .write("keys.py", KEYS)
        .commit("Add keys");
    agent.prompt("Mend the nights").edit("stay.py", WRONG, RIGHT).commit("Count nights");
    let commit = page(&inn.sandbox, &["--commit", "HEAD"]);
    assert_in_order(&commit, &["<h1>Count nights", "Mend the nights"]);
    assert_eq!(gutter(&commit), ["written E2 return"]);
    for unwanted in ["OF_OTHER_WORK", "issue_key", "declared", "Declaration"] {
        assert_lacks(&commit, unwanted);
    }
    assert_links_lead_somewhere(&commit);
    let branch = page(&inn.sandbox, &["--base", "main"]);
    assert_eq!(gutter(&branch), ["written E1 def", "written E2 return"]);
    assert_eq!(inn.git(&["status", "--porcelain", "--ignored"]), "");
    assert!(!inn.sandbox.path(".local").exists());
    assert_has(&inn.run(&["view", "--commit", "nowhere"]).exits(2).stderr, "nowhere");
}

#[test]
fn a_bundle_from_elsewhere_does_not_draw_in_another_projects_log() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = project();
    let shop = sandbox.repo("shop", &[]);
    let log = Session::within(shop).prompt("Sell").run("cat prices", "OF_THE_SHOP", 0);
    sandbox.run(&[&log.save(&sandbox, "shop.jsonl"), "--out", "inn/shop.md"]).exits(0);
    assert_has(&page(&sandbox, &["shop.md"]), "OF_THE_SHOP");
    std::fs::set_permissions(sandbox.path("inn/shop.md"), PermissionsExt::from_mode(0o644))
        .unwrap();
    assert_lacks(&page(&sandbox, &["shop.md"]), "OF_THE_SHOP");
}

#[test]
fn an_accepted_finding_has_its_reason_and_a_recorded_verdict_stands_near_the_top() {
    let sandbox = project();
    let accept = "stale-verification=Only a comment changed [E2].";
    sandbox.run(&["declare", "inn/review.md", "--accept", accept]).exits(0);
    let stamp =
        r#"{"format":1,"verdict":"ship","reviewer":"codex","round":1,"findings":0,"code":[]}"#;
    let review =
        format!("\n## Recorded review\n<!-- casefile review: {stamp} -->\nIt was `ship`.\n");
    sandbox.write("inn/review.md", sandbox.read("inn/review.md") + &review);
    let page = page(&sandbox, &["review.md"]);
    let accepted = ["accepts stale-verification", "Only a comment changed <a class=\"cite\""];
    assert_in_order(element(&page, "findings"), &accepted);
    assert_in_order(&page, &["1 accepted", "outdated verdict", "It was <code>ship", "<h2>Goal"]);
    assert_has(&page, "<h3>accepted findings</h3>");
}
