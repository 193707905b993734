//! The functions that the driver provides to kernels: `printf`, `assert`, `malloc` and `free`.

use std::ops::Range;

use super::warp::{Strand, Turn};
use super::window::Store;
use crate::finding::Halted;
use crate::sim::address::Area;
use crate::sim::bytes::Reason;
use crate::sim::kernel::{Callee, Passing};
use crate::sim::lanes::{LANES, Lane};
use crate::sim::memory::Owner;
use crate::sim::observer::{Trouble, Usage};
use crate::sim::printf::{self, Peek};
use crate::sim::{Address, Halt, Label};

/// One thread's view of memory, for a builtin that follows pointers.
struct Reader<'r, 't, 'm> {
    turn: &'r mut Turn<'t, 'm>,
    strand: &'r Strand,
    lane: Lane,
}

impl Peek for Reader<'_, '_, '_> {
    fn peek(&mut self, address: u64, bytes: usize) -> Option<u64> {
        let window = self.turn.window(self.strand, address, None, false)?;
        let at = window.position(self.lane, address, bytes as u64)?;
        let store = self.turn.bytes(window.store);
        let (value, (poisoned, origin)) = (store.value(at, bytes), store.poison(at, bytes));
        if poisoned != 0 {
            let here = self.turn.origin_here(self.strand, Reason::Memory { address, bytes: bytes as u8 });
            self.turn.report_poison(self.strand, self.lane, origin.unwrap_or(here), Usage::Printed);
        }
        Some(value)
    }
}

impl Turn<'_, '_> {
    pub fn builtin(&mut self, strand: &Strand, lane: Lane, callee: Callee, passing: &Passing) -> Result<(), Halt> {
        self.machine.reach_outside()?;
        let params = self.bytes(Store::Frame(strand.frame, Area::Params));
        let stride = params.len() / LANES;
        let at = |place: &Range<usize>| place.start + lane.index() * stride;
        let args: Vec<_> = passing.args.iter().map(|place| params.value(at(place), place.len())).collect();
        let who = self.subwarp(strand).witness_in(lane);
        let mut reader = Reader { turn: self, strand, lane };
        let result = match callee {
            Callee::Printf => {
                let (text, count) = printf::format(&mut reader, args[0], args[1]);
                let bytes = self.machine.device.limits.output_bytes;
                if self.machine.device.output.len() + text.len() > bytes {
                    self.machine.fault(who, Trouble::Halted(Halted::OutputLimit { bytes }));
                    return Err(Halt::OverLimit);
                }
                self.machine.device.output.extend(text);
                count
            }
            Callee::AssertFail => {
                let text = String::from_utf8_lossy(&reader.string(args[0])).into_owned();
                self.machine.fault(who, Trouble::Halted(Halted::Assertion(text)));
                return Err(Halt::Assert);
            }
            Callee::Malloc => {
                let label = Label { name: "(memory from malloc)".to_owned(), element_bytes: None };
                self.machine.reach_outside()?.allocate_for(Owner::Heap, args[0], label).map_or(0, |address| address.0)
            }
            _ => {
                let (memory, address) = (self.machine.reach_outside()?, args[0]);
                let block = memory.near(address).filter(|it| it.owner == Owner::Heap).map(|it| it.extent);
                if let Some(block) = block.filter(|_| memory.free(Address(address)).is_ok()) {
                    self.machine.observer.freed(block);
                } else if address != 0 {
                    self.machine.fault(who, Trouble::Halted(Halted::BadPointer { address, call: "`free`" }));
                    return Err(Halt::IllegalAddress);
                }
                0
            }
        };
        if let Some(place) = &passing.result {
            self.bytes_mut(Store::Frame(strand.frame, Area::Params)).set(at(place), place.len(), result);
        }
        Ok(())
    }
}
