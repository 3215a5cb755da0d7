use super::*;

fn with_frozen(entries: &str) -> String {
    format!("## File ownership\n### agent-owned\n### user-reserved\n### frozen\n{entries}")
}

#[track_caller]
fn patterns(text: &str) -> Vec<String> {
    Ownership::parse(text).unwrap().entries.into_iter().map(|entry| entry.pattern).collect()
}

#[test]
fn classes_may_be_empty_and_in_any_order() {
    assert!(patterns(&with_frozen("")).is_empty());
    let text = "## File ownership\n### frozen\n### agent-owned\n- a: Codex\n### user-reserved";
    assert_eq!(Ownership::parse(text).unwrap().entries[0].class, Class::AgentOwned);
}

#[test]
fn the_section_ends_at_the_next_one() {
    assert_eq!(patterns(&with_frozen("- a: frozen\n## Tests\n- Red: none\n- none")), ["a"]);
}

#[test]
fn a_second_section_is_not_ignored() {
    let text = with_frozen("- a: frozen\n## File ownership\n### frozen\n- b: frozen");
    assert_eq!(patterns(&text), ["a", "b"]);
}

#[test]
fn prose_indented_lines_and_other_headings_are_skipped() {
    let text = with_frozen("\nNote: prose\n  - b: frozen\n* * *\n---\n### Old\n- a: frozen\n");
    assert_eq!(patterns(&text), ["a"]);
    assert_eq!(Ownership::parse(&text).unwrap().entries[0].class, Class::Frozen);
}

#[test]
fn entries_are_read_however_they_are_typed() {
    let text = with_frozen("* a: frozen\n+ `b`: frozen\n- c : frozen\n-\tmy d: frozen — at 9:00");
    assert_eq!(patterns(&text), ["a", "b", "c", "my d"]);
}

#[test]
fn line_ends_blanks_case_and_a_bom_change_nothing() {
    let text = with_frozen("- a: frozen\n");
    for variant in [
        text.replace('\n', "\r\n"),
        text.replace('\n', "  \n"),
        text.replace('\n', "\n\n"),
        text.replace(' ', "\u{a0}"),
        text.replace("ownership", "Ownership").replace("# frozen", "# Frozen"),
        format!("\u{feff}{text}"),
    ] {
        assert_eq!(patterns(&variant), ["a"], "{variant:?}");
    }
}

#[test]
fn fenced_text_is_an_example() {
    let (example, real) = (with_frozen("- example: frozen\n"), with_frozen("- a: frozen\n"));
    assert_eq!(patterns(&format!("````md\n```\n{example}````\n{real}")), ["a"]);
    assert_eq!(patterns(&format!("{real}~~~\n## Tests\n- none\n~~~\n- b: frozen")), ["a", "b"]);
    assert_eq!(patterns(&format!("```code``` in a line\n{real}## Later\n```")), ["a"]);
}

#[test]
fn each_fault_is_named_with_its_line() {
    for (text, line, message) in [
        ("#\0#\0 \0F\0".to_owned(), 1, "UTF-16"),
        ("# Notes\n".to_owned(), 1, "no `## File ownership`"),
        ("\n## File ownership\n### agent-owned\n### frozen".to_owned(), 2, "`### user-reserved`"),
        ("## File ownership\n- a: Codex".to_owned(), 2, "before any class heading"),
        (with_frozen("- none"), 5, "no colon"),
        (with_frozen("- : frozen"), 5, "no pattern"),
        (with_frozen("- a: — why"), 5, "no owner"),
        (with_frozen("```\n- a: frozen"), 5, "never closed"),
        (with_frozen(&format!("- {}: frozen", "*a".repeat(600))), 5, "limit"),
    ] {
        let fault = Ownership::parse(&text).unwrap_err();
        assert!(fault.line == line && fault.message.contains(message), "{text}: {fault:?}");
    }
}

#[test]
fn order_and_specificity_count_for_nothing() {
    let text = "## File ownership\n### agent-owned\n- lib/*: Codex\n- lib/a.rs: Claude\n\
        ### user-reserved\n- .env: user\n### frozen\n- v1: frozen";
    let ownership = Ownership::parse(text).unwrap();
    let is_free = |path, agent| ownership.conflicts(path, agent).is_empty();
    assert!(is_free("lib/b.rs", "Codex") && is_free("unlisted", "Claude"));
    assert!(!is_free("lib/a.rs", "Codex") && !is_free("lib/a.rs", "Claude"));
    assert!(!is_free(".env", "user") && !is_free("v1", "frozen"));
}
