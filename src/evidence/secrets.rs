//! Which texts hold secrets, by where they come from or by the words in them.

use rayon::prelude::*;

use super::Evidence;
use crate::extract::Needles;
use crate::redact::{self, TextKind};
use crate::shell::{Effects, paths};
use crate::trace::{Command, Holder, Text, Texts, Trace};

impl Evidence {
    pub(crate) fn kind_of_file(&self, path: &str) -> TextKind {
        let is_filtered = self
            .repos
            .iter()
            .any(|repo| repo.inner(path).is_some_and(|inner| repo.filtered.contains(inner)));
        if is_filtered || redact::is_credential_file(path) {
            TextKind::CredentialFile
        } else {
            TextKind::Ordinary
        }
    }

    /// The kinds of a command's line and of its output.
    pub(crate) fn kinds_of(&self, command: &Command) -> (TextKind, TextKind) {
        let of = |paths: &mut dyn Iterator<Item = &String>| {
            // `.env*` takes in `.env`.
            let paths =
                paths.map(|path| paths::join(&command.cwd, path.trim_end_matches(['*', '.'])));
            paths
                .map(|path| self.kind_of_file(&path))
                .find(|&it| it != TextKind::Ordinary)
                .unwrap_or(TextKind::Ordinary)
        };
        let Effects { writes, reads, shows, printed_names, .. } = &*command.effects;
        let mut written = writes.iter().filter(|write| !write.deletes).map(|write| &write.path);
        let output = match of(&mut reads.iter().map(|read| &read.path).chain(shows)) {
            TextKind::Ordinary if printed_names.iter().any(|name| redact::names_secret(name)) => {
                TextKind::PrintedSecret
            }
            kind => kind,
        };
        let line = match of(&mut written) {
            TextKind::CredentialFile => TextKind::CredentialCommand,
            kind => kind,
        };
        (line, output)
    }

    /// The texts of the log in which one of these words is a secret.
    pub(crate) fn texts_that_name(&self, words: &[&str]) -> Vec<(&Text, TextKind)> {
        if words.is_empty() {
            return Vec::new();
        }
        let (session, needles) = (&self.session, Needles::new(words.iter().copied()));
        let names_one = |text: String, kind| {
            needles.is_in(text.as_bytes())
                && (self.redactor.scan(text, kind).secrets()).any(|it| needles.is_in(it.as_bytes()))
        };
        let texts = || session.all_items().into_par_iter().flat_map(Trace::texts);
        let quotes = texts().filter_map(|(text, _)| text.quotes()).flatten_iter().collect();
        let mentions =
            session.mentions(words, quotes, &|passage| names_one(passage, TextKind::Ordinary));
        let holding = texts().filter(|(text, _)| mentions.may_be_in(text));
        let holding = holding.map(|(text, holder)| (text, self.kind_in(holder)));
        // A passage cannot tell that it is part of a credential file.
        let is_suspect =
            |&(text, kind): &(&Text, _)| kind != TextKind::Ordinary || mentions.point_to(text);
        // One may take as long as all the others, so they are shared out anew.
        let suspects =
            holding.filter(is_suspect).collect::<Vec<_>>().into_par_iter().with_max_len(1);
        suspects.filter(|&(text, kind)| names_one(session.read(text), kind)).collect()
    }

    fn kind_in(&self, holder: Holder) -> TextKind {
        match holder {
            Holder::File(path) => self.kind_of_file(path),
            Holder::Line(command) => self.kinds_of(command).0,
            Holder::Output(command) => self.kinds_of(command).1,
            Holder::Other => TextKind::Ordinary,
        }
    }
}
