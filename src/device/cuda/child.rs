//! The parent's hold on the process that uses the GPU: it starts it, waits for it only so long, and always ends it.

use std::io::ErrorKind;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{self, Command, Stdio};
use std::time::Duration;

use super::protocol::{Channel, Hello, Reply, Request};
use super::{Ending, Error, Task};

/// How long the child may take to start, and to load a workload.
const LOADING: Duration = Duration::from_secs(120);

/// Ends its process when it is dropped.
pub(super) struct Child {
    channel: Channel,
    process: process::Child,
}

impl Child {
    pub fn start(mut command: Command) -> Result<(Self, Hello), Error> {
        // The messages go through a socket in place of stdin, since a kernel's printf writes to stdout.
        let (ours, theirs) = UnixStream::pair()?;
        let process = command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        // Our copy of the child's end would hide the child's death.
        drop(command);
        let mut child = Self { channel: Channel::new(ours), process };
        child.channel.wait_at_most(LOADING)?;
        let hello = child.channel.receive::<Result<Hello, String>>()?.map_err(Error::Unavailable)?;
        Ok((child, hello))
    }

    pub fn run(&mut self, task: &Task<'_>, on_results: &mut dyn FnMut(&[Vec<u8>])) -> Result<Ending, Error> {
        let (&Task { ptx, workload, contents, mode, time }, channel) = (task, &mut self.channel);
        let filled = contents.iter().map(Option::is_some).collect();
        channel.wait_at_most(LOADING)?;
        channel.send(&Request { ptx: ptx.into(), workload: workload.clone(), filled, mode })?;
        contents.iter().flatten().try_for_each(|bytes| channel.send_bytes(bytes))?;
        let (mut results, mut running) = (Vec::new(), false);
        loop {
            match channel.receive() {
                Ok(Reply::Loaded) => {
                    running = true;
                    channel.wait_at_most(time)?;
                }
                Ok(Reply::Results) => {
                    let receive = |&buffer: &usize| channel.receive_bytes(workload.buffers[buffer].bytes);
                    results = workload.results.iter().map(receive).collect::<Result<_, _>>()?;
                    on_results(&results);
                }
                Ok(Reply::SameResults) => on_results(&results),
                Ok(Reply::Finished(times)) => return Ok(Ending::Finished(times)),
                Ok(Reply::Faulted(why)) => return Ok(Ending::Faulted(why)),
                Ok(Reply::Unavailable(why)) => return Err(Error::Unavailable(why)),
                Err(error) if running && matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    return Ok(Ending::Faulted(format!("it did not finish in {} s", time.as_secs())));
                }
                Err(error) => return Err(error.into()),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::super::Mode;
    use super::*;
    use crate::device::Workload;

    /// Gives an empty workload to a shell that greets us as the worker does, reads the request, and then runs `script`.
    fn serve(script: &str) -> (Child, Result<Ending, Error>) {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!(r#"echo '{{"Ok":{{"card":"","cuda":""}}}}' >&0; read -r _; {script}"#)]);
        let (mut child, workload) = (Child::start(shell).unwrap().0, Workload::default());
        let task =
            Task { ptx: "", workload: &workload, contents: &[], mode: Mode::Repeat(1), time: Duration::from_secs(1) };
        let ending = child.run(&task, &mut |_| ());
        (child, ending)
    }

    #[test]
    fn a_hung_run_is_the_kernels_fault_and_its_process_is_ended() {
        let (child, ending) = serve(r#"echo '"Loaded"' >&0; exec sleep 600"#);
        assert_eq!(ending.unwrap(), Ending::Faulted("it did not finish in 1 s".into()));
        let mut probe = Command::new("/bin/sh");
        probe.args(["-c", &format!("kill -0 {} 2>/dev/null", child.process.id())]);
        assert!(probe.status().unwrap().success());
        drop(child);
        assert!(!probe.status().unwrap().success());
    }

    #[test]
    fn a_child_that_dies_gives_no_verdict() {
        assert!(matches!(serve("exit 1").1, Err(Error::Unavailable(_))));
    }
}
