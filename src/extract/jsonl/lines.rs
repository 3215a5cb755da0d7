//! Reads the lines of a stretch of a log, through a buffer that stays in the processor's cache.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use super::tokens::Fault;

/// The longest line that is read.
pub(crate) const MAX_LINE: u64 = 64 << 20;
/// How much is read at a time.
pub(crate) const BLOCK: usize = 128 << 10;

/// Hands `take` each line that starts in `stretch`, with its offset and without its end. The file
/// counts as `length` bytes long.
pub(super) fn each_line(
    file: &File,
    length: u64,
    stretch: Range<u64>,
    buffer: &mut Vec<u8>,
    mut take: impl FnMut(u64, Result<&[u8], Fault>),
) -> io::Result<()> {
    let until = stretch.end.min(length);
    // The byte before the stretch tells whether a line starts with it.
    let (mut offset, mut is_skipping) = (stretch.start.saturating_sub(1), stretch.start > 0);
    // The buffer starts at `offset`, and `held` bytes of it are a line whose end is yet to come.
    let mut held = 0;
    while offset < until {
        // Past the stretch, only the rest of one line is wanted.
        let end = (until + 1).max(offset + 2 * held as u64).min(length);
        let filled = (held + BLOCK).min((end - offset) as usize);
        buffer.resize(buffer.len().max(filled), 0);
        file.read_exact_at(&mut buffer[held..filled], offset + held as u64)?;
        let last_end = (offset + filled as u64 == length).then_some(filled);
        let ends = memchr::memchr_iter(b'\n', &buffer[held..filled]).map(|at| held + at);
        let mut start = 0;
        for end in ends.chain(last_end) {
            if !std::mem::take(&mut is_skipping) {
                take(offset + start as u64, within_limit(&buffer[start..end]));
            }
            start = end + 1;
            if offset + start as u64 >= until {
                return Ok(());
            }
        }
        if !is_skipping && within_limit(&buffer[start..filled]).is_err() {
            take(offset + start as u64, Err(Fault::TooLong));
            is_skipping = true;
        }
        if is_skipping {
            start = filled;
        }
        if start > 0 {
            buffer.copy_within(start..filled, 0);
        }
        (offset, held) = (offset + start as u64, filled - start);
    }
    Ok(())
}

fn within_limit(line: &[u8]) -> Result<&[u8], Fault> {
    if line.len() as u64 > MAX_LINE { Err(Fault::TooLong) } else { Ok(line) }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn each_line_is_read_once_wherever_the_stretches_end(
            text in "(a|\n|b{20}){0,20}", size in 1..40u64,
        ) {
            let mut file = tempfile::tempfile().unwrap();
            writeln!(file, "{text}appended later").unwrap();
            let (length, mut read) = (text.len() as u64, Vec::new());
            for start in (0..length).step_by(size as usize) {
                each_line(&file, length, start..start + size, &mut Vec::new(), |offset, line| {
                    let line = String::from_utf8(line.unwrap().to_vec()).unwrap();
                    assert!(text[offset as usize..].starts_with(&line));
                    read.push(line);
                })
                .unwrap();
            }
            prop_assert_eq!(read, text.lines().collect::<Vec<_>>());
        }
    }
}
