//! What must hold for any input. The property tests and the fuzz targets both call these.

use std::path::Path;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};

use crate::bundle::{self, Document, FIELDS};
use crate::evidence::Evidence;
use crate::extract::{ScanOptions, Sessions};
use crate::{Bundle, Options, Redactor, audit, redact, shell};

/// Any log gives a refusal or a sound bundle, and the same one however it is scanned.
pub fn log(bytes: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.jsonl");
    std::fs::write(&path, bytes).unwrap();
    let Some(bundle) = bundle_of(&path, ScanOptions::default()) else { return };
    let slowly = ScanOptions { chunk_size: 1 + bytes.len() as u64 / 5, progress: None };
    assert_eq!(Some(bundle.to_json()), bundle_of(&path, slowly).map(|other| other.to_json()));
    serde_json::from_str::<serde_json::Value>(&bundle.to_json()).unwrap();

    let page = bundle.to_markdown().unwrap();
    assert!(page.len() <= bundle.options.budget * 4);
    assert_eq!(outline(&page), outline(include_str!("../templates/bundle.en.md")), "{page}");
    assert_eq!(redact::mark_controls(&page), page);
    assert_eq!(Redactor::new().credentials(&page), []);
    let document = Document::parse(&path, page).unwrap().unwrap();
    assert!(document.evidence_is_intact() && !document.has_declared(), "{}", document.text);
}

/// The same holds for a database that has `bytes` written over it, at the place that they start with.
pub fn database(bytes: &[u8]) {
    static SAMPLES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        [include_str!("../testdata/opencode-1.json"), include_str!("../testdata/opencode-2.json")]
            .map(|export| {
                let file = tempfile::NamedTempFile::new().unwrap();
                let database = rusqlite::Connection::open(&file).unwrap();
                database.execute_batch("PRAGMA page_size = 512; PRAGMA synchronous = OFF").unwrap();
                database
                    .execute("CREATE TEMP TABLE export AS SELECT ?1 AS document", [export])
                    .unwrap();
                database.execute_batch(include_str!("../testdata/opencode.sql")).unwrap();
                std::fs::read(file).unwrap()
            })
    });
    let Some((place, damage)) = bytes.split_first_chunk() else { return };
    for mut sample in SAMPLES.clone() {
        let start = usize::from(u16::from_le_bytes(*place)) % sample.len();
        sample[start..].iter_mut().zip(damage).for_each(|(old, new)| *old = *new);
        log(&sample);
    }
}

/// Without git, since arbitrary bytes may name any folder.
pub(crate) fn bundle_of(path: &Path, scan: ScanOptions) -> Option<Bundle> {
    let session = Sessions::of_log(path, &scan).ok()?;
    let audit = audit::audit(
        &session.trace,
        &session,
        &[],
        &Default::default(),
        &Default::default(),
        None,
        crate::repo::contents,
    );
    let options = Options { include_subagents: true, budget: 4000, ..Options::default() };
    Some(Bundle {
        evidence: Evidence { session, audit, ..Evidence::default() },
        client: None,
        is_named: true,
        pack: String::new(),
        options,
        agent: None,
    })
}

/// A page's headings, HTML, links and images, as CommonMark reads them. The marker's lines do not count.
fn outline(page: &str) -> Vec<&str> {
    let part = |(event, range): (Event, std::ops::Range<usize>)| match event {
        Event::Start(Tag::HtmlBlock)
            if ["<!-- casefile:", "<!-- markdownlint-"]
                .iter()
                .any(|own| page[range.clone()].starts_with(own)) =>
        {
            None
        }
        Event::Start(Tag::HtmlBlock) => {
            Some(if page[range].trim_end().ends_with("-->") { "comment" } else { "html" })
        }
        Event::Start(Tag::Heading { .. } | Tag::Link { .. } | Tag::Image { .. })
        | Event::InlineHtml(_) => Some(&page[range]),
        _ => None,
    };
    Parser::new(page).into_offset_iter().filter_map(part).collect()
}

/// What is told of any command line fits together, and in quotes the line is only text.
pub fn command_line(line: &str) {
    let effects = shell::analyse(line);
    assert!(!effects.only_looks || effects.writes.is_empty() && effects.destructive.is_empty());
    assert!(effects.checks.iter().all(|check| check.writes_before <= effects.writes.len()));

    let quoted = shell::analyse(&format!("echo '{}'", line.replace('\'', r"'\''")));
    assert!(quoted.writes.is_empty() && quoted.checks.is_empty(), "{quoted:?}");
    assert!(quoted.destructive.is_empty(), "{quoted:?}");
}

/// Redacting again changes nothing, and the gate finds nothing in what was redacted.
pub fn redaction(text: &str) {
    let redactor = Redactor::new();
    let once = redactor.redact(text);
    assert_eq!(redactor.redact(&once), once);
    assert_eq!(redactor.credentials(&once), []);
}

/// Any text can be read as a bundle or refused, then linted, declared in, refreshed and summed up.
pub fn document(text: &str) {
    let Ok(Some(document)) = Document::parse(Path::new("bundle.md"), text.to_owned()) else {
        return;
    };
    let gate = crate::check::Gate::new(&|_, _| Ok(crate::Policy::default()));
    crate::check::lint_text(&document.path, text, &gate).unwrap();
    assert!(document.has_declared() || document.marker.is_none() || document.evidence_is_intact());
    let answer = Redactor::new().redact("A cache: too stale.");
    if let Ok(declared) = bundle::declare(&document, &[(&FIELDS[0], answer)], false) {
        assert!(declared.contains("A cache: too stale."));
    }
    if document.marker.is_some() {
        bundle::refresh(&document, text.to_owned()).unwrap();
        let summary = bundle::summary(&document, "bundle.md", &Redactor::new(), || false).unwrap();
        assert!(summary.chars().count() <= 3000);
    }
}

#[cfg(test)]
mod tests;
