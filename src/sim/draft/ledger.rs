//! What all the drafts of a launch agree on: the role of each array, and which bytes are taken.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::Spoiled;
use super::chunks::{CHUNK_BYTES, Claim, Place, both, conflict};
use crate::sim::Memory;

/// What a launch does with an array. The first access to the array decides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sim) enum Role {
    /// It is only read, so it is read in place.
    Read,
    /// It is written, and perhaps read. Drafts work on [copies](super::chunks), and claim the bytes that they touch.
    Written,
    /// It gets only atomics whose results nobody looks at. They are [put off](super::updates) until the end.
    Updated,
}

impl Role {
    #[inline]
    pub fn allows(self, wanted: Self) -> bool {
        self == wanted || (self, wanted) == (Self::Written, Self::Read)
    }
}

#[derive(Default)]
pub(in crate::sim) struct Ledger {
    roles: Mutex<Roles>,
    /// For each chunk of each written allocation, what the finished drafts did to it.
    claims: Mutex<FxHashMap<u32, Vec<Claim>>>,
}

#[derive(Default)]
struct Roles {
    each: FxHashMap<usize, Role>,
    /// Whether an array that had been read in place has turned out to be written.
    are_revised: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Ledger {
    pub(super) fn assign(&self, allocation: usize, wanted: Role) -> Result<Role, Spoiled> {
        let mut roles = lock(&self.roles);
        let role = *roles.each.entry(allocation).or_insert(wanted);
        if (role, wanted) == (Role::Read, Role::Written) {
            roles.each.insert(allocation, wanted);
            roles.are_revised = true;
        }
        if role.allows(wanted) { Ok(role) } else { Err(Spoiled) }
    }

    /// Adds the claims of a finished draft, unless they conflict with another's.
    pub(super) fn enter(&self, claims: impl Iterator<Item = (Place, Claim)>, memory: &Memory) -> Result<(), Spoiled> {
        let mut all = lock(&self.claims);
        for (Place { allocation, number }, claim) in claims {
            let unclaimed =
                || vec![[0; 2]; memory.allocations[allocation as usize].bytes().len().div_ceil(CHUNK_BYTES)];
            let taken = &mut all.entry(allocation).or_insert_with(unclaimed)[number as usize];
            if conflict(*taken, claim) {
                return Err(Spoiled);
            }
            *taken = both(*taken, claim);
        }
        Ok(())
    }

    /// A ledger for another try, if this one has learnt something that would let it get further.
    pub fn revised(self) -> Option<Self> {
        let Roles { each, are_revised } = std::mem::take(&mut *lock(&self.roles));
        are_revised.then(|| Self { roles: Mutex::new(Roles { each, are_revised: false }), ..Self::default() })
    }

    pub(super) fn roles(&self) -> Vec<(usize, Role)> {
        lock(&self.roles).each.iter().map(|(&allocation, &role)| (allocation, role)).collect()
    }
}
