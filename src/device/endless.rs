//! Spares a kernel that never ends most of the checks. They can cost far more than the steps themselves, so an endless
//! loop is found with none of them, and then checked for only a short while.

use std::sync::Arc;

use super::simulator::{Simulation, Simulator, simulate};
use super::{Conditions, Step, Workload};
use crate::analysis::Recording;
use crate::finding::Kind;
use crate::sim::observer::{Events, Helper, Interest};
use crate::sim::{Limits, Observer, Program};

/// A kernel that ends within its budget divided by this is run only once. Nearly every right one does.
const FIRST_TRY_DIVISOR: u64 = 16;

/// How much of a launch that will never finish is checked.
const CHECKED_STEPS: u64 = 20_000;

/// The same as [`simulate`], for a kernel that may use up its budget of steps.
pub(crate) fn simulate_warily(
    program: &Arc<Program>,
    workload: &Workload,
    contents: &[Option<&[u8]>],
    conditions: Conditions,
    recording: Recording,
) -> Simulation {
    let within = |steps_per_launch| {
        let limits = Limits { steps_per_launch, ..conditions.limits };
        simulate(program, workload, contents, Conditions { limits, ..conditions }, recording.clone())
    };
    let steps = conditions.limits.steps_per_launch;
    let first_try = within(steps / FIRST_TRY_DIVISOR);
    if first_try.results.is_some() {
        return first_try;
    }
    if steps <= CHECKED_STEPS || !is_endless(program, workload, contents, conditions) {
        return within(steps);
    }
    let mut run = within(CHECKED_STEPS);
    for hang in run.findings.iter_mut().filter(|finding| finding.kind == Kind::Hang) {
        hang.notes
            .push(format!("it was also run without checks, and had not finished after the lesson's {steps} steps"));
    }
    run
}

/// Only for a workload of one launch, since a smaller budget would also stop the launches before the endless one.
fn is_endless(program: &Arc<Program>, workload: &Workload, contents: &[Option<&[u8]>], conditions: Conditions) -> bool {
    if workload.steps.iter().filter(|step| matches!(step, Step::Launch(_))).count() != 1 {
        return false;
    }
    let Ok(gpu) = conditions.gpu(program) else { return false };
    let mut device = Simulator { gpu, analysis: Unchecked };
    let ended = workload.upload(&mut device, contents).and_then(|addresses| workload.execute(&mut device, &addresses));
    ended.is_err_and(|stop| stop.is_hang()) && device.gpu.steps() >= conditions.limits.steps_per_launch
}

struct Unchecked;

impl Observer for Unchecked {}

impl Events for Unchecked {
    fn interest(&self) -> Interest {
        Interest { tallies: false, values: false, addresses: false }
    }

    fn helper(&self) -> Option<Box<dyn Helper>> {
        None
    }
}
