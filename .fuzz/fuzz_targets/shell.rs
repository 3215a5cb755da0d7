//! Any command line.
#![no_main]

libfuzzer_sys::fuzz_target!(|line: &str| casefile::invariants::command_line(line));
