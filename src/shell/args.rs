//! Splits a program's arguments into options and operands, the way getopt does.

use super::syntax::Word;

/// Whether `word` is one of the space-separated words of `list`.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    // Most words are not, which the plain search tells at once.
    !word.is_empty()
        && list.contains(word)
        && list.as_bytes().split(|&byte| byte == b' ').any(|one| one == word.as_bytes())
}

/// A word or a piece of one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arg<'w> {
    pub text: &'w str,
    pub known: bool,
}

impl<'w> From<&'w Word<'_>> for Arg<'w> {
    fn from(word: &'w Word<'_>) -> Self {
        Self { text: &word.text, known: word.known }
    }
}

/// Options are named without their dashes: `n`, `dry-run`.
#[derive(Default)]
pub(super) struct Args<'w> {
    options: Vec<(&'w str, Option<Arg<'w>>)>,
    pub operands: Vec<Arg<'w>>,
    /// How many operands stand before a `--`.
    pub separator: Option<usize>,
}

impl<'w> Args<'w> {
    /// `valued` lists the options that take a value. `u?` takes one only within its own word.
    pub(super) fn parse(mut words: &'w [Word], valued: &str) -> Self {
        let mut args = Self::default();
        while let Some((operand, rest)) = args.take_options(words, valued).split_first() {
            args.operands.push(operand.into());
            words = rest;
        }
        args
    }

    /// The options before the first operand, and the words from there on.
    pub(super) fn leading<'a>(words: &'w [Word<'a>], valued: &str) -> (Self, &'w [Word<'a>]) {
        let mut args = Self::default();
        let rest = args.take_options(words, valued);
        (args, rest)
    }

    pub(super) fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| listed(names, name))
    }

    pub(super) fn values(&self, names: &str) -> impl Iterator<Item = Arg<'w>> {
        self.options.iter().filter(|(name, _)| listed(names, name)).filter_map(|(_, value)| *value)
    }

    pub(super) fn value(&self, names: &str) -> Option<Arg<'w>> {
        self.values(names).next()
    }

    /// The number of an option such as `-20`.
    pub(super) fn number(&self) -> Option<usize> {
        let names = self.options.iter().map(|(name, _)| *name);
        names.filter(|name| name.parse::<u8>().is_ok()).collect::<String>().parse().ok()
    }

    pub(super) fn first(&self) -> &'w str {
        self.operands.first().map_or("", |operand| operand.text)
    }

    fn take_options<'a>(&mut self, mut words: &'w [Word<'a>], valued: &str) -> &'w [Word<'a>] {
        while self.separator.is_none()
            && let Some((word, rest)) = words.split_first()
            && word.text.len() > 1
            && word.text.starts_with('-')
        {
            words = rest;
            if word.text == "--" {
                self.separator = Some(self.operands.len());
            } else if let Some(name) = self.take_option(word.into(), valued) {
                self.options.push((name, words.split_off_first().map(Arg::from)));
            }
        }
        words
    }

    /// Returns the name of an option whose value is the next word.
    fn take_option(&mut self, word: Arg<'w>, valued: &str) -> Option<&'w str> {
        if let Some(long) = word.text.strip_prefix("--") {
            match long.split_once('=') {
                Some((name, text)) => self.options.push((name, Some(Arg { text, ..word }))),
                None if listed(valued, long) => return Some(long),
                None => self.options.push((long, None)),
            }
            return None;
        }
        // Any other sign starts a value, as in `sed -i.before` and `make -j$(nproc)`.
        for (at, letter) in
            word.text.char_indices().skip(1).take_while(|&(_, letter)| letter.is_alphanumeric())
        {
            let (name, text) = word.text[at..].split_at(letter.len_utf8());
            let is_optional = || valued.contains('?') && listed(valued, &format!("{name}?"));
            if listed(valued, name) || !text.is_empty() && is_optional() {
                if text.is_empty() {
                    return Some(name);
                }
                self.options.push((name, Some(Arg { text, ..word })));
                break;
            }
            self.options.push((name, None));
        }
        None
    }
}
