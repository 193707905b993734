//! The sums of products that a tensor core makes, with the bits that an H200 gives.
//!
//! It does not add floats one by one. It takes a block of exact products and the accumulator, shifts them all to the
//! largest exponent among them, drops what falls below 25 bits of fraction, and adds the rest exactly. A single is then
//! cut off towards zero, and a half is rounded to the nearest. Fasi and others describe this kind of unit in
//! "Numerical behavior of NVIDIA tensor cores" (2021).

use super::{Element, Shape};
use crate::sim::alu::{self, Format, Int, Rounding};
use crate::sim::lanes::{UpTo, vectorised};

const ALIGNED_BITS: i32 = 25;
/// No factor has more bits of fraction.
const FACTOR_BITS: i32 = 10;
/// The terms are never shifted to a lower exponent than this.
const LOWEST_EXPONENT: i32 = -133;
/// So many columns are summed at once.
const COLUMNS: usize = 8;

#[derive(Clone, Copy)]
pub(in crate::sim) enum Arithmetic {
    /// The tensor core's own sums, of so many products at a time.
    Blocks(usize),
    /// Ordinary additions of four products in single precision: the oldest shape no longer uses a tensor core.
    Single,
    /// One fused multiply-add after the other.
    Double(Rounding),
    Integer {
        saturates: bool,
    },
    /// Counts the bits that differ, or else those that are set in both.
    Bits {
        differing: bool,
    },
}

/// The elements of A, B and C, line after line.
pub(super) struct Operands<'a> {
    pub shape: Shape,
    /// Of A, B, C and D.
    pub elements: [Element; 4],
    pub a: &'a [u64],
    pub b: &'a [u64],
    pub c: &'a [u64],
    /// The column of each element of `a`.
    pub columns: &'a [usize],
}

impl Operands<'_> {
    /// Applies `sum` to each element of C and the pairs of factors that go into it.
    fn each(&self, sum: impl Fn(u64, &mut dyn Iterator<Item = (u64, u64)>) -> u64) -> Vec<u64> {
        let Shape { m, n, k } = self.shape;
        let stored = self.a.len() / m;
        let element = |at: usize| {
            let row = at / n * stored..(at / n + 1) * stored;
            sum(self.c[at], &mut row.map(|index| (self.a[index], self.b[at % n * k + self.columns[index]])))
        };
        (0..m * n).map(element).collect()
    }

    fn format(&self, operand: usize) -> Format {
        if let Element::Float(format) = self.elements[operand] { format } else { Format::SINGLE }
    }
}

impl Arithmetic {
    /// The elements of D.
    pub(super) fn apply(self, operands: &Operands<'_>) -> Vec<u64> {
        match (self, operands.elements) {
            (
                Self::Integer { saturates },
                [Element::Integer(left), Element::Integer(right), Element::Integer(ty), _],
            ) => {
                let [left, right, int] = [left, right, ty].map(Int::of);
                operands.each(|c, pairs| {
                    let products = pairs.map(|(a, b)| left.extend(a) as i64 * right.extend(b) as i64);
                    let sum = products.sum::<i64>() + int.extend(c) as i64;
                    if saturates { int.saturate(sum.into()) } else { sum as u64 }
                })
            }
            (Self::Bits { differing }, _) => {
                operands.each(|c, pairs| c + pairs.map(|(a, b)| if differing { a ^ b } else { a & b }).sum::<u64>())
            }
            (Self::Double(rounding), _) => {
                operands.each(|c, pairs| pairs.fold(c, |sum, (a, b)| alu::double_fma([a, b, sum], rounding)))
            }
            (Self::Blocks(block), _) => in_blocks(operands, block),
            _ => in_singles(operands),
        }
    }
}

fn encode(format: Format, value: f64) -> u64 {
    format.nearest(value).unwrap_or(format.sign() - 1)
}

fn in_singles(operands: &Operands<'_>) -> Vec<u64> {
    let (half, result) = (|bits| Format::HALF.to_double(bits) as f32, operands.format(3));
    operands.each(|c, pairs| {
        let c = operands.format(2).to_double(c) as f32;
        let [w, x, y, z] = std::array::from_fn(|_| pairs.next().map_or(0.0, |(a, b)| half(a) * half(b)));
        let sum = if result == Format::HALF { (w + x) + (y + z) } else { 0.0 + w + x + y + z };
        encode(result, (sum + c).into())
    })
}

/// A finite number: `significand` has `bits` bits of fraction, and is scaled by 2 to the power `exponent`.
#[derive(Clone, Copy, Default)]
struct Split<T> {
    significand: T,
    exponent: T,
}

fn split(format: Format, value: u64, bits: i32) -> Split<i32> {
    let (exact, fraction_bits) = (format.exact(value), format.fraction_bits as i32);
    let magnitude = (exact.significand as i32) << (bits - fraction_bits);
    // A zero must not raise the largest exponent.
    let exponent = if magnitude == 0 { 8 * LOWEST_EXPONENT } else { exact.exponent + fraction_bits };
    Split { significand: if exact.negative { -magnitude } else { magnitude }, exponent }
}

fn in_blocks(operands: &Operands<'_>, block: usize) -> Vec<u64> {
    let (Shape { m, n, k }, [factor, _, addend, result]) = (operands.shape, [0, 1, 2, 3].map(|at| operands.format(at)));
    let format = if addend == result { result } else { Format::SINGLE };
    let unused = if factor == Format::TF32 { Format::SINGLE.fraction_bits - factor.fraction_bits } else { 0 };
    let a: Vec<_> = operands.a.iter().map(|bits| split(factor, bits >> unused, FACTOR_BITS)).collect();
    let mut b = vec![Split::<[i32; COLUMNS]>::default(); n / COLUMNS * k];
    for (column, line) in operands.b.chunks(k).enumerate() {
        for (to, bits) in b[column / COLUMNS * k..].iter_mut().zip(line) {
            let Split { significand, exponent } = split(factor, bits >> unused, FACTOR_BITS);
            (to.significand[column % COLUMNS], to.exponent[column % COLUMNS]) = (significand, exponent);
        }
    }
    let convert = |to: Format, from: Format, bits| if to == from { bits } else { encode(to, from.to_double(bits)) };
    let mut d: Vec<_> = operands.c.iter().map(|&bits| convert(format, addend, bits)).collect();
    let stored = a.len() / m;
    for (index, sums) in d.as_chunks_mut().0.iter_mut().enumerate() {
        let (row, group) = (index / (n / COLUMNS) * stored, index % (n / COLUMNS) * k);
        for first in (row..row + stored).step_by(block) {
            add_block(&a[first..][..block], &operands.columns[first..][..block], &b[group..][..k], format, sums);
        }
    }

    // An infinity or a NaN among the operands decides the result alone.
    let is_special = |format: Format, bits: u64| format.magnitude(bits) >= format.infinity();
    if operands.a.iter().chain(operands.b).any(|bits| is_special(factor, bits >> unused)) {
        let value = |bits: u64| factor.to_double(bits >> unused);
        let sums = operands
            .each(|c, pairs| pairs.fold(addend.to_double(c), |sum, (a, b)| sum + value(a) * value(b)).to_bits());
        for (bits, sum) in d.iter_mut().zip(sums).filter(|&(_, sum)| is_special(Format::DOUBLE, sum)) {
            *bits = encode(format, f64::from_bits(sum));
        }
    }
    d.into_iter().map(|bits| convert(result, format, bits)).collect()
}

vectorised! {
    fn add_block(
        a: &[Split<i32>],
        columns: &[usize],
        b: &[Split<[i32; COLUMNS]>],
        format: Format,
        sums: &mut [u64; COLUMNS],
    ) {
        let addends = sums.map(|bits| split(format, bits, ALIGNED_BITS));
        let mut largest = addends.map(|addend| addend.exponent.max(LOWEST_EXPONENT));
        for (a, &column) in a.iter().zip(columns) {
            for at in UpTo::<COLUMNS> {
                let exponent = a.exponent.wrapping_add(b[column].exponent[at]);
                largest[at] = if exponent > largest[at] { exponent } else { largest[at] };
            }
        }
        let mut totals = [0i32; COLUMNS];
        for (a, &column) in a.iter().zip(columns) {
            let b = &b[column];
            for at in UpTo::<COLUMNS> {
                let product = a.significand.wrapping_mul(b.significand[at]) << (ALIGNED_BITS - 2 * FACTOR_BITS);
                let term = aligned(product, largest[at].wrapping_sub(a.exponent.wrapping_add(b.exponent[at])));
                totals[at] = totals[at].wrapping_add(term);
            }
        }
        for (at, sum) in sums.iter_mut().enumerate() {
            let addend = aligned(addends[at].significand, largest[at] - addends[at].exponent);
            let scale = f64::from_bits(((largest[at] - ALIGNED_BITS + 1023) as u64) << 52);
            let bits = match (f64::from(totals[at]) + f64::from(addend)) * scale {
                _ if format.is_nan(*sum) => format.sign() - 1,
                _ if format.magnitude(*sum) == format.infinity() => *sum,
                total if format == Format::SINGLE => cut_off(total).into(),
                total => encode(format, total),
            };
            *sum = if format.magnitude(bits) == 0 { 0 } else { bits };
        }
    }
}

/// Shifts a term to the right, towards zero.
#[inline(always)]
fn aligned(term: i32, shift: i32) -> i32 {
    let magnitude = (term.unsigned_abs() >> if shift as u32 > 31 { 31 } else { shift }) as i32;
    if term < 0 { magnitude.wrapping_neg() } else { magnitude }
}

/// The next single towards zero, but an infinity where the exponent is too large.
#[inline(always)]
fn cut_off(value: f64) -> u32 {
    let nearest = value as f32;
    nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs() && value.abs() < 2f64.powi(128))
}
