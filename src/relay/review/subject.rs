//! What is reviewed, and which folders the reviewer is given for it.

use std::path::{Path, PathBuf};

use crate::bundle::{Document, Pack};
use crate::client::{Address, Client};
use crate::relay::agent::Host;
use crate::repo::{self, Fingerprint};
use crate::{Error, Result};

/// A bundle that has passed the gate.
pub(crate) struct Subject {
    pub(super) bundle: PathBuf,
    pub(super) text: String,
    pub(super) pack: Option<Vec<u8>>,
    /// The author's main one.
    pub session: Address,
    /// The clients of all its sessions, the main one first.
    pub authors: Vec<Client>,
    /// Where the code is. The reviewer starts in the first.
    pub(super) roots: Vec<PathBuf>,
    /// The work in each root that is a repository, as the gate verified it.
    work: Vec<Fingerprint>,
}

impl Subject {
    /// Anyone can write a marker, so the folders that it names are only taken if the caller points
    /// there too, or if the main log `is_own`.
    pub(crate) fn of(document: &Document, is_own: bool, cwd: &Path, host: &Host) -> Result<Self> {
        let (marker, bundle) = (document.own_marker()?, &document.path);
        let session = marker.sessions.first().map_or(Address::of_file(bundle), |it| it.address());
        let around = [repo::root_of(cwd), repo::root_of(bundle)];
        let (mut roots, mut work) = (Vec::new(), Vec::new());
        for stamp in &marker.repos {
            let Some(root) = marker.checkout_of(stamp, bundle, Some(cwd)) else { continue };
            if !is_own && !root.starts_with(cwd) && !around.iter().flatten().any(|it| *it == root) {
                let message =
                    format!("the bundle is about {}, and its log is not yours", root.display());
                let hint = "to let the reviewer read it, run `casefile review` there or above it";
                return Err(Error::new(message).with_hint(hint));
            }
            roots.push(root);
            work.push(stamp.tree.clone());
        }
        if roots.is_empty() {
            // No fingerprint vouches for a plain folder, so both must hold.
            let named = marker.cwd.as_ref().and_then(|folder| folder.canonicalize().ok());
            let taken = named.clone().filter(|it| is_own && it.starts_with(cwd) && it.is_dir());
            if taken.is_none() && named.as_deref() != Some(cwd) {
                (host.remark)("the bundle has no repository: the reviewer starts in this folder");
            }
            roots.push(taken.unwrap_or_else(|| cwd.to_owned()));
        }
        let (text, pack) = (document.text.clone(), Pack::file_beside(document).unwrap_or_default());
        let authors = marker.sessions.iter().map(|session| session.client).collect();
        Ok(Self { bundle: bundle.clone(), text, pack, session, authors, roots, work })
    }

    /// What has changed since the gate. The bundle's file is not asked: it may have been refreshed.
    pub(super) fn drift(&self, mut leave_out: Vec<PathBuf>) -> Result<Vec<String>> {
        leave_out.push(self.bundle.clone());
        let drift = |(root, work): (&PathBuf, _)| repo::drift(root, work, &leave_out);
        Ok(self.roots.iter().zip(&self.work).map(drift).collect::<Result<Vec<_>>>()?.concat())
    }
}
