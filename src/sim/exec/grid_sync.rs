//! Follows a drafted block into `grid.sync()`, where it can be put aside until all the others have come too.
//!
//! Cooperative groups begin with a barrier of the whole block. One thread then adds to a counter in the launch's
//! workspace and polls it, while the others wait at a second barrier. Only that exact course orders all that the block
//! has done before all that any block does next, so a draft is spoiled by any other.

use super::block::BlockState;
use crate::sim::draft::Spoiled;

/// How far a block has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum GridSync {
    #[default]
    Away,
    /// It has passed a barrier, and touched no memory since.
    Gathered,
    /// It has added to the counter.
    Arrived,
    /// It polls the counter.
    Polling,
    /// All blocks have arrived, so its next poll is its last.
    Released,
}

impl GridSync {
    /// Moves on with an access to the counter.
    pub fn advance(&mut self, writes: bool) -> Result<(), Spoiled> {
        *self = match (*self, writes) {
            (Self::Gathered, true) => Self::Arrived,
            (Self::Arrived | Self::Polling, false) => Self::Polling,
            (Self::Released, false) => Self::Away,
            _ => return Err(Spoiled),
        };
        Ok(())
    }
}

impl BlockState {
    /// Whether nothing can happen in the block until all the others have arrived.
    pub fn waits_for_grid(&self) -> bool {
        self.grid_sync == GridSync::Polling && self.barriers.waiting() + 1 == self.live && !self.copies.any_in_flight()
    }
}
