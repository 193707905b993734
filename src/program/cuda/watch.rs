//! Explains the host's own bad accesses: to device memory, and to memory that queued work has yet to use.
//!
//! While a kernel or a copy is queued, the managed or pinned pages that it may write are made to fault. A fault is
//! noted and let through. It becomes a finding only if that work then writes the very bytes that were touched, or
//! reads those that the host wrote, so the host may use other elements meanwhile. Watching costs system calls, so
//! each line is watched only at first.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::host::{Call, DEVICE_ADDRESSES, GRANULE, Stack};
use super::queue::Ticket;
use super::work::{Queued, Sort};
use super::{Context, Report};
use crate::analysis::Tripwire;
use crate::finding::{Finding, Kind};
use crate::sim::{Address, MemoryError};

const WATCHES_PER_LINE: u32 = 2;
const MOST_TOUCHES: usize = 8;
const SEGMENTATION_FAULT: u64 = 11;

#[derive(Default)]
pub(super) struct Watch {
    protected: Vec<Range<u64>>,
    touches: Vec<Touch>,
    watches_by_line: FxHashMap<Stack, u32>,
}

#[derive(Clone)]
pub(super) struct Touch {
    address: u64,
    stack: Stack,
    /// The newest work that was queued at the time.
    horizon: Ticket,
    /// What the element held before the access.
    found: Option<Vec<u8>>,
}

impl Context {
    /// Watches the shared memory that the work just queued by `call` may write.
    pub(super) fn start_watching(&mut self, call: &Call, ranges: &[Range<u64>]) {
        if ranges.is_empty() {
            return;
        }
        let watches = self.watch.watches_by_line.entry(call.stack.clone()).or_default();
        if *watches == WATCHES_PER_LINE {
            return;
        }
        *watches += 1;
        for range in ranges {
            let pages = range.start / GRANULE * GRANULE..range.end.next_multiple_of(GRANULE);
            self.host.protect(&pages, true);
            self.watch.protected.push(pages);
        }
    }

    pub(super) fn stop_watching(&mut self) {
        for pages in std::mem::take(&mut self.watch.protected) {
            self.host.protect(&pages, false);
        }
    }

    /// Deals with a signal in the program, and says whether the program can go on.
    pub(super) fn fault(&mut self, call: &Call) -> bool {
        let [signal, address] = call.args();
        if signal == SEGMENTATION_FAULT && self.is_mapped(address) {
            let (horizon, found) = (self.queue.latest(), self.element_at(address));
            self.watch.touches.push(Touch { address, stack: call.stack.clone(), horizon, found });
            let page = address / GRANULE * GRANULE;
            self.host.protect(&(page..page + GRANULE), false);
            if self.watch.touches.len() >= MOST_TOUCHES {
                self.stop_watching();
            }
            return true;
        }
        self.crash = Some((signal as i32, call.stack.clone()));
        if let Some(finding) = self.explain(address).filter(|_| signal == SEGMENTATION_FAULT) {
            self.report(finding, &call.stack, "the program crashes here");
        }
        false
    }

    fn explain(&self, address: u64) -> Option<Finding> {
        if !DEVICE_ADDRESSES.contains(&address) {
            return None;
        }
        Some(match self.gpu.memory.extent(Address(address)) {
            Ok(extent) if self.host_sees(extent.start.0) => {
                let name = self.name_at(extent.start.0);
                Finding::error(Kind::OutOfBounds, format!("host code runs off the end of `{name}`"))
                    .note(format!("it has {} bytes", extent.bytes))
                    .help("an allocation's size is in bytes: multiply the count by `sizeof` the element")
            }
            Ok(extent) => {
                let name = self.name_at(extent.start.0);
                Finding::error(Kind::InvalidAddress, format!("host code uses the device pointer `{name}`"))
                    .note("memory from `cudaMalloc` is on the GPU, where only kernels and runtime calls can reach it")
                    .help("copy it with `cudaMemcpy`, release it with `cudaFree`, or allocate it with `cudaMallocManaged`")
            }
            Err(MemoryError::Freed(name)) => {
                Finding::error(Kind::InvalidAddress, format!("host code uses `{name}` after it was freed"))
                    .help("free it after its last use")
            }
            Err(_) => return None,
        })
    }

    /// Sets tripwires where the host went while this work was queued, and gives each place with what it holds now.
    pub(super) fn arm(&mut self, ticket: Ticket) -> Vec<(Touch, Option<Vec<u8>>)> {
        let touches = self.watch.touches.iter().filter(|touch| ticket <= touch.horizon);
        self.analysis.tripwires = touches.clone().map(|touch| Tripwire::at(touch.address)).collect();
        touches.map(|touch| (touch.clone(), self.element_at(touch.address))).collect()
    }

    pub(super) fn compare_touched(&mut self, before: &[(Touch, Option<Vec<u8>>)], queued: &Queued) {
        let tripwires = std::mem::take(&mut self.analysis.tripwires);
        let (what, label) = match queued.work.sort() {
            Sort::Kernel => ("a kernel", "this launch returns before the kernel has run"),
            Sort::Operation => ("an asynchronous call", "this call returns before it has been done"),
            Sort::Marker => return,
        };
        let clash = before.iter().zip(tripwires).find_map(|((touch, value), tripwire)| {
            if tripwire.written || *value != self.element_at(touch.address) {
                return Some((touch, "uses", "write"));
            }
            (tripwire.read && *value != touch.found).then_some((touch, "changes", "read"))
        });
        let Some((touch, hosts, devices)) = clash else { return };
        let message =
            format!("the host {hosts} `{}` while {what} is still to {devices} it", self.name_at(touch.address));
        let finding = Finding::error(Kind::DataRace, message)
            .help("wait first, with `cudaDeviceSynchronize()` or by synchronising the stream that the work is in");
        let sites = vec![
            (touch.stack.clone(), "nothing has waited by the time of this access".into()),
            (queued.stack.clone(), label.into()),
        ];
        self.reports.push(Report { finding, sites });
    }

    /// A fault does not give the size of its access, so this goes by the element's type and the alignment.
    fn element_at(&self, address: u64) -> Option<Vec<u8>> {
        let element = self.allocation_at(address)?.1.label.element_bytes.unwrap_or(4);
        let bytes = u64::from(element).min(1 << address.trailing_zeros());
        self.gpu.memory.read(Address(address), bytes).ok().map(<[u8]>::to_vec)
    }

    pub(super) fn forget_old_touches(&mut self) {
        let oldest = self.queue.tickets().next();
        self.watch.touches.retain(|touch| oldest.is_some_and(|oldest| oldest <= touch.horizon));
    }

    pub(super) fn forget_touches(&mut self) {
        self.watch.touches.clear();
    }
}
