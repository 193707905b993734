//! Counts the clashes of a launch by their pair of lines, and picks each pair's most telling example.

use rustc_hash::FxHashMap;

use super::advice::{Example, Side, line_of};
use super::chunk::Clash;
use super::class::{Class, Hazard};
use super::order::{Distance, Numbering};
use super::record::Record;
use crate::analysis::naming;
use crate::finding::{Finding, Severity, Thread};
use crate::sim::kernel::Pc;
use crate::sim::lanes::{LANES, Lane, LaneMask};
use crate::sim::observer::{Scene, Witness};

#[derive(Default)]
pub(super) struct Reports {
    /// In the order in which they were first seen.
    races: Vec<Race>,
    by_lines: FxHashMap<[Option<(u32, u32)>; 2], usize>,
    /// The same, and quicker to ask: a racy loop clashes millions of times.
    by_instructions: FxHashMap<(Pc, Pc), usize>,
}

struct Race {
    example: Example,
    /// The accesses that met an earlier one.
    count: u64,
    /// The last step that was counted, and in which lanes.
    counted: (u64, LaneMask),
    /// Whether any of its clashes was between two writes.
    both_write: bool,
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
        // Cooperative groups write one value from many lanes, and their tiles of several warps count on shuffles to
        // keep each warp in step. Their callers can do nothing about either.
        let by_design =
            hazard == Hazard::SameValue || distance == Distance::SameWarp && scene.kernel.has_ordering_shuffles;
        let in_library = |record: &Record| scene.kernel.ops[record.pc as usize].at.is_some_and(|at| at.in_library);
        if by_design && in_library(old) && in_library(new) {
            return;
        }
        let Some((piece, theirs, ours)) = old.meetings(new, *bytes).next() else { return };
        let side = |record: &Record, lane: Lane| {
            let thread = numbering.within_block(record.warp) * LANES as u32 + lane.index() as u32;
            let thread = Thread { block: numbering.block(record.warp), thread };
            Side { who: Witness { pc: record.pc, thread }, class: record.class }
        };
        let example = || {
            let size = scene.kernel.memory_op(new.pc).map_or(1, |op| op.ty.bytes());
            let element = naming::element(scene, clash.chunk + u64::from(piece.trailing_zeros()), size);
            Example { hazard, distance, earlier: side(old, theirs), later: side(new, ours), element }
        };

        let index = *self.by_instructions.entry((old.pc, new.pc)).or_insert_with(|| {
            let (first, second) = (line_of(scene, old.pc), line_of(scene, new.pc));
            *self.by_lines.entry([first.min(second), first.max(second)]).or_insert_with(|| {
                self.races.push(Race { example: example(), count: 0, counted: (0, LaneMask::NONE), both_write: false });
                self.races.len() - 1
            })
        });
        let race = &mut self.races[index];
        race.both_write |= old.class.writes() && new.class.writes();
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

    pub fn findings(&self, scene: &Scene<'_>) -> Vec<Finding> {
        let contested = |side: Side| {
            let race = self.by_lines.get(&[line_of(scene, side.who.pc); 2]);
            side.class.writes() && race.is_some_and(|&index| self.races[index].both_write)
        };
        let finding = |Race { example, count, .. }: &Race| Finding {
            count: *count,
            ..example.finding(scene, contested(example.earlier) || contested(example.later))
        };
        self.races.iter().map(finding).collect()
    }
}
