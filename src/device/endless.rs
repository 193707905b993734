//! Tells cheaply whether a kernel uses up its budget of steps. The checks cost far more than the steps themselves, so an
//! endless loop is found with none of them, and then checked for only a short while.

use std::sync::Arc;

use super::simulator::Simulator;
use super::{Conditions, Step, Workload};
use crate::sim::observer::{Events, Helper, Interest};
use crate::sim::{Gpu, Observer, Program};

/// Only for a workload of one launch, since a smaller budget would also stop the launches before the endless one.
pub(crate) fn is_endless(
    program: &Arc<Program>,
    workload: &Workload,
    contents: &[Option<&[u8]>],
    conditions: Conditions,
) -> bool {
    if workload.steps.iter().filter(|step| matches!(step, Step::Launch(_))).count() != 1 {
        return false;
    }
    let Ok(gpu) = Gpu::new(Arc::clone(program), conditions.seed, conditions.limits) else { return false };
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
