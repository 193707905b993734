//! Lets the blocks of a launch run on all cores, for as long as they share nothing.
//!
//! Each core runs some blocks against memory as it was before the launch, and keeps what they write in a *draft*.
//! If no block has touched a byte that another one wrote, the order of the blocks did not matter. The drafts are then
//! copied into memory, and the result is the same as if the blocks had run one after the other. Otherwise the drafts are
//! thrown away, and nothing has happened yet.
//!
//! What has to be noted depends on an array's [`Role`]. Most arrays are only read, and that costs nothing.

mod backup;
mod changes;
mod chunks;
mod ledger;
mod repeats;
mod updates;

pub(super) use backup::Backup;
pub(super) use changes::Changes;
use chunks::Chunks;
pub(super) use ledger::{Ledger, Role};
pub(super) use repeats::Repeats;
use rustc_hash::FxHashMap;
use updates::{Sort, Updates};

/// A draft tells the ledger about its atomics whenever they take this many more bytes.
const RESERVED_AT_ONCE: usize = 1 << 16;

/// The drafts of a launch cannot be used.
pub(super) struct Spoiled;

/// What some blocks have done to global memory so far.
pub(super) struct Draft<'a> {
    ledger: &'a Ledger,
    /// The ledger's answers, by allocation.
    roles: FxHashMap<usize, Role>,
    pub chunks: Chunks,
    updates: Updates,
    /// How many bytes of those the ledger knows about.
    reserved: usize,
}

impl<'a> Draft<'a> {
    pub fn new(ledger: &'a Ledger) -> Self {
        Self {
            ledger,
            roles: FxHashMap::default(),
            chunks: Chunks::default(),
            updates: Updates::default(),
            reserved: 0,
        }
    }

    /// The role of an allocation for which an access needs at least `wanted`.
    #[inline]
    pub fn role(&mut self, allocation: usize, wanted: Role) -> Result<Role, Spoiled> {
        match self.roles.get(&allocation) {
            Some(&role) if role.allows(wanted) => Ok(role),
            _ => self.ledger.assign(allocation, wanted).inspect(|&role| _ = self.roles.insert(allocation, role)),
        }
    }

    /// Whether an allocation is already known to be read in place.
    #[inline]
    pub fn only_reads(&self, allocation: usize) -> bool {
        self.roles.get(&allocation) == Some(&Role::Read)
    }

    /// Puts off atomics on an allocation, each with its position there and its operand.
    pub fn put_off(&mut self, sort: Sort, atomics: impl Iterator<Item = (u64, u64)>) -> Result<(), Spoiled> {
        self.updates.add(sort, atomics);
        if self.updates.size() - self.reserved >= RESERVED_AT_ONCE { self.reserve() } else { Ok(()) }
    }

    fn reserve(&mut self) -> Result<(), Spoiled> {
        let before = std::mem::replace(&mut self.reserved, self.updates.size());
        self.ledger.reserve(self.reserved - before)
    }

    pub fn finish(mut self) -> Result<Changes, Spoiled> {
        self.reserve()?;
        self.ledger.enter(self.chunks.claims())?;
        let inputs = self.chunks.claims().filter(|(_, [read, _])| *read != 0).map(|(at, _)| at.allocation).collect();
        let (bytes, stretches) = self.chunks.into_written();
        Ok(Changes { bytes, stretches, updates: self.updates, inputs })
    }
}
