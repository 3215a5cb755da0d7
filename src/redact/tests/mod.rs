//! Tests of the rules as a whole. Credentials are drawn at run time, so the source holds none.

mod caught;
mod credential_commands;
mod documents;
mod kept;
mod properties;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::Redactor;

const ALPHANUMERIC: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const HEX: &str = "0123456789abcdef";

struct Fake(TestRng);

impl Fake {
    fn new(seed: u8) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    fn pick(&mut self, alphabet: &str, length: usize) -> String {
        let mut draw = || alphabet.as_bytes()[self.0.next_u32() as usize % alphabet.len()];
        (0..length).map(|_| char::from(draw())).collect()
    }

    fn token(&mut self, length: usize) -> String {
        self.pick(ALPHANUMERIC, length)
    }

    fn password(&mut self) -> String {
        format!("Kq7{}", self.token(11))
    }
}

fn redact(text: &str) -> String {
    Redactor::new().redact(text).into()
}

#[track_caller]
fn assert_masked(text: &str, secret: &str) {
    let redacted = redact(text);
    let mut pieces = secret.as_bytes().windows(secret.len().min(8));
    let leaks = pieces.any(|piece| redacted.contains(str::from_utf8(piece).unwrap()));
    assert!(!leaks, "{secret:?} leaks in:\n{redacted}");
}
