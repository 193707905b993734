//! What warplings and its GPU child say to each other: lines of JSON, each followed by the raw bytes that it announces.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Mode, Workload};

/// What the child says first, once it has found a GPU.
#[derive(Serialize, Deserialize)]
pub(super) struct Hello {
    pub card: String,
    pub cuda: String,
}

/// A workload. The contents of each buffer that is `filled` follow.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub ptx: String,
    pub workload: Workload,
    pub filled: Vec<bool>,
    pub mode: Mode,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    /// The driver has compiled the PTX and the buffers are filled, so the runs begin.
    Loaded,
    /// One run ended. The bytes of the workload's results follow.
    Results,
    /// One run ended with the results of the run before.
    SameResults,
    Finished(Vec<f32>),
    /// The kernel is at fault.
    Faulted(String),
    /// The machine is.
    Unavailable(String),
}

pub(super) struct Channel(BufReader<UnixStream>);

impl Channel {
    pub fn new(socket: UnixStream) -> Self {
        Self(BufReader::new(socket))
    }

    /// Sets how long a reply may take from now on.
    pub fn wait_at_most(&self, time: Duration) -> io::Result<()> {
        self.0.get_ref().set_read_timeout(Some(time))
    }

    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.send_bytes((serde_json::to_string(message)? + "\n").as_bytes())
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.get_mut().write_all(bytes)
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    pub fn receive_bytes(&mut self, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; count as usize];
        self.0.read_exact(&mut bytes).map(|()| bytes)
    }
}
