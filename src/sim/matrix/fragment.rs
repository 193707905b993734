//! Which lane and register hold each element of a matrix.
//!
//! A matrix here has *lines* of some *length*. The lines of the left factor and of the result are their rows, and
//! those of the right factor are its columns. A lane's elements are its *fragment*.

use crate::ptx::Type;
use crate::sim::alu::Format;
use crate::sim::lanes::{LANES, Row};

/// The type of a matrix's elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sim) enum Element {
    Float(Format),
    Integer(Type),
}

impl Element {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "tf32" => Self::Float(Format::TF32),
            "s4" => Self::Integer(Type::Signed(4)),
            "u4" => Self::Integer(Type::Unsigned(4)),
            "b1" => Self::Integer(Type::Bits(1)),
            "s8" | "u8" | "s32" => Self::Integer(Type::named(name)?),
            "f16" | "bf16" | "f32" | "f64" => Self::Float(Format::of(Type::named(name)?)?),
            _ => return None,
        })
    }

    pub fn bits(self) -> usize {
        match self {
            Self::Float(Format::HALF | Format::BFLOAT) => 16,
            Self::Float(Format::DOUBLE) => 64,
            Self::Float(_) => 32,
            Self::Integer(ty) => ty.bits() as usize,
        }
    }

    pub fn per_register(self) -> usize {
        (32 / self.bits()).max(1)
    }

    /// The type of a register that holds such elements.
    pub fn register(self) -> Type {
        if self.bits() == 64 { Type::Float(64) } else { Type::Bits(32) }
    }
}

/// The usual layout: the matrix is cut into tiles of 8 lines, and four lanes share each line of a tile.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Tiling {
    pub lines: usize,
    pub length: usize,
    /// How many neighbours in a line one lane has of each tile.
    pub run: usize,
    /// The tiles of this many lines come first, column after column, then those of the next lines.
    band: usize,
}

impl Tiling {
    pub fn left(element: Element, lines: usize, length: usize) -> Self {
        Self { lines, length, run: element.per_register(), band: lines.min(16) }
    }

    pub fn right(element: Element, lines: usize, length: usize) -> Self {
        Self { lines, length, run: element.per_register(), band: 8 }
    }

    pub fn accumulator(lines: usize, length: usize) -> Self {
        Self { lines, length, run: 2, band: lines.min(16) }
    }

    /// How many elements each lane has.
    pub fn share(self) -> usize {
        self.lines * self.length / LANES
    }

    /// Whether the matrix is a whole number of tiles.
    pub fn fits(self) -> bool {
        self.lines.is_multiple_of(self.band) && self.length.is_multiple_of(4 * self.run)
    }

    /// The line of a lane's element, and its position in that line. Both are lane 0's plus the lane's first.
    pub fn place(self, lane: usize, index: usize) -> (usize, usize) {
        let (tile, tall, wide) = (index / self.run, self.band / 8, self.length / (4 * self.run));
        let line = tile / (tall * wide) * self.band + tile % tall * 8 + lane / 4;
        (line, (tile / tall % wide * 4 + lane % 4) * self.run + index % self.run)
    }
}

/// A matrix in registers.
pub(in crate::sim) struct Fragment {
    pub element: Element,
    /// For each element of a lane and then for each lane, its index in the matrix, line after line.
    places: Vec<[u16; LANES]>,
}

impl Fragment {
    pub fn tiled(element: Element, tiling: Tiling) -> Option<Self> {
        tiling
            .fits()
            .then(|| Self::new(element, tiling.share(), tiling.length, |lane, index| tiling.place(lane, index)))
    }

    /// `place` gives the line and the position of each of a lane's `share` elements.
    pub fn new(element: Element, share: usize, length: usize, place: impl Fn(usize, usize) -> (usize, usize)) -> Self {
        let flat = |(line, position)| (line * length + position) as u16;
        let places = (0..share).map(|index| std::array::from_fn(|lane| flat(place(lane, index)))).collect();
        Self { element, places }
    }

    pub fn registers(&self) -> usize {
        self.places.len() / self.element.per_register()
    }

    /// Each element of a lane: its register, its shift in that register, and its places.
    fn elements(&self) -> impl Iterator<Item = (usize, usize, &[u16; LANES])> {
        let (count, bits) = (self.element.per_register(), self.element.bits());
        self.places.iter().enumerate().map(move |(index, places)| (index / count, index % count * bits, places))
    }

    fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.element.bits())
    }

    /// The bits of every element, line after line.
    pub fn unpack(&self, registers: &[Row]) -> Vec<u64> {
        let (mut matrix, mask) = (vec![0; self.places.len() * LANES], self.mask());
        for (register, shift, places) in self.elements() {
            for (&place, bits) in places.iter().zip(&registers[register].0) {
                matrix[usize::from(place)] = bits >> shift & mask;
            }
        }
        matrix
    }

    pub fn pack(&self, matrix: &[u64]) -> Vec<Row> {
        let (mut registers, mask) = (vec![Row::default(); self.registers()], self.mask());
        for (register, shift, places) in self.elements() {
            for (&place, bits) in places.iter().zip(&mut registers[register].0) {
                *bits |= (matrix[usize::from(place)] & mask) << shift;
            }
        }
        registers
    }
}
