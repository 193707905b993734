//! Decodes the instructions for textures and surfaces.

use super::{Lowering, memory};
use crate::ptx::{Space, Type};
use crate::sim::alu;
use crate::sim::kernel::{Action, Effect, Fetch, Guard, MemoryOp, Outside, Scope, Slot, Strength, TextureOp};
use crate::sim::texture::Layout;

const B32: Type = Type::Bits(32);
const F32: Type = Type::Float(32);
const HANDLE: Type = Type::Unsigned(64);

pub(super) fn lower(it: &mut Lowering<'_>) -> Option<()> {
    match it.name() {
        "tex" | "tld4" => fetch(it),
        "txq" | "suq" => size(it),
        _ => surface(it),
    }
}

/// The operand `[handle, {coordinates}]`.
struct Place {
    layout: Layout,
    handle: Slot,
    /// Those that the instruction lacks are 0, except that a layer of one row is sampled along its middle.
    point: [Slot; 3],
    layer: Slot,
}

impl Place {
    fn read(it: &mut Lowering<'_>, index: usize, ty: Type) -> Option<Self> {
        let geometry = it.one_of(&["1d", "2d", "3d", "a1d", "a2d", "cube", "acube"])?;
        let (layout, axes) = match geometry.trim_start_matches('a') {
            "1d" if geometry == "1d" && ty == Type::Signed(32) => (Layout::Linear, 1),
            "1d" => (Layout::Flat, 1),
            "2d" => (Layout::Flat, 2),
            "3d" => (Layout::Volume, 3),
            _ => (Layout::Cube, 3),
        };
        let [handle, coordinates] = it.operand(index)?.parts() else { return None };
        let mut coordinates = coordinates.parts().iter();
        let layer = if geometry.starts_with('a') { it.source(coordinates.next()?, B32)? } else { Slot::ZERO };
        let middle = if geometry == "a1d" && ty == F32 { it.constant(0.5f32.to_bits().into()) } else { Slot::ZERO };
        let mut point = [Slot::ZERO, middle, Slot::ZERO];
        for slot in &mut point[..axes] {
            *slot = it.source(coordinates.next()?, ty)?;
        }
        Some(Self { layout, handle: it.source(handle, HANDLE)?, point, layer })
    }
}

fn fetch(it: &mut Lowering<'_>) -> Option<()> {
    let gathers = it.modifier(|name| ["r", "g", "b", "a"].iter().position(|&channel| channel == name));
    let (result, coordinate) = (it.ty().filter(|ty| ty.bits() == 32 && it.flag("v4"))?, it.ty()?);
    let Place { layout, handle, point, layer } = Place::read(it, 1, coordinate)?;
    let mut src = [&[handle], &point[..], &[layer]].concat();
    match (it.one_of(&["base", "level", "grad"]), it.operands.len()) {
        (None | Some("base"), 2) => src.push(Slot::ZERO),
        (Some("level"), 3) if coordinate == F32 => src.push(it.source(it.operand(2)?, F32)?),
        (Some("grad"), 4) if layout != Layout::Cube => {
            for index in [2, 3] {
                src.extend(it.vector(index, F32)?.into_iter().chain([Slot::ZERO; 2]).take(3));
            }
        }
        _ => return None,
    }
    let mut dst = it.targets().filter(|targets| targets.len() == 4)?;
    dst.extend([(); 5].map(|()| it.new_register()));
    let read = MemoryOp::plain(Effect::Load, Some(Space::Global), result);
    let fetch = Fetch { layout, indexes: coordinate != F32, wants_floats: result == F32, gathers, read };
    it.emit(Action::Texture(Box::new(TextureOp::Fetch(fetch))), &dst, &src);
    Some(())
}

fn size(it: &mut Lowering<'_>) -> Option<()> {
    let axis = it.modifier(|name| ["width", "height", "depth"].iter().position(|&axis| axis == name))?;
    it.ty()?;
    let level = if it.flag("level") { it.source(it.operand(2)?, B32)? } else { Slot::ZERO };
    let (dst, handle) = (it.targets()?, it.address(1)?);
    it.emit(Action::Texture(Box::new(TextureOp::Size(axis))), &dst, &[handle, level]);
    Some(())
}

/// `suld`, `sust` and `sured`, of plain bytes.
fn surface(it: &mut Lowering<'_>) -> Option<()> {
    it.flag("b").then_some(())?;
    it.one_of(&["ca", "cg", "cs", "cv", "wb", "wt"]);
    let (effect, strength) = match it.name() {
        "suld" => (Effect::Load, Strength::Plain),
        "sust" => (Effect::Store, Strength::Plain),
        _ => (Effect::Update(it.modifier(memory::update)?), Strength::Atomic(Scope::Device)),
    };
    let outside = match it.one_of(&["trap", "clamp", "zero"])? {
        "trap" => Outside::Traps,
        "clamp" => Outside::Clamps,
        _ => Outside::Skips,
    };
    let (ty, components) = (it.ty().filter(|ty| ty.bits() >= 8)?, memory::components(it));
    let access = MemoryOp { components, strength, ..MemoryOp::plain(effect, Some(Space::Global), ty) };
    let Place { layout, handle, point: [x, y, z], layer } = Place::read(it, usize::from(!access.writes()), B32)?;
    let (dst, values) = if access.writes() { (Vec::new(), it.vector(1, ty)?) } else { (it.targets()?, Vec::new()) };
    (dst.len() + values.len() == components as usize).then_some(())?;

    let [address, inside] = [(); 2].map(|()| it.new_register());
    let locate = TextureOp::Locate { layout, bytes: access.bytes().into(), outside };
    let src = [handle, x, y, if layout == Layout::Volume { z } else { layer }];
    it.emit(Action::Texture(Box::new(locate)), &[address, inside], &src);
    dst.iter().for_each(|&dst| it.assign(alu::copy(), ty, dst, &[Slot::ZERO]));
    it.emit_if(Guard { slot: inside, negated: false }, Action::Memory(access), &dst, &[vec![address], values].concat());
    Some(())
}
