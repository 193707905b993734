//! Tells cheaply whether a kernel uses up its budget of steps. The checks cost far more than the steps themselves, so an
//! endless loop is found with none of them, and then checked for only a short while.

use std::sync::Arc;

use super::simulator::Simulator;
use super::{Conditions, Step, Workload};
use crate::finding::Finding;
use crate::sim::kernel::{MemoryOp, Scope};
use crate::sim::lanes::Row;
use crate::sim::observer::{Access, BlockAt, Events, Fault, Interest, OpTally, Scene, Subwarp, Value};
use crate::sim::{Extent, Gpu, Observer, Program, Unsupported};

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
        Interest { tallies: false, values: false }
    }

    fn constants_read(&mut self, _: &Scene<'_>, _: Subwarp, _: &MemoryOp, _: &Row) {}
    fn findings_so_far(&self, _: &Scene<'_>) -> Vec<Finding> {
        Vec::new()
    }

    fn freed(&mut self, _: Extent) {}
    fn refused(&mut self, _: &Program, _: &Unsupported) {}
    fn launch_started(&mut self, _: &Scene<'_>) {}
    fn launch_ended(&mut self, _: &Scene<'_>, _: &[OpTally]) {}
    fn block_started(&mut self, _: &Scene<'_>, _: BlockAt) {}
    fn access(&mut self, _: &Scene<'_>, _: &Access<'_>) {}
    fn consumed(&mut self, _: &Scene<'_>, _: &Access<'_>) {}
    fn copy_ended(&mut self, _: &Scene<'_>, _: &Access<'_>) {}
    fn value(&mut self, _: &Scene<'_>, _: &Value) {}
    fn fence(&mut self, _: &Scene<'_>, _: Subwarp, _: Scope) {}
    fn warp_synced(&mut self, _: &Scene<'_>, _: &[Subwarp]) {}
    fn arrived(&mut self, _: Subwarp, _: usize) {}
    fn barrier_passed(&mut self, _: &Scene<'_>, _: BlockAt, _: &[Subwarp], _: Option<usize>) {}
    fn fault(&mut self, _: &Scene<'_>, _: &Fault) {}
}
