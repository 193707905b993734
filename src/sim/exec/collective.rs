//! Shuffles, votes, matches, reductions and `__syncwarp`.
//!
//! A lane waits until every live lane in its mask is at the same kind of instruction with the same mask. They need
//! not be at the very same instruction, so operands are gathered from each strand's own frame.

use super::meeting::Meeting;
use super::warp::{State, Strand, Turn};
use crate::sim::bytes::{Poison, Reason};
use crate::sim::kernel::{Action, Collective, Op};
use crate::sim::lanes::{Lane, LaneMask};
use crate::sim::observer::{Subwarp, Trouble, Usage};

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
        let [values, flags] = meeting.results(group);
        // Only a shuffle can take a value from a lane outside its group.
        let may_miss = matches!(meeting.kind, Collective::Shuffle(_)) && group != LaneMask::ALL;
        let suspects = if meeting.may_have_poison || may_miss { group } else { LaneMask::NONE };
        let poisons: Vec<_> =
            suspects.into_iter().filter_map(|lane| Some((lane, self.poison_of(meeting, lane, group)?))).collect();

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

    /// The poison of a lane's result.
    fn poison_of(&self, meeting: &Meeting, lane: Lane, group: LaneMask) -> Option<Poison> {
        let inputs = meeting.inputs(lane, group);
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
