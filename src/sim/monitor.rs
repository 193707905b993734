//! Lets a caller follow a long launch, and stop it.

use std::ops::ControlFlow;

use crate::finding::Finding;

/// Is called every few milliseconds while kernels run. With `Break`, the launch ends with `Halt::OverLimit`.
pub(crate) type Monitor = Box<dyn FnMut(&Pulse<'_>) -> ControlFlow<()> + Send>;

/// How far a launch has come.
pub(crate) struct Pulse<'a> {
    /// The kernel's name in the source.
    pub kernel: &'a str,
    /// Counted from 1.
    pub launch: u64,
    pub blocks_done: u64,
    pub blocks: u64,
    /// Gives what has been found so far, in this launch and in those before it.
    pub findings: &'a dyn Fn() -> Vec<Finding>,
}
