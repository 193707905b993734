//! `cvt`, between any two of the integer and floating-point types.

use super::float::{self, DOUBLE_QUIET, Mode, SINGLE_NAN};
use super::soft::{Exact, Format, Rounding};
use super::{Compute, Flow, Int, Lowering, native};
use crate::ptx::Type;

pub(super) fn lower(it: &mut Lowering<'_>) -> Option<()> {
    if it.flag("tf32") {
        return to_tf32(it);
    }
    let (to, from) = (it.ty()?, it.ty().filter(|from| !from.is_pair())?);
    if to.is_pair() || it.opcode().contains(".satfinite") {
        return narrow(it, to, from);
    }
    let whole = it.one_of(&["rni", "rzi", "rmi", "rpi"]).map(float::rounding);
    let compute = match (to.is_float(), Format::of(from)) {
        (false, None) => between_integers(Int::of(to), Int::of(from), it.flag("sat")),
        (false, Some(from)) => {
            // It saturates whether asked to or not.
            it.flag("sat");
            to_integer(to, from, whole?, it.flag("ftz"))
        }
        (true, None) => from_integer(Mode::read(it, to)?, from),
        (true, Some(from)) => between_floats(Mode::read(it, to)?, from, whole),
    };
    // A signed result fills a wider register with its sign.
    it.compute(compute, if to.is_signed() { Type::Signed(64) } else { to }, &[from])
}

/// From singles to 16-bit floats: one, or a pair with the first source in its upper half.
fn narrow(it: &mut Lowering<'_>, to: Type, from: Type) -> Option<()> {
    let (mode, finite) = (Mode::read(it, to)?, it.flag("satfinite"));
    let (format, source) = (mode.format, Format::of(from)?);
    let one = move |bits| {
        let result = format.convert(source, bits, mode.rounding);
        mode.finish(result.map(|bits| if finite { largest_finite(format, bits) } else { bits }), &[])
    };
    let compute = Compute::scalar(move |[a, b, ..]| if to.is_pair() { one(a) << 16 | one(b) } else { one(a) });
    it.compute(compute, to, &[from; 2][..1 + usize::from(to.is_pair())])
}

/// The same value, with an infinity replaced by the largest number of its sign.
fn largest_finite(format: Format, bits: u64) -> u64 {
    bits - u64::from(format.magnitude(bits) >= format.infinity())
}

fn to_tf32(it: &mut Lowering<'_>) -> Option<()> {
    const DROPPED: u32 = Format::SINGLE.fraction_bits - Format::TF32.fraction_bits;
    let (ty, ties_away, finite) = (it.ty()?, it.flag("rna"), it.flag("satfinite"));
    let mode = Mode { format: Format::TF32, ..Mode::read(it, ty)? };
    let compute = Compute::scalar(move |[a, ..]| {
        let bits = match (ties_away, Format::SINGLE.magnitude(a) < Format::SINGLE.infinity()) {
            (true, is_number) => ((a & ty.mask()) + (u64::from(is_number) << (DROPPED - 1))) >> DROPPED,
            (false, _) => mode.finish(Format::TF32.convert(Format::SINGLE, a, mode.rounding), &[]),
        };
        (if finite { largest_finite(Format::TF32, bits) } else { bits }) << DROPPED
    });
    it.compute(compute, ty, &[ty])
}

fn between_integers(to: Int, from: Int, saturates: bool) -> Compute {
    if saturates {
        return Compute::scalar(move |[a, ..]| to.saturate(from.value(a)));
    }
    Compute::vector(move |a, _, _| to.extend(from.extend(a))).flowing(Flow::Moves { data: 1 }).summing()
}

fn to_whole(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::Nearest => value.round_ties_even(),
        Rounding::Zero => value.trunc(),
        Rounding::Down => value.floor(),
        Rounding::Up => value.ceil(),
    }
}

fn to_integer(ty: Type, from: Format, rounding: Rounding, flushes: bool) -> Compute {
    let to = Int::of(ty);
    if ty == Type::Signed(32) && from == Format::SINGLE && rounding == Rounding::Zero {
        return Compute::vector(|a, _, _| f32::from_bits(a as u32) as i32 as u64);
    }
    let of_nan = if from == Format::DOUBLE || to.bits == 64 { to.extend(1 << (to.bits - 1)) } else { 0 };
    Compute::scalar(move |[a, ..]| match from.to_double(from.flushed(a, flushes)) {
        value if value.is_nan() => of_nan,
        value => to.saturate(to_whole(value, rounding) as i128),
    })
}

fn from_integer(mode: Mode, ty: Type) -> Compute {
    let from = Int::of(ty);
    if mode.format == Format::SINGLE && mode.rounding == Rounding::Nearest && !mode.saturates && from.bits < 64 {
        return Compute::vector(move |a, _, _| (from.extend(a) as i64 as f32).to_bits().into());
    }
    Compute::scalar(move |[a, ..]| {
        let value = from.value(a);
        let exact = Exact { negative: value < 0, significand: value.unsigned_abs(), exponent: 0 };
        mode.finish(Some(mode.format.round(exact, mode.rounding)), &[])
    })
}

fn between_floats(mode: Mode, from: Format, whole: Option<Rounding>) -> Compute {
    let to = mode.format;
    if to == from && mode.ty.bits() > 16 && whole.is_none() && !mode.flushes && !mode.saturates {
        return super::copy();
    }
    if to == Format::SINGLE && from == to && whole.is_none() && !mode.flushes {
        return native::on_singles(|a, _, _| if a > 0.0 { a.min(1.0) } else { 0.0 });
    }
    if from == Format::BFLOAT && to == Format::SINGLE && !mode.flushes {
        return Compute::vector(|a, _, _| (a & 0xffff) << 16);
    }
    // `.ftz` touches single precision only, on whichever side that is. On the way to a half, GPUs ignore it.
    let flushes_input = mode.flushes && from == Format::SINGLE && to != Format::HALF;
    let mode = Mode { flushes: mode.flushes && to == Format::SINGLE, ..mode };
    let keeps_payload = (to == Format::DOUBLE || from == Format::DOUBLE) && !mode.saturates;
    Compute::scalar(move |[a, ..]| {
        let a = if flushes_input && from.is_nan(a) { SINGLE_NAN } else { from.flushed(a, flushes_input) };
        if keeps_payload && from.is_nan(a) {
            let fraction = (a << (64 - from.fraction_bits)) >> 12 | DOUBLE_QUIET;
            return (u64::from(from.is_negative(a)) * to.sign()) | to.infinity() | fraction >> (52 - to.fraction_bits);
        }
        let result = match whole {
            Some(rounding) => to.nearest(to_whole(from.to_double(a), rounding)),
            None if mode.rounding == Rounding::Nearest => to.nearest(from.to_double(a)),
            None => to.convert(from, a, mode.rounding),
        };
        mode.finish(result, &[])
    })
}
