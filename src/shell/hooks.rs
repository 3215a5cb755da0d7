//! The checks that git's hooks ran. The command line does not name them; its output does.

use super::output::{self, Sign};
use super::{Check, CheckKind, CouldTest, Effects, Family, Scope, Standing, Window};

impl Effects {
    /// Whether results in its output that are not its own checks' can only be those of hooks.
    pub(crate) fn may_show_hooks(&self) -> bool {
        self.hooked.is_some()
            && self.checks.is_empty()
            && self.reads.is_empty()
            && self.could_test == CouldTest::No
    }

    /// The same effects with a check for each kind of result, if the output has any.
    pub(crate) fn with_hooks(&self, output: &str) -> Option<Self> {
        let runner = self.hooked?;
        // What follows may be `git log` or `git show`, which quote anything.
        let end = ["\ncommit ", "\ndiff --git "].iter().filter_map(|it| output.find(it)).min();
        let signs = output::signs(&output[..end.unwrap_or(output.len())]);
        let shows = |kind: &CheckKind| {
            signs.iter().any(|&sign| sign.may_be_pass_of(*kind) || sign == Sign::Failed(*kind))
        };
        let check = |kind| Check {
            kind,
            runner: format!("{runner} hook"),
            family: Family::Any,
            checks_format: false,
            task: None,
            folder: self.commits.first().map(|commit| commit.folder.clone()),
            scope: Scope::default(),
            standing: Standing::UNTOLD,
            writes_before: self.writes.len(),
            stashed: None,
            window: Window::Unknown,
            echo: None,
        };
        let kinds = [CheckKind::Build, CheckKind::Lint, CheckKind::Test];
        let checks = Vec::from_iter(kinds.into_iter().filter(shows).map(check));
        (!checks.is_empty()).then(|| Self { checks, ..self.clone() })
    }
}
