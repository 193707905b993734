//! Counts the faults that the simulator meets in a launch, and finds the cause of the first of each.

use std::mem::Discriminant;

use rustc_hash::FxHashMap;

use super::addresses::{self, BadAccess};
use super::{naming, rows, undefined};
use crate::finding::{Cause, CopyRace, Diagnosis, Fate, Storage};
use crate::ptx::SourceLine;
use crate::sim::kernel::Pc;
use crate::sim::observer::{Fault, Scene, Trouble};
use crate::sim::{Program, Unsupported};

#[derive(Clone, Default)]
pub(super) struct Faults {
    /// Each with its precedence.
    found: Vec<(Precedence, Diagnosis)>,
    /// By what happened, where, and the other line involved.
    known: FxHashMap<(Discriminant<Trouble>, Pc, Option<SourceLine>), usize>,
}

impl Faults {
    pub fn add(&mut self, scene: &Scene<'_>, fault: &Fault) {
        let other = match &fault.what {
            Trouble::Poisoned { origin, .. } => origin.at,
            Trouble::BarrierDivergence { other }
            | Trouble::NeverArrives { absent: other, .. }
            | Trouble::CopyInFlight { copy: other, .. } => scene.kernel.ops[other.pc as usize].at,
            _ => None,
        };
        let index =
            *self.known.entry((std::mem::discriminant(&fault.what), fault.who.pc, other)).or_insert_with(|| {
                self.found.push((precedence(scene, fault), Diagnosis { count: 0, ..cause(scene, fault).into() }));
                self.found.len() - 1
            });
        self.found[index].1.count += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub fn into_diagnoses(mut self) -> impl Iterator<Item = Diagnosis> {
        self.found.sort_by_key(|&(precedence, _)| precedence);
        self.found.into_iter().map(|(_, diagnosis)| diagnosis)
    }
}

/// What a reader should see first. Of the faults of one kind on one line, only the first is shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    StrayWrite,
    Other,
    /// Often the result of another fault.
    Undefined,
}

fn precedence(scene: &Scene<'_>, fault: &Fault) -> Precedence {
    match (&fault.what, scene.kernel.memory_op(fault.who.pc)) {
        (Trouble::OutOfBounds { .. }, Some(op)) if op.writes() => Precedence::StrayWrite,
        (Trouble::Poisoned { .. }, _) => Precedence::Undefined,
        _ => Precedence::Other,
    }
}

pub(super) fn refusal(program: &Program, why: &Unsupported) -> Cause {
    Cause::Unsupported(why.what.clone(), naming::location(program, why.at))
}

fn cause(scene: &Scene<'_>, Fault { who, what }: &Fault) -> Cause {
    let site = naming::site(scene, *who);
    match *what {
        Trouble::OutOfBounds { address, .. } => BadAccess::new(scene, *who, address).out_of_bounds(),
        Trouble::OutsideRow { ref subscripts, ref indices, position } => {
            rows::cause(scene, *who, subscripts, indices, position)
        }
        Trouble::InvalidAddress { address } => BadAccess::new(scene, *who, address).invalid(),
        Trouble::Misaligned { address } => BadAccess::new(scene, *who, address).misaligned(),
        Trouble::Poisoned { origin, usage } => {
            undefined::cause(scene.program, scene.memory, origin, Fate::Used(site, usage))
        }
        Trouble::BarrierDivergence { other } => Cause::BarrierDivergence(site, naming::site(scene, other)),
        Trouble::BarrierSkipped { exited } => Cause::BarrierSkipped(site, exited),
        Trouble::OutsideMask { mask } => Cause::OutsideMask(site, mask.0),
        Trouble::NeverArrives { mask, absent } => Cause::NeverArrives(site, naming::site(scene, absent), mask.0),
        Trouble::CopyInFlight { copy, address } => {
            let op = scene.kernel.memory_op(who.pc).expect("only an access meets a copy");
            let (copy, element) = (naming::site(scene, copy), naming::element(scene, address, op.ty.bytes()));
            let is_source = addresses::storage(address) == Storage::Global;
            Cause::CopyRace(Box::new(CopyRace { site, operation: op.operation(), copy, element, is_source }))
        }
        Trouble::Misuse(how) => Cause::Misuse(site, how),
        Trouble::Halted(ref why) => Cause::Halted(site, why.clone()),
    }
}
