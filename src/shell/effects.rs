//! What the analysis of a command line finds. Plain data.

/// All that can be told from a command line alone.
///
/// Paths are absolute, start with `~/`, or are relative to the folder in which the line starts,
/// with any `cd` before them applied. A path that depends on a variable is left out.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Effects {
    /// Files whose contents it reads or searches.
    pub reads: Vec<FileRead>,
    pub writes: Vec<FileWrite>,
    /// Bodies given to `apply_patch`.
    pub patches: Vec<PatchCall>,
    /// Other folders that it works in, by `cd` or `git -C`.
    pub folders: Vec<String>,
    /// The commits that it tries to make, by `git commit` or its like.
    pub commits: Vec<CommitCall>,
    /// It does nothing but run casefile, apart from `cd` and pagers such as `| tail`.
    pub only_casefile: bool,
    /// It only looks around (`ls`, `cat`, `rg`, `git status`), so a page may fold it.
    pub only_looks: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct FileRead {
    pub path: String,
    /// A later command of the line decides the exit status, and this one runs whatever that is.
    pub despite_failure: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct FileWrite {
    /// May be a folder or a glob.
    pub path: String,
    pub deletes: bool,
    /// The write happens even if the line as a whole fails, as in `cat > a <<EOF … EOF; pytest`.
    pub despite_failure: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct PatchCall {
    /// Empty for the starting folder.
    pub folder: String,
    pub body: String,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct CommitCall {
    /// Empty for the starting folder.
    pub folder: String,
    /// The first line of the message, where the command line has it.
    pub subject: Option<String>,
}
