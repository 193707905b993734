//! Reads and writes what the arguments of a call point to.

use super::Context;
use super::code::{Answer, Code, Failure};
use super::host::DEVICE_ADDRESSES;
use crate::sim::Address;

impl Context {
    /// Reads what an argument points to, as the program's own code would.
    pub(super) fn read(&self, address: u64, bytes: usize) -> Answer<Vec<u8>> {
        let mut data = vec![0; bytes];
        let read = if DEVICE_ADDRESSES.contains(&address) {
            let shared = self.gpu.memory.read(Address(address), bytes as u64).ok().filter(|_| self.host_sees(address));
            shared.map(|shared| data.copy_from_slice(shared))
        } else {
            self.host.read(address, &mut data).ok()
        };
        read.map(|()| data).ok_or_else(|| self.unusable(address, "read"))
    }

    /// Reads a struct whose fields are all pointers and sizes.
    pub(super) fn read_words<const N: usize>(&self, address: u64) -> Answer<[u64; N]> {
        let bytes = self.read(address, 8 * N)?;
        Ok(std::array::from_fn(|index| u64::from_ne_bytes(bytes.as_chunks().0[index])))
    }

    /// Stores a result where an argument points.
    pub(super) fn write(&mut self, address: u64, bytes: &[u8]) -> Answer {
        let written = if DEVICE_ADDRESSES.contains(&address) {
            self.host_sees(address) && self.gpu.memory.write(Address(address), bytes).is_ok()
        } else {
            self.host.write(address, bytes).is_ok()
        };
        if written { Ok(()) } else { Err(self.unusable(address, "store its result")) }
    }

    pub(super) fn write_word(&mut self, address: u64, value: u64) -> Answer {
        self.write(address, &value.to_ne_bytes())
    }

    pub(super) fn write_int(&mut self, address: u64, value: i32) -> Answer {
        self.write(address, &value.to_ne_bytes())
    }

    fn unusable(&self, address: u64, verb: &str) -> Failure {
        let failure = Code::INVALID_VALUE.because(format!("cannot {verb} through {}", self.describe(address)));
        if DEVICE_ADDRESSES.contains(&address) {
            return failure.help("the runtime runs on the host: use a host variable here, then copy it to the device");
        }
        failure.help("pass the address of a variable, as in `cudaMalloc(&pointer, bytes)`")
    }
}
