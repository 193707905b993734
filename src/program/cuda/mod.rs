//! CUDA's runtime on the simulator: memory, modules, streams and errors, as one process sees them.
//!
//! A [`Context`] is given [`Call`]s and reaches the program only through [`Host`] and [`Symbols`]. It knows no pipe
//! and no file. [`queue`] states the order of work, and [`races`] and [`touches`] hold the program to it.

mod arguments;
mod calls;
mod code;
mod crash;
mod diagnose;
mod host;
mod journal;
mod naming;
mod pages;
mod pause;
mod queue;
mod races;
mod schedule;
#[cfg(test)]
mod tests;
mod touches;
mod watch;
mod work;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use calls::{Allocation, Event, Graphs, Kernel, Libraries, Registered, Settings, StreamSettings, Textures, Variable};
use code::{Answer, Code, Failure};
use diagnose::Launched;
pub(super) use host::{Call, DEVICE_ADDRESSES, GRANULE, Holder, Host, Protection, SharedBytes, Stack, Symbols, WORDS};
use naming::Naming;
use queue::Queue;
use rustc_hash::FxHashMap;
use schedule::{Queued, Schedule};
use watch::Watch;

use super::Run;
use crate::analysis::Analysis;
use crate::finding::{Diagnoses, Operation};
use crate::ptx::{Module, Renames};
use crate::sim::{self, Gpu, Limits, MemoryError};

/// Ticks without a call after which queued work runs anyway. The runtime sends four a second.
const PATIENCE: u32 = 4;

/// What becomes of a call.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Reply {
    Return(u64),
    /// It is to be made again, after the program's other threads have had a turn.
    Later,
    /// The program must be ended.
    Stop,
}

pub(super) struct Context {
    host: Rc<dyn Host>,
    symbols: Rc<dyn Symbols>,
    interrupted: Arc<AtomicBool>,

    // The device.
    pub gpu: Gpu,
    limits: Limits,
    settings: Settings,
    /// As `cudaRuntimeGetVersion` gives it.
    version: i32,
    /// The compute capability: 80 for 8.0.
    architecture: Option<u32>,

    // Modules.
    /// By handle, from 1.
    modules: Vec<Renames>,
    /// By host address, as are variables and registered memory.
    kernels: FxHashMap<u64, Kernel>,
    variables: BTreeMap<u64, Variable>,

    // Memory.
    /// By device address.
    allocations: BTreeMap<u64, Allocation>,
    registered: BTreeMap<u64, Registered>,
    /// Where each allocation that is gone was freed.
    freed: FxHashMap<u64, Stack>,
    textures: Textures,
    watch: Watch,

    // Streams.
    streams: FxHashMap<u64, StreamSettings>,
    events: FxHashMap<u64, Event>,
    handles_made: u64,
    streams_made: u32,
    /// Whether work has been queued anywhere but in the default stream, or may be.
    has_several_streams: bool,
    queue: Queue<Queued>,
    schedule: Schedule,
    /// The simulated time, in nanoseconds.
    clock: u64,
    idle_ticks: u32,

    graphs: Graphs,
    libraries: Libraries,

    // Errors.
    /// The error of a failed kernel, which every later use of the device returns.
    sticky: Option<Code>,
    /// By host thread.
    last_errors: FxHashMap<u64, Code>,

    // What has been found.
    pub analysis: Analysis,
    found: Diagnoses,
    launches: Vec<Launched>,
    naming: Naming,
    /// Only in a run that is traced.
    notes: Option<journal::Notes>,
    /// The signal that struck the program, and where it was.
    pub crash: Option<(i32, Stack)>,
}

impl Context {
    pub fn new(host: Rc<dyn Host>, symbols: Rc<dyn Symbols>, version: i32, run: &Run) -> Result<Self, MemoryError> {
        Ok(Self {
            host,
            symbols,
            interrupted: Arc::clone(&run.interrupted),
            modules: Vec::new(),
            gpu: Gpu::new(Arc::new(sim::Program::new(Module::default())), run.seed, run.limits)?,
            limits: run.limits,
            settings: Settings::default(),
            version,
            architecture: None,
            kernels: FxHashMap::default(),
            variables: BTreeMap::new(),
            allocations: BTreeMap::new(),
            registered: BTreeMap::new(),
            freed: FxHashMap::default(),
            textures: Textures::default(),
            watch: Watch::default(),
            streams: FxHashMap::default(),
            events: FxHashMap::default(),
            handles_made: 0,
            streams_made: 0,
            has_several_streams: false,
            queue: Queue::new(),
            schedule: Schedule::default(),
            clock: 0,
            idle_ticks: 0,
            graphs: Graphs::default(),
            libraries: Libraries::default(),
            sticky: None,
            last_errors: FxHashMap::default(),
            analysis: Analysis::new(run.recording.clone()),
            found: Diagnoses::default(),
            launches: Vec::new(),
            naming: Naming::default(),
            notes: run.recording.trace.as_ref().map(|_| journal::Notes::default()),
            crash: None,
        })
    }

    pub fn serve(&mut self, call: &Call) -> Reply {
        let [address, bytes, written] = call.args();
        let answer = match call.name.as_str() {
            _ if self.interrupted.load(Ordering::Relaxed) => Err(Failure::Stop),
            "tick" => self.tick().map(|()| 0),
            "fault" => self.fault(call).map(u64::from),
            "expose" => {
                let operation = if written == 0 { Operation::Read } else { Operation::Write };
                self.touch(call, address..address.saturating_add(bytes).min(u64::MAX / 2), operation).map(|()| 0)
            }
            "stepped" => {
                self.watch.pages.close_after(&*self.host, call.thread);
                Ok(0)
            }
            _ => {
                self.idle_ticks = 0;
                self.find_names(call);
                self.note_call(call);
                let answer = calls::dispatch(self, call);
                self.note_return();
                answer
            }
        };
        self.protect_pages();
        answer.map_or_else(|failure| self.fail(call, failure), Reply::Return)
    }

    fn tick(&mut self) -> Answer {
        self.idle_ticks += 1;
        if self.idle_ticks > PATIENCE || self.is_paused() { self.run_unasked() } else { Ok(()) }
    }

    /// Looks at what a program that has ended left behind.
    pub fn finish(&mut self) {
        let exited = self.crash.is_none();
        self.run_abandoned(exited);
        if exited && self.sticky.is_none() {
            self.blame_leaks();
        }
    }

    /// Records a failure, and says what becomes of the call.
    fn fail(&mut self, call: &Call, failure: Failure) -> Reply {
        let code = match failure {
            Failure::Stop => return Reply::Stop,
            Failure::Later => return Reply::Later,
            Failure::Quiet(code) => code,
            Failure::Reported(code, mut finding) => {
                if !finding.message.starts_with("the launch of") {
                    finding.message = format!("`{}` {}", call.name, finding.message);
                }
                let label = format!("fails with {} (\"{}\")", code.name(), code.description());
                self.report(*finding, &call.stack, &label);
                code
            }
        };
        if code != Code::NOT_READY {
            self.last_errors.insert(call.thread, code);
        }
        Reply::Return(code.0.into())
    }
}
