//! Skips a repeated launch that [drafts](super::draft) cannot remember, such as one whose blocks draw tickets.
//!
//! Nothing is known of what such a launch touches, so all of memory has to be as it was. Most allocations show that by
//! their version. Those that changed between the launch's first two runs are copied on the second, and compared later.

use std::collections::VecDeque;

use super::bytes::Bytes;
use super::launch::Request;
use super::memory::Allocation;
use super::{Address, Memory};

const MOST_LAUNCHES: usize = 16;
/// With more live allocations than this, going through them would slow short launches down.
const MOST_ARRAYS: usize = 256;
/// Copies of a launch's arrays may take this much for each of its steps, which keeps their cost well below its own.
const BYTES_PER_STEP: u64 = 16;
/// Those of all launches together may take this much.
const MOST_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Reruns(VecDeque<Run>);

/// A launch, and memory as it was when that began.
pub(super) struct Run {
    request: Request,
    steps: u64,
    /// The live allocations.
    arrays: Vec<Array>,
    textures: Vec<u64>,
    /// Whether it has a copy of each array that it changed.
    can_repeat: bool,
}

struct Array {
    start: Address,
    version: u64,
    before: Option<Box<Bytes>>,
    /// Only if the launch changed it.
    after: Option<Box<Bytes>>,
}

impl Reruns {
    /// If this launch is known to do just what an earlier one did, does that, and gives the steps that it took.
    pub fn repeat(&self, request: &Request, memory: &mut Memory) -> Option<u64> {
        let earlier = self.0.iter().find(|run| run.request == *request).filter(|run| run.can_repeat)?;
        let has_textures = earlier.textures.iter().all(|handle| memory.textures.contains_key(handle));
        if !has_textures || !earlier.arrays.iter().all(|array| array.is_as_before(memory)) {
            return None;
        }
        for (start, after) in earlier.arrays.iter().filter_map(|array| Some((array.start, array.after.as_deref()?))) {
            let index = memory.find(start.0)?;
            if !memory.allocations[index].bytes().has_same(0, after, 0..after.len()) {
                memory.allocations[index].bytes_mut().copy(0, after, 0..after.len());
            }
        }
        Some(earlier.steps)
    }

    /// Notes the memory that a launch is about to run on, apart from its own `workspace`.
    pub fn begin(&mut self, request: Request, workspace: u64, memory: &Memory) -> Option<Run> {
        let earlier = self.0.iter().position(|run| run.request == request).and_then(|index| self.0.remove(index));
        let live = memory.allocations.iter().filter(|it| !it.is_freed() && it.extent.start.0 != workspace);
        let live = Some(live.take(MOST_ARRAYS + 1).collect::<Vec<_>>()).filter(|live| live.len() <= MOST_ARRAYS)?;
        let varies = |it: &Allocation| earlier.as_ref().is_some_and(|run| !run.had(it));
        let bytes = live.iter().filter(|it| varies(it)).map(|it| it.extent.bytes).sum::<u64>();
        let can_repeat =
            earlier.as_ref().is_some_and(|run| bytes <= (run.steps * BYTES_PER_STEP).min(MOST_BYTES as u64 / 2));
        let array = |it: &Allocation| {
            let before = (can_repeat && varies(it)).then(|| copy_of(it));
            Array { start: it.extent.start, version: it.version(), before, after: None }
        };
        let (arrays, textures) = (live.into_iter().map(array).collect(), memory.textures.keys().copied().collect());
        Some(Run { request, steps: 0, arrays, textures, can_repeat })
    }

    /// Remembers a launch whose outcome depended on nothing but memory.
    pub fn end(&mut self, mut run: Run, steps: u64, memory: &Memory) {
        for array in &mut run.arrays {
            let Some(now) = memory.near(array.start.0).filter(|now| now.version() != array.version) else { continue };
            // The host may write other parts of lent memory at any time.
            run.can_repeat &= array.before.is_some() && !now.bytes().is_lent();
            array.after = run.can_repeat.then(|| copy_of(now));
        }
        self.0.push_front(Run { steps, ..run });
        let mut bytes = 0;
        let fitting = self.0.iter().take(MOST_LAUNCHES).take_while(|run| {
            bytes +=
                run.arrays.iter().flat_map(|it| it.before.iter().chain(&it.after)).map(|it| it.len()).sum::<usize>();
            bytes <= MOST_BYTES
        });
        self.0.truncate(fitting.count());
    }
}

impl Run {
    /// Whether an allocation surely holds what it did when this launch began.
    fn had(&self, allocation: &Allocation) -> bool {
        let index = self.arrays.binary_search_by_key(&allocation.extent.start, |array| array.start);
        index.is_ok_and(|index| self.arrays[index].has_version_of(allocation))
    }
}

impl Array {
    /// The host writes lent memory unseen, so its version says nothing.
    fn has_version_of(&self, allocation: &Allocation) -> bool {
        self.version == allocation.version() && !allocation.bytes().is_lent()
    }

    fn is_as_before(&self, memory: &Memory) -> bool {
        let now = memory.near(self.start.0).filter(|now| !now.is_freed());
        now.is_some_and(|now| self.has_version_of(now) || self.before.as_deref().is_some_and(|it| it == now.bytes()))
    }
}

fn copy_of(allocation: &Allocation) -> Box<Bytes> {
    allocation.bytes().slice(0..allocation.bytes().len()).into()
}
