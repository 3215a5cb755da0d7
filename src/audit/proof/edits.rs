//! Tells which tests each logged edit of a file touched.
//!
//! Formatters and later edits shift lines, so an edit is placed by the text of its lines. Going
//! back in time, the lines that it removed place the edits before it.

use rustc_hash::FxHashMap;

use super::code::{self, squeezed};
use super::files::TestFile;
use crate::audit::case::Case;
use crate::audit::contains_any;
use crate::diff::{Hunk, Hunks, Sign};
use crate::file_kind;
use crate::origin::How;
use crate::trace::Step;

/// A shorter line places nothing.
const TELLING: usize = 8;
/// How many lines above and below a change may place it.
const NEAR: usize = 8;
/// Older edits of a file are not read, and may have touched anything in it.
const MAX_READ: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// By its index in the outline.
    Test(usize),
    /// Helpers, fixtures and imports.
    Support,
    Source,
}

/// What the logs did to one file.
pub(super) struct FileEdits {
    /// For each test, the edits that changed it, in order.
    pub of_test: Vec<Vec<Step>>,
    /// For each test, whether it has a line that no log explains.
    pub is_unexplained: Vec<bool>,
    /// Those that may have changed any part of it.
    pub unplaced: Vec<Step>,
    /// The orders of those that changed the source beside its tests.
    pub of_source: Vec<u32>,
}

impl FileEdits {
    pub(super) fn of(case: &Case, file: &TestFile) -> Self {
        let count = file.new.tests.len();
        let mut found = Self {
            of_test: vec![Vec::new(); count],
            is_unexplained: vec![false; count],
            unplaced: Vec::new(),
            of_source: Vec::new(),
        };
        let parts = parts(file);
        let mut places = Places::default();
        for (line, &part) in file.new.lines.iter().zip(&parts) {
            places.note(squeezed(&line.text), part);
        }
        for (age, edit) in case.edits_of(&file.path).iter().rev().enumerate() {
            let hunks = if age < MAX_READ { case.hunks(edit) } else { Hunks::default() };
            let mut touched: Vec<_> =
                hunks.iter().flat_map(|it| places.touched(file, it)).collect();
            touched.extend(hunks.lines().next().is_none().then_some(None));
            touched.into_iter().for_each(|part| found.note(part, edit.step));
        }
        found.note_origins(case, file, &parts);
        for steps in &mut found.of_test {
            steps.sort_by_key(|step| step.order);
            steps.dedup_by_key(|step| step.order);
        }
        found
    }

    fn note(&mut self, part: Option<Part>, step: Step) {
        match part {
            Some(Part::Test(index)) => self.of_test[index].push(step),
            Some(Part::Source) => self.of_source.push(step.order),
            Some(Part::Support) => {}
            None => self.unplaced.push(step),
        }
    }

    /// Origins also know the edits under a file's old name, and what scripts wrote.
    fn note_origins(&mut self, case: &Case, file: &TestFile, parts: &[Part]) {
        let commands = &case.trace.commands;
        let is_read = |step: Step| case.edits_of(&file.path).iter().any(|it| it.step.id == step.id);
        // A commit's hooks may run a formatter.
        let formats = |step: Step| {
            let command = commands.get(commands.partition_point(|it| it.step.order < step.order));
            command
                .is_some_and(|it| !it.effects.formats.is_empty() || !it.effects.commits.is_empty())
        };
        for span in &file.origins.spans {
            let lines =
                file.new.lines.iter().zip(parts).skip((span.from as usize).saturating_sub(1));
            let lines =
                lines.take(span.len()).filter(|(it, _)| squeezed(&it.text).len() >= TELLING);
            for (_, &part) in lines {
                match (span.by, part) {
                    (None, Part::Test(index)) => self.is_unexplained[index] = true,
                    (None, _) => {}
                    (Some((How::ByCommand, step)), Part::Test(index))
                        if formats(step) && !self.of_test[index].is_empty() => {}
                    (Some((How::Written, step)), Part::Test(index))
                        if is_read(step) && !self.of_test[index].is_empty() => {}
                    (Some((_, step)), part) => self.note(Some(part), step),
                }
            }
        }
    }
}

/// The part that each line belongs to.
fn parts(file: &TestFile) -> Vec<Part> {
    let lines = &file.new.lines;
    let first_test = file.new.tests.first().map_or(0, |test| test.lines.start);
    let module = lines[..first_test].iter().rposition(|it| it.text.starts_with("#[cfg("));
    let source = if file_kind::is_test(&file.diff.path) { 0 } else { module.unwrap_or(first_test) };
    let mut parts = vec![Part::Support; lines.len()];
    parts[..source].fill(Part::Source);
    for (index, test) in file.new.tests.iter().enumerate() {
        parts[test.lines.clone()].fill(Part::Test(index));
    }
    parts
}

/// The part that each telling line stands in; `None` if it stands in several.
#[derive(Default)]
struct Places(FxHashMap<String, Option<Part>>);

impl Places {
    fn note(&mut self, line: String, part: Part) {
        if line.len() >= TELLING {
            self.0.entry(line).or_insert(Some(part)).take_if(|known| *known != part);
        }
    }

    fn of(&self, line: &str) -> Option<Part> {
        *self.0.get(line)?
    }

    /// The parts whose code a hunk changes, with `None` for a change that cannot be placed.
    fn touched(&mut self, file: &TestFile, hunk: Hunk) -> Vec<Option<Part>> {
        let is_comment = |text: &str| text.trim_start().starts_with(file.language.line_comment);
        let lines = hunk.lines().filter(|line| !is_comment(line.text));
        let bare = |text| code::lines(file.language, text).swap_remove(0).text;
        let mut lines: Vec<_> = lines.map(|it| (it.sign, squeezed(&bare(it.text)))).collect();
        lines.retain(|(_, text)| !text.is_empty());
        let (mut touched, mut end) = (Vec::new(), 0);
        for block in lines.chunk_by(|a, b| (a.0 == Sign::Kept) == (b.0 == Sign::Kept)) {
            let start = end;
            end += block.len();
            let signed = |sign| block.iter().filter(move |it| it.0 == sign).map(|it| &*it.1);
            if signed(Sign::Added).collect::<String>() == signed(Sign::Removed).collect::<String>()
            {
                continue;
            }
            let mut parts: Vec<_> = signed(Sign::Added).filter_map(|line| self.of(line)).collect();
            parts.dedup();
            if parts.is_empty() {
                // A test that came or went whole leaves its neighbours as they were.
                if holds_whole_test(file, hunk, block) {
                    continue;
                }
                let place = |(_, line): &(Sign, String)| self.of(line);
                let above = lines[..start].iter().rev().take(NEAR).find_map(place);
                let below = lines[end..].iter().take(NEAR).find_map(place);
                parts.extend(above.or(below));
            }
            if let [part] = parts[..] {
                for line in block.iter().map(|it| &it.1).filter(|it| it.len() >= TELLING) {
                    self.0.entry(line.clone()).or_insert(Some(part));
                }
            }
            touched.extend(parts.is_empty().then_some(None));
            touched.extend(parts.into_iter().map(Some));
        }
        touched
    }
}

fn holds_whole_test(file: &TestFile, hunk: Hunk, block: &[(Sign, String)]) -> bool {
    const SEARCHED: usize = 200;
    let is_in_block = |text: &str| block.iter().any(|(_, line)| *line == squeezed(text));
    let changed = hunk.lines().filter(|line| line.sign != Sign::Kept).map(|line| line.text.trim());
    block.len() > 2
        && changed.take(SEARCHED).any(|it| file.language.name_at(it).is_some() && is_in_block(it))
        && (file.language.attributes.is_empty()
            || hunk.lines().any(|it| contains_any(it.text, file.language.attributes)))
}
