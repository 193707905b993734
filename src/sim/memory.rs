//! Global memory: its allocations, and the host's way in and out.

use std::cell::Cell;
use std::ops::{DerefMut, Range};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::address::{GlobalZones, Placement};
use super::bytes::{Bytes, Origin, Storage};
use super::texture::Texture;
use super::{Address, Extent};
use crate::ptx::Field;

/// The race analysis keeps offsets in 32 bits. Where addresses have only 32 bits, a `Vec` holds less than that.
const MAX_ALLOCATION_BYTES: u64 = if usize::BITS > 32 { 1 << 32 } else { isize::MAX as u64 };

/// At least this many freed allocations are remembered, to name them if they are used again.
const REMEMBERED: usize = 1 << 14;

/// How findings name an allocation.
#[derive(Clone, Debug, Default)]
pub struct Label {
    /// The name in the source: `bins`.
    pub name: String,
    /// Bytes an element; `None` takes the size of each access.
    pub element_bytes: Option<u32>,
}

/// Why the host could not use device memory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MemoryError {
    /// `Limits::memory_bytes` would be passed.
    #[error("{requested} more bytes would pass the limit of {limit} bytes of device memory")]
    Exhausted {
        /// The size asked for.
        requested: u64,
        /// The limit.
        limit: u64,
    },
    /// The address is near no allocation.
    #[error("the address is not in device memory")]
    NotDevice,
    /// The allocation has been freed.
    #[error("`{0}` has been freed")]
    Freed(String),
    /// The range does not lie within the allocation, or (for `free`) does not start it.
    #[error("the range does not fit `{name}`, which has {} bytes", extent.bytes)]
    OutOfRange {
        /// The allocation's name.
        name: String,
        /// Where it lies.
        extent: Extent,
    },
}

/// Who made an allocation, which decides what a kernel may do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Host,
    Variable,
    Constant,
    /// A kernel, with `malloc` or `new`.
    Heap,
    /// Nobody any more.
    Freed,
}

pub(crate) struct Allocation {
    pub label: Label,
    pub fields: Vec<Field>,
    /// Of a declared array that has several.
    pub dimensions: Vec<u64>,
    pub extent: Extent,
    pub owner: Owner,
    zone: Range<u64>,
    bytes: Bytes,
    /// Moves on whenever the bytes may have changed.
    version: u64,
}

/// Global memory, as the host sees it.
pub struct Memory {
    /// In order of address.
    pub(super) allocations: Vec<Allocation>,
    pub(super) zones: GlobalZones,
    used: u64,
    limit: u64,
    heap_used: u64,
    /// How much kernels may have from `malloc` and `new` at once.
    pub heap_bytes: u64,
    /// How many of the allocations are freed.
    freed: usize,
    /// Whether poison may stand for what a skipped block would have written: see [`sample`](super::sample).
    pub(crate) has_unknowns: bool,
    host_saw_unknowns: AtomicBool,
    /// The texture and surface objects, by handle.
    pub(crate) textures: FxHashMap<u64, Arc<Texture>>,
}

impl Memory {
    /// The size of CUDA's heap for kernels, unless a program sets another.
    pub const DEFAULT_HEAP_BYTES: u64 = 8 << 20;

    pub(super) fn new(zones: GlobalZones, limit: u64) -> Self {
        Self {
            allocations: Vec::new(),
            zones,
            used: 0,
            limit,
            heap_used: 0,
            heap_bytes: Self::DEFAULT_HEAP_BYTES,
            freed: 0,
            has_unknowns: false,
            host_saw_unknowns: AtomicBool::new(false),
            textures: FxHashMap::default(),
        }
    }

    /// Allocates bytes that nobody has written yet.
    pub fn allocate(&mut self, bytes: u64, label: Label) -> Result<Address, MemoryError> {
        self.allocate_for(Owner::Host, bytes, label)
    }

    pub(super) fn allocate_for(&mut self, owner: Owner, bytes: u64, label: Label) -> Result<Address, MemoryError> {
        self.check_room(bytes)?;
        let heap_used = self.heap_used + if owner == Owner::Heap { bytes } else { 0 };
        if heap_used > self.heap_bytes.max(self.heap_used) {
            return Err(MemoryError::Exhausted { requested: bytes, limit: self.heap_bytes });
        }
        let placement = if owner == Owner::Heap { self.zones.place_on_heap(bytes) } else { self.zones.place(bytes) };
        self.allocate_at(placement, owner, bytes, label).inspect(|_| self.heap_used = heap_used)
    }

    pub(super) fn allocate_at(
        &mut self,
        placement: Option<Placement>,
        owner: Owner,
        bytes: u64,
        label: Label,
    ) -> Result<Address, MemoryError> {
        self.check_room(bytes)?;
        let Placement { zone, start } =
            placement.ok_or(MemoryError::Exhausted { requested: bytes, limit: self.limit })?;
        self.used += bytes;
        let extent = Extent { start, bytes };
        self.allocations.push(Allocation {
            label,
            fields: Vec::new(),
            dimensions: Vec::new(),
            extent,
            owner,
            zone,
            bytes: Bytes::unwritten(bytes as usize),
            version: 0,
        });
        Ok(start)
    }

    fn check_room(&self, bytes: u64) -> Result<(), MemoryError> {
        if bytes > MAX_ALLOCATION_BYTES {
            return Err(MemoryError::Exhausted { requested: bytes, limit: MAX_ALLOCATION_BYTES });
        }
        if bytes > self.limit.saturating_sub(self.used) {
            return Err(MemoryError::Exhausted { requested: bytes, limit: self.limit });
        }
        Ok(())
    }

    /// Frees the allocation that starts here.
    pub fn free(&mut self, start: Address) -> Result<(), MemoryError> {
        let index = self.live(start)?;
        let allocation = &mut self.allocations[index];
        if allocation.extent.start != start || matches!(allocation.owner, Owner::Variable | Owner::Constant) {
            return Err(allocation.out_of_range());
        }
        if allocation.owner == Owner::Heap {
            self.heap_used -= allocation.extent.bytes;
        }
        (allocation.owner, *allocation.bytes_mut()) = (Owner::Freed, Bytes::default());
        self.used -= allocation.extent.bytes;
        self.freed += 1;
        if self.freed > REMEMBERED + self.allocations.len() / 2 {
            self.forget_oldest_freed();
        }
        Ok(())
    }

    /// Their addresses are never given out again, so a use of one is still invalid.
    fn forget_oldest_freed(&mut self) {
        self.allocations.retain(|allocation| {
            let is_forgotten = allocation.owner == Owner::Freed && self.freed > REMEMBERED;
            self.freed -= usize::from(is_forgotten);
            !is_forgotten
        });
    }

    /// Makes an allocation that was freed live again, with bytes that nobody has written yet.
    #[cfg(unix)]
    pub(crate) fn revive(&mut self, start: Address) {
        if let Some(index) = self.find(start.0).filter(|&index| self.allocations[index].owner == Owner::Freed) {
            let allocation = &mut self.allocations[index];
            (allocation.owner, *allocation.bytes_mut()) =
                (Owner::Host, Bytes::unwritten(allocation.extent.bytes as usize));
            self.freed -= 1;
            self.used += allocation.extent.bytes;
        }
    }

    /// Moves an allocation's bytes into `storage` (at least as long), such as a mapping that another process shares.
    /// That process's writes are not seen, so from then on all the bytes count as written.
    pub(crate) fn lend(
        &mut self,
        start: Address,
        mut storage: Box<dyn DerefMut<Target = [u8]> + Send + Sync>,
    ) -> Result<(), MemoryError> {
        let index = self.live(start)?;
        let allocation = &mut self.allocations[index];
        let length = allocation.bytes.len();
        let target = storage.get_mut(..length).ok_or_else(|| allocation.out_of_range())?;
        target.copy_from_slice(&allocation.bytes.overwrite(0..length)[..length]);
        allocation.bytes.data = Storage::Lent(storage);
        Ok(())
    }

    /// The live allocation that the address lies in or just outside.
    pub fn extent(&self, address: Address) -> Result<Extent, MemoryError> {
        Ok(self.allocations[self.live(address)?].extent)
    }

    /// Renames the allocation, live or freed, that the address lies in or just outside.
    pub(crate) fn relabel(&mut self, address: Address, label: Label, fields: Vec<Field>) {
        if let Some(index) = self.find(address.0) {
            (self.allocations[index].label, self.allocations[index].fields) = (label, fields);
        }
    }

    /// Gives away all that it holds.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.zones.clone(), self.limit))
    }

    /// Bytes allocated now.
    pub fn used(&self) -> u64 {
        self.used
    }

    /// Copies from the host.
    pub fn write(&mut self, to: Address, bytes: &[u8]) -> Result<(), MemoryError> {
        let (index, range) = self.range(to, bytes.len() as u64)?;
        let allocation = &mut self.allocations[index];
        if !allocation.bytes.holds(range.start, bytes) {
            allocation.bytes_mut().overwrite(range).copy_from_slice(bytes);
        }
        Ok(())
    }

    /// The bytes of a range that is not yet all written, for the caller to write all of.
    #[cfg(unix)]
    pub(crate) fn fresh(&mut self, at: Address, bytes: u64) -> Option<&mut [u8]> {
        let (index, range) = self.range(at, bytes).ok()?;
        let allocation = &mut self.allocations[index];
        (!allocation.bytes.is_defined(range.clone())).then(|| allocation.bytes_mut().overwrite(range))
    }

    /// Sets a range to one byte.
    pub fn fill(&mut self, to: Address, byte: u8, bytes: u64) -> Result<(), MemoryError> {
        let (index, range) = self.range(to, bytes)?;
        self.allocations[index].bytes_mut().overwrite(range).fill(byte);
        Ok(())
    }

    /// Copies within the device; what was unwritten stays so.
    pub fn copy(&mut self, to: Address, from: Address, bytes: u64) -> Result<(), MemoryError> {
        let ((target, to), (source, from)) = (self.range(to, bytes)?, self.range(from, bytes)?);
        let copy = self.allocations[source].bytes.slice(from);
        if self.allocations[target].bytes.is_lent() {
            self.show_to_host(&copy, 0..copy.len());
        }
        self.allocations[target].bytes_mut().copy(to.start, &copy, 0..copy.len());
        Ok(())
    }

    /// The bytes of a range, written or not.
    pub fn read(&self, from: Address, bytes: u64) -> Result<&[u8], MemoryError> {
        let (index, range) = self.range(from, bytes)?;
        self.show_to_host(&self.allocations[index].bytes, range.clone());
        Ok(&self.allocations[index].bytes.data[range])
    }

    pub(super) fn show_to_host(&self, bytes: &Bytes, range: Range<usize>) {
        self.host_saw_unknowns.fetch_or(self.has_unknowns && !bytes.is_defined(range), Relaxed);
    }

    /// Whether the host may have read bytes that a skipped block would have written. It may then do anything.
    pub(crate) fn host_saw_unknowns(&self) -> bool {
        self.host_saw_unknowns.load(Relaxed)
    }

    /// See [`Bytes::settle`].
    pub(super) fn settle(&mut self) {
        self.allocations.iter_mut().for_each(|allocation| allocation.bytes.settle());
    }

    /// Each poisoned byte of a range, with its origin if it was copied there. None counts once some are unknown.
    pub(crate) fn poisoned(&self, from: Address, bytes: u64) -> impl Iterator<Item = (u64, Option<Origin>)> {
        self.range(from, bytes).into_iter().filter(|_| !self.has_unknowns).flat_map(|(index, range)| {
            let Allocation { bytes, extent, .. } = &self.allocations[index];
            let suspects = if bytes.is_defined(range.clone()) { 0..0 } else { range };
            let poisons = suspects.map(|at| (extent.start.0 + at as u64, bytes.poison(at, 1)));
            poisons.filter(|(_, (bits, _))| *bits != 0).map(|(address, (_, origin))| (address, origin))
        })
    }

    /// The index of the allocation, live or freed, in whose zone an address lies.
    #[inline]
    pub(super) fn find(&self, address: u64) -> Option<usize> {
        let index = self.allocations.partition_point(|allocation| allocation.zone.end <= address);
        self.allocations.get(index).filter(|allocation| allocation.zone.contains(&address)).map(|_| index)
    }

    /// The same, which is quick if `guess` is right. It becomes the answer.
    #[inline]
    pub(super) fn find_again(&self, address: u64, guess: &Cell<usize>) -> Option<usize> {
        if self.allocations.get(guess.get()).is_none_or(|allocation| !allocation.zone.contains(&address)) {
            guess.set(self.find(address)?);
        }
        Some(guess.get())
    }

    /// The allocation, live or freed, in whose zone an address lies.
    pub(crate) fn near(&self, address: u64) -> Option<&Allocation> {
        self.find(address).map(|index| &self.allocations[index])
    }

    fn live(&self, address: Address) -> Result<usize, MemoryError> {
        let index = self.find(address.0).ok_or(MemoryError::NotDevice)?;
        match &self.allocations[index] {
            Allocation { owner: Owner::Freed, label, .. } => Err(MemoryError::Freed(label.name.clone())),
            _ => Ok(index),
        }
    }

    fn range(&self, from: Address, bytes: u64) -> Result<(usize, Range<usize>), MemoryError> {
        let index = self.live(from)?;
        let allocation = &self.allocations[index];
        let offset = from.0.wrapping_sub(allocation.extent.start.0);
        match offset.checked_add(bytes) {
            Some(end) if end <= allocation.extent.bytes => Ok((index, offset as usize..end as usize)),
            _ => Err(allocation.out_of_range()),
        }
    }
}

impl Allocation {
    #[inline]
    pub(super) fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    #[inline]
    pub(super) fn bytes_mut(&mut self) -> &mut Bytes {
        self.version += 1;
        &mut self.bytes
    }

    pub(super) fn version(&self) -> u64 {
        self.version
    }

    pub(super) fn is_freed(&self) -> bool {
        self.owner == Owner::Freed
    }

    fn out_of_range(&self) -> MemoryError {
        MemoryError::OutOfRange { name: self.label.name.clone(), extent: self.extent }
    }
}
