//! Which bytes of global memory a piece of work read, wrote or updated, and on which line.
//!
//! A launch records one only when its caller knows that something else may use memory at the same time.

mod bytes;

use std::ops::Range;

use bytes::ByteSet;
use rustc_hash::FxHashMap;

use super::naming;
use crate::finding::{Location, Operation};
use crate::sim::address::{self, Zone};
use crate::sim::kernel::{MemoryOp, Pc, Strength};
use crate::sim::lanes::Row;
use crate::sim::observer::{Scene, Subwarp};

#[derive(Default)]
pub(crate) struct Footprint {
    pub parts: Vec<Part>,
    /// The part of each instruction, by its kernel's index.
    by_instruction: FxHashMap<(usize, Pc), usize>,
}

/// The bytes that one line uses in one manner.
pub(crate) struct Part {
    pub manner: Manner,
    /// `None` outside the user's kernels.
    pub place: Option<Location>,
    pub bytes: ByteSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Manner {
    pub operation: Operation,
    pub atomic: bool,
    /// Whether it is an atomic that holds towards the host too.
    pub system_wide: bool,
    /// Whether it can be a signal to or from outside the kernel: it is volatile, system-wide, or an atomic in a kernel
    /// that has fences.
    pub signals: bool,
    /// Whether it can be a wait for such a signal.
    pub polls: bool,
}

impl Manner {
    pub fn plain(operation: Operation) -> Self {
        Self { operation, atomic: false, system_wide: false, signals: false, polls: false }
    }

    fn of(op: &MemoryOp, has_fences: bool) -> Self {
        let atomic = matches!(op.strength, Strength::Atomic(_));
        let signals = op.strength == Strength::Volatile || op.system_wide || (atomic && (has_fences || op.acquires));
        Self { operation: op.operation(), atomic, system_wide: op.system_wide, signals, polls: signals && op.polls() }
    }
}

impl Footprint {
    /// Adds bytes that a copy or the like uses.
    pub fn add(&mut self, operation: Operation, bytes: Range<u64>) {
        let part = self.part(Manner::plain(operation), None);
        self.parts[part].bytes.insert(bytes);
    }

    pub(super) fn absorb(&mut self, other: Self) {
        for Part { manner, place, bytes } in other.parts {
            let part = self.part(manner, place);
            self.parts[part].bytes.absorb(bytes);
        }
    }

    fn part(&mut self, manner: Manner, place: Option<Location>) -> usize {
        let line = |place: &Option<Location>| place.as_ref().map(|place| (place.file.clone(), place.line));
        let known = self.parts.iter().position(|part| part.manner == manner && line(&part.place) == line(&place));
        known.unwrap_or_else(|| {
            self.parts.push(Part { manner, place, bytes: ByteSet::default() });
            self.parts.len() - 1
        })
    }

    pub(super) fn record(&mut self, scene: &Scene<'_>, subwarp: Subwarp, op: &MemoryOp, addresses: &Row) {
        let mut starts = subwarp.lanes.into_iter().map(|lane| addresses[lane]);
        let Some(first) = starts.next().filter(|&first| address::zone(first) == Zone::Global) else { return };
        let instruction = (scene.kernel_index, subwarp.pc);
        if !self.by_instruction.contains_key(&instruction) {
            let part = self.part(Manner::of(op, scene.kernel.has_fences), naming::place(scene, subwarp.pc));
            self.by_instruction.insert(instruction, part);
        }
        let (bytes, size) = (&mut self.parts[self.by_instruction[&instruction]].bytes, u64::from(op.bytes()));
        let mut run = first..first + size;
        for start in starts {
            if (run.start..=run.end).contains(&start) {
                run.end = run.end.max(start + size);
            } else {
                bytes.insert(std::mem::replace(&mut run, start..start + size));
            }
        }
        bytes.insert(run);
    }

    /// Each pair of parts that share a byte and of which one writes, with the first such byte.
    pub fn conflicts<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = ([&'a Part; 2], u64)> {
        let pairs = self.parts.iter().flat_map(|ours| other.parts.iter().map(move |theirs| [ours, theirs]));
        let writing = pairs.filter(|pair| pair.iter().any(|part| part.manner.operation.writes()));
        writing.filter_map(|pair| Some((pair, pair[0].bytes.first_shared(&pair[1].bytes)?)))
    }
}
