//! Any text to redact.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| casefile::invariants::redaction(text));
