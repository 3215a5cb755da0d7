//! Changes single lines of a handoff file, and leaves every other byte as it was.

use std::ops::Range;

use super::Handoff;
use super::handoff::{HEADERS, SECTIONS};
use crate::lanes::{Line, Outline};

pub(super) struct Rewrite {
    pub bytes: Vec<u8>,
    line_end: &'static str,
}

impl Rewrite {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        Self { line_end: Outline::new(&bytes).line_end(), bytes }
    }

    pub(super) fn handoff(&self) -> Handoff<'_> {
        Handoff::new(&self.bytes)
    }

    pub(super) fn set_header(&mut self, label: &str, value: &str) {
        let handoff = self.handoff();
        let span = |label: &str| handoff.header(label).map(|(line, _)| line.span.clone());
        let mut lines = vec![format!("**{label}:** {value}")];
        let above = || HEADERS.into_iter().take_while(|it| *it != label).filter_map(span).last();
        let place = span(label).or_else(|| above().map(|it| it.end..it.end)).unwrap_or_else(|| {
            lines.push(String::new());
            let first = handoff.outline.sections().next();
            at(first.map_or(self.bytes.len(), |section| section[0].span.start))
        });
        self.splice(place, &lines);
    }

    /// Puts `lines` in the place of a section's chosen lines and of those indented under them.
    pub(super) fn replace(
        &mut self,
        title: &str,
        chosen: impl Fn(&Line) -> bool,
        lines: &[String],
    ) {
        let end = self.end_of(title);
        let (mut old, mut is_under_chosen) = (Vec::new(), false);
        for line in self.handoff().body(title) {
            is_under_chosen = chosen(line) || is_under_chosen && line.is_indented();
            old.extend(is_under_chosen.then(|| line.span.clone()));
        }
        self.remove(&old);
        self.splice(at(old.first().map_or(end, |span| span.start)), lines);
    }

    /// Puts `lines` before a section's first bullet.
    pub(super) fn prepend(&mut self, title: &str, lines: &[String]) {
        let end = self.end_of(title);
        let is_bullet = |line: &&Line| line.bullet().is_some();
        let start = self.handoff().body(title).find(is_bullet).map_or(end, |line| line.span.start);
        self.splice(at(start), lines);
    }

    /// `spans` are in order.
    pub(super) fn remove(&mut self, spans: &[Range<usize>]) {
        let (mut kept, mut from) = (Vec::with_capacity(self.bytes.len()), 0);
        for span in spans {
            kept.extend(&self.bytes[from..span.start]);
            from = span.end;
        }
        kept.extend(&self.bytes[from..]);
        self.bytes = kept;
    }

    pub(super) fn splice(&mut self, place: Range<usize>, lines: &[String]) {
        let before = &self.bytes[..place.start];
        let is_mid_line = before.last().is_some_and(|last| !b"\r\n".contains(last))
            && before != "\u{feff}".as_bytes()
            && !lines.is_empty();
        let break_first = is_mid_line.then_some(self.line_end);
        let parts = lines.iter().flat_map(|line| [line.as_str(), self.line_end]);
        let text: String = break_first.into_iter().chain(parts).collect();
        self.bytes.splice(place, text.into_bytes());
    }

    /// The end of a section's last line of text. A missing section is added in its usual place.
    fn end_of(&mut self, title: &str) -> usize {
        let end = |rewrite: &Self| Some(rewrite.handoff().outline.section(title)?.last()?.span.end);
        end(self).unwrap_or_else(|| {
            self.add_section(title);
            end(self).unwrap_or(self.bytes.len())
        })
    }

    fn add_section(&mut self, title: &str) {
        let outline = self.handoff().outline;
        let mut later = SECTIONS.into_iter().skip_while(|it| *it != title);
        let next = later.find_map(|it| outline.section(it)).map(|section| section[0].span.start);
        let heading = format!("## {title}");
        match next {
            Some(start) => self.splice(at(start), &[heading, String::new()]),
            None => self.splice(at(self.bytes.len()), &[String::new(), heading]),
        }
    }
}

pub(super) fn at(offset: usize) -> Range<usize> {
    offset..offset
}
