//! The pattern of an ownership entry: a shell wildcard in which `*` crosses `/`.

use std::path::Path;

use crate::files;

/// The longest pattern, in bytes.
pub(super) const LENGTH_LIMIT: usize = 1024;

#[derive(Debug)]
pub(super) struct Pattern {
    /// A path that is spelt like the pattern matches, whatever brackets it has.
    literal: String,
    /// The length of its start, before any wildcard, with which every match begins.
    stem: usize,
    is_folder: bool,
    wildcard: glob::Pattern,
}

impl Pattern {
    pub(super) fn new(text: &str) -> Self {
        let literal = clean(text.trim_start_matches('/'));
        let is_folder = text.ends_with('/');
        let beneath = if literal.is_empty() { "*" } else { "/*" };
        let wildcard = compile(format!("{literal}{}", if is_folder { beneath } else { "" }));
        let stem = literal.find(['*', '?', '[']).unwrap_or(literal.len());
        Self { literal, stem, is_folder, wildcard }
    }

    /// `path` has been through [`clean`].
    pub(super) fn matches(&self, path: &str) -> bool {
        if !path.starts_with(&self.literal[..self.stem]) {
            return false;
        }
        // `*.md` speaks of this project, not of a file that lies beside it.
        if is_outside(path) != is_outside(&self.literal) {
            return false;
        }
        let is_spelt_alike = path
            .strip_prefix(&self.literal)
            .is_some_and(|rest| rest.is_empty() || self.is_folder && rest.starts_with('/'));
        is_spelt_alike || self.wildcard.matches(path)
    }
}

/// The path without `.`, `..` and doubled slashes.
pub(super) fn clean(path: &str) -> String {
    files::normalise(Path::new(path)).to_string_lossy().into_owned()
}

fn is_outside(path: &str) -> bool {
    path.starts_with('/') || path.split('/').next() == Some("..")
}

/// The glob crate gives `**` a meaning and refuses a lone `[`; here both are ordinary.
fn compile(text: String) -> glob::Pattern {
    let mut signs: Vec<char> = text.chars().collect();
    signs.dedup_by(|next, last| *next == '*' && *last == '*');
    loop {
        match glob::Pattern::new(&String::from_iter(&signs)) {
            Ok(wildcard) => return wildcard,
            Err(unclosed) => drop(signs.splice(unclosed.pos..=unclosed.pos, "[[]".chars())),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[track_caller]
    fn check(pattern: &str, hits: &[&str], misses: &[&str]) {
        for (paths, wanted) in [(hits, true), (misses, false)] {
            for path in paths {
                assert_eq!(Pattern::new(pattern).matches(&clean(path)), wanted, "{pattern} {path}");
            }
        }
    }

    #[test]
    fn a_pattern_matches_the_whole_path_and_its_case() {
        check("lib/a.rs", &["lib/a.rs"], &["LIB/a.rs", "old/lib/a.rs", "lib/a.rs.bak"]);
        check("lib", &["lib"], &["lib/a.rs"]);
    }

    #[test]
    fn wildcards_cross_slashes_and_leading_dots() {
        check("lib/*", &["lib/a/b.rs", "lib/.hidden"], &["lib", "libs/a"]);
        check("*.env", &[".env", "a/b/.env"], &[]);
        check("a?b", &["a/b", "aéb"], &["ab", "axxb"]);
        check("[a-c][!a].rs", &["bb.rs"], &["da.rs", "ba.rs"]);
    }

    #[test]
    fn two_stars_are_one() {
        check("web/**/*.css", &["web/a/site.css", "web/a/b/site.css"], &["web/site.css"]);
        check("a**b", &["a/x/b"], &[]);
    }

    #[test]
    fn braces_backslashes_and_bangs_are_literal() {
        check("*.{c,h}", &["a.{c,h}"], &["a.c"]);
        check(r"a\*", &[r"a\b"], &["a*"]);
        check("!lib/*", &["!lib/a"], &["lib/a", "other"]);
        check("a[b/*", &["a[b/c"], &["ab/c"]);
    }

    #[test]
    fn a_trailing_slash_covers_all_beneath() {
        check("vendor/", &["vendor", "vendor/z/a.c"], &["vendors/a.c"]);
        check("apps/*/gen/", &["apps/web/gen/a.ts"], &["apps/web/a.ts"]);
        check("./", &["a", "b/c"], &["../a"]);
    }

    #[test]
    fn a_path_spelt_like_the_pattern_matches() {
        check("app/[id]/page.tsx", &["app/[id]/page.tsx", "app/i/page.tsx"], &["app/x/page.tsx"]);
        check("app/[id]/", &["app/[id]/page.tsx"], &[]);
    }

    #[test]
    fn dots_and_slashes_hide_nothing() {
        for pattern in ["a/x", "./a/x", "/a/x", "a//x"] {
            check(pattern, &["./a/x", "b/../a/x", "a//x", "a/./x"], &[]);
        }
    }

    #[test]
    fn only_a_pattern_that_leaves_the_project_matches_outside_it() {
        check("*.md", &["..md"], &["../notes.md", "/tmp/notes.md"]);
        check("../shared/*", &["../shared/a"], &["shared/a"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]
        #[test]
        fn any_pattern_matches_itself(text in r"[a\[\]!*?\-é{\\]{1,12}") {
            prop_assert!(Pattern::new(&text).matches(&text));
        }
    }
}
