//! Works out what an access that goes where it may not has run off, or why its pointer is invalid.

use super::naming::{self, Array};
use crate::finding::{Cause, Operation, Pointer, Storage, Stray, StrayKind};
use crate::sim::address::{self, Zone};
use crate::sim::memory::Owner;
use crate::sim::observer::{Scene, Witness};

/// One thread's bad access.
pub(super) struct BadAccess<'a> {
    scene: &'a Scene<'a>,
    who: Witness,
    address: u64,
    operation: Operation,
    bytes: u32,
    array: Option<Array>,
}

impl<'a> BadAccess<'a> {
    pub fn new(scene: &'a Scene<'a>, who: Witness, address: u64) -> Self {
        let op = scene.kernel.memory_op(who.pc);
        let (operation, bytes, size) =
            op.map_or((Operation::Read, 1, 1), |op| (op.operation(), op.bytes(), op.ty.bytes()));
        let array = Array::near(scene.memory, Some(scene.kernel), address, size);
        Self { scene, who, address, operation, bytes, array }
    }

    fn cause(&self, kind: StrayKind) -> Cause {
        let element = self.array.as_ref().map(|array| array.element(self.address));
        Cause::Stray(Box::new(Stray {
            site: naming::site(self.scene, self.who),
            operation: self.operation,
            element,
            kind,
        }))
    }

    pub fn out_of_bounds(&self) -> Cause {
        let Some(array) = &self.array else { return self.cause(StrayKind::Outside(storage(self.address))) };
        let bytes = array.bytes.unwrap_or(self.scene.launch.shared_bytes.into());
        self.cause(StrayKind::Overrun {
            array: array.name.clone(),
            index: array.index(self.address),
            elements: bytes / array.element_bytes,
            bytes,
            storage: if array.bytes.is_some() { storage(self.address) } else { Storage::DynamicShared },
        })
    }

    pub fn invalid(&self) -> Cause {
        let owner = self.scene.memory.near(self.address).map(|allocation| allocation.owner);
        self.cause(StrayKind::Invalid(match (address::zone(self.address), owner) {
            (Zone::Null, _) => Pointer::Null,
            (Zone::Host, _) => Pointer::Host,
            (_, Some(Owner::Freed)) => Pointer::Freed,
            (_, Some(Owner::Constant)) | (Zone::KernelParams, _) => Pointer::ReadOnly,
            (Zone::Frame { .. }, _) => Pointer::Local,
            _ => Pointer::Wild,
        }))
    }

    pub fn misaligned(&self) -> Cause {
        self.cause(StrayKind::Misaligned { bytes: self.bytes, excess: self.address % u64::from(self.bytes) })
    }
}

pub(super) fn storage(address: u64) -> Storage {
    match address::zone(address) {
        Zone::Shared(_) => Storage::Shared,
        Zone::Frame { .. } => Storage::Local,
        _ => Storage::Global,
    }
}
