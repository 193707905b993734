//! Joins the accesses to the members of a `float4` or the like, which clang has split, into one access.
//!
//! Without this a misaligned vector would not fault, and a warp would seem to make four requests where it makes one.

use super::intrinsics::touches_memory;
use super::memory::{Direction, size};
use super::pointers::Pointers;
use crate::ir::{Access, Instruction, Op, Operand};

/// One access that stands for several instructions of a block.
pub struct Vector<'a> {
    pub direction: Direction,
    pub access: &'a Access,
    pub scalars: Vec<Operand>,
    /// The indices of those instructions.
    pub members: Vec<usize>,
}

impl Vector<'_> {
    /// Where it is made: a load in the place of its first member, and a store in that of its last.
    pub fn is_made_at(&self, index: usize) -> bool {
        let members = self.members.iter();
        Some(&index) == if self.direction == Direction::Load { members.min() } else { members.max() }
    }
}

/// A load or a store, and its value.
fn parts(instruction: &Instruction) -> Option<(Direction, &Access, &Operand)> {
    match &instruction.op {
        Op::Load(access) => Some((Direction::Load, access, &instruction.result)),
        Op::Store(access, value) => Some((Direction::Store, access, value)),
        _ => None,
    }
}

pub fn find<'a>(block: &'a [Instruction], pointers: &Pointers<'_>) -> Vec<Vector<'a>> {
    let mut vectors: Vec<Vector<'_>> = Vec::new();
    for head in 0..block.len() {
        let is_free = |index: &usize| !vectors.iter().any(|vector| vector.members.contains(index));
        let mut candidates = [16, 8, 4, 2].into_iter().filter_map(|bytes| starting_at(block, head, bytes, pointers));
        vectors.extend(candidates.find(|vector| vector.members.iter().all(is_free)));
    }
    vectors
}

/// The vector of so many bytes whose lowest member is the instruction `head`, if there is one.
fn starting_at<'a>(block: &'a [Instruction], head: usize, bytes: u64, pointers: &Pointers<'_>) -> Option<Vector<'a>> {
    let (direction, access, _) = parts(&block[head]).filter(|it| it.1.align >= bytes && size(it.2) < bytes)?;
    let ((base, start), space) = (pointers.split(&access.pointer.value), pointers.space(&access.pointer.value));
    // How far past the vector's start another access is, if that is known.
    let distance = |other: &Access| {
        let (other_base, offset) = pointers.split(&other.pointer.value);
        (other_base == base).then_some(offset.wrapping_sub(start))
    };
    let can_cross = |&index: &usize| match parts(&block[index]) {
        None => !touches_memory(&block[index].op),
        Some((_, other, value)) if other.volatile || value.ty.is_aggregate() => false,
        Some((Direction::Load, ..)) if direction == Direction::Load => true,
        Some((way, other, value)) => match distance(other) {
            Some(past) => way == direction || past >= bytes as i64 || past <= -(size(value) as i64),
            None => !space.may_overlap(pointers.space(&other.pointer.value)),
        },
    };
    let before = (0..head).rev().take_while(can_cross);
    let reach: Vec<_> = (head..block.len()).take_while(can_cross).chain(before).collect();
    let within = |&index: &usize| {
        let (_, other, value) = parts(&block[index]).filter(|it| it.0 == direction)?;
        let past = distance(other).filter(|&past| past > -(size(value) as i64) && past < bytes as i64)?;
        Some((past, index, value))
    };
    let mut found: Vec<_> = reach.iter().filter_map(within).collect();
    found.sort_by_key(|member| member.0);
    let end = found.iter().try_fold(0, |end, (past, _, value)| (*past == end).then_some(end + size(value) as i64))?;
    let (members, scalars) = found.into_iter().map(|(_, index, value)| (index, value.clone())).unzip();
    (end == bytes as i64).then_some(Vector { direction, access, scalars, members })
}
