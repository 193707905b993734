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
