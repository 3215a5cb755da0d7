//! The real Claude Code and Codex, driven by a scripted model. `docs/ask.md` says how to run this.

pub mod model;
pub mod setup;

use model::Turn;

use crate::ask::field;
use crate::sandbox::{assert_has, assert_lacks};
use crate::session::REASONING;

const CLIENTS: [&str; 2] = ["claude", "codex"];

#[test]
#[ignore = "needs the real clients"]
fn ask_resumes_the_session() {
    for client in CLIENTS {
        let (sandbox, model) = setup::clients();
        let task = "Count a && b; $(touch owned) {model}\n    indented \"中文\"";
        model.script([Turn::say("}\n\n}\nNine rooms.")]);
        let first = sandbox.run(&["ask", "-a", client, task]).exits(0);
        assert_has(&first.stdout, "<summary>\n}\n\n}\nNine rooms.\n</summary>");
        assert_lacks(&sandbox.read(field(&first, "transcript_path")), REASONING);

        let second =
            sandbox.run(&["ask", "-a", client, "-t", "--again", "--model", "other"]).exits(0);
        assert_eq!(field(&first, "session_id"), field(&second, "session_id"));
        assert_has(&model.user_text(), task);
        assert_has(&model.user_text(), "--again");
    }
}

#[test]
#[ignore = "needs the real clients"]
fn a_dispatched_agent_claims_and_closes_its_item() {
    for client in CLIENTS {
        let (sandbox, model) = setup::clients();
        sandbox.repo("inn", &[]);
        let obey = |verb: &'static str| {
            Turn::from_prompt(move |prompt| {
                let mut commands = prompt.lines().filter(|line| line.contains("casefile board"));
                Turn::shell(
                    commands.find(|line| line.contains(verb)).unwrap().replace("TEXT", "Nine."),
                )
            })
        };
        model.script([" show ", " claim ", " note ", " close "].map(obey));
        let create =
            ["create", "--kind=task", "--from=ann", "--title=Count", "--wait", "--to", client];
        let args = [&["board", "--json", "--root", "~/our board"][..], &create].concat();
        let reply = sandbox.run_in("inn", &args).exits(0).json();
        let state = &reply["final_state"];
        let seen = serde_json::json!([state["status"], state["claim_count"], state["note_count"]]);
        assert_eq!(
            seen,
            serde_json::json!(["closed", 1, 1]),
            "{client}: {:?}",
            model.tool_results()
        );
        assert_has(&model.tool_results()[0], "Title: Count");
        assert_lacks(&sandbox.read(reply["dispatch_log_path"].as_str().unwrap()), REASONING);
    }
}
