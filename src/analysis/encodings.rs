//! Works out what sort of number each recorded address holds.
//!
//! PTX does not declare that, and most loads and stores do not say: nvcc moves an `int` and an `unsigned` alike, and
//! many a `float` too. So an address takes the word of any instruction that does say, or else that of its array.

use rustc_hash::FxHashMap;

use super::history::Encoding;
use crate::sim::kernel::{Effect, MemoryOp, Update};

/// An array, by its start, and the size of an access to it.
pub(super) type ArrayKey = (u64, u32);

#[derive(Default)]
pub(super) struct Encodings {
    /// `None` where instructions disagree, as they do on an array of structs.
    of_arrays: FxHashMap<ArrayKey, Option<Encoding>>,
    of_addresses: FxHashMap<u64, (ArrayKey, Option<Encoding>)>,
}

impl Encodings {
    /// Any thread has used an array.
    pub fn used(&mut self, array: ArrayKey, op: &MemoryOp) {
        if let Some(said) = said_by(op) {
            let known = self.of_arrays.entry(array).or_insert(Some(said));
            *known = known.filter(|&known| known == said);
        }
    }

    /// An event has been recorded at an address.
    pub fn recorded(&mut self, array: ArrayKey, address: u64, op: &MemoryOp) {
        let (_, known) = self.of_addresses.entry(address).or_insert((array, None));
        *known = known.or(said_by(op));
    }

    pub fn known(&self) -> impl Iterator<Item = (u64, Encoding)> {
        let of_array = |array| self.of_arrays.get(array).copied().flatten();
        self.of_addresses.iter().filter_map(move |(&address, (array, own))| Some((address, own.or(of_array(array))?)))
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
