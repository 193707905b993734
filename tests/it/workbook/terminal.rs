//! A pseudo-terminal with a command running in it, as a learner's would.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

use crate::common::after;

/// Only so that a failure ends: no test depends on how long anything takes.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Terminal {
    master: File,
    /// Kept open, so that the terminal's settings outlive the command.
    slave: File,
    pub child: Child,
    pub modes_before: LocalModes,
    unread: Vec<u8>,
}

impl Terminal {
    pub fn start(command: &Command) -> Self {
        // It becomes the command's controlling terminal, so that Ctrl-C reaches it.
        let mut command = after("set -- setsid --ctty \"$@\"; export NO_COLOR=1 TERM=xterm", command);
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = File::from(openpt(flags).unwrap());
        unlockpt(&master).unwrap();
        let slave = File::from(ioctl_tiocgptpeer(&master, flags).unwrap());
        let (modes_before, end) = (tcgetattr(&slave).unwrap().local_modes, || slave.try_clone().unwrap());
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        Self { master, slave, child, modes_before, unread: Vec::new() }
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        tcsetwinsize(&self.master, Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    }

    pub fn press(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    /// Reads on until `text` appears, and gives what came up to its end.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        loop {
            if let Some(at) = self.unread.windows(text.len()).position(|window| window == text.as_bytes()) {
                return String::from_utf8_lossy(self.unread.drain(..at + text.len()).as_slice()).into_owned();
            }
            let patience = Timespec::try_from(PATIENCE).unwrap();
            let ready = poll(&mut [PollFd::new(&self.master, PollFlags::IN)], Some(&patience)).unwrap();
            assert!(ready > 0, "no `{text}` after:\n{}", String::from_utf8_lossy(&self.unread));
            let mut bytes = [0; 4096];
            let count = self.master.read(&mut bytes).unwrap();
            self.unread.extend(&bytes[..count]);
        }
    }

    pub fn modes(&self) -> LocalModes {
        tcgetattr(&self.slave).unwrap().local_modes
    }

    /// Waits for the command to end, which must leave the terminal as it found it.
    #[track_caller]
    pub fn end(mut self) -> ExitStatus {
        let status = self.child.wait().unwrap();
        assert_eq!(self.modes(), self.modes_before);
        status
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
