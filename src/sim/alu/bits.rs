//! Moves, logic, shifts and bit fields.

use super::{B32, Compute, Flow, Int, Lowering, U32};
use crate::ptx::{Operand, Type};

pub(in crate::sim) fn copy() -> Compute {
    Compute { is_copy: true, ..Compute::vector(|a, _, _| a).flowing(Flow::Moves { data: 1 }).summing() }
}

pub(in crate::sim) fn not(ty: Type) -> Compute {
    let mask = ty.mask();
    Compute::vector(move |a, _, _| !a & mask)
}

pub(super) fn boolean(name: &str) -> Option<Compute> {
    Some(match name {
        "and" => Compute::vector(|a, b, _| a & b).flowing(Flow::And),
        "or" => Compute::vector(|a, b, _| a | b).flowing(Flow::Or),
        "xor" => Compute::vector(|a, b, _| a ^ b),
        _ => return None,
    })
}

pub(super) fn logic(it: &mut Lowering<'_>) -> Option<()> {
    let ty = it.ty()?;
    let mask = ty.mask();
    match it.name() {
        "mov" => mov(it, ty),
        "not" => it.compute(not(ty), ty, &[ty]),
        "cnot" => it.compute(Compute::scalar(move |[a, ..]| u64::from(a & mask == 0)), ty, &[ty]),
        "lop3" => it.compute(Compute::scalar(look_up), ty, &[B32; 4]),
        "shl" | "shr" => shift(it, ty),
        "shf" => funnel_shift(it),
        "prmt" => permute(it),
        name => it.compute(boolean(name)?, ty, &[ty, ty]),
    }
}

/// A plain move, or one that packs or unpacks a vector.
fn mov(it: &mut Lowering<'_>, ty: Type) -> Option<()> {
    let part = |count: usize| matches!(count, 1 | 2 | 4).then(|| Type::Bits((ty.bits() / count as u32).max(1)));
    match (it.operand(0)?, it.operand(1)?) {
        (Operand::List(targets), whole) => {
            let part = part(targets.len())?;
            let whole = it.source(whole, ty)?;
            let whole = it.temporary(copy(), ty, &[whole]);
            for (index, target) in (0..).zip(targets) {
                let take = Compute::scalar(move |[a, ..]| a >> (index * part.bits()) & part.mask());
                let target = it.target(target)?;
                it.assign(take.flowing(Flow::Moves { data: 1 }), part, target, &[whole]);
            }
        }
        (target, Operand::List(parts)) => {
            let (part, data) = (part(parts.len())?, parts.len());
            let src: Vec<_> = parts.iter().map(|operand| it.source(operand, part)).collect::<Option<_>>()?;
            let join = Compute::scalar(move |parts| {
                (0..data).fold(0, |whole, index| whole | (parts[index] & part.mask()) << (index as u32 * part.bits()))
            });
            let target = it.target(target)?;
            it.assign(join.flowing(Flow::Moves { data }), ty, target, &src);
        }
        _ => it.compute(copy(), ty, &[ty])?,
    }
    Some(())
}

fn look_up([a, b, c, table]: [u64; 4]) -> u64 {
    let term = |row: u64| {
        let pick = |value: u64, bit: u64| if row & bit != 0 { value } else { !value };
        pick(a, 4) & pick(b, 2) & pick(c, 1)
    };
    (0..8).filter(|row| table >> row & 1 != 0).fold(0, |all, row| all | term(row)) & B32.mask()
}

fn shift(it: &mut Lowering<'_>, ty: Type) -> Option<()> {
    let (int, mask) = (Int::of(ty), ty.mask());
    let compute = match it.name() {
        "shl" => Compute::vector(move |a, n, _| if (n as u32) < 64 { a << (n & 63) & mask } else { 0 }),
        _ if ty.is_signed() => {
            Compute::vector(move |a, n, _| (int.extend(a) as i64 >> (n as u32).min(63)) as u64 & mask)
        }
        _ => Compute::vector(move |a, n, _| if (n as u32) < 64 { (a & mask) >> (n & 63) } else { 0 }),
    };
    let whole_bytes = matches!(it.operand(2)?, Operand::Integer(bits) if bits % 8 == 0);
    it.compute(compute.flowing(if whole_bytes { Flow::Moves { data: 1 } } else { Flow::Scales }), ty, &[ty, U32])
}

fn joined(low: u64, high: u64) -> u64 {
    high << 32 | low & B32.mask()
}

fn funnel_shift(it: &mut Lowering<'_>) -> Option<()> {
    let left = it.one_of(&["l", "r"])? == "l";
    let clamps = it.one_of(&["clamp", "wrap"])? == "clamp";
    let compute = Compute::scalar(move |[a, b, n, _]| {
        let n = if clamps { (n as u32).min(32) } else { n as u32 & 31 };
        if left { joined(a, b) << n >> 32 } else { joined(a, b) >> n & B32.mask() }
    });
    it.compute(compute.flowing(Flow::Moves { data: 2 }), B32, &[B32; 3])
}

fn permute(it: &mut Lowering<'_>) -> Option<()> {
    // Each named mode is four fixed selectors, of which the third source picks one.
    let selectors: Option<[u64; 4]> = it.one_of(&["f4e", "b4e", "rc8", "ecl", "ecr", "rc16"]).map(|mode| match mode {
        "f4e" => [0x3210, 0x4321, 0x5432, 0x6543],
        "b4e" => [0x5670, 0x6701, 0x7012, 0x0123],
        "rc8" => [0x0000, 0x1111, 0x2222, 0x3333],
        "ecl" => [0x3210, 0x3211, 0x3222, 0x3333],
        "ecr" => [0x0000, 0x1110, 0x2210, 0x3210],
        _ => [0x1010, 0x3232, 0x1010, 0x3232],
    });
    let compute = Compute::scalar(move |[a, b, c, _]| {
        let selector = selectors.map_or(c, |selectors| selectors[c as usize & 3]);
        let byte = |index: u64| {
            let choice = selector >> (4 * index);
            let byte = (joined(a, b) >> (8 * (choice & 7))) as u8;
            u64::from(if choice & 8 != 0 { (byte as i8 >> 7) as u8 } else { byte }) << (8 * index)
        };
        byte(0) | byte(1) | byte(2) | byte(3)
    });
    it.compute(compute.flowing(Flow::Moves { data: 2 }), B32, &[B32; 3])
}

fn ones(count: u64) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

pub(super) fn field(it: &mut Lowering<'_>) -> Option<()> {
    let ty = it.ty()?;
    let (int, mask, bits) = (Int::of(ty), ty.mask(), u64::from(ty.bits()));
    let clamps = it.one_of(&["clamp", "wrap"]) == Some("clamp");
    let amount = move |n: u64| if clamps { u64::from(n as u32).min(32) } else { n & 31 };
    match it.name() {
        "popc" => it.compute(Compute::scalar(move |[a, ..]| (a & mask).count_ones().into()), U32, &[ty]),
        "clz" => {
            it.compute(Compute::scalar(move |[a, ..]| u64::from((a & mask).leading_zeros()) + bits - 64), U32, &[ty])
        }
        "brev" => {
            let reverse = Compute::scalar(move |[a, ..]| a.reverse_bits() >> (64 - bits));
            it.compute(reverse.flowing(Flow::Moves { data: 1 }), ty, &[ty])
        }
        "bfind" => {
            let as_shift = it.flag("shiftamt");
            let find =
                Compute::scalar(move |[a, ..]| match (if int.value(a) < 0 { !a } else { a } & mask).checked_ilog2() {
                    None => U32.mask(),
                    Some(position) if as_shift => bits - 1 - u64::from(position),
                    Some(position) => position.into(),
                });
            it.compute(find, U32, &[ty])
        }
        "bfe" => {
            let extract = Compute::scalar(move |[a, start, length, _]| extract(ty, a, start & 0xff, length & 0xff));
            it.compute(extract.flowing(Flow::Moves { data: 1 }), ty, &[ty, U32, U32])
        }
        "bfi" => {
            let insert = Compute::scalar(move |[a, b, start, length]| {
                let placed = |value: u64| value.checked_shl(start as u32 & 0xff).unwrap_or(0);
                let field = placed(ones(length & 0xff));
                (b & !field | placed(a) & field) & mask
            });
            it.compute(insert.flowing(Flow::Moves { data: 2 }), ty, &[ty, ty, U32, U32])
        }
        "bmsk" => it.compute(Compute::scalar(move |[a, b, ..]| ones(amount(b)) << amount(a) & mask), ty, &[ty, ty]),
        "szext" => it.compute(Compute::scalar(move |[a, b, ..]| extract(ty, a, 0, amount(b))), ty, &[ty, ty]),
        _ => it.compute(Compute::scalar(nth_set_bit), ty, &[ty; 3]),
    }
}

fn extract(ty: Type, value: u64, start: u64, length: u64) -> u64 {
    let shifted = (Int::of(ty).value(value) >> start.min(64)) as u64;
    let negative = ty.is_signed() && length > 0 && shifted >> (length.min(64) - 1) & 1 != 0;
    (if negative { shifted | !ones(length) } else { shifted & ones(length) }) & ty.mask()
}

fn nth_set_bit([bits, base, offset, _]: [u64; 4]) -> u64 {
    let (base, offset) = (base & 31, offset as i32);
    let set = |position: &u64| bits >> position & 1 != 0;
    let skipped = (offset.unsigned_abs() as usize).saturating_sub(1);
    let found = match offset {
        0 => Some(base).filter(set),
        1.. => (base..32).filter(set).nth(skipped),
        _ => (0..=base).rev().filter(set).nth(skipped),
    };
    found.unwrap_or(U32.mask())
}
