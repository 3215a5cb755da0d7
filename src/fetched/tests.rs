use proptest::prelude::*;
use serde_json::json;

use super::*;

/// Each comment as `author|place|body`.
fn read(output: impl ToString) -> Vec<String> {
    let line = |Comment { author, place, body }| {
        format!("{}|{}|{body}", author.unwrap_or_default(), place.unwrap_or_default())
    };
    comments(&output.to_string()).into_iter().map(line).collect()
}

fn review() -> serde_json::Value {
    json!([
        {"id": 7, "diff_hunk": "@@ -1 +1 @@\n+{\"body\": \"x\"}", "path": "cart.py",
         "user": {"login": "lint-bot[bot]", "id": 1}, "body": "Count the quantity.", "line": 2},
        {"id": 8, "path": "tax.py", "user": {"login": "reviewer"}, "body": "Round \"half\" up 🙂",
         "line": null, "original_line": 14},
    ])
}

const REVIEW: [&str; 2] =
    ["lint-bot[bot]|cart.py:2|Count the quantity.", "reviewer|tax.py:14|Round \"half\" up 🙂"];

#[test]
fn a_prompt_points_elsewhere_or_speaks_for_itself() {
    for prompt in [
        "Address PR feedback",
        "fix issue 123",
        "look into https://github.com/dev/shop/discussions/9",
        "what about dev/shop#41?",
        "implement SHOP-12",
        "more review comments",
        "/github-pr-review",
    ] {
        assert!(points_elsewhere(prompt), "{prompt}");
    }
    let plan = format!("Fix issue 123 so: {}", "then the next step. ".repeat(50));
    for prompt in ["make a pr", "drop that comment", "do #2", "use SHA-256", "fix the price", &plan]
    {
        assert!(!points_elsewhere(prompt), "{prompt}");
    }
}

#[test]
fn calls_that_post_fetch_nothing() {
    for (fetches, other) in [
        (
            "gh api repos/dev/shop/pulls/1/comments",
            "gh api repos/dev/shop/issues/1/comments -f body=Ok",
        ),
        (
            "gh api graphql -f query='{ reviewThreads }'",
            "gh api graphql -f query='mutation { comment }'",
        ),
        ("gh pr view 1 --comments", "gh pr comment 1 --body Done"),
        ("glab issue view 4", "gh api repos/dev/shop/releases"),
        ("python3 scripts/fetch_comments.py", "cat comments.py"),
        ("mcp__github__pull_request_read", "mcp__github__add_issue_comment"),
    ] {
        assert!(may_fetch(fetches), "{fetches}");
        assert!(!may_fetch(other), "{other}");
    }
}

#[test]
fn json_is_read_however_it_is_printed() {
    let review = review();
    assert_eq!(read(&review), REVIEW);
    assert_eq!(read(format!("On branch main\n{review:#}\nok")), REVIEW);
    assert_eq!(read(format!("{}\r\n{}\r\n{review}", review[0], review[1])), REVIEW);
    assert_eq!(read(json!({"exit_code": 0, "output": review.to_string()})), REVIEW);
}

#[test]
fn a_cut_keeps_what_is_whole_and_the_start_of_a_body() {
    let review = review().to_string();
    for output in [json!({"output": review}).to_string(), review] {
        let cut = output.replace(" quantity.", "…90 tokens truncated…");
        assert_eq!(read(cut), ["lint-bot[bot]|cart.py|Count the […]", REVIEW[1]]);
    }
    assert_eq!(read(r#"{"body":"Smile \ud83d\ude"#), ["||Smile […]"]);
    assert_eq!(read("---\na.rs:3\nWhy is\n...\n</persisted-output>"), ["|a.rs:3|Why is […]"]);
    // What follows a cut belongs to another comment.
    assert_eq!(read(r#"{"user":"bot","pa…9 tokens truncated…x","body":"Why?"}"#), ["||Why?"]);
}

#[test]
fn settled_threads_are_left_out() {
    let thread = |body, is_resolved| {
        let comment = json!({"author": {"login": "reviewer"}, "body": body});
        json!({"comments": {"nodes": [comment]}, "path": "a.rs", "line": 3, "isResolved": is_resolved})
    };
    let threads = json!({"nodes": [thread("Count the quantity.", true), thread("Why?", false)]});
    assert_eq!(read(&threads), ["reviewer|a.rs:3|Why?"]);
    let answer = r#"{"id":9,"in_reply_to_id":7,"body":"Fixed in `1a2b3c4`."}"#;
    assert_eq!(read(format!("{}{answer}", review())), [REVIEW[1]]);
    let resolved = thread("Count the quantity.", true).to_string();
    assert_eq!(comments_of_all([r#"{"body":"Count the quantity."}"#, &resolved]), []);
}

#[test]
fn an_issue_leads_its_comments_and_a_pull_request_gives_only_those() {
    let comments = json!([{"author": {"login": "owner"}, "body": "Agreed."}]);
    let mut issue = json!({"comments": comments, "body": "It is 0.", "title": "Wrong total"});
    assert_eq!(read(&issue), ["||Wrong total\n\nIt is 0.", "owner||Agreed."]);
    issue["headRefName"] = json!("totals");
    assert_eq!(read(&issue), ["owner||Agreed."]);
    assert_eq!(
        read(json!({"iid": 4, "title": "Tax", "description": "Add it."})),
        ["||Tax\n\nAdd it."]
    );
    let note = json!({"body": "Why?", "position": {"new_path": "a.rs", "new_line": 3}});
    assert_eq!(read(note), ["|a.rs:3|Why?"]);
}

#[test]
fn plain_text_is_read_only_in_known_forms() {
    let output = "title:\tWrong total\nauthor:\tbuyer\nlabels:\t\n--\nIt is 0.\n\
                  author:\towner\nstatus:\tnone\n--\nAgreed.\n--\n";
    assert_eq!(read(output), ["buyer||Wrong total\n\nIt is 0.", "owner||Agreed."]);
    let listed =
        "---\n**a.rs:3**\nWhy?\n\n---\nFile: b.rs:4\nAuthor: owner\nBody: No.\n---\nb.rs:4: x\ny";
    assert_eq!(read(listed), ["|a.rs:3|Why?", "owner|b.rs:4|No."]);
    assert_eq!(comments("gh: Not Found (HTTP 404)\n--\nbody: none"), []);
}

#[test]
fn boilerplate_goes_and_code_stays() {
    let body = "<a href=\"#\"><img alt=\"P1\"></a> ![high](https://a.test/b.svg) Keep `<p>` in Vec<u8>.\n\n\
                <!-- id: 4 -->\n<details><summary>🤖 For agents</summary><details>a</details>b</details>\n\n\
                See [the guide](https://a.test).\n<details><summary>My log</summary>\nexit 3</details>\n\
                <sup>Reviewed by a bot</sup>";
    assert_eq!(
        read(json!({"body": body})),
        ["||Keep `<p>` in Vec<u8>.\n\nSee the guide.\nMy log\nexit 3"]
    );
    let notices = json!([
        {"user": "codecov[bot]", "body": "Coverage is 91%."},
        {"body": "## Pull request overview\n\nAdds totals."},
        {"body": "**Actionable comments posted: 1**\n<!-- status -->"},
        {"tag_name": "v1", "body": "Adds totals."},
    ]);
    assert_eq!(comments(&notices.to_string()), []);
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn no_cut_gives_words_to_another_author(from in 0..330_usize, length in 0..200_usize) {
        let whole = review().to_string();
        let (from, to) = (whole.floor_char_boundary(from), whole.floor_char_boundary(from + length));
        let written = comments(&whole);
        for found in comments(&format!("{}…5 tokens truncated…{}", &whole[..from], &whole[to..])) {
            let start = found.body.trim_end_matches(CUT);
            let source = written.iter().find(|it| it.body.starts_with(start));
            prop_assert!(source.is_some_and(|it| found.author.is_none() || found.author == it.author));
        }
    }
}
