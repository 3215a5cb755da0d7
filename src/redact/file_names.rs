//! Which files hold nothing but credentials, by their paths alone.

use crate::shell::listed;

const NAMES: &str = ".dev.vars .dockercfg .envrc .flaskenv .git-credentials .htpasswd .my.cnf \
    .netrc .pgpass .pypirc .s3cfg _netrc .credentials.json application_default_credentials.json \
    credentials credentials.json credentials.toml secrets.toml \
    id_dsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk id_rsa";
const EXTENSIONS: &str = "env jks key keystore p12 p8 pfx ppk";
/// Parts of a name that mark a file as a model to copy.
const MODELS: &str = "example sample template tmpl tpl dist defaults";
/// Code and documents about such files, such as `.env.d.ts`.
const SOURCES: &str = "js mjs ts py md schema";
/// What people and editors append to the name of a copy.
const COPIES: &str = "bak backup bk bkp old orig prev save saved copy tmp swp swo";

/// The last word of a name that says what the file is.
const SECRETS: &str = "token password passwords passwd passphrase pw pwd secret secrets apikey \
    creds credential credentials cookie cookies cookiejar pat vaultpass";
/// The same, unless one of [`NOT_OWNERS`] stands before it.
const KEYS: &str = "key keys pass";
const NOT_OWNERS: &str = "public pub host authorized gpg cache sort primary foreign translation \
    first second third last one single multi render compiler must should expected";
/// Words that may follow it.
const QUALIFIERS: &str = "file value prod production staging dev local new b64 base64 jar";
/// A name that starts so is that of a script, a page or a letter.
const VERBS: &str = "get set gen generate create make reset forgot change update rotate \
    renew fetch check verify validate confirm load sync scan find";
const SECRET_FOLDERS: &str = "secret secrets .secret .secrets .credentials .tokens .auth";
/// In these, a bare `token` is a program or a package, and `secrets.yaml` only refers to some.
const CODE_FOLDERS: &str = "bin scripts cmd src lib pkg internal packages crates modules \
    components features pages go templates workflows tasks k8s kubernetes manifests base";
const ORDINARY_FILES: &str = "readme license makefile dockerfile build .gitignore .gitkeep .keep \
    .gitattributes .sops.yaml requirements.txt cmakelists.txt package.json tsconfig.json \
    kustomization.yaml";

/// Whether the file at this path is one whose values must not be shown.
pub(crate) fn is_credential_file(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let mut parts = path.trim_end_matches('/').rsplit(['/', '\\']);
    let (name, folder) = (original(parts.next().unwrap_or("")), parts.next().unwrap_or(""));
    let is_model = words(name).any(|word| listed(MODELS, word));
    let is_translation = ["locale", "i18n", "translations/"].iter().any(|it| path.contains(it));
    !is_model && (is_known(name) || !is_translation && says_so(name, folder))
}

/// The same for the word before a line's first colon, which is more often a key: `password:`.
pub(super) fn names_credential_file(word: &str) -> bool {
    let is_path = word.contains('/') || word.starts_with('.') || word.ends_with(".txt");
    (is_path || is_known(original(&word.to_ascii_lowercase()))) && is_credential_file(word)
}

/// The name without the marks of a copy: `.env~`, `#.env#`, `id_rsa.old`, `token (2)`.
fn original(name: &str) -> &str {
    let mut name = name.trim_matches(['~', '#', ')']);
    while let Some((rest, last)) = name.rsplit_once(['.', '-', '_', ' ', '(', '~'])
        && !rest.is_empty()
        && (listed(COPIES, last) || last.bytes().all(|byte| byte.is_ascii_digit()))
    {
        name = rest;
    }
    name
}

fn words(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_known(name: &str) -> bool {
    let name = name.strip_suffix(".txt").unwrap_or(name);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_dotenv = [".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start));
    listed(NAMES, name)
        || listed(EXTENSIONS, extension)
        || is_dotenv && !listed(SOURCES, extension)
        || extension == "pem" && (stem.contains("key") || stem.contains("priv"))
}

/// Whether the name or its folder says that the file is a secret, and its type allows that.
fn says_so(name: &str, folder: &str) -> bool {
    let (stem, extension) = match name.rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() => (stem, extension),
        _ => (name, ""),
    };
    let is_kept_apart = listed(SECRET_FOLDERS, folder) && !listed(ORDINARY_FILES, name);
    let is_among_code = listed(CODE_FOLDERS, folder);
    match extension {
        "json" | "yaml" | "yml" | "ini" | "conf" | "properties" => {
            is_kept_apart || is_saved_login(stem) && !is_among_code
        }
        "txt" | "text" | "dat" => is_kept_apart || ends_in_secret(stem),
        "" if folder == "etc" => matches!(name, "shadow" | "gshadow"),
        "" => is_kept_apart || ends_in_secret(name) && (!is_among_code || name.starts_with('.')),
        // `github.token`, `password.prod`.
        _ => ends_in_secret(name),
    }
}

fn ends_in_secret(name: &str) -> bool {
    let is_idle = |word: &&str| {
        listed(QUALIFIERS, word) || listed(COPIES, word) || word.parse::<u64>().is_ok()
    };
    let mut backwards = words(name).rev().skip_while(is_idle);
    let last = backwards.next().unwrap_or("").trim_end_matches(char::is_numeric);
    let before = backwards.next().unwrap_or("");
    let is_joined = ["token", "password", "secret", "apikey", "secretkey", "privatekey"];
    let is_deed = words(name).next().is_some_and(|word| listed(VERBS, word));
    !is_deed
        && (listed(SECRETS, last)
            || is_joined.iter().any(|noun| last.ends_with(noun))
            || listed(KEYS, last) && !listed(NOT_OWNERS, before))
}

/// Structured files take a plainer name, since `password.json` is a form's and `tokens.json` a theme's.
fn is_saved_login(stem: &str) -> bool {
    let letters = stem.replace(|c: char| !c.is_ascii_alphabetic(), "");
    let endings = ["secrets", "credentials", "creds", "cookies", "storagestate", "authstate"];
    letters == "token"
        || letters.starts_with("clientsecret")
        || endings.iter().any(|ending| letters.ends_with(ending))
}
