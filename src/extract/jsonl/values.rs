//! Finds the values under given keys anywhere in a log, without parsing its records.
//!
//! Inside a string a key's quotes would be escaped, so a plain search finds only real ones.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;

use memchr::memmem::{Finder, find_iter};
use rayon::prelude::*;

use super::lines::{BLOCK, MAX_LINE};
use super::log_file::{MAX_SPOOLED, ZSTD_MAGIC, unpacked};
use super::outline::end_of_value;
use super::tokens::{Fault, without_open_scalar};

/// The share of a large log that one thread takes.
const STRETCH: u64 = 16 << 20;

/// Whether `test` holds for any value that follows one of the `keys`, as it is spelt in the log.
pub(crate) fn any_value(
    path: &Path,
    keys: &[&str],
    test: &(dyn Fn(&[u8]) -> bool + Sync),
) -> io::Result<bool> {
    let keys: Vec<_> = keys.iter().map(Finder::new).collect();
    let (file, mut magic) = (File::open(path)?, [0; 4]);
    let length = file.metadata()?.len();
    if length <= STRETCH || (file.read_exact_at(&mut magic, 0).is_ok() && magic == ZSTD_MAGIC) {
        return in_stream(unpacked(file)?, MAX_SPOOLED, BLOCK, &keys, test);
    }
    let in_stretch = |index: u64| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(index * STRETCH))?;
        in_stream(file, STRETCH, BLOCK, &keys, test)
    };
    let stretches = (0..length.div_ceil(STRETCH)).into_par_iter();
    stretches.map(in_stretch).find_any(|found| !matches!(found, Ok(false))).unwrap_or(Ok(false))
}

/// The same for one record.
pub(crate) fn any_value_in(record: &[u8], keys: &[&str], test: &dyn Fn(&[u8]) -> bool) -> bool {
    let starts = keys.iter().flat_map(|key| find_iter(record, key).map(|at| at + key.len()));
    starts
        .map(|at| &record[at..])
        .any(|rest| end_of_value(rest).is_ok_and(|end| test(&rest[..end])))
}

/// Tries each value whose key starts in the first `share` bytes, and perhaps some more.
fn in_stream(
    mut stream: impl Read,
    share: u64,
    block: usize,
    keys: &[Finder],
    test: &dyn Fn(&[u8]) -> bool,
) -> io::Result<bool> {
    let longest_key = keys.iter().map(|key| key.needle().len()).max().unwrap_or_default();
    let (mut bytes, mut passed) = (Vec::new(), 0);
    while passed < share {
        // What is carried over is read again, so the block grows with it.
        let wanted = block.max(bytes.len());
        bytes.reserve(wanted);
        let is_end = stream.by_ref().take(wanted as u64).read_to_end(&mut bytes)? < wanted;
        let mut done = bytes.len().saturating_sub(longest_key);
        let whole = if is_end { &bytes } else { without_open_scalar(&bytes) };
        for key in keys {
            let mut from = 0;
            while let Some(start) = key.find(&bytes[from..]).map(|at| from + at) {
                from = start + key.needle().len();
                match end_of_value(whole.get(from..).unwrap_or_default()) {
                    Ok(length) if test(&bytes[from..from + length]) => return Ok(true),
                    Ok(length) => from += length,
                    Err(Fault::CutShort)
                        if !is_end && ((bytes.len() - start) as u64) < MAX_LINE / 2 =>
                    {
                        done = done.min(start);
                        break;
                    }
                    Err(_) => {}
                }
            }
        }
        if is_end {
            break;
        }
        bytes.drain(..done);
        passed += done as u64;
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn each_value_is_found_wherever_blocks_and_stretches_end(
            texts in prop::collection::vec(r#"("input":|[ab"\\\n]){0,30}"#, 1..8),
            block in 1..200usize,
            share in 1..400usize,
            is_indented: bool,
        ) {
            let value = |text: &String| json!({"text": text, "all": true, "n": -1.5});
            let spelt = |text| if is_indented { format!("{:#}", value(text)) } else { value(text).to_string() };
            let log: String = texts.iter().map(|it| format!("{{\"output\":{},\"input\":{}}}\n", json!(it), spelt(it))).collect();
            let found = RefCell::new(BTreeSet::new());
            let note = |value: &[u8]| {
                found.borrow_mut().insert(String::from_utf8(value.to_vec()).unwrap());
                false
            };
            for start in (0..log.len()).step_by(share) {
                let keys = [Finder::new(r#""input":"#)];
                in_stream(&log.as_bytes()[start..], share as u64, block, &keys, &note).unwrap();
            }
            prop_assert_eq!(found.into_inner(), texts.iter().map(spelt).collect());
        }
    }
}
