//! The files whose contents git's queries print.

use crate::shell::args::{Arg, Args};
use crate::shell::call::Call;
use crate::shell::files::looks_like_file;
use crate::shell::paths;

const PATCH: &str = "p u U patch unified word-diff";
const SUMMARY: &str = "stat numstat shortstat name-only name-status quiet s no-patch";

pub(super) fn note_reads(call: &mut Call, subcommand: &str, args: &Args) {
    for range in args.values("L") {
        if let Some((_, text)) = range.text.rsplit_once(':') {
            call.may_show(Arg { text, ..range });
        }
    }
    let patterns = match subcommand {
        "diff" | "show" if args.has(PATCH) || !args.has(SUMMARY) => 0,
        "log" | "diff-tree" | "whatchanged" if args.has(PATCH) => 0,
        "blame" | "cat-file" => 0,
        "grep" => usize::from(!args.has("e f")),
        _ => return,
    };
    for &operand in args.operands.iter().skip(patterns) {
        match operand.text.rsplit_once(':') {
            // `:!a` and `:(exclude)a` leave a path out.
            Some((_, text)) if text.starts_with(['!', '^', '(']) => {}
            Some((_, text)) => note_blob(call, Arg { text, ..operand }),
            None if looks_like_file(operand.text) && !is_range(operand.text) => call.reads(operand),
            None => call.may_show(operand),
        }
    }
}

/// The path of `REV:path` starts at the repository's root, which a `cd src` has likely left.
fn note_blob(call: &mut Call, path: Arg) {
    let is_root = |folder: &str| folder.is_empty() || paths::is_anchored(folder);
    if path.text.starts_with("./") || call.shell.folder.as_deref().is_some_and(is_root) {
        call.reads(path);
    } else {
        call.may_show(path);
    }
}

fn is_range(operand: &str) -> bool {
    operand.split('/').any(|part| part != ".." && part.contains(".."))
}
