//! The table of rules, and the search that applies it.
//!
//! One pass finds every rule's triggers; only there does the rule look at the text. A reader
//! looks a bounded way, or says how far it has read and is not called before that point again.
//! That keeps the time linear.

mod addresses;
mod assignments;
mod commands;
mod cookies;
mod flags;
mod harmless;
mod links;
mod logins;
mod manifests;
mod names;
mod nearby;
pub(super) mod printed;
mod private_keys;
mod shapes;
mod tables;
mod tokens;
mod triggers;
mod values;
mod verdict;

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use super::Pattern;
use super::spans::Span;
use triggers::Triggers;

pub(super) const EMAIL: &str = "email";
pub(super) const PRIVATE_KEY: &str = "private-key";
/// Any value in a credential file.
pub(super) const VALUE: &str = "value";
const PASSWORD: &str = "password";
pub(super) const SECRET: &str = "secret";

struct Rule {
    /// Written in lower case, found in any.
    triggers: &'static [&'static str],
    action: Action,
}

enum Action {
    /// Reads the syntax around a trigger, and returns the offset up to which it has read.
    Read(fn(&mut Search, Range<usize>) -> usize),
    /// Searches the whole text once. Compiling is slow, so the trigger must be rare.
    Match { kind: &'static str, regex: &'static str },
}

const fn read(
    triggers: &'static [&'static str],
    reader: fn(&mut Search, Range<usize>) -> usize,
) -> Rule {
    Rule { triggers, action: Action::Read(reader) }
}

const fn regex(triggers: &'static [&'static str], kind: &'static str, regex: &'static str) -> Rule {
    Rule { triggers, action: Action::Match { kind, regex } }
}

const RULES: &[Rule] = &[
    read(&["te key-", "te key b", "te key -", "te%20key", "ate-lines:"], private_keys::read_marker),
    read(&["://", r":\/\/"], addresses::read_url),
    read(&["@"], addresses::read_at_sign),
    read(names::TRIGGERS, assignments::read_name),
    read(names::FOREIGN_PASSWORDS, assignments::read_foreign_password),
    read(names::FOREIGN_SECRETS, assignments::read_foreign_secret),
    read(tables::TRIGGERS, tables::read),
    read(logins::TRIGGERS, logins::read),
    read(logins::KEYED_CALLS, logins::read_keyed_call),
    read(&["cookie"], cookies::read),
    read(&["cookies", "lstorage", "nstorage", "ponly"], cookies::read_saved),
    read(commands::TRIGGERS, commands::read),
    read(flags::TRIGGERS, flags::read),
    read(&["d: secret", r#"d": "secret""#], manifests::read_secret),
    regex(
        &["/services/t", "/workflows/t", "/triggers/t"],
        "webhook",
        r"/(?:services|workflows|triggers)/T[A-Z0-9]{6,}/(?:[A-Z0-9]+/)+(?<secret>[A-Za-z0-9]{20,})",
    ),
    regex(
        &["api/webhooks/", "ngwebhook/", "ks/catch/", "v2/hook/"],
        "webhook",
        r"(?:/webhooks/\d{15,}|/IncomingWebhook|/hooks/catch/\d+|/bot/v2/hook)/(?<secret>[\w/-]{6,})",
    ),
    regex(
        &["infura.io/", "hemy.com/v", "knode.pro/", "hc-ping.", "ifttt.com/"],
        "token",
        r"(?:infura\.io/(?:ws/)?v3|alchemy\.com/v2|quiknode\.pro|hc-ping\.com|/with/key)/(?<secret>[\w-]{20,})",
    ),
    regex(&["?code=", "&code="], "token", r"[?&]code=(?<secret>[\w%./=~-]{20,})"),
    regex(
        &["$producti", "$sandbox$"],
        "token",
        r"token\$(?:production|sandbox)\$(?<secret>\w{16}\$\w{32})",
    ),
    regex(
        &["ified by", "ified with"],
        PASSWORD,
        r#"(?:IDENTIFIED (?:WITH \w+ )?BY \\?"|(?i:identified (?:with \w+ )?by )\\?')(?<secret>[^'"\n]*[^'"\n\\])"#,
    ),
    regex(&[r#""kty"#], PRIVATE_KEY, r#""(?:[dpqk]|dp|dq|qi)\\?": ?\\?"(?<secret>[\w-]{22,})"#),
    regex(
        &["chpasswd"],
        PASSWORD,
        r#"echo ['"]?[\w.-]+:(?<secret>[^\s'"$][^\s'"]*)['"]? *\| *(?:sudo )?chpasswd"#,
    ),
    regex(
        &["-securestr"],
        PASSWORD,
        r#"(?i)ConvertTo-SecureString (?:-String )?['"](?<secret>[^'"\n$][^'"\n]*)"#,
    ),
    // Too short to be among the long words.
    regex(&["npg_"], "neon-password", r"npg_[A-Za-z0-9]{12}\b"),
    regex(&["!aq", "!ar"], "salesforce-token", r"00D\w{12,15}!(?<secret>[\w.-]{60,})"),
    regex(&["atza|", "atzr|"], "amazon-token", r"Atz[ar]\|(?<secret>[\w-]{60,})"),
    regex(&[":thin:"], PASSWORD, r":thin:\w+/(?<secret>[^\s@$<{][^\s@]*)@"),
    regex(
        &["vpn static"],
        PRIVATE_KEY,
        r"Static key V1-----\W+(?<secret>[0-9a-f]{32}(?:.{0,12}\n?.{0,12}?[0-9a-f]{32})*)",
    ),
    regex(&[r#"nse=""#], SECRET, r#", ?response="(?<secret>[0-9a-f]{32,64})""#),
    regex(
        &["\ttrue\t", "\tfalse\t"],
        "cookie",
        r"\t(?:TRUE|FALSE)\t\d+\t\S+\t(?<secret>[!-~]{16,})",
    ),
    regex(
        &[":$1$", ":$5$", ":$6$", ":$y$", ":$2a$", ":$2b$", ":$2y$", ":$apr1$"],
        "password-hash",
        r"\w:\$\w{1,4}\$(?<secret>[\w./$=]{22,})",
    ),
    regex(&[":5432:"], PASSWORD, r"[\w*]:5432:[\w*-]+:[\w*.@-]+:(?<secret>[^\s$<{][^\s`]*)"),
    regex(
        &["mnemonic", "seed phr", "seed_phr", "ery phr"],
        "seed-phrase",
        r#"(?i:mnemonic|phrase)['"]?(?: is|:| ?=) ?['"]?(?<secret>[a-z]{3,8}(?: [a-z]{3,8}){11,})"#,
    ),
];

/// A text and what has been found in it so far.
struct Search<'t> {
    text: &'t str,
    found: Vec<Span>,
    /// How far the rule that is being applied had read before.
    read_to: usize,
}

impl Search<'_> {
    /// Notes a secret and returns its end.
    fn add(&mut self, range: Range<usize>, kind: &'static str) -> usize {
        self.found.push(Span::new(range.clone(), kind));
        range.end
    }
}

static TRIGGERS: LazyLock<Triggers> = LazyLock::new(|| {
    let of_rule = |(index, rule): (usize, &Rule)| rule.triggers.iter().map(move |t| (*t, index));
    Triggers::new(RULES.iter().enumerate().flat_map(of_rule).collect())
});

/// Every span that a rule finds, in no order. They may overlap.
pub(super) fn find(text: &str) -> Vec<Span> {
    let mut search = Search { text, found: Vec::new(), read_to: 0 };
    tokens::read_long_words(&mut search);
    let mut read_to = [0; RULES.len()];
    TRIGGERS.find(text, |rule, trigger| {
        if trigger.start >= read_to[rule] {
            search.read_to = read_to[rule];
            read_to[rule] = apply(rule, &mut search, trigger);
        }
    });
    search.found
}

fn apply(rule: usize, search: &mut Search, trigger: Range<usize>) -> usize {
    static COMPILED: [OnceLock<Pattern>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    match RULES[rule].action {
        Action::Read(reader) => reader(search, trigger),
        Action::Match { kind, regex } => {
            let pattern = COMPILED[rule].get_or_init(|| Pattern::new(regex).expect("a valid rule"));
            let text = search.text;
            let is_real = |span: &Span| !harmless::is_stand_in(span.of(text));
            search.found.extend(pattern.find(text, kind).filter(is_real));
            text.len()
        }
    }
}
