//! Runs clang so that an interrupt leaves no partial output.
//!
//! clang removes its output when a step fails, but not when it is itself interrupted, and linkers write in place. A
//! build system would take what is left for a finished file.

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::{fs, io};

static CHILD: AtomicI32 = AtomicI32::new(0);
static CAUGHT: AtomicI32 = AtomicI32::new(0);

extern "C" fn pass_on(signal: c_int) {
    CAUGHT.store(signal, SeqCst);
    if let child @ 1.. = CHILD.load(SeqCst) {
        // SAFETY: the call is allowed in a handler, and takes only numbers.
        unsafe { libc::kill(child, signal) };
    }
}

/// How a command ended.
pub enum End {
    Code(u8),
    Signal(c_int),
}

/// If a signal ends the command, this removes `output`, unless the command had not touched it.
pub fn run(command: &mut Command, output: Option<&Path>) -> io::Result<End> {
    let state = || {
        let file = output?.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        Some((file.ino(), file.len(), file.modified().ok()?))
    };
    let before = state();
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        // SAFETY: the handler does only what a handler may. A signal that the caller ignores, as nohup does, stays so.
        unsafe {
            if libc::signal(signal, libc::SIG_IGN) != libc::SIG_IGN {
                libc::signal(signal, pass_on as *const () as libc::sighandler_t);
            }
        }
    }
    let mut child = command.spawn()?;
    CHILD.store(child.id().cast_signed(), SeqCst);
    if let early @ 1.. = CAUGHT.load(SeqCst) {
        pass_on(early);
    }
    let status = child.wait();
    CHILD.store(0, SeqCst);
    let status = status?;
    let Some(signal) = Some(CAUGHT.load(SeqCst)).filter(|&caught| caught != 0).or(status.signal()) else {
        return Ok(End::Code(status.code().and_then(|code| code.try_into().ok()).unwrap_or(1)));
    };
    if let Some(output) = output.filter(|_| state().is_some_and(|after| Some(after) != before)) {
        fs::remove_file(output)?;
    }
    Ok(End::Signal(signal))
}

impl End {
    /// Ends this process in the same way. Shells and `make` stop only for a child that died of the interrupt.
    pub fn repeat(self) -> ExitCode {
        match self {
            Self::Code(code) => code.into(),
            Self::Signal(signal) => {
                if CAUGHT.load(SeqCst) == signal {
                    // SAFETY: both calls take only numbers.
                    unsafe {
                        libc::signal(signal, libc::SIG_DFL);
                        libc::raise(signal);
                    }
                }
                // A reader such as `head` has only had enough.
                if signal != libc::SIGPIPE {
                    eprintln!("hipcc: error: clang ended due to signal {signal}");
                }
                ExitCode::FAILURE
            }
        }
    }
}
