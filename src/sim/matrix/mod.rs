//! What the tensor cores do: operations on matrices whose elements are spread over the registers of a whole warp.
//!
//! These are pure functions of registers. Loading and storing a matrix is done by ordinary accesses, which the decoder
//! emits, so bounds, undefined values and races are checked as they are everywhere else.

mod arithmetic;
mod fragment;
mod product;

pub(super) use arithmetic::Arithmetic;
pub(super) use fragment::{Element, Fragment, Tiling};
pub(super) use product::{Product, Shape};

use super::lanes::{LANES, Row};

pub(super) enum MatrixOp {
    /// Checks the pointer and the stride of a matrix in memory, which are its sources. It has no result.
    Place {
        element_bits: u64,
        alignment: u64,
    },
    /// Turns 8 by 8 matrices of 16-bit elements into one register each.
    Arrange {
        matrices: usize,
        from: Source,
        transposes: bool,
    },
    Multiply(Product),
}

/// Where the rows of an 8 by 8 matrix are.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// Each is in four registers of one lane: the first matrix in lanes 0 to 7, and so on.
    Rows,
    /// In one register, as in the result: four lanes share each row.
    Fragment,
}

impl MatrixOp {
    pub fn run(&self, sources: &[Row]) -> Vec<Row> {
        match *self {
            Self::Place { .. } => Vec::new(),
            Self::Arrange { matrices, from, transposes } => {
                (0..matrices).map(|matrix| arrange(sources, matrix, from, transposes)).collect()
            }
            Self::Multiply(ref product) => product.run(sources),
        }
    }

    /// The bits of the results that depend on the given bits of the sources.
    pub fn spread(&self, bits: &[Row]) -> Vec<Row> {
        if let Self::Multiply(product) = self { product.spread(bits) } else { self.run(bits) }
    }
}

fn arrange(sources: &[Row], matrix: usize, from: Source, transposes: bool) -> Row {
    let element = |row: usize, column: usize| {
        let (row, column) = if transposes { (column, row) } else { (row, column) };
        let pair = match from {
            Source::Rows => sources[column / 2].0[8 * matrix + row],
            Source::Fragment => sources[0].0[4 * row + column / 2],
        };
        pair >> (16 * (column % 2)) & 0xffff
    };
    Row(std::array::from_fn::<_, LANES, _>(|lane| {
        element(lane / 4, lane % 4 * 2) | element(lane / 4, lane % 4 * 2 + 1) << 16
    }))
}
