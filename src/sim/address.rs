//! The map of the generic address space.
//!
//! Every array has a wide empty zone around it, so an overrun lands in no neighbour and can be traced to the array
//! that it ran off. All spaces but shared use their generic addresses as they are. Shared addresses must fit in 32
//! bits, so they are offsets from [`SHARED`].

/// A generic device address. Global allocations lie in `0x1000_0000_0000..0x5000_0000_0000`, each on its own 64 KiB
/// boundary and far from the next: a range that Linux processes leave free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u64);

/// Where an allocation lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Its first byte.
    pub start: Address,
    /// Its size.
    pub bytes: u64,
}

const WINDOW_BITS: u32 = 40;
pub(crate) const SHARED: u64 = 1 << WINDOW_BITS;
const LOCAL: u64 = 2 << WINDOW_BITS;
const PARAMS: u64 = 3 << WINDOW_BITS;
const FUNCTIONS: u64 = 4 << WINDOW_BITS;
pub(super) const GLOBAL: std::ops::Range<u64> = 0x1000_0000_0000..0x5000_0000_0000;

const SHARED_ZONE_BITS: u32 = 22;
/// How many shared arrays one kernel may have.
pub(super) const MAX_SHARED_ARRAYS: usize = (1 << (32 - SHARED_ZONE_BITS)) - 1;
const FRAME_ZONE_BITS: u32 = 26;
/// The deepest call that the local window has room for.
pub(super) const MAX_CALL_DEPTH: u32 = (1 << (WINDOW_BITS - FRAME_ZONE_BITS - 1)) - 1;

/// Where a kernel's parameters start.
pub(super) const KERNEL_PARAMS: u64 = PARAMS + (1 << (WINDOW_BITS - 1));

/// The two parts of a call's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Area {
    /// The thread's local arrays.
    Locals,
    /// The function's own parameters, and the arguments of the calls that it makes.
    Params,
}

/// What lies at or near a generic address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zone {
    Global,
    /// The kernel's shared array with this index, if it has one.
    Shared(usize),
    Frame {
        depth: u32,
        area: Area,
    },
    KernelParams,
    Function(usize),
    /// A null pointer, perhaps indexed.
    Null,
    Host,
}

#[inline]
pub(crate) fn zone(address: u64) -> Zone {
    let offset = address & ((1 << WINDOW_BITS) - 1);
    match address - offset {
        _ if GLOBAL.contains(&address) => Zone::Global,
        SHARED => Zone::Shared(((offset >> SHARED_ZONE_BITS) as usize).wrapping_sub(1)),
        LOCAL => {
            let index = (offset >> FRAME_ZONE_BITS) as u32;
            Zone::Frame { depth: index / 2, area: [Area::Locals, Area::Params][index as usize % 2] }
        }
        PARAMS => Zone::KernelParams,
        FUNCTIONS => Zone::Function(usize::try_from(offset / 16).unwrap_or(usize::MAX)),
        _ if (address as i64).unsigned_abs() < 1 << 22 => Zone::Null,
        _ => Zone::Host,
    }
}

/// Where a shared array starts, within the shared window.
pub(crate) fn shared_array(index: usize) -> u64 {
    (2 * index as u64 + 3) << (SHARED_ZONE_BITS - 1)
}

pub(super) fn frame(depth: u32, area: Area) -> u64 {
    let index = 2 * u64::from(depth) + area as u64;
    LOCAL + ((2 * index + 1) << (FRAME_ZONE_BITS - 1))
}

pub(super) fn function(index: usize) -> u64 {
    FUNCTIONS + 16 * index as u64
}

/// Hands out global addresses, never the same twice, so that a freed pointer stays invalid.
#[derive(Clone, Debug)]
pub(super) struct GlobalZones {
    next: u64,
}

/// A global allocation's empty surroundings, and its place within them.
#[derive(Clone, Debug)]
pub(super) struct Placement {
    pub zone: std::ops::Range<u64>,
    pub start: Address,
}

impl GlobalZones {
    pub fn new() -> Self {
        Self { next: GLOBAL.start }
    }

    /// The first few hundred zones hold any 32-bit index; as the range fills up, later ones get narrower.
    pub fn place(&mut self, bytes: u64) -> Option<Placement> {
        let gap: u64 = match (self.next - GLOBAL.start) >> 44 {
            0 | 1 => 1 << 34,
            2 => 1 << 29,
            _ => 1 << 18,
        };
        self.place_within(bytes, gap, 1 << 16)
    }

    /// Kernels may call `malloc` millions of times, so their blocks are packed closer once the wide zones are gone.
    pub fn place_on_heap(&mut self, bytes: u64) -> Option<Placement> {
        if (self.next - GLOBAL.start) >> 44 < 3 {
            self.place(bytes)
        } else {
            self.place_within(bytes, 1 << 10, 1 << 10)
        }
    }

    fn place_within(&mut self, bytes: u64, gap: u64, alignment: u64) -> Option<Placement> {
        let first = self.next.next_multiple_of(alignment);
        let end = bytes.checked_next_multiple_of(alignment)?.checked_add(first + 5 * gap)?;
        let placement = Placement { zone: first..end, start: Address(first + gap) };
        (end <= GLOBAL.end).then(|| {
            self.next = end;
            placement
        })
    }
}
