//! Watches a confined process for the limits that Linux does not keep for us.
//!
//! It counts CPU time, and the time for which nothing even wants the CPU. Neither grows when the machine is busy.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{fs, io};

use super::{CPU_SECONDS, FILE_BYTES, Guard, MEMORY_BYTES};

pub(super) const INTERVAL: Duration = Duration::from_millis(20);
const IDLE_SECONDS: u32 = 3;
const SERVER_CPU_SECONDS: u64 = 30;
const MOST_THREADS: usize = 256;
const MOST_FILES: usize = 256;

/// `/proc` gives times in hundredths of a second.
const TICKS_A_SECOND: u64 = 100;

pub(super) struct Watchdog<'a> {
    guard: &'a Guard,
    folder: &'a Path,
    /// The folder in `/proc` of the thread that serves the process, and that thread's CPU time at the start.
    server: (PathBuf, u64),
    idle: Duration,
}

impl<'a> Watchdog<'a> {
    /// Call it on the thread that serves the process.
    pub fn new(guard: &'a Guard, folder: &'a Path) -> io::Result<Self> {
        let thread = fs::canonicalize("/proc/thread-self")?;
        let (_, spent) = state(&thread);
        Ok(Self { guard, folder, server: (thread, spent), idle: Duration::ZERO })
    }

    /// The limit that the process has passed, in words that go on from "the program". Call it once an [`INTERVAL`].
    pub fn look(&mut self) -> Option<String> {
        let process = PathBuf::from(format!("/proc/{}", self.guard.id));
        let (threads, (serving, served)) = (entries(&process.join("task")), state(&self.server.0));
        if self.guard.waiting.load(Relaxed) && !serving && !threads.iter().any(|thread| state(thread).0) {
            self.idle += INTERVAL;
        }
        let bytes =
            |files: &[PathBuf]| files.iter().flat_map(fs::metadata).map(|file| 512 * file.blocks()).sum::<u64>();
        let files = entries(self.folder);
        Some(match () {
            _ if state(&process).1 > CPU_SECONDS * TICKS_A_SECOND => {
                format!("used more than {CPU_SECONDS} s of CPU time")
            }
            _ if served.saturating_sub(self.server.1) > SERVER_CPU_SECONDS * TICKS_A_SECOND => {
                format!("kept the simulator busy for more than {SERVER_CPU_SECONDS} s")
            }
            _ if self.idle.as_secs() >= IDLE_SECONDS.into() => {
                format!("slept or waited for more than {IDLE_SECONDS} s")
            }
            _ if threads.len() > MOST_THREADS => format!("started more than {MOST_THREADS} threads"),
            _ if files.len() > MOST_FILES || bytes(&files) > 4 * FILE_BYTES => "wrote too many files".into(),
            _ if bytes(&entries(&process.join("fd"))) > MEMORY_BYTES => "used too much memory".into(),
            _ => return None,
        })
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// Whether a process or a thread wants the CPU or the disk, and the CPU time that it has had.
fn state(folder: &Path) -> (bool, u64) {
    let text = fs::read(folder.join("stat")).unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let fields: Vec<_> = text.rsplit(") ").next().unwrap_or_default().split(' ').collect();
    (["R", "D"].contains(&fields[0]), fields.iter().skip(11).take(2).flat_map(|time| time.parse::<u64>()).sum())
}
