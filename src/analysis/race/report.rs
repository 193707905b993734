//! Counts the clashes of a launch by their pair of lines, and words each pair's most telling example as a finding.

use std::collections::BTreeMap;

use super::class::{Class, Hazard};
use super::line::Clash;
use super::order::{Distance, Numbering};
use super::record::Record;
use crate::analysis::naming;
use crate::finding::{Element, Finding, Kind, Severity, Thread};
use crate::sim::address::{self, Zone};
use crate::sim::kernel::{Action, Effect, MemoryOp, Pc, Strength};
use crate::sim::lanes::{LANES, Lane, LaneMask};
use crate::sim::observer::{Scene, Witness};

#[derive(Default)]
pub(super) struct Reports {
    /// In the order in which they were first seen.
    races: Vec<Race>,
    by_lines: BTreeMap<[Option<(u32, u32)>; 2], usize>,
}

struct Race {
    example: Example,
    /// The accesses that met an earlier one.
    count: u64,
    /// The last step that was counted, and in which lanes.
    counted: (u64, LaneMask),
}

struct Example {
    hazard: Hazard,
    distance: Distance,
    earlier: Side,
    later: Side,
    element: Element,
}

#[derive(Clone, Copy)]
struct Side {
    who: Witness,
    class: Class,
}

/// The example to show is the one that a fix must cover: the worst, with its threads farthest apart. Two writes come
/// before a write and a read, since no barrier mends those.
fn rank(hazard: Hazard, distance: Distance, classes: [Class; 2]) -> (Severity, Distance, bool) {
    (hazard.severity(), distance, classes.iter().all(|class| class.writes()))
}

impl Reports {
    pub fn add(&mut self, scene: &Scene<'_>, numbering: Numbering, clash: &Clash, hazard: Hazard) {
        let Clash { old, new, bytes, .. } = clash;
        let distance = numbering.distance(old.warp, new.warp);
        let Some((piece, theirs, ours)) = old.meetings(new, *bytes).next() else { return };
        let side = |record: &Record, lane: Lane| {
            let thread = numbering.within_block(record.warp) * LANES as u32 + lane.index() as u32;
            let thread = Thread { block: numbering.block(record.warp), thread };
            Side { who: Witness { pc: record.pc, thread }, class: record.class }
        };
        let example = || {
            let size = memory_op(scene, new.pc).map_or(1, |op| op.ty.bytes());
            let element = naming::element(scene, clash.line + u64::from(piece.trailing_zeros()), size);
            Example { hazard, distance, earlier: side(old, theirs), later: side(new, ours), element }
        };

        let mut lines = [old, new].map(|record| scene.kernel.ops[record.pc as usize].at.map(|at| (at.file, at.line)));
        lines.sort();
        let index = *self.by_lines.entry(lines).or_insert_with(|| {
            self.races.push(Race { example: example(), count: 0, counted: (0, LaneMask::NONE) });
            self.races.len() - 1
        });
        let race = &mut self.races[index];
        let shown = &race.example;
        if rank(hazard, distance, [old.class, new.class])
            > rank(shown.hazard, shown.distance, [shown.earlier.class, shown.later.class])
        {
            race.example = example();
        }
        let before = if race.counted.0 == scene.step { race.counted.1 } else { LaneMask::NONE };
        let lanes = new.meetings(new, *bytes).fold(before, |all, (_, lane, _)| all | LaneMask::only(lane));
        race.count += u64::from((lanes - before).count());
        race.counted = (scene.step, lanes);
    }

    pub fn into_findings(self, scene: &Scene<'_>) -> impl Iterator<Item = Finding> {
        self.races.into_iter().map(|race| Finding { count: race.count, ..race.example.into_finding(scene) })
    }
}

fn memory_op<'a>(scene: &Scene<'a>, pc: Pc) -> Option<&'a MemoryOp> {
    if let Action::Memory(op) = &scene.kernel.ops[pc as usize].action { Some(op) } else { None }
}

impl Example {
    fn into_finding(self, scene: &Scene<'_>) -> Finding {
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
            let verb = match memory_op(scene, side.who.pc).map(|op| &op.effect) {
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
            help: Some(self.help(scene).to_owned()),
            element: Some(self.element),
            ..Finding::error(Kind::DataRace, message)
        }
    }

    fn relation(&self, scene: &Scene<'_>) -> &'static str {
        let volatile = |side: Side| memory_op(scene, side.who.pc).is_some_and(|op| op.strength == Strength::Volatile);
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

    fn help(&self, scene: &Scene<'_>) -> &'static str {
        let line = |side: Side| scene.kernel.ops[side.who.pc as usize].at.map(|at| (at.file, at.line));
        let (first, second) = (self.earlier.class, self.later.class);
        let signals = scene.kernel.has_polling && address::zone(self.element.address) == Zone::Global;
        let all_write = first.writes() && second.writes() && line(self.earlier) == line(self.later);
        match (self.hazard, self.distance) {
            (Hazard::Scope, _) => "use the atomic without `_block`, which holds across the whole device",
            (Hazard::Guard, _) => "harmless if a stale value costs only a needless atomic; a `volatile` read says so",
            (Hazard::SameValue, _) => "harmless while nobody reads it meanwhile; to be strict, let one thread write it",
            (Hazard::Unacquired, _) => {
                "call `__threadfence()` after the atomic that sees the signal, or a stale value may be read"
            }
            _ if first.is_atomic() != second.is_atomic() && self.distance == Distance::OtherBlock => {
                "an atomic is safe only against other atomics: make both atomic, or move the plain access to another launch"
            }
            _ if first.is_atomic() != second.is_atomic() => {
                "an atomic is safe only against other atomics: make both atomic, or put `__syncthreads()` between them"
            }
            (_, Distance::OtherBlock) if signals => {
                "a flag or a lock orders data only with `__threadfence()` before it is set and after it is seen"
            }
            _ if all_write => {
                "give each thread a place of its own, or combine their values with an atomic such as `atomicAdd`"
            }
            (_, Distance::OtherBlock) => {
                "no barrier spans blocks: write to a separate array, use an atomic, or launch twice"
            }
            (_, Distance::SameBlock) => {
                "put `__syncthreads()` between the two, where every thread of the block reaches it"
            }
            (_, Distance::SameWarp) => "put `__syncwarp()` or `__syncthreads()` between the two",
        }
    }
}
