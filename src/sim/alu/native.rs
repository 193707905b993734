//! The floating-point instructions that the host's vector units can do. [`soft`](super::soft) says what is right, and
//! takes over for the lanes where the host might differ.

use super::Compute;
use super::float::{Mode, SINGLE_NAN};
use super::soft::{Format, Rounding};
use crate::sim::lanes::{LaneMask, Row, vectorised};

/// The bits of a double that a single does not have.
const EXTRA_BITS: u32 = Format::DOUBLE.fraction_bits - Format::SINGLE.fraction_bits;

/// A quicker form of an instruction if there is one, or else `exact` itself.
pub(super) fn or_else(name: &str, mode: Mode, exact: Compute) -> Compute {
    let quick = match (mode.format, mode.rounding) {
        _ if mode.saturates || mode.rectifies => None,
        (Format::SINGLE, Rounding::Nearest) => single(name),
        (Format::SINGLE, directed) if name == "fma" && !mode.flushes => Some(directed_fma(directed)),
        (Format::DOUBLE, Rounding::Nearest) if !mode.flushes => double(name),
        _ => None,
    };
    match quick {
        None => exact,
        Some(quick) if mode.format == Format::DOUBLE || mode.rounding != Rounding::Nearest => {
            quick.or_else(nans, exact)
        }
        Some(quick) if mode.flushes => quick.or_else(tiny, exact),
        Some(quick) => quick,
    }
}

vectorised! {
    /// The lanes whose result, read as a double, is not a number.
    fn nans(rows: &[Row; 4]) -> LaneMask {
        LaneMask::of(|lane| f64::from_bits(rows[3].0[lane]).is_nan())
    }
}

vectorised! {
    /// The lanes that have a single which `.ftz` might flush.
    fn tiny(rows: &[Row; 4]) -> LaneMask {
        let is_tiny = |bits: u64| (bits & 0x7fff_ffff).wrapping_sub(1) < f32::MIN_POSITIVE.to_bits().into();
        let [a, b, c, result] = rows;
        LaneMask::of(|lane| is_tiny(a.0[lane]) | is_tiny(b.0[lane]) | is_tiny(c.0[lane]) | is_tiny(result.0[lane]))
    }
}

pub(super) fn on_singles(function: impl Fn(f32, f32, f32) -> f32 + Send + Sync + 'static) -> Compute {
    Compute::vector(move |a, b, c| {
        let result = function(f32::from_bits(a as u32), f32::from_bits(b as u32), f32::from_bits(c as u32));
        if result.is_nan() { SINGLE_NAN as u32 } else { result.to_bits() }.into()
    })
}

fn single(name: &str) -> Option<Compute> {
    Some(match name {
        "add" => on_singles(|a, b, _| a + b),
        "sub" => on_singles(|a, b, _| a - b),
        "mul" => on_singles(|a, b, _| a * b),
        "fma" | "mad" => on_singles(f32::mul_add),
        "div" => on_singles(|a, b, _| a / b),
        "rcp" => on_singles(|a, _, _| 1.0 / a),
        "sqrt" => on_singles(|a, _, _| a.sqrt()),
        "neg" => on_singles(|a, _, _| -a),
        "abs" => on_singles(|a, _, _| a.abs()),
        "min" => on_singles(|a, b, _| if b.is_nan() || a < b || a == b && a.is_sign_negative() { a } else { b }),
        "max" => on_singles(|a, b, _| if b.is_nan() || a > b || a == b && a.is_sign_positive() { a } else { b }),
        _ => return None,
    })
}

fn double(name: &str) -> Option<Compute> {
    fn on_doubles(function: impl Fn(f64, f64, f64) -> f64 + Send + Sync + 'static) -> Compute {
        Compute::vector(move |a, b, c| function(f64::from_bits(a), f64::from_bits(b), f64::from_bits(c)).to_bits())
    }
    Some(match name {
        "add" => on_doubles(|a, b, _| a + b),
        "sub" => on_doubles(|a, b, _| a - b),
        "mul" => on_doubles(|a, b, _| a * b),
        "fma" | "mad" => on_doubles(f64::mul_add),
        "div" => on_doubles(|a, b, _| a / b),
        "rcp" => on_doubles(|a, _, _| 1.0 / a),
        "sqrt" => on_doubles(|a, _, _| a.sqrt()),
        _ => return None,
    })
}

/// A fused multiply-add that rounds in one direction, as `expf` uses. Outside the normal range it gives a double's NaN.
fn directed_fma(rounding: Rounding) -> Compute {
    let (away_if_negative, away_if_positive) = (rounding == Rounding::Down, rounding == Rounding::Up);
    Compute::vector(move |a, b, c| {
        let widened = |bits: u64| f64::from(f32::from_bits(bits as u32));
        // The product is exact, and Knuth's two-sum gives what the addition has lost.
        let (product, addend) = (widened(a) * widened(b), widened(c));
        let sum = product + addend;
        let lost = (product - (sum - (sum - product))) + (addend - (sum - product));
        let is_inexact = lost != 0.0;
        // One step of the double towards the true sum crosses no single, unless the sum is one itself.
        let towards_zero = sum.to_bits().wrapping_sub(u64::from(is_inexact & ((lost < 0.0) != (sum < 0.0))));
        let is_between = is_inexact | (towards_zero << (64 - EXTRA_BITS) != 0);
        let rounds_away = is_between & if sum < 0.0 { away_if_negative } else { away_if_positive };
        let rounded = f64::from_bits((towards_zero >> EXTRA_BITS).wrapping_add(rounds_away.into()) << EXTRA_BITS);
        let is_normal = (sum.abs() > f32::MIN_POSITIVE.into()) & (sum.abs() < f32::MAX.into());
        if is_normal { (rounded as f32).to_bits().into() } else { u64::MAX }
    })
}

/// 2 to a power, which is in every `expf`. It leaves to `exact` the lanes whose rounding it is not sure of.
pub(super) fn exp2(exact: Compute) -> Compute {
    /// Adding this rounds a double to a whole number, which then stands in its lowest bits.
    const WHOLE: f64 = (3u64 << 51) as f64;
    /// In units of a double's last place. It is far more than the error of the series.
    const MARGIN: u64 = 1 << 16;
    let quick = Compute::vector(|a, _, _| {
        let power = f64::from(f32::from_bits(a as u32));
        let whole = power + WHOLE;
        let x = (power - (whole - WHOLE)) * std::f64::consts::LN_2;
        let mut series: f64 = 1.0;
        for term in [11.0, 10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
            series = series * (x * (1.0 / term)) + 1.0;
        }
        let result = series.to_bits().wrapping_add(whole.to_bits() << Format::DOUBLE.fraction_bits);
        let is_near_half = result.wrapping_add((1 << (EXTRA_BITS - 1)) + MARGIN) % (1 << EXTRA_BITS) < 2 * MARGIN;
        if (power.abs() < 125.0) & !is_near_half { (f64::from_bits(result) as f32).to_bits().into() } else { u64::MAX }
    });
    quick.or_else(nans, exact)
}

#[cfg(test)]
mod tests {
    use super::super::float::general;
    use super::*;
    use crate::ptx::Type;
    use crate::sim::scramble;

    /// Often tiny, huge, round or close to 1, since that is where the host and a GPU could part.
    fn number(format: Format, draw: u64) -> u64 {
        let (bits, unit) = (scramble(draw), 1 << format.fraction_bits);
        let exponents =
            [0, unit, 2 * unit, format.one() / 2 / unit * unit, format.infinity() - unit, format.infinity()];
        let near_one = format.one() - 30 * unit + (bits >> 20) % 60 * unit;
        let exponent = exponents.get(bits as usize % 16).copied().unwrap_or(near_one);
        let fraction =
            [0, 1, unit - 1, unit / 2].get((bits >> 8) as usize % 8).copied().unwrap_or(scramble(bits) % unit);
        ((bits >> 63) * format.sign()) | exponent | fraction
    }

    #[test]
    fn the_host_gives_the_same_bits_as_the_software() {
        let roundings = [Rounding::Nearest, Rounding::Zero, Rounding::Down, Rounding::Up];
        let modes = [32, 64].into_iter().flat_map(|bits| roundings.map(|rounding| (Type::Float(bits), rounding)));
        for ((ty, rounding), flushes) in modes.flat_map(|mode| [(mode, false), (mode, true)]) {
            let mode =
                Mode { ty, format: Format::of(ty).unwrap(), rounding, flushes, saturates: false, rectifies: false };
            for name in ["add", "sub", "mul", "fma", "div", "rcp", "sqrt", "neg", "abs"] {
                let (exact, quick) = (general(name, mode).unwrap(), or_else(name, mode, general(name, mode).unwrap()));
                let count =
                    if name == "fma" { 3 } else { 1 + usize::from(["add", "sub", "mul", "div"].contains(&name)) };
                for draw in 0..3000 {
                    let sources = &[0, 1, 2].map(|index| number(mode.format, 3 * draw + index))[..count];
                    assert_eq!(quick.of(sources), exact.of(sources), "{name}.{ty} {rounding:?} {flushes} {sources:x?}");
                }
            }
        }
    }

    #[test]
    fn the_series_rounds_as_the_true_power_does() {
        let exact = |bits: u64| u64::from((libm::exp2(f32::from_bits(bits as u32).into()) as f32).to_bits());
        let quick = exp2(Compute::scalar(move |[bits, ..]| exact(bits)));
        for bits in (0..200_000).map(|draw| number(Format::SINGLE, draw)) {
            assert_eq!(quick.of(&[bits]), exact(bits), "{bits:x}");
        }
    }
}
