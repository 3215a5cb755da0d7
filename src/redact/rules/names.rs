//! What a name says about its value. The last word decides: a `token_url` is a URL.

use crate::redact::cursor::ends_with;

pub(super) const TRIGGERS: &[&str] = &[
    "pass", "pw", "secret", "token", "key", "auth", "cred", "bearer", "sig", "sess", "salt",
    "pepper", "psk", "_pat", "hmac", "ssws", "jwt", "basic", "senha", "kennw", "wachtw", "_pin",
    "pin=", "_seed", "_cookie", "_sk", "_dsn",
];
#[rustfmt::skip]
pub(super) const FOREIGN_PASSWORDS: &[&str] = &[
    "密码", "密碼", "口令", "パスワード", "비밀번호", "пароль", "Пароль", "contraseña",
];
pub(super) const FOREIGN_SECRETS: &[&str] =
    &["密钥", "秘钥", "私钥", "金鑰", "令牌", "凭证", "授权码", "トークン", "토큰", "токен"];

/// From the name that says least to the one that says most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sense {
    /// A bare `key` or `signature`: more often of a map or a cache than a secret one.
    Doubtful,
    /// A secret if the value is long and random: `token`, `maps_key`.
    Possible,
    /// `api_key`, `client_secret`, `access_token`.
    Secret,
    /// The value may be a plain word.
    Password,
}

impl Sense {
    pub(super) fn kind(self) -> &'static str {
        if self == Self::Password { super::PASSWORD } else { super::SECRET }
    }
}

/// Words that follow a name without changing what it names.
#[rustfmt::skip]
const NEUTRAL: &[&str] = &[
    "value", "val", "b", "base", "hex", "str", "string", "raw", "plain", "plaintext", "text",
    "data", "prod", "production", "dev", "staging", "test", "live", "local", "old", "new", "v",
    "confirm", "confirmation", "default",
];
/// Last words that name something about a secret.
#[rustfmt::skip]
const ABOUT: &[&str] = &[
    "id", "ids", "name", "file", "path", "dir", "url", "uri", "hash", "sha", "md", "digest", "type",
    "arn", "ref", "prefix", "suffix", "fingerprint", "thumbprint", "checksum", "version", "commit",
    "rev", "uuid", "guid", "address", "pattern", "regex", "chars", "charset", "alphabet", "header",
    "algorithm", "alg", "format", "field", "label", "hint", "etag", "pub", "public", "mint", "sid",
    "nonce", "state", "cursor", "request", "trace", "integrity",
];
#[rustfmt::skip]
const PUBLIC: &[&str] = &[
    "public", "pub", "publishable", "site", "cache", "idempotency", "foreign", "sort", "partition",
    "row", "object", "page", "next", "continuation", "pagination", "sync", "cancellation", "lock",
    "dedup", "routing", "host", "verifying", "verify", "hashed", "restore", "unique", "s3", "gpg",
    "socket",
];
#[rustfmt::skip]
const SECRET_KEYS: &[&str] = &[
    "api", "secret", "private", "priv", "access", "auth", "signing", "encryption", "master", "app",
    "license", "licence", "client", "account", "shared", "preshared", "subscription", "admin",
    "service", "consumer", "hmac", "jwt", "aes", "application", "deploy", "write", "role", "unseal",
    "recovery",
];
const SECRET_TOKENS: &[&str] = &[
    "access", "auth", "api", "refresh", "bearer", "bot", "private", "secret", "session", "oauth",
    "security", "admin", "personal", "deploy", "service", "app", "vault",
];
#[rustfmt::skip]
const PASSWORDS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "wachtwoord", "senha",
];
const PIN_OWNERS: &[&str] = &["", "card", "sim", "user", "admin", "hsm", "token", "key", "so"];
const PASS_OWNERS: &[&str] = &[
    "db", "database", "smtp", "mail", "email", "admin", "user", "root", "mysql", "pg", "postgres",
    "redis", "mongo", "ftp", "ssh", "proxy", "auth", "ldap", "store", "key", "login", "wifi",
];

/// What a name says, in any spelling convention. `lead` is the word before it in a sentence.
pub(super) fn sense(name: &str, lead: &str) -> Option<Sense> {
    let lower = name.to_ascii_lowercase();
    let lead = lead.to_ascii_lowercase();
    let mut words: Vec<_> = words(name).map(|range| &lower[range]).collect();
    while words.len() > 1 && words.last().is_some_and(|word| NEUTRAL.contains(word)) {
        words.pop();
    }
    let (&last, others) = words.split_last()?;
    let before = others.last().copied().unwrap_or(&lead);
    if PUBLIC.contains(&before) || others.contains(&"public") && words.contains(&"key") {
        return None;
    }
    let is_variable = !others.is_empty() && !name.contains(char::is_lowercase);
    let has_secret_inside = || {
        let inside = words.windows(2).filter_map(|pair| sense_of(pair[0], pair[1], false));
        inside.chain(sense_of("", words[0], false)).any(|sense| sense >= Sense::Secret)
            || others.contains(&"token") && is_variable
    };
    // Test runners print it before a test's name.
    if name == "PASS" {
        return Some(Sense::Possible);
    }
    match sense_of(before, last, is_variable) {
        Some(Sense::Doubtful) if last == "key" && !others.is_empty() => Some(Sense::Possible),
        None if has_secret_inside() && !words[1..].iter().any(|word| ABOUT.contains(word)) => {
            Some(Sense::Possible)
        }
        sense => sense,
    }
}

/// Whether a name says that its value is public, or only about a secret.
pub(super) fn is_public(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    words(name).any(|word| ABOUT.contains(&&lower[word.clone()]) || PUBLIC.contains(&&lower[word]))
}

fn sense_of(before: &str, last: &str, is_variable: bool) -> Option<Sense> {
    let ends = |endings: &[&str]| endings.iter().any(|ending| ends_with(last, ending));
    // `apikey` and `api_key` are one name.
    let qualifier = |noun: &str| {
        let own = ends_with(last, noun).then(|| &last[..last.len() - noun.len()])?;
        Some(if own.is_empty() { before } else { own })
    };
    let is_one_of =
        |noun: &str, list: &[&str]| qualifier(noun).is_some_and(|word| list.contains(&word));
    Some(match last {
        _ if ends(PASSWORDS) => Sense::Password,
        "passe" if before == "de" => Sense::Password,
        "pin" if PIN_OWNERS.contains(&before) => Sense::Password,
        "passwords" => Sense::Secret,
        "seed" if matches!(before, "totp" | "otp" | "mfa" | "wallet") => Sense::Secret,
        "cookie" | "sk" | "dsn" if is_variable => Sense::Possible,
        "userpass" => return None,
        // In git's settings this is the id of a key.
        "signingkey" => Sense::Doubtful,
        "requirepass" | "masterauth" | "rootpw" | "bindpw" | "sshpass" | "psk" => Sense::Password,
        "pw" | "pwd" => Sense::Password,
        "pass" if is_variable => Sense::Password,
        _ if ["pass", "pw", "pwd"].iter().any(|noun| is_one_of(noun, PASS_OWNERS)) => {
            Sense::Password
        }
        "pass" | "authorization" => Sense::Secret,
        _ if ends(&["secret", "apikey"]) => Sense::Secret,
        _ if is_one_of("key", SECRET_KEYS) || is_one_of("token", SECRET_TOKENS) => Sense::Secret,
        _ if is_one_of("key", PUBLIC) || is_one_of("token", PUBLIC) => return None,
        "key" if is_variable || matches!(before, "my" | "our" | "your") => Sense::Possible,
        "key" | "sig" | "signature" | "session" | "hmac" => Sense::Doubtful,
        "keys" | "secrets" if is_variable || before == "api" => Sense::Possible,
        "tokens" | "basic" | "sessionid" => Sense::Possible,
        "auth" | "jwt" | "bearer" | "ssws" | "salt" | "pepper" | "pat" => Sense::Possible,
        "credential" | "credentials" | "creds" => Sense::Possible,
        "id" if before == "secret" => Sense::Possible,
        _ if ends(&["token", "key", "sessid", "jsessionid"]) => Sense::Possible,
        _ => return None,
    })
}

/// The runs of letters in a name, split where a capital starts a word.
pub(super) fn words(name: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let bytes = name.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_alphabetic)?;
        let continues = |&at: &usize| match (bytes[at - 1], bytes[at], bytes.get(at + 1)) {
            (b'a'..=b'z', b'A'..=b'Z', _) | (_, b'A'..=b'Z', Some(b'a'..=b'z')) => false,
            (_, byte, _) => byte.is_ascii_alphabetic(),
        };
        at = start + 1 + (start + 1..bytes.len()).take_while(continues).count();
        Some(start..at)
    })
}
