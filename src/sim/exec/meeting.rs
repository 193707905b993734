//! What the lanes that meet at a [collective](super::collective) get from each other.

use crate::sim::alu::Int;
use crate::sim::atomic::updated;
use crate::sim::kernel::{Collective, Shuffle};
use crate::sim::lanes::{LANES, Lane, LaneMask, Row, UpTo, vectorised};

/// The lanes that wait at one kind of collective, and what they brought.
pub(super) struct Meeting {
    pub kind: Collective,
    pub lanes: LaneMask,
    /// The mask, then the operands.
    pub sources: [Row; 4],
    /// The lanes whose first operand is poison.
    pub poisoned: LaneMask,
    pub may_have_poison: bool,
}

impl Meeting {
    /// The lanes, in groups that have the same mask.
    pub fn groups(&self) -> impl Iterator<Item = (LaneMask, LaneMask)> {
        let mut rest = self.lanes;
        std::iter::from_fn(move || {
            let mask = LaneMask(self.sources[0][rest.first()?] as u32);
            let group = rest & holding(&self.sources[0], mask.0.into(), u32::MAX.into());
            rest -= group;
            Some((group, mask))
        })
    }

    /// Each lane's result, and its predicate result.
    pub fn results(&self, group: LaneMask) -> [Row; 2] {
        let a = &self.sources[1];
        let ayes = || group & holding(a, 1, 1);
        let alike = |lane: Lane, width: u64| group & holding(a, a[lane], width);
        let for_all = |value: u64, flag: bool| [Row::splat(value), Row::splat(flag.into())];
        match self.kind {
            Collective::Sync | Collective::Matrix(_) => Default::default(),
            Collective::Shuffle(shuffle) => shuffled(shuffle, &self.sources, group),
            Collective::Vote(tally) => for_all(tally.of(ayes().count(), group.count()), false),
            Collective::Ballot => for_all(ayes().0.into(), false),
            Collective::MatchAny(width) => {
                [Row(std::array::from_fn(|lane| alike(Lane::new(lane as u32), width).0.into())), Row::default()]
            }
            Collective::MatchAll(width) => {
                let agree = group.first().is_some_and(|first| alike(first, width) == group);
                for_all(if agree { group.0.into() } else { 0 }, agree)
            }
            Collective::Reduce(update, ty) => {
                let combine = |all, one| updated(update, ty, Int::of(ty), [all, one, 0], false);
                for_all(group.into_iter().map(|other| a[other]).reduce(combine).unwrap_or(0) & ty.mask(), false)
            }
        }
    }

    /// The lanes that a lane's result is made from.
    pub fn inputs(&self, lane: Lane, group: LaneMask) -> LaneMask {
        let [.., b, c] = &self.sources;
        match self.kind {
            Collective::Sync | Collective::Matrix(_) => LaneMask::NONE,
            Collective::Shuffle(shuffle) => {
                let source = shuffle_source(shuffle, lane.index() as u32, b[lane] as u32, c[lane] as u32);
                LaneMask::only(source.map_or(lane, Lane::new))
            }
            _ => group,
        }
    }
}

vectorised! {
    /// The lanes that have this value in these bits.
    fn holding(row: &Row, value: u64, bits: u64) -> LaneMask {
        LaneMask::of(|lane| (row.0[lane] ^ value) & bits == 0)
    }
}

vectorised! {
    fn shuffled(shuffle: Shuffle, sources: &[Row; 4], group: LaneMask) -> [Row; 2] {
        let ([_, a, b, c], mut values, mut flags) = (sources, Row([0; LANES]), Row([0; LANES]));
        for lane in UpTo::<LANES> {
            let source = shuffle_source(shuffle, lane as u32, b.0[lane] as u32, c.0[lane] as u32);
            let from = source.unwrap_or(lane as u32) as usize % LANES;
            values.0[lane] = a.0[from] & (u64::from(group.0) >> from & 1).wrapping_neg();
            flags.0[lane] = source.is_some().into();
        }
        [values, flags]
    }
}

/// The lane that a shuffle reads, unless that is outside the lane's segment.
#[inline(always)]
fn shuffle_source(shuffle: Shuffle, lane: u32, b: u32, c: u32) -> Option<u32> {
    let (b, segment) = (b & 31, c >> 8 & 31);
    let bound = lane & segment | c & 31 & !segment;
    let source = match shuffle {
        Shuffle::Up => return lane.checked_sub(b).filter(|&source| source >= bound),
        Shuffle::Down => lane + b,
        Shuffle::Butterfly => lane ^ b,
        Shuffle::Index => lane & segment | b & !segment,
    };
    (source <= bound).then_some(source)
}
