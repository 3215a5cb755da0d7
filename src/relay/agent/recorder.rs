//! Follows an agent's output as it comes: drops reasoning, redacts, records and shows progress.

use std::mem;

use memchr::{memmem, memrchr};
use serde_json::Value;

use super::entry::{Agent, Entry, EventRule, OutputMode};
use super::event_reader::{self, EventReader};
use super::output_part::OutputPart;
use super::reasoning;
use super::reply::Reply;
use super::request::Host;
use super::transcript::Transcript;
use crate::redact::Masker;
use crate::relay::json::each_string;
use crate::relay::launch::{Ending, Stop, Stream};
use crate::relay::text::head;

const PREVIEW_CHARACTERS: usize = 120;
const STDERR_CHARACTERS: usize = 100_000;
/// The most that is held back while the end of a private key is awaited.
const LONGEST_KEY: usize = 32 << 10;
/// Each new secret makes a masker dearer to update, so after this many texts it is replaced.
const TEXTS_PER_MASKER: usize = 200;

pub(super) struct Recorder<'a> {
    host: &'a Host<'a>,
    entry: &'a Entry,
    prefix: String,
    matched_id: Option<String>,
    masker: Masker,
    masked_texts: usize,
    /// What has come on each stream and is not yet recorded.
    unread: [Vec<u8>; 2],
    /// Standard output from the start of a JSON value that spans lines. It is read at the end.
    document: String,
    /// A message that comes in pieces. A secret in it is known only whole.
    pieces: Option<(Value, &'a EventRule)>,
    events: EventReader,
    transcript: Transcript,
    stdout: String,
    stderr: String,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(agent: &'a Agent, host: &'a Host, transcript: Transcript) -> Self {
        let Agent { name, entry, .. } = agent;
        Self {
            host,
            entry,
            prefix: entry.progress_prefix.clone().unwrap_or_else(|| format!("[{name}]")),
            matched_id: None,
            masker: Masker::new(host.redactor),
            masked_texts: 0,
            unread: Default::default(),
            document: String::new(),
            pieces: None,
            events: EventReader::default(),
            transcript,
            stdout: String::new(),
            stderr: String::new(),
        }
    }

    pub(super) fn receive(&mut self, stream: Stream, bytes: &[u8]) {
        let unread = &mut self.unread[stream as usize];
        unread.extend_from_slice(bytes);
        let Some(newline) = memrchr(b'\n', bytes) else { return };
        let whole = unread.len() - bytes.len() + newline + 1;
        let rest = unread.split_off(open_key(&unread[..whole]).unwrap_or(whole));
        let lines = mem::replace(unread, rest);
        self.take(stream, lines);
    }

    pub(super) fn finish(mut self, ending: Ending) -> Reply {
        if ending.stop == Some(Stop::TooMuchOutput) {
            (self.unread, self.document) = Default::default();
        }
        for stream in [Stream::Stdout, Stream::Stderr] {
            let rest = mem::take(&mut self.unread[stream as usize]);
            self.take(stream, rest);
        }
        let document = mem::take(&mut self.document);
        self.take_json(&compact(document), true);
        self.end_pieces();
        let session = self.events.session(self.entry.output_mode).or(self.matched_id);
        let EventReader { answer, error, denials, .. } = self.events;
        // The answer is worth more than its transcript.
        let transcript = self.transcript.finish().unwrap_or_else(|error| {
            (self.host.remark)(&format!("warning: {error}"));
            None
        });
        let (stdout, stderr) = (compact(self.stdout), compact(self.stderr));
        Reply { ending, error, session, answer, stdout, stderr, transcript, denials }
    }

    fn take(&mut self, stream: Stream, lines: Vec<u8>) {
        if stream == Stream::Stdout && self.matched_id.is_none() {
            self.matched_id = self.match_id(&lines);
        }
        let lines = String::from_utf8(lines)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        let lines = compact(lines);
        match (stream, self.entry.output_mode) {
            (Stream::Stderr, _) | (_, OutputMode::Text) => self.take_plain(stream, lines),
            _ if self.document.is_empty() => self.take_json(&lines, false),
            _ => self.document += &lines,
        }
    }

    fn match_id(&self, lines: &[u8]) -> Option<String> {
        let group = self.entry.session_id_regex.as_ref()?.captures(lines)?.get(1)?;
        event_reader::session_id(String::from_utf8_lossy(group.as_bytes()).trim())
    }

    fn take_plain(&mut self, stream: Stream, lines: String) {
        if lines.is_empty() {
            return;
        }
        let lines = self.redact(lines);
        if stream == Stream::Stderr {
            let passed_on = lines.lines().take(self.transcript.room());
            passed_on.for_each(|line| (self.host.remark)(head(line, STDERR_CHARACTERS)));
            self.transcript.add("stderr", &lines);
            return append(&mut self.stderr, lines);
        }
        if self.entry.output_mode != OutputMode::CodexJson {
            lines.lines().take(self.transcript.room()).for_each(|line| self.preview("", line));
        }
        self.record("stdout", lines);
    }

    /// Parts whole lines into JSON values and the plain text between them.
    fn take_json(&mut self, text: &str, is_last: bool) {
        let (mut plain, mut at) = (0, 0);
        while at < text.len() {
            let rest = &text[at..];
            let (part, length) = OutputPart::first_of(rest, is_last);
            if !matches!(part, OutputPart::Plain) {
                self.take_plain(Stream::Stdout, text[plain..at].to_owned());
                plain = at + length;
            }
            match part {
                OutputPart::Event(event) => self.take_event(event, &rest[..length]),
                OutputPart::Unfinished => self.document = rest.to_owned(),
                OutputPart::Plain | OutputPart::Reasoning => {}
            }
            at += length;
        }
        self.take_plain(Stream::Stdout, text[plain..].to_owned());
    }

    fn take_event(&mut self, event: Value, source: &str) {
        if self.entry.events.is_empty() {
            self.events.note_ids(&event);
            return self.keep_event(event, Some(source), None);
        }
        let Some(rule) = self.entry.events.iter().find(|rule| rule.fits(&event)) else { return };
        self.events.note_id(&event, rule);
        let Some(place) = &rule.piece else {
            self.end_pieces();
            return self.keep_event(event, Some(source), Some(rule));
        };
        match self.pieces.as_mut().and_then(|(first, _)| first.pointer_mut(place)) {
            Some(Value::String(text)) => text.extend(event.pointer(place).and_then(Value::as_str)),
            _ => self.pieces = Some((event, rule)),
        }
    }

    fn end_pieces(&mut self) {
        if let Some((event, rule)) = self.pieces.take() {
            self.keep_event(event, None, Some(rule));
        }
    }

    /// `source` is its line, if it came as one.
    fn keep_event(&mut self, mut event: Value, source: Option<&str>, rule: Option<&EventRule>) {
        if reasoning::is_all(&event) {
            return;
        }
        let mut changed = reasoning::strip(&mut event);
        each_string(&mut event, &mut |text| {
            let redacted = self.redact(text.clone());
            changed |= mem::replace(text, redacted) != *text;
        });
        let mut kind = "stdout".to_owned();
        if let Some(rule) = rule {
            self.events.take_by_rule(&event, rule);
        } else if self.entry.output_mode == OutputMode::CodexJson {
            kind = event["type"].as_str().map_or(kind, str::to_owned);
            let news = self.events.take_codex(&event);
            if let Some((lead, text)) = news.filter(|_| self.transcript.room() > 0) {
                self.preview(lead, text);
            }
        } else {
            self.events.take_generic(&event);
        }
        let line = source.filter(|_| !changed);
        let line = line.map_or_else(|| compact(format!("{event}\n")), str::to_owned);
        drop(event);
        // Some values are known for secrets only by the key that they stand under.
        let line = self.redact(line);
        self.record(&kind, line);
    }

    fn record(&mut self, kind: &str, lines: String) {
        self.transcript.add(kind, &lines);
        append(&mut self.stdout, lines);
    }

    fn redact(&mut self, text: String) -> String {
        let length = text.len();
        let scanned = self.masker.read(text);
        let redacted = String::from(self.masker.mask(&scanned));
        self.masked_texts += usize::from(redacted.len() != length);
        if self.masked_texts == TEXTS_PER_MASKER {
            (self.masker, self.masked_texts) = (Masker::new(self.host.redactor), 0);
        }
        redacted
    }

    fn preview(&self, lead: &str, text: &str) {
        let text = head(text, PREVIEW_CHARACTERS - lead.len()).replace('\n', " ");
        (self.host.remark)(&format!("{} {lead}{text}", self.prefix));
    }
}

/// A text that has grown by doubling holds up to twice the memory that it needs.
fn compact(mut text: String) -> String {
    text.shrink_to_fit();
    text
}

/// Spares a copy where one line is all of the output.
fn append(whole: &mut String, lines: String) {
    if whole.is_empty() { *whole = lines } else { *whole += &lines }
}

/// Where the line starts that opens a private key whose end has not come. A key is known only whole.
fn open_key(lines: &[u8]) -> Option<usize> {
    let tail = lines.len().saturating_sub(LONGEST_KEY);
    let begin = tail + memmem::rfind(&lines[tail..], b"-----BEGIN ")?;
    let is_open = memmem::find(&lines[begin..], b"-----END ").is_none();
    is_open.then(|| memrchr(b'\n', &lines[..begin]).map_or(0, |newline| newline + 1))
}
