//! The simulator as a device: one run of a workload under one seed, with every check on.

use std::sync::Arc;

use super::{Buffer, Call, Device, Step, Workload};
use crate::analysis::{self, Action, Analysis, History, Profile, Reads, Recording, TraceFilter, Uses};
use crate::finding::{Cause, Diagnoses, Diagnosis, Element, Finding, Hazard, Kind, Location, Severity};
use crate::sim::address::{self, Zone};
use crate::sim::{Address, Gpu, Halt, Label, Launch, Limits, MemoryError, Observer, Program};

/// Each access out of bounds is slow to simulate, and so many leave no doubt about the kernel.
const MOST_OVERRUNS: u64 = 250_000;

/// What one run left behind.
#[derive(Debug, Default)]
pub(crate) struct Simulation {
    /// The bytes of [`Workload::results`], if the run finished.
    pub results: Option<Vec<Vec<u8>>>,
    pub findings: Vec<Finding>,
    pub profile: Option<Profile>,
    /// For each of the profile's launches.
    pub reads: Vec<Reads>,
    pub uses: Uses,
    pub history: Option<History>,
    /// What the kernels printed.
    pub printed: Vec<u8>,
}

/// What a run is held to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Conditions {
    pub seed: u64,
    pub limits: Limits,
    /// Whether a missing acquire is an error that can give a stale value, and not just a warning.
    pub needs_acquire: bool,
}

impl Conditions {
    pub(super) fn gpu(self, program: &Arc<Program>) -> Result<Gpu, MemoryError> {
        let mut gpu = Gpu::new(Arc::clone(program), self.seed, self.limits)?;
        gpu.limit_overruns(MOST_OVERRUNS);
        if !self.needs_acquire {
            gpu.assume_acquires();
        }
        Ok(gpu)
    }
}

/// Runs a bound workload. `contents` has an entry for each buffer; those with none start unwritten.
pub(crate) fn simulate(
    program: &Arc<Program>,
    workload: &Workload,
    contents: &[Option<&[u8]>],
    conditions: Conditions,
    recording: Recording,
) -> Simulation {
    let mut run = run_once(program, workload, contents, conditions, recording);
    // Nothing watches the inputs while a run goes well, so the store that damaged one is found by running again.
    for finding in run.findings.iter_mut().filter(|finding| finding.kind == Kind::DamagedInput) {
        let addresses = finding.element.iter().map(|element| element.address).collect();
        let trace = Some(TraceFilter { addresses, max_events: 1 << 16, ..TraceFilter::default() });
        let again = run_once(program, workload, contents, conditions, Recording { profile: false, trace });
        let mut events = again.history.into_iter().flat_map(|history| history.trace.events);
        if let Some(store) = events.find(|event| matches!(event.action, Action::Write | Action::Atomic)) {
            let label = "this writes to it".into();
            finding.locations.push(Location { file: store.file, line: store.line, column: 0, label });
            (finding.launch, finding.threads) = (Some(store.launch), vec![store.thread]);
        }
    }
    for finding in &mut run.findings {
        if let Some(call) = launch_with_too_little_shared(program, workload, finding) {
            finding.help = Some(match call.shared_bytes {
                0 => "this lesson's launch has no dynamic shared memory, so an `extern __shared__` array is empty: \
                      remove `extern`, and give the array a fixed size"
                    .into(),
                bytes => format!(
                    "this lesson's launch has {bytes} bytes of dynamic shared memory: check the index, or remove \
                     `extern` and give the array a fixed size"
                ),
            });
        }
    }
    run
}

/// The launch in which a finding runs past the end of an `extern __shared__` array. The usual advice is to change that
/// launch, which a learner cannot do.
fn launch_with_too_little_shared<'a>(program: &Program, workload: &'a Workload, finding: &Finding) -> Option<&'a Call> {
    let address = finding.element.as_ref().filter(|_| finding.kind == Kind::OutOfBounds)?.address;
    let Zone::Shared(array) = address::zone(address) else { return None };
    let mut calls =
        workload.steps.iter().filter_map(|step| if let Step::Launch(call) = step { Some(call) } else { None });
    let call = calls.nth(finding.launch? as usize)?;
    let kernel = program.kernel(program.kernels().iter().position(|kernel| kernel.symbol == call.kernel)?);
    let is_dynamic = kernel.as_ref().ok()?.shared_arrays.get(array)?.bytes.is_none();
    (is_dynamic && address >= address::SHARED + address::shared_array(array)).then_some(call)
}

fn run_once(
    program: &Arc<Program>,
    workload: &Workload,
    contents: &[Option<&[u8]>],
    conditions: Conditions,
    recording: Recording,
) -> Simulation {
    let Conditions { seed, needs_acquire, .. } = conditions;
    let mut device = match conditions.gpu(program) {
        Ok(gpu) => Simulator { gpu, analysis: Analysis::new(recording) },
        Err(error) => return Simulation { findings: Stop::from(error).findings(), ..Simulation::default() },
    };
    let (results, late) = match device.run(workload, contents) {
        Ok((results, findings)) => (Some(results), findings),
        Err(stop) => (None, stop.findings().into_iter().map(Diagnosis::from).collect()),
    };
    let judged = |found: &Diagnosis| match &found.cause {
        Cause::Race(race) if needs_acquire && race.hazard == Hazard::Unacquired => {
            Diagnosis { severity: Severity::Error, ..found.clone() }
        }
        _ => found.clone(),
    };
    let mut diagnoses: Diagnoses = device.analysis.diagnoses().iter().map(judged).collect();
    diagnoses.merge(late.into_iter().map(|new| Diagnosis { seed: Some(seed), ..new }));
    let findings = diagnoses.findings();
    let (profile, history) = (device.analysis.profile(), device.analysis.history());
    Simulation {
        results,
        findings,
        profile,
        reads: device.analysis.reads(),
        uses: device.analysis.uses(),
        history,
        printed: device.gpu.take_output(),
    }
}

pub(super) struct Simulator<O = Analysis> {
    pub gpu: Gpu,
    pub analysis: O,
}

impl Simulator {
    /// The workload's results, and what is wrong with the memory that it leaves.
    fn run(&mut self, workload: &Workload, contents: &[Option<&[u8]>]) -> Result<(Vec<Vec<u8>>, Vec<Diagnosis>), Stop> {
        let addresses = workload.upload(self, contents)?;
        workload.execute(self, &addresses)?;
        let undefined =
            |&at: &usize| analysis::undefined_output(&self.gpu, Address(addresses[at]), workload.buffers[at].bytes);
        let mut findings: Vec<_> = workload.results.iter().filter_map(undefined).collect();
        for ((buffer, &address), before) in workload.buffers.iter().zip(&addresses).zip(contents) {
            if let (true, Some(before)) = (buffer.read_only, before) {
                let after = self.gpu.memory.read(Address(address), buffer.bytes)?;
                findings.extend(damage(buffer, address, before, after).map(Diagnosis::from));
            }
        }
        Ok((workload.download(self, &addresses)?, findings))
    }
}

fn damage(buffer: &Buffer, address: u64, before: &[u8], after: &[u8]) -> Option<Finding> {
    if before == after {
        return None;
    }
    let offset = before.iter().zip(after).position(|(before, after)| before != after)? as u64;
    let name = format!("{}[{}]", buffer.name, offset / u64::from(buffer.element_bytes));
    let finding = Finding::error(Kind::DamagedInput, format!("the kernel changes `{name}`, which is an input"))
        .help("the caller still needs its inputs: work in registers, shared memory or the outputs");
    Some(Finding { element: Some(Element { name, address: address + offset }), ..finding })
}

/// Why a run ended early.
#[derive(Debug, thiserror::Error)]
pub(super) enum Stop {
    #[error(transparent)]
    Memory(#[from] MemoryError),
    #[error(transparent)]
    Halt(#[from] Halt),
}

impl Stop {
    pub fn is_hang(&self) -> bool {
        matches!(self, Self::Halt(Halt::Hang))
    }

    /// What the analysis has not already been told.
    fn findings(&self) -> Vec<Finding> {
        let help = match self {
            Self::Memory(_) => "use smaller `__device__` arrays",
            Self::Halt(Halt::Invalid(_)) => "the lesson sets the launch's shape: make the kernel fit it",
            Self::Halt(_) => return Vec::new(),
        };
        vec![Finding::error(Kind::ApiError, self.to_string()).help(help)]
    }
}

impl<O: Observer> Device for Simulator<O> {
    type Error = Stop;

    fn allocate(&mut self, buffer: &Buffer) -> Result<u64, Stop> {
        let label = Label { name: buffer.name.clone(), element_bytes: Some(buffer.element_bytes) };
        Ok(self.gpu.memory.allocate(buffer.bytes, label)?.0)
    }

    fn write(&mut self, to: u64, bytes: &[u8]) -> Result<(), Stop> {
        Ok(self.gpu.memory.write(Address(to), bytes)?)
    }

    fn read(&mut self, from: u64, bytes: u64) -> Result<Vec<u8>, Stop> {
        Ok(self.gpu.memory.read(Address(from), bytes)?.to_vec())
    }

    fn fill(&mut self, to: u64, byte: u8, bytes: u64) -> Result<(), Stop> {
        Ok(self.gpu.memory.fill(Address(to), byte, bytes)?)
    }

    fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Stop> {
        Ok(self.gpu.memory.copy(Address(to), Address(from), bytes)?)
    }

    fn launch(&mut self, call: &Call, args: &[Vec<u8>]) -> Result<(), Stop> {
        let Call { ref kernel, grid, block, shared_bytes, .. } = *call;
        Ok(self.gpu.launch(&Launch { kernel, grid, block, shared_bytes, args }, &mut self.analysis)?)
    }
}
