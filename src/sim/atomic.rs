//! What an atomic read-modify-write makes of a value.

use super::alu::{self, Int};
use super::kernel::Update;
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
