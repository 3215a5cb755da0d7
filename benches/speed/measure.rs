//! Runs a program in a scratch home, and takes its wall time and peak memory.
#![allow(unsafe_code)]

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use rayon::prelude::*;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: i64,
}

impl Cost {
    pub fn then(self, next: Self) -> Self {
        Self { seconds: self.seconds + next.seconds, megabytes: self.megabytes.max(next.megabytes) }
    }
}

#[derive(Clone)]
pub struct Runner {
    words: Vec<String>,
    folder: PathBuf,
    variables: Vec<(&'static str, PathBuf)>,
}

impl Runner {
    /// Its `PATH` holds only git, so that no client and no client's log can be found.
    pub fn new(words: &[String], home: &Path, folder: &Path) -> Self {
        let tools = home.join("bin");
        if std::fs::create_dir(&tools).is_ok() {
            std::os::unix::fs::symlink(located("git"), tools.join("git")).unwrap();
        }
        let variables =
            vec![("HOME", home.to_owned()), ("PATH", tools), ("LANG", "C.UTF-8".into())];
        let absolute = |word: &String| {
            std::fs::canonicalize(word).map_or(word.clone(), |path| path.display().to_string())
        };
        let words =
            std::iter::once(located(&words[0])).chain(words[1..].iter().map(absolute)).collect();
        Self { words, folder: folder.to_owned(), variables }
    }

    pub fn with(&self, variable: &'static str, value: &str) -> Self {
        let mut runner = self.clone();
        runner.variables.push((variable, value.into()));
        runner
    }

    /// The least time, and the most memory.
    pub fn best_of(&self, runs: usize, arguments: &[&str]) -> Cost {
        let fresh = |_| {
            // Each run writes a new file, as an agent's does.
            let _ = std::fs::remove_file(self.folder.join("../out.md"));
            self.once(arguments)
        };
        let better = |a: Cost, b: Cost| Cost { seconds: a.seconds.min(b.seconds), ..a.then(b) };
        (0..runs).map(fresh).reduce(better).unwrap()
    }

    pub fn once(&self, arguments: &[&str]) -> Cost {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).args(arguments).current_dir(&self.folder);
        command
            .env_clear()
            .envs(self.variables.iter().cloned())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let started = Instant::now();
        let id = command.spawn().unwrap().id();
        // SAFETY: `rusage` is plain data, and both pointers are to live locals.
        let (status, usage) = unsafe {
            let (mut status, mut usage) = (-1, std::mem::zeroed::<libc::rusage>());
            libc::wait4(id as libc::pid_t, &mut status, 0, &mut usage);
            (status, usage)
        };
        let seconds = started.elapsed().as_secs_f64();
        assert_eq!(status, 0, "{:?} failed on {arguments:?}", self.words);
        Cost {
            seconds,
            megabytes: usage.ru_maxrss >> if cfg!(target_os = "macos") { 20 } else { 10 },
        }
    }
}

fn located(program: &str) -> String {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let here = std::path::absolute(program).ok().filter(|_| program.contains('/'));
    let found = here.or_else(|| {
        std::env::split_paths(&folders)
            .map(|folder| folder.join(program))
            .find(|path| path.is_file())
    });
    found.unwrap_or_else(|| panic!("{program} is not on the PATH")).display().to_string()
}

/// The least that any reader of a log must do, on all cores.
pub fn count_lines(path: &Path) -> usize {
    // SAFETY: nothing writes to the benchmark's files while they are mapped.
    let map = unsafe { memmap2::Mmap::map(&File::open(path).unwrap()) }.unwrap();
    map.par_chunks(2 << 20).map(|chunk| memchr::memchr_iter(b'\n', chunk).count()).sum()
}
