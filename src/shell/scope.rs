//! Reads from a runner's arguments which part of the project it checks.
//!
//! No table can hold every option of every runner, so a word after an unknown option counts only
//! if it looks like a path.

use super::args::Arg;
use super::call::Call;
use super::syntax::Word;
use super::{Scope, listed, paths};

/// Options whose value may look like a path or a name, and narrows nothing.
const VALUED: &str = "-c --config --ignore --deselect --cov --cov-report --rootdir --junitxml -o \
                      --output --reporter --manifest-path --target-dir --exclude --ext -coverprofile \
                      --ignore-path --config-file -I -t -f --file --project -p --logger";
/// Options that are known to take no value.
const SWITCHES: &str = "-- -q -v -vv -x -s -xvs -xv -xq -sv -vs --quiet --verbose --release \
                        --offline --locked --workspace --all-features --run --exact --nocapture";
/// Switches that leave tests out.
const NARROWING: &str =
    "--lib --doc --bins --lf --last-failed --failed --only-failures -short --onlyChanged";
/// Operands that name all there is to check.
const WHOLE: &str = ". ... test tests spec __tests__ src lib all run discover build";

/// `filters` lists the options whose value picks tests by name.
pub(super) fn scope_of(call: &Call, words: &[Word], filters: &str) -> Scope {
    let mut scope = Scope::default();
    let mut previous = "";
    for word in words {
        let text = &*word.text;
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        if listed(filters, previous) || listed(NARROWING, text) {
            scope.filters.push(text.to_owned());
        } else if text.starts_with('-') {
            scope
                .filters
                .extend((!value.is_empty() && listed(filters, name)).then(|| value.to_owned()));
        } else if !listed(VALUED, previous) && value.is_empty() {
            let is_operand =
                !previous.starts_with('-') || previous.contains('=') || listed(SWITCHES, previous);
            add_operand(call, &mut scope, word.into(), is_operand);
        }
        previous = text;
    }
    scope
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
        scope.filters.extend(is_operand.then(|| text.to_owned()));
        return;
    }
    match call.resolve(Arg { text: &as_path(text), ..word }) {
        Some(path) => scope.paths.push(path),
        None => scope.filters.push(text.to_owned()),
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
    path.split('/').take_while(|part| !paths::is_glob(part)).collect::<Vec<_>>().join("/")
}
