//! The history of one memory space: a launch's global memory, or a block's shared memory since its last barrier.
//!
//! Most arrays are only read, or only updated atomically, or have each byte written once, and cannot race. Accesses to
//! such an array are merely listed, and go into the chunks if and when something else comes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::chunk::{Arrival, Chunk, Clash};
use super::model::Class;
use super::order::{Moment, View};
use super::record::{self, CHUNK_BYTES, Offsets, Record, Run};
use crate::sim::kernel::Pc;
use crate::sim::lanes::{LaneMask, LaneOrder};
use crate::sim::observer::Changed;

const PAGE_CHUNKS: usize = 8;

/// A warp's access to one array.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub offsets: Offsets,
    pub moment: Moment,
    pub pc: Pc,
    pub lanes: LaneMask,
    pub order: LaneOrder,
    pub class: Class,
    pub size: u8,
    pub observes: bool,
    pub behind_flag: bool,
    /// See [`Access::stands_apart`](crate::sim::observer::Access::stands_apart).
    pub stands_apart: bool,
}

/// What some visits are. Visits that are all reads, or all atomic writes, cannot race with each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Reads,
    AtomicWrites,
    Any,
}

impl Visit {
    #[inline]
    fn sort(&self) -> Sort {
        match self.class {
            _ if self.behind_flag => Sort::Any,
            Class::AtomicWrite => Sort::AtomicWrites,
            class if class.writes() => Sort::Any,
            _ => Sort::Reads,
        }
    }
}

/// What the check of a visit needs beside the visit.
pub(super) struct Context<'a> {
    /// The address that the visit's offsets count from, which is the same for all visits to one array.
    pub base: u64,
    pub view: View<'a>,
    pub changed: &'a Changed,
    pub peers: usize,
}

#[derive(Default)]
pub(super) struct Shadow {
    arrays: FxHashMap<u64, Array>,
    listed: usize,
    chunks: Chunks,
}

#[derive(Default)]
struct Array {
    /// Whether its visits go straight into the chunks.
    contended: bool,
    /// Visits that cannot race with each other.
    list: Vec<Visit>,
    /// Of those in the list.
    sort: Option<Sort>,
}

#[derive(Default)]
struct Chunks {
    /// Where each page's chunks start in `all`.
    pages: FxHashMap<u64, usize>,
    last_page: (u64, usize),
    all: Vec<Chunk>,
    in_use: Vec<u32>,
    /// Where the chunks of forgotten pages start.
    spare: Vec<usize>,
}

impl Shadow {
    /// Forgets every access, and keeps the storage.
    pub fn clear(&mut self) {
        for array in self.arrays.values_mut() {
            (array.contended, array.sort) = (false, None);
            array.list.clear();
        }
        self.listed = 0;
        self.chunks.in_use.drain(..).for_each(|index| self.chunks.all[index as usize].clear());
    }

    /// The same, where the next accesses will go elsewhere.
    pub fn forget_all(&mut self) {
        self.clear();
        self.chunks.spare.extend(self.chunks.pages.drain().map(|(_, first)| first));
        self.chunks.last_page = (0, 0);
    }

    /// Forgets an array that has its pages to itself.
    pub fn forget(&mut self, array: &Range<u64>) {
        self.listed -= self.arrays.remove(&array.start).map_or(0, |array| array.list.len());
        let (chunks, page_bytes) = (&mut self.chunks, PAGE_CHUNKS as u64 * u64::from(CHUNK_BYTES));
        for page in array.start / page_bytes..array.end.div_ceil(page_bytes) {
            if let Some(first) = chunks.pages.remove(&page) {
                chunks.all[first..first + PAGE_CHUNKS].iter_mut().for_each(Chunk::clear);
                chunks.spare.push(first);
            }
        }
        if chunks.in_use.len() > 2 * chunks.all.len() {
            chunks.in_use = (0..chunks.all.len() as u32).filter(|&at| !chunks.all[at as usize].is_empty()).collect();
        }
    }

    /// Checks and records a visit. At most `list_limit` of them are put off.
    #[inline]
    pub fn visit(&mut self, visit: &Visit, context: &Context<'_>, list_limit: usize, clashes: &mut Vec<Clash>) {
        let array = self.arrays.entry(context.base).or_default();
        if !array.contended {
            let sort = if array.sort.is_none_or(|sort| sort == visit.sort()) { visit.sort() } else { Sort::Any };
            if (sort != Sort::Any || visit.stands_apart) && self.listed < list_limit {
                (array.sort, self.listed) = (Some(sort), self.listed + 1);
                return array.list.push(*visit);
            }
            array.contended = true;
            self.listed -= array.list.len();
            for earlier in &array.list {
                let view = View { moment: earlier.moment, finer: None, ..context.view };
                self.chunks.check(earlier, &Context { view, changed: &Default::default(), ..*context }, clashes);
            }
            array.list.clear();
        }
        self.chunks.check(visit, context, clashes);
    }
}

impl Chunks {
    fn check(&mut self, visit: &Visit, context: &Context<'_>, clashes: &mut Vec<Clash>) {
        let (offsets, size) = (&visit.offsets, u32::from(visit.size));
        let dense = record::is_dense(offsets, visit.lanes, size);
        if !dense && visit.class.writes() && !record::ascends(offsets, visit.lanes) {
            // Lanes may meet each other here, and then it matters which came first.
            for lane in visit.lanes.in_order(visit.order) {
                self.admit(Run::single(offsets, lane, size), visit, context, clashes);
            }
            return;
        }
        let (mut rest, mut previous, known) = (visit.lanes, None, clashes.len());
        while let Some(run) = Run::first(offsets, rest, size, dense) {
            self.admit(run, visit, context, clashes);
            rest -= run.lanes;
            // Two lanes that read one address stand for all that do, unless single lanes can be ordered.
            if previous.replace((run.chunk, run.bytes)) == Some((run.chunk, run.bytes))
                && context.peers == 2
                && clashes.len() == known
            {
                let address = run.chunk + run.bytes.trailing_zeros();
                rest -= LaneMask::of(|lane| offsets[lane] == address);
            }
        }
    }

    #[inline]
    fn admit(&mut self, run: Run, visit: &Visit, context: &Context<'_>, clashes: &mut Vec<Clash>) {
        let Visit { moment, pc, class, observes, behind_flag, .. } = *visit;
        let record = Record { bytes: run.bytes, time: moment.now, warp: moment.warp, pc, class, lanes: run.spread };
        let chunk = context.base + u64::from(run.chunk);
        let index = self.index_of(chunk);
        if self.all[index].is_empty() {
            self.in_use.push(index as u32);
        }
        let matters = class == Class::Write && !self.all[index].is_empty();
        let changed = if matters { changed_bytes(run, visit, context.changed) } else { 0 };
        self.all[index].admit(
            &Arrival { record, chunk, changed, observes, behind_flag, peers: context.peers },
            &context.view,
            clashes,
        );
    }

    #[inline]
    fn index_of(&mut self, address: u64) -> usize {
        let chunk = address / u64::from(CHUNK_BYTES);
        let page = chunk / PAGE_CHUNKS as u64;
        if self.last_page.0 != page {
            let first = *self.pages.entry(page).or_insert_with(|| {
                self.spare.pop().unwrap_or_else(|| {
                    self.all.resize_with(self.all.len() + PAGE_CHUNKS, Chunk::default);
                    self.all.len() - PAGE_CHUNKS
                })
            });
            self.last_page = (page, first);
        }
        self.last_page.1 + chunk as usize % PAGE_CHUNKS
    }
}

/// The bytes of a run that were given another value, from the lanes that changed each word of the access.
fn changed_bytes(run: Run, visit: &Visit, changed: &Changed) -> u64 {
    let words = &changed.0[..usize::from(visit.size).div_ceil(4)];
    if words.iter().all(|&lanes| (run.lanes - lanes).is_empty()) {
        return run.bytes;
    }
    let word_bytes = (1u64 << visit.size.min(4)) - 1;
    let mut bytes = 0;
    for (word, &lanes) in (0..).zip(words) {
        for lane in lanes & run.lanes {
            bytes |= word_bytes << (visit.offsets[lane.index()] - run.chunk + 4 * word);
        }
    }
    bytes
}
