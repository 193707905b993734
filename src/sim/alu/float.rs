//! Correctly rounded floating-point arithmetic, written once over the format.

use super::soft::{Format, Rounding};
use super::{Compute, Lowering, native};
use crate::ptx::Type;

/// The NaN of single-precision arithmetic on a GPU, whatever went in.
pub(super) const SINGLE_NAN: u64 = 0x7fff_ffff;
/// The NaN that double-precision arithmetic makes from numbers. One that went in comes out again.
pub(super) const DOUBLE_NAN: u64 = 0xfff8_0000_0000_0000;
pub(super) const DOUBLE_QUIET: u64 = 1 << 51;

/// The modifiers that floating-point instructions share.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    pub ty: Type,
    pub format: Format,
    pub rounding: Rounding,
    pub flushes: bool,
    pub saturates: bool,
    /// `.relu`: a negative result becomes 0.
    pub rectifies: bool,
}

impl Mode {
    pub fn read(it: &mut Lowering<'_>, ty: Type) -> Option<Self> {
        let rounding = rounding(it.one_of(&["rn", "rz", "rm", "rp"]).unwrap_or("rn"));
        let [flushes, saturates, rectifies] = ["ftz", "sat", "relu"].map(|name| it.flag(name));
        Some(Self { ty, format: Format::of(ty)?, rounding, flushes, saturates, rectifies })
    }

    /// A result as the instruction delivers it, where `None` is not a number.
    #[inline]
    pub fn finish(self, result: Option<u64>, inputs: &[u64]) -> u64 {
        let format = self.format;
        match result {
            None if self.saturates => 0,
            None if format == Format::DOUBLE => double_nan(inputs),
            None => format.sign() - 1,
            Some(bits) if (self.saturates || self.rectifies) && format.is_negative(bits) => 0,
            Some(bits) if self.saturates => format.flushed(bits, self.flushes).min(format.one()),
            Some(bits) => format.flushed(bits, self.flushes),
        }
    }

    /// Applies `function` under these modifiers, to each half if the type is a pair.
    pub fn apply(self, function: impl Fn([u64; 3]) -> Option<u64> + Send + Sync + 'static) -> Compute {
        let once = move |inputs: [u64; 3]| {
            let inputs = inputs.map(|bits| self.format.flushed(bits, self.flushes));
            self.finish(function(inputs), &[inputs[1], inputs[2], inputs[0]])
        };
        Compute::scalar(move |[a, b, c, _]| {
            once([a, b, c]) | if self.ty.is_pair() { once([a >> 16, b >> 16, c >> 16]) << 16 } else { 0 }
        })
    }
}

pub(in crate::sim) fn rounding(name: &str) -> Rounding {
    match name.trim_end_matches('i') {
        "rz" => Rounding::Zero,
        "rm" => Rounding::Down,
        "rp" => Rounding::Up,
        _ => Rounding::Nearest,
    }
}

/// The first NaN among the inputs. A GPU looks at the second source, then the third, then the first.
fn double_nan(inputs: &[u64]) -> u64 {
    inputs.iter().find(|&&bits| Format::DOUBLE.is_nan(bits)).map_or(DOUBLE_NAN, |bits| bits | DOUBLE_QUIET)
}

pub(super) fn lower(it: &mut Lowering<'_>, ty: Type) -> Option<()> {
    let name = it.name();
    let mode = Mode::read(it, ty)?;
    let sources = match name {
        "abs" | "neg" | "sqrt" | "rcp" => 1,
        "fma" | "mad" => 3,
        _ => 2,
    };
    let is_extreme = matches!(name, "min" | "max");
    let is_unusual = ["NaN", "xorsign"].iter().any(|modifier| it.opcode().contains(modifier));
    let exact = if is_extreme { extreme(it, mode) } else { general(name, mode)? };
    it.compute(if is_unusual { exact } else { native::or_else(name, mode, exact) }, ty, &[ty; 3][..sources])
}

pub(in crate::sim) fn double_fma(inputs: [u64; 3], rounding: Rounding) -> u64 {
    let [a, b, c] = inputs;
    Format::DOUBLE.multiply_add(a, b, c, rounding).unwrap_or_else(|| double_nan(&[b, c, a]))
}

pub(super) fn general(name: &str, mode: Mode) -> Option<Compute> {
    let (format, rounding) = (mode.format.flushing(mode.flushes), mode.rounding);
    let number = move |bits: u64| (!format.is_nan(bits)).then_some(bits);
    Some(match name {
        "add" => mode.apply(move |[a, b, _]| format.add(a, b, rounding)),
        "sub" => mode.apply(move |[a, b, _]| format.add(a, b ^ format.sign(), rounding)),
        "mul" => mode.apply(move |[a, b, _]| format.multiply(a, b, rounding)),
        "fma" | "mad" => mode.apply(move |[a, b, c]| format.multiply_add(a, b, c, rounding)),
        "div" if format == Format::DOUBLE => {
            Compute::scalar(move |[a, b, ..]| mode.finish(format.divide(a, b, rounding), &[a, b]))
        }
        "div" => mode.apply(move |[a, b, _]| format.divide(a, b, rounding)),
        "rcp" => mode.apply(move |[a, ..]| format.divide(format.one(), a, rounding)),
        "sqrt" => mode.apply(move |[a, ..]| format.square_root(a, rounding)),
        "abs" => mode.apply(move |[a, ..]| number(format.magnitude(a))),
        "neg" => mode.apply(move |[a, ..]| number(a ^ format.sign())),
        "copysign" => mode.apply(move |[a, b, _]| Some(a & format.sign() | format.magnitude(b))),
        _ => return None,
    })
}

/// `min` or `max`, which passes over a NaN unless it has `.NaN`.
fn extreme(it: &mut Lowering<'_>, mode: Mode) -> Compute {
    let (format, smaller, keeps_nan) = (mode.format, it.name() == "min", it.flag("NaN"));
    let multiplies_signs = it.flag("xorsign") && it.flag("abs");
    // Sorts -0 below +0.
    let rank = move |bits: u64| format.magnitude(bits) as i64 ^ -i64::from(format.is_negative(bits));
    mode.apply(move |[a, b, _]| {
        let signed = |bits| if multiplies_signs { format.magnitude(bits) } else { bits };
        let chosen = match [a, b].map(|bits| (!format.is_nan(bits)).then(|| signed(bits))) {
            [Some(a), Some(b)] => Some(if (rank(a) < rank(b)) == smaller { a } else { b }),
            [a, b] => a.or(b).filter(|_| !keeps_nan),
        };
        chosen.map(|bits| if multiplies_signs { bits | (a ^ b) & format.sign() } else { bits })
    })
}

/// The sum that a floating-point atomic makes. Single precision flushes subnormals in global memory alone.
#[inline(always)]
pub(in crate::sim) fn atomic_add(ty: Type, a: u64, b: u64, in_global: bool) -> u64 {
    match ty {
        Type::Float(32) => {
            let flushed = |value: f32| if in_global && value.is_subnormal() { 0f32.copysign(value) } else { value };
            let sum = flushed(f32::from_bits(a as u32)) + flushed(f32::from_bits(b as u32));
            if sum.is_nan() { SINGLE_NAN } else { flushed(sum).to_bits().into() }
        }
        Type::Float(64) => {
            let sum = f64::from_bits(a) + f64::from_bits(b);
            let passed_on = [b, a].into_iter().find(|&bits| in_global && Format::DOUBLE.is_nan(bits));
            if sum.is_nan() { passed_on.unwrap_or(double_nan(&[a, b])) } else { sum.to_bits() }
        }
        _ => {
            let format = Format::of(ty).unwrap_or(Format::HALF);
            let half = |shift: u32| {
                format.add(a >> shift & 0xffff, b >> shift & 0xffff, Rounding::Nearest).unwrap_or(0x7fff) << shift
            };
            (half(0) | half(16)) & ty.mask()
        }
    }
}
