//! A secret that is named only where a document does not look may stand bare where it does.

use rustc_hash::FxHashSet;

use crate::bundle::select::UnshownTexts;
use crate::evidence::Evidence;
use crate::{Result, file_kind, redact};

/// Has a document written, and again while the log calls one of its words a secret.
pub(super) fn without_bare_secrets<'a, T: AsRef<str>>(
    evidence: &'a Evidence,
    write: impl Fn(&UnshownTexts<'a>) -> Result<T>,
) -> Result<T> {
    let (mut unshown, mut sought) = (Vec::new(), FxHashSet::default());
    let hashes =
        || evidence.repos.iter().flat_map(|repo| [&repo.head, &repo.start, &repo.end]).flatten();
    loop {
        let document = write(&unshown)?;
        // The hashes that casefile and git have put there would be sought to the log's end in vain.
        let parts = document.as_ref().splitn(3, '\n').enumerate();
        let quoted = parts.filter(|&(number, part)| number > 1 || !file_kind::is_marker_line(part));
        let mut words: Vec<_> =
            quoted.flat_map(|(_, part)| redact::candidate_words(part)).collect();
        words.retain(|&word| {
            sought.insert(word.to_owned()) && !hashes().any(|hash| hash.starts_with(word))
        });
        let found = evidence.texts_that_name(&words);
        if found.is_empty() {
            return Ok(document);
        }
        unshown.extend(found);
    }
}
