//! What a line may print that no grammar of ours would show: a variable's value, a key from a
//! store, a file read by PowerShell. The line is only split into words, so this also sees into
//! `ssh`, `docker exec` and `python -c`.

use super::Effects;

/// Commands that print a secret and nothing else, by words that follow one another.
const KEY_STORES: &[&[&str]] = &[
    &["auth", "token"],
    &["auth", "print-access-token"],
    &["application-default", "print-access-token"],
    &["auth", "print-identity-token"],
    &["account", "get-access-token"],
    &["ecr", "get-login-password"],
    &["secretsmanager", "get-secret-value"],
    &["secrets", "versions", "access"],
    &["security", "find-generic-password"],
    &["security", "find-internet-password"],
    &["secret-tool", "lookup"],
    &["kubectl", "create", "token"],
    &["keyring", "get"],
    &["op", "read"],
    &["pass", "show"],
    &["bw", "get"],
    &["vault", "kv", "get"],
    &["vault", "read"],
    &["vault", "print", "token"],
    &["heroku", "auth:token"],
];
/// They print the value of what they are given by name.
const GETTERS: &[&str] = &["printenv", "jq", "yq", "get", "--get", "config:get"];
const PRINTERS: &[&str] =
    &["echo", "printf", "write-output", "write-host", "print", "console.log", "puts"];
/// What stands before a variable's name.
const SIGILS: &[&str] =
    &["$env:", "${", "$", "%", "env.", "environ[", "ENV[", "getenv", "environ.get"];
const CMDLETS: &[&str] =
    &["get-content", "select-string", "import-csv", "readalltext", "readalllines", "findstr"];
const SHORT_READERS: &[&str] = &["gc", "sls", "type", "cat", "more"];

pub(super) fn note(line: &str, effects: &mut Effects) {
    let mut words = Vec::new();
    for command in line.split([';', '\n', '&', '|']) {
        words.clear();
        let is_gap =
            |it: char| it.is_ascii_whitespace() || matches!(it, '"' | '\'' | '(' | ')' | ',');
        words.extend(command.split(is_gap).filter(|word| !word.is_empty()));
        effects.printed_names.extend(printed_names(command, &words).into_iter().map(str::to_owned));
        effects.shows.extend(read_on_windows(&words).iter().map(|path| path.replace('\\', "/")));
    }
}

fn is_one_of(list: &[&str], word: &str) -> bool {
    list.iter().any(|name| name.eq_ignore_ascii_case(word))
}

fn printed_names<'a>(command: &str, words: &[&'a str]) -> Vec<&'a str> {
    // The first word may be a path.
    let asks = |store: &&[&str]| {
        let mut runs = words.windows(store.len());
        runs.any(|run| run[1] == store[1] && run[0].ends_with(store[0]) && run[2..] == store[2..])
    };
    let is_captured = || command.contains("$(") && !words.contains(&"echo");
    if KEY_STORES.iter().any(asks) && !is_captured() {
        return vec!["secret"];
    }
    if let Some(at) = words.iter().position(|word| GETTERS.contains(word)) {
        let last_part = |word: &&'a str| word.trim_end_matches(['}', ']']).rsplit('.').next();
        return words[at + 1..].iter().filter_map(last_part).take(8).collect();
    }
    // PowerShell prints what stands alone.
    let is_alone = |word: &&str| words.len() == 1 && word.starts_with("$env:");
    let printer = words.iter().position(|word| is_one_of(PRINTERS, word) || is_alone(word));
    let printed = &words[printer.unwrap_or(words.len())..];
    let mut names = Vec::new();
    for (index, word) in printed.iter().enumerate().take(40) {
        let sigil = SIGILS.iter().find(|&sigil| word.contains(sigil));
        let Some((_, rest)) = sigil.and_then(|sigil| word.split_once(sigil)) else {
            continue;
        };
        let rest = if rest.is_empty() { printed.get(index + 1).unwrap_or(&"") } else { rest };
        let end =
            rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(rest.len());
        // `${NAME:+set}` and `${#NAME}` keep the value to themselves.
        names.extend((end > 0 && !rest[end..].starts_with(":+")).then_some(&rest[..end]));
    }
    names
}

fn read_on_windows<'w, 'a>(words: &'w [&'a str]) -> &'w [&'a str] {
    let is_cmdlet = |word: &&str| {
        let start = word.bytes().rposition(|byte| byte == b':').map_or(0, |colon| colon + 1);
        is_one_of(CMDLETS, &word[start..])
    };
    match (words, words.iter().position(is_cmdlet)) {
        (_, Some(at)) => &words[at + 1..],
        // The shell's grammar knows `cat`, but takes a backslash for an escape.
        (["cat" | "more", .., path], _) if !path.contains('\\') => &[],
        (["type", _, _, ..], _) => &[],
        ([reader, operands @ ..], _) if is_one_of(SHORT_READERS, reader) => operands,
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use crate::shell::analyse;

    #[test]
    fn names_what_a_line_prints() {
        for (line, names) in [
            (r#"echo "A=${A_KEY:-unset}" $B"#, "A_KEY B"),
            ("echo ${A:+set} ${#B}", ""),
            ("curl -H \"Key: $A\" x", ""),
            ("docker exec web printenv A", "A"),
            ("cd x; $env:A", "A"),
            ("Write-Host $env:A", "A"),
            (r#"python3 -c 'import os; print(os.environ["A"])'"#, "A"),
            ("node -e 'console.log(process.env.A)'", "A"),
            ("cat x.json | jq .auth.token", "token"),
            ("gh auth token", "secret"),
            ("/opt/bin/op  read op://inn/db", "secret"),
            (r#"python -c 'run(["vault", "kv", "get", "inn"])'"#, "secret"),
            ("A=$(gh auth token) make", ""),
        ] {
            assert_eq!(analyse(line).printed_names.join(" "), names, "{line}");
        }
    }

    #[test]
    fn names_the_files_that_windows_reads() {
        for line in [
            r"Get-Content C:\inn\.env.local",
            r"get-content -Raw -Path 'C:\inn\.env.local' | Out-String",
            r#"pwsh -Command "Select-String KEY C:\inn\.env.local""#,
            r"[IO.File]::ReadAllText('C:\inn\.env.local')",
            r"type C:\inn\.env.local",
            r"cat C:\inn\.env.local",
            r"gc C:\inn\.env.local -Tail 3",
        ] {
            assert!(analyse(line).shows.iter().any(|it| it == "C:/inn/.env.local"), "{line}");
        }
    }
}
