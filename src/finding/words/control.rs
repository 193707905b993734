//! Words the faults of barriers and warp-level calls, and the ways in which a launch ends early.

use super::Words;
use crate::finding::{Halted, Site};

pub(super) fn barrier_divergence(site: &Site, other: &Site) -> Words {
    Words::new("threads of one block wait at different barriers")
        .by(site, "waits here")
        .by(other, "waits here")
        .help("every thread of the block must reach the same `__syncthreads()`: move it out of the branch or loop")
}

pub(super) fn barrier_skipped(site: &Site, exited: u32) -> Words {
    Words::new("some threads of the block never reach this barrier")
        .by(site, "waits here")
        .note(format!("{exited} had left the kernel, and hardware does not wait for those"))
        .help("to be strict, let every thread reach each `__syncthreads()`, and guard only the work")
}

pub(super) fn outside_mask(site: &Site, mask: u32) -> Words {
    Words::new("a lane makes a warp-level call with a mask that leaves it out")
        .by(site, "is not in the mask")
        .note(format!("the mask is {mask:#010x}"))
        .help("the mask must name exactly the lanes that make the call")
}

pub(super) fn never_arrives(site: &Site, absent: &Site, mask: u32) -> Words {
    Words::new("a warp-level call waits for a lane that never makes it")
        .by(site, "waits here")
        .by(absent, "is in the mask, but waits here instead")
        .note(format!("the mask is {mask:#010x}"))
        .help("let all the mask's lanes make the call, or take the mask from `__ballot_sync` before the branch")
}

pub(super) fn halted(site: &Site, why: &Halted) -> Words {
    match why {
        Halted::EndlessLoop => Words::new("a loop never ends")
            .by(site, "is still in this loop")
            .note("it repeats itself exactly, and no thread that can still run changes what it reads")
            .help("check its condition; if it waits for another thread, it must read with an atomic or through `volatile`"),
        Halted::Barrier => Words::new("a barrier waits for threads that will never come")
            .by(site, "waits here")
            .help("check the barrier's number and its count of threads"),
        Halted::OutOfSteps(steps) => Words::new(format!("the kernel has not finished after {steps} steps"))
            .by(site, "is still in this loop")
            .note("a step is one instruction of one warp")
            .help("check that the loop ends, and that the work is spread over the threads"),
        Halted::Assertion(text) => Words::new(format!("the assertion `{text}` failed")).by(site, "fails here"),
        Halted::Trap => Words::new("the kernel trapped")
            .by(site, "stops the kernel here")
            .note("`__trap()` does that, and so does code that the compiler found to be undefined"),
        Halted::NoGridBarrier => Words::new("the kernel trapped")
            .by(site, "stops the kernel here")
            .help("`grid.sync()` traps unless the launch is by `cudaLaunchCooperativeKernel`"),
        Halted::BadPointer { address, call } => Words::new(format!("{call} is given an invalid pointer"))
            .by(site, "does this")
            .note(format!("the pointer is {address:#x}")),
        Halted::OutputLimit { bytes } => Words::new(format!("the kernel prints more than the limit of {bytes} bytes"))
            .by(site, "prints here")
            .help("print from one thread only, or not at all"),
        Halted::ThreadMemoryLimit { bytes } => {
            Words::new(format!("the running threads' local memory is over the limit of {} MiB", bytes >> 20))
                .by(site, "needs it here")
                .help("use smaller local arrays, or less recursion")
        }
        Halted::CallDepthLimit { depth } => Words::new(format!("the calls at depth {depth} overflow the thread's stack"))
            .by(site, "calls here")
            .help("check that the recursion ends, or make it a loop"),
    }
}
