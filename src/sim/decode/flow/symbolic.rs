//! Value numbering: tells when two addresses are the same expression, and when an operand is a constant.
//!
//! Sums stay sums, so `[p + 4]` matches a register that was set to `p + 4`. Everything else is hashed.

use crate::sim::address::{self, Area, Zone};
use crate::sim::alu::{Algebra, Flow};
use crate::sim::kernel::{Action, Constant, Kernel, Op, Slot, Symbolic};
use crate::sim::scramble;

impl Symbolic {
    /// A byte of one routine's frame.
    pub(super) fn in_frame(routine: usize, area: Area, offset: usize) -> Self {
        Self { base: 1 + 2 * routine as u64 + area as u64, offset: offset as u32, varies: false }
    }

    /// Whether it is one known place in shared memory or in a frame.
    pub(super) fn is_fixed(self) -> bool {
        self.base >> 32 == 0
    }

    pub(super) fn is_parameter(self) -> bool {
        self.is_fixed() && self.base != 0 && self.base.is_multiple_of(2)
    }

    fn opaque(hash: u64, varies: bool) -> Self {
        Self { base: scramble(hash), offset: 0, varies }
    }

    fn constant(bits: u64) -> Self {
        let base = if address::zone(bits) == Zone::Global { scramble(bits >> 32) } else { 0 };
        Self { base, offset: bits as u32, varies: false }
    }

    fn plus(self, other: Self) -> Self {
        let (base, offset) = (self.base.wrapping_add(other.base), self.offset.wrapping_add(other.offset));
        Self { base, offset, varies: self.varies || other.varies }
    }
}

/// Gives each access of the kernel's next routine its address and operand. `writes` counts each register's writers.
pub(super) fn mark(ops: &mut [Op], writes: &[u32], kernel: &Kernel) {
    let routine = kernel.routines.len();
    let unknown = |register: usize| Symbolic::opaque((routine as u64 + 1) << 32 | register as u64, true);
    let mut values: Vec<_> = (0..writes.len()).map(unknown).collect();
    let bits = |slot: Slot| match kernel.constants.get(slot.index()) {
        Some(&Constant::Bits(bits)) if !slot.is_register() => Some(bits),
        _ => None,
    };
    for op in ops {
        let value = |&slot: &Slot| match bits(slot) {
            Some(bits) => Symbolic::constant(bits),
            None if slot.is_register() => values[slot.index()],
            None => Symbolic::opaque(!(slot.index() as u64), false),
        };
        let result = match &mut op.action {
            Action::Memory(memory) => {
                memory.purpose.address = value(&op.src[0]).plus(Symbolic::constant(memory.offset));
                memory.purpose.operand = op.src[1..].last().map(value).unwrap_or_default();
                continue;
            }
            Action::FrameAddress(area, offset) => Symbolic::in_frame(routine, *area, *offset as usize),
            // A byte and the word that holds it count as one address.
            Action::Compute(and)
                if and.flow == Flow::And && bits(op.src[1]).is_some_and(|mask| mask | 7 == u64::MAX) =>
            {
                value(&op.src[0])
            }
            Action::Compute(compute) => op.src.iter().map(value).fold(Symbolic::default(), |all, next| {
                let mix = |hash: u64| scramble(scramble(all.base ^ hash) ^ next.base) ^ u64::from(next.offset);
                match compute.algebra {
                    Algebra::Sum => all.plus(next),
                    Algebra::Choice => Symbolic::opaque(mix(1), all.varies || next.varies),
                    Algebra::Opaque(hash) => Symbolic::opaque(mix(hash), all.varies || next.varies),
                }
            }),
            _ => continue,
        };
        if writes[op.dst[0].index()] == 1 {
            values[op.dst[0].index()] = result;
        }
    }
}
