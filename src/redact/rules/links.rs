//! Links that let in whoever has them: webhooks, invitations, and keys under a vague name.

use std::ops::Range;

use super::{Search, harmless, verdict};
use crate::redact::cursor::Cursor;
use crate::redact::spelling::{is_in_name, is_mixed};

/// What stands before a key that may be written in one letter case.
const BEFORE_KEY: &[&str] = &["/hooks/", "/build_hooks/", "appid=", "ticket=", "?ak=", "&ak="];
/// What stands before either a token or a record's id.
#[rustfmt::skip]
const BEFORE_TOKEN: &[&str] = &[
    "/reset/", "/reset-password/", "/password-reset/", "/invite/", "/verify/", "/confirm/",
    "/activate/", "/magic-link/", "/webhook/", "/webhooks/", "/live/",
];

/// Reads a URL from its host on.
pub(super) fn read(search: &mut Search, url: Range<usize>) {
    let text = &search.text[..url.end];
    let mut rest = Cursor::new(text, url.start);

    while rest.skip(|byte| !is_in_name(byte)) || rest.peek().is_some() {
        let before = &text[url.start..rest.at];
        let word = rest.take(is_in_name);
        let follows = |marks: &[&str]| marks.iter().any(|mark| before.ends_with(mark));
        let is_secret = word.len() >= 20
            && (follows(BEFORE_KEY) && !word.contains('-') && verdict::is_token(word, 20)
                || follows(BEFORE_TOKEN) && is_mixed(word));
        if is_secret && !rest.sees(".") && !harmless::is_stand_in(word) {
            search.add(rest.at - word.len()..rest.at, "token");
        }
    }
}
