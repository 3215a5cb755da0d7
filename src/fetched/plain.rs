//! Finds comments in plain text, where its form leaves no doubt.

use super::{Comment, RawComment, titled};

pub(super) fn find(text: &str, ends_in_cut: bool) -> Vec<RawComment> {
    let mut found = viewed(text, ends_in_cut);
    if found.is_empty() && (text.starts_with("---\n") || text.contains("\n---\n")) {
        let mut blocks = text.trim_start_matches("---\n").split("\n---\n").peekable();
        while let Some(block) = blocks.next() {
            let is_cut = ends_in_cut && blocks.peek().is_none();
            found.extend(listed(block).map(|comment| RawComment {
                comment,
                is_cut,
                ..RawComment::default()
            }));
        }
    }
    found
}

/// What agents print with `--jq`: between rules, a short heading with `path:line`, then the body.
fn listed(block: &str) -> Option<Comment> {
    let (heading, body) = block.trim_start().split_once('\n')?;
    let words = heading.split(' ').map(|word| word.trim_matches(['*', '`', ':', '@']));
    let words = Vec::from_iter(words.take(6));
    let is_place = |word: &str| {
        word.split_once(':')
            .is_some_and(|(path, line)| path.contains(['.', '/']) && line.parse::<u32>().is_ok())
    };
    let (author, place) = match words[..] {
        [place] | ["File", place] => (None, place),
        [author, "on", place] | [place, "by", author] | [_, place, "by", author] => {
            (Some(author), place)
        }
        _ => return None,
    };
    let signed = body.strip_prefix("Author: ").and_then(|rest| rest.split_once('\n'));
    let (author, body) = signed.map_or((author, body), |(author, body)| (Some(author), body));
    is_place(place).then(|| Comment {
        author: author.map(str::to_owned),
        place: Some(place.to_owned()),
        body: body.trim_start_matches("Body:").to_owned(),
    })
}

/// What `gh` and `glab` print into a pipe: `key:<tab>value` lines, `--`, a body.
fn viewed(text: &str, ends_in_cut: bool) -> Vec<RawComment> {
    let mut found = Vec::new();
    let mut lines = text.lines().peekable();
    while lines.peek().is_some() {
        let mut head = Vec::new();
        while let Some(pair) = lines.peek().and_then(|line| header(line)) {
            head.push(pair);
            lines.next();
        }
        let get = |name| head.iter().find(|(key, _)| *key == name).map(|&(_, value)| value);
        if lines.next() != Some("--") || get("author").is_none() {
            continue;
        }
        let mut body = Vec::new();
        while let Some(line) = lines.next_if(|line| *line != "--" && !starts_head(line)) {
            body.push(line);
        }
        // Only a pull request counts its additions.
        if get("additions").is_none() {
            let body = titled(get("title"), &body.join("\n"));
            let comment = Comment { author: get("author").map(str::to_owned), place: None, body };
            let is_cut = ends_in_cut && lines.peek().is_none();
            found.push(RawComment { comment, is_cut, ..RawComment::default() });
        }
    }
    found
}

fn header(line: &str) -> Option<(&str, &str)> {
    line.split_once(":\t").filter(|(key, _)| !key.contains(' '))
}

fn starts_head(line: &str) -> bool {
    matches!(header(line), Some(("author" | "title", _)))
}
