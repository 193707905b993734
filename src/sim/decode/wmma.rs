//! Decodes `wmma`. The ISA leaves its layouts in registers open, and these are an H200's.
//!
//! A load or a store becomes one ordinary access for each lane's elements.

use super::{Lowering, matrix};
use crate::ptx::{Space, Type};
use crate::sim::alu::{self, Compute, Flow, Format};
use crate::sim::kernel::{Action, Effect, MemoryOp, Slot};
use crate::sim::matrix::{Element, MatrixOp, Product, Shape, Tiling};

const U32: Type = Type::Unsigned(32);
const POINTER: Type = Type::Unsigned(64);

pub(super) fn lower(it: &mut Lowering<'_>) -> Option<()> {
    (it.flag("sync") && it.flag("aligned")).then_some(())?;
    // A wide product is done as the tall one of the transposed matrices, so its factors change places.
    let Shape { m, n, k } = it.modifier(Shape::named)?;
    let (shape, swapped) = (Shape { m: m.max(n), n: m.min(n), k }, m < n);
    match it.one_of(&["load", "store", "mma"])? {
        "load" => Stored::read(it, shape, swapped, 1)?.load(it),
        "store" => Stored::read(it, shape, swapped, 0)?.store(it),
        _ => multiply(it, shape, swapped),
    }
}

fn multiply(it: &mut Lowering<'_>, shape: Shape, swapped: bool) -> Option<()> {
    // A factor has the same layout in registers whichever way it was stored.
    it.one_of(&["row", "col"]).and(it.one_of(&["row", "col"]))?;
    let elements: Vec<_> = std::iter::from_fn(|| it.modifier(Element::named)).collect();
    let half = Element::Float(Format::HALF);
    let [a, b, c, d] = match elements[..] {
        [d, c] => [half, half, c, d],
        [d, a, b, c] => [a, b, c, d],
        _ => return None,
    };
    let mut factors = [(a, it.vector(1, a.register())?), (b, it.vector(2, b.register())?)];
    if swapped {
        factors.reverse();
    }
    let fragments = matrix::tiled([factors[0].0, factors[1].0, c, d], shape, shape.k)?;
    let mut src = Vec::new();
    for ((_, registers), fragment) in factors.iter().zip(&fragments) {
        // A factor of halves always has eight registers, and the later ones may only repeat the first.
        src.extend(registers.get(..fragment.registers())?);
    }
    src.extend(it.vector(3, c.register())?);
    let arithmetic = matrix::arithmetic(it, a, if a == Element::Float(Format::TF32) { 4 } else { shape.k })?;
    matrix::emit_product(it, Product { shape, fragments, arithmetic, selector: None }, &src)
}

/// A matrix in memory.
struct Stored {
    element: Element,
    tiling: Tiling,
    /// Whether the elements of a line are neighbours in memory, or else a stride apart.
    along_lines: bool,
    space: Option<Space>,
    pointer: Slot,
    /// In elements.
    stride: Slot,
    lane: Slot,
}

impl Stored {
    /// Reads the instruction, whose operand `at` is the address, and emits the check of that address.
    fn read(it: &mut Lowering<'_>, Shape { m, n, k }: Shape, swapped: bool, at: usize) -> Option<Self> {
        let (name, element) = (it.one_of(&["a", "b", "c", "d"])?, it.modifier(Element::named)?);
        let (tiling, lines_are_rows) = match name {
            "c" | "d" => (Tiling::accumulator(m, n), !swapped),
            _ if (name == "a") != swapped => (Tiling::left(element, m, k), name == "a"),
            _ => (Tiling::right(element, n, k), name == "a"),
        };
        let along_lines = (it.one_of(&["row", "col"])? == "row") == lines_are_rows;
        (tiling.fits() && (along_lines || element.bits() >= 8)).then_some(())?;
        let stride = match it.operand(2) {
            Some(stride) => it.source(stride, U32)?,
            None => it.constant(if along_lines { tiling.length } else { tiling.lines } as u64),
        };
        let pointer = it.address(at)?;
        // The ISA asks for the size of a lane's fragment, and no GPU needs more than 16 bytes.
        let element_bits = element.bits() as u64;
        let alignment = (tiling.share() as u64 * element_bits / 8).min(16);
        matrix::emit(it, MatrixOp::Place { element_bits, alignment }, &[], &[pointer, stride]);
        Some(Self { element, tiling, along_lines, space: it.modifier(Space::named), pointer, stride, lane: it.lane() })
    }

    /// What is loaded or stored as one value: an element, or a register of elements that are smaller than a byte.
    fn unit(&self) -> Type {
        Type::Bits(if self.element.bits() < 8 { 32 } else { self.element.bits() as u32 })
    }

    fn units_per_register(&self) -> usize {
        (self.element.register().bits() / self.unit().bits()) as usize
    }

    fn registers(&self) -> usize {
        self.tiling.share() / self.element.per_register()
    }

    /// Emits the accesses of one register, whose units are in `units`.
    fn access(&self, it: &mut Lowering<'_>, register: usize, units: &[Slot], loads: bool) {
        let Self { tiling, along_lines, .. } = *self;
        let bits = self.element.bits() as u64;
        let in_memory = move |(line, position): (usize, usize)| match along_lines {
            true => (line as u64, position as u64),
            false => (position as u64, line as u64),
        };
        for (index, together) in units.chunks(if along_lines { units.len() } else { 1 }).enumerate() {
            let (major, minor) = in_memory(tiling.place(0, register * self.element.per_register() + index));
            let address = Compute::vector(move |pointer, stride, lane| {
                let (down, along) = in_memory((lane as usize / 4, (lane as usize % 4).wrapping_mul(tiling.run)));
                let elements = major.wrapping_add(down).wrapping_mul(stride & U32.mask()).wrapping_add(minor);
                pointer.wrapping_add(elements.wrapping_add(along).wrapping_mul(bits) / 8)
            });
            let address = it.temporary(address, POINTER, &[self.pointer, self.stride, self.lane]);
            let (effect, dst, values) =
                if loads { (Effect::Load, together, &[][..]) } else { (Effect::Store, &[][..], together) };
            let op = MemoryOp { components: together.len() as u32, ..MemoryOp::plain(effect, self.space, self.unit()) };
            it.emit(Action::Memory(op), dst, &[&[address], values].concat());
        }
    }

    fn load(&self, it: &mut Lowering<'_>) -> Option<()> {
        let (dst, ty, bits) = (it.targets()?, self.element.register(), self.unit().bits());
        let mut words = Vec::new();
        for register in 0..self.registers() {
            let units: Vec<_> = (0..self.units_per_register()).map(|_| it.new_register()).collect();
            self.access(it, register, &units, true);
            let append =
                || Compute::vector(move |high, low, _| high << (bits % 64) | low).flowing(Flow::Moves { data: 2 });
            words.extend(units.into_iter().rev().reduce(|high, low| it.temporary(append(), ty, &[high, low])));
        }
        dst.into_iter().zip(words.iter().cycle()).for_each(|(dst, &word)| it.assign(alu::copy(), ty, dst, &[word]));
        Some(())
    }

    fn store(&self, it: &mut Lowering<'_>) -> Option<()> {
        let (words, unit) = (it.vector(1, self.element.register())?, self.unit());
        (words.len() == self.registers()).then_some(())?;
        for (register, word) in words.into_iter().enumerate() {
            let take = |index: usize| {
                let shift = Compute::vector(move |word, _, _| word >> (index as u32 * unit.bits()));
                it.temporary(shift.flowing(Flow::Moves { data: 1 }), unit, &[word])
            };
            let units: Vec<_> = (0..self.units_per_register()).map(take).collect();
            self.access(it, register, &units, false);
        }
        Some(())
    }
}
