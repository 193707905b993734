//! Observes the simulator and says what is wrong and what it cost.

mod addresses;
mod counters;
mod encodings;
mod faults;
mod footprint;
mod history;
mod journal;
mod naming;
mod profile;
mod race;
mod reads;
mod recorder;
mod rows;
mod trace;
mod undefined;

use std::any::Any;

use counters::Profiler;
pub(crate) use counters::Uses;
use faults::Faults;
pub(crate) use footprint::{Footprint, Part};
pub(crate) use history::{History, Remark};
pub(crate) use journal::{HostCall, Journal, QueuedWork, RacingCalls, Role};
pub(crate) use naming::{element_in, element_name};
pub use profile::{Counters, LineProfile, Profile, Work};
use race::Races;
pub(crate) use reads::{Origin, Reads};
use recorder::Recorder;
pub use trace::{Action, Event, Touch, Trace, TraceFilter};
pub use undefined::undefined_in;
pub(crate) use undefined::undefined_output;

use crate::finding::{Diagnoses, Diagnosis, Finding};
use crate::sim::kernel::{MemoryOp, Scope};
use crate::sim::lanes::Row;
use crate::sim::observer::{Access, BlockAt, Events, Fault, Helper, Interest, OpTally, Scene, Subwarp, Value};
use crate::sim::{Extent, Observer, Program, Unsupported};

/// What to record beside the checks, which are always on.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// Count costs per source line.
    pub profile: bool,
    /// Keep a trace.
    pub trace: Option<TraceFilter>,
}

/// Watches the launches of one run: pass it to [`Gpu::launch`](crate::sim::Gpu::launch).
#[derive(Default)]
pub struct Analysis {
    /// Of the launches that have ended.
    found: Diagnoses,
    /// The number of the running launch, or of the next.
    launch: u32,
    /// Whether it watches a draft, whose blocks are known to share nothing.
    is_helper: bool,
    races: Races,
    faults: Faults,
    profiler: Option<Profiler>,
    recorder: Option<Recorder>,
    /// Filled in by launches, if the caller has put one here.
    pub(crate) footprint: Option<Footprint>,
}

impl Analysis {
    /// An analysis that has seen nothing yet.
    pub fn new(recording: Recording) -> Self {
        let profiler = recording.profile.then(Profiler::default);
        Self { profiler, recorder: recording.trace.map(Recorder::new), ..Self::default() }
    }

    /// What was found so far, errors first, each once per pair of lines and with its seed.
    pub fn findings(&self) -> Vec<Finding> {
        self.found.findings()
    }

    /// The same, before it is put into words.
    pub(crate) fn diagnoses(&self) -> &Diagnoses {
        &self.found
    }

    /// The costs so far, if they were asked for.
    pub fn profile(&self) -> Option<Profile> {
        self.profiler.as_ref().map(Profiler::profile)
    }

    /// What the busiest threads of each launch read, if costs were asked for.
    pub(crate) fn reads(&self) -> Vec<Reads> {
        self.profiler.as_ref().map(|profiler| profiler.reads.launches.clone()).unwrap_or_default()
    }

    /// How often each feature was used, if costs were asked for.
    pub(crate) fn uses(&self) -> Uses {
        self.profiler.as_ref().map(|profiler| profiler.uses.clone()).unwrap_or_default()
    }

    /// The events so far, if they were asked for.
    pub fn trace(&self) -> Option<&Trace> {
        self.recorder.as_ref().map(Recorder::trace)
    }

    /// The same, with what the analysis knows about them.
    pub(crate) fn history(&self) -> Option<History> {
        self.recorder.as_ref().map(Recorder::history)
    }

    /// Gives away this analysis for one launch, and leaves one in its place that checks the launches made meanwhile.
    pub(crate) fn split_off(&mut self) -> Self {
        std::mem::replace(self, Self { launch: self.launch + 1, ..Self::default() })
    }

    /// Undoes [`split_off`](Self::split_off).
    pub(crate) fn rejoin(&mut self, whole: Self) {
        let meanwhile = std::mem::replace(self, whole);
        self.launch = self.launch.max(meanwhile.launch);
        meanwhile.found.into_iter().for_each(|diagnosis| self.found.add(diagnosis));
    }

    fn add(&mut self, new: Diagnosis) {
        self.found.add(Diagnosis { launch: Some(self.launch), ..new });
    }

    fn passed(&mut self, scene: &Scene<'_>, subwarps: &[Subwarp], action: Action) {
        if let Some(recorder) = self.recorder.as_mut().filter(|recorder| recorder.wants(self.launch)) {
            recorder.passed(scene, self.launch, subwarps, action);
        }
    }
}

impl Observer for Analysis {}

impl Events for Analysis {
    fn interest(&self) -> Interest {
        Interest {
            tallies: self.profiler.is_some(),
            values: self.recorder.as_ref().is_some_and(|it| it.wants(self.launch)),
            addresses: self.footprint.is_some(),
        }
    }

    fn refused(&mut self, program: &Program, why: &Unsupported) {
        self.add(faults::refusal(program, why).into());
        self.launch += 1;
    }

    fn launch_started(&mut self, scene: &Scene<'_>) {
        self.races = Races::new(scene);
        if let Some(profiler) = &mut self.profiler {
            profiler.launch_started(scene);
        }
    }

    fn launch_ended(&mut self, scene: &Scene<'_>, tallies: &[OpTally]) {
        let (races, faults) = (std::mem::take(&mut self.races), std::mem::take(&mut self.faults));
        for diagnosis in races.diagnoses(scene).into_iter().chain(faults.into_diagnoses()) {
            self.add(Diagnosis { seed: Some(scene.seed), ..diagnosis });
        }
        if let Some(profiler) = &mut self.profiler {
            profiler.launch_ended(scene, tallies);
        }
        self.launch += 1;
    }

    fn block_started(&mut self, scene: &Scene<'_>, block: BlockAt) {
        if self.is_helper {
            self.races.forget_all();
        }
        self.races.block_started(scene, block);
        if let Some(profiler) = &mut self.profiler {
            profiler.block_started(scene, block);
        }
    }

    fn access(&mut self, scene: &Scene<'_>, access: &Access<'_>) {
        if let Some(profiler) = &mut self.profiler {
            profiler.access(access);
        }
        if let Some(footprint) = self.footprint.as_mut().filter(|_| !access.op.purpose.speculative) {
            footprint.record(scene, access.subwarp, access.op, access.addresses);
        }
        let mut recorder = self.recorder.as_mut().filter(|recorder| recorder.covers(self.launch));
        recorder.iter_mut().for_each(|recorder| recorder.access(scene, access));
        self.races.access(scene, access, false, recorder);
    }

    fn consumed(&mut self, scene: &Scene<'_>, load: &Access<'_>) {
        if let Some(footprint) = &mut self.footprint {
            footprint.record(scene, load.subwarp, load.op, load.addresses);
        }
        self.races.access(scene, load, true, self.recorder.as_mut().filter(|it| it.covers(self.launch)));
    }

    fn unraced(&mut self, scene: &Scene<'_>, subwarp: Subwarp, op: &MemoryOp, addresses: &Row) {
        if let Some(footprint) = &mut self.footprint {
            footprint.record(scene, subwarp, op, addresses);
        }
    }

    fn copy_ended(&mut self, scene: &Scene<'_>, access: &Access<'_>) {
        self.races.access(scene, access, false, None);
    }

    fn value(&mut self, scene: &Scene<'_>, value: &Value) {
        if let Some(recorder) = &mut self.recorder {
            recorder.value(scene, self.launch, value);
        }
    }

    fn fence(&mut self, scene: &Scene<'_>, subwarp: Subwarp, scope: Scope) {
        if scene.kernel.has_fences {
            self.races.fence(subwarp, scope);
        }
        self.passed(scene, &[subwarp], Action::Fence);
    }

    fn warp_synced(&mut self, scene: &Scene<'_>, subwarps: &[Subwarp]) {
        self.races.warp_synced(subwarps);
        self.passed(scene, subwarps, Action::SyncWarp);
    }

    fn arrived(&mut self, subwarp: Subwarp, barrier: usize) {
        self.races.arrived(subwarp, barrier);
    }

    fn arrived_at_grid(&mut self, scene: &Scene<'_>, block: BlockAt) {
        self.races.arrived_at_grid(scene, block);
    }

    fn barrier_passed(&mut self, scene: &Scene<'_>, block: BlockAt, subwarps: &[Subwarp], barrier: Option<usize>) {
        self.races.barrier_passed(block, subwarps, barrier);
        self.passed(scene, subwarps, Action::Barrier);
    }

    fn fault(&mut self, scene: &Scene<'_>, fault: &Fault) {
        if let Some(recorder) = self.recorder.as_mut().filter(|recorder| recorder.wants(self.launch)) {
            recorder.fault(scene, self.launch, fault);
        }
        self.faults.add(scene, fault);
    }

    fn freed(&mut self, block: Extent) {
        self.races.forget(block.start.0..block.start.0 + block.bytes);
    }

    fn is_quiet(&self) -> bool {
        self.races.is_quiet() && self.faults.is_empty()
    }

    fn helper(&self) -> Option<Box<dyn Helper>> {
        let footprint = self.footprint.as_ref().map(|_| Footprint::default());
        self.recorder.is_none().then(|| Box::new(Self { is_helper: true, footprint, ..Self::default() }) as _)
    }

    fn absorb(&mut self, helper: Box<dyn Helper>) {
        let theirs = (helper as Box<dyn Any>).downcast::<Self>().ok().and_then(|helper| helper.footprint);
        if let Some((ours, theirs)) = self.footprint.as_mut().zip(theirs) {
            ours.absorb(theirs);
        }
    }

    fn findings_so_far(&self, scene: &Scene<'_>) -> Vec<Finding> {
        let mut found = self.found.clone();
        self.races
            .diagnoses(scene)
            .into_iter()
            .chain(self.faults.clone().into_diagnoses())
            .for_each(|it| found.add(it));
        found.findings()
    }
}
