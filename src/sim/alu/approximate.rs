//! The approximate functions.
//!
//! The ISA gives these an error bound and no exact value, so ours are not the GPU's bit for bit: they are nearer the
//! truth. They come from `libm`, not from the system, so that they are the same on every machine.

use super::float::Mode;
use super::soft::Format;
use super::{Lowering, native};
use crate::ptx::Type;

pub(super) fn lower(it: &mut Lowering<'_>, ty: Type) -> Option<()> {
    let mut mode = Mode::read(it, ty)?;
    let format = mode.format;
    let function: fn(f64, f64) -> f64 = match it.name() {
        "div" if it.opcode().contains("full") => |a, b| a / b,
        // The hardware multiplies by a reciprocal, which for so large a divisor is flushed to zero.
        "div" => |a, b| if b.abs() > 2f64.powi(126) { a * 0f64.copysign(b) } else { a / b },
        "rcp" => |a, _| 1.0 / a,
        "sqrt" => |a, _| a.sqrt(),
        "rsqrt" => |a, _| 1.0 / a.sqrt(),
        "ex2" => |a, _| libm::exp2(a),
        "lg2" => |a, _| libm::log2(a),
        "tanh" => |a, _| libm::tanh(a),
        "sin" => |a, _| libm::sin(a),
        "cos" => |a, _| libm::cos(a),
        _ => return None,
    };
    mode.flushes |= matches!(it.name(), "sin" | "cos");
    // The flushing double-precision forms are seeds for Newton's method, and see only the upper word.
    let coarse = format == Format::DOUBLE && mode.flushes;
    let kept = if coarse { !0xffff_ffff } else { u64::MAX };
    let exact = mode.apply(move |[a, b, _]| {
        let result = format.nearest(function(format.to_double(a & kept), format.to_double(b)));
        if coarse { Some(result.unwrap_or(u64::MAX >> 1) & kept) } else { result }
    });
    let compute = if format == Format::SINGLE && it.name() == "ex2" { native::exp2(exact) } else { exact };
    it.compute(compute, ty, &[ty; 2][..1 + usize::from(it.name() == "div")])
}
