//! Tells from a path within a project what kind of file it is.

use std::path::{Path, PathBuf};

use crate::client::{self, PROFILES};
use crate::diff::{ChangeKind, FileDiff, Hunks, Line, Sign};
use crate::shell::{listed, paths};

const SOURCE: &str = "rs py js ts tsx jsx go java rb ex exs cs c h cpp cc cxx hpp mjs cjs mts cts vue \
                      svelte astro kt kts scala swift php sh bash sql pyi pyx fs vb erl heex erb hs \
                      ml lua dart zig clj m mm r jl pl proto graphql css scss";
const BUILD_FILES: &str =
    "Makefile CMakeLists.txt Gemfile Rakefile justfile go.mod requirements.txt";
const CONFIGURATION: &str =
    "toml json yaml yml xml ini cfg gradle csproj properties cmake html j2 jinja snap";
/// Folders whose files no test depends on: tools' settings and generated files.
const ASIDE: &str =
    ".git .github .cursor .vscode .idea node_modules .venv __pycache__ dist htmlcov";
/// The same, unless they stand among the sources, as `src/docs` does.
const ASIDE_AT_TOP: &str = "docs doc target";
const SOURCE_ROOTS: &str = "src lib app pkg internal";
/// The endings and the folders of lock files and of what tools write.
const GENERATED_ENDINGS: &str = ".lock .lockb .lockfile -lock.json -lock.yaml .lock.json \
                                 npm-shrinkwrap.json go.sum .min.js .min.css .map .snap .svg .pb.go \
                                 _pb2.py .g.dart .designer.cs";
const GENERATED_FOLDERS: &str =
    "node_modules vendor dist generated __generated__ __snapshots__ __pycache__ site-packages";
/// Pieces of the paths of other sources that a build may write.
const PERHAPS_BUILT: &str = "gen _pb .pb. .d.ts .g. version schema parser binding config.h out/";
/// The file that says which agent owns what.
pub(crate) const HANDOFF_FILE: &str = "AGENT_HANDOFF.md";
/// Starts the line that makes a Markdown file a bundle.
pub(crate) const BUNDLE_MARK: &str = "<!-- casefile:";
const PACK_ENDING: &str = "pack";

pub(crate) fn is_source(path: &str) -> bool {
    (has_extension(path, SOURCE) || listed(BUILD_FILES, paths::name(path))) && !is_aside(path)
}

pub(crate) fn is_code(path: &str) -> bool {
    has_extension(path, SOURCE)
}

/// Settings, templates and data, which a program's saved output also looks like.
pub(crate) fn is_configuration(path: &str) -> bool {
    has_extension(path, CONFIGURATION) && !is_aside(path) && !paths::name(path).starts_with('.')
}

/// Whether it could be the saved output of a run.
pub(crate) fn may_be_log(path: &str) -> bool {
    !is_source(path) && !has_extension(path, CONFIGURATION) && !has_extension(path, "md lock")
}

/// Lock files and the output of tools.
pub(crate) fn is_generated(path: &str, hunks: &Hunks) -> bool {
    let declares_it =
        |line: Line| line.text.contains("@generated") || line.text.contains("DO NOT EDIT");
    GENERATED_ENDINGS.split(' ').any(|ending| path.ends_with(ending))
        || paths::name(path).contains(".generated.")
        || is_under(path, GENERATED_FOLDERS)
        || hunks.lines().take(5).any(declares_it)
}

/// `path` is absolute.
pub(crate) fn is_temporary(path: &str) -> bool {
    const TEMPORARY: [&str; 5] = ["/tmp", "/var/tmp", "/var/folders", "/private", "/dev/shm"];
    TEMPORARY.iter().any(|folder| paths::within(folder, path).is_some())
}

pub(crate) fn is_markdown(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ending.eq_ignore_ascii_case("md") || ending.eq_ignore_ascii_case("markdown")
}

/// `work.md.pack` for `work.md`.
pub(crate) fn pack_of(bundle: &Path) -> PathBuf {
    bundle.with_added_extension(PACK_ENDING)
}

/// The bundle whose pack a file would be, by its name.
pub(crate) fn bundle_of_pack(path: &Path) -> Option<PathBuf> {
    (path.extension()? == PACK_ENDING).then(|| path.with_extension(""))
}

pub(crate) fn opens_like_pack(bytes: &[u8]) -> bool {
    bytes.starts_with(&zstd::zstd_safe::MAGICNUMBER.to_le_bytes())
}

/// Other comments may start with the same words.
pub(crate) fn is_marker_line(line: &str) -> bool {
    line.strip_prefix(BUNDLE_MARK).is_some_and(|rest| rest.trim_start().starts_with('{'))
}

pub(crate) fn opens_like_bundle<'l>(lines: impl Iterator<Item = &'l str>) -> bool {
    lines.take(20).any(is_marker_line)
}

/// Whether a build may have made this change.
pub(crate) fn may_be_built(FileDiff { path, kind, .. }: &FileDiff) -> bool {
    matches!(kind, ChangeKind::Added | ChangeKind::Untracked)
        || !is_source(path)
        || has_extension(path, "js mjs cjs css")
        || PERHAPS_BUILT.split(' ').any(|piece| path.contains(piece))
}

/// By its name. A Rust source may hold tests as well.
pub(crate) fn is_test(path: &str) -> bool {
    // `Testimonials.tsx` is no test.
    let ends_word = |rest: &str| {
        let ending = rest.split(|it: char| !it.is_lowercase()).next().unwrap_or_default();
        matches!(ending, "" | "s" | "ing" | "case" | "cases" | "suite" | "data" | "util" | "utils")
    };
    let mut pieces = paths::name(path).split(['.', '_', '-']);
    path.split("Test").skip(1).any(ends_word)
        || pieces.any(|piece| listed("test tests spec unittest", piece))
        || is_under(path, "test tests __tests__ spec e2e testdata fixtures")
}

pub(crate) fn may_hold_tests(path: &str) -> bool {
    is_code(path)
        && !is_under(path, "testdata fixtures vendor node_modules")
        && (is_test(path) || path.ends_with(".rs"))
}

/// What casefile and the clients write by themselves, which no log shows as an edit.
pub(crate) fn is_paperwork(FileDiff { path, hunks, .. }: &FileDiff) -> bool {
    let name = paths::name(path);
    name.starts_with(HANDOFF_FILE)
        || name == ".cli-collaboration-off"
        || PROFILES.iter().flat_map(|it| it.own_files).any(|file| path.ends_with(file))
        || name.ends_with(".md")
            && (is_under(path, "handovers")
                || hunks.signed(Sign::Added).any(|line| line.starts_with("## Caller Declaration")))
}

fn is_aside(path: &str) -> bool {
    let mut top = path.split('/').take_while(|folder| !listed(SOURCE_ROOTS, folder));
    is_under(path, ASIDE)
        || path.rsplit('/').skip(1).any(client::is_client_folder)
        || top.any(|folder| listed(ASIDE_AT_TOP, folder))
}

fn has_extension(path: &str, extensions: &str) -> bool {
    paths::extension(path).is_some_and(|extension| listed(extensions, extension))
}

fn is_under(path: &str, folders: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| listed(folders, folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_only_starts_like_test_makes_no_test() {
        for path in ["RateTest.java", "Inn.Tests/Rate.cs", "TestRates.swift", "a/rate.spec.ts"] {
            assert!(is_test(path), "{path}");
        }
        for path in ["Testimonials.tsx", "Testimonial/index.tsx", "Testnet.go", "latest.py"] {
            assert!(!is_test(path), "{path}");
        }
    }
}
