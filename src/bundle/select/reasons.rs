//! For each changed file: the edits behind it, the prompt behind those, and what the agent said.

use rustc_hash::{FxHashMap, FxHashSet};

use super::excerpt::Key;
use super::raw_texts::RawTexts;
use super::scope::Scope;
use super::selection::{BackgroundRow, File, Reason};
use crate::diff::Sign;
use crate::evidence::Evidence;
use crate::origin::{FileOrigins, How};
use crate::redact::TextKind::Ordinary;
use crate::shell::listed;
use crate::trace::{Id, Series, Statement, Texts, Trace};

/// The most that are given for one file.
const REASONS: usize = 3;
/// Bytes from either end of a statement.
const KEPT: usize = 1000;

/// Remembers each statement, since one often stands before the edits of several files.
pub(super) struct Reasons<'a> {
    trace: &'a Trace,
    said: FxHashMap<Id, Key>,
}

impl<'a> Reasons<'a> {
    pub(super) fn new(trace: &'a Trace) -> Self {
        Self { trace, said: FxHashMap::default() }
    }

    /// Those behind most of its lines, in order.
    pub(super) fn of(&mut self, origins: &FileOrigins, raw: &mut RawTexts<'a>) -> Vec<Reason> {
        let (mut groups, mut group_of) = (Vec::<(Reason, _)>::new(), FxHashMap::default());
        for step in &origins.steps {
            let prompt = self.trace.prompt_before(step).map(|it| it.step.id);
            let statement = self.trace.statement_before(step);
            let key = (prompt, statement.map(|it| it.step.id));
            if groups.last().is_none_or(|(last, said): &(Reason, Option<&Statement>)| {
                (last.prompt, said.map(|it| it.step.id)) != key
            }) {
                groups.push((Reason { prompt, ..Reason::default() }, statement));
            }
            let last = groups.len() - 1;
            groups[last].0.items.push(step.id);
            group_of.insert(step.id, last);
        }
        for span in &origins.spans {
            let Some((how, step)) = span.by else { continue };
            if let Some(&group) = group_of.get(&step.id) {
                groups[group].0.spans.push(*span);
                groups[group].0.is_guess |=
                    how == How::ByCommand && step.id.series == Series::Command;
            }
        }
        let size = |reason: &Reason| reason.spans.iter().map(|span| span.len()).sum::<usize>();
        let mut sizes: Vec<_> = groups.iter().map(|(reason, _)| size(reason)).zip(0..).collect();
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        sizes.truncate(REASONS);
        let largest =
            groups.into_iter().enumerate().filter(|(at, _)| sizes.iter().any(|(_, it)| it == at));
        let mut quote = |it: &'a Statement| {
            let key =
                self.said.entry(it.step.id).or_insert_with(|| raw.add(&it.text, Ordinary, KEPT));
            (it.step.id, *key)
        };
        largest.map(|(_, (reason, said))| Reason { said: said.map(&mut quote), ..reason }).collect()
    }
}

/// The statements before the last edit that share most of their rarer words with the diff. An agent
/// often settles on an approach several steps before it writes it.
pub(super) fn rationale<'a>(
    evidence: &'a Evidence,
    scope: Scope,
    files: &[File],
    background: &[BackgroundRow],
    raw: &mut RawTexts<'a>,
) -> Vec<(Id, Key)> {
    const WEIGHED: usize = 60;
    const DIFF_LINES: usize = 2000;
    /// So many words that no other statement has.
    const LEAST_SCORE: f32 = 2.5;
    let beside_edits =
        files.iter().flat_map(|file| &file.reasons).filter_map(|it| Some(it.said?.0));
    let shown: FxHashSet<_> =
        beside_edits.chain(background.iter().map(|row| row.step.id)).collect();
    let last_edit = evidence.origins.steps().map(|step| step.order).max().unwrap_or_default();
    let statements = evidence.session.trace.statements.iter().rev();
    let statements =
        statements.filter(|it| it.step.order < last_edit && scope.holds(&it.step)).take(WEIGHED);
    let lines =
        evidence.repos.iter().flat_map(|repo| &repo.files).flat_map(|file| file.hunks.lines());
    let in_diff: FxHashSet<_> = lines
        .filter(|line| line.sign != Sign::Kept)
        .take(DIFF_LINES)
        .flat_map(|line| words(line.text))
        .collect();
    let shared = |statement: &'a Statement| {
        let text = evidence.session.read(&statement.text);
        // A long statement is a report, of which only the start would be shown.
        let text = if text.len() <= KEPT { text.to_lowercase() } else { String::new() };
        let sentences = text.split('\n').flat_map(|line| line.split(". ")).map(before_look);
        let words = sentences.flat_map(words).filter(|word| in_diff.contains(word));
        (statement, words.collect::<FxHashSet<_>>())
    };
    let statements: Vec<_> = statements.map(shared).collect();
    let mut uses = FxHashMap::<&str, f32>::default();
    for word in statements.iter().flat_map(|(_, words)| words) {
        *uses.entry(word).or_default() += 1.0;
    }
    let score =
        |words: &FxHashSet<String>| words.iter().map(|word| uses[&**word].recip()).sum::<f32>();
    let mut best: Vec<_> =
        statements.iter().map(|(statement, words)| (score(words), *statement)).collect();
    best.retain(|(score, it)| *score >= LEAST_SCORE && !shown.contains(&it.step.id));
    best.sort_by(|a, b| b.0.total_cmp(&a.0));
    best.truncate(REASONS);
    best.sort_by_key(|(_, it)| it.step.order);
    best.into_iter().map(|(_, it)| (it.step.id, raw.add(&it.text, Ordinary, KEPT))).collect()
}

/// "Let me check the parser" names parts of the change, and gives no reason for it.
fn before_look(sentence: &str) -> &str {
    const LOOKS: &str = "check look read see find search examine inspect review verify trace run";
    let announces_look = |&(at, opener): &(usize, &str)| {
        let mut words = sentence[at + opener.len()..].split(' ');
        let verb = words.find(|word| !listed("also first now just quickly", word));
        verb.is_some_and(|verb| listed(LOOKS, verb))
    };
    let openers = ["let me ", "i'll ", "i’ll "].iter().flat_map(|it| sentence.match_indices(it));
    let start = openers.filter(announces_look).map(|(at, _)| at).min();
    &sentence[..start.unwrap_or(sentence.len())]
}

/// Those of five letters or more, without a plural's ending.
fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() >= 5);
    words.map(|word| word.trim_end_matches('s').to_lowercase())
}
