//! Cuts a bundle's Markdown into sections, and those into list items, fences and the rest.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag};

use crate::trace::Id;

#[derive(Default)]
pub(super) struct Section<'a> {
    /// Empty for what stands under the title.
    pub title: &'a str,
    /// It is part of the declaration.
    pub declared: bool,
    /// Its whole Markdown.
    pub text: &'a str,
    pub pieces: Vec<Piece<'a>>,
}

pub(super) enum Piece<'a> {
    Item(Item<'a>),
    Fence(Fence),
    Other(&'a str),
}

/// An item of a list, such as `- **C4** exit 1`, with the fence that follows it.
pub(super) struct Item<'a> {
    /// The first and the last of the ids that head it.
    pub ids: Option<(Id, Id)>,
    /// The Markdown after them.
    pub text: &'a str,
    pub quote: Option<Fence>,
}

pub(super) struct Fence {
    pub language: String,
    pub text: String,
}

impl Section<'_> {
    pub(super) fn is(&self, name: &str) -> bool {
        !self.declared && starts_with(self.title, name)
    }

    pub(super) fn items(&self) -> impl Iterator<Item = &Item<'_>> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Item(item) => Some(item),
            _ => None,
        })
    }
}

pub(super) fn sections(page: &str) -> Vec<Section<'_>> {
    let (mut done, mut section, mut start) = (Vec::new(), Section::default(), 0);
    let (mut depth, mut in_fence) = (0, false);
    for (event, range) in Parser::new(page).into_offset_iter() {
        let source = &page[range.clone()];
        match (&event, depth) {
            (Event::Start(Tag::Heading { level, .. }), 0) if *level <= HeadingLevel::H3 => {
                let title = source.trim_matches(['#', ' ', '\n']);
                let declared = starts_with(title, "caller declaration")
                    || section.declared && !starts_with(title, "drill-down");
                let title = if *level == HeadingLevel::H1 && !declared { "" } else { title };
                done.push(Section { text: &page[start..range.start], ..section });
                (section, start) = (Section { title, declared, ..Section::default() }, range.end);
            }
            (Event::Start(Tag::List(_)), 0) => {}
            (Event::Start(Tag::Item), 1) => section.pieces.push(Piece::Item(item(source))),
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), 0) => {
                let fence = Fence { language: language.to_string(), text: String::new() };
                section.pieces.push(Piece::Fence(fence));
                in_fence = true;
            }
            (Event::Start(_), 0) => section.pieces.push(Piece::Other(source)),
            (Event::Text(text), _) if in_fence => {
                if let Some(Piece::Fence(fence)) = section.pieces.last_mut() {
                    fence.text += text;
                }
            }
            (Event::End(_), _) if std::mem::take(&mut in_fence) => {
                attach_fence(&mut section.pieces)
            }
            _ => {}
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    done.push(Section { text: &page[start..], ..section });
    done
}

/// Gives the last piece, a fence, to the item before it if that has an id.
fn attach_fence(pieces: &mut Vec<Piece>) {
    match (pieces.pop(), pieces.last_mut()) {
        (
            Some(Piece::Fence(fence)),
            Some(Piece::Item(Item { ids: Some(_), quote: quote @ None, .. })),
        ) => {
            *quote = Some(fence);
        }
        (last, _) => pieces.extend(last),
    }
}

fn item(source: &str) -> Item<'_> {
    fn bold_id(text: &str) -> Option<(Id, &str)> {
        let (id, rest) = text.strip_prefix("**")?.split_once("**")?;
        Some((id.parse().ok()?, rest))
    }
    let text = source.trim().split_once(' ').map_or("", |(_bullet, text)| text);
    let Some((first, rest)) = bold_id(text) else { return Item { ids: None, text, quote: None } };
    let (last, rest) = rest.strip_prefix('–').and_then(bold_id).unwrap_or((first, rest));
    Item { ids: Some((first, last)), text: rest.trim_start_matches([' ', '·']), quote: None }
}

fn starts_with(title: &str, name: &str) -> bool {
    title.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
}
