use super::*;

/// Commits of one file each, named by subject, at the given seconds after `EPOCH`.
fn history(commits: &[(&str, i64)]) -> Scratch {
    let save = |(subject, second): &(&str, i64)| {
        let date = format!("'{} +0000'", EPOCH + second);
        let dates = format!("export GIT_AUTHOR_DATE={date} GIT_COMMITTER_DATE={date}");
        format!("{dates}; echo {second} >>{subject}; save {subject}\n")
    };
    Scratch::new(&commits.iter().map(save).collect::<String>())
}

const EPOCH: i64 = 1_770_000_000;

fn by_subject(subject: &str, second: i64) -> LoggedCommit {
    LoggedCommit { hash: None, subject: Some(subject.into()), time: (EPOCH + second) * 1000 + 400 }
}

fn by_hash(inn: &Scratch, name: &str) -> LoggedCommit {
    let hash = Some(inn.sh(&format!("git rev-parse --short {name}")));
    LoggedCommit { hash, ..LoggedCommit::default() }
}

fn with_commits(root: &Path, commits: &[LoggedCommit]) -> RepoState {
    inspect(root, &Request { commits: commits.into(), ..Request::default() }).unwrap()
}

fn subjects(state: &RepoState) -> Vec<&str> {
    named(&state.commits)
}

#[test]
fn the_diff_starts_before_the_agents_first_commit() {
    let inn = history(&[("old", 0), ("mine", 10), ("theirs", 20), ("also", 30)]);
    let state = with_commits(&inn.root, &[by_hash(&inn, "@"), by_hash(&inn, "@~2")]);
    assert_eq!(state.start, Some(inn.sh("git rev-parse @~3")));
    assert_eq!(subjects(&state), ["mine", "also"]);
    assert_eq!(paths(&state), ["also", "mine"]);
    assert_eq!((named(&state.others), named(&state.before)), (vec!["theirs"], vec!["old"]));
    let theirs = inn.sh("git rev-parse --short=7 @~");
    assert_eq!(state.remarks, [format!("The diff leaves out 1 commit of other work: {theirs}.")]);
}

#[test]
fn a_quiet_commit_is_found_by_subject_and_time() {
    let inn = history(&[("wip", 0), ("wip", 100), ("wip", 200), ("end", 300)]);
    let found = with_commits(&inn.root, &[by_subject("wip", 100)]);
    assert_eq!(found.commits[0].hash, inn.sh("git rev-parse @~2"));
    assert!(with_commits(&inn.root, &[by_subject("end", 400)]).commits.is_empty());
    let nameless = LoggedCommit { subject: None, ..by_subject("", 295) };
    assert_eq!(subjects(&with_commits(&inn.root, &[nameless])), ["end"]);
    let timeless = |subject| [LoggedCommit { time: 0, ..by_subject(subject, 0) }];
    assert_eq!(subjects(&with_commits(&inn.root, &timeless("end"))), ["end"]);
    assert!(with_commits(&inn.root, &timeless("wip")).commits.is_empty());
}

#[test]
fn an_amended_commit_is_found_and_a_dropped_one_is_not() {
    let inn = history(&[("old", 0), ("mine", 100)]);
    let logged = [LoggedCommit { hash: by_hash(&inn, "@").hash, ..by_subject("mine", 99) }];
    inn.sh("echo more >>mine; git commit -qa --amend --no-edit; save later");
    assert_eq!(subjects(&with_commits(&inn.root, &logged)), ["mine"]);
    inn.sh("git reset -q --hard @~2");
    assert!(with_commits(&inn.root, &logged).files.is_empty());
}

#[test]
fn a_root_commit_starts_from_nothing_but_a_shallow_boundary_does_not() {
    let inn = history(&[("first", 0), ("second", 10)]);
    let state = with_commits(&inn.root, &[by_hash(&inn, "@~")]);
    assert_eq!((&state.start, paths(&state)), (&None, vec!["first"]));
    inn.sh("git clone -q --depth 1 \"file://$PWD\" ../shallow");
    let state = with_commits(&inn.root.join("../shallow"), &[by_hash(&inn, "@")]);
    assert!(state.files.is_empty() && state.remarks[0].contains("shallow clone"), "{state:?}");
}

#[test]
fn a_base_means_its_merge_base() {
    let inn = history(&[("old", 0), ("theirs", 10)]);
    inn.sh(
        "git checkout -q --orphan lone; save Lone; git checkout -qb work main~; touch a; save A",
    );
    let from =
        |base: &str| inspect(&inn.root, &Request { base: Some(base.into()), ..Request::default() });
    assert_eq!(paths(&from("main").unwrap()), ["a"]);
    assert!(from("lone").unwrap_err().to_string().contains("no commit in common"));
    for unknown in ["nowhere", "--octopus", "", "main..work"] {
        let error = from(unknown).unwrap_err();
        assert!(error.to_string().starts_with("unknown ref") && error.hint().is_some(), "{error}");
    }
}

#[test]
fn recent_commits_come_newest_first() {
    let recent = recent_commits(&history(&[("a", 0), ("b", 1), ("c", 2)]).root, 2).unwrap();
    let told: Vec<_> = recent.iter().map(|c| (&*c.subject, &*c.author, c.committed)).collect();
    assert_eq!(told, [("c", "dev", (EPOCH + 2) * 1000), ("b", "dev", (EPOCH + 1) * 1000)]);
}

#[test]
fn commits_since_pass_over_one_folder() {
    let inn = history(&[("a", 0), ("b", 1), ("notes", 2), ("c", 3)]);
    let since = commits_since(&inn.root, &inn.sh("git rev-parse @~3"), "notes").unwrap();
    assert_eq!(since.iter().map(|commit| &commit.subject).collect::<Vec<_>>(), ["b", "c"]);
    assert!(commits_since(&inn.root, "0123abc", "notes").is_err());
}

fn of_commit(root: &Path, commit: &str) -> Result<RepoState> {
    let request = Request { commit: Some(commit.into()), ..Request::default() };
    let named_early = Repo::open_at(root, commit).and_then(|repo| repo.inspect(&request));
    assert_eq!(format!("{named_early:?}"), format!("{:?}", inspect(root, &request)));
    named_early
}

#[test]
fn named_commits_stand_alone_whatever_is_checked_out() {
    let inn = history(&[("a", 0), ("b", 1), ("c", 2)]);
    inn.sh("git checkout -qb side @~2; echo s >s; save s; git checkout -q main
        git merge -q --no-edit side; git checkout -q side; echo dirty | tee a >new");
    for (range, files, before) in [
        ("main~3", &["a"][..], &[][..]),
        (":/^b", &["b"], &["a"]),
        ("main~3..main~", &["b", "c"], &["a"]),
        ("..main~", &["b", "c"], &["a"]),
        ("main", &["s"], &["c", "b", "a"]),
    ] {
        let state = of_commit(&inn.root, range).unwrap();
        assert_eq!((&*paths(&state), &*named(&state.before)), (files, before), "{range}");
        assert_eq!(state.end.as_ref(), state.commits.last().map(|commit| &commit.hash));
        assert!(state.files.iter().all(|file| !file.hunks.as_str().contains("dirty")));
    }
    for (range, words) in [
        ("nowhere", "unknown commit"),
        ("--all", "unknown commit"),
        ("main..nowhere", "unknown commit"),
        ("main^{tree}", "unknown commit"),
        ("main..main~", "holds no commit"),
    ] {
        let error = of_commit(&inn.root, range).unwrap_err();
        assert!(error.to_string().contains(words) && error.hint().is_some(), "{range}: {error}");
    }
    inn.sh("git clone -q --depth 1 \"file://$PWD\" ../shallow");
    let error = of_commit(&inn.root.join("../shallow"), "HEAD").unwrap_err();
    assert!(error.hint().unwrap().contains("--unshallow"));
}

#[test]
fn only_commits_since_the_start_are_asked_about() {
    let inn = history(&[("old", 0), ("mine", 100), ("theirs", 200)]);
    let asked = std::sync::Mutex::new(Vec::new());
    let holds_work = |commit: &Commit, files: &[FileDiff]| {
        asked.lock().unwrap().push(files[0].path.clone());
        commit.subject != "theirs"
    };
    let since = (EPOCH + 100) * 1000 + 400;
    let request = Request { since, holds_work: Some(&holds_work), ..Request::default() };
    assert_eq!(paths(&inspect(&inn.root, &request).unwrap()), ["mine"]);
    assert_eq!(*asked.lock().unwrap(), ["mine", "theirs"]);
}

#[test]
fn only_real_commits_are_known() {
    let inn = history(&[("a", 0)]);
    let [commit, tree] = ["--short @", "@^{tree}"].map(|it| inn.sh(&format!("git rev-parse {it}")));
    let asked = [tree, "HEAD".into(), "0123abc".into(), "a\nb".into(), commit.clone()];
    assert_eq!(known_commits(&inn.root, &asked), [commit]);
}

#[test]
fn one_commit_is_told_as_the_range_of_it_alone_is() {
    let inn = Scratch::new("for n in 1 2 3 4; do echo $n >$n; save $n; done");
    let [one, range] = ["HEAD~", "HEAD~2..HEAD~"].map(|it| of_commit(&inn.root, it).unwrap());
    let told =
        |it: &RepoState| format!("{:?}", (&it.start, &it.end, &it.commits, &it.before, paths(it)));
    assert_eq!((told(&one), one.before.len()), (told(&range), 2));
}
