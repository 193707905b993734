//! Counts the faults that the simulator meets in a launch, and words the first of each as a finding.

use std::mem::Discriminant;

use rustc_hash::FxHashMap;

use super::addresses::Stray;
use super::{naming, undefined};
use crate::finding::{Finding, Kind};
use crate::ptx::SourceLine;
use crate::sim::kernel::Pc;
use crate::sim::observer::{Fault, Hang, Scene, Trouble, Witness};
use crate::sim::{Program, Unsupported};

#[derive(Default)]
pub(super) struct Faults {
    /// Each with its precedence.
    findings: Vec<(Precedence, Finding)>,
    /// By what happened, where, and the other line involved.
    known: FxHashMap<(Discriminant<Trouble>, Pc, Option<SourceLine>), usize>,
}

impl Faults {
    pub fn add(&mut self, scene: &Scene<'_>, fault: &Fault) {
        let other = match &fault.what {
            Trouble::Poisoned { origin, .. } => origin.at,
            Trouble::BarrierDivergence { other } | Trouble::NeverArrives { absent: other, .. } => {
                scene.kernel.ops[other.pc as usize].at
            }
            _ => None,
        };
        let index =
            *self.known.entry((std::mem::discriminant(&fault.what), fault.who.pc, other)).or_insert_with(|| {
                let mut finding = Finding { count: 0, ..describe(scene, fault) };
                finding.threads.insert(0, fault.who.thread);
                self.findings.push((precedence(scene, fault), finding));
                self.findings.len() - 1
            });
        self.findings[index].1.count += 1;
    }

    pub fn into_findings(mut self) -> impl Iterator<Item = Finding> {
        self.findings.sort_by_key(|&(precedence, _)| precedence);
        self.findings.into_iter().map(|(_, finding)| finding)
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

pub(super) fn refusal(program: &Program, why: &Unsupported) -> Finding {
    let finding = Finding::error(Kind::Unsupported, format!("the simulator does not support {}", why.what))
        .note("this says nothing about whether the kernel is right");
    Finding { locations: naming::location(program, why.at, "it is used here").into_iter().collect(), ..finding }
}

fn describe(scene: &Scene<'_>, Fault { who, what }: &Fault) -> Finding {
    let place = |who: Witness, does: &str| {
        naming::place(scene, who.pc, format!("{} {does}", naming::thread(scene, who.thread)))
    };
    let alone =
        |finding: Finding, does: &str| Finding { locations: place(*who, does).into_iter().collect(), ..finding };
    let beside = |mut finding: Finding, other: Witness, does: &str| {
        finding.locations.extend(place(other, does));
        Finding { threads: vec![other.thread], ..finding }
    };
    match what {
        Trouble::OutOfBounds { address } => Stray::new(scene, *who, *address).out_of_bounds(),
        Trouble::InvalidAddress { address } => Stray::new(scene, *who, *address).invalid(),
        Trouble::Misaligned { address } => Stray::new(scene, *who, *address).misaligned(),
        Trouble::Poisoned { origin, usage } => undefined::used(scene, *who, *origin, *usage),
        Trouble::BadPointer { address, call } => {
            let finding = Finding::error(Kind::InvalidAddress, format!("{call} is given an invalid pointer"));
            alone(finding.note(format!("the pointer is {address:#x}")), "does this")
        }
        Trouble::BarrierDivergence { other } => {
            let finding = Finding::error(Kind::BarrierDivergence, "threads of one block wait at different barriers")
                .help("every thread of the block must reach the same `__syncthreads()`: move it out of the branch or loop");
            beside(alone(finding, "waits here"), *other, "waits here")
        }
        Trouble::BarrierSkipped { exited } => {
            let finding =
                Finding::warning(Kind::BarrierDivergence, "some threads of the block never reach this barrier")
                    .note(format!("{exited} had left the kernel, and hardware does not wait for those"))
                    .help("to be strict, let every thread reach each `__syncthreads()`, and guard only the work");
            alone(finding, "waits here")
        }
        Trouble::OutsideMask { mask } => {
            let finding =
                Finding::error(Kind::WarpSync, "a lane makes a warp-level call with a mask that leaves it out")
                    .note(format!("the mask is {:#010x}", mask.0))
                    .help("the mask must name exactly the lanes that make the call");
            alone(finding, "is not in the mask")
        }
        Trouble::NeverArrives { mask, absent } => {
            let finding = Finding::error(Kind::WarpSync, "a warp-level call waits for a lane that never makes it")
                .note(format!("the mask is {:#010x}", mask.0))
                .help(
                    "let all the mask's lanes make the call, or take the mask from `__ballot_sync` before the branch",
                );
            beside(alone(finding, "waits here"), *absent, "is in the mask, but waits here instead")
        }
        Trouble::Hang(why) => {
            alone(hang(*why), if matches!(why, Hang::Barrier) { "waits here" } else { "is still in this loop" })
        }
        Trouble::Assert { text } => {
            alone(Finding::error(Kind::Assert, format!("the assertion `{text}` failed")), "fails here")
        }
        Trouble::Trap => {
            let finding = Finding::error(Kind::Assert, "the kernel trapped")
                .note("`__trap()` does that, and so does code that the compiler found to be undefined");
            alone(finding, "stops the kernel here")
        }
        Trouble::OutputLimit { bytes } => {
            let finding =
                Finding::error(Kind::OverBudget, format!("the kernel prints more than the limit of {bytes} bytes"));
            alone(finding.help("print from one thread only, or not at all"), "prints here")
        }
        Trouble::ThreadMemoryLimit { bytes } => {
            let message = format!("the running threads' local memory is over the limit of {} MiB", bytes >> 20);
            alone(
                Finding::error(Kind::OverBudget, message).help("use smaller local arrays, or less recursion"),
                "needs it here",
            )
        }
        Trouble::CallDepthLimit { depth } => {
            let finding =
                Finding::error(Kind::OverBudget, format!("the calls at depth {depth} overflow the thread's stack"));
            alone(finding.help("check that the recursion ends, or make it a loop"), "calls here")
        }
    }
}

fn hang(why: Hang) -> Finding {
    match why {
        Hang::Forever => Finding::error(Kind::Hang, "a loop never ends")
            .note("it repeats itself exactly, and no thread that can still run changes what it reads")
            .help("check its condition; if it waits for another thread, it must read with an atomic or through `volatile`"),
        Hang::Barrier => Finding::error(Kind::Hang, "a barrier waits for threads that will never come")
            .help("check the barrier's number and its count of threads"),
        Hang::OutOfSteps(steps) => Finding::error(Kind::Hang, format!("the kernel has not finished after {steps} steps"))
            .note("a step is one instruction of one warp")
            .help("check that the loop ends, and that the work is spread over the threads"),
    }
}
