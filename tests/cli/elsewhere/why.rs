//! `casefile why`, from committed bundles.

use super::*;

#[test]
fn after_a_squash_each_line_has_its_own_prompt_and_a_persons_line_has_none() {
    for language in ["en", "zh"] {
        let inn = Inn::new();
        let mut agent = worked(&inn);
        agent.say("1. A city tax. 2. A discount. Which do you want?").prompt("do 1");
        agent.say("It goes by the night.").edit("stay.py", RIGHT, &format!("{RIGHT}\n\n\n{TAX}"));
        inn.write("stay.py", &(inn.read("stay.py") + "LATE_CHECKOUT_HOUR = 13\n"));
        file(&inn, &["--lang", language]);
        inn.git(&["checkout", "-q", "main"]);
        inn.write("stay.py", &format!("import datetime\n\n\n{STAY}"));
        inn.commit("Shift every line");
        inn.git(&["merge", "-q", "--squash", "work"]);
        inn.commit("Squashed");
        inn.git(&["branch", "-qD", "work"]);
        inn.git(&["rm", "-q", BUNDLE]);
        inn.commit("Tidy up");
        leave(&inn);

        let said = there(&inn, &["why", "stay.py:5"]).exits(0).stdout;
        let wanted = ["Squashed", "E2, says reviews/work.md", "Bills are", "is inclusive", REASON];
        assert!(wanted.map(|it| said.find(it).expect(&said)).is_sorted(), "{said}");
        assert_lacks(&said, "do 1");
        let said = there(&inn, &["why", "stay.py:8-9"]).exits(0).stdout;
        let wanted = ["stay.py:8-9", "E3", "A city tax", "do 1", "by the night", REASON];
        assert!(wanted.map(|it| said.find(it).expect(&said)).is_sorted(), "{said}");
        assert_has(&there(&inn, &["why", "stay.py:11"]).exits(1).stdout, "No log explained this");
        for place in ["stay.py:1", "keys.py:2"] {
            assert_lacks(&there(&inn, &["why", place]).exits(1).stdout, BUNDLE);
        }
    }
}

#[test]
fn a_later_commits_bundle_counts_only_for_the_work_that_it_records() {
    let inn = Inn::new();
    let line = "    log.info('a guest has arrived')\n";
    inn.write("desk.py", &format!("def arrive():\n{line}"));
    inn.commit("By hand");
    let mut agent = inn.agent(1);
    agent.prompt("Greet those who return").edit(
        "desk.py",
        line,
        &format!("{line}def again():\n{line}"),
    );
    agent.commit("Greet again");
    inn.run(&["--out", BUNDLE]).exits(0);
    inn.commit("File the bundle");
    leave(&inn);
    assert_has(&there(&inn, &["why", "desk.py:3-4"]).exits(0).stdout, "Greet those who return");
    assert_lacks(&there(&inn, &["why", "desk.py:2"]).exits(1).stdout, "Greet");
}

#[test]
fn a_line_that_the_page_had_no_room_for_is_known_by_the_fingerprint() {
    let inn = Inn::new();
    let rates: String = (0..3000).map(|n| format!("RATE_OF_ROOM_{n} = {n}\n")).collect();
    inn.agent(1).prompt("List the rates").write("rates.py", &rates);
    file(&inn, &[]);
    assert_lacks(&inn.read(BUNDLE), "RATE_OF_ROOM_1999 ");
    leave(&inn);
    assert_has(&there(&inn, &["why", "rates.py:2000"]).exits(0).stdout, "List the rates");
}

#[test]
fn a_prompt_typed_mid_turn_comes_with_the_one_that_began_the_turn() {
    for language in ["en", "zh"] {
        let inn = Inn::new();
        let mut agent = worked(&inn);
        agent.say("1. A city tax. 2. A discount. Which do you want?").prompt("do 1");
        agent.run("ls", "stay.py", 0).interject("Keep it short").run("ls", "stay.py", 0);
        agent.interject("By the night").write("tax.py", TAX).interject("Too late to count");
        file(&inn, &["--lang", language]);
        let from_the_log = inn.run(&["why", "tax.py:1"]);
        leave(&inn);
        for said in [from_the_log, there(&inn, &["why", "tax.py:1"])].map(|it| it.exits(0).stdout) {
            let wanted = ["A city tax", "do 1", "Keep it short", "By the night"];
            assert!(wanted.map(|it| said.find(it).expect(&said)).is_sorted(), "{said}");
            assert_lacks(&said, "Bills are");
            assert_lacks(&said, "Too late");
        }
    }
}
