//! Several sessions in one trace.

use super::*;
use crate::trace::Texts;

const INN: &str = "/home/dev/inn";

fn prompts(sessions: &Sessions) -> Vec<String> {
    let prompts = sessions.trace.prompts.iter();
    prompts
        .map(|it| format!("{} turn {}: {}", it.step.id, it.step.turn, sessions.read(&it.text)))
        .collect()
}

#[test]
fn sessions_interleave_by_time_and_count_their_own_turns() {
    let first = Log::claude(INN, 0).prompt("Rooms").at(20).prompt("Rates").run("ls", "");
    let second =
        Log::codex(INN, 10, json!({"id": "t"})).prompt("Guests").at(30).create("a.py", "a");
    let sessions = Home::new().open(&[&first, &second]);
    assert_eq!(story(&sessions), "P1 L2.P1 P2 C1 L2.E1");
    assert_eq!(sessions.trace.source_of(1).client, Client::Codex);
    assert!(sessions.trace.prompts.is_sorted_by_key(|it| it.step.order));
}

#[test]
fn they_are_added_rearranged_and_cut_with_their_texts_intact() {
    let (home, options) = (Home::new(), ScanOptions::default());
    let [a, b, c] = [("a", 0), ("b", 10), ("c", 20)].map(|(id, minute)| {
        home.keep(id, &Log::claude(INN, minute).prompt(id).run("ls", "").prompt("More"))
    });
    let missing = Address { path: home.root.join("missing.jsonl"), ..a.clone() };
    let mut sessions = Sessions::open(std::slice::from_ref(&c), &options).unwrap();
    let errors = sessions.add(&[missing, a, c, b], &options);
    assert!(matches!(&errors[..], [only] if only.to_string().contains("missing.jsonl")));
    assert_eq!(story(&sessions), "L2.P1 L2.C1 L2.P2 L3.P1 L3.C1 L3.P2 P1 C1 P2");

    sessions.arrange([(2, 0), (0, 4)]);
    sessions.cut(&[(0, sessions.trace.commands[0].step.order)].into_iter().collect());
    assert_eq!(prompts(&sessions), ["P1 turn 1: b", "L5.P1 turn 1: c", "L5.P2 turn 2: More"]);
    let sources: Vec<_> = sessions.trace.sources().map(|it| it.label() + &it.id).collect();
    assert_eq!(sources, ["L1b", "L5c"]);
}

#[test]
fn what_a_fork_shares_is_told_by_the_first_session_that_has_it() {
    let shared = Log::claude(INN, 0).prompt("Rooms").create("rooms.py", "a");
    let parent = shared.clone().at(10).prompt("Rates").create("rates.py", "b");
    let fork = shared.at(20).prompt("Guests").create("guests.py", "c");
    let mut sessions = Home::new().open(&[&parent, &fork]);
    assert_eq!(story(&sessions), "P1 E1 P2 E2 L2.P2 L2.E2");
    sessions.arrange([(0, 1), (1, 0)]);
    assert_eq!(story(&sessions), "P1 E1 L2.P2 L2.E2 P2 E2");
    sessions.arrange([(1, 0)]);
    assert_eq!(story(&sessions), "P1 E1 P2 E2");
}

#[test]
fn a_turn_that_goes_on_differently_keeps_its_prompt_in_both() {
    let fork = Log::claude(INN, 0).prompt("Rooms").create("rooms.py", "a");
    let parent = fork.clone().create("rates.py", "b");
    assert_eq!(story(&Home::new().open(&[&fork, &parent])), "P1 L2.P1 E1 L2.E2");
}

#[test]
fn a_legacy_codex_fork_is_known_though_its_copies_have_new_times() {
    let parent =
        Log::codex(INN, 0, json!({"id": "parent"})).prompt("Rooms").create("rooms.py", "a");
    let copy = |log: Log| parent.records.iter().fold(log, |log, record| log.record(record.clone()));
    let fork = copy(Log::codex(INN, 20, json!({"id": "fork"}))).prompt("Go on").run("ls", "");
    let stranger =
        Log::codex(INN, 0, json!({"id": "stranger"})).prompt("Rooms").create("rooms.py", "a");
    let home = Home::new();
    assert_eq!(story(&home.open(&[&parent, &fork])), "P1 E1 L2.P2 L2.C1");
    assert_eq!(story(&home.open(&[&parent, &stranger])), "P1 L2.P1 E1 L2.E1");
}

#[test]
fn rebasing_moves_one_sessions_paths_also_within_its_commands() {
    let work = |minute| {
        Log::claude("/old/inn", minute)
            .create("a.py", "a")
            .create("/old/inn2/b.py", "b")
            .run("cd /old/inn/api && pytest", "")
    };
    let mut sessions = Home::new().open(&[&work(0), &work(10)]);
    sessions.rebase(1, &[("/old/inn".into(), "/new inn".into())]);
    assert_eq!(
        edited(&sessions),
        ["/old/inn/a.py", "/old/inn2/b.py", "/new inn/a.py", "/old/inn2/b.py"]
    );
    let command = &sessions.trace.commands[1];
    assert_eq!(
        (&*command.cwd, command.effects.checks[0].folder.as_deref()),
        ("/new inn", Some("/new inn/api"))
    );
    assert_eq!(
        sessions.trace.sources().map(|it| it.cwd.as_deref().unwrap()).collect::<Vec<_>>(),
        ["/old/inn", "/new inn"]
    );
}
