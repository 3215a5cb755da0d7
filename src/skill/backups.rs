//! Where replaced copies go: far from any folder in which a client would load them as skills.

use std::path::PathBuf;
use std::{fs, io};

use crate::{Error, Result};

pub(crate) struct Backups {
    pub folder: PathBuf,
    /// The time, as `YYYYMMDDHHMMSS`.
    pub stamp: String,
}

impl Backups {
    /// Makes an empty folder that no other backup has.
    pub(super) fn reserve(&self, name: &str) -> Result<PathBuf> {
        let failed = |cause| Error::io("keep a backup in", &self.folder, cause);
        fs::create_dir_all(&self.folder).map_err(failed)?;
        let first = format!("{name}.backup.{}", self.stamp);
        let (mut place, mut number) = (self.folder.join(&first), 1);
        loop {
            match fs::create_dir(&place) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => number += 1,
                made => return made.map(|()| place).map_err(failed),
            }
            place = self.folder.join(format!("{first}-{number}"));
        }
    }
}
