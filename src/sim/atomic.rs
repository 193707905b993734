//! What an atomic read-modify-write makes of a value.

use super::alu::{self, Int};
use super::kernel::Update;
use super::words::{read, replace};
use crate::ptx::Type;

#[inline(always)]
pub(super) fn updated(update: Update, ty: Type, int: Int, [old, b, c]: [u64; 3], in_global: bool) -> u64 {
    let (old_rank, b_rank) = (int.rank(old), int.rank(b));
    match update {
        Update::Add if ty.is_float() => alu::atomic_add(ty, old, b, in_global),
        Update::Add => old.wrapping_add(b),
        Update::Min if b_rank < old_rank => b,
        Update::Max if b_rank > old_rank => b,
        Update::CompareAndSwap if b_rank == old_rank => c,
        Update::Min | Update::Max | Update::CompareAndSwap => old,
        Update::Inc if old_rank >= b_rank => 0,
        Update::Inc => old + 1,
        Update::Dec if old == 0 || old_rank > b_rank => b,
        Update::Dec => old - 1,
        Update::And => old & b,
        Update::Or => old | b,
        Update::Xor => old ^ b,
        Update::Exchange => b,
    }
}

/// Carries out atomics of one sort on global memory, each with its position and its one operand.
pub(super) fn apply_all(update: Update, ty: Type, data: &mut [u8], atomics: impl Iterator<Item = (usize, u64)>) {
    let (int, bytes) = (Int::of(ty), ty.bytes());
    for (at, operand) in atomics {
        let new = |old: u64| updated(update, ty, int, [old, operand, 0], true);
        match bytes {
            2 => replace::<2>(data, at, new(read::<2>(data, at))),
            4 => replace::<4>(data, at, new(read::<4>(data, at))),
            _ => replace::<8>(data, at, new(read::<8>(data, at))),
        };
    }
}
