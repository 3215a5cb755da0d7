//! The options with which a runner checks nothing, or keeps a failure to itself.

use super::syntax::Word;
use super::{CheckKind, listed};

/// With one of these any runner checks nothing.
const IDLE: &str = "--help -h --version --collect-only --co --list --listTests --list-tests -list \
                    --fixtures --markers --setup-plan --setup-only --dry-run --dry --showConfig \
                    --init --print-config --watch --watchAll";
/// Runners, with the first arguments and the options that do the same for them alone.
const IDLE_FOR: [(&[&str], &str, &str); 10] = [
    (&["cargo nextest"], "list archive show-config self", ""),
    (&["cargo llvm-cov"], "report clean show-env", ""),
    (&["vitest", "swift test"], "list", ""),
    (&["tox"], "list l config c", "-l -lv -a -av --listenvs --listenvs-all --notest"),
    (&["nox"], "", "-l --list-sessions --install-only"),
    (&["go test", "go build", "go vet"], "", "-n"),
    (&["tsc", "vue-tsc"], "", "-w -v"),
    (&["ctest"], "", "-N --show-only"),
    (&["bats"], "", "-c --count"),
    (&["phpunit", "pest"], "", "--list-suites --list-groups"),
];
/// With one of these a runner exits 0 whatever it finds.
const FORGIVING: &str = "--exit-zero --no-fail --issues-exit-code=0 --ignore-errors --fail-never \
                         -fn -Dmaven.test.failure.ignore -Dmaven.test.failure.ignore=true";
/// With one of these a linter prints nothing of what it finds.
const MUTING: &str = "-o --output-file --silent silent --log-level=silent";

pub(super) fn has_any(words: &[Word], options: &str) -> bool {
    words.iter().any(|word| listed(options, &word.text))
}

pub(super) fn checks_nothing(runner: &str, words: &[Word]) -> bool {
    let own = IDLE_FOR.iter().find(|(runners, ..)| runners.contains(&runner));
    has_any(words, IDLE)
        || own.is_some_and(|(_, first, options)| {
            words.first().is_some_and(|word| listed(first, &word.text)) || has_any(words, options)
        })
}

pub(super) fn hides_status(words: &[Word]) -> bool {
    let is_zero = |pair: &[Word]| pair[0].text == "--issues-exit-code" && pair[1].text == "0";
    has_any(words, FORGIVING) || words.windows(2).any(is_zero)
}

/// A quiet linter still names what it finds, and a quiet formatter does not.
pub(super) fn hides_output(kind: CheckKind, is_formatter: bool, words: &[Word]) -> bool {
    kind == CheckKind::Lint
        && (has_any(words, MUTING) || is_formatter && has_any(words, "-q --quiet"))
}
