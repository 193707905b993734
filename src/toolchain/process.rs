//! Runs a tool so that neither it nor anything that it starts outlives its time limit, or warplings.
//!
//! The tool joins the process group of a small shell that waits on a pipe from us. When the pipe closes, for
//! whatever reason, the shell kills the group. That covers Ctrl-C and `kill -9` with no signal handler here.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// A line on the pipe means that we are alive, and will clear the scratch folder ourselves.
const WATCHDOG: &str = r#"read -r _ || { trap '' TERM; kill -TERM 0; sleep 0.2; rm -rf "$1"; }; kill -KILL 0"#;
const LOG_BYTES: u64 = 1 << 20;

/// The room that a tool must have to start with. Not every part of nvcc notices a write that fails.
const SCRATCH_BYTES: u64 = 32 << 20;

/// How a tool ended.
pub(super) struct Finished {
    pub status: ExitStatus,
    /// The start of its stdout and stderr.
    pub log: String,
}

/// A command for `program` in which no process may map more than `memory_bytes` or write a larger file.
pub(super) fn capped(program: impl AsRef<OsStr>, memory_bytes: u64) -> Command {
    let (kibibytes, blocks) = (memory_bytes >> 10, memory_bytes >> 9);
    let mut command = Command::new("/bin/sh");
    // Where a lower limit is already in force, `ulimit` fails and that one stays.
    let script = format!(r#"{{ ulimit -c 0; ulimit -v {kibibytes}; ulimit -f {blocks}; }} 2>/dev/null; exec "$@""#);
    command.args(["-c", &script, "sh"]).arg(program);
    command
}

/// Runs `command` with `scratch` for its temporary files. `None` means that it ran out of time.
pub(super) fn run(mut command: Command, scratch: &Path, time: Duration) -> io::Result<Option<Finished>> {
    // A pipe and not a file, so that a tool can still say that the disk is full.
    let (mut output, input) = io::pipe()?;
    command.env("TMPDIR", scratch).stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input);

    let mut watchdog = Command::new("/bin/sh")
        .args(["-c", WATCHDOG, "sh"])
        .arg(scratch)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    let tool = command.process_group(watchdog.id().cast_signed()).spawn();
    // It holds our end of the pipe, which would keep the log from ending.
    drop(command);
    let mut log = Vec::new();
    let status = thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        scope.spawn(move || sender.send(tool.and_then(|mut tool| tool.wait())));
        scope.spawn(|| {
            let _ = output.by_ref().take(LOG_BYTES).read_to_end(&mut log);
            let _ = io::copy(&mut output, &mut io::sink());
        });
        let status = receiver.recv_timeout(time).ok();
        let _ = watchdog.stdin.take().map(|mut pipe| pipe.write_all(b"\n"));
        let _ = watchdog.wait();
        status
    });
    Ok(status.transpose()?.map(|status| Finished { status, log: String::from_utf8_lossy(&log).into_owned() }))
}

/// A folder for one tool's files, by its real path, which is how compilers will name it.
pub(super) fn scratch() -> io::Result<tempfile::TempDir> {
    let parent = std::env::temp_dir();
    let make = || {
        let disk = rustix::fs::statvfs(&parent)?;
        // A file system that gives no size gives no free space either.
        if disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < SCRATCH_BYTES {
            return Err(io::Error::other(format!("its disk has less than {} MiB free", SCRATCH_BYTES >> 20)));
        }
        tempfile::Builder::new().prefix("warplings-").tempdir_in(parent.canonicalize()?)
    };
    make().map_err(|why| io::Error::other(format!("{}: {why}; set TMPDIR to a folder with room", parent.display())))
}

/// The last lines of a log, where tools say why they gave up.
pub(super) fn last_words(log: &str) -> String {
    let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(4)..].join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_out_kills_grandchildren_too() {
        let scratch = scratch().unwrap();
        let fifo = scratch.path().join("fifo");
        assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "sleep 600 >fifo & wait"]).current_dir(scratch.path());
        // The read ends only when the sleeper, which holds the other end, is dead.
        let reader = thread::spawn(move || std::fs::read(fifo).unwrap());
        assert!(run(command, scratch.path(), Duration::from_secs(2)).unwrap().is_none());
        assert_eq!(reader.join().unwrap(), b"");
    }
}
