//! What all the drafts of one phase of a launch agree on: the role of each array, and which bytes are taken.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Spoiled;
use super::chunks::{Claim, Place, both, conflict};

/// Drafts whose atomics would take more memory than this are spoiled.
const MOST_UPDATE_BYTES: usize = 256 << 20;
const PAGE_CHUNKS: u32 = 32;

type Page = [Claim; PAGE_CHUNKS as usize];

/// What a phase does with an array. The first access to the array decides.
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
    /// What the finished drafts did to each chunk, by allocation and page.
    claims: Mutex<FxHashMap<(u32, u32), Box<Page>>>,
    update_bytes: AtomicUsize,
}

#[derive(Default)]
struct Roles {
    each: FxHashMap<usize, Role>,
    /// The arrays that were read in place, and then turned out to be written. They are never read in place again.
    mixed: FxHashSet<usize>,
    /// Whether this try has found such an array.
    are_revised: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Ledger {
    pub(super) fn assign(&self, allocation: usize, wanted: Role) -> Result<Role, Spoiled> {
        let mut roles = lock(&self.roles);
        let first = if wanted == Role::Read && roles.mixed.contains(&allocation) { Role::Written } else { wanted };
        let role = *roles.each.entry(allocation).or_insert(first);
        if (role, wanted) == (Role::Read, Role::Written) {
            roles.mixed.insert(allocation);
            roles.are_revised = true;
        }
        if role.allows(wanted) { Ok(role) } else { Err(Spoiled) }
    }

    /// Adds the claims of a finished draft, unless they conflict with another's.
    pub(super) fn enter(&self, claims: impl Iterator<Item = (Place, Claim)>) -> Result<(), Spoiled> {
        let mut all = lock(&self.claims);
        for (Place { allocation, number }, claim) in claims {
            let page = all.entry((allocation, number / PAGE_CHUNKS)).or_default();
            let taken = &mut page[(number % PAGE_CHUNKS) as usize];
            if conflict(*taken, claim) {
                return Err(Spoiled);
            }
            *taken = both(*taken, claim);
        }
        Ok(())
    }

    /// Makes room for more atomics that are put off.
    pub(super) fn reserve(&self, bytes: usize) -> Result<(), Spoiled> {
        if self.update_bytes.fetch_add(bytes, Relaxed) + bytes > MOST_UPDATE_BYTES { Err(Spoiled) } else { Ok(()) }
    }

    pub fn start_phase(&mut self) {
        let mixed = std::mem::take(&mut lock(&self.roles).mixed);
        *self = Self { roles: Mutex::new(Roles { mixed, ..Roles::default() }), ..Self::default() };
    }

    /// A ledger for another try, if this one has learnt something that would let it get further.
    pub fn revised(mut self) -> Option<Self> {
        let are_revised = lock(&self.roles).are_revised;
        self.start_phase();
        are_revised.then_some(self)
    }

    pub(super) fn roles(&self) -> Vec<(usize, Role)> {
        lock(&self.roles).each.iter().map(|(&allocation, &role)| (allocation, role)).collect()
    }
}
