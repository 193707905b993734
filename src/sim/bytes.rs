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
    length: usize,
    /// For each byte of `data`, the bits that are not poison. Zero for fresh memory, which the system gives lazily.
    /// It is empty once no bit is poison.
    defined: Vec<u8>,
    /// No byte before this one is poison.
    defined_up_to: usize,
    /// Where copied poison came from, by 4-byte word. Poison with no entry here has not been read yet.
    origins: FxHashMap<usize, Origin>,
}

pub(super) enum Storage {
    Own(Vec<u8>),
    Lent(Box<dyn DerefMut<Target = [u8]> + Send + Sync>),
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

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        let are_whole = || [self, other].iter().all(|bytes| bytes.is_defined(0..bytes.length));
        let has_same_poison = || self.defined == other.defined && self.origins == other.origins;
        self.data[..self.length] == other.data[..other.length] && (has_same_poison() || are_whole())
    }
}

impl Default for Bytes {
    fn default() -> Self {
        Self::unwritten(0)
    }
}

impl Bytes {
    pub fn unwritten(length: usize) -> Self {
        let (data, defined) = (Storage::Own(vec![0; length]), vec![0; length]);
        Self { data, length, defined, defined_up_to: 0, origins: FxHashMap::default() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    /// Makes this `length` unwritten bytes that hold `junk`, reusing the allocation where it can.
    #[inline]
    pub fn reset(&mut self, length: usize, junk: u8) {
        if self.length != length {
            *self = Self::unwritten(length);
        }
        if length > 0 {
            self.data.fill(junk);
            self.defined_mut().fill(0);
            self.origins.clear();
        }
    }

    /// Whether it is known to hold no poison.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.defined.is_empty()
    }

    /// Notices if the last poison has gone, which makes every later access quicker.
    pub fn settle(&mut self) {
        let Some(rest) = self.defined.get(self.defined_up_to..) else { return };
        self.defined_up_to += rest.chunks(64).take_while(|bits| are_defined(bits)).map(<[u8]>::len).sum::<usize>();
        if self.defined_up_to == self.length {
            self.forget_poison();
        }
    }

    /// Lets every bit count as written.
    pub fn forget_poison(&mut self) {
        (self.defined, self.defined_up_to, self.origins) = Default::default();
    }

    /// The defined bits of each byte, or `None` if all are.
    #[inline]
    pub fn defined(&self) -> Option<&[u8]> {
        (!self.is_whole()).then_some(&self.defined)
    }

    /// The same, for the caller to set more of.
    #[inline]
    pub fn defined_to_set(&mut self) -> Option<&mut [u8]> {
        (!self.is_whole()).then_some(&mut self.defined)
    }

    /// The same, for the caller to change in any way.
    fn defined_mut(&mut self) -> &mut [u8] {
        self.defined.resize(self.length, u8::MAX);
        self.defined_up_to = 0;
        &mut self.defined
    }

    pub fn is_defined(&self, range: Range<usize>) -> bool {
        self.defined().is_none_or(|defined| are_defined(&defined[range]))
    }

    /// The bytes of `range`, for the caller to write all of.
    pub fn overwrite(&mut self, range: Range<usize>) -> &mut [u8] {
        if range.len() == self.length {
            self.forget_poison();
        }
        self.defined_to_set().into_iter().for_each(|defined| defined[range.clone()].fill(u8::MAX));
        &mut self.data[range]
    }

    /// A value of up to eight bytes.
    pub fn value(&self, at: usize, bytes: usize) -> u64 {
        little_endian(&self.data[at..at + bytes])
    }

    /// The poisoned bits of a value, and their origin if they were copied here.
    pub fn poison(&self, at: usize, bytes: usize) -> (u64, Option<Origin>) {
        let Some(defined) = self.defined() else { return (0, None) };
        let bits = !little_endian(&defined[at..at + bytes]) & u64::MAX >> (64 - 8 * bytes);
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
            self.defined_mut()[offset] = !bits;
            if bits != 0 {
                self.origins.insert(offset / 4, poison.origin);
            }
        }
    }

    /// Poisons all that lies outside these ranges, and forgets where any poison came from.
    pub fn poison_all_but(&mut self, kept: &[Range<usize>]) {
        let mut defined = vec![0; self.length];
        let before = self.defined_mut();
        kept.iter().for_each(|range| defined[range.clone()].copy_from_slice(&before[range.clone()]));
        self.defined = defined;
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

    /// Whether copying a range of `source` to here would surely change nothing.
    pub fn has_same(&self, to: usize, source: &Self, from: Range<usize>) -> bool {
        self.holds(to, &source.data[from.clone()]) && source.is_defined(from)
    }

    /// Whether these bytes have been written here.
    pub fn holds(&self, at: usize, bytes: &[u8]) -> bool {
        self.is_defined(at..at + bytes.len()) && self.data[at..at + bytes.len()] == *bytes
    }

    /// Cuts a range into at most `count` bands, which can be written at the same time.
    pub fn bands(&mut self, range: Range<usize>, count: usize) -> Vec<Band<'_>> {
        let each = range.len().div_ceil(count);
        let mut defined = self.defined.get_mut(range.clone()).unwrap_or_default().chunks_mut(each);
        let bands = range.clone().step_by(each).zip(self.data[range].chunks_mut(each));
        bands.map(|(start, data)| Band { start, data, defined: defined.next() }).collect()
    }

    /// Grows by `N` zeros, which count as written.
    #[inline]
    pub fn grow<const N: usize>(&mut self) {
        let Storage::Own(data) = &mut self.data else { return };
        data.extend_from_slice(&[0; N]);
        self.length += N;
        if !self.is_whole() {
            self.defined.resize(self.length, u8::MAX);
        }
    }

    /// Copies a range of `source`, poison included.
    pub fn copy(&mut self, to: usize, source: &Self, from: Range<usize>) {
        let target = to..to + from.len();
        let Some(defined) = source.defined().filter(|_| !source.is_defined(from.clone())) else {
            return self.overwrite(target).copy_from_slice(&source.data[from]);
        };
        self.data[target.clone()].copy_from_slice(&source.data[from.clone()]);
        self.defined_mut()[target.clone()].copy_from_slice(&defined[from.clone()]);
        if source.origins.is_empty() && self.origins.is_empty() {
            return;
        }
        for (to, from) in target.zip(from).filter(|&(_, from)| defined[from] != u8::MAX) {
            match source.origins.get(&(from / 4)) {
                Some(&origin) => self.origins.insert(to / 4, origin),
                None => self.origins.remove(&(to / 4)),
            };
        }
    }
}

/// A part of some [`Bytes`].
pub(super) struct Band<'a> {
    start: usize,
    data: &'a mut [u8],
    defined: Option<&'a mut [u8]>,
}

impl Band<'_> {
    /// Writes those of the bytes that belong in this band. `at` is their position in the whole.
    pub fn write(&mut self, at: usize, bytes: &[u8]) {
        let (start, end) = (at.max(self.start), (at + bytes.len()).min(self.start + self.data.len()));
        if start < end {
            let target = start - self.start..end - self.start;
            self.data[target.clone()].copy_from_slice(&bytes[start - at..end - at]);
            self.defined.iter_mut().for_each(|defined| defined[target.clone()].fill(u8::MAX));
        }
    }
}

fn are_defined(bits: &[u8]) -> bool {
    bits.iter().fold(u8::MAX, |all, bits| all & bits) == u8::MAX
}

fn little_endian(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}
