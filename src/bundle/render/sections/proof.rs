//! What the tests prove: the section, and its lines in the glance.

use super::{left_out, or_none};
use crate::Language;
use crate::audit::State;
use crate::bundle::render::markdown::{citations, short};
use crate::bundle::render::plan::Plan;
use crate::bundle::render::say;
use crate::bundle::select::{File, Key, Rank, Selection, TestRow};

/// The most bytes of the section at the usual budget.
const ROOM: usize = 2400;
/// How many tests or files a line names, in the glance and in the section.
const GLANCED: usize = 3;
const LISTED: usize = 6;

/// Tests of one state and file that the same items show share a line.
pub(crate) fn tests(selection: &Selection, plan: &Plan, language: Language) -> String {
    let all = &selection.proof.tests;
    let is_unjudged = |file: &File| file.repo.is_none() && file.rank == Rank::Test;
    if all.is_empty() && selection.changes.files.iter().any(is_unjudged) {
        return say!(
            language,
            "Unknown: the test files lie in no repository here.\n",
            "未知：测试文件不在本机的任何仓库中。\n"
        );
    }
    let room = (plan.file_list / 2).min(ROOM).max(plan.file_list / 16);
    let (mut text, mut shown) = (String::new(), 0);
    for tests in all.chunk_by(|a, b| (a.state, a.path, &a.cites) == (b.state, b.path, &b.cites)) {
        let TestRow { state, path, cites, .. } = &tests[0];
        let most =
            if *state == State::Passed || *state == State::Unknown { GLANCED } else { LISTED };
        let names = names_of(
            selection,
            tests.iter().map(|test| test.name),
            most.max(room / ROOM),
            language,
        );
        let path = selection.inline(*path);
        let cites = citations(cites);
        let line = format!("- **{state}** {path}: {names}{cites}\n");
        if text.len() + line.len() > room {
            break;
        }
        text += &line;
        shown += tests.len();
    }
    or_none(text + &left_out(all.len() - shown, None, language), language)
}

pub(crate) fn tests_at_a_glance(selection: &Selection, language: Language) -> Option<String> {
    let count = |tests: &[TestRow]| {
        let (count, state) = (tests.len(), tests[0].state);
        if state > State::Dropped {
            return format!("{count} {state}");
        }
        format!(
            "{count} {state} ({})",
            names_of(selection, tests.iter().map(|it| it.name), GLANCED, language)
        )
    };
    let counts: Vec<_> =
        selection.proof.tests.chunk_by(|a, b| a.state == b.state).map(count).collect();
    let list = counts.join(", ");
    (!list.is_empty())
        .then(|| say!(language, "Tests written or altered: {list}.", "新增或修改的测试：{list}。"))
}

pub(crate) fn uncommitted(selection: &Selection, language: Language) -> Option<String> {
    let (id, files) = (selection.last_test.as_ref()?.id, &selection.proof.uncommitted);
    let names = names_of(selection, files.iter().copied(), GLANCED, language);
    (!files.is_empty()).then(|| {
        say!(
            language,
            "That run [{id}] saw edits that the commit lacks: {names}.",
            "该次运行 [{id}] 包含了提交中没有的改动：{names}。"
        )
    })
}

fn names_of(
    selection: &Selection,
    names: impl ExactSizeIterator<Item = Key>,
    most: usize,
    language: Language,
) -> String {
    let more = names.len().saturating_sub(most);
    let names: Vec<_> = names.take(most).map(|name| short(&selection.texts[name], 100)).collect();
    let names = names.join(", ");
    if more == 0 {
        names
    } else {
        say!(language, "{names} and {more} more", "{names}，另有 {more} 个")
    }
}
