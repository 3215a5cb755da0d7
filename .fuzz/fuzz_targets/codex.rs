//! Any bytes after a record that marks the file as Codex's.
#![no_main]

const OPENING: &[u8] = b"{\"record_type\":\"state\"}\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| casefile::invariants::log(&[OPENING, bytes].concat()));
