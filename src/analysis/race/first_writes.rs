//! Atomic and volatile writes that give global memory its first value.
//!
//! Atomics do not race, but neither do they order anything by themselves. A thread that reads such a word, and is not
//! ordered after its only write, may on hardware still get what was there before: junk. That is how a flag with no
//! fence goes wrong when the data behind it is `volatile`. The value becomes poison, so a read that is thrown away is
//! no fault.

use rustc_hash::FxHashMap;

use super::class::Class;
use super::order::View;
use super::record::{Record, Spread};
use crate::sim::lanes::LaneMask;
use crate::sim::observer::{Access, Unpublished};

/// By the address of each component. An entry goes when a second write comes.
#[derive(Default)]
pub(super) struct FirstWrites(FxHashMap<u64, Record>);

impl FirstWrites {
    /// Takes an atomic or volatile access to global memory, and gives the lanes whose value cannot be trusted.
    pub fn access(&mut self, access: &Access<'_>, view: &View<'_>) -> Option<Unpublished> {
        if self.0.is_empty() && access.initialised.is_empty() {
            return None;
        }
        let Access { subwarp, op, .. } = *access;
        let mut unpublished = None;
        for lane in subwarp.lanes.in_order(access.order) {
            let (time, warp, lanes) = (view.moment.now, view.moment.warp, Spread::single(lane));
            let new = Record { bytes: 1, time, warp, pc: subwarp.pc, class: Class::Write, lanes };
            for component in 0..op.components {
                let address = access.addresses[lane] + u64::from(component * op.ty.bytes());
                let first = if op.writes() { self.0.remove(&address) } else { self.0.get(&address).copied() };
                match first {
                    Some(first) if op.observed && view.unordered(&first, &new, address).unordered != 0 => {
                        let none = Unpublished { lanes: LaneMask::NONE, written: first.pc };
                        unpublished.get_or_insert(none).lanes |= LaneMask::only(lane);
                    }
                    None if access.initialised.has(lane) => {
                        self.0.insert(address, new);
                    }
                    _ => {}
                }
            }
        }
        unpublished
    }
}
