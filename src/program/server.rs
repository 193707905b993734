//! One run's state, and the loop that answers the program's calls.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{self, Allocation, Event, Kernel, Registered, Settings, StreamSettings, Variable};
use super::code::{Answer, Code, Failure};
use super::host::{Call, DEVICE_ADDRESSES, Host, Order, Stack};
use super::lines::Lines;
use super::naming::Namer;
use super::queue::{Queue, Ticket};
use super::watch::Watch;
use super::work::Queued;
use super::{Ending, Error, Outcome, Program, Run};
use crate::analysis::Analysis;
use crate::finding::{self, Finding, Kind, Location, Severity};
use crate::sim::{Address, Gpu, Limits};

/// Ticks without a call after which queued work runs anyway. The runtime sends four a second.
const PATIENCE: u32 = 4;

pub(super) struct Server<'a> {
    pub program: &'a Program,
    pub host: Host,
    pub gpu: Gpu,
    pub limits: Limits,
    pub analysis: Analysis,
    pub lines: Lines<'a>,
    pub namer: Namer,
    pub watch: Watch,
    pub queue: Queue<Queued>,

    /// By device address.
    pub allocations: BTreeMap<u64, Allocation>,
    /// By host address, as are kernels and variables.
    pub registered: BTreeMap<u64, Registered>,
    pub kernels: FxHashMap<u64, Kernel>,
    pub variables: BTreeMap<u64, Variable>,
    pub streams: FxHashMap<u64, StreamSettings>,
    pub events: FxHashMap<u64, Event>,
    pub handles_made: u64,
    pub settings: Settings,
    /// Pending work that a query has called unfinished.
    pub queried: FxHashSet<Ticket>,

    /// The simulated time, in nanoseconds.
    pub clock: u64,
    /// Where each launch so far was made.
    pub launches: Vec<Stack>,
    /// The error of a failed kernel, which every later use of the device returns.
    pub sticky: Option<Code>,
    /// By host thread.
    pub last_errors: FxHashMap<u64, Code>,
    /// Where the program was when a signal struck.
    pub crash_site: Vec<Location>,
    findings: Vec<Finding>,
    interrupted: Arc<AtomicBool>,
}

impl<'a> Server<'a> {
    pub fn new(program: &'a Program, host: Host, gpu: Gpu, run: &Run) -> Self {
        Self {
            program,
            host,
            gpu,
            limits: run.limits,
            analysis: Analysis::new(run.recording.clone()),
            lines: Lines::new(program),
            namer: Namer::default(),
            watch: Watch::default(),
            queue: Queue::new(),
            allocations: BTreeMap::new(),
            registered: BTreeMap::new(),
            kernels: FxHashMap::default(),
            variables: BTreeMap::new(),
            streams: FxHashMap::default(),
            events: FxHashMap::default(),
            handles_made: 0,
            settings: Settings::default(),
            queried: FxHashSet::default(),
            clock: 0,
            launches: Vec::new(),
            sticky: None,
            last_errors: FxHashMap::default(),
            crash_site: Vec::new(),
            findings: Vec::new(),
            interrupted: Arc::clone(&run.interrupted),
        }
    }

    /// Answers calls until the program ends, or has to be ended.
    pub fn serve(mut self) -> Result<Outcome, Error> {
        let (mut idle_ticks, mut stopped) = (0, false);
        while let Some(call) = self.host.next_call() {
            idle_ticks = if call.name == "tick" { idle_ticks + 1 } else { 0 };
            let answer = match call.name.as_str() {
                _ if self.is_interrupted() => Err(Failure::Stop),
                "tick" if idle_ticks > PATIENCE => self.run_unasked().map(|()| 0),
                "tick" => Ok(0),
                "fault" => Ok(self.fault(&call).into()),
                "expose" => {
                    self.stop_watching();
                    Ok(0)
                }
                _ => calls::dispatch(&mut self, &call),
            };
            match answer.or_else(|failure| self.fail(&call, failure).ok_or(())) {
                Ok(value) => self.host.answer(value),
                Err(()) => {
                    self.host.order(Order::Quit, [0; 4]);
                    stopped = true;
                    break;
                }
            }
        }
        let status = self.host.wait().map_err(Error::Process)?;
        let ending = match status.signal() {
            _ if stopped || self.is_interrupted() => Ending::Stopped,
            Some(signal) => Ending::Crashed { signal, places: std::mem::take(&mut self.crash_site) },
            None => Ending::Exited(status.code().unwrap_or(1)),
        };
        if !stopped {
            self.run_abandoned(matches!(ending, Ending::Exited(_)));
        }
        let (profile, trace) = (self.analysis.profile(), self.analysis.trace().cloned());
        Ok(Outcome { ending, findings: self.all_findings(), profile, trace })
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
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
    pub fn report(&mut self, mut finding: Finding, stack: &[u64], label: &str) {
        finding.locations.splice(0..0, self.lines.places(stack, label));
        match self.findings.iter_mut().find(|known| known.same_fault(&finding) && known.severity == finding.severity) {
            Some(known) => known.count += 1,
            None => self.findings.push(finding),
        }
    }

    /// Ends the program with no verdict.
    pub fn refuse(&mut self, call: &Call, message: String, help: &str) -> Failure {
        self.report(Finding::error(Kind::Unsupported, message).help(help), &call.stack, "");
        Failure::Stop
    }

    fn all_findings(&mut self) -> Vec<Finding> {
        let mut all = std::mem::take(&mut self.findings);
        for mut finding in self.analysis.findings() {
            let stack = finding.launch.and_then(|launch| self.launches.get(launch as usize));
            match stack.and_then(|stack| self.lines.frames(stack).into_iter().next()) {
                Some(frame) if finding.locations.is_empty() => finding = within_library(finding, frame.place),
                Some(frame) => {
                    finding.notes.push(format!("in the launch at {}:{}", frame.place.file, frame.place.line))
                }
                None => {}
            }
            if finding.kind == Kind::Assert && finding.message.contains("trap") && self.program.syncs_grids {
                finding = finding.help("`grid.sync()` traps unless the launch is by `cudaLaunchCooperativeKernel`");
            }
            finding::merge(&mut all, finding);
        }
        all.sort_by_key(|finding| !finding.is_error());
        all
    }

    /// Reads what an argument points to, as the program's own code would.
    pub fn read(&self, address: u64, bytes: usize) -> Answer<Vec<u8>> {
        let mut data = vec![0; bytes];
        let read = if DEVICE_ADDRESSES.contains(&address) {
            let shared = self.gpu.memory.read(Address(address), bytes as u64).ok().filter(|_| self.host_sees(address));
            shared.map(|shared| data.copy_from_slice(shared))
        } else {
            self.host.read(address, &mut data).ok()
        };
        read.map(|()| data).ok_or_else(|| self.unusable(address, "read"))
    }

    /// Reads a struct whose fields are all pointers and sizes.
    pub fn read_words<const N: usize>(&self, address: u64) -> Answer<[u64; N]> {
        let bytes = self.read(address, 8 * N)?;
        Ok(std::array::from_fn(|index| u64::from_ne_bytes(bytes.as_chunks().0[index])))
    }

    /// Stores a result where an argument points.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Answer {
        let written = if DEVICE_ADDRESSES.contains(&address) {
            self.host_sees(address) && self.gpu.memory.write(Address(address), bytes).is_ok()
        } else {
            self.host.write(address, bytes).is_ok()
        };
        if written { Ok(()) } else { Err(self.unusable(address, "store its result")) }
    }

    pub fn write_word(&mut self, address: u64, value: u64) -> Answer {
        self.write(address, &value.to_ne_bytes())
    }

    pub fn write_int(&mut self, address: u64, value: i32) -> Answer {
        self.write(address, &value.to_ne_bytes())
    }

    fn unusable(&self, address: u64, verb: &str) -> Failure {
        let failure = Code::INVALID_VALUE.because(format!("cannot {verb} through {}", self.describe(address)));
        if DEVICE_ADDRESSES.contains(&address) {
            return failure.help("the runtime runs on the host: use a host variable here, then copy it to the device");
        }
        failure.help("pass the address of a variable, as in `cudaMalloc(&pointer, bytes)`")
    }
}

/// Points a finding that has none of the user's lines at the call that launched its kernel.
fn within_library(finding: Finding, launch: Location) -> Finding {
    let finding = finding.at(Location { label: "in a kernel that this launches".into(), ..launch });
    if finding.kind != Kind::DataRace {
        return finding;
    }
    // Thrust and CUB order some of their accesses by means that the memory model does not promise.
    let finding = Finding { severity: Severity::Warning, ..finding };
    finding.help("both accesses are the library's own: harmless, unless it was given ranges that must not overlap")
}
