//! What holds for any text, tried on collages of credentials, look-alikes and punctuation.

use proptest::sample::select;

use super::*;
use crate::redact::{Masker, TextKind, mark_controls};

const GLUE: &[&str] = &[
    " ",
    "\n",
    "\n+",
    "\"",
    "'",
    "\\",
    "=",
    ": ",
    "@",
    "://",
    "é",
    "密",
    "«",
    "«redacted:jwt-1»",
    "\x1b[0m",
    "\x1b",
    "\r",
    "-----BEGIN PRIVATE ",
    "-----END PRIVATE ",
    "KEY-----",
    "ghp_",
    "sk-",
    "password",
    "curl -u ",
    "a.com",
    "Cookie: ",
    "\n--- a/.env\n+++ b/.env\n",
    "\n==> .env <==\n",
    "\n.env:1:",
];

fn collage() -> impl Strategy<Value = String> {
    let texts: Vec<_> = caught::templates().chain(kept::HARMLESS.iter().copied()).collect();
    let filled =
        (select(texts), "[A-Za-z0-9]{6,40}").prop_map(|(text, value)| text.replace('§', &value));
    let torn = (filled.clone(), 0..30usize, 0..40usize)
        .prop_map(|(text, skip, take)| text.chars().skip(skip).take(take).collect());
    let piece = prop_oneof![
        filled,
        torn,
        select(GLUE).prop_map(str::to_owned),
        "[A-Za-z0-9+/]{40}",
        "(?s).{0,3}"
    ];
    prop::collection::vec(piece, 1..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn redaction_is_idempotent_and_inert(text in collage()) {
        let once = redact(&text);
        prop_assert_eq!(redact(&once), once.as_str());
        prop_assert_eq!(mark_controls(&once), once.as_str());
    }

    #[test]
    fn the_gate_finds_nothing_in_a_part_of_redacted_text(text in collage(), start in 0..60usize, length in 0..300usize) {
        let redactor = Redactor::new();
        let part = redactor.redact(&text).slice(start..start + length);
        for margin in ["", "    ", "> "] {
            let page = format!("{margin}{}", part.replace('\n', &format!("\n{margin}")));
            prop_assert_eq!(redactor.credentials(&page), [], "in {:?}", page);
        }
    }

    #[test]
    fn dropping_trailing_space_gives_what_a_cut_would(text in collage(), space in "[ \t]?\n{0,3}") {
        let whole = Redactor::new().redact(&(text + &space));
        prop_assert_eq!(whole.slice(0..whole.trim_end().len()), whole.without_trailing_space());
    }

    #[test]
    fn the_gate_finds_nothing_in_a_masked_credential_file(text in collage()) {
        let redactor = Redactor::new();
        let scanned = redactor.scan(text, TextKind::CredentialFile);
        let masked = Masker::new(&redactor).mask(&scanned);
        prop_assert_eq!(redactor.credentials(&masked), [], "in {:?}", masked);
    }
}
