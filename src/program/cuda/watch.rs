//! Chooses the pages on which the host's accesses are watched: those of managed, pinned and registered memory that
//! work may use which the host has not waited for. [`touches`](super::touches) judges the accesses.
//!
//! A copy's pages are known as it is queued. A kernel may use any, until it has run and left its footprint.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Context;
use super::code::Answer;
use super::host::Protection;
use super::pages::Pages;
use super::queue::Ticket;
use super::touches::Touch;
use super::work::Sort;
use crate::finding::Unchecked;

/// With more allocations than this to protect, it is quicker to run a kernel and protect only what it has used.
const MOST_ALLOCATIONS: usize = 32;

#[derive(Default)]
pub(super) struct Watch {
    /// Memory that both the host and the device can reach, by its start: its end, and the pages that may be protected.
    memory: BTreeMap<u64, (u64, Range<u64>)>,
    pub pages: Pages,
    /// Whether the protection may no longer be what it should.
    outdated: bool,
    /// Pages that are left open until the work in the queue changes.
    pub abandoned: Vec<Range<u64>>,
    /// The host's accesses while some kernel's footprint was unknown.
    pub touches: Vec<Touch>,
    /// How many accesses have been let through one by one: on each page since the queue changed, and in the whole run.
    pub steps: FxHashMap<u64, u32>,
    pub all_steps: u32,
}

impl Watch {
    pub fn add_memory(&mut self, bytes: Range<u64>, pages: Range<u64>) {
        self.memory.insert(bytes.start, (bytes.end, pages));
    }

    pub fn remove_memory(&mut self, start: u64) {
        self.memory.remove(&start);
        self.outdated = true;
    }

    pub fn memory_count(&self) -> usize {
        self.memory.len()
    }

    pub fn has_memory(&self) -> bool {
        !self.memory.is_empty()
    }

    pub fn has_touches(&self) -> bool {
        !self.touches.is_empty()
    }

    /// The memory that has bytes in a range, each with its pages.
    fn memory_in(&self, range: &Range<u64>) -> impl Iterator<Item = (Range<u64>, &Range<u64>)> {
        let before = self.memory.range(..range.end).rev().map(|(&start, (end, pages))| (start..*end, pages));
        before.take_while(|(bytes, _)| bytes.end > range.start)
    }

    /// Whether a range has bytes of watched memory.
    pub fn covers(&self, range: &Range<u64>) -> bool {
        self.memory_in(range).next().is_some()
    }

    /// The work in the queue has changed.
    pub fn outdate(&mut self) {
        self.outdated = true;
        self.abandoned.clear();
        self.steps.clear();
    }

    pub fn abandon(&mut self, page: Range<u64>) {
        self.outdated = true;
        self.abandoned.push(page);
    }
}

impl Context {
    pub(super) fn watch_queued(&mut self, ticket: Ticket) -> Answer {
        self.watch.outdate();
        let is_kernel = self.queue.get(ticket).is_some_and(|queued| queued.work.sort() == Sort::Kernel);
        if is_kernel && self.watch.memory.len() > MOST_ALLOCATIONS && !self.needs_host_function(ticket) {
            self.hurry(&[ticket])?;
        }
        Ok(())
    }

    /// Whether running this would run code of the program's, which may not be ready for that.
    pub(super) fn needs_host_function(&self, ticket: Ticket) -> bool {
        let mut needed = self.queue.needed_for(&[ticket]).into_iter().filter_map(|ticket| self.queue.get(ticket));
        needed.any(|queued| queued.work.sort() == Sort::HostFunction)
    }

    pub(super) fn open_all_pages(&mut self) {
        self.watch.outdated = true;
        self.watch.pages.protect(&*self.host, &[], &[]);
    }

    /// Brings the protection up to date, before the host goes on.
    pub(super) fn protect_pages(&mut self) {
        if !std::mem::take(&mut self.watch.outdated) || !self.watch.has_memory() {
            return;
        }
        // A kernel that waits for the host is talking to it, and the host must be free to answer.
        let is_paused = self.is_paused();
        let watched = self.queue.unsettled().map(|(ticket, _)| ticket).filter(|_| !is_paused);
        let (mut wanted, mut everything) = (Vec::new(), false);
        for ticket in watched.collect::<Vec<_>>() {
            match self.pages_of(ticket) {
                Some(pages) => wanted.extend_from_slice(pages),
                None => everything |= self.queue.is_pending(ticket),
            }
        }
        let all = self.watch.memory.values().take_while(|_| everything);
        wanted.extend(all.map(|(_, pages)| (pages.clone(), Protection::Closed)));
        self.watch.pages.protect(&*self.host, &wanted, &self.watch.abandoned);
    }

    pub(super) fn may_use_host_memory(&mut self, ticket: Ticket) -> bool {
        self.watch.has_memory() && self.pages_of(ticket).is_none_or(|pages| !pages.is_empty())
    }

    /// The host's pages that a piece of work uses, if that is known.
    fn pages_of(&mut self, ticket: Ticket) -> Option<&[(Range<u64>, Protection)]> {
        let queued = self.queue.get(ticket)?;
        if queued.evidence.pages.is_none() {
            let (mut pages, mut complete) = (Vec::<(Range<u64>, Protection)>::new(), true);
            for part in &queued.footprint()?.parts {
                let protection = if part.manner.operation.writes() { Protection::Closed } else { Protection::ReadOnly };
                for used in part.bytes.pages() {
                    let Some((_, allowed)) = self.watch.memory_in(&used).next() else { continue };
                    let page = self.pages_around(&used);
                    match pages.last_mut() {
                        _ if !allowed.contains(&page.start) => complete = false,
                        Some((last, like)) if *like == protection && (last.start..=last.end).contains(&page.start) => {
                            last.end = last.end.max(page.end);
                        }
                        _ => pages.push((page, protection)),
                    }
                }
            }
            if !complete {
                self.unchecked(Unchecked::UnwatchedPage, &queued.stack.clone());
            }
            self.queue.get_mut(ticket)?.evidence.pages = Some(pages);
        }
        self.queue.get(ticket)?.evidence.pages.as_deref()
    }

    /// The whole pages that hold a range of bytes.
    pub(super) fn pages_around(&self, bytes: &Range<u64>) -> Range<u64> {
        let page = self.host.page_bytes();
        bytes.start / page * page..bytes.end.next_multiple_of(page)
    }
}
