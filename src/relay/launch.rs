//! The one place where an agent is started, watched and ended.

mod group;

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use crate::files::MB;
use crate::{Error, Result, client};
use group::{Interrupts, TICK};

/// An agent that prints more than this is ended. Binary data inside a JSON string takes over
/// ten times its size to read, and that must fit in 1 GB.
const OUTPUT_LIMIT: u64 = 32 * MB;
/// How long to wait for pipes that something the agent left running still holds open.
const LINGER: Duration = Duration::from_secs(1);

/// A program to start. No shell reads any part of it.
pub(crate) struct Launch {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub folder: PathBuf,
    /// Added to the inherited environment; later entries win.
    pub env: Vec<(String, String)>,
    /// Written to standard input, which is otherwise null.
    pub input: Option<String>,
}

/// What ends a child that casefile waits for, besides an interrupt.
#[derive(Clone, Copy)]
pub(crate) struct Watch {
    pub timeout: Option<Duration>,
    /// casefile has a terminal, so a hang-up ends the child too.
    pub on_terminal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

/// How a child's run came to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ending {
    pub pid: u32,
    /// The exit code, or minus the number of the signal that killed it.
    pub code: i32,
    /// Set if casefile ended it.
    pub stop: Option<Stop>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Timeout(Duration),
    Interrupt,
    TooMuchOutput,
}

/// The folders of `PATH`.
#[derive(Clone, Default)]
pub(crate) struct SearchPath(pub OsString);

type Chunk = (Stream, Vec<u8>);
type Listener<'a> = &'a mut dyn FnMut(Stream, &[u8]);

impl Launch {
    /// Starts the program with its output in `log`, and leaves it running. Returns its process id.
    pub(crate) fn detach(self, log: File) -> Result<u32> {
        let mut command = self.logged_command(log)?;
        // Nobody stays to feed a pipe.
        if let Some(input) = &self.input {
            let file = tempfile::tempfile()
                .and_then(|file| file.write_all_at(input.as_bytes(), 0).map(|()| file));
            command.stdin(file.map_err(|cause| self.failure(cause))?);
        }
        group::isolate(&mut command, false);
        command.spawn().map(|child| child.id()).map_err(|cause| self.failure(cause))
    }

    /// Runs the program to its end with its output in `log`.
    pub(crate) fn run_logged(self, log: File, watch: Watch) -> Result<Ending> {
        let command = self.logged_command(log)?;
        self.supervise(command, watch, &mut |_, _| {})
    }

    /// Runs the program to its end, passing on its output as it comes.
    pub(crate) fn run(self, watch: Watch, listen: Listener) -> Result<Ending> {
        let mut command = self.command();
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        self.supervise(command, watch, listen)
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).current_dir(&self.folder).env("PWD", &self.folder);
        for name in client::caller_variables() {
            command.env_remove(name);
        }
        command.envs(self.env.iter().map(|(name, value)| (name, value)));
        command.stdin(if self.input.is_some() { Stdio::piped() } else { Stdio::null() });
        command
    }

    fn logged_command(&self, log: File) -> Result<Command> {
        let mut command = self.command();
        command.stdout(log.try_clone().map_err(|cause| self.failure(cause))?).stderr(log);
        Ok(command)
    }

    fn failure(&self, cause: io::Error) -> Error {
        let kind = cause.kind();
        let error = Error::io("run", &self.program, cause);
        match kind {
            io::ErrorKind::NotFound => error.with_hint("install it, or put it on the PATH"),
            io::ErrorKind::ArgumentListTooLong => {
                error.with_hint("send the prompt through standard input or a file")
            }
            _ => error,
        }
    }

    fn supervise(mut self, mut command: Command, watch: Watch, listen: Listener) -> Result<Ending> {
        let interrupts =
            Interrupts::catch(watch.on_terminal).map_err(|cause| self.failure(cause))?;
        group::isolate(&mut command, true);
        let mut child = command.spawn().map_err(|cause| self.failure(cause))?;
        let started = Instant::now();
        let mut pipes = Pipes::open(&mut child, self.input.take());
        let stop = loop {
            if pipes.pass_on(TICK, listen).is_none() {
                thread::sleep(TICK / 10);
            }
            if !matches!(child.try_wait(), Ok(None)) {
                break None;
            } else if interrupts.arrived() {
                break Some(Stop::Interrupt);
            } else if pipes.is_over_limit() {
                break Some(Stop::TooMuchOutput);
            } else if let Some(limit) = watch.timeout.filter(|&limit| started.elapsed() >= limit) {
                break Some(Stop::Timeout(limit));
            }
        };
        if stop.is_some() {
            group::end(&mut child);
        }
        drop(interrupts);
        let status = child.wait().map_err(|cause| self.failure(cause))?;
        pipes.drain(listen);
        let stop = stop.or(pipes.is_over_limit().then_some(Stop::TooMuchOutput));
        Ok(Ending { pid: child.id(), code: group::code(status), stop })
    }
}

/// A child's three pipes, each served by a thread so that none can block another.
struct Pipes {
    chunks: Receiver<Chunk>,
    received: u64,
}

impl Pipes {
    fn open(child: &mut Child, input: Option<String>) -> Self {
        if let (Some(mut stdin), Some(input)) = (child.stdin.take(), input) {
            // A child may exit without reading its input.
            thread::spawn(move || stdin.write_all(input.as_bytes()).ok());
        }
        let (sender, chunks) = mpsc::sync_channel(16);
        forward(child.stdout.take(), Stream::Stdout, sender.clone());
        forward(child.stderr.take(), Stream::Stderr, sender);
        Self { chunks, received: 0 }
    }

    /// Passes on at most one chunk. Returns the time spent waiting, or nothing once all is read.
    fn pass_on(&mut self, patience: Duration, listen: Listener) -> Option<Duration> {
        let asked = Instant::now();
        let next = self.chunks.recv_timeout(patience);
        let waited = asked.elapsed();
        match next {
            Ok((stream, bytes)) => {
                self.received += bytes.len() as u64;
                listen(stream, &bytes);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return None,
        }
        Some(waited)
    }

    fn drain(&mut self, listen: Listener) {
        let mut patience = LINGER;
        while !patience.is_zero()
            && !self.is_over_limit()
            && let Some(waited) = self.pass_on(patience, listen)
        {
            patience = patience.saturating_sub(waited);
        }
    }

    fn is_over_limit(&self) -> bool {
        self.received > OUTPUT_LIMIT
    }
}

fn forward(pipe: Option<impl Read + Send + 'static>, stream: Stream, sender: SyncSender<Chunk>) {
    let Some(mut pipe) = pipe else { return };
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match pipe.read(&mut buffer) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Ok(n @ 1..) if sender.send((stream, buffer[..n].to_vec())).is_ok() => {}
                _ => break,
            }
        }
    });
}

impl Ending {
    pub(crate) fn succeeded(&self) -> bool {
        self.code == 0 && self.stop.is_none()
    }
}

/// Completes a sentence that begins with the agent's name.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.stop {
            Some(Stop::Timeout(limit)) => write!(f, "timed out after {} s", limit.as_secs_f64()),
            Some(Stop::Interrupt) => write!(f, "was interrupted"),
            Some(Stop::TooMuchOutput) => {
                write!(f, "printed more than the limit of {} MB", OUTPUT_LIMIT / MB)
            }
            None if self.code < 0 => write!(f, "was killed by signal {}", -self.code),
            None => write!(f, "exited with code {}", self.code),
        }
    }
}

impl SearchPath {
    pub(crate) fn find(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        let program = Path::new(&program);
        let mut places = std::env::split_paths(&self.0).map(|folder| folder.join(program));
        places.find(|path| group::is_executable(path))
    }
}
