//! Decodes `subscripts`, the instruction that `toolchain` adds before an access such as `tile[y][x]`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use crate::finding::Operation;
use crate::ptx::{Body, Instruction, Operand, Register, Type};
use crate::sim::kernel::{Action, Dimension, Subscripts};

pub(super) fn lower(it: &mut Lowering<'_>) -> Option<()> {
    let operations = [("read", Operation::Read), ("write", Operation::Write), ("update", Operation::Update)];
    let operation = it.modifier(|name| operations.iter().find(|known| known.0 == name).map(|known| known.1))?;
    let array = it.modifier(|name| Some(name.to_owned()))?;
    let (indices, dimensions, element_bytes) = operands(it.operands)?;
    let src = indices.iter().map(|index| it.source(index, Type::Signed(32))).collect::<Option<Vec<_>>>()?;
    it.emit(Action::Subscripts(Box::new(Subscripts { array, operation, dimensions, element_bytes })), &[], &src);
    Some(())
}

fn operands(operands: &[Operand]) -> Option<(&[Operand], Vec<Dimension>, u64)> {
    let [Operand::List(indices), Operand::List(lengths), Operand::List(checked), Operand::Integer(bytes)] = operands
    else {
        return None;
    };
    let dimension = |pair| match pair {
        (&Operand::Integer(length @ 1..=0x7fff_ffff), &Operand::Integer(checked)) => {
            Some(Dimension { length: length as u32, checked: checked != 0 })
        }
        _ => None,
    };
    let dimensions = lengths.iter().zip(checked).map(dimension).collect::<Option<Vec<_>>>()?;
    (indices.len() == dimensions.len() + 1 && indices.len() <= 4).then_some((indices, dimensions, *bytes))
}

/// The instructions of a function that need not run, by index. An unrolled loop is full of checks that cannot fail, or that
/// repeat an earlier one, and of the constants that only they use.
pub(super) fn needless(body: &Body) -> FxHashSet<usize> {
    let instructions = || body.instructions.iter().enumerate();
    if !instructions().any(|(_, instruction)| is_check(instruction)) {
        return FxHashSet::default();
    }
    // For each register, the one instruction that sets it, or `None` if several do.
    let (mut setters, mut labels) = (FxHashMap::default(), FxHashSet::default());
    for (index, instruction) in instructions() {
        for_each_result(instruction, &mut |register| {
            setters.entry(register).and_modify(|only| *only = None).or_insert(Some(index));
        });
        for operand in &instruction.operands {
            visit(operand, &mut |leaf| {
                labels.extend(if let Operand::Label(target) = *leaf { Some(target) } else { None })
            });
        }
    }
    let setter = |operand: &Operand| match operand {
        Operand::Register(register) => *setters.get(&register.0)?,
        _ => None,
    };
    let constant = |setter: usize| match &body.instructions[setter] {
        Instruction { guard: None, opcode, operands, .. } if opcode.starts_with("mov.") => match operands[..] {
            [_, Operand::Integer(value)] => Some(value),
            _ => None,
        },
        _ => None,
    };

    let (mut needless, mut used) = (FxHashSet::default(), FxHashSet::default());
    // For each register, the lengths that it has been checked against since it was last set, and where.
    let mut checked = FxHashMap::<u32, FxHashSet<_>>::default();
    for (index, instruction) in instructions() {
        if labels.contains(&index) {
            checked.clear();
        }
        for_each_result(instruction, &mut |register| _ = checked.remove(&register));
        if let Some((indices, dimensions, _)) = operands(&instruction.operands).filter(|_| is_check(instruction)) {
            let mut is_safe =
                |(operand, dimension): (&Operand, &Dimension)| match (setter(operand).and_then(constant), operand) {
                    _ if !dimension.checked => true,
                    (Some(value), _) => value < dimension.length.into(),
                    (None, Operand::Register(it)) => {
                        !checked.entry(it.0).or_default().insert((dimension.length, instruction.at))
                    }
                    (None, _) => false,
                };
            if indices[1..].iter().zip(&dimensions).all(&mut is_safe) {
                needless.insert(index);
                continue;
            }
        }
        let inputs = instruction.operands.iter().skip(usize::from(constant(index).is_some()));
        inputs.chain(&instruction.guard).for_each(|input| visit(input, &mut |leaf| used.extend(setter(leaf))));
    }
    let constants = setters.values().flatten().filter(|&&setter| constant(setter).is_some());
    needless.extend(constants.filter(|setter| !used.contains(setter)));
    needless
}

fn is_check(instruction: &Instruction) -> bool {
    instruction.opcode.starts_with("subscripts.")
}

/// Calls `each` with every register that an instruction may set.
fn for_each_result(instruction: &Instruction, each: &mut dyn FnMut(u32)) {
    if let Some(first) = instruction.operands.first().filter(|_| !is_check(instruction)) {
        visit(first, &mut |leaf| {
            if let Operand::Register(Register(register)) = *leaf {
                each(register);
            }
        });
    }
}

/// Calls `each` with every register, number and name in an operand.
fn visit(operand: &Operand, each: &mut dyn FnMut(&Operand)) {
    match operand {
        Operand::Offset(inner, _) | Operand::Address(inner) => visit(inner, each),
        Operand::Pair(pair) => pair.iter().for_each(|inner| visit(inner, each)),
        Operand::List(list) => list.iter().for_each(|inner| visit(inner, each)),
        &Operand::Not(register) => each(&Operand::Register(register)),
        leaf => each(leaf),
    }
}
