//! Any text to read as a bundle.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| casefile::invariants::document(text));
