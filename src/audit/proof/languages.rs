//! The table of what each language needs: how it spells comments, strings, tests and assertions.

use std::sync::OnceLock;

use regex::Regex;

use crate::audit::{contains_any, starts_with_any};
use crate::shell::{Family, listed, paths};

pub(in crate::audit) struct Language {
    extensions: &'static str,
    pub family: Family,
    pub line_comment: &'static str,
    pub block_comment: Option<(&'static str, &'static str)>,
    /// Longest opening first.
    pub strings: &'static [Quotes],
    /// Matches the start of a test. Its first group that takes part is the name.
    definition: &'static str,
    /// One of these must stand above a definition, if there are any.
    pub attributes: &'static [&'static str],
    /// With one of these, a run that passes may have left a test out.
    pub gates: &'static [&'static str],
    pub assertions: &'static [&'static str],
    /// What only its runners print.
    pub summaries: &'static [&'static str],
    pattern: OnceLock<Regex>,
}

pub(in crate::audit) struct Quotes {
    pub open: &'static str,
    pub close: &'static str,
    pub has_escapes: bool,
    pub spans_lines: bool,
}

const fn short(quote: &'static str) -> Quotes {
    Quotes { open: quote, close: quote, has_escapes: true, spans_lines: false }
}

const fn long(quote: &'static str) -> Quotes {
    Quotes { spans_lines: true, ..short(quote) }
}

const fn raw(open: &'static str, close: &'static str) -> Quotes {
    Quotes { open, close, has_escapes: false, spans_lines: true }
}

const C_COMMENT: Option<(&str, &str)> = Some(("/*", "*/"));

static LANGUAGES: [Language; 7] = [
    Language {
        extensions: "py",
        family: Family::Python,
        line_comment: "#",
        block_comment: None,
        strings: &[long("\"\"\""), long("'''"), short("\""), short("'")],
        definition: r"^(?:async )?def (test\w*)\s*\(",
        attributes: &[],
        gates: &[
            "mark.skip",
            "mark.xfail",
            "@skip",
            ".skip(",
            ".skipIf",
            ".skipUn",
            "skipTest(",
            "orskip(",
        ],
        assertions: &["assert", "pytest.raises"],
        summaries: &[" passed in ", " passed, ", "\nRan "],
        pattern: OnceLock::new(),
    },
    Language {
        extensions: "js jsx ts tsx mjs cjs mts cts",
        family: Family::JavaScript,
        line_comment: "//",
        block_comment: C_COMMENT,
        strings: &[long("`"), short("\""), short("'")],
        definition: r#"^(?:x?it|x?test|Deno\.test)(?:\.(?:skip|only|concurrent|sequential|serial|failing|fails|fixme|todo)|\.(?:each|for|if|skipIf|runIf)\((?s:.*?)\))*\(\s*(?:"((?:[^"\\\n]|\\.)+)"|'((?:[^'\\\n]|\\.)+)'|`([^`\n]+)`)"#,
        attributes: &[],
        gates: &[
            ".skip(",
            ".skip.",
            ".skipIf(",
            ".todo(",
            ".fixme(",
            ".runIf",
            ".if(",
            " xit(",
            "\txit(",
            "xtest(",
            "xdescribe(",
            ".only(",
        ],
        assertions: &["expect(", "assert", ".should", ").to"],
        summaries: &["Test Files ", "Test Suites:", " expect() calls", " passing", "# pass "],
        pattern: OnceLock::new(),
    },
    Language {
        extensions: "go",
        family: Family::Go,
        line_comment: "//",
        block_comment: C_COMMENT,
        strings: &[raw("`", "`"), short("\""), short("'")],
        definition: r"^func (Test\w*)\(\w+ \*testing\.T\)",
        attributes: &[],
        gates: &[".Skip"],
        assertions: &["t.Error", "t.Fatal", "assert.", "require."],
        summaries: &["ok  \t"],
        pattern: OnceLock::new(),
    },
    Language {
        extensions: "rs",
        family: Family::Rust,
        line_comment: "//",
        block_comment: C_COMMENT,
        // A lone `'` starts a lifetime, so only the characters that could mislead are known.
        strings: &[
            raw("r###\"", "\"###"),
            raw("r##\"", "\"##"),
            raw("r#\"", "\"#"),
            raw("r\"", "\""),
            raw("'\\\"", "'"),
            raw("'\"'", ""),
            long("\""),
        ],
        definition: r"^(?:#\[.*\] *)?(?:pub )?(?:async )?fn (\w+)",
        attributes: &["#[test]", "::test]", "::test(", "#[rstest", "#[test_case"],
        gates: &[
            "#[ignore",
            "#[cfg(target",
            "#[cfg(windows",
            "#[cfg(feature",
            "#[cfg(not",
            "#[cfg(all",
            "#[cfg(any",
            "#[cfg_attr",
        ],
        assertions: &["assert"],
        summaries: &["test result: ", " tests run: "],
        pattern: OnceLock::new(),
    },
    Language {
        extensions: "java",
        family: Family::Jvm,
        line_comment: "//",
        block_comment: C_COMMENT,
        strings: &[long("\"\"\""), short("\""), short("'")],
        definition: r"^(?:@\w+ +)*[\w<>\[\] ]*?(\w+)\s*\(",
        attributes: &["@Test", "@ParameterizedTest", "@RepeatedTest"],
        gates: &["@Disabled", "@Ignore", "@Enabled", "assume"],
        assertions: &["assert", "verify("],
        summaries: &["Tests run: ", "BUILD SUCCESS"],
        pattern: OnceLock::new(),
    },
    Language {
        extensions: "rb",
        family: Family::Ruby,
        line_comment: "#",
        block_comment: Some(("=begin", "\n=end")),
        strings: &[short("\""), short("'")],
        definition: r#"^(?:def (test_\w*)|(?:x?it|test|specify|scenario)[ (]\s*(?:"((?:[^"\\\n]|\\.)+)"|'((?:[^'\\\n]|\\.)+)'))"#,
        attributes: &[],
        gates: &["skip", "pending", "xit ", "xdescribe", "xcontext"],
        assertions: &["expect(", "expect {", "assert", "refute", ".must_"],
        summaries: &[" examples, ", " example, ", " assertions, "],
        pattern: OnceLock::new(),
    },
    Language {
        extensions: "cs",
        family: Family::Dotnet,
        line_comment: "//",
        block_comment: C_COMMENT,
        strings: &[raw("\"\"\"", "\"\"\""), raw("@\"", "\""), short("\""), short("'")],
        definition: r"^[\w<>\[\] ]*?(\w+)\s*\(",
        attributes: &[
            "[Fact",
            "[Theory",
            "[Test]",
            "[Test,",
            "[TestCase",
            "[TestMethod",
            "[DataTestMethod",
        ],
        gates: &["Skip =", "Skip=", "[Ignore", "[Explicit"],
        assertions: &["Assert.", ".Should"],
        summaries: &["Passed!", "Test summary:"],
        pattern: OnceLock::new(),
    },
];

impl Language {
    pub(in crate::audit) fn of(path: &str) -> Option<&'static Self> {
        let extension = paths::extension(path)?;
        LANGUAGES.iter().find(|language| listed(language.extensions, extension))
    }

    /// The name of the test, or of the function, that `text` starts with.
    pub(super) fn name_at(&self, text: &str) -> Option<String> {
        let compile = || {
            let ascii = self.definition.replace(r"\w", "[[:word:]]").replace(r"\s", "[[:space:]]");
            Regex::new(&ascii).expect("the table's patterns are valid")
        };
        let groups = self.pattern.get_or_init(compile).captures(text)?;
        Some(groups.iter().skip(1).flatten().next()?.as_str().replace('\\', ""))
    }

    pub(super) fn asserts(&self, line: &str) -> bool {
        contains_any(line, self.assertions)
    }

    /// Go spells the condition of an assertion on a line of its own.
    pub(super) fn expects(&self, line: &str) -> bool {
        self.asserts(line)
            || self.family == Family::Go
                && line.trim_start().starts_with("if ")
                && !line.contains("err != nil")
            || starts_with_any(line.trim_start(), &["want", "expected"])
    }
}
