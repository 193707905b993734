//! Decodes `mma`, `ldmatrix` and `movmatrix`, whose layouts in registers the ISA defines.

use super::Lowering;
use crate::ptx::{Operand, Space, Type};
use crate::sim::alu::{self, Compute, Format};
use crate::sim::kernel::{Action, Collective, Effect, Guard, MemoryOp, Slot};
use crate::sim::matrix::{Arithmetic, Element, Fragment, MatrixOp, Product, Shape, Source, Tiling};

const B32: Type = Type::Bits(32);

pub(super) fn lower(it: &mut Lowering<'_>) -> Option<()> {
    (it.flag("sync") && it.flag("aligned")).then_some(())?;
    if it.name() == "mma" {
        return multiply(it);
    }
    (it.flag("m8n8") && it.flag("b16")).then_some(())?;
    let (dst, transposes) = (it.targets()?, it.flag("trans"));
    let (from, src) = match it.one_of(&["x1", "x2", "x4"]) {
        Some(count) if count[1..].parse() == Ok(dst.len()) => (Source::Rows, load_rows(it, 8 * dst.len() as u64)?),
        None if dst.len() == 1 => (Source::Fragment, it.sources(&[B32])?),
        _ => return None,
    };
    emit(it, MatrixOp::Arrange { matrices: dst.len(), from, transposes }, &dst, &src);
    Some(())
}

/// Adds an operation for which the whole warp meets.
pub(super) fn emit(it: &mut Lowering<'_>, op: MatrixOp, dst: &[Slot], src: &[Slot]) {
    let kind = Collective::Matrix(it.linker.kernel.matrix_ops.len());
    it.linker.kernel.matrix_ops.push(op);
    let mask = it.constant(u32::MAX.into());
    it.emit(Action::Collective { kind, orders: false }, dst, &[&[mask], src].concat());
}

/// Each of the first lanes reads the 16 bytes at its address. The addresses of the others mean nothing.
fn load_rows(it: &mut Lowering<'_>, rows: u64) -> Option<Vec<Slot>> {
    let (address, lane) = (it.address(1)?, it.lane());
    let words: Vec<_> = (0..4).map(|_| it.temporary(alu::copy(), B32, &[Slot::ZERO])).collect();
    let has_row = it.temporary(Compute::vector(move |lane, _, _| u64::from(lane < rows)), Type::Pred, &[lane]);
    let load = MemoryOp { components: 4, ..MemoryOp::plain(Effect::Load, it.modifier(Space::named), B32) };
    it.emit_if(Guard { slot: has_row, negated: false }, Action::Memory(load), &words, &[address]);
    Some(words)
}

fn multiply(it: &mut Lowering<'_>) -> Option<()> {
    let shape @ Shape { m, n, k } = it.modifier(Shape::named)?;
    let by_rows = [it.one_of(&["row", "col"])? == "row", it.one_of(&["row", "col"])? == "row"];
    let mut element = || it.modifier(Element::named);
    let [d, a, b, c] = [element()?, element()?, element()?, element()?];
    let selector = match (it.one_of(&["sp", "sp::ordered_metadata"]), it.operand(5)) {
        (None, None) => None,
        (Some(_), Some(&Operand::Integer(selector @ 0..4))) if m == 16 => Some(selector as usize),
        _ => return None,
    };
    let stored = if selector.is_some() { k / 2 } else { k };
    let (fragments, arithmetic) = match (a, shape) {
        (Element::Float(Format::HALF), Shape { m: 8, n: 8, k: 4 }) => {
            ([quad_factor(a, by_rows[0]), quad_factor(b, !by_rows[1]), quad_sum(c), quad_sum(d)], Arithmetic::Single)
        }
        _ if by_rows != [true, false] => return None,
        _ => (tiled([a, b, c, d], Shape { m, n, k }, stored)?, arithmetic(it, a, stored)?),
    };
    let mut src = [it.vector(1, a.register())?, it.vector(2, b.register())?, it.vector(3, c.register())?].concat();
    if selector.is_some() {
        src.extend(it.vector(4, B32)?);
    }
    emit_product(it, Product { shape, fragments, arithmetic, selector }, &src)
}

pub(super) fn emit_product(it: &mut Lowering<'_>, product: Product, src: &[Slot]) -> Option<()> {
    let [a, b, c, d] = product.fragments.each_ref().map(Fragment::registers);
    let dst = it.targets()?;
    (src.len() == a + b + c + usize::from(product.selector.is_some()) && dst.len() == d).then_some(())?;
    emit(it, MatrixOp::Multiply(product), &dst, src);
    Some(())
}

/// A, B, C and D in the usual layout, where each row of A has `stored` elements.
pub(super) fn tiled([a, b, c, d]: [Element; 4], Shape { m, n, k }: Shape, stored: usize) -> Option<[Fragment; 4]> {
    let sum = |element| Fragment::tiled(element, Tiling::accumulator(m, n));
    let (left, right) = (Tiling::left(a, m, stored), Tiling::right(b, n, k));
    Some([Fragment::tiled(a, left)?, Fragment::tiled(b, right)?, sum(c)?, sum(d)?])
}

/// How factors of this type are summed, where the hardware takes `block` products at a time.
pub(super) fn arithmetic(it: &mut Lowering<'_>, factor: Element, block: usize) -> Option<Arithmetic> {
    Some(match factor {
        Element::Float(Format::DOUBLE) => {
            Arithmetic::Double(alu::rounding(it.one_of(&["rn", "rz", "rm", "rp"]).unwrap_or("rn")))
        }
        Element::Float(Format::SINGLE) | Element::Integer(Type::Signed(32)) => return None,
        Element::Float(_) => Arithmetic::Blocks(block),
        Element::Integer(Type::Bits(_)) => {
            it.flag("popc").then_some(())?;
            Arithmetic::Bits { differing: it.one_of(&["xor", "and"])? == "xor" }
        }
        Element::Integer(_) => Arithmetic::Integer { saturates: it.flag("satfinite") },
    })
}

/// In `m8n8k4` with halves, the lanes 0 to 3 and 16 to 19 make one product, and so on for four products. This is the
/// first of the four lines that a lane shares with its neighbours.
fn quad_line(lane: usize) -> usize {
    lane % 16 / 4 * 8 + lane / 16 * 4
}

fn quad_factor(element: Element, along_lines: bool) -> Fragment {
    Fragment::new(element, 4, 4, |lane, index| match along_lines {
        true => (quad_line(lane) + lane % 4, index),
        false => (quad_line(lane) + index, lane % 4),
    })
}

fn quad_sum(element: Element) -> Fragment {
    Fragment::new(element, 8, 8, |lane, index| match element.bits() {
        16 => (quad_line(lane) + lane % 4, index),
        _ => (quad_line(lane) + (lane & 1) + (index & 2), (index & 5) + (lane & 2)),
    })
}
