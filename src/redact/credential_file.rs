//! Files that hold nothing but credentials: which they are, and where their values stand.

use std::ops::Range;

use super::cursor::Cursor;
use super::rules::VALUE;
use super::spans::Span;
use super::{listing, spelling};

#[rustfmt::skip]
const NAMES: &[&str] = &[
    ".dockercfg", ".envrc", ".git-credentials", ".htpasswd", ".my.cnf", ".netrc", ".pgpass",
    ".pypirc", ".s3cfg", ".vault-token", ".dev.vars", "_netrc", "credentials", "credentials.json",
    ".credentials.json", "credentials.toml", "application_default_credentials.json", "secrets.toml",
    "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", "id_rsa",
];
const EXTENSIONS: &[&str] = &["env", "jks", "key", "keystore", "p12", "p8", "pfx", "ppk"];
/// Parts of a name that mark a file as a model to copy.
const MODELS: &[&str] = &["example", "sample", "template", "tmpl", "tpl", "dist", "defaults"];
/// Code and documents about such files, such as `.env.d.ts`.
const SOURCES: &[&str] = &["js", "mjs", "ts", "py", "md", "schema"];

/// Whether the file at this path is one whose values must not be shown.
pub(crate) fn is_credential_file(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_model = name.split(['.', '-', '_']).any(|part| MODELS.contains(&part));
    let is_dotenv = [".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start));
    !is_model
        && (NAMES.contains(&name.as_str())
            || EXTENSIONS.contains(&extension)
            || is_dotenv && !SOURCES.contains(&extension)
            || extension == "pem" && (stem.contains("key") || stem.contains("priv")))
}

/// How the lines start that git and other tools put around a file's own.
#[rustfmt::skip]
const FRAMES: &[&str] = &[
    "diff --git ", "index ", "--- ", "+++ ", "new file mode ", "deleted file mode ", "old mode ",
    "new mode ", "similarity index ", "rename ", "Binary files ", "\\ No newline", "==> ", "cat: ",
    "grep: ", "head: ", "tail: ", "sed: ",
];
const NETRC_KEYS: [&str; 4] = ["machine", "login", "password", "account"];

/// A span for every value on these lines. A line that is not understood counts as one value.
pub(super) fn values(text: &str, lines: impl Iterator<Item = Range<usize>>) -> Vec<Span> {
    let mut found = Vec::new();
    for line in lines {
        let mut line = Cursor::new(&text[..line.end], line.start);
        if FRAMES.iter().any(|frame| line.sees(frame)) {
            continue;
        }
        // After a hunk's numbers, git repeats a line of the file.
        if line.eat("@@ ") {
            line.skip(|byte| byte != b'@');
            line.eat("@@");
        }
        line.skip_gutter();
        found.extend(values_of_line(line).into_iter().map(|value| Span::new(value, VALUE)));
    }
    found
}

fn values_of_line(mut line: Cursor) -> Vec<Range<usize>> {
    let content = line.rest().trim_end();
    let is_heading = content.starts_with('[') && content.ends_with(']')
        || content.ends_with("-----") && (content.contains("BEGIN ") || content.contains("END "));
    if is_heading || !content.contains(char::is_alphanumeric) {
        return Vec::new();
    }
    let mut words = content.split_whitespace();
    if words.next().is_some_and(|word| NETRC_KEYS.contains(&word))
        && words.next().is_some_and(|word| !word.starts_with(['=', ':']))
    {
        return netrc_values(line);
    }
    let is_comment = line.eat_any(&["#", "; "]);
    line.skip_spaces();
    let value = after_key(line).or((!is_comment).then_some(line));
    value.map(listing::scalar).into_iter().collect()
}

fn after_key(mut line: Cursor) -> Option<Cursor> {
    line.eat("export ");
    line.eat("\"");
    let key = line.take(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    line.eat("\"");
    line.skip_spaces();
    let is_assigned = line.eat_any(&["=", ": "]) || line.rest() == ":" && line.eat(":");
    // Base64 that ends in `=` is no key.
    let is_base64 = matches!(line.rest().trim_end(), "" | "=" | "\"" | "=\"")
        && !key.contains('_')
        && spelling::looks_random(key);
    (is_assigned && !key.is_empty() && !is_base64).then_some(line)
}

fn netrc_values(mut line: Cursor) -> Vec<Range<usize>> {
    let mut values = Vec::new();
    let mut previous = "";
    while !line.rest().is_empty() {
        let start = line.at;
        let word = line.take(|byte| byte != b' ' && byte != b'\t');
        let is_key = NETRC_KEYS.contains(&word) && !NETRC_KEYS.contains(&previous);
        if !is_key && previous != "machine" {
            values.push(start..line.at);
        }
        previous = if is_key { word } else { "" };
        line.skip_spaces();
    }
    values
}
