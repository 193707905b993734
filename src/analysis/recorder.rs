//! Keeps the events that a trace's filter asks for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::history::{GlobalArray, History, Remark, StaleRead};
use super::naming::{self, Array};
use super::trace::{Action, Event, Touch, Trace, TraceFilter};
use crate::finding::Thread;
use crate::sim::address::{self, Zone};
use crate::sim::kernel::{Effect, Pc};
use crate::sim::observer::{Access, Fault, Region, Scene, Subwarp, Trouble, Value, Witness};

/// Of the threads that skip a barrier, this many are named.
const ABSENT_THREADS: usize = 4;

pub(super) struct Recorder {
    filter: TraceFilter,
    history: History,
    /// The last event of each thread, instruction and address.
    latest: FxHashMap<(Thread, Pc, u64), usize>,
    /// Whether the barrier that is about to open lacks some of its block's threads.
    divergent: bool,
}

impl Recorder {
    pub fn new(filter: TraceFilter) -> Self {
        Self { filter, history: History::default(), latest: FxHashMap::default(), divergent: false }
    }

    pub fn trace(&self) -> &Trace {
        &self.history.trace
    }

    pub fn history(&self) -> History {
        self.history.clone()
    }

    /// Whether anything of this launch could still be kept.
    pub fn wants(&self, launch: u32) -> bool {
        !self.history.trace.truncated && self.covers(launch)
    }

    /// Whether the filter asks for this launch.
    pub fn covers(&self, launch: u32) -> bool {
        self.filter.launch.is_none_or(|wanted| wanted == launch)
    }

    /// The last event in which this thread and instruction touched this byte.
    pub fn latest(&self, scene: &Scene<'_>, who: Witness, address: u64) -> Option<usize> {
        let bytes = u64::from(scene.kernel.memory_op(who.pc)?.ty.bytes());
        self.latest
            .get(&(who.thread, who.pc, address - address % bytes))
            .copied()
            .filter(|_| !self.history.trace.truncated)
    }

    /// Two accesses to this byte, the earlier one first, are not ordered.
    pub fn race(&mut self, scene: &Scene<'_>, address: u64, witnesses: [Witness; 2]) {
        if let [Some(earlier), Some(later)] = witnesses.map(|who| self.latest(scene, who, address)) {
            // A speculative load is checked a little after it is made.
            self.history.races.push([earlier.min(later), earlier.max(later)]);
        }
    }

    /// Notes the array that a warp uses, whether or not its threads are recorded.
    pub fn access(&mut self, scene: &Scene<'_>, access: &Access<'_>) {
        self.history.may_read_stale |= scene.kernel.has_polling;
        let (Some(lane), size) = (access.subwarp.lanes.first(), access.op.ty.bytes()) else { return };
        let Some(array) = Array::near(scene.memory, Some(scene.kernel), access.addresses[lane], size) else { return };
        self.history.encodings.used(&array, access.addresses[lane], access.op);
        if let (Region::Global, Some(bytes)) = (access.region, array.bytes) {
            let Array { name, start, element_bytes, .. } = array;
            self.history.arrays.entry(start).or_insert(GlobalArray { name, start, bytes, element_bytes });
        }
    }

    /// Records one thread's access, if the filter asks for it, and gives its index.
    pub fn value(&mut self, scene: &Scene<'_>, launch: u32, value: &Value) -> Option<usize> {
        let Value { who, region, address, offset, before, after, missed, defined } = *value;
        let op = scene.kernel.memory_op(who.pc)?;
        let (wanted, bytes) = (&self.filter.addresses, op.ty.bytes());
        if let Some(place) = missed.and_then(|_| naming::place(scene, who.pc))
            && !self.history.stale_reads.iter().any(|known| known.place.same_line(&place))
        {
            let element = naming::element(scene, address, bytes);
            self.history.stale_reads.push(StaleRead { launch, thread: who.thread, place, element });
        }
        if !wanted.is_empty() && !wanted.iter().any(|wanted| wanted.wrapping_sub(address) < bytes.into()) {
            return None;
        }
        let action = match op.effect {
            Effect::Load => Action::Read,
            Effect::Store => Action::Write,
            Effect::Update(_) => Action::Atomic,
        };
        let at = self.record(scene, launch, who, action)?;
        let (element, shared) = (naming::element(scene, address, bytes), region == Region::Shared);
        self.history.trace.events[at].touch =
            Some(Touch { element, shared, offset, bytes, float: op.ty.is_float(), before, after, defined });
        self.latest.insert((who.thread, who.pc, address), at);
        self.history.remarks.extend(missed.map(|newest| (at, Remark::Stale { newest })));
        if let Some(array) = Array::near(scene.memory, Some(scene.kernel), address, bytes) {
            self.history.encodings.recorded(&array, address, op);
        }
        Some(at)
    }

    pub fn fault(&mut self, scene: &Scene<'_>, launch: u32, fault: &Fault) {
        match fault.what {
            Trouble::OutOfBounds { address, stored } => self.stray(scene, launch, fault.who, address, stored),
            Trouble::CopyInFlight { copy, address } => self.race(scene, address, [copy, fault.who]),
            Trouble::BarrierDivergence { .. } | Trouble::BarrierSkipped { .. } => self.divergent = true,
            _ => {}
        }
    }

    /// An access that ran off its array. Of a vector, only the first component is recorded.
    fn stray(&mut self, scene: &Scene<'_>, launch: u32, who: Witness, address: u64, stored: u64) {
        let Some(array) = Array::near(scene.memory, Some(scene.kernel), address, 1) else { return };
        let region = if address::zone(address) == Zone::Global { Region::Global } else { Region::Shared };
        let offset = address.wrapping_sub(array.start);
        let value = Value { who, region, address, offset, before: 0, after: stored, missed: None, defined: false };
        if let Some(at) = self.value(scene, launch, &value) {
            self.history.remarks.insert(at, Remark::Outside);
        }
    }

    /// Threads have passed a barrier, a `__syncwarp` or a fence.
    pub fn passed(&mut self, scene: &Scene<'_>, launch: u32, subwarps: &[Subwarp], action: Action) {
        let present = || subwarps.iter().flat_map(|subwarp| subwarp.lanes.into_iter().map(|it| subwarp.witness_in(it)));
        let remark = std::mem::take(&mut self.divergent).then(|| {
            let (block, present) = (subwarps[0].block.id.0, present().map(|who| who.thread).collect::<FxHashSet<_>>());
            let everyone = (0..scene.launch.block.count() as u32).map(|thread| Thread { block, thread });
            Remark::Divergent(everyone.filter(|thread| !present.contains(thread)).take(ABSENT_THREADS).collect())
        });
        for who in present() {
            if let Some((at, remark)) = self.record(scene, launch, who, action).zip(remark.as_ref()) {
                self.history.remarks.insert(at, remark.clone());
            }
        }
    }

    fn record(&mut self, scene: &Scene<'_>, launch: u32, who: Witness, action: Action) -> Option<usize> {
        if !self.wants(launch) || !self.filter.threads.is_empty() && !self.filter.threads.contains(&who.thread) {
            return None;
        }
        if self.history.trace.events.len() >= self.filter.max_events {
            self.history.trace.truncated = true;
            return None;
        }
        let place = naming::place(scene, who.pc).unwrap_or_default();
        let event = Event {
            step: scene.step,
            launch,
            thread: who.thread,
            action,
            file: place.file,
            line: place.line,
            touch: None,
        };
        self.history.trace.events.push(event);
        Some(self.history.trace.events.len() - 1)
    }
}
