//! Finds the storage behind a generic address.

use super::frame::FrameId;
use super::warp::{Strand, Turn};
use crate::ptx::Space;
use crate::sim::address::{self, Area, KERNEL_PARAMS, SHARED, Zone};
use crate::sim::bytes::Bytes;
use crate::sim::lanes::{LANES, Lane};
use crate::sim::memory::Owner;
use crate::sim::observer::Region;

/// One array, as a range of addresses and the bytes that they stand for.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub store: Store,
    pub region: Region,
    pub start: u64,
    pub length: u64,
    /// Where `start` lies in the store.
    pub offset: usize,
    /// How far apart the lanes' own copies lie, in a frame.
    pub stride: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Store {
    Allocation(usize),
    /// A draft's copies of parts of the allocations.
    Draft,
    Shared,
    Frame(FrameId, Area),
    KernelParams,
}

impl Window {
    #[inline]
    fn over(store: Store, region: Region, start: u64, length: usize) -> Self {
        Self { store, region, start, length: length as u64, offset: 0, stride: 0 }
    }

    /// The address that its store would start at.
    pub fn base(&self) -> u64 {
        self.start - self.offset as u64
    }

    /// Where a lane's access lies in the store, if all of it is inside.
    pub fn position(&self, lane: Lane, address: u64, bytes: u64) -> Option<usize> {
        let within = address.wrapping_sub(self.start);
        (within <= self.length.checked_sub(bytes)?).then(|| within as usize + self.offset + lane.index() * self.stride)
    }
}

impl Turn<'_, '_> {
    /// The array that an address is in or has run off. `None` if it may not be used in this way at all.
    #[inline]
    pub fn window(&self, strand: &Strand, address: u64, space: Option<Space>, writes: bool) -> Option<Window> {
        let within = |wanted: Space| space.is_none_or(|space| space == wanted);
        match address::zone(address) {
            Zone::Global => {
                let guesses = &self.machine.last_allocations;
                let index = self.machine.memory.find_again(address, &guesses[strand.pc as usize % guesses.len()])?;
                let allocation = &self.machine.memory.allocations[index];
                let region = match allocation.owner {
                    Owner::Freed => return None,
                    Owner::Constant if writes => return None,
                    Owner::Constant => Region::Other,
                    _ => Region::Global,
                };
                let window =
                    Window::over(Store::Allocation(index), region, allocation.extent.start.0, allocation.bytes().len());
                (within(Space::Global) || within(Space::Const)).then_some(window)
            }
            Zone::Shared(index) if within(Space::Shared) => {
                let dispatch = &self.machine.dispatch;
                let Some(array) = dispatch.kernel.shared_arrays.get(index) else {
                    return Some(Window::over(Store::Shared, Region::Shared, SHARED, 0));
                };
                let length = array.bytes.unwrap_or(dispatch.launch.shared_bytes) as usize;
                let window = Window::over(Store::Shared, Region::Shared, SHARED + address::shared_array(index), length);
                Some(Window { offset: array.offset as usize, ..window })
            }
            Zone::Frame { depth, area } if within(Space::Local) || within(Space::Param) => {
                let mut id = strand.frame;
                while self.warp.frames[id].depth > depth {
                    id = self.warp.frames[id].caller?.frame;
                }
                let frame = Some(&self.warp.frames[id]).filter(|frame| frame.depth == depth)?;
                let stride = frame.areas[area as usize].len() / LANES;
                let region = if area == Area::Locals { Region::Local } else { Region::Other };
                Some(Window {
                    stride,
                    ..Window::over(Store::Frame(id, area), region, address::frame(depth, area), stride)
                })
            }
            Zone::KernelParams if !writes => {
                Some(Window::over(Store::KernelParams, Region::Other, KERNEL_PARAMS, self.machine.given.params.len()))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn bytes(&self, store: Store) -> &Bytes {
        match store {
            Store::Allocation(index) => self.machine.memory.bytes(Some(index)),
            Store::Draft => self.machine.memory.bytes(None),
            Store::Shared => &self.block.shared,
            Store::Frame(frame, area) => &self.warp.frames[frame].areas[area as usize],
            Store::KernelParams => &self.machine.given.params,
        }
    }

    #[inline]
    pub fn bytes_mut(&mut self, store: Store) -> &mut Bytes {
        match store {
            Store::Allocation(index) => self.machine.memory.bytes_mut(Some(index)),
            Store::Draft => self.machine.memory.bytes_mut(None),
            Store::Shared => &mut self.block.shared,
            Store::Frame(frame, area) => &mut self.warp.frames[frame].areas[area as usize],
            Store::KernelParams => unreachable!("no window onto the parameters is for writing"),
        }
    }
}
