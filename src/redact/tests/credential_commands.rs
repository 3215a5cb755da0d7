//! Command lines that write a credential file.

use proptest::prelude::*;

use crate::redact::{Redactor, TextKind};

/// With `§` in place of each value.
fn masked(line: &str) -> String {
    let scanned = Redactor::new().scan(line.to_owned(), TextKind::CredentialCommand);
    let mut text = scanned.text;
    scanned.spans.into_iter().rev().for_each(|span| text.replace_range(span.range, "§"));
    text
}

#[test]
fn what_cannot_feed_the_file_stays_readable() {
    for line in [
        "cp .env.example .env && npm test -- --watch=false 2>&1 | tail -5",
        "cp .env.example .env && MODE=dev ./serve --check | head -3",
        "cd api; touch .env\npytest -k 'a or b' && echo \"all good\"",
        "cat > .env <<'EOF' && docker compose up\n# The door\nDOOR=§\nEOF\n./serve --port 80",
        "echo 'DOOR=§' >> .env && CI=1 cargo test",
        "echo DOOR=§ | tee -a .env || echo failed",
        "echo -n \"§\" > token.txt",
        "sed -i '§' .env.local",
    ] {
        assert_eq!(masked(&line.replace('§', "attic")), line);
    }
}

#[test]
fn no_way_into_the_file_shows_its_value() {
    for line in [
        "echo attic > draft && mv draft .env",
        "printf '# note\\nDOOR=attic\\n' > .env",
        "echo 'a; attic' > .env",
        "echo \"a\\\" && attic\nattic\" > .env",
        "echo a \\\n  attic > .env",
        "# don't tell\necho 'a; attic' > .env",
        "echo a > .env # isn't it\necho 'a; ls attic' >> .env",
        "> .env echo attic",
        "tee .env <<< attic",
        "cat <(echo attic) > .env",
        "cp \"$(make-file attic)\" .env",
        "cat <<A <<B > .env\nX=1\nA\nls attic\nB",
        "cat > .env <<EOF\n EOF\nls attic",
        "cat > .env <<EOF\n\tEOF\nls attic",
        "cat > .env <<'THE END'\nTHE\nls attic\nTHE END",
        "cat <<-\"EOF\" | tee .env\n\tDOOR=attic\n\tEOF",
        "cat a | sed s/x/attic/ | tee .env",
        "echo attic | read word; echo $word > .env",
        "word='an attic'; echo $word > .env",
        "word=attic; echo $word > .env",
        "export WORD=attic && envsubst < a > .env",
        "{ echo a; echo attic; } > .env",
        "(echo a; echo attic) | tee .env",
        "for word in attic; do echo $word >> .env; done",
        "keep() { echo $1 > .env; }; keep attic",
        "exec > .env; echo attic",
        "sh -c 'sed -i s/a/attic/ .env'",
        "sh -c 'echo attic > .env && pytest'",
        "echo \"$(echo \"a; attic\")\" > .env",
        "cat a > .env & echo attic >> .env",
        "cat a && pytest & echo attic >> .env",
    ] {
        assert!(!masked(line).contains("attic"), "{}", masked(line));
    }
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn a_quoted_value_is_masked_whatever_it_holds(
        before in r"(cd a|pytest|ls|echo 'b; c')(; | && |\n)",
        value in r#"(attic|[ ;|&<>#"\\\né(]|ls |<<|EOF){0,8}"#,
    ) {
        let line = format!("{before}echo '{value}' >> .env");
        prop_assert!(!masked(&line).contains("attic"), "{}", masked(&line));
    }

    #[test]
    fn no_here_document_shows_a_value(body in r#"(DOOR=attic\n|\tEOF\n|é|"|'|\$\(|\)|\n){0,8}"#) {
        let line = format!("cat > .env <<EOF\n{body}\nDOOR=attic\nEOF\nls");
        prop_assert!(!masked(&line).contains("attic"), "{}", masked(&line));
    }

    #[test]
    fn any_line_can_be_masked(line in r#"(echo |[ ;|&<>#"'\\\né=$()a]|<<|EOF){0,16}"#) {
        masked(&line);
    }
}
