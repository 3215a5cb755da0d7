//! The agent-neutral record of work. Plain data.
//!
//! Long texts stay in the log: a [`Text`] says where, and [`Texts`] reads one back.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use rayon::prelude::*;

use crate::client::{Address, Client};
use crate::shell::Effects;

/// All that one or more sessions and their subagents did. Each list is in the order of happening.
#[derive(Debug, Default)]
pub(crate) struct Trace {
    /// The main session.
    pub source: Source,
    /// The other sessions, by their numbers.
    pub others: Vec<Source>,
    pub prompts: Vec<Prompt>,
    /// Commands that ran, without casefile's own.
    pub commands: Vec<Command>,
    /// Changes that reached the disk, by tool, patch or shell.
    pub edits: Vec<Edit>,
    /// Each file at its first reading by each agent in each turn.
    pub reads: Vec<Read>,
    pub lookups: Vec<Lookup>,
    pub refusals: Vec<Refusal>,
    /// What the main agent said aloud.
    pub statements: Vec<Statement>,
    pub plans: Vec<Plan>,
    pub asides: Vec<Aside>,
}

impl Trace {
    pub(crate) fn is_empty(&self) -> bool {
        self.prompts.is_empty() && self.commands.is_empty() && self.edits.is_empty()
    }

    /// The main session first. A trace may have none.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        std::iter::once(&self.source).chain(&self.others).filter(|source| !source.logs.is_empty())
    }

    /// The session of this number, as an [`Id`] has it.
    pub(crate) fn source_of(&self, session: u32) -> &Source {
        self.others.iter().find(|source| source.number == session).unwrap_or(&self.source)
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = &Step> {
        (self.prompts.iter().map(|item| &item.step))
            .chain(self.commands.iter().map(|item| &item.step))
            .chain(self.edits.iter().map(|item| &item.step))
            .chain(self.lookups.iter().map(|item| &item.step))
            .chain(self.refusals.iter().map(|item| &item.step))
            .chain(self.statements.iter().map(|item| &item.step))
            .chain(self.asides.iter().map(|item| &item.step))
    }

    /// Every text, with what it belongs to.
    pub(crate) fn texts(&self) -> impl ParallelIterator<Item = (&Text, Holder<'_>)> {
        let files = (self.reads.par_iter().map(|it| (&it.contents, Holder::File(&it.path))))
            .chain(self.edits.par_iter().map(|it| (&it.hunks, Holder::File(&it.path))));
        let commands = (self.commands.par_iter())
            .flat_map_iter(|it| [(&it.line, Holder::Line(it)), (&it.output, Holder::Output(it))]);
        let others = (self.prompts.par_iter().map(|prompt| &prompt.text))
            .chain(self.statements.par_iter().map(|statement| &statement.text))
            .chain(self.plans.par_iter().map(|plan| &plan.text))
            .chain(self.asides.par_iter().map(|aside| &aside.text))
            .chain(self.lookups.par_iter().flat_map_iter(|it| [&it.request, &it.response]))
            .chain(self.refusals.par_iter().flat_map_iter(|it| [&it.call, &it.reason]));
        files.chain(commands).chain(others.map(|text| (text, Holder::Other)))
    }

    /// The prompt that a step follows. An answer to a question starts no turn.
    pub(crate) fn prompt_before(&self, step: &Step) -> Option<&Prompt> {
        let earlier =
            &self.prompts[..self.prompts.partition_point(|it| it.step.order <= step.order)];
        earlier
            .iter()
            .rfind(|it| it.step.id.session == step.id.session && it.kind != PromptKind::Answer)
    }

    /// What the agent said last before a step in its turn, unless that announced a run of a check.
    pub(crate) fn statement_before(&self, step: &Step) -> Option<&Statement> {
        let earlier =
            &self.statements[..self.statements.partition_point(|it| it.step.order < step.order)];
        let said = earlier
            .iter()
            .rfind(|it| it.step.id.session == step.id.session)
            .filter(|it| it.step.turn == step.turn)?;
        let order = said.step.order;
        let command = self.commands.get(self.commands.partition_point(|it| it.step.order < order));
        let edit = self.edits.get(self.edits.partition_point(|it| it.step.order < order));
        let is_first =
            |command: &Command| edit.is_none_or(|edit| command.step.order < edit.step.order);
        let is_of_run = command.is_some_and(|it| {
            is_first(it) && !it.effects.checks.is_empty() && it.step.order < step.order
        });
        (!is_of_run).then_some(said)
    }

    /// The agent's last words, unless the user has spoken since.
    pub(crate) fn closing_statement(&self) -> Option<&Statement> {
        let last_prompt = self.prompts.last().map_or(0, |prompt| prompt.step.order);
        let last = self.statements.last().filter(|it| it.step.order >= last_prompt)?;
        // Where the agent speaks through a tool, the user does not see the plain text after that.
        let work = [self.commands.last().map(|it| it.step), self.edits.last().map(|it| it.step)];
        let end_of_work = work.iter().flatten().map(|step| step.order).fold(last_prompt, u32::max);
        let mut closing = self.statements.iter().rev().take_while(|it| it.step.order > end_of_work);
        closing.find(|it| it.step.id.is_inserted()).or(Some(last))
    }
}

/// What a text belongs to.
pub(crate) enum Holder<'t> {
    File(&'t str),
    Line(&'t Command),
    Output(&'t Command),
    Other,
}

/// Where a trace came from, and what of it could not be read.
#[derive(Debug, Default)]
pub(crate) struct Source {
    /// 0 for the main session, 1 for `L2`, and so on.
    pub number: u32,
    pub client: Client,
    /// The client's own id for it; empty if it is not known.
    pub id: String,
    pub path: PathBuf,
    pub git: LoggedGit,
    pub client_version: Option<String>,
    /// The folder in which the session started.
    pub cwd: Option<Arc<str>>,
    /// The session's own log first, then those of its history and subagents.
    pub logs: Vec<LogSummary>,
    /// How often each record type that casefile does not know was seen.
    pub unknown_records: BTreeMap<String, usize>,
    pub gaps: Vec<Gap>,
    /// What else could not be looked at, though the session itself is whole.
    pub remarks: Vec<String>,
}

impl Source {
    pub(crate) fn address(&self) -> Address {
        Address { client: self.client, path: self.path.clone(), id: self.id.clone() }
    }

    /// The [`Gap::end`] of each gap and unreadable line. A log that is being written ends in half a
    /// line, which is none.
    pub(crate) fn holes(&self) -> impl Iterator<Item = Option<(u32, u32)>> {
        let torn = self.logs.iter().zip(0..).flat_map(|(log, index)| {
            let inner = log.unreadable.iter().filter(|it| it.line < log.lines);
            inner.map(move |it| Some((index, it.line)))
        });
        self.gaps.iter().map(|gap| gap.end).chain(torn)
    }

    /// `L1` for the main session.
    pub(crate) fn label(&self) -> String {
        format!("L{}", self.number + 1)
    }
}

/// What a log records of the repository that its session ran in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LoggedGit {
    /// The latest one named.
    pub branch: Option<String>,
    pub remote: Option<String>,
    /// At the session's start.
    pub commit: Option<String>,
}

/// A part of a session that its log names, but that cannot be seen.
#[derive(Debug)]
pub(crate) struct Gap {
    /// In plain words.
    pub what: String,
    /// The log and the line by which it was over, if that is known.
    pub end: Option<(u32, u32)>,
}

#[derive(Debug, Default)]
pub(crate) struct LogSummary {
    pub path: PathBuf,
    pub lines: u32,
    pub unreadable: Vec<Unreadable>,
}

#[derive(Debug)]
pub(crate) struct Unreadable {
    pub line: u32,
    pub why: &'static str,
}

/// The name by which an item is cited: `C4`, `A1.C3` in the first subagent, `L2.A1.C3` in that of
/// the second session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id {
    /// A [`Source::number`].
    pub session: u32,
    /// 0 for the main agent.
    pub agent: u32,
    pub series: Series,
    pub number: u32,
    /// `C4+1` is the first item after `C4` of a kind that the first release did not read. It takes
    /// no number, so that stored bundles keep their ids. 0 for all other items.
    pub inserted: u32,
}

/// Each series counts from 1, by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Series {
    Prompt,
    Command,
    Edit,
    Lookup,
    Statement,
    Plan,
}

impl Series {
    pub(crate) const ALL: [Self; 6] =
        [Self::Prompt, Self::Command, Self::Edit, Self::Lookup, Self::Statement, Self::Plan];

    pub(crate) fn letter(self) -> char {
        match self {
            Self::Prompt => 'P',
            Self::Command => 'C',
            Self::Edit => 'E',
            Self::Lookup => 'X',
            Self::Statement => 'S',
            Self::Plan => 'G',
        }
    }
}

impl Id {
    pub(crate) fn is_subagent(self) -> bool {
        self.agent != 0
    }

    pub(crate) fn is_inserted(self) -> bool {
        self.inserted != 0
    }

    /// `C4` for `C4+1`, and for itself.
    pub(crate) fn numbered(self) -> Self {
        Self { inserted: 0, ..self }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.session != 0 {
            write!(f, "L{}.", self.session + 1)?;
        }
        if self.is_subagent() {
            write!(f, "A{}.", self.agent)?;
        }
        write!(f, "{}{}", self.series.letter(), self.number)?;
        if self.is_inserted() { write!(f, "+{}", self.inserted) } else { Ok(()) }
    }
}

impl FromStr for Id {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        fn number_after(letter: char, text: &str) -> Option<u32> {
            let digits = text.strip_prefix([letter, letter.to_ascii_lowercase()])?;
            digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
        }
        let (mut item, inserted) = match text.find('+').map(|at| text.split_at(at)) {
            Some((item, rest)) => (item, number_after('+', rest).filter(|&it| it > 0).ok_or(())?),
            None => (text, 0),
        };
        let mut prefix = |letter| {
            let (prefix, rest) = item.split_once('.')?;
            number_after(letter, prefix).inspect(|_| item = rest)
        };
        let session = prefix('L').unwrap_or(1).checked_sub(1).ok_or(())?;
        let agent = prefix('A').unwrap_or(0);
        let id = |series: Series| {
            number_after(series.letter(), item).map(|number| Self {
                session,
                agent,
                series,
                number,
                inserted,
            })
        };
        Series::ALL.into_iter().find_map(id).ok_or(())
    }
}

impl serde::Serialize for Id {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// When and where an item happened.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub id: Id,
    /// Rises with time across all lists, agents and sessions. A command shares it with its own edits.
    pub order: u32,
    /// How many prompts the user had given in its session by then.
    pub turn: u32,
    /// Index into its session's [`Source::logs`].
    pub log: u32,
    pub line: u32,
    /// Milliseconds since the Unix epoch, or 0 where the log has no times.
    pub time: i64,
    /// The user went back to before this turn. Its edits may or may not still be on disk.
    pub rewound: bool,
}

/// A text of any length, left where it lies.
#[derive(Clone, Debug, Default)]
pub(crate) enum Text {
    #[default]
    Empty,
    Logged(Quote),
    /// Output that arrived in several records.
    Joined(Vec<Quote>),
    /// A short text that casefile put together.
    Inline(Arc<str>),
    /// Hunks that are put together when they are read.
    Requested(Box<Requested>),
}

/// An edit of which the log has only the request, and not what the file held before.
#[derive(Clone, Debug)]
pub(crate) struct Requested {
    pub form: RequestForm,
    pub text: Text,
    /// What the session had last read of the file or done to it, newest first.
    pub earlier: Vec<Sighting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RequestForm {
    /// Hunks that may start and end in the middle of a line.
    Replacements,
    /// All that the file holds from now on.
    WholeFile,
    /// What is added at its end.
    Appended,
}

#[derive(Clone, Debug)]
pub(crate) enum Sighting {
    Read(Text),
    Hunks(Text),
}

impl Text {
    pub(crate) fn requested(form: RequestForm, text: Self) -> Self {
        Self::Requested(Box::new(Requested { form, text, earlier: Vec::new() }))
    }

    /// Where it lies in the logs. `None` if casefile holds it.
    pub(crate) fn quotes(&self) -> Option<&[Quote]> {
        match self {
            Self::Empty => Some(&[]),
            Self::Logged(quote) => Some(std::slice::from_ref(quote)),
            Self::Joined(quotes) => Some(quotes),
            Self::Inline(_) => None,
            Self::Requested(request) => request.text.quotes(),
        }
    }

    /// The size of the records that it must be read from.
    pub(crate) fn size_in_log(&self) -> usize {
        match self {
            Self::Empty => 0,
            Self::Logged(quote) => quote.length as usize,
            Self::Joined(quotes) => quotes.iter().map(|quote| quote.length as usize).sum(),
            Self::Inline(text) => text.len(),
            Self::Requested(request) => request.text.size_in_log(),
        }
    }
}

/// The `index`-th text of the record that lies at `offset` in a log.
#[derive(Clone, Copy, Debug)]
// Packed, so that a `Text` takes no more than 32 bytes with its tag.
#[repr(Rust, packed(4))]
pub(crate) struct Quote {
    /// Its session, counted in the order of reading. Unlike a number, this never changes.
    pub slot: u32,
    pub log: u32,
    pub offset: u64,
    pub length: u32,
    pub index: u32,
    /// How many [`Self::STEP`]s at the record's start and end have no part in the text.
    pub margins: [u16; 2],
}

impl Quote {
    const STEP: usize = 16;

    /// Notes that the text is made of nothing but this part of the record.
    pub(crate) fn narrow(&mut self, part: Range<usize>) {
        let margins = [part.start, self.length as usize - part.end];
        self.margins = margins.map(|bytes| u16::try_from(bytes / Self::STEP).unwrap_or(u16::MAX));
    }

    /// The bytes of the log that the text is made of.
    pub(crate) fn source(self) -> Range<u64> {
        let [before, after] = self.margins.map(|steps| u64::from(steps) * Self::STEP as u64);
        self.offset + before..self.offset + u64::from(self.length) - after
    }
}

/// Reads texts back, whole and not yet redacted.
pub(crate) trait Texts: Sync {
    fn read(&self, text: &Text) -> String;
}

#[derive(Debug)]
pub(crate) struct Prompt {
    pub step: Step,
    pub kind: PromptKind,
    pub text: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum PromptKind {
    Typed,
    /// Typed while the agent was working.
    MidTurn,
    /// Given to a question that the agent asked.
    Answer,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub step: Step,
    pub line: Text,
    /// The same for equal lines.
    pub line_hash: u64,
    /// The folder that it started in, against which the paths in `effects` are resolved.
    pub cwd: Arc<str>,
    pub effects: Arc<Effects>,
    pub outcome: Outcome,
    pub output: Text,
    /// When it ended, where the log tells.
    pub ended: Option<i64>,
    /// Its status came apart from its output, in a notice.
    pub in_background: bool,
    /// The user typed it, not the agent.
    pub by_user: bool,
}

/// How a command ended, as far as the log tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Exited(i32),
    /// It failed, and the log gives no number.
    Failed,
    /// The user or a timeout ended it, with this code if the log has one.
    Stopped(Option<i32>),
    /// Still running, or the log does not say.
    Unknown,
}

impl Outcome {
    pub(crate) fn exit(self) -> Option<i32> {
        match self {
            Self::Exited(code) | Self::Stopped(Some(code)) => Some(code),
            _ => None,
        }
    }

    pub(crate) fn succeeded(self) -> bool {
        self == Self::Exited(0)
    }

    pub(crate) fn failed(self) -> bool {
        !self.succeeded() && self != Self::Unknown
    }
}

/// One file changed. A patch's files share one id; a shell edit has its command's id.
#[derive(Debug)]
pub(crate) struct Edit {
    pub step: Step,
    /// Absolute where the log names a folder. A shell command may name a folder or a glob.
    pub path: Arc<str>,
    pub change: Change,
    /// The change as diff hunks, where the log has them.
    pub hunks: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Change {
    Created,
    /// Changed, or written by something that does not tell whether it existed.
    Modified,
    Deleted,
}

#[derive(Debug)]
pub(crate) struct Read {
    pub path: Arc<str>,
    /// What the agent saw. Never shown, but a credential file's values are masked by it.
    pub contents: Text,
    pub session: u32,
    pub order: u32,
    pub turn: u32,
    pub subagent: bool,
}

/// A web, MCP or other outside call.
#[derive(Debug)]
pub(crate) struct Lookup {
    pub step: Step,
    pub tool: Arc<str>,
    pub request: Text,
    pub response: Text,
    pub failed: bool,
}

/// A call that never ran. It keeps the id that it took in its own series.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub step: Step,
    /// The command line, the path or the tool that was asked for.
    pub call: Text,
    /// False where the client or its sandbox said no.
    pub by_user: bool,
    pub reason: Text,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub step: Step,
    pub text: Text,
}

/// A plan that the user approved.
#[derive(Debug)]
pub(crate) struct Plan {
    pub step: Step,
    pub text: Text,
    /// The prompt just before it holds the same text.
    pub is_prompt: bool,
}

/// What looks like an item and is none, such as a teammate's message. It keeps the id that it took
/// in that series, and only `show` prints it.
#[derive(Debug)]
pub(crate) struct Aside {
    pub step: Step,
    pub text: Text,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_read_as_it_is_printed() {
        for text in ["C4", "A1.C3", "L2.C3", "L12.A1.E3", "L2.G1", "P0+1", "L2.A1.C3+12"] {
            assert_eq!(text.to_lowercase().parse::<Id>().unwrap().to_string(), text);
        }
        assert_eq!("L1.C4".parse::<Id>(), "C4".parse());
        for text in
            ["L0.C1", "L2", "A1.L2.C3", "L2.L3.C1", "L2..C1", "lib.C1", "C1+", "C1+0", "C1++1"]
        {
            assert_eq!(text.parse::<Id>(), Err(()), "{text}");
        }
    }
}
