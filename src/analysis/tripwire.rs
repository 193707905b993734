//! Notes whether a launch touches chosen bytes, for a caller that knows who else was using them meanwhile.

use crate::sim::kernel::Strength;
use crate::sim::observer::Access;

/// One byte of global memory, and what has been done to it.
pub(crate) struct Tripwire {
    address: u64,
    /// By a plain load: polling is meant to meet other writers.
    pub read: bool,
    pub written: bool,
}

impl Tripwire {
    pub fn at(address: u64) -> Self {
        Self { address, read: false, written: false }
    }

    pub(super) fn access(&mut self, access: &Access<'_>) {
        let covers = |lane| self.address.wrapping_sub(access.addresses[lane]) < access.op.bytes().into();
        if access.subwarp.lanes.into_iter().any(covers) {
            self.written |= access.op.writes();
            self.read |= !access.op.writes() && access.op.strength == Strength::Plain;
        }
    }
}
