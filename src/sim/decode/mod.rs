//! Turns a kernel's PTX, and that of every function it can call, into a [`Kernel`].
//!
//! Each function is lowered to operations on virtual registers, laid out so that lanes reconverge, and given as few
//! real registers as it needs. Its data flow shows what each of its accesses is for.

mod asynchronous;
mod constants;
mod control;
mod flow;
mod layout;
mod linker;
mod lowering;
mod matrix;
mod memory;
mod newer;
mod operands;
mod registers;
mod reloads;
mod subscripts;
mod survey;
mod texture;
mod warp;
mod wmma;

pub(super) use lowering::Lowering;
pub(crate) use operands::MULTIPROCESSORS;

use super::Program;
use super::kernel::Kernel;
use crate::ptx::SourceLine;

/// Something in a kernel that the simulator cannot run.
#[derive(Clone, Debug)]
pub(crate) struct Unsupported {
    /// Completes "the simulator does not support ...".
    pub what: String,
    pub at: Option<SourceLine>,
}

/// Decodes the module's function with this index, which is a kernel.
pub(super) fn kernel(program: &Program, function: usize) -> Result<Kernel, Unsupported> {
    linker::Linker::new(program, function).link()
}
