//! The marker line: what `refresh`, `show` and the gate need, as JSON in an HTML comment.

mod paths;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::options::{Language, Options};
use crate::client::{Address, Client};
use crate::file_kind::BUNDLE_MARK;
use crate::repo::{self, Fingerprint};
use crate::trace::Id;
pub(super) use paths::{without_home, without_name};

pub(super) const FORMAT: u32 = 2;

/// A stored format: fields may be added, with defaults, and none may change its meaning.
///
/// On the page a path in the home folder starts with `~`. Once read, it is absolute again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Marker {
    pub format: u32,
    /// When the evidence was gathered, in RFC 3339.
    pub made: String,
    /// The main one first. A bundle of a commit may have none.
    #[serde(default)]
    pub sessions: Vec<StoredSession>,
    /// The author chose them, so no other may join.
    #[serde(default, skip_serializing_if = "is_default")]
    pub named: bool,
    /// The folder in which the main session started.
    pub cwd: Option<PathBuf>,
    pub options: StoredOptions,
    pub repos: Vec<Stamp>,
    /// The ids that exist, as ranges: `P1-3 C1-40 A1.C1-2 L2.E1`. `A*` stands for any subagent's.
    pub(super) ids: String,
    /// The rules that were raised.
    pub findings: Vec<String>,
    /// The digest of the pack beside the bundle; empty if it has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pack: String,
    /// Of the marker up to here and of the evidence. It must stay the last field.
    pub digest: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredSession {
    /// 1 for the main session, 2 for `L2`, and so on.
    pub number: u32,
    pub client: Client,
    /// The client's own; empty if it is not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: String,
    /// `*` stands for a folder whose name would give away the user's.
    pub path: PathBuf,
}

impl StoredSession {
    /// Its log, if that is where it was or has only been compressed there.
    pub(crate) fn log(&self) -> Option<PathBuf> {
        paths::find(&self.path).or_else(|| paths::find(&self.path.with_extension("jsonl.zst")))
    }

    pub(crate) fn address(&self) -> Address {
        let path = paths::find(&self.path).unwrap_or_else(|| self.path.clone());
        Address { client: self.client, path, id: self.id.clone() }
    }
}

/// The options that a bundle was made with, and is renewed with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StoredOptions {
    #[serde(skip_serializing_if = "is_default")]
    pub last_n: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub include_subagents: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub repos: Vec<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub base: Option<String>,
    /// By full hashes.
    #[serde(skip_serializing_if = "is_default")]
    pub commit: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub client: Option<Client>,
    pub budget: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub language: Language,
    #[serde(skip_serializing_if = "is_default")]
    pub template: Option<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub agent: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl From<StoredOptions> for Options {
    fn from(stored: StoredOptions) -> Self {
        Self {
            last_n: stored.last_n,
            include_subagents: stored.include_subagents,
            repos: stored.repos,
            base: stored.base,
            commit: stored.commit,
            budget: stored.budget,
            language: stored.language,
            template: stored.template,
            ..Self::default()
        }
    }
}

/// A repository, and the work in it as it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub root: PathBuf,
    pub tree: Fingerprint,
}

/// What stands in the marker until the page that it sums up is finished.
pub(super) const BLANK_DIGEST: &str = "00000000000000000000000000000000";

impl Marker {
    pub(super) fn to_line(&self) -> String {
        comment(BUNDLE_MARK, self)
    }

    /// Reads a marker line, or says what is wrong with it.
    pub(super) fn from_line(line: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        /// Format 1 has these in the place of `sessions`.
        #[derive(Deserialize)]
        struct OnlySession {
            client: Client,
            log: PathBuf,
        }
        let json = line.trim().trim_start_matches(BUNDLE_MARK).trim_end_matches("-->");
        let damaged = |error| format!("the casefile marker is damaged ({error})");
        let read = || serde_json::from_str::<Self>(json).map_err(damaged);
        match serde_json::from_str(json).map_err(damaged)? {
            Version { format: 1 } => {
                let OnlySession { client, log } = serde_json::from_str(json).map_err(damaged)?;
                let only = StoredSession { number: 1, client, id: String::new(), path: log };
                Ok(Self { sessions: vec![only], ..read()? })
            }
            Version { format: FORMAT } => read().map(Self::at_home),
            Version { format } => {
                Err(format!("the bundle has format {format}, which needs a newer casefile"))
            }
        }
    }

    fn at_home(mut self) -> Self {
        let logs = self.sessions.iter_mut().map(|session| &mut session.path);
        let roots = self.repos.iter_mut().map(|repo| &mut repo.root);
        let options = self.options.repos.iter_mut().chain(&mut self.options.template);
        paths::bring_home(logs.chain(roots).chain(options).chain(&mut self.cwd));
        self
    }

    /// The tree to compare with: the clone that holds the bundle, else the caller's, else the original.
    pub(crate) fn checkout_of(
        &self,
        stamp: &Stamp,
        bundle: &Path,
        caller: Option<&Path>,
    ) -> Option<PathBuf> {
        let is_anothers = |root: &PathBuf| self.repos.iter().any(|other| other.root == *root);
        let is_copy = |root: &PathBuf| {
            *root == stamp.root
                || !is_anothers(root) && repo::is_clone(root, &stamp.root, &stamp.tree, bundle)
        };
        let nearby = || [Some(bundle), caller].into_iter().flatten().filter_map(repo::root_of);
        // A submodule lies in each clone where it lay in the original.
        let tails =
            || stamp.root.ancestors().skip(1).filter_map(|top| stamp.root.strip_prefix(top).ok());
        let within = nearby().flat_map(|root| tails().map(move |tail| root.join(tail)));
        let mut candidates = within.filter(|it| self.format > 1 && is_root(it)).chain(nearby());
        candidates.find(is_copy).or_else(|| Some(stamp.root.clone()).filter(|root| is_root(root)))
    }

    /// Where the repository is now: where it was, or else a copy of it near the bundle or the caller.
    pub(crate) fn root_now(&self, stamp: &Stamp, bundle: &Path, caller: &Path) -> PathBuf {
        let moved = (!is_root(&stamp.root)).then(|| self.checkout_of(stamp, bundle, Some(caller)));
        moved.flatten().unwrap_or_else(|| stamp.root.clone())
    }

    pub(crate) fn roots_now(&self, bundle: &Path, caller: &Path) -> impl Iterator<Item = PathBuf> {
        self.repos.iter().map(|stamp| self.root_now(stamp, bundle, caller))
    }

    pub(crate) fn has_id(&self, id: Id) -> bool {
        let holds = |range: &str| {
            let (first, last) = range.split_once('-').unwrap_or((range, ""));
            let Ok(first) = first.parse::<Id>() else { return range == "A*" && id.is_subagent() };
            (first..=Id { number: last.parse().unwrap_or(first.number), ..first })
                .contains(&id.numbered())
        };
        self.ids.split(' ').any(holds)
    }
}

/// A line of JSON in the HTML comment that `mark` opens. No text in it can close that.
pub(super) fn comment(mark: &str, value: &impl Serialize) -> String {
    // Every path was redacted as text, so there is nothing that JSON could not hold.
    let json = serde_json::to_string(value).unwrap_or_default();
    format!("{mark} {} -->\n", json.replace('<', r"\u003c").replace('>', r"\u003e"))
}

fn is_root(folder: &Path) -> bool {
    repo::root_of(folder).is_some_and(|root| root == folder)
}
