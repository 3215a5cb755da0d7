//! Lifts here-documents out of a line before the grammar sees it.
//!
//! The grammar ends a body at any line that starts like its delimiter, rejects `<<EOF 2>&1 | tail`,
//! and takes quadratic time over a long line. It would then read a file's text as commands.

use std::ops::Range;

pub(crate) struct Lifted {
    /// The line at the same offsets, with `<xxxx` for each `<<EOF` and a comment for each body.
    /// It is ASCII, since the grammar's scanner hands code points to C's `isdigit`.
    pub text: Vec<u8>,
    /// Where each operator starts, its body, and whether its delimiter is quoted. In order.
    bodies: Vec<(usize, Range<usize>, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Parentheses,
    Arithmetic,
    DoubleQuotes,
}

struct Opener {
    at: usize,
    delimiter: Vec<u8>,
    strips_tabs: bool,
    is_quoted: bool,
}

impl Lifted {
    pub(crate) fn from(line: &str) -> Self {
        let text = line.bytes().map(|byte| if byte.is_ascii() { byte } else { b'x' }).collect();
        let mut lifted = Self { text, bodies: Vec::new() };
        if line.contains("<<") {
            lifted.scan(line.as_bytes());
        }
        lifted
    }

    /// In order.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = Range<usize>> {
        self.bodies.iter().map(|(_, body, _)| body.clone())
    }

    pub(super) fn body_of(&self, operator: usize) -> Option<(Range<usize>, bool)> {
        let index = self.bodies.binary_search_by_key(&operator, |(at, ..)| *at).ok()?;
        let (_, body, is_quoted) = &self.bodies[index];
        Some((body.clone(), *is_quoted))
    }

    fn scan(&mut self, line: &[u8]) {
        let (mut at, mut nesting, mut openers) = (0, Vec::new(), Vec::new());
        while at < line.len() {
            let within = nesting.last().copied();
            let until =
                |end: u8| memchr::memchr(end, &line[at + 1..]).map_or(line.len(), |n| n + 1);
            let mut open = |within, length: usize| {
                nesting.push(within);
                length
            };
            at += match (&line[at..], within) {
                ([b'\\', ..], _) => 2,
                ([b'$', b'(', b'(', ..], _) => {
                    open(Within::Parentheses, 2) + open(Within::Arithmetic, 1)
                }
                ([b'$', b'(', ..], _) => open(Within::Parentheses, 2),
                ([b'"', ..], Some(Within::DoubleQuotes)) => nesting.pop().map_or(1, |_| 1),
                (_, Some(Within::DoubleQuotes)) => 1,
                ([b'"', ..], _) => open(Within::DoubleQuotes, 1),
                ([b'(', b'(', ..], _) => open(Within::Parentheses, 1) + open(Within::Arithmetic, 1),
                ([b'(', ..], _) => open(within.unwrap_or(Within::Parentheses), 1),
                ([b')', ..], _) => nesting.pop().map_or(1, |_| 1),
                (_, Some(Within::Arithmetic)) => 1,
                ([b'\'', ..], _) => until(b'\'') + 1,
                ([b'#', ..], _) if at == 0 || line[at - 1].is_ascii_whitespace() => until(b'\n'),
                ([b'<', b'<', b'<', ..], _) => 3,
                ([b'<', b'<', ..], _) => self.lift_opener(line, at, &mut openers),
                ([b'\n', ..], _) => {
                    let lift = |start, opener| self.lift_body(line, start, opener);
                    openers.drain(..).fold(at + 1, lift) - at
                }
                _ => 1,
            };
        }
    }

    /// Returns the length of the operator and its delimiter.
    fn lift_opener(&mut self, line: &[u8], at: usize, openers: &mut Vec<Opener>) -> usize {
        let strips_tabs = line.get(at + 2) == Some(&b'-');
        let word = &line[at + 2 + usize::from(strips_tabs)..];
        let blanks = word.iter().take_while(|&&byte| byte == b' ').count();
        let mut rest = word[blanks..].iter();
        let (mut delimiter, mut quote) = (Vec::new(), None);
        while let Some(&byte) = rest.as_slice().first() {
            match byte {
                b'\'' | b'"' if quote.is_none() => quote = Some(byte),
                _ if quote == Some(byte) => quote = None,
                _ if quote.is_none() && b" \t\r\n;&|<>()".contains(&byte) => break,
                b'\\' => {}
                _ => delimiter.push(byte),
            }
            rest.next();
        }
        let end = line.len() - rest.len();
        self.text[at + 1..end].fill(b'x');
        let is_quoted = word.len() - rest.len() > blanks + delimiter.len();
        openers.push(Opener { at, delimiter, strips_tabs, is_quoted });
        end - at
    }

    /// Returns where the line goes on after the closing delimiter.
    fn lift_body(&mut self, line: &[u8], start: usize, opener: Opener) -> usize {
        let mut body_end = start;
        let mut end = line.len();
        for row in line[start..].split_inclusive(|&byte| byte == b'\n') {
            let tabs = row.iter().take_while(|&&byte| opener.strips_tabs && byte == b'\t').count();
            match row[tabs..].strip_prefix(&opener.delimiter[..]) {
                Some([] | [b'\n'] | [b'\r', b'\n']) => end = body_end + row.len(),
                Some(rest @ ([b')'] | [b')', b'"' | b'\n', ..])) => {
                    end = body_end + row.len() - rest.len()
                }
                _ => {
                    body_end += row.len();
                    continue;
                }
            }
            break;
        }
        self.text[start..end].fill(b'#');
        if let Some(last) = self.text[start..end].last_mut() {
            *last = b'\n';
        }
        self.bodies.push((opener.at, start..body_end, opener.is_quoted));
        end
    }
}
