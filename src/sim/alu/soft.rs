//! IEEE 754 arithmetic on integers, for the formats and rounding modes that the host's hardware does not offer.
//!
//! Each operation works out its result exactly, or with a sticky lowest bit, and rounds once. A result that is not a
//! number is `None`: which NaN it becomes is the instruction's business.

use std::cmp::Ordering;

use crate::ptx::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    exponent_bits: u32,
    pub fraction_bits: u32,
    /// Whether a result is rounded as if the exponent had no floor, and then made zero if it is below the normals.
    flushes: bool,
}

/// `significand` times 2 to the power `exponent`.
#[derive(Clone, Copy)]
pub(crate) struct Exact {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

impl Exact {
    /// The same value with its top bit at 125, which leaves room for a sum.
    fn normalised(self) -> Self {
        let shift = self.significand.leading_zeros() - 2;
        Self { significand: self.significand << shift, exponent: self.exponent - shift as i32, ..self }
    }

    fn plus(self, other: Self, rounding: Rounding) -> Self {
        let cancelled = Self { negative: rounding == Rounding::Down, significand: 0, exponent: 0 };
        match (self.significand, other.significand) {
            (0, 0) if self.negative != other.negative => return cancelled,
            (_, 0) => return self,
            (0, _) => return other,
            _ => {}
        }
        let (a, b) = (self.normalised(), other.normalised());
        let (large, small) = if (a.exponent, a.significand) >= (b.exponent, b.significand) { (a, b) } else { (b, a) };
        let shift = (large.exponent - small.exponent).min(127);
        let aligned = small.significand >> shift | u128::from(small.significand & ((1 << shift) - 1) != 0);
        match if large.negative == small.negative { large.significand + aligned } else { large.significand - aligned } {
            0 => cancelled,
            significand => Self { significand, ..large },
        }
    }
}

impl Format {
    pub const HALF: Self = Self { exponent_bits: 5, fraction_bits: 10, flushes: false };
    pub const BFLOAT: Self = Self { exponent_bits: 8, fraction_bits: 7, flushes: false };
    /// The upper 19 bits of a single.
    pub const TF32: Self = Self { exponent_bits: 8, fraction_bits: 10, flushes: false };
    pub const SINGLE: Self = Self { exponent_bits: 8, fraction_bits: 23, flushes: false };
    pub const DOUBLE: Self = Self { exponent_bits: 11, fraction_bits: 52, flushes: false };

    /// The format of a floating-point type, or of each half of a pair.
    pub fn of(ty: Type) -> Option<Self> {
        match ty {
            Type::Float(16) | Type::HalfPair => Some(Self::HALF),
            Type::BFloat | Type::BFloatPair => Some(Self::BFLOAT),
            Type::Float(32) => Some(Self::SINGLE),
            Type::Float(_) => Some(Self::DOUBLE),
            _ => None,
        }
    }

    pub fn flushing(self, flushes: bool) -> Self {
        Self { flushes, ..self }
    }

    #[inline]
    pub fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    #[inline]
    pub fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    pub fn one(self) -> u64 {
        (self.bias() as u64) << self.fraction_bits
    }

    fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    #[inline]
    pub fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
    }

    #[inline]
    pub fn is_negative(self, bits: u64) -> bool {
        bits & self.sign() != 0
    }

    #[inline]
    pub fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    fn is_infinite(self, bits: u64) -> bool {
        self.magnitude(bits) == self.infinity()
    }

    #[inline]
    pub fn is_subnormal(self, bits: u64) -> bool {
        (1..1 << self.fraction_bits).contains(&self.magnitude(bits))
    }

    /// The value in the low bits, with a subnormal made zero if `flushes`.
    #[inline]
    pub fn flushed(self, bits: u64, flushes: bool) -> u64 {
        bits & self.sign() | if flushes && self.is_subnormal(bits) { 0 } else { self.magnitude(bits) }
    }

    fn signed(self, negative: bool, magnitude: u64) -> u64 {
        magnitude | if negative { self.sign() } else { 0 }
    }

    /// Of a finite value.
    pub fn exact(self, bits: u64) -> Exact {
        let field = (self.magnitude(bits) >> self.fraction_bits) as i32;
        let significand = bits & ((1 << self.fraction_bits) - 1) | u64::from(field != 0) << self.fraction_bits;
        let exponent = field.max(1) - self.bias() - self.fraction_bits as i32;
        Exact { negative: self.is_negative(bits), significand: significand.into(), exponent }
    }

    pub fn round(self, Exact { negative, significand, exponent }: Exact, rounding: Rounding) -> u64 {
        let Some(top) = significand.checked_ilog2() else { return self.signed(negative, 0) };
        let lowest = 1 - self.bias();
        if self.flushes && top as i32 + exponent < lowest {
            let doubled = Exact { negative, significand, exponent: exponent + 1 };
            let doubled = self.flushing(false).round(doubled, rounding);
            let normal = 1 << self.fraction_bits;
            return self.signed(negative, if self.magnitude(doubled) == 2 * normal { normal } else { 0 });
        }
        let scale = (top as i32 + exponent).max(lowest);
        let away = rounding == if negative { Rounding::Down } else { Rounding::Up };
        let kept = match scale - self.fraction_bits as i32 - exponent {
            dropped @ ..=0 => significand << -dropped,
            dropped @ 1..128 => {
                let (kept, rest, half) =
                    (significand >> dropped, significand & ((1 << dropped) - 1), 1 << (dropped - 1));
                let nearer = rest > half || rest == half && kept & 1 != 0;
                kept + u128::from(if rounding == Rounding::Nearest { nearer } else { away && rest != 0 })
            }
            _ => away.into(),
        };
        // The leading bit of `kept` adds the last 1 to the exponent field, and a carry out of it one more.
        let magnitude = (((scale - lowest) as u128) << self.fraction_bits) + kept;
        let largest = self.infinity() - u64::from(rounding != Rounding::Nearest && !away);
        self.signed(negative, magnitude.min(largest.into()) as u64)
    }

    pub fn convert(self, from: Self, bits: u64, rounding: Rounding) -> Option<u64> {
        if from.is_nan(bits) {
            None
        } else if from.is_infinite(bits) {
            Some(self.signed(from.is_negative(bits), self.infinity()))
        } else {
            Some(self.round(from.exact(bits), rounding))
        }
    }

    #[inline]
    pub fn to_double(self, bits: u64) -> f64 {
        match self {
            Self::DOUBLE => f64::from_bits(bits),
            Self::SINGLE => f32::from_bits(bits as u32).into(),
            _ => self.widened(bits),
        }
    }

    fn widened(self, bits: u64) -> f64 {
        let Exact { negative, significand, exponent } = self.exact(bits);
        let magnitude = match self.magnitude(bits).cmp(&self.infinity()) {
            Ordering::Less => f64::from(significand as u32) * f64::from_bits(((exponent + 1023) as u64) << 52),
            Ordering::Equal => f64::INFINITY,
            Ordering::Greater => return f64::NAN,
        };
        if negative { -magnitude } else { magnitude }
    }

    /// The nearest value to a double.
    #[inline]
    pub fn nearest(self, value: f64) -> Option<u64> {
        match self {
            _ if value.is_nan() => None,
            Self::DOUBLE => Some(value.to_bits()),
            Self::SINGLE => Some((value as f32).to_bits().into()),
            _ => self.convert(Self::DOUBLE, value.to_bits(), Rounding::Nearest),
        }
    }

    pub fn add(self, a: u64, b: u64, rounding: Rounding) -> Option<u64> {
        self.multiply_add(a, self.one(), b, rounding)
    }

    pub fn multiply(self, a: u64, b: u64, rounding: Rounding) -> Option<u64> {
        // Adding a zero of the product's own sign changes nothing in any mode.
        self.multiply_add(a, b, (a ^ b) & self.sign(), rounding)
    }

    pub fn multiply_add(self, a: u64, b: u64, c: u64, rounding: Rounding) -> Option<u64> {
        let negative = self.is_negative(a ^ b);
        if self.is_nan(a) || self.is_nan(b) || self.is_nan(c) {
            return None;
        }
        if self.is_infinite(a) || self.is_infinite(b) {
            let by_zero = self.magnitude(a) == 0 || self.magnitude(b) == 0;
            let opposed = self.is_infinite(c) && self.is_negative(c) != negative;
            return (!by_zero && !opposed).then(|| self.signed(negative, self.infinity()));
        }
        if self.is_infinite(c) {
            return Some(c);
        }
        let (a, b) = (self.exact(a), self.exact(b));
        let product = Exact { negative, significand: a.significand * b.significand, exponent: a.exponent + b.exponent };
        Some(self.round(product.plus(self.exact(c), rounding), rounding))
    }

    pub fn divide(self, a: u64, b: u64, rounding: Rounding) -> Option<u64> {
        let negative = self.is_negative(a ^ b);
        let huge = self.is_infinite(a) || self.magnitude(b) == 0;
        let tiny = self.is_infinite(b) || self.magnitude(a) == 0;
        if self.is_nan(a) || self.is_nan(b) || huge && tiny {
            return None;
        }
        if huge || tiny {
            return Some(self.signed(negative, if huge { self.infinity() } else { 0 }));
        }
        let (a, b) = (self.exact(a).normalised(), self.exact(b));
        let significand = (a.significand / b.significand) | u128::from(!a.significand.is_multiple_of(b.significand));
        Some(self.round(Exact { negative, significand, exponent: a.exponent - b.exponent }, rounding))
    }

    pub fn square_root(self, a: u64, rounding: Rounding) -> Option<u64> {
        if self.magnitude(a) == 0 || a == self.infinity() {
            return Some(a);
        }
        if self.is_nan(a) || self.is_negative(a) {
            return None;
        }
        let Exact { significand, exponent, .. } = self.exact(a).normalised();
        let square = significand << (exponent & 1);
        let root = square.isqrt();
        let significand = root | u128::from(root * root != square);
        Some(self.round(Exact { negative: false, significand, exponent: exponent >> 1 }, rounding))
    }
}
