//! Counts the clashes of a launch by their pair of lines, and picks each pair's most telling example.

use rustc_hash::FxHashMap;

use super::chunk::Clash;
use super::model;
use super::order::Numbering;
use crate::analysis::naming::{self, Array};
use crate::analysis::recorder::Recorder;
use crate::finding::{self, Access, Cause, Diagnosis, Distance, Hazard, Race};
use crate::sim::kernel::{MemoryOp, Op, Pc, Strength};
use crate::sim::lanes::LaneMask;
use crate::sim::observer::{Scene, Witness};

#[derive(Default)]
pub(super) struct Reports {
    /// In the order in which they were first seen.
    tallies: Vec<Tally>,
    by_lines: FxHashMap<[Option<(u32, u32)>; 2], usize>,
    /// The same, and quicker to ask: a racy loop clashes millions of times.
    by_instructions: FxHashMap<(Pc, Pc), usize>,
}

/// The clashes between two lines.
struct Tally {
    example: Race,
    /// The example's two instructions.
    pcs: [Pc; 2],
    /// The accesses that met an earlier one.
    count: u64,
    /// The last step that was counted, and in which lanes.
    counted: (u64, LaneMask),
    /// Whether any of its clashes was between two writes.
    both_write: bool,
}

/// The file and line, without the column.
fn line_of(scene: &Scene<'_>, pc: Pc) -> Option<(u32, u32)> {
    scene.kernel.ops[pc as usize].at.map(|at| (at.file, at.line))
}

impl Reports {
    pub fn is_empty(&self) -> bool {
        self.tallies.is_empty()
    }

    pub fn add(
        &mut self,
        scene: &Scene<'_>,
        numbering: Numbering,
        (clash, hazard): (&Clash, Hazard),
        mut recorder: Option<&mut Recorder>,
    ) {
        let Clash { old, new, bytes, .. } = clash;
        let distance = numbering.distance(old.warp, new.warp);
        if model::is_spared(scene.kernel, hazard, distance, [old.pc, new.pc].map(|pc| &scene.kernel.ops[pc as usize])) {
            return;
        }
        let pairs = || {
            old.meetings(new, *bytes).map(|(piece, theirs, ours)| {
                let witnesses = [numbering.witness(old, theirs), numbering.witness(new, ours)];
                (clash.chunk + u64::from(piece.trailing_zeros()), witnesses)
            })
        };
        if let Some(recorder) = &mut recorder {
            pairs().for_each(|(address, witnesses)| recorder.race(scene, address, witnesses));
        }
        let Some((address, witnesses)) = pairs().next() else { return };
        let example =
            || (example(scene, (hazard, distance), address, witnesses, recorder.as_deref()), [old.pc, new.pc]);

        let index = *self.by_instructions.entry((old.pc, new.pc)).or_insert_with(|| {
            let (first, second) = (line_of(scene, old.pc), line_of(scene, new.pc));
            *self.by_lines.entry([first.min(second), first.max(second)]).or_insert_with(|| {
                let (example, pcs) = example();
                self.tallies.push(Tally { example, pcs, count: 0, counted: (0, LaneMask::NONE), both_write: false });
                self.tallies.len() - 1
            })
        });
        let (tally, both_write) = (&mut self.tallies[index], old.class.writes() && new.class.writes());
        tally.both_write |= both_write;
        let shown = &tally.example;
        if Race::rank(hazard, distance, both_write) > Race::rank(shown.hazard, shown.distance, shown.both_write()) {
            (tally.example, tally.pcs) = example();
        }
        let before = if tally.counted.0 == scene.step { tally.counted.1 } else { LaneMask::NONE };
        let lanes = new.meetings(new, *bytes).fold(before, |all, (_, lane, _)| all | LaneMask::only(lane));
        tally.count += u64::from((lanes - before).count());
        tally.counted = (scene.step, lanes);
    }

    pub fn diagnoses(&self, scene: &Scene<'_>) -> Vec<Diagnosis> {
        let races_with_itself =
            |pc: Pc| self.by_lines.get(&[line_of(scene, pc); 2]).is_some_and(|&index| self.tallies[index].both_write);
        let contested = |&pc: &Pc| {
            scene
                .kernel
                .memory_op(pc)
                .is_some_and(|op| op.purpose.uses.written_back || op.writes() && races_with_itself(pc))
        };
        let diagnosis = |tally: &Tally| {
            let race = Race { contested: tally.pcs.iter().any(contested), ..tally.example.clone() };
            Diagnosis { count: tally.count, ..Cause::Race(Box::new(race)).into() }
        };
        self.tallies.iter().map(diagnosis).collect()
    }
}

fn example(
    scene: &Scene<'_>,
    (hazard, distance): (Hazard, Distance),
    address: u64,
    witnesses: [Witness; 2],
    recorder: Option<&Recorder>,
) -> Race {
    let [earlier, later] = witnesses.map(|who| access(scene, who, address, recorder));
    let ops = || witnesses.iter().filter_map(|who| scene.kernel.memory_op(who.pc));
    Race {
        hazard,
        distance,
        element: naming::element(scene, address, ops().next_back().map_or(1, |op| op.ty.bytes())),
        array: Array::near(scene.memory, Some(scene.kernel), address, 1).map_or(address, |array| array.start),
        earlier,
        later,
        contested: false,
        signals: scene.kernel.ops.iter().filter_map(Op::memory).any(MemoryOp::is_flag),
        checks_first: ops().any(|op| !op.writes() && op.purpose.uses.checks_first()),
        also: Vec::new(),
    }
}

fn access(scene: &Scene<'_>, who: Witness, address: u64, recorder: Option<&Recorder>) -> Access {
    let op = scene.kernel.memory_op(who.pc).expect("only loads, stores and atomics are recorded");
    let strength = match op.strength {
        Strength::Plain => finding::Strength::Plain,
        Strength::Volatile => finding::Strength::Volatile,
        Strength::Atomic(_) if op.is_compare_and_swap() => finding::Strength::Swap,
        Strength::Atomic(_) => finding::Strength::Atomic,
    };
    let event = recorder.and_then(|recorder| recorder.latest(scene, who, address));
    let touch = recorder.zip(event).and_then(|(recorder, event)| recorder.trace().events[event].touch.as_ref());
    let value = touch.map(|touch| touch.after);
    Access { site: naming::site(scene, who), operation: op.operation(), strength, event, value }
}
