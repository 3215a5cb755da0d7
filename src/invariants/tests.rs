use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::*;
use crate::seeded;

const LOGS: [&str; 8] = [
    include_str!("../../testdata/claude.jsonl"),
    include_str!("../../testdata/codex.jsonl"),
    include_str!("../../testdata/pi.jsonl"),
    include_str!("../../testdata/copilot.jsonl"),
    include_str!("../../testdata/gemini.jsonl"),
    include_str!("../../testdata/gemini.json"),
    include_str!("../../testdata/opencode-1.json"),
    include_str!("../../testdata/opencode-2.json"),
];

/// Text that tries to break out of Markdown, a comment or a terminal.
fn hostile_text() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "\n",
        "\n\n",
        "\r",
        "\r\n",
        "```",
        "````",
        "~~~",
        "`",
        "# ",
        "## Caller Declaration",
        "### rejected alternatives + why",
        "<!--",
        "-->",
        "--!>",
        "<script>",
        "</details>",
        "===",
        "---",
        "[a](b)",
        "![i](x)",
        "[C3]: http://x",
        "<http://x>",
        "\\",
        "    ",
        "\t",
        "> ",
        "- ",
        "\u{1b}[2J",
        "\u{202e}",
        "\u{2028}",
        "\u{85}",
        "\0",
        "é",
        "漢",
        "word",
        " ",
        "password=",
        "{{ x }}",
    ];
    vec(select(PIECES), 1..12).prop_map(|pieces| pieces.concat())
}

/// A session that has `text` in every place that a bundle shows.
fn session_around(text: &str) -> String {
    let path = format!("/home/dev/{text}.rs");
    let calls = [
        (
            "Bash",
            json!({"command": format!("cargo test {text}")}),
            format!("Exit code 1\n{text}"),
            true,
        ),
        (
            "Bash",
            json!({"command": text}),
            format!("The user doesn't want to; the user said:\n{text}"),
            true,
        ),
        ("Bash", json!({"command": "cargo test"}), text.repeat(200), false),
        ("Read", json!({"file_path": path}), text.to_owned(), false),
        ("Write", json!({"file_path": path, "content": text}), text.to_owned(), false),
        (&format!("mcp__{text}"), json!({"q": text}), text.to_owned(), false),
    ];
    let record = |kind: &str, content: Value| json!({"type": kind, "cwd": text, "version": text, "message": {"content": content}});
    let mut records =
        vec![record("user", json!(format!("Go {text}"))), json!({"type": format!("new{text}")})];
    for (id, (name, input, output, is_error)) in calls.iter().enumerate() {
        let id = id.to_string();
        records.push(record(
            "assistant",
            json!([{"type": "tool_use", "id": id, "name": name, "input": input}]),
        ));
        records.push(record("user", json!([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}])));
    }
    records.push(record("assistant", json!([{"type": "text", "text": text}])));
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn damaged(text: &str, cuts: &[(Index, usize, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (at, length, insert) in cuts {
        let at = at.index(bytes.len());
        bytes.splice(at..bytes.len().min(at + length), insert.iter().copied());
    }
    bytes
}

fn cuts() -> impl Strategy<Value = Vec<(Index, usize, Vec<u8>)>> {
    let byte = prop_oneof![any::<u8>(), select(&b"\"\\{}[]:,\n#`"[..])];
    vec((any::<Index>(), 0..20usize, vec(byte, 0..4)), 1..8)
}

/// The same value with the members of every object in reverse order.
fn reversed(value: Value) -> Value {
    match value {
        Value::Object(members) => {
            members.into_iter().rev().map(|(key, value)| (key, reversed(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(reversed).collect(),
        scalar => scalar,
    }
}

fn json_of(text: &str, path: &Path, scan: ScanOptions) -> String {
    std::fs::write(path, text).unwrap();
    bundle_of(path, scan).unwrap().to_json()
}

#[test]
fn the_order_of_keys_changes_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for log in LOGS.into_iter().filter(|log| log.starts_with("{\"")) {
        let turned: String = log
            .lines()
            .map(|line| format!("{}\n", reversed(serde_json::from_str(line).unwrap())))
            .collect();
        assert_eq!(
            json_of(&turned, file.path(), ScanOptions::default()),
            json_of(log, file.path(), ScanOptions::default())
        );
    }
}

#[test]
fn a_repeated_key_reads_alike_with_and_without_repair() {
    log(b"{\"type\":\"summary\"}\n{\"type\":\"novelty\",\"x\":\"\xff\",\"type\":\"user\"}\n");
}

#[test]
fn headings_above_the_marker_are_the_authors() {
    let page = include_str!("../../testdata/bundle-format-1.md");
    let text = format!("# runtime surfaces\nx\n## Caller Declaration\n{page}");
    document(&text);
    assert!(Document::parse(Path::new("b.md"), text).unwrap().unwrap().evidence_is_intact());
}

proptest! {
    #![proptest_config(seeded(192))]

    #[test]
    fn any_bytes_are_read_or_refused(start in select(&LOGS[..]), bytes in vec(any::<u8>(), 0..300)) {
        log(&bytes);
        log(&[start.as_bytes(), &bytes].concat());
    }

    #[test]
    fn any_damage_leaves_a_sound_bundle(text in select(&LOGS[..]), cuts in cuts()) {
        log(&damaged(text, &cuts));
    }

    #[test]
    fn any_damage_to_a_database_is_read_or_refused(bytes in vec(any::<u8>(), 2..40)) {
        database(&bytes);
    }

    #[test]
    fn neither_chunk_size_nor_thread_count_changes_the_output(
        text in select(&LOGS[..]), chunk_size in 16..4000u64, threads in 1..5usize,
    ) {
        let file = tempfile::NamedTempFile::new().unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let scanned = pool.install(|| json_of(text, file.path(), ScanOptions { chunk_size, progress: None }));
        prop_assert_eq!(scanned, json_of(text, file.path(), ScanOptions::default()));
    }

    #[test]
    fn no_logged_text_changes_the_outline(text in hostile_text()) {
        log(session_around(&text).as_bytes());
    }

    #[test]
    fn no_text_in_a_sample_changes_the_outline(
        sample in select(&LOGS[..]), word in select(&["night", "pytest", "inn", "passe"][..]), text in hostile_text(),
    ) {
        let quoted = json!(text).to_string();
        log(sample.replace(word, &quoted[1..quoted.len() - 1]).as_bytes());
    }

    #[test]
    fn hostile_text_is_analysed_and_redacted_soundly(text in hostile_text()) {
        command_line(&text);
        redaction(&text);
    }

    #[test]
    fn commands_among_hostile_text_are_analysed_soundly(
        parts in vec((select(&["rm a", "cat b", "pytest", "git reset --hard", "x > c"][..]), select(&["; ", " && ", "\n", "'", " '", "\""][..])), 1..6),
        text in hostile_text(),
    ) {
        command_line(&(parts.iter().flat_map(|&(command, joint)| [command, joint]).collect::<String>() + &text));
    }

    #[test]
    fn any_damage_to_a_bundle_is_read_or_refused(cuts in cuts()) {
        document(&String::from_utf8_lossy(&damaged(include_str!("../../testdata/bundle-format-1.md"), &cuts)));
    }

    #[test]
    fn no_answer_changes_another_field(text in hostile_text()) {
        let read = |text: &str| Document::parse(Path::new("b.md"), text.to_owned()).unwrap().unwrap();
        let before = read(include_str!("../../testdata/bundle-format-1.md"));
        let answer = Redactor::new().redact(&format!("Because\n{text}"));
        let after = read(&bundle::declare(&before, &[(&FIELDS[1], answer)], false).unwrap());
        let others = |document: &Document| -> Vec<_> {
            let others = document.fields.iter().filter(|field| field.kind != &FIELDS[1]);
            others.map(|field| (field.kind.key, document.answer_text(field))).collect()
        };
        prop_assert_eq!(others(&after), others(&before));
        prop_assert!(after.evidence_is_intact());
    }
}

#[test]
fn a_nul_does_not_end_a_quotation() {
    super::command_line("cd _______a '\n\0\0\0\0\0\x07&& pytest l -6");
}
