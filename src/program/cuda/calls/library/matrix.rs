//! The arithmetic of the libraries. It is all in `f64`, so a narrower result is rounded only once.

use rayon::prelude::*;

/// A product is split among threads in pieces of this many columns.
const PANEL: usize = 256;

/// Stored by columns. A vector is one column.
#[derive(Clone)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<f64>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, values: vec![0.0; rows * columns] }
    }

    pub fn column(values: Vec<f64>) -> Self {
        Self { rows: values.len(), columns: 1, values }
    }

    pub fn from_fn(rows: usize, columns: usize, value: &dyn Fn(usize, usize) -> f64) -> Self {
        let values = (0..columns).flat_map(|column| (0..rows).map(move |row| value(row, column)));
        Self { rows, columns, values: values.collect() }
    }

    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.values[column * self.rows + row]
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, &|row, column| self.at(column, row))
    }

    /// The symmetric matrix of which this holds one triangle, and zeros in the other.
    pub fn mirrored(&self) -> Self {
        Self::from_fn(self.rows, self.rows, &|i, j| self.at(i, j) + if i == j { 0.0 } else { self.at(j, i) })
    }

    pub fn scaled(mut self, factor: f64) -> Self {
        self.values.iter_mut().for_each(|value| *value *= factor);
        self
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.values.iter_mut().zip(&other.values).for_each(|(value, other)| *value += other);
        self
    }

    pub fn times(&self, right: &Self) -> Self {
        let (m, k) = (self.rows, self.columns);
        assert!(k == right.rows && self.values.len() == m * k && right.values.len() == k * right.columns);
        let mut product = Self::zeros(m, right.columns);
        if m > 0 && k > 0 {
            product.values.par_chunks_mut(m * PANEL).zip(right.values.par_chunks(k * PANEL)).for_each(|(c, b)| {
                let (a, n, [ldc, ldb]) = (self.values.as_ptr(), c.len() / m, [m, k].map(usize::cast_signed));
                // SAFETY: `a`, `b` and `c` are whole matrices of m × k, k × n and m × n, as was asserted.
                #[allow(unsafe_code)]
                unsafe {
                    matrixmultiply::dgemm(m, k, n, 1.0, a, 1, ldc, b.as_ptr(), 1, ldb, 0.0, c.as_mut_ptr(), 1, ldc);
                }
            });
        }
        product
    }

    /// The `x` for which `self` times `x` is `right`, where `self` is triangular.
    pub fn solve(&self, mut right: Self, lower: bool) -> Self {
        let size = self.rows;
        for x in right.values.chunks_mut(size.max(1)) {
            for step in 0..size {
                let (known, rest) = if lower { (step, step + 1..size) } else { (size - 1 - step, 0..size - 1 - step) };
                x[known] /= self.at(known, known);
                rest.for_each(|row| x[row] -= self.at(row, known) * x[known]);
            }
        }
        right
    }
}
