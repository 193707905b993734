//! `D = A * B + C` on a warp's registers.

use super::arithmetic::Operands;
use super::{Arithmetic, Element, Fragment};
use crate::sim::lanes::Row;

/// A has `m` rows and `k` columns, and B has `k` rows and `n` columns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sim) struct Shape {
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

impl Shape {
    /// Reads a name such as `m16n8k16`.
    pub fn named(name: &str) -> Option<Self> {
        let (m, rest) = name.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        let size = |digits: &str, least, most| {
            digits.parse().ok().filter(|size: &usize| size.is_power_of_two() && (least..=most).contains(size))
        };
        Some(Self { m: size(m, 8, 32)?, n: size(n, 8, 32)?, k: size(k, 4, 256)? })
    }
}

/// Its sources are the registers of A, B and C, and then the metadata if A is sparse.
pub(in crate::sim) struct Product {
    pub shape: Shape,
    /// A, B, C and D. Each may hold several matrices, one after the other, which make separate products.
    pub fragments: [Fragment; 4],
    pub arithmetic: Arithmetic,
    /// If only half of A is stored: which lanes of every four have the metadata.
    pub selector: Option<usize>,
}

impl Product {
    pub fn run(&self, sources: &[Row]) -> Vec<Row> {
        let elements = self.fragments.each_ref().map(|fragment| fragment.element);
        let columns = self.columns(sources);
        self.each_product(sources, |[a, b, c]| {
            self.arithmetic.apply(&Operands { shape: self.shape, elements, a, b, c, columns: &columns })
        })
    }

    /// An element of D depends on its row of A, its column of B, and its element of C.
    pub fn spread(&self, bits: &[Row]) -> Vec<Row> {
        let Shape { m, n, k } = self.shape;
        self.each_product(bits, |[a, b, c]| {
            let touched = |line: &[u64]| line.iter().any(|&bits| bits != 0);
            let rows: Vec<_> = a.chunks(a.len() / m).map(touched).collect();
            let columns: Vec<_> = b.chunks(k).map(touched).collect();
            (0..m * n).map(|at| if rows[at / n] || columns[at % n] || c[at] != 0 { u64::MAX } else { 0 }).collect()
        })
    }

    fn each_product(&self, mut sources: &[Row], product: impl Fn([&[u64]; 3]) -> Vec<u64>) -> Vec<Row> {
        let matrices = [0, 1, 2].map(|index| {
            let (fragment, registers) = (&self.fragments[index], sources);
            sources = &sources[fragment.registers()..];
            fragment.unpack(registers)
        });
        let count = matrices[2].len() / (self.shape.m * self.shape.n);
        let operands = |index| matrices.each_ref().map(|all| &all[index * all.len() / count..][..all.len() / count]);
        self.fragments[3].pack(&(0..count).map(|index| product(operands(index))).collect::<Vec<_>>().concat())
    }

    /// The column of each stored element of A.
    ///
    /// A sparse row keeps two *units* of every four, and has two bits of metadata for each that say which it is. A
    /// unit is 16 bits of floats or 8 bits of integers. The selected lanes' metadata, one word after the other, goes
    /// with A's registers in their order.
    fn columns(&self, sources: &[Row]) -> Vec<usize> {
        let (Shape { m, k, .. }, a) = (self.shape, &self.fragments[0]);
        let (Some(selector), Some(metadata)) = (self.selector, sources.last()) else {
            return (0..m * k).map(|at| at & (k - 1)).collect();
        };
        let (bits, unit_bits) = (a.element.bits(), if matches!(a.element, Element::Float(_)) { 16 } else { 8 });
        let units_a_tile = 128 / unit_bits;
        let words = a.registers() * units_a_tile / 16;
        let column = |row: usize, position: usize| {
            let unit = position * bits / unit_bits;
            let index = (unit / units_a_tile * 2 + row / 8) * units_a_tile + unit % units_a_tile;
            let word = metadata.0[row % 8 * 4 + (selector * words + index / 16) % 4];
            let chosen = unit / 2 * 4 + (word >> (index % 16 * 2) & 3) as usize;
            (chosen * unit_bits + position * bits % unit_bits) / bits
        };
        (0..m * k / 2).map(|at| column(at / (k / 2), at % (k / 2))).collect()
    }
}
