//! Global memory as running blocks see it: the real one, or a [draft](crate::sim::draft) on top of it.

use std::ops::Deref;

use super::warp::{Strand, Turn};
use super::window::{Store, Window};
use crate::sim::bytes::Bytes;
use crate::sim::draft::{Draft, Role, Spoiled};
use crate::sim::kernel::{Effect, MemoryOp, Op, Scope, Strength, Update};
use crate::sim::lanes::Row;
use crate::sim::observer::Usage;
use crate::sim::{Halt, Memory};

pub(super) enum Global<'a> {
    Whole(&'a mut Memory),
    Drafted(&'a Memory, Box<Draft<'a>>),
}

/// How an access reaches its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    Direct,
    /// It reads an array that no draft writes.
    Unraced,
    /// It goes to the draft's copies.
    Copied {
        stands_apart: bool,
    },
    /// It is an atomic that the draft makes later.
    PutOff,
}

impl Deref for Global<'_> {
    type Target = Memory;
    #[inline]
    fn deref(&self) -> &Memory {
        match self {
            Self::Whole(memory) => memory,
            Self::Drafted(memory, _) => memory,
        }
    }
}

impl Global<'_> {
    /// `None` in a draft, which may not change memory itself.
    pub fn whole(&mut self) -> Option<&mut Memory> {
        if let Self::Whole(memory) = self { Some(memory) } else { None }
    }

    /// The bytes of an allocation, or with `None` the draft's copies.
    #[inline]
    pub fn bytes(&self, allocation: Option<usize>) -> &Bytes {
        match (self, allocation) {
            (_, Some(index)) => self.allocations[index].bytes(),
            (Self::Drafted(_, draft), None) => &draft.chunks.bytes,
            (Self::Whole(_), None) => unreachable!("only a draft has copies"),
        }
    }

    #[inline]
    pub fn bytes_mut(&mut self, allocation: Option<usize>) -> &mut Bytes {
        match (self, allocation) {
            (Self::Whole(memory), Some(index)) => memory.allocations[index].bytes_mut(),
            (Self::Drafted(_, draft), None) => &mut draft.chunks.bytes,
            _ => unreachable!("a draft writes its copies, and only a draft has them"),
        }
    }
}

impl From<Spoiled> for Halt {
    /// Nobody looks at how a draft was halted.
    fn from(_: Spoiled) -> Self {
        Self::Unsupported
    }
}

impl Turn<'_, '_> {
    /// In a draft, leads an access to where it belongs.
    #[inline]
    pub fn draft(
        &mut self,
        strand: &Strand,
        (op, memory): (&Op, &MemoryOp),
        window: &mut Window,
        positions: &mut Row,
    ) -> Result<Route, Spoiled> {
        let (Global::Drafted(original, draft), Store::Allocation(index)) = (&mut self.machine.memory, window.store)
        else {
            return Ok(Route::Direct);
        };
        let (original, frame) = (original.allocations[index].bytes(), &mut self.warp.frames[strand.frame]);
        let role = if window.start == self.machine.dispatch.workspace {
            self.block.grid_sync.advance(memory.writes())?;
            if memory.writes() { Role::Updated } else { Role::Read }
        } else {
            draft.role(index, role_for(memory).ok_or(Spoiled)?)?
        };
        match (role, memory.update()) {
            (Role::Read, _) => Ok(Route::Unraced),
            (Role::Written, _) => {
                window.store = Store::Draft;
                let by = (self.block.at.id.0, strand.lanes);
                Ok(Route::Copied { stands_apart: draft.chunks.redirect((index, original), by, memory, positions)? })
            }
            (Role::Updated, update) => {
                let is_poison = |lane| original.poison(positions[lane] as usize, memory.bytes() as usize).0 != 0;
                if !original.is_whole() && strand.lanes.into_iter().any(is_poison) {
                    return Err(Spoiled);
                }
                let operands = op.src[1].row(&frame.registers, &self.machine.given.constants);
                let atomics = strand.lanes.into_iter().map(|lane| (positions[lane], operands[lane]));
                draft.put_off((index, update.ok_or(Spoiled)?, memory.ty), atomics)?;
                if let Some(lane) = strand.lanes.first().filter(|_| memory.observed) {
                    // Only `grid.sync()` looks, and only at a bit that stays the same until the last block has come.
                    frame.fill(
                        op.dst[0],
                        original.value(positions[lane] as usize, memory.bytes() as usize),
                        strand.lanes,
                    );
                }
                self.demand_defined(strand, op.src[1], memory.ty.mask(), Usage::Atomic);
                Ok(Route::PutOff)
            }
        }
    }
}

/// `None` for an access with which blocks talk to each other.
#[inline]
fn role_for(memory: &MemoryOp) -> Option<Role> {
    match (&memory.effect, memory.strength) {
        (Effect::Load, Strength::Plain) => Some(Role::Read),
        (Effect::Store, Strength::Plain) => Some(Role::Written),
        (&Effect::Update(update), Strength::Atomic(Scope::Device)) => {
            (!memory.observed && memory.components == 1 && update != Update::CompareAndSwap).then_some(Role::Updated)
        }
        _ => None,
    }
}
