//! Names each allocation and stream after the variable that holds it.
//!
//! A helper may allocate into a variable of its own and return that. So the search is made again at the next few
//! calls, and a variable further out on the stack wins.

use rustc_hash::FxHashMap;

use super::Context;
use super::host::{Call, Holder, Stack};
use crate::sim::{Address, Label};

/// At how many calls a pointer is looked for.
const SEARCHES: u32 = 8;
/// After this many pointers from one place, which is then a long loop, the rest get a plain name.
const MOST_FROM_ONE_PLACE: u32 = 64;

#[derive(Default)]
pub(super) struct Naming {
    sought: Vec<Sought>,
    /// How many pointers each place has made, and the name that they all had, if there is one.
    places: FxHashMap<Stack, (u32, Option<Holder>)>,
}

struct Sought {
    pointer: u64,
    made_at: Stack,
    /// How far in its holder so far was.
    depth: usize,
    searches: u32,
}

impl Context {
    /// Starts to look for the name of the allocation, registered memory or stream that `call` has made.
    pub(super) fn seek_name(&mut self, call: &Call, pointer: u64) {
        let (count, usual) = self.naming.places.entry(call.stack.clone()).or_default();
        *count = count.saturating_add(1);
        if *count <= MOST_FROM_ONE_PLACE {
            self.naming.sought.push(Sought { pointer, made_at: call.stack.clone(), depth: usize::MAX, searches: 0 });
            self.find_names(call);
        } else if let Some(holder) = usual.clone() {
            self.name(pointer, holder);
        }
    }

    /// The name of memory that no known variable holds.
    pub(super) fn plain_name(&self, call: &Call) -> String {
        self.place(&call.stack).map_or("memory".into(), |place| format!("memory_from_line_{}", place.line))
    }

    pub(super) fn find_names(&mut self, call: &Call) {
        let mut sought = std::mem::take(&mut self.naming.sought);
        if sought.is_empty() {
            return;
        }
        let pointers: Vec<_> = sought.iter().map(|it| it.pointer).collect();
        for (it, holder) in sought.iter_mut().zip(self.symbols.holders(call, &pointers)) {
            it.searches += 1;
            let Some(holder) = holder.filter(|holder| holder.depth < it.depth) else { continue };
            it.depth = holder.depth;
            if let Some((_, usual)) = self.naming.places.get_mut(&it.made_at) {
                *usual = (!holder.name.contains('[')).then(|| holder.clone());
            }
            self.name(it.pointer, holder);
        }
        sought.retain(|it| it.searches < SEARCHES && it.depth > 0);
        self.naming.sought = sought;
    }

    pub(super) fn name(&mut self, pointer: u64, holder: Holder) {
        let device_address = match (self.streams.get_mut(&pointer), self.registered.get_mut(&pointer)) {
            (Some(stream), _) => return stream.variable = Some(holder.name),
            (_, Some(range)) => {
                range.holder = holder.clone();
                let Some(twin) = range.twin else { return };
                twin
            }
            _ => pointer,
        };
        let mut label = Label { name: holder.name, element_bytes: holder.element_bytes };
        if let Some(allocation) = self.allocations.get_mut(&device_address) {
            // A `void *` says nothing against what an earlier holder said.
            label.element_bytes = label.element_bytes.or(allocation.label.element_bytes);
            allocation.label = label.clone();
        }
        self.gpu.memory.relabel(Address(device_address), label, holder.fields);
    }
}
