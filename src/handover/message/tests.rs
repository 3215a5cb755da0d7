use proptest::prelude::*;

use super::*;

const REPORT: &str = "\
REPORT (from Build Bot (night), round 12)
Assessment:   partially disagree — rooms.py:40 rounds down
              and nothing tests it.

              A second paragraph.
Commits:
- 4be1c07 Round the nightly rate
- <this round> Report
Fixed: the rate
Gates: (none) nothing ran

Some prose. Answering BLOCKED (owner): which rate?
Risks: see
https://example.com/rates

READY FOR Claude Code REVIEW

";

#[test]
fn a_report_is_read_with_all_ways_to_write_a_value() {
    let report = Message::parse(REPORT).unwrap();
    assert_eq!((report.kind, report.round), (Kind::Report, Some(12)));
    assert_eq!(report.sender.as_deref(), Some("Build Bot (night)"));
    let labels: Vec<_> = report.fields.iter().map(|field| field.label.as_str()).collect();
    assert_eq!(labels, ["Assessment", "Commits", "Fixed", "Gates", "Risks"]);
    let value = |label| report.field(label).unwrap().value();
    assert!(value("Assessment").ends_with("rounds down and nothing tests it. A second paragraph."));
    assert_eq!(value("Commits"), "4be1c07 Round the nightly rate <this round> Report");
    assert_eq!(value("Gates"), "(none) nothing ran");
    assert_eq!(value("Risks"), "see https://example.com/rates");
    assert!(report.field("gates").unwrap().says_none());
    assert_eq!(report.markers, [(16, Marker::Ready("Claude Code".into()))]);
}

#[test]
fn a_resaved_or_titled_report_reads_the_same() {
    for text in [
        REPORT.replace('\n', "\r\n"),
        REPORT.replace('\n', " \n"),
        REPORT.replace(' ', "\u{a0}"),
        REPORT.replace("READY FOR Claude Code REVIEW", "**Ready for Claude Code review.**"),
        REPORT.replace("Gates:", "**Gates:**"),
        format!("\u{feff}\n\n{REPORT}"),
        format!("# REPORT\n\n{REPORT}"),
        format!("# {REPORT}"),
    ] {
        let report = Message::parse(&text).unwrap();
        assert_eq!(report.sender.as_deref(), Some("Build Bot (night)"), "{text}");
        assert_eq!(report.marker(), Some(&Marker::Ready("Claude Code".into())), "{text}");
        assert!(report.field("Gates").unwrap().says_none(), "{text}");
    }
}

#[test]
fn quoted_markers_are_not_markers() {
    let text = "REPORT (from codex, round 1)\n> READY FOR a REVIEW\n  READY FOR b REVIEW\n\
        `READY FOR c REVIEW`\n```\nREADY FOR d REVIEW\n```\nBLOCKED (owner): may it change?";
    let markers = Message::parse(text).unwrap().markers;
    assert_eq!(markers, [(8, Marker::Blocked("may it change?".into()))]);
}

#[test]
fn the_first_line_tells_the_kind() {
    let head = |text| Message::parse(text).map(|message| (message.kind, message.sender));
    let from = |kind, name: &str| Some((kind, Some(name.to_owned())));
    assert_eq!(head("HANDOVER (from grok-cli, round 1)"), from(Kind::Handover, "grok-cli"));
    assert_eq!(head("Handover from codex, Round 1"), from(Kind::Handover, "codex"));
    assert_eq!(head("OWNER DECISION (dev, 2026-03-04)"), from(Kind::OwnerDecision, "dev"));
    for nameless in ["REPORT", "REPORT (from , round 1)", "REPORT (from <sender>, round <N>)"] {
        assert_eq!(head(nameless), Some((Kind::Report, None)));
    }
    assert_eq!(head("Assessment: agree\nGates: none"), Some((Kind::Report, None)));
    for other in ["", "# Report\nSales rose.", "REPORTS", "Report from the field", "```\nREPORT"] {
        assert_eq!(head(other), None, "{other}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(256))]
    #[test]
    fn a_damaged_report_has_problems_only_on_its_own_lines(
        cut in 0..REPORT.chars().count(),
        noise in r"[()*:`é\n #-]{0,6}",
    ) {
        let text: String =
            REPORT.chars().take(cut).chain(noise.chars()).chain(REPORT.chars().skip(cut + 3)).collect();
        for problem in crate::handover::lint(&text).unwrap_or_default() {
            prop_assert!((1..=text.lines().count()).contains(&problem.line));
        }
    }
}
