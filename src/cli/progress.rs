//! Shows on a terminal that work is going on, once it has taken a second.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);
const CLEAR_LINE: &str = "\r\x1b[K";

struct State {
    /// Bytes of the log that are read, and that there are.
    read: (u64, u64),
    is_shown: bool,
    is_over: bool,
}

static STATE: Mutex<State> = Mutex::new(State { read: (0, 0), is_shown: false, is_over: false });

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the clock.
pub(super) fn start() {
    let started = Instant::now();
    let show = move || {
        std::thread::sleep(PATIENCE);
        while draw(started.elapsed()) {
            std::thread::sleep(TICK);
        }
    };
    if io::stderr().is_terminal() {
        // Without the thread there is no progress line, and no other harm.
        let _ = std::thread::Builder::new().spawn(show);
    }
}

/// False once there is nothing more to show.
fn draw(elapsed: Duration) -> bool {
    let mut state = state();
    let line = match state.read {
        _ if state.is_over => return false,
        (done, total) if done < total => {
            format!("Reading the log: {} of {} MB", done >> 20, total >> 20)
        }
        _ => format!("Working: {} s", elapsed.as_secs()),
    };
    state.is_shown = true;
    write!(io::stderr(), "{CLEAR_LINE}{line}").is_ok()
}

pub(super) fn note_read(done: u64, total: u64) {
    state().read = (done, total);
}

/// Takes the line away before other output; for good if that output is the result.
pub(super) fn make_way(for_good: bool) {
    let mut state = state();
    state.is_over |= for_good;
    if std::mem::take(&mut state.is_shown) {
        let _ = io::stderr().write_all(CLEAR_LINE.as_bytes());
    }
}
