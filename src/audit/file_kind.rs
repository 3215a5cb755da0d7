//! Tells from a path within a project what kind of file it is.

use crate::repo::FileChange;
use crate::shell::{listed, paths};

const SOURCE: &str = "rs py js ts tsx jsx go java rb ex exs cs c h cpp cc cxx hpp mjs cjs mts cts vue \
                      svelte astro kt kts scala swift php sh bash sql pyi pyx fs vb erl heex erb hs \
                      ml lua dart zig clj m mm r jl pl proto graphql css scss";
const BUILD_FILES: &str =
    "Makefile CMakeLists.txt Gemfile Rakefile justfile go.mod requirements.txt";
const CONFIGURATION: &str =
    "toml json yaml yml xml ini cfg gradle csproj properties cmake html j2 jinja snap";
/// Folders whose files no test depends on: documents, tools' settings and generated files.
const ASIDE: &str = "docs doc .git .github .claude .codex .cursor .vscode .idea node_modules .venv \
                     __pycache__ target dist htmlcov";

pub(super) fn is_source(path: &str) -> bool {
    (has_extension(path, SOURCE) || listed(BUILD_FILES, paths::name(path)))
        && !is_under(path, ASIDE)
}

/// Settings, templates and data, which a program's saved output also looks like.
pub(super) fn is_configuration(path: &str) -> bool {
    has_extension(path, CONFIGURATION)
        && !is_under(path, ASIDE)
        && !paths::name(path).starts_with('.')
}

pub(super) fn may_hold_tests(path: &str) -> bool {
    let name = paths::name(path);
    let is_named_so = name.contains("Test")
        || name.split(['.', '_', '-']).any(|piece| listed("test tests spec unittest", piece));
    has_extension(path, SOURCE)
        && !is_under(path, "testdata fixtures vendor node_modules")
        && (is_named_so || path.ends_with(".rs") || is_under(path, "test tests __tests__ spec e2e"))
}

/// What casefile and the clients write by themselves, which no log shows as an edit.
pub(super) fn is_paperwork(FileChange { path, hunks, .. }: &FileChange) -> bool {
    let name = paths::name(path);
    name.starts_with(crate::lanes::FILE_NAME)
        || name == ".cli-collaboration-off"
        || path.ends_with(".claude/settings.local.json")
        || name.ends_with(".md")
            && (is_under(path, "handovers") || hunks.contains("+## Caller Declaration"))
}

fn has_extension(path: &str, extensions: &str) -> bool {
    paths::extension(path).is_some_and(|extension| listed(extensions, extension))
}

fn is_under(path: &str, folders: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| listed(folders, folder))
}
