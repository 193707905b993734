//! Works out what sort of number each recorded address holds.
//!
//! Debug information says so for most global memory, and a manifest for a lesson's buffers. PTX declares nothing, and
//! most loads and stores do not say: nvcc moves an `int` and an `unsigned` alike, and many a `float` too. So an address
//! of unknown type takes the word of any instruction that does say, or else that of its array.

use rustc_hash::FxHashMap;

use super::naming::Array;
use crate::ptx::Encoding;
use crate::sim::kernel::{Effect, MemoryOp, Update};

/// An array, by its start, and the size of an access to it.
type ArrayKey = (u64, u32);

#[derive(Clone, Debug, Default)]
pub(crate) struct Encodings {
    /// `None` where the accesses disagree, as they do on an array of structs.
    of_arrays: FxHashMap<ArrayKey, Option<Encoding>>,
    of_addresses: FxHashMap<u64, (ArrayKey, Option<Encoding>)>,
}

impl Encodings {
    /// Any thread has used an array.
    pub(super) fn used(&mut self, array: &Array, address: u64, op: &MemoryOp) {
        if let Some(said) = array.encoding(address).or(said_by(op)) {
            let known = self.of_arrays.entry((array.start, op.ty.bytes())).or_insert(Some(said));
            *known = known.filter(|&known| known == said);
        }
    }

    /// An event has been recorded at an address.
    pub(super) fn recorded(&mut self, array: &Array, address: u64, op: &MemoryOp) {
        let (_, known) = self.of_addresses.entry(address).or_insert(((array.start, op.ty.bytes()), None));
        *known = array.encoding(address).or(*known).or(said_by(op));
    }

    /// The type of an array's elements is known from elsewhere.
    pub fn declare(&mut self, start: u64, element_bytes: u32, encoding: Encoding) {
        self.of_arrays.insert((start, element_bytes), Some(encoding));
    }

    pub fn of(&self, address: u64) -> Option<Encoding> {
        let (array, own) = self.of_addresses.get(&address)?;
        own.or(*self.of_arrays.get(array).unwrap_or(&None))
    }

    /// Whether integers of this size are known to be used, and all of those are unsigned.
    pub fn only_unsigned(&self, bytes: u32) -> bool {
        let uses = |encoding| self.of_arrays.iter().any(|(key, known)| key.1 == bytes && *known == Some(encoding));
        uses(Encoding::Unsigned) && !uses(Encoding::Signed)
    }
}

fn said_by(op: &MemoryOp) -> Option<Encoding> {
    match op.effect {
        _ if op.ty.is_float() => Some(Encoding::Float),
        _ if op.ty.is_signed() => Some(Encoding::Signed),
        Effect::Update(Update::Min | Update::Max | Update::Inc | Update::Dec) => Some(Encoding::Unsigned),
        _ => None,
    }
}
