//! Integer arithmetic, written once over the operand's width and sign.

use super::{Compute, Lowering};
use crate::ptx::Type;

/// An integer type, in a form that needs no branches.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Int {
    pub bits: u32,
    pub mask: u64,
    /// The sign bit, or 0 for an unsigned type.
    sign: u64,
}

impl Int {
    pub fn of(ty: Type) -> Self {
        Self { bits: ty.bits(), mask: ty.mask(), sign: u64::from(ty.is_signed()) << (ty.bits() - 1) }
    }

    /// The value of a register, extended to 64 bits.
    #[inline(always)]
    pub fn extend(self, register: u64) -> u64 {
        self.rank(register).wrapping_sub(self.sign)
    }

    /// A number that sorts as the value does.
    #[inline(always)]
    pub fn rank(self, register: u64) -> u64 {
        register & self.mask ^ self.sign
    }

    pub fn value(self, register: u64) -> i128 {
        i128::from(self.rank(register)) - i128::from(self.sign)
    }

    /// The nearest value of this type, extended to 64 bits.
    pub fn saturate(self, value: i128) -> u64 {
        value.clamp(-i128::from(self.sign), i128::from(self.mask - self.sign)) as u64
    }

    /// The upper half of a product.
    fn high(self, a: u64, b: u64) -> u64 {
        (self.value(a).wrapping_mul(self.value(b)) >> self.bits) as u64 & self.mask
    }
}

pub(in crate::sim) fn add(ty: Type) -> Compute {
    let mask = ty.mask();
    Compute::vector(move |a, b, _| a.wrapping_add(b) & mask).summing()
}

pub(super) fn lower(it: &mut Lowering<'_>, ty: Type) -> Option<()> {
    let (int, mask) = (Int::of(ty), ty.mask());
    let name = it.name();
    let carries_out = it.flag("cc");
    if carries_out || matches!(name, "addc" | "subc" | "madc") {
        return with_carry(it, ty, carries_out);
    }
    let (compute, sources) = match name {
        "mul" | "mad" => return product(it, ty),
        "mul24" | "mad24" => return product_24(it, ty),
        "add" if it.flag("sat") => (Compute::scalar(move |[a, b, ..]| int.saturate(int.value(a) + int.value(b))), 2),
        "sub" if it.flag("sat") => (Compute::scalar(move |[a, b, ..]| int.saturate(int.value(a) - int.value(b))), 2),
        "add" => (add(ty), 2),
        "sub" => (Compute::vector(move |a, b, _| a.wrapping_sub(b) & mask), 2),
        "neg" => (Compute::vector(move |a, _, _| a.wrapping_neg() & mask), 1),
        "abs" => (Compute::scalar(move |[a, ..]| (int.extend(a) as i64).unsigned_abs()), 1),
        "min" | "max" => {
            let smaller = name == "min";
            (Compute::vector(move |a, b, _| if (int.rank(a) < int.rank(b)) == smaller { a } else { b }), 2)
        }
        "sad" => (Compute::scalar(move |[a, b, c, _]| int.rank(a).abs_diff(int.rank(b)).wrapping_add(c) & mask), 3),
        "div" | "rem" => {
            let remainder = name == "rem";
            (Compute::scalar(move |[a, b, ..]| divide(int, a, b, remainder) & mask), 2)
        }
        _ => return None,
    };
    it.compute(compute, ty, &[ty; 3][..sources])
}

/// The ISA leaves division by zero to the machine. The GPUs that we recorded give all ones.
fn divide(int: Int, a: u64, b: u64, remainder: bool) -> u64 {
    let (a, b) = (int.extend(a), int.extend(b));
    match (int.sign != 0, remainder) {
        _ if b == 0 => u64::MAX,
        (true, false) => (a as i64).wrapping_div(b as i64) as u64,
        (true, true) => (a as i64).wrapping_rem(b as i64) as u64,
        (false, false) => a / b,
        (false, true) => a % b,
    }
}

/// `mul` is `mad` with a third source of zero.
fn product(it: &mut Lowering<'_>, ty: Type) -> Option<()> {
    let int = Int::of(ty);
    let sources = if it.name() == "mad" { 3 } else { 2 };
    let part = it.one_of(&["lo", "hi", "wide"])?;
    let result = if part == "wide" && int.bits < 64 { Type::Bits(2 * int.bits) } else { ty };
    let mask = result.mask();
    let compute = match part {
        "hi" if it.flag("sat") => {
            Compute::scalar(move |[a, b, c, _]| int.saturate(int.value(int.high(a, b)) + int.value(c)))
        }
        "hi" if int.bits <= 32 => Compute::vector(move |a, b, c| {
            (int.extend(a).wrapping_mul(int.extend(b)) >> (int.bits & 63)).wrapping_add(c) & mask
        }),
        "hi" => Compute::scalar(move |[a, b, c, _]| int.high(a, b).wrapping_add(c) & mask),
        _ => Compute::vector(move |a, b, c| int.extend(a).wrapping_mul(int.extend(b)).wrapping_add(c) & mask),
    };
    it.compute(compute, result, &[ty, ty, result][..sources])
}

fn product_24(it: &mut Lowering<'_>, ty: Type) -> Option<()> {
    let (int, narrow) = (Int::of(ty), Int::of(if ty.is_signed() { Type::Signed(24) } else { Type::Unsigned(24) }));
    let sources = if it.name() == "mad24" { 3 } else { 2 };
    let shift = if it.one_of(&["lo", "hi"])? == "hi" { 16 } else { 0 };
    let saturates = it.flag("sat");
    let compute = Compute::scalar(move |[a, b, c, _]| {
        let sum = int.value(((narrow.value(a) * narrow.value(b)) >> shift) as u64) + int.value(c);
        if saturates { int.saturate(sum) } else { sum as u64 & int.mask }
    });
    it.compute(compute, ty, &[ty; 3][..sources])
}

/// The extended-precision forms, which pass a carry through a hidden register. A subtraction adds the complement and
/// so leaves the opposite of a borrow: the ISA does not say so, and nvcc's 128-bit division counts on it.
fn with_carry(it: &mut Lowering<'_>, ty: Type, carries_out: bool) -> Option<()> {
    let int = Int::of(ty);
    let (operation, carries_in) = it.name().strip_suffix('c').map_or((it.name(), false), |name| (name, true));
    let high = operation == "mad" && it.one_of(&["lo", "hi"])? == "hi";
    let count = match operation {
        "add" | "sub" => 2,
        "mad" => 3,
        _ => return None,
    };
    let subtracts = operation == "sub";
    let total = move |[a, b, c, carry]: [u64; 4]| {
        let (left, right) = match count {
            2 => (a, b),
            _ => (if high { int.high(a, b) } else { a.wrapping_mul(b) }, c),
        };
        let right = if subtracts { !right } else { right };
        u128::from(left & int.mask) + u128::from(right & int.mask) + u128::from(carry & 1)
    };
    let zero = it.constant(0);
    let mut src = [zero, zero, zero, if carries_in { it.carry() } else { it.constant(subtracts.into()) }];
    src[..count].copy_from_slice(&it.sources(&[ty; 3][..count])?);
    let carry = it.temporary(Compute::scalar(move |all| (total(all) >> int.bits) as u64 & 1), Type::Pred, &src);
    let dst = it.target(it.operand(0)?)?;
    it.assign(Compute::scalar(move |all| total(all) as u64 & int.mask), ty, dst, &src);
    if carries_out {
        it.assign(super::copy(), Type::Pred, it.carry(), &[carry]);
    }
    Some(())
}
