//! Reads from a runner's arguments which part of the project it checks.
//!
//! No table can hold every option of every runner, so a word after an unknown option counts only
//! if it looks like a path.

use super::args::Arg;
use super::call::Call;
use super::syntax::Word;
use super::{Axis, Filter, Scope, listed, paths};

/// Options whose value may look like a path or a name, and narrows nothing.
const VALUED: &str = "-c --config --cov --cov-report --rootdir --junitxml -o \
                      --output --reporter --manifest-path --target-dir --ext -coverprofile \
                      --ignore-path --config-file -I -t -f --file --project -p --logger";
/// Options that are known to take no value.
const SWITCHES: &str = "-- -q -v -vv -x -s -xvs -xv -xq -sv -vs --quiet --verbose --release \
                        --offline --locked --workspace --all-features --run --exact --nocapture --lf";
/// Switches that leave tests out. One that reruns the failures, such as `--lf`, misses none of them.
const NARROWING: &str = "--lib --doc --bins -short --onlyChanged";
/// Options whose value names what is left out.
const EXCLUDING: &str = "--ignore --ignore-glob --deselect --skip -skip --exclude --exclude-tag \
                         --exclude-pattern --exclude-regex --testPathIgnorePatterns --grep-invert";
/// Folders that hold none of a project's tests.
const FOREIGN: &str = "node_modules venv .venv vendor build dist target";
/// Operands that name all there is to check.
const WHOLE: &str = ". ... test tests spec __tests__ src lib all run discover build";

/// `filters` lists the options whose value picks tests by name.
pub(super) fn scope_of(call: &Call, words: &[Word], filters: &str) -> Scope {
    let mut scope = Scope::default();
    let mut previous = "";
    for word in words {
        let text = &*word.text;
        let (option, value) = match text.split_once('=') {
            Some(pair) if text.starts_with('-') => pair,
            _ => (previous, text),
        };
        if listed(NARROWING, text) {
            scope.narrow(Axis::Target, text);
        } else if listed(filters, option) {
            scope.narrow(axis_of(option), value);
        } else if listed(EXCLUDING, option) {
            let path = as_path(value.trim_start_matches("./").trim_end_matches('/'));
            scope.excluded.extend(Some(path).filter(|path| !listed(FOREIGN, path)));
        } else if !text.starts_with('-') && !listed(VALUED, previous) && !text.contains('=') {
            let is_operand =
                !previous.starts_with('-') || previous.contains('=') || listed(SWITCHES, previous);
            add_operand(call, &mut scope, word.into(), is_operand);
        }
        previous = text;
    }
    scope
}

impl Scope {
    fn narrow(&mut self, by: Axis, text: &str) {
        self.filters.push(Filter { by, text: text.to_owned() });
    }
}

fn axis_of(option: &str) -> Axis {
    match option {
        "-p" | "--package" | "-pl" => Axis::Package,
        "--test" | "--bin" => Axis::Target,
        _ => Axis::Name,
    }
}

fn add_operand(call: &Call, scope: &mut Scope, word: Arg, is_operand: bool) {
    let text = word.text.trim_start_matches("./").trim_end_matches("/...").trim_end_matches('/');
    if text.is_empty()
        || listed(WHOLE, text)
        || text.ends_with(".sln")
        || text.parse::<f64>().is_ok()
    {
        return;
    }
    if !word.text.contains(['/', '.']) {
        if is_operand {
            scope.narrow(Axis::Name, text);
        }
        return;
    }
    match call.resolve(Arg { text: &as_path(text), ..word }) {
        Some(path) => scope.paths.push(path),
        None => scope.narrow(Axis::Name, text),
    }
}

/// Spells `a.py::Cart::total`, `a_spec.rb:12` and `tests.cart.Total` with slashes.
fn as_path(target: &str) -> String {
    let is_module = !target.contains(['/', ':'])
        && paths::extension(target)
            .is_some_and(|last| last.len() > 4 || target.starts_with("tests."));
    let path = target.replace(if is_module { '.' } else { ':' }, "/").replace(".py/", "/");
    let path = path.strip_suffix(".py").unwrap_or(&path);
    // A glob stands for the folder before it.
    let parts: Vec<_> = path.split('/').take_while(|part| !paths::is_glob(part)).collect();
    parts.join("/").replace("//", "/")
}
