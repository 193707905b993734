//! Words one example of a race as a finding: who did what, why nothing orders them, and what to try.

use super::class::{Class, Hazard};
use super::order::Distance;
use crate::analysis::naming;
use crate::finding::{Element, Finding, Kind};
use crate::sim::kernel::{Effect, Pc, Strength};
use crate::sim::observer::{Scene, Witness};

pub(super) struct Example {
    pub hazard: Hazard,
    pub distance: Distance,
    pub earlier: Side,
    pub later: Side,
    pub element: Element,
}

#[derive(Clone, Copy)]
pub(super) struct Side {
    pub who: Witness,
    pub class: Class,
}

/// The file and line, without the column.
pub(super) fn line_of(scene: &Scene<'_>, pc: Pc) -> Option<(u32, u32)> {
    scene.kernel.ops[pc as usize].at.map(|at| (at.file, at.line))
}

impl Example {
    /// `contested` says that the line which writes does so in several threads, on one element.
    pub fn finding(&self, scene: &Scene<'_>, contested: bool) -> Finding {
        let name = &self.element.name;
        let message = match self.hazard {
            Hazard::Race => format!("two threads race on `{name}`"),
            Hazard::Scope => format!("two blocks race on `{name}`, with atomics that hold only within a block"),
            Hazard::Guard => format!("`{name}` is read without an atomic while others update it"),
            Hazard::SameValue => format!("two threads write the same value to `{name}`, in no order"),
            Hazard::Unacquired => {
                format!("`{name}` is handed from one thread to another with no fence on the receiving side")
            }
        };
        let place = |side: Side| {
            let verb = match scene.kernel.memory_op(side.who.pc).map(|op| &op.effect) {
                Some(Effect::Update(_)) => "updates it atomically",
                _ if side.class.writes() => "writes it",
                _ => "reads it",
            };
            naming::place(scene, side.who.pc, format!("{} {verb}", naming::thread(scene, side.who.thread)))
        };
        Finding {
            severity: self.hazard.severity(),
            locations: [self.later, self.earlier].into_iter().filter_map(place).collect(),
            threads: vec![self.later.who.thread, self.earlier.who.thread],
            notes: vec![self.relation(scene).to_owned()],
            help: Some(self.help(scene, contested).to_owned()),
            element: Some(self.element.clone()),
            ..Finding::error(Kind::DataRace, message)
        }
    }

    fn relation(&self, scene: &Scene<'_>) -> &'static str {
        let volatile =
            |side: Side| scene.kernel.memory_op(side.who.pc).is_some_and(|op| op.strength == Strength::Volatile);
        match (self.hazard, self.distance) {
            (Hazard::Unacquired, _) => {
                "the first thread fenced and signalled, and an atomic of the second saw the signal"
            }
            (_, Distance::SameWarp) if volatile(self.earlier) && volatile(self.later) => {
                "they are in the same warp, but neither that nor `volatile` keeps its threads in step"
            }
            (_, Distance::SameWarp) => "they are in the same warp, but a warp's threads need not run in step",
            (_, Distance::SameBlock) => "they are in different warps of the same block, with no barrier in between",
            (_, Distance::OtherBlock) => "they are in different blocks, and blocks run in any order",
        }
    }

    fn help(&self, scene: &Scene<'_>, contested: bool) -> &'static str {
        let (first, second) = (self.earlier.class, self.later.class);
        let one_line = line_of(scene, self.earlier.who.pc) == line_of(scene, self.later.who.pc);
        let mixed = first.is_atomic() != second.is_atomic();
        match (self.hazard, self.distance) {
            (Hazard::Scope, _) => "use the atomic without `_block`, which holds across the whole device",
            (Hazard::Guard, _) => "harmless if a stale value costs only a needless atomic; a `volatile` read says so",
            (Hazard::SameValue, _) => "harmless while nobody reads it meanwhile; to be strict, let one thread write it",
            (Hazard::Unacquired, _) => "call `__threadfence()` after seeing the signal, or a stale value may be read",
            (_, Distance::OtherBlock) if mixed => {
                "move one to a later launch; if their order is of no matter, make both atomic"
            }
            _ if mixed => "put `__syncthreads()` between the two; if their order is of no matter, make both atomic",
            (_, Distance::OtherBlock) if scene.kernel.has_polling => {
                "a flag or a lock orders data only with `__threadfence()` before it is set and after it is seen"
            }
            _ if contested => "several threads update it: use an atomic, or give each thread a place of its own",
            (_, Distance::OtherBlock) => "no barrier spans blocks: write to a separate array, or use two launches",
            _ if one_line => "read into a variable, call `__syncthreads()`, and only then write",
            _ if first.writes() && second.writes() => {
                "if both are to update it, use an atomic; if one is to follow the other, put `__syncthreads()` between"
            }
            (_, Distance::SameBlock) => "put `__syncthreads()` between the two, where the whole block reaches it",
            (_, Distance::SameWarp) => {
                "put `__syncthreads()` between the two, or `__syncwarp()` if they always share a warp"
            }
        }
    }
}
