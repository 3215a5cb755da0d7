//! What the analysis of a command line finds. Plain data.

/// All that can be told from a command line alone.
///
/// Paths are absolute, start with `~/`, or are relative to the folder in which the line starts,
/// with any `cd` before them applied. A path that depends on a variable is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Effects {
    /// Files whose contents it reads or searches.
    pub reads: Vec<FileRead>,
    /// What it may print besides `reads`: globs, operands that may be folders or revisions, and
    /// files that it may not reach. A path that cannot be resolved stands as it was typed.
    pub shows: Vec<String>,
    /// The variables and settings whose values it may print bare; `secret` for a key from a store.
    pub printed_names: Vec<String>,
    pub writes: Vec<FileWrite>,
    /// Bodies given to `apply_patch`.
    pub patches: Vec<PatchCall>,
    /// It tries to push.
    pub pushes: bool,
    /// `git commit` or `git push`, if it lets one of them run the repository's hooks.
    pub hooked: Option<&'static str>,
    /// The texts before and after each exit status that it prints, in order.
    pub echoes: Vec<(String, String)>,
    /// A wrapper such as `rtk` rewrites its output.
    pub condensed: bool,
    /// Other folders that it works in, by `cd` or `git -C`.
    pub folders: Vec<String>,
    /// The commits that it tries to make, by `git commit` or its like.
    pub commits: Vec<CommitCall>,
    /// It does nothing but run casefile, apart from `cd` and pagers such as `| tail`.
    pub only_casefile: bool,
    /// It only looks around (`ls`, `cat`, `rg`, `git status`), so a page may fold it.
    pub only_looks: bool,
    /// Its runs of known test, build and lint commands, in order.
    pub checks: Vec<Check>,
    /// The code that its formatters rewrite.
    pub formats: Vec<Family>,
    /// How many lines of output a `head` lets through. 0 where it counts otherwise.
    pub head: Option<usize>,
    /// Whether something unfamiliar in it could have run tests.
    pub could_test: CouldTest,
    /// What it may write besides `writes`.
    pub may_write: Vec<MayWrite>,
    /// What it sets out to change besides `writes`, if there is anything to change.
    pub aims: Vec<Aim>,
    /// Git commands that throw work away or skip a safeguard.
    pub destructive: Vec<Hazard>,
    /// Git commands that stage every change, whoever made it.
    pub blanket_staging: Vec<Hazard>,
    /// It lets git replace files of the working tree wholesale, which may undo edits.
    pub replaces_tree: bool,
    /// Whether it leaves the work in the stash, if it stashes or pops.
    pub stashed: Option<bool>,
    /// How often it pops or applies a stash.
    pub unstashes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileRead {
    pub path: String,
    /// A later command of the line decides the exit status, and this one runs whatever that is.
    pub despite_failure: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileWrite {
    /// May be a folder or a glob.
    pub path: String,
    pub deletes: bool,
    pub text: Option<Written>,
    /// The write happens even if the line as a whole fails, as in `cat > a <<EOF … EOF; pytest`.
    pub despite_failure: bool,
}

/// The text that a line puts into a file, by a here-document, `echo` or `printf`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Written {
    pub text: std::sync::Arc<str>,
    pub appends: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PatchCall {
    /// Empty for the starting folder.
    pub folder: String,
    pub body: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CommitCall {
    /// Empty for the starting folder.
    pub folder: String,
    /// The first line of the message, where the command line has it.
    pub subject: Option<String>,
}

/// Enough to tell, with a look at the disk, which files a command is about to change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Aim {
    /// A file, a folder or a glob.
    Path(String),
    /// The files that a formatter finds at `path`. In a folder it takes those with one of these
    /// space-separated endings, or all if there is none.
    Sources { path: String, endings: &'static str },
    /// The files that a unified diff names, less `strip` leading folders.
    Diff { folder: String, file: String, strip: usize },
}

/// Files that a line may or may not change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MayWrite {
    /// A file, a folder or a glob.
    Path(String),
    /// Files whose path holds one of these space-separated pieces, such as lock files.
    Containing(&'static str),
    /// Files whose name ends in one of these space-separated endings.
    Ending(&'static str),
    /// What a build leaves behind: anything but a change to a hand-written source.
    Products,
    Anything,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum CouldTest {
    #[default]
    No,
    /// Some program that casefile does not know.
    Perhaps,
    /// A wrapper script, or a program with a name like a test's.
    Likely,
}

/// A risky git command.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hazard {
    /// Its usual spelling, such as `git reset --hard`. Holds nothing from the line.
    pub form: &'static str,
    /// What it does, as a predicate: "discards uncommitted changes".
    pub description: &'static str,
    /// Empty for the starting folder; `None` where a variable decides.
    pub folder: Option<String>,
    pub reach: Reach,
    pub harm: Harm,
    /// The files that it restores. Empty if any of them is unknown.
    pub paths: Vec<String>,
}

/// What a hazard puts at risk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Harm {
    /// All uncommitted changes.
    Tree,
    /// The changes to some files.
    Files,
    Untracked,
    /// Work that is set aside, until it is popped.
    Stashing,
    Stash,
    History,
    /// Only the history that the one who pushes has seen.
    SeenHistory,
    Hooks,
    Staging,
}

/// Whether one command of a line ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Reach {
    #[default]
    Always,
    /// It ran if the line succeeded.
    OnSuccess,
    Maybe,
}

/// What the exit status of a line says of one command in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Standing {
    pub reach: Reach,
    /// The line may succeed though this command fails, as behind a pipe or `|| true`.
    pub masked: bool,
    /// The line may fail though this command does not.
    pub shared: bool,
    /// If the line fails, a later command is the likely cause.
    pub outlived: bool,
}

/// One run of a test, build or lint command.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Check {
    pub kind: CheckKind,
    /// `pytest`, `cargo test`, `make lint`.
    pub runner: String,
    pub family: Family,
    /// It is a formatter that only reports.
    pub checks_format: bool,
    /// The name of the script or target, where the project decides what really runs.
    pub task: Option<String>,
    /// Empty for the starting folder; `None` where a variable decides.
    pub folder: Option<String>,
    pub scope: Scope,
    pub standing: Standing,
    /// How many of the line's `writes` come before it.
    pub writes_before: usize,
    /// Whether the work lay in the stash meanwhile, if the line stashed or popped before it.
    pub stashed: Option<bool>,
    pub window: Window,
    /// Which of the line's `echoes` gives a status after it, and what that status says of it.
    pub echo: Option<(usize, Standing)>,
}

impl Check {
    pub(crate) fn is_of_types(&self) -> bool {
        ["tsc", "type", "mypy", "pyright"].iter().any(|name| self.runner.contains(name))
    }

    /// A hook of git's ran it, so only the output tells of it.
    pub(crate) fn is_by_hook(&self) -> bool {
        self.runner.starts_with("git ")
    }
}

/// How much of a check's output the line lets through, unless a `head` cuts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Window {
    /// It goes through a filter that may drop a failure and keep a pass, such as `grep ok`.
    Flattering,
    /// It goes to a file, or through another filter.
    Unknown,
    /// So many last lines; 0 where `tail` counts otherwise.
    Tail(usize),
    #[default]
    Whole,
}

impl Window {
    pub(crate) fn is_filtered(self) -> bool {
        self <= Self::Unknown
    }
}

/// The part of its folder that a check looks at. Empty for all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    /// Files and folders. A test within a file is spelt like a file within a folder.
    pub paths: Vec<String>,
    /// Names of tests, markers or packages.
    pub filters: Vec<Filter>,
    /// Paths and names of tests that it leaves out.
    pub excluded: Vec<String>,
    /// It does not descend into folders, as `go test` without `./...`.
    pub shallow: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Filter {
    pub by: Axis,
    pub text: String,
}

/// Filters on different axes cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Axis {
    Name,
    Package,
    /// `--lib`, `--test cli`.
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CheckKind {
    Test,
    Build,
    Lint,
}

impl CheckKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Build => "build",
            Self::Lint => "lint",
        }
    }
}

/// The code that a runner can check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Any,
    C,
    Dotnet,
    Elixir,
    Go,
    JavaScript,
    Jvm,
    Php,
    Python,
    Ruby,
    Rust,
    Shell,
    Swift,
}
