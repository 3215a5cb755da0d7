//! A skill's folder: read one, compare it, and swap it for another.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Backups, Installable, PROTOCOL, PROTOCOL_NAME, SKILL, State};
use crate::{Error, Result, files};

const MANIFEST: &str = "SKILL.md";
const SIZE_LIMIT: u64 = 16 * files::MB;

pub(crate) struct Skill {
    /// `None` for the built-in one.
    source: Option<PathBuf>,
    files: BTreeMap<PathBuf, File>,
}

struct File {
    bytes: Vec<u8>,
    permissions: Option<fs::Permissions>,
}

/// A skill and one folder that should hold it.
pub(crate) struct Installation<'a> {
    skill: &'a Skill,
    target: PathBuf,
    /// A client would list it a second time, so installing removes it.
    is_spare: bool,
}

impl Skill {
    pub(crate) fn built_in() -> Self {
        let file = |(name, text): (&str, &str)| {
            (name.into(), File { bytes: text.into(), permissions: None })
        };
        Self {
            source: None,
            files: [(MANIFEST, SKILL), (PROTOCOL_NAME, PROTOCOL)].map(file).into(),
        }
    }

    pub(crate) fn read(folder: &Path) -> Result<Self> {
        if !folder.join(MANIFEST).is_file() {
            return Err(Error::new(format!("{} holds no {MANIFEST}", folder.display())));
        }
        let (mut found, mut size) = (BTreeMap::new(), 0);
        for entry in walkdir::WalkDir::new(folder).follow_links(true) {
            let entry = entry.map_err(|cause| Error::io("read", folder, cause.into()))?;
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            if entry.file_type().is_file() {
                let bytes = files::read_bytes(entry.path(), SIZE_LIMIT)?;
                size += bytes.len() as u64;
                let permissions = fs::metadata(entry.path()).ok().map(|it| it.permissions());
                found.insert(name.to_owned(), File { bytes, permissions });
            }
            if size > SIZE_LIMIT {
                let folder = folder.display();
                return Err(Error::new(format!(
                    "{folder} holds more than a skill's limit of 16 MB"
                )));
            }
        }
        Ok(Self { source: Some(folder.to_owned()), files: found })
    }

    /// The copy in `target`.
    pub(crate) fn at(&self, target: &Path) -> Installation<'_> {
        Installation { skill: self, target: own_folder(target), is_spare: false }
    }

    /// The copy in `place`, if there is one and none of `targets` leads to it.
    pub(crate) fn spare_at(&self, place: &Path, targets: &[PathBuf]) -> Option<Installation<'_>> {
        let copy = Installation { is_spare: true, ..self.at(place) };
        let real = files::real_path(&copy.target);
        let is_wanted = targets.iter().any(|it| files::real_path(&own_folder(it)) == real);
        (!is_wanted && matches!(copy.own(), Ok(Some(_)))).then_some(copy)
    }

    fn contents(&self) -> impl Iterator<Item = (&PathBuf, &Vec<u8>)> {
        self.files.iter().map(|(name, file)| (name, &file.bytes))
    }

    fn name(&self) -> Option<String> {
        name_in(&self.files.get(Path::new(MANIFEST))?.bytes)
    }

    fn back_up(&self, backups: &Backups) -> Result<PathBuf> {
        let place = backups.reserve("casefile")?;
        self.write(&place).map_err(|cause| Error::io("write", &place, cause))?;
        Ok(place)
    }

    fn write(&self, folder: &Path) -> io::Result<()> {
        self.files.iter().try_for_each(|(name, file)| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(&path, &file.bytes)?;
            file.permissions.clone().map_or(Ok(()), |it| fs::set_permissions(&path, it))
        })
    }
}

/// A client's whole `skills` folder stands for `casefile` inside it.
fn own_folder(target: &Path) -> PathBuf {
    if target.ends_with("skills") { target.join("casefile") } else { target.to_owned() }
}

/// The `name` in a manifest's front matter.
fn name_in(manifest: &[u8]) -> Option<String> {
    let text = files::clean_text(&String::from_utf8_lossy(manifest));
    let name = text.split("\n---").next()?.lines().find_map(|line| line.strip_prefix("name:"))?;
    Some(name.trim().trim_matches(['"', '\'']).to_owned())
}

impl Installation<'_> {
    fn is_vacant(&self) -> bool {
        let is_empty = fs::read_dir(&self.target).is_ok_and(|mut list| list.next().is_none());
        is_empty || !self.target.exists()
    }

    /// What the target holds, if that is some version of the same skill.
    fn own(&self) -> Result<Option<Skill>> {
        let manifest = files::read_bytes(&self.target.join(MANIFEST), SIZE_LIMIT);
        let is_own = manifest.is_ok_and(|bytes| name_in(&bytes) == self.skill.name());
        is_own.then(|| Skill::read(&self.target)).transpose()
    }

    /// Builds the new folder beside the old one, so that a failure leaves the old one in place.
    fn swap(&self, target: &Path) -> io::Result<()> {
        let parent = target.parent().unwrap_or(target);
        fs::create_dir_all(parent)?;
        let stage = tempfile::Builder::new().prefix(".casefile-").tempdir_in(parent)?;
        let (new, old) = (stage.path().join("new"), stage.path().join("old"));
        self.skill.write(&new)?;
        if target.exists() {
            fs::rename(target, &old)?;
        }
        fs::rename(&new, target).inspect_err(|_| drop(fs::rename(&old, target)))
    }
}

impl Installable for Installation<'_> {
    fn place(&self) -> &Path {
        &self.target
    }

    fn plan(&self) -> String {
        if self.is_spare {
            return format!("remove: {}", self.target.display());
        }
        let source = self.skill.source.as_deref().unwrap_or(Path::new("built-in"));
        format!("install: {} -> {}", source.display(), self.target.display())
    }

    fn state(&self) -> Result<State> {
        Ok(match self.own()? {
            _ if self.is_spare => State::Spare,
            Some(installed) if installed.contents().eq(self.skill.contents()) => State::InSync,
            None if self.is_vacant() => State::Missing,
            _ => State::Drift,
        })
    }

    fn install(&self, backups: &Backups) -> Result<Option<PathBuf>> {
        let target = files::destination(&self.target)?;
        let backup = match self.own()? {
            Some(installed) => Some(installed.back_up(backups)?),
            None if self.is_vacant() => None,
            None => {
                let target = self.target.display();
                return Err(Error::new(format!("{target} holds something other than this skill"))
                    .with_hint("name a folder of its own, such as <client>/skills/casefile"));
            }
        };
        let done =
            if self.is_spare { fs::remove_dir_all(&self.target) } else { self.swap(&target) };
        done.map(|()| backup).map_err(|cause| Error::io("install", &self.target, cause))
    }
}
