//! CUDA's runtime on the simulator: memory, modules, streams and errors, as one process sees them.
//!
//! A [`Context`] is given [`Call`]s and reaches the program only through [`Host`]. It knows no pipe, no symbol table
//! and no source file: what it reports points at stacks, which its owner turns into lines.

mod arguments;
mod calls;
mod code;
mod host;
mod queue;
mod watch;
mod work;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use calls::{Allocation, Event, Kernel, Registered, Settings, StreamSettings, Variable};
use code::{Code, Failure};
pub(super) use host::{Call, DEVICE_ADDRESSES, GRANULE, Host, SharedBytes, Stack, WORDS};
use queue::{Queue, Ticket};
use rustc_hash::{FxHashMap, FxHashSet};
use watch::Watch;
use work::Queued;

use super::Run;
use crate::analysis::Analysis;
use crate::finding::{Finding, Kind};
use crate::ptx::{Module, Renames};
use crate::sim::{self, Address, Gpu, Label, Limits, MemoryError};

/// Ticks without a call after which queued work runs anyway. The runtime sends four a second.
const PATIENCE: u32 = 4;

/// A finding about host code, and the calls or accesses that it points at, each with its label.
pub(super) struct Report {
    pub finding: Finding,
    pub sites: Vec<(Stack, String)>,
}

/// A kernel that has run.
pub(super) struct Launched {
    pub stack: Stack,
    /// Whether it trapped for want of a cooperative launch.
    pub lacks_grid_barrier: bool,
}

pub(super) struct Context {
    host: Rc<dyn Host>,
    interrupted: Arc<AtomicBool>,

    // The device.
    gpu: Gpu,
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
    watch: Watch,

    // Streams.
    streams: FxHashMap<u64, StreamSettings>,
    events: FxHashMap<u64, Event>,
    handles_made: u64,
    queue: Queue<Queued>,
    /// Pending work that a query has called unfinished.
    queried: FxHashSet<Ticket>,
    /// The simulated time, in nanoseconds.
    clock: u64,
    idle_ticks: u32,

    // Errors.
    /// The error of a failed kernel, which every later use of the device returns.
    sticky: Option<Code>,
    /// By host thread.
    last_errors: FxHashMap<u64, Code>,

    // For the owner.
    pub analysis: Analysis,
    pub reports: Vec<Report>,
    pub launches: Vec<Launched>,
    /// New allocations, to be given a [`name`](Self::name).
    pub unnamed: Vec<u64>,
    /// The signal that struck the program, and where it was.
    pub crash: Option<(i32, Stack)>,
}

impl Context {
    pub fn new(host: Rc<dyn Host>, version: i32, run: &Run) -> Result<Self, MemoryError> {
        Ok(Self {
            host,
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
            watch: Watch::default(),
            streams: FxHashMap::default(),
            events: FxHashMap::default(),
            handles_made: 0,
            queue: Queue::new(),
            queried: FxHashSet::default(),
            clock: 0,
            idle_ticks: 0,
            sticky: None,
            last_errors: FxHashMap::default(),
            analysis: Analysis::new(run.recording.clone()),
            reports: Vec::new(),
            launches: Vec::new(),
            unnamed: Vec::new(),
            crash: None,
        })
    }

    /// Serves a call, and gives the word that it returns. `None` means that the program must be ended.
    pub fn serve(&mut self, call: &Call) -> Option<u64> {
        self.idle_ticks = if call.name == "tick" { self.idle_ticks + 1 } else { 0 };
        let answer = match call.name.as_str() {
            _ if self.interrupted.load(Ordering::Relaxed) => Err(Failure::Stop),
            "tick" if self.idle_ticks > PATIENCE => self.run_unasked().map(|()| 0),
            "tick" => Ok(0),
            "fault" => Ok(self.fault(call).into()),
            "expose" => {
                self.stop_watching();
                Ok(0)
            }
            _ => calls::dispatch(self, call),
        };
        answer.map_or_else(|failure| self.fail(call, failure), Some)
    }

    /// Runs what the program left queued, for the sake of what is wrong with it.
    pub fn finish(&mut self, exited: bool) {
        self.run_abandoned(exited);
    }

    /// Says what findings are to call the allocation that starts at an address.
    pub fn name(&mut self, start: u64, label: Label) {
        if let Some(allocation) = self.allocations.get_mut(&start) {
            allocation.label = label.clone();
        }
        self.gpu.memory.relabel(Address(start), label);
    }

    /// Records a failure, and gives what the call returns, unless the program must end.
    fn fail(&mut self, call: &Call, failure: Failure) -> Option<u64> {
        let code = match failure {
            Failure::Stop => return None,
            Failure::Quiet(code) => code,
            Failure::Reported(code, mut finding) => {
                if !call.name.contains("Launch") || call.name == "cudaLaunchHostFunc" {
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
        Some(code.0.into())
    }

    /// Keeps a finding about host code, pointing at the line that `stack` is on.
    fn report(&mut self, finding: Finding, stack: &Stack, label: &str) {
        self.reports.push(Report { finding, sites: vec![(stack.clone(), label.into())] });
    }

    /// Ends the program with no verdict.
    fn refuse(&mut self, call: &Call, message: String, help: &str) -> Failure {
        self.report(Finding::error(Kind::Unsupported, message).help(help), &call.stack, "");
        Failure::Stop
    }
}
