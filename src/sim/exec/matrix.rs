//! Lets a whole warp meet at a matrix instruction, and carries it out with the poison of each element.

use smallvec::SmallVec;

use super::warp::{State, Strand, Turn};
use crate::finding::Misuse;
use crate::sim::bytes::{Origin, Poison, Reason};
use crate::sim::kernel::Slot;
use crate::sim::lanes::{LaneMask, Row};
use crate::sim::matrix::MatrixOp;
use crate::sim::observer::Trouble;

impl Turn<'_, '_> {
    /// Carries out the instruction that `host` waits at, once every live lane is there or else if it is `forced`.
    pub fn meet_for_matrix(&mut self, host: &Strand, index: usize, forced: bool) {
        let kernel = self.machine.dispatch.kernel;
        let (op, matrix) = (&kernel.ops[host.pc as usize], &kernel.matrix_ops[index]);
        let is_here = |strand: &Strand| strand.pc == host.pc && strand.state == State::AtCollective;
        let strands: SmallVec<[Strand; 4]> = self.warp.strands.iter().copied().filter(is_here).collect();
        let lanes = strands.iter().fold(LaneMask::NONE, |all, strand| all | strand.lanes);
        if lanes.is_empty() || lanes != self.warp.live && !forced {
            return;
        }
        let gather = |&slot: &Slot| {
            let mut row = Row::default();
            strands.iter().for_each(|strand| row.blend(self.row(strand, slot), strand.lanes));
            row
        };
        let sources: Vec<_> = op.src[1..].iter().map(gather).collect();
        let mut poisons = self.poisons_in(&strands, &op.src[1..]);
        poisons.iter_mut().for_each(|(_, bits)| *bits = matrix.spread(bits));
        if let Some((culprits, misuse)) = misuse(matrix, &sources, lanes) {
            self.machine.fault(self.subwarp(&Strand { lanes: culprits, ..*host }).witness(), Trouble::Misuse(misuse));
            poisons.push((Origin::REPORTED, vec![Row::splat(u64::MAX); op.dst.len()]));
        }

        let (results, computed) = (matrix.run(&sources), matches!(matrix, MatrixOp::Multiply(_)));
        for strand in self.warp.strands.iter_mut().filter(|strand| is_here(strand)) {
            let frame = &mut self.warp.frames[strand.frame];
            for (register, (&slot, row)) in op.dst.iter().zip(&results).enumerate() {
                frame.write(slot, row, strand.lanes);
                for (origin, bits) in &poisons {
                    for lane in strand.lanes.into_iter().filter(|&lane| bits[register][lane] != 0) {
                        let bits = bits[register][lane] | frame.poisons.get(slot, lane).map_or(0, |other| other.bits);
                        let origin = Origin { computed: computed || origin.computed, ..*origin };
                        frame.poisons.set(slot, lane, Poison { bits, origin });
                    }
                }
            }
            *strand = strand.advanced(strand.lanes);
        }
    }

    /// The poisoned bits of some registers, by the line that they come from. What has been reported comes first.
    fn poisons_in(&self, strands: &[Strand], slots: &[Slot]) -> Vec<(Origin, Vec<Row>)> {
        let mut found = Vec::<(Origin, Vec<Row>)>::new();
        for strand in strands {
            let poisons = &self.warp.frames[strand.frame].poisons;
            for (register, &slot) in slots.iter().enumerate() {
                for lane in poisons.lanes(slot) & strand.lanes {
                    let Some(Poison { bits, origin }) = poisons.get(slot, lane) else { continue };
                    let index = found.iter().position(|(known, _)| known.at == origin.at).unwrap_or_else(|| {
                        found.push((origin, vec![Row::default(); slots.len()]));
                        found.len() - 1
                    });
                    found[index].1[register][lane] = bits;
                }
            }
        }
        found.sort_by_key(|(origin, _)| origin.cause != Reason::Reported);
        found
    }
}

/// What is wrong with the call that `lanes` make, and which of them are at fault.
fn misuse(matrix: &MatrixOp, sources: &[Row], lanes: LaneMask) -> Option<(LaneMask, Misuse)> {
    if lanes != LaneMask::ALL {
        return Some((lanes, Misuse::PartialWarp { lanes: lanes.count() }));
    }
    let (&MatrixOp::Place { element_bits, alignment }, [pointers, strides]) = (matrix, sources) else { return None };
    let place = |lane: usize| (pointers.0[lane], u64::from(strides.0[lane] as u32) * element_bits / 8);
    let (others, (pointer, bytes)) = (LaneMask::of(|lane| place(lane) != place(0)), place(0));
    match pointer % alignment {
        _ if others.any() => Some((others, Misuse::DifferentMatrices)),
        _ if !bytes.is_multiple_of(alignment) => Some((lanes, Misuse::MatrixStride { alignment, bytes })),
        0 => None,
        excess => Some((lanes, Misuse::MatrixStart { alignment, excess })),
    }
}
