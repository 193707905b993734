//! A memory cell that a replay shows, and the values that it holds.

use std::collections::BTreeMap;

use super::Focus;
use super::run::Run;
use crate::analysis::{Event, Remark};
use crate::finding::Element;
use crate::lesson::Number;
use crate::ptx::Encoding;

/// A cell's address and size. Its block tells apart the copies of shared memory that blocks have at one address.
pub(super) type CellKey = (u64, u32, Option<u32>);

pub(super) fn cell_key(event: &Event) -> Option<CellKey> {
    let touch = event.touch.as_ref()?;
    Some((touch.element.address, touch.bytes, touch.shared.then_some(event.thread.block)))
}

/// One element of an array, or one variable.
pub(crate) struct Cell {
    pub name: String,
    pub address: u64,
    /// The size of the accesses to it, or 0 if there are none.
    pub bytes: u32,
    /// The block whose shared memory it is in.
    pub block: Option<u32>,
    /// Whether it lies outside the array that it is named after.
    pub outside: bool,
    /// `None` if nothing says what it holds. It is then shown as an integer.
    pub encoding: Option<Encoding>,
    /// Whether that integer is taken for unsigned, because it is narrow or all others of its size are.
    pub guessed_unsigned: bool,
}

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    /// Nobody has written it.
    Undefined,
    Bits(u64),
}

impl Cell {
    pub(super) fn key(&self) -> CellKey {
        (self.address, self.bytes, self.block)
    }

    /// Whether a wrong guess at its type would show these bits as another number.
    pub fn is_in_doubt(&self, bits: u64) -> bool {
        self.encoding.is_none() && bits >> (8 * self.bytes.clamp(1, 8) - 1) & 1 == 1
    }

    /// These bits as the cell's type reads them.
    pub fn spell(&self, bits: u64) -> String {
        let unused = 64 - 8 * self.bytes.clamp(1, 8);
        match (self.encoding, self.bytes) {
            (Some(Encoding::Float), 4) => Number::Single(f32::from_bits(bits as u32)).to_string(),
            (Some(Encoding::Float), 8) => Number::Double(f64::from_bits(bits)).to_string(),
            (Some(Encoding::Float), _) => format!("{bits:#06x}"),
            (Some(Encoding::Unsigned), _) => bits.to_string(),
            (None, _) if self.guessed_unsigned => bits.to_string(),
            (Some(Encoding::Signed) | None, _) => ((bits << unused) as i64 >> unused).to_string(),
        }
    }
}

/// The cells that the runs touch, in the order of their addresses, and those in focus that nobody touches.
pub(super) fn in_focus(focus: &Focus, runs: &[Run]) -> Vec<Cell> {
    let mut cells = BTreeMap::new();
    for run in runs {
        for (at, event) in run.events().iter().enumerate() {
            let Some((key, touch)) = cell_key(event).zip(event.touch.as_ref()) else { continue };
            let (address, bytes, block) = key;
            let outside = run.history.remarks.get(&at) == Some(&Remark::Outside);
            let new = || Cell {
                name: touch.element.name.clone(),
                address,
                bytes,
                block,
                outside,
                encoding: None,
                guessed_unsigned: bytes <= 2,
            };
            let cell = cells.entry(key).or_insert_with(new);
            cell.encoding = cell.encoding.or(run.history.encodings.of(address));
            cell.guessed_unsigned |= run.history.encodings.only_unsigned(bytes);
        }
    }
    for Element { name, address } in focus.cells.iter().cloned() {
        if !cells.keys().any(|&(start, bytes, _)| address.wrapping_sub(start) < bytes.into()) {
            cells.insert(
                (address, 0, None),
                Cell { name, address, bytes: 0, block: None, outside: false, encoding: None, guessed_unsigned: false },
            );
        }
    }
    cells.into_values().collect()
}
