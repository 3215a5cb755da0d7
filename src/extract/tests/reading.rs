//! What a trace holds that no page shows as such.

use rayon::prelude::*;

use super::*;
use crate::trace::{Edit, Texts};

const INN: &str = "/home/dev/inn";

/// Each edit as its id and its changed lines.
fn changes(log: &Log) -> Vec<String> {
    let home = Home::new();
    let sessions = home.open(&[log]);
    let change = |edit: &Edit| {
        let hunks = sessions.read(&edit.hunks);
        let lines: Vec<_> = hunks.lines().filter(|line| line.starts_with(['+', '-'])).collect();
        format!("{} {}", edit.step.id, lines.join(" | "))
    };
    sessions.trace.edits.iter().map(change).collect()
}

fn plans(log: &Log) -> Vec<String> {
    let home = Home::new();
    let sessions = home.open(&[log]);
    let plans = sessions.trace.plans.iter();
    plans.map(|it| format!("{} {} {}", it.step.id, it.is_prompt, sessions.read(&it.text))).collect()
}

#[test]
fn only_an_approved_plan_is_kept_and_it_takes_no_other_items_id() {
    let propose = |log: Log, plan| log.tool("ExitPlanMode", json!({"plan": plan}), "Approved");
    let mut log = propose(Log::claude(INN, 0).prompt("Plan"), "Refused");
    log.records[2]["message"]["content"][0] = json!({
        "type": "tool_result", "tool_use_id": "call1", "is_error": true, "content": "The user doesn't want to proceed",
    });
    let log = propose(propose(log, "First"), "Second")
        .with(json!({"toolUseResult": {"plan": "# Edited"}}))
        .prompt("Go");
    assert_eq!(plans(&log), ["G1 false First", "G2 false # Edited"]);
    assert_eq!(story(&Home::new().open(&[&log])), "P1 X1 P2");
}

#[test]
fn a_plan_that_starts_a_session_is_kept_without_the_clients_words() {
    let text = "Implement the following plan:\n\n# Rates\n\nIf you need specific details from before exiting plan mode, look";
    let old = Log::claude(INN, 0).prompt(text);
    assert_eq!(plans(&old), ["G1 true # Rates"]);
    assert_eq!(
        plans(&old.with(json!({"origin": {"kind": "auto-continuation"}}))),
        ["G1 false # Rates"]
    );

    let proposal = json!({"type": "item_completed", "item": {"type": "Plan", "text": "# Rooms"}});
    let codex =
        Log::codex(INN, 0, json!({})).payload("event_msg", proposal).prompt("Implement the plan.");
    assert_eq!(
        plans(&codex.prompt("PLEASE IMPLEMENT THIS PLAN:\n# Rates")),
        ["G1 false # Rooms", "G2 true # Rates"]
    );
}

#[test]
fn a_command_ends_with_the_record_that_tells_its_outcome() {
    let notice = "<task-notification><task-id>b1</task-id><summary>done (exit code 0)</summary>";
    let background =
        |log: Log, id| log.run("make", &format!("Command running in background with ID: {id}."));
    let claude =
        background(background(Log::claude(INN, 0).run("ls", ""), "b1"), "b2").at(12).prompt(notice);
    let codex = Log::codex(INN, 20, json!({}))
        .tool(
            "exec_command",
            json!({"cmd": "make"}),
            "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n",
        )
        .tool(
            "write_stdin",
            json!({"session_id": 7}),
            "Chunk ID: 2\nProcess exited with code 0\nOutput:\n",
        );
    let sessions = Home::new().open(&[&claude, &codex]);
    let minutes =
        sessions.trace.commands.iter().map(|it| it.ended.map(|end| (end - it.step.time) / 60_000));
    assert_eq!(minutes.collect::<Vec<_>>(), [Some(1), Some(10), None, Some(3)]);
}

#[test]
fn a_source_has_the_id_and_the_repository_that_its_log_records() {
    let home = Home::new();
    let git = json!({"branch": "rates", "repository_url": "git@example.com:dev/inn", "commit_hash": "abc1234"});
    let claude = Log::claude(INN, 0)
        .prompt("Go")
        .with(json!({"sessionId": "c1", "gitBranch": "main"}))
        .prompt("On")
        .with(json!({"gitBranch": "rooms"}));
    let described = [claude, Log::codex(INN, 0, json!({"id": "t1", "git": git}))].map(|log| {
        let source = Sessions::of_log(&home.keep("any", &log).path, &ScanOptions::default())
            .unwrap()
            .trace
            .source;
        [Some(source.id), source.git.branch, source.git.remote, source.git.commit]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    });
    assert_eq!(described, ["c1 rooms", "t1 rates git@example.com:dev/inn abc1234"]);
}

#[test]
fn a_rewrite_adds_only_the_lines_that_the_session_had_not_seen_there() {
    let log = Log::claude(INN, 0)
        .tool("Read", json!({"file_path": "a.py"}), "     1→by a person\n     2→}")
        .tool("Write", json!({"file_path": "a.py", "content": "by a person\n}\nnew\n}"}), "Updated")
        .run("cat > a.py <<'E'\nby a person\nnew\nnewer\nE", "")
        .run("echo new >> a.py; echo new > b.py", "")
        .run("rm a.py; printf 'newer\\n' > a.py", "");
    assert_eq!(
        changes(&log),
        ["E1 +new | +}", "C1 +newer", "C2 +new", "C2 +new", "C3 ", "C3 +newer"]
    );
}

#[test]
fn a_replacement_within_a_line_gives_the_whole_line_where_that_was_seen() {
    let replace = |old, new| json!({"file_path": "a.py", "old_string": old, "new_string": new});
    let log = Log::claude(INN, 0)
        .tool("Read", json!({"file_path": "a.py"}), "1\ta = rate + rate\n2\tb = 2\n3\tc = rate")
        .tool("Edit", replace("rate", "fee"), "Updated")
        .tool("MultiEdit", json!({"file_path": "a.py", "edits": [replace("2\nc", "3\nc"), replace("unseen", "x")]}), "Updated");
    assert_eq!(
        changes(&log),
        [
            "E1 -a = rate + rate | +a = fee + fee | -c = rate | +c = fee",
            "E2 -b = 2 | +b = 3 | -unseen | +x"
        ]
    );
}

#[test]
fn a_line_that_was_seen_in_a_diff_is_completed_without_its_sign() {
    let replace = json!({"file_path": "a.py", "old_string": "rate", "new_string": "fee"});
    let log = Log::claude(INN, 0)
        .run("git diff -- a.py", "@@ -1 +1 @@\n-a = 2 * rate\n+a = 3 * rate")
        .tool("Edit", replace, "Updated");
    assert_eq!(changes(&log), ["E1 -a = 3 * rate | +a = 3 * fee"]);
}

#[test]
fn a_notebooks_lines_are_spelt_as_in_its_file() {
    let edit = |log: Log| {
        log.tool(
            "NotebookEdit",
            json!({"notebook_path": "a.ipynb", "new_source": "a\nb"}),
            "Updated",
        )
    };
    let detail = json!({"notebook_path": "a.ipynb", "original_file": "{\n old\n}", "updated_file": "{\n new\n}"});
    let log = edit(edit(Log::claude(INN, 0))).with(json!({"toolUseResult": detail}));
    assert_eq!(changes(&log), [r#"E1 +   "source": "a\nb""#, "E2 - old | + new"]);
}

#[test]
fn a_subagent_without_a_log_is_read_from_its_parents_copies_and_numbered_last() {
    let relay = |parent: Log, agent: &str, work: &Log| {
        let copy = |inner| json!({"type": "progress", "data": {"type": "agent_progress", "agentId": agent, "message": inner}});
        let relayed = work
            .records
            .iter()
            .fold(parent, |log, inner| log.record(copy(inner)).record(copy(inner)));
        relayed.tool("Task", json!({}), "Done").with(json!({"toolUseResult": {"agentId": agent}}))
    };
    let [lost, logged] = [(100, "lost.py"), (200, "logged.py")].map(|(minute, name)| {
        Log::claude(INN, minute).prompt("Brief").create(name, "a").run("ls", "")
    });
    let home = Home::new();
    home.keep("s1/subagents/agent-logged", &logged);
    let sessions = home.open(&[&relay(
        relay(Log::claude(INN, 0).prompt("Go"), "lost", &lost),
        "logged",
        &logged,
    )]);
    assert_eq!(story(&sessions), "P1 A2.E1 A2.C1 A1.E1 A1.C1");
    assert_eq!(sessions.read(&sessions.trace.edits[0].hunks), "@@\n+a\n");
    assert!(sessions.trace.source.gaps.is_empty());
}

#[test]
fn a_patch_keeps_every_hunk_of_a_file_that_it_names_twice_or_moves() {
    let patch = |body: &str| format!("*** Begin Patch\n{body}\n*** End Patch");
    let twice = patch("*** Update File: a.py\n@@\n+first\n*** Update File: a.py\n@@\n+second");
    let event = |line: &str| {
        let change = json!({"type": "update", "unified_diff": format!("@@ -1 +1 @@\n+{line}\n")});
        json!({"type": "patch_apply_end", "call_id": "exec-1", "success": true, "changes": {format!("{INN}/a.py"): change}})
    };
    let script = format!(
        "tools.apply_patch({}); tools.apply_patch({})",
        json!(twice),
        json!(patch("*** Update File: a.py\n@@\n+third"))
    );
    let moved =
        patch("*** Update File: a.py\n*** Move to: b.py\n@@\n+fourth\n*** End of File\n@@\n+fifth");
    let log = Log::codex(INN, 0, json!({}))
        .payload(
            "response_item",
            json!({"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": script}),
        )
        .payload("event_msg", event("second"))
        .payload("event_msg", event("third"))
        .tool("apply_patch", json!(moved), "Success. Updated the following files:\nM b.py");
    assert_eq!(
        changes(&log),
        ["E1 +first", "E1 +second", "E2 +third", "E3 ", "E3 +fourth | +fifth"]
    );
}

/// The words of a log's texts that stand so in their records. Each must lead to its text.
fn words_that_find_their_texts(path: &Path) -> Vec<String> {
    let sessions = Sessions::of_log(path, &ScanOptions::default()).unwrap();
    let (log, mut tried) = (fs::read_to_string(path).unwrap(), Vec::new());
    for (text, _) in sessions.trace.texts().collect::<Vec<_>>() {
        let Some([quote]) = text.quotes() else { continue };
        let record = &log[quote.offset as usize..][..quote.length as usize];
        let read = sessions.read(text);
        for word in read.split_whitespace().filter(|it| it.len() >= 8 && record.contains(it)) {
            let mentions = sessions.mentions(&[word], vec![quote], &|_| false);
            assert!(mentions.point_to(text), "{}: {word}", path.display());
            tried.push(word.to_owned());
        }
    }
    tried
}

#[test]
fn a_text_is_found_by_each_word_that_it_has_from_its_record() {
    let tried = ["claude.jsonl", "demo.jsonl", "codex.jsonl", "pi.jsonl"].map(|name| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(name);
        words_that_find_their_texts(&path).len()
    });
    assert!(tried.iter().all(|&words| words > 10), "{tried:?}");
    assert!(tried[..3].iter().sum::<usize>() > 50, "{tried:?}");
}

#[test]
fn a_text_is_found_in_whichever_members_of_its_record_it_lies() {
    let (home, apart) = (Home::new(), " ".repeat(40));
    let (text, image) =
        (|it| json!({"type": "text", "text": it}), json!({"type": "image", "data": apart}));
    let failed = |log: Log, message: &str| {
        let mut log = log.run("make", message);
        log.records.last_mut().unwrap()["message"]["content"][0]["is_error"] = json!(true);
        log
    };
    let prompt = json!({"content": [text("in-first"), image, text("in-second")]});
    let answers = json!({"answers": {"in-question": "in-answer"}, "_": apart,
        "annotations": {"in-question": {"notes": "in-a-note"}}});
    let log = (Log::claude(INN, 0).record(json!({"type": "user", "message": prompt})))
        .run("make", "in-content")
        .run("make", "A copy")
        .with(json!({"toolUseResult": {"stderr": "in-stderr", "_": apart, "stdout": "in-stdout"}}))
        .tool("AskUserQuestion", json!({}), "Answered")
        .with(json!({"toolUseResult": answers}));
    let log = failed(failed(log, "Exit code 2\nin-failure"), "The user doesn't want to")
        .with(json!({"_": apart, "userFeedback": "in-feedback"}));
    let mut found = words_that_find_their_texts(&home.keep("s1", &log).path);
    found.sort();
    assert_eq!(
        found.join(" "),
        "in-a-note in-answer in-content in-failure in-feedback in-first in-question in-second \
         in-stderr in-stdout"
    );
}
