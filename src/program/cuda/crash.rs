//! Tells a signal that a watched page caused from a crash, and explains a crash that CUDA's memory caused.

use super::Context;
use super::code::Answer;
use super::host::{Call, DEVICE_ADDRESSES};
use crate::finding::{Mistake, Operation};
use crate::sim::{Address, MemoryError};

const SEGMENTATION_FAULT: u64 = 11;

impl Context {
    /// Deals with a signal in the program, and says whether the program can go on.
    pub(super) fn fault(&mut self, call: &Call) -> Answer<bool> {
        let [signal, address, written] = call.args();
        let byte = address..address.saturating_add(1);
        let is_ours = match DEVICE_ADDRESSES.contains(&address) {
            true => self.is_mapped(address),
            false => address < u64::MAX / 2 && self.watch.covers(&self.pages_around(&byte)),
        };
        if signal == SEGMENTATION_FAULT && is_ours {
            return self
                .touch(call, byte, if written == 0 { Operation::Read } else { Operation::Write })
                .map(|()| true);
        }
        self.crash = Some((signal as i32, call.stack.clone()));
        if let Some(mistake) = self.explain(address).filter(|_| signal == SEGMENTATION_FAULT) {
            self.blame(mistake, &call.stack);
        }
        Ok(false)
    }

    fn explain(&self, address: u64) -> Option<Mistake> {
        match self.gpu.memory.extent(Address(address)) {
            Ok(extent) if self.host_sees(extent.start.0) => {
                Some(Mistake::PastTheEnd(self.name_at(extent.start.0).into(), extent.bytes))
            }
            Ok(extent) => Some(Mistake::DevicePointer(self.name_at(extent.start.0).into())),
            Err(MemoryError::Freed(name)) => Some(Mistake::UseAfterFree(name, self.freed_at(address))),
            Err(_) => None,
        }
    }
}
