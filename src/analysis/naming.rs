//! Turns the simulator's numbers into the names that the source uses: lines, threads and elements.

use crate::finding::{Element, Location, Site, Thread};
use crate::ptx::{self, Encoding, Field, SourceLine};
use crate::sim::address::{self, SHARED, Zone};
use crate::sim::kernel::{Kernel, Pc};
use crate::sim::memory::Owner;
use crate::sim::observer::{Scene, Witness};
use crate::sim::{Dim3, Memory, Program};

/// `None` where the PTX has no line information.
pub(super) fn location(program: &Program, at: Option<SourceLine>) -> Option<Location> {
    let SourceLine { file, line, column, .. } = at?;
    Some(Location { file: program.module.files.get(&file)?.clone(), line, column, label: String::new() })
}

pub(super) fn place(scene: &Scene<'_>, pc: Pc) -> Option<Location> {
    location(scene.program, scene.kernel.ops[pc as usize].at)
}

pub(super) fn site(scene: &Scene<'_>, who: Witness) -> Site {
    Site { thread: who.thread, name: thread(scene, who.thread), place: place(scene, who.pc) }
}

/// `thread 3 of block (1, 2)`.
fn thread(scene: &Scene<'_>, thread: Thread) -> String {
    let within = |size: Dim3, index| match size.position(index) {
        at if size.z > 1 => at.to_string(),
        at if size.y > 1 => format!("({}, {})", at.x, at.y),
        at => at.x.to_string(),
    };
    format!("thread {} of block {}", within(scene.launch.block, thread.thread), within(scene.launch.grid, thread.block))
}

/// The array that an address is in or has run off.
pub(super) struct Array {
    pub name: String,
    pub start: u64,
    /// `None` for the `extern __shared__` array, whose size the launch sets.
    pub bytes: Option<u64>,
    pub element_bytes: u64,
    /// Whether the source declares its size, so that one element means no index.
    declared: bool,
    dimensions: Vec<u64>,
    fields: Vec<Field>,
    /// The size of the access that led here.
    size: u32,
}

impl Array {
    /// `size` is that of the access, which stands in for the element's where that is not known.
    pub fn near(memory: &Memory, kernel: Option<&Kernel>, address: u64, size: u32) -> Option<Self> {
        match address::zone(address) {
            Zone::Global => memory.near(address).map(|allocation| Self {
                name: allocation.label.name.clone(),
                start: allocation.extent.start.0,
                bytes: Some(allocation.extent.bytes),
                element_bytes: allocation.label.element_bytes.unwrap_or(size).max(1).into(),
                declared: matches!(allocation.owner, Owner::Variable | Owner::Constant),
                dimensions: allocation.dimensions.clone(),
                fields: allocation.fields.clone(),
                size,
            }),
            Zone::Shared(index) => kernel?.shared_arrays.get(index).map(|array| Self {
                name: array.name.clone(),
                start: SHARED + address::shared_array(index),
                bytes: array.bytes.map(u64::from),
                element_bytes: array.shape.as_ref().map_or(size.into(), |shape| shape.element_bytes.max(1)),
                declared: true,
                dimensions: array.shape.iter().flat_map(|shape| shape.dimensions.clone()).collect(),
                fields: array.shape.iter().flat_map(|shape| shape.fields.clone()).collect(),
                size,
            }),
            _ => None,
        }
    }

    /// Negative before the start.
    pub fn index(&self, address: u64) -> i64 {
        (address.wrapping_sub(self.start) as i64).div_euclid(self.element_bytes as i64)
    }

    pub fn element(&self, address: u64) -> Element {
        let is_scalar = self.declared && self.bytes == Some(self.element_bytes) && self.index(address) == 0;
        let subscripts = if is_scalar { String::new() } else { ptx::subscripts(&self.dimensions, self.index(address)) };
        let field = field(&self.fields, self.within_element(address), self.size);
        Element { name: format!("{}{subscripts}{field}", self.name), address }
    }

    /// The declared type of the number that the access covers exactly, if there is one.
    pub fn encoding(&self, address: u64) -> Option<Encoding> {
        let offset = self.within_element(address);
        self.fields.iter().rfind(|field| field.bytes == (offset..offset + u64::from(self.size)))?.encoding
    }

    fn within_element(&self, address: u64) -> u64 {
        (address.wrapping_sub(self.start) as i64).rem_euclid(self.element_bytes as i64) as u64
    }
}

/// The smallest field that holds all of an access, as what follows its element's name.
fn field(fields: &[Field], offset: u64, size: u32) -> &str {
    let holds = |field: &&Field| field.bytes.start <= offset && offset + u64::from(size) <= field.bytes.end;
    fields.iter().rfind(holds).map_or("", |field| &field.suffix)
}

/// The element of global memory that holds a byte.
pub(crate) fn element_in(memory: &Memory, address: u64) -> Element {
    let name = match (memory.near(address), Array::near(memory, None, address, 1)) {
        (Some(it), _) if it.label.element_bytes.is_none() => {
            element_name(&it.label.name, None, &[], address.wrapping_sub(it.extent.start.0))
        }
        (_, Some(array)) => array.element(address).name,
        _ => format!("{address:#x}"),
    };
    Element { name, address }
}

/// The element that holds the byte at an offset in an array. Without a size for its elements, the byte is named.
pub(crate) fn element_name(array: &str, element_bytes: Option<u32>, fields: &[Field], offset: u64) -> String {
    match element_bytes.map(u64::from) {
        Some(bytes) => format!("{array}[{}]{}", offset / bytes, field(fields, offset % bytes, 1)),
        None if offset == 0 => array.to_owned(),
        None => format!("((char *){array})[{offset}]"),
    }
}

pub(super) fn element(scene: &Scene<'_>, address: u64, size: u32) -> Element {
    match Array::near(scene.memory, Some(scene.kernel), address, size) {
        Some(array) => array.element(address),
        None => Element { name: format!("{address:#x}"), address },
    }
}
