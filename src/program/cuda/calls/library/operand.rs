//! Where a routine's matrices and vectors lie in memory, and how their numbers are stored.

use std::ops::Range;

use crate::sim::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Half,
    Bfloat,
    Single,
    Double,
    Int8,
    Int32,
    Int64,
    Unsigned32,
}

impl Element {
    /// From a `cudaDataType`.
    pub fn numbered(number: i64) -> Option<Self> {
        Some(match number {
            0 => Self::Single,
            1 => Self::Double,
            2 => Self::Half,
            3 => Self::Int8,
            10 => Self::Int32,
            14 => Self::Bfloat,
            _ => return None,
        })
    }

    pub fn bytes(self) -> u64 {
        match self {
            Self::Int8 => 1,
            Self::Half | Self::Bfloat => 2,
            Self::Single | Self::Int32 | Self::Unsigned32 => 4,
            Self::Double | Self::Int64 => 8,
        }
    }

    pub fn decode(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self {
            Self::Half => Format::HALF.to_double(bits),
            Self::Bfloat => Format::BFLOAT.to_double(bits),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
            Self::Int8 => (bits as i8).into(),
            Self::Int32 => (bits as i32).into(),
            Self::Int64 | Self::Unsigned32 => bits.cast_signed() as f64,
        }
    }

    pub fn encode(self, values: &[f64]) -> Vec<u8> {
        const NARROW_NAN: u64 = 0x7fff;
        let mut bytes = Vec::with_capacity(values.len() * self.bytes() as usize);
        for &value in values {
            let bits = match self {
                Self::Half => Format::HALF.nearest(value).unwrap_or(NARROW_NAN),
                Self::Bfloat => Format::BFLOAT.nearest(value).unwrap_or(NARROW_NAN),
                Self::Single => (value as f32).to_bits().into(),
                Self::Double => value.to_bits(),
                Self::Int8 => value.round_ties_even() as i8 as u64,
                Self::Int32 | Self::Int64 | Self::Unsigned32 => value.round_ties_even() as i64 as u64,
            };
            bytes.extend(&bits.to_le_bytes()[..self.bytes() as usize]);
        }
        bytes
    }
}

/// The part of a square matrix that is used. The rest counts as zeros.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub lower: bool,
    /// Whether the diagonal counts as ones, and is not used either.
    pub unit: bool,
}

/// How each member of a batch is found.
#[derive(Clone, Copy)]
pub enum Batch {
    /// This many elements after the one before.
    Stride(i64),
    /// The address is that of an array of pointers.
    Pointers,
}

/// A matrix that is stored by columns. A vector with an increment is a transposed row.
#[derive(Clone, Copy)]
pub struct Operand {
    /// As the library's documentation has it.
    pub name: &'static str,
    pub address: u64,
    pub element: Element,
    /// As it is stored.
    pub rows: u64,
    pub columns: u64,
    /// Elements from one column to the next: the leading dimension, or the increment.
    pub step: i64,
    /// Whether the routine means the transpose of what is stored.
    pub transposed: bool,
    pub triangle: Option<Triangle>,
    pub batch: Batch,
}

impl Operand {
    pub fn matrix(name: &'static str, address: u64, element: Element, [rows, columns]: [u64; 2], step: i64) -> Self {
        Self { name, address, element, rows, columns, step, transposed: false, triangle: None, batch: Batch::Stride(0) }
    }

    pub fn vector(name: &'static str, address: u64, element: Element, length: u64, increment: i64) -> Self {
        if increment == 1 {
            return Self::matrix(name, address, element, [length, 1], length.cast_signed());
        }
        Self::matrix(name, address, element, [1, length], increment).transposed_if(true)
    }

    pub fn transposed_if(self, transposed: bool) -> Self {
        Self { transposed: self.transposed != transposed, ..self }
    }

    /// Its rows and columns as the routine means them.
    pub fn shape(self) -> [u64; 2] {
        if self.transposed { [self.columns, self.rows] } else { [self.rows, self.columns] }
    }

    pub fn is_empty(self) -> bool {
        self.rows == 0 || self.columns == 0
    }

    /// The bytes from its first element to its last.
    pub fn span(self) -> u64 {
        let last_column = self.columns.saturating_sub(1).saturating_mul(self.step.unsigned_abs());
        last_column.saturating_add(self.rows).saturating_mul(self.element.bytes())
    }

    /// The same operand, `elements` further on.
    pub fn moved(self, elements: i64) -> Self {
        let bytes = elements.saturating_mul(self.element.bytes().cast_signed());
        Self { address: self.address.saturating_add_signed(bytes), ..self }
    }

    /// Each run of adjacent elements that is used: their places in a matrix with no gaps, and their bytes.
    pub fn runs(self) -> impl Iterator<Item = (Range<usize>, Range<u64>)> {
        let Self { mut rows, mut columns, step, triangle, .. } = self;
        if triangle.is_none() && step == rows.cast_signed() {
            (rows, columns) = (rows * columns, 1);
        }
        (0..columns).map(move |column| {
            let used = match triangle {
                Some(Triangle { lower: true, unit }) => column + u64::from(unit)..rows,
                Some(Triangle { lower: false, unit }) => 0..column + u64::from(!unit),
                None => 0..rows,
            };
            // With a negative increment, the first element is the last in memory.
            let stored = if step < 0 { columns - 1 - column } else { column } * step.unsigned_abs();
            let byte = |row| self.address + (stored + row) * self.element.bytes();
            let place = |row| (column * rows + row) as usize;
            (place(used.start)..place(used.end), byte(used.start)..byte(used.end))
        })
    }
}
