//! Checks that each subscript of an array of several dimensions stays within its row.

use super::warp::{Strand, Turn};
use crate::sim::kernel::{Op, Subscripts};
use crate::sim::lanes::LaneMask;
use crate::sim::observer::Trouble;

impl Turn<'_, '_> {
    pub fn check_subscripts(&mut self, strand: &Strand, op: &Op, subscripts: &Subscripts) {
        for (position, dimension) in (1..).zip(&subscripts.dimensions) {
            let row = self.row(strand, op.src[position]);
            for lane in strand.lanes & LaneMask::of(|lane| dimension.forbids(row.0[lane] as i32)) {
                let indices = op.src.iter().map(|&slot| self.row(strand, slot)[lane] as i32).collect();
                let what = Trouble::OutsideRow { subscripts: Box::new(subscripts.clone()), indices, position };
                self.machine.fault(self.subwarp(strand).witness_in(lane), what);
            }
        }
    }
}
