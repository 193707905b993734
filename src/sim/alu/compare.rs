//! Comparisons and selections.

use std::cmp::Ordering;

use super::soft::Format;
use super::{Algebra, Compute, Flow, Int, Lowering, bits};
use crate::ptx::{Operand, Type};
use crate::sim::kernel::Slot;

/// For which outcomes a comparison holds, as 0 or 1 each.
#[derive(Clone, Copy)]
struct Test {
    less: u64,
    equal: u64,
    greater: u64,
    unordered: u64,
}

impl Test {
    fn read(it: &mut Lowering<'_>) -> Option<Self> {
        let name = it.one_of(&[
            "eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "equ", "neu", "ltu", "leu", "gtu", "geu",
            "num", "nan",
        ])?;
        let [less, equal, greater] = match name.trim_end_matches('u') {
            "eq" => [0, 1, 0],
            "ne" => [1, 0, 1],
            "lt" | "lo" => [1, 0, 0],
            "le" | "ls" => [1, 1, 0],
            "gt" | "hi" => [0, 0, 1],
            "ge" | "hs" => [0, 1, 1],
            "num" => [1, 1, 1],
            _ => [0, 0, 0],
        };
        Some(Self { less, equal, greater, unordered: u64::from(name.ends_with('u') || name == "nan") })
    }

    #[inline(always)]
    fn holds<T: PartialOrd>(self, a: T, b: T) -> u64 {
        let (less, equal, greater) = (u64::from(a < b), u64::from(a == b), u64::from(a > b));
        less & self.less
            | equal & self.equal
            | greater & self.greater
            | (less | equal | greater) & self.unordered ^ self.unordered
    }

    fn on_integers(self, ty: Type) -> Compute {
        let int = Int::of(ty);
        Compute::vector(move |a, b, _| self.holds(int.rank(a), int.rank(b)))
    }

    /// For a pair of halves, `shift` picks the one to compare.
    fn on(self, ty: Type, flushes: bool, shift: u32) -> Compute {
        match Format::of(ty) {
            None => self.on_integers(ty),
            Some(Format::SINGLE) if !flushes => {
                Compute::vector(move |a, b, _| self.holds(f32::from_bits(a as u32), f32::from_bits(b as u32)))
            }
            Some(format) => {
                let value = move |bits: u64| format.to_double(format.flushed(bits >> shift, flushes));
                Compute::scalar(move |[a, b, ..]| self.holds(value(a), value(b)))
            }
        }
    }
}

pub(in crate::sim) fn equal(ty: Type) -> Compute {
    Test { less: 0, equal: 1, greater: 0, unordered: 0 }.on_integers(ty)
}

fn select() -> Compute {
    let select = Compute::vector(|a, b, c| if c & 1 != 0 { a } else { b });
    Compute { algebra: Algebra::Choice, ..select.flowing(Flow::Moves { data: 2 }) }
}

pub(super) fn lower(it: &mut Lowering<'_>) -> Option<()> {
    let ty = it.ty()?;
    match it.name() {
        "selp" => it.compute(select(), ty, &[ty, ty, Type::Pred]),
        "slct" => {
            let (sign, flushes) = (it.ty()?, it.flag("ftz"));
            let src = it.sources(&[ty, ty, sign])?;
            let not_negative = Test { less: 0, equal: 1, greater: 1, unordered: 0 }.on(sign, flushes, 0);
            let choice = it.temporary(not_negative, Type::Pred, &[src[2], Slot::ZERO]);
            let dst = it.target(it.operand(0)?)?;
            it.assign(select(), ty, dst, &[src[0], src[1], choice]);
            Some(())
        }
        "testp" => classify(it, ty),
        "setp" => set_predicates(it, ty),
        _ => set(it, ty),
    }
}

/// The `.and`, `.or` or `.xor` of a comparison, with its third source.
fn combination(it: &mut Lowering<'_>) -> Option<Option<(&'static str, Slot)>> {
    let Some(operation) = it.one_of(&["and", "or", "xor"]) else { return Some(None) };
    Some(Some((operation, it.source(it.operand(3)?, Type::Pred)?)))
}

/// The comparison's outcome, or for a pair of halves both outcomes, in temporaries.
fn outcomes(it: &mut Lowering<'_>, ty: Type, with_opposite: bool) -> Option<Vec<Slot>> {
    let (test, flushes, combination) = (Test::read(it)?, it.flag("ftz"), combination(it)?);
    let src = [it.source(it.operand(1)?, ty)?, it.source(it.operand(2)?, ty)?];
    let mut outcomes = vec![it.temporary(test.on(ty, flushes, 0), Type::Pred, &src)];
    if ty.is_pair() {
        outcomes.push(it.temporary(test.on(ty, flushes, 16), Type::Pred, &src));
    } else if with_opposite {
        outcomes.push(it.temporary(bits::not(Type::Pred), Type::Pred, &outcomes[..1]));
    }
    if let Some((operation, other)) = combination {
        for outcome in &mut outcomes {
            *outcome = it.temporary(bits::boolean(operation)?, Type::Pred, &[*outcome, other]);
        }
    }
    Some(outcomes)
}

fn set_predicates(it: &mut Lowering<'_>, ty: Type) -> Option<()> {
    let targets = match it.operand(0)? {
        Operand::Pair(pair) => &pair[..],
        _ if it.operand(3).is_none() => {
            let compute = Test::read(it)?.on(ty, it.flag("ftz"), 0);
            return it.compute(compute, Type::Pred, &[ty, ty]);
        }
        single => std::slice::from_ref(single),
    };
    for (target, outcome) in targets.iter().zip(outcomes(it, ty, true)?) {
        let target = it.target(target)?;
        it.assign(bits::copy(), Type::Pred, target, &[outcome]);
    }
    Some(())
}

/// `set` gives 1.0 in a floating-point result, and all ones in an integer.
fn set(it: &mut Lowering<'_>, result: Type) -> Option<()> {
    let ty = it.ty()?;
    let truth = match Format::of(result) {
        Some(format) => format.one(),
        None if ty.is_pair() => 0xffff,
        None => result.mask(),
    };
    let outcomes = outcomes(it, ty, false)?;
    let dst = it.target(it.operand(0)?)?;
    it.assign(
        Compute::scalar(move |[low, high, ..]| (low & 1) * truth + (((high & 1) * truth) << 16)),
        result,
        dst,
        &outcomes,
    );
    Some(())
}

fn classify(it: &mut Lowering<'_>, ty: Type) -> Option<()> {
    let format = Format::of(ty)?;
    let class = it.one_of(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])?;
    let test = Compute::scalar(move |[a, ..]| {
        let to_infinity = format.magnitude(a).cmp(&format.infinity());
        u64::from(match class {
            "finite" => to_infinity == Ordering::Less,
            "infinite" => to_infinity == Ordering::Equal,
            "number" => to_infinity != Ordering::Greater,
            "notanumber" => to_infinity == Ordering::Greater,
            "subnormal" => format.is_subnormal(a),
            // PTX counts zero as normal.
            _ => to_infinity == Ordering::Less && !format.is_subnormal(a),
        })
    });
    it.compute(test, Type::Pred, &[ty])
}
