//! The files that a formatter, or a linter told to fix, is about to rewrite.

use super::args::Arg;
use super::call::Call;
use super::switches::has_any;
use super::syntax::Word;
use super::{Aim, Family, listed, paths};

/// With one of these a tool that would only print rewrites its files.
const WRITING: &str = "-w -i --write --fix --in-place --apply";
const PRINTS_BY_DEFAULT: &str = "prettier biome gofmt goimports gofumpt clang-format autopep8 yapf";
/// Options whose value is not rewritten.
const VALUED: &str = "-c --config --config-path --config-file --ignore-path --ignore-pattern \
                      --exclude --extend-exclude --skip --settings-path --manifest-path --plugin \
                      --stdin-filename --stdin-filepath --style -o --output-file";
/// Options that are known to take no value.
const SWITCHES: &str = "-- -q --quiet -v -r -a -A --cache --unsafe-fixes --autocorrect";

/// Whether a known formatter writes, given these arguments.
pub(super) fn writes(name: &str, words: &[Word]) -> bool {
    !listed(PRINTS_BY_DEFAULT, name) || has_any(words, WRITING)
}

impl Call<'_> {
    /// Notes the operands of a formatter. With none it takes its whole folder.
    pub(super) fn rewrites(&mut self, words: &[Word], family: Family) {
        let endings = match family {
            Family::JavaScript => ".js .jsx .mjs .cjs .ts .tsx .vue .svelte .css .scss",
            _ => family.endings(),
        };
        let mut operands = operands(words);
        if operands.is_empty() && !self.open_ended && !endings.is_empty() {
            operands.push(Arg { text: ".", known: true });
        }
        for operand in operands.into_iter().filter(|operand| operand.text != "-") {
            let path = self.resolve(Arg { text: operand.text.trim_end_matches("..."), ..operand });
            self.notes.effects.aims.extend(path.map(|path| Aim::Sources { path, endings }));
        }
    }

    /// An unfamiliar program may say that it formats: `markdownlint --fix`, `terraform fmt`.
    pub(super) fn may_rewrite(&mut self, name: &str, words: &[Word]) {
        let has = |options| has_any(words, options);
        match words {
            _ if has("--check -check --diff --dry-run") => {}
            [first, rest @ ..] if listed("fmt format", &first.text) => {
                self.rewrites(rest, Family::Any);
            }
            _ if has("--fix --write --in-place") || name.ends_with("fmt") && has(WRITING) => {
                self.rewrites(words, Family::Any);
            }
            _ => {}
        }
    }
}

/// After an unknown option, a word counts only if it looks like a path.
fn operands<'w>(words: &'w [Word]) -> Vec<Arg<'w>> {
    let previous = [""].into_iter().chain(words.iter().map(|word| &*word.text));
    let is_operand = |(word, previous): &(&Word, &str)| {
        let is_switch = listed(WRITING, previous) || listed(SWITCHES, previous);
        let may_be_value = previous.starts_with('-') && !previous.contains('=') && !is_switch;
        let is_path = word.text.contains(['/', '.']) || paths::is_glob(&word.text);
        let is_option = word.text.starts_with('-') && word.text != "-";
        !is_option && !listed(VALUED, previous) && (is_path || !may_be_value)
    };
    words.iter().zip(previous).filter(is_operand).map(|(word, _)| word.into()).collect()
}

impl Family {
    /// How the names of its sources end. Empty where its formatters take other files too.
    pub(super) fn endings(self) -> &'static str {
        match self {
            Self::Rust => ".rs",
            Self::Python => ".py .pyi .ipynb",
            Self::Go => ".go",
            Self::Ruby => ".rb .rake Gemfile",
            Self::Elixir => ".ex .exs .heex",
            Self::Dotnet => ".cs .fs .vb",
            Self::C => ".c .h .cc .cpp .hpp",
            _ => "",
        }
    }
}
