//! What a line lets be heard of its checks: how much of their output, and an echoed exit status.

use std::ops::Range;

use super::args::Args;
use super::call::{Action, Notes};
use super::flow::{self, Link};
use super::syntax::{Join, Redirect, Stage, Word};
use super::{Check, Window};

/// How far from a command its status is looked for, in stages.
const NEAR: usize = 8;
const OF_LAST: [&str; 2] = ["$?", "${?}"];
const OF_FIRST_IN_PIPE: [&str; 3] = ["${PIPESTATUS[0]}", "${pipestatus[1]}", "$pipestatus[1]"];

impl Notes {
    /// `spans` holds the actions of each stage.
    pub(super) fn listen(&mut self, stages: &[Stage], links: &[Link], spans: &[Range<usize>]) {
        let (mut behind, mut of_list) = (Window::Whole, Window::Whole);
        for (stage, span) in stages.iter().zip(spans).rev() {
            match stage.join {
                // The line may end before the check has said anything.
                Some(Join::Background) => of_list = Window::Unknown,
                Some(Join::Then) => of_list = Window::Whole,
                _ => {}
            }
            if stage.join != Some(Join::Pipe) {
                behind = of_list;
            }
            let is_to_file = |it: &Redirect| matches!(it, Redirect::To { file, .. } if !file.text.starts_with("/dev/"));
            if stage.redirects.iter().any(is_to_file) {
                behind = behind.min(Window::Unknown);
            }
            self.checks_in(span.clone()).for_each(|it| it.window = it.window.min(behind));
            behind = behind.min(let_through(stage));
        }
        for at in
            (1..stages.len()).filter(|&at| matches!(links[at - 1].join, Join::Then | Join::Or))
        {
            let Some((echo, is_of_first)) = echo_of_status(&stages[at..]) else { continue };
            let ends_list = |link: &Link| matches!(link.join, Join::Then | Join::Background);
            let start = links[..at - 1].iter().rposition(ends_list).map_or(0, |end| end + 1);
            let mut list = &links[start..at];
            while is_of_first && list.len() > 1 && list[list.len() - 2].join == Join::Pipe {
                list = &list[..list.len() - 1];
            }
            let mut list = list.to_vec();
            list.last_mut().into_iter().for_each(|last| last.join = Join::Then);
            let number = self.effects.echoes.len();
            self.effects.echoes.push(echo);
            for (span, outer) in spans[start..].iter().zip(flow::standings(&list)) {
                for (action, mut standing) in
                    self.actions[span.clone()].iter_mut().map(|(it, standing)| (it, *standing))
                {
                    if let Action::Check(Check { echo: echo @ None, .. }) = action {
                        standing.nest_in(outer);
                        *echo = Some((number, standing));
                    }
                }
            }
        }
    }

    /// For checks in a loop or a substitution.
    pub(super) fn mute_since(&mut self, start: usize) {
        for check in self.checks_in(start..self.actions.len()) {
            (check.window, check.echo) = (check.window.min(Window::Unknown), None);
        }
    }

    fn checks_in(&mut self, span: Range<usize>) -> impl Iterator<Item = &mut Check> {
        self.actions[span].iter_mut().filter_map(|(action, _)| match action {
            Action::Check(check) => Some(check),
            _ => None,
        })
    }
}

fn let_through(filter: &Stage) -> Window {
    let Some((program, words)) = filter.words.split_first() else { return Window::Unknown };
    match &*program.text {
        "cat" | "tee" | "head" => Window::Whole,
        "tail" => Window::Tail(match words {
            [] => 10,
            [.., last] if !words[0].text.starts_with("-c") && !last.text.contains('+') => {
                last.text.trim_start_matches(['-', 'n']).parse().unwrap_or(0)
            }
            _ => 0,
        }),
        "grep" | "egrep" | "rg" if may_drop_failure(words) => Window::Flattering,
        "sed" if words.first().is_some_and(|it| it.text == "-n") => Window::Flattering,
        _ => Window::Unknown,
    }
}

/// Whether a `grep` with these arguments may drop the lines in which Go or cargo tell of failure.
fn may_drop_failure(words: &[Word]) -> bool {
    const FAILURES: &str = "--- FAIL: Test\nFAIL\t\ntest result: FAILED. 1 passed; 1 failed";
    let args = Args::parse(words, "e m A B C regexp max-count");
    let spelt = |text: &str| if args.has("i") { text.to_lowercase() } else { text.to_owned() };
    let patterns = args.values("e regexp").chain(args.operands.first().copied());
    let choices = patterns.flat_map(|it| it.text.split(['|', '(', ')']));
    let mut choices =
        choices.map(|it| it.trim_matches(['^', '$', '\\'])).filter(|it| !it.is_empty());
    let failures = spelt(FAILURES);
    match args.has("v invert-match") {
        true => choices.any(|it| spelt(it).contains(&spelt("FAIL"))),
        false => {
            let keeps =
                |it: &str| failures.contains(&spelt(it)) || spelt(it).contains(&spelt("FAIL"));
            args.has("m max-count") || !choices.any(keeps)
        }
    }
}

/// The text around the status that the first stage prints, or keeps for a later one to print, and
/// whether it is that of a pipeline's first command.
fn echo_of_status(stages: &[Stage]) -> Option<((String, String), bool)> {
    let last = stages[0].words.last().filter(|_| stages[0].words.iter().any(|it| !it.known))?;
    let mut forms =
        OF_LAST.map(|it| (it, false)).into_iter().chain(OF_FIRST_IN_PIPE.map(|it| (it, true)));
    forms.find_map(|(form, is_of_first)| {
        let echo = match last.text.strip_suffix(form).and_then(|it| it.strip_suffix('=')) {
            Some(name) if stages[0].words.len() == 1 => stages.iter().take(NEAR).find_map(|it| {
                around(it, &format!("${name}")).or_else(|| around(it, &format!("${{{name}}}")))
            }),
            _ => around(&stages[0], form),
        };
        Some((echo?, is_of_first))
    })
}

fn around(stage: &Stage, variable: &str) -> Option<(String, String)> {
    let words = Vec::from_iter(stage.words.iter().map(|word| &*word.text));
    let text = match words[..] {
        ["echo", "-e" | "-n", ref rest @ ..] | ["echo", ref rest @ ..] => rest.join(" "),
        ["printf", format] => format.to_owned(),
        ["printf", format, value] => format.replace("%d", value).replace("%s", value),
        _ => return None,
    };
    let text = text.replace(r"\n", "\n");
    let (before, after) = text.lines().find_map(|line| line.trim().split_once(variable))?;
    Some((before.to_owned(), after.to_owned()))
}
