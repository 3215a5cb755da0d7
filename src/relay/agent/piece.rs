//! Tells JSON values, on one line or many, from the plain text around them.

use serde_json::Value;

use super::reasoning;

/// What stands at the start of some lines of output.
pub(super) enum Piece {
    Plain,
    Event(Value),
    /// Broken JSON that may hold reasoning.
    Reasoning,
    /// A JSON value whose end is yet to come.
    Unfinished,
}

impl Piece {
    /// The first piece, and its length up to the end of a line.
    pub(super) fn first_of(text: &str, is_last: bool) -> (Self, usize) {
        let line_end = |from: usize| text[from..].find('\n').map_or(text.len(), |at| from + at + 1);
        let line = &text[..line_end(0)];
        if !line.trim_start().starts_with(['{', '[']) {
            return (Self::Plain, line.len());
        }
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        let broken = match values.next() {
            Some(Ok(event)) => {
                let (end, length) = (values.byte_offset(), line_end(values.byte_offset()));
                if text[end..length].trim().is_empty() {
                    return (Self::Event(event), length);
                }
                &text[..length]
            }
            Some(Err(error)) if error.is_eof() && !is_last => {
                return (Self::Unfinished, text.len());
            }
            Some(Err(error)) if error.is_eof() => text,
            // Starting again on each line that parsed would read nested ones many times over.
            Some(Err(error)) => {
                let sound = text.split_inclusive('\n').take(error.line().max(2) - 1);
                &text[..sound.map(str::len).sum()]
            }
            None => line,
        };
        (if reasoning::may_be_in(broken) { Self::Reasoning } else { Self::Plain }, broken.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn broken_json_is_read_once_and_takes_no_sound_line_with_it() {
        assert!(matches!(Piece::first_of(&"[\n".repeat(500), true), (Piece::Plain, 200..)));
        assert!(matches!(Piece::first_of("{\"torn\n{}\n", true), (Piece::Plain, 7)));
        assert!(matches!(Piece::first_of("{\"a\": 1\n{}\n", true), (Piece::Plain, 8)));
        assert!(matches!(Piece::first_of("[1] Done\n{}\n", true), (Piece::Plain, 9)));
    }
}
