//! Words the findings about accesses that go where they may not.

use super::naming::{self, Array};
use crate::finding::{Finding, Kind};
use crate::sim::address::{self, Zone};
use crate::sim::kernel::Effect;
use crate::sim::memory::Owner;
use crate::sim::observer::{Scene, Witness};

/// One thread's bad access.
pub(super) struct Stray<'a> {
    scene: &'a Scene<'a>,
    who: Witness,
    address: u64,
    verb: &'static str,
    bytes: u32,
    array: Option<Array>,
}

impl<'a> Stray<'a> {
    pub fn new(scene: &'a Scene<'a>, who: Witness, address: u64) -> Self {
        let (verb, bytes, size) = match scene.kernel.memory_op(who.pc) {
            Some(op) => {
                let verb = match op.effect {
                    Effect::Load => "read",
                    Effect::Store => "write",
                    Effect::Update(_) => "update",
                };
                (verb, op.bytes(), op.ty.bytes())
            }
            None => ("read", 1, 1),
        };
        Self { scene, who, address, verb, bytes, array: Array::near(scene.memory, Some(scene.kernel), address, size) }
    }

    fn finding(&self, kind: Kind, message: String, help: &str) -> Finding {
        let element = self.array.as_ref().map(|array| array.element(self.address));
        let what = element.as_ref().map_or("here".to_owned(), |element| format!("`{}`", element.name));
        let label = format!("{} {}s {what}", naming::thread(self.scene, self.who.thread), self.verb);
        let locations = naming::place(self.scene, self.who.pc, label).into_iter().collect();
        Finding { locations, element, ..Finding::error(kind, message).help(help) }
    }

    pub fn out_of_bounds(&self) -> Finding {
        let Some(array) = &self.array else {
            let what = if matches!(address::zone(self.address), Zone::Frame { .. }) {
                "a thread's local arrays"
            } else {
                "every array"
            };
            let message = format!("a thread {}s outside {what}", self.verb);
            return self.finding(Kind::OutOfBounds, message, "check the index against the array's size");
        };
        let before = array.index(self.address) < 0;
        let side = if before { "before the start" } else { "past the end" };
        let help = match array.bytes {
            _ if before => "guard the first threads, whose index goes below 0",
            None if self.scene.launch.shared_bytes == 0 => {
                "give the launch the array's size: `<<<grid, block, bytes>>>`"
            }
            None => "check the index, and that the launch's third argument gives the array's size in bytes",
            Some(_) if address::zone(self.address) == Zone::Global => {
                "a grid often has more threads than elements: guard the index, and check the size that was allocated"
            }
            Some(_) => "check the index against the array's size, and that size against the block's",
        };
        let bytes = array.bytes.unwrap_or(self.scene.launch.shared_bytes.into());
        let size = match bytes / array.element_bytes {
            1 => format!("1 element ({bytes} bytes)"),
            elements => format!("{elements} elements ({bytes} bytes)"),
        };
        self.finding(Kind::OutOfBounds, format!("a thread {}s {side} of `{}`", self.verb, array.name), help)
            .note(format!("`{}` has {size}", array.name))
    }

    pub fn invalid(&self) -> Finding {
        let owner = self.scene.memory.near(self.address).map(|allocation| allocation.owner);
        let (what, help) = match (address::zone(self.address), owner) {
            (Zone::Null, _) => {
                ("through a null pointer", "allocate it with `cudaMalloc`, and check that the call succeeded")
            }
            (Zone::Host, _) => (
                "through a pointer that is not to device memory",
                "a kernel cannot follow a host pointer, inside a struct either: copy the data to memory from `cudaMalloc`",
            ),
            (_, Some(Owner::Freed)) => {
                ("memory that has been freed", "free it only after the last kernel that uses it")
            }
            (_, Some(Owner::Constant)) | (Zone::KernelParams, _) => (
                "memory that is read-only",
                "only the host can change `__constant__` memory, with `cudaMemcpyToSymbol`",
            ),
            (Zone::Frame { .. }, _) => (
                "local memory that it cannot reach",
                "a pointer to a local variable holds only in its own thread, until its function returns, and not for atomics",
            ),
            _ => ("an address that is in no allocation", "check how the pointer and its index are computed"),
        };
        self.finding(Kind::InvalidAddress, format!("a thread {}s {what}", self.verb), help)
    }

    pub fn misaligned(&self) -> Finding {
        let Self { verb, bytes, .. } = *self;
        let message = format!("a thread {verb}s {bytes} bytes at an address that is not a multiple of {bytes}");
        let help = "a pointer that is cast to a wider type must be aligned to that type's size";
        let excess = self.address % u64::from(bytes);
        self.finding(Kind::Misaligned, message, help).note(format!("the address is {excess} past such a multiple"))
    }
}
