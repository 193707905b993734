//! Shuffles, votes, matches, reductions and `__syncwarp`.
//!
//! A lane waits until every live lane in its mask is at the same kind of instruction with the same mask. They need
//! not be at the very same instruction, so operands are gathered from each strand's own frame.

use super::warp::{State, Strand, Turn};
use crate::sim::alu::Int;
use crate::sim::atomic::updated;
use crate::sim::bytes::{Poison, Reason};
use crate::sim::kernel::{Action, Collective, Op, Shuffle};
use crate::sim::lanes::{Lane, LaneMask, Row};
use crate::sim::observer::{Subwarp, Trouble, Usage};

/// The lanes that wait at one kind of collective, and what they brought.
struct Meeting {
    kind: Collective,
    lanes: LaneMask,
    /// The mask, then the operands.
    sources: [Row; 4],
    /// The lanes whose first operand is poison.
    poisoned: LaneMask,
    may_have_poison: bool,
}

impl Meeting {
    fn mask(&self, lane: Lane) -> LaneMask {
        LaneMask(self.sources[0][lane] as u32)
    }

    /// The lanes, in groups that have the same mask.
    fn groups(&self) -> impl Iterator<Item = (LaneMask, LaneMask)> {
        let mut rest = self.lanes;
        std::iter::from_fn(move || {
            let mask = self.mask(rest.first()?);
            let group = rest & LaneMask::of(|lane| self.sources[0].0[lane] as u32 == mask.0);
            rest -= group;
            Some((group, mask))
        })
    }

    /// A lane's result, its predicate result, and the lanes that they were made from.
    fn outcome(&self, lane: Lane, group: LaneMask) -> (u64, bool, LaneMask) {
        let [_, a, b, c] = &self.sources;
        let ayes = || group & LaneMask::of(|other| a.0[other] & 1 != 0);
        let alike = |width: u64| group & LaneMask::of(|other| (a.0[other] ^ a[lane]) & width == 0);
        match self.kind {
            Collective::Sync | Collective::Matrix(_) => (0, false, LaneMask::NONE),
            Collective::Shuffle(shuffle) => {
                let source = shuffle_source(shuffle, lane.index() as u32, b[lane] as u32, c[lane] as u32);
                let from = source.unwrap_or(lane);
                (if group.has(from) { a[from] } else { 0 }, source.is_some(), LaneMask::only(from))
            }
            Collective::Vote(tally) => (tally.of(ayes().count(), group.count()), false, group),
            Collective::Ballot => (ayes().0.into(), false, group),
            Collective::MatchAny(width) => (alike(width).0.into(), false, group),
            Collective::MatchAll(width) if alike(width) == group => (group.0.into(), true, group),
            Collective::MatchAll(_) => (0, false, group),
            Collective::Reduce(update, ty) => {
                let combine = |all, one| updated(update, ty, Int::of(ty), [all, one, 0], false);
                (group.into_iter().map(|other| a[other]).reduce(combine).unwrap_or(0) & ty.mask(), false, group)
            }
        }
    }
}

/// The lane that a shuffle reads, unless that is outside the lane's segment.
fn shuffle_source(shuffle: Shuffle, lane: u32, b: u32, c: u32) -> Option<Lane> {
    let (b, segment) = (b & 31, c >> 8 & 31);
    let bound = lane & segment | c & 31 & !segment;
    let source = match shuffle {
        Shuffle::Up => return lane.checked_sub(b).filter(|&source| source >= bound).map(Lane::new),
        Shuffle::Down => lane + b,
        Shuffle::Butterfly => lane ^ b,
        Shuffle::Index => lane & segment | b & !segment,
    };
    (source <= bound).then(|| Lane::new(source))
}

impl<'m> Turn<'_, 'm> {
    pub fn join(&mut self, strand: Strand, op: &Op) {
        self.demand_defined(&strand, op.src[0], u32::MAX.into(), Usage::Mask);
        let masks = self.row(&strand, op.src[0]);
        if let Some(lane) = (strand.lanes & LaneMask::of(|lane| masks.0[lane] >> lane & 1 == 0)).first() {
            let mask = LaneMask(masks[lane] as u32);
            self.machine.fault(self.subwarp(&strand).witness_in(lane), Trouble::OutsideMask { mask });
        }
        if !self.warp.strands.is_empty() {
            self.warp.watch.disturb();
        }
        let strand = Strand { state: State::AtCollective, ..strand };
        self.warp.strands.push(strand);
        self.hold_meeting(&strand, false);
    }

    /// Lanes have exited, so those that waited for them need not.
    pub fn retry_collectives(&mut self) {
        let waiting: Vec<_> =
            self.warp.strands.iter().filter(|strand| strand.state == State::AtCollective).copied().collect();
        waiting.iter().for_each(|strand| self.hold_meeting(strand, false));
    }

    /// Reports lanes that wait in vain, and lets them go. False if there are none.
    pub fn force_collective(&mut self) -> bool {
        let waiting = self.warp.strands.iter().find(|strand| strand.state == State::AtCollective).copied();
        waiting.inspect(|strand| self.hold_meeting(strand, true)).is_some()
    }

    fn waits_at(&self, strand: &Strand) -> Option<(Collective, &'m Op)> {
        let op = &self.machine.dispatch.kernel.ops[strand.pc as usize];
        match op.action {
            Action::Collective { kind, .. } if strand.state == State::AtCollective => Some((kind, op)),
            _ => None,
        }
    }

    fn strand_of(&self, lane: Lane) -> Option<&Strand> {
        self.warp.strands.iter().find(|strand| strand.lanes.has(lane))
    }

    /// Carries out the collective that `host` waits at, for each group that is complete or else for all.
    fn hold_meeting(&mut self, host: &Strand, forced: bool) {
        let Some((kind, _)) = self.waits_at(host) else { return };
        if let Collective::Matrix(index) = kind {
            return self.meet_for_matrix(host, index, forced);
        }
        let mut meeting = Meeting {
            kind,
            lanes: LaneMask::NONE,
            sources: Default::default(),
            poisoned: LaneMask::NONE,
            may_have_poison: false,
        };
        for strand in &self.warp.strands {
            let Some((_, op)) = self.waits_at(strand).filter(|&(theirs, _)| theirs == kind) else { continue };
            meeting.lanes |= strand.lanes;
            let poisons = &self.warp.frames[strand.frame].poisons;
            meeting.poisoned |= poisons.lanes(op.src.all[1]) & strand.lanes;
            meeting.may_have_poison |= poisons.may_have_any();
            meeting
                .sources
                .iter_mut()
                .zip(op.src.iter())
                .for_each(|(row, &slot)| row.blend(self.row(strand, slot), strand.lanes));
        }
        for (group, mask) in meeting.groups() {
            if let Some(absent) = ((mask & self.warp.live) - group).first() {
                let witness = |lane| Some(self.subwarp(self.strand_of(lane)?).witness_in(lane));
                let (true, Some(who), Some(absent)) = (forced, group.first().and_then(witness), witness(absent)) else {
                    continue;
                };
                self.machine.fault(who, Trouble::NeverArrives { mask, absent });
            }
            self.carry_out_for(&meeting, group);
        }
    }

    fn carry_out_for(&mut self, meeting: &Meeting, group: LaneMask) {
        let (mut values, mut flags, mut poisons) = (Row::default(), Row::default(), Vec::new());
        for lane in if meeting.kind == Collective::Sync { LaneMask::NONE } else { group } {
            let (value, flag, inputs) = meeting.outcome(lane, group);
            (values[lane], flags[lane]) = (value, flag.into());
            if meeting.may_have_poison || (inputs - group).any() {
                poisons.extend(self.poison_of(meeting, lane, inputs, group).map(|poison| (lane, poison)));
            }
        }

        let mut subwarps = smallvec::SmallVec::<[Subwarp; 2]>::new();
        for index in 0..self.warp.strands.len() {
            let strand = self.warp.strands[index];
            let lanes = strand.lanes & group;
            let Some((_, op)) = self.waits_at(&strand).filter(|_| lanes.any()) else { continue };
            let frame = &mut self.warp.frames[strand.frame];
            op.dst.iter().zip([&values, &flags]).for_each(|(&slot, row)| frame.write(slot, row, lanes));
            for &(lane, poison) in poisons.iter().filter(|(lane, _)| lanes.has(*lane)) {
                frame.poisons.set(op.dst[0], lane, poison);
            }
            if matches!(op.action, Action::Collective { orders: true, .. }) {
                subwarps.push(Subwarp { lanes, ..self.subwarp(&strand) });
            }
            self.warp.strands[index] = strand.advanced(lanes);
            if lanes != strand.lanes {
                self.warp.strands.push(Strand { lanes: strand.lanes - lanes, ..strand });
            }
        }
        if !subwarps.is_empty() {
            self.machine.tell(|observer, scene| observer.warp_synced(scene, &subwarps));
        }
    }

    /// The poison of a lane's result, which was made from the lanes `inputs`.
    fn poison_of(&self, meeting: &Meeting, lane: Lane, inputs: LaneMask, group: LaneMask) -> Option<Poison> {
        let source = |lane: Lane, index: usize| {
            let strand = self.strand_of(lane)?;
            self.warp.frames[strand.frame].poisons.get(self.waits_at(strand)?.1.src.all[index], lane)
        };
        if let Some(absent) = (inputs - group).first() {
            let origin = self.origin_here(self.strand_of(lane)?, Reason::AbsentLane(absent.index() as u8));
            return Some(Poison { bits: u32::MAX.into(), origin });
        }
        let spoiled = inputs & meeting.poisoned;
        let poison = spoiled.first().and_then(|from| source(from, 1));
        match meeting.kind {
            Collective::Shuffle(_) => source(lane, 2).map(Poison::mixed).or(poison),
            Collective::Ballot => poison.map(|poison| Poison { bits: spoiled.0.into(), ..poison.mixed() }),
            _ => poison.map(Poison::mixed),
        }
    }
}
