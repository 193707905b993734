//! The instructions that turn registers into a register, one family a file.
//!
//! Each family reads an instruction's modifiers once, and builds a [`Compute`]: a closure with all of them baked in.
//! The common instructions work on all 32 lanes at once with the vector units; the rare ones go lane by lane.

mod approximate;
mod bits;
mod compare;
mod convert;
mod float;
mod integer;
mod native;
mod packed;
mod soft;

pub(super) use bits::{copy, not};
pub(super) use compare::equal;
pub(super) use float::{atomic_add, double_fma, rounding};
pub(super) use integer::{Int, add};
pub(crate) use soft::Format;
pub(super) use soft::Rounding;

use super::decode::Lowering;
use super::kernel::{Slot, Slots};
use super::lanes::{LANES, Lane, LaneMask, Row, UpTo, vectorised};
use crate::ptx::Type;

/// Lowers the current instruction, if it is one of these and every modifier is known.
pub(super) fn lower(it: &mut Lowering<'_>) -> Option<()> {
    match it.name() {
        "mov" | "and" | "or" | "xor" | "not" | "cnot" | "lop3" | "shl" | "shr" | "shf" | "prmt" => bits::logic(it),
        "bfe" | "bfi" | "brev" | "popc" | "clz" | "bfind" | "fns" | "bmsk" | "szext" => bits::field(it),
        "setp" | "set" | "selp" | "slct" | "testp" => compare::lower(it),
        "cvt" if it.flag("pack") => packed::pack(it),
        "cvt" => convert::lower(it),
        "dp4a" | "dp2a" => packed::dot_product(it),
        name if name.starts_with('v') => packed::video(it),
        _ => match it.ty()? {
            ty if !ty.is_float() => integer::lower(it, ty),
            ty if it.flag("approx") || it.flag("full") => approximate::lower(it, ty),
            ty => float::lower(it, ty),
        },
    }
}

type Run = dyn Fn(&mut [Row], &[Row], &Slots, Slot, LaneMask) + Send + Sync;

/// A pure function of up to four registers.
pub(crate) struct Compute {
    /// Takes the registers, the constants, the sources, the destination and the active lanes.
    pub(super) run: Box<Run>,
    pub(super) flow: Flow,
    /// The bits of the result.
    pub(super) width: u64,
    pub(super) algebra: Algebra,
    /// Whether its result is its first source, with all 64 bits.
    pub(super) is_copy: bool,
}

/// How poison passes from the sources to the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flow {
    /// Any poisoned bit spoils the whole result.
    Mixes,
    /// The bits of the first `data` sources are only moved about, as the other sources direct.
    Moves { data: usize },
    /// Like `Moves` of one source, but it counts as arithmetic: `x << 1` is how nvcc spells `2 * x`.
    Scales,
    /// A defined 0 decides its bit.
    And,
    /// A defined 1 decides its bit.
    Or,
}

/// Enough of what a function computes to tell whether two addresses are the same expression.
#[derive(Clone, Copy, Debug)]
pub(super) enum Algebra {
    /// The sum of its sources, which may be just one.
    Sum,
    /// Its first source if its third is true, or else its second.
    Choice,
    /// Something else, with a hash of its opcode.
    Opaque(u64),
}

impl Compute {
    fn new(run: Box<Run>) -> Self {
        Self { run, flow: Flow::Mixes, width: u64::MAX, algebra: Algebra::Opaque(0), is_copy: false }
    }

    /// For a branch-free `function`, which is applied to inactive lanes too.
    pub(super) fn vector(function: impl Fn(u64, u64, u64) -> u64 + Send + Sync + 'static) -> Self {
        Self::new(Box::new(move |registers, constants, src, dst, lanes| {
            all_lanes(&function, registers, constants, src, dst, lanes);
        }))
    }

    /// For anything else.
    pub(super) fn scalar(function: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static) -> Self {
        Self::boxed_scalar(Box::new(function))
    }

    fn boxed_scalar(function: Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>) -> Self {
        Self::new(Box::new(move |registers, constants, src, dst, lanes| {
            let row = |index: usize| src.all[index].row(registers, constants);
            let (a, b, c, d) = (row(0), row(1), row(2), row(3));
            let of = |lane: Lane| function([a[lane], b[lane], c[lane], d[lane]]);
            if lanes == LaneMask::ALL && [a, b, c, d].into_iter().all(is_uniform) {
                let value = of(Lane::new(0));
                return registers[dst.index()].0.fill(value);
            }
            let mut result = registers[dst.index()];
            for lane in lanes {
                result[lane] = of(lane);
            }
            registers[dst.index()] = result;
        }))
    }

    /// Uses this one where it is right, and `exact` for the lanes that `doubtful` picks. That is given the three
    /// sources and this one's result.
    pub(super) fn or_else(self, doubtful: fn(&[Row; 4]) -> LaneMask, exact: Self) -> Self {
        let own = Slots::new(&[0, 1, 2].map(Slot::register));
        Self::new(Box::new(move |registers, constants, src, dst, lanes| {
            let row = |index: usize| *src.all[index].row(registers, constants);
            let mut rows = [row(0), row(1), row(2), registers[dst.index()]];
            (self.run)(&mut rows, constants, &own, Slot::register(3), lanes);
            let doubtful = lanes & doubtful(&rows);
            if doubtful.any() {
                (exact.run)(&mut rows, constants, &own, Slot::register(3), doubtful);
            }
            registers[dst.index()] = rows[3];
        }))
    }

    pub(super) fn flowing(self, flow: Flow) -> Self {
        Self { flow, ..self }
    }

    /// Its result for one lane's sources.
    pub(super) fn of(&self, sources: &[u64]) -> u64 {
        let mut rows: Vec<_> = sources.iter().copied().map(Row::splat).chain([Row::default()]).collect();
        let slots: Vec<_> = (0..sources.len() as u32).map(Slot::register).collect();
        (self.run)(&mut rows, &[Row::default()], &Slots::new(&slots), Slot::register(0), LaneMask::below(1));
        rows[0].0[0]
    }

    fn summing(self) -> Self {
        Self { algebra: Algebra::Sum, ..self }
    }
}

vectorised! {
    fn all_lanes<F: Fn(u64, u64, u64) -> u64>(
        function: &F,
        registers: &mut [Row],
        constants: &[Row],
        src: &Slots,
        dst: Slot,
        lanes: LaneMask,
    ) {
        let a = src.all[0].row(registers, constants);
        let b = src.all[1].row(registers, constants);
        let c = src.all[2].row(registers, constants);
        let mut result = Row([0; LANES]);
        for lane in UpTo::<LANES> {
            result.0[lane] = function(a.0[lane], b.0[lane], c.0[lane]);
        }
        registers[dst.index()].blend(&result, lanes);
    }
}

vectorised! {
    /// Whether a row has one value in all its lanes.
    fn is_uniform(row: &Row) -> bool {
        let mut differing = 0;
        for lane in UpTo::<LANES> {
            differing |= row.0[lane] ^ row.0[0];
        }
        differing == 0
    }
}

const U32: Type = Type::Unsigned(32);
const B32: Type = Type::Bits(32);
