//! Keeps the events that a trace's filter asks for.

use rustc_hash::FxHashMap;

use super::naming::{self, Array};
use super::trace::{Action, Event, RacingEvents, Touch, Trace, TraceFilter};
use crate::finding::{Hazard, Thread};
use crate::sim::address::{self, Zone};
use crate::sim::kernel::{Effect, Pc};
use crate::sim::observer::{Region, Scene, Subwarp, Value, Witness};

pub(super) struct Recorder {
    filter: TraceFilter,
    pub trace: Trace,
    pub races: Vec<RacingEvents>,
    /// The last event of each thread, instruction and address.
    latest: FxHashMap<(Thread, Pc, u64), usize>,
}

impl Recorder {
    pub fn new(filter: TraceFilter) -> Self {
        Self { filter, trace: Trace::default(), races: Vec::new(), latest: FxHashMap::default() }
    }

    /// Whether anything of this launch could still be kept.
    pub fn wants(&self, launch: u32) -> bool {
        !self.trace.truncated && self.covers(launch)
    }

    /// Whether the filter asks for this launch.
    pub fn covers(&self, launch: u32) -> bool {
        self.filter.launch.is_none_or(|wanted| wanted == launch)
    }

    /// The last event in which this thread and instruction touched this byte.
    pub fn latest(&self, scene: &Scene<'_>, who: Witness, address: u64) -> Option<usize> {
        let bytes = u64::from(scene.kernel.memory_op(who.pc)?.ty.bytes());
        self.latest.get(&(who.thread, who.pc, address - address % bytes)).copied().filter(|_| !self.trace.truncated)
    }

    /// Two accesses to this byte, the earlier one first, are not ordered.
    pub fn race(&mut self, scene: &Scene<'_>, address: u64, witnesses: [Witness; 2], hazard: Hazard) {
        if let [Some(earlier), Some(later)] = witnesses.map(|who| self.latest(scene, who, address)) {
            self.races.push(RacingEvents { earlier, later, hazard });
        }
    }

    pub fn value(&mut self, scene: &Scene<'_>, launch: u32, value: &Value) {
        let Value { who, region, address, offset, before, after, defined } = *value;
        let Some(op) = scene.kernel.memory_op(who.pc) else { return };
        let (wanted, bytes) = (&self.filter.addresses, op.ty.bytes());
        if !wanted.is_empty() && !wanted.iter().any(|wanted| (address..address + u64::from(bytes)).contains(wanted)) {
            return;
        }
        let action = match op.effect {
            Effect::Load => Action::Read,
            Effect::Store => Action::Write,
            Effect::Update(_) => Action::Atomic,
        };
        if let Some(event) = self.record(scene, launch, who, action) {
            let (element, shared) = (naming::element(scene, address, bytes), region == Region::Shared);
            event.touch =
                Some(Touch { element, shared, offset, bytes, float: op.ty.is_float(), before, after, defined });
            self.latest.insert((who.thread, who.pc, address), self.trace.events.len() - 1);
        }
    }

    /// An access that ran off its array, and so changed nothing and read nothing defined.
    pub fn stray(&mut self, scene: &Scene<'_>, launch: u32, who: Witness, address: u64) {
        let Some(array) = Array::near(scene.memory, Some(scene.kernel), address, 1) else { return };
        let region = if address::zone(address) == Zone::Global { Region::Global } else { Region::Shared };
        let offset = address.wrapping_sub(array.start);
        self.value(scene, launch, &Value { who, region, address, offset, before: 0, after: 0, defined: false });
    }

    /// Threads have passed a barrier, a `__syncwarp` or a fence.
    pub fn passed(&mut self, scene: &Scene<'_>, launch: u32, subwarps: &[Subwarp], action: Action) {
        for subwarp in subwarps {
            for lane in subwarp.lanes {
                self.record(scene, launch, subwarp.witness_in(lane), action);
            }
        }
    }

    fn record(&mut self, scene: &Scene<'_>, launch: u32, who: Witness, action: Action) -> Option<&mut Event> {
        if !self.wants(launch) || !self.filter.threads.is_empty() && !self.filter.threads.contains(&who.thread) {
            return None;
        }
        if self.trace.events.len() >= self.filter.max_events {
            self.trace.truncated = true;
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
        self.trace.events.push(event);
        self.trace.events.last_mut()
    }
}
