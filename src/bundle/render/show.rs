//! Items of a bundle in full, read again from the log or from git, and redacted.

use std::collections::BTreeMap;
use std::path::Path;

use super::bare_secrets::without_bare_secrets;
use crate::bundle::pack::{Pack, PackedItem};
use crate::bundle::select::{Paths, Raw, RawTexts, UnshownTexts, in_repo, packed_ids};
use crate::bundle::words::Fact;
use crate::evidence::Evidence;
use crate::redact::TextKind::{self, Ordinary};
use crate::shell::paths::within;
use crate::trace::{Edit, Id, Step};
use crate::{Bundle, Result, files};

type Pieces<'a> = Vec<(Raw<'a>, TextKind)>;

/// Each of `names`, an id or the path of a changed file, under a line that says what it is. The
/// text is empty if the evidence has no such thing.
pub(crate) fn show(evidence: &Evidence, names: &[String]) -> Result<Vec<String>> {
    let paths = Paths::relative(evidence);
    let one = |name: &String| {
        let id = name.parse().ok();
        let item = items(evidence, |it| Some(it) == id, |_| true).into_values().next();
        item.unwrap_or_else(|| file(evidence, &paths, name))
    };
    redacted(evidence, None, || names.iter().map(one).collect())
}

/// It is committed, so like the page it spells out neither the home folder nor an ignored file.
pub(in crate::bundle) fn pack(Bundle { evidence, options, .. }: &Bundle) -> Result<Pack> {
    let (ids, paths) = (packed_ids(evidence, options), Paths::relative(evidence));
    let is_public = |edit: &Edit| {
        let path = paths.real(&edit.path);
        !evidence.repos.iter().any(|repo| {
            repo.inner(&path).is_some_and(|inner| repo.ignored.iter().any(|it| it == inner))
        })
    };
    let chosen = || items(evidence, |id| ids.contains(&id), is_public);
    let texts = redacted(evidence, evidence.home.as_deref(), || chosen().into_values().collect())?;
    let mut edited = BTreeMap::<_, Vec<String>>::new();
    for edit in evidence.session.trace.edits.iter().filter(|it| ids.contains(&it.step.id)) {
        let label = Some(paths.label(&edit.path)).filter(|it| !it.starts_with('/'));
        let label = label.map(|it| evidence.redactor.redact(&it).into());
        edited.entry(edit.step.id).or_default().extend(label);
    }
    let item = |(id, mut text): (Id, String)| {
        // Texts are redacted one by one, but a neighbour can make one read as a secret.
        if !evidence.redactor.credentials(&text).is_empty() {
            text = evidence.redactor.redact(&text).into();
        }
        PackedItem { id: id.to_string(), paths: edited.remove(&id).unwrap_or_default(), text }
    };
    Ok(Pack::new(chosen().into_keys().zip(texts).map(item).collect()))
}

/// Several texts in one, and the length of each.
struct Joined(String, Vec<usize>);

impl AsRef<str> for Joined {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// The text of each of `items`, redacted as one document.
fn redacted<'a>(
    evidence: &'a Evidence,
    home: Option<&Path>,
    items: impl Fn() -> Vec<Pieces<'a>>,
) -> Result<Vec<String>> {
    let write = |unshown: &UnshownTexts<'a>| {
        let mut raw = RawTexts::with_home(home);
        let mut add = |(text, kind)| raw.add(text, kind, usize::MAX);
        let keys: Vec<Vec<_>> =
            items().into_iter().map(|item| item.into_iter().map(&mut add).collect()).collect();
        raw.learn_from(unshown);
        let texts = raw.redact(&evidence.session, &evidence.redactor);
        let (mut all, mut lengths) = (String::new(), Vec::new());
        for keys in keys {
            let (start, pieces) = (all.len(), keys.into_iter().map(|key| &*texts[key].head));
            all.extend(pieces.filter(|text| !text.is_empty()).flat_map(|text| [text, "\n"]));
            lengths.push(all.len() - start);
        }
        Ok(Joined(all, lengths))
    };
    let Joined(all, lengths) = without_bare_secrets(evidence, write)?;
    let mut end = 0;
    let next = |length: usize| {
        end += length;
        all[end - length..end].to_owned()
    };
    Ok(lengths.into_iter().map(next).collect())
}

fn title<'a>(step: &Step, what: impl std::fmt::Display) -> (Raw<'a>, TextKind) {
    let rewound = if step.rewound { " · rewound" } else { "" };
    (format!("== {} · {what} · line {}{rewound}", step.id, step.line).into(), Ordinary)
}

/// Of another session, only the turns that bear on the change appear anywhere.
fn is_private(evidence: &Evidence, step: &Step) -> bool {
    step.id.session != 0 && !evidence.bearing.turn_bears(step)
}

fn items<'a>(
    evidence: &'a Evidence,
    is_wanted: impl Fn(Id) -> bool,
    shows_hunks: impl Fn(&Edit) -> bool,
) -> BTreeMap<Id, Pieces<'a>> {
    let trace = &evidence.session.trace;
    let wants = |step: &Step| is_wanted(step.id) && !is_private(evidence, step);
    let mut items = BTreeMap::<_, Pieces>::new();
    let mut add = |step: &Step, what: &dyn std::fmt::Display, texts: Pieces<'a>| {
        items.entry(step.id).or_default().extend([title(step, what)].into_iter().chain(texts));
    };
    let label = |text: &'static str| (Raw::from(text), Ordinary);
    let aside = "neither the user's words nor a part of the change";
    let words = (trace.plans.iter().map(|it| (&it.step, "an approved plan", &it.text)))
        .chain(trace.prompts.iter().map(|it| (&it.step, "the user", &it.text)))
        .chain(trace.asides.iter().map(|it| (&it.step, aside, &it.text)))
        .chain(trace.statements.iter().map(|it| (&it.step, "the agent", &it.text)));
    for (step, what, text) in words.filter(|(step, ..)| wants(step)) {
        add(step, &what, vec![(text.into(), Ordinary)]);
    }
    for command in trace.commands.iter().filter(|it| wants(&it.step)) {
        let (line, output) = evidence.kinds_of(command);
        let what = format!("{} · in {}", Fact::Ended(command.outcome), command.cwd);
        let (line, output) = (((&command.line).into(), line), ((&command.output).into(), output));
        add(&command.step, &what, vec![line, label("-- output"), output]);
    }
    for lookup in trace.lookups.iter().filter(|it| wants(&it.step)) {
        let [request, response] =
            [&lookup.request, &lookup.response].map(|text| (text.into(), Ordinary));
        add(&lookup.step, &lookup.tool, vec![request, label("-- response"), response]);
    }
    for refusal in trace.refusals.iter().filter(|it| wants(&it.step)) {
        let what = if refusal.by_user { "refused by the user" } else { "denied by the client" };
        let [call, reason] = [&refusal.call, &refusal.reason].map(|text| (text.into(), Ordinary));
        add(&refusal.step, &what, vec![call, label("-- reason"), reason]);
    }
    for change in trace.edits.iter().filter(|it| wants(&it.step)) {
        let [title, hunks] = edit(evidence, change);
        let hunks = if shows_hunks(change) { hunks } else { label("(not packed: git ignores it)") };
        items.entry(change.step.id).or_default().extend([title, hunks]);
    }
    items
}

fn edit<'a>(evidence: &Evidence, edit: &'a Edit) -> [(Raw<'a>, TextKind); 2] {
    let what = format!("{:?} {}", edit.change, edit.path);
    let what = what[..1].to_lowercase() + &what[1..];
    [title(&edit.step, what), ((&edit.hunks).into(), evidence.kind_of_file(&edit.path))]
}

/// Git's diff of a file or folder; failing that, the log's edits to it.
fn file<'a>(evidence: &'a Evidence, paths: &Paths, name: &str) -> Pieces<'a> {
    let typed = files::absolute(Path::new(name));
    let name = name.trim_start_matches("./");
    let is_meant =
        |path: &str| within(name, &paths.label(path)).is_some() || Path::new(path) == typed;
    let mut pieces = Pieces::new();
    for repo in &evidence.repos {
        for change in &repo.files {
            let path = in_repo(repo, &change.path);
            if change.path == name || is_meant(&path) {
                let title = format!("== {path} · +{} −{}", change.added, change.removed);
                pieces.push((title.into(), Ordinary));
                pieces.push((change.hunks.as_str().into(), evidence.kind_of_file(&change.path)));
            }
        }
    }
    if pieces.is_empty() {
        let edits = evidence.session.trace.edits.iter();
        let edits = edits.filter(|it| is_meant(&it.path) && !is_private(evidence, &it.step));
        pieces.extend(edits.flat_map(|it| edit(evidence, it)));
    }
    pieces
}
