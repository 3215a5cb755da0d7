//! The `## File ownership` section, and the conflicts that follow from it.

use std::fmt;

use super::pattern::{self, LENGTH_LIMIT, Pattern};
use super::{Line, Outline, name};

/// All entries of a handoff file: frozen first, then reserved, then owned.
#[derive(Debug, Default)]
pub(crate) struct Ownership {
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub class: Class,
    /// As written, without backticks.
    pub pattern: String,
    pub owner: String,
    matcher: Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    Frozen,
    UserReserved,
    AgentOwned,
}

/// An entry that forbids an agent to edit a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Conflict {
    pub path: String,
    pub class: Class,
    pub pattern: String,
    pub owner: String,
    pub agent: String,
}

/// The first fault in an ownership section.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Malformed {
    pub line: usize,
    pub message: String,
}

impl Ownership {
    pub(crate) const TITLE: &str = "File ownership";

    pub(crate) fn parse(text: &str) -> Result<Self, Malformed> {
        let outline = Outline::new(text.as_bytes());
        let sections: Vec<_> =
            outline.sections().filter(|section| section[0].is_heading(2, Self::TITLE)).collect();
        let end = sections.last().and_then(|section| section.last()).map(|line| line.number);
        if let Some(line) = outline.open_fence.filter(|&line| end.is_none_or(|end| line <= end)) {
            return Err(Malformed::open_fence(line));
        }
        let Some(first) = sections.first() else {
            let why = if text.contains('\0') { "; is the file UTF-16, not UTF-8?" } else { "" };
            return Err(Malformed::new(1, format!("there is no `## File ownership` section{why}")));
        };
        let mut entries = Vec::new();
        for section in &sections {
            read_entries(section, &mut entries)?;
        }
        for class in Class::ALL {
            if !sections.iter().copied().flatten().any(|line| Class::of(line) == Some(class)) {
                let message = format!("the ownership section has no `### {class}` heading");
                return Err(Malformed::new(first[0].number, message));
            }
        }
        entries.sort_by_key(|entry| entry.class);
        Ok(Self { entries })
    }

    /// Why `agent` may not edit `path`, which is relative to the project's root.
    pub(crate) fn conflicts(&self, path: &str, agent: &str) -> Vec<Conflict> {
        let path = pattern::clean(path);
        let matching = self.entries.iter().filter(|entry| entry.matcher.matches(&path));
        let conflict = |entry: &Entry| Conflict {
            path: path.clone(),
            class: entry.class,
            pattern: entry.pattern.clone(),
            owner: entry.owner.clone(),
            agent: agent.to_owned(),
        };
        matching.filter(|entry| entry.bars(agent)).map(conflict).collect()
    }

    /// Whether `path` is listed as this agent's, and as nothing else.
    pub(crate) fn is_lane_of(&self, path: &str, agent: &str) -> bool {
        let path = pattern::clean(path);
        let mut matching = self.entries.iter().filter(|it| it.matcher.matches(&path)).peekable();
        matching.peek().is_some() && matching.all(|entry| !entry.bars(agent))
    }
}

fn read_entries(section: &[Line], entries: &mut Vec<Entry>) -> Result<(), Malformed> {
    let mut class = None;
    for line in section {
        class = Class::of(line).or(class);
        if let Some(text) = line.bullet() {
            let fault = |message| Malformed::new(line.number, message);
            let class = class.ok_or_else(|| fault("this entry stands before any class heading"))?;
            entries.push(Entry::parse(class, text).map_err(fault)?);
        }
    }
    Ok(())
}

impl Entry {
    /// Reads the text after a bullet.
    pub(crate) fn parse(class: Class, text: &str) -> Result<Self, &'static str> {
        let (pattern, rest) = text.split_once(':').ok_or("this entry has no colon")?;
        let (pattern, owner) = (pattern.trim().trim_matches('`').trim(), name::owner(rest));
        if pattern.is_empty() {
            Err("this entry has no pattern")
        } else if pattern.len() > LENGTH_LIMIT {
            Err("this pattern is longer than the limit of 1,024 bytes")
        } else if owner.is_empty() {
            Err("this entry has no owner")
        } else {
            Ok(Self { class, pattern: pattern.to_owned(), owner, matcher: Pattern::new(pattern) })
        }
    }

    /// Whether the files of this entry are closed to `agent`.
    pub(crate) fn bars(&self, agent: &str) -> bool {
        self.class != Class::AgentOwned || !name::same_agent(&self.owner, agent)
    }
}

impl Class {
    const ALL: [Self; 3] = [Self::AgentOwned, Self::UserReserved, Self::Frozen];

    fn of(line: &Line) -> Option<Self> {
        Self::ALL.into_iter().find(|class| line.is_heading(3, class.title()))
    }

    fn title(self) -> &'static str {
        match self {
            Self::Frozen => "frozen",
            Self::UserReserved => "user-reserved",
            Self::AgentOwned => "agent-owned",
        }
    }
}

impl Malformed {
    pub(crate) const REMEDY: &str = "`## File ownership` needs `### agent-owned`, \
        `### user-reserved` and `### frozen`, each with lines such as `- src/*: Codex — why`, \
        or with no bullet at all";

    pub(crate) fn open_fence(line: usize) -> Self {
        Self::new(line, "this code fence is never closed")
    }

    fn new(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.class {
            Class::AgentOwned => write!(f, "`{}` ({})", self.pattern, self.owner),
            class => write!(f, "`{}` ({class})", self.pattern),
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.title())
    }
}

/// In cli-collaboration's words, which scripts look for.
impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, class, pattern, owner, agent } = self;
        match class {
            Class::AgentOwned => write!(f, "{path} is owned by {owner} via {pattern}, not {agent}"),
            _ => write!(f, "{path} matches {class} ownership {pattern}"),
        }
    }
}

#[cfg(test)]
mod tests;
