//! Walks a function's blocks, and lowers the jumps between them.

use super::memory::Direction;
use super::pointers::Pointers;
use super::writer::{Writer, plain};
use super::{calls, vectors};
use crate::ir::{Block, Function, Instruction, Module, Op, Operand, Result, Type, Value};

pub fn function(module: &Module, function: &Function) -> Result<String> {
    let mut writer = Writer::new(Pointers::new(module, function));
    let head = calls::head(function)?;
    writer.locate(function.line);
    writer.receive(&function.params);
    for (number, block) in function.blocks.iter().enumerate() {
        emit!(writer, "$block{}:", block.label);
        let edges = Edges { blocks: &function.blocks, from: number };
        let vectors = vectors::find(&block.instructions, &writer.pointers);
        for (index, instruction) in block.instructions.iter().enumerate() {
            writer.locate(instruction.line);
            match vectors.iter().find(|vector| vector.members.contains(&index)) {
                Some(it) if it.is_made_at(index) => writer.transfer(it.direction, it.access, 0, &it.scalars),
                Some(_) => {}
                None => writer.instruction(instruction, &edges).map_err(|refusal| refusal.at(instruction.line))?,
            }
        }
    }
    Ok(head + &writer.finish())
}

/// The ways out of one block.
struct Edges<'a> {
    blocks: &'a [Block],
    from: usize,
}

impl Edges<'_> {
    /// Each `phi` of the block `to`, and the value that it takes on the way there. Undefined values are left out.
    fn copies(&self, to: &str) -> Vec<(Operand, Operand)> {
        let from = &self.blocks[self.from].label;
        let incoming = |instruction: &Instruction| {
            let Op::Phi(sources) = &instruction.op else { return None };
            let (value, _) = sources.iter().find(|(_, label)| label == from)?;
            Some(instruction.result.scalars().into_iter().zip(value.scalars()))
        };
        let instructions = self.blocks.iter().filter(|block| block.label == to).flat_map(|block| &block.instructions);
        instructions
            .filter_map(incoming)
            .flatten()
            .filter(|(phi, it)| it.value != Value::Undefined && it != phi)
            .collect()
    }

    fn is_next(&self, to: &str) -> bool {
        self.blocks.get(self.from + 1).is_some_and(|next| next.label == to)
    }
}

impl Writer<'_> {
    fn instruction(&mut self, Instruction { result, op, .. }: &Instruction, edges: &Edges<'_>) -> Result<()> {
        match op {
            Op::Unary(opcode, a) => self.unary(result, opcode, a),
            Op::Binary(opcode, a, b) => self.binary(result, opcode, a, b),
            Op::Compare(predicate, a, b) => self.compare(result, predicate, a, b),
            Op::Select(condition, a, b) => self.select(result, condition, a, b),
            Op::Phi(_) => {}
            Op::Address(address) => self.address(result, address),
            Op::Allocate { bytes, align } => self.allocate(result, *bytes, *align),
            Op::Load(access) => self.access(Direction::Load, access, result),
            Op::Store(access, value) => self.access(Direction::Store, access, value),
            Op::Extract(whole, first) => self.copy_all(result, &whole.scalars()[*first..]),
            Op::Insert(whole, first, member) => {
                let (mut scalars, member) = (whole.scalars(), member.scalars());
                scalars[*first..first + member.len()].clone_from_slice(&member);
                self.copy_all(result, &scalars);
            }
            Op::Call(callee, args) => self.call(result, callee, args)?,
            Op::Assembly { code, args, .. } => self.assembly(result, code, args)?,
            Op::Jump(to) => self.leave(edges, to, edges.is_next(to)),
            Op::Branch { on, cases, otherwise } => {
                cases.iter().for_each(|(case, to)| self.leave_if(edges, to, on, case));
                self.leave(edges, otherwise, edges.is_next(otherwise));
            }
            Op::Return(value) => self.give_back(value.as_ref()),
            Op::Unreachable => self.push("trap;"),
        }
        Ok(())
    }

    fn copy_all(&mut self, result: &Operand, scalars: &[Operand]) {
        result.scalars().iter().zip(scalars).for_each(|(result, scalar)| self.copy(result, scalar));
    }

    fn leave(&mut self, edges: &Edges<'_>, to: &str, falls_through: bool) {
        // The copies are simultaneous, so a source that is also a target is set aside first.
        let copies = edges.copies(to);
        let targets: Vec<_> = copies.iter().map(|(phi, _)| self.register(phi)).collect();
        let mut moves = Vec::new();
        for ((phi, value), target) in copies.iter().zip(&targets) {
            let (ty, mut source) = (self.kept_as(phi), self.source_for(phi, value));
            if targets.contains(&source) {
                let original = std::mem::replace(&mut source, self.temporary(&ty));
                emit!(self, "mov.{} {source}, {original};", plain(&ty));
            }
            moves.push(format!("mov.{} {target}, {source};", plain(&ty)));
        }
        moves.iter().for_each(|line| self.push(line));
        if !falls_through {
            emit!(self, "bra $block{to};");
        }
    }

    fn leave_if(&mut self, edges: &Edges<'_>, to: &str, on: &Operand, case: &Operand) {
        let is_condition = on.ty == Type::BOOL && case.value == Value::Bits(1) && matches!(on.value, Value::Local(_));
        let condition = if is_condition { on.clone() } else { self.scratch(&Type::BOOL) };
        if !is_condition {
            self.compare(&condition, "eq", on, case);
        }
        let condition = self.register(&condition);
        if edges.copies(to).is_empty() {
            return emit!(self, "@{condition} bra $block{to};");
        }
        let past = self.fresh("$past");
        emit!(self, "@!{condition} bra {past};");
        self.leave(edges, to, false);
        emit!(self, "{past}:");
    }
}
