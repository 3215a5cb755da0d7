//! Finds comments in JSON of any shape, which may start or stop anywhere and stand among other text.
//!
//! A parser would refuse such input. This picks up at the first key that it sees, and keeps only the
//! few fields that it knows of each open object.

use super::{Comment, RawComment, titled};

const MAX_DEPTH: usize = 32;
const MAX_PATH: usize = 512;
/// How often an output may be quoted in a JSON string, as tools and scripts do.
const MAX_NESTING: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Body,
    Title,
    /// The body of a GitLab or Linear issue, and something else in most other objects.
    Description,
    Ticket,
    Author,
    Login,
    Path,
    Line,
    /// GitLab's object for the path and the line.
    Position,
    Id,
    RepliesTo,
    Settled,
    /// Only a pull request or a release has it. Their text tells of work done, and asks for none.
    Announcement,
    Url,
    Quoted,
}

/// Keys, in lower case and without underscores.
#[rustfmt::skip]
const FIELDS: &[(Field, &[&str])] = &[
    (Field::Body, &["body", "bodytext", "lastbody", "bodypreview"]),
    (Field::Title, &["title"]),
    (Field::Description, &["description"]),
    (Field::Ticket, &["iid", "identifier"]),
    (Field::Author, &["author", "user", "lastauthor"]),
    (Field::Login, &["login", "username", "name"]),
    (Field::Path, &["path", "file", "newpath"]),
    (Field::Line, &["line", "originalline", "newline"]),
    (Field::Position, &["position"]),
    (Field::Id, &["id"]),
    (Field::RepliesTo, &["inreplytoid", "inreplyto"]),
    (Field::Settled, &["isresolved", "resolved", "isminimized", "system"]),
    (Field::Announcement, &[
        "headrefname", "baserefname", "isdraft", "mergeable", "mergedat", "reviews",
        "reviewthreads", "additions", "commits", "statuscheckrollup", "sourcebranch", "tagname",
    ]),
    (Field::Url, &["url", "htmlurl"]),
    (Field::Quoted, &["output", "stdout", "text"]),
];

fn field(key: &str) -> Option<Field> {
    let plain = || key.bytes().filter(|&it| it != b'_').map(|it| it.to_ascii_lowercase());
    let names = |keys: &[&str]| keys.iter().any(|key| key.bytes().eq(plain()));
    FIELDS.iter().find(|(_, keys)| names(keys)).map(|&(field, _)| field)
}

#[derive(Default)]
struct Object {
    /// The first value of each field.
    values: [Option<String>; FIELDS.len()],
    /// The field whose value comes next.
    next: Option<Field>,
    /// Where the comments inside it start among all that are found.
    first: usize,
    is_cut: bool,
}

impl Object {
    fn get(&self, field: Field) -> Option<&str> {
        self.values[field as usize].as_deref()
    }

    fn set(&mut self, field: Field, value: &str) {
        self.values[field as usize].get_or_insert_with(|| value.to_owned());
    }

    fn place(&self) -> Option<String> {
        let path = self.get(Field::Path).filter(|path| path.len() <= MAX_PATH)?;
        let line = self.get(Field::Line).and_then(|line| line.parse::<u32>().ok());
        Some(line.map_or_else(|| path.to_owned(), |line| format!("{path}:{line}")))
    }

    fn comment(&self) -> Option<RawComment> {
        let title = self.get(Field::Title);
        let description = title.and(self.get(Field::Ticket)).and(self.get(Field::Description));
        let body = titled(title, self.get(Field::Body).or(description)?);
        let is_pull = |url: &str| url.contains("/pull") && !url.contains('#') && title.is_some();
        if self.get(Field::Announcement).is_some() || self.get(Field::Url).is_some_and(is_pull) {
            return None;
        }
        let owned = |field| self.get(field).map(str::to_owned);
        Some(RawComment {
            comment: Comment { author: owned(Field::Author), place: None, body },
            id: owned(Field::Id),
            replies_to: owned(Field::RepliesTo),
            is_settled: false,
            is_cut: self.is_cut,
        })
    }
}

#[derive(Default)]
struct Reader {
    open: Vec<Object>,
    found: Vec<RawComment>,
    nesting: usize,
}

pub(super) fn find(mut text: &str, follows_cut: bool, nesting: usize) -> Vec<RawComment> {
    let mut reader = Reader { nesting, ..Reader::default() };
    if follows_cut {
        // The cut may have fallen in a quoted output, or in quoted code that only looks like one.
        reader.read_quoted(&string(text).0);
        reader.found.retain(|found| found.comment.author.is_some());
    }
    while let Some(start) = first_key(text) {
        text = reader.read(&text[start..]);
        while !reader.open.is_empty() {
            reader.close();
        }
    }
    reader.found
}

/// Where `"key":` follows a brace or a comma, which it cannot do inside a string.
fn first_key(text: &str) -> Option<usize> {
    text.match_indices("\":").find_map(|(end, _)| {
        let name = text[..end].trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '_');
        let before = name.strip_suffix('"')?;
        before.trim_end().ends_with(['{', ',']).then_some(before.len())
    })
}

impl Reader {
    /// Reads from a key to the end of its object, or until it is JSON no longer. Returns the rest.
    fn read<'t>(&mut self, mut text: &'t str) -> &'t str {
        self.open_object();
        while (1..=MAX_DEPTH).contains(&self.open.len()) {
            text = text.trim_start_matches([' ', '\t', '\r', '\n', ',', ':', '[', ']']);
            let length = text.find(|it: char| !it.is_ascii_alphanumeric() && !"+-.".contains(it));
            let (word, after_word) = text.split_at(length.unwrap_or(text.len()));
            match text.as_bytes().first() {
                Some(b'{') => self.open_object(),
                Some(b'}') => self.close(),
                Some(b'"') => {
                    let (value, rest, is_whole) = string(&text[1..]);
                    text = rest;
                    if rest.starts_with(':') {
                        self.key(&value);
                    } else {
                        self.value(&value, is_whole);
                    }
                    if is_whole { continue } else { break }
                }
                _ if matches!(word, "null" | "false") => {}
                // A number that ends the text may be half of one.
                _ if word == "true" || (word.parse::<f64>().is_ok() && !after_word.is_empty()) => {
                    self.value(word, true);
                }
                _ => break,
            }
            text = &text[word.len().max(1)..];
        }
        text
    }

    fn open_object(&mut self) {
        self.open.push(Object { first: self.found.len(), ..Object::default() });
    }

    fn key(&mut self, key: &str) {
        let Some(object) = self.open.last_mut() else { return };
        object.next = field(key);
        if object.next == Some(Field::Announcement) {
            object.set(Field::Announcement, key);
        }
    }

    fn value(&mut self, value: &str, is_whole: bool) {
        let Some(object) = self.open.last_mut() else { return };
        match object.next.take() {
            Some(Field::Quoted) => self.read_quoted(value),
            Some(field @ (Field::Body | Field::Description)) => {
                object.set(field, value);
                object.is_cut = !is_whole;
            }
            Some(field) if is_whole && !value.is_empty() => object.set(field, value),
            _ => {}
        }
    }

    fn read_quoted(&mut self, output: &str) {
        if self.nesting < MAX_NESTING {
            self.found.extend(super::find(output, self.nesting + 1));
        }
    }

    fn close(&mut self) {
        let Some(object) = self.open.pop() else { return };
        let own = object.comment();
        let is_detail = own.is_none() && self.found.len() == object.first;
        self.found.splice(object.first..object.first, own);
        // A thread's place and state hold for its comments.
        let place = object.place();
        for found in &mut self.found[object.first..] {
            found.is_settled |= object.get(Field::Settled) == Some("true");
            if found.comment.place.is_none() {
                found.comment.place.clone_from(&place);
            }
        }
        let Some(parent) = self.open.last_mut().filter(|_| is_detail) else { return };
        match (parent.next.take(), object.get(Field::Login), place) {
            (Some(Field::Author), Some(login), _) => parent.set(Field::Author, login),
            (Some(Field::Position), _, Some(place)) => parent.set(Field::Path, &place),
            _ => {}
        }
    }
}

/// Decodes a string from after its opening quote. Also gives the rest, and whether it was closed.
fn string(text: &str) -> (String, &str, bool) {
    let mut is_escaped = false;
    let end = text.bytes().position(|byte| {
        let ends = byte == b'\n' || (byte == b'"' && !is_escaped);
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    let (raw, rest) = text.split_at(end.unwrap_or(text.len()));
    // A cut may leave all but one byte of a surrogate pair's escape.
    let decode = |lost| {
        serde_json::from_str(&format!("\"{}\"", raw.get(..raw.len().checked_sub(lost)?)?)).ok()
    };
    let value = (0..12).find_map(decode).unwrap_or_default();
    (value, rest.strip_prefix('"').unwrap_or(rest), rest.starts_with('"'))
}
