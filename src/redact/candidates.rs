//! The words of a finished page that could be a secret which stands there bare.

use rayon::prelude::*;

use super::spelling;

/// Only a value that holds such a word is ever masked where it stands bare.
pub(crate) fn candidate_words(page: &str) -> Vec<&str> {
    let is_delimiter = |c: char| !c.is_ascii_graphic() || matches!(c, '"' | '\'' | '`' | '\\');
    let words = page.par_split(is_delimiter).filter(|word| word.len() >= 8).flat_map_iter(|word| {
        let mut runs =
            word.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_candidate).peekable();
        // A password with signs in it may have no long run of letters.
        let parts = runs.peek().is_none().then(|| word.split(['/', '=', ':', ',', '(', ')']));
        let parts = parts.into_iter().flatten();
        runs.chain(
            parts
                .map(|it| it.trim_matches(|c: char| c.is_ascii_punctuation()))
                .filter(is_candidate),
        )
    });
    words.collect()
}

fn is_candidate(word: &&str) -> bool {
    (8..1024).contains(&word.len()) && spelling::is_distinctive(word, true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_a_machine_drew_are_candidates_and_prose_is_not() {
        let page = "Signed in as admin/xK9qZ2mW7v, then with `Zq7!x-P2#vv`. See configuration.";
        assert_eq!(candidate_words(page), ["xK9qZ2mW7v", "Zq7!x-P2#vv"]);
    }
}
