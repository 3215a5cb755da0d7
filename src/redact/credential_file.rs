//! Files that hold nothing but credentials: which they are, and where their values stand.

use super::rules::VALUE;
use super::spans::Span;

const NAMES: &[&str] = &[
    ".dockercfg",
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".my.cnf",
    ".netrc",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".vault-token",
    ".dev.vars",
    "_netrc",
    "credentials",
    "credentials.json",
    ".credentials.json",
    "credentials.toml",
    "application_default_credentials.json",
    "secrets.toml",
    "id_dsa",
    "id_ecdsa",
    "id_ecdsa_sk",
    "id_ed25519",
    "id_ed25519_sk",
    "id_rsa",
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

/// Adds a span for every value.
pub(super) fn find_values(text: &str, found: &mut Vec<Span>) {
    let mut start = 0;
    for line in text.split('\n') {
        if let Some(equals) = line.find('=') {
            found.push(Span::new(start + equals + 1..start + line.len(), VALUE));
        }
        start += line.len() + 1;
    }
}
