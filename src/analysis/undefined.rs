//! Traces a value that nobody wrote back to the read that it came from.

use super::addresses::storage;
use super::naming::{self, Array};
use crate::finding::{Cause, Diagnosis, Fate, Finding, Undefined, Unset};
use crate::sim::bytes::{Origin, Reason};
use crate::sim::kernel::{Action, Kernel, Op, Special};
use crate::sim::{Address, Gpu, Memory, Program};

/// An `uninitialized` error if a range of global memory holds a value that nobody wrote. It points at the read
/// that the value was copied from, and has no location where the range was simply never written.
pub fn undefined_in(gpu: &Gpu, start: Address, bytes: u64) -> Option<Finding> {
    undefined_output(gpu, start, bytes).as_ref().map(Diagnosis::finding)
}

/// The same, before it is put into words.
pub(crate) fn undefined_output(gpu: &Gpu, start: Address, bytes: u64) -> Option<Diagnosis> {
    let unreported = |(_, origin): &(u64, Option<Origin>)| origin.is_none_or(|origin| origin.cause != Reason::Reported);
    let mut poisoned = gpu.memory.poisoned(start, bytes).filter(unreported);
    let (address, origin) = poisoned.next()?;
    let array = Array::near(&gpu.memory, None, address, 1)?;
    let mut indices: Vec<_> =
        [address].into_iter().chain(poisoned.map(|(at, _)| at)).map(|at| array.index(at)).collect();
    indices.dedup();
    let element = array.element(address);
    let cause = match origin {
        Some(origin) => cause(&gpu.program, &gpu.memory, origin, Fate::Output(element)),
        None => {
            let source = Unset::Memory(storage(address), Some(element.clone()));
            Cause::Undefined(Box::new(Undefined { source, read_at: None, fate: Fate::NeverWritten(element) }))
        }
    };
    Some(Diagnosis { count: indices.len() as u64, seed: Some(gpu.seed()), ..cause.into() })
}

pub(super) fn cause(program: &Program, memory: &Memory, origin: Origin, fate: Fate) -> Cause {
    let kernel = program.kernel(origin.kernel as usize).as_ref().ok();
    let element = |address, bytes: u8| Array::near(memory, kernel, address, bytes.into()).map(|it| it.element(address));
    let source = match origin.cause {
        Reason::Memory { address, bytes } => Unset::Memory(storage(address), element(address, bytes)),
        Reason::AbsentLane(lane) => Unset::AbsentLane { lane, active_mask: kernel.is_some_and(uses_active_mask) },
        Reason::Variable | Reason::Reported => Unset::Variable,
    };
    Cause::Undefined(Box::new(Undefined { source, read_at: naming::location(program, origin.at), fate }))
}

fn uses_active_mask(kernel: &Kernel) -> bool {
    let is_users = |op: &&Op| op.at.is_some_and(|at| !at.in_library);
    kernel.ops.iter().filter(is_users).any(|op| matches!(op.action, Action::Special(Special::ActiveMask)))
}
