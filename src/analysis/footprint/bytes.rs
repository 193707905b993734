//! A set of bytes, as a bitmap for each page that it touches.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::sim::runs_of_ones;

const PAGE_BYTES: u64 = 4096;
const WORDS: usize = PAGE_BYTES as usize / 64;

type Bits = [u64; WORDS];
const FULL: &Bits = &[u64::MAX; WORDS];

#[derive(Default)]
pub(crate) struct ByteSet {
    /// By page number. A page that is wholly in the set needs no bitmap.
    pages: BTreeMap<u64, Option<Box<Bits>>>,
}

/// The bits of the word for the 64 bytes from `start` that stand for bytes in `range`.
fn mask(start: u64, range: &Range<u64>) -> u64 {
    let below = |end: u64| u64::MAX.unbounded_shr(64 - end.saturating_sub(start).min(64) as u32);
    below(range.end) & !below(range.start)
}

fn page_numbers(range: &Range<u64>) -> Range<u64> {
    range.start / PAGE_BYTES..range.end.div_ceil(PAGE_BYTES).max(range.start / PAGE_BYTES)
}

impl ByteSet {
    pub fn insert(&mut self, range: Range<u64>) {
        for number in page_numbers(&range) {
            let page = number * PAGE_BYTES;
            let (from, to) = (range.start.max(page) - page, range.end.min(page + PAGE_BYTES) - page);
            if to - from == PAGE_BYTES {
                self.pages.insert(number, None);
            } else if let Some(bits) = self.pages.entry(number).or_insert_with(|| Some(Box::new([0; WORDS]))) {
                (from / 64..to.div_ceil(64)).for_each(|word| bits[word as usize] |= mask(64 * word, &(from..to)));
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (number, theirs) in other.pages {
            match (self.pages.get_mut(&number), theirs) {
                (Some(Some(ours)), Some(theirs)) => ours.iter_mut().zip(*theirs).for_each(|(ours, bits)| *ours |= bits),
                (Some(None), _) => {}
                (_, theirs) => _ = self.pages.insert(number, theirs),
            }
        }
    }

    /// Each 64 bytes of the pages that `range` touches, by their start.
    fn words(&self, range: &Range<u64>) -> impl Iterator<Item = (u64, u64)> {
        let pages = self.pages.range(page_numbers(range));
        pages.flat_map(|(number, bits)| (number * PAGE_BYTES..).step_by(64).zip(*bits.as_deref().unwrap_or(FULL)))
    }

    /// Its lowest byte within a range.
    pub fn first_in(&self, range: &Range<u64>) -> Option<u64> {
        self.words(range).find_map(|(start, bits)| lowest(start, bits & mask(start, range)))
    }

    /// The lowest byte that is in both sets.
    pub fn first_shared(&self, other: &Self) -> Option<u64> {
        let (first, last) = (*other.pages.first_key_value()?.0, *other.pages.last_key_value()?.0);
        self.pages.range(first..=last).find_map(|(number, ours)| {
            let (ours, theirs) = (ours.as_deref().unwrap_or(FULL), other.pages.get(number)?.as_deref().unwrap_or(FULL));
            (0..WORDS).find_map(|word| lowest(number * PAGE_BYTES + 64 * word as u64, ours[word] & theirs[word]))
        })
    }

    /// Each page that holds some of its bytes.
    pub fn pages(&self) -> impl Iterator<Item = Range<u64>> {
        self.pages.keys().map(|number| number * PAGE_BYTES..(number + 1) * PAGE_BYTES)
    }

    /// Moves the bytes that lie in `from`, which has its pages to itself, so that its start comes to be at `to`.
    pub fn relocate(&mut self, from: &Range<u64>, to: u64) {
        for (start, bits) in self.words(from).collect::<Vec<_>>() {
            self.pages.remove(&(start / PAGE_BYTES));
            for (skipped, run) in runs_of_ones(bits) {
                let first = to + (start - from.start) + u64::from(skipped);
                self.insert(first..first + u64::from(run));
            }
        }
    }
}

fn lowest(start: u64, bits: u64) -> Option<u64> {
    (bits != 0).then(|| start + u64::from(bits.trailing_zeros()))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::sim::scramble;

    #[test]
    fn it_agrees_with_a_set_of_single_bytes() {
        let mut draws = (1..).map(scramble);
        let mut range = |longest: u64| {
            let (start, length) = (draws.next().unwrap() % 12_000, 1 + draws.next().unwrap() % longest);
            start..start + length
        };
        for longest in [3, 70, 400, 9000].repeat(20) {
            let mut sets = [(); 2].map(|()| (ByteSet::default(), BTreeSet::new()));
            for index in 0..8 {
                let bytes = range(longest);
                sets[index % 2].0.insert(bytes.clone());
                sets[index % 2].1.extend(bytes);
            }
            let ([(mut a, plain_a), (b, plain_b)], probe) = (sets, range(2000));
            assert_eq!(a.first_shared(&b), plain_a.intersection(&plain_b).next().copied());
            assert_eq!(a.first_in(&probe), plain_a.range(probe.clone()).next().copied());
            a.relocate(&(0..1 << 16), 100_003);
            let moved = plain_a.range(probe.clone()).next().map(|byte| byte + 100_003);
            assert_eq!(
                (a.first_in(&(0..1 << 16)), a.first_in(&(probe.start + 100_003..probe.end + 100_003))),
                (None, moved)
            );
        }
    }
}
