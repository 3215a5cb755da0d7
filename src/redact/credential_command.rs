//! Where the values stand in a command line that writes a credential file.
//!
//! A command that cannot feed the file, such as the `npm test` after it, is ordinary text.

use std::ops::Range;

use super::cursor::Cursor;
use super::rules::{SECRET, VALUE};
use super::spans::Span;
use super::{credential_file, listing};
use crate::shell::{self, Lifted, listed};

/// Programs whose arguments are no contents of a file.
const FILE_TOOLS: &str = "cd cp mv ln rm touch chmod mkdir mktemp ls cat tee head tail source .";
/// After one of these, any command of the line may feed any other.
const KEYWORDS: &str = "if for while until case select function exec eval";
const DECLARATIONS: &str = "export declare typeset local readonly read set";

pub(super) fn values(text: &str) -> Vec<Span> {
    let line = Line::split(text);
    let is_tangled =
        line.has_groups || line.commands.iter().any(|it| listed(KEYWORDS, it.program(text)));
    let mut found = credential_file::values(text, line.contents.into_iter());
    let mut is_kept = false;
    for command in line.commands.iter().rev() {
        is_kept = command.is_piped && is_kept || command.keeps(text);
        if (is_kept || is_tangled) && command.may_hold_value(text) {
            found.push(command.operands(text));
        }
    }
    found
}

#[derive(Default)]
struct Line {
    commands: Vec<Command>,
    /// The lines of its here-documents, and its comments.
    contents: Vec<Range<usize>>,
    has_groups: bool,
}

struct Command {
    range: Range<usize>,
    is_piped: bool,
}

impl Line {
    fn split(text: &str) -> Self {
        let lifted = Lifted::from(text);
        let outline = String::from_utf8_lossy(&lifted.text);
        let (mut line, mut cursor) = (Self::default(), Cursor::new(&outline, 0));
        let bodies = Vec::from_iter(lifted.bodies());
        line.contents.extend(bodies.iter().flat_map(|body| listing::lines(text, body.clone())));
        while cursor.peek().is_some() {
            cursor.skip_spaces();
            let start = cursor.at;
            if cursor.sees("#") {
                cursor.skip(|byte| byte != b'\n');
                // The outline has a comment in place of each body.
                if bodies.binary_search_by_key(&start, |body| body.start).is_err() {
                    line.contents.push(start..cursor.at);
                }
            } else {
                line.pass_command(&mut cursor);
                let range =
                    start..start + text[start..text.ceil_char_boundary(cursor.at)].trim_end().len();
                let is_piped = cursor.sees("|") && !cursor.sees("||");
                line.commands.push(Command { range, is_piped });
            }
            cursor.eat_any(&["\n", "&&", "||", "|&", "|", ";", "&"]);
        }
        line
    }

    fn pass_command(&mut self, cursor: &mut Cursor) {
        let mut quote = None;
        while let Some(byte) = cursor.peek() {
            match (quote, byte) {
                (None | Some(b'"'), b'\\') if cursor.rest().len() > 1 => cursor.at += 1,
                (None, b'\'' | b'"') => quote = Some(byte),
                (Some(open), _) if byte == open => quote = None,
                (None | Some(b'"'), b'`') | (None, b'(' | b'{') => self.has_groups = true,
                (None | Some(b'"'), b'$') if cursor.sees("$(") || cursor.sees("$'") => {
                    self.has_groups = true;
                }
                (None, b' ') if cursor.sees(" #") => return,
                (None, b'&' | b'>') if cursor.eat_any(&[">&", "&>", ">|"]) => continue,
                (None, b'\n' | b';' | b'|' | b'&') => return,
                _ => {}
            }
            cursor.at += 1;
        }
    }
}

impl Command {
    fn program<'t>(&self, text: &'t str) -> &'t str {
        text[self.range.clone()].split_whitespace().next().unwrap_or_default()
    }

    /// Whether it puts something in a file or a variable.
    fn keeps(&self, text: &str) -> bool {
        let command = &text[self.range.clone()];
        let only_assigns = |words: Vec<String>| words.iter().all(|word| word.contains('='));
        command.replace(">&1", "").replace(">/dev/null", "").contains('>')
            || listed(DECLARATIONS, self.program(text))
            || shlex::split(command).is_none_or(only_assigns)
            || !shell::analyse(command).writes.is_empty()
    }

    fn may_hold_value(&self, text: &str) -> bool {
        let command = &text[self.range.clone()];
        // Quotes may hold a script of its own.
        let is_check =
            || !command.contains(['\'', '"']) && !shell::analyse(command).checks.is_empty();
        ["<<<", "<(", "$(", "`"].iter().any(|it| command.contains(it))
            || !listed(FILE_TOOLS, self.program(text)) && !is_check()
    }

    /// All but the program, the file that it writes, and the key of a setting.
    fn operands(&self, text: &str) -> Span {
        let command = &text[self.range.clone()];
        let is_path = |it: &str| {
            it.trim_start().bytes().all(|it| it.is_ascii_alphanumeric() || b"._-/~".contains(&it))
        };
        let head = match command.rsplit_once('>') {
            Some((head, file)) if is_path(file) => head.trim_end_matches('>').trim_end(),
            _ if command.starts_with("sed ")
                && let Some((head, file)) = command.rsplit_once("' ")
                && is_path(file) =>
            {
                head
            }
            _ => command,
        };
        let mut cursor = Cursor::new(&text[..self.range.start + head.len()], self.range.start);
        if cursor.eat_any(&["echo ", "printf ", "sed ", "perl ", "tee "]) {
            cursor.eat_any(&["-n ", "-e ", "-i "]);
        }
        cursor.skip_spaces();
        let mut key = cursor;
        key.eat("'");
        let value = credential_file::after_key(key).unwrap_or(cursor).rest();
        let inner = value.trim_start_matches(['\'', '"']);
        let start = self.range.start + head.len() - inner.len();
        let inner = inner.trim_end_matches(['\'', '"']);
        // As in the file itself, a lone word is the secret, and no setting beside one.
        let is_lone_word = value.len() == cursor.rest().len() && !inner.contains([' ', '/']);
        Span::new(start..start + inner.len(), if is_lone_word { SECRET } else { VALUE })
    }
}
