//! Where the files that a session knew lie in this checkout.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::paths::parent;
use super::project::{Location, Project};
use super::sessions::Sessions;
use crate::shell::paths::within;

impl Project {
    /// Moves a session's paths onto this checkout: from links, from other and removed worktrees,
    /// and from where the project's folder once was.
    pub(crate) fn bring_home(&self, sessions: &mut Sessions, session: u32) {
        let trace = &sessions.trace;
        let edits = trace.edits.iter().filter(|edit| edit.step.id.session == session);
        let edited: FxHashSet<&str> = edits.map(|edit| &*edit.path).collect();
        let start = trace.source_of(session).cwd.as_deref();
        let commands = trace.commands.iter().filter(|command| command.step.id.session == session);
        let folders = edited.iter().map(|path| parent(path)).chain(commands.map(|it| &*it.cwd));
        let folders: FxHashSet<&str> = folders.chain(start).collect();

        let (mut moves, mut gone) = (Vec::new(), self.lost_checkouts(sessions, session));
        let mut is_inside = false;
        for folder in folders {
            let location = self.locate(folder);
            let Location::Inside { path, is_gone, .. } = &location else { continue };
            is_inside = true;
            // A folder that was only deleted may well have held a README.md of its own.
            let was_root =
                |start: &str| within(start, folder).is_some() && !Path::new(start).exists();
            if *is_gone
                && (path.to_string_lossy().contains("worktree") || start.is_some_and(was_root))
            {
                gone.push(folder.to_owned());
            } else {
                moves.push(self.move_of(Path::new(folder), path));
            }
        }
        // The caller has taken it for the project's, and it shows no other folder that could be.
        if !is_inside {
            gone.extend(start.filter(|start| self.locate(start).is_lost()).map(str::to_owned));
        }
        moves.extend(
            gone.iter().filter_map(|folder| self.move_of_lost_folder(folder, start, &edited)),
        );
        moves.sort_unstable();
        moves.dedup();
        if moves.iter().any(|(old, new)| old != new) {
            sessions.rebase(session, &moves);
        }
    }

    /// From as high up as the logged folder and its `path` in the project agree.
    fn move_of(&self, mut logged: &Path, mut path: &Path) -> (String, String) {
        while logged.file_name() == path.file_name()
            && let Some(parents) = logged.parent().zip(path.parent())
        {
            (logged, path) = parents;
        }
        let new: PathBuf = self.roots[0].iter().chain(path).collect();
        (logged.to_string_lossy().into_owned(), new.to_string_lossy().into_owned())
    }

    /// A folder that is gone may have been a worktree's root, or lain below one. The root is that
    /// of it and its ancestors under which the most edited files have their like in this checkout.
    fn move_of_lost_folder(
        &self,
        folder: &str,
        start: Option<&str>,
        edited: &FxHashSet<&str>,
    ) -> Option<(String, String)> {
        let home = &self.roots[0];
        let likeness = |root: &Path| {
            let inside = edited.iter().filter_map(|path| Path::new(path).strip_prefix(root).ok());
            inside.filter(|path| home.join(path).exists()).count()
        };
        let gone = Path::new(folder).ancestors().take_while(|it| !it.exists());
        let mut roots: Vec<_> = gone.filter(|it| !it.as_os_str().is_empty()).collect();
        // Of equals the last wins: the folder itself, or the one right under `worktrees`.
        roots.reverse();
        let is_named_worktree = |path: &Path| {
            path.file_name().is_some_and(|it| it.to_string_lossy().contains("worktree"))
        };
        let is_among_worktrees = |root: &Path| {
            root.parent().is_some_and(|it| it.to_string_lossy().ends_with("worktrees"))
        };
        let root =
            roots.into_iter().max_by_key(|root| (likeness(root), is_among_worktrees(root)))?;
        let is_root = likeness(root) > 0
            || is_among_worktrees(root)
            || is_named_worktree(root) && start.is_some_and(|start| root == Path::new(start))
            || self.locate(folder).is_lost();
        is_root.then(|| (root.to_string_lossy().into_owned(), home.to_string_lossy().into_owned()))
    }
}
