//! The table of rules.

use super::spans::Span;

pub(super) const EMAIL: &str = "email";
pub(super) const PRIVATE_KEY: &str = "private-key";
/// Any value in a credential file.
pub(super) const VALUE: &str = "value";

const PREFIXES: [(&str, &str); 3] =
    [("ghp_", "github-token"), ("sk-ant-", "anthropic-key"), ("AKIA", "aws-key-id")];

pub(super) fn find(text: &str) -> Vec<Span> {
    let mut found = Vec::new();
    for (prefix, kind) in PREFIXES {
        for (start, _) in text.match_indices(prefix) {
            let in_token = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
            let length = text[start..].bytes().take(256).take_while(in_token).count();
            if length >= 20 {
                found.push(Span::new(start..start + length, kind));
            }
        }
    }
    found
}
