//! `outputs.json`: what `--output` has written, since nothing else may be replaced.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::files::{self, Access};
use crate::relay::json::read_json;
use crate::wording::hex;
use crate::{Error, Result};

const FILE_NAME: &str = "outputs.json";
/// An answer or a transcript stays below this.
const SIZE_LIMIT: u64 = 256 * files::MB;

/// Refuses a file that holds anything but what was written to it, word for word.
pub(super) fn admit(runtime: &Path, path: &Path) -> Result<()> {
    let is_ours = || read(runtime).remove(&key(path)).is_some_and(|old| digest(path) == Some(old));
    match path.metadata() {
        Ok(file) if !file.is_file() => {
            Err(Error::new(format!("{} is not a regular file", path.display())))
        }
        Ok(file) if file.len() > 0 && !is_ours() => {
            let message =
                format!("{} holds text that `casefile ask` did not write", path.display());
            Err(Error::new(message).with_hint("give --output another name, or remove the file"))
        }
        _ => Ok(()),
    }
}

/// Notes what these files hold now, and forgets those that are gone.
pub(super) fn record<'a>(runtime: &Path, paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let _lock = files::make_and_lock(runtime)?;
    let mut digests = read(runtime);
    digests.retain(|path, _| Path::new(path).exists());
    digests.extend(paths.filter_map(|path| Some((key(path), digest(path)?))));
    let text = format!("{:#}\n", json!(digests));
    files::write_atomically(&runtime.join(FILE_NAME), text.as_bytes(), Access::Private)
}

/// A missing or damaged record vouches for nothing.
fn read(runtime: &Path) -> BTreeMap<String, String> {
    read_json(&runtime.join(FILE_NAME)).unwrap_or_default()
}

fn key(path: &Path) -> String {
    files::real_path(path).to_string_lossy().into_owned()
}

fn digest(path: &Path) -> Option<String> {
    files::read_bytes(path, SIZE_LIMIT).ok().map(|bytes| hex(&Sha256::digest(bytes)))
}
