//! Keeps track of which of the host's pages are made to fault.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::host::{Host, Protection};

#[derive(Default)]
pub(super) struct Pages {
    /// Ranges that do not overlap, as their start, their end and their protection.
    protected: BTreeSet<(u64, u64, Protection)>,
    /// Ranges that are open for one access, with the thread that makes it.
    opened: Vec<(u64, Range<u64>)>,
}

impl Pages {
    /// Gives each page the strictest protection that is wanted for it, and opens those that lie in `except`.
    pub fn protect(&mut self, host: &dyn Host, wanted: &[(Range<u64>, Protection)], except: &[Range<u64>]) {
        // At each edge: how the numbers of exceptions, of read-only ranges and of closed ranges change.
        let mut edges = BTreeMap::<u64, [i32; 3]>::new();
        for (range, protection) in wanted.iter().cloned().chain(except.iter().map(|it| (it.clone(), Protection::Open)))
        {
            edges.entry(range.start).or_default()[protection as usize] += 1;
            edges.entry(range.end).or_default()[protection as usize] -= 1;
        }
        let (mut protected, mut depths, mut since) = (BTreeSet::new(), [0; 3], (0, Protection::Open));
        for (edge, changes) in edges {
            depths = std::array::from_fn(|index| depths[index] + changes[index]);
            let protection = match depths {
                [0, _, closed] if closed > 0 => Protection::Closed,
                [0, read_only, _] if read_only > 0 => Protection::ReadOnly,
                _ => Protection::Open,
            };
            if protection != since.1 {
                protected.extend((since.1 != Protection::Open).then_some((since.0, edge, since.1)));
                since = (edge, protection);
            }
        }
        for &(start, end, _) in self.protected.difference(&protected) {
            host.protect(&(start..end), Protection::Open);
        }
        for &(start, end, protection) in protected.difference(&self.protected) {
            host.protect(&(start..end), protection);
        }
        self.protected = protected;
    }

    /// The protected parts of a range.
    pub fn within(&self, range: &Range<u64>) -> Vec<(Range<u64>, Protection)> {
        let before = self.protected.range(..(range.end, 0, Protection::Open)).rev();
        let overlapping = before.take_while(|(_, end, _)| *end > range.start);
        overlapping.map(|&(start, end, protection)| (start.max(range.start)..end.min(range.end), protection)).collect()
    }

    /// Lets a thread's access through.
    pub fn open_for(&mut self, host: &dyn Host, thread: u64, pages: &Range<u64>) {
        for (range, _) in self.within(pages) {
            host.protect(&range, Protection::Open);
            self.opened.push((thread, range));
        }
    }

    /// The thread has made its access.
    pub fn close_after(&mut self, host: &dyn Host, thread: u64) {
        for (_, pages) in self.opened.extract_if(.., |(owner, _)| *owner == thread).collect::<Vec<_>>() {
            self.within(&pages).iter().for_each(|(range, protection)| host.protect(range, *protection));
        }
    }
}
