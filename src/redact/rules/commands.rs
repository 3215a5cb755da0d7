//! Passwords that commands take behind a short flag, or by position.
//!
//! Flags that name their value, such as `--password`, need no entry here. The text may be prose or
//! half a command, so its words are split by a lenient reader and not by the shell grammar.

use std::ops::Range;

use super::{PASSWORD, Search, cookies, harmless, verdict};
use crate::redact::cursor::{Cursor, is_word_start, line_before, run_start};
use crate::redact::spelling::{is_in_name, is_mixed};
use crate::shell::listed;

#[rustfmt::skip]
pub(super) const TRIGGERS: &[&str] = &[
    "curl", "mysql", "mariadb", "mongo", "redis-", "valkey-", "sshpass", "login", "sqlcmd",
    "bcp ", "ldap", "zip ", "7z ", "openssl", "keygen", "htpass", "smbcl", "mosquitto_", "sudo -",
    "cqlsh", "rabbitmqc", "http ", "lftp", "ipmit", "security ", "secret set", "secret gen",
    "sqlplus", "twine ", "secret put", "secret create", "passwd ", "kinit", "net user", "alias set",
    "http-basic", "unseal", "rar ", "snmp", "doctl", "codecov",
];

enum Takes {
    /// `-p VALUE` or `-pVALUE`.
    Value(&'static str),
    /// Only `-pVALUE`; the word after a lone `-p` is something else.
    Attached(&'static str),
    /// Only `-k VALUE`; `-keyout` is another flag.
    Apart(&'static str),
    /// `-u USER:VALUE`, with this separator.
    Login(&'static str, char),
    /// The last word, if this one is there.
    Last(&'static str),
    /// Its input, if a word starts like this.
    Piped(&'static str),
    /// What `echo` pipes in, a here-string, or the first line of a here-document.
    Input,
    /// The word at this index, if it is like a password and the first word starts like this.
    Nth(&'static str, usize),
    Cookies(&'static str),
    /// `USER/VALUE@HOST`.
    OracleLogin,
    /// A random first argument.
    Token,
    /// Every `--from-literal=NAME=VALUE`.
    Literals,
}

use Takes::{
    Apart, Attached, Cookies, Input, Last, Literals, Login, Nth, OracleLogin, Piped, Token, Value,
};

/// How the program's name starts, and how it takes a password. Flags are separated by spaces.
const COMMANDS: &[(&[&str], &[Takes])] = &[
    (&["curl"], &[Login("-u --user -U --proxy-user", ':'), Cookies("-b")]),
    (&["mysql", "mariadb"], &[Attached("-p")]),
    (&["mongo", "cqlsh", "twine", "sshpass"], &[Value("-p")]),
    (&["redis-", "valkey-"], &[Value("-a")]),
    // As in `docker login`, `az login`, `oc login` and `helm registry login`.
    (&["login"], &[Value("-p"), Piped("--password-stdin"), Piped("--with-token"), Token]),
    (&["sqlcmd", "bcp", "zip", "unzip", "mosquitto_", "ipmitool"], &[Value("-P")]),
    (&["ldap", "security"], &[Value("-w")]),
    (&["7z", "rar", "unrar"], &[Attached("-p")]),
    (&["openssl"], &[Apart("-k"), Apart("-K"), Login("-pass -passin -passout -password", ':')]),
    (&["ssh-keygen"], &[Value("-N -P")]),
    (&["htpasswd"], &[Last("-b -bc -cb -nb -bn -Bb -bB -Bbn -nbB -Bbc -cbB")]),
    (&["rabbitmqctl"], &[Last("add_user change_password")]),
    (&["smbclient"], &[Login("-U --user", '%')]),
    (&["lftp"], &[Login("-u", ',')]),
    (&["sudo"], &[Piped("-S --stdin -kS -Sk -Sv -vS -Si -iS -Ss -Su -Sp -ES -SE -HS -SH")]),
    (&["secret"], &[Value("-b --body"), Literals, Piped("set put create")]),
    (&["passwd"], &[Piped("--stdin")]),
    (&["kinit"], &[Input]),
    (&["net"], &[Nth("user", 2)]),
    (&["alias"], &[Nth("set", 4)]),
    (&["http-basic"], &[Nth("", 1)]),
    (&["http"], &[Login("-a --auth", ':')]),
    (&["unseal"], &[Token]),
    (&["snmp"], &[Apart("-c"), Apart("-A"), Apart("-X")]),
    (&["doctl", "codecov"], &[Apart("-t")]),
    (&["sqlplus"], &[OracleLogin]),
];

pub(super) fn read(search: &mut Search, trigger: Range<usize>) -> usize {
    let text = search.text;

    let mut name_starts = run_start(text, trigger.start, 8, is_in_name)..=trigger.start;
    let start = name_starts.find(|&at| is_word_start(text, at) && !text[..at].ends_with('\\'));
    let mut line = Cursor::within(text, start.unwrap_or(trigger.start), 600);
    let program = line.take(is_in_name);
    let is_program =
        |(names, _): &&(&[&str], _)| names.iter().any(|name| program.starts_with(name));
    let Some((_, ways)) = COMMANDS.iter().find(is_program) else { return line.at };
    // The settings of Poetry and Composer end in a repository's name.
    if program == "http-basic" && line.eat(".") {
        line.skip(is_in_name);
    }
    let name_end = line.at;
    let is_list = line.eat_any(&["\"", "'"]) && line.sees(",");
    let words =
        std::iter::from_fn(|| if is_list { next_item(&mut line) } else { next_word(&mut line) });
    let words: Vec<_> = words.take_while(|word| text[word.clone()] != *program).take(40).collect();
    let values_of = |way: &'static Takes| {
        let values = match way {
            Literals => words.iter().filter_map(|word| literal(text, word)).collect(),
            _ => Vec::from_iter(locate(way, text, &words, trigger.start)),
        };
        values.into_iter().map(move |value| (way, value))
    };
    for (way, value) in ways.iter().flat_map(values_of) {
        let word = &text[value.clone()];
        let is_port = word.contains(':') && word.bytes().all(|b| b.is_ascii_digit() || b == b':');
        if matches!(way, Cookies(_)) {
            cookies::read_pairs(search, value.start);
        } else if word.len() >= 3
            && !word.starts_with('-')
            && !is_port
            && !harmless::is_stand_in(word)
        {
            search.add(value, PASSWORD);
        }
    }
    name_end
}

/// The next string of an argument list such as `["mysql", "-u", "root"]`.
fn next_item(line: &mut Cursor) -> Option<Range<usize>> {
    line.eat(",").then(|| line.string()).flatten()
}

/// The next word of the same command, with its quotation marks.
fn next_word(line: &mut Cursor) -> Option<Range<usize>> {
    let is_separated = line.skip_spaces();
    while line.eat_any(&["\\\n", r"\\\n"]) {
        line.skip_spaces();
        line.eat("+ ");
        line.skip_spaces();
    }
    let start = line.at;
    if !is_separated || line.eat_any(&["|", "&", ";", ">", "<", "#"]) {
        return None;
    }
    while line.skip(|byte| byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte))
        || line.eat_any(&["«", "»"])
    {}
    let mut quoted = *line;
    if let Some(quote) = quoted.eat_quote().filter(|&quote| quote != "`") {
        let inner = quoted.rest().split('\n').next().and_then(|rest| rest.find(quote));
        let opens = line.at == start || !quoted.rest().starts_with([',', '}', ')', ']', ' ']);
        if let Some(length) = inner.filter(|_| opens) {
            line.at = quoted.at + length + quote.len();
        }
    }
    (start < line.at).then_some(start..line.at)
}

fn locate(way: &Takes, text: &str, words: &[Range<usize>], program: usize) -> Option<Range<usize>> {
    let word = |range: &Range<usize>| &text[range.clone()];
    let has = |flags: &str| words.iter().any(|range| listed(flags, word(range)));
    let value = |flags: &str, may_be_apart: bool| {
        words.iter().enumerate().find_map(|(index, range)| {
            let attached = flags.split(' ').filter_map(|flag| after_flag(word(range), flag));
            let value = match attached.min_by_key(|rest| rest.len())? {
                "" if may_be_apart => words.get(index + 1)?.clone(),
                "" => return None,
                rest if rest.starts_with('=') => range.end - rest.len() + 1..range.end,
                rest if word(range).len() - rest.len() == 2 => range.end - rest.len()..range.end,
                _ => return None,
            };
            Some(unquote(text, value))
        })
    };
    let after = |login: Range<usize>, separator: char| {
        let (user, _) = word(&login).split_once(separator)?;
        let is_source = matches!(user, "env" | "file" | "fd");
        (!is_source).then(|| unquote(text, login.start + user.len() + 1..login.end))
    };
    match *way {
        Value(flags) | Cookies(flags) => value(flags, true),
        Attached(flags) => value(flags, false),
        Login(flags, separator) => {
            let login = value(flags, true)?;
            // Some APIs take their key as the user's name, with an empty password.
            match after(login.clone(), separator)? {
                empty if empty.is_empty() && login.len() > 16 => Some(login.start..login.end - 1),
                password => Some(password),
            }
        }
        Last(flags) if has(flags) && words.len() >= 3 => Some(unquote(text, words.last()?.clone())),
        Piped(flag) if has(flag) => input(text, program),
        Input => input(text, program),
        Nth(first, index) => {
            let value = unquote(text, words.get(index)?.clone());
            let fits =
                word(&words[0]).starts_with(first) && verdict::is_password_like(word(&value));
            fits.then_some(value)
        }
        Apart(flag) => {
            let pair = words.windows(2).find(|pair| word(&pair[0]) == flag)?;
            Some(unquote(text, pair[1].clone()))
        }
        Token => Some(unquote(text, words.first()?.clone())).filter(|first| is_mixed(word(first))),
        Last(_) | Piped(_) | Literals => None,
        OracleLogin => {
            let password = words.iter().find_map(|login| after(login.clone(), '/'))?;
            Some(password.start..password.start + word(&password).rfind('@')?)
        }
    }
}

/// What follows a flag in its word. curl's `-u` often ends a cluster, as in `-fsSLu`.
fn after_flag<'t>(word: &'t str, flag: &str) -> Option<&'t str> {
    let cluster = word.strip_prefix('-').and_then(|letters| letters.strip_suffix('u'));
    let ends_cluster =
        flag == "-u" && cluster.is_some_and(|c| c.chars().all(|c| "fsSLkvi".contains(c)));
    if ends_cluster { Some("") } else { word.strip_prefix(flag) }
}

fn literal(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    text[word.clone()].strip_prefix("--from-literal=")?;
    let pair = unquote(text, word.start + "--from-literal=".len()..word.end);
    Some(unquote(text, pair.start + text[pair.clone()].find('=')? + 1..pair.end))
}

fn input(text: &str, program: usize) -> Option<Range<usize>> {
    echoed(text, program).or_else(|| here_text(text, program))
}

fn here_text(text: &str, program: usize) -> Option<Range<usize>> {
    let mut line = Cursor::within(text, program, 600);
    let (command, _) = line.rest().split('\n').next()?.split_once("<<")?;
    let is_another = command.contains(['|', ';']) || command.contains("&&");
    if is_another && !command.contains(['"', '\'']) {
        return None;
    }
    line.at += command.len() + 2;
    if line.eat("<") {
        line.skip_spaces();
        line.eat("$'").then(|| line.at -= 1);
        let is_in_word = |byte: u8| byte.is_ascii_graphic() && !b";|&)`".contains(&byte);
        let (mut quoted, start) = (line, line.at);
        return quoted.string().or_else(|| line.skip(is_in_word).then_some(start..line.at));
    }
    line.skip(|byte| byte != b'\n');
    line.eat("\n");
    line.skip_spaces();
    let first = line.rest().split('\n').next()?;
    (!first.contains(' ')).then_some(line.at..line.at + first.len())
}

/// The last word of an `echo` or `printf` that is piped into the command.
fn echoed(text: &str, program: usize) -> Option<Range<usize>> {
    let before = line_before(text, program);
    let source = &before[..before.rfind('|')?];
    let name = source.rfind("echo ").or_else(|| source.rfind("printf "))?;
    let start = program - before.len();
    let mut line = Cursor::new(&text[..start + source.len()], start + name);
    line.skip(|byte| byte != b' ');
    Some(unquote(text, std::iter::from_fn(|| next_word(&mut line)).last()?))
}

fn unquote(text: &str, word: Range<usize>) -> Range<usize> {
    let mut inner = Cursor::new(&text[..word.end], word.start);
    let rest = match inner.eat_quote() {
        Some(quote) => inner.rest().strip_suffix(quote).unwrap_or(inner.rest()),
        None => inner.rest().trim_end_matches([';', ',']),
    };
    inner.at..inner.at + rest.len()
}
