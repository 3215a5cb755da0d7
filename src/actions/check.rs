//! Gates each document by the settings of its own project, and a branch by those of its base.

use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::reopen;
use crate::audit::Rule;
use crate::bundle::{FIELDS, FieldKind};
use crate::check::{self, Exempt, Outcome, Policy};
use crate::repo::{self, Branch};
use crate::settings::{self, Setting, Settings};
use crate::{Error, Result, files};

pub(crate) fn check_all(paths: &[PathBuf], strict: bool, verify: bool, cwd: &Path) -> Outcome {
    // Many documents share their folders, and patterns are costly to compile.
    let known = Mutex::new(HashMap::new());
    check::check_all(paths, &|path, marker| {
        let folders = reopen::folders_of(&files::normalise(&cwd.join(path)), marker);
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        let policy = match known.entry(folders) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let settings = Settings::of(entry.key().iter().map(PathBuf::as_path), cwd)?;
                entry.insert(policy(settings, cwd)?)
            }
        };
        Ok(Policy { strict, verify, ..policy.clone() })
    })
}

/// Gates what HEAD's commits change since they left `base`, and counts the files of that change.
pub(crate) fn check_branch(
    base: &str,
    strict: bool,
    cwd: &Path,
    notes: &mut Vec<String>,
) -> Result<(Outcome, usize)> {
    let root = repo::root_of(cwd).ok_or_else(|| {
        Error::new(format!("{} is in no git repository", cwd.display()))
            .with_hint("run `casefile check --base` in a clone, with the branch checked out")
    })?;
    let Some(branch) = Branch::open(&root, base)? else { return Ok((check::too_shallow(base), 0)) };
    if branch.has_uncommitted_work() {
        notes.push("note: --base gates commits, and some work here is not committed".into());
    }
    let (mut all, mut exempt) = (Vec::new(), Exempt::default());
    for (folder, bytes) in branch.at_base(settings::FILE_NAME, files::MB)? {
        let name = format!("{base}:{}", folder.join(settings::FILE_NAME).display());
        let text = files::clean_text(&files::to_text(&bytes));
        let one = Settings::parse(&text, name.into())?;
        one.exempt.iter().try_for_each(|pattern| exempt.add(&folder, pattern))?;
        all.push((folder, one));
    }
    let policies = |bundle: &Path| {
        let mut joined = Settings::default();
        let above = all.iter().filter(|(folder, _)| bundle.starts_with(folder));
        above.for_each(|(_, one)| joined.join(one.clone()));
        Ok(Policy { strict, ..policy(joined, cwd)? })
    };
    // A fault in the settings is told once, and not for each bundle.
    all.iter().try_for_each(|(folder, _)| policies(folder).map(drop))?;
    Ok((check::check_branch(&branch, base, &exempt, &policies)?, branch.size()))
}

/// The gate as a project has set it.
pub(crate) fn policy(settings: Settings, cwd: &Path) -> Result<Policy> {
    let fields = FIELDS.map(|field| field.key);
    let field = |it: &Setting| known(it, FieldKind::named(&it.value), &fields);
    let rule = |it: &Setting| known(it, it.value.to_lowercase().parse().ok(), Rule::NAMES);
    Ok(Policy {
        require: settings.require.iter().map(field).collect::<Result<_>>()?,
        fail_on: settings.fail_on.iter().map(rule).collect::<Result<_>>()?,
        redactor: settings.redactor,
        folder: Some(cwd.to_owned()),
        ..Policy::default()
    })
}

fn known<T>(setting: &Setting, found: Option<T>, names: &[&str]) -> Result<T> {
    found.ok_or_else(|| {
        Error::at(&setting.path, setting.line, format!("unknown name `{}`", setting.value))
            .with_hint(format!("use one of: {}", names.join(", ")))
    })
}
