//! A stretch of memory that knows, bit by bit, what has been written.
//!
//! A bit that nobody wrote is *poison*. Copies carry it along, together with the read that it first came from.

use std::ops::{DerefMut, Range};

use rustc_hash::FxHashMap;

use crate::ptx::SourceLine;

/// Why a value is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// It was read from memory that nobody had written.
    Memory { address: u64, bytes: u8 },
    /// It is a variable that was never given a value.
    Variable,
    /// A shuffle took it from this lane, which took no part.
    AbsentLane(u8),
    /// It stems from a fault that has been reported already.
    Reported,
}

/// Where poison entered a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub cause: Reason,
    pub at: Option<SourceLine>,
    /// The index of the kernel, which knows the names of its shared arrays.
    pub kernel: u32,
    /// Whether arithmetic has been done on it since, as opposed to plain copies.
    pub computed: bool,
}

impl Origin {
    pub const REPORTED: Self = Self { cause: Reason::Reported, at: None, kernel: 0, computed: false };
}

/// The poisoned bits of a value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Poison {
    pub bits: u64,
    pub origin: Origin,
}

impl Poison {
    pub const REPORTED: Self = Self { bits: u64::MAX, origin: Origin::REPORTED };
}

pub(super) struct Bytes {
    pub data: Storage,
    /// For each byte of `data`, the bits that are not poison. Zero for fresh memory, which the system gives lazily.
    pub defined: Vec<u8>,
    /// Where copied poison came from, by 4-byte word. Poison with no entry here has not been read yet.
    origins: FxHashMap<usize, Origin>,
}

pub(super) enum Storage {
    Own(Vec<u8>),
    Lent(Box<dyn DerefMut<Target = [u8]> + Send>),
}

impl std::ops::Deref for Storage {
    type Target = [u8];
    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Own(bytes) => bytes,
            Self::Lent(bytes) => bytes,
        }
    }
}

impl DerefMut for Storage {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Own(bytes) => bytes,
            Self::Lent(bytes) => bytes,
        }
    }
}

impl Default for Bytes {
    fn default() -> Self {
        Self::unwritten(0)
    }
}

impl Bytes {
    pub fn unwritten(length: usize) -> Self {
        Self { data: Storage::Own(vec![0; length]), defined: vec![0; length], origins: FxHashMap::default() }
    }

    pub fn len(&self) -> usize {
        self.defined.len()
    }

    /// Makes this `length` unwritten bytes that hold `junk`, reusing the allocation where it can.
    pub fn reset(&mut self, length: usize, junk: u8) {
        if self.len() != length {
            *self = Self::unwritten(length);
        }
        if length > 0 {
            self.data.fill(junk);
            self.defined.fill(0);
            self.origins.clear();
        }
    }

    /// The bytes of `range`, for the caller to write all of.
    pub fn overwrite(&mut self, range: Range<usize>) -> &mut [u8] {
        self.defined[range.clone()].fill(u8::MAX);
        &mut self.data[range]
    }

    /// A value of up to eight bytes.
    pub fn value(&self, at: usize, bytes: usize) -> u64 {
        little_endian(&self.data[at..at + bytes])
    }

    /// The poisoned bits of a value, and their origin if they were copied here.
    pub fn poison(&self, at: usize, bytes: usize) -> (u64, Option<Origin>) {
        let bits = !little_endian(&self.defined[at..at + bytes]) & u64::MAX >> (64 - 8 * bytes);
        if bits == 0 {
            return (0, None);
        }
        (bits, self.origins.get(&((at + bits.trailing_zeros() as usize / 8) / 4)).copied())
    }

    /// Writes a value of up to eight bytes.
    pub fn set(&mut self, at: usize, bytes: usize, value: u64) {
        self.overwrite(at..at + bytes).copy_from_slice(&value.to_le_bytes()[..bytes]);
    }

    /// Poisons bits of the value that has just been written.
    pub fn set_poison(&mut self, at: usize, bytes: usize, poison: Poison) {
        for (offset, bits) in (at..at + bytes).zip(poison.bits.to_le_bytes()) {
            self.defined[offset] = !bits;
            if bits != 0 {
                self.origins.insert(offset / 4, poison.origin);
            }
        }
    }

    /// Poisons all that lies outside these ranges, and forgets where any poison came from.
    pub fn poison_all_but(&mut self, kept: &[Range<usize>]) {
        let none = vec![0; self.len()];
        let before = std::mem::replace(&mut self.defined, none);
        kept.iter().for_each(|range| self.defined[range.clone()].copy_from_slice(&before[range.clone()]));
        self.origins.clear();
    }

    /// Whether another process can see it too.
    pub fn is_lent(&self) -> bool {
        matches!(self.data, Storage::Lent(_))
    }

    /// A copy of a range, poison included.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut slice = Self::unwritten(range.len());
        slice.copy(0, self, range);
        slice
    }

    /// Copies a range of `source`, poison included.
    pub fn copy(&mut self, to: usize, source: &Self, from: Range<usize>) {
        let target = to..to + from.len();
        self.data[target.clone()].copy_from_slice(&source.data[from.clone()]);
        self.defined[target.clone()].copy_from_slice(&source.defined[from.clone()]);
        if source.origins.is_empty() && self.origins.is_empty() {
            return;
        }
        for (to, from) in target.zip(from).filter(|&(_, from)| source.defined[from] != u8::MAX) {
            match source.origins.get(&(from / 4)) {
                Some(&origin) => self.origins.insert(to / 4, origin),
                None => self.origins.remove(&(to / 4)),
            };
        }
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}
