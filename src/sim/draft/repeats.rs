//! Remembers the last few launches, so that one which is repeated on the same inputs need not run again.

use std::collections::VecDeque;

use super::{Changes, Ledger, Role};
use crate::sim::launch::Request;
use crate::sim::{Address, Launch, Memory};

const MOST_LAUNCHES: usize = 16;
/// How much of what those launches wrote is kept, to write it again if it has been overwritten since.
const MOST_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(in crate::sim) struct Repeats(VecDeque<Remembered>);

struct Remembered {
    request: Request,
    steps: u64,
    arrays: Vec<Array>,
    /// The texture objects that it may have used.
    textures: Vec<u64>,
    changes: Option<Vec<Changes>>,
}

struct Array {
    index: usize,
    start: Address,
    role: Role,
    /// Its version before the launch, if the launch read it.
    input: Option<u64>,
    /// Its version after the launch.
    output: u64,
}

impl Repeats {
    /// Applies the changes of a launch that has just run, and remembers it.
    pub fn apply(&mut self, launch: &Launch<'_>, steps: u64, ledger: &Ledger, all: Vec<Changes>, memory: &mut Memory) {
        let array = |(index, role): (usize, Role)| {
            let (start, version) = (memory.allocations[index].extent.start, memory.allocations[index].version());
            let is_input = role == Role::Read || all.iter().any(|changes| changes.inputs.contains(&(index as u32)));
            Array { index, start, role, input: is_input.then_some(version), output: version }
        };
        let arrays = ledger.roles().into_iter().map(array).collect();
        let textures = memory.textures.keys().copied().collect();
        let mut new = Remembered { request: Request::of(launch), steps, arrays, textures, changes: Some(all) };
        new.apply(memory);
        self.0.retain(|old| old.request != new.request && old.has_same_inputs(memory));
        if new.has_same_inputs(memory) {
            self.0.truncate(MOST_LAUNCHES - 1);
            self.0.push_front(new);
        }
        let mut bytes = 0;
        for remembered in &mut self.0 {
            bytes += remembered.changes.iter().flatten().map(Changes::size).sum::<usize>();
            remembered.changes.take_if(|_| bytes > MOST_BYTES);
        }
    }

    /// If this launch is known to do just what an earlier one did, does that, and gives the steps that it took.
    pub fn repeat(&mut self, launch: &Launch<'_>, memory: &mut Memory) -> Option<u64> {
        let request = Request::of(launch);
        let earlier = self.0.iter_mut().find(|it| it.request == request).filter(|it| it.has_same_inputs(memory))?;
        let is_in_place = |it: &Array| it.role != Role::Updated && memory.allocations[it.index].version() == it.output;
        if !earlier.arrays.iter().all(is_in_place) {
            earlier.changes.as_ref()?;
            earlier.apply(memory);
        }
        Some(earlier.steps)
    }
}

impl Remembered {
    fn apply(&mut self, memory: &mut Memory) {
        Changes::apply(self.changes.as_deref().unwrap_or_default(), memory);
        self.arrays.iter_mut().for_each(|array| array.output = memory.allocations[array.index].version());
    }

    fn has_same_inputs(&self, memory: &Memory) -> bool {
        let is_unchanged = |array: &Array| {
            let now = memory.allocations.get(array.index).filter(|it| it.extent.start == array.start);
            // The host writes lent memory unseen, and an atomic on bytes that nobody has written is a fault.
            now.is_some_and(|now| {
                let bytes = now.bytes();
                let is_usable =
                    !now.is_freed() && !bytes.is_lent() && (array.role != Role::Updated || bytes.is_whole());
                is_usable && array.input.is_none_or(|version| version == now.version())
            })
        };
        self.arrays.iter().all(is_unchanged) && self.textures.iter().all(|handle| memory.textures.contains_key(handle))
    }
}
