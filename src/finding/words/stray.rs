//! Words the accesses that go where they may not.

use super::Words;
use crate::finding::{Element, Operation, Pointer, Storage, Stray, StrayKind};

/// An index this far before the start is more likely a product that has wrapped round than a small negative offset.
const WRAPPED: std::ops::Range<i64> = -(1 << 31)..-(1 << 28);

pub(super) fn words(Stray { site, operation, element, kind }: &Stray) -> Words {
    let does = match operation {
        Operation::Read => "reads",
        Operation::Write => "writes",
        Operation::Update => "updates",
    };
    let words = match *kind {
        StrayKind::Overrun { ref array, index, elements, bytes, storage } => {
            let side = if index < 0 { "before the start" } else { "past the end" };
            let unit = if elements == 1 { "element" } else { "elements" };
            Words::new(format!("a thread {does} {side} of `{array}`"))
                .note(format!("`{array}` has {elements} {unit} ({bytes} bytes)"))
                .help(overrun_help(index, bytes, storage))
        }
        StrayKind::OutsideRow { ref array, ref indices, position, length } => {
            let what = Element::subscripted(array, indices);
            let words = outside_row(does, array, indices, position, length);
            return words.by(site, &format!("{does} `{what}`")).about(element.as_ref());
        }
        StrayKind::Outside(storage) => {
            let what = if storage == Storage::Local { "a thread's local arrays" } else { "every array" };
            Words::new(format!("a thread {does} outside {what}")).help("check the index against the array's size")
        }
        StrayKind::Invalid(pointer) => {
            let (what, help) = invalid(pointer);
            Words::new(format!("a thread {does} {what}")).help(help)
        }
        StrayKind::Misaligned { bytes, excess } => {
            Words::new(format!("a thread {does} {bytes} bytes at an address that is not a multiple of {bytes}"))
                .note(format!("the address is {excess} past such a multiple"))
                .help("a pointer that is cast to a wider type must be aligned to that type's size")
        }
    };
    let what = element.as_ref().map_or("here".to_owned(), |element| format!("`{}`", element.name));
    words.by(site, &format!("{does} {what}")).about(element.as_ref())
}

fn outside_row(does: &str, array: &str, indices: &[i64], position: usize, length: i64) -> Words {
    let index = indices[position];
    let mut same_place = indices.to_vec();
    (same_place[position - 1], same_place[position]) =
        (indices[position - 1] + index.div_euclid(length), index.rem_euclid(length));
    let [row, asked, reached] = [&indices[..position], indices, &same_place].map(|it| Element::subscripted(array, it));
    let side = if index < 0 { "before the start" } else { "past the end" };
    Words::new(format!("a thread {does} {side} of a row of `{array}`"))
        .note(format!("the indices of `{row}` go from 0 to {}, so `{asked}` is really `{reached}`", length - 1))
        .help("check the index against the row's length; a tile needs an extra column for each neighbour at its side")
}

fn overrun_help(index: i64, bytes: u64, storage: Storage) -> &'static str {
    match storage {
        _ if WRAPPED.contains(&index) => {
            "an `int` overflows past 2,147,483,647 and turns negative: compute the index in `long long` or `size_t`"
        }
        _ if index < 0 => "guard the first threads, whose index goes below 0",
        Storage::DynamicShared if bytes == 0 => "give the launch the array's size: `<<<grid, block, bytes>>>`",
        Storage::DynamicShared => {
            "check the index, and that the launch's third argument gives the array's size in bytes"
        }
        Storage::Global => {
            "a grid often has more threads than elements: guard the index, and check the size that was allocated"
        }
        Storage::Shared | Storage::Local => {
            "check the index against the array's size, and that size against the block's"
        }
    }
}

fn invalid(pointer: Pointer) -> (&'static str, &'static str) {
    match pointer {
        Pointer::Null => ("through a null pointer", "allocate it with `cudaMalloc`, and check that the call succeeded"),
        Pointer::Host => (
            "through a pointer that is not to device memory",
            "a kernel cannot follow a host pointer, inside a struct either: copy the data to memory from `cudaMalloc`",
        ),
        Pointer::Freed => ("memory that has been freed", "free it only after the last kernel that uses it"),
        Pointer::ReadOnly => {
            ("memory that is read-only", "only the host can change `__constant__` memory, with `cudaMemcpyToSymbol`")
        }
        Pointer::Local => (
            "local memory that it cannot reach",
            "a pointer to a local variable holds only in its own thread, until its function returns, and not for atomics",
        ),
        Pointer::Wild => ("an address that is in no allocation", "check how the pointer and its index are computed"),
    }
}
