//! What memory held before the drafts of a launch's earlier phases were applied, in case a later phase is spoiled.

use rustc_hash::FxHashMap;

use super::Changes;
use crate::sim::Memory;
use crate::sim::bytes::Bytes;

const PAGE_BYTES: usize = 4096;

/// By allocation and page.
#[derive(Default)]
pub(in crate::sim) struct Backup(FxHashMap<(usize, usize), Bytes>);

impl Backup {
    /// Keeps the pages that these changes are the first to touch.
    pub fn save(&mut self, changes: &Changes, memory: &Memory) {
        for (allocation, range) in changes.targets() {
            let bytes = memory.allocations[allocation].bytes();
            for page in range.start / PAGE_BYTES..range.end.div_ceil(PAGE_BYTES) {
                let range = page * PAGE_BYTES..bytes.len().min((page + 1) * PAGE_BYTES);
                self.0.entry((allocation, page)).or_insert_with(|| bytes.slice(range));
            }
        }
    }

    pub fn restore(self, memory: &mut Memory) {
        for ((allocation, page), bytes) in self.0 {
            memory.allocations[allocation].bytes_mut().copy(page * PAGE_BYTES, &bytes, 0..bytes.len());
        }
    }
}
