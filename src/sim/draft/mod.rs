//! Lets the blocks of a launch run on all cores, for as long as they share nothing.
//!
//! Each core runs some blocks against memory as it was before the launch, and keeps what they write in a *draft*.
//! If no block has touched a byte that another one wrote, the order of the blocks did not matter. The drafts are then
//! copied into memory, and the result is the same as if the blocks had run one after the other. Otherwise the drafts are
//! thrown away, and nothing has happened yet.
//!
//! What has to be noted depends on an array's [`Role`]. Most arrays are only read, and that costs nothing.

mod chunks;
mod ledger;
mod repeats;
mod updates;

use chunks::{Chunks, Stretch};
pub(super) use ledger::{Ledger, Role};
pub(super) use repeats::Repeats;
use rustc_hash::{FxHashMap, FxHashSet};
use updates::Updates;

use super::Memory;
use super::bytes::Bytes;

/// The drafts of a launch cannot be used.
pub(super) struct Spoiled;

/// What some blocks have done to global memory so far.
pub(super) struct Draft<'a> {
    ledger: &'a Ledger,
    /// The ledger's answers, by allocation.
    roles: FxHashMap<usize, Role>,
    pub chunks: Chunks,
    pub updates: Updates,
}

/// A draft whose blocks have finished.
pub(super) struct Changes {
    bytes: Bytes,
    stretches: Vec<Stretch>,
    updates: Updates,
    /// The written allocations that were also read.
    inputs: FxHashSet<u32>,
}

impl<'a> Draft<'a> {
    /// `share` is the fraction of the launch's blocks that it is for.
    pub fn new(ledger: &'a Ledger, share: f64) -> Self {
        Self { ledger, roles: FxHashMap::default(), chunks: Chunks::default(), updates: Updates::new(share) }
    }

    /// The role of an allocation for which an access needs at least `wanted`.
    #[inline]
    pub fn role(&mut self, allocation: usize, wanted: Role) -> Result<Role, Spoiled> {
        match self.roles.get(&allocation) {
            Some(&role) if role.allows(wanted) => Ok(role),
            _ => self.ledger.assign(allocation, wanted).inspect(|&role| _ = self.roles.insert(allocation, role)),
        }
    }

    pub fn finish(self, memory: &Memory) -> Result<Changes, Spoiled> {
        self.ledger.enter(self.chunks.claims(), memory)?;
        let inputs = self.chunks.claims().filter(|(_, [read, _])| *read != 0).map(|(at, _)| at.allocation).collect();
        let (bytes, stretches) = self.chunks.into_written();
        Ok(Changes { bytes, stretches, updates: self.updates, inputs })
    }
}

impl Changes {
    pub fn apply(&self, memory: &mut Memory) {
        for &Stretch { allocation, to, from, length } in &self.stretches {
            let (allocation, from) = (&mut memory.allocations[allocation as usize], from..from + length as usize);
            if !allocation.bytes().has_same(to as usize, &self.bytes, from.clone()) {
                allocation.bytes_mut().copy(to as usize, &self.bytes, from);
            }
        }
        self.updates.apply(memory);
    }

    /// Roughly the memory that it takes.
    fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&self.stretches[..]) + self.updates.size()
    }
}
