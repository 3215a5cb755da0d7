//! What `python`, `node` and their like do, going by the script's name or the code on the line.

use super::args::Args;
use super::call::Call;
use super::flow::Risk;
use super::hints::chance_of_tests;
use super::scope::scope_of;
use super::syntax::Word;
use super::{CheckKind, CouldTest, Family, MayWrite, paths};

/// Code with one of these may write files.
const WRITING: &str = "write Write dump save to_csv rename replace( remove unlink rmtree shutil \
                       subprocess system( exec spawn 'w' \"w\" fileinput Sync(";
/// These hold a sign of writing, and write no file.
const HARMLESS: &str = "dumps( stdout.write stderr.write sys.executable readFileSync( existsSync( \
                        readdirSync( statSync( removeprefix removesuffix";

impl Call<'_> {
    pub(super) fn interpreter(&mut self, name: &str, words: &[Word]) {
        let inline = if name == "python" { "c" } else { "e p r eval print" };
        let valued =
            if name == "python" { "c W X" } else { "e p eval print I require import loader" };
        let (args, rest) = Args::leading(words, valued);
        let from_input = rest.first().is_none_or(|script| script.text == "-");
        let code = args.value(inline).map(|code| code.text).or(self.input.filter(|_| from_input));
        match (code, rest) {
            (Some(code), _) => self.inline_code(code),
            (None, [script, ..]) if args.has("m") || paths::name(&script.text) == "manage.py" => {
                self.command(rest);
            }
            (None, _) => self.script(name, rest),
        }
    }

    fn script(&mut self, name: &str, words: &[Word]) {
        let file = words.first().map_or("", |script| paths::name(&script.text));
        let Some(family) = family_of_test(file) else {
            return self.is_unfamiliar(chance_of_tests(words));
        };
        // One that is run by itself is often a trial, which may leave files behind.
        self.may_write(MayWrite::Products);
        let scope = scope_of(self, words, "-k -n --name");
        self.checks(CheckKind::Test, format!("{name} {file}"), family, None, scope);
    }

    fn inline_code(&mut self, code: &str) {
        self.acts(Risk::High);
        let runs_tests = code.contains("pytest") || code.contains("unittest");
        self.could_test(if runs_tests { CouldTest::Likely } else { CouldTest::Perhaps });
        let count = |signs: &str| {
            // `contains` is many times faster than `matches`.
            let present = signs.split(' ').filter(|sign| code.contains(sign));
            present.flat_map(|sign| code.matches(sign)).count()
        };
        if count(WRITING) > count(HARMLESS) {
            self.may_write(MayWrite::Anything);
        }
    }
}

fn family_of_test(file: &str) -> Option<Family> {
    // The name goes into messages.
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
    let (stem, extension) =
        file.rsplit_once('.').filter(|_| file.len() <= 60 && file.bytes().all(is_plain))?;
    let is_named_so = stem.starts_with("test_") || stem.ends_with("_test");
    match extension {
        "py" if is_named_so => Some(Family::Python),
        "rb" if is_named_so || stem.ends_with("_spec") => Some(Family::Ruby),
        "js" | "mjs" | "cjs" | "ts" if stem.ends_with(".test") => Some(Family::JavaScript),
        _ => None,
    }
}
