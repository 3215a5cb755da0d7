//! Which sessions are a project's, and which of them hold a diff's lines.

use super::*;
use crate::extract::session::PARSED;
use crate::extract::{Candidate, Project, Tie};

const LINE: &str = r#"    total = rate_of("suite", nights) * 3"#;
const COMMIT: &str = "abc1234";

/// `inn`, with the worktree `inn-fix`, a nested repository, a link to it and a neighbour.
fn project(home: &Home) -> Project {
    for file in ["inn/.git", "inn/api/rates.py", "inn/vendor/.git", "inn-fix/.git", "other/.git"] {
        home.write(file, "");
    }
    std::os::unix::fs::symlink(home.root.join("inn"), home.root.join("link")).unwrap();
    Project {
        roots: vec![home.root.join("inn"), home.root.join("inn-fix")],
        remotes: vec!["git@example.com:dev/inn.git".into()],
        root_of: |folder| {
            folder.ancestors().find(|it| it.join(".git").exists()).map(Path::to_owned)
        },
        known_commits: Box::new(|hashes| {
            hashes.iter().filter(|it| *it == COMMIT).cloned().collect()
        }),
    }
}

fn candidates(home: &Home, project: &Project) -> Vec<Candidate> {
    let mut candidates = home.stores().sessions(None).sessions;
    project.sort_out(&mut candidates);
    candidates
}

fn name(address: &Address) -> &str {
    address.id.trim_end_matches('0')
}

fn holders(home: &Home, project: &Project, line: &str) -> Vec<String> {
    let search = project.search(&candidates(home, project), &[line, "}"], &[]);
    let mut names: Vec<_> = search.matches.iter().map(|it| name(&it.address).to_owned()).collect();
    names.sort();
    names
}

#[test]
fn a_session_is_tied_by_its_folders_its_remote_or_its_commit() {
    let home = Home::new();
    let project = project(&home);
    let started = |folder| Log::claude(&home.path(folder), 0).prompt("Go");
    let with_git = |folder, git| Log::codex(&home.path(folder), 0, json!({"git": git}));
    for (log, tie) in [
        (started("inn/api"), Tie::Checkout),
        (started("link/api"), Tie::Checkout),
        (started("inn/deleted"), Tie::Checkout),
        (Log { cwd: home.path("inn"), ..started("other") }.prompt("On"), Tie::Checkout),
        (started("inn-fix"), Tie::Worktree),
        (started("inn/.claude/worktrees/gone"), Tie::Worktree),
        (with_git("gone", json!({"repository_url": "https://Example.com/dev/inn"})), Tie::Worktree),
        (with_git("gone", json!({"commit_hash": COMMIT})), Tie::Worktree),
        (
            with_git(
                "gone",
                json!({"commit_hash": "def5678", "repository_url": "https://example.com/dev/spa"}),
            ),
            Tie::Unknown,
        ),
        (with_git("other", json!({"commit_hash": COMMIT})), Tie::Unknown),
        (started("inn/vendor"), Tie::Unknown),
    ] {
        let path = home.keep("one", &log).path;
        assert_eq!(candidates(&home, &project)[0].tie, tie, "{}", log.records[0]);
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn the_search_finds_each_spelling_and_parses_no_session_without_a_match() {
    let home = Home::new();
    let project = project(&home);
    let (claude, codex) = (
        Log::claude(&home.path("inn"), 0).prompt("Go"),
        Log::codex(&home.path("inn"), 0, json!({})),
    );
    let patch = json!({"structuredPatch": [{"lines": [format!("+{LINE}")]}]});
    home.keep(
        "formatted",
        &claude.clone().create("a.py", "total = rate_of(\n\t'suite',\n\tnights,\n)*3"),
    );
    home.keep(
        "partial",
        &claude
            .clone()
            .tool("Edit", json!({"new_string": "3"}), "")
            .with(json!({"toolUseResult": patch})),
    );
    home.keep("heredoc", &codex.clone().run(&format!("cat > a.py <<'E'\n{LINE}\nE"), ""));
    home.keep(
        "script",
        &codex.clone().tool("exec", json!(format!("tools.apply_patch({})", json!(LINE))), ""),
    );
    let packed = home.keep("packed", &codex.create("a.py", LINE)).path;
    fs::write(
        packed.with_extension("jsonl.zst"),
        zstd::encode_all(&*fs::read(&packed).unwrap(), 1).unwrap(),
    )
    .unwrap();
    fs::remove_file(packed).unwrap();
    home.keep("reader", &claude.clone().prompt(LINE).run("cat a.py", LINE));
    home.keep("retouched", &claude.create("a.py", &LINE.replace('3', "4")));
    home.keep("idle", &Log::claude(&home.path("other"), 0).create("../inn/b.py", "other = 1"));

    assert_eq!(
        holders(&home, &project, LINE),
        ["formatted", "heredoc", "packed", "partial", "script"]
    );
    let by_name = project.search(&candidates(&home, &project), &[], &["a.py"]).matches;
    assert!(by_name.iter().any(|it| name(&it.address) == "retouched" && !it.holds_line));
    let parsed = || PARSED.lock().unwrap().iter().filter(|it| it.starts_with(&home.root)).count();
    assert_eq!(parsed(), 0);
    home.keep(
        "visitor",
        &Log::claude(&home.path("other"), 0).create("../inn/b.py", "a_visitors_line = 1"),
    );
    assert_eq!(
        (holders(&home, &project, "a_visitors_line = 1"), parsed()),
        (vec!["visitor".into()], 1)
    );
}

#[test]
fn a_subagents_line_is_its_sessions() {
    let home = Home::new();
    let (project, inn) = (project(&home), home.path("inn"));
    let subagent = Log::claude(&inn, 5)
        .prompt("Brief")
        .with(json!({"isSidechain": true, "sessionId": "old"}))
        .create("a.py", LINE);
    for id in ["old", "new", "none"] {
        home.keep(id, &Log::claude(&inn, 0).prompt("Go"));
    }
    home.keep("agent-a1", &subagent);
    home.keep("new/subagents/agent-a2", &subagent);
    let child_of = |parent| json!({"source": {"subagent": {"thread_spawn": {"parent_thread_id": thread(parent)}}}});
    home.keep("root", &Log::codex(&inn, 0, json!({})));
    home.keep("child", &Log::codex(&inn, 0, child_of("root")));
    home.keep("grandchild", &Log::codex(&inn, 0, child_of("child")).create("a.py", LINE));
    assert_eq!(holders(&home, &project, LINE), ["new", "old", "root"]);
}

#[test]
fn a_thread_that_was_undone_is_one_session() {
    let home = Home::new();
    let (project, inn) = (project(&home), home.path("inn"));
    let current = home.keep("undone", &Log::codex(&inn, 9, json!({}))).path;
    let renamed = current.to_str().unwrap().replace(".jsonl", "_later.jsonl");
    fs::rename(current, &renamed).unwrap();
    home.keep("undone", &Log::codex(&inn, 0, json!({})).create("a.py", LINE));
    let matches = project.search(&candidates(&home, &project), &[LINE], &[]).matches;
    assert_eq!(
        matches.iter().map(|it| &it.address.path).collect::<Vec<_>>(),
        [Path::new(&renamed)]
    );
}

#[test]
fn equal_lines_alone_bring_in_no_session_from_elsewhere() {
    let home = Home::new();
    let project = project(&home);
    let wrote = |folder| Log::claude(&home.path(folder), 0).create("a.py", LINE);
    home.keep("neighbour", &wrote("other").run("git commit -m A", &format!("[main {COMMIT}] A")));
    home.keep("lost", &wrote("gone").run("git commit -m A", "[main def5678] A"));
    home.keep("moved", &wrote("gone").run("git commit -m A", &format!("[main {COMMIT}] A")));
    home.keep("pushed", &wrote("gone").run("git push", "To example.com:dev/inn.git"));
    home.keep("above", &Log::codex(&home.path(""), 0, json!({})).create("inn/a.py", LINE));
    assert_eq!(holders(&home, &project, LINE), ["above", "moved", "pushed"]);
}

#[test]
fn an_unreadable_log_is_named_and_passed_over() {
    let home = Home::new();
    let project = project(&home);
    let log = Log::claude(&home.path("inn"), 0).create("a.py", LINE);
    let (_, vanishing) = (home.keep("sound", &log), home.keep("vanishing", &log));
    home.write("codex/sessions/broken.jsonl.zst", b"\x28\xb5\x2f\xfd and then no more zstd");
    assert!(home.stores().sessions(None).unreadable[0].to_string().contains("broken.jsonl.zst"));
    let candidates = candidates(&home, &project);
    fs::remove_file(vanishing.path).unwrap();
    let search = project.search(&candidates, &[LINE], &[]);
    assert_eq!(search.matches.iter().map(|it| name(&it.address)).collect::<Vec<_>>(), ["sound"]);
    assert!(search.unreadable[0].to_string().contains("vanishing.jsonl"));
}

#[test]
fn the_newest_session_that_changed_a_worktree_is_found() {
    let home = Home::new();
    let project = project(&home);
    let started = |folder, minute| Log::claude(&home.path(folder), minute).prompt("Go");
    home.keep("older", &started("inn", 0).create("a.py", "a"));
    home.keep("visitor", &started("other", 10).create("../inn/a.py", "a").run("ls ../inn", ""));
    home.keep("fix", &started("inn-fix", 20).create("a.py", "a"));
    home.keep("removed", &started("inn/.claude/worktrees/gone", 30).create("a.py", "a"));
    home.keep("chat", &started("inn", 40).run("ls", ""));
    home.keep("neighbour", &started("other", 50).create("a.py", "a").run("ls ../inn", ""));
    let candidates = candidates(&home, &project);
    let newest = [Some(&*project.roots[0]), Some(&*project.roots[1]), None].map(|root| {
        project
            .first_that_changed(&candidates, root, &ScanOptions::default())
            .unwrap()
            .trace
            .source
            .id
    });
    assert_eq!(newest, ["visitor", "fix", "removed"]);
}

#[test]
fn paths_are_brought_home_from_links_worktrees_and_a_moved_folder() {
    let home = Home::new();
    let project = project(&home);
    for (start, file, wanted) in [
        ("link/api", "rates.py", "inn/api/rates.py"),
        ("inn-fix", "new/a.py", "inn/new/a.py"),
        ("inn/.claude/worktrees/gone", "new/a.py", "inn/new/a.py"),
        ("inn", ".claude/worktrees/gone/api/rates.py", "inn/api/rates.py"),
        ("inn/trial", "api/rates.py", "inn/api/rates.py"),
        ("old/inn/api", "rates.py", "inn/api/rates.py"),
        ("old/inn", "new/a.py", "inn/new/a.py"),
        ("inn", "deleted/api/rates.py", "inn/deleted/api/rates.py"),
        ("inn", "api/worktree/list.py", "inn/api/worktree/list.py"),
        ("inn", "../scratch/api/rates.py", "scratch/api/rates.py"),
        ("inn", "vendor/a.py", "inn/vendor/a.py"),
    ] {
        let mut sessions = home.open(&[&Log::claude(&home.path(start), 0).create(file, "a")]);
        project.bring_home(&mut sessions, 0);
        assert_eq!(edited(&sessions), [home.path(wanted)], "{file} from {start}");
    }
}

#[test]
fn sessions_are_found_by_a_prefix_and_reviewers_are_marked() {
    let home = Home::new();
    let claude = |mode, entry| {
        Log::claude("/inn", 0)
            .prompt("Go")
            .with(json!({"permissionMode": mode, "entrypoint": entry}))
    };
    let codex = |source, policy| {
        Log::codex("/inn", 5, json!({"source": source}))
            .payload("turn_context", json!({"sandbox_policy": {"type": policy}}))
    };
    home.keep("ab1", &claude("dontAsk", "sdk-cli"));
    home.keep("ab2", &claude("default", "sdk-cli"));
    home.keep("ab3", &codex("exec", "read-only"));
    home.keep("ab4", &codex("cli", "read-only"));
    home.keep("b5", &codex("exec", "workspace-write"));
    let found = |client, prefix| {
        let found = home.stores().with_id(client, prefix);
        found.iter().map(|it| format!("{} {}", name(&it.address), it.read_only)).collect::<Vec<_>>()
    };
    assert_eq!(found(None, "AB"), ["ab4 false", "ab3 true", "ab2 false", "ab1 true"]);
    assert_eq!(found(Some(Client::Codex), "b"), ["b5 false"]);
}

#[test]
fn a_session_that_began_after_a_commit_is_not_searched_for_it() {
    let home = Home::new();
    let (inn, end) =
        (home.path("inn"), "2026-03-02T01:00:00Z".parse::<chrono::DateTime<chrono::Utc>>());
    home.keep("before", &Log::claude(&inn, 0).prompt("Go"));
    home.keep("across", &Log::codex(&inn, 59, json!({})).prompt("Go").prompt("On"));
    home.keep(
        "resumed",
        &Log::claude(&inn, 90).prompt("Again").at(9).prompt("Go").at(91).prompt("On"),
    );
    home.keep("later", &Log::claude(&inn, 60).prompt("Go"));
    home.keep("next", &Log::codex(&inn, 61, json!({})).prompt("Go"));
    let mut listing = home.stores().sessions(None);
    listing.keep_before(end.unwrap().timestamp_millis());
    let names: Vec<_> = listing.sessions.iter().map(|it| name(&it.address)).collect();
    assert_eq!(names, ["resumed", "across", "before"]);
}
