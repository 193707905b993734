//! The child process: runs the workloads that it is sent on the GPU, and ends when its parent does.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use cust::error::{CudaError, CudaResult};
use cust::event::{Event, EventFlags};

use super::Mode;
use super::driver::{self, Driver, explain};
use super::protocol::{Channel, Reply, Request};
use crate::device::{Buffer, Device, Workload};

/// What unwritten memory is filled with before each run, so that no run passes on what the last one left.
const GARBAGE: u8 = 0xa5;

/// About how long warming up takes, and the most that timing should.
const WARM_UP: Duration = Duration::from_millis(100);
const TIMING: Duration = Duration::from_secs(1);

/// After this long, a sample has enough runs.
const SAMPLING: Duration = Duration::from_secs(3);

type Contents = Vec<Option<Vec<u8>>>;

/// Serves the socket that is this process's stdin.
pub(crate) fn serve() -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (mut incoming, mut outgoing) = (Channel::new(socket.try_clone()?), Channel::new(socket));
    let (sender, requests) = mpsc::channel();
    // A thread of its own, so that the parent's end is noticed even while a kernel hangs.
    std::thread::spawn(move || {
        while receive(&mut incoming).is_ok_and(|request| sender.send(request).is_ok()) {}
        std::process::exit(0);
    });
    let started = driver::start();
    outgoing.send(&started.as_ref().map(|(_, hello)| hello).map_err(|&why| explain(why)))?;
    for (request, contents) in requests {
        let reply = match Loaded::new(&request, &contents) {
            Ok(mut loaded) => {
                outgoing.send(&Reply::Loaded)?;
                loaded.obey(request.mode, &mut outgoing).unwrap_or_else(|why| Reply::Faulted(explain(why)))
            }
            Err(why) => Reply::Unavailable(format!("loading the kernels and their buffers failed ({})", explain(why))),
        };
        outgoing.send(&reply)?;
    }
    Ok(())
}

fn receive(channel: &mut Channel) -> io::Result<(Request, Contents)> {
    let request: Request = channel.receive()?;
    let buffers = request.workload.buffers.iter().zip(&request.filled);
    let contents = buffers.map(|(buffer, filled)| filled.then(|| channel.receive_bytes(buffer.bytes)).transpose());
    let contents = contents.collect::<Result<_, _>>()?;
    Ok((request, contents))
}

/// How a buffer gets back to its state before the first run.
enum Reset {
    Keep,
    Garbage,
    CopyFrom(u64),
}

/// A workload whose buffers are on the GPU.
struct Loaded<'a> {
    driver: Driver,
    workload: &'a Workload,
    addresses: Vec<u64>,
    resets: Vec<Reset>,
}

impl<'a> Loaded<'a> {
    fn new(request: &'a Request, contents: &Contents) -> CudaResult<Self> {
        let (mut driver, workload) = (Driver::load(&request.ptx)?, &request.workload);
        let addresses = workload.upload(&mut driver, &contents.iter().map(Option::as_deref).collect::<Vec<_>>())?;
        let reset = |(buffer, contents): (&Buffer, &Option<Vec<u8>>)| match contents {
            None => Ok(Reset::Garbage),
            Some(_) if buffer.read_only => Ok(Reset::Keep),
            Some(bytes) => driver.allocate(buffer).and_then(|at| driver.write(at, bytes).map(|()| Reset::CopyFrom(at))),
        };
        let resets = workload.buffers.iter().zip(contents).map(reset).collect::<CudaResult<_>>()?;
        Ok(Self { driver, workload, addresses, resets })
    }

    fn obey(&mut self, mode: Mode, channel: &mut Channel) -> CudaResult<Reply> {
        let runs = if let Mode::Repeat(runs) | Mode::Sample(runs) = mode { runs } else { 1 };
        let (began, mut last, mut last_ms) = (Instant::now(), None, 0.0);
        for _ in 0..runs {
            self.driver.reset_variables()?;
            let (start, stop) = self.queue()?;
            let results = self.workload.download(&mut self.driver, &self.addresses)?;
            last_ms = stop.elapsed_time_f32(&start)?;
            let sent = if last.as_ref() == Some(&results) {
                channel.send(&Reply::SameResults)
            } else {
                channel
                    .send(&Reply::Results)
                    .and_then(|()| results.iter().try_for_each(|bytes| channel.send_bytes(bytes)))
            };
            sent.map_err(|_| CudaError::OperatingSystemError)?;
            last = Some(results);
            if matches!(mode, Mode::Sample(_)) && began.elapsed() > SAMPLING {
                break;
            }
        }
        Ok(Reply::Finished(match mode {
            Mode::Repeat(_) | Mode::Sample(_) => Vec::new(),
            // A run this long has warmed itself up, and more of them would only try the user's patience.
            Mode::Time(_) if last_ms > TIMING.as_millis() as f32 => vec![last_ms],
            Mode::Time(most) => self.time(most)?,
        }))
    }

    fn time(&mut self, most: u32) -> CudaResult<Vec<f32>> {
        let (began, mut warm_runs) = (Instant::now(), 0);
        while began.elapsed() < WARM_UP {
            self.queue()?.1.synchronize()?;
            warm_runs += 1;
        }
        let affordable = (TIMING.as_secs_f64() / began.elapsed().as_secs_f64() * f64::from(warm_runs)) as u32;
        // All are queued before any is awaited, behind one that does not count, so the GPU never waits for the host.
        let runs = (0..=most.min(affordable.max(3))).map(|_| self.queue()).collect::<CudaResult<Vec<_>>>()?;
        self.driver.stream.synchronize()?;
        runs[1..].iter().map(|(start, stop)| stop.elapsed_time_f32(start)).collect()
    }

    /// Queues one run from the first state, and gives the events on either side of its steps.
    fn queue(&mut self) -> CudaResult<(Event, Event)> {
        for ((buffer, &address), reset) in self.workload.buffers.iter().zip(&self.addresses).zip(&self.resets) {
            match *reset {
                Reset::Keep => {}
                Reset::Garbage => self.driver.fill(address, GARBAGE, buffer.bytes)?,
                Reset::CopyFrom(first) => self.driver.copy(address, first, buffer.bytes)?,
            }
        }
        let (start, stop) = (Event::new(EventFlags::DEFAULT)?, Event::new(EventFlags::DEFAULT)?);
        start.record(&self.driver.stream)?;
        self.workload.execute(&mut self.driver, &self.addresses)?;
        stop.record(&self.driver.stream)?;
        Ok((start, stop))
    }
}
