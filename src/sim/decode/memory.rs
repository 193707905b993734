//! Decodes loads, stores, atomics, fences and conversions between address spaces.

use super::Lowering;
use crate::ptx::{Operand, Space, Type};
use crate::sim::address::{self, Area, SHARED, Zone};
use crate::sim::alu::{self, Compute};
use crate::sim::kernel::{Action, Constant, Effect, MemoryOp, Purpose, Scope, Slot, Strength, Update};

const POINTER: Type = Type::Unsigned(64);

pub(super) fn lower(it: &mut Lowering<'_>) -> Option<()> {
    match it.name() {
        "membar" | "fence" => {
            it.one_of(&["sc", "acq_rel"]);
            let scope = scope(it)?;
            it.emit(Action::Fence(scope), &[], &[]);
            Some(())
        }
        "cvta" => convert_address(it),
        "isspacep" => {
            let space = it.modifier(Space::named)?;
            if space == Space::Const {
                return is_constant(it);
            }
            let test = Compute::scalar(move |[address, ..]| {
                u64::from(matches!(
                    (space, address::zone(address)),
                    (Space::Global, Zone::Global | Zone::Host | Zone::Null)
                        | (Space::Shared, Zone::Shared(_))
                        | (Space::Local, Zone::Frame { area: Area::Locals, .. })
                        | (Space::Param, Zone::KernelParams)
                ))
            });
            it.compute(test, Type::Pred, &[POINTER])
        }
        _ => access(it),
    }
}

/// Constants share the global range, so only a list of them tells their addresses apart.
fn is_constant(it: &mut Lowering<'_>) -> Option<()> {
    let program = it.linker.program;
    let constants = program.module.variables.iter().filter(|variable| variable.space == Space::Const);
    let extents: Vec<_> = constants.filter_map(|variable| program.variable(&variable.name)).collect();
    let holds = move |address: u64| extents.iter().any(|extent| address.wrapping_sub(extent.start.0) < extent.bytes);
    it.compute(Compute::scalar(move |[address, ..]| holds(address).into()), Type::Pred, &[POINTER])
}

fn scope(it: &mut Lowering<'_>) -> Option<Scope> {
    it.one_of(&["cta", "gl", "gpu", "sys"]).map(|name| if name == "cta" { Scope::Block } else { Scope::Device })
}

fn convert_address(it: &mut Lowering<'_>) -> Option<()> {
    let (from_generic, space, ty) = (it.flag("to"), it.modifier(Space::named)?, it.ty()?);
    let window = if space == Space::Shared { SHARED } else { 0 };
    let src = [it.sources(&[ty])?[0], it.constant(if from_generic { window.wrapping_neg() } else { window })];
    let dst = it.target(it.operand(0)?)?;
    it.assign(if window == 0 { alu::copy() } else { alu::add(ty) }, ty, dst, &src);
    Some(())
}

fn access(it: &mut Lowering<'_>) -> Option<()> {
    let effect = match it.name() {
        "ld" | "ldu" => Effect::Load,
        "st" => Effect::Store,
        _ => Effect::Update(it.modifier(update)?),
    };
    let cached = it.flag("nc");
    // Where else the data is cached changes nothing that a correct kernel can see.
    let is_hint = |name: &str| {
        matches!(name, "weak" | "ca" | "cg" | "cs" | "lu" | "cv" | "wb" | "wt" | "noftz")
            || name.starts_with("L1::")
            || name.starts_with("L2::")
    };
    it.drop_cache_policy();
    while it.modifier(|name| is_hint(name).then_some(())).is_some() {}
    let order = it.one_of(&["relaxed", "acquire", "release", "acq_rel"]);
    let system_wide = it.flag("sys");
    let strength = match if system_wide { Some(Scope::Device) } else { scope(it) } {
        Some(scope) => Strength::Atomic(scope),
        None if matches!(effect, Effect::Update(_)) => Strength::Atomic(Scope::Device),
        None if it.flag("volatile") => Strength::Volatile,
        None => Strength::Plain,
    };
    let components = components(it);
    let has_result = matches!(it.name(), "ld" | "ldu" | "atom");
    let Operand::Address(pointer) = it.operand(usize::from(has_result))? else { return None };
    let (base, offset) = match &**pointer {
        Operand::Offset(base, offset) => (&**base, *offset),
        base => (base, 0),
    };
    let op = MemoryOp {
        effect,
        space: it.modifier(Space::named),
        offset,
        ty: it.ty().filter(|&ty| ty != Type::Pred)?,
        components,
        strength,
        system_wide,
        acquires: matches!(order, Some("acquire" | "acq_rel")),
        releases: matches!(order, Some("release" | "acq_rel")),
        asynchronous: false,
        observed: false,
        cached,
        purpose: Purpose::default(),
    };

    let (results, values) = match op.effect {
        Effect::Load => (each_component(it.operand(0)?, components)?, &[][..]),
        Effect::Store => (&[][..], each_component(it.operand(1)?, components)?),
        Effect::Update(update) => {
            let (results, values) =
                (&it.operands[..usize::from(has_result)], &it.operands[usize::from(has_result) + 1..]);
            let wanted = 1 + usize::from(update == Update::CompareAndSwap);
            (components == 1 && values.len() == wanted).then_some((results, values))?
        }
    };
    let dst: Vec<_> = results.iter().map(|result| it.target(result)).collect::<Option<_>>()?;
    if let Some(params) = kernel_params(it, &op, base) {
        dst.iter().zip(params).for_each(|(&dst, param)| it.assign(alu::copy(), POINTER, dst, &[param]));
        return Some(());
    }
    let mut src = vec![it.source(base, POINTER)?];
    for value in values {
        src.push(it.source(value, op.ty)?);
    }
    it.emit(Action::Memory(op), &dst, &src);
    Some(())
}

pub(super) fn components(it: &mut Lowering<'_>) -> u32 {
    it.one_of(&["v2", "v4"]).map_or(1, |name| if name == "v2" { 2 } else { 4 })
}

fn each_component(operand: &Operand, components: u32) -> Option<&[Operand]> {
    Some(operand.parts()).filter(|parts| parts.len() == components as usize)
}

/// A load of a kernel's parameter at a fixed offset is a constant of the launch.
fn kernel_params(it: &mut Lowering<'_>, op: &MemoryOp, base: &Operand) -> Option<Vec<Slot>> {
    let (Effect::Load, Operand::Name(name)) = (&op.effect, base) else { return None };
    let place = it.kernel_param(name)?;
    (op.offset.checked_add(op.bytes().into())? <= place.len() as u64).then_some(())?;
    let (first, bytes, signed) = (place.start + op.offset as usize, op.ty.bytes() as usize, op.ty.is_signed());
    let param = |index| it.linker.constant(Constant::Param { offset: first + index * bytes, bytes, signed });
    Some((0..op.components as usize).map(param).collect())
}

pub(super) fn update(name: &str) -> Option<Update> {
    Some(match name {
        "add" => Update::Add,
        "min" => Update::Min,
        "max" => Update::Max,
        "inc" => Update::Inc,
        "dec" => Update::Dec,
        "and" => Update::And,
        "or" => Update::Or,
        "xor" => Update::Xor,
        "exch" => Update::Exchange,
        "cas" => Update::CompareAndSwap,
        _ => return None,
    })
}
