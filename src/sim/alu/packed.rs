//! Arithmetic on bytes and half-words packed into 32 bits.

use super::{B32, Compute, Int, Lowering};
use crate::ptx::Type;

/// The type of a packed element whose sign is `ty`'s.
fn element(ty: Type, bits: u32) -> Int {
    Int::of(if ty.is_signed() { Type::Signed(bits) } else { Type::Unsigned(bits) })
}

fn part(int: Int, word: u64, index: u32) -> i128 {
    int.value(word >> (index * int.bits))
}

pub(super) fn dot_product(it: &mut Lowering<'_>) -> Option<()> {
    let (count, first) = match it.name() {
        "dp4a" => (4, 0),
        _ => (2, if it.one_of(&["lo", "hi"])? == "hi" { 2 } else { 0 }),
    };
    let (left, right) = (element(it.ty()?, 32 / count), element(it.ty()?, 8));
    let compute = Compute::scalar(move |[a, b, c, _]| {
        let sum: i128 = (0..count).map(|index| part(left, a, index) * part(right, b, first + index)).sum();
        (sum as u64).wrapping_add(c) & B32.mask()
    });
    it.compute(compute, B32, &[B32; 3])
}

/// `vadd4`, `vabsdiff2` and their kin, with the default selectors: nvcc uses no others.
pub(super) fn video(it: &mut Lowering<'_>) -> Option<()> {
    let (name, count) = match it.name().strip_suffix('2') {
        Some(name) => (name, 2),
        None => (it.name().strip_suffix('4')?, 4),
    };
    let function: fn(i128, i128) -> i128 = match name {
        "vadd" => |a, b| a + b,
        "vsub" => |a, b| a - b,
        "vabsdiff" => |a, b| (a - b).abs(),
        "vmin" => i128::min,
        "vmax" => i128::max,
        "vset" => match it.one_of(&["eq", "ne", "lt", "le", "gt", "ge"])? {
            "eq" => |a, b| (a == b).into(),
            "ne" => |a, b| (a != b).into(),
            "lt" => |a, b| (a < b).into(),
            "le" => |a, b| (a <= b).into(),
            "gt" => |a, b| (a > b).into(),
            _ => |a, b| (a >= b).into(),
        },
        "vavrg" => |a, b| (a + b + i128::from(a + b >= 0)) >> 1,
        _ => return None,
    };
    let bits = 32 / count;
    let result = if name == "vset" { B32 } else { it.ty()? };
    let (result, left, right) = (element(result, bits), element(it.ty()?, bits), element(it.ty()?, bits));
    let (saturates, accumulates) = (it.flag("sat"), it.flag("add"));
    let compute = Compute::scalar(move |[a, b, c, _]| {
        let merge = |word: u64, index| match function(part(left, a, index), part(right, b, index)) {
            value if accumulates => word.wrapping_add(value as u64),
            value => {
                word | (if saturates { result.saturate(value) } else { value as u64 } & result.mask) << (index * bits)
            }
        };
        (0..count).fold(if accumulates { c } else { 0 }, merge) & B32.mask()
    });
    it.compute(compute, B32, &[B32; 3])
}

/// `cvt.pack`: two saturated values, and below 16 bits each a third source shifted in above them.
pub(super) fn pack(it: &mut Lowering<'_>) -> Option<()> {
    let name = it.one_of(&["u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"])?;
    let bits = name[1..].parse().ok()?;
    let to = Int::of(if name.starts_with('s') { Type::Signed(bits) } else { Type::Unsigned(bits) });
    let from = Int::of(it.ty()?);
    let sources = if it.flag("b32") { 3 } else { 2 };
    it.flag("sat").then_some(())?;
    let narrow = move |value| to.saturate(from.value(value)) & to.mask;
    let compute = Compute::scalar(move |[a, b, c, _]| (c << (2 * bits) | narrow(a) << bits | narrow(b)) & B32.mask());
    it.compute(compute, B32, &[B32; 3][..sources])
}
